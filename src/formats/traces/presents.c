/* Makes frames from present calls, in traces that do not say which swap chain each is for. */

#include "formats/traces/steps.h"
#include "support/base/stats.h"

struct present {
    int64_t end_ns;
    struct fw_span *span;
};

typedef FW_ARRAY(struct present) present_list;

static int compare_ends(const void *left, const void *right)
{
    const struct present *a = left, *b = right;
    return FW_COMPARE(a->end_ns, b->end_ns);
}

static uint64_t thread_of(const struct fw_capture *capture, const struct fw_span *span)
{
    (void)capture;
    return span->thread;
}

static uint64_t name_of(const struct fw_capture *capture, const struct fw_span *span)
{
    (void)capture;
    return span->name;
}

/* The first two letters of a present call's name tell its API. */
static uint64_t api_of(const struct fw_capture *capture, const struct fw_span *span)
{
    return fw_hash_bytes(fw_capture_text(capture, span->name), 2);
}

typedef uint64_t key_function(const struct fw_capture *capture, const struct fw_span *span);

/* The first on a tie. */
static uint64_t commonest(const struct fw_capture *capture, const present_list *presents,
                          key_function *key_of)
{
    struct fw_map counts = {0};
    FW_EACH (present, *presents)
        ++*fw_map_slot(&counts, key_of(capture, present->span));
    uint64_t key = fw_map_greatest(&counts, 0);
    fw_map_release(&counts);
    return key;
}

static present_list with_commonest(const struct fw_capture *capture, const present_list *presents,
                                   key_function *key_of)
{
    uint64_t key = commonest(capture, presents, key_of);
    present_list kept = {0};
    FW_EACH (present, *presents)
        if (key_of(capture, present->span) == key)
            FW_PUSH(kept, *present);
    return kept;
}

/* How far the intervals between the presents spread, relative to their size. */
static double unevenness(const present_list *presents)
{
    if (presents->count < 3)
        return INFINITY;
    size_t count = presents->count - 1;
    double *intervals = fw_alloc(count, sizeof *intervals);
    for (size_t i = 0; i < count; i++)
        intervals[i] = (double)(presents->items[i + 1].end_ns - presents->items[i].end_ns);
    double low = fw_percentile(intervals, count, 10), high = fw_percentile(intervals, count, 90);
    free(intervals);
    return (high - low) / (high + 1);
}

/* Workers that take turns to present make one even series together. Two windows make one each. */
static void separate_threads(struct fw_capture *capture, present_list *presents)
{
    present_list own = with_commonest(capture, presents, thread_of);
    if (own.count < presents->count) {
        bool separate = unevenness(&own) + 0.1 < unevenness(presents);
        fw_capture_add_warning(
            capture, FW_WARNING_FRAME_CHOICE,
            "Several threads present, and the trace does not name their swap chains. %s",
            separate ? "Frames follow the thread that presents most."
                     : "They seem to take turns, so frames follow all of them.");
        if (separate) {
            present_list all = *presents;
            *presents = own;
            own = all;
        }
    }
    FW_RELEASE(own);
}

void fw_frames_from_presents(struct fw_capture *capture)
{
    present_list all = {0};
    FW_EACH (span, capture->timeline.spans) {
        if ((span->flags & FW_SPAN_ENDS_FRAME) && !(span->flags & FW_SPAN_UNFINISHED))
            FW_PUSH(all, (struct present){span->end_ns, span});
        span->flags &= (uint16_t)~FW_SPAN_ENDS_FRAME;
    }
    /* A driver may present one API's frames through another. */
    present_list presents = with_commonest(capture, &all, api_of);
    FW_RELEASE(all);
    FW_SORT(presents, compare_ends);
    separate_threads(capture, &presents);

    const struct fw_span *last = NULL;
    int64_t number = 1;
    FW_EACH (present, presents) {
        struct fw_span *span = present->span;
        if (last && span->thread == last->thread && span->start_ns < last->end_ns)
            continue; /* Present calls Present1. */
        span->flags |= FW_SPAN_ENDS_FRAME;
        if (last) {
            size_t frame = fw_frames_add(&capture->frames, number++, last->end_ns,
                                         span->end_ns - last->end_ns);
            fw_frames_set(&capture->frames, FW_COLUMN_PRESENT_MS, frame,
                          fw_ms(span->end_ns - span->start_ns));
        }
        last = span;
    }
    capture->frame_basis = FW_FRAMES_BY_PRESENT;
    capture->frame_name = (fw_str)commonest(capture, &presents, name_of);
    capture->frame_thread = (uint32_t)commonest(capture, &presents, thread_of);
    FW_RELEASE(presents);
}
