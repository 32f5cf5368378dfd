#include "record/pe/dwarf.h"

#include "record/pe/dwarf_unit.h"
#include "record/pe/symbols.h"
#include "record/stacks/names.h"

enum {
    MAX_INLINED = 100,
    MAX_LINKS = 8,
    MAX_SCOPES = 16,
    /* Real files take about three. */
    STEPS_PER_BYTE = 16,
};

struct fw_dwarf {
    struct fw_dwarf_sections sections;
    FW_ARRAY(struct fw_dwarf_unit) units;
};

/* An entry, with the unit that its scope is in. */
struct place {
    struct fw_dwarf_unit *unit;
    const struct fw_dwarf_entry *entry;
};

static struct fw_cursor section_named(const struct fw_pe *pe, const char *name)
{
    struct fw_cursor wanted = {(const unsigned char *)name, strlen(name) + 1};
    struct fw_pe_section section;
    for (size_t i = 0; fw_pe_section(pe, i, &section); i++) {
        if (fw_cursors_equal(fw_cursor_part(fw_pe_long_name(pe, &section), 0, wanted.left), wanted))
            return fw_pe_section_bytes(pe, &section);
    }
    return (struct fw_cursor){0};
}

struct fw_dwarf *fw_dwarf_open(const struct fw_pe *pe)
{
    const size_t header_bytes = 11;
    struct fw_cursor info = section_named(pe, ".debug_info");
    if (!info.left)
        return NULL;
    struct fw_dwarf *dwarf = fw_alloc(1, sizeof *dwarf);
    dwarf->sections = (struct fw_dwarf_sections){
        info,
        section_named(pe, ".debug_abbrev"),
        section_named(pe, ".debug_line"),
        section_named(pe, ".debug_str"),
        section_named(pe, ".debug_line_str"),
        section_named(pe, ".debug_str_offsets"),
        section_named(pe, ".debug_addr"),
        section_named(pe, ".debug_ranges"),
        section_named(pe, ".debug_rnglists"),
        .first_address = pe->preferred_base,
        .steps_left = (uint64_t)pe->file.left * STEPS_PER_BYTE,
    };
    for (uint64_t offset = 0;;) {
        struct fw_dwarf_unit unit = {
            &dwarf->sections, offset,
            fw_cursor_part(info, offset, 4 + fw_cursor_peek(info, offset, 4))};
        unit.version = (unsigned)fw_cursor_peek(unit.bytes, 4, 2);
        if (unit.bytes.left < header_bytes || unit.version < 2 || unit.version > 5)
            return dwarf;
        fw_dwarf_read_entries(&unit, false);
        FW_PUSH(dwarf->units, unit);
        offset += unit.bytes.left;
    }
}

void fw_dwarf_free(struct fw_dwarf *dwarf)
{
    if (!dwarf)
        return;
    FW_EACH (unit, dwarf->units) {
        FW_RELEASE(unit->ranges);
        FW_RELEASE(unit->entries);
        FW_RELEASE(unit->entry_ranges);
        FW_RELEASE(unit->rows);
        FW_RELEASE(unit->files);
    }
    FW_RELEASE(dwarf->units);
    free(dwarf);
}

static void load(struct fw_dwarf_unit *unit)
{
    if (unit->loaded)
        return;
    unit->loaded = true;
    fw_dwarf_read_entries(unit, true);
    fw_dwarf_read_lines(unit);
}

static const struct fw_dwarf_range *range_at(const fw_dwarf_ranges *ranges, uint64_t address)
{
    FW_EACH (range, *ranges) {
        if (address >= range->start && address < range->end)
            return range;
    }
    return NULL;
}

static int compare_offset(const void *offset, const void *entry)
{
    return FW_COMPARE(*(const uint64_t *)offset, ((const struct fw_dwarf_entry *)entry)->offset);
}

static struct place entry_at(struct fw_dwarf *dwarf, uint64_t offset)
{
    FW_EACH (unit, dwarf->units) {
        if (offset - unit->offset >= unit->bytes.left)
            continue;
        load(unit);
        return (struct place){unit, unit->entries.count
                                        ? bsearch(&offset, unit->entries.items, unit->entries.count,
                                                  sizeof *unit->entries.items, compare_offset)
                                        : NULL};
    }
    return (struct place){0};
}

/* The entry that has the name, and lies in the scopes that are part of it. */
static struct place declaration_of(struct fw_dwarf *dwarf, struct place place, const char **name)
{
    *name = place.entry->name;
    for (int link = 0; link < MAX_LINKS && place.entry->origin; link++) {
        struct place origin = entry_at(dwarf, place.entry->origin);
        if (!origin.entry)
            break;
        place = origin;
        *name = *name ? *name : place.entry->name;
    }
    return place;
}

static fw_str function_name(struct fw_dwarf *dwarf, struct place place, bool has_scopes,
                            struct fw_strings *strings)
{
    const char *parts[MAX_SCOPES];
    size_t count = 0;
    while (count < MAX_SCOPES) {
        place = declaration_of(dwarf, place, &parts[count++]);
        if (!has_scopes || !place.entry->scope)
            break;
        place.entry = &place.unit->entries.items[place.entry->scope - 1];
    }
    struct fw_buffer name = {0};
    while (parts[0] && count--) {
        if (parts[count])
            fw_buffer_printf(&name, "%s%s", parts[count], count ? "::" : "");
    }
    fw_shorten_templates(&name);
    fw_str kept = fw_intern_text(strings, fw_buffer_text(&name));
    fw_buffer_release(&name);
    return kept;
}

static enum fw_language language_of(const struct fw_dwarf_unit *unit)
{
    switch (unit->language) {
    case 0x01:
    case 0x02:
    case 0x0c:
    case 0x1d:
        return FW_LANGUAGE_C;
    case 0x04:
    case 0x19:
    case 0x1a:
    case 0x21:
        return FW_LANGUAGE_CPP;
    case 0x1c:
        return FW_LANGUAGE_RUST;
    default:
        return FW_LANGUAGE_UNKNOWN;
    }
}

static bool is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

static void push_name(const struct fw_dwarf_unit *unit, struct fw_fwy_name name, uint32_t index,
                      uint32_t line, struct fw_strings *strings, fw_fwy_names *names)
{
    const struct fw_dwarf_file *file = index < unit->files.count ? &unit->files.items[index] : NULL;
    if (file && file->name && line) {
        struct fw_buffer given = {0};
        if (file->folder && file->folder[0] && !is_absolute(file->name))
            fw_buffer_printf(&given, "%s/", file->folder);
        fw_buffer_puts(&given, file->name);
        name.file = fw_intern_source_path(strings, unit->folder, fw_buffer_text(&given));
        name.line = line;
        fw_buffer_release(&given);
    }
    if (name.function || name.file)
        FW_PUSH(*names, name);
}

static void describe_in(struct fw_dwarf *dwarf, struct fw_dwarf_unit *unit, uint64_t address,
                        struct fw_strings *strings, fw_fwy_names *names)
{
    /* An entry comes after those that hold it. */
    const struct fw_dwarf_entry *calls[MAX_INLINED];
    size_t count = 0;
    load(unit);
    FW_EACH (range, unit->entry_ranges) {
        const struct fw_dwarf_entry *entry = &unit->entries.items[range->item];
        if (address < range->start || address >= range->end)
            continue;
        count = entry->is_inlined ? count : 0;
        if (count < MAX_INLINED && (!count || calls[count - 1] != entry))
            calls[count++] = entry;
    }
    struct fw_fwy_name name = {.language = (uint8_t)language_of(unit)};
    for (size_t i = 0; i < count; i++) {
        if (i)
            push_name(unit, name, calls[i]->call_file, calls[i]->call_line, strings, names);
        name.function = function_name(dwarf, (struct place){unit, calls[i]},
                                      name.language != FW_LANGUAGE_C, strings);
    }
    const struct fw_dwarf_range *row = range_at(&unit->rows, address);
    push_name(unit, name, row ? row->item : 0, row ? row->line : 0, strings, names);
}

void fw_dwarf_describe(struct fw_dwarf *dwarf, uint64_t offset, struct fw_strings *strings,
                       fw_fwy_names *names)
{
    uint64_t address = dwarf->sections.first_address + offset;
    FW_EACH (unit, dwarf->units) {
        if (range_at(&unit->ranges, address)) {
            describe_in(dwarf, unit, address, strings, names);
            return;
        }
    }
}
