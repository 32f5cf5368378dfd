#include "analyze/profile/gpu_idle.h"

#include <string.h>

#include "analyze/frames/readings.h"
#include "analyze/profile/flatten.h"
#include "analyze/profile/pass_tree.h"

/* A stretch of the thread's time with one innermost call or zone, or with none. */
struct piece {
    int64_t start_ns, end_ns;
    struct fw_idle_row what;
};

struct pieces {
    struct piece *items;
    size_t count, capacity;
    const struct fw_scan *scan;
    int64_t covered_ns;
    size_t next_sample;
};

static bool knows_activities(const struct fw_capture *capture)
{
    return capture->frame_thread != FW_NO_THREAD &&
           capture->detail & (FW_HAS_SPANS | FW_HAS_SAMPLES);
}

/* The function of the user's that was running, without its line: samples fall on many. */
static struct fw_idle_row sampled_code(const struct fw_analysis *analysis, fw_stack stack)
{
    return (struct fw_idle_row){.stack = fw_user_frame(analysis, stack)};
}

static void add_piece(struct pieces *pieces, int64_t end_ns, struct fw_idle_row what)
{
    if (end_ns <= pieces->covered_ns)
        return;
    FW_PUSH(*pieces, (struct piece){pieces->covered_ns, end_ns, what});
    pieces->covered_ns = end_ns;
}

/* Time outside any span goes to the samples taken in it, or else stays unnamed. */
static void cover_with_samples(struct pieces *pieces, int64_t end_ns)
{
    const struct fw_scan *scan = pieces->scan;
    struct fw_idle_row what = {0};
    for (; pieces->next_sample < scan->timeline.samples.count; pieces->next_sample++) {
        const struct fw_sample *sample = &scan->timeline.samples.items[pieces->next_sample];
        if (sample->time_ns > end_ns)
            break;
        if (sample->thread == scan->analysis->capture->frame_thread &&
            sample->time_ns > pieces->covered_ns) {
            what = sampled_code(scan->analysis, sample->stack);
            add_piece(pieces, sample->time_ns, what);
        }
    }
    add_piece(pieces, end_ns, what);
}

/* A span's label is its index plus one. */
static uint32_t label_span(void *context, const struct fw_span *span, uint32_t outer)
{
    const struct pieces *pieces = context;
    if (span->flags & FW_SPAN_WRAPPER || !span->name)
        return outer;
    return (uint32_t)(span - pieces->scan->timeline.spans.items) + 1;
}

static void cover_with_span(void *context, uint32_t label, int64_t start_ns, int64_t end_ns)
{
    struct pieces *pieces = context;
    if (!label)
        return;
    const struct fw_span *span = &pieces->scan->timeline.spans.items[label - 1];
    cover_with_samples(pieces, start_ns);
    add_piece(pieces, end_ns,
              (struct fw_idle_row){span->name, span->kind,
                                   fw_user_frame(pieces->scan->analysis, span->stack), 0});
}

static struct pieces flatten_thread(const struct fw_scan *scan)
{
    struct pieces pieces = {.scan = scan, .covered_ns = scan->from_ns};
    fw_flatten(scan, &(struct fw_flattener){scan->analysis->capture->frame_thread, label_span,
                                            cover_with_span, &pieces});
    cover_with_samples(&pieces, scan->to_ns);
    return pieces;
}

static uint64_t key_of(const struct fw_capture *capture, const struct fw_idle_row *what)
{
    const struct fw_stack_frame *frame = fw_stack_top(&capture->stacks, what->stack);
    return fw_pair_key(what->name, frame ? frame->function : 0);
}

static struct fw_idle_activity activity_of(const struct fw_scan *scan, struct fw_idle_row row,
                                           size_t frames)
{
    return (struct fw_idle_activity){
        .name = fw_capture_text(scan->analysis->capture, row.name),
        .kind = row.name ? fw_kind_name(row.kind) : "cpu",
        .site = fw_site_of(scan->analysis, row.stack),
        .time = fw_gpu_time_of(row.total_ns, frames),
    };
}

static void add_to_row(struct fw_idle_tally *tally, const struct fw_capture *capture,
                       const struct fw_idle_row *what, int64_t ns)
{
    int64_t *known = fw_map_slot(&tally->row_by_key, key_of(capture, what));
    if (!*known) {
        FW_PUSH(tally->rows, *what);
        *known = (int64_t)tally->rows.count;
    }
    struct fw_idle_row *row = &tally->rows.items[*known - 1];
    row->total_ns = fw_add_ns(row->total_ns, ns);
}

static int costliest_first(const void *left, const void *right)
{
    const struct fw_idle_row *a = left, *b = right;
    return FW_COMPARE(b->total_ns, a->total_ns);
}

static void release(struct fw_idle_tally *tally)
{
    FW_RELEASE(tally->rows);
    fw_map_release(&tally->row_by_key);
}

static void add_pieces(struct fw_idle_tally *tally, const struct fw_capture *capture,
                       const struct pieces *pieces, size_t first, const struct fw_idle_gap *gap)
{
    for (size_t i = first; i < pieces->count && pieces->items[i].start_ns < gap->end_ns; i++) {
        const struct piece *piece = &pieces->items[i];
        add_to_row(tally, capture, &piece->what,
                   fw_overlap_ns(piece->start_ns, piece->end_ns, gap->start_ns, gap->end_ns));
    }
}

static void keep_if_long(struct fw_idle_tally *tally, const struct fw_scan *scan,
                         const struct pieces *pieces, size_t first_piece, struct fw_idle_gap gap)
{
    const struct fw_capture *capture = scan->analysis->capture;
    int64_t ns = gap.end_ns - gap.start_ns;
    size_t rank = tally->gap_count;
    while (rank && ns > tally->gaps[rank - 1].end_ns - tally->gaps[rank - 1].start_ns)
        rank--;
    if (rank == FW_LONGEST_GAPS)
        return;
    gap.frame = fw_frames_at(&capture->frames, gap.start_ns + (ns + 1) / 2);
    struct fw_idle_tally own = {0};
    add_pieces(&own, capture, pieces, first_piece, &gap);
    FW_SORT(own.rows, costliest_first);
    if (own.rows.count)
        gap.activity = activity_of(scan, own.rows.items[0], 0);
    release(&own);
    tally->gap_count += tally->gap_count < FW_LONGEST_GAPS;
    memmove(&tally->gaps[rank + 1], &tally->gaps[rank],
            (tally->gap_count - 1 - rank) * sizeof(gap));
    tally->gaps[rank] = gap;
}

/* How long the work that ends a gap had been submitted by then. */
static int64_t queued_in(const struct fw_timeline *timeline, size_t *next_span,
                         const struct fw_idle_gap *gap, int64_t resumes_ns)
{
    int64_t submit_ns = resumes_ns;
    for (; *next_span < timeline->gpu_spans.count; ++*next_span) {
        const struct fw_gpu_span *span = &timeline->gpu_spans.items[*next_span];
        if (span->start_ns > resumes_ns)
            break;
        if (span->start_ns == resumes_ns)
            submit_ns = fw_min_i64(submit_ns, span->submit_ns);
    }
    return fw_overlap_ns(submit_ns, resumes_ns, gap->start_ns, gap->end_ns);
}

/* Work that was in flight when a recording began or ended is not in it, so a gap before the first
 * work or after the last may be none. `next` is the busy interval after the gap. */
static bool is_at_an_end(const struct fw_scan *scan, const struct fw_intervals *busy, size_t next)
{
    size_t frames = scan->analysis->capture->frames.count;
    return (next == 0 && scan->first_frame == 0) ||
           (next == busy->count && scan->first_frame + scan->frame_count == frames);
}

static bool may_hold_untimed_work(const struct fw_frames *frames, const struct fw_idle_gap *gap)
{
    const size_t in_flight = 3;
    size_t first = fw_frames_at(frames, gap->start_ns + 1),
           last = fw_frames_at(frames, gap->end_ns);
    if (first == FW_NO_FRAME || last == FW_NO_FRAME)
        return true;
    first = first > in_flight ? first - in_flight : 0;
    return fw_column_unknowns(frames, FW_COLUMN_GPU_BUSY_MS, first, last + 1 - first) > 0;
}

void fw_idle_tally_add(struct fw_idle_tally *tally, const struct fw_scan *scan,
                       const struct fw_intervals *busy)
{
    const struct fw_capture *capture = scan->analysis->capture;
    struct pieces pieces = knows_activities(capture) ? flatten_thread(scan) : (struct pieces){0};
    size_t first_piece = 0, next_span = 0;
    for (size_t i = 0; i <= busy->count; i++) {
        int64_t resumes_ns = i < busy->count ? busy->items[i].start_ns : scan->to_ns;
        struct fw_idle_gap gap = {
            .start_ns = i ? fw_max_i64(busy->items[i - 1].end_ns, scan->from_ns) : scan->from_ns,
            .end_ns = fw_min_i64(resumes_ns, scan->to_ns),
        };
        /* A window that starts on its first event is opened a nanosecond early. */
        if (gap.end_ns - gap.start_ns <= 1)
            continue;
        if (tally->partly_timed && may_hold_untimed_work(&capture->frames, &gap)) {
            tally->unknown_ns += gap.end_ns - gap.start_ns;
            continue;
        }
        tally->idle_ns += gap.end_ns - gap.start_ns;
        tally->queued_ns += queued_in(&scan->timeline, &next_span, &gap, resumes_ns);
        while (first_piece < pieces.count && pieces.items[first_piece].end_ns <= gap.start_ns)
            first_piece++;
        add_pieces(tally, capture, &pieces, first_piece, &gap);
        if (!is_at_an_end(scan, busy, i))
            keep_if_long(tally, scan, &pieces, first_piece, gap);
    }
    FW_RELEASE(pieces);
}

struct fw_gpu_idle fw_idle_tally_finish(struct fw_idle_tally *tally, const struct fw_scan *scan,
                                        size_t frames)
{
    const struct fw_capture *capture = scan->analysis->capture;
    int64_t known_ns = scan->seen_ns - tally->unknown_ns;
    struct fw_gpu_idle idle = {
        .time = fw_gpu_time_of(tally->idle_ns, frames),
        .share = known_ns > 0 ? (double)tally->idle_ns / (double)known_ns : NAN,
        .queued = fw_gpu_time_of(tally->queued_ns, frames),
        .thread = knows_activities(capture) ? capture->frame_thread : FW_NO_THREAD,
        .activities =
            fw_arena_alloc(scan->analysis->arena, tally->rows.count, sizeof(*idle.activities)),
        .gap_count = tally->gap_count,
    };
    FW_SORT(tally->rows, costliest_first);
    FW_EACH (row, tally->rows)
        idle.activities[idle.activity_count++] = activity_of(scan, *row, frames);
    memcpy(idle.gaps, tally->gaps, sizeof(idle.gaps));
    release(tally);
    return idle;
}
