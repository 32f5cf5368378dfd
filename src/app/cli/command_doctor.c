#include "app/cli/command.h"
#include "app/cli/doctor.h"
#include "output/json/answer.h"
#include "output/text/answer.h"
#include "support/base/plural.h"
#include "system/live/gpus.h"

struct doctor_args {
    bool json;
};

static const struct fw_flag flags[] = {
    {.name = "json",
     .type = FW_SWITCH,
     .offset = offsetof(struct doctor_args, json),
     .help = "Print JSON"},
    {0},
};

void fw_doctor_pass(struct fw_doctor_checks *checks, const char *name, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = fw_arena_vprintf(&checks->arena, format, args);
    va_end(args);
    FW_PUSH(checks->items, (struct fw_doctor_check){name, true, message});
}

void fw_doctor_fail(struct fw_doctor_checks *checks, const char *name, const char *fix,
                    const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = fw_arena_vprintf(&checks->arena, format, args);
    va_end(args);
    FW_PUSH(checks->items, (struct fw_doctor_check){name, false, message, fix});
}

static void check_gpu_readings(struct fw_doctor_checks *checks)
{
    struct fw_system_state state = {0};
    struct fw_gpus gpus = fw_gpus_open(&state, false);
    if (state.gpus.count)
        fw_doctor_pass(checks, "gpu-readings",
                       "Load, clocks and memory can be read from %zu GPU%s.", state.gpus.count,
                       FW_PLURAL(state.gpus.count));
    else
        fw_doctor_fail(checks, "gpu-readings",
                       "Install the GPU's own driver. In a container, pass the GPU in.",
                       "No GPU reports its load, clocks or memory, so throttling cannot be seen.");
    fw_gpus_close(&gpus);
    fw_system_state_release(&state);
}

static void write_json(const struct fw_doctor_checks *checks)
{
    struct fw_answer answer = fw_answer_open(stdout, false);
    fw_json_array(answer.json, "checks");
    FW_EACH (check, checks->items) {
        fw_json_object(answer.json, NULL);
        fw_json_text(answer.json, "name", check->name);
        fw_json_bool(answer.json, "ok", check->ok);
        fw_json_text(answer.json, "message", check->message);
        fw_json_text(answer.json, "fix", check->fix);
        fw_json_end_object(answer.json);
    }
    fw_json_end_array(answer.json);
    fw_json_warnings(answer.json, &(fw_input_warnings){0});
    fw_answer_close(&answer);
}

static void print(const struct fw_doctor_checks *checks, const char *next)
{
    enum {
        NAME_WIDTH = 16,
        INDENT = 4 + NAME_WIDTH
    };
    struct fw_page page = fw_page_open(stdout);
    FW_EACH (check, checks->items) {
        fw_page_put(&page, check->ok ? FW_GOOD : FW_WARN, "%-4s", check->ok ? "ok" : "no");
        fw_page_put(&page, FW_STRONG, "%-*s", NAME_WIDTH, check->name);
        fw_page_paragraph(&page, INDENT, FW_PLAIN, "%s", check->message);
        if (check->fix)
            fw_page_paragraph(&page, INDENT, FW_PLAIN, "Fix: %s", check->fix);
    }
    fw_print_next(&page, "framewhy %s", next);
}

static int run(const void *values, const fw_words *operands, struct fw_error *err)
{
    (void)operands, (void)err;
    struct fw_doctor_checks checks = {0};
    const char *next = fw_doctor_try_recording(&checks);
    check_gpu_readings(&checks);
    if (((const struct doctor_args *)values)->json)
        write_json(&checks);
    else
        print(&checks, next);
    FW_RELEASE(checks.items);
    fw_arena_release(&checks.arena);
    return FW_OK;
}

const struct fw_command fw_command_doctor = {
    .name = "doctor",
    .summary = "Say what this machine can record, and how to fix what it cannot",
    .example = "framewhy doctor",
    .flags = flags,
    .args_size = sizeof(struct doctor_args),
    .run = run,
};
