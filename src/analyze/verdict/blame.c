#include "analyze/verdict/blame.h"

#include "analyze/verdict/place.h"
#include "knowledge/calls.h"

/* With less of the excess, something else may be the main cause. */
static const double main_share = 0.5;
/* A refresh that was missed by less is ordinary jitter. */
static const double least_overrun_ms = 1;
/* Work that takes this share of a refresh misses one now and then. */
static const double tight_share = 0.85;
/* A frame that just misses a refresh waits for this many usual frames at most. */
static const double most_held_frames = 1.5;
/* So many sleeps in the limiter's own function are its loop for a pause. */
static const double idle_rounds = 20;
/* Work that waited for a core keeps the blame if it is this share of the excess, or this long and
 * two frames. */
static const double crowded_share = 0.2, undeniable_ms = 12;
/* A program that runs on this share of its cores leaves none free. */
static const double own_crowd_share = 0.75;

struct judge {
    const struct fw_analysis *analysis;
    const struct fw_contrast *contrast;
    fw_excesses resources;
    double excess_ms; /* What there is to explain. */
    struct fw_cause cause;
};

static bool can_hold(unsigned resource)
{
    return resource == FW_ON_DISPLAY || resource == FW_ON_SOFTWARE_PRESENT ||
           resource == FW_ON_TIMER;
}

static double total_ms(const struct fw_account *account, bool (*counts)(unsigned resource))
{
    double ms = 0;
    FW_EACH (piece, account->pieces)
        ms += counts(piece->resource) ? piece->ms : 0;
    return ms;
}

static struct fw_excess *largest_but(const struct judge *judge,
                                     bool (*passed_over)(unsigned resource))
{
    struct fw_excess *largest = NULL;
    FW_EACH (excess, judge->resources)
        if (!passed_over(excess->largest->resource) &&
            (!largest || fw_excess_ms(excess) > fw_excess_ms(largest)))
            largest = excess;
    return largest;
}

static bool is_no_work(unsigned resource)
{
    return resource == FW_ON_READY || resource == FW_ON_STOPPED || resource == FW_ON_UNKNOWN ||
           resource == FW_ON_THREAD || resource == FW_ON_GPU_WAIT || can_hold(resource);
}

/* The frame is whole refreshes late, and was held for at most one of them. */
static bool is_one_refresh(const struct judge *judge, double held_ms)
{
    double refreshes = judge->excess_ms / judge->contrast->expected_ms;
    return refreshes >= 0.9 && fabs(refreshes - round(refreshes)) <= 0.1 &&
           held_ms <= 1.1 * judge->contrast->expected_ms;
}

/* Work that overruns by a little has the frame wait for the whole next refresh. */
static struct fw_excess *past_missed_refresh(struct judge *judge, struct fw_excess *top)
{
    const struct fw_contrast *contrast = judge->contrast;
    struct fw_excess *work = largest_but(judge, can_hold);

    bool overran =
        contrast->ms - total_ms(&contrast->slow, can_hold) >= 0.97 * contrast->expected_ms;
    /* A sleep that usual frames lack holds no rate. */
    bool holds = can_hold(top->largest->resource) &&
                 (top->largest->resource != FW_ON_TIMER || top->usual_ms > 0);
    if (!holds || !overran || fw_excess_ms(work) < least_overrun_ms ||
        !is_one_refresh(judge, fw_excess_ms(top)))
        return top;
    judge->excess_ms -= fw_excess_ms(top);
    judge->cause.missed_refresh = true;
    return work;
}

/* On a crowded machine work takes several times its CPU time. It still counts if it would have made
 * a stutter by itself. */
static struct fw_excess *past_crowding(struct judge *judge, struct fw_excess *top)
{
    const struct fw_contrast *contrast = judge->contrast;
    struct fw_excess *work = largest_but(judge, is_no_work);
    double ready_ms = 0, slack_ms = total_ms(&contrast->usual, can_hold);
    FW_EACH (excess, judge->resources)
        ready_ms += excess->largest->resource == FW_ON_READY ? fmax(0, fw_excess_ms(excess)) : 0;
    if ((top != work && top->largest->resource != FW_ON_READY) ||
        !fw_stands_out(contrast->expected_ms + fw_excess_ms(work) - slack_ms,
                       contrast->expected_ms) ||
        fw_excess_ms(work) <
            fmin(crowded_share * judge->excess_ms, fmax(undeniable_ms, 2 * contrast->expected_ms)))
        return top;
    judge->excess_ms -=
        fmin(ready_ms, judge->excess_ms - fmin(judge->excess_ms, fw_excess_ms(work)));
    judge->cause.ready_ms = ready_ms;
    /* Unlike other waits, a sleep does not grow because the cores are taken. */
    FW_EACH (excess, judge->resources)
        if (excess->largest->resource == FW_ON_TIMER && fw_excess_ms(excess) > fw_excess_ms(work))
            return excess;
    return work;
}

static void set_chain(struct judge *judge, uint32_t via)
{
    const struct fw_chain_link *links = judge->contrast->slow.links.items;
    size_t length = 0;
    for (uint32_t at = via; at; at = links[at - 1].outer)
        length++;
    judge->cause.chain_length = length < FW_LONGEST_CHAIN ? length : FW_LONGEST_CHAIN;
    for (uint32_t at = via; at; at = links[at - 1].outer)
        if (--length < FW_LONGEST_CHAIN)
            judge->cause.chain[length] = links[at - 1];
}

static void set_time(struct judge *judge, const struct fw_excess *found)
{
    struct fw_cause *cause = &judge->cause;
    const struct fw_piece *piece = found->largest;
    bool submitted = piece->resource == FW_ON_GPU || cause->slow.count != 1;
    cause->piece = *piece;
    cause->piece.zone = NULL;
    /* Samples weigh alike, so the largest may be the one spin in much work. */
    if (2 * found->spin_ms < found->gross_ms)
        cause->piece.flags &= (uint16_t)~FW_PIECE_SPINS;
    cause->thread = piece->thread;
    cause->inferred = piece->basis != FW_MEASURED;
    cause->ms = found->ms;
    cause->usual_ms = found->usual_ms / (cause->name ? fmax(1, found->frames) : 1);
    cause->faults = found->faults;
    cause->start_ns = submitted ? piece->start_ns : found->start_ns;
    cause->end_ns = submitted ? piece->end_ns : found->end_ns;
    size_t frame = fw_frames_at(&judge->analysis->capture->frames, cause->start_ns + 1);
    /* A sample stands for time on both sides of it, but this thread was in no other frame. */
    bool own_frame = !piece->via && piece->flags & FW_PIECE_SAMPLED && cause->slow.count == 1;
    cause->frame = frame == FW_NO_FRAME || own_frame ? judge->contrast->frame : frame;
    set_chain(judge, piece->via);
}

/* Makes the wait itself the culprit. */
static void blame_wait(struct judge *judge, const struct fw_chain_link *link)
{
    struct fw_cause *cause = &judge->cause;
    struct fw_piece piece = {.start_ns = link->start_ns,
                             .end_ns = link->end_ns,
                             .thread = link->thread,
                             .via = link->outer,
                             .waker = link->target + 1,
                             .name = link->name,
                             .stack = link->stack,
                             .resource =
                                 link->target == FW_NO_THREAD ? FW_ON_GPU_WAIT : FW_ON_THREAD,
                             .basis = link->basis,
                             .call_kind = link->call_kind};
    set_time(judge, &(struct fw_excess){fw_ms(link->end_ns - link->start_ns), .largest = &piece,
                                        .start_ns = link->start_ns, .end_ns = link->end_ns});
    cause->kind = link->target != FW_NO_THREAD        ? FW_CAUSE_LOCK
                  : fw_call_presents(link->call_kind) ? FW_CAUSE_PRESENT
                                                      : FW_CAUSE_GPU_WAIT;
    cause->name = fw_capture_text(judge->analysis->capture, link->name);
    cause->stack = link->stack;
    cause->site = fw_site_of(judge->analysis, link->stack);
    cause->leaf = fw_leaf_of(judge->analysis, link->stack);
    cause->leaf = cause->leaf ? cause->leaf : cause->name;
    cause->count = 1;
    cause->chore = link->for_gil ? FW_CHORE_GIL : FW_CHORE_NONE;
}

/* A wait that usual frames do not make is a cause, though what it waits for took no longer. */
static const struct fw_chain_link *unusual_wait(const struct judge *judge,
                                                const struct fw_excess *top)
{
    const struct fw_account *slow = &judge->contrast->slow;
    const struct fw_piece *piece = top->largest;
    /* A GPU that stands still for the display explains no wait for that GPU. */
    bool stood_still = piece->thread == FW_NO_THREAD && piece->via && is_no_work(piece->resource) &&
                       piece->resource != FW_ON_STOPPED;
    bool explained = fw_excess_ms(top) >= main_share * judge->excess_ms && !stood_still;
    /* Work that an earlier frame submitted would have held this one up in any case. */
    bool asked_for =
        piece->resource == FW_ON_GPU && piece->via &&
        piece->start_ns + 1 >= judge->analysis->capture->frames.start_ns[judge->contrast->frame];
    const struct fw_chain_link *longest = NULL;
    FW_EACH (link, slow->links)
        if (!link->routine && !link->paces && (!longest || link->held_ms > longest->held_ms) &&
            (!explained || (asked_for && link == &slow->links.items[piece->via - 1])))
            longest = link;
    double held_ms = 0;
    FW_EACH (link, slow->links)
        held_ms += longest && link->place == longest->place ? link->held_ms : 0;
    return held_ms >= main_share * judge->excess_ms ? longest : NULL;
}

static enum fw_cause_kind kind_of(const struct fw_piece *piece)
{
    static const enum fw_cause_kind of_work[] = {
        [FW_WORK_OWN] = FW_CAUSE_CPU,           [FW_WORK_API] = FW_CAUSE_CPU,
        [FW_WORK_COMPILE] = FW_CAUSE_COMPILE,   [FW_WORK_UPLOAD] = FW_CAUSE_UPLOAD,
        [FW_WORK_ALLOCATE] = FW_CAUSE_ALLOCATE, [FW_WORK_READBACK] = FW_CAUSE_GPU_WAIT,
        [FW_WORK_FAULTS] = FW_CAUSE_PAGE_FAULT,
    };
    static const enum fw_cause_kind of_resource[FW_RESOURCE_COUNT] = {
        [FW_ON_PROGRAM] = FW_CAUSE_CPU,      [FW_ON_READY] = FW_CAUSE_PREEMPTED,
        [FW_ON_STOPPED] = FW_CAUSE_PAUSED,   [FW_ON_THREAD] = FW_CAUSE_LOCK,
        [FW_ON_GPU] = FW_CAUSE_GPU_WORK,     [FW_ON_GPU_WAIT] = FW_CAUSE_GPU_WAIT,
        [FW_ON_DISPLAY] = FW_CAUSE_GPU_WAIT, [FW_ON_SOFTWARE_PRESENT] = FW_CAUSE_GPU_WAIT,
        [FW_ON_TIMER] = FW_CAUSE_SLEEP,      [FW_ON_FILE] = FW_CAUSE_IO,
        [FW_ON_NETWORK] = FW_CAUSE_IO,       [FW_ON_INPUT] = FW_CAUSE_PAUSED,
        [FW_ON_PROCESS] = FW_CAUSE_IO,
    };
    if (piece->flags & FW_PIECE_SENSORS)
        return FW_CAUSE_UNEXPLAINED;
    if ((piece->flags & (FW_PIECE_SPINS | FW_PIECE_WATCHES_CLOCK)) == FW_PIECE_SPINS)
        return FW_CAUSE_LOCK;
    if (piece->resource == FW_ON_CPU)
        return fw_chore_of_work(piece->work) ? FW_CAUSE_CPU : of_work[piece->work];
    return of_resource[piece->resource] == FW_CAUSE_GPU_WAIT && fw_call_presents(piece->call_kind)
               ? FW_CAUSE_PRESENT
               : of_resource[piece->resource];
}

static void name_crowd(struct judge *judge, const struct fw_account *others, double ready_ms)
{
    const struct fw_contrast *contrast = judge->contrast;
    const struct fw_capture *capture = judge->analysis->capture;
    struct fw_cause *cause = &judge->cause;
    double others_ms = 0;
    FW_EACH (piece, others->pieces)
        if (piece->resource == FW_ON_CPU || piece->resource == FW_ON_FILE)
            others_ms += capture->threads.items[piece->thread].role ? 0 : piece->ms;
    double core_ms = fw_cores_of(capture) * contrast->ms;
    bool fills_cores =
        contrast->process_run_ms >= own_crowd_share * core_ms ||
        contrast->process_run_ms + contrast->process_ready_ms >= core_ms + contrast->ms;
    /* Only a recording is sure to show all the program's threads. */
    if (others_ms < main_share * ready_ms && !isnan(core_ms + contrast->process_run_ms))
        cause->crowd = capture->facts[FW_FACT_HAS_WORKERS] ? FW_CROWD_PERHAPS_WORKERS
                                                           : FW_CROWD_OTHER_PROGRAMS;
    if (others_ms < main_share * ready_ms || !fills_cores)
        return;
    cause->crowd = FW_CROWD_OWN_THREADS;
    struct fw_contrast crowd = {.ms = others_ms, .slow = *others};
    struct fw_excess busiest = fw_top_excess(
        judge->analysis, &crowd, (struct fw_scope){FW_ANY, FW_ON_CPU, FW_ANY}, FW_BY_RESOURCE);
    if (!busiest.largest)
        return;
    fw_find_place(judge->analysis, &crowd, fw_scope_of(busiest.largest), &busiest, cause);
    cause->no_place = FW_PLACE_NAMED;
}

static bool in_one_function(const struct fw_analysis *analysis, fw_stack a, fw_stack b)
{
    const struct fw_stack_frame *first =
        fw_stack_top(&analysis->capture->stacks, fw_user_frame(analysis, a));
    const struct fw_stack_frame *second =
        fw_stack_top(&analysis->capture->stacks, fw_user_frame(analysis, b));
    return first && second && first->function == second->function &&
           fw_leaf_of(analysis, a) == fw_leaf_of(analysis, b);
}

/* More time where the loop idles in every frame is no fault of that place, unless one sleep there
 * was longer than any limiter's. */
static bool idled_as_usual(const struct judge *judge, const struct fw_excess *found)
{
    const struct fw_contrast *contrast = judge->contrast;
    const struct fw_piece *piece = found->largest;
    double usual_ms = 0;
    FW_EACH (usual, contrast->usual.pieces)
        if (usual->resource == piece->resource && usual->name == piece->name &&
            (usual->stack == piece->stack ||
             (found->samples >= idle_rounds &&
              in_one_function(judge->analysis, usual->stack, piece->stack))))
            usual_ms += usual->ms;
    bool paces = piece->resource == FW_ON_TIMER ||
                 (piece->resource == FW_ON_PROCESS &&
                  piece->descriptor == FW_DESCRIPTOR_WINDOW_SYSTEM && found->samples <= 1);
    /* A limiter that has little left to sleep in a usual frame has more after a quick one. */
    bool is_usual = usual_ms >= FW_LEAST_PART * contrast->expected_ms ||
                    (piece->resource == FW_ON_TIMER && usual_ms > 0 && found->samples <= 1);
    return paces && is_usual && !fw_stands_out(piece->ms, contrast->expected_ms) &&
           judge->cause.slow.count == 1;
}

/* An idle event loop that a timer keeps waking. One that spins for a reply makes briefer calls. */
static bool dozed(const struct fw_excess *found)
{
    const double least_nap_ms = 10;
    return found->largest->listens && found->largest->resource == FW_ON_PROCESS &&
           found->ms >= fmax(FW_REACTION_MS * found->frames, least_nap_ms * found->samples);
}

static void list_parts(struct judge *judge)
{
    fw_excesses *left = &judge->resources;
    for (size_t i = 0; i < FW_MOST_PARTS && left->count; i++) {
        struct fw_excess *part = fw_largest_excess(left);
        if (fw_excess_ms(part) < fmax(1, FW_LEAST_PART * judge->excess_ms))
            break;
        struct fw_excess call =
            fw_top_excess(judge->analysis, judge->contrast, fw_scope_of(part->largest), FW_BY_CALL);
        judge->cause.parts[i] =
            (struct fw_cause_part){fw_capture_text(judge->analysis->capture, call.largest->name),
                                   fw_excess_ms(part), part->largest->resource};
        *part = left->items[--left->count];
    }
}

/* A function or zone may hold the excess though no one kind of time in it does, as one that reads,
 * decodes and uploads an asset. */
static bool blame_place(struct judge *judge, const struct fw_excess *top,
                        const struct fw_excess *work)
{
    struct fw_scope scope = {top->largest->pool, FW_ANY, FW_ANY};
    struct fw_excess whole = *top;
    whole.ms = whole.usual_ms = whole.doubt_ms = whole.samples = 0;
    FW_EACH (excess, judge->resources)
        if (excess->largest->pool == scope.pool && !is_no_work(excess->largest->resource)) {
            whole.ms += excess->ms;
            whole.usual_ms += excess->usual_ms;
            whole.doubt_ms += excess->doubt_ms;
            whole.samples += excess->samples;
        }
    struct fw_cause cause = judge->cause;
    struct fw_excess found = fw_find_place(judge->analysis, judge->contrast, scope, &whole, &cause);
    if (is_no_work(top->largest->resource) || work->largest->listens ||
        (!cause.name && (!cause.site.function || cause.is_general)) ||
        fw_excess_ms(&found) < main_share * judge->excess_ms)
        return false;
    judge->cause = cause;
    set_time(judge, &found);
    judge->cause.kind = kind_of(work->largest);
    judge->cause.is_mixed = true;
    return true;
}

/* Where no job grew, the GPU may have done the work of several frames in one. */
static bool may_be_catching_up(const struct judge *judge, const struct fw_piece *job)
{
    if (!(job->flags & FW_PIECE_ANY_FRAME) || judge->cause.slow.count != 1)
        return false;
    int64_t usual_ns = 0;
    FW_EACH (piece, judge->contrast->beside.pieces)
        if (piece->resource == FW_ON_GPU)
            usual_ns = fw_max_i64(usual_ns, piece->end_ns - piece->start_ns);
    return fw_ms(job->end_ns - job->start_ns - usual_ns) < FW_LEAST_PART * judge->excess_ms;
}

static void blame_resource(struct judge *judge, struct fw_scope scope,
                           const struct fw_excess *whole)
{
    struct fw_cause *cause = &judge->cause;
    const struct fw_piece *piece = whole->largest;
    bool placeless = piece->resource == FW_ON_READY || piece->resource == FW_ON_STOPPED ||
                     piece->resource == FW_ON_UNKNOWN;
    struct fw_excess found =
        placeless ? *whole : fw_find_place(judge->analysis, judge->contrast, scope, whole, cause);
    set_time(judge, &found);
    cause->kind = fw_chore_collects(cause->chore) ? FW_CAUSE_GC : kind_of(&cause->piece);
    if (piece->resource == FW_ON_READY) {
        struct fw_account others = fw_contrast_others(judge->contrast);
        name_crowd(judge, &others, whole->ms);
        fw_account_release(&others);
    }
    if (piece->resource == FW_ON_STOPPED)
        cause->chain_length = 0;
    if (dozed(&found)) {
        cause->kind = FW_CAUSE_PAUSED;
        cause->idled = cause->inferred = true;
    } else if (idled_as_usual(judge, &found)) {
        bool went_round = whole->samples > ceil(whole->frames) &&
                          fw_excess_ms(whole) >= main_share * judge->contrast->expected_ms &&
                          !(judge->contrast->process_run_ms >= main_share * judge->contrast->ms);
        cause->kind = went_round ? FW_CAUSE_PAUSED : FW_CAUSE_UNEXPLAINED;
        cause->ms = whole->ms;
        cause->idled = cause->inferred = true;
    }
    /* A queue that stood still has no line of its own: the wait for it has. */
    bool stood_still =
        cause->kind == FW_CAUSE_GPU_WAIT && piece->thread == FW_NO_THREAD && piece->via;
    if (stood_still)
        blame_wait(judge, &judge->contrast->slow.links.items[piece->via - 1]);
    /* Without clocks, time in no zone, or in a draw, may as well have been a wait. */
    bool unclocked = found.largest->flags & FW_PIECE_UNCLOCKED &&
                     (!cause->name || found.largest->call_kind == FW_CALL_DRAW);
    if (unclocked || (!cause->name && may_be_catching_up(judge, found.largest)))
        cause->kind = FW_CAUSE_UNEXPLAINED;
}

/* Where ordinary work all but fills a refresh, missing one is no fault of the display. */
static void excuse_display(struct judge *judge)
{
    const struct fw_contrast *contrast = judge->contrast;
    struct fw_cause *cause = &judge->cause;
    double work_ms = fmax(contrast->ms - total_ms(&contrast->slow, can_hold), contrast->gpu_ms);
    if ((cause->kind != FW_CAUSE_PRESENT && cause->kind != FW_CAUSE_GPU_WAIT) ||
        cause->unusual_wait || !is_one_refresh(judge, cause->ms - cause->usual_ms) ||
        work_ms < tight_share * contrast->expected_ms)
        return;
    cause->kind = FW_CAUSE_UNEXPLAINED;
    cause->tight_ms = work_ms;
}

static bool anything_came_late(const struct judge *judge)
{
    FW_EACH (link, judge->contrast->slow.links)
        if (!link->routine && !link->paces && link->held_ms >= least_overrun_ms)
            return true;
    return fw_excess_ms(largest_but(judge, is_no_work)) >= least_overrun_ms;
}

/* With vsync on, a frame that is late by any amount then waits for the next refresh, in the driver
 * or for the compositor. That waits for the GPU too, which may be untimed. */
static void excuse_vsync(struct judge *judge)
{
    const struct fw_capture *capture = judge->analysis->capture;
    struct fw_cause *cause = &judge->cause;
    bool for_compositor = cause->piece.descriptor == FW_DESCRIPTOR_WINDOW_SYSTEM &&
                          (cause->kind == FW_CAUSE_IO || cause->kind == FW_CAUSE_PAUSED);
    bool in_driver = (cause->kind == FW_CAUSE_PRESENT || cause->kind == FW_CAUSE_GPU_WAIT) &&
                     !cause->unusual_wait && cause->piece.resource != FW_ON_CPU &&
                     cause->slow.count == 1 && anything_came_late(judge);
    if (!fw_asks_for_vsync(capture) || capture->facts[FW_FACT_SOFTWARE_GPU] ||
        (!for_compositor && !in_driver))
        return;
    cause->may_be_vsync =
        judge->excess_ms < most_held_frames * judge->contrast->expected_ms ||
        (cause->piece.resource == FW_ON_INPUT && !(capture->detail & FW_HAS_GPU_SPANS));
    cause->kind = cause->may_be_vsync ? FW_CAUSE_UNEXPLAINED : cause->kind;
}

static void decide(struct judge *judge)
{
    struct fw_excess *top = fw_largest_excess(&judge->resources);
    top = past_crowding(judge, past_missed_refresh(judge, top));
    const struct fw_chain_link *wait = unusual_wait(judge, top);
    struct fw_scope scope = fw_scope_of(top->largest);
    struct fw_excess work = scope.resource == FW_ON_CPU
                                ? fw_top_excess(judge->analysis, judge->contrast, scope, FW_BY_WORK)
                                : *top;
    double least_ms = main_share * judge->excess_ms;
    if (wait) {
        blame_wait(judge, wait);
        judge->cause.unusual_wait = true;
    } else if (fmin(fw_excess_ms(top), fw_excess_ms(&work)) >= least_ms) {
        scope.work = scope.resource == FW_ON_CPU ? work.largest->work : FW_ANY;
        blame_resource(judge, scope, &work);
    } else if (blame_place(judge, top, &work)) {
        return;
    } else if (fw_excess_ms(top) >= least_ms) {
        struct fw_excess whole = *top;
        whole.largest = work.largest;
        blame_resource(judge, scope, &whole);
    } else {
        list_parts(judge);
    }
}

struct fw_cause fw_blame(const struct fw_analysis *analysis, const struct fw_contrast *contrast,
                         struct fw_frame_range slow)
{
    struct judge judge = {analysis, contrast,
                          fw_find_excesses(analysis, contrast,
                                           (struct fw_scope){FW_ANY, FW_ANY, FW_ANY},
                                           FW_BY_RESOURCE),
                          contrast->ms - contrast->expected_ms, fw_unexplained()};
    struct fw_cause *cause = &judge.cause;
    cause->slow = slow;
    cause->beside_profiler = contrast->profiler_ms > judge.excess_ms / 4;
    cause->gpu_ms = contrast->gpu_ms;
    cause->usual_gpu_ms = contrast->usual_gpu_ms;
    if (judge.resources.count && judge.excess_ms > 0)
        decide(&judge);
    excuse_display(&judge);
    excuse_vsync(&judge);
    FW_RELEASE(judge.resources);
    if (cause->kind == FW_CAUSE_UNEXPLAINED) {
        cause->thread = FW_NO_THREAD;
        cause->frame = FW_NO_FRAME;
        cause->chain_length = 0;
        cause->ms = NAN;
    }
    return *cause;
}
