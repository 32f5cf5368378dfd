#include "record/pe/dwarf_unit.h"

#include "support/base/map.h"

enum {
    MAX_DEPTH = 256,
    MAX_TEXT_BYTES = 8192,
};

enum form {
    FORM_ADDR = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_BLOCK = 0x09,
    FORM_BLOCK1 = 0x0a,
    FORM_STRP = 0x0e,
    FORM_REF_ADDR = 0x10,
    FORM_REF1 = 0x11,
    FORM_REF_UDATA = 0x15,
    FORM_EXPRLOC = 0x18,
    FORM_STRX = 0x1a,
    FORM_ADDRX = 0x1b,
    FORM_LINE_STRP = 0x1f,
    FORM_IMPLICIT_CONST = 0x21,
    FORM_RNGLISTX = 0x23,
    FORM_STRX1 = 0x25,
    FORM_ADDRX1 = 0x29,
};

enum tag {
    TAG_CLASS = 0x02,
    TAG_STRUCTURE = 0x13,
    TAG_INLINED = 0x1d,
    TAG_FUNCTION = 0x2e,
    TAG_NAMESPACE = 0x39,
};

enum attribute {
    AT_NAME = 0x03,
    AT_LINES = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_FOLDER = 0x1b,
    AT_ORIGIN = 0x31,
    AT_SPECIFICATION = 0x47,
    AT_RANGES = 0x55,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
    AT_STR_OFFSETS_BASE = 0x72,
    AT_ADDR_BASE = 0x73,
    AT_RNGLISTS_BASE = 0x74,
};

/* Those of one entry that matter here. A form of 0 is absent. */
struct attributes {
    struct fw_dwarf_value name, lines, low_pc, high_pc, language, folder, origin, ranges, call_file,
        call_line, str_offsets_base, addr_base, rnglists_base, other;
};

static uint64_t take_groups(struct fw_cursor *bytes, unsigned *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = fw_cursor_take(bytes, 1);
        value |= (byte & 0x7f) << *bits;
        *bits += 7;
    } while (byte & 0x80 && *bits < 64);
    return value;
}

uint64_t fw_dwarf_take_unsigned(struct fw_cursor *bytes)
{
    unsigned bits;
    return take_groups(bytes, &bits);
}

int64_t fw_dwarf_take_signed(struct fw_cursor *bytes)
{
    unsigned bits;
    uint64_t value = take_groups(bytes, &bits);
    return (int64_t)(bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

const char *fw_dwarf_take_text(struct fw_cursor *bytes)
{
    const unsigned char *text = bytes->at;
    const unsigned char *end =
        text ? memchr(text, 0, fw_cursor_part(*bytes, 0, MAX_TEXT_BYTES).left) : NULL;
    *bytes = fw_cursor_from(*bytes, end ? (uint64_t)(end + 1 - text) : UINT64_MAX);
    return end ? (const char *)text : NULL;
}

struct fw_dwarf_value fw_dwarf_take_value(const struct fw_dwarf_unit *unit, uint64_t form,
                                          struct fw_cursor *bytes)
{
    /* By form: its size in bytes, where G is 16; or u, a number in groups; t, a text; ?, unknown.
     */
    static const char sizes[] = "?8?24248tu111u4u41248u?4u0uu44G480uu812341234";
    struct fw_dwarf_value value = {form};
    int size = form < sizeof sizes - 1 && fw_dwarf_may_step(unit) ? sizes[form] : '?';
    if (form == FORM_REF_ADDR && unit->version == 2)
        size = '8';
    if (size == 'u')
        value.number = fw_dwarf_take_unsigned(bytes);
    else if (size == 't')
        value.text = fw_dwarf_take_text(bytes);
    else if (size == 'G' || size == '?')
        *bytes = fw_cursor_from(*bytes, size == 'G' ? 16 : UINT64_MAX);
    else
        value.number = fw_cursor_take(bytes, (size_t)(size - '0'));
    if (form == FORM_BLOCK1 || form == FORM_BLOCK2 || form == FORM_BLOCK4 || form == FORM_BLOCK ||
        form == FORM_EXPRLOC)
        *bytes = fw_cursor_from(*bytes, value.number);
    return value;
}

const char *fw_dwarf_text_of(const struct fw_dwarf_unit *unit, struct fw_dwarf_value value)
{
    const struct fw_dwarf_sections *sections = unit->sections;
    if (value.form == FORM_STRX || value.form - FORM_STRX1 < 4)
        value = (struct fw_dwarf_value){
            FORM_STRP,
            fw_cursor_peek(sections->str_offsets, unit->str_offsets_at + 4 * value.number, 4)};
    if (value.form != FORM_STRP && value.form != FORM_LINE_STRP)
        return value.text;
    struct fw_cursor text =
        fw_cursor_from(value.form == FORM_STRP ? sections->str : sections->line_str, value.number);
    return fw_dwarf_take_text(&text);
}

static uint64_t listed_address(const struct fw_dwarf_unit *unit, uint64_t index)
{
    return fw_cursor_peek(unit->sections->addr, unit->addr_at + 8 * index, 8);
}

static bool is_listed_address(struct fw_dwarf_value value)
{
    return value.form == FORM_ADDRX || value.form - FORM_ADDRX1 < 4;
}

static uint64_t address_of(const struct fw_dwarf_unit *unit, struct fw_dwarf_value value)
{
    return is_listed_address(value) ? listed_address(unit, value.number) : value.number;
}

struct range_sink {
    const struct fw_dwarf_unit *unit;
    fw_dwarf_ranges *ranges;
    uint32_t item;
};

static void add_range(struct range_sink sink, uint64_t start, uint64_t end)
{
    if (start >= sink.unit->sections->first_address && start < end)
        FW_PUSH(*sink.ranges, (struct fw_dwarf_range){start, end, sink.item});
}

static void add_old_ranges(struct range_sink sink, uint64_t offset)
{
    struct fw_cursor list = fw_cursor_from(sink.unit->sections->ranges, offset);
    for (uint64_t base = sink.unit->base_address; fw_dwarf_may_step(sink.unit);) {
        uint64_t start = fw_cursor_take(&list, 8), end = fw_cursor_take(&list, 8);
        if (!start && !end)
            return;
        if (start == UINT64_MAX)
            base = end;
        else
            add_range(sink, base + start, base + end);
    }
}

static void add_listed_ranges(struct range_sink sink, struct fw_dwarf_value place)
{
    enum {
        LISTED_BASE = 1,
        LISTED_ENDS,
        LISTED_START,
        FROM_BASE,
        BASE,
        ENDS,
        START,
    };
    const struct fw_dwarf_unit *unit = sink.unit;
    struct fw_cursor all = unit->sections->rnglists;
    struct fw_cursor list = fw_cursor_from(
        all, place.form == FORM_RNGLISTX
                 ? unit->rnglists_at + fw_cursor_peek(all, unit->rnglists_at + 4 * place.number, 4)
                 : place.number);
    for (uint64_t base = unit->base_address, kind;
         (kind = fw_cursor_take(&list, 1)) && kind <= START && fw_dwarf_may_step(unit);) {
        uint64_t start = kind >= BASE ? fw_cursor_take(&list, 8) : fw_dwarf_take_unsigned(&list);
        start = kind < FROM_BASE ? listed_address(unit, start) : start;
        if (kind == LISTED_BASE || kind == BASE) {
            base = start;
            continue;
        }
        uint64_t end = kind == ENDS ? fw_cursor_take(&list, 8) : fw_dwarf_take_unsigned(&list);
        if (kind == FROM_BASE)
            add_range(sink, base + start, base + end);
        else if (kind == LISTED_ENDS)
            add_range(sink, start, listed_address(unit, end));
        else
            add_range(sink, start, kind == ENDS ? end : start + end);
    }
}

static void add_ranges(struct range_sink sink, const struct attributes *found)
{
    uint64_t start = address_of(sink.unit, found->low_pc);
    bool is_length = found->high_pc.form != FORM_ADDR && !is_listed_address(found->high_pc);
    if (found->ranges.form && sink.unit->version < 5)
        add_old_ranges(sink, found->ranges.number);
    else if (found->ranges.form)
        add_listed_ranges(sink, found->ranges);
    else
        add_range(sink, start, address_of(sink.unit, found->high_pc) + (is_length ? start : 0));
}

static struct fw_dwarf_value *place_for(struct attributes *found, uint64_t attribute)
{
    switch (attribute) {
    case AT_NAME:
        return &found->name;
    case AT_LINES:
        return &found->lines;
    case AT_LOW_PC:
        return &found->low_pc;
    case AT_HIGH_PC:
        return &found->high_pc;
    case AT_LANGUAGE:
        return &found->language;
    case AT_FOLDER:
        return &found->folder;
    case AT_ORIGIN:
    case AT_SPECIFICATION:
        return &found->origin;
    case AT_RANGES:
        return &found->ranges;
    case AT_CALL_FILE:
        return &found->call_file;
    case AT_CALL_LINE:
        return &found->call_line;
    case AT_STR_OFFSETS_BASE:
        return &found->str_offsets_base;
    case AT_ADDR_BASE:
        return &found->addr_base;
    case AT_RNGLISTS_BASE:
        return &found->rnglists_base;
    default:
        return &found->other;
    }
}

/* A shape lists an entry's attributes with their forms. `bytes` is NULL to pass over one. */
static void take_attributes(const struct fw_dwarf_unit *unit, struct fw_cursor *shape,
                            struct fw_cursor *bytes, struct attributes *found)
{
    while (fw_dwarf_may_step(unit)) {
        uint64_t attribute = fw_dwarf_take_unsigned(shape), form = fw_dwarf_take_unsigned(shape);
        if (!attribute)
            return;
        struct fw_dwarf_value value = {form};
        if (form == FORM_IMPLICIT_CONST)
            value.number = (uint64_t)fw_dwarf_take_signed(shape);
        else if (bytes)
            value = fw_dwarf_take_value(unit, form, bytes);
        *place_for(found, attribute) = value;
    }
}

/* Indexes the shapes up to the one that is wanted. `rest` is what has not been indexed. */
static struct fw_cursor find_shape(const struct fw_dwarf_unit *unit, struct fw_map *shapes,
                                   struct fw_cursor *rest, uint64_t wanted)
{
    struct fw_cursor all = unit->sections->abbrev;
    for (uint64_t code; !fw_map_find(shapes, wanted) && fw_dwarf_may_step(unit) &&
                        (code = fw_dwarf_take_unsigned(rest));) {
        *fw_map_slot(shapes, code) = (int64_t)(all.left - rest->left);
        fw_dwarf_take_unsigned(rest);
        fw_cursor_take(rest, 1);
        take_attributes(unit, rest, NULL, &(struct attributes){0});
    }
    return fw_cursor_from(all, (uint64_t)fw_map_get(shapes, wanted, -1));
}

static void describe_unit(struct fw_dwarf_unit *unit, const struct attributes *found)
{
    unit->str_offsets_at = found->str_offsets_base.number;
    unit->addr_at = found->addr_base.number;
    unit->rnglists_at = found->rnglists_base.number;
    unit->language = found->language.number;
    unit->has_lines = found->lines.form != 0;
    unit->lines_at = found->lines.number;
    unit->base_address = address_of(unit, found->low_pc);
    unit->folder = fw_dwarf_text_of(unit, found->folder);
    add_ranges((struct range_sink){unit, &unit->ranges}, found);
}

static void add_entry(struct fw_dwarf_unit *unit, struct fw_dwarf_entry entry,
                      const struct attributes *found)
{
    struct fw_dwarf_value origin = found->origin;
    bool is_local = origin.form >= FORM_REF1 && origin.form <= FORM_REF_UDATA;
    entry.origin = is_local                       ? unit->offset + origin.number
                   : origin.form == FORM_REF_ADDR ? origin.number
                                                  : 0;
    entry.name = fw_dwarf_text_of(unit, found->name);
    entry.call_file = (uint32_t)found->call_file.number;
    entry.call_line = (uint32_t)found->call_line.number;
    add_ranges((struct range_sink){unit, &unit->entry_ranges, (uint32_t)unit->entries.count},
               found);
    FW_PUSH(unit->entries, entry);
}

void fw_dwarf_read_entries(struct fw_dwarf_unit *unit, bool whole)
{
    const uint64_t compiled = 1;
    bool is_new = unit->version >= 5;
    if (fw_cursor_peek(unit->bytes, is_new ? 7 : 10, 1) != sizeof(uint64_t) ||
        (is_new && fw_cursor_peek(unit->bytes, 6, 1) != compiled))
        return;
    struct fw_cursor bytes = fw_cursor_from(unit->bytes, is_new ? 12 : 11);
    struct fw_cursor rest =
        fw_cursor_from(unit->sections->abbrev, fw_cursor_peek(unit->bytes, is_new ? 8 : 6, 4));
    struct fw_map shapes = {0};
    uint32_t scopes[MAX_DEPTH + 1] = {0};
    for (size_t depth = 0; bytes.left && depth < MAX_DEPTH;) {
        struct fw_dwarf_entry entry = {unit->offset + unit->bytes.left - bytes.left,
                                       .scope = scopes[depth]};
        uint64_t code = fw_dwarf_take_unsigned(&bytes);
        if (!code) {
            depth -= depth > 0;
            continue;
        }
        struct fw_cursor shape = find_shape(unit, &shapes, &rest, code);
        uint64_t tag = fw_dwarf_take_unsigned(&shape);
        bool has_children = fw_cursor_take(&shape, 1);
        struct attributes found = {0};
        take_attributes(unit, &shape, &bytes, &found);
        if (!whole)
            describe_unit(unit, &found);
        if (!whole || !tag || !fw_dwarf_may_step(unit))
            break;
        entry.is_inlined = tag == TAG_INLINED;
        bool is_kept = tag == TAG_FUNCTION || tag == TAG_INLINED || tag == TAG_NAMESPACE ||
                       tag == TAG_CLASS || tag == TAG_STRUCTURE;
        if (is_kept)
            add_entry(unit, entry, &found);
        if (has_children)
            scopes[++depth] = is_kept ? (uint32_t)unit->entries.count : entry.scope;
    }
    fw_map_release(&shapes);
}
