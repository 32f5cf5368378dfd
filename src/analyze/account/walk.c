#include "analyze/account/walk.h"

#include "analyze/account/edges.h"
#include "analyze/account/gpu_edges.h"
#include "analyze/account/pieces.h"
#include "analyze/account/segments.h"
#include "analyze/account/waits.h"

enum {
    /* Crossings in no time at all. More are a circle, as in a deadlock or a damaged file. */
    most_instant_crossings = 16,
    /* Walks on different tracks look whether they have met this often in a usual frame. */
    looks_a_frame = 4,
};

/* A wait that the walk has followed, and has not yet come back from. */
struct crossing {
    struct fw_chain_link link;
    struct fw_track *waiter;
    int64_t floor_ns; /* The walk returns to the waiter here. */
};

struct walk {
    struct fw_window *window;
    struct fw_track *track;
    int64_t time_ns;
    uint32_t via;
    bool all_bounded;
    const struct fw_wait *left; /* Where it came back without an answer. */
    int instant_crossings;
    FW_ARRAY(struct fw_step) steps; /* Latest first. */
    FW_ARRAY(struct crossing) crossings;
};

static const struct crossing *crossing_at(const struct walk *walk, uint32_t via)
{
    return via ? &walk->crossings.items[via - 1] : NULL;
}

static void go_back_to(struct walk *walk, int64_t time_ns)
{
    if (time_ns >= walk->time_ns)
        return;
    struct fw_step *last = walk->steps.count ? &walk->steps.items[walk->steps.count - 1] : NULL;
    if (last && last->track == walk->track && last->via == walk->via)
        last->from_ns = time_ns;
    else
        FW_PUSH(walk->steps,
                (struct fw_step){walk->track, time_ns, walk->time_ns, .via = walk->via});
    walk->time_ns = time_ns;
    walk->instant_crossings = 0;
}

/* Back on a thread that is itself waiting, the waits since then are over. */
static bool return_to(struct walk *walk, struct fw_track *track)
{
    walk->track = track;
    walk->instant_crossings++;
    for (const struct crossing *at = crossing_at(walk, walk->via); at;
         at = crossing_at(walk, at->link.outer))
        if (at->waiter == track) {
            walk->via = at->link.outer;
            return true;
        }
    return false;
}

static void cross(struct walk *walk, const struct fw_wait *wait)
{
    struct fw_window *window = walk->window;
    struct fw_track *waiter = walk->track;
    const struct fw_edge *edge = &wait->edge;
    if (return_to(walk, edge->track))
        return;
    const struct crossing *outer = crossing_at(walk, walk->via);
    bool for_gpu = edge->track->thread == FW_NO_THREAD;
    struct crossing crossing = {
        .link = {.start_ns = wait->start_ns,
                 .end_ns = wait->end_ns,
                 .held_ms =
                     fw_ms(fw_overlap_ns(wait->start_ns, edge->at_ns,
                                         outer ? outer->link.start_ns : INT64_MIN, INT64_MAX)),
                 .place = fw_place_key(&window->signs, wait->name, wait->stack),
                 .thread = waiter->thread,
                 .target = edge->track->thread,
                 .outer = walk->via,
                 .name = wait->name,
                 .stack = wait->stack,
                 .call_kind = wait->call ? wait->call->kind : FW_CALL_WAIT,
                 .basis =
                     outer && outer->link.basis > edge->basis ? outer->link.basis : edge->basis,
                 .routine = !wait->call || fw_is_routine(window, waiter, wait->call),
                 .paces = for_gpu && fw_wait_paces(wait),
                 .drains = for_gpu && fw_wait_drains(window, wait),
                 .spins = wait->type == FW_WAIT_SPIN || wait->type == FW_WAIT_PERHAPS,
                 .for_gil = fw_awaits_gil(&window->signs, wait->stack)},
        .waiter = waiter,
        .floor_ns = fw_max_i64(outer ? outer->floor_ns : INT64_MIN,
                               edge->bounded || walk->all_bounded ? wait->start_ns : INT64_MIN),
    };
    FW_PUSH(walk->crossings, crossing);
    walk->via = (uint32_t)walk->crossings.count;
    walk->left = wait;
}

/* A spin's start is known only roughly, so it yields to a wake that was seen. */
static bool is_waiting(const struct walk *walk, const struct fw_edge *edge)
{
    for (const struct crossing *at = crossing_at(walk, walk->via); at;
         at = crossing_at(walk, at->link.outer))
        if (at->waiter == edge->track && at->link.start_ns < edge->at_ns &&
            !(at->link.spins && edge->basis == FW_MEASURED))
            return true;
    return false;
}

/* A thread that sat idle from before the waiter began to wait explains nothing of that time. */
static bool sat_idle(const struct walk *walk, const struct fw_wait *wait)
{
    const struct crossing *last = crossing_at(walk, walk->via);
    return last && wait->start_ns <= last->link.start_ns && wait->doing.resource == FW_ON_THREAD &&
           (wait->type == FW_WAIT_IDLE || (wait->type == FW_WAIT_SPIN && last->link.spins) ||
            (wait->type == FW_WAIT_CALL && wait->call->kind != FW_CALL_LOCK));
}

/* Each goes back to `limit_ns`, or to the first crossing before that. */
static void advance_on_thread(struct walk *walk, int64_t limit_ns)
{
    struct fw_tracks *tracks = &walk->window->tracks;
    struct fw_track *track = fw_track_waits(tracks, walk->track);
    size_t after = FW_SEEK(track->waits, walk->time_ns - 1);
    after += after < track->waits.count && track->waits.items[after].start_ns < walk->time_ns;
    for (size_t i = after; i-- > 0 && track->waits.items[i].end_ns > limit_ns;) {
        struct fw_wait *wait = &track->waits.items[i];
        const struct fw_edge *edge = fw_edge_of(walk->window, track, wait);
        /* Samples make one spin of two that have little between them. */
        bool in_spin =
            wait->type == FW_WAIT_SPIN && walk->time_ns - wait->start_ns > walk->window->period_ns;
        /* A relay's spin leads to its feeder at any time, also into the middle of a wait. */
        const struct crossing *last = crossing_at(walk, walk->via);
        bool relayed = last && last->link.spins && last->link.basis == FW_BY_NAME;
        int64_t at_ns = in_spin || relayed ? fw_min_i64(edge->at_ns, walk->time_ns) : edge->at_ns;
        bool follows =
            edge->track && at_ns <= walk->time_ns && wait != walk->left && !is_waiting(walk, edge);
        if (follows && at_ns <= limit_ns)
            break;
        if (follows) {
            go_back_to(walk, at_ns);
            cross(walk, wait);
            return;
        }
        if (sat_idle(walk, wait)) {
            go_back_to(walk, wait->end_ns);
            return_to(walk, crossing_at(walk, walk->via)->waiter);
            return;
        }
    }
    const struct fw_thread *thread = &tracks->capture->threads.items[track->thread];
    struct fw_track *starter =
        thread->starter && thread->started_ns > limit_ns && thread->started_ns <= walk->time_ns
            ? fw_track_of(tracks, thread->starter - 1)
            : NULL;
    go_back_to(walk, starter ? thread->started_ns : limit_ns);
    if (starter)
        return_to(walk, starter);
}

static void advance_on_queue(struct walk *walk, int64_t limit_ns)
{
    struct fw_track *queue = walk->track;
    const struct crossing *last = crossing_at(walk, walk->via);
    size_t after = FW_SEEK(queue->jobs, walk->time_ns - 1);
    for (size_t i = after + (after < queue->jobs.count);
         i-- > 0 && queue->jobs.items[i].end_ns > limit_ns;) {
        struct fw_edge edge =
            fw_job_edge(walk->window, queue, i, last ? last->link.thread : FW_NO_THREAD);
        if (edge.track && edge.at_ns > limit_ns && edge.at_ns <= walk->time_ns) {
            go_back_to(walk, edge.at_ns);
            return_to(walk, edge.track);
            return;
        }
    }
    go_back_to(walk, limit_ns);
}

static void advance(struct walk *walk, int64_t limit_ns)
{
    const struct crossing *last = crossing_at(walk, walk->via);
    if (last && walk->time_ns <= last->floor_ns) {
        return_to(walk, last->waiter);
        return;
    }
    limit_ns = fw_max_i64(limit_ns, last ? last->floor_ns : INT64_MIN);
    if (walk->instant_crossings > most_instant_crossings)
        go_back_to(walk, limit_ns);
    else
        (walk->track->thread == FW_NO_THREAD ? advance_on_queue : advance_on_thread)(walk,
                                                                                     limit_ns);
}

/* They may have gone some way together before that was noticed. */
static void drop_shared_steps(struct walk *a, struct walk *b)
{
    while (a->steps.count && b->steps.count) {
        struct fw_step *first = &a->steps.items[a->steps.count - 1];
        struct fw_step *second = &b->steps.items[b->steps.count - 1];
        if (first->track != second->track)
            return;
        first->from_ns = second->from_ns = fw_min_i64(first->to_ns, second->to_ns);
        a->steps.count -= first->from_ns == first->to_ns;
        b->steps.count -= second->from_ns == second->to_ns;
    }
}

static bool meet(struct walk *a, struct walk *b, int64_t earliest_ns)
{
    while (a->track != b->track || a->time_ns != b->time_ns) {
        struct walk *later = a->time_ns >= b->time_ns ? a : b, *other = later == a ? b : a;
        if (later->time_ns <= earliest_ns)
            return false;
        int64_t limit_ns = other->time_ns < later->time_ns
                               ? other->time_ns
                               : later->time_ns - a->window->period_ns / looks_a_frame - 1;
        advance(later, fw_max_i64(limit_ns, earliest_ns));
    }
    drop_shared_steps(a, b);
    return true;
}

static void release(struct walk *walk)
{
    FW_RELEASE(walk->steps);
    FW_RELEASE(walk->crossings);
}

static void add_walk(struct walk *walk, struct fw_account *account, double weight,
                     enum fw_basis basis)
{
    uint32_t first = (uint32_t)account->links.count;
    int64_t reached_ns =
        walk->steps.count ? walk->steps.items[walk->steps.count - 1].from_ns : INT64_MAX;
    if (walk->steps.count && (!account->reached_ns || reached_ns < account->reached_ns))
        account->reached_ns = reached_ns;
    FW_EACH (crossing, walk->crossings) {
        struct fw_chain_link link = crossing->link;
        link.outer += link.outer ? first : 0;
        link.held_ms *= link.end_ns > reached_ns ? weight : 0;
        FW_PUSH(account->links, link);
    }
    FW_EACH (step, walk->steps) {
        const struct crossing *last = crossing_at(walk, step->via);
        step->basis = last && last->link.basis > basis ? last->link.basis : (uint8_t)basis;
        step->weight = weight;
        step->via += step->via ? first : 0;
        fw_add_step(walk->window, account, *step);
    }
    release(walk);
}

static void walk_within(struct walk walk, struct fw_account *account, int64_t from_ns,
                        double weight, enum fw_basis basis)
{
    walk.all_bounded = true;
    while (walk.track && walk.time_ns > from_ns)
        advance(&walk, from_ns);
    add_walk(&walk, account, weight, basis);
}

void fw_walk_time(struct fw_window *window, struct fw_account *account, uint32_t thread,
                  int64_t from_ns, int64_t to_ns)
{
    walk_within((struct walk){window, fw_track_of(&window->tracks, thread), to_ns}, account,
                from_ns, 1, FW_MEASURED);
}

void fw_walk_frame(struct fw_window *window, struct fw_account *account, size_t frame,
                   double weight)
{
    struct fw_tracks *tracks = &window->tracks;
    const struct fw_frames *frames = &tracks->capture->frames;
    const struct walk start = {window, fw_track_of(tracks, fw_presenting_thread(tracks, frame)),
                               fw_frame_end_ns(frames, frame)};
    struct fw_track *before =
        frame ? fw_track_of(tracks, fw_presenting_thread(tracks, frame - 1)) : NULL;
    struct walk own = start,
                previous = {window, before ? before : start.track, frames->start_ns[frame]};
    if (!start.track)
        return;
    int64_t earliest_ns =
        frame > FW_REACH_FRAMES ? frames->start_ns[frame - FW_REACH_FRAMES] : INT64_MIN;
    if (meet(&own, &previous, fw_max_i64(earliest_ns, tracks->from_ns))) {
        add_walk(&own, account, weight, FW_MEASURED);
        add_walk(&previous, account, -weight, FW_MEASURED);
        return;
    }
    release(&own);
    release(&previous);
    walk_within(start, account, frames->start_ns[frame], weight, FW_BY_NAME);
}
