#include <string.h>

#include "app/cli/explain.h"
#include "app/cli/messages.h"
#include "app/cli/report.h"
#include "app/cli/run.h"
#include "record/no_frames.h"
#include "support/base/numbers.h"
#include "support/base/units.h"
#include "support/os/filesystem.h"

enum {
    MAX_LABEL_BYTES = 200
};

static FW_PRINTF(1, 2) void say_nothing(const char *format, ...)
{
    (void)format;
}

static int64_t nanoseconds(double seconds)
{
    return isnan(seconds) ? -1 : (int64_t)fmin(seconds * 1e9, (double)FW_MAX_TIME_NS);
}

static void explain_captures(const struct fw_record_options *options,
                             const struct fw_record_result *result, bool quiet)
{
    bool any_frames = result->failed || options->pid;
    bool frameless = fw_needs_no_frames(options, result->computed);
    FW_EACH (capture, result->captures) {
        any_frames |= capture->presents > 1 || frameless;
        if (quiet || !fw_is_file(capture->path))
            continue;
        struct fw_error err = {0};
        if (capture->presents <= 1 && !capture->failed && !frameless)
            fw_cli_say("saved %s, which holds calls but no frames", capture->path);
        else if (!fw_cli_explain_saved(capture->path, &err))
            fw_cli_say("%s", err.message);
    }
    if (!any_frames) {
        char *reasons = fw_why_no_frames(options, result);
        fw_cli_say("%s", reasons);
        free(reasons);
    }
}

/* A report that fails leaves the exit status the program's. */
static void report_captures(const struct fw_record_result *result, bool quiet)
{
    FW_EACH (capture, result->captures) {
        struct fw_error err = {0};
        if (fw_is_file(capture->path) && !fw_cli_report_saved(capture->path, quiet, &err))
            fw_cli_say("%s", err.message);
    }
}

struct job {
    const struct fw_run_args *args;
    const struct fw_record_options *options;
    struct fw_record_result result;
    struct fw_error *err;
};

static void record_and_explain(void *context)
{
    struct job *job = context;
    const struct fw_record_result *result = &job->result;
    if (!fw_run_record(job->options, &job->result, job->err))
        return;
    explain_captures(job->options, result, job->args->quiet);
    if (job->args->report)
        report_captures(result, job->args->quiet);
}

static bool read_inspect(const char *text, struct fw_record_options *options)
{
    int64_t frame = 0;
    options->inspect = true;
    if (strcmp(text, "key") == 0) {
        options->hotkey = options->hotkey ? options->hotkey : "F12";
        return true;
    }
    if (!fw_parse_i64(text, strlen(text), &frame) || frame < 0 || frame > INT32_MAX)
        return false;
    /* The frame before it pays for first uses. Frame 0 is what precedes the first present. */
    options->inspect_frame = frame > 1 ? (uint32_t)frame - 1 : 1;
    return true;
}

static bool check_labels(const fw_words *labels, struct fw_error *err)
{
    FW_EACH (label, *labels) {
        size_t key_length = strcspn(*label, "=");
        if (!key_length || !(*label)[key_length] || strlen(*label) > MAX_LABEL_BYTES)
            return fw_fail(err, "--label needs KEY=VALUE in at most %d bytes, not \"%.80s\"",
                           MAX_LABEL_BYTES, *label);
        for (const char **earlier = labels->items; earlier < label; earlier++)
            if (strncmp(*earlier, *label, key_length + 1) == 0)
                return fw_fail(err, "--label gives \"%.*s\" twice", (int)key_length, *label);
    }
    return true;
}

int fw_cli_run(const struct fw_run_args *args, const fw_words *program, struct fw_error *err)
{
    struct fw_record_options options = {
        .argv = program->items,
        .pid = (int32_t)fw_max_i64(0, fw_min_i64(args->pid, INT32_MAX)),
        .labels = args->labels.items,
        .label_count = args->labels.count,
        .hitches_only = args->hitches_only,
        .output = args->output,
        .delay_ns = nanoseconds(args->delay_s),
        .duration_ns = nanoseconds(args->duration_s),
        .hotkey = args->hotkey,
        .frame_on = args->frame_on,
        .experiments = args->experiments,
        .file_names = args->file_names,
        .headless = args->headless,
        .terminate = args->terminate,
        .all_sensors = args->all_sensors,
        .warn = fw_cli_say,
        .tell = args->quiet ? say_nothing : fw_cli_say,
        .warn_of_losses = args->quiet,
    };
    if (options.duration_ns == 0)
        fw_fail(err, "--duration must be more than 0 seconds");
    else if (args->headless && args->hitches_only)
        fw_fail(err, "--hitches-only needs frames: name the job's step with --frame-on, instead of "
                     "--headless");
    else if (args->pid == 0)
        fw_fail(err, "--pid needs a process's id, which is more than 0");
    else if (options.pid && (args->terminate || args->hotkey || args->inspect || args->file_names))
        fw_fail(err, "--pid only watches, so it cannot be used with --terminate, --hotkey, "
                     "--inspect or --file-names");
    else if (options.terminate && options.duration_ns < 0)
        fw_fail(err, "--terminate needs --duration, which says when");
    else if (options.output && strcmp(options.output, "-") == 0)
        fw_fail(err, "-o needs a file: standard output stays the program's");
    else if (options.frame_on && !options.frame_on[0])
        fw_fail(err, "--frame-on needs the name of a call such as vkQueueSubmit or glFinish, of an "
                     "NVTX range or of a Python function");
    else if (args->inspect && !read_inspect(args->inspect, &options))
        fw_fail(err, "--inspect needs a frame's number or \"key\", not \"%s\"", args->inspect);
    else if (options.experiments && !options.inspect)
        fw_fail(err, "--experiments needs --inspect, which says when");
    if (err->status || !check_labels(&args->labels, err))
        return err->status;

    struct job job = {args, &options, .err = err};
    fw_run_call(record_and_explain, &job);
    fw_record_result_release(&job.result);
    return fw_run_status(&job.result, err);
}
