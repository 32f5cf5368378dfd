/* results.c: reads finished timestamps, puts them on the CPU's clock and sends them on. */
#include "probe/timer/timer.h"

enum {
    CALIBRATION_NS = 1000000000,
    QUICK_READING_NS = 20000,
    /* Times further out than this come from a clock that jumped, as at a change of power state. */
    CLOCK_SLACK_NS = 5000000,
    /* Work that starts this long before its flush was not just misplaced by the calibration. */
    EARLY_START_NS = 200000,

    LONGEST_HANDOVER_NS = 500000, /* From one frame's work to the next's, on a busy GPU. */
    CLOCK_STEP_NS = 500000,
    DRIFT_DIVISOR = 5000, /* No two clocks drift apart faster than one part in this many. */
};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void calibrate(struct fw_timer *timer)
{
    if (!timer->api->read_clock || timer->shares_cpu_clock ||
        (timer->calibrated_ns && fw_probe_now_ns() - timer->calibrated_ns < CALIBRATION_NS))
        return;
    /* A threaded driver drains its queue first, so the clock is read at the end of the call. A slow
     * call may also have lost its core since, so it is made again. */
    int64_t quickest_ns = INT64_MAX;
    for (int tries = 0; tries < 3 && quickest_ns > QUICK_READING_NS; tries++) {
        int64_t start_ns = fw_probe_now_ns();
        uint64_t ticks = timer->api->read_clock(timer);
        int64_t end_ns = fw_probe_now_ns();
        if (end_ns - start_ns < quickest_ns) {
            quickest_ns = end_ns - start_ns;
            timer->calibrated_ns = end_ns;
            timer->calibrated_ticks = ticks;
        }
    }
}

/* Where the GPU's clock cannot be read, its work at least follows the calls that asked for it, and
 * has ended by now. Between those bounds the clock is drawn to the one that is likely to be close:
 * a GPU that is waited for is seen to finish at once, and one that ran dry starts at once. */
static void bound_clock(struct fw_timer *timer, const struct fw_interval *interval,
                        uint64_t start_ticks, uint64_t end_ticks)
{
    int64_t length_ns = (int64_t)(end_ticks - start_ticks);
    int64_t elapsed_ns = (int64_t)(end_ticks - timer->calibrated_ticks);
    int64_t end_ns = timer->calibrated_ns ? timer->calibrated_ns + elapsed_ns : 0;
    bool ran_on = interval->frame != timer->read_frame &&
                  start_ticks - timer->calibrated_ticks < LONGEST_HANDOVER_NS;
    bool was_awaited = timer->was_awaited && timer->read + 1 == timer->handed;
    end_ns += ran_on || was_awaited ? CLOCK_STEP_NS : -elapsed_ns / DRIFT_DIVISOR;
    end_ns = later(end_ns, later(interval->opened_ns + length_ns, interval->closed_ns));
    int64_t now_ns = fw_probe_now_ns();
    timer->calibrated_ns = end_ns < now_ns ? end_ns : now_ns;
    timer->calibrated_ticks = end_ticks;
}

/* The counter wraps at its own width, which may be a second: this is the first time from
 * `earliest_ns` on at which it had that value. */
static int64_t time_of(const struct fw_timer *timer, uint64_t ticks, int64_t earliest_ns)
{
    int spare_bits = timer->clock_bits < 64 ? 64 - timer->clock_bits : 0;
    uint64_t earliest_ticks =
        timer->calibrated_ticks + (uint64_t)(earliest_ns - timer->calibrated_ns);
    return (int64_t)((uint64_t)earliest_ns +
                     ((ticks - earliest_ticks) << spare_bits >> spare_bits));
}

static void end_markers(struct fw_timer *timer, uint32_t depth)
{
    while (timer->read_depth > depth) {
        struct fw_gpu_span_record *span = &timer->read_markers[--timer->read_depth].span;
        span->end_ns = timer->last_end_ns;
        fw_probe_gpu_span(*span);
    }
}

/* A marker that outlasts a frame is sent once for each. */
static void follow_markers(struct fw_timer *timer, const struct fw_interval *interval,
                           struct fw_gpu_span_record work)
{
    work.flags &= ~(FW_PROBE_GPU_PASS | FW_PROBE_GPU_UNSPLIT);
    uint32_t same = 0;
    while (interval->frame == timer->read_frame && same < timer->read_depth &&
           same < interval->depth &&
           timer->read_markers[same].marker.push == interval->markers[same].push)
        timer->read_markers[same++].span.flags |= work.flags;
    end_markers(timer, same);
    work.flags |= FW_PROBE_GPU_MARKER | FW_PROBE_GPU_LABEL;
    for (work.depth = same; work.depth < interval->depth; work.depth++) {
        work.name = interval->markers[work.depth].name;
        timer->read_markers[work.depth] =
            (struct fw_read_marker){interval->markers[work.depth], work};
    }
    timer->read_depth = interval->depth;
    timer->read_frame = interval->frame;
}

static void send_interval(struct fw_timer *timer, const struct fw_interval *interval,
                          int64_t start_ns, int64_t end_ns)
{
    struct fw_gpu_span_record work = {
        .start_ns = start_ns,
        .end_ns = end_ns,
        /* The driver may have flushed it on its own. */
        .submit_ns = later(interval->opened_ns,
                           start_ns < interval->handed_ns ? start_ns : interval->handed_ns),
        .after_submit_ns = interval->after_submit_ns,
        .name = interval->pass,
        .queue = timer->queue,
        .tid = interval->tid,
        .flags = interval->flags,
        .depth = interval->depth,
    };
    if (interval->pass || interval->flags & FW_PROBE_GPU_UNSPLIT)
        work.flags |= FW_PROBE_GPU_PASS;
    /* On llvmpipe, what lies before the flush is geometry, gathered from the draw calls. */
    if (!interval->start_stamp)
        work.submit_ns = interval->handed_ns;
    if (start_ns + EARLY_START_NS < interval->handed_ns && start_ns + EARLY_START_NS < end_ns)
        work.flags |= FW_PROBE_GPU_MAY_IDLE;
    follow_markers(timer, interval, work);
    timer->last_end_ns = end_ns;
    fw_probe_gpu_span(work);
}

static void read_interval(struct fw_timer *timer, const struct fw_interval *interval)
{
    uint64_t start_ticks =
        interval->start_stamp ? timer->api->take(timer, interval->start_stamp) : 0;
    uint64_t end_ticks = timer->api->take(timer, interval->end_stamp);
    if (interval->spacer_stamp)
        timer->api->take(timer, interval->spacer_stamp);
    if (!end_ticks || (interval->start_stamp && !start_ticks))
        return;
    if (!timer->api->read_clock)
        bound_clock(timer, interval, start_ticks, end_ticks);
    int64_t earliest_ns = interval->opened_ns - CLOCK_SLACK_NS;
    int64_t start_ns = interval->start_stamp ? time_of(timer, start_ticks, earliest_ns)
                                             : interval->handed_ns - interval->geometry_ns;
    int64_t end_ns = time_of(timer, end_ticks, earliest_ns);
    if (start_ns < earliest_ns || end_ns > fw_probe_now_ns() + CLOCK_SLACK_NS)
        return;
    start_ns = later(start_ns, timer->last_end_ns);
    if (end_ns > start_ns)
        send_interval(timer, interval, start_ns, end_ns);
}

void fw_timer_read(struct fw_timer *timer, uint32_t end)
{
    calibrate(timer);
    for (; timer->read != end; timer->read++) {
        const struct fw_interval *interval = &timer->intervals[timer->read % FW_TIMER_INTERVALS];
        if ((interval->frame != timer->read_frame && fw_probe_backlogged()) ||
            !timer->api->is_finished(timer, interval->end_stamp))
            break;
        read_interval(timer, interval);
    }
    bool frame_goes_on =
        timer->read == timer->closed && !timer->open
            ? timer->frame == timer->read_frame && timer->depth
            : timer->intervals[timer->read % FW_TIMER_INTERVALS].frame == timer->read_frame;
    if (!frame_goes_on)
        end_markers(timer, 0);
}
