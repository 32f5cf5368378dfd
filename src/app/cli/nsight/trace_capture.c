/* trace_capture.c: the subcommand that captures a GPU Trace, exports it and sums it up. */
#include <string.h>

#include "app/cli/messages.h"
#include "app/cli/nsight/driving.h"
#include "formats/gputrace/location.h"
#include "support/os/filesystem.h"

struct trace_args {
    struct fw_drive_args drive;
    int64_t after_frames, after_submits, after_ms, limit_frames, limit_submits, duration_ms;
    bool after_hotkey, sdk_start, replay_start, sdk_stop, replay_stop;
    const char *architecture, *set_name, *set_path, *clocks, *hes, *screenshot, *replay_reset;
    int64_t set_id, timestamps, event_kb, hes_kb, bandwidth, trace_timeout, pc_samples;
    bool every_action, multi_pass, shader_profiler, keep_going, per_line;
    bool no_nvtx, no_pipelines, no_debug_info, no_bindings;
};

#define FLAG(kind, flag, field, shown, text)                                      \
    .name = (flag), .type = (kind), .offset = offsetof(struct trace_args, field), \
    .value = (shown), .help = (text)
#define SWITCH(flag, field, text)                \
    {                                            \
        FLAG(FW_SWITCH, flag, field, NULL, text) \
    }
#define COUNT(flag, field, text)               \
    {                                          \
        FLAG(FW_COUNT, flag, field, "N", text) \
    }
#define ZERO_OR_ONE(flag, field, text)                            \
    {                                                             \
        FLAG(FW_TEXT, flag, field, "0|1", text), .choices = "0 1" \
    }
#define GROUP(flags)                       \
    {                                      \
        .type = FW_GROUP, .group = (flags) \
    }

/* Every version has the "usual" ones, so only the others are looked for in its help. */
static const struct fw_flag usual_starts[] = {
    COUNT("start-after-frames", after_frames, "Start after this many frames"),
    COUNT("start-after-ms", after_ms, "Start after this many milliseconds"),
    SWITCH("start-after-hotkey", after_hotkey, "Start when F11 is pressed; see trigger-hotkey"),
    {0},
};

static const struct fw_flag other_starts[] = {
    COUNT("start-after-submits", after_submits, "Start after this many queue submissions"),
    SWITCH("start-with-ngfx-sdk", sdk_start,
           "Start when the program says so, through the NGFX SDK"),
    SWITCH("start-on-replay-begin", replay_start, "Start as ngfx-replay begins a loop"),
    {0},
};

static const struct fw_flag usual_stops[] = {
    COUNT("limit-to-frames", limit_frames, "Stop after this many frames"),
    {0},
};

static const struct fw_flag other_stops[] = {
    COUNT("limit-to-submits", limit_submits, "Stop after this many queue submissions"),
    SWITCH("stop-with-ngfx-sdk", sdk_stop, "Stop when the program says so, through the NGFX SDK"),
    SWITCH("stop-on-replay-end", replay_stop, "Stop as ngfx-replay ends a loop"),
    {0},
};

static const struct fw_flag starts[] = {GROUP(usual_starts), GROUP(other_starts), {0}};
static const struct fw_flag stops[] = {GROUP(usual_stops), GROUP(other_stops), {0}};

static const struct fw_flag usual_settings[] = {
    {FLAG(FW_COUNT, "max-duration-ms", duration_ms, "N", "Stop after this long at the latest"),
     .fallback = "1000"},
    {FLAG(FW_TEXT, "architecture", architecture, "NAME",
          "Turing, \"Ampere GA10x\", \"Orin GA10B\", Ada, \"Thor GB10B\", \"Blackwell GB20x\" or "
          "\"T25x GB20x\"")},
    {0},
};

static const struct fw_flag metric_sets[] = {
    {FLAG(FW_TEXT, "metric-set-name", set_name, "NAME",
          "The metrics to sample; the diagnoses need \"Throughput Metrics\"")},
    COUNT("metric-set-id", set_id, "The same, by number"),
    {FLAG(FW_PATH, "per-arch-config-path", set_path, "FILE",
          "The same, from a file with a set for each architecture")},
    {0},
};

static const struct fw_flag other_settings[] = {
    {FLAG(FW_TEXT, "set-gpu-clocks", clocks, "MODE",
          "Unless unaltered, times differ from those in play"),
     .choices = "unaltered base boost"},
    SWITCH("time-every-action", every_action,
           "Time each draw and dispatch apart, which slows the frame"),
    SWITCH("real-time-shader-profiler", shader_profiler, "Sample the shaders too"),
    SWITCH("multi-pass-metrics", multi_pass,
           "More metrics, from several passes; known to give unloadable traces"),
    SWITCH("keep-going", keep_going, "Go on capturing until the program ends"),
    COUNT("allocated-timestamps", timestamps, "Room for time stamps (default: 1000000)"),
    COUNT("allocated-event-buffer-memory-kb", event_kb, "Room for events"),
    COUNT("allocated-hes-buffer-memory-kb", hes_kb, "Room for hardware events"),
    COUNT("pm-bandwidth-limit", bandwidth, "Limit the traffic of the counters"),
    COUNT("trace-timeout", trace_timeout, "How many seconds ngfx waits for the trace"),
    COUNT("pc-samples-per-pm-interval-per-sm", pc_samples, "How often shaders are sampled"),
    ZERO_OR_ONE("hes-enabled", hes, "Use the hardware event system, on GB10B and GB20x"),
    ZERO_OR_ONE("collect-screenshot", screenshot, "Keep a screenshot in the trace"),
    ZERO_OR_ONE("allow-tracing-replay-reset", replay_reset, "Trace the replayer's reset too"),
    SWITCH("per-line-active-threads-per-warp", per_line,
           "Count active threads for each shader line"),
    SWITCH("disable-nvtx-ranges", no_nvtx, "Leave out NVTX ranges"),
    SWITCH("disable-collect-shader-pipelines", no_pipelines, "Leave out the shaders' pipelines"),
    SWITCH("disable-collect-external-shader-debug-info", no_debug_info,
           "Leave out the shaders' debug files"),
    SWITCH("disable-trace-shader-bindings", no_bindings, "Leave out which shader was bound when"),
    {0},
};

static const struct fw_flag trace_flags[] = {
    GROUP(fw_drive_capture_flags),
    GROUP(starts),
    GROUP(stops),
    GROUP(usual_settings),
    GROUP(metric_sets),
    GROUP(other_settings),
    {FLAG(FW_TEXT, "metric-set", set_name, "NAME", "Short for --metric-set-name")},
    COUNT("pc-samples-per-sm", pc_samples, "Short for --pc-samples-per-pm-interval-per-sm"),
    ZERO_OR_ONE("allow-replay-reset", replay_reset, "Short for --allow-tracing-replay-reset"),
    SWITCH("per-line-warp", per_line, "Short for --per-line-active-threads-per-warp"),
    SWITCH("no-nvtx", no_nvtx, "Short for --disable-nvtx-ranges"),
    SWITCH("no-shader-pipelines", no_pipelines, "Short for --disable-collect-shader-pipelines"),
    SWITCH("no-shader-debug-info", no_debug_info,
           "Short for --disable-collect-external-shader-debug-info"),
    SWITCH("no-shader-bindings", no_bindings, "Short for --disable-trace-shader-bindings"),
    {0},
};

static bool check_architecture(const char *name, struct fw_error *err)
{
    static const char *const known[] = {"Turing",     "Ampere GA10x",    "Orin GA10B", "Ada",
                                        "Thor GB10B", "Blackwell GB20x", "T25x GB20x"};
    for (size_t i = 0; i < FW_COUNT_OF(known); i++)
        if (!name || strcmp(name, known[i]) == 0)
            return true;
    fw_fail(err, "--architecture is \"%.80s\", expected one of:", name);
    for (size_t i = 0; i < FW_COUNT_OF(known); i++)
        fw_fail(err, "%s%s \"%s\"", err->message, i ? "," : "", known[i]);
    return false;
}

static bool check_limits(const struct trace_args *args, struct fw_error *err)
{
    const char *flag = !args->limit_frames    ? "--limit-to-frames"
                       : !args->limit_submits ? "--limit-to-submits"
                       : !args->duration_ms   ? "--max-duration-ms"
                                              : NULL;
    return !flag || fw_fail(err, "%s must be 1 or more", flag);
}

static void warn_of_flags(const struct trace_args *args)
{
    if (args->multi_pass)
        fw_cli_say("WARNING: --multi-pass-metrics gave traces that nothing could load in Nsight "
                   "Graphics 2025.3 and 2026.1. Going on, but if the export fails, leave it out.");
    if (args->hes && !(args->architecture && strstr(args->architecture, " GB")))
        fw_cli_say("warning: --hes-enabled is ignored on GPUs before GB10B and GB20x.");
}

/* Returns what the session lacks, as words; NULL if it is complete. */
static const char *find_lack(struct fw_drive *drive, const char *trace)
{
    static const char *const tables[] = {FW_GT_FRAMES, FW_GT_FRAME_METRICS, FW_GT_EVENTS,
                                         FW_GT_REGIMES, FW_GT_REPRO_INFO};
    struct fw_ngfx_install *install = &drive->install;
    const char *folder = fw_ngfx_keep(install, fw_gt_newest_tables(drive->session.folder));
    struct fw_buffer lack = {0};
    if (!trace)
        fw_buffer_puts(&lack, "these are missing: the " FW_GT_TRACE_SUFFIX " file");
    for (size_t i = 0; i < FW_COUNT_OF(tables); i++)
        if (!folder || !fw_is_file(fw_ngfx_join(install, folder, tables[i])))
            fw_buffer_printf(&lack, "%s%s", lack.length ? ", " : "the export lacks ", tables[i]);
    return fw_ngfx_keep(install, lack.data);
}

/* ngfx can crash after a good export, and exit with 0 without one, so only the files count. */
static void judge(struct fw_drive *drive, struct fw_error *err)
{
    const char *trace = fw_ngfx_claim(&drive->install, &drive->session, FW_GT_TRACE_SUFFIX);
    const char *lack = find_lack(drive, trace);
    struct fw_error damage = {0};
    if (trace)
        fw_cli_say("GPU Trace report saved to %s", trace);
    if (!lack && !fw_nsight_summarise(trace, NULL, &damage))
        lack =
            fw_arena_printf(&drive->install.arena, "the export cannot be used: %s", damage.message);
    if (!lack && !err->status && drive->call.result.status != 0)
        fw_cli_say("warning: %s after a complete export. That is a known and harmless crash.",
                   fw_ngfx_outcome(&drive->call));
    /* Last, so that whoever waits for this line finds the JSON files there. */
    fw_cli_say("trace_written=%s bundle_complete=%s", trace ? "True" : "False",
               lack ? "False" : "True");
    if (lack && !err->status)
        fw_ngfx_fail_capture(&drive->call, lack, err);
}

static int run_trace_capture(const void *untyped, const fw_words *operands, struct fw_error *err)
{
    (void)operands;
    const struct trace_args *args = untyped;
    struct fw_drive drive;
    if (!fw_drive_one_of(starts, args, true, err) || !fw_drive_one_of(stops, args, false, err) ||
        !fw_drive_one_of(metric_sets, args, false, err) ||
        !check_architecture(args->architecture, err) || !check_limits(args, err))
        return err->status;
    if (!fw_drive_open(&drive, &args->drive, err))
        return fw_drive_close(&drive, err);
    warn_of_flags(args);
    fw_drive_begin(&drive, FW_NGFX, "GPU Trace Profiler");
    fw_drive_pass_on(&drive, usual_starts, args, false);
    fw_drive_pass_on(&drive, other_starts, args, true);
    fw_drive_pass_on(&drive, usual_stops, args, false);
    fw_drive_pass_on(&drive, other_stops, args, true);
    fw_drive_pass_on(&drive, usual_settings, args, false);
    fw_drive_pass_on(&drive, metric_sets, args, true);
    fw_drive_pass_on(&drive, other_settings, args, true);
    if (args->timestamps < 0) /* The 100000 of ngfx overflows on busy frames. */
        fw_ngfx_add(&drive.call, "--allocated-timestamps", "1000000");
    fw_ngfx_add_optional(&drive.call, "--auto-export", NULL);
    if (fw_drive_ready(&drive, err)) {
        fw_ngfx_capture(&drive.call, &drive.session, err);
        judge(&drive, err);
    }
    return fw_drive_close(&drive, err);
}

const struct fw_command fw_nsight_trace_capture = {
    .name = "gputrace-capture",
    .summary = "Capture a GPU Trace, export its tables and write its three JSON files",
    .details = "Give exactly one --start flag, and at most one --limit or --stop flag. It prints "
               "bundle_complete=True or False on standard error when it is done.",
    .example =
        "framewhy nsight gputrace-capture --exe game --start-after-frames 300 --limit-to-frames 10 "
        "--architecture Ada --metric-set-name \"Throughput Metrics\" --out "
        "captures/game.ngfx-gputrace",
    .flags = trace_flags,
    .args_size = sizeof(struct trace_args),
    .run = run_trace_capture,
};
