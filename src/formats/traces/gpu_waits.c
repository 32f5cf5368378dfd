/* No foreign trace says what a call waited for. It is taken to be the GPU work that ended last
 * while the call was blocked, and so the call that submitted that work. */

#include "formats/traces/steps.h"
#include "knowledge/roles.h"

/* The CPU's and the GPU's clocks agree to about this. */
static const int64_t clock_skew_ns = 20 * FW_NS_PER_US;
/* A map or a copy that waits for nothing takes less. */
static const int64_t min_blocked_ns = 50 * FW_NS_PER_US;
/* Without GPU times, only a map this slow after a read is taken to have blocked. */
static const int64_t min_unproven_ns = 500 * FW_NS_PER_US;
/* The last work is passed over for earlier work that is this many times as long. */
static const int64_t slight_ratio = 20;
static const int64_t max_read_age_ns = FW_NS_PER_S;

struct finished_work {
    int64_t start_ns, end_ns, submit_ns;
};

struct thread_state {
    const struct fw_span *read;     /* The last pixel read that did not block. */
    const struct fw_span *previous; /* The last call that is not a zone. */
};

struct linker {
    struct fw_capture *capture;
    FW_ARRAY(struct finished_work) work; /* By end. */
    struct thread_state *threads;
    uint8_t *roles; /* For each name. */
};

static enum fw_wait_role role_of(struct linker *linker, const struct fw_span *span)
{
    if (!span || !span->name)
        return FW_ROLE_NONE;
    uint8_t *role = &linker->roles[span->name];
    if (*role == FW_ROLE_UNKNOWN)
        *role = (uint8_t)fw_wait_role_of(fw_capture_text(linker->capture, span->name));
    return *role;
}

static int compare_ends(const void *left, const void *right)
{
    const struct finished_work *a = left, *b = right;
    return FW_COMPARE(a->end_ns, b->end_ns);
}

/* `last` is that, or else the wait's own work if that ends later. */
static const struct finished_work *awaited_work(const struct linker *linker,
                                                const struct fw_span *wait,
                                                const struct finished_work **last)
{
    struct finished_work key = {.end_ns = wait->end_ns + clock_skew_ns};
    size_t low =
        fw_first_after(&key, linker->work.items, linker->work.count, sizeof key, compare_ends);
    /* Other threads' later submissions can end meanwhile; look past a few. A copy's own work is
     * what it waits for only if there is no other. */
    const struct finished_work *own = NULL, *longest = NULL;
    for (size_t looked = 0; low > 0 && looked < 64; looked++) {
        const struct finished_work *work = &linker->work.items[--low];
        if (work->end_ns <= wait->start_ns)
            break;
        if (work->submit_ns == fw_trace_submit_ns(wait->start_ns))
            own = own ? own : work;
        else if (work->submit_ns < fw_trace_submit_ns(wait->start_ns) &&
                 (!longest || work->end_ns - fw_max_i64(work->start_ns, wait->start_ns) >
                                  slight_ratio * (longest->end_ns - longest->start_ns)))
            longest = work;
    }
    *last = own && (!longest || own->end_ns > longest->end_ns) ? own : longest;
    return longest ? longest : own;
}

/* NULL for work that was placed by its time alone. */
static const struct fw_span *submitter_of(const struct fw_timeline *timeline, int64_t submit_ns)
{
    size_t low = 0, high = timeline->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (fw_trace_submit_ns(timeline->spans.items[middle].start_ns) <= submit_ns)
            low = middle + 1;
        else
            high = middle;
    }
    const struct fw_span *call = low ? &timeline->spans.items[low - 1] : NULL;
    return call && fw_trace_submit_ns(call->start_ns) == submit_ns ? call : NULL;
}

static void link_to(struct linker *linker, struct fw_span *wait, const struct fw_span *call)
{
    struct fw_timeline *timeline = &linker->capture->timeline;
    wait->flags |= FW_SPAN_GPU_WAIT;
    if (!call)
        return;
    FW_PUSH(timeline->links, (struct fw_link){.time_ns = fw_trace_submit_ns(call->start_ns),
                                              .thread = call->thread,
                                              .name = call->name,
                                              .stack = call->stack});
    wait->link = (uint32_t)timeline->links.count;
}

/* A read into a pixel buffer returns at once, and the later map blocks until the GPU has done it.
 */
static void link_readback(struct linker *linker, struct fw_span *span)
{
    struct thread_state *thread = &linker->threads[span->thread];
    int64_t length_ns = span->end_ns - span->start_ns;
    const struct finished_work *last, *work = awaited_work(linker, span, &last);
    const struct fw_span *call =
        work ? submitter_of(&linker->capture->timeline, work->submit_ns) : NULL;
    bool blocked =
        work && length_ns >= min_blocked_ns && last->end_ns - span->start_ns >= length_ns / 2;
    enum fw_wait_role role = role_of(linker, span);
    bool follows_read = role == FW_ROLE_MAP && thread->read &&
                        span->start_ns - thread->read->start_ns < max_read_age_ns;
    if (follows_read && role_of(linker, call) != FW_ROLE_READ)
        call = thread->read;
    if (!linker->work.count && length_ns >= min_unproven_ns)
        blocked = follows_read || role == FW_ROLE_READ;
    if (blocked)
        link_to(linker, span, call);
    if (role == FW_ROLE_READ)
        thread->read = blocked && length_ns >= min_unproven_ns ? NULL : span;
}

static void link_span(struct linker *linker, struct fw_span *span)
{
    /* Direct3D 12 has no wait of its own: a fence sets an event, and the thread waits for that. */
    if (span->kind == FW_CALL_WAIT && role_of(linker, span) == FW_ROLE_WAITS_FOR_EVENT &&
        role_of(linker, linker->threads[span->thread].previous) == FW_ROLE_ARMS_FENCE)
        span->kind = FW_CALL_GPU_WAIT;
    if (span->kind == FW_CALL_READBACK) {
        link_readback(linker, span);
    } else if (span->kind == FW_CALL_GPU_WAIT) {
        const struct finished_work *last, *work = awaited_work(linker, span, &last);
        link_to(linker, span,
                work ? submitter_of(&linker->capture->timeline, work->submit_ns) : NULL);
    }
}

void fw_link_gpu_waits(struct fw_capture *capture)
{
    struct linker linker = {.capture = capture,
                            .threads = fw_alloc(capture->threads.count + 1, sizeof *linker.threads),
                            .roles = fw_alloc(capture->strings.texts.count + 1, 1)};
    FW_EACH (work, capture->timeline.gpu_spans)
        if (!(work->flags & FW_GPU_LABEL))
            FW_PUSH(linker.work,
                    (struct finished_work){work->start_ns, work->end_ns, work->submit_ns});
    FW_SORT(linker.work, compare_ends);
    FW_EACH (span, capture->timeline.spans) {
        if (span->kind == FW_CALL_ZONE)
            continue;
        link_span(&linker, span);
        linker.threads[span->thread].previous = span;
    }
    FW_RELEASE(linker.work);
    free(linker.threads);
    free(linker.roles);
}
