/* limiter.h: whether the program holds its own frame rate, and how. */
#ifndef FW_ANALYZE_LIMITER_H
#define FW_ANALYZE_LIMITER_H

#include "analyze/critical_path.h"

enum fw_limiter {
    FW_LIMITER_NONE,
    FW_LIMITER_SLEEPS,
    FW_LIMITER_SPINS,
};

/* A limiter makes up for the rest of the frame. A sleep or a spin of fixed length is none. */
enum fw_limiter fw_find_limiter(const struct fw_critical_path *path);

#endif
