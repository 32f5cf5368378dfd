#include "model/timeline.h"

#include "support/base/sort.h"

void fw_timeline_add_span(struct fw_timeline *timeline, struct fw_span span,
                          const struct fw_link *link)
{
    if (link)
        FW_PUSH(timeline->links, *link);
    span.link = link ? (uint32_t)timeline->links.count : 0;
    FW_PUSH(timeline->spans, span);
}

static int compare_spans(const void *left, const void *right)
{
    const struct fw_span *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return FW_COMPARE(a->start_ns, b->start_ns);
    return FW_COMPARE(b->end_ns, a->end_ns);
}

static int compare_gpu_spans(const void *left, const void *right)
{
    const struct fw_gpu_span *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return FW_COMPARE(a->start_ns, b->start_ns);
    if (a->end_ns != b->end_ns)
        return FW_COMPARE(b->end_ns, a->end_ns);
    return FW_COMPARE(a->depth, b->depth);
}

/* For the records whose first member is their time. */
static int compare_times(const void *left, const void *right)
{
    return FW_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Every window is sorted as it loads. */
#define SORT(array, compare) \
    fw_sort_inline((array).items, (array).count, sizeof *(array).items, compare)

void fw_timeline_sort(struct fw_timeline *timeline)
{
    SORT(timeline->spans, compare_spans);
    SORT(timeline->gpu_spans, compare_gpu_spans);
    SORT(timeline->samples, compare_times);
    SORT(timeline->slices, compare_times);
    SORT(timeline->call_counts, compare_times);
}

void fw_timeline_copy_range(struct fw_timeline *out, const struct fw_timeline *source,
                            int64_t from_ns, int64_t to_ns)
{
    FW_EACH (span, source->spans)
        if (span->start_ns <= to_ns && span->end_ns >= from_ns)
            fw_timeline_add_span(out, *span, fw_span_link(source, span));
    FW_EACH (work, source->gpu_spans)
        if (fw_min_i64(work->submit_ns, work->start_ns) <= to_ns &&
            fw_max_i64(work->submit_ns, work->end_ns) >= from_ns)
            FW_PUSH(out->gpu_spans, *work);
    FW_EACH (sample, source->samples)
        if (sample->time_ns <= to_ns && sample->time_ns >= from_ns)
            FW_PUSH(out->samples, *sample);
    FW_EACH (slice, source->slices)
        if (slice->start_ns <= to_ns && slice->end_ns >= from_ns)
            FW_PUSH(out->slices, *slice);
    FW_EACH (row, source->call_counts)
        if (row->time_ns <= to_ns && row->time_ns >= from_ns)
            FW_PUSH(out->call_counts, *row);
}

static void widen(int64_t extent[2], int64_t start_ns, int64_t end_ns)
{
    extent[0] = fw_min_i64(extent[0], start_ns);
    extent[1] = fw_max_i64(extent[1], end_ns);
}

bool fw_timeline_extent(const struct fw_timeline *timeline, int64_t *start_ns, int64_t *end_ns)
{
    int64_t extent[2] = {INT64_MAX, INT64_MIN};
    FW_EACH (span, timeline->spans)
        widen(extent, span->start_ns, span->end_ns);
    FW_EACH (work, timeline->gpu_spans)
        widen(extent, fw_min_i64(work->submit_ns, work->start_ns),
              fw_max_i64(work->submit_ns, work->end_ns));
    FW_EACH (sample, timeline->samples)
        widen(extent, sample->time_ns, sample->time_ns);
    FW_EACH (slice, timeline->slices)
        widen(extent, slice->start_ns, slice->end_ns);
    FW_EACH (row, timeline->call_counts)
        widen(extent, row->time_ns, row->time_ns);
    if (extent[0] > extent[1])
        return false;
    *start_ns = extent[0];
    *end_ns = extent[1];
    return true;
}

void fw_timeline_clear(struct fw_timeline *timeline)
{
    timeline->spans.count = timeline->links.count = timeline->gpu_spans.count = 0;
    timeline->samples.count = timeline->slices.count = timeline->call_counts.count = 0;
}

void fw_timeline_release(struct fw_timeline *timeline)
{
    FW_RELEASE(timeline->spans);
    FW_RELEASE(timeline->links);
    FW_RELEASE(timeline->gpu_spans);
    FW_RELEASE(timeline->samples);
    FW_RELEASE(timeline->slices);
    FW_RELEASE(timeline->call_counts);
}
