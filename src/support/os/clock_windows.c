#include "support/os/clock.h"

#include "support/base/units.h"
#include "support/os/wide_windows.h"

int64_t fw_clock_ns(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * FW_NS_PER_S +
           ticks.QuadPart % rate.QuadPart * FW_NS_PER_S / rate.QuadPart;
}

int64_t fw_clock_wall_ns(void)
{
    const int64_t ticks_to_1970 = INT64_C(116444736000000000);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return ((int64_t)((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - ticks_to_1970) *
           100;
}

void fw_sleep_ns(int64_t duration_ns)
{
    if (duration_ns <= 0)
        return;
    int64_t ms = (duration_ns - 1) / 1000000 + 1;
    Sleep(ms < INFINITE ? (DWORD)ms : INFINITE - 1);
}
