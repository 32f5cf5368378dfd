/* rates.h: the rates that displays, limiters and films keep. */
#ifndef FW_KNOWLEDGE_RATES_H
#define FW_KNOWLEDGE_RATES_H

#include <stdbool.h>

/* A display that holds a program to less is skipping refreshes. */
#define FW_SLOWEST_REFRESH_HZ 48
/* As of a large screen on a slow link. */
#define FW_LOWEST_DISPLAY_HZ 30

/* Whether `fps` is within a share `tolerance` of a common display's rate; or of any of them. */
bool fw_is_display_rate(double fps, double tolerance);
bool fw_is_usual_rate(double fps, double tolerance);

#endif
