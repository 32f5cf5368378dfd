/* baseline.h: what the threads do in the usual frames around a slow one. */
#ifndef FW_ANALYZE_BASELINE_H
#define FW_ANALYZE_BASELINE_H

#include "analyze/tally.h"

enum {
    FW_BASELINE_FRAMES = 12
};

struct fw_baseline {
    const struct fw_analysis *analysis;
    struct fw_tracks *tracks;          /* Set by the caller, once loaded with the frames. */
    size_t frames[FW_BASELINE_FRAMES]; /* Indexes, rising. */
    size_t count;
    /* Tallies, one for each frame, made when first needed. */
    FW_ARRAY(struct fw_tally *) threads;
    struct fw_map by_thread;
    struct fw_tally *busiest;
};

/* Picks frames of the expected length: around one slow frame, or before several. */
struct fw_baseline fw_baseline_for(const struct fw_analysis *analysis, size_t first, size_t count,
                                   double expected_ms);
void fw_baseline_release(struct fw_baseline *baseline);

/* The thread's usual figure in a frame, by enum fw_activity or enum fw_total. */
double fw_usual_total(struct fw_baseline *baseline, uint32_t thread, int total);
/* The median of a column of the frames; NaN if it is unknown. */
double fw_usual_column(const struct fw_baseline *baseline, enum fw_frame_column column);

/* Sets each bucket's excess_ms. Jobs move between workers, so off the frame's own thread work
 * counts as usual if any thread usually does it. */
void fw_baseline_compare(struct fw_baseline *baseline, uint32_t thread, struct fw_tally *tally);

#endif
