/* restrictions.c: the system calls by which a program restricts itself, and with itself the probe:
 * seccomp filters, resource limits, signal stacks and raw signal masks. */
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "probe/libc/libc.h"
#include "probe/linux/linux.h"

enum {
    /* For arch_prctl. It is newer than some systems' headers. */
    REQUEST_MATRIX_REGISTERS = 0x1023
};

/* The child of a vfork has the probe's memory, but its own filters, limits and timers. */
static bool concerns_probe(void)
{
    if (!fw_probe_attached())
        return false;
    fw_thread_current();
    return fw_in_own_process();
}

static void before_seccomp(bool strict, bool filters, long filter)
{
    /* The strict mode also takes away the instruction that the clock reads. */
    if (strict && concerns_probe())
        fw_thread_detach();
    else if (filters && fw_probe_attached())
        fw_obey_filter((uintptr_t)filter, concerns_probe());
}

static bool changes_signals(long number, const long a[6])
{
    return (number == SYS_sigaltstack && a[0]) || (number == SYS_rt_sigprocmask && a[1]);
}

/* Unlike other waits, it runs the thread's deferred work, and so raises a sample that is due. */
static bool waits_on_io_uring(long number, const long a[6])
{
    return number == FW_SYS_IO_URING_ENTER && (unsigned)a[2];
}

void fw_before_system_call(long number, const long a[6])
{
    if (number == SYS_seccomp) {
        before_seccomp(a[0] == SECCOMP_SET_MODE_STRICT && !(int)a[1] && !a[2],
                       (int)a[0] == SECCOMP_SET_MODE_FILTER, a[2]);
    } else if (number == SYS_prctl) {
        bool seccomp = (int)a[0] == PR_SET_SECCOMP;
        before_seccomp((seccomp && (int)a[1] == SECCOMP_MODE_STRICT) ||
                           ((int)a[0] == PR_SET_TSC && (int)a[1] == PR_TSC_SIGSEGV),
                       seccomp && (int)a[1] == SECCOMP_MODE_FILTER, a[2]);
    } else if (changes_signals(number, a) && concerns_probe()) {
        fw_sampler_pause();
    } else if (number == SYS_rt_sigaction && (int)a[0] == FW_SAMPLE_SIGNAL && a[1] &&
               concerns_probe()) {
        fw_sampler_stop(FW_LACK_SAMPLES_SIGNAL_TAKEN);
    } else if (waits_on_io_uring(number, a)) {
        fw_sampler_hold();
    }
#ifdef __x86_64__
    if (number == SYS_arch_prctl && (int)a[0] == REQUEST_MATRIX_REGISTERS && concerns_probe()) {
        fw_expect_largest_signal_frames();
        fw_sampler_fit();
    }
#endif
}

static int limit_changed(int resource, bool changed, int result)
{
    if (changed && result == 0 && (resource == RLIMIT_AS || resource == RLIMIT_SIGPENDING) &&
        concerns_probe()) {
        fw_fit_address_limit();
        fw_sampler_fit();
    }
    return result;
}

void fw_after_system_call(long number, const long a[6], long result)
{
    if (number == SYS_sigaltstack && result == 0 && a[1])
        fw_signal_stack_hide((stack_t *)a[1]);
    if (changes_signals(number, a) && concerns_probe())
        fw_sampler_resume();
    else if (waits_on_io_uring(number, a))
        fw_sampler_release();
    else if (number == SYS_prlimit64)
        limit_changed((int)a[1], a[2], (int)result);
    else if (number == SYS_setrlimit)
        limit_changed((int)a[0], true, (int)result);
}

FW_PROBE_EXPORT int prctl(int option, ...)
{
    va_list list;
    va_start(list, option);
    long a[6] = {option};
    for (int i = 1; i < 5; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    fw_before_system_call(SYS_prctl, a);
    return FW_REAL(prctl)(option, a[1], a[2], a[3], a[4]);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in parentheses. */
#define WRAP_LIMITS(set, set_of_process, type)                                                     \
    FW_PROBE_EXPORT int set(__rlimit_resource_t resource, const type *limit)                       \
    {                                                                                              \
        return limit_changed(resource, true, FW_REAL(set)(resource, limit));                       \
    }                                                                                              \
    FW_PROBE_EXPORT int set_of_process(pid_t pid, __rlimit_resource_t resource, const type *limit, \
                                       type *old)                                                  \
    {                                                                                              \
        return limit_changed(resource, limit, FW_REAL(set_of_process)(pid, resource, limit, old)); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_LIMITS(setrlimit, prlimit, struct rlimit)
WRAP_LIMITS(setrlimit64, prlimit64, struct rlimit64)
