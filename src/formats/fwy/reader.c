#include "formats/fwy/reader.h"

#include "formats/fwy/detail_reader.h"
#include "formats/fwy/inspection_tables.h"
#include "formats/fwy/rows.h"
#include "support/base/limits.h"

struct reading {
    struct fw_capture *capture;
    struct fw_map counters; /* By kind and name, to an index plus 1. */
};

static void read_string(struct fw_fwy_table *table, void *context)
{
    struct fw_strings *strings = &((struct reading *)context)->capture->strings;
    size_t length = 0, expected = strings->texts.count + 1;
    const char *text = fw_fwy_text(table, 0, NULL, &length);
    fw_fwy_require(table, fw_intern(strings, text, length) == expected,
                   "a string is empty or repeated");
}

static void read_stack(struct fw_fwy_table *table, void *context)
{
    struct reading *reading = context;
    struct fw_stack_frame row = {0};
    fw_fwy_stack_row(table, &row);
    if (table->fault)
        return;
    FW_PUSH(reading->capture->stacks.frames, row);
    table->bounds.stacks++;
}

#define SET_ITEM(table, list, index, ...)                                          \
    do {                                                                           \
        fw_fwy_require(table, (index) <= (list).count, "a list has a gap");        \
        fw_fwy_require(table, (index) < FW_MAX_THREADS, "a list is far too long"); \
        if ((index) < (list).count)                                                \
            (list).items[index] = (__VA_ARGS__);                                   \
        else                                                                       \
            FW_PUSH(list, __VA_ARGS__);                                            \
    } while (0)

static void read_entry(struct fw_fwy_table *table, void *context)
{
    struct fw_capture *capture = ((struct reading *)context)->capture;
    struct fw_fwy_entry row = {0};
    fw_fwy_entry_row(table, &row);
    uint8_t role = row.traits <= FW_THREAD_PROFILER ? (uint8_t)row.traits : FW_THREAD_PROGRAM;
    if (row.list == FW_FWY_MISSING || row.list == FW_FWY_WARNINGS || row.list == FW_FWY_LABELS)
        fw_fwy_require(table, row.text, "a note is empty");

    if (row.list == FW_FWY_FACTS && row.index < FW_FACT_COUNT)
        capture->facts[row.index] = row.text;
    else if (row.list == FW_FWY_THREADS)
        SET_ITEM(table, capture->threads, row.index,
                 (struct fw_thread){row.id, row.text, role, row.starter, row.time_ns});
    else if (row.list == FW_FWY_QUEUES)
        SET_ITEM(table, capture->queues, row.index,
                 (struct fw_queue){row.text, (uint16_t)row.traits});
    else if (row.list == FW_FWY_KEPT)
        SET_ITEM(table, capture->kept, row.index,
                 (struct fw_kept){
                     row.time_ns,
                     fw_add_ns(row.time_ns, fw_max_i64(0, fw_min_i64(row.id, FW_MAX_TIME_NS))),
                     row.traits & 1});
    else if (row.list == FW_FWY_LABELS)
        SET_ITEM(table, capture->labels, row.index, row.text);
    else if (row.list == FW_FWY_MISSING)
        SET_ITEM(table, capture->missing, row.index, row.text);
    else if (row.list == FW_FWY_WARNINGS)
        SET_ITEM(table, capture->warnings, row.index,
                 (struct fw_capture_warning){row.traits < FW_WARNING_TAG_COUNT ? row.traits
                                                                               : FW_WARNING_GENERAL,
                                             row.text});

    if (row.list == FW_FWY_RUN && row.index == 0) {
        capture->began_with_program = row.traits & 1;
        capture->interrupted_ns = row.time_ns;
    }
}

static void read_interruption(struct fw_fwy_table *table, void *context)
{
    struct fw_interruption row = {0};
    fw_fwy_interruption_row(table, &row);
    if (row.kind <= FW_INTERRUPTION_SENSORS)
        FW_PUSH(((struct reading *)context)->capture->interruptions, row);
}

static void read_point(struct fw_fwy_table *table, void *context)
{
    struct reading *reading = context;
    struct fw_capture *capture = reading->capture;
    struct fw_fwy_point row = {0};
    fw_fwy_point_row(table, &row);
    int64_t *number = fw_map_slot(&reading->counters, fw_pair_key(row.kind, row.name));
    if (!*number) {
        FW_PUSH(capture->counters,
                (struct fw_counter){.name = row.name, .kind = (uint8_t)row.kind});
        *number = (int64_t)capture->counters.count;
    }
    if (isfinite(row.point.value))
        FW_PUSH(capture->counters.items[*number - 1].points, row.point);
}

static struct fw_fwy_bounds bounds_of(const struct fw_capture *capture)
{
    return (struct fw_fwy_bounds){capture->strings.texts.count, capture->stacks.frames.count,
                                  capture->threads.count, capture->queues.count};
}

bool fw_fwy_read(struct fw_fwy_file *file, uint32_t process, struct fw_capture *capture,
                 struct fw_error *err)
{
    static void (*const row_readers[FW_FWY_TYPE_COUNT])(struct fw_fwy_table *, void *) = {
        [FW_FWY_STRINGS] = read_string,
        [FW_FWY_STACKS] = read_stack,
        [FW_FWY_ENTRIES] = read_entry,
        [FW_FWY_COUNTERS] = read_point,
        [FW_FWY_INTERRUPTIONS] = read_interruption,
    };
    struct reading reading = {.capture = capture};
    bool ok = true;
    FW_EACH (chunk, file->chunks)
        if (ok && chunk->process == process && row_readers[chunk->type])
            ok = fw_fwy_read_chunk(file, chunk, bounds_of(capture), row_readers[chunk->type],
                                   &reading, err);
    struct fw_fwy_bounds bounds = bounds_of(capture);
    struct fw_fwy_stack *stacks = ok ? fw_fwy_name_stacks(file, capture, err) : NULL;
    ok = stacks != NULL;
    if (ok) {
        /* The file may be cut off between a thread and its starter. */
        FW_EACH (thread, capture->threads)
            if (thread->starter > capture->threads.count)
                thread->starter = 0;
        capture->origin_ns = file->origin_ns;
        fw_fwy_attach_detail(file, process, bounds, stacks, capture);
        ok = fw_fwy_read_inspection(file, process, bounds, stacks, &capture->inspection, err);
    }
    fw_map_release(&reading.counters);
    return ok;
}
