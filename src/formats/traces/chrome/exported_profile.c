/* exported_profile.c: the rows of an exported trace that came from a GPU Trace. */
#include <string.h>

#include "formats/traces/chrome/exported.h"

static const char *next_words(struct fw_exported_row *row, bool required)
{
    const char *text = fw_capture_text(row->capture, fw_next_string(row));
    row->bad |= required && !text;
    return text;
}

static struct fw_unit_load next_unit(struct fw_exported_row *row)
{
    struct fw_unit_load unit = {next_words(row, false)};
    unit.words = next_words(row, unit.key);
    unit.pct = fw_next_number(row);
    return unit;
}

static void add_pass(struct fw_exported_row *row, struct fw_gpu_profile *profile)
{
    struct fw_timed_pass pass = {fw_next_string(row)};
    pass.parent = (uint32_t)fw_next_integer(row, 0, UINT32_MAX);
    row->bad |= pass.parent != FW_NO_PARENT && pass.parent >= profile->passes.count;
    pass.runs = (uint32_t)fw_next_integer(row, 0, UINT32_MAX);
    pass.flags = (uint16_t)fw_next_integer(row, 0, UINT16_MAX);
    pass.is_stage = fw_next_integer(row, 0, 1);
    pass.is_serial = fw_next_integer(row, 0, 1);
    pass.longest_ms = fw_next_number(row);
    FW_PUSH(profile->passes, pass);
}

static void add_limiter(struct fw_exported_row *row, struct fw_gpu_profile *profile)
{
    struct fw_quoted_limiter *limiter = fw_arena_alloc(&profile->arena, 1, sizeof *limiter);
    limiter->unit = next_unit(row);
    limiter->limits = fw_next_integer(row, 0, 1);
    limiter->detail = next_words(row, false);
    limiter->fix = next_words(row, true);
    row->bad |= !profile->passes.count || !limiter->unit.key;
    if (!row->bad)
        profile->passes.items[profile->passes.count - 1].quoted_limiter = limiter;
}

static void add_metric(struct fw_exported_row *row, struct fw_gpu_profile *profile)
{
    struct fw_hardware_metric metric = {next_words(row, true)};
    metric.value = fw_next_number(row);
    metric.is_percent = fw_next_integer(row, 0, 1);
    FW_PUSH(profile->metrics, metric);
}

static void add_note(struct fw_exported_row *row, struct fw_gpu_profile *profile)
{
    struct fw_quoted_note note = {next_words(row, true)};
    note.severity = (uint8_t)fw_next_integer(row, 0, 2);
    fw_next_integer(row, 0, 1); /* Whether it is a headline, which its tag says too. */
    note.message = next_words(row, true);
    note.evidence = next_words(row, true);
    note.fix = next_words(row, false);
    FW_PUSH(profile->quoted_notes, note);
}

void fw_add_profile_row(struct fw_exported_row *row, const char *kind)
{
    struct fw_gpu_profile *profile = &row->capture->gpu_profile;
    if (strcmp(kind, "profile") == 0) {
        profile->present = true;
        profile->busy_share = fw_next_number(row);
        next_words(row, false); /* Memory against compute, which a note says too. */
        profile->columns = (size_t)fw_next_integer(row, 0, INT32_MAX);
    } else if (strcmp(kind, "pass") == 0) {
        add_pass(row, profile);
    } else if (strcmp(kind, "pass_ms") == 0) {
        FW_PUSH(row->pass_ms, (float)fw_next_number(row));
    } else if (strcmp(kind, "limiter") == 0) {
        add_limiter(row, profile);
    } else if (strcmp(kind, "unit") == 0) {
        struct fw_unit_load unit = next_unit(row);
        row->bad |= !unit.key;
        FW_PUSH(profile->units, unit);
    } else if (strcmp(kind, "metric") == 0) {
        add_metric(row, profile);
    } else if (strcmp(kind, "note") == 0) {
        add_note(row, profile);
    }
}

void fw_finish_profile(struct fw_exported_row *row)
{
    struct fw_gpu_profile *profile = &row->capture->gpu_profile;
    const struct fw_frames *frames = &row->capture->frames;
    row->bad |= row->pass_ms.count != profile->passes.count * profile->columns ||
                (profile->present && frames->count &&
                 (uint64_t)fw_frame_number(frames, frames->count - 1) >= profile->columns);
    if (row->pass_ms.count)
        profile->pass_ms =
            fw_arena_copy(&profile->arena, row->pass_ms.items, row->pass_ms.count, sizeof(float));
}
