#include "analyze/frame_detail.h"

#include "analyze/account/pieces.h"
#include "analyze/account/segments.h"
#include "analyze/verdict/causes.h"

static void find_cause(const struct fw_analysis *analysis, struct fw_frame_detail *detail)
{
    const struct fw_frames *frames = &analysis->capture->frames;
    struct fw_pacing pacing = fw_find_pacing(analysis->capture);
    const struct fw_slowdown *stutter = fw_pacing_stutter(&pacing, detail->frame);
    const struct fw_slowdown *stretch = fw_pacing_stretch(&pacing, detail->frame);
    struct fw_slowdown slowdown = {detail->frame, 1, fw_ms(frames->duration_ns[detail->frame]),
                                   fw_expected_ms(frames, detail->frame)};
    if (stutter || stretch)
        slowdown = stutter ? *stutter : *stretch;
    detail->is_stutter = stutter;
    detail->in_stretch = stretch;
    detail->expected_ms = slowdown.expected_ms;
    detail->has_cause = stutter || stretch ||
                        slowdown.ms > fmax(1.2 * slowdown.expected_ms, slowdown.expected_ms + 2);
    if (detail->has_cause) {
        struct fw_accounts *accounts = fw_accounts_open(analysis, pacing.startup.frames);
        slowdown.startup = slowdown.first < pacing.startup.frames;
        detail->cause = fw_cause_of_slowdown(analysis, accounts, &slowdown);
        fw_accounts_close(accounts);
    }
    fw_pacing_release(&pacing);
}

/* A spin is no work. A wait for a core counts, as the thread had work to do. */
static double busy_ms(struct fw_window *window, struct fw_track *track)
{
    struct fw_account account = {0};
    fw_add_step(window, &account,
                (struct fw_step){track, window->tracks.from_ns, window->tracks.to_ns, 1});
    double ms = 0;
    FW_EACH (piece, account.pieces) {
        bool works = fw_resource_works(piece->resource) || piece->resource == FW_ON_READY;
        bool unseen = piece->flags & FW_PIECE_UNCLOCKED && !piece->zone;
        if (works && !unseen && piece->thread == track->thread &&
            !(piece->flags & (FW_PIECE_SPINS | FW_PIECE_ON_DRIVER | FW_PIECE_OVERSLEPT)))
            ms += piece->ms;
    }
    fw_account_release(&account);
    return ms;
}

static int work_then_waits(const void *left, const void *right)
{
    const struct fw_kind_time *a = left, *b = right;
    return a->waits != b->waits ? FW_COMPARE(a->waits, b->waits) : FW_COMPARE(b->ms, a->ms);
}

static int busiest_first(const void *left, const void *right)
{
    const struct fw_busy_thread *a = left, *b = right;
    return FW_COMPARE(b->busy_ms, a->busy_ms);
}

static bool is_wait(unsigned kind)
{
    return (kind >= FW_CALL_GPU_WAIT && kind <= FW_CALL_ACQUIRE) || kind == FW_CALL_LOCK ||
           kind == FW_CALL_WAIT || kind == FW_CALL_SLEEP || kind == FW_CALL_EVENT_WAIT;
}

static void add_kinds(double *kind_ms, const struct fw_track *track, bool presents)
{
    FW_EACH (segment, track->segments) {
        if (!segment->call && !segment->zone)
            continue;
        unsigned kind = segment->call ? segment->call->kind : FW_CALL_ZONE;
        if (segment->doing.work == FW_WORK_COMPILE)
            kind = FW_CALL_COMPILE;
        else if (segment->doing.resource == FW_ON_THREAD && !is_wait(kind))
            kind = FW_CALL_WAIT;
        if (kind < FW_CALL_KIND_COUNT && (presents || !is_wait(kind)))
            kind_ms[kind] += fw_ms(segment->end_ns - segment->start_ns);
    }
}

static void list_events(struct fw_frame_detail *detail, const struct fw_tracks *tracks,
                        const struct fw_track *track, size_t top)
{
    const struct fw_capture *capture = tracks->capture;
    FW_EACH (item, track->spans) {
        const struct fw_span *span = *item;
        int64_t inside_ns =
            fw_overlap_ns(span->start_ns, span->end_ns, tracks->from_ns, tracks->to_ns);
        int64_t length_ns = span->end_ns - span->start_ns;
        /* A worker's wait for its next job would otherwise top the list, and so would the zone
         * around a neighbouring frame, of which only an edge lies in this one. */
        bool is_edge = inside_ns < fw_min_i64(length_ns, tracks->to_ns - tracks->from_ns) / 100;
        if (!inside_ns || is_edge || (is_wait(span->kind) && 2 * inside_ns < length_ns))
            continue;
        FW_PUSH(detail->events.list,
                (struct fw_event){span->start_ns, span->end_ns,
                                  fw_capture_text(capture, span->name), fw_kind_name(span->kind),
                                  span->thread, NULL, fw_frames_at(&capture->frames, span->end_ns),
                                  span->stack});
    }
    detail->events.total = detail->events.list.count;
    fw_keep_top_events(&detail->events, false, top);
}

struct fw_frame_detail fw_frame_usage(const struct fw_analysis *analysis, size_t frame, size_t top)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_frame_detail detail = {.frame = frame};
    struct fw_window window;
    fw_window_open(&window, analysis);
    fw_window_frame(&window, (struct fw_frame_range){frame, 1});
    struct fw_tracks *tracks = &window.tracks;
    fw_tracks_load(tracks, capture->frames.start_ns[frame],
                   fw_frame_end_ns(&capture->frames, frame));
    uint32_t presenter = fw_presenting_thread(tracks, frame);
    double kind_ms[FW_CALL_KIND_COUNT] = {0};
    FW_EACH (item, tracks->threads) {
        if (item->thread >= capture->threads.count || fw_thread_is_gpu(capture, item->thread) ||
            capture->threads.items[item->thread].role >= FW_THREAD_PROFILER)
            continue;
        struct fw_track *track = fw_track_of(tracks, item->thread);
        add_kinds(kind_ms, track, track->thread == presenter);
        double ms = busy_ms(&window, track);
        if (ms > 0 || track->thread == presenter)
            FW_PUSH(detail.threads, (struct fw_busy_thread){track->thread, ms});
    }
    /* Of all calls, a frame log times only this one. */
    if (!(capture->detail & FW_HAS_SPANS))
        kind_ms[FW_CALL_PRESENT] = fw_frame_value(&capture->frames, FW_COLUMN_PRESENT_MS, frame);
    for (unsigned kind = 0; kind < FW_CALL_KIND_COUNT; kind++)
        if (kind_ms[kind] > 0)
            FW_PUSH(detail.by_kind,
                    (struct fw_kind_time){fw_kind_name(kind), kind_ms[kind], is_wait(kind)});
    FW_SORT(detail.by_kind, work_then_waits);
    FW_SORT(detail.threads, busiest_first);
    if (detail.threads.count)
        list_events(&detail, tracks, fw_track_of(tracks, detail.threads.items[0].thread), top);
    fw_window_close(&window);
    return detail;
}

struct fw_frame_detail fw_frame_detail(const struct fw_analysis *analysis, size_t frame, size_t top)
{
    struct fw_frame_detail detail = fw_frame_usage(analysis, frame, top);
    if (analysis->capture->gpu_profile.present)
        detail.events = fw_find_events(analysis, &(struct fw_event_query){frame, .top = top});
    find_cause(analysis, &detail);
    return detail;
}

void fw_frame_detail_release(struct fw_frame_detail *detail)
{
    FW_RELEASE(detail->by_kind);
    FW_RELEASE(detail->threads);
    FW_RELEASE(detail->events.list);
}
