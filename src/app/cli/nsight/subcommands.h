/* subcommands.h: the subcommands of `framewhy nsight`, and what they share. */
#ifndef FW_APP_CLI_NSIGHT_SUBCOMMANDS_H
#define FW_APP_CLI_NSIGHT_SUBCOMMANDS_H

#include "app/cli/command.h"
#include "support/os/output.h"
#include "support/text/json_writer.h"

extern const struct fw_command fw_nsight_gputrace, fw_nsight_stages, fw_nsight_actions,
    fw_nsight_metric, fw_nsight_stalls, fw_nsight_bandwidth, fw_nsight_shader_bound,
    fw_nsight_texture_cache, fw_nsight_overdraw, fw_nsight_geometry, fw_nsight_draws;

extern const struct fw_command fw_nsight_locate, fw_nsight_doctor, fw_nsight_capabilities,
    fw_nsight_kill, fw_nsight_launch, fw_nsight_attach, fw_nsight_capture, fw_nsight_cpp_capture,
    fw_nsight_trace_capture, fw_nsight_hotkey, fw_nsight_metadata, fw_nsight_functions,
    fw_nsight_screenshot, fw_nsight_perf, fw_nsight_analyze;

#define FW_NSIGHT_KEEP_ENVIRONMENT_FLAG(field)                                  \
    {                                                                           \
        .name = "keep-environment", .type = FW_SWITCH, .offset = (field),       \
        .help = "Keep the environment and command line, which can hold secrets" \
    }

/* --out, and the --json that every query takes. */
struct fw_nsight_out {
    const char *path;
    bool json;
};

extern const struct fw_flag fw_nsight_out_flags[];

#define FW_NSIGHT_OUT_FLAGS(arguments)                                                     \
    {                                                                                      \
        .type = FW_GROUP, .offset = offsetof(arguments, out), .group = fw_nsight_out_flags \
    }

/* A JSON result, on standard output or in the file of --out. */
struct fw_nsight_result {
    struct fw_output output;
    struct fw_json *json;
};

/* Refuses to write over `input`, which may be NULL. */
bool fw_nsight_result_open(struct fw_nsight_result *result, const struct fw_nsight_out *out,
                           const char *input, struct fw_error *err);
/* Keeps the file only if `keep`. Returns the exit status, which is that of any earlier failure. */
int fw_nsight_result_close(struct fw_nsight_result *result, bool keep, struct fw_error *err);

/* Writes a trace's three JSON files, and names them on standard error. `encoding` may be NULL. */
bool fw_nsight_summarise(const char *trace, const char *encoding, struct fw_error *err);

#endif
