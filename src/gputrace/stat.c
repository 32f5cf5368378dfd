#include "gputrace/stat.h"

static const double least_weight = 1e-20;

void fw_gt_make_weights(double *ms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ms[i] = ms[i] > least_weight ? ms[i] : least_weight;
}

struct fw_gt_stat fw_gt_stat_of(const double *values, const double *weights, size_t count,
                                bool is_count)
{
    double sum = 0, weight = 0, min = INFINITY, max = -INFINITY;
    int64_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i], share = is_count ? 1 : weights[i];
        if (isnan(value)) {
            unknown++;
            continue;
        }
        sum += value * share;
        weight += share;
        min = min < value ? min : value;
        max = max > value ? max : value;
    }
    if (weight == 0)
        return FW_GT_NO_STAT;
    return (struct fw_gt_stat){sum / weight, weight, min, max, (int64_t)count - unknown};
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
