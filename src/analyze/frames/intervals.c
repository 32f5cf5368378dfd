#include "analyze/frames/intervals.h"

#include "support/base/units.h"

void fw_intervals_add(struct fw_intervals *set, int64_t start_ns, int64_t end_ns)
{
    if (end_ns <= start_ns)
        return;
    struct fw_time_interval *last = set->count ? &set->items[set->count - 1] : NULL;
    if (last && start_ns <= last->end_ns) {
        last->end_ns = fw_max_i64(last->end_ns, end_ns);
        return;
    }
    int64_t before_ns = fw_intervals_length(set);
    FW_PUSH(*set, (struct fw_time_interval){start_ns, end_ns, before_ns});
}

int64_t fw_intervals_length(const struct fw_intervals *set)
{
    if (!set->count)
        return 0;
    const struct fw_time_interval *last = &set->items[set->count - 1];
    return last->before_ns + (last->end_ns - last->start_ns);
}

static int64_t length_until(const struct fw_intervals *set, int64_t time_ns)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].start_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;
    const struct fw_time_interval *last = &set->items[low - 1];
    return last->before_ns + (fw_min_i64(last->end_ns, time_ns) - last->start_ns);
}

int64_t fw_intervals_within(const struct fw_intervals *set, int64_t from_ns, int64_t to_ns)
{
    return to_ns > from_ns ? length_until(set, to_ns) - length_until(set, from_ns) : 0;
}
