/* plan.h: which fault goes in which frame.
 *
 * The command line is SEED FAULT...; the seed shuffles and spaces the faults. The plan is printed,
 * one "FRAME FAULT" a line, and then "FRAMES end". */
#ifndef PLAN_H
#define PLAN_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns how many frames to present. */
int plan_faults(int argc, char **argv);
/* Whether the plan has that fault, anywhere or in one frame. */
bool plan_has(const char *fault);
bool planned(int frame, const char *fault);

#ifdef __cplusplus
}
#endif
#endif
