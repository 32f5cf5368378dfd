#include "record/runtimes/generated.h"

#include <string.h>

#include "knowledge/scripts.h"
#include "record/runtimes/v8_inlining.h"
#include "record/stacks/names.h"

/* Without a line. */
static struct fw_code_source own_source(struct fw_generated *generated, struct fw_code *code)
{
    if (!code->source.is_known && code->name[0] && fw_is_script(code->language)) {
        const char *home = code->assembly ? fw_assembly_path(code->assembly) : code->file;
        code->source = (struct fw_code_source){
            .function = fw_intern_text(&generated->capture->strings, code->name),
            .file = fw_intern_source_path(&generated->capture->strings, NULL, code->file),
            .is_library = fw_is_library_script(code->language, home, code->name),
        };
    }
    code->source.is_known = true;
    return code->source;
}

/* NULL if the address comes before them all. They need not be in order. */
static const struct fw_jit_position *position_at(const struct fw_code *code, uint64_t address)
{
    const struct fw_jit_position *best = NULL;
    for (uint32_t i = 0; i < code->position_count; i++) {
        const struct fw_jit_position *position = &code->positions[i];
        if (position->offset <= address - code->start &&
            (!best || position->offset >= best->offset))
            best = position;
    }
    return best;
}

static fw_stack add_source(struct fw_generated *generated, fw_stack caller,
                           const struct fw_code *code, struct fw_code_source source)
{
    struct fw_stack_frame frame = {
        .caller = caller,
        .function = source.function,
        .file = source.file,
        .line = source.line,
        .origin = source.is_library ? FW_CODE_SYSTEM : FW_CODE_USER,
        .language = (uint8_t)code->language,
    };
    return source.function ? fw_stacks_add(&generated->capture->stacks, frame) : caller;
}

static fw_stack add_bytecode(struct fw_generated *generated, fw_stack caller, struct fw_code *code,
                             uint64_t address)
{
    if (!code || code->frame.shape != FW_JIT_BYTECODE)
        return caller;
    const struct fw_jit_position *position = position_at(code, address);
    struct fw_code_source source = own_source(generated, code);
    source.line = position ? position->line : 0;
    return add_source(generated, caller, code, source);
}

static fw_stack add_compiled_java(struct fw_generated *generated, fw_stack stack,
                                  const struct fw_code *code, uint64_t address, int64_t time_ns)
{
    const struct fw_jit_position *position = position_at(code, address);
    if (!position) {
        struct fw_code *method = fw_code_at(&generated->map, code->unit, time_ns);
        return method ? add_source(generated, stack, method, own_source(generated, method)) : stack;
    }
    uint64_t calls[FW_JIT_DEPTH_LIMIT];
    size_t count = 0;
    unsigned depth = FW_JIT_DEPTH_LIMIT;
    for (size_t i = (size_t)(position - code->positions) + 1; depth && i-- > 0;) {
        if (code->positions[i].depth < depth) {
            depth = code->positions[i].depth;
            calls[count++] = code->positions[i].source;
        }
    }
    while (count--)
        stack = add_bytecode(generated, stack, fw_code_at(&generated->map, calls[count], time_ns),
                             calls[count]);
    return stack;
}

static void find_inlined_sources(struct fw_generated *generated, struct fw_code *code,
                                 int64_t time_ns)
{
    struct fw_v8_owner *owners = fw_v8_find_owners(&generated->map, code, time_ns);
    code->sources = fw_alloc(code->position_count, sizeof *code->sources);
    for (uint32_t i = 0; i < code->position_count; i++) {
        if (owners[i].function)
            code->sources[i] = own_source(generated, owners[i].function);
        code->sources[i].line = owners[i].line;
    }
    free(owners);
}

static fw_stack add_compiled_script(struct fw_generated *generated, fw_stack caller,
                                    struct fw_code *code, uint64_t address, int64_t time_ns)
{
    const struct fw_jit_position *position = position_at(code, address);
    if (position && !code->sources)
        find_inlined_sources(generated, code, time_ns);
    struct fw_code_source outer = own_source(generated, code);
    struct fw_code_source inner = position ? code->sources[position - code->positions] : outer;
    if (inner.function != outer.function || inner.file != outer.file)
        caller = add_source(generated, caller, code, outer);
    return add_source(generated, caller, code, inner);
}

/* People have the source of their own code, so what that calls in an assembly with no debug file is
 * another's. So is a method that its own debug file lacks, such as one that calls native code. */
static bool is_bought_in(const struct fw_stacks *stacks, fw_stack caller)
{
    const struct fw_stack_frame *frame;
    while ((frame = fw_stack_top(stacks, caller)) &&
           (frame->origin != FW_CODE_USER || frame->language != FW_LANGUAGE_CSHARP))
        caller = frame->caller;
    return frame && frame->file;
}

static struct fw_code_source find_il_source(struct fw_generated *generated, struct fw_code *code,
                                            uint64_t il_offset)
{
    struct fw_code_source source = own_source(generated, code);
    struct fw_buffer file = {0};
    if (fw_assembly_find_line(code->assembly, generated->pid, code->token, (uint32_t)il_offset,
                              &file, &source.line))
        source.file =
            fw_intern_source_path(&generated->capture->strings, NULL, fw_buffer_text(&file));
    fw_buffer_release(&file);
    return source;
}

static fw_stack add_compiled_il(struct fw_generated *generated, fw_stack caller,
                                struct fw_code *code, uint64_t address)
{
    struct fw_code_source source = own_source(generated, code);
    if (!code->assembly || source.is_library || !source.function)
        return add_source(generated, caller, code, source);
    const struct fw_jit_position *position = position_at(code, address);
    if (!code->sources)
        code->sources = fw_alloc(code->position_count + 1, sizeof *code->sources);
    struct fw_code_source *known = &code->sources[position ? position - code->positions + 1 : 0];
    if (!known->is_known)
        *known = find_il_source(generated, code, position ? position->source : FW_IL_NOWHERE);
    source = *known;
    source.is_library = !source.file && is_bought_in(&generated->capture->stacks, caller);
    return add_source(generated, caller, code, source);
}

fw_stack fw_generated_add(struct fw_generated *generated, fw_stack caller, uint64_t address,
                          int64_t time_ns)
{
    struct fw_code *code = fw_code_at(&generated->map, address, time_ns);
    if (!code || code->frame.shape == FW_JIT_BYTECODE)
        return add_bytecode(generated, caller, code, address);
    if (code->language == FW_SCRIPT_JAVA)
        return add_compiled_java(generated, caller, code, address, time_ns);
    if (code->language == FW_SCRIPT_JAVASCRIPT)
        return add_compiled_script(generated, caller, code, address, time_ns);
    return add_compiled_il(generated, caller, code, address);
}
