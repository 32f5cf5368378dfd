/* survey.c: the usual account, from frames that are spread evenly over play. */
#include "analyze/account/builder.h"

#include "analyze/account/gpu_edges.h"
#include "analyze/account/segments.h"
#include "analyze/account/stages.h"
#include "analyze/frames/pacing.h"
#include "analyze/frames/readings.h"
#include "knowledge/scripts.h"

enum {
    /* Enough for a function with a twentieth of the time to have dozens of samples. */
    most_windows = 12,
    window_frames = 50,
    most_frames_queued = 4,
};

struct surveyor {
    struct fw_accounts *accounts;
    const struct fw_capture *capture;
    struct fw_survey survey;
    struct fw_account account;
    struct fw_map cost_index, stack_us; /* The second is by cost and stack. */
    double sampled_ms, unsampled_ms;    /* Of the program's own code. */
    double polling_ms;                  /* In spins that lead to no other thread. */
    double gpu_ms, queue_ms, gpu_frames_ms;
    struct fw_map stages;
    size_t outdated; /* How many frames were seen before the last stage was found. */
};

static void add_cost(struct surveyor *surveyor, const struct fw_piece *piece)
{
    struct fw_signs *signs = &surveyor->accounts->window.signs;
    fw_stack own = fw_own_frame(signs, piece->stack);
    const struct fw_stack_frame *frame = fw_stack_top(&surveyor->capture->stacks, own);
    bool own_code = piece->resource == FW_ON_CPU && !piece->name;
    struct fw_cost cost = {.name = piece->name,
                           .peer = piece->peer,
                           .stack = piece->stack,
                           .thread = piece->thread,
                           .resource = piece->resource,
                           .descriptor = piece->descriptor,
                           .listens = piece->listens,
                           .call_kind = piece->call_kind,
                           .chore = (uint8_t)fw_chore_of_work(piece->work),
                           .is_function = own_code && frame,
                           .watches_clock = piece->flags & FW_PIECE_WATCHES_CLOCK};
    if (cost.is_function) {
        cost.name = frame->function;
    } else if ((own_code || surveyor->survey.has_totals) && piece->zone && !piece->zone->is_frame &&
               !(surveyor->capture->detail & FW_HAS_SAMPLES)) {
        cost.name = fw_capture_plain_name(surveyor->capture, piece->zone->name);
        cost.stack = piece->zone->stack;
    }
    if (own_code)
        *(piece->flags & FW_PIECE_SAMPLED ? &surveyor->sampled_ms : &surveyor->unsampled_ms) +=
            piece->ms;
    if (!cost.name && !(piece->flags & FW_PIECE_ON_DRIVER && piece->resource == FW_ON_CPU))
        return;
    /* A helper that several functions share costs each of them something else. */
    const struct fw_stack_frame *caller =
        frame ? fw_stack_top(&surveyor->capture->stacks, fw_own_frame(signs, frame->caller)) : NULL;
    uint64_t key = fw_hash_mix(
        fw_hash_mix(fw_pair_key(cost.resource, cost.name), frame ? fw_function_key(frame) : 0),
        caller && cost.is_function ? caller->function : 0);
    key = cost.chore == FW_CHORE_COLLECT ? cost.chore : key;
    int64_t *index = fw_map_slot(&surveyor->cost_index, key);
    if (!*index) {
        FW_PUSH(surveyor->survey.costs, cost);
        *index = (int64_t)surveyor->survey.costs.count;
    }
    struct fw_cost *known = &surveyor->survey.costs.items[*index - 1];
    known->ms += piece->ms;
    known->watches_clock |= cost.watches_clock;
    int64_t us = *fw_map_slot(&surveyor->stack_us, fw_hash_mix(key, cost.stack)) +=
        (int64_t)(1e3 * piece->ms);
    if (us > fw_map_get(&surveyor->stack_us, fw_hash_mix(key, known->stack), 0))
        known->stack = cost.stack;
}

static enum fw_holder holder_of(const struct fw_piece *piece)
{
    switch (piece->resource) {
    case FW_ON_TIMER:
        return FW_HOLDER_TIMER;
    case FW_ON_READY:
        return piece->flags & FW_PIECE_OVERSLEPT ? FW_HOLDER_TIMER : FW_HOLDER_COUNT;
    case FW_ON_DISPLAY:
    case FW_ON_SOFTWARE_PRESENT:
    case FW_ON_GPU_WAIT:
        return FW_HOLDER_DISPLAY;
    case FW_ON_PROCESS:
        /* A compositor says when to draw. Any other process that takes its time is no clock. */
        if (piece->descriptor == FW_DESCRIPTOR_WINDOW_SYSTEM)
            return FW_HOLDER_DISPLAY;
        return piece->descriptor ? FW_HOLDER_COUNT : FW_HOLDER_EVENT;
    case FW_ON_THREAD:
        return FW_HOLDER_EVENT;
    case FW_ON_CPU:
    case FW_ON_PROGRAM:
    case FW_ON_UNKNOWN:
        return piece->name && !(piece->flags & FW_PIECE_SPINS) ? FW_HOLDER_COUNT : FW_HOLDER_SPIN;
    default:
        return FW_HOLDER_COUNT;
    }
}

/* A limiter's time is all that lies outside calls, up to the end of the longest such stretch. */
static int64_t own_time_end_ns(struct fw_window *window, size_t frame)
{
    const struct fw_frames *frames = &window->tracks.capture->frames;
    const struct fw_track *track =
        fw_track_of(&window->tracks, fw_presenting_thread(&window->tracks, frame));
    int64_t from_ns = frames->start_ns[frame], to_ns = fw_frame_end_ns(frames, frame);
    int64_t end_ns = to_ns, longest_ns = 0, run_ns = 0;
    for (size_t i = track ? FW_SEEK(track->segments, from_ns) : 0;
         track && i < track->segments.count && track->segments.items[i].start_ns < to_ns; i++) {
        const struct fw_segment *segment = &track->segments.items[i];
        bool ends =
            segment->call && !(fw_name_signs(&window->signs, segment->call->name) & FW_SIGN_POLLS);
        run_ns =
            ends ? 0 : run_ns + fw_overlap_ns(segment->start_ns, segment->end_ns, from_ns, to_ns);
        if (run_ns > longest_ns) {
            longest_ns = run_ns;
            end_ns = fw_min_i64(segment->end_ns, to_ns);
        }
    }
    return end_ns;
}

static bool was_followed(const struct fw_account *account, const struct fw_piece *piece)
{
    FW_EACH (link, account->links)
        if (link->thread == piece->thread && link->name == piece->name &&
            link->end_ns == piece->end_ns)
            return true;
    return false;
}

static void add_holds(struct surveyor *surveyor, struct fw_usual_frame *frame)
{
    double longest_ms[FW_HOLDER_COUNT] = {0};
    FW_EACH (piece, surveyor->account.pieces) {
        enum fw_holder holder = holder_of(piece);
        if (holder == FW_HOLDER_COUNT ||
            (piece->resource == FW_ON_THREAD && was_followed(&surveyor->account, piece)))
            continue;
        frame->holds[holder].ms += piece->ms;
        /* Of a loop of short sleeps, the last is the one that was timed. */
        if (piece->ms > longest_ms[holder] / 2 &&
            (piece->ms > 2 * longest_ms[holder] || piece->end_ns > frame->holds[holder].end_ns)) {
            longest_ms[holder] = fmax(longest_ms[holder], piece->ms);
            frame->holds[holder].end_ns = piece->end_ns;
            frame->holds[holder].elsewhere |= piece->via && holder != FW_HOLDER_SPIN;
        }
        frame->holds[holder].elsewhere |= piece->via && piece->flags & FW_PIECE_WATCHES_CLOCK;
    }
    frame->holds[FW_HOLDER_SPIN].end_ns =
        surveyor->accounts->has_timeline && surveyor->capture->detail & FW_HAS_SAMPLES
            ? own_time_end_ns(&surveyor->accounts->window, frame->index)
            : fw_frame_end_ns(&surveyor->capture->frames, frame->index);
}

/* Queues work side by side, so only the busiest can hold frames up. */
static double busiest_queue_ms(const struct fw_tracks *tracks, size_t frame, double all_ms)
{
    int64_t most_ns = 0;
    FW_EACH (queue, tracks->queues)
        most_ns = fw_max_i64(most_ns, fw_submitted_ns(tracks, queue, frame));
    return most_ns && fw_ms(most_ns) < all_ms ? fw_ms(most_ns) : all_ms;
}

/* A spike of GPU work shows only once the queue has filled, so its own frame looks typical. */
static bool submits_a_stutter(const struct fw_frames *frames, const struct fw_usual_frame *frame)
{
    for (size_t i = frame->index + 1; fw_stands_out(frame->gpu_ms, frame->ms) &&
                                      i <= frame->index + most_frames_queued && i < frames->count;
         i++)
        if (!fw_is_typical(frames, i, fw_expected_ms(frames, i)))
            return true;
    return false;
}

static void add_typical(struct surveyor *surveyor, const struct fw_usual_frame *frame)
{
    struct fw_survey *survey = &surveyor->survey;
    survey->typical++;
    survey->frame_ms += frame->ms;
    FW_EACH (piece, surveyor->account.pieces) {
        survey->ms[piece->resource] += piece->ms;
        survey->unclocked_ms += piece->flags & FW_PIECE_UNCLOCKED ? piece->ms : 0;
        bool in_zone = piece->zone && !piece->zone->is_frame;
        survey->bare_ms += piece->flags & FW_PIECE_UNCLOCKED && !in_zone ? piece->ms : 0;
        survey->clock_ms += piece->flags & FW_PIECE_WATCHES_CLOCK ? piece->ms : 0;
        surveyor->polling_ms +=
            piece->flags & FW_PIECE_SPINS && !(piece->flags & FW_PIECE_WATCHES_CLOCK) ? piece->ms
                                                                                      : 0;
        survey->guessed_ms += piece->basis ? piece->ms : 0;
        survey->present_ms += fw_call_presents(piece->call_kind) ? piece->ms : 0;
        add_cost(surveyor, piece);
        if (survey->has_totals && piece->thread < FW_MOST_STAGES)
            survey->stage_path_ms[piece->thread] += piece->ms;
    }
    for (uint32_t thread = 0; survey->has_totals && thread < FW_MOST_STAGES; thread++)
        survey->stage_ms[thread] += fw_stage_work_ms(surveyor->capture, frame->index, thread);
    FW_EACH (link, surveyor->account.links) {
        survey->spin_ms += link->spins && !link->outer ? link->held_ms : 0;
        survey->present_ms += fw_call_presents(link->call_kind) ? link->held_ms : 0;
    }
    double gpu_ms = fw_frame_value(&surveyor->capture->frames, FW_COLUMN_GPU_BUSY_MS, frame->index);
    if (isnan(gpu_ms) || submits_a_stutter(&surveyor->capture->frames, frame))
        return;
    surveyor->gpu_ms += gpu_ms;
    surveyor->queue_ms += frame->gpu_ms;
    surveyor->gpu_frames_ms += frame->ms;
}

static void add_frame(struct surveyor *surveyor, size_t index)
{
    const struct fw_frames *frames = &surveyor->capture->frames;
    double expected_ms = fw_expected_ms(frames, index);
    struct fw_usual_frame frame = {index, fw_is_typical(frames, index, expected_ms),
                                   fw_ms(frames->duration_ns[index]),
                                   fw_frame_value(frames, FW_COLUMN_GPU_BUSY_MS, index)};
    struct fw_account *account = &surveyor->account;
    account->pieces.count = account->links.count = 0;
    surveyor->accounts->columns.expected_ms = expected_ms;
    fw_add_account(surveyor->accounts, account, index, 1);
    add_holds(surveyor, &frame);
    if (surveyor->accounts->window.tracks.queues.count > 1)
        frame.gpu_ms = busiest_queue_ms(&surveyor->accounts->window.tracks, index, frame.gpu_ms);
    FW_EACH (link, account->links)
        if (link->drains) {
            frame.drain_ms += link->held_ms;
            *fw_map_slot(&surveyor->survey.drain_us, link->place) += (int64_t)(1e3 * link->held_ms);
        }
    /* Where the column is missing, the work that was waited for is known at least. */
    frame.gpu_ms = isnan(frame.gpu_ms) && frame.drain_ms > 0 ? frame.drain_ms : frame.gpu_ms;
    FW_EACH (piece, account->pieces)
        frame.copy_ms += piece->resource == FW_ON_SOFTWARE_PRESENT ? piece->ms : 0;
    if (frame.typical)
        add_typical(surveyor, &frame);
    FW_PUSH(surveyor->survey.frames, frame);
}

/* What else would hold frames up, if they no longer drained the GPU. */
static void add_other_limits(struct surveyor *surveyor, struct fw_usual_frame *frame)
{
    struct fw_window *window = &surveyor->accounts->window;
    const struct fw_frames *frames = &surveyor->capture->frames;
    frame->stage_ms = fw_busiest_stage_ms(window, &surveyor->stages, frame->index);
    frame->sleep_ms = fw_stage_sleep_ms(window, &surveyor->stages, frame->index);
    frame->run_ms = 0;
    FW_EACH (track, window->tracks.threads)
        if (!surveyor->capture->threads.items[track->thread].role)
            frame->run_ms += fw_track_load(track, frames->start_ns[frame->index],
                                           fw_frame_end_ns(frames, frame->index))
                                 .run_ms;
}

static void add_window(struct surveyor *surveyor, struct fw_frame_range range)
{
    struct fw_survey *survey = &surveyor->survey;
    size_t first = survey->frames.count;
    fw_reach_frames(surveyor->accounts, range);
    for (size_t i = 0; i < range.count; i++)
        add_frame(surveyor, range.first + i);
    if (!survey->drain_us.count)
        return;
    if (fw_find_stages(&surveyor->accounts->window, &surveyor->stages))
        surveyor->outdated = first;
    for (size_t i = first; i < survey->frames.count; i++)
        add_other_limits(surveyor, &survey->frames.items[i]);
}

static void update_limits(struct surveyor *surveyor)
{
    struct fw_usual_frame *frames = surveyor->survey.frames.items;
    for (size_t i = 0; i < surveyor->outdated; i++) {
        if (i % window_frames == 0 || frames[i].index != frames[i - 1].index + 1)
            fw_reach_frames(surveyor->accounts,
                            (struct fw_frame_range){frames[i].index, window_frames});
        add_other_limits(surveyor, &frames[i]);
    }
}

static int costliest_first(const void *left, const void *right)
{
    const struct fw_cost *a = left, *b = right;
    return FW_COMPARE(b->ms, a->ms);
}

static void take_means(struct surveyor *surveyor)
{
    struct fw_survey *survey = &surveyor->survey;
    double count = (double)survey->typical;
    /* Frames that no sample fell in ran the same code as the others. */
    double sampling = surveyor->sampled_ms > 0 && surveyor->unsampled_ms > 0
                          ? 1 + surveyor->unsampled_ms / surveyor->sampled_ms
                          : 1;
    FW_EACH (cost, survey->costs)
        cost->ms *= (cost->is_function ? sampling : 1) / count;
    FW_SORT(survey->costs, costliest_first);
    if (surveyor->gpu_frames_ms > survey->frame_ms / 4 && !surveyor->capture->gpu_profile.present) {
        /* A frame's work may go on in a longer frame that is left out. */
        survey->gpu_share = fmin(1, surveyor->gpu_ms / surveyor->gpu_frames_ms);
        survey->queue_share = fmin(1, surveyor->queue_ms / surveyor->gpu_frames_ms);
    }
    /* A loop that yields until the time is up is seldom caught reading the clock. */
    survey->clock_ms =
        survey->clock_ms > 0 ? (survey->clock_ms + surveyor->polling_ms) * sampling : 0;
    double *sums[] = {&survey->frame_ms, &survey->unclocked_ms, &survey->clock_ms,
                      &survey->spin_ms,  &survey->guessed_ms,   &survey->present_ms,
                      &survey->bare_ms};
    for (size_t i = 0; i < FW_COUNT_OF(sums); i++)
        *sums[i] /= count;
    for (int thread = 0; thread < FW_MOST_STAGES; thread++) {
        survey->stage_ms[thread] /= count;
        survey->stage_path_ms[thread] /= count;
    }
    for (int resource = 0; resource < FW_RESOURCE_COUNT; resource++)
        survey->ms[resource] = fmax(0, survey->ms[resource] / count);
}

struct fw_survey fw_survey_frames(struct fw_accounts *accounts)
{
    const struct fw_capture *capture = accounts->analysis->capture;
    const struct fw_frames *frames = &capture->frames;
    struct fw_frame_range play = accounts->play;
    struct surveyor surveyor = {
        accounts,
        capture,
        {.gpu_share = play.count ? fw_gpu_share(capture, play.first, play.count) : NAN,
         .has_timeline = accounts->has_timeline,
         .has_totals = accounts->columns.subsystems,
         .wants_each_refresh =
             fw_asks_for_vsync(capture) &&
             !(fw_name_signs(&accounts->window.signs, capture->facts[FW_FACT_PRESENT_MODE]) &
               FW_SIGN_SKIPS_REFRESHES),
         .rhythm = accounts->rhythm}};
    surveyor.survey.queue_share = surveyor.survey.gpu_share;
    if (!play.count)
        return surveyor.survey;
    accounts->window.tracks.kept_zones = NULL;
    accounts->columns.averaged = true;
    /* Evenly in time, not over the frames: a menu at 2,000 fps must not outvote the game. */
    int64_t start_ns = frames->start_ns[play.first];
    int64_t step_ns = (fw_frame_end_ns(frames, frames->count - 1) - start_ns) / most_windows + 1;
    bool has_usual = fw_detailed_frames(capture, play.first, true).count;
    for (size_t next = play.first, window = 0; window < most_windows && next < frames->count;
         window++) {
        size_t first = fw_frames_at(frames, start_ns + (int64_t)window * step_ns + 1);
        first = first == FW_NO_FRAME || first < next ? next : first;
        struct fw_frame_range range = fw_detailed_frames(capture, first, has_usual);
        range.count = range.count < window_frames ? range.count : window_frames;
        next = range.first + range.count;
        if (range.count)
            add_window(&surveyor, range);
    }
    update_limits(&surveyor);
    if (surveyor.survey.frame_ms > 0)
        take_means(&surveyor);
    else
        surveyor.survey.typical = 0;
    fw_account_release(&surveyor.account);
    fw_map_release(&surveyor.cost_index);
    fw_map_release(&surveyor.stack_us);
    fw_map_release(&surveyor.stages);
    return surveyor.survey;
}

void fw_survey_release(struct fw_survey *survey)
{
    FW_RELEASE(survey->frames);
    FW_RELEASE(survey->costs);
    fw_map_release(&survey->drain_us);
}
