/* tally.h: where one thread's time went between two moments. Start from {0}. */
#ifndef FW_ANALYZE_TALLY_H
#define FW_ANALYZE_TALLY_H

#include "analyze/analysis.h"
#include "analyze/tracks.h"

enum fw_bucket_type {
    FW_BUCKET_CALL,
    FW_BUCKET_ZONE, /* With the zones and calls inside it, but not the waits. */
    /* The next three come from the samples taken outside any recorded call. */
    FW_BUCKET_FUNCTION, /* The user's, with what it calls; once for each caller and once for all. */
    FW_BUCKET_BRIEF_CALL, /* Running in calls too short to have spans. */
    FW_BUCKET_BLOCKED,    /* Asleep in a system call. */
};

struct fw_bucket {
    uint64_t key;
    enum fw_bucket_type type;
    enum fw_activity activity;
    fw_str name;
    double ms;
    double excess_ms; /* Over a usual frame; see baseline.h. */
    unsigned count;   /* Of spans or samples. */
    unsigned depth;   /* Greater is further in. */
    /* Its longest span and that one's part in the tally, or for samples a stack among them. */
    const struct fw_span *span;
    int64_t span_ns;
    fw_stack stack;
    const void *last; /* What was counted last, so that recursion counts once. */
};

/* After the time in each activity. All are in milliseconds but the faults, which are counts. */
enum fw_total {
    FW_TOTAL_RUN = FW_ACTIVITY_COUNT,
    FW_TOTAL_READY,
    FW_TOTAL_SYSTEM,
    FW_TOTAL_MINOR_FAULTS,
    FW_TOTAL_MAJOR_FAULTS,
    FW_TOTAL_SAMPLED_RUNNING,
    FW_TOTAL_SAMPLED_FAULT,
    FW_TOTAL_COUNT,
};

struct fw_tally {
    FW_ARRAY(struct fw_bucket) buckets;
    struct fw_map by_key;
    double totals[FW_TOTAL_COUNT];
    bool has_run_time;
};

/* Adds to the tally. A NULL track adds nothing. */
void fw_tally_add(struct fw_tally *tally, const struct fw_analysis *analysis,
                  const struct fw_track *track, int64_t from_ns, int64_t to_ns);
/* The same for only the totals that come from the scheduler. */
void fw_tally_add_slices(struct fw_tally *tally, const struct fw_track *track, int64_t from_ns,
                         int64_t to_ns);
void fw_tally_release(struct fw_tally *tally);

/* Finds it by its key, or adds it with no time. The result holds until the next one is added. */
struct fw_bucket *fw_tally_bucket(struct fw_tally *tally, const struct fw_bucket *like);
const struct fw_bucket *fw_tally_find(const struct fw_tally *tally, uint64_t key); /* Or NULL. */

/* The innermost frame of the stack that counts for this function bucket, or 0. */
fw_stack fw_frame_in_bucket(const struct fw_analysis *analysis, fw_stack stack,
                            const struct fw_bucket *function);

#endif
