/* work.h: ways to spend time. */
#ifndef WORK_H
#define WORK_H

#include "gfx.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Macros, so that the time belongs to the function that uses them. */
#define BURN_TURNS(turns)                                              \
    for (uint64_t left = (uint64_t)(turns), state = 1; left; left--) { \
        state = state * 6364136223846793005U + 1;                      \
        __asm__ volatile("" : "+r"(state));                            \
    }
#define BURN_MS(ms) BURN_TURNS((ms)*turns_per_ms)

/* Also keeps the call before it from becoming a jump, which would take the caller off the stack. */
#define STAY_ON_STACK() __asm__ volatile("")

extern double turns_per_ms;
void calibrate_burning(void);

/* Writes to a nameless file in the current folder until that long has passed. */
void write_to_disk(double ms);

#ifdef __cplusplus
}
#endif
#endif
