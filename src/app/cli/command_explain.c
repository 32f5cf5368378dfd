#include "app/cli/explain.h"
#include "app/cli/query_flags.h"
#include "app/query/answers.h"
#include "output/wording/format.h"

bool fw_cli_explain_saved(const char *path, struct fw_error *err)
{
    struct fw_request request = {.path = path,
                                 .capture = fw_default_capture_args(),
                                 .listener = &fw_cli_listener,
                                 .out = stderr,
                                 .top = FW_DEFAULT_TOP};
    return fw_ask_explain(&request, true, err);
}

static int run(const void *args, const fw_words *operands, struct fw_error *err)
{
    struct fw_request request = fw_cli_request(operands->items[0], args);
    return fw_ask_explain(&request, false, err) ? FW_OK : err->status;
}

const struct fw_command fw_command_explain = {
    .name = "explain",
    .summary = "Say what limits the frame rate, and why each stutter happened",
    .details = "FILE is a recording made with run, or another tool's log, trace or export. Its "
               "content decides the format, it may be compressed, and - reads standard input.",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .tool = FW_TOOL_READS,
    .example = "framewhy explain game-001.fwy --target-fps 120",
    .flags = fw_query_flags,
    .args_size = sizeof(struct fw_query_args),
    .run = run,
};
