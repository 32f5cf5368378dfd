/* frame_cap.h: how evenly the frame rate holds, and whether at a rate that people cap it to. */
#ifndef FW_ANALYZE_FRAME_CAP_H
#define FW_ANALYZE_FRAME_CAP_H

#include "model/capture.h"

enum fw_rate_use {
    FW_RATE_CAP = 1,     /* Offered by games' and drivers' limiters. */
    FW_RATE_REFRESH = 2, /* Of displays. */
    FW_RATE_VIDEO = 4,   /* Of films, and of simulations that step as slowly. */
};

/* The nearest rate with one of the `uses` that `fps` is within a share `tolerance` of, or 0. */
double fw_usual_rate(double fps, unsigned uses, double tolerance);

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

/* Of the whole run without its frames over `longest_ns`. Not judged if they are over 1 in 20. */
struct fw_steadiness fw_steadiness_below(const struct fw_capture *capture, int64_t longest_ns);

/* Whether the program asked for vsync. The driver can override it either way. */
bool fw_asks_for_vsync(const struct fw_capture *capture);

#endif
