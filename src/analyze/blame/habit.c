/* habit.c: a background thread that goes about its business also ends some of it just as a wait of
 * another thread's ends. */
#include "analyze/blame/search.h"

struct doings {
    int64_t total_ns, longest_ns;
};

static bool is_part_of(const struct fw_search *search, const struct fw_segment *segment,
                       const struct fw_cause *cause)
{
    if (!segment->call)
        return !cause->name;
    return cause->name == fw_capture_text(search->analysis->capture, segment->call->name);
}

/* Adds the time in the cause's call, or outside all calls. With `others`, the cause itself is left
 * out, and a piece counts as the longest only if it ended between the times. */
static void add_doings(struct doings *doings, const struct fw_search *search,
                       const struct fw_track *track, const struct fw_cause *cause, int64_t from_ns,
                       int64_t to_ns, bool others)
{
    for (size_t i = fw_track_seek(track, from_ns);
         i < track->segments.count && track->segments.items[i].start_ns < to_ns; i++) {
        const struct fw_segment *segment = &track->segments.items[i];
        if (!is_part_of(search, segment, cause) ||
            (others &&
             fw_overlap_ns(segment->start_ns, segment->end_ns, cause->start_ns, cause->end_ns)))
            continue;
        doings->total_ns += fw_overlap_ns(segment->start_ns, segment->end_ns, from_ns, to_ns);
        if (!others || segment->end_ns <= to_ns)
            doings->longest_ns =
                fw_max_i64(doings->longest_ns, segment->end_ns - segment->start_ns);
    }
}

bool fw_is_habit(const struct fw_search *search, const struct fw_cause *cause)
{
    const struct fw_baseline *baseline = search->baseline;
    const struct fw_frames *frames = &search->analysis->capture->frames;
    const struct fw_track *now = fw_track_of(search->tracks, cause->thread);
    const struct fw_track *before = fw_track_of(baseline->tracks, cause->thread);
    if (!now || !before)
        return false;
    struct doings slow = {0}, usual = {0};
    int64_t usual_ns = 0;
    add_doings(&slow, search, now, cause, cause->start_ns, cause->end_ns, false);
    for (size_t i = 0; i < baseline->count; i++) {
        size_t frame = baseline->frames[i];
        add_doings(&usual, search, before, cause, frames->start_ns[frame],
                   fw_frame_end_ns(frames, frame), true);
        usual_ns += frames->duration_ns[frame];
    }
    double slow_share = fmin(1, fw_ms(slow.total_ns) / fw_ms(frames->duration_ns[search->frame]));
    return usual.total_ns && slow.longest_ns <= 3 * usual.longest_ns &&
           3 * fw_ms(usual.total_ns) / fw_ms(usual_ns) >= slow_share;
}
