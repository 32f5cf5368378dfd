/* framewhy's own recordings. */
#include <inttypes.h>

#include "formats/fwy/run_reader.h"
#include "formats/importer.h"
#include "formats/process_choice.h"
#include "knowledge/zones.h"
#include "support/base/buffer.h"

/* Not the whole mark, so that a file mangled by a transfer as text gets its own message. */
static bool probe_fwy(struct fw_bytes head)
{
    return head.length >= 4 && memcmp(head.data, FW_FWY_MAGIC, 4) == 0;
}

/* Launch scripts and helpers that never drew are not worth a mention, unless asked for. */
static void drop_frameless(struct fw_fwy_contents *contents)
{
    size_t kept = 0;
    FW_EACH (series, contents->series)
        if (series->frames)
            contents->series.items[kept++] = *series;
    if (kept)
        contents->series.count = kept;
}

static struct fw_process_candidate *candidates_of(const struct fw_fwy_contents *contents,
                                                  struct fw_arena *arena)
{
    struct fw_process_candidate *candidates =
        fw_arena_alloc(arena, contents->series.count, sizeof *candidates);
    for (size_t i = 0; i < contents->series.count; i++) {
        const struct fw_fwy_series *series = &contents->series.items[i];
        candidates[i] = (struct fw_process_candidate){series->name, series->pid, NULL,
                                                      series->frames, series->events};
        if (series->surface_count > 1)
            candidates[i].surface =
                fw_arena_printf(arena, "%" PRIu64, (uint64_t)series->surface_number);
    }
    return candidates;
}

static struct fw_fwy_succession choose_run(const struct fw_fwy_contents *contents,
                                           const bool *matches)
{
    fw_fwy_series_list matching = {0};
    for (size_t i = 0; i < contents->series.count; i++)
        if (matches[i])
            FW_PUSH(matching, &contents->series.items[i]);
    struct fw_fwy_succession run = fw_fwy_main_succession(&matching);
    FW_RELEASE(matching);
    return run;
}

static void name_run(const struct fw_fwy_contents *contents, const struct fw_fwy_succession *run,
                     const struct fw_process_candidate *candidates, bool *shown, bool was_wanted,
                     struct fw_capture *capture)
{
    memset(shown, 0, contents->series.count);
    FW_EACH (part, run->parts)
        shown[*part - contents->series.items] = true;
    fw_show_processes(candidates, contents->series.count, shown,
                      (size_t)(run->main - contents->series.items), was_wanted, capture);
}

static bool read_chosen(struct fw_fwy_file *file, const struct fw_fwy_contents *contents,
                        const char *wanted, struct fw_capture *capture, struct fw_error *err)
{
    size_t count = contents->series.count;
    if (!count)
        return fw_fail_at(err, file->name, 0, "holds nothing: no program was recorded");
    struct fw_arena arena = {0};
    const struct fw_process_candidate *candidates = candidates_of(contents, &arena);
    bool *chosen = fw_arena_alloc(&arena, count, sizeof *chosen);
    bool ok = fw_match_processes(candidates, count, wanted, file->name, chosen, err);
    if (ok) {
        struct fw_fwy_succession run = choose_run(contents, chosen);
        ok = fw_fwy_read_run(file, contents, &run, capture, err);
        if (ok)
            name_run(contents, &run, candidates, chosen, wanted != NULL, capture);
        FW_RELEASE(run.parts);
    }
    fw_arena_release(&arena);
    return ok;
}

/* Without frames, zones are ranked by their sums, so "batch 1" to "batch 500" must be one. */
static void join_numbered_names(struct fw_capture *capture)
{
    const int64_t least_members = 10;
    size_t count = capture->strings.texts.count + 1;
    fw_str *plain = fw_alloc(count, sizeof *plain);
    struct fw_map members = {0};
    struct fw_buffer text = {0};
    for (fw_str name = 1; name < count; name++) {
        const char *full = fw_capture_text(capture, name);
        char *out = fw_buffer_reserve(&text, strlen(full) + 1);
        plain[name] = fw_intern(&capture->strings, out, fw_zone_without_numbers(full, out));
        ++*fw_map_slot(&members, plain[name]);
    }
    for (fw_str name = 1; name < count; name++)
        plain[name] = fw_map_get(&members, plain[name], 0) >= least_members ? plain[name] : name;
    fw_buffer_release(&text);
    fw_map_release(&members);
    capture->plain_names = plain;
    capture->plain_name_count = count;
}

static bool read_fwy(struct fw_input *in, const struct fw_import_options *options,
                     struct fw_capture *capture, struct fw_error *err)
{
    const char *name = fw_input_path(in);
    if (options->frame_zone)
        return fw_fail_at(err, name, 0,
                          "is a recording, whose frames end with its presents; for other frames, "
                          "record with `framewhy run --frame-on CALL`");
    const char *path = fw_input_file(in, err);
    struct fw_fwy_file *file = path ? fw_fwy_file_open(path, name, err) : NULL;
    struct fw_fwy_contents contents = {0};
    bool ok = file && fw_fwy_list_contents(file, &contents, err);
    size_t series = contents.series.count;
    if (ok && !options->process)
        drop_frameless(&contents);
    ok = ok && read_chosen(file, &contents, options->process, capture, err);
    if (ok && contents.series.count < series)
        capture->facts[FW_FACT_HAS_WORKERS] = fw_intern_text(&capture->strings, "yes");
    if (ok && !capture->frames.count)
        join_numbered_names(capture);
    if (ok && !file->complete)
        fw_capture_add_warning(capture, FW_WARNING_CUT_OFF,
                               "%s is cut off, or still being recorded; read as far as it goes.",
                               name);
    fw_fwy_file_close(file);
    fw_fwy_contents_release(&contents);
    return ok;
}

const struct fw_importer fw_importer_fwy = {
    .name = "fwy",
    .is_binary = true,
    .summary = "a recording made by `framewhy run`",
    .probe = probe_fwy,
    .read = read_fwy,
};
