/* steps.h: the parts of fw_triage, in the order in which it calls them. */
#ifndef FW_ANALYZE_TRIAGE_STEPS_H
#define FW_ANALYZE_TRIAGE_STEPS_H

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyze/triage/triage.h"

void fw_triage_verdict(struct fw_triage *triage);
void fw_triage_gpu_flags(struct fw_triage *triage);
void fw_triage_sharing(struct fw_triage *triage);
void fw_triage_host_flags(struct fw_triage *triage);
void fw_triage_benchmark(struct fw_triage *triage);
void fw_triage_kit_settings(struct fw_triage *triage);
void fw_triage_actions(struct fw_triage *triage);

/* Text that lives as long as the result. */
const char *fw_triage_text(struct fw_triage *triage, const char *format, ...) FW_PRINTF(2, 3);

/* The share of the time that the thread ran or was ready to. */
static inline double fw_thread_demand_pct(const struct fw_thread_load *thread)
{
    return thread->cpu_pct + fmax(thread->queued_pct, 0);
}

/* The judged GPU's mean while active; NaN if there is no GPU. */
static inline double fw_triage_active(const struct fw_triage *triage, enum fw_gpu_metric metric)
{
    return triage->judged ? triage->judged->active[metric] : NAN;
}

#endif
