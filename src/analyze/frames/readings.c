#include "analyze/frames/readings.h"

#include "support/base/stats.h"

static const int64_t pause_ns = 500 * FW_NS_PER_MS;

/* The point in force at that time, or the first. */
static size_t point_at(const struct fw_counter *counter, int64_t time_ns)
{
    size_t low = 0, high = counter->points.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (counter->points.items[middle].time_ns <= time_ns)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct fw_reading fw_counter_reading(const struct fw_capture *capture, enum fw_counter_kind kind,
                                     int64_t from_ns, int64_t to_ns)
{
    const struct fw_counter *counter = fw_capture_find_counter(capture, kind);
    struct fw_reading reading = {NAN, NAN};
    if (!counter)
        return reading;
    const struct fw_counter_point *points = counter->points.items;
    size_t count = counter->points.count;
    double sum = 0, weight = 0;
    for (size_t i = point_at(counter, from_ns); i < count && points[i].time_ns < to_ns; i++) {
        int64_t until_ns = i + 1 < count ? points[i + 1].time_ns : to_ns;
        double held_ns = (double)fw_overlap_ns(points[i].time_ns, until_ns, from_ns, to_ns);
        if (held_ns == 0 || isnan(points[i].value))
            continue;
        sum += held_ns * points[i].value;
        weight += held_ns;
        if (!(reading.most >= points[i].value))
            reading.most = points[i].value;
    }
    if (weight > 0)
        reading.mean = sum / weight;
    return reading;
}

double fw_counter_at(const struct fw_capture *capture, enum fw_counter_kind kind, size_t frame)
{
    const struct fw_counter *counter = fw_capture_find_counter(capture, kind);
    return counter ? counter->points.items[point_at(counter, capture->frames.start_ns[frame])].value
                   : NAN;
}

size_t fw_next_change(const struct fw_capture *capture, enum fw_counter_kind kind, size_t frame)
{
    const struct fw_counter *counter = fw_capture_find_counter(capture, kind);
    const struct fw_frames *frames = &capture->frames;
    size_t next = counter ? point_at(counter, frames->start_ns[frame]) + 1 : 0;
    if (!counter || next == counter->points.count)
        return frames->count;
    do
        frame++;
    while (frame < frames->count && frames->start_ns[frame] < counter->points.items[next].time_ns);
    return frame;
}

size_t fw_column_unknowns(const struct fw_frames *frames, enum fw_frame_column column, size_t first,
                          size_t count)
{
    size_t unknowns = 0;
    for (size_t i = first; i < first + count; i++)
        unknowns += isnan(fw_frame_value(frames, column, i)) != 0;
    return unknowns;
}

double fw_column_mean(const struct fw_frames *frames, enum fw_frame_column column, size_t first,
                      size_t count)
{
    const float *values = frames->columns[column];
    double sum = 0;
    size_t known = 0;
    for (size_t i = first; values && i < first + count; i++) {
        if (!isnan(values[i])) {
            sum += values[i];
            known++;
        }
    }
    return known ? sum / (double)known : NAN;
}

double fw_column_median(const struct fw_frames *frames, enum fw_frame_column column, size_t first,
                        size_t count)
{
    const float *values = frames->columns[column];
    if (!values)
        return NAN;
    double *known = fw_realloc(NULL, count, sizeof *known);
    size_t length = 0;
    for (size_t i = first; i < first + count; i++)
        if (!isnan(values[i]))
            known[length++] = values[i];
    double median = length ? fw_median(known, length) : NAN;
    free(known);
    return median;
}

/* The sum of a column of times over the sum of the frame times. A few pauses of half a second or
 * more, as for loading, are left out: one could outweigh thousands of frames. */
static double column_share(const struct fw_frames *frames, enum fw_frame_column column,
                           size_t first, size_t count)
{
    const float *values = frames->columns[column];
    double part_ms = 0, whole_ns = 0;
    double paused_part_ms = 0, paused_ns = 0;
    size_t pauses = 0;
    for (size_t i = first; values && i < first + count; i++) {
        if (isnan(values[i]))
            continue;
        if (frames->duration_ns[i] >= pause_ns) {
            paused_part_ms += values[i];
            paused_ns += (double)frames->duration_ns[i];
            pauses++;
        } else {
            part_ms += values[i];
            whole_ns += (double)frames->duration_ns[i];
        }
    }
    if (pauses > count / 50) {
        part_ms += paused_part_ms;
        whole_ns += paused_ns;
    }
    return whole_ns > 0 ? part_ms * 1e6 / whole_ns : NAN;
}

double fw_gpu_share(const struct fw_capture *capture, size_t first, size_t count)
{
    const struct fw_frames *frames = &capture->frames;
    double share = column_share(frames, FW_COLUMN_GPU_BUSY_MS, first, count);
    if (isnan(share))
        share = fw_column_mean(frames, FW_COLUMN_GPU_LOAD_PCT, first, count) / 100;
    if (!isnan(share) || !count)
        return share;
    struct fw_reading load =
        fw_counter_reading(capture, FW_COUNTER_GPU_LOAD_PCT, frames->start_ns[first],
                           fw_frame_end_ns(frames, first + count - 1));
    return load.most > 0 ? load.mean / 100 : NAN;
}

double fw_profile_pass_ms(const struct fw_capture *capture, size_t pass, size_t frame)
{
    const struct fw_gpu_profile *profile = &capture->gpu_profile;
    size_t column = (size_t)fw_frame_number(&capture->frames, frame);
    return column < profile->columns ? profile->pass_ms[pass * profile->columns + column] : 0;
}
