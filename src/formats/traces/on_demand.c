/* Browsers and Android apps draw only when something changes. A long gap between two of their
 * frames is a stutter only as far as the program was busy in it. */

#include "formats/traces/steps.h"
#include "support/base/stats.h"

/* An animation never rests this long, and timers and messages never work this long. */
static const int64_t least_quiet_ns = 50 * FW_NS_PER_MS, least_work_ns = 2 * FW_NS_PER_MS;
static const int64_t slowest_refresh_ns = FW_NS_PER_S / 30;

struct interval {
    int64_t start_ns, end_ns;
};

typedef FW_ARRAY(struct interval) intervals;

static void add_work(intervals *work, int64_t start_ns, int64_t end_ns)
{
    if (end_ns - start_ns >= least_work_ns)
        FW_PUSH(*work, (struct interval){start_ns, end_ns});
}

static int compare_starts(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return FW_COMPARE(a->start_ns, b->start_ns);
}

static intervals find_work(const struct fw_trace *trace, uint32_t drawer)
{
    const struct fw_capture *capture = trace->capture;
    intervals work = {0};
    FW_EACH (span, capture->timeline.spans)
        if ((span->thread == capture->frame_thread || span->thread == drawer) &&
            (span->kind == FW_CALL_ZONE || span->kind == FW_CALL_IO) &&
            !(span->flags & FW_SPAN_UNFINISHED))
            add_work(&work, span->start_ns, span->end_ns);
    FW_EACH (slice, capture->timeline.slices)
        if (slice->thread == capture->frame_thread)
            add_work(&work, slice->start_ns, slice->end_ns);
    FW_EACH (frame, trace->surface_frames)
        add_work(&work, frame->start_ns, frame->end_ns);
    FW_SORT(work, compare_starts);
    return work;
}

struct sweep {
    intervals work;
    size_t next;
    int64_t busy_until_ns, quiet_ns;
};

static struct interval longer(struct interval a, struct interval b)
{
    return b.end_ns - b.start_ns > a.end_ns - a.start_ns ? b : a;
}

/* The longest part of the frame without a quiet spell. Frames must come in order. */
static struct interval busy_part(struct sweep *sweep, struct interval frame)
{
    struct interval best = {frame.start_ns, frame.start_ns};
    int64_t part_start_ns = frame.start_ns;
    for (;; sweep->next++) {
        const struct interval *work =
            sweep->next < sweep->work.count ? &sweep->work.items[sweep->next] : NULL;
        int64_t from_ns = fw_max_i64(sweep->busy_until_ns, frame.start_ns);
        int64_t to_ns = work ? fw_min_i64(work->start_ns, frame.end_ns) : frame.end_ns;
        if (to_ns - from_ns >= sweep->quiet_ns) {
            best = longer(best, (struct interval){part_start_ns, from_ns});
            part_start_ns = to_ns;
        }
        if (to_ns == frame.end_ns)
            return longer(best, (struct interval){part_start_ns, frame.end_ns});
        sweep->busy_until_ns = fw_max_i64(sweep->busy_until_ns, work->end_ns);
    }
}

static int64_t refresh_ns_of(const struct fw_frames *frames)
{
    double *times_ns = fw_alloc(frames->count, sizeof *times_ns);
    for (size_t i = 0; i < frames->count; i++)
        times_ns[i] = (double)frames->duration_ns[i];
    int64_t median_ns = (int64_t)fw_median(times_ns, frames->count);
    free(times_ns);
    return fw_min_i64(median_ns, slowest_refresh_ns);
}

void fw_leave_out_idle_time(struct fw_trace *trace, uint32_t drawer)
{
    struct fw_frames all = trace->capture->frames, *kept = &trace->capture->frames;
    if (!all.count)
        return;
    int64_t refresh_ns = refresh_ns_of(&all), idle_ns = 0;
    struct sweep sweep = {find_work(trace, drawer), 0, -FW_MAX_TIME_NS,
                          fw_max_i64(least_quiet_ns, 3 * refresh_ns)};
    *kept = (struct fw_frames){0};
    for (size_t i = 0; i < all.count; i++) {
        struct interval part =
            busy_part(&sweep, (struct interval){all.start_ns[i], fw_frame_end_ns(&all, i)});
        int64_t length_ns = part.end_ns - part.start_ns;
        bool counts = length_ns == all.duration_ns[i] || length_ns >= refresh_ns;
        idle_ns += all.duration_ns[i] - (counts ? length_ns : 0);
        if (!counts)
            continue;
        size_t frame = fw_frames_add(kept, (int64_t)kept->count + 1, part.start_ns, length_ns);
        if (all.columns[FW_COLUMN_DISPLAY_MS] && length_ns == all.duration_ns[i])
            fw_frames_set(kept, FW_COLUMN_DISPLAY_MS, frame,
                          fw_frame_value(&all, FW_COLUMN_DISPLAY_MS, i));
    }
    if (idle_ns)
        fw_capture_add_warning(trace->capture, FW_WARNING_LEFT_OUT,
                               "%s: left out of the frames: %.2f s in which the program neither "
                               "drew nor worked.",
                               trace->path, fw_ms(idle_ns) / 1000);
    FW_RELEASE(sweep.work);
    fw_frames_release(&all);
}
