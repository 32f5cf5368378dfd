#include "analyze/sync_pacing.h"

#include "analyze/critical_path.h"
#include "analyze/frame_cap.h"

/* Fewer frames can look steady by chance. */
static const size_t fewest_frames = 20;
static const double most_frames = 0.7;
static const double period_tolerance = 0.02;
/* A clock keeps the mean far closer than this. A steady load near the period does not. */
static const double mean_tolerance = 0.003;
/* Shares of the frame. Waking up and round trips to the window system take less. */
static const double least_held_share = 0.1, least_sleep_share = 0.02;

static bool takes(double frame_ms, double period_ms)
{
    return fabs(frame_ms - period_ms) < period_tolerance * period_ms;
}

/* 0 if it takes none. */
static double common_period_ms(double frame_ms, double target_ms)
{
    double fps = fw_usual_rate(1000 / frame_ms, FW_RATE_CAP | FW_RATE_REFRESH, period_tolerance);
    if (fps > 0)
        return 1000 / fps;
    return takes(frame_ms, target_ms) ? target_ms : 0;
}

void fw_sync_pacing_add(struct fw_sync_pacing *pacing, const struct fw_analysis *analysis,
                        double frame_ms, double wait_ms)
{
    pacing->absorbing += pacing->frames > 0 && 2 * fabs(frame_ms - pacing->last_frame_ms) <
                                                   fabs(wait_ms - pacing->last_wait_ms);
    double period_ms = common_period_ms(frame_ms, analysis->target_ms);
    if (period_ms > 0) {
        pacing->on_rate++;
        pacing->rate_error += frame_ms / period_ms - 1;
    }
    pacing->at_half_refresh += takes(frame_ms, 2 * analysis->target_ms);
    pacing->last_frame_ms = frame_ms;
    pacing->last_wait_ms = wait_ms;
    pacing->frames++;
}

/* A steady load can take a round period by chance, so something must hold the frame back: the
 * display, a sleep, a wait for an event, or a spin whose length makes up for the rest. */
static bool is_held_back(const struct fw_sync_pacing *pacing, const struct fw_analysis *analysis,
                         double frame_ms, bool absorbs)
{
    const struct fw_capture *capture = analysis->capture;
    if ((fw_asks_for_vsync(capture) && !capture->facts[FW_FACT_SOFTWARE_GPU]) ||
        pacing->idle_wait_ms >= least_held_share * frame_ms * (double)pacing->frames)
        return true;
    struct fw_critical_path path = fw_find_critical_path(analysis);
    FW_RELEASE(path.costs);
    /* With no wait for the GPU on the path, the event is the end of another thread's. */
    bool waits_for_event =
        path.share[FW_PATH_THREADS] >= least_held_share && path.share[FW_PATH_GPU] > 0;
    if (!path.frames || path.share[FW_PATH_SLEEP] >= least_sleep_share || waits_for_event)
        return true;
    return !path.own_time_is_fixed &&
           (absorbs || path.clock_share > 0 || path.share[FW_PATH_UNSEEN] >= least_held_share);
}

double fw_sync_pacing_floor_ms(const struct fw_sync_pacing *pacing,
                               const struct fw_analysis *analysis, double frame_ms)
{
    if (pacing->frames < fewest_frames)
        return 0;
    double enough = most_frames * (double)pacing->frames;
    bool on_rate = (double)pacing->on_rate >= enough &&
                   fabs(pacing->rate_error) < mean_tolerance * (double)pacing->on_rate;
    bool absorbs = (double)pacing->absorbing >= enough;
    if (!(on_rate || absorbs) || !is_held_back(pacing, analysis, frame_ms, absorbs))
        return 0;
    if (on_rate && fw_asks_for_vsync(analysis->capture) &&
        (double)pacing->at_half_refresh >= enough)
        return analysis->target_ms;
    return frame_ms;
}
