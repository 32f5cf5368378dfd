#include "base/stats.h"

#include <stdint.h>

#include "base/map.h"

double fw_select(double *values, size_t count, size_t rank)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
    /* Scattered pivots keep periodic frame times from making this quadratic. */
    for (uint64_t scatter = count; low < high;) {
        scatter = fw_hash_mix(scatter, 1);
        double pivot = values[low + (ptrdiff_t)(scatter % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double held = values[left];
                values[left++] = values[right];
                values[right--] = held;
            }
        }
        if (right < wanted)
            low = left;
        if (wanted < left)
            high = right;
    }
    return values[rank];
}

double fw_median(double *values, size_t count)
{
    double upper = fw_select(values, count, count / 2);
    if (count % 2)
        return upper;
    double lower = values[0];
    for (size_t i = 1; i < count / 2; i++)
        lower = values[i] > lower ? values[i] : lower;
    return (lower + upper) / 2;
}

double fw_percentile(double *values, size_t count, unsigned percent)
{
    size_t rank = (size_t)(((uint64_t)percent * count + 99) / 100);
    return fw_select(values, count, rank ? rank - 1 : 0);
}
