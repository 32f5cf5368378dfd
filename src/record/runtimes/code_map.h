/* code_map.h: what one process's generated code was at each address and time. Start from {0}. */
#ifndef FW_RECORD_RUNTIMES_CODE_MAP_H
#define FW_RECORD_RUNTIMES_CODE_MAP_H

#include "probe/jit_events.h"
#include "record/runtimes/il/assembly.h"
#include "support/base/array.h"
#include "support/base/intern.h"

/* A place in the source, in the capture's strings. */
struct fw_code_source {
    fw_str function, file;
    uint32_t line;
    bool is_known, is_library;
};

struct fw_code {
    uint64_t start, end, unit;
    int64_t born_ns, died_ns;
    struct fw_jit_frame frame;
    uint32_t token, language, holders, position_count;
    struct fw_assembly *assembly; /* May be NULL. */
    struct fw_jit_position *positions;
    /* Found when first needed: its own, and one for each position. */
    struct fw_code_source source, *sources;
    const char *file;
    char name[];
};

struct fw_code_page {
    uint64_t number;
    FW_ARRAY(struct fw_code *) codes; /* Oldest first. */
};

struct fw_code_map {
    FW_ARRAY(struct fw_code_page) pages;
    FW_ARRAY(struct fw_assembly *) assemblies;
    struct fw_map page_by_number, assembly_by_unit;
    uint64_t heap_start, heap_end; /* As in FW_JIT_HEAP. */
    size_t bytes;
};

/* Takes records of jit_events.h, aligned, which may hold anything. False if they are damaged. */
bool fw_code_map_read(struct fw_code_map *map, const void *records, size_t size);
/* NULL if none was there then. It holds until more is read. */
struct fw_code *fw_code_at(const struct fw_code_map *map, uint64_t address, int64_t time_ns);
/* Calls `visit` once for each code that was there then. */
void fw_code_map_visit(const struct fw_code_map *map, int64_t time_ns,
                       void (*visit)(void *context, struct fw_code *code), void *context);
void fw_code_map_release(struct fw_code_map *map);

#endif
