#include "analyze/account/signs.h"

enum {
    /* A wait's own loop may lie this many helpers below the function that is named for it. */
    waiting_frames = 3
};

static int64_t remembered(struct fw_signs *signs, struct fw_map *known, uint32_t id,
                          int64_t (*find)(struct fw_signs *, uint32_t))
{
    const int64_t *found = fw_map_find(known, id);
    if (found)
        return *found;
    int64_t value = find(signs, id);
    return *fw_map_slot(known, id) = value;
}

static const char *text_of(const struct fw_signs *signs, fw_str name)
{
    const char *text = fw_capture_text(signs->analysis->capture, name);
    return text ? text : "";
}

static int64_t find_name_signs(struct fw_signs *signs, fw_str name)
{
    return fw_signs_of(text_of(signs, name));
}

static int64_t find_kind(struct fw_signs *signs, fw_str name)
{
    return fw_call_kind_of(text_of(signs, name));
}

static int64_t find_chore(struct fw_signs *signs, fw_str name)
{
    return fw_chore_of(text_of(signs, name));
}

static int64_t find_chore_frame(struct fw_signs *signs, fw_stack stack)
{
    const struct fw_stack_frame *frame;
    while ((frame = fw_stack_top(&signs->analysis->capture->stacks, stack)) &&
           !fw_name_chore(signs, frame->function))
        stack = frame->caller;
    return frame ? stack : 0;
}

static int64_t find_own_frame(struct fw_signs *signs, fw_stack stack)
{
    return fw_user_frame(signs->analysis, stack);
}

static int64_t find_name_key(struct fw_signs *signs, fw_str name)
{
    return (int64_t)fw_hash_text_without_digits(text_of(signs, name));
}

/* Where it has no name, a relay's loop is still its thread's first function. */
static bool loops(struct fw_signs *signs, const struct fw_stack_frame *frame)
{
    const struct fw_stack_frame *caller =
        fw_stack_top(&signs->analysis->capture->stacks, frame->caller);
    return fw_name_signs(signs, frame->function) & FW_SIGN_LOOPS ||
           (fw_name_signs(signs, frame->module) & FW_SIGN_TRANSLATOR && caller &&
            fw_name_signs(signs, caller->function) & FW_SIGN_STARTS_THREAD);
}

static int64_t find_stack_signs(struct fw_signs *signs, fw_stack stack)
{
    const struct fw_stacks *stacks = &signs->analysis->capture->stacks;
    const struct fw_stack_frame *frame, *top = fw_stack_top(stacks, stack);
    fw_stack own = fw_own_frame(signs, stack);
    unsigned found = 0;
    for (; stack != own && (frame = fw_stack_top(stacks, stack)); stack = frame->caller) {
        /* A library that spins for its threads also calls the work that they share. */
        bool calls_work = frame->module != top->module && !(found & FW_SIGN_CLOCK);
        found |= fw_name_signs(signs, frame->function) |
                 (fw_name_signs(signs, frame->module) & ~(calls_work ? FW_SIGN_POLLS : 0U)) |
                 (frame->flags & FW_FRAME_CLOCK ? FW_SIGN_CLOCK : 0);
    }
    found &= ~(unsigned)FW_SIGN_WAITS;
    found |= top && loops(signs, top) ? FW_SIGN_POLLS : 0;
    for (int level = 0; level < waiting_frames && (frame = fw_stack_top(stacks, own)); level++) {
        found |= fw_name_signs(signs, frame->function) & FW_SIGN_WAITS;
        own = fw_own_frame(signs, frame->caller);
    }
    return found;
}

unsigned fw_name_signs(struct fw_signs *signs, fw_str name)
{
    return name ? (unsigned)remembered(signs, &signs->of_names, name, find_name_signs) : 0;
}

unsigned fw_stack_signs(struct fw_signs *signs, fw_stack stack)
{
    return stack ? (unsigned)remembered(signs, &signs->of_stacks, stack, find_stack_signs) : 0;
}

enum fw_call_kind fw_name_kind(struct fw_signs *signs, fw_str name)
{
    return (enum fw_call_kind)remembered(signs, &signs->kinds, name, find_kind);
}

enum fw_chore fw_name_chore(struct fw_signs *signs, fw_str name)
{
    return name ? (enum fw_chore)remembered(signs, &signs->chores, name, find_chore)
                : FW_CHORE_NONE;
}

fw_stack fw_chore_frame(struct fw_signs *signs, fw_stack stack)
{
    return stack ? (fw_stack)remembered(signs, &signs->chore_frames, stack, find_chore_frame) : 0;
}

bool fw_awaits_gil(struct fw_signs *signs, fw_stack stack)
{
    const struct fw_stack_frame *frame =
        fw_stack_top(&signs->analysis->capture->stacks, fw_chore_frame(signs, stack));
    return frame && fw_name_chore(signs, frame->function) == FW_CHORE_GIL;
}

fw_stack fw_own_frame(struct fw_signs *signs, fw_stack stack)
{
    return stack ? (fw_stack)remembered(signs, &signs->user_frames, stack, find_own_frame) : 0;
}

uint64_t fw_name_key(struct fw_signs *signs, fw_str name)
{
    return (uint64_t)remembered(signs, &signs->zone_keys, name, find_name_key);
}

uint64_t fw_place_key(struct fw_signs *signs, fw_str name, fw_stack stack)
{
    const struct fw_stack_frame *frame =
        fw_stack_top(&signs->analysis->capture->stacks, fw_own_frame(signs, stack));
    return frame ? fw_hash_mix(fw_pair_key(name, frame->function),
                               fw_pair_key(frame->file, frame->line))
                 : name;
}

bool fw_sample_spins(struct fw_signs *signs, const struct fw_sample *sample)
{
    unsigned found =
        sample->call ? fw_name_signs(signs, sample->call) : fw_stack_signs(signs, sample->stack);
    return sample->flags & FW_SAMPLE_SPINS || found & FW_SIGN_POLLS;
}

void fw_signs_release(struct fw_signs *signs)
{
    fw_map_release(&signs->of_names);
    fw_map_release(&signs->of_stacks);
    fw_map_release(&signs->kinds);
    fw_map_release(&signs->user_frames);
    fw_map_release(&signs->zone_keys);
    fw_map_release(&signs->chores);
    fw_map_release(&signs->chore_frames);
}
