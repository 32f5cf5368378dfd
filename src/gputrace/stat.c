#include "gputrace/stat.h"

static const double least_weight = 1e-20;

void fw_gt_make_weights(double *ms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ms[i] = ms[i] > least_weight ? ms[i] : least_weight;
}

struct sums {
    double total, weight, min, max;
};

static inline void take(struct sums *sums, double value, double weight)
{
    sums->total += value * weight;
    sums->weight += weight;
    sums->min = sums->min < value ? sums->min : value;
    sums->max = sums->max > value ? sums->max : value;
}

struct fw_gt_stat fw_gt_stat_of(const double *values, const double *weights, size_t count,
                                bool is_count)
{
    /* Two sums, so that one addition need not wait for the one before. */
    struct sums even = {0, 0, INFINITY, -INFINITY}, odd = even;
    int64_t unknown = 0;
    for (size_t i = 0; i < count;) {
        if (i + 1 < count && !isunordered(values[i], values[i + 1])) {
            take(&even, values[i], is_count ? 1 : weights[i]);
            take(&odd, values[i + 1], is_count ? 1 : weights[i + 1]);
            i += 2;
            continue;
        }
        if (isnan(values[i]))
            unknown++;
        else
            take(&even, values[i], is_count ? 1 : weights[i]);
        i++;
    }
    double weight = even.weight + odd.weight;
    if (weight == 0)
        return FW_GT_NO_STAT;
    return (struct fw_gt_stat){(even.total + odd.total) / weight, weight,
                               even.min < odd.min ? even.min : odd.min,
                               even.max > odd.max ? even.max : odd.max, (int64_t)count - unknown};
}

void fw_gt_stat_add(struct fw_gt_stat *total, const struct fw_gt_stat *part, bool is_count)
{
    if (part->weight == 0)
        return;
    if (total->weight == 0) {
        *total = *part;
        return;
    }
    total->weight += part->weight;
    total->mean +=
        is_count ? part->mean : (part->mean - total->mean) * (part->weight / total->weight);
    total->min = total->min < part->min ? total->min : part->min;
    total->max = total->max > part->max ? total->max : part->max;
    total->samples += part->samples;
}

double fw_gt_round(double value)
{
    if (!isfinite(value) || fabs(value) < 1e-12 || fabs(value) >= 1e9)
        return value;
    double scale = pow(10, 9 - floor(log10(fabs(value))));
    return round(value * scale) / scale;
}
