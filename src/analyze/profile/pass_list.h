/* pass_list.h: the GPU's passes, queues and idle time, as passes.h finds them. */
#ifndef FW_ANALYZE_PROFILE_PASS_LIST_H
#define FW_ANALYZE_PROFILE_PASS_LIST_H

#include "analyze/analysis.h"
#include "analyze/rules/counters/investigation.h"

#define FW_NO_PASS SIZE_MAX
/* For a smaller pass, a second queue's semaphores cost about what the overlap would gain. */
#define FW_LEAST_CANDIDATE_SHARE 0.02

struct fw_gpu_time {
    double total_ms, ms_per_frame;
};

/* Every run of one marker, or of one pass outside or inside markers. */
struct fw_pass {
    const char *path; /* Names from the outermost marker in, joined by "/". */
    const char *name;
    size_t parent; /* An earlier index, or FW_NO_PASS. */
    unsigned depth;
    unsigned flags;    /* enum fw_gpu_flag, of all its runs. */
    const char *queue; /* NULL if it ran on several. */
    int64_t count;
    struct fw_gpu_time time;
    struct fw_gpu_time self; /* Less its children. */
    double share;            /* Of the GPU's busy time. */
    double longest_ms;
    /* Only computes, yet runs on a graphics queue; and its parent is no candidate itself. */
    bool async_candidate;
    /* Only from a GPU profile. */
    bool is_top; /* One of the few costliest at the first depth that splits the frame. */
    const struct fw_pass_limiter *limiter; /* NULL if unknown. */
};

struct fw_queue_use {
    const char *name;
    unsigned abilities;
    struct fw_gpu_time busy;
    struct fw_gpu_time overlap; /* Of that, while another queue was busy too. */
    double busy_share;          /* Of the elapsed time. */
};

/* One thing that the frame's thread did while the GPU had nothing to do. */
struct fw_idle_activity {
    const char *name; /* A call or zone; NULL for the code between them. */
    const char *kind;
    struct fw_site site;
    struct fw_gpu_time time;
};

struct fw_idle_gap {
    int64_t start_ns, end_ns;
    size_t frame;                     /* The index of the frame at its middle, or FW_NO_FRAME. */
    struct fw_idle_activity activity; /* What filled most of it; `kind` is NULL if unknown. */
};

enum {
    FW_LONGEST_GAPS = 5
};

struct fw_gpu_idle {
    struct fw_gpu_time time;
    double share; /* Of the elapsed time. */
    /* Of that time, with the next work already submitted: held by a semaphore or the driver. */
    struct fw_gpu_time queued;
    uint32_t thread;                     /* Whose activities these are, or FW_NO_THREAD. */
    struct fw_idle_activity *activities; /* Costliest first. */
    size_t activity_count;
    struct fw_idle_gap gaps[FW_LONGEST_GAPS]; /* Longest first. */
    size_t gap_count;
};

struct fw_passes {
    bool measured;    /* False if the capture has no GPU work; all else is then empty or NaN. */
    bool sampled;     /* Only some frames were read, and the totals are of those. */
    bool upper_bound; /* Much of the busy time may hold idle time: see FW_GPU_MAY_IDLE. */
    size_t frames;
    struct fw_gpu_time busy;    /* The union of all queues. */
    struct fw_gpu_time overlap; /* Two or more queues busy at once. */
    struct fw_pass *items;      /* Costliest first. */
    size_t count;
    struct fw_queue_use *queues; /* Busiest first. */
    size_t queue_count;
    struct fw_gpu_idle idle;
    fw_notes profile_notes; /* What a GPU profile says of whole frames. */
};

/* While listing them: makes `child` part of an earlier pass. */
void fw_pass_adopt(struct fw_passes *passes, struct fw_pass *child, size_t parent_index);

#endif
