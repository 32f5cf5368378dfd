#include "analyze/verdict/cap.h"

#include "analyze/verdict/coupling.h"
#include "knowledge/calls.h"
#include "knowledge/rates.h"
#include "support/base/stats.h"

/* A driver's own delays and round trips to the window system take less of a frame. */
static const double least_share = 0.1;
/* A limiter may have only a little left to sleep. */
static const double least_sleep_share = 0.02, least_sleep_ms = 0.5;
/* A software GPU's copy to the window takes less. */
static const double most_copy_share = 0.4;
/* A thread that watches the clock for this much of its time does nothing else. */
static const double mostly_spinning = 0.8;
/* Less variation in the rest of the frame is the clock's own. */
static const double least_spread_ms = 0.005;
/* A display's true rate differs from its stated one by less than this. */
static const double refresh_tolerance = 0.005;
enum {
    fewest_pairs = 16,
    fewest_beats = 80, /* For a beat to be proof by itself. */
};

enum response {
    response_unknown,
    response_fixed,    /* Its length has nothing to do with the rest of the frame. */
    response_makes_up, /* It gets shorter as the rest gets longer. */
};

struct pair {
    double rest_ms, hold_ms;
};

typedef FW_ARRAY(struct pair) pair_list;

static int by_rest(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return FW_COMPARE(a->rest_ms, b->rest_ms);
}

/* Medians of the half with the shorter rests and of the half with the longer give the slope of the
 * hold against the rest: -1 for a limiter, and 0 for a wait of its own length. */
static enum response slope_of(struct pair *pairs, size_t count)
{
    size_t half = count / 2;
    double *values = fw_alloc(count, sizeof *values), hold_ms[2], noise_ms = INFINITY;
    fw_sort(pairs, count, sizeof *pairs, by_rest);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < half; i++)
            values[i] = pairs[side * (count - half) + i].hold_ms;
        hold_ms[side] = fw_median(values, half);
    }
    for (int with_rest = 0; with_rest < 2; with_rest++) {
        for (size_t i = 0; i < count; i++)
            values[i] = pairs[i].hold_ms + with_rest * pairs[i].rest_ms;
        noise_ms = fmin(noise_ms, fw_scatter(values, count));
    }
    free(values);
    double spread_ms = pairs[count - 1 - half / 2].rest_ms - pairs[half / 2].rest_ms;
    if (spread_ms < least_spread_ms)
        return response_unknown;
    /* Two standard errors of a difference of medians, from the median deviation. */
    double slope = (hold_ms[1] - hold_ms[0]) / spread_ms;
    double error = 7.5 * noise_ms / sqrt((double)count) / spread_ms;
    if (slope < -0.6 && slope + error < -0.4)
        return response_makes_up;
    return slope - error > -0.5 ? response_fixed : response_unknown;
}

/* Measured from the end of one hold to the end of the next, wherever in the frame it lies. */
static pair_list pairs_of(const struct fw_survey *survey, enum fw_holder holder)
{
    pair_list pairs = {0};
    for (size_t i = 1; survey->has_timeline && i < survey->frames.count; i++) {
        const struct fw_usual_frame *frame = &survey->frames.items[i], *before = frame - 1;
        if (before->index + 1 != frame->index || !before->typical || !frame->typical ||
            !(before->holds[holder].ms > 0) || !(frame->holds[holder].ms > 0))
            continue;
        double lap_ms = fw_ms(frame->holds[holder].end_ns - before->holds[holder].end_ns);
        FW_PUSH(pairs, (struct pair){lap_ms - frame->holds[holder].ms, frame->holds[holder].ms});
    }
    return pairs;
}

static enum response response_of(const struct fw_survey *survey, enum fw_holder holder)
{
    pair_list pairs = pairs_of(survey, holder);
    enum response response =
        pairs.count < fewest_pairs ? response_unknown : slope_of(pairs.items, pairs.count);
    FW_RELEASE(pairs);
    return response;
}

static bool is_elsewhere(const struct fw_survey *survey, enum fw_holder holder)
{
    size_t elsewhere = 0;
    FW_EACH (frame, survey->frames)
        elsewhere += frame->holds[holder].elsewhere;
    return 3 * elsewhere > survey->frames.count;
}

/* Such a hold may seem to be of a fixed length, though it keeps the beat. */
static bool is_seen_in_part(const struct fw_survey *survey, const struct fw_cap *cap)
{
    if (is_elsewhere(survey, cap->holder))
        return true;
    /* Samples cannot tell a spin's end from the work around it, and the GPU's work takes up a part
     * of a wait for the display. */
    if (cap->holder == FW_HOLDER_SPIN)
        return survey->clock_ms > 0 && survey->clock_ms < mostly_spinning * cap->hold_ms;
    return cap->holder == FW_HOLDER_DISPLAY && !(survey->ms[FW_ON_SOFTWARE_PRESENT] > 0) &&
           survey->ms[FW_ON_GPU] >= least_share * survey->frame_ms;
}

double fw_hold_ms(const struct fw_survey *survey, enum fw_holder holder)
{
    double *values = fw_alloc(survey->typical, sizeof *values);
    size_t count = 0;
    FW_EACH (frame, survey->frames)
        if (frame->typical)
            values[count++] = frame->holds[holder].ms;
    double ms = fw_median(values, count);
    free(values);
    return ms;
}

static double known_refresh_ms(const struct fw_capture *capture)
{
    const char *fact = fw_capture_fact(capture, FW_FACT_REFRESH_NS);
    return fact && fw_asks_for_vsync(capture) ? fmax(0, strtod(fact, NULL) / 1e6) : 0;
}

/* The program asked for vsync, and its frames keep to a refresh. */
static bool keeps_to_the_display(const struct fw_capture *capture, const struct fw_survey *survey)
{
    const struct fw_rhythm *rate = &survey->rhythm;
    double refreshes = 1000 / rate->fps / known_refresh_ms(capture);
    bool matches = known_refresh_ms(capture) > 0
                       ? fabs(refreshes / round(refreshes) - 1) < refresh_tolerance
                       : rate->on_usual && survey->frame_ms * rate->fps < 1050;
    /* A software driver often has no display to wait for, whatever the program asks. */
    return fw_asks_for_vsync(capture) && matches &&
           (rate->self_correcting || !capture->facts[FW_FACT_SOFTWARE_GPU]);
}

/* Work that nearly fills a refresh takes so long to fill the queue after each stutter that only
 * some of the frames are held. */
static bool reaches_the_refresh(const struct fw_capture *capture, const struct fw_survey *survey)
{
    double ms = known_refresh_ms(capture);
    size_t held = 0;
    FW_EACH (frame, survey->frames)
        held += fabs(frame->ms - ms) < 2 * refresh_tolerance * ms;
    return survey->frame_ms < ms && (4 * held > survey->frames.count ||
                                     survey->ms[FW_ON_DISPLAY] > least_share * survey->frame_ms);
}

/* A limiter sleeps. Drivers and toolkits time a wait for an event to the display's refresh, and may
 * turn vsync off to do so. */
static bool timer_may_be_display(const struct fw_capture *capture, const struct fw_survey *survey)
{
    FW_EACH (cost, survey->costs)
        if (cost->resource == FW_ON_TIMER)
            return keeps_to_the_display(capture, survey) ||
                   (cost->call_kind != FW_CALL_SLEEP && survey->rhythm.on_usual &&
                    capture->facts[FW_FACT_API]);
    return false;
}

/* Single frames are as alike as only a clock makes them. */
static bool is_even(const struct fw_survey *survey)
{
    size_t alike = 0;
    FW_EACH (frame, survey->frames)
        alike += fabs(frame->ms * survey->rhythm.fps / 1000 - 1) < refresh_tolerance;
    return 4 * alike > 3 * survey->frames.count;
}

/* Whether the holder is what keeps the rate. Where the rest of the frame is too even to show how it
 * responds, only a beat or a rate that people choose tells. */
static bool holds(const struct fw_capture *capture, const struct fw_survey *survey,
                  struct fw_cap *cap)
{
    const struct fw_rhythm *rate = &survey->rhythm;
    double share = cap->hold_ms / survey->frame_ms;
    enum response response = response_of(survey, cap->holder);
    cap->measured = response == response_makes_up;
    bool copies = survey->ms[FW_ON_SOFTWARE_PRESENT] > cap->hold_ms / 2;
    /* The display's wait may be in any call, and shared with a wait for the GPU. */
    if (keeps_to_the_display(capture, survey) && share >= least_sleep_share &&
        (cap->holder == FW_HOLDER_EVENT || (cap->holder == FW_HOLDER_DISPLAY && !copies)))
        return true;
    bool on_clock = cap->holder == FW_HOLDER_SPIN && survey->clock_ms > 0;
    bool keeps_beat = rate->self_correcting && is_seen_in_part(survey, cap);
    if ((response == response_fixed && !keeps_beat) ||
        share < (cap->holder == FW_HOLDER_TIMER ? least_sleep_share : least_share))
        return false;
    bool chosen = rate->steady && rate->on_usual;
    switch (cap->holder) {
    case FW_HOLDER_TIMER:
        return cap->hold_ms >= least_sleep_ms &&
               (cap->measured || (rate->self_correcting && share >= 2 * least_share) ||
                (rate->steady && rate->near_usual));
    case FW_HOLDER_DISPLAY:
        /* A GPU that is the limit makes up for the rest too, and so does a process that ticks. */
        if (isnan(survey->gpu_share) || survey->ms[FW_ON_GPU_WAIT] > cap->hold_ms / 2)
            return chosen && (rate->self_correcting || rate->flat);
        if (survey->ms[FW_ON_PROCESS] > cap->hold_ms / 2)
            return rate->steady && (cap->measured ? rate->self_correcting || chosen
                                                  : chosen && rate->self_correcting);
        if (copies)
            return rate->steady && (cap->measured ? rate->flat || rate->near_usual
                                                  : chosen && share >= most_copy_share);
        return cap->measured || chosen ||
               (rate->steady && rate->near_usual && fw_asks_for_vsync(capture));
    case FW_HOLDER_SPIN:
        cap->hold_ms = on_clock ? survey->clock_ms : cap->hold_ms;
        /* Work with a time budget watches the clock too, but keeps no beat. */
        if (on_clock && rate->self_correcting &&
            cap->hold_ms >= least_sleep_share * survey->frame_ms &&
            (cap->measured || rate->on_usual || survey->typical >= fewest_beats))
            return true;
        if (survey->clock_ms + survey->unclocked_ms + survey->ms[FW_ON_UNKNOWN] <
            least_share * survey->frame_ms)
            return false;

        return cap->measured
                   ? rate->steady && (on_clock || rate->self_correcting
                                          ? rate->flat || rate->on_usual
                                          : rate->flat && (rate->near_usual || is_even(survey)))
                   : chosen &&
                         (rate->self_correcting || (!on_clock && rate->flat && rate->long_enough));
    default:
        /* A thread that was not followed may be the slower stage of a pipeline, or wait for an
         * untimed GPU. */
        return chosen && (rate->flat || rate->self_correcting ||
                          (cap->measured && !isnan(survey->gpu_share)));
    }
}

/* A log shows no holder, only the rate and the GPU's room. */
static enum fw_cap_state by_rate_alone(const struct fw_capture *capture,
                                       const struct fw_survey *survey)
{
    const struct fw_rhythm *rate = &survey->rhythm;
    bool vsync = fw_asks_for_vsync(capture), steady = rate->steady && !rate->often_missed;
    if (rate->self_correcting && rate->on_usual && !rate->often_missed &&
        !(survey->gpu_share >= FW_GPU_SATURATED))
        return FW_CAP_HOLDS;
    if (!rate->long_enough)
        return FW_CAP_POSSIBLE;
    if (fw_coupling_of(survey) == FW_COUPLING_FOLLOWS_GPU && !rate->self_correcting &&
        !(rate->halved_share > 0))
        return steady ? FW_CAP_POSSIBLE : FW_CAP_NONE;
    if (fw_rhythm_is_locked(rate))
        return FW_CAP_HOLDS;
    if (rate->halved_share > 0 && !(survey->gpu_share >= FW_GPU_MOSTLY_BUSY))
        return FW_CAP_HOLDS;
    if (survey->gpu_share >= FW_GPU_SATURATED || survey->ms[FW_ON_GPU_WAIT] > survey->frame_ms / 2)
        return FW_CAP_NONE;
    /* Samples cannot show a beat. */
    if (capture->frame_basis == FW_FRAMES_BY_SAMPLE && steady && rate->on_usual &&
        !isnan(survey->gpu_share))
        return FW_CAP_HOLDS;
    if (steady &&
        (rate->self_correcting ? vsync || rate->near_usual || rate->flat
         : vsync ? rate->on_usual || (rate->near_usual && rate->fps > FW_SLOWEST_REFRESH_HZ)
                 : rate->flat && !isnan(survey->gpu_share)))
        return FW_CAP_HOLDS;
    return steady || (rate->near_usual && rate->centred && !rate->often_missed) ? FW_CAP_POSSIBLE
                                                                                : FW_CAP_NONE;
}

/* Few displays are slow, so a low rate is taken to skip refreshes, unless the frames would fit one.
 */
static double refresh_ms(const struct fw_capture *capture, const struct fw_cap *cap)
{
    double frame_ms = 1000 / cap->fps, known_ms = known_refresh_ms(capture);
    if (known_ms > 0)
        return frame_ms / fmax(1, round(frame_ms / known_ms));
    double guess_ms = frame_ms / fmax(1, ceil(frame_ms * FW_SLOWEST_REFRESH_HZ / 1000));
    return cap->hold_ms < guess_ms ? guess_ms : frame_ms;
}

/* A limiter that most frames outlast still shows its time in those that it holds. */
static double idle_limiter_ms(const struct fw_survey *survey)
{
    if (response_of(survey, FW_HOLDER_TIMER) != response_makes_up)
        return 0;
    pair_list pairs = pairs_of(survey, FW_HOLDER_TIMER);
    double *laps_ms = fw_alloc(pairs.count, sizeof *laps_ms);
    for (size_t i = 0; i < pairs.count; i++)
        laps_ms[i] = pairs.items[i].rest_ms + pairs.items[i].hold_ms;
    double ms = fw_median(laps_ms, pairs.count);
    free(laps_ms);
    FW_RELEASE(pairs);
    return ms;
}

static bool may_hide_holder(const struct fw_survey *survey, bool has_vsync)
{
    /* Zones alone would show neither a spin nor a wait in a plain call, and a sleep of a fixed
     * length hides how a limiter's responds. */
    if (survey->rhythm.self_correcting &&
        (survey->unclocked_ms > 0 || has_vsync ||
         fw_hold_ms(survey, FW_HOLDER_TIMER) >= least_share * survey->frame_ms))
        return true;
    /* A limiter's spin on an earlier stage keeps a beat that the later stages blur. */
    return survey->clock_ms > survey->frame_ms / 3 && is_elsewhere(survey, FW_HOLDER_SPIN);
}

/* Nothing was found to hold the rate. A wait that makes up for the rest of the frame still shows
 * that the rest is not the limit. */
static void note_doubts(const struct fw_capture *capture, const struct fw_survey *survey,
                        struct fw_cap *cap)
{
    static const enum fw_holder waits[] = {FW_HOLDER_EVENT, FW_HOLDER_DISPLAY};
    bool has_vsync = survey->wants_each_refresh && !capture->facts[FW_FACT_SOFTWARE_GPU];
    cap->period_ms = fmax(known_refresh_ms(capture), idle_limiter_ms(survey));
    /* Frames that run at a display's rate with vsync on are not shown to have room to spare. */
    if (!(cap->period_ms > 0) && has_vsync && survey->rhythm.on_usual &&
        survey->rhythm.fps >= FW_SLOWEST_REFRESH_HZ)
        cap->period_ms = 1000 / survey->rhythm.fps;
    /* Frames that are quicker show that it is not in force. */
    cap->period_ms = cap->period_ms < 1.1 * survey->frame_ms ? cap->period_ms : 0;
    if (may_hide_holder(survey, has_vsync)) {
        cap->state = FW_CAP_POSSIBLE;
        cap->holder = FW_HOLDER_SPIN;
    }
    for (size_t i = 0; i < FW_COUNT_OF(waits) && !(survey->ms[FW_ON_SOFTWARE_PRESENT] > 0); i++) {
        double ms = fw_hold_ms(survey, waits[i]);
        enum response response = response_of(survey, waits[i]);
        /* An uneven GPU hides how its wait responds. */
        bool may_be_gpu = isnan(survey->gpu_share) && response != response_fixed;
        /* A round trip to the window system is named as that, unless vsync may wait there. */
        bool round_trip = survey->ms[FW_ON_PROCESS] >= ms / 2 && !(may_be_gpu && has_vsync);
        if (ms >= least_share * survey->frame_ms && ms > cap->hold_ms && !round_trip &&
            (response == response_makes_up || may_be_gpu)) {
            cap->state = FW_CAP_POSSIBLE;
            cap->holder = waits[i];
            cap->hold_ms = ms;
            cap->measured = response == response_makes_up;
        }
    }
}

struct fw_cap fw_find_cap(const struct fw_capture *capture, const struct fw_survey *survey)
{
    if (!survey->typical)
        return (struct fw_cap){0};
    struct fw_cap cap = {.fps = 1000 / survey->frame_ms};
    /* The blocks' median is the more exact, unless stutters are in most blocks. */
    if (survey->rhythm.self_correcting ||
        (survey->rhythm.steady && (!survey->has_timeline || survey->rhythm.fps > 0.95 * cap.fps)))
        cap.fps = survey->rhythm.fps;
    cap.period_ms = 1000 / cap.fps;
    if (!survey->has_timeline) {
        cap.state = by_rate_alone(capture, survey);
        cap.holder = FW_HOLDER_COUNT;
        if (survey->rhythm.halved_share > 0) {
            cap.period_ms = 1000 / survey->rhythm.fps;
            cap.fps = survey->rhythm.fps / (survey->rhythm.halved_share > 0.5 ? 2 : 1);
        }
        return cap;
    }
    /* Under a cap every part of the frame seems to make up for the rest, so the likeliest goes
     * first. */
    static const enum fw_holder order[] = {FW_HOLDER_TIMER, FW_HOLDER_DISPLAY, FW_HOLDER_EVENT,
                                           FW_HOLDER_SPIN};
    for (size_t i = 0; i < FW_COUNT_OF(order) && !(survey->queue_share >= FW_GPU_SATURATED); i++) {
        struct fw_cap tried = cap;
        tried.holder = order[i];
        tried.hold_ms = fw_hold_ms(survey, order[i]);
        if (holds(capture, survey, &tried) && (!cap.state || tried.hold_ms > 4 * cap.hold_ms) &&
            (!cap.state || order[i] != FW_HOLDER_SPIN || survey->clock_ms > 0)) {
            cap = tried;
            cap.state = FW_CAP_HOLDS;
        }
    }
    /* A limiter may sleep for most of its time, and spin for the rest. */
    if (cap.state && cap.holder == FW_HOLDER_SPIN &&
        fw_hold_ms(survey, FW_HOLDER_TIMER) > cap.hold_ms) {
        cap.holder = FW_HOLDER_TIMER;
        cap.hold_ms = fw_hold_ms(survey, FW_HOLDER_TIMER);
    }
    cap.may_be_display =
        cap.state && cap.holder == FW_HOLDER_TIMER && timer_may_be_display(capture, survey);
    cap.measured &= !cap.may_be_display;
    /* A wait for the display can pass for one for another thread, which leaves no holder. */
    if (!cap.state && !(survey->queue_share >= FW_GPU_SATURATED) &&
        !capture->facts[FW_FACT_SOFTWARE_GPU]) {
        if (survey->rhythm.self_correcting && keeps_to_the_display(capture, survey) &&
            (known_refresh_ms(capture) > 0 || fw_is_display_rate(cap.fps, refresh_tolerance)))
            cap.state = FW_CAP_HOLDS;
        else if (reaches_the_refresh(capture, survey))
            cap = (struct fw_cap){FW_CAP_HOLDS, .fps = 1000 / known_refresh_ms(capture),
                                  .period_ms = known_refresh_ms(capture)};
        cap.holder = cap.state ? FW_HOLDER_SPIN : cap.holder;
    }
    if (cap.state && cap.holder >= FW_HOLDER_DISPLAY && survey->wants_each_refresh) {
        cap.period_ms = refresh_ms(capture, &cap);
        cap.refresh_is_guessed = !(known_refresh_ms(capture) > 0);
    }
    if (!cap.state)
        note_doubts(capture, survey, &cap);
    return cap;
}
