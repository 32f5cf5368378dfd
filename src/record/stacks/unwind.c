#include "record/stacks/unwind.h"

#include <string.h>

#include "record/proc.h"
#include "record/runtimes/generated.h"
#include "record/runtimes/scripts.h"
#include "record/stacks/script_hints.h"
#include "record/stacks/walk.h"
#include "support/os/clock.h"
#include "support/os/path.h"

enum {
    /* Of a deeper stack, this many calls are kept at each end. */
    END_FRAMES = 500,
    MAX_PARTS = 2,
    /* Code that a JIT compiler wrote is in no module, however often the map is read again. */
    UNKNOWN_REGION_BITS = 16,
    MAX_UNKNOWN_REGIONS = 65536,
};
static const int64_t maps_period_ns = 50 * FW_NS_PER_MS;

struct fw_unwinder {
    struct fw_capture *capture;
    uint32_t word_bytes;
    struct fw_modules modules;
    int64_t maps_read_ns;
    struct fw_map unknown_regions;
    struct fw_walk walk;
    struct fw_scripts scripts;
    struct fw_generated generated;
    int64_t time_ns;                         /* Of the stack in hand. */
    FW_ARRAY(struct fw_script_frame) script; /* Its script frames, innermost first. */
};

static void forget_places(struct fw_unwinder *unwinder)
{
    fw_walk_forget_places(&unwinder->walk);
    fw_map_clear(&unwinder->unknown_regions);
}

static void add_maps(struct fw_unwinder *unwinder, const char *text, bool drop_others)
{
    if (fw_modules_add(&unwinder->modules, text, drop_others))
        forget_places(unwinder);
}

void fw_unwinder_add_maps(struct fw_unwinder *unwinder, const char *text)
{
    add_maps(unwinder, text, false);
}

static void read_maps(struct fw_unwinder *unwinder, bool drop_others)
{
    struct fw_buffer text = {0};
    if (unwinder->modules.pid && fw_proc_maps(unwinder->modules.pid, &text))
        add_maps(unwinder, text.data, drop_others);
    fw_buffer_release(&text);
}

void fw_unwinder_add_module(struct fw_unwinder *unwinder, const struct fw_module_record *record)
{
    /* The map is surer: the process may see other files than this one does. */
    if (!fw_module_at(&unwinder->modules, record->start))
        read_maps(unwinder, false);
    char *given = fw_strndup(record->path, strnlen(record->path, sizeof record->path));
    if (fw_modules_add_told(&unwinder->modules, record->start, record->end, given))
        forget_places(unwinder);
    free(given);
}

bool fw_unwinder_add_code(struct fw_unwinder *unwinder, const void *records, size_t size)
{
    return fw_code_map_read(&unwinder->generated.map, records, size);
}

void fw_unwinder_forget_unloaded(struct fw_unwinder *unwinder)
{
    read_maps(unwinder, true);
}

/* Returns whether the address is now in a module. */
static bool look_for_module(struct fw_unwinder *unwinder, uint64_t address, bool urgent)
{
    uint64_t region = address >> UNKNOWN_REGION_BITS;
    int64_t now_ns = fw_clock_ns();
    if (!unwinder->modules.pid || !region || fw_map_find(&unwinder->unknown_regions, region) ||
        unwinder->unknown_regions.count >= MAX_UNKNOWN_REGIONS ||
        (!urgent && now_ns - unwinder->maps_read_ns < maps_period_ns))
        return false;
    read_maps(unwinder, false);
    if (fw_module_at(&unwinder->modules, address))
        return true;
    unwinder->maps_read_ns = now_ns;
    fw_map_slot(&unwinder->unknown_regions, region);
    return false;
}

static bool is_probe(const struct fw_walk_frame *frame)
{
    return frame->place.module && frame->place.module->is_probe;
}

/* The probe's frames and generated code are stored as empty frames: they are left out when the
 * stack is read, but say that the frame outside them called something else. */
static fw_stack add_place(struct fw_unwinder *unwinder, fw_stack caller,
                          const struct fw_walk_frame *at, bool in_api)
{
    struct fw_capture *capture = unwinder->capture;
    struct fw_module *module = at->place.module;
    struct fw_stack_frame frame = {.caller = caller, .origin = FW_CODE_SYSTEM};
    if (!module || module->is_probe) {
        const struct fw_stack_frame *outer = fw_stack_top(&capture->stacks, caller);
        return outer && outer->module ? fw_stacks_add(&capture->stacks, frame) : caller;
    }
    if (!module->name) {
        module->name = fw_intern_text(&capture->strings, fw_path_name(module->path));
        module->build_id =
            module->binary ? fw_intern_text(&capture->strings, module->binary->build_id) : 0;
    }
    frame.module = module->name;
    frame.build_id = module->build_id;
    /* Layers and drivers may have any name, and lie in any folder. */
    frame.origin = in_api && module->is_library && module->origin == FW_CODE_USER ? FW_CODE_DRIVER
                                                                                  : module->origin;
    uint64_t function = at->place.function ? at->place.function : at->place.offset;
    /* Other code gets no lines, so all the places in one of its functions are alike. */
    frame.offset = !module->binary ? 0 : frame.origin == FW_CODE_USER ? at->place.offset : function;
    if (module->binary && frame.origin == FW_CODE_USER) {
        frame.into_function = (uint32_t)(frame.offset - function);
        frame.flags = at == unwinder->walk.frames.items ? FW_FRAME_INTERRUPTED : 0;
    }
    size_t known = capture->stacks.frames.count;
    fw_stack stack = fw_stacks_add(&capture->stacks, frame);
    if (stack > known)
        fw_naming_ask(module->source, frame.offset,
                      frame.origin == FW_CODE_USER ? at->place.callee : 0);
    return stack;
}

/* How many of the innermost frames were called through a wrapper. */
static size_t frames_inside_probe(const struct fw_walk *walk)
{
    for (size_t i = 0; i < walk->frames.count; i++) {
        if (is_probe(&walk->frames.items[i]))
            return i;
    }
    return 0;
}

static fw_stack add_cut(struct fw_unwinder *unwinder, fw_stack caller)
{
    return fw_stacks_add(&unwinder->capture->stacks,
                         fw_cut_frame(&unwinder->capture->strings, caller));
}

/* Where the script frames are known, those that run them say nothing more. */
static bool runs_script(const struct fw_unwinder *unwinder, const struct fw_walk_frame *frame)
{
    const struct fw_module *module = frame->place.module;
    return unwinder->script.count &&
           (!module || module->runs == unwinder->script.items[0].language);
}

/* Gives every script frame an address, and puts those of several runtimes in one order. */
static void place_script(struct fw_unwinder *unwinder)
{
    uint64_t outermost = UINT64_MAX;
    FW_EACH (frame, unwinder->walk.frames)
        outermost = runs_script(unwinder, frame) ? frame->return_slot + 1 : outermost;
    struct fw_script_frame *frames = unwinder->script.items;
    for (size_t count = unwinder->script.count, i = count; i-- > 0;) {
        bool has_caller = i + 1 < count && frames[i + 1].language == frames[i].language;
        if (!frames[i].stack)
            frames[i].stack = has_caller ? frames[i + 1].stack : outermost;
    }
    for (size_t i = 1; i < unwinder->script.count; i++) {
        struct fw_script_frame frame = frames[i];
        size_t to = i;
        for (;
             to && frames[to - 1].language != frame.language && frames[to - 1].stack > frame.stack;
             to--)
            frames[to] = frames[to - 1];
        frames[to] = frame;
    }
}

/* A stack as it is put together, from the outside in. */
struct splice {
    fw_stack stack;
    size_t scripts_left;
};

/* Adds the script frames that are run at or above that address. */
static void add_script(struct fw_unwinder *unwinder, struct splice *splice, uint64_t address)
{
    const struct fw_script_frame *frames = unwinder->script.items;
    for (; splice->scripts_left && frames[splice->scripts_left - 1].stack >= address;
         splice->scripts_left--) {
        struct fw_stack_frame frame =
            fw_script_frame_of(&unwinder->scripts, &frames[splice->scripts_left - 1]);
        frame.caller = splice->stack;
        splice->stack = frame.function ? fw_stacks_add(&unwinder->capture->stacks, frame)
                                       : add_cut(unwinder, splice->stack);
    }
}

/* Adds the walk's frames from `end` - 1 down to `first`, each with the scripts that it runs. */
static void add_frames(struct fw_unwinder *unwinder, struct splice *splice, size_t first,
                       size_t end, size_t in_api)
{
    const struct fw_walk *walk = &unwinder->walk;
    for (size_t i = end; i > first; i--) {
        const struct fw_walk_frame *frame = &walk->frames.items[i - 1];
        /* A walk that was lost ends inside the frames that run the script. */
        add_script(unwinder, splice,
                   i < walk->frames.count ? frame[1].return_slot : frame->return_slot);
        if (frame->code)
            splice->stack = fw_generated_add(&unwinder->generated, splice->stack, frame->named_by,
                                             unwinder->time_ns);
        else if (!runs_script(unwinder, frame))
            splice->stack = add_place(unwinder, splice->stack, frame, i <= in_api);
    }
}

static fw_stack add_walk(struct fw_unwinder *unwinder, size_t in_api)
{
    const struct fw_walk *walk = &unwinder->walk;
    /* The frames from `inner` up to `outer` are left out. */
    size_t count = walk->frames.count, inner = walk->cut_after, outer = walk->cut_after;
    if (count > 2 * (size_t)END_FRAMES) {
        inner = inner && inner < END_FRAMES ? inner : END_FRAMES;
        outer = outer > count - END_FRAMES ? outer : count - END_FRAMES;
    }
    struct splice splice = {0, unwinder->script.count};
    place_script(unwinder);
    add_frames(unwinder, &splice, outer, count, in_api);
    if (inner)
        splice.stack = add_cut(unwinder, splice.stack);
    add_frames(unwinder, &splice, 0, inner, in_api);
    add_script(unwinder, &splice, 0);
    return splice.stack;
}

static fw_name read_script(struct fw_unwinder *unwinder, const struct fw_script_section *section,
                           const struct fw_stack_memory *memory)
{
    const struct fw_script_frame *frames = (const void *)(section + 1);
    size_t count = (section->header.size - sizeof *section) / sizeof *frames;
    for (size_t i = 0; i < count && unwinder->script.count < FW_SCRIPT_FRAMES; i++) {
        if (frames[i].flags & FW_SCRIPT_PLACE)
            fw_walk_offer_bytecode(&unwinder->walk, frames[i].code);
        else if (fw_take_script_hint(&unwinder->walk, memory, &frames[i]))
            FW_PUSH(unwinder->script, frames[i]);
    }
    return section->thread_name;
}

/* Returns how many parts there are. */
static size_t read_sections(const unsigned char *at, size_t size, uint32_t word_bytes,
                            struct fw_stack_part parts[MAX_PARTS],
                            const struct fw_script_section **script)
{
    size_t count = 0;
    for (const struct fw_record *header; size >= sizeof *header;
         at += header->size, size -= header->size) {
        header = (const void *)at;
        const struct fw_memory_section *range = (const void *)at;
        if (header->size < sizeof *header || header->size > size || header->size % 8)
            break;
        if (header->type == FW_SECTION_REGISTERS &&
            header->size >= sizeof *header + sizeof parts->registers && count < MAX_PARTS)
            parts[count++] = (struct fw_stack_part){*(const struct fw_stack_copy *)(header + 1),
                                                    {.word_bytes = word_bytes}};
        if (header->type == FW_SECTION_SCRIPT && header->size >= sizeof **script)
            *script = (const void *)at;
        if ((header->type == FW_SECTION_MEMORY || header->type == FW_SECTION_MEMORY_TO_TOP) &&
            header->size >= sizeof *range && count) {
            struct fw_stack_memory *memory = &parts[count - 1].memory;
            size_t bytes = header->size - sizeof *range;
            *(memory->inner.bytes ? &memory->outer : &memory->inner) =
                (struct fw_stack_range){range->address, at + sizeof *range, bytes};
            memory->top = header->type == FW_SECTION_MEMORY_TO_TOP ? range->address + bytes : 0;
        }
    }
    return count;
}

struct fw_unwound fw_unwind(struct fw_unwinder *unwinder, const void *sections, size_t size,
                            enum fw_stack_source source, int64_t time_ns)
{
    struct fw_walk *walk = &unwinder->walk;
    struct fw_stack_part parts[MAX_PARTS];
    const struct fw_script_section *script = NULL;
    size_t count = read_sections(sections, size, unwinder->word_bytes, parts, &script);
    walk->frames.count = unwinder->script.count = 0;
    unwinder->time_ns = walk->time_ns = time_ns;
    if (!count)
        return (struct fw_unwound){0};
    fw_walk_stack(walk, parts, count);
    while (walk->unknown_pc) {
        bool found = look_for_module(unwinder, walk->unknown_pc, source == FW_STACK_OF_CALL);
        /* Even a search that fails may have replaced the modules that the frames refer to. */
        if (found || !walk->places.count)
            fw_walk_stack(walk, parts, count);
        if (!found)
            break;
    }
    size_t in_api = source == FW_STACK_OF_SAMPLE_IN_API ? frames_inside_probe(walk) : 0;
    fw_name thread_name = script ? read_script(unwinder, script, &parts->memory) : 0;
    return (struct fw_unwound){add_walk(unwinder, in_api), walk->frames.items[0].place.spins,
                               thread_name};
}

struct fw_site_stacks fw_unwind_site(struct fw_unwinder *unwinder,
                                     const struct fw_site_record *record, size_t size,
                                     struct fw_site_path *path, int64_t time_ns)
{
    const struct fw_walk *walk = &unwinder->walk;
    struct fw_unwound unwound = fw_unwind(unwinder, record + 1, size, FW_STACK_OF_CALL, time_ns);
    struct fw_site_stacks stacks = {unwound.stack, .thread_name = unwound.thread_name};
    size_t count = walk->frames.count, first = count ? walk->last_part : 0;
    while (first < count && walk->frames.items[first].return_slot < record->sp)
        first++;
    if (!first)
        return stacks;
    /* The script frames are part of the site's key, and so are sure too. */
    struct splice innermost = {add_cut(unwinder, 0), unwinder->script.count};
    add_frames(unwinder, &innermost, 0, first, 0);
    add_script(unwinder, &innermost, 0);
    stacks.innermost = innermost.stack;
    /* HotSpot may yet tell of the code in which a walk was lost, so the next one is worth taking.
     */
    bool is_final =
        !fw_walk_ends_in_untold_code(walk) && (!walk->cut_after || walk->cut_after >= count);
    if (path && path->key != record->key && is_final)
        fw_walk_describe_path(walk, first, record, path);
    return stacks;
}

bool fw_is_driver_thread(struct fw_unwinder *unwinder, uint64_t routine, bool born_in_api)
{
    if (!fw_module_at(&unwinder->modules, routine) && !look_for_module(unwinder, routine, true))
        return born_in_api;
    /* A debug callback can start a thread of the program from inside a graphics call. */
    const struct fw_module *module = fw_module_at(&unwinder->modules, routine);
    return module->origin == FW_CODE_DRIVER || (born_in_api && module->is_library);
}

struct fw_unwinder *fw_unwinder_new(struct fw_capture *capture, const struct fw_shared *shared,
                                    struct fw_naming *naming, int32_t pid, uint32_t word_bytes)
{
    struct fw_unwinder *unwinder = fw_alloc(1, sizeof *unwinder);
    unwinder->capture = capture;
    unwinder->word_bytes = word_bytes == 4 ? 4 : 8;
    unwinder->modules = (struct fw_modules){pid, naming};
    unwinder->scripts = (struct fw_scripts){capture, shared, .lua.pid = pid};
    unwinder->generated = (struct fw_generated){capture, pid};
    unwinder->walk.modules = &unwinder->modules;
    unwinder->walk.code = &unwinder->generated.map;
    return unwinder;
}

void fw_unwinder_free(struct fw_unwinder *unwinder)
{
    fw_walk_release(&unwinder->walk);
    fw_modules_release(&unwinder->modules);
    fw_map_release(&unwinder->unknown_regions);
    fw_scripts_release(&unwinder->scripts);
    fw_code_map_release(&unwinder->generated.map);
    FW_RELEASE(unwinder->script);
    free(unwinder);
}
