#include "knowledge/rates.h"

#include <math.h>

/* The list ends with 0. */
static bool is_among(const double *rates, double fps, double tolerance)
{
    while (*rates && !(fabs(fps - *rates) <= tolerance * *rates))
        rates++;
    return *rates != 0;
}

bool fw_is_display_rate(double fps, double tolerance)
{
    static const double rates[] = {
        FW_LOWEST_DISPLAY_HZ, 50, 60, 75, 90, 100, 120, 144, 165, 240, 360, 0};
    return is_among(rates, fps, tolerance);
}

bool fw_is_usual_rate(double fps, double tolerance)
{
    static const double rarer_rates[] = {20, 24, 25, 40, 45, 48, 72, 170, 180, 0};
    return fw_is_display_rate(fps, tolerance) || is_among(rarer_rates, fps, tolerance);
}
