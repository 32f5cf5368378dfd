/* headers.h: the headers of a Windows program or library. An address is one in the loaded image,
 * from its start. */
#ifndef FW_RECORD_PE_HEADERS_H
#define FW_RECORD_PE_HEADERS_H

#include "support/base/cursor.h"

enum fw_pe_directory {
    FW_PE_EXPORTS = 0,
    FW_PE_UNWIND_TABLE = 3,
    FW_PE_DEBUG = 6,
    FW_PE_CLI = 14,
};

enum fw_pe_debug_type {
    FW_PE_CODEVIEW = 2,
    FW_PE_EMBEDDED_PDB = 17,
};

enum {
    FW_PE_HEADER_BYTES = 4096,
    /* In the unwind table: a function's start, its end, and how to unwind it. */
    FW_PE_ENTRY_BYTES = 12,
};

struct fw_pe {
    struct fw_cursor file, sections, directories;
    uint64_t preferred_base, image_bytes;
    uint32_t symbols_offset, symbol_count;
    bool is_x86_64;
};

struct fw_pe_section {
    struct fw_cursor name; /* Eight bytes. */
    uint32_t address, size;
    uint32_t file_offset, file_size;
};

/* `file` may be only the headers. False if it is no PE file. */
bool fw_pe_open(struct fw_cursor file, struct fw_pe *pe);
/* False past the last. */
bool fw_pe_section(const struct fw_pe *pe, size_t index, struct fw_pe_section *section);
/* Its address, and in the upper half its size. */
uint64_t fw_pe_directory(const struct fw_pe *pe, enum fw_pe_directory directory);

struct fw_pe_entry {
    uint32_t start, end, info;
};

struct fw_pe_entry fw_pe_entry_in(struct fw_cursor row);
/* The last of an unwind table that starts at or before the offset. Returns whether it holds that.
 */
bool fw_pe_find_entry(struct fw_cursor table, uint64_t offset, struct fw_pe_entry *entry);

/* These need the whole file. The first gives the rest of the section. */
struct fw_cursor fw_pe_from(const struct fw_pe *pe, uint32_t address);
struct fw_cursor fw_pe_range(const struct fw_pe *pe, uint64_t address_and_size);
/* The last of that type. */
struct fw_cursor fw_pe_debug_data(const struct fw_pe *pe, enum fw_pe_debug_type type);

#endif
