/* The frames are played forwards again. The CPU no longer waits for the GPU's results, but still
 * runs no more than a few frames ahead of it, and the display or a limiter still holds the rate. */
#include "analyze/verdict/gain.h"

#include "knowledge/calls.h"
#include "knowledge/rates.h"

/* An estimate is meant to hold to within this. */
static const double tolerance = 1.1;
/* How near a display's rate the frames must be to suggest it: with vsync on, and where nothing
 * says. They are a little quicker while its queue fills, and a few miss a refresh. */
static const double near_refresh = 0.09, at_refresh = 0.03;
/* A driver's own delays take less of a frame. */
static const double least_absorbing_share = 0.1;
enum {
    frames_in_flight = 2
};

struct replay {
    double present_ms, stage_ms;
    double gpu_done_ms[frames_in_flight + 1]; /* The latest first. */
};

static void play(struct replay *replay, const struct fw_usual_frame *frame,
                 const struct fw_cap *cap)
{
    bool held = cap->state == FW_CAP_HOLDS;
    double cpu_ms = frame->ms - frame->drain_ms - (held ? frame->holds[cap->holder].ms : 0);
    double gpu_ms = (isnan(frame->gpu_ms) ? 0 : frame->gpu_ms) + (held ? 0 : frame->copy_ms);
    replay->stage_ms = fmax(replay->stage_ms, replay->present_ms - frame->ms) + frame->stage_ms;
    double submit_ms = fmax(replay->present_ms + fmax(cpu_ms, 0), replay->stage_ms);
    for (size_t i = frames_in_flight; i > 0; i--)
        replay->gpu_done_ms[i] = replay->gpu_done_ms[i - 1];
    replay->gpu_done_ms[0] = fmax(replay->gpu_done_ms[1], submit_ms) + gpu_ms;
    double ms = fmax(submit_ms, replay->gpu_done_ms[frames_in_flight]) - replay->present_ms;
    /* A display that makes frames skip refreshes has no spare image to draw to meanwhile. */
    if (fw_skips_refreshes(cap))
        ms = ceil(fmax(cpu_ms, gpu_ms) / cap->period_ms) * cap->period_ms;
    replay->present_ms += fmax(ms, cap->period_ms);
}

double fw_gain_share(const struct fw_survey *survey, const struct fw_cap *cap)
{
    struct replay replay = {0};
    double was_ms = 0, drain_ms = 0, late_drain_ms = 0, lap_ms = 0;
    /* The first lap only fills the queue. */
    for (int lap = 0; lap < 2; lap++) {
        lap_ms = replay.present_ms;
        FW_EACH (frame, survey->frames)
            play(&replay, frame, cap);
    }
    FW_EACH (frame, survey->frames) {
        was_ms += frame->ms;
        drain_ms += frame->drain_ms;
        late_drain_ms += fmin(frame->drain_ms, fmax(0, frame->ms - cap->period_ms));
    }
    double saved_ms = was_ms - (replay.present_ms - lap_ms);
    /* Only a missed refresh costs more than the wait itself. */
    if (!fw_skips_refreshes(cap))
        saved_ms = fmin(saved_ms, cap->state == FW_CAP_HOLDS ? late_drain_ms : drain_ms);
    saved_ms = cap->state == FW_CAP_HOLDS && saved_ms < 0.02 * was_ms ? 0 : saved_ms;
    return was_ms > 0 && drain_ms > 0 ? fmax(0, saved_ms) / was_ms : 0;
}

double fw_core_ms(const struct fw_capture *capture, const struct fw_survey *survey)
{
    double run_ms = 0;
    FW_EACH (frame, survey->frames)
        run_ms += frame->run_ms - frame->drain_ms;
    return run_ms / (double)survey->frames.count / fw_cores_of(capture);
}

static bool hides_refresh(const struct fw_capture *capture, const struct fw_survey *survey,
                          const struct fw_cap *cap)
{
    return survey->wants_each_refresh && !(cap->period_ms > 0) &&
           !capture->facts[FW_FACT_SOFTWARE_GPU];
}

/* A limiter just under the frames' time has a little to sleep in the quickest of them. */
static bool sleeps_now_and_then(const struct fw_survey *survey)
{
    size_t count = 0;
    FW_EACH (frame, survey->frames)
        count += frame->sleep_ms > 0 && frame->sleep_ms < survey->frame_ms / 2;
    return count && 2 * count < survey->frames.count;
}

/* A job's step meets no display, whatever its rate. */
static bool ends_at_present(const struct fw_capture *capture)
{
    const char *call = fw_capture_text(capture, capture->frame_name);
    return capture->frame_basis == FW_FRAMES_BY_PRESENT &&
           (!call || fw_call_kind_of(call) == FW_CALL_PRESENT);
}

/* A wait for the GPU takes the place of one for the display, and then hides it. */
static bool may_be_held(const struct fw_capture *capture, const struct fw_survey *survey,
                        const struct fw_cap *cap)
{
    /* Where frames skip refreshes, nothing says where the driver would then wait. */
    if (cap->state == FW_CAP_HOLDS)
        return fw_skips_refreshes(cap);
    if (capture->facts[FW_FACT_SOFTWARE_GPU] || !survey->typical)
        return false;
    if (!(cap->period_ms > 0) && sleeps_now_and_then(survey))
        return true;
    double fps = 1000 / survey->frame_ms;
    bool gives_way =
        survey->rhythm.self_correcting || (cap->state == FW_CAP_POSSIBLE && cap->measured);
    if (!capture->facts[FW_FACT_VSYNC])
        return ends_at_present(capture) &&
               (gives_way || survey->rhythm.on_usual || fw_is_display_rate(fps, at_refresh));
    return survey->wants_each_refresh &&
           (gives_way ||
            fw_hold_ms(survey, FW_HOLDER_DISPLAY) > least_absorbing_share * survey->frame_ms ||
            (!(cap->period_ms > 0) && fw_is_display_rate(fps, near_refresh)));
}

enum fw_gain_doubt fw_doubt_gain(const struct fw_capture *capture, const struct fw_survey *survey,
                                 const struct fw_cap *cap, double ms)
{
    if (may_be_held(capture, survey, cap) || fw_has_gaps(survey))
        return FW_GAIN_OR_NONE;
    /* Threads that fill the cores may or may not give way to the frame's. */
    return (hides_refresh(capture, survey, cap) &&
            tolerance * ms < 1000.0 / FW_LOWEST_DISPLAY_HZ) ||
                   fw_core_ms(capture, survey) > tolerance * ms
               ? FW_GAIN_AT_BEST
               : FW_GAIN_SURE;
}
