#include "formats/fwy/frames_reader.h"

#include "formats/fwy/rows.h"

struct part {
    const struct fw_fwy_series *series;
    int64_t number_offset;
    int64_t until_ns; /* The next part takes over here. */
};

struct reading {
    struct fw_frames *frames;
    FW_ARRAY(struct part) parts;
    struct fw_map part_by_surface; /* To an index plus 1. */
    uint32_t process;              /* Of the chunk. */

    const struct part *part; /* Whose presents are read. */
    bool presented, in_main_process;
    struct fw_fwy_present last;
    struct fw_map frames_by_thread, frames_by_name;
};

static void read_present(struct fw_fwy_table *table, void *context)
{
    struct reading *reading = context;
    struct fw_fwy_present row = {0}, last = reading->last;
    fw_fwy_present_row(table, &row);
    if (row.surface != reading->part->series->surface)
        return;
    if (reading->presented && !table->fault && row.number - 1 == last.number &&
        row.end_ns <= reading->part->until_ns) {
        size_t index = fw_frames_add(reading->frames, row.number + reading->part->number_offset,
                                     last.end_ns, row.end_ns - last.end_ns);
        fw_frames_set(reading->frames, FW_COLUMN_PRESENT_MS, index,
                      fw_ms(row.end_ns - row.start_ns));
        if (reading->in_main_process) {
            ++*fw_map_slot(&reading->frames_by_thread, row.thread);
            ++*fw_map_slot(&reading->frames_by_name, row.name);
        }
    }
    reading->presented = true;
    reading->last = row;
}

static void read_totals(struct fw_fwy_table *table, void *context)
{
    const struct reading *reading = context;
    struct fw_frames *frames = reading->frames;
    struct fw_fwy_totals row = {0};
    fw_fwy_totals_row(table, &row);
    int64_t place =
        fw_map_get(&reading->part_by_surface, fw_hash_mix(reading->process, row.surface), 0);
    const struct part *part = place ? &reading->parts.items[place - 1] : NULL;
    size_t index = part && row.number <= part->series->last_number
                       ? fw_frames_find(frames, row.number + part->number_offset)
                       : FW_NO_FRAME;
    if (index == FW_NO_FRAME)
        return;
    fw_frames_set(frames, FW_COLUMN_GPU_BUSY_MS, index, fw_ms_or_unknown(row.gpu_busy_ns));
    fw_frames_set(frames, FW_COLUMN_GPU_SPAN_MS, index, fw_ms_or_unknown(row.gpu_span_ns));
    fw_frames_set(frames, FW_COLUMN_GPU_WAIT_MS, index, fw_ms_or_unknown(row.gpu_wait_ns));
}

static bool number_parts(struct reading *reading, const fw_fwy_series_list *list)
{
    int64_t offset = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct fw_fwy_series *series = list->items[i];
        if (series->last_number > FW_MAX_TIME_NS - offset)
            return false;
        int64_t until_ns = i + 1 < list->count ? list->items[i + 1]->first_ns : INT64_MAX;
        FW_PUSH(reading->parts, (struct part){series, offset, until_ns});
        *fw_map_slot(&reading->part_by_surface, fw_hash_mix(series->process, series->surface)) =
            (int64_t)reading->parts.count;
        offset += series->last_number + 1;
    }
    return true;
}

static bool holds_presents(const struct fw_fwy_chunk *chunk, const struct fw_fwy_series *series)
{
    return chunk->type == FW_FWY_PRESENTS && chunk->process == series->process &&
           chunk->to_ns >= series->first_ns && chunk->from_ns <= series->last_ns;
}

bool fw_fwy_read_frames(struct fw_fwy_file *file, const struct fw_fwy_succession *run,
                        struct fw_capture *capture, struct fw_error *err)
{
    const struct fw_fwy_bounds own = {.strings = capture->strings.texts.count,
                                      .threads = capture->threads.count};
    struct reading reading = {.frames = &capture->frames};
    bool ok = number_parts(&reading, &run->parts) ||
              fw_fail_at(err, file->name, 0, "is damaged: its frames' numbers are impossible");
    FW_EACH (part, reading.parts) {
        reading.part = part;
        reading.presented = false;
        reading.in_main_process = part->series->process == run->main->process;
        FW_EACH (chunk, file->chunks)
            if (ok && holds_presents(chunk, part->series))
                ok = fw_fwy_read_chunk(file, chunk, reading.in_main_process ? own : FW_FWY_UNBOUND,
                                       read_present, &reading, err);
    }
    FW_EACH (chunk, file->chunks) {
        reading.process = chunk->process;
        if (ok && chunk->type == FW_FWY_TOTALS)
            ok = fw_fwy_read_chunk(file, chunk, own, read_totals, &reading, err);
    }
    capture->frame_thread = (uint32_t)fw_map_greatest(&reading.frames_by_thread, FW_NO_THREAD);
    capture->frame_name = (fw_str)fw_map_greatest(&reading.frames_by_name, 0);
    FW_RELEASE(reading.parts);
    fw_map_release(&reading.part_by_surface);
    fw_map_release(&reading.frames_by_thread);
    fw_map_release(&reading.frames_by_name);
    return ok;
}
