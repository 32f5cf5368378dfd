/* readings.h: a counter, or a per-frame column, read over part of a run. */
#ifndef FW_ANALYZE_FRAMES_READINGS_H
#define FW_ANALYZE_FRAMES_READINGS_H

#include "model/capture.h"

/* Both are NaN where nothing was measured. */
struct fw_reading {
    double mean, most; /* The mean is weighted by time. */
};

/* Of the capture's first counter of that kind. */
struct fw_reading fw_counter_reading(const struct fw_capture *capture, enum fw_counter_kind kind,
                                     int64_t from_ns, int64_t to_ns);

/* For a counter that changes between frames: its value for the frame at that index, or NaN; and the
 * index of the next frame that has another point, or the count of frames. */
double fw_counter_at(const struct fw_capture *capture, enum fw_counter_kind kind, size_t frame);
size_t fw_next_change(const struct fw_capture *capture, enum fw_counter_kind kind, size_t frame);

/* How many of `count` frames from index `first` have no value. */
size_t fw_column_unknowns(const struct fw_frames *frames, enum fw_frame_column column, size_t first,
                          size_t count);

/* These look at `count` frames from index `first`, leave out those without a value, and give NaN if
 * that is all of them. */
double fw_column_mean(const struct fw_frames *frames, enum fw_frame_column column, size_t first,
                      size_t count);
double fw_column_median(const struct fw_frames *frames, enum fw_frame_column column, size_t first,
                        size_t count);
/* From 0 to about 1: by GPU busy times, else by the logged load. */
double fw_gpu_share(const struct fw_capture *capture, size_t first, size_t count);

/* The time of one of the GPU profile's passes in one frame. Both are indexes. */
double fw_profile_pass_ms(const struct fw_capture *capture, size_t pass, size_t frame);

#endif
