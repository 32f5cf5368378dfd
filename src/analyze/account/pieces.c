#include "analyze/account/pieces.h"

#include "analyze/account/chores.h"
#include "analyze/account/deferred.h"
#include "analyze/account/gpu_edges.h"
#include "analyze/account/relays.h"
#include "analyze/account/segments.h"
#include "analyze/account/waits.h"

/* A read from disk takes less, so longer sleeps than this for each are not the faults'. */
static const double most_disk_fault_ms = 10;
/* A GPU starts work that it has been given within this, unless the display holds it back. */
static const int64_t start_latency_ns = FW_NS_PER_MS;

/* Time outside calls. Samples are sparser than calls, so they share it out over a whole zone. */
struct own_time {
    const struct fw_zone *zone;
    int64_t start_ns, end_ns;
    double run_ms, asleep_ms, unclocked_ms;
    double fault_ms, faults, disk_faults;
    FW_ARRAY(const struct fw_sample *) samples;
    /* A sampler outside the process stops the thread, which can make a brief call a slow one. */
    FW_ARRAY(const struct fw_sample *) in_short_calls;
};

struct adder {
    struct fw_window *window;
    struct fw_account *account;
    struct fw_step step;
    uint32_t pool;
    struct own_time own;
    double ready_ms;
};

static void add_whole(struct adder *adder, struct fw_piece piece)
{
    if (!(piece.ms > 0))
        return;
    piece.ms *= adder->step.weight;
    piece.faults *= adder->step.weight;
    piece.via = adder->step.via;
    piece.basis = piece.basis > adder->step.basis ? piece.basis : adder->step.basis;
    FW_PUSH(adder->account->pieces, piece);
}

static void add(struct adder *adder, struct fw_piece piece)
{
    if (!(piece.ms > 0))
        return;
    if (adder->window->tracks.world_stops.count && piece.thread != FW_NO_THREAD)
        add_whole(adder, fw_take_collection(adder->window, &piece, adder->step.from_ns,
                                            adder->step.to_ns));
    if (piece.name && !(piece.flags & FW_PIECE_SAMPLED))
        piece.subject =
            fw_subject_of(&adder->window->tracks, piece.thread, piece.start_ns, piece.end_ns);
    if (piece.work == FW_WORK_COMPILE && piece.thread == adder->step.track->thread &&
        piece.thread != FW_NO_THREAD && !fw_own_frame(&adder->window->signs, piece.stack)) {
        fw_stack call =
            fw_call_that_fed(adder->window, adder->step.track, piece.start_ns, piece.end_ns);
        piece.stack = call ? call : piece.stack;
    }
    fw_find_chore(adder->window, &piece);
    add_whole(adder, piece);
}

static struct fw_piece piece_of(const struct adder *adder, enum fw_resource resource, double ms,
                                int64_t start_ns, int64_t end_ns)
{
    return (struct fw_piece){ms,          .start_ns = start_ns,
                             end_ns,      .thread = adder->step.track->thread,
                             adder->pool, .resource = (uint8_t)resource};
}

static void set_doing(struct fw_piece *piece, struct fw_doing doing)
{
    piece->resource = doing.resource;
    piece->work = doing.work;
    piece->descriptor = doing.descriptor;
    piece->basis = doing.basis;
    piece->listens = doing.listens;
}

/* Whether a running sample is the kernel's work on a file or socket, and no call's own overhead. */
static bool moves_bytes(struct fw_signs *signs, const struct fw_sample *sample, unsigned call_kind)
{
    const struct fw_stack_frame *top =
        fw_stack_top(&signs->analysis->capture->stacks, sample->stack);
    if (call_kind != FW_CALL_IO || !(fw_name_signs(signs, sample->call) & FW_SIGN_BUFFERED))
        return call_kind == FW_CALL_IO || call_kind == FW_CALL_EVENT_WAIT;
    return top && top->origin != FW_CODE_USER &&
           fw_name_signs(signs, top->function) & FW_SIGN_TRANSFERS;
}

static struct fw_piece sample_piece(const struct adder *adder, const struct fw_sample *sample,
                                    double ms)
{
    struct fw_signs *signs = &adder->window->signs;
    struct fw_piece piece = piece_of(adder, FW_ON_CPU, ms, sample->time_ns - sample->weight_ns / 2,
                                     sample->time_ns + sample->weight_ns / 2);
    unsigned found = fw_stack_signs(signs, sample->stack) | fw_name_signs(signs, sample->call);
    piece.zone = adder->own.zone;
    piece.name = sample->call;
    piece.stack = sample->stack;
    piece.flags = FW_PIECE_SAMPLED;
    if (sample->call) {
        struct fw_span call = {.name = sample->call,
                               .stack = sample->stack,
                               .kind = (uint8_t)fw_name_kind(signs, sample->call),
                               .descriptor = sample->descriptor};
        piece.call_kind = call.kind;
        set_doing(&piece, fw_doing_in(signs, &call, NULL));
    }
    if (found & FW_SIGN_SPINS_FOR_GPU) {
        set_doing(&piece, (struct fw_doing){FW_ON_GPU_WAIT, .basis = FW_BY_NAME});
    } else if (sample->state == FW_SAMPLE_RUNNING) {
        /* It ran, whatever the call is meant to wait for. */
        if (piece.resource != FW_ON_CPU && !moves_bytes(signs, sample, piece.call_kind))
            set_doing(&piece, (struct fw_doing){FW_ON_CPU, FW_WORK_API});
        /* Without the probe, or above it in a translator, no sample knows its graphics call. */
        bool is_unseen =
            signs->analysis->capture->facts[FW_FACT_FROM_OUTSIDE] || found & FW_SIGN_TRANSLATOR;
        if (found & FW_SIGN_COMPILER &&
            (piece.work == FW_WORK_API || (is_unseen && piece.resource == FW_ON_CPU)))
            piece.work = FW_WORK_COMPILE;
        if (found & (FW_SIGN_MAPS_MEMORY | FW_SIGN_FORKS) && piece.resource == FW_ON_CPU)
            piece.work = FW_WORK_ALLOCATE;
        piece.flags |= fw_sample_spins(signs, sample) ? FW_PIECE_SPINS : 0;
        piece.flags |= !sample->call && found & FW_SIGN_CLOCK ? FW_PIECE_WATCHES_CLOCK : 0;
    } else if (sample->flags & FW_SAMPLE_ADDRESS_SPACE) {
        set_doing(&piece, (struct fw_doing){FW_ON_THREAD});
    } else if (sample->state == FW_SAMPLE_FAULT) {
        set_doing(&piece, (struct fw_doing){FW_ON_CPU, FW_WORK_FAULTS});
        piece.flags |= FW_PIECE_FROM_DISK;
    } else if ((piece.resource == FW_ON_CPU && piece.work <= FW_WORK_API) ||
               (piece.call_kind == FW_CALL_WAIT && adder->step.via)) {
        /* A worker's short waits for its next job say nothing of why that job came late. */
        piece.resource = FW_ON_UNKNOWN;
    }
    return piece;
}

/* Splits the page faults' share off running time. */
static void add_running(struct adder *adder, struct fw_piece piece)
{
    const struct own_time *own = &adder->own;
    if (own->fault_ms > 0 && piece.resource == FW_ON_CPU && piece.work == FW_WORK_OWN) {
        struct fw_piece faults = piece;
        faults.work = FW_WORK_FAULTS;
        faults.ms = piece.ms * fmin(1, own->fault_ms / own->run_ms);
        faults.faults = own->faults * piece.ms / own->run_ms;
        piece.ms -= faults.ms;
        const struct fw_span *fork =
            faults.ms > piece.ms ? fw_recent_fork(adder->window, piece.start_ns) : NULL;
        if (fork) {
            fw_defer_to(adder->window, &faults, fork);
            faults.work = FW_WORK_FAULTS;
        }
        add(adder, faults);
    }
    add(adder, piece);
}

/* A sample that came late carries the time of those that were missed, and says nothing of it. */
static double weight_ms(const struct adder *adder, const struct fw_sample *sample)
{
    double ms = fw_ms(sample->weight_ns);
    bool timed = sample->call && fw_name_signs(&adder->window->signs, sample->call) &
                                     (FW_SIGN_MAPS_MEMORY | FW_SIGN_FORKS);
    return sample->state == FW_SAMPLE_RUNNING && !timed
               ? fmin(ms, 1.5 * adder->window->tracks.sample_ms)
               : ms;
}

/* Those in calls have been counted there, so they speak only for time that has too few. */
static void borrow_samples(struct own_time *own)
{
    double ms = 0;
    FW_EACH (sample, own->samples)
        ms += fw_ms((*sample)->weight_ns);
    FW_EACH (sample, own->in_short_calls)
        if (1.25 * ms < own->unclocked_ms)
            FW_PUSH(own->samples, *sample);
}

static void flush_own_time(struct adder *adder)
{
    struct own_time *own = &adder->own;
    const struct fw_track *track = adder->step.track;
    borrow_samples(own);
    double running_ms = 0, blocked_ms = 0;
    FW_EACH (sample, own->samples)
        *((*sample)->state == FW_SAMPLE_RUNNING ? &running_ms : &blocked_ms) +=
            weight_ms(adder, *sample);
    /* With no clocks at all, a zone or the frame's own thread is taken at its word. */
    bool at_its_word =
        !track->slices.count &&
        (own->zone ||
         (!track->samples.count && track->thread == adder->window->tracks.capture->frame_thread));
    double seen_ms = at_its_word ? fmax(0, own->unclocked_ms - blocked_ms)
                                 : fmin(own->unclocked_ms, 1.25 * running_ms);
    own->run_ms += seen_ms;
    own->asleep_ms += own->unclocked_ms - seen_ms;
    /* A few looks at a sleeping thread stand for all of its sleep, within reason. */
    double explained_ms = fmin(own->asleep_ms, 2 * blocked_ms);
    double sampled_ms =
        running_ms > 0 ? fmin(own->run_ms, 1.2 * running_ms + adder->window->tracks.sample_ms) : 0;
    FW_EACH (item, own->samples) {
        double ms = weight_ms(adder, *item);
        if (!(ms > 0))
            continue;
        if ((*item)->state == FW_SAMPLE_RUNNING)
            add_running(adder, sample_piece(adder, *item, sampled_ms * ms / running_ms));
        else
            add(adder, sample_piece(adder, *item, explained_ms * ms / blocked_ms));
    }

    struct fw_piece rest =
        piece_of(adder, FW_ON_CPU, own->run_ms - sampled_ms, own->start_ns, own->end_ns);
    rest.zone = own->zone;
    if (rest.ms > 0) {
        struct fw_piece running = rest;
        running.flags = at_its_word ? FW_PIECE_UNCLOCKED : 0;
        running.basis = at_its_word ? FW_BY_NAME : FW_MEASURED;
        add_running(adder, running);
    }
    rest.ms = own->asleep_ms - explained_ms;
    if (own->disk_faults >= fmax(0.5, rest.ms / most_disk_fault_ms)) {
        rest.work = FW_WORK_FAULTS;
        rest.faults = own->disk_faults;
        rest.flags = FW_PIECE_FROM_DISK;
    } else {
        rest.resource = FW_ON_UNKNOWN;
    }
    add(adder, rest);
    *own = (struct own_time){
        .zone = own->zone,
        .samples = {own->samples.items, 0, own->samples.capacity},
        .in_short_calls = {own->in_short_calls.items, 0, own->in_short_calls.capacity}};
}

static void collect_samples(struct adder *adder, const struct fw_span *call, int64_t from_ns,
                            int64_t to_ns)
{
    const struct fw_track *track = adder->step.track;
    bool is_own = !call || fw_is_brief(call);
    if (!is_own && track->slices.count)
        return;
    for (size_t i = fw_seek_sample(track, from_ns);
         i < track->samples.count && track->samples.items[i]->time_ns <= to_ns; i++) {
        const struct fw_sample *sample = track->samples.items[i];
        if (is_own)
            FW_PUSH(adder->own.samples, sample);
        else if (sample->state == FW_SAMPLE_RUNNING &&
                 sample->weight_ns >= 4 * (call->end_ns - call->start_ns))
            FW_PUSH(adder->own.in_short_calls, sample);
    }
}

static void add_own_time(struct adder *adder, const struct fw_segment *segment, int64_t from_ns,
                         int64_t to_ns, double share)
{
    struct own_time *own = &adder->own;
    double clocked_ms = fmin(share * segment->clocked_ms, fw_ms(to_ns - from_ns));
    double run_ms = fmin(share * segment->run_ms, clocked_ms);
    double ready_ms = fmin(share * segment->ready_ms, clocked_ms - run_ms);
    if (segment->zone != own->zone)
        flush_own_time(adder);
    own->zone = segment->zone;
    own->start_ns = own->end_ns > own->start_ns ? own->start_ns : from_ns;
    own->end_ns = to_ns;
    own->run_ms += run_ms;
    own->asleep_ms += clocked_ms - run_ms - ready_ms;
    own->unclocked_ms += fw_ms(to_ns - from_ns) - clocked_ms;
    own->fault_ms += share * segment->fault_ms;
    own->faults += share * segment->faults;
    own->disk_faults += share * segment->disk_faults;
    adder->ready_ms += ready_ms;
    collect_samples(adder, NULL, from_ns, to_ns);
}

/* Adds what the driver's threads did meanwhile, and returns the share that is left. */
static double add_driver_time(struct adder *adder, int64_t from_ns, int64_t to_ns, double ms)
{
    if (!(ms > 0))
        return 1;
    struct fw_driver_time time = fw_driver_time(adder->window, from_ns, to_ns, ms);
    add(adder, time.ready);
    add(adder, time.carried);
    return 1 - (time.ready.ms + time.carried.ms) / ms;
}

static struct fw_piece call_piece(const struct adder *adder, const struct fw_segment *segment)
{
    const struct fw_tracks *tracks = &adder->window->tracks;
    const struct fw_track *track = adder->step.track;
    const struct fw_span *call = segment->call;
    const struct fw_link *link = fw_span_link(&tracks->timeline, call);
    struct fw_piece piece = piece_of(adder, FW_ON_UNKNOWN, 0, call->start_ns, call->end_ns);
    set_doing(&piece, segment->doing);
    piece.zone = segment->zone;
    piece.name = call->name;
    piece.stack = call->stack;
    piece.call_kind = call->kind;
    piece.flags = (call->flags & FW_SPAN_FIRST_USE ? FW_PIECE_FIRST_USE : 0) |
                  (call->flags & FW_SPAN_LOST ? FW_PIECE_LOST : 0);
    piece.waker = piece.resource == FW_ON_THREAD ? fw_waker_of(tracks, call) + 1 : 0;
    piece.peer = link && piece.descriptor ? link->name : 0;
    if (fw_is_brief(call))
        return piece;
    size_t first = fw_seek_sample(track, call->start_ns), end = fw_seek_sample(track, call->end_ns);
    piece.inner = first < end ? track->samples.items[first + (end - first) / 2]->stack : 0;
    /* Where the call has no stack of its own, a sample inside it or a zone around it has one. */
    struct fw_signs *signs = &adder->window->signs;
    if (!fw_own_frame(signs, piece.stack) && fw_own_frame(signs, piece.inner))
        piece.stack = piece.inner;
    else if (!piece.stack && segment->zone)
        piece.stack = segment->zone->stack;
    return piece;
}

static void add_work(struct adder *adder, const struct fw_segment *segment, struct fw_piece piece)
{
    const struct fw_span *draw = piece.work == FW_WORK_API || piece.resource != FW_ON_CPU
                                     ? fw_held_back_draw(adder->window, segment)
                                     : NULL;
    if (draw)
        fw_defer_to(adder->window, &piece, draw);

    add(adder, piece);
}

/* A wait's time after it was over. A sleep that ends late shows it even where the scheduler does
 * not, as under a hypervisor. */
static double late_ms(const struct adder *adder, const struct fw_segment *segment, int64_t from_ns,
                      int64_t to_ns)
{
    const struct fw_span *call = segment->call;
    const struct fw_link *link = fw_span_link(&adder->window->tracks.timeline, call);
    bool due = link && link->time_ns >= call->start_ns && link->time_ns <= call->end_ns &&
               (segment->doing.resource == FW_ON_TIMER ||
                (segment->doing.resource == FW_ON_THREAD && !(segment->clocked_ms > 0)));
    int64_t over_ns = due ? link->time_ns : segment->end_ns - (int64_t)(1e6 * segment->ready_ms);
    return fw_ms(fw_overlap_ns(over_ns, segment->end_ns, from_ns, to_ns));
}

static void add_call(struct adder *adder, const struct fw_segment *segment, int64_t from_ns,
                     int64_t to_ns, double share)
{
    const struct fw_capture *capture = adder->window->tracks.capture;
    struct fw_piece piece = call_piece(adder, segment);
    bool works = fw_resource_works(piece.resource);
    double ms = fw_ms(to_ns - from_ns);
    double ready_ms = fmin(ms, works || segment->run_ms > segment->ready_ms / 4
                                   ? share * segment->ready_ms
                                   : late_ms(adder, segment, from_ns, to_ns));
    if (piece.resource == FW_ON_TIMER) {
        struct fw_piece late = piece;
        late.resource = FW_ON_READY;
        late.flags |= FW_PIECE_OVERSLEPT;
        late.ms = ready_ms = late_ms(adder, segment, from_ns, to_ns);
        add(adder, late);
    } else {
        adder->ready_ms += ready_ms;
    }
    piece.ms = ms - ready_ms;
    collect_samples(adder, segment->call, from_ns, to_ns);

    /* Once the GPU is done, a call that has another purpose gets on with it. */
    if (piece.resource == FW_ON_GPU_WAIT && piece.work && adder->window->tracks.queues.count)
        piece.resource = FW_ON_CPU;
    /* With no clock, a long call of the driver's may as well have waited for the GPU. */
    if (piece.resource == FW_ON_CPU && piece.call_kind == FW_CALL_DRAW &&
        piece.work == FW_WORK_API && !(segment->clocked_ms > 0) &&
        segment->call->cpu_us == FW_UNKNOWN_US && !(capture->detail & FW_HAS_SAMPLES))
        piece.flags |= FW_PIECE_UNCLOCKED;
    bool in_driver = piece.resource == FW_ON_CPU
                         ? piece.work == FW_WORK_API && !fw_is_brief(segment->call)
                         : fw_resource_is_graphics(piece.resource);
    if (!in_driver) {
        add(adder, piece);
        return;
    }
    struct fw_piece asleep = piece;
    asleep.ms = fmin(piece.ms, share * fw_asleep_ms(&adder->window->tracks, segment));
    piece.ms -= asleep.ms;
    add_work(adder, segment, piece);
    if (asleep.resource == FW_ON_CPU) {
        bool graphics = capture->facts[FW_FACT_API] || capture->detail & FW_HAS_GPU_SPANS;
        set_doing(&asleep, (struct fw_doing){graphics ? FW_ON_DISPLAY : FW_ON_UNKNOWN});
    }
    asleep.ms *= add_driver_time(adder, from_ns, to_ns, asleep.ms);
    add(adder, asleep);
}

static void cover(struct adder *adder, double frames)
{
    *fw_map_slot(&adder->account->frames_covered, adder->pool) +=
        (int64_t)(1e6 * adder->step.weight * fmin(frames, 1e6));
}

static void add_thread(struct adder *adder, int64_t from_ns, int64_t to_ns)
{
    const struct fw_tracks *tracks = &adder->window->tracks;
    const struct fw_track *track = adder->step.track;
    for (size_t i = FW_SEEK(track->segments, from_ns);
         i < track->segments.count && track->segments.items[i].start_ns < to_ns; i++) {
        const struct fw_segment *segment = &track->segments.items[i];
        int64_t start_ns = fw_max_i64(segment->start_ns, from_ns);
        int64_t end_ns = fw_min_i64(segment->end_ns, to_ns);
        double share = fmin(1, (double)(end_ns - start_ns) /
                                   (double)fw_live_ns(tracks, segment->start_ns, segment->end_ns));
        (segment->call ? add_call : add_own_time)(adder, segment, start_ns, end_ns, share);
    }
    const struct fw_frames *frames = &tracks->capture->frames;
    size_t frame = fw_frames_at(frames, from_ns + 1);
    for (; frame < frames->count && frames->start_ns[frame] < to_ns; frame++) {
        /* Other threads keep their own pace through a long frame. */
        int64_t whole_ns = fw_min_i64(frames->duration_ns[frame],
                                      adder->step.via ? adder->window->period_ns : INT64_MAX);
        int64_t part_ns =
            fw_overlap_ns(frames->start_ns[frame], fw_frame_end_ns(frames, frame), from_ns, to_ns);
        if (whole_ns > 0)
            cover(adder, fmin(1, (double)part_ns / (double)whole_ns));
    }
}

static void add_job(struct adder *adder, const struct fw_job *job, int64_t from_ns, int64_t to_ns,
                    double share)
{
    const struct fw_track *queue = adder->step.track;
    const struct fw_frames *frames = &adder->window->tracks.capture->frames;
    int64_t submit_ns = job->submission->submit_ns;
    for (size_t i = FW_SEEK(queue->segments, from_ns);
         i < queue->segments.count && queue->segments.items[i].start_ns < to_ns; i++) {
        const struct fw_segment *segment = &queue->segments.items[i];
        struct fw_piece piece = piece_of(
            adder, FW_ON_GPU,
            share * fw_ms(fw_overlap_ns(segment->start_ns, segment->end_ns, from_ns, to_ns)),
            submit_ns - 1, job->end_ns);
        piece.zone = segment->zone;
        bool bounded = job->submission->flags & FW_GPU_MAY_IDLE &&
                       job->submission->submit_ns <= job->submission->start_ns;
        piece.flags = submit_ns == job->submission->start_ns && !bounded ? FW_PIECE_ANY_FRAME : 0;
        piece.basis = bounded ? FW_BY_TIMING : FW_MEASURED;
        add(adder, piece);
    }
    size_t frame = fw_frames_at(frames, submit_ns);
    double busy_ms =
        frame == FW_NO_FRAME ? NAN : fw_frame_value(frames, FW_COLUMN_GPU_BUSY_MS, frame);
    /* The column holds all the queues' work. */
    if (busy_ms > 0 && adder->window->tracks.queues.count > 1)
        busy_ms = fw_ms(fw_submitted_ns(&adder->window->tracks, queue, frame));
    if (busy_ms > 0)
        cover(adder, fw_ms(to_ns - from_ns) / busy_ms);
}

static void add_queue(struct adder *adder, int64_t from_ns, int64_t to_ns)
{
    const struct fw_track *queue = adder->step.track;
    double share = add_driver_time(adder, from_ns, to_ns, fw_ms(to_ns - from_ns));
    for (size_t i = FW_SEEK(queue->jobs, from_ns); from_ns < to_ns; i++) {
        const struct fw_job *job = i < queue->jobs.count ? &queue->jobs.items[i] : NULL;
        int64_t start_ns = job ? fw_min_i64(fw_max_i64(job->start_ns, from_ns), to_ns) : to_ns;
        bool awaits_display =
            start_ns - from_ns > start_latency_ns && !(job && fw_is_kernel(job->submission));
        add(adder, piece_of(adder, awaits_display ? FW_ON_DISPLAY : FW_ON_GPU_WAIT,
                            share * fw_ms(start_ns - from_ns), from_ns, start_ns));
        from_ns = job ? fw_min_i64(job->end_ns, to_ns) : to_ns;
        if (start_ns < from_ns)
            add_job(adder, job, start_ns, from_ns, share);
    }
}

/* A stop costs a sleeping thread nothing until its sleep is due to end. */
static int64_t felt_from_ns(const struct fw_tracks *tracks, const struct fw_track *track,
                            const struct fw_interruption *stop)
{
    size_t at = FW_SEEK(track->segments, stop->start_ns);
    const struct fw_segment *segment =
        at < track->segments.count ? &track->segments.items[at] : NULL;
    const struct fw_link *due = segment && segment->doing.resource == FW_ON_TIMER
                                    ? fw_span_link(&tracks->timeline, segment->call)
                                    : NULL;
    return due && due->time_ns > stop->start_ns
               ? fw_min_i64(fw_min_i64(due->time_ns, segment->end_ns), stop->end_ns)
               : stop->start_ns;
}

void fw_add_step(struct fw_window *window, struct fw_account *account, struct fw_step step)
{
    static const uint16_t stop_flags[] = {
        [FW_INTERRUPTION_MACHINE] = FW_PIECE_MACHINE, [FW_INTERRUPTION_SENSORS] = FW_PIECE_SENSORS};
    struct fw_tracks *tracks = &window->tracks;
    struct adder adder = {window, account, step,
                          fw_pool_of(window, fw_track_segments(tracks, step.track))};
    int64_t from_ns = step.from_ns;
    for (size_t i = FW_SEEK(tracks->stops, from_ns); from_ns < step.to_ns; i++) {
        const struct fw_interruption *stop =
            i < tracks->stops.count ? &tracks->stops.items[i] : NULL;
        int64_t to_ns =
            stop ? fw_min_i64(fw_max_i64(felt_from_ns(tracks, step.track, stop), from_ns),
                              step.to_ns)
                 : step.to_ns;
        if (to_ns > from_ns)
            (step.track->thread == FW_NO_THREAD ? add_queue : add_thread)(&adder, from_ns, to_ns);
        if (!stop)
            break;
        from_ns = fw_min_i64(stop->end_ns, step.to_ns);
        struct fw_piece stopped =
            piece_of(&adder, FW_ON_STOPPED, fw_ms(from_ns - to_ns), stop->start_ns, stop->end_ns);
        stopped.flags = stop->kind < FW_COUNT_OF(stop_flags) ? stop_flags[stop->kind] : 0;
        add(&adder, stopped);
    }
    flush_own_time(&adder);
    add(&adder, piece_of(&adder, FW_ON_READY, adder.ready_ms, step.from_ns, step.to_ns));
    FW_RELEASE(adder.own.samples);
    FW_RELEASE(adder.own.in_short_calls);
}
