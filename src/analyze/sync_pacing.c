#include "analyze/sync_pacing.h"

#include "analyze/frame_cap.h"

/* Fewer frames can look steady by chance. */
static const size_t fewest_frames = 20;
static const double most_frames = 0.7;
static const double period_tolerance = 0.02;
/* A clock keeps the mean far closer than this. A steady load near the period does not. */
static const double mean_tolerance = 0.003;

static bool takes(double frame_ms, double period_ms)
{
    return fabs(frame_ms - period_ms) < period_tolerance * period_ms;
}

/* 0 if it takes none. */
static double common_period_ms(double frame_ms, double target_ms)
{
    static const double rates[] = {30, 60, 120, 144};
    for (size_t i = 0; i < FW_COUNT_OF(rates); i++)
        if (takes(frame_ms, 1000 / rates[i]))
            return 1000 / rates[i];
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

double fw_sync_pacing_floor_ms(const struct fw_sync_pacing *pacing,
                               const struct fw_analysis *analysis, double frame_ms)
{
    if (pacing->frames < fewest_frames)
        return 0;
    double enough = most_frames * (double)pacing->frames;
    bool on_rate = (double)pacing->on_rate >= enough &&
                   fabs(pacing->rate_error) < mean_tolerance * (double)pacing->on_rate;
    if (on_rate && fw_asks_for_vsync(analysis->capture) &&
        (double)pacing->at_half_refresh >= enough)
        return analysis->target_ms;
    return (double)pacing->absorbing >= enough || on_rate ? frame_ms : 0;
}
