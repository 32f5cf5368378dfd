#include "formats/installed_program.h"

#include "knowledge/scripts.h"

struct search {
    const struct fw_capture *capture;
    struct fw_map package_of_file; /* A hash of its name; 1 for none. */
    struct fw_map frames_within;   /* By outermost package. */
    uint64_t busiest, launcher;
    const struct fw_stack_frame *own_line;
    bool has_own_lines;
};

static uint64_t hash_of(struct fw_package_name name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = fw_hash_mix(hash, name.start[i] == '-' ? '_' : (uint8_t)name.start[i] | 0x20);
    return name.length ? hash | 2 : 1;
}

static uint64_t package_of(struct search *search, const struct fw_stack_frame *frame)
{
    if (!fw_is_script(frame->language) || !frame->file)
        return 0;
    int64_t *known = fw_map_slot(&search->package_of_file, frame->file);
    if (!*known)
        *known = (int64_t)hash_of(fw_package_of(fw_capture_text(search->capture, frame->file)));
    return *known == 1 ? 0 : (uint64_t)*known;
}

static void note_own_line(struct search *search, const struct fw_stack_frame *frame,
                          bool in_package)
{
    const char *file = fw_capture_text(search->capture, frame->file);
    /* A package may make code of its own, which has no file. */
    if (!file || (in_package && file[0] == '<'))
        return;
    if (!search->launcher && !in_package)
        search->launcher = hash_of(fw_package_named_like(file));
    search->has_own_lines |= search->own_line && (search->own_line->file != frame->file ||
                                                  search->own_line->line != frame->line);
    search->own_line = frame;
}

static uint64_t find_program(struct search *search)
{
    const struct fw_stacks *stacks = &search->capture->stacks;
    uint64_t *outermost = fw_alloc(stacks->frames.count + 1, sizeof *outermost);
    for (size_t id = 1; id <= stacks->frames.count; id++) {
        const struct fw_stack_frame *frame = &stacks->frames.items[id - 1];
        uint64_t package = outermost[frame->caller];
        outermost[id] = package = package ? package : package_of(search, frame);
        if (fw_is_script(frame->language) && frame->origin == FW_CODE_USER)
            note_own_line(search, frame, package != 0);
        if (package && ++*fw_map_slot(&search->frames_within, package) >
                           fw_map_get(&search->frames_within, search->busiest, 0))
            search->busiest = package;
    }
    free(outermost);
    return fw_map_find(&search->frames_within, search->launcher) ? search->launcher
           : search->has_own_lines                               ? 0
                                                                 : search->busiest;
}

void fw_own_installed_program(struct fw_capture *capture)
{
    struct search search = {capture};
    uint64_t program = find_program(&search);
    FW_EACH (frame, capture->stacks.frames) {
        if (program && package_of(&search, frame) == program)
            frame->origin = FW_CODE_USER;
    }
    fw_map_release(&search.package_of_file);
    fw_map_release(&search.frames_within);
}
