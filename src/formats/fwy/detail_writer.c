#include "formats/fwy/detail_writer.h"

#include "formats/fwy/rows.h"

/* Longer rows get chunks of their own: one wait of a minute would otherwise make every window of
 * that minute load all the rows beside it. */
static const int64_t long_row_ns = FW_NS_PER_S;

struct place {
    size_t index;
    uint32_t thread;
    bool is_long;
};

typedef FW_ARRAY(struct place) place_list;

static void add_place(place_list *places, uint32_t thread, int64_t start_ns, int64_t end_ns)
{
    struct place place = {places->count, thread, end_ns > fw_add_ns(start_ns, long_row_ns)};
    FW_PUSH(*places, place);
}

static int short_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return FW_COMPARE(a->is_long, b->is_long);
}

static int by_thread(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return FW_COMPARE(a->thread, b->thread);
}

static void write_row(struct fw_fwy_table *table, enum fw_fwy_chunk_type type,
                      struct fw_timeline *timeline, size_t index)
{
    if (type == FW_FWY_SPANS) {
        struct fw_span span = timeline->spans.items[index];
        struct fw_link link = span.link ? *fw_span_link(timeline, &span) : (struct fw_link){0};
        fw_fwy_span_row(table, &span, &link);
    } else if (type == FW_FWY_GPU_SPANS) {
        fw_fwy_gpu_span_row(table, &timeline->gpu_spans.items[index]);
    } else if (type == FW_FWY_SAMPLES) {
        fw_fwy_sample_row(table, &timeline->samples.items[index]);
    } else if (type == FW_FWY_SLICES) {
        fw_fwy_slice_row(table, &timeline->slices.items[index]);
    } else {
        fw_fwy_call_count_row(table, &timeline->call_counts.items[index]);
    }
}

/* Each chunk is a stretch of time. Inside it rows go by thread, which repeats itself and so
 * compresses well. */
static void write_rows(struct fw_fwy_chunk_writer *out, enum fw_fwy_chunk_type type,
                       struct fw_timeline *timeline, place_list *places)
{
    FW_SORT(*places, short_first);
    for (size_t first = 0, count; first < places->count; first += count) {
        struct place *batch = places->items + first;
        count = 1;
        while (count < FW_FWY_BATCH_ROWS && first + count < places->count &&
               batch[count].is_long == batch->is_long)
            count++;
        fw_sort(batch, count, sizeof *batch, by_thread);
        for (size_t i = 0; i < count; i++)
            write_row(fw_fwy_next_row(out, type), type, timeline, batch[i].index);
        fw_fwy_finish_chunk(out);
    }
    places->count = 0;
}

void fw_fwy_write_detail(struct fw_fwy_chunk_writer *out, struct fw_timeline *timeline)
{
    place_list places = {0};
    fw_timeline_sort(timeline);
    FW_EACH (span, timeline->spans)
        add_place(&places, span->thread, span->start_ns, span->end_ns);
    write_rows(out, FW_FWY_SPANS, timeline, &places);
    FW_EACH (work, timeline->gpu_spans)
        add_place(&places, work->queue, fw_min_i64(work->submit_ns, work->start_ns), work->end_ns);
    write_rows(out, FW_FWY_GPU_SPANS, timeline, &places);
    FW_EACH (sample, timeline->samples)
        add_place(&places, sample->thread, 0, 0);
    write_rows(out, FW_FWY_SAMPLES, timeline, &places);
    FW_EACH (slice, timeline->slices)
        add_place(&places, slice->thread, slice->start_ns, slice->end_ns);
    write_rows(out, FW_FWY_SLICES, timeline, &places);
    for (size_t i = 0; i < timeline->call_counts.count; i++)
        add_place(&places, 0, 0, 0);
    write_rows(out, FW_FWY_CALL_COUNTS, timeline, &places);
    FW_RELEASE(places);
    fw_timeline_clear(timeline);
}
