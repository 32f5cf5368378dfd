/* walk.h: follows one copy of a stack outwards, and lists the instruction that each call is at. */
#ifndef FW_RECORD_STACKS_WALK_H
#define FW_RECORD_STACKS_WALK_H

#include "record/runtimes/code_map.h"
#include "record/stacks/generated_step.h"
#include "record/stacks/modules.h"
#include "support/base/map.h"

/* What is known of one address without names. */
struct fw_place {
    struct fw_module *module; /* NULL in code that the program generated. */
    uint64_t offset;
    uint64_t function; /* The offset that its function starts at, or 0. */
    uint64_t callee;   /* Where a direct call that ends here goes, or 0. */
    bool spins, has_table;
    struct fw_step_rule rule;
};

struct fw_walk_frame {
    uint64_t pc;          /* Inside the instruction in progress. */
    uint64_t return_slot; /* Where the stack holds the address after it, or 0. */
    struct fw_place place;
    bool interrupted; /* It is at any instruction, and not at a call. */

    const struct fw_code *code; /* NULL unless a runtime has told of it. */
    uint64_t named_by; /* The address of the instruction or bytecode that it is at, or 0. */
    struct fw_stack_mark marks[FW_MARKS_PER_FRAME];
};

/* Start from {modules, code}. */
struct fw_walk {
    const struct fw_modules *modules;
    const struct fw_code_map *code;
    int64_t time_ns; /* Of the stack in hand. */
    FW_ARRAY(struct fw_place) places;
    struct fw_map place_by_pc;

    FW_ARRAY(struct fw_walk_frame) frames; /* Innermost first. */
    size_t cut_after;                      /* Calls are missing outside this many frames; or 0. */
    size_t last_part;                      /* The first frame of the last part. */
    uint64_t unknown_pc;                   /* The first that was in no module, or 0. */
};

/* The frame pointer may be unknown, as 0. */
struct fw_stack_part {
    struct fw_stack_copy registers;
    struct fw_stack_memory memory;
};

/* Each part after the first is the stack that the one before was called from. */
void fw_walk_stack(struct fw_walk *walk, const struct fw_stack_part *parts, size_t count);
/* An interpreter saves its place only as it calls. This is what its register held. */
void fw_walk_offer_bytecode(struct fw_walk *walk, uint64_t address);
/* Says what the stack holds from frame `first` outwards, unless that is too much for a path. */
void fw_walk_describe_path(const struct fw_walk *walk, size_t first,
                           const struct fw_site_record *site, struct fw_site_path *path);
/* Whether its outermost frame is in the runtime's heap of code, but in none that is known yet. */
bool fw_walk_ends_in_untold_code(const struct fw_walk *walk);

/* For when the modules have changed. */
void fw_walk_forget_places(struct fw_walk *walk);
void fw_walk_release(struct fw_walk *walk);

#endif
