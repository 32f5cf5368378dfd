#include "support/os/clock.h"

#include <errno.h>
#include <time.h>

#include "support/base/units.h"

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * FW_NS_PER_S + now.tv_nsec;
}

int64_t fw_clock_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

int64_t fw_clock_wall_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

void fw_sleep_ns(int64_t duration_ns)
{
    struct timespec left = {.tv_sec = duration_ns / FW_NS_PER_S,
                            .tv_nsec = duration_ns % FW_NS_PER_S};
    while (duration_ns > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
