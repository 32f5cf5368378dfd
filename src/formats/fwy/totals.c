#include "formats/fwy/totals.h"

#include <string.h>

#include "formats/fwy/rows.h"
#include "formats/fwy/thinning.h"

/* GPU results come some frames late. A surface that has stopped presenting waits no longer than
 * `latest_ns` for them, and holds detail in memory no longer than `memory_ns`. */
enum {
    late_frames = 8
};
static const int64_t late_ns = FW_NS_PER_S, latest_ns = 10 * FW_NS_PER_S;
static const int64_t memory_ns = 30 * FW_NS_PER_S;

struct fw_fwy_surface {
    FW_ARRAY(struct fw_fwy_present) presents; /* The first only starts the oldest open frame. */
};

struct fw_fwy_wait {
    uint32_t thread;
    int64_t start_ns, end_ns;
};

bool fw_fwy_ledger_add_present(struct fw_fwy_ledger *ledger, struct fw_fwy_present *present)
{
    if (present->number < 0)
        return false;
    int64_t *number = fw_map_slot(&ledger->surface_numbers, present->surface);
    if (!*number) {
        FW_PUSH(ledger->surfaces, (struct fw_fwy_surface){0});
        *number = (int64_t)ledger->surfaces.count;
    }
    struct fw_fwy_surface *surface = &ledger->surfaces.items[*number - 1];
    *fw_map_slot(&ledger->exact_ends, (uint64_t)fw_fwy_round(present->end_ns)) = present->end_ns;
    present->end_ns = fw_fwy_round(present->end_ns);
    if (surface->presents.count) {
        const struct fw_fwy_present *last = &surface->presents.items[surface->presents.count - 1];
        if (present->number <= last->number)
            return false;
        present->end_ns = fw_max_i64(present->end_ns, last->end_ns + FW_NS_PER_US);
    }
    present->start_ns = fw_min_i64(present->start_ns, present->end_ns);
    FW_PUSH(surface->presents, *present);
    return true;
}

/* Work that is submitted just after a present must not be rounded into that present's frame. */
static int64_t rounded_submit(const struct fw_fwy_ledger *ledger, int64_t submit_ns)
{
    int64_t rounded_ns = fw_fwy_round(submit_ns);
    bool follows = fw_map_get(&ledger->exact_ends, (uint64_t)rounded_ns, INT64_MAX) < submit_ns;
    return follows ? rounded_ns + FW_NS_PER_US : rounded_ns;
}

void fw_fwy_ledger_add_detail(struct fw_fwy_ledger *ledger, struct fw_timeline *timeline)
{
    FW_EACH (span, timeline->spans)
        if ((span->flags & FW_SPAN_GPU_WAIT) && span->end_ns > span->start_ns)
            FW_PUSH(ledger->waits, (struct fw_fwy_wait){span->thread, fw_fwy_round(span->start_ns),
                                                        fw_fwy_round(span->end_ns)});
    FW_EACH (work, timeline->gpu_spans) {
        work->submit_ns = rounded_submit(ledger, work->submit_ns);
        if (work->after_submit_ns)
            work->after_submit_ns = rounded_submit(ledger, work->after_submit_ns);
        FW_PUSH(ledger->work, (struct fw_gpu_span){.start_ns = fw_fwy_round(work->start_ns),
                                                   .end_ns = fw_fwy_round(work->end_ns),
                                                   .submit_ns = work->submit_ns,
                                                   .flags = work->flags});
    }
}

static int by_submission(const void *left, const void *right)
{
    const struct fw_gpu_span *a = left, *b = right;
    return FW_COMPARE(a->submit_ns, b->submit_ns);
}

static int by_start(const void *left, const void *right)
{
    const struct fw_gpu_span *a = left, *b = right;
    return FW_COMPARE(a->start_ns, b->start_ns);
}

static int by_thread_and_start(const void *left, const void *right)
{
    const struct fw_fwy_wait *a = left, *b = right;
    return a->thread != b->thread ? FW_COMPARE(a->thread, b->thread)
                                  : FW_COMPARE(a->start_ns, b->start_ns);
}

/* Leaves each thread's waits sorted and apart. */
static void merge_waits(struct fw_fwy_ledger *ledger)
{
    FW_SORT(ledger->waits, by_thread_and_start);
    size_t kept = 0;
    FW_EACH (wait, ledger->waits) {
        struct fw_fwy_wait *last = kept ? &ledger->waits.items[kept - 1] : NULL;
        if (last && last->thread == wait->thread && wait->start_ns < last->end_ns)
            last->end_ns = fw_max_i64(last->end_ns, wait->end_ns);
        else
            ledger->waits.items[kept++] = *wait;
    }
    ledger->waits.count = kept;
}

static int64_t waited_ns(const struct fw_fwy_ledger *ledger, struct fw_fwy_wait frame)
{
    size_t i = fw_first_after(&frame, ledger->waits.items, ledger->waits.count, sizeof frame,
                              by_thread_and_start);
    int64_t total_ns = 0;
    for (i -= i && ledger->waits.items[i - 1].thread == frame.thread; i < ledger->waits.count;
         i++) {
        const struct fw_fwy_wait *wait = &ledger->waits.items[i];
        if (wait->thread != frame.thread || wait->start_ns >= frame.end_ns)
            break;
        total_ns += fw_overlap_ns(wait->start_ns, wait->end_ns, frame.start_ns, frame.end_ns);
    }
    return total_ns;
}

static void total_gpu_work(struct fw_fwy_ledger *ledger, int64_t start_ns, int64_t end_ns,
                           struct fw_fwy_totals *totals)
{
    struct fw_gpu_span key = {.submit_ns = start_ns};
    size_t i =
        fw_first_after(&key, ledger->work.items, ledger->work.count, sizeof key, by_submission);
    bool only_labels = true;
    ledger->frame_work.count = 0;
    for (; i < ledger->work.count && ledger->work.items[i].submit_ns <= end_ns; i++) {
        FW_PUSH(ledger->frame_work, ledger->work.items[i]);
        only_labels = only_labels && (ledger->work.items[i].flags & FW_GPU_LABEL);
    }
    if (!ledger->frame_work.count)
        return;
    FW_SORT(ledger->frame_work, by_start);
    int64_t first_ns = INT64_MAX, done_ns = INT64_MIN;
    totals->gpu_busy_ns = 0;
    FW_EACH (work, ledger->frame_work) {
        if (!only_labels && (work->flags & FW_GPU_LABEL))
            continue;
        totals->gpu_busy_ns += fw_overlap_ns(work->start_ns, work->end_ns, done_ns, INT64_MAX);
        first_ns = fw_min_i64(first_ns, work->start_ns);
        done_ns = fw_max_i64(done_ns, fw_max_i64(work->start_ns, work->end_ns));
    }
    totals->gpu_span_ns = done_ns - first_ns;
}

static void write_totals(struct fw_fwy_ledger *ledger, const struct fw_fwy_present *before,
                         const struct fw_fwy_present *present, struct fw_fwy_chunk_writer *out)
{
    if (present->number - 1 != before->number ||
        (ledger->forgot_some && before->end_ns < ledger->forgot_until_ns) ||
        (ledger->thinned &&
         !fw_fwy_is_kept(ledger->thinned, before->end_ns + 1, present->end_ns - 1)))
        return;
    struct fw_fwy_totals totals = {
        .surface = present->surface,
        .number = present->number,
        .gpu_busy_ns = FW_UNKNOWN_NS,
        .gpu_span_ns = FW_UNKNOWN_NS,
        .gpu_wait_ns = waited_ns(
            ledger, (struct fw_fwy_wait){present->thread, before->end_ns, present->end_ns}),
    };
    total_gpu_work(ledger, before->end_ns, present->end_ns, &totals);
    fw_fwy_totals_row(fw_fwy_next_row(out, FW_FWY_TOTALS), &totals);
}

static void settle_surface(struct fw_fwy_ledger *ledger, struct fw_fwy_surface *surface,
                           int64_t now_ns, struct fw_fwy_chunk_writer *out)
{
    struct fw_fwy_present *presents = surface->presents.items;
    size_t done = 0;
    for (; done + 1 < surface->presents.count; done++) {
        bool frames_passed = surface->presents.count - (done + 1) > late_frames;
        if (now_ns - presents[done + 1].end_ns <= (frames_passed ? late_ns : latest_ns))
            break;
        write_totals(ledger, &presents[done], &presents[done + 1], out);
    }
    surface->presents.count -= done;
    memmove(presents, presents + done, surface->presents.count * sizeof *presents);
}

static void forget(struct fw_fwy_ledger *ledger, int64_t until_ns)
{
    size_t work_kept = 0, waits_kept = 0;
    FW_EACH (work, ledger->work)
        if (work->submit_ns > until_ns)
            ledger->work.items[work_kept++] = *work;
    FW_EACH (wait, ledger->waits)
        if (wait->end_ns > until_ns)
            ledger->waits.items[waits_kept++] = *wait;
    if (work_kept < ledger->work.count || waits_kept < ledger->waits.count) {
        ledger->forgot_until_ns =
            ledger->forgot_some ? fw_max_i64(ledger->forgot_until_ns, until_ns) : until_ns;
        ledger->forgot_some = true;
    }
    ledger->work.count = work_kept;
    ledger->waits.count = waits_kept;

    struct fw_map ends = {0};
    for (size_t i = 0; i < ledger->exact_ends.count; i++)
        if (ledger->exact_ends.entries[i].value > until_ns)
            *fw_map_slot(&ends, ledger->exact_ends.entries[i].key) =
                ledger->exact_ends.entries[i].value;
    fw_map_release(&ledger->exact_ends);
    ledger->exact_ends = ends;
}

void fw_fwy_ledger_settle(struct fw_fwy_ledger *ledger, int64_t now_ns,
                          struct fw_fwy_chunk_writer *out)
{
    FW_SORT(ledger->work, by_submission);
    merge_waits(ledger);
    int64_t needed_from_ns = now_ns - late_ns;
    FW_EACH (surface, ledger->surfaces) {
        settle_surface(ledger, surface, now_ns, out);
        if (surface->presents.items[0].end_ns > now_ns - memory_ns)
            needed_from_ns = fw_min_i64(needed_from_ns, surface->presents.items[0].end_ns);
    }
    forget(ledger, needed_from_ns);
}

void fw_fwy_ledger_release(struct fw_fwy_ledger *ledger)
{
    FW_EACH (surface, ledger->surfaces)
        FW_RELEASE(surface->presents);
    FW_RELEASE(ledger->surfaces);
    fw_map_release(&ledger->surface_numbers);
    fw_map_release(&ledger->exact_ends);
    FW_RELEASE(ledger->work);
    FW_RELEASE(ledger->frame_work);
    FW_RELEASE(ledger->waits);
}
