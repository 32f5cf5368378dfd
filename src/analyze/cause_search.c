#include "analyze/bound_from_frames.h"

struct fw_cause fw_find_cause(const struct fw_analysis *analysis, size_t first, size_t count,
                              double expected_ms)
{
    return fw_cause_from_frames(analysis, first, count, expected_ms);
}
