/* sites.c: chooses the line that each call is listed under. That is the user's innermost, unless it
 * lies in a helper, such as draw_quad, whose callers draw different things. */
#include "analyze/draws/draws.h"

/* Two functions that call one line are often a shadow pass and a main pass that draw one thing. */
enum {
    callers_of_a_helper = 3
};

struct chooser {
    const struct fw_analysis *analysis;
    struct fw_map seen;         /* Stacks with their pass and look. */
    struct fw_map callers;      /* Pairs of a place and a function that calls it. */
    struct fw_map caller_count; /* By place. */
    struct fw_map first_use;  /* By place and pass: the first call, as an index, and its caller. */
    struct fw_map helpers;    /* Places. */
    struct fw_map only_place; /* By function: the one place that it draws from, or 0 if several. */
};

static const struct fw_stack_frame *frame_at(const struct chooser *chooser, fw_stack stack)
{
    return fw_stack_top(&chooser->analysis->capture->stacks, stack);
}

uint64_t fw_line_key(const struct fw_capture *capture, fw_stack site)
{
    const struct fw_stack_frame *frame = fw_stack_top(&capture->stacks, site);
    return frame ? fw_hash_mix(fw_pair_key(frame->function, frame->file),
                               frame->line ? frame->line : frame->offset)
                 : 0;
}

static uint64_t place_of(const struct chooser *chooser, fw_stack site)
{
    return fw_line_key(chooser->analysis->capture, site);
}

static uint64_t look_of(const struct chooser *chooser, const struct fw_timed_draw *call)
{
    const struct fw_draw_state *state =
        fw_state_of_draw(&chooser->analysis->capture->inspection, call->draw);
    return fw_hash_mix(state->shader_hash, state->flags);
}

static void note_use(struct chooser *chooser, const struct fw_draws *draws, uint32_t index,
                     fw_stack site, fw_stack caller)
{
    const struct fw_timed_draw *call = &draws->calls.items[index];
    uint64_t place = place_of(chooser, site);
    fw_str function = frame_at(chooser, caller)->function;
    int64_t calling = (int64_t)place_of(chooser, caller);
    bool is_only = fw_map_get(&chooser->only_place, function, calling) == calling;
    *fw_map_slot(&chooser->only_place, function) = is_only ? calling : 0;
    if (!(*fw_map_slot(&chooser->callers, fw_hash_mix(place, function)))++ &&
        ++*fw_map_slot(&chooser->caller_count, place) >= callers_of_a_helper)
        fw_map_slot(&chooser->helpers, place);
    int64_t *first = fw_map_slot(&chooser->first_use, fw_hash_mix(place, call->pass));
    *first = *first ? *first : (int64_t)fw_pair_key(index, caller);
    fw_stack first_caller = (fw_stack)*first;
    if (frame_at(chooser, first_caller)->function != function ||
        (place_of(chooser, first_caller) != place_of(chooser, caller) &&
         look_of(chooser, &draws->calls.items[*first >> 32]) != look_of(chooser, call)))
        fw_map_slot(&chooser->helpers, place);
}

/* A helper may draw through functions that only it calls. */
static fw_stack past_helpers(const struct chooser *chooser, fw_stack site)
{
    for (fw_stack at = site, caller; (caller = fw_calling_frame(chooser->analysis, at));
         at = caller) {
        if (at != site && !fw_map_get(&chooser->only_place, frame_at(chooser, at)->function, 0))
            break;
        if (fw_map_find(&chooser->helpers, place_of(chooser, at)))
            site = caller;
    }
    return site;
}

void fw_choose_draw_sites(const struct fw_analysis *analysis, struct fw_draws *draws)
{
    struct chooser chooser = {analysis};
    for (uint32_t i = 0; i < draws->calls.count; i++) {
        const struct fw_timed_draw *call = &draws->calls.items[i];
        uint64_t use =
            fw_hash_mix(fw_pair_key(call->draw->stack, call->pass), look_of(&chooser, call));
        if ((*fw_map_slot(&chooser.seen, use))++)
            continue;
        fw_stack site = fw_user_frame(analysis, call->draw->stack);
        for (fw_stack caller; (caller = fw_calling_frame(analysis, site)); site = caller)
            note_use(&chooser, draws, i, site, caller);
    }
    struct fw_map by_stack = {0};
    FW_EACH (call, draws->calls) {
        int64_t *known = fw_map_slot(&by_stack, call->draw->stack);
        *known =
            *known ? *known : past_helpers(&chooser, fw_user_frame(analysis, call->draw->stack));
        call->site = (fw_stack)*known;
    }
    fw_map_release(&by_stack);
    fw_map_release(&chooser.seen);
    fw_map_release(&chooser.callers);
    fw_map_release(&chooser.caller_count);
    fw_map_release(&chooser.first_use);
    fw_map_release(&chooser.helpers);
    fw_map_release(&chooser.only_place);
}
