/* frame_cap.h: how evenly the frame rate holds, and whether at a rate that people cap it to. */
#ifndef FW_ANALYZE_FRAME_CAP_H
#define FW_ANALYZE_FRAME_CAP_H

#include "model/capture.h"

/* Judged on the rates of half-second blocks, or of the samples in a sampled log. */
struct fw_steadiness {
    bool judged;       /* There are four blocks or more. If not, the other tests are false. */
    bool locked;       /* 90% of blocks are within 0.3% of a usual cap. */
    bool flat;         /* 90% of blocks are within 0.3% of their median. */
    bool steady;       /* 75% of blocks are within 2% of their median. */
    bool near, on_cap; /* The median is within 1.5%, or 0.3%, of a usual cap. */
    double median_fps;
};

struct fw_steadiness fw_steadiness(const struct fw_capture *capture, size_t first, size_t count);

/* Whether the program asked for vsync. The driver can override it either way. */
bool fw_asks_for_vsync(const struct fw_capture *capture);

#endif
