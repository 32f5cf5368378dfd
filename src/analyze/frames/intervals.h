/* intervals.h: sets of times, for busy time, gaps and overlap. Start from {0}. */
#ifndef FW_ANALYZE_FRAMES_INTERVALS_H
#define FW_ANALYZE_FRAMES_INTERVALS_H

#include <stdint.h>

#include "support/base/array.h"

struct fw_time_interval {
    int64_t start_ns, end_ns;
    int64_t before_ns; /* The length of the set before this interval. */
};

/* Sorted and disjoint. Release with FW_RELEASE. */
struct fw_intervals {
    struct fw_time_interval *items;
    size_t count, capacity;
};

/* Starts must not fall from one call to the next. An empty interval is ignored. */
void fw_intervals_add(struct fw_intervals *set, int64_t start_ns, int64_t end_ns);
int64_t fw_intervals_length(const struct fw_intervals *set);
/* How much of the set lies between the two times. */
int64_t fw_intervals_within(const struct fw_intervals *set, int64_t from_ns, int64_t to_ns);

#endif
