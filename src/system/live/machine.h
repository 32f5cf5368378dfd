/* machine.h: the CPU, RAM and limits of this machine. One file for each system. */
#ifndef FW_SYSTEM_LIVE_MACHINE_H
#define FW_SYSTEM_LIVE_MACHINE_H

#include "model/system_state.h"

/* Each only grows, and is NaN where the system has none. */
struct fw_machine_counters {
    double cpu_busy, cpu_total; /* In one unit. */
    double swapped_mib;
    double quota_periods, throttled_periods;
    double cpu_stalled_s, memory_stalled_s, io_stalled_s;
};

/* Fills what needs no sampling, with the quota that binds `pid`. Returns where that quota keeps its
 * counters, as a string of the state's, or NULL. */
const char *fw_machine_describe(struct fw_system_state *state, int64_t pid);

struct fw_machine_counters fw_machine_count(const char *quota);
/* Only cpu_busy and cpu_total. */
void fw_machine_count_cpu(struct fw_machine_counters *counters);

static inline double fw_machine_cpu_pct(const struct fw_machine_counters *before,
                                        const struct fw_machine_counters *after)
{
    return 100 * (after->cpu_busy - before->cpu_busy) / (after->cpu_total - before->cpu_total);
}

#endif
