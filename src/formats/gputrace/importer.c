#include "formats/importer.h"

#include "formats/gputrace/open.h"
#include "formats/gputrace/passes.h"
#include "formats/gputrace/totals.h"
#include "formats/process_choice.h"
#include "knowledge/gpu_units.h"
#include "knowledge/notes.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"

static void set_fact(struct fw_capture *capture, enum fw_fact fact, const char *text)
{
    capture->facts[fact] = fw_intern_text(&capture->strings, text);
}

/* The first of the words that the setting holds, in any case; or NULL. */
static const char *word_in(const struct fw_gt_bundle *bundle, const char *key,
                           const char *const *words)
{
    const char *value = fw_gt_setting(bundle, key);
    while (value && *words && !fw_bytes_find(fw_bytes_of(value), *words))
        words++;
    return value ? *words : NULL;
}

static bool read_settings(const struct fw_gt_bundle *bundle, const char *path,
                          const struct fw_import_options *options, struct fw_capture *capture,
                          struct fw_error *err)
{
    static const char *const clocks[] = {"unaltered", "base", "boost", NULL};
    static const char *const off[] = {"off", NULL};
    set_fact(capture, FW_FACT_API, fw_gt_api(bundle));
    set_fact(capture, FW_FACT_GPU, fw_gt_setting(bundle, "Device Name"));
    set_fact(capture, FW_FACT_DRIVER, fw_gt_setting(bundle, "Driver Version"));
    set_fact(capture, FW_FACT_CPU, fw_gt_setting(bundle, "Processor"));
    set_fact(capture, FW_FACT_CLOCK_MODE, word_in(bundle, "GPU Clocks", clocks));
    set_fact(capture, FW_FACT_VSYNC, word_in(bundle, "V-Sync Mode", off));

    /* The trace may come from another system, so either separator can end a folder. */
    struct fw_process_candidate process = {fw_gt_setting(bundle, "Process File Name")};
    for (const char *at = process.name; at && (at = strpbrk(at, "/\\"));)
        process.name = ++at;
    if (!process.name && options->process)
        fw_capture_add_warning(capture, FW_WARNING_NO_EFFECT,
                               "%s names no process, so --process has no effect.", path);
    size_t chosen;
    return !process.name ||
           fw_choose_process(&process, 1, options->process, path, capture, &chosen, err);
}

static bool read_frames(const struct fw_gt_bundle *bundle, struct fw_capture *capture,
                        struct fw_error *err)
{
    if (bundle->frames_ms > fw_ms(FW_MAX_TIME_NS) / 2)
        return fw_fail_at(err, bundle->location.tables, 0, "its frames add up to many years");
    const struct fw_gt_metric *active = bundle->metrics.counters[FW_GT_ENGINE_ACTIVE];
    int64_t clock_ns = 0;
    capture->frame_basis = FW_FRAMES_BY_ROW;
    for (size_t i = 0; i < bundle->frame_count; i++) {
        double ms = bundle->frame_ms[i];
        if (!(ms >= 1e-6)) {
            fw_capture_add_warning(capture, FW_WARNING_LEFT_OUT,
                                   "Frames without a time in FRAME.xls are left out.");
            continue;
        }
        size_t index = fw_frames_add(&capture->frames, (int64_t)i, clock_ns, llround(ms * 1e6));
        clock_ns = fw_frame_end_ns(&capture->frames, index);
        if (active && active->per_frame && active->per_frame[i] >= 0)
            fw_frames_set(&capture->frames, FW_COLUMN_GPU_BUSY_MS, index,
                          ms * fmin(active->per_frame[i] / 100, 1));
    }
    return true;
}

static void read_metrics(const struct fw_gt_metrics *metrics, struct fw_gpu_profile *profile)
{
    double active = metrics->global.of[FW_GT_ENGINE_ACTIVE];
    profile->present = true;
    profile->busy_share = active >= 0 ? fmin(active / 100, 1) : NAN;
    enum fw_gt_counter ranked[FW_GT_UNIT_COUNT];
    size_t count = fw_gt_rank_units(&metrics->global, ranked);
    for (size_t i = 0; i < count; i++)
        FW_PUSH(profile->units,
                (struct fw_unit_load){fw_gt_unit_key(ranked[i]), fw_gt_unit_words(ranked[i]),
                                      metrics->global.of[ranked[i]]});
    FW_EACH (metric, metrics->list)
        FW_PUSH(profile->metrics,
                (struct fw_hardware_metric){fw_arena_keep(&profile->arena, metric->name),
                                            metric->global.mean, metric->is_percent});
}

/* Where the settings are silent, the name of the tables' folder still tells the clock mode. */
static void infer_clock_mode(const struct fw_gt_bundle *bundle, struct fw_capture *capture)
{
    struct fw_bytes folder = fw_bytes_of(fw_path_name(bundle->location.tables));
    capture->gpu_profile.clock_mode_is_inferred = !capture->facts[FW_FACT_CLOCK_MODE];
    if (capture->gpu_profile.clock_mode_is_inferred)
        set_fact(capture, FW_FACT_CLOCK_MODE,
                 fw_bytes_is(folder, "BASE")            ? "base"
                 : fw_bytes_is(folder, "BASE_UNLOCKED") ? "unaltered"
                                                        : NULL);
}

static void note_missing(const struct fw_gt_bundle *bundle, struct fw_capture *capture)
{
    const struct fw_gpu_profile *profile = &capture->gpu_profile;
    if (!bundle->markers.rows.count)
        fw_capture_add_missing(capture, "GPU time by pass: the trace has no markers. Add debug "
                                        "markers, or capture a build that has them.");
    if (!profile->units.count)
        fw_capture_add_missing(capture,
                               "Which unit limits a pass: the export has no throughput metrics. %s",
                               FW_METRIC_SET_FIX);
    else if (bundle->markers.rows.count && !bundle->regimes.cells)
        fw_capture_add_missing(capture, "Which unit limits a pass: " FW_GT_REGIMES
                                        " is missing or has no metrics. Export it again.");
    if (!(profile->busy_share > 1 - FW_GT_IDLE_PCT / 100))
        fw_capture_add_missing(capture, "What the CPU did: a GPU Trace does not hold it. Record "
                                        "with framewhy run or Nsight Systems.");
}

static bool read_export(const char *path, const struct fw_import_options *options,
                        struct fw_capture *capture, struct fw_error *err)
{
    struct fw_gt_bundle *bundle = fw_gt_bundle_open(path, options->encoding, err);
    bool ok = bundle && read_settings(bundle, path, options, capture, err) &&
              read_frames(bundle, capture, err) && fw_gt_import_passes(bundle, capture, err);
    if (ok) {
        read_metrics(&bundle->metrics, &capture->gpu_profile);
        capture->gpu_profile.totals = fw_gt_totals_of(bundle, &capture->gpu_profile.arena);
        note_missing(bundle, capture);
        infer_clock_mode(bundle, capture);
        FW_EACH (warning, bundle->warnings)
            fw_capture_add_warning(capture, warning->tag, "%s", warning->message);
    }
    fw_gt_bundle_close(bundle);
    return ok;
}

static bool probe_trace_or_table(struct fw_bytes head)
{
    return fw_bytes_starts(head, "WRPV") || fw_bytes_starts(head, "GPU frame time\t") ||
           fw_bytes_starts(head, "event_text\t") || fw_bytes_starts(head, "flattened_event_name\t");
}

static bool read_beside(struct fw_input *in, const struct fw_import_options *options,
                        struct fw_capture *capture, struct fw_error *err)
{
    if (!fw_is_file(fw_input_path(in)))
        return fw_fail_at(err, fw_input_path(in), 0,
                          "is part of a GPU Trace export, which is several files: pass its folder");
    return read_export(fw_input_path(in), options, capture, err);
}

const struct fw_importer fw_importer_gputrace = {
    .name = "gputrace",
    .summary = "Nsight Graphics GPU Trace export (the trace, or its folder)",
    .probe = probe_trace_or_table,
    .read = read_beside,
    .probe_folder = fw_gt_looks_like_export,
    .read_folder = read_export,
};
