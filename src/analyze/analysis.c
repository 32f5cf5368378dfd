#include "analyze/analysis.h"

#include <inttypes.h>
#include <string.h>

#include "knowledge/calls.h"
#include "knowledge/roles.h"

static bool is_skipped(const struct fw_analysis *analysis, fw_str id)
{
    const char *text = fw_capture_text(analysis->capture, id);
    return text && analysis->skips && analysis->skips(analysis->skip_context, text);
}

fw_stack fw_user_frame(const struct fw_analysis *analysis, fw_stack stack)
{
    const struct fw_stack_frame *frame;
    for (; (frame = fw_stack_top(&analysis->capture->stacks, stack)); stack = frame->caller)
        if (frame->origin == FW_CODE_USER && (frame->function || frame->file) &&
            !is_skipped(analysis, frame->function) && !is_skipped(analysis, frame->file))
            return stack;
    return 0;
}

const char *fw_leaf_of(const struct fw_analysis *analysis, fw_stack stack)
{
    fw_stack own = fw_user_frame(analysis, stack);
    fw_str leaf = 0;
    for (const struct fw_stack_frame *frame; own && stack != own; stack = frame->caller) {
        frame = fw_stack_top(&analysis->capture->stacks, stack);
        if (frame->origin != FW_CODE_USER && !(frame->flags & (FW_FRAME_CLOCK | FW_FRAME_CUT)))
            leaf = frame->function ? frame->function : frame->module;
    }
    return fw_capture_text(analysis->capture, leaf);
}

const char *fw_frame_location(const struct fw_analysis *analysis, fw_stack stack)
{
    const struct fw_stack_frame *frame = fw_stack_top(&analysis->capture->stacks, stack);
    const char *file = frame ? fw_capture_text(analysis->capture, frame->file) : NULL;
    if (!file || !frame->line)
        return file;
    return fw_arena_printf(analysis->arena, "%s:%" PRIu32, file, frame->line);
}

struct fw_site fw_site_of(const struct fw_analysis *analysis, fw_stack stack)
{
    stack = fw_user_frame(analysis, stack);
    const struct fw_stack_frame *frame = fw_stack_top(&analysis->capture->stacks, stack);
    return (struct fw_site){
        .function = frame ? fw_capture_text(analysis->capture, frame->function) : NULL,
        .location = fw_frame_location(analysis, stack),
        .language = frame ? frame->language : FW_LANGUAGE_UNKNOWN,
    };
}

fw_stack fw_calling_frame(const struct fw_analysis *analysis, fw_stack own)
{
    const struct fw_stacks *stacks = &analysis->capture->stacks;
    const struct fw_stack_frame *frame, *callee = fw_stack_top(stacks, own);
    while ((frame = fw_stack_top(stacks, own)) && frame->function == callee->function)
        own = fw_user_frame(analysis, frame->caller);
    return own;
}

const char *fw_caller_of(const struct fw_analysis *analysis, fw_stack stack)
{
    const struct fw_stack_frame *frame = fw_stack_top(
        &analysis->capture->stacks, fw_calling_frame(analysis, fw_user_frame(analysis, stack)));
    const char *caller = frame ? fw_capture_text(analysis->capture, frame->function) : NULL;
    return caller && fw_caller_is_telling(caller) ? caller : NULL;
}

const char *fw_short_location(const char *location)
{
    int separators = 0;
    for (size_t at = location ? strlen(location) : 0; at > 0; at--)
        if ((location[at - 1] == '/' || location[at - 1] == '\\') && ++separators == 2)
            return location + at;
    return location;
}

const char *fw_thread_name(const struct fw_capture *capture, struct fw_arena *arena,
                           uint32_t thread)
{
    if (thread >= capture->threads.count)
        return NULL;
    const struct fw_thread *named = &capture->threads.items[thread];
    return named->name ? fw_capture_text(capture, named->name)
                       : fw_arena_printf(arena, "thread %" PRId64, named->tid);
}

bool fw_thread_is_unnamed(const struct fw_capture *capture, uint32_t thread)
{
    const size_t linux_name_length = 15;
    const char *name = fw_capture_text(capture, capture->threads.items[thread].name);
    const char *process = fw_capture_text(capture, capture->process);
    return name && process &&
           (strcmp(name, process) == 0 ||
            (strlen(name) == linux_name_length && strncmp(name, process, linux_name_length) == 0));
}

bool fw_thread_is_gpu(const struct fw_capture *capture, uint32_t thread)
{
    return capture->facts[FW_FACT_SOFTWARE_GPU] && thread < capture->threads.count &&
           capture->threads.items[thread].role == FW_THREAD_DRIVER;
}

const char *fw_kind_name(unsigned kind)
{
    return fw_call_kind_name(kind);
}
