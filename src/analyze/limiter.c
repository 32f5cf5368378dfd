#include "analyze/limiter.h"

#include "analyze/frame_cap.h"

static bool sleeps_to_a_rate(const struct fw_critical_path *path)
{
    double share = path->share[FW_PATH_SLEEP];
    /* A round trip to the window system sleeps too, but only for microseconds. */
    if (share * path->frame_ms < 0.5 || path->sleep_is_fixed)
        return false;
    /* Sleeps end late, so the rate can fall a little short. */
    bool usual = fw_usual_rate(path->usual_fps, FW_RATE_CAP | FW_RATE_REFRESH, 0.02) > 0;
    bool even = path->even_share >= 0.6;
    return share < 0.1 ? usual && even : usual || even;
}

/* Work with a time budget watches the clock too, so a spin must also keep a round rate exactly. */
static bool spins_to_a_rate(const struct fw_critical_path *path)
{
    return path->clock_share >= 0.1 && !path->own_time_is_fixed &&
           path->even_share >= (path->clock_share < 0.5 ? 0.6 : 0.25) &&
           fw_usual_rate(path->usual_fps, FW_RATE_CAP | FW_RATE_VIDEO, 0.004);
}

enum fw_limiter fw_find_limiter(const struct fw_critical_path *path)
{
    if (sleeps_to_a_rate(path))
        return FW_LIMITER_SLEEPS;
    return spins_to_a_rate(path) ? FW_LIMITER_SPINS : FW_LIMITER_NONE;
}
