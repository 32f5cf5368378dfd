/* frame_detail.h: one frame: its cause, its time by kind of call, and its busiest threads. */
#ifndef FW_ANALYZE_FRAME_DETAIL_H
#define FW_ANALYZE_FRAME_DETAIL_H

#include "analyze/profile/events.h"
#include "analyze/verdict/cause.h"

struct fw_kind_time {
    const char *kind;
    double ms;
    bool waits;
};

struct fw_busy_thread {
    uint32_t thread;
    double busy_ms; /* Working, not waiting. */
};

struct fw_frame_detail {
    size_t frame;
    double expected_ms;
    bool is_stutter, in_stretch;
    bool has_cause; /* Only a frame that is longer than its neighbours has one. */
    struct fw_cause cause;
    /* Work on all the program's threads, then the presenting thread's waits; each longest first. */
    FW_ARRAY(struct fw_kind_time) by_kind;
    FW_ARRAY(struct fw_busy_thread) threads; /* Busiest first: the first is the long pole. */
    struct fw_events events;                 /* The long pole's, longest first. */
};

struct fw_frame_detail fw_frame_detail(const struct fw_analysis *analysis, size_t frame,
                                       size_t top);
/* Only by_kind, threads and events: it reads no other frame. */
struct fw_frame_detail fw_frame_usage(const struct fw_analysis *analysis, size_t frame, size_t top);
void fw_frame_detail_release(struct fw_frame_detail *detail);

#endif
