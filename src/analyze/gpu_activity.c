#include "analyze/gpu_activity.h"

static int by_submission(const void *a, const void *b)
{
    const struct fw_gpu_backlog *first = a, *second = b;
    return FW_COMPARE(first->submit_ns, second->submit_ns);
}

void fw_gpu_activity_fill(struct fw_gpu_activity *activity, const struct fw_timeline *timeline)
{
    activity->busy.count = activity->backlog.count = 0;
    bool only_labels = true;
    FW_EACH (span, timeline->gpu_spans)
        only_labels = only_labels && (span->flags & FW_GPU_LABEL);
    FW_EACH (span, timeline->gpu_spans) {
        if (!only_labels && (span->flags & FW_GPU_LABEL))
            continue;
        fw_intervals_add(&activity->busy, span->start_ns, span->end_ns);
        FW_PUSH(activity->backlog, (struct fw_gpu_backlog){span->submit_ns, span->end_ns});
    }
    FW_SORT(activity->backlog, by_submission);
    struct fw_gpu_backlog *backlog = activity->backlog.items;
    for (size_t i = 1; i < activity->backlog.count; i++)
        backlog[i].done_ns = fw_max_i64(backlog[i].done_ns, backlog[i - 1].done_ns);
}

void fw_gpu_activity_release(struct fw_gpu_activity *activity)
{
    FW_RELEASE(activity->busy);
    FW_RELEASE(activity->backlog);
}

static const struct fw_gpu_backlog *last_by(const struct fw_gpu_activity *activity, int64_t time_ns,
                                            bool done)
{
    size_t low = 0, high = activity->backlog.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct fw_gpu_backlog *backlog = &activity->backlog.items[middle];
        if ((done ? backlog->done_ns : backlog->submit_ns) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &activity->backlog.items[low - 1] : NULL;
}

const struct fw_gpu_backlog *fw_gpu_backlog_at(const struct fw_gpu_activity *activity,
                                               int64_t time_ns)
{
    return last_by(activity, time_ns, false);
}

const struct fw_gpu_backlog *fw_gpu_last_done(const struct fw_gpu_activity *activity,
                                              int64_t time_ns)
{
    return last_by(activity, time_ns, true);
}
