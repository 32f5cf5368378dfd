#include "analyze/account/window.h"

/* What a note in the tracks is about. */
enum note {
    note_places_counted = 1,
    note_frames_at_place,
    note_last_frame_at_place,
    note_calls_counted,
    note_calls_in_frame,
};

/* Stands for a frame where there are none. */
static const int64_t frameless_period_ns = 16 * FW_NS_PER_MS;

void fw_window_open(struct fw_window *window, const struct fw_analysis *analysis)
{
    *window = (struct fw_window){.signs = {analysis}, .tracks = {&window->signs}};
}

void fw_window_frame(struct fw_window *window, struct fw_frame_range frames)
{
    const struct fw_frames *all = &window->signs.analysis->capture->frames;
    window->frames = frames;
    window->period_ns = frames.count ? (int64_t)(1e6 * fw_usual_ms(all, frames.first, frames.count))
                                     : frameless_period_ns;
    window->period_ns = fw_max_i64(1, fw_min_i64(window->period_ns, FW_MAX_TIME_NS / 64));
}

void fw_window_load(struct fw_window *window, struct fw_frame_range frames, int64_t until_ns)
{
    const struct fw_frames *all = &window->signs.analysis->capture->frames;
    /* What is cut off by the window's end would seem to end together. */
    size_t end =
        frames.first + frames.count < all->count ? frames.first + frames.count + 1 : all->count;
    size_t first = frames.first > FW_REACH_FRAMES ? frames.first - FW_REACH_FRAMES : 0;
    fw_window_frame(window, (struct fw_frame_range){first, end - first});
    int64_t from_ns = fw_add_ns(all->start_ns[first], first ? 0 : -2 * window->period_ns);
    fw_tracks_load(&window->tracks, from_ns, fw_max_i64(fw_frame_end_ns(all, end - 1), until_ns));
}

void fw_window_close(struct fw_window *window)
{
    fw_tracks_release(&window->tracks);
    fw_signs_release(&window->signs);
    fw_map_release(&window->pool_of_thread);
    fw_map_release(&window->pools);
}

static fw_str outermost_function(struct fw_signs *signs, fw_stack stack)
{
    const struct fw_stack_frame *frame;
    fw_str function = 0;
    while ((frame = fw_stack_top(&signs->analysis->capture->stacks, fw_own_frame(signs, stack)))) {
        function = frame->function;
        stack = frame->caller;
    }
    return function;
}

static uint64_t pool_key(struct fw_window *window, const struct fw_track *track)
{
    const struct fw_capture *capture = window->tracks.capture;
    if (track->thread == FW_NO_THREAD || track->thread == capture->frame_thread)
        return fw_pair_key(track->thread, track->queue);
    const struct fw_thread *thread = &capture->threads.items[track->thread];
    if (!thread->name || thread->tid == capture->pid)
        return fw_pair_key(track->thread, 0);
    /* A thread that is given no name has the program's, which many unlike threads share. */
    bool unnamed = fw_thread_is_unnamed(capture, track->thread);
    fw_str entry = 0;
    for (size_t i = 0; unnamed && !entry && i < track->samples.count; i++)
        entry = outermost_function(&window->signs, track->samples.items[i]->stack);
    for (size_t i = 0; unnamed && !entry && i < track->spans.count; i++)
        if (track->spans.items[i]->kind != FW_CALL_ZONE)
            entry = outermost_function(&window->signs, track->spans.items[i]->stack);
    return fw_hash_mix(fw_name_key(&window->signs, thread->name), entry);
}

uint32_t fw_pool_of(struct fw_window *window, const struct fw_track *track)
{
    int64_t *pool = fw_map_slot(&window->pool_of_thread, fw_pair_key(track->thread, track->queue));
    if (!*pool) {
        int64_t *number = fw_map_slot(&window->pools, pool_key(window, track));
        *pool = *number = *number ? *number : (int64_t)window->pools.count;
    }
    return (uint32_t)*pool;
}

static int64_t *note(struct fw_window *window, enum note about, uint64_t a, uint64_t b)
{
    return fw_map_slot(&window->tracks.notes, fw_hash_mix(fw_hash_mix(about, a), b));
}

static uint64_t call_path(struct fw_window *window, const struct fw_span *call)
{
    return fw_pair_key(call->name, fw_own_frame(&window->signs, call->stack));
}

static void count_places(struct fw_window *window, const struct fw_track *track)
{
    if ((*note(window, note_places_counted, track->thread, 0))++)
        return;
    FW_EACH (item, track->spans) {
        if ((*item)->kind == FW_CALL_ZONE)
            continue;
        uint64_t path = call_path(window, *item);
        int64_t frame = (int64_t)fw_frames_at(&window->tracks.capture->frames, (*item)->end_ns) + 2;
        int64_t *last = note(window, note_last_frame_at_place, track->thread, path);
        if (*last != frame) {
            *last = frame;
            ++*note(window, note_frames_at_place, track->thread, path);
        }
    }
}

/* Short calls may have no spans, but they are counted. */
static size_t frames_with_as_many(struct fw_window *window, const struct fw_span *call)
{
    const struct fw_frames *frames = &window->tracks.capture->frames;
    if (!(*note(window, note_calls_counted, call->name, 0))++)
        FW_EACH (row, window->tracks.timeline.call_counts)
            if (row->name == call->name)
                *note(window, note_calls_in_frame, row->name, fw_frames_at(frames, row->time_ns)) +=
                    row->count;
    int64_t calls =
        *note(window, note_calls_in_frame, call->name, fw_frames_at(frames, call->end_ns));
    size_t alike = 0;
    for (size_t i = 0; calls && i < window->frames.count; i++)
        alike += *note(window, note_calls_in_frame, call->name, window->frames.first + i) >= calls;
    return alike;
}

bool fw_is_routine(struct fw_window *window, const struct fw_track *track,
                   const struct fw_span *call)
{
    count_places(window, track);
    size_t frames =
        (size_t)*note(window, note_frames_at_place, track->thread, call_path(window, call));
    return 3 * frames > window->frames.count ||
           3 * frames_with_as_many(window, call) > window->frames.count;
}
