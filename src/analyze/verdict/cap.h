/* cap.h: whether something holds the frame rate, by making up for the rest of each frame. */
#ifndef FW_ANALYZE_VERDICT_CAP_H
#define FW_ANALYZE_VERDICT_CAP_H

#include "analyze/account/account.h"

enum fw_cap_state {
    FW_CAP_NONE = 0,
    /* A log cannot tell an even load from a limiter, or a timeline what the holder waits for. */
    FW_CAP_POSSIBLE,
    FW_CAP_HOLDS,
};

struct fw_cap {
    enum fw_cap_state state;
    enum fw_holder holder;
    double fps;
    double hold_ms; /* Of a usual frame. */
    /* What a frame can be no shorter than: a refresh, or the limiter's time. 0 if none is known.
     * There can be one that frames outlast, and that so holds nothing yet. */
    double period_ms;
    bool measured;           /* The holder was seen to make up for the rest. */
    bool refresh_is_guessed; /* The display may as well be as slow as the frames. */
    bool may_be_display;     /* The holder is a timer, which may stand for the display's refresh. */
};

struct fw_cap fw_find_cap(const struct fw_capture *capture, const struct fw_survey *survey);

/* The median, since a limiter that most frames outlast holds nothing. */
double fw_hold_ms(const struct fw_survey *survey, enum fw_holder holder);

/* The rate is held at a fraction of the display's. */
static inline bool fw_skips_refreshes(const struct fw_cap *cap)
{
    return cap->state == FW_CAP_HOLDS && cap->period_ms * cap->fps < 900;
}

#endif
