/* Turns context switches into the time that threads ran, stood ready and waited for one another. */
#include "formats/traces/steps.h"
#include "model/desktop.h"

/* Shorter waits are many, and no frame's trouble. */
static const int64_t least_wait_ns = 100 * FW_NS_PER_US;

static int compare_switches(const void *left, const void *right)
{
    const struct fw_switch *a = left, *b = right;
    return a->thread != b->thread ? FW_COMPARE(a->thread, b->thread)
                                  : FW_COMPARE(a->time_ns, b->time_ns);
}

static bool is_asleep(const struct fw_switch *change)
{
    return change->state == FW_SWITCH_BLOCKED || change->state == FW_SWITCH_UNINTERRUPTIBLE;
}

static void add_slice(struct fw_timeline *timeline, const struct fw_switch *from, int64_t end_ns)
{
    int64_t length_ns = end_ns - from->time_ns;
    if (is_asleep(from) || length_ns == 0)
        return;
    if (from->state == FW_SWITCH_PAGING)
        FW_PUSH(timeline->samples,
                (struct fw_sample){.time_ns = end_ns,
                                   .weight_ns = (uint32_t)fw_min_i64(length_ns, UINT32_MAX),
                                   .thread = from->thread,
                                   .state = FW_SAMPLE_FAULT});
    int64_t ready_ns =
        from->state == FW_SWITCH_READY || from->state == FW_SWITCH_WOKEN ? length_ns : 0;
    FW_PUSH(
        timeline->slices,
        (struct fw_slice){.start_ns = from->time_ns,
                          .end_ns = end_ns,
                          .run_ns = from->state == FW_SWITCH_RUNNING ? length_ns : 0,
                          .ready_ns = from->state == FW_SWITCH_OFF_CORE ? FW_UNKNOWN_NS : ready_ns,
                          .system_ns = FW_UNKNOWN_NS,
                          .minor_faults = -1,
                          .major_faults = from->state == FW_SWITCH_PAGING ? 1 : -1,
                          .thread = from->thread});
}

/* How long the thread has run by then; FW_UNKNOWN_NS before its first switch or after its last. */
static int64_t run_time_at(const struct fw_trace *trace, uint32_t thread, int64_t time_ns)
{
    struct fw_switch key = {.time_ns = time_ns, .thread = thread};
    size_t low = fw_first_after(&key, trace->switches.items, trace->switches.count, sizeof key,
                                compare_switches);
    if (low == 0 || low == trace->switches.count)
        return FW_UNKNOWN_NS;
    const struct fw_switch *last = &trace->switches.items[low - 1];
    if (last->thread != thread || last[1].thread != thread)
        return FW_UNKNOWN_NS;
    return last->ran_ns + (last->state == FW_SWITCH_RUNNING ? time_ns - last->time_ns : 0);
}

static void fill_cpu_times(const struct fw_trace *trace, struct fw_timeline *timeline)
{
    const int64_t shortest_ns = 50 * FW_NS_PER_US;
    /* A thread that runs gets sampled. Where one never is, its switches may be incomplete. */
    struct fw_map sampled = {0};
    FW_EACH (sample, timeline->samples)
        if (sample->state == FW_SAMPLE_RUNNING)
            fw_map_slot(&sampled, sample->thread);
    FW_EACH (span, timeline->spans) {
        if (span->end_ns - span->start_ns < shortest_ns ||
            (sampled.count && !fw_map_find(&sampled, span->thread)))
            continue;
        int64_t before_ns = run_time_at(trace, span->thread, span->start_ns);
        int64_t after_ns = run_time_at(trace, span->thread, span->end_ns);
        if (before_ns != FW_UNKNOWN_NS && after_ns != FW_UNKNOWN_NS)
            span->cpu_us = (int32_t)fw_min_i64((after_ns - before_ns) / FW_NS_PER_US, INT32_MAX);
    }
    fw_map_release(&sampled);
}

/* The kernel also reports the waking of a thread that has not gone to sleep yet. */
static void drop_needless_wakes(struct fw_trace *trace)
{
    struct fw_switch *items = trace->switches.items;
    size_t kept = 0;
    FW_EACH (next, trace->switches)
        if (next->state != FW_SWITCH_WOKEN ||
            (kept && items[kept - 1].thread == next->thread && is_asleep(&items[kept - 1])))
            items[kept++] = *next;
    trace->switches.count = kept;
}

/* An interrupt may be a timer, the GPU or the network, so a sleep that one ends gets no kind. */
static void add_wait(struct fw_trace *trace, const struct fw_switch *asleep, int64_t end_ns)
{
    struct fw_capture *capture = trace->capture;
    const struct fw_switch *wake = asleep + 1;
    const uint32_t *owners = trace->thread_owners.items;
    struct fw_span span = {asleep->time_ns, end_ns, .thread = asleep->thread, .kind = FW_CALL_WAIT};
    struct fw_link link = {wake->time_ns, .thread = wake->waker};
    const char *name = "(blocked)";
    if (wake->waker == FW_NO_THREAD) {
        if (asleep->state != FW_SWITCH_UNINTERRUPTIBLE)
            return;
        span.kind = FW_CALL_IO;
        name = "(uninterruptible sleep)";
    } else if (owners[wake->waker] != owners[asleep->thread]) {
        link.thread = FW_NO_THREAD;
        link.name = trace->processes.items[owners[wake->waker]].name;
        bool paced = fw_is_compositor(fw_capture_text(capture, link.name));
        span.kind = paced ? FW_CALL_ACQUIRE : FW_CALL_EVENT_WAIT;
        span.descriptor = paced ? FW_DESCRIPTOR_UNKNOWN : FW_DESCRIPTOR_PROCESS;
    }
    span.name = fw_intern_text(&capture->strings, name);
    fw_timeline_add_span(&capture->timeline, span, &link);
}

void fw_apply_switches(struct fw_trace *trace)
{
    struct fw_timeline *timeline = &trace->capture->timeline;
    if (!trace->switches.count)
        return;
    FW_SORT(trace->switches, compare_switches);
    drop_needless_wakes(trace);
    for (size_t i = 1; i < trace->switches.count; i++) {
        struct fw_switch *from = &trace->switches.items[i - 1], *to = from + 1;
        if (from->thread != to->thread)
            continue;
        add_slice(timeline, from, to->time_ns);
        to->ran_ns =
            from->ran_ns + (from->state == FW_SWITCH_RUNNING ? to->time_ns - from->time_ns : 0);
        if (to->state == FW_SWITCH_WOKEN && to->time_ns - from->time_ns >= least_wait_ns) {
            bool runs = i + 1 < trace->switches.count && to[1].thread == to->thread;
            add_wait(trace, from, runs ? to[1].time_ns : to->time_ns);
        }
    }
    fill_cpu_times(trace, timeline);
    FW_RELEASE(trace->switches);
    fw_timeline_sort(timeline);
}
