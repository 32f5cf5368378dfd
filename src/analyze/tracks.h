/* tracks.h: one window of a capture by thread, with nested spans flattened so that a thread does
 * one thing at a time. */
#ifndef FW_ANALYZE_TRACKS_H
#define FW_ANALYZE_TRACKS_H

#include "model/capture.h"

/* What a thread is doing, as coarsely as a verdict needs it. */
enum fw_activity {
    FW_DOING_OWN, /* In no recorded call: its own code, or something that was not recorded. */
    FW_DOING_COMPILE,
    FW_DOING_UPLOAD,
    FW_DOING_ALLOCATE,
    FW_DOING_API, /* Any other call that is meant to return at once. */
    FW_DOING_IO,
    FW_DOING_SLEEP,
    FW_DOING_WAIT, /* For another thread. */
    FW_DOING_GPU,  /* Waiting for the GPU or the display. */
    FW_ACTIVITY_COUNT,
};

enum fw_activity fw_activity_of(unsigned kind, unsigned flags);

static inline bool fw_activity_waits(enum fw_activity activity)
{
    return activity >= FW_DOING_SLEEP;
}

struct fw_zone {
    const struct fw_span *span;
    const struct fw_zone *outer;
    uint64_t key; /* Equal for names that differ only in their numbers. */
    unsigned depth;
};

struct fw_segment {
    int64_t start_ns, end_ns;
    /* A call owns what happens inside it; a wait gives way to that. NULL outside any call. */
    const struct fw_span *call;
    const struct fw_zone *zone; /* The innermost, or NULL. */
    enum fw_activity activity;
};

struct fw_track {
    uint32_t thread;
    FW_ARRAY(const struct fw_span *) spans;
    FW_ARRAY(const struct fw_sample *) samples;
    FW_ARRAY(const struct fw_slice *) slices;
    FW_ARRAY(struct fw_segment) segments; /* Read with fw_track_seek. */
};

/* Start from {0}. */
struct fw_tracks {
    const struct fw_capture *capture;
    int64_t from_ns, to_ns;
    struct fw_timeline timeline;
    FW_ARRAY(struct fw_track) threads; /* Those with anything in the window. */
    struct fw_map by_thread, zone_keys;
    struct fw_arena zones;
};

/* Replaces what it held. */
void fw_tracks_load(struct fw_tracks *tracks, const struct fw_capture *capture, int64_t from_ns,
                    int64_t to_ns);
/* The same from a window that is already loaded, which it swaps with its own. */
void fw_tracks_take(struct fw_tracks *tracks, const struct fw_capture *capture, int64_t from_ns,
                    int64_t to_ns, struct fw_timeline *window);
void fw_tracks_release(struct fw_tracks *tracks);

/* With its segments, which cover the window without gaps. NULL if the thread left no trace. */
const struct fw_track *fw_track_of(struct fw_tracks *tracks, uint32_t thread);

/* The index of the first segment, sample or slice that ends after that time. */
size_t fw_track_seek(const struct fw_track *track, int64_t time_ns);
size_t fw_track_seek_sample(const struct fw_track *track, int64_t time_ns);
size_t fw_track_seek_slice(const struct fw_track *track, int64_t time_ns);

/* The thread whose present ended the frame at that index, which must lie in the window. */
uint32_t fw_presenting_thread(const struct fw_tracks *tracks, size_t frame);

#endif
