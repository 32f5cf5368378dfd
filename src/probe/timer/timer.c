#include "probe/timer/timer.h"

#include <string.h>

#include "probe/core.h"

enum {
    MOST_CUTS = 1000, /* For markers and targets in one frame. */
    /* Cuts leave these intervals for flushes, so that no work goes untimed. */
    SPARE_INTERVALS = 256,
    CATCH_UP_NS = 50000000,
    QUICK_CALL_NS = 50000,
};

static struct fw_interval *open_interval(struct fw_timer *timer)
{
    return &timer->intervals[timer->closed % FW_TIMER_INTERVALS];
}

static bool can_cut(const struct fw_timer *timer)
{
    return timer->api->can_stamp(timer) && timer->cuts < MOST_CUTS &&
           timer->closed - timer->read < FW_TIMER_INTERVALS - SPARE_INTERVALS;
}

static void hand_over(struct fw_timer *timer, int64_t time_ns)
{
    for (; timer->handed != timer->closed; timer->handed++)
        timer->handed_ns = timer->intervals[timer->handed % FW_TIMER_INTERVALS].handed_ns = time_ns;
}

/* Returns how long llvmpipe took over them, which may have been a compile, if that was long. */
static int64_t draw_held_vertices(struct fw_timer *timer)
{
    int64_t start_ns = timer->stamping == FW_STAMP_AND_FLUSH ? fw_probe_now_ns() : 0;
    if (timer->api->draw_held_vertices)
        timer->api->draw_held_vertices(timer);
    int64_t duration_ns = start_ns ? fw_probe_now_ns() - start_ns : 0;
    if (duration_ns < QUICK_CALL_NS)
        return 0;
    fw_timer_add_geometry(timer, duration_ns);
    return duration_ns;
}

static void close_interval(struct fw_timer *timer, int64_t time_ns)
{
    timer->api->changed(timer);
    if (!timer->open || !timer->api->can_stamp(timer))
        return;
    struct fw_interval *interval = open_interval(timer);
    interval->closed_ns = time_ns;
    time_ns += draw_held_vertices(timer);
    interval->end_stamp = timer->api->stamp(timer);
    timer->open = false;
    timer->closed++;
    if (timer->stamping == FW_STAMP_AND_FLUSH) {
        timer->api->flush(timer);
        hand_over(timer, time_ns);
    }
}

static void mark_unsplit(struct fw_interval *interval)
{
    interval->pass = 0;
    interval->flags |= FW_PROBE_GPU_UNSPLIT;
}

/* Ends the open interval if the frame can afford it. Otherwise it takes in what follows, and keeps
 * only the names that are true of all of it. */
static void cut(struct fw_timer *timer)
{
    if (!timer->open)
        return;
    if (can_cut(timer))
        close_interval(timer, fw_probe_now_ns());
    else
        mark_unsplit(open_interval(timer));
    timer->cuts++;
}

static fw_name pass_name(struct fw_timer *timer, uint32_t flags)
{
    if (flags & FW_PROBE_GPU_COMPUTE)
        return fw_probe_name("dispatches");
    if (flags & FW_PROBE_GPU_TRANSFER)
        return fw_probe_name("mipmaps and copies");
    return timer->api->name_target(timer);
}

fw_name fw_timer_pass(struct fw_timer *timer, uint32_t flags)
{
    uint32_t depth = timer->depth < FW_TIMER_MARKER_DEPTH ? timer->depth : FW_TIMER_MARKER_DEPTH;
    while (depth && !timer->markers[depth - 1].name)
        depth--;
    return depth ? timer->markers[depth - 1].name : pass_name(timer, flags);
}

static uint32_t timed_depth(const struct fw_timer *timer)
{
    uint32_t limit = FW_TIMER_MARKER_DEPTH - timer->levels_dropped;
    return timer->depth < limit ? timer->depth : limit;
}

static bool is_in_dropped_level(const struct fw_timer *timer)
{
    return timer->levels_dropped && timed_depth(timer) < timer->depth;
}

void fw_timer_work(struct fw_timer *timer, uint32_t flags)
{
    if (timer->open && !(open_interval(timer)->flags & flags) &&
        (open_interval(timer)->pass || timer->stamping == FW_STAMP_AND_FLUSH))
        cut(timer);
    if (timer->open) {
        open_interval(timer)->flags |= flags;
        return;
    }
    timer->api->changed(timer);
    if (!timer->api->can_stamp(timer) || timer->closed - timer->read >= FW_TIMER_INTERVALS - 1 ||
        !fw_probe_recording())
        return;
    struct fw_interval *interval = open_interval(timer);
    const struct fw_thread_state *thread = fw_thread_current();
    interval->tid = thread ? thread->life.tid : 0;
    interval->opened_ns = fw_probe_now_ns();
    interval->start_stamp = timer->stamping == FW_STAMP_AND_FLUSH ? 0 : timer->api->stamp(timer);
    interval->spacer_stamp = timer->stamping == FW_STAMP_TWICE ? timer->api->stamp(timer) : 0;
    interval->after_submit_ns = timer->awaited_ns;
    interval->geometry_ns = timer->awaited_ns = 0;
    interval->flags = flags;
    interval->frame = timer->frame;
    interval->depth = timed_depth(timer);
    interval->pass = interval->depth ? 0 : pass_name(timer, flags);
    memcpy(interval->markers, timer->markers, interval->depth * sizeof timer->markers[0]);
    timer->open = true;
    if (is_in_dropped_level(timer))
        mark_unsplit(interval);
}

/* llvmpipe runs these inside their calls. */
void fw_timer_ran(struct fw_timer *timer)
{
    if (timer->stamping != FW_STAMP_AND_FLUSH || !timer->open || !can_cut(timer))
        return;
    close_interval(timer, open_interval(timer)->opened_ns);
    timer->cuts++;
}

/* Geometry comes in every frame. Far more than the last frame had is a compile, or a lost core. */
void fw_timer_add_geometry(struct fw_timer *timer, int64_t duration_ns)
{
    timer->geometry_ns += duration_ns;
    if (timer->open && duration_ns <= timer->geometry_left_ns) {
        open_interval(timer)->geometry_ns += duration_ns;
        timer->geometry_left_ns -= duration_ns;
    }
    timer->api->changed(timer);
}

void fw_timer_pause(struct fw_timer *timer, int64_t awaited_ns)
{
    close_interval(timer, fw_probe_now_ns());
    if (awaited_ns > timer->awaited_ns)
        timer->awaited_ns = awaited_ns;
}

void fw_timer_break(struct fw_timer *timer, int64_t time_ns)
{
    close_interval(timer, time_ns);
    hand_over(timer, time_ns);
}

void fw_timer_retarget(struct fw_timer *timer)
{
    if (timer->open && open_interval(timer)->pass &&
        open_interval(timer)->flags & FW_PROBE_GPU_GRAPHICS)
        cut(timer);
}

void fw_timer_push(struct fw_timer *timer, fw_name name)
{
    if (timer->depth < FW_TIMER_MARKER_DEPTH)
        timer->markers[timer->depth] = (struct fw_timer_marker){name, ++timer->pushes};
    timer->depth++;
    if (timer->open && is_in_dropped_level(timer))
        mark_unsplit(open_interval(timer));
    if (timed_depth(timer) < timer->depth)
        return;
    if (timer->depth > timer->deepest)
        timer->deepest = timer->depth;
    cut(timer);
}

void fw_timer_pop(struct fw_timer *timer)
{
    if (!timer->depth)
        return;
    if (timed_depth(timer) == timer->depth)
        cut(timer);
    timer->depth--;
    if (timer->open && open_interval(timer)->depth > timer->depth)
        open_interval(timer)->depth = timer->depth;
}

/* Asking about work that was only just flushed can make a threaded driver wait for its thread. */
static void look(struct fw_timer *timer, bool at_all)
{
    bool finishes = timer->stamping == FW_STAMP_AND_FLUSH;
    uint32_t end = at_all || finishes ? timer->handed : timer->handed_at_last_look;
    if ((int32_t)(end - timer->read) > 0 && timer->api->can_stamp(timer))
        timer->api->read(timer, end);
    timer->handed_at_last_look = timer->handed;
    timer->looked_ns = fw_probe_now_ns();
}

void fw_timer_renew_budgets(struct fw_timer *timer)
{
    timer->cuts = timer->deepest = 0;
    timer->geometry_left_ns = 2 * timer->geometry_ns;
    timer->geometry_ns = 0;
}

void fw_timer_end_frame(struct fw_timer *timer)
{
    /* Better all of the outer markers than the first few of the inner ones. */
    if (timer->cuts > MOST_CUTS && timer->deepest > 1)
        timer->levels_dropped = FW_TIMER_MARKER_DEPTH - (timer->deepest - 1);
    else if (timer->frame % 256 == 255)
        timer->levels_dropped = 0;
    timer->frame++;
    look(timer, false);
    fw_timer_renew_budgets(timer);
}

void fw_timer_catch_up(struct fw_timer *timer)
{
    fw_timer_renew_budgets(timer);
    timer->frame++;
    if (timer->stamping == FW_STAMP_AND_FLUSH ||
        fw_probe_now_ns() - timer->looked_ns > CATCH_UP_NS ||
        timer->closed - timer->read > FW_TIMER_INTERVALS / 4)
        look(timer, false);
}

void fw_timer_read_all(struct fw_timer *timer)
{
    look(timer, true);
}

void fw_timer_forget(struct fw_timer *timer)
{
    timer->read = timer->handed = timer->handed_at_last_look = timer->closed;
    timer->open = false;
    timer->api->changed(timer);
}
