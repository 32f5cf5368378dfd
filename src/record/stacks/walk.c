#include "record/stacks/walk.h"

#include <string.h>

#include "record/pe/step.h"

enum {
    MAX_FRAMES = 4096,
    MAX_PLACES = 200000,
    FRAME_POINTER_GUESSES = 8,
    OUTER_END_GUESSES = 64,
    /* Calls that have returned leave their addresses behind, but only in one live frame's room. */
    DOUBTFUL_FRAMES = 8,
};
static const uint64_t max_guessed_distance = UINT64_C(8) << 20;

static struct fw_place find_place(const struct fw_walk *walk, struct fw_module *module, uint64_t pc,
                                  bool interrupted, uint32_t word_bytes)
{
    fw_module_open(walk->modules, module);
    struct fw_place place = {module, pc - module->bias,
                             .rule = fw_step_by_frame_pointer(word_bytes)};
    if (!module->binary)
        return place;
    if (module->binary->is_pe && module->binary->is_x86_64) {
        place.has_table = true;
        place.function = fw_step_by_pe(module->binary, place.offset, interrupted, &place.rule);
        if (!place.function && module->origin == FW_CODE_USER)
            place.function = fw_pe_leaf_start(module->binary, place.offset);
    }
#ifndef _WIN32
    if (fw_step_by_dwarf(fw_binary_cfi(module->binary), place.offset, word_bytes, &place.rule)) {
        place.has_table = true;
        place.function = fw_binary_function_start(module->binary, place.offset);
    }
#endif
    if (module->origin == FW_CODE_USER || module->runs == FW_LANGUAGE_LUA)
        place.callee = fw_binary_call_target(module->binary, place.offset);
    if (module->origin != FW_CODE_DRIVER)
        place.spins = fw_binary_spins_at(module->binary, place.offset);
    return place;
}

static struct fw_place place_at(struct fw_walk *walk, uint64_t pc, bool interrupted,
                                uint32_t word_bytes)
{
    uint64_t key = pc << 1 | interrupted;
    int64_t known = fw_map_get(&walk->place_by_pc, key, 0);
    if (known)
        return walk->places.items[known - 1];
    struct fw_module *module = fw_module_at(walk->modules, pc);
    if (!module)
        return (struct fw_place){.rule = fw_step_by_frame_pointer(word_bytes)};
    if (walk->places.count == MAX_PLACES)
        fw_walk_forget_places(walk);
    FW_PUSH(walk->places, find_place(walk, module, pc, interrupted, word_bytes));
    *fw_map_slot(&walk->place_by_pc, key) = (int64_t)walk->places.count;
    return walk->places.items[walk->places.count - 1];
}

static struct fw_walk_frame *last_frame(const struct fw_walk *walk)
{
    return &walk->frames.items[walk->frames.count - 1];
}

static const struct fw_code *code_at(const struct fw_walk *walk, uint64_t address)
{
    return fw_code_at(walk->code, address, walk->time_ns);
}

static bool is_in_code_heap(const struct fw_walk *walk, uint64_t address)
{
    return address >= walk->code->heap_start && address < walk->code->heap_end;
}

static void describe_generated(const struct fw_walk *walk, struct fw_walk_frame *frame, uint64_t fp,
                               const struct fw_stack_memory *memory)
{
    struct fw_jit_frame shape = frame->code->frame;
    const struct fw_code *callee = walk->frames.count ? last_frame(walk)->code : NULL;
    uint64_t bytecode = fw_interpreted_bytecode(shape, fp, memory, frame->marks);
    const struct fw_code *method = bytecode ? code_at(walk, bytecode) : NULL;
    frame->named_by = method && method->frame.shape == FW_JIT_BYTECODE ? bytecode : frame->pc;
    /* It is the same call, and the frame pointer is already its caller's. */
    if (callee && callee->frame.shape == FW_JIT_SECOND_HALF) {
        shape.shape = FW_JIT_FIXED_FRAME;
        frame->named_by = 0;
    }
    frame->place.rule = fw_step_by_frame(shape);
}

static void add_frame(struct fw_walk *walk, const struct fw_stack_copy *registers, bool interrupted,
                      uint64_t return_slot, const struct fw_stack_memory *memory)
{
    struct fw_walk_frame frame = {registers->pc - !interrupted, return_slot,
                                  .interrupted = interrupted};
    frame.code = code_at(walk, frame.pc);
    if (frame.code)
        describe_generated(walk, &frame, registers->fp, memory);
    /* Stepping by a register that is no frame pointer would pass over the calls that matter. */
    else if (!is_in_code_heap(walk, frame.pc))
        frame.place = place_at(walk, frame.pc, interrupted, memory->word_bytes);
    FW_PUSH(walk->frames, frame);
}

static bool is_code(const struct fw_walk *walk, uint64_t address)
{
    return fw_module_at(walk->modules, address) || code_at(walk, address);
}

/* Where the rule leads, or 0. */
static uint64_t try_rule(const struct fw_step_rule *rule, struct fw_stack_copy registers,
                         const struct fw_stack_memory *memory)
{
    uint64_t slot;
    return fw_step(rule, memory, &registers, &slot) == FW_STEPPED ? registers.pc - 1 : 0;
}

/* A runtime's code may be stopped before it has built its frame or after it has left it, and its
 * stubs often have none. Then the return address is at or next to the top of the stack. */
static struct fw_step_rule choose_rule(const struct fw_walk *walk, struct fw_stack_copy registers,
                                       const struct fw_stack_memory *memory)
{
    const struct fw_walk_frame *frame = last_frame(walk);
    const struct fw_code *code = frame->code;
    if (!frame->interrupted || frame->place.has_table || !walk->code->pages.count)
        return frame->place.rule;
    /* A frame of a known size may have an old return address anywhere in its room. */
    bool is_built = code && code->frame.bytes && frame->pc - code->start >= code->frame.built_at;
    if (is_built && is_code(walk, try_rule(&frame->place.rule, registers, memory)))
        return frame->place.rule;
    for (uint32_t pushed = 0; pushed <= memory->word_bytes; pushed += memory->word_bytes) {
        struct fw_step_rule rule =
            fw_step_by_frame((struct fw_jit_frame){pushed, pushed, .shape = FW_JIT_FIXED_FRAME});
        const struct fw_code *caller = code_at(walk, try_rule(&rule, registers, memory));
        if (caller && caller->frame.shape != FW_JIT_BYTECODE)
            return rule;
    }
    return frame->place.rule;
}

/* From the last frame, whose registers these are. */
static enum fw_step_result step_out(struct fw_walk *walk, struct fw_stack_copy *registers,
                                    const struct fw_stack_memory *memory)
{
    while (walk->frames.count < MAX_FRAMES) {
        struct fw_step_rule rule = choose_rule(walk, *registers, memory);
        uint64_t slot;
        enum fw_step_result result = fw_step(&rule, memory, registers, &slot);
        if (result != FW_STEPPED)
            return result;
        add_frame(walk, registers, rule.interrupted, slot, memory);
    }
    return FW_STEP_NOT_COPIED;
}

static bool holds_code_address(const struct fw_walk *walk, const struct fw_stack_memory *memory,
                               uint64_t address, uint64_t *word)
{
    return fw_stack_read(memory, address, word) && is_code(walk, *word);
}

/* The kernel does not give a blocked thread's frame pointer, which unoptimised code needs. A frame
 * record is a pointer further up the stack followed by a return address: try the lowest few. */
static enum fw_step_result guess_frame_pointer(struct fw_walk *walk,
                                               struct fw_stack_copy *registers,
                                               const struct fw_stack_memory *memory)
{
    size_t count = walk->frames.count;
    uint64_t saved, back;
    int guesses = 0;
    for (uint64_t at = registers->sp;
         guesses < FRAME_POINTER_GUESSES && fw_stack_read(memory, at, &saved);
         at += memory->word_bytes) {
        if (saved - at - 1 >= max_guessed_distance ||
            !holds_code_address(walk, memory, at + memory->word_bytes, &back))
            continue;
        guesses++;
        struct fw_stack_copy guess = *registers;
        guess.fp = at;
        enum fw_step_result result = step_out(walk, &guess, memory);
        if (walk->frames.count > count + 1 && result != FW_STEP_LOST) {
            *registers = guess;
            return result;
        }
        walk->frames.count = count;
    }
    return FW_STEP_LOST;
}

/* Drops the frames from `first` up to the last of the next few that its caller did not call. */
static void drop_doubtful(struct fw_walk *walk, size_t first)
{
    struct fw_walk_frame *frames = walk->frames.items;
    size_t sure = first;
    for (size_t i = first + 1; i < walk->frames.count && i <= first + DOUBTFUL_FRAMES; i++) {
        const struct fw_place *caller = &frames[i].place, *called = &frames[i - 1].place;
        if (caller->callee && caller->module == called->module &&
            caller->callee != called->function)
            sure = i;
    }
    memmove(frames + first, frames + sure, (walk->frames.count - sure) * sizeof *frames);
    walk->frames.count -= sure - first;
}

/* No registers lead into the outer end of a deep stack. It starts at the lowest return address from
 * which the steps end exactly at the thread's first function. */
static void find_outer_end(struct fw_walk *walk, uint64_t sp, const struct fw_stack_memory *memory)
{
    size_t count = walk->frames.count;
    int guesses = 0;
    for (size_t offset = 0; offset < memory->outer.size && guesses < OUTER_END_GUESSES;
         offset += memory->word_bytes) {
        uint64_t at = memory->outer.address + offset;
        struct fw_stack_copy guess = {.sp = at + memory->word_bytes};
        if (at < sp || !holds_code_address(walk, memory, at, &guess.pc))
            continue;
        guesses++;
        fw_stack_read(memory, at - memory->word_bytes, &guess.fp);
        add_frame(walk, &guess, false, at, memory);
        bool ended = step_out(walk, &guess, memory) == FW_STEP_AT_END;
        const struct fw_place *last = &last_frame(walk)->place;
        /* A thread's stack is copied only up to the C library's function that started it. */
        if (ended && walk->frames.count > count + 1 &&
            (last->rule.outermost || (last->module && last->module->origin == FW_CODE_SYSTEM))) {
            drop_doubtful(walk, count);
            return;
        }
        walk->frames.count = count;
    }
}

static void walk_part(struct fw_walk *walk, const struct fw_stack_part *part)
{
    struct fw_stack_copy registers = part->registers;
    const struct fw_stack_memory *memory = &part->memory;
    walk->last_part = walk->frames.count;
    add_frame(walk, &registers, !walk->last_part, 0, memory);
    bool lacks_fp = !registers.fp;
    enum fw_step_result result = step_out(walk, &registers, memory);
    if (result == FW_STEP_LOST && lacks_fp && !registers.fp)
        result = guess_frame_pointer(walk, &registers, memory);
    FW_EACH (frame, walk->frames) {
        if (!frame->place.module && !frame->code && !is_in_code_heap(walk, frame->pc) &&
            !walk->unknown_pc)
            walk->unknown_pc = frame->pc;
    }
    if (result == FW_STEP_AT_END)
        return;
    size_t count = walk->frames.count;
    find_outer_end(walk, registers.sp, memory);
    if (result == FW_STEP_NOT_COPIED || walk->frames.count > count)
        walk->cut_after = count;
}

void fw_walk_stack(struct fw_walk *walk, const struct fw_stack_part *parts, size_t count)
{
    walk->frames.count = walk->cut_after = walk->unknown_pc = 0;
    for (size_t i = 0; i < count; i++)
        walk_part(walk, &parts[i]);
}

void fw_walk_offer_bytecode(struct fw_walk *walk, uint64_t address)
{
    /* V8 runs each bytecode in a stub that the interpreter's frame has called. */
    struct fw_walk_frame *frame = walk->frames.items;
    frame += walk->frames.count > 1 && frame[1].marks[1].slot && !frame->marks[0].slot &&
             !frame->place.has_table;
    const struct fw_code *method = frame->marks[0].slot ? code_at(walk, address) : NULL;
    if (method && method == code_at(walk, frame->named_by))
        frame->named_by = address;
}

bool fw_walk_ends_in_untold_code(const struct fw_walk *walk)
{
    return walk->frames.count && !last_frame(walk)->code &&
           is_in_code_heap(walk, last_frame(walk)->pc);
}

void fw_walk_describe_path(const struct fw_walk *walk, size_t first,
                           const struct fw_site_record *site, struct fw_site_path *path)
{
    struct fw_stack_mark marks[FW_PATH_CALLS + 1 + FW_MARKS_PER_FRAME];
    uint32_t count = 0;
    for (size_t i = first - 1; i < walk->frames.count; i++) {
        const struct fw_walk_frame *frame = &walk->frames.items[i];
        if (i >= first)
            marks[count++] = (struct fw_stack_mark){frame->return_slot, (uint32_t)(frame->pc + 1)};
        /* All of an interpreter's calls return to the same few places. */
        for (size_t mark = 0; mark < FW_MARKS_PER_FRAME && frame->marks[mark].slot; mark++)
            marks[count++] = frame->marks[mark];
        if (count > FW_PATH_CALLS)
            return;
    }
    path->key = 0;
    path->count = count;
    for (uint32_t i = 0; i < count; i++) {
        path->returns[i].offset = (uint32_t)(marks[i].slot - site->sp);
        path->returns[i].low_bits = marks[i].low_bits;
    }
    path->key = site->key;
}

void fw_walk_forget_places(struct fw_walk *walk)
{
    walk->places.count = 0;
    fw_map_clear(&walk->place_by_pc);
}

void fw_walk_release(struct fw_walk *walk)
{
    FW_RELEASE(walk->places);
    FW_RELEASE(walk->frames);
    fw_map_release(&walk->place_by_pc);
}
