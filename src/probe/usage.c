/* usage.c: a thread reports how long it has run and waited for a core. It must do so itself: read
 * from outside, the kernel's figures lag by a whole time slice. Safe in a signal handler. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe/core.h"

enum {
    /* With less time off the core than this, the wait for one is not worth a look. */
    OFF_CORE_NS = 200 * 1000,
    NAMED_REPORTS = 8,
};

/* The second of the three numbers in schedstat, or -1. No descriptor is kept: the program may
 * close those that it does not know. */
static int64_t read_ready_ns(void)
{
    char text[80];
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    long length = syscall(SYS_read, file, text, sizeof text);
    syscall(SYS_close, file);
    uint64_t numbers[3] = {0};
    for (long i = 0, field = 0; i < length && field < 3; i++) {
        if (text[i] >= '0' && text[i] <= '9')
            numbers[field] = numbers[field] * 10 + (uint64_t)(text[i] - '0');
        else
            field++;
    }
    return numbers[2] ? (int64_t)numbers[1] : -1;
}

void fw_usage_send(struct fw_thread_state *state, int64_t now_ns)
{
    struct fw_thread_life *life = &state->life;
    if (!fw_sending() || life->reporting || life->writing)
        return;
    life->reporting = true;
    int saved_errno = errno;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    struct fw_usage_record record = {
        .header.type = FW_RECORD_USAGE,
        .time_ns = now_ns,
        .run_ns = fw_probe_thread_cpu_ns(),
        .system_ns = ((int64_t)usage.ru_stime.tv_sec * 1000000 + usage.ru_stime.tv_usec) * 1000,
        .ready_ns = life->usage.ready_ns,
        .minor_faults = usage.ru_minflt,
        .major_faults = usage.ru_majflt,
        .sleeps = usage.ru_nvcsw,
        .waited_ns = life->waited_ns,
        .busy_since_ns = life->busy_since_ns,
    };
    int64_t off_core_ns = now_ns - life->reported_ns - (record.run_ns - life->usage.run_ns);
    bool slept = record.sleeps != life->usage.sleeps || !life->reports;
    if (slept && off_core_ns >= OFF_CORE_NS)
        record.ready_ns = read_ready_ns();
    else if (off_core_ns >= OFF_CORE_NS && record.ready_ns >= 0)
        record.ready_ns += off_core_ns;
    /* Later, the recorder will have had time to ask for the name itself. */
    if (life->reports++ < NAMED_REPORTS)
        prctl(PR_GET_NAME, life->slot->name);
    life->reported_ns = now_ns;
    fw_send(state, &record.header, sizeof record);
    life->usage = record;
    errno = saved_errno;
    life->reporting = false;
}
