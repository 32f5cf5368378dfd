#include "analyze/profile/events.h"

#include <inttypes.h>

#include "analyze/frames/readings.h"
#include "analyze/profile/gpu_profile.h"
#include "knowledge/calls.h"

enum {
    window_count = 1024
};

struct search {
    const struct fw_analysis *analysis;
    const struct fw_event_query *query;
    struct fw_map verdicts; /* 1 for a string or thread that its filter accepts, 2 for not. */
    struct fw_events found;
};

enum verdict_kind {
    BY_NAME,
    BY_THREAD,
    BY_QUEUE
};

bool fw_thread_matches(const struct fw_analysis *analysis, struct fw_name_filter filter,
                       uint32_t thread)
{
    const struct fw_capture *capture = analysis->capture;
    if (!filter.accepts || thread >= capture->threads.count)
        return !filter.accepts;
    char tid[24];
    snprintf(tid, sizeof tid, "%" PRId64, capture->threads.items[thread].tid);
    return filter.accepts(filter.context, fw_thread_name(capture, analysis->arena, thread)) ||
           filter.accepts(filter.context, tid);
}

static const char *queue_name(const struct fw_capture *capture, uint32_t queue)
{
    const char *name = queue < capture->queues.count
                           ? fw_capture_text(capture, capture->queues.items[queue].name)
                           : NULL;
    return name ? name : "GPU";
}

static bool passes(struct search *search, enum verdict_kind kind, uint32_t id)
{
    const struct fw_capture *capture = search->analysis->capture;
    struct fw_name_filter filter = kind == BY_NAME ? search->query->name : search->query->thread;
    if (!filter.accepts)
        return true;
    int64_t *verdict = fw_map_slot(&search->verdicts, fw_pair_key(kind, id));
    if (!*verdict && kind == BY_THREAD)
        *verdict = 2 - fw_thread_matches(search->analysis, filter, id);
    else if (!*verdict)
        *verdict = 2 - filter.accepts(filter.context, kind == BY_NAME ? fw_capture_text(capture, id)
                                                                      : queue_name(capture, id));
    return *verdict == 1;
}

static int earliest_first(const void *left, const void *right)
{
    const struct fw_event *a = left, *b = right;
    return a->start_ns != b->start_ns ? FW_COMPARE(a->start_ns, b->start_ns)
                                      : FW_COMPARE(b->end_ns, a->end_ns);
}

static int longest_first(const void *left, const void *right)
{
    const struct fw_event *a = left, *b = right;
    return FW_COMPARE(b->end_ns - b->start_ns, a->end_ns - a->start_ns);
}

void fw_keep_top_events(struct fw_events *events, bool by_start, size_t top)
{
    FW_SORT(events->list, by_start ? earliest_first : longest_first);
    if (top && events->list.count > top)
        events->list.count = top;
}

static void add(struct search *search, struct fw_event event)
{
    size_t top = search->query->top;
    search->found.total++;
    FW_PUSH(search->found.list, event);
    if (top && search->found.list.count / 2 > top + 256)
        fw_keep_top_events(&search->found, search->query->by_start, top);
}

/* A worker's long wait for its next job would top every frame's list, unless it is asked for. */
static bool belongs_to_frame(const struct search *search, const struct fw_span *span)
{
    const struct fw_capture *capture = search->analysis->capture;
    const struct fw_event_query *query = search->query;
    int64_t inside_ns =
        fw_overlap_ns(span->start_ns, span->end_ns, capture->frames.start_ns[query->frame],
                      fw_frame_end_ns(&capture->frames, query->frame));
    if ((span->kind == FW_CALL_WAIT || span->kind == FW_CALL_EVENT_WAIT) &&
        2 * inside_ns < span->end_ns - span->start_ns && !query->name.accepts &&
        !query->thread.accepts)
        return false;
    return inside_ns || fw_frames_at(&capture->frames, span->end_ns) == query->frame;
}

static struct fw_event span_event(const struct fw_capture *capture,
                                  const struct fw_timeline *timeline, const struct fw_span *span,
                                  size_t frame)
{
    const struct fw_link *link = fw_span_link(timeline, span);
    /* The link of a wait for the GPU names a call, and the thread that made it. */
    bool for_gpu = link && (link->object_type || (link->name && !span->descriptor));
    return (struct fw_event){
        .start_ns = span->start_ns,
        .end_ns = span->end_ns,
        .name = fw_capture_text(capture, span->name),
        .kind = span->flags & FW_SPAN_LOST ? "lost" : fw_kind_name(span->kind),
        .thread = span->thread,
        .frame = frame,
        .stack = span->stack,
        .cpu_ns = span->cpu_us * FW_NS_PER_US,
        .has_cpu = span->cpu_us != FW_UNKNOWN_US,
        .timed_out = span->flags & FW_SPAN_TIMED_OUT,
        .descriptor = span->descriptor,
        .waited_for = link && !for_gpu ? link->thread + 1 : 0,
        .other_process = link && !for_gpu ? fw_capture_text(capture, link->name) : NULL,
    };
}

/* They belong to no thread. Readings of the sensors are routine, and left out. */
static void collect_interruptions(struct search *search, int64_t from_ns, int64_t to_ns)
{
    const struct fw_capture *capture = search->analysis->capture;
    const struct fw_event_query *query = search->query;
    FW_EACH (held, capture->interruptions) {
        const char *name =
            held->kind == FW_INTERRUPTION_STOPPED ? "(process stopped)" : "(machine stalled)";
        size_t frame = query->frame == FW_NO_FRAME ? fw_frames_at(&capture->frames, held->end_ns)
                                                   : query->frame;
        if (held->kind != FW_INTERRUPTION_SENSORS && held->end_ns > from_ns &&
            held->start_ns < to_ns && !query->thread.accepts &&
            (!query->name.accepts || query->name.accepts(query->name.context, name)))
            add(search, (struct fw_event){held->start_ns, held->end_ns, name, "interruption",
                                          FW_NO_THREAD, NULL, frame});
    }
}

/* Takes the events that start after `after_ns`, so that one in several windows is taken once. */
static void collect(struct search *search, const struct fw_timeline *timeline, int64_t after_ns)
{
    const struct fw_capture *capture = search->analysis->capture;
    const struct fw_frames *frames = &capture->frames;
    size_t wanted = search->query->frame;
    FW_EACH (span, timeline->spans) {
        if (span->start_ns <= after_ns || !passes(search, BY_NAME, span->name) ||
            !passes(search, BY_THREAD, span->thread))
            continue;
        size_t frame = fw_frames_at(frames, span->end_ns);
        if (wanted == FW_NO_FRAME || belongs_to_frame(search, span))
            add(search,
                span_event(capture, timeline, span, wanted == FW_NO_FRAME ? frame : wanted));
    }
    FW_EACH (work, timeline->gpu_spans) {
        size_t frame = fw_frames_at(frames, work->submit_ns);
        if (fw_min_i64(work->start_ns, work->submit_ns) > after_ns &&
            (wanted == FW_NO_FRAME || frame == wanted) && passes(search, BY_NAME, work->name) &&
            passes(search, BY_QUEUE, work->queue))
            add(search, (struct fw_event){work->start_ns, work->end_ns,
                                          fw_capture_text(capture, work->name), "gpu", FW_NO_THREAD,
                                          queue_name(capture, work->queue), frame, 0});
    }
}

/* A profile's passes have no start times, so each stands at the start of its frame. */
static void collect_passes(struct search *search)
{
    const struct fw_capture *capture = search->analysis->capture;
    const struct fw_event_query *query = search->query;
    if (!passes(search, BY_QUEUE, 0))
        return;
    bool whole = query->frame == FW_NO_FRAME;
    size_t first = whole ? 0 : query->frame, end = whole ? capture->frames.count : first + 1;
    const char **paths = fw_profile_paths(search->analysis);
    for (size_t pass = 0; pass < capture->gpu_profile.passes.count; pass++) {
        if (!paths[pass] ||
            (query->name.accepts && !query->name.accepts(query->name.context, paths[pass])))
            continue;
        for (size_t frame = first; frame < end; frame++) {
            int64_t start_ns = capture->frames.start_ns[frame];
            double ns = fmin(fw_profile_pass_ms(capture, pass, frame) * 1e6, 1e18);
            if (ns > 0)
                add(search, (struct fw_event){start_ns, start_ns + llround(ns), paths[pass], "gpu",
                                              FW_NO_THREAD, queue_name(capture, 0), frame, 0});
        }
    }
}

struct fw_events fw_find_events(const struct fw_analysis *analysis,
                                const struct fw_event_query *query)
{
    const struct fw_capture *capture = analysis->capture;
    bool whole = query->frame == FW_NO_FRAME;
    int64_t first_ns = whole ? capture->start_ns : capture->frames.start_ns[query->frame];
    int64_t last_ns = whole ? capture->end_ns : fw_frame_end_ns(&capture->frames, query->frame);
    int64_t step_ns = fw_max_i64(2 * FW_NS_PER_S, (last_ns - first_ns) / window_count);

    struct search search = {.analysis = analysis, .query = query};
    struct fw_timeline timeline = {0};
    for (int64_t from_ns = first_ns; from_ns <= last_ns; from_ns += step_ns + 1) {
        fw_capture_window(capture, from_ns, fw_min_i64(from_ns + step_ns, last_ns), &timeline);
        collect(&search, &timeline, from_ns == first_ns ? INT64_MIN : from_ns - 1);
        if (analysis->progress)
            analysis->progress((double)(from_ns - first_ns) / ((double)(last_ns - first_ns) + 1));
    }
    if (capture->gpu_profile.present)
        collect_passes(&search);
    collect_interruptions(&search, first_ns, last_ns);
    fw_keep_top_events(&search.found, query->by_start, query->top);
    fw_timeline_release(&timeline);
    fw_map_release(&search.verdicts);
    return search.found;
}
