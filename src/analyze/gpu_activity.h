/* gpu_activity.h: when the GPU was busy during one window, on any queue. Start from {0}. */
#ifndef FW_ANALYZE_GPU_ACTIVITY_H
#define FW_ANALYZE_GPU_ACTIVITY_H

#include "analyze/intervals.h"
#include "model/timeline.h"

struct fw_gpu_backlog {
    int64_t submit_ns;
    int64_t done_ns; /* When all work submitted by then was done. */
};

struct fw_gpu_activity {
    struct fw_intervals busy;
    FW_ARRAY(struct fw_gpu_backlog) backlog; /* In order of submission. */
};

/* Replaces what it held. The timeline must be sorted. */
void fw_gpu_activity_fill(struct fw_gpu_activity *activity, const struct fw_timeline *timeline);
void fw_gpu_activity_release(struct fw_gpu_activity *activity);

/* The backlog as the last submission at or before `time_ns` left it; NULL if there was none. */
const struct fw_gpu_backlog *fw_gpu_backlog_at(const struct fw_gpu_activity *activity,
                                               int64_t time_ns);
/* The last submission that was done, with all before it, by `time_ns`; NULL if none was. */
const struct fw_gpu_backlog *fw_gpu_last_done(const struct fw_gpu_activity *activity,
                                              int64_t time_ns);

#endif
