/* timer.h: times the GPU's work with timestamps, for an API in which calls make one stream of
 * commands. It never waits for one.
 *
 * Work is cut into intervals, at markers, at changes of target and wherever the GPU may run dry. An
 * interval begins with its first draw, so idle time before it is left out. timer.c cuts them, and
 * results.c turns finished ones into spans. */
#ifndef FW_PROBE_TIMER_TIMER_H
#define FW_PROBE_TIMER_TIMER_H

#include "probe/probe.h"

#pragma GCC visibility push(hidden)

enum {
    FW_TIMER_MARKER_DEPTH = 12, /* Deeper markers count as their parent. */
    FW_TIMER_INTERVALS = 4096,  /* In flight at once. */
    FW_TIMER_STAMPS = 3 * FW_TIMER_INTERVALS,
};

/* llvmpipe runs a whole batch tile by tile, so only a timestamp at a batch's end means anything. */
enum fw_stamping {
    FW_STAMP_PLAINLY,
    FW_STAMP_AND_FLUSH, /* llvmpipe itself: work starts at the flush. */
    /* zink on lavapipe, where each timestamp starts a batch. A flush of ours would let the
     * program's next glFinish return early. */
    FW_STAMP_TWICE,
};

struct fw_timer;

/* What an API does for the timer. A stamp is never 0, and its time is in nanoseconds. */
struct fw_timer_api {
    bool (*can_stamp)(const struct fw_timer *timer);
    uint32_t (*stamp)(struct fw_timer *timer);
    bool (*is_finished)(struct fw_timer *timer, uint32_t stamp);
    /* Frees the stamp. Its time is 0 if the GPU's clock could not be trusted then. */
    uint64_t (*take)(struct fw_timer *timer, uint32_t stamp);
    /* Gives the timer its queue if it has none, and calls fw_timer_read where that is safe. */
    void (*read)(struct fw_timer *timer, uint32_t end);
    /* The next work must come to fw_timer_work, even if it is like the last. */
    void (*changed)(struct fw_timer *timer);
    fw_name (*name_target)(struct fw_timer *timer);

    /* These may be NULL, but for `flush` with FW_STAMP_AND_FLUSH. */
    uint64_t (*read_clock)(struct fw_timer *timer);
    void (*draw_held_vertices)(struct fw_timer *timer);
    void (*flush)(struct fw_timer *timer);
};

struct fw_timer_marker {
    fw_name name;
    uint32_t push; /* Tells apart two markers of one name. */
};

struct fw_interval {
    int64_t opened_ns, closed_ns;
    int64_t handed_ns;       /* When the call began that flushed it. */
    int64_t after_submit_ns; /* Of another context's work that it waits for, or 0. */
    int64_t geometry_ns;     /* What llvmpipe did for it inside the draw calls. */
    int32_t tid;
    uint32_t start_stamp, spacer_stamp, end_stamp; /* The first two may be 0. */
    fw_name pass;                                  /* 0 inside a marker, or if it holds several. */
    uint16_t flags;                                /* enum fw_probe_gpu_flag */
    uint32_t frame;
    uint32_t depth;
    struct fw_timer_marker markers[FW_TIMER_MARKER_DEPTH];
};

/* A marker whose intervals are being read. */
struct fw_read_marker {
    struct fw_timer_marker marker;
    struct fw_gpu_span_record span;
};

/* Only one thread at a time may use it. It starts as zeros, and its owner sets the first few. */
struct fw_timer {
    const struct fw_timer_api *api;
    enum fw_stamping stamping;
    int clock_bits;
    bool shares_cpu_clock;
    uint32_t queue;

    /* These count up. Intervals [read, handed) wait for the GPU, and [handed, closed) for a flush.
     * `closed` itself may be open. */
    uint32_t read, handed, closed, handed_at_last_look;
    bool open;
    int64_t handed_ns;                     /* Of the last flush that had work. */
    int64_t awaited_ns;                    /* For the next interval's after_submit_ns. */
    uint32_t frame, cuts;                  /* Cuts in this frame. */
    int64_t geometry_ns, geometry_left_ns; /* Seen in this frame; and how much more may count. */
    uint32_t depth, deepest, pushes, levels_dropped;
    struct fw_timer_marker markers[FW_TIMER_MARKER_DEPTH];

    int64_t looked_ns, calibrated_ns;
    uint64_t calibrated_ticks;
    bool was_awaited; /* The program has only just waited for all that was handed over. */
    int64_t last_end_ns;
    uint32_t read_depth, read_frame;
    struct fw_read_marker read_markers[FW_TIMER_MARKER_DEPTH];
    struct fw_interval intervals[FW_TIMER_INTERVALS];
};

/* Before work of that kind. */
void fw_timer_work(struct fw_timer *timer, uint32_t flags);
/* After a dispatch or a copy. */
void fw_timer_ran(struct fw_timer *timer);
/* After a draw on llvmpipe that took so long. */
void fw_timer_add_geometry(struct fw_timer *timer, int64_t duration_ns);
/* Before the GPU is told to wait for work that was handed over then; 0 if that is not known. */
void fw_timer_pause(struct fw_timer *timer, int64_t awaited_ns);
/* Before a call that hands the work so far to the GPU, which began at `time_ns`. */
void fw_timer_break(struct fw_timer *timer, int64_t time_ns);
/* Before another target is bound. */
void fw_timer_retarget(struct fw_timer *timer);
void fw_timer_push(struct fw_timer *timer, fw_name name);
void fw_timer_pop(struct fw_timer *timer);
/* The name that work of that kind goes under now: the innermost marker's, or else its pass's. */
fw_name fw_timer_pass(struct fw_timer *timer, uint32_t flags);

/* These read what is finished: after a present, and after a flush of work that none may follow. */
void fw_timer_end_frame(struct fw_timer *timer);
void fw_timer_catch_up(struct fw_timer *timer);
/* This also asks about work that was only just flushed, for which a threaded driver may wait. */
void fw_timer_read_all(struct fw_timer *timer);

void fw_timer_renew_budgets(struct fw_timer *timer);
/* After the stamps in flight have been deleted. */
void fw_timer_forget(struct fw_timer *timer);

/* Whether work issued then has yet to be flushed. */
static inline bool fw_timer_holds(const struct fw_timer *timer, int64_t time_ns)
{
    return (timer->open || timer->handed != timer->closed) &&
           time_ns >= timer->intervals[timer->handed % FW_TIMER_INTERVALS].opened_ns;
}

/* Reads intervals before `end` until one is not finished. */
void fw_timer_read(struct fw_timer *timer, uint32_t end);

#pragma GCC visibility pop

#endif
