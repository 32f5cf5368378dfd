/* run.h: one capture boiled down to what a comparison needs. It holds nothing of the capture's, so
 * any number of runs can be compared with one capture in memory at a time. */
#ifndef FW_ANALYZE_COMPARE_RUN_H
#define FW_ANALYZE_COMPARE_RUN_H

#include "analyze/compare/faults.h"

enum fw_measure {
    FW_MEASURE_MEAN,
    FW_MEASURE_TAIL,     /* p99 */
    FW_MEASURE_STUTTERS, /* In 1,000 frames. */
    FW_MEASURE_LOST,     /* The milliseconds that stutters add to 1,000 frames. */
    FW_MEASURE_ORDINARY, /* The mean of the frames that are no stutter, and no loading. */
    FW_MEASURE_GPU,      /* The mean of gpu_ms. */
    FW_MEASURE_CPU,      /* The mean of cpu_ms. */
    FW_MEASURE_COUNT,
};

/* A side often has no stutters, so those measures change by a difference and not by a ratio. */
static inline bool fw_measure_is_ratio(enum fw_measure measure)
{
    return measure != FW_MEASURE_STUTTERS && measure != FW_MEASURE_LOST;
}

enum {
    FW_BATCHES = 10
};

struct fw_estimate {
    double value; /* NaN if the capture cannot measure it. */
    /* The noise within the run. For a time, its standard error as a share of the value. For
     * stutters, how many times more their count varies than if they came independently. For lost
     * time, the sum of the squares of the stutters' milliseconds. */
    double noise;
    /* For a mean, that of each tenth of the frames over it; all 0 in a run of fewer frames. */
    double course[FW_BATCHES];
};

/* Where one name is of several kinds, a comparison lists it under the first. */
enum fw_item_kind {
    FW_ITEM_PASS,
    FW_ITEM_DRAWS,
    FW_ITEM_SYNC,
    FW_ITEM_WAIT,
    FW_ITEM_CALL,
    FW_ITEM_ZONE,
    FW_ITEM_FUNCTION,
    FW_ITEM_STUTTER,
    FW_ITEM_STRETCH,
    FW_ITEM_METRIC,
    FW_ITEM_LIMITER,
    FW_ITEM_BOUND,
    FW_ITEM_KIND_COUNT,
};

/* Something that takes time or has a level. Strings are NULL, and figures NaN, where unknown. */
struct fw_item {
    enum fw_item_kind kind;
    uint64_t key;    /* Equal for the same thing in another run. */
    uint64_t parent; /* The key of the pass around this one, or 0. */
    const char *name;
    struct fw_site site;
    double ms;          /* In a mean frame; in a capture without frames, in all. */
    double variance;    /* Of `ms`, where that comes from samples; else 0. */
    double amount;      /* In `unit`. */
    const char *unit;   /* "a frame", "a run", "%"; "" for a metric's own. */
    const char *detail; /* A cause's kind; the unit that limits a pass. */
    const char *fix;
    enum fw_cause_kind cause; /* Of a stutter or stretch. */
    bool follows;             /* A wait that only takes up what slack the real work leaves. */
    bool is_nameless;         /* A cause with no call, zone or pass: `name` is its kind. */
    bool is_chance;           /* A cause that any run may have once or twice. */
};

enum {
    FW_PROFILE_POINTS = 300,
    FW_PERCENTILE_POINTS = 61
};

struct fw_run {
    const char *path;
    const char *typed; /* For suggesting a command. */
    const char *format, *process, *frame_zone;
    const char *facts[FW_FACT_COUNT];
    bool sampled, coarse_timestamps, has_generated_frames, oscillates;
    unsigned faults;           /* A bit for each enum fw_fault_kind. */
    struct fw_startup startup; /* Set apart. */
    double slow_start_s;       /* As in judged.h. */
    struct fw_frame_stats stats;
    double worst_lost_ms; /* By one stutter. */
    struct fw_bound bound;
    const char *bound_reason;
    struct fw_estimate measures[FW_MEASURE_COUNT];
    /* Of the frames' time, how much the presenting thread spent waiting for a core; 0 if unknown.
     */
    double queued_share;
    uint64_t fingerprint; /* Of the frame times. */

    unsigned kinds; /* A bit for each kind of item that the capture could have shown. */
    const struct fw_item *items;
    size_t item_count;

    /* For charts: the longest frame of each stretch of the run, and the frame time at each
     * fw_percentile_share. */
    float profile_ms[FW_PROFILE_POINTS], percentile_ms[FW_PERCENTILE_POINTS];
    size_t profile_count;
};

typedef FW_ARRAY(struct fw_run) fw_runs;

/* All of it lives in `arena`. The caller sets `path`, `typed` and `bound_reason`. */
struct fw_run fw_summarise_run(const struct fw_judged *judged, struct fw_arena *arena);

/* From 0 to 0.999, twenty points to each further 9. */
static inline double fw_percentile_share(size_t point)
{
    return 1 - pow(10, -(double)point / 20);
}

/* Whether any run may have it once or twice, whatever the program does. */
static inline bool fw_cause_is_chance(const struct fw_cause *cause)
{
    return fw_cause_is_external(cause) || cause->kind == FW_CAUSE_UNEXPLAINED ||
           cause->kind == FW_CAUSE_PRESENT ||
           (cause->kind == FW_CAUSE_PREEMPTED && cause->crowd != FW_CROWD_OWN_THREADS);
}

/* Parts of fw_summarise_run. */
void fw_estimate_measures(const struct fw_judged *judged, struct fw_run *run);
void fw_collect_items(const struct fw_analysis *analysis, const struct fw_explanation *explanation,
                      struct fw_arena *arena, struct fw_run *run);

#endif
