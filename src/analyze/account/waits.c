#include "analyze/account/waits.h"

#include "analyze/account/segments.h"

/* Waits or jobs closer together than this are one, as in a loop around a time limit. */
static const int64_t same_ns = 200 * FW_NS_PER_US;
/* A loop may sleep a millisecond between polls of the GPU; looking once a frame is no loop. */
static const int64_t poll_gap_ns = 2 * FW_NS_PER_MS;
/* A shorter gap between two zones is the thread's own bookkeeping. */
static const int64_t least_idle_ns = FW_NS_PER_MS;
enum {
    fewest_polls = 3,
    loop_lines = 2, /* A tight loop's samples fall within this many lines of each other. */
};

struct lister {
    struct fw_tracks *tracks;
    struct fw_track *track;
    bool traces_waits;
    bool sampling; /* The last wait is a run of samples that may go on. */
};

uint32_t fw_waker_of(const struct fw_tracks *tracks, const struct fw_span *call)
{
    const struct fw_link *link = call ? fw_span_link(&tracks->timeline, call) : NULL;
    return link && link->thread < tracks->capture->threads.count ? link->thread : FW_NO_THREAD;
}

double fw_asleep_ms(const struct fw_tracks *tracks, const struct fw_segment *segment)
{
    const struct fw_span *call = segment->call;
    double live_ms = fw_ms(fw_live_ns(tracks, segment->start_ns, segment->end_ns));
    if (segment->polls)
        return fmax(0, live_ms - segment->ready_ms);
    if (segment->clocked_ms > 0)
        return fmax(0, live_ms - segment->run_ms - segment->ready_ms);
    if (call->cpu_us != FW_UNKNOWN_US)
        return live_ms * fmax(0, 1 - call->cpu_us / 1e3 / fw_ms(call->end_ns - call->start_ns));
    return segment->doing.resource == FW_ON_CPU ? 0 : live_ms;
}

static struct fw_wait *last_wait(const struct lister *lister)
{
    const struct fw_track *track = lister->track;
    return track->waits.count ? &track->waits.items[track->waits.count - 1] : NULL;
}

static bool polls_gpu(const struct fw_wait *wait)
{
    return wait->call && wait->call->kind == FW_CALL_POLL &&
           !(wait->call->flags & FW_SPAN_POLL_LOOP);
}

/* Too few make no loop, unless one span stands for the whole of it. */
static void push(struct lister *lister, struct fw_wait wait)
{
    const struct fw_wait *last = last_wait(lister);
    if (last && polls_gpu(last) && last->count < fewest_polls &&
        last->call->end_ns - last->call->start_ns < least_idle_ns)
        lister->track->waits.count--;
    last = last_wait(lister);
    wait.start_ns = fw_max_i64(wait.start_ns, last ? last->end_ns : INT64_MIN);
    if (wait.end_ns > wait.start_ns)
        FW_PUSH(lister->track->waits, wait);
}

static bool goes_on(const struct lister *lister, const struct fw_wait *last,
                    const struct fw_wait *wait)
{
    const struct fw_capture *capture = lister->tracks->capture;
    int64_t gap_ns = wait->start_ns - last->end_ns;
    if (lister->track->thread == capture->frame_thread && last->call != wait->call &&
        fw_frames_at(&capture->frames, last->end_ns) !=
            fw_frames_at(&capture->frames, wait->end_ns))
        return false;
    if (last->call == wait->call || (last->type == FW_WAIT_SPIN && wait->type == FW_WAIT_SPIN))
        return last->call == wait->call || lister->sampling;
    /* It spins for a while before it sleeps. */
    if (last->type == FW_WAIT_SPIN && fw_waker_of(lister->tracks, wait->call) != FW_NO_THREAD)
        return lister->sampling && gap_ns < same_ns &&
               fw_own_frame(lister->tracks->signs, last->stack) ==
                   fw_own_frame(lister->tracks->signs, wait->stack);
    if (polls_gpu(last))
        return gap_ns <= poll_gap_ns && wait->name == last->name;
    uint32_t holder = fw_waker_of(lister->tracks, last->call);
    return last->type == FW_WAIT_CALL && wait->name == last->name &&
           (wait->stack == last->stack || !wait->stack || !last->stack) &&
           (last->doing.resource == FW_ON_THREAD || last->doing.resource == FW_ON_TIMER) &&
           (holder == FW_NO_THREAD || (last->call->flags & FW_SPAN_TIMED_OUT &&
                                       holder == fw_waker_of(lister->tracks, wait->call))) &&
           gap_ns <
               fw_max_i64(same_ns, fw_min_i64(least_idle_ns, (wait->end_ns - wait->start_ns) / 2));
}

static void add_call(struct lister *lister, const struct fw_segment *segment)
{
    const struct fw_span *call = segment->call;
    struct fw_wait wait = {segment->start_ns, segment->end_ns,    0,           call,
                           segment->doing,    .name = call->name, call->stack, .count = 1};
    struct fw_wait *last = last_wait(lister);
    if (fw_resource_works(wait.doing.resource)) {
        /* A driver waits for the GPU in any call, and the kernel for another thread's mapping. */
        if (wait.doing.resource == FW_ON_FILE || fw_is_brief(call) ||
            fw_chore_of_work(wait.doing.work) ||
            fw_asleep_ms(lister->tracks, segment) < fw_segment_ms(segment) / 2) {
            lister->sampling &= fw_is_brief(call);
            return;
        }
    } else if (wait.doing.resource == FW_ON_UNKNOWN ||
               (wait.doing.resource == FW_ON_TIMER && last && polls_gpu(last) &&
                wait.end_ns - last->end_ns <= poll_gap_ns)) {
        return;
    } else if (fw_name_signs(lister->tracks->signs, call->name) & FW_SIGN_POLLS) {
        wait.type = FW_WAIT_SPIN;
    }
    if (last && goes_on(lister, last, &wait)) {
        wait.slack_ns = wait.doing.resource == FW_ON_TIMER ? wait.end_ns - last->end_ns : 0;
        wait.count = last->count + (last->call != call);
        wait.start_ns = last->start_ns;
        wait.stack = wait.stack ? wait.stack : last->stack;
        *last = wait;
    } else {
        push(lister, wait);
    }
    lister->sampling = wait.type == FW_WAIT_SPIN;
}

static bool in_one_loop(const struct fw_capture *capture, fw_stack a, fw_stack b)
{
    const struct fw_stack_frame *first = fw_stack_top(&capture->stacks, a);
    const struct fw_stack_frame *second = fw_stack_top(&capture->stacks, b);
    return first && second && first->function == second->function &&
           llabs((int64_t)first->line - second->line) <= loop_lines;
}

/* False if it is work. `spin` is the one that the thread was in at its last sample, or NULL. */
static bool sample_waits(struct fw_signs *signs, const struct fw_sample *sample,
                         const struct fw_wait *spin, struct fw_wait *wait)
{
    const struct fw_capture *capture = signs->analysis->capture;
    fw_stack own = fw_own_frame(signs, sample->stack);
    const struct fw_stack_frame *frame = fw_stack_top(&capture->stacks, own);
    *wait = (struct fw_wait){.name = sample->call || !frame ? sample->call : frame->function,
                             .stack = sample->stack,
                             .doing.resource = FW_ON_THREAD,
                             .type = FW_WAIT_SPIN,
                             .count = 1};
    if (sample->state != FW_SAMPLE_RUNNING && !fw_sample_spins(signs, sample)) {
        enum fw_call_kind kind = fw_name_kind(signs, sample->call);
        wait->type = FW_WAIT_BLOCKED;
        return kind == FW_CALL_WAIT || kind == FW_CALL_LOCK || kind == FW_CALL_MEMORY ||
               sample->flags & FW_SAMPLE_ADDRESS_SPACE;
    }
    /* A spin is also caught between its polls. */
    return fw_sample_spins(signs, sample) || fw_stack_signs(signs, sample->stack) & FW_SIGN_WAITS ||
           (spin && own == sample->stack && !sample->call &&
            in_one_loop(capture, fw_own_frame(signs, spin->stack), own));
}

/* The start of the thread's next call, or `limit_ns` if that comes first. */
static int64_t next_call_ns(const struct fw_track *track, const struct fw_segment *segment,
                            int64_t limit_ns)
{
    const struct fw_segment *last = &track->segments.items[track->segments.count - 1];
    while (segment < last && segment->end_ns < limit_ns && !segment[1].call &&
           segment[1].zone == segment->zone)
        segment++;
    return fw_min_i64(segment->end_ns, limit_ns);
}

/* A run of samples lasts until the next thing that is known of the thread. */
static void add_samples(struct lister *lister, const struct fw_segment *segment)
{
    const struct fw_track *track = lister->track;
    for (size_t i = fw_seek_sample(track, segment->start_ns);
         i < track->samples.count && track->samples.items[i]->time_ns <= segment->end_ns; i++) {
        const struct fw_sample *sample = track->samples.items[i];
        struct fw_wait wait, *last = lister->sampling ? last_wait(lister) : NULL;
        lister->sampling = sample_waits(lister->tracks->signs, sample,
                                        last && last->type == FW_WAIT_SPIN ? last : NULL, &wait);
        if (!lister->sampling)
            continue;
        int64_t next_ns =
            i + 1 < track->samples.count ? track->samples.items[i + 1]->time_ns : INT64_MAX;
        wait.start_ns = fw_max_i64(sample->time_ns - sample->weight_ns, segment->start_ns);
        wait.end_ns = next_call_ns(track, segment, next_ns - 1);
        wait.slack_ns = wait.end_ns - sample->time_ns;
        if (last && last->type == wait.type) {
            last->end_ns = fw_max_i64(last->end_ns, wait.end_ns);
            last->slack_ns = wait.slack_ns;
            last->count++;
        } else {
            push(lister, wait);
        }
    }
}

static bool has_samples(const struct fw_track *track, const struct fw_segment *segment)
{
    return fw_seek_sample(track, segment->start_ns) != fw_seek_sample(track, segment->end_ns);
}

static void add_own_time(struct lister *lister, const struct fw_segment *segment)
{
    const struct fw_track *track = lister->track;
    if (has_samples(track, segment)) {
        add_samples(lister, segment);
        return;
    }
    const struct fw_zone *zone = segment->zone && !segment->zone->is_frame ? segment->zone : NULL;
    bool presents = track->thread == lister->tracks->capture->frame_thread;
    struct fw_wait wait = {segment->start_ns, segment->end_ns, .doing.resource = FW_ON_THREAD,
                           .type = presents || zone ? FW_WAIT_PERHAPS : FW_WAIT_IDLE};
    if (segment->end_ns - segment->start_ns < least_idle_ns ||
        segment->run_ms + segment->ready_ms >= fw_segment_ms(segment) / 2)
        return;
    /* Another tool's trace may lack the wait itself. */
    bool may_wait = !zone || track->slices.count ||
                    fw_name_signs(lister->tracks->signs, zone->name) & FW_SIGN_JOBS;
    if (wait.type == FW_WAIT_IDLE || (may_wait && !lister->traces_waits))
        push(lister, wait);
    lister->sampling = false;
}

static bool traces_waits(struct fw_tracks *tracks)
{
    int64_t *known = fw_map_slot(&tracks->notes, 0);
    if (!*known) {
        *known = tracks->capture->names_wakers ? 1 : -1;
        for (size_t i = 0; *known < 0 && i < tracks->timeline.spans.count; i++)
            if (tracks->timeline.spans.items[i].kind == FW_CALL_WAIT ||
                tracks->timeline.spans.items[i].kind == FW_CALL_LOCK)
                *known = 1;
    }
    return *known > 0;
}

struct fw_track *fw_track_waits(struct fw_tracks *tracks, struct fw_track *track)
{
    if (track->has_waits)
        return track;
    track->has_waits = true;
    struct lister lister = {tracks, fw_track_segments(tracks, track), traces_waits(tracks)};
    FW_EACH (segment, track->segments) {
        if (!segment->call) {
            add_own_time(&lister, segment);
            continue;
        }
        add_call(&lister, segment);
        if (fw_is_brief(segment->call) && fw_resource_works(segment->doing.resource) &&
            has_samples(track, segment))
            lister.sampling = false;
    }
    push(&lister, (struct fw_wait){0});
    return track;
}

static void add_work(struct fw_track *track, struct fw_job job)
{
    struct fw_job *last = track->jobs.count ? &track->jobs.items[track->jobs.count - 1] : NULL;
    if (last && job.start_ns - last->end_ns <= same_ns + 2 * job.slack_ns) {
        last->end_ns = fw_max_i64(last->end_ns, job.end_ns);
        last->slack_ns = job.slack_ns;
    } else {
        FW_PUSH(track->jobs, job);
    }
}

static bool is_work(const struct fw_segment *segment)
{
    if (!segment->call)
        return segment->zone || segment->run_ms + segment->ready_ms >= fw_segment_ms(segment) / 2;
    return fw_resource_works(segment->doing.resource) || segment->doing.resource == FW_ON_GPU_WAIT;
}

struct fw_track *fw_track_jobs(struct fw_tracks *tracks, struct fw_track *track)
{
    if (track->has_jobs)
        return track;
    track->has_jobs = true;
    fw_track_segments(tracks, track);
    FW_EACH (segment, track->segments) {
        size_t first = fw_seek_sample(track, segment->start_ns);
        size_t end = fw_seek_sample(track, segment->end_ns), spinning = 0;
        for (size_t i = first; i < end; i++)
            spinning += fw_sample_spins(tracks->signs, track->samples.items[i]);
        if (!spinning && is_work(segment)) {
            add_work(track, (struct fw_job){segment->start_ns, segment->end_ns});
            continue;
        }
        for (size_t i = first; !segment->call && i < end; i++) {
            const struct fw_sample *sample = track->samples.items[i];
            if (sample->state == FW_SAMPLE_RUNNING && !fw_sample_spins(tracks->signs, sample))
                add_work(track, (struct fw_job){sample->time_ns - sample->weight_ns,
                                                sample->time_ns, sample->weight_ns});
        }
    }
    return track;
}

int64_t fw_busy_ns(const struct fw_track *track, int64_t from_ns, int64_t to_ns)
{
    int64_t busy_ns = 0;
    for (size_t i = FW_SEEK(track->jobs, from_ns);
         i < track->jobs.count && track->jobs.items[i].start_ns < to_ns; i++)
        busy_ns += fw_overlap_ns(track->jobs.items[i].start_ns, track->jobs.items[i].end_ns,
                                 from_ns, to_ns);
    return busy_ns;
}
