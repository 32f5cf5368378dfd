/* gpu_units.h: the names of the GPU's counters, what each unit does, and how to take load off it.
 */
#ifndef FW_KNOWLEDGE_GPU_UNITS_H
#define FW_KNOWLEDGE_GPU_UNITS_H

#include "model/gpu_counters.h"

/* In percent of a unit's peak throughput. */
#define FW_GT_PRESSURE_PCT 60
#define FW_GT_SATURATED_PCT 80
/* A GPU that idles this much of the time waits for work, and its units' loads say little. */
#define FW_GT_IDLE_PCT 30.0
/* Memory or compute is the limit once its load leads the other's by more points than this. */
#define FW_GT_LEAD_PCT 15

#define FW_GT_PERCENT_OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define FW_GT_WARP_STATE_PREFIX "PCSampler.tpc__warps_issue_stalled_"
#define FW_GT_WARP_STATE_ROLLUP ".avg.per_cycle_elapsed"

/* A metric's name ends with a counter's name and its rollup. */
extern const struct fw_gt_counter_name {
    const char *name, *rollup;
    const char *other_name; /* On other GPUs, or in other metric sets. */
} fw_gt_counter_names[FW_GT_WARP_STATES];

const char *fw_gt_unit_key(enum fw_gt_counter unit);    /* "sm" */
const char *fw_gt_unit_words(enum fw_gt_counter unit);  /* "shader cores" */
const char *fw_gt_unit_advice(enum fw_gt_counter unit); /* A sentence. */

/* What the shader profiler's sampler can find a warp doing. */
extern const struct fw_gt_warp_state {
    const char *name;   /* What follows FW_GT_WARP_STATE_PREFIX. */
    const char *awaits; /* "memory and texture reads" */
    const char *advice; /* A sentence, or NULL. */
} fw_gt_warp_states[FW_GT_WARP_STATE_COUNT];

/* Whether its name says that it clears, copies, resolves or synchronises. */
bool fw_marker_changes_state(const char *name);

#endif
