/* system_calls.c: the probe's way to the kernel, and the small things that it asks there. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "probe/linux/linux.h"
#include "probe/linux/versions.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's name. */
extern void *__libc_stack_end;

enum {
    PAGE_BYTES = 4096,
    /* A thread that a signal handler took out of a call never says that it has left. */
    LONGEST_CALL_NS = 500 * 1000 * 1000,
    /* What is given up under a filter that could not be read. Frames need none of it. */
    DISPENSABLE = FW_USE_THREAD_NAME | FW_USE_USAGE | FW_USE_COPY | FW_USE_SAMPLER |
                  FW_USE_DESCRIPTORS | FW_USE_MAPPINGS | FW_USE_RING_WAITS | FW_USE_REPLACE,
};

long (*fw_kernel)(long number, ...) = syscall;
static int (*read_clock)(clockid_t clock, struct timespec *time) = clock_gettime;
static _Atomic uint32_t forbidden, lacks, calls_in_progress, known_filters;

/* One that is installed by an inline call passes no wrapper. The kernel says only whether there is
 * any, so it is asked for as long as none is known. */
static void look_for_unread_filter(void)
{
    if (!known_filters && fw_kernel(SYS_prctl, PR_GET_SECCOMP, 0L, 0L, 0L, 0L) && !known_filters)
        forbidden |= DISPENSABLE;
}

bool fw_system_enter(enum fw_system_use use)
{
    calls_in_progress++;
    if (use & DISPENSABLE & ~forbidden)
        look_for_unread_filter();
    if (!(forbidden & use))
        return true;
    calls_in_progress--;
    return false;
}

void fw_system_leave(void)
{
    calls_in_progress--;
}

void fw_forbid(uint32_t uses)
{
    if (!(uses & ~atomic_fetch_or(&forbidden, uses)))
        return;
    int64_t start_ns = fw_probe_now_ns();
    while (calls_in_progress && fw_probe_now_ns() - start_ns < LONGEST_CALL_NS)
        continue;
}

uint32_t fw_forbidden(void)
{
    return forbidden;
}

void fw_lack(enum fw_probe_lack lack)
{
    lacks |= 1U << lack;
}

uint32_t fw_platform_lacks(void)
{
    uint32_t uses = forbidden;
    return lacks | (uses & FW_USE_COPY ? 1U << FW_LACK_STACKS : 0) |
           (uses & FW_USE_USAGE ? 1U << FW_LACK_USAGE : 0) |
           (uses & FW_USE_SAMPLER ? 1U << FW_LACK_SAMPLES_FORBIDDEN : 0) |
           (uses & FW_USE_DESCRIPTORS ? 1U << FW_LACK_DESCRIPTORS : 0) |
           (uses & FW_USE_NEW_THREAD ? 1U << FW_LACK_NEW_THREADS : 0);
}

long fw_call_for(enum fw_system_use use, long number, long a, long b, long c, long d)
{
    if (!fw_system_enter(use))
        return -1;
    int saved_errno = errno;
    long result = fw_kernel(number, a, b, c, d);
    errno = saved_errno;
    fw_system_leave();
    return result;
}

/* With the calls that the dynamic loader has just made, which any filter therefore allows. */
static uint32_t count_filters(void)
{
    static const char key[] = "\nSeccomp_filters:\t";
    long file = fw_kernel(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    char text[2048];
    uint32_t count = 0;
    size_t matched = 0;
    for (long length; (length = fw_kernel(SYS_read, file, text, sizeof text)) > 0;) {
        for (const char *at = text; at < text + length; at++) {
            if (!key[matched] && *at != '\n')
                count = 10 * count + (uint32_t)(*at - '0');
            else
                matched = *at == key[matched] ? matched + 1 : *at == key[0];
        }
    }
    fw_kernel(SYS_close, file);
    return count;
}

uint32_t fw_expect_filter(void)
{
    return ++known_filters;
}

void fw_system_calls_start(uint32_t inherited_forbidden, uint32_t inherited_filters)
{
    /* Only the C library's definitions have its versions. */
    void *own_syscall = dlvsym(RTLD_NEXT, "syscall", FW_FIRST_GLIBC);
    void *own_clock = dlvsym(RTLD_NEXT, "clock_gettime", "GLIBC_2.17");
    if (own_syscall && own_clock) {
        fw_kernel = own_syscall;
        read_clock = own_clock;
    }
    int saved_errno = errno;
    known_filters = inherited_filters;
    /* A launcher that the probe was not in may have added one. */
    forbidden |= inherited_forbidden | (count_filters() > inherited_filters ? DISPENSABLE : 0);
    errno = saved_errno;
}

void fw_platform_after_fork(void)
{
    calls_in_progress = lacks = 0;
    fw_sampler_after_fork();
}

int64_t fw_probe_now_ns(void)
{
    struct timespec time = {0};
    read_clock(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t fw_platform_clock_ns(uint64_t reading)
{
    return (int64_t)reading;
}

/* From here on, what a sample uses never fails, and so never touches errno. */

int64_t fw_probe_thread_cpu_ns(void)
{
    if (!fw_system_enter(FW_USE_CPU_CLOCK))
        return -1;
    long time[2] = {0};
    fw_kernel(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, time);
    fw_system_leave();
    return (int64_t)time[0] * 1000000000 + time[1];
}

bool fw_platform_thread_usage(struct fw_usage_record *record)
{
    if (!fw_system_enter(FW_USE_USAGE))
        return false;
    struct rusage usage;
    bool known = fw_kernel(SYS_getrusage, RUSAGE_THREAD, &usage) == 0;
    record->run_ns = fw_probe_thread_cpu_ns();
    fw_system_leave();
    if (!known)
        return false;
    record->system_ns = ((int64_t)usage.ru_stime.tv_sec * 1000000 + usage.ru_stime.tv_usec) * 1000;
    record->minor_faults = usage.ru_minflt;
    record->major_faults = usage.ru_majflt;
    record->sleeps = usage.ru_nvcsw;
    record->preemptions = usage.ru_nivcsw;
    return record->run_ns >= 0;
}

void fw_platform_thread_name(char name[16])
{
    if (!fw_system_enter(FW_USE_THREAD_NAME))
        return;
    fw_kernel(SYS_prctl, PR_GET_NAME, name, 0L, 0L, 0L);
    fw_system_leave();
}

/* Without the kernel's help, only a page that holds the callers' own frames is known to be there.
 */
static size_t copy_nearby(void *to, uintptr_t address, size_t size)
{
    if (address - (uintptr_t)__builtin_frame_address(0) >= PAGE_BYTES)
        return 0;
    size_t rest = PAGE_BYTES - address % PAGE_BYTES;
    size = size < rest ? size : rest;
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)address)[i];
    return size;
}

size_t fw_platform_copy(int32_t tid, void *to, uintptr_t address, size_t size)
{
    if (!fw_system_enter(FW_USE_COPY))
        return copy_nearby(to, address, size);
    /* A first byte that can be read turns a failure into a short count. */
    char first = 0;
    struct iovec local[] = {{&first, 1}, {to, size}},
                 own[] = {{&first, 1}, {(void *)address, size}};
    long copied = fw_kernel(SYS_process_vm_readv, (long)tid, local, 2L, own, 2L, 0L);
    fw_system_leave();
    if (copied < 0) /* A container's filter, or a kernel without the call. */
        forbidden |= FW_USE_COPY;
    return copied > 0 ? (size_t)copied - 1 : 0;
}

bool fw_platform_is_mapped(const volatile void *address)
{
    uintptr_t page = (uintptr_t)address & -(uintptr_t)getpagesize();
    unsigned char resident;
    return fw_call_for(FW_USE_MAPPINGS, SYS_mincore, (long)page, 1, (long)&resident, 0) == 0;
}

void fw_platform_pause(void)
{
    const long seconds_and_ns[2] = {0, 300L * 1000};
    fw_call_for(FW_USE_PAUSE, SYS_nanosleep, (long)seconds_and_ns, 0, 0, 0);
}

static int32_t id_from(enum fw_system_use use, long number)
{
    long id = fw_call_for(use, number, 0, 0, 0, 0);
    return id > 0 ? (int32_t)id : 0;
}

int32_t fw_platform_process_id(void)
{
    return id_from(FW_USE_PROCESS_ID, SYS_getpid);
}

int32_t fw_platform_thread_id(void)
{
    return id_from(FW_USE_NEW_THREAD, SYS_gettid);
}

uint32_t fw_platform_pid_namespace(void)
{
    if (!fw_system_enter(FW_USE_JOIN))
        return 0;
    int saved_errno = errno;
    struct stat64 space;
    bool known = stat64("/proc/self/ns/pid", &space) == 0;
    errno = saved_errno;
    fw_system_leave();
    return known ? (uint32_t)space.st_ino : 0;
}

uint64_t fw_resource_limit(int resource)
{
    struct rlimit64 limit = {UINT64_MAX, UINT64_MAX};
    fw_call_for(FW_USE_LIMITS, SYS_prlimit64, 0, resource, 0, (long)&limit);
    return limit.rlim_cur;
}

void fw_platform_main_stack(uintptr_t *top, size_t *size)
{
    /* Nothing else is mapped within the limit below the main stack, unless there is no limit. */
    uint64_t limit = fw_resource_limit(RLIMIT_STACK), usual = 8 << 20;
    *top = (uintptr_t)__libc_stack_end;
    *size = (size_t)(limit < usual ? limit : usual);
}

bool fw_platform_recorder_died(const struct fw_shared *shared)
{
    return atomic_load_explicit(&shared->lifeline[0], memory_order_relaxed) & FUTEX_OWNER_DIED;
}

void fw_platform_tell_user(const char *message, size_t length)
{
    if (!fw_system_enter(FW_USE_MESSAGE))
        return;
    /* Whoever read standard error may be gone: SIGPIPE must not follow. */
    int saved_errno = errno;
    uint64_t pipe_signal = 1 << (SIGPIPE - 1), before;
    long no_time[2] = {0};
    fw_kernel(SYS_rt_sigprocmask, SIG_BLOCK, &pipe_signal, &before, sizeof before);
    if (fw_kernel(SYS_write, STDERR_FILENO, message, length) < 0 && errno == EPIPE)
        fw_kernel(SYS_rt_sigtimedwait, &pipe_signal, NULL, no_time, sizeof before);
    fw_kernel(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    errno = saved_errno;
    fw_system_leave();
}
