/* gpu_wait_list.c: every wait for the GPU or the display, by call and line, with what it was for.
 */
#include "analyze/account/builder.h"

#include "analyze/account/edges.h"
#include "analyze/account/gpu_edges.h"
#include "analyze/account/segments.h"
#include "analyze/account/waits.h"
#include "analyze/frames/scan.h"

/* Enough to see the work that a window's first waits were for. */
static const int64_t margin_ns = 100 * FW_NS_PER_MS;
/* A map or query that returns sooner than this did not wait. */
static const int64_t shortest_implicit_ns = 50 * FW_NS_PER_US;
static const double least_kernel_share = 0.02;
enum {
    most_frames_ago = 1000,
    most_spans_searched = 4096,
};

/* The waits of one place for one call at one line. */
struct target {
    struct fw_link link;
    double ms;
};

struct lister {
    struct fw_window *window;
    struct fw_gpu_wait_list list;
    FW_ARRAY(struct target) targets;
    FW_ARRAY(double) leading_ms; /* For each place, of its costliest target. */
    struct fw_map place_index, target_index;
    struct fw_map kernel_ns; /* By place and name. */
};

static bool hands_over(const struct fw_span *call)
{
    return call->kind == FW_CALL_DRAW || call->kind == FW_CALL_SUBMIT;
}

/* The last call before that time that gave the GPU work or, with `reads`, asked it for pixels. */
static const struct fw_span *last_call(struct fw_window *window, uint32_t thread, int64_t time_ns,
                                       bool reads)
{
    const struct fw_span *spans = window->tracks.timeline.spans.items;
    size_t after = fw_seek_span(&window->tracks, time_ns);
    for (size_t i = after; i-- > 0 && after - i <= most_spans_searched;)
        if ((thread == FW_NO_THREAD || spans[i].thread == thread) &&
            (reads ? spans[i].kind == FW_CALL_READBACK &&
                         fw_name_signs(&window->signs, spans[i].name) & FW_SIGN_READS_PIXELS
                   : hands_over(&spans[i])))
            return &spans[i];
    return NULL;
}

static int frames_between(const struct fw_frames *frames, int64_t issued_ns, int64_t waited_ns)
{
    size_t issued = issued_ns == FW_UNKNOWN_NS ? FW_NO_FRAME : fw_frames_at(frames, issued_ns);
    size_t waited = fw_frames_at(frames, waited_ns);
    if (issued == FW_NO_FRAME || waited == FW_NO_FRAME || issued > waited)
        return -1;
    return (int)fw_min_i64((int64_t)(waited - issued), most_frames_ago);
}

static const struct fw_span *infer_awaited(struct fw_window *window, const struct fw_wait *wait)
{
    unsigned signs = fw_name_signs(&window->signs, wait->name);
    uint32_t thread = wait->call->thread;
    const struct fw_span *call = NULL;
    if (signs & FW_SIGN_READS_BUFFER)
        call = last_call(window, thread, wait->start_ns - 1, true);
    if (!call && signs & FW_SIGN_AWAITS_ALL)
        call = last_call(window, thread, wait->start_ns, false);
    if (!call && signs & FW_SIGN_AWAITS_ALL)
        call = last_call(window, FW_NO_THREAD, wait->start_ns, false);
    const struct fw_track *queue = wait->edge.track;
    if ((call && !hands_over(call)) || !queue || queue->thread != FW_NO_THREAD)
        return call;
    /* A fence may stand behind any earlier work: take what the GPU finished as the wait ended. */
    const struct fw_job *job = &queue->jobs.items[FW_SEEK(queue->jobs, wait->edge.at_ns - 1)];
    int64_t handed_ns = fw_min_i64(job->submission->submit_ns, wait->start_ns);
    call = call ? call : last_call(window, FW_NO_THREAD, handed_ns, false);
    /* Where only slow calls are kept, the last one may be long before the work. */
    return call && frames_between(&window->tracks.capture->frames, call->end_ns, handed_ns) < 2
               ? call
               : NULL;
}

static void add_target(struct lister *lister, size_t index, const struct fw_wait *wait)
{
    struct fw_window *window = lister->window;
    struct fw_gpu_waits *place = &lister->list.places.items[index];
    const struct fw_link *named =
        wait->call->descriptor ? NULL : fw_span_link(&window->tracks.timeline, wait->call);
    const struct fw_span *call = named || place->paces ? NULL : infer_awaited(window, wait);
    struct fw_link link = named ? *named : (struct fw_link){0};
    if (call)
        link = (struct fw_link){call->start_ns, .thread = call->thread, call->name, call->stack};
    if (!link.name)
        return;
    int ago = frames_between(&window->tracks.capture->frames, link.time_ns, wait->end_ns);
    int64_t *slot = fw_map_slot(&lister->target_index,
                                fw_hash_mix(fw_pair_key((uint32_t)index, (uint32_t)ago),
                                            fw_place_key(&window->signs, link.name, link.stack)));
    if (!*slot) {
        FW_PUSH(lister->targets, (struct target){link});
        *slot = (int64_t)lister->targets.count;
    }
    struct target *target = &lister->targets.items[*slot - 1];
    target->ms += fw_ms(wait->end_ns - wait->start_ns);
    target->link.object = target->link.object == link.object ? link.object : 0;
    if (target->ms < lister->leading_ms.items[index])
        return;
    lister->leading_ms.items[index] = target->ms;
    place->awaited = target->link;
    place->frames_ago = ago;
    /* A draw is tied to a buffer or a texture only by what was bound when it was made. */
    place->inferred = call || (link.object && wait->doing.work &&
                               fw_name_kind(&window->signs, link.name) == FW_CALL_DRAW);
    place->fills = fw_name_signs(&window->signs, link.name) & FW_SIGN_FILLS;
}

static void add_kernels(struct lister *lister, size_t index, const struct fw_wait *wait)
{
    const struct fw_tracks *tracks = &lister->window->tracks;
    FW_EACH (queue, tracks->queues) {
        for (size_t i = FW_SEEK(queue->jobs, wait->start_ns);
             i < queue->jobs.count && queue->jobs.items[i].start_ns < wait->end_ns; i++) {
            const struct fw_gpu_span *work = queue->jobs.items[i].submission;
            if (fw_is_kernel(work) && work->name)
                *fw_map_slot(&lister->kernel_ns, fw_pair_key((uint32_t)index, work->name)) +=
                    fw_overlap_ns(work->start_ns, work->end_ns, wait->start_ns, wait->end_ns);
        }
    }
}

static void rank_kernels(struct lister *lister)
{
    for (size_t i = 0; i < lister->kernel_ns.count; i++) {
        uint64_t key = lister->kernel_ns.entries[i].key;
        struct fw_gpu_waits *place = &lister->list.places.items[key >> 32];
        struct fw_awaited_kernel kernel = {(fw_str)key, fw_ms(lister->kernel_ns.entries[i].value)};
        for (int rank = 0; rank < FW_AWAITED_KERNELS && kernel.ms > least_kernel_share * place->ms;
             rank++) {
            struct fw_awaited_kernel held = place->kernels[rank];
            if (kernel.ms > held.ms) {
                place->kernels[rank] = kernel;
                kernel = held;
            }
        }
    }
}

static size_t place_of(struct lister *lister, const struct fw_wait *wait)
{
    const struct fw_span *call = wait->call;
    bool polls = call->flags & FW_SPAN_POLL_LOOP || call->kind == FW_CALL_POLL;
    uint64_t place = fw_place_key(&lister->window->signs, wait->name, wait->stack);
    int64_t *slot = fw_map_slot(&lister->place_index, fw_hash_mix(place, polls));
    if (!*slot) {
        FW_PUSH(lister->list.places, (struct fw_gpu_waits){.place = place,
                                                           .call = wait->name,
                                                           .stack = wait->stack,
                                                           .paces = fw_wait_paces(wait),
                                                           .implicit = !polls && wait->doing.work,
                                                           .polls = polls,
                                                           .frames_ago = -1});
        FW_PUSH(lister->leading_ms, 0);
        *slot = (int64_t)lister->list.places.count;
    }
    return (size_t)*slot - 1;
}

static bool waits_for_gpu(struct fw_window *window, struct fw_track *track, struct fw_wait *wait)
{
    /* Many threads wait for each other, and the input has said so. */
    if (wait->type != FW_WAIT_CALL || (wait->doing.resource == FW_ON_THREAD &&
                                       track->thread != window->tracks.capture->frame_thread))
        return false;
    const struct fw_edge *edge = fw_edge_of(window, track, wait);
    bool followed = edge->track && edge->track->thread == FW_NO_THREAD;
    if (!fw_resource_is_graphics(wait->doing.resource))
        return followed ||
               (wait->doing.resource == FW_ON_CPU && wait->doing.work == FW_WORK_API &&
                wait->end_ns - wait->start_ns >= FW_NS_PER_MS && window->tracks.queues.count);
    if (!wait->doing.work)
        return true;
    /* While the GPU is idle, a slow call that has another purpose is getting on with it. */
    int64_t end_ns = followed ? edge->at_ns : window->tracks.queues.count ? 0 : wait->end_ns;
    return end_ns && end_ns - wait->start_ns >= shortest_implicit_ns;
}

static void add_wait(struct lister *lister, const struct fw_wait *wait)
{
    size_t index = place_of(lister, wait);
    struct fw_gpu_waits *place = &lister->list.places.items[index];
    double ms = fw_ms(wait->end_ns - wait->start_ns);
    place->count++;
    place->ms += ms;
    if (ms > place->longest_ms) {
        place->longest_ms = ms;
        place->thread = wait->call->thread;
        place->end_ns = wait->end_ns;
    }
    if (wait->call->cpu_us != FW_UNKNOWN_US && wait->count == 1) {
        place->clocked_ms += ms;
        place->run_ms += fmin(ms, wait->call->cpu_us / 1e3);
    }
    if (fw_wait_drains(lister->window, wait)) {
        place->draining_ms += ms;
        place->held_ms += wait->edge.track ? fw_ms(wait->edge.at_ns - wait->start_ns) : 0;
    }
    add_target(lister, index, wait);
    add_kernels(lister, index, wait);
}

static bool may_wait_for_gpu(const struct fw_tracks *tracks, const struct fw_track *track)
{
    if (tracks->capture->threads.items[track->thread].role)
        return false;
    FW_EACH (item, track->spans)
        if ((*item)->flags & (FW_SPAN_GPU_WAIT | FW_SPAN_POLL_LOOP) ||
            ((*item)->kind >= FW_CALL_GPU_WAIT && (*item)->kind <= FW_CALL_DRAW))
            return true;
    return false;
}

struct fw_gpu_wait_list fw_list_gpu_waits(struct fw_accounts *accounts)
{
    struct fw_window *window = &accounts->window;
    struct fw_tracks *tracks = &window->tracks;
    struct lister lister = {window};
    struct fw_scan scan = {.analysis = accounts->analysis, .margin_ns = margin_ns};
    tracks->kept_zones = NULL;
    while (fw_scan_next(&scan)) {
        fw_tracks_take(tracks, scan.from_ns - margin_ns, scan.to_ns + margin_ns, &scan.timeline);
        fw_window_frame(window, (struct fw_frame_range){scan.first_frame, scan.frame_count});
        FW_EACH (track, tracks->threads)
            if (may_wait_for_gpu(tracks, track))
                FW_EACH (wait, fw_track_waits(tracks, track)->waits)
                    if (fw_scan_owns(&scan, wait->end_ns) && waits_for_gpu(window, track, wait))
                        add_wait(&lister, wait);
        lister.list.gpu_ms += fw_ms(fw_busiest_ns(tracks, scan.from_ns, scan.to_ns));
    }
    lister.list.frames = scan.frames_seen;
    lister.list.ms = fw_ms(scan.seen_ns);
    rank_kernels(&lister);
    fw_map_release(&lister.kernel_ns);
    FW_RELEASE(lister.targets);
    FW_RELEASE(lister.leading_ms);
    fw_map_release(&lister.place_index);
    fw_map_release(&lister.target_index);
    return lister.list;
}
