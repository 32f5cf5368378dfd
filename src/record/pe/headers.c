#include "record/pe/headers.h"

enum {
    SECTION_BYTES = 40,
    DEBUG_ENTRY_BYTES = 28,
    MAGIC_64_BIT = 0x20b,
    MACHINE_X86_64 = 0x8664,
};

bool fw_pe_open(struct fw_cursor file, struct fw_pe *pe)
{
    struct fw_cursor header = fw_cursor_from(file, fw_cursor_peek(file, 0x3c, 4));
    bool is_wide = fw_cursor_peek(header, 24, 2) == MAGIC_64_BIT;
    *pe = (struct fw_pe){
        .file = file,
        .sections = fw_cursor_part(header, 24 + fw_cursor_peek(header, 20, 2),
                                   fw_cursor_peek(header, 6, 2) * SECTION_BYTES),
        .directories = fw_cursor_from(header, is_wide ? 136 : 120),
        .preferred_base = is_wide ? fw_cursor_peek(header, 48, 8) : fw_cursor_peek(header, 52, 4),
        .image_bytes = fw_cursor_peek(header, 80, 4),
        .symbols_offset = (uint32_t)fw_cursor_peek(header, 12, 4),
        .symbol_count = (uint32_t)fw_cursor_peek(header, 16, 4),
        .is_x86_64 = fw_cursor_peek(header, 4, 2) == MACHINE_X86_64,
    };
    return fw_cursor_peek(file, 0, 2) == ('M' | 'Z' << 8) &&
           fw_cursor_peek(header, 0, 4) == ('P' | 'E' << 8) && pe->sections.left;
}

bool fw_pe_section(const struct fw_pe *pe, size_t index, struct fw_pe_section *section)
{
    struct fw_cursor row = fw_cursor_part(pe->sections, index * SECTION_BYTES, SECTION_BYTES);
    *section = (struct fw_pe_section){
        .name = fw_cursor_part(row, 0, 8),
        .size = (uint32_t)fw_cursor_peek(row, 8, 4),
        .address = (uint32_t)fw_cursor_peek(row, 12, 4),
        .file_size = (uint32_t)fw_cursor_peek(row, 16, 4),
        .file_offset = (uint32_t)fw_cursor_peek(row, 20, 4),
    };
    return row.left == SECTION_BYTES;
}

uint64_t fw_pe_directory(const struct fw_pe *pe, enum fw_pe_directory directory)
{
    return fw_cursor_peek(pe->directories, UINT64_C(8) * directory, 8);
}

struct fw_cursor fw_pe_from(const struct fw_pe *pe, uint32_t address)
{
    struct fw_pe_section section;
    for (size_t i = 0; fw_pe_section(pe, i, &section); i++) {
        if (address - section.address < section.file_size)
            return fw_cursor_from(fw_cursor_part(pe->file, section.file_offset, section.file_size),
                                  address - section.address);
    }
    return (struct fw_cursor){0};
}

struct fw_cursor fw_pe_range(const struct fw_pe *pe, uint64_t address_and_size)
{
    return fw_cursor_part(fw_pe_from(pe, (uint32_t)address_and_size), 0, address_and_size >> 32);
}

struct fw_cursor fw_pe_debug_data(const struct fw_pe *pe, enum fw_pe_debug_type type)
{
    struct fw_cursor data = {0};
    for (struct fw_cursor entries = fw_pe_range(pe, fw_pe_directory(pe, FW_PE_DEBUG)); entries.left;
         entries = fw_cursor_from(entries, DEBUG_ENTRY_BYTES)) {
        if (fw_cursor_peek(entries, 12, 4) == type)
            data = fw_cursor_part(pe->file, fw_cursor_peek(entries, 24, 4),
                                  fw_cursor_peek(entries, 16, 4));
    }
    return data;
}

struct fw_pe_entry fw_pe_entry_in(struct fw_cursor row)
{
    return (struct fw_pe_entry){(uint32_t)fw_cursor_peek(row, 0, 4),
                                (uint32_t)fw_cursor_peek(row, 4, 4),
                                (uint32_t)fw_cursor_peek(row, 8, 4)};
}

bool fw_pe_find_entry(struct fw_cursor table, uint64_t offset, struct fw_pe_entry *entry)
{
    *entry = (struct fw_pe_entry){0};
    for (size_t low = 0, high = table.left / FW_PE_ENTRY_BYTES; low < high;) {
        size_t middle = (low + high) / 2;
        struct fw_pe_entry row = fw_pe_entry_in(fw_cursor_from(table, middle * FW_PE_ENTRY_BYTES));
        if (offset < row.start) {
            high = middle;
        } else {
            *entry = row;
            low = middle + 1;
        }
    }
    return offset < entry->end;
}
