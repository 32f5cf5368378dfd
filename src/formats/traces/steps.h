/* steps.h: the parts of fw_trace_finish. All but those of gpu_tracks.c and async_tracks.c expect a
 * sorted timeline. */
#ifndef FW_FORMATS_TRACES_STEPS_H
#define FW_FORMATS_TRACES_STEPS_H

#include "formats/traces/trace.h"

/* The instances of one zone on one thread. */
struct fw_zone_tally {
    fw_str name; /* Without its counter, if it carries one. */
    uint32_t thread;
    bool marks; /* They have no length. */
    int rank;   /* As the zone that marks frames: 0 unfit, higher better. */
    uint64_t count, overlaps;
    uint64_t in_step; /* Intervals between starts that are like one of the two before. */
    int64_t in_step_ns, intervals_ns[2];
    int64_t total_ns, first_start_ns, last_start_ns, last_end_ns;
};

struct fw_zone_survey {
    FW_ARRAY(struct fw_zone_tally) tallies; /* Best first. */
    int64_t step_ns;                        /* A power of ten that divides every start. */
    int64_t extent_ns;                      /* From the first start to the last. */
    bool of_browser;
};

enum {
    FW_RANK_REPEATS = 1, /* A rank above this is that of a zone known or named to mark frames. */
    FW_RANK_PRESENT = 100,
    FW_RANK_SURFACE,
};

/* frame_zones.c */
void fw_survey_zones(struct fw_trace *trace, struct fw_zone_survey *survey);
void fw_frames_from_zone(struct fw_trace *trace, const struct fw_zone_survey *survey,
                         const struct fw_zone_tally *zone);
void fw_zone_survey_release(struct fw_zone_survey *survey);

/* zone_choice.c: `best` is its process's first tally, and is kept unless another is likelier. */
const struct fw_zone_tally *fw_likeliest_frame_zone(const struct fw_trace *trace,
                                                    const struct fw_zone_survey *survey,
                                                    const struct fw_zone_tally *best);

/* The thread that is named or numbered as the main one, else the busiest; or FW_NO_THREAD. */
uint32_t fw_main_thread_of(const struct fw_trace *trace, uint32_t process);

/* gpu_tracks.c: moves the zones of tracks that are named like a GPU to its queues. */
void fw_take_gpu_tracks(struct fw_trace *trace);
/* async_tracks.c: keeps asynchronous spans from being causes where threads have zones. */
void fw_settle_async_tracks(struct fw_trace *trace);
/* switches.c: follows fw_keep_events_of. */
void fw_apply_switches(struct fw_trace *trace);
/* surface_frames.c */
void fw_frames_from_surface(struct fw_trace *trace, uint32_t process);
/* on_demand.c: `drawer` is a thread that makes frames beside the frames' own, or FW_NO_THREAD. */
void fw_leave_out_idle_time(struct fw_trace *trace, uint32_t drawer);

/* presents.c: uses the spans flagged FW_SPAN_ENDS_FRAME, and leaves the flag on those it chose. */
void fw_frames_from_presents(struct fw_capture *capture);

/* keep_process.c: drops every other process's events, threads, queues and counters. The indexes of
 * threads change only in the second step. */
void fw_keep_events_of(struct fw_trace *trace, uint32_t process);
void fw_keep_tracks_of(struct fw_trace *trace, uint32_t process);

/* gpu_waits.c: tells which calls blocked on the GPU, and what for. */
void fw_link_gpu_waits(struct fw_capture *capture);

/* columns.c */
void fw_fill_frame_columns(struct fw_capture *capture);

#endif
