/* queries.c: the subcommands that read a GPU Trace export. */
#include "app/query/gputrace/queries.h"
#include "app/cli/messages.h"
#include "app/cli/nsight/subcommands.h"
#include "app/cli/query_flags.h"
#include "formats/gputrace/open.h"

struct query_args {
    struct fw_gt_query query;
    struct fw_nsight_out out;
    const char *encoding;
};

#define FIELD(name) offsetof(struct query_args, query.name)
#define ENCODING_FLAG FW_ENCODING_FLAG(offsetof(struct query_args, encoding))

static void close_bundle(struct fw_gt_bundle *bundle, bool ok)
{
    for (size_t i = 0; ok && i < bundle->warnings.count; i++)
        fw_cli_say("warning: %s", bundle->warnings.items[i].message);
    fw_gt_bundle_close(bundle);
}

bool fw_nsight_summarise(const char *trace, const char *encoding, struct fw_error *err)
{
    struct fw_buffer written = {0};
    struct fw_gt_bundle *bundle = fw_gt_bundle_open(trace, encoding, err);
    bool ok = bundle && fw_gt_write_summaries(bundle, &written, err);
    close_bundle(bundle, ok);
    struct fw_bytes rest = {fw_buffer_text(&written), written.length}, path;
    while (fw_bytes_next_line(&rest, &path))
        fw_cli_say("wrote %.*s", (int)path.length, path.data);
    fw_buffer_release(&written);
    return ok;
}

static int run_gputrace(const void *given, const fw_words *operands, struct fw_error *err)
{
    const struct query_args *args = given;
    return fw_nsight_summarise(operands->items[0], args->encoding, err) ? FW_OK : err->status;
}

/* Runs the drill or, if that is NULL, the diagnosis. */
static int run_query(fw_gt_answerer *drill, const struct fw_gt_diagnosis *diagnosis,
                     const struct query_args *args, const fw_words *operands, struct fw_error *err)
{
    struct fw_nsight_result result;
    struct fw_gt_bundle *bundle = fw_gt_bundle_open(operands->items[0], args->encoding, err);
    if (!bundle || !fw_nsight_result_open(&result, &args->out, bundle->location.trace, err)) {
        close_bundle(bundle, false);
        return err->status;
    }
    bool ok = drill ? drill(bundle, &args->query, result.json, err)
                    : fw_gt_answer_diagnosis(diagnosis, bundle, &args->query, result.json, err);
    close_bundle(bundle, ok);
    return fw_nsight_result_close(&result, ok, err);
}

static const char trace_details[] =
    "TRACE is the .ngfx-gputrace file, its folder, or the BASE folder of exported tables. A "
    "pattern "
    "(RE) is a Perl-style regular expression, searched for anywhere in a name and ignoring case.";

static const struct fw_flag summary_flags[] = {
    ENCODING_FLAG,
    {0},
};

const struct fw_command fw_nsight_gputrace = {
    .name = "gputrace",
    .summary = "Write a trace's summary, stages and actions as JSON files beside it",
    .details = "For NAME.ngfx-gputrace they are NAME.gputrace.summary.json, "
               "NAME.gputrace.stages.json and NAME.gputrace.actions.json. TRACE may also be its "
               "folder, or the BASE folder of exported tables.",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .example = "framewhy nsight gputrace game.ngfx-gputrace",
    .flags = summary_flags,
    .args_size = sizeof(struct query_args),
    .run = run_gputrace,
};

#define TOP_FLAG(what)                                                                         \
    {                                                                                          \
        .name = "top", .type = FW_COUNT, .offset = FIELD(top), .value = "N", .fallback = "50", \
        .help = "List this many " what "; 0 for all"                                           \
    }
#define IN_MARKER_FLAG(text)                                                             \
    {                                                                                    \
        .name = "in-marker", .type = FW_TEXT, .offset = FIELD(in_marker), .value = "RE", \
        .help = (text)                                                                   \
    }

static const struct fw_flag stages_flags[] = {
    {.name = "parent",
     .type = FW_TEXT,
     .offset = FIELD(parent),
     .value = "RE",
     .help = "List the direct children of the markers that match"},
    {.name = "depth",
     .type = FW_COUNT,
     .offset = FIELD(depth),
     .value = "N",
     .help = "List the markers at this depth, from 0, instead of the first depth that splits the "
             "frame"},
    TOP_FLAG("stages"),
    ENCODING_FLAG,
    FW_NSIGHT_OUT_FLAGS(struct query_args),
    {0},
};

static const struct fw_flag actions_flags[] = {
    {.name = "filter",
     .type = FW_TEXT,
     .offset = FIELD(filter),
     .value = "RE",
     .help = "Only leaves whose own name matches"},
    IN_MARKER_FLAG("Only leaves with an ancestor whose name matches"),
    {.name = "sort-by",
     .type = FW_TEXT,
     .offset = FIELD(sort_by),
     .value = "KEY",
     .fallback = "duration",
     .choices = "duration avg_duration instance_count",
     .help = "What ranks them"},
    TOP_FLAG("actions"),
    {.name = "with-metrics",
     .type = FW_SWITCH,
     .offset = FIELD(with_metrics),
     .help = "Add each one's headline metrics and busiest unit"},
    ENCODING_FLAG,
    FW_NSIGHT_OUT_FLAGS(struct query_args),
    {0},
};

static const struct fw_flag metric_flags[] = {
    {.name = "name",
     .type = FW_TEXT,
     .offset = FIELD(name),
     .value = "RE",
     .required = true,
     .help = "The metric"},
    {.name = "all-matches",
     .type = FW_SWITCH,
     .offset = FIELD(all_matches),
     .help = "Give a list where several metrics match"},
    IN_MARKER_FLAG("Add its values in the markers whose name matches"),
    TOP_FLAG("of those markers, longest first"),
    ENCODING_FLAG,
    FW_NSIGHT_OUT_FLAGS(struct query_args),
    {0},
};

static const struct fw_flag whole_frame_flags[] = {
    ENCODING_FLAG,
    FW_NSIGHT_OUT_FLAGS(struct query_args),
    {0},
};

static const struct fw_flag scoped_flags[] = {
    IN_MARKER_FLAG("Judge the markers whose name matches, instead of whole frames"),
    ENCODING_FLAG,
    FW_NSIGHT_OUT_FLAGS(struct query_args),
    {0},
};

static const struct fw_flag overdraw_flags[] = {
    {.name = "resolution",
     .type = FW_TEXT,
     .offset = FIELD(resolution),
     .value = "WxH",
     .help = "The size that was rendered, which the export does not hold"},
    {.type = FW_GROUP, .group = scoped_flags},
    {0},
};

#define QUERY(id, command, drill, diagnosis, flag_list, text, example_flags)              \
    static int run_##id(const void *args, const fw_words *operands, struct fw_error *err) \
    {                                                                                     \
        return run_query(drill, diagnosis, args, operands, err);                          \
    }                                                                                     \
    const struct fw_command fw_nsight_##id = {                                            \
        .name = (command),                                                                \
        .summary = (text),                                                                \
        .details = trace_details,                                                         \
        .operands = "TRACE",                                                              \
        .min_operands = 1,                                                                \
        .max_operands = 1,                                                                \
        .example = "framewhy nsight " command " game.ngfx-gputrace" example_flags,        \
        .flags = (flag_list),                                                             \
        .args_size = sizeof(struct query_args),                                           \
        .run = run_##id,                                                                  \
    }

QUERY(stages, "gputrace-stages", fw_gt_answer_stages, NULL, stages_flags,
      "List the stages of a frame, or a marker's children, costliest first", " --parent Lighting");
QUERY(actions, "gputrace-actions", fw_gt_answer_actions, NULL, actions_flags,
      "List the costliest leaf markers", " --in-marker Lighting --with-metrics");
QUERY(metric, "gputrace-metric", fw_gt_answer_metric, NULL, metric_flags,
      "Give one metric, for whole frames and in markers", " --name sm__throughput");
QUERY(stalls, "gputrace-stalls", NULL, &fw_gt_stalls, whole_frame_flags,
      "Say whether the GPU is kept busy; ask this first", "");
QUERY(bandwidth, "gputrace-bandwidth", NULL, &fw_gt_bandwidth, scoped_flags,
      "Say whether memory or the shader cores are busier", " --in-marker Lighting");
QUERY(shader_bound, "gputrace-shader-bound", NULL, &fw_gt_shader_bound, scoped_flags,
      "Judge the shader cores: load, occupancy and async compute", " --in-marker Lighting");
QUERY(texture_cache, "gputrace-texture-cache", NULL, &fw_gt_texture_cache, scoped_flags,
      "Judge the caches' hit rates", " --in-marker Lighting");
QUERY(overdraw, "gputrace-overdraw", NULL, &fw_gt_overdraw, overdraw_flags,
      "Judge overdraw and depth rejection", " --resolution 2560x1440");
QUERY(geometry, "gputrace-geometry", NULL, &fw_gt_geometry, scoped_flags,
      "Judge the size of the triangles and the load on the geometry units", " --in-marker GBuffer");
QUERY(draws, "gputrace-draws", NULL, &fw_gt_draws, whole_frame_flags,
      "Look for many small batches and costly state changes", "");
