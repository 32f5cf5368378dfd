/* critical_path.h: what a typical frame's time goes to. It starts from the presenting thread, and
 * counts a wait for another thread as whatever that thread did meanwhile. */
#ifndef FW_ANALYZE_CRITICAL_PATH_H
#define FW_ANALYZE_CRITICAL_PATH_H

#include "analyze/analysis.h"

enum fw_path_part {
    FW_PATH_CPU,     /* Running or ready to, in the program or in a call. */
    FW_PATH_UNSEEN,  /* In zones or between them, where nothing says whether the thread ran. */
    FW_PATH_IO,      /* In file calls. */
    FW_PATH_SLEEP,   /* Asleep until a time or an outside event. */
    FW_PATH_THREADS, /* Waiting for a thread that is not known. */
    FW_PATH_GPU,     /* Waiting for the GPU. */
    FW_PATH_PRESENT, /* In present or acquire. */
    FW_PATH_PART_COUNT,
};

/* One function, call or zone, without what it calls. */
struct fw_path_cost {
    enum fw_path_part part;
    fw_str name;
    fw_stack stack;
    uint32_t thread;
    double ms; /* A frame. */
};

struct fw_critical_path {
    size_t frames;   /* How many were looked at; if none, the rest is empty. */
    double frame_ms; /* Their mean. */
    double share[FW_PATH_PART_COUNT];
    double ready_share;     /* Of the frame, waiting for a core. */
    double gpu_share;       /* NaN if unknown. */
    double clock_share;     /* Of the frame, reading the time: part of FW_PATH_CPU. */
    fw_stack clock_stack;   /* Where it was last read. */
    double spin_share;      /* Of the frame, in a loop that waits for memory to change: likewise. */
    double usual_share;     /* Of the frames, those whose neighbours take a common time, to 3%. */
    double usual_fps;       /* Their rate if they are most, so that stutters hide no cap. */
    double even_share;      /* Of the runs of a few frames, those as even as a clock keeps them. */
    bool own_time_is_fixed; /* The time outside calls varies much less than the frame does. */
    bool sleep_is_fixed;    /* The sleeps vary much less than the rest of the frame does. */
    FW_ARRAY(struct fw_path_cost) costs; /* Costliest first. Release with FW_RELEASE. */
};

struct fw_critical_path fw_find_critical_path(const struct fw_analysis *analysis);

#endif
