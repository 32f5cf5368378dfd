/* gpu_waits.h: picks the waits for the GPU and the display out of one window's spans. Where the
 * input does not mark polling loops, or say what a wait was for, both are inferred. */
#ifndef FW_ANALYZE_GPU_WAITS_H
#define FW_ANALYZE_GPU_WAITS_H

#include "analyze/gpu_activity.h"
#include "model/capture.h"

struct fw_gpu_wait {
    struct fw_span span;    /* Of a polling loop, from its first poll to its last. */
    struct fw_link awaited; /* Its name is absent if nothing is known. */
    bool inferred;          /* `awaited` comes from the order of events, not from the input. */
};

struct fw_gpu_waits {
    struct fw_gpu_wait *items;
    size_t count, capacity;
};

/* Replaces `waits`, in order of end. Presents and acquires are among them. */
void fw_list_gpu_waits(const struct fw_capture *capture, const struct fw_timeline *timeline,
                       const struct fw_gpu_activity *activity, struct fw_gpu_waits *waits);

#endif
