#include "app/nsight/invocation.h"

#include <inttypes.h>
#include <math.h>

#include "app/nsight/capabilities.h"
#include "app/nsight/platform.h"
#include "support/os/interrupt.h"
#include "support/text/bytes.h"

enum {
    interrupted_status = 130, /* As a shell reports Ctrl-C. */
    excerpt_bytes = 600,
};

void fw_ngfx_add(struct fw_ngfx_call *call, const char *flag, const char *value)
{
    /* As a word of its own, such a value would be taken for a flag. */
    bool joined = value && *value == '-';
    FW_PUSH(call->words,
            joined ? fw_arena_printf(&call->install->arena, "%s=%s", flag, value) : flag);
    if (value && !joined)
        FW_PUSH(call->words, value);
}

void fw_ngfx_add_optional(struct fw_ngfx_call *call, const char *flag, const char *value)
{
    FW_PUSH(call->optional, flag);
    fw_ngfx_add(call, flag, value);
}

const char *fw_ngfx_digits(struct fw_ngfx_call *call, int64_t number)
{
    return fw_arena_printf(&call->install->arena, "%" PRId64, number);
}

bool fw_ngfx_check(struct fw_ngfx_call *call, struct fw_error *err)
{
    if (!fw_ngfx_need(call->install, call->tool, err))
        return false;
    FW_EACH (flag, call->optional)
        if (!fw_ngfx_require_flag(call->install, call->tool, *flag, err))
            return false;
    return true;
}

static const char *const *argv_of(struct fw_ngfx_call *call)
{
    const char **argv = fw_arena_alloc(&call->install->arena, call->words.count + 2, sizeof *argv);
    argv[0] = call->install->tools[call->tool];
    for (size_t i = 0; i < call->words.count; i++)
        argv[i + 1] = call->words.items[i];
    return argv;
}

const char *fw_ngfx_command_line(struct fw_ngfx_call *call)
{
    struct fw_buffer line = {0};
    fw_ngfx_quote(call->install, argv_of(call), &line);
    return fw_ngfx_keep(call->install, line.data);
}

bool fw_ngfx_run(struct fw_ngfx_call *call, enum fw_ngfx_manner manner, struct fw_error *err)
{
    fw_ngfx_words environment = {0};
    fw_ngfx_default_environment(&environment);
    if (manner == FW_NGFX_AS_CAPTURE) {
        /* Each turns off a dialog that would wait for a click. */
        FW_PUSH(environment, "NSIGHT_SUGGEST_GRAPHICS_CAPTURE=0");
        FW_PUSH(environment, "NSIGHT_REPORT_REPLAY_WINDOW_INTERFERENCE=0");
    }
    FW_PUSH(environment, NULL);
    struct fw_process_request request = {
        .argv = argv_of(call),
        .environment = environment.items,
        .timeout_ns = call->timeout_s > 0 ? (int64_t)ceil(fmin(call->timeout_s, 1e9) * 1e9) : 0,
        .inherit_output = manner != FW_NGFX_COLLECT_OUTPUT,
        .end_leftovers = manner != FW_NGFX_LEAVE_RUNNING,
    };
    fw_interrupt_catch();
    bool ok = fw_process_run(&request, &call->result, err);
    FW_RELEASE(environment);
    const char *name = fw_ngfx_tool_name(call->tool);
    if (ok && call->result.end == FW_PROCESS_TIMED_OUT)
        return fw_fail_with(err, FW_TIMED_OUT,
                            "%s timed out after %g s, and was ended with all that it started", name,
                            call->timeout_s);
    if (ok && call->result.end == FW_PROCESS_INTERRUPTED)
        return fw_fail_with(err, interrupted_status,
                            "interrupted: %s was ended with all that it started", name);
    if (manner == FW_NGFX_AS_CAPTURE && call->result.leftovers)
        call->install->say("ended %d process%s that %s left running", call->result.leftovers,
                           call->result.leftovers == 1 ? "" : "es", name);
    return ok;
}

const char *fw_ngfx_outcome(struct fw_ngfx_call *call)
{
    const struct fw_process_result *result = &call->result;
    struct fw_buffer text = {0};
    fw_buffer_puts(&text, fw_ngfx_tool_name(call->tool));
    if (result->status < 0)
        fw_buffer_printf(&text, " was ended by signal %" PRId64, -result->status);
    else
        fw_buffer_printf(&text,
                         result->status > 0xffff ? " exited with status 0x%08" PRIX64
                                                 : " exited with status %" PRId64,
                         result->status);
    struct fw_bytes said = fw_bytes_trim(fw_bytes_of(fw_buffer_text(&result->errors)));
    struct fw_bytes output = fw_bytes_trim(fw_bytes_of(fw_buffer_text(&result->output)));
    /* Output that holds JSON can hold the game's environment, which is not for messages. */
    if (!said.length && !memchr(output.data, '{', output.length))
        said = output;
    if (said.length > excerpt_bytes)
        said = fw_bytes_from(said, said.length - excerpt_bytes);
    for (struct fw_bytes line; fw_bytes_next_line(&said, &line);)
        fw_buffer_printf(&text, "\n  %.*s", (int)line.length, line.data);
    return fw_ngfx_keep(call->install, text.data);
}

void fw_ngfx_call_release(struct fw_ngfx_call *call)
{
    FW_RELEASE(call->words);
    FW_RELEASE(call->optional);
    fw_process_result_release(&call->result);
}
