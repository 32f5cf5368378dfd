/* sync_pacing.h: whether vsync or a limiter sets the frame time, so that a shorter wait gains
 * nothing. Start from {0}. */
#ifndef FW_ANALYZE_SYNC_PACING_H
#define FW_ANALYZE_SYNC_PACING_H

#include "analyze/analysis.h"

struct fw_sync_pacing {
    double last_frame_ms, last_wait_ms;
    size_t frames;
    size_t absorbing;    /* Frames in which the wait changed far more than the frame time. */
    double idle_wait_ms; /* In waits and presents while the GPU had no work. The caller adds it. */
};

void fw_sync_pacing_add(struct fw_sync_pacing *pacing, double frame_ms, double wait_ms);

/* The shortest frame time that the pacing allows a program whose frames take `frame_ms`: that
 * itself, a refresh period if it is missing every other refresh, or 0 if it runs free. */
double fw_sync_pacing_floor_ms(const struct fw_sync_pacing *pacing,
                               const struct fw_analysis *analysis, double frame_ms);

#endif
