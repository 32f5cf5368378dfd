/* The triage command: saved output, or this machine. */
#include <math.h>

#include "app/cli/command.h"
#include "app/cli/messages.h"
#include "app/cli/query_flags.h"
#include "formats/importer.h"
#include "output/json/triage.h"
#include "output/text/triage.h"
#include "support/os/interrupt.h"
#include "support/text/encoding.h"
#include "system/live/live.h"
#include "system/privacy.h"
#include "system/saved/saved.h"

enum {
    DEFAULT_SECONDS = 30,
    MOST_SECONDS = 24 * 60 * 60
};

struct triage_args {
    int64_t pid, top;
    const char *process, *encoding;
    double seconds;
    bool snapshot, json, markdown;
};

static const struct fw_flag flags[] = {
    {.name = "pid",
     .type = FW_COUNT,
     .offset = offsetof(struct triage_args, pid),
     .value = "PID",
     .help = "The process to judge, with its children (default: an Isaac or Kit program, else the "
             "busiest GPU client)"},
    {.name = "process",
     .type = FW_TEXT,
     .offset = offsetof(struct triage_args, process),
     .value = "P",
     .help = "The same, as a PID, an exact name or a pattern"},
    {.name = "seconds",
     .type = FW_NUMBER,
     .offset = offsetof(struct triage_args, seconds),
     .value = "S",
     .help = "How long to sample (default: 30); Ctrl-C reports early"},
    {.name = "snapshot",
     .type = FW_SWITCH,
     .offset = offsetof(struct triage_args, snapshot),
     .help = "Describe the machine now, without sampling"},
    {.name = "top",
     .type = FW_COUNT,
     .offset = offsetof(struct triage_args, top),
     .value = "N",
     .fallback = "5",
     .help = "How many threads and other processes to list; 0 for all"},
    FW_ENCODING_FLAG(offsetof(struct triage_args, encoding)),
    {.name = "markdown",
     .type = FW_SWITCH,
     .offset = offsetof(struct triage_args, markdown),
     .help = "Print a report to paste, with no user name, host name or arguments"},
    {.name = "json",
     .type = FW_SWITCH,
     .offset = offsetof(struct triage_args, json),
     .help = "Print the answer as JSON"},
    {0},
};

static bool check_usage(const struct triage_args *args, bool has_files, struct fw_error *err)
{
    bool has_seconds = !isnan(args->seconds);
    if (args->json && args->markdown)
        return fw_fail(err, "give --json or --markdown, not both");
    if (args->pid >= 0 && args->process)
        return fw_fail(err, "give --pid or --process, not both");
    if (args->pid == 0 || (args->process && !*args->process))
        return fw_fail(err, "--%s names no process", args->pid ? "process" : "pid 0");
    if (has_files && (has_seconds || args->snapshot))
        return fw_fail(err,
                       "--%s is for live triage: with files, nothing is read from this machine",
                       has_seconds ? "seconds" : "snapshot");
    if (has_seconds && args->snapshot)
        return fw_fail(err, "give --seconds or --snapshot, not both");
    if (has_seconds && !(args->seconds > 0 && args->seconds <= MOST_SECONDS))
        return fw_fail(err, "--seconds must be above 0 and at most %d", MOST_SECONDS);
    return true;
}

static bool refuse_capture(struct fw_input *in, struct fw_error *err)
{
    struct fw_bytes head = fw_input_head(in);
    for (const struct fw_importer *const *importer = fw_importers; *importer; importer++) {
        if ((*importer)->probe && (*importer)->probe(head) && !fw_saved_recognise(head))
            return !fw_fail_at(err, fw_input_path(in), 0,
                               "is a capture (%s), which triage does not read. Pass it to "
                               "`framewhy explain`.",
                               (*importer)->name);
    }
    return false;
}

static bool read_files(const fw_words *paths, const char *encoding,
                       const struct fw_process_choice *choice, struct fw_system_state *state,
                       struct fw_error *err)
{
    struct fw_saved *saved = fw_saved_open(state);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        struct fw_input *in = fw_input_open(paths->items[i], err);
        ok = in && !refuse_capture(in, err) && fw_input_as_text(in, encoding, err) &&
             fw_saved_read(saved, in, err);
        if (ok && fw_input_undecoded(in))
            fw_system_add_warning(state, FW_WARNING_ENCODING, FW_UNDECODED_WARNING,
                                  fw_input_path(in), fw_input_undecoded(in));
        fw_input_close(in);
    }
    ok = ok && fw_saved_pick_process(saved, choice, err);
    fw_saved_close(saved);
    return ok;
}

static void show_progress(const struct fw_live_progress *now)
{
    char gpu[32] = "", cpu[32] = "";
    if (!isnan(now->sm_pct))
        snprintf(gpu, sizeof gpu, "  GPU %.0f%%", now->sm_pct);
    if (!isnan(now->cpu_pct))
        snprintf(cpu, sizeof cpu, "  CPU %.0f%%", now->cpu_pct);
    fw_cli_progress("Sampling %.40s: %.0f of %.0f s%s%s  (Ctrl-C reports now)",
                    now->process ? now->process : "the machine", now->elapsed_s, now->total_s, gpu,
                    cpu);
}

static bool read_machine(const struct triage_args *args, const struct fw_process_choice *choice,
                         struct fw_system_state *state, struct fw_error *err)
{
    double seconds = isnan(args->seconds) ? DEFAULT_SECONDS : args->seconds;
    fw_interrupt_catch();
    bool ok = fw_live_read(state, choice, args->snapshot ? 0 : seconds, show_progress, err);
    fw_cli_progress_end();
    return ok;
}

static void answer(const struct triage_args *args, struct fw_system_state *state)
{
    if (args->json || args->markdown)
        fw_system_anonymise(state);
    struct fw_triage triage;
    fw_triage(state, &triage);
    if (args->markdown) /* It holds no path, not even the program's. */
        state->process.arguments.count = 0;
    (args->json       ? fw_json_triage
     : args->markdown ? fw_markdown_triage
                      : fw_print_triage)(stdout, &triage, (size_t)args->top);
    fw_triage_release(&triage);
}

static int run_triage(const void *arguments, const fw_words *files, struct fw_error *err)
{
    const struct triage_args *args = arguments;
    if (!check_usage(args, files->count, err))
        return err->status;
    struct fw_process_choice choice = fw_process_choice_open(args->pid, args->process);
    struct fw_system_state state;
    fw_system_state_init(&state);
    bool ok = files->count ? read_files(files, args->encoding, &choice, &state, err)
                           : read_machine(args, &choice, &state, err);
    if (choice.pattern &&
        !fw_pattern_check(choice.pattern, files->count ? files->items[0] : NULL, err))
        ok = false;
    FW_EACH (warning, state.warnings)
        fw_cli_say("%s", warning->message);
    if (ok)
        answer(args, &state);
    fw_system_state_release(&state);
    fw_pattern_free(choice.pattern);
    return ok ? FW_OK : err->status;
}

const struct fw_command fw_command_triage = {
    .name = "triage",
    .summary = "Name the bottleneck without a profiler, live or from saved output",
    .details = "Without files, samples the GPUs, the machine and one running process; it needs no "
               "root and changes nothing. Files may hold nvidia-smi output (the table, -q, -q -x, "
               "dmon, pmon, --query-gpu CSV), top and free output, Isaac benchmark JSON and .kit "
               "files, in any mix; - is standard input.",
    .operands = "[FILE...]",
    .max_operands = FW_ANY_NUMBER,
    .tool = FW_TOOL_READS,
    .example = "framewhy triage --process kit --seconds 10",
    .flags = flags,
    .args_size = sizeof(struct triage_args),
    .run = run_triage,
};
