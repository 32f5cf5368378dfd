/* The next step, as a command that can be pasted. */
#include <inttypes.h>
#include <string.h>

#include "knowledge/machine.h"
#include "output/wording/triage_phrases.h"
#include "support/text/escape.h"
#include "support/text/private.h"

/* Arguments can hold secrets, and so can the first word, where a program has written a title over
 * it. So that is used only if it is no more than a path to the process's name, and names nobody. */
static const char *program_line(struct fw_arena *arena, const struct fw_system_state *state)
{
    const struct fw_process_state *process = &state->process;
    if (!process->arguments.count)
        return "PROGRAM";
    const char *program = process->arguments.items[0];
    bool is_known = process->name && !strpbrk(program, " =") && strstr(program, process->name);
    struct fw_buffer hidden = {0};
    const char *typed = fw_shell_path(arena, program);
    fw_hide_private(&hidden, typed);
    is_known = is_known && strcmp(fw_buffer_text(&hidden), typed) == 0;
    fw_buffer_release(&hidden);
    bool has_arguments = process->arguments.count > 1 || strchr(program, ' ');
    return fw_arena_printf(arena, "%s%s", is_known ? typed : "PROGRAM",
                           has_arguments ? " ARGS..." : "");
}

/* A script refuses Kit's flags, and needs none: its own functions say what a step does. */
static const char *job_command(struct fw_arena *arena, const struct fw_system_state *state)
{
    const struct fw_process_state *process = &state->process;
    bool is_kit = process->isaac && process->arguments.count &&
                  !fw_program_is_python(process->arguments.items[0]);
    const char *line = fw_arena_printf(
        arena, "%s%s", program_line(arena, state),
        is_kit
            ? " --/app/profilerBackend=nvtx --/app/profileFromStart=true --/profiler/enabled=true"
            : "");
    if (state->on_windows)
        return fw_arena_printf(
            arena,
            "nsys profile --trace=cuda,nvtx --duration=60 -o run %s && nsys export "
            "--type sqlite -o run.sqlite run.nsys-rep && framewhy explain run.sqlite",
            line);
    return fw_arena_printf(arena, "framewhy run --duration 60 %s -- %s",
                           is_kit ? "--frame-on 'App Update'" : "--headless", line);
}

const char *fw_triage_next_command(struct fw_arena *arena, const struct fw_triage *triage)
{
    const struct fw_system_state *state = triage->state;
    const char *pid =
        state->process.pid ? fw_arena_printf(arena, "%" PRId64, state->process.pid) : "PID";
    switch (triage->next) {
    case FW_NEXT_COLLECT:
        return fw_arena_printf(arena, "framewhy triage --pid %s",
                               state->live && !state->process.ended ? pid : "PID");
    case FW_NEXT_RECORD:
        if (state->on_windows)
            return fw_arena_printf(arena,
                                   "PresentMon --process_id %s --output_file run.csv --timed 30 "
                                   "--terminate_after_timed && framewhy explain run.csv",
                                   pid);
        return fw_arena_printf(arena, "framewhy run -- %s", program_line(arena, state));
    case FW_NEXT_TRACE:
        return job_command(arena, state);
    default:
        return NULL;
    }
}
