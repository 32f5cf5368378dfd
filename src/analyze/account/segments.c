#include "analyze/account/segments.h"

#include "analyze/account/clocks.h"

/* The rest of the frame is then too little to hold a cause of its own. */
static const double whole_frame_share = 0.9;

static bool holds_a_frame(const struct fw_capture *capture, const struct fw_span *span,
                          const struct fw_zone *outer)
{
    if (span->thread != capture->frame_thread || span->thread == FW_NO_THREAD)
        return false;
    bool marks_frames = capture->frame_basis == FW_FRAMES_BY_ZONE &&
                        fw_capture_plain_name(capture, span->name) == capture->frame_name;
    if (outer && !outer->is_frame && !marks_frames)
        return false;
    const struct fw_frames *frames = &capture->frames;
    int64_t length_ns = span->end_ns - span->start_ns;
    size_t frame = fw_frames_at(frames, span->start_ns + length_ns / 2);
    if (frame == FW_NO_FRAME ||
        (double)length_ns < whole_frame_share * (double)frames->duration_ns[frame])
        return false;
    /* Any zone that stalls fills its frame too, but it does not also reach the frame's edges. */
    bool presents = capture->frame_basis == FW_FRAMES_BY_PRESENT &&
                    span->end_ns >= fw_frame_end_ns(frames, frame);
    return marks_frames || length_ns > frames->duration_ns[frame] + FW_NS_PER_US ||
           (presents && !outer);
}

static const struct fw_zone *new_zone(struct fw_tracks *tracks, const struct fw_span *span,
                                      const struct fw_zone *outer)
{
    struct fw_zone *zone =
        fw_arena_alloc(tracks->kept_zones ? tracks->kept_zones : &tracks->zones, 1, sizeof *zone);
    bool on_gpu = span->thread == FW_NO_THREAD;
    bool numbered = on_gpu && span->flags & FW_GPU_ZONE_NUMBERED;
    uint64_t key = on_gpu && !numbered ? span->name : fw_name_key(tracks->signs, span->name);
    *zone = (struct fw_zone){
        .outer = outer,
        .start_ns = span->start_ns,
        .end_ns = span->end_ns,
        .key = on_gpu ? fw_hash_mix(outer ? outer->key : 0, key) : key,
        .name = span->name,
        .stack = span->stack,
        .depth = outer ? outer->depth + 1 : 0,
        .is_frame = holds_a_frame(tracks->capture, span, outer),
        .numbered = numbered,
    };
    return zone;
}

/* Turns what the thread did around `span` into what it does while that is innermost. */
static void enter(struct fw_tracks *tracks, struct fw_segment *segment, const struct fw_span *span)
{
    segment->start_ns = span->start_ns;
    segment->end_ns = fw_min_i64(span->end_ns, segment->end_ns);
    if (segment->call && segment->doing.resource != FW_ON_THREAD &&
        segment->doing.resource != FW_ON_TIMER && segment->doing.resource != FW_ON_UNKNOWN)
        return;
    struct fw_doing doing = fw_doing_in(tracks->signs, span, fw_span_link(&tracks->timeline, span));
    bool is_zone = doing.resource == FW_ON_CPU && doing.work == FW_WORK_OWN;
    segment->doing = doing;
    segment->call = is_zone ? NULL : span;
    if (is_zone && !(span->flags & FW_SPAN_WRAPPER))
        segment->zone = new_zone(tracks, span, segment->zone);
}

/* A driver compiles, and waits for the GPU, in whichever call finds that it must. */
static void look_inside(const struct fw_tracks *tracks, const struct fw_track *track,
                        struct fw_segment *segment)
{
    const struct fw_span *call = segment->call;
    if (!call || segment->doing.resource != FW_ON_CPU || segment->doing.work == FW_WORK_COMPILE ||
        fw_chore_of_work(segment->doing.work) || fw_is_brief(call))
        return;
    size_t first = fw_seek_sample(track, call->start_ns), end = fw_seek_sample(track, call->end_ns);
    size_t compiling = 0, polling = 0, allocating = 0;
    for (size_t i = first; i < end; i++) {
        const struct fw_sample *sample = track->samples.items[i];
        unsigned found = fw_stack_signs(tracks->signs, sample->stack);
        compiling += (found & FW_SIGN_COMPILER) != 0;
        allocating += (found & (FW_SIGN_ALLOCATOR | FW_SIGN_MAPS_MEMORY)) != 0;
        polling += found & FW_SIGN_POLLS || sample->flags & FW_SAMPLE_SPINS;
    }
    /* The rest of a compile is in the driver's own library. */
    if (compiling && 4 * compiling >= end - first)
        segment->doing.work = FW_WORK_COMPILE;
    else if (segment->doing.work == FW_WORK_API && 2 * allocating > end - first)
        segment->doing.work = FW_WORK_ALLOCATE;
    segment->polls = 2 * polling > end - first;
}

static inline void advance(const struct fw_tracks *tracks, struct fw_track *track,
                           const struct fw_segment *doing, int64_t to_ns)
{
    size_t count = track->segments.count;
    struct fw_segment *last = count ? &track->segments.items[count - 1] : NULL;
    int64_t start_ns = last ? last->end_ns : tracks->from_ns;
    int64_t end_ns = fw_min_i64(to_ns, tracks->to_ns);
    if (end_ns <= start_ns)
        return;
    if (last && last->call == doing->call && last->zone == doing->zone)
        last->end_ns = end_ns;
    else
        FW_PUSH(track->segments, (struct fw_segment){start_ns, end_ns, doing->call, doing->zone,
                                                     doing->doing, doing->polls});
}

static void flatten(struct fw_tracks *tracks, struct fw_track *track)
{
    FW_ARRAY(struct fw_segment) open = {0};
    FW_PUSH(open, (struct fw_segment){.end_ns = INT64_MAX, .doing.resource = FW_ON_CPU});
    FW_RESERVE(track->segments, 2 * (track->spans.count + track->slices.count) + 1);
    FW_EACH (item, track->spans) {
        const struct fw_span *span = *item;
        /* Coarse clocks let neighbours overlap. A span is inside another only if most of it is. */
        int64_t middle_ns = span->start_ns + (span->end_ns - span->start_ns) / 2;
        /* If only its end was read from the clock, only that can tell. */
        if (span->flags & FW_SPAN_APPROXIMATE && open.items[open.count - 1].call)
            middle_ns = span->end_ns - 1;
        while (open.items[open.count - 1].end_ns <= middle_ns) {
            const struct fw_segment *closed = &open.items[--open.count];
            /* A call's end was read from the clock, and must keep the wake that came with it. */
            bool yields = !closed->call || !(span->flags & FW_SPAN_APPROXIMATE);
            advance(tracks, track, closed,
                    yields ? fw_min_i64(closed->end_ns, span->start_ns) : closed->end_ns);
        }
        FW_RESERVE(open, open.count + 1);
        struct fw_segment *inner = &open.items[open.count++];
        advance(tracks, track, inner - 1, span->start_ns);
        *inner = inner[-1];
        enter(tracks, inner, span);
        if (inner->call == span)
            look_inside(tracks, track, inner);
    }
    while (open.count--)
        advance(tracks, track, &open.items[open.count], open.items[open.count].end_ns);
    FW_RELEASE(open);
}

struct fw_track *fw_track_segments(struct fw_tracks *tracks, struct fw_track *track)
{
    if (!track->segments.count) {
        flatten(tracks, track);
        fw_share_out_clocks(tracks, track);
    }
    return track;
}

struct fw_track *fw_track_of(struct fw_tracks *tracks, uint32_t thread)
{
    uint32_t place = tracks->by_thread && thread < tracks->capture->threads.count
                         ? tracks->by_thread[thread]
                         : 0;
    return place ? fw_track_segments(tracks, &tracks->threads.items[place - 1]) : NULL;
}
