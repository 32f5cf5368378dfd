#include "record/stacks/symbols.h"

#include <dwarf.h>
#include <string.h>

#include "record/stacks/names.h"
#include "support/base/buffer.h"

enum {
    MAX_SCOPE_DEPTH = 256,
    MAX_INLINED = 100,
    /* Sorting the names inside a shader compiler would take the program's core for a while. */
    MAX_DRIVER_SYMBOLS = 10000,
};

struct range {
    uint64_t start, end;
    size_t item;
};
typedef FW_ARRAY(struct range) range_list;

struct unit {
    Dwarf_Die lines, entries; /* They differ where the entries are in a .dwo file. */
    bool indexed;
    range_list function_ranges;
    FW_ARRAY(Dwarf_Die) functions;
};

/* libdw searches symbols one by one, and needs an address table that Clang does not write. */
struct fw_symbols {
    Dwfl_Module *module;
    struct fw_strings strings;
    range_list symbol_ranges, unit_ranges;
    FW_ARRAY(struct unit) units;
    Dwarf_Addr bias;
    struct fw_map name_by_entry;
};

static int compare_ranges(const void *a, const void *b)
{
    return FW_COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

static const struct range *find_range(const range_list *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* Of several names for one place, the first. */
    while (low > 1 && ranges->items[low - 2].start == ranges->items[low - 1].start &&
           address < ranges->items[low - 2].end)
        low--;
    return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

static bool add_ranges(range_list *ranges, Dwarf_Die *entry, size_t item)
{
    size_t before = ranges->count;
    Dwarf_Addr base, start, end;
    /* Code that the linker threw away is left at address 0. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (start > 1 && start < end)
            FW_PUSH(*ranges, (struct range){start, end, item});
    }
    return ranges->count > before;
}

static void load_symbol_table(struct fw_symbols *symbols, enum fw_frame_origin origin)
{
    Dwfl_Module *handle = symbols->module;
    int count = dwfl_module_getsymtab(handle);
    if (origin == FW_CODE_DRIVER && count > MAX_DRIVER_SYMBOLS)
        return;
    /* Names such as memcpy come before aliases such as __memcpy. */
    for (int underscored = 0; underscored < 2; underscored++) {
        for (int i = 1; i < count; i++) {
            GElf_Sym symbol;
            GElf_Addr address;
            GElf_Word section;
            const char *name =
                dwfl_module_getsym_info(handle, i, &symbol, &address, &section, NULL, NULL);
            if (name && (name[0] == '_') == underscored && section != SHN_UNDEF && symbol.st_size &&
                GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
                FW_PUSH(symbols->symbol_ranges,
                        (struct range){address, address + symbol.st_size, (size_t)i});
        }
    }
    FW_SORT(symbols->symbol_ranges, compare_ranges);
}

static void load_units(struct fw_symbols *symbols)
{
    Dwarf *dwarf = dwfl_module_getdwarf(symbols->module, &symbols->bias);
    Dwarf_CU *next = NULL;
    struct unit unit = {0};
    uint8_t type;
    while (dwarf &&
           dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.lines, &unit.entries) == 0) {
        if (type != DW_UT_skeleton || !unit.entries.addr)
            unit.entries = unit.lines;
        if (unit.lines.addr && add_ranges(&symbols->unit_ranges, &unit.lines, symbols->units.count))
            FW_PUSH(symbols->units, unit);
    }
    FW_SORT(symbols->unit_ranges, compare_ranges);
}

/* Functions may be defined inside namespaces, classes and other functions. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die entry;
    if (depth == MAX_SCOPE_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram &&
            add_ranges(&unit->function_ranges, &entry, unit->functions.count))
            FW_PUSH(unit->functions, entry);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
            tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_module)
            index_functions(unit, &entry, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static Dwarf_Die *function_at(struct unit *unit, uint64_t address)
{
    if (!unit->indexed) {
        index_functions(unit, &unit->entries, 0);
        FW_SORT(unit->function_ranges, compare_ranges);
        unit->indexed = true;
    }
    const struct range *range = find_range(&unit->function_ranges, address);
    return range ? &unit->functions.items[range->item] : NULL;
}

/* Moves `scope` to the function inlined in it at the address. */
static bool enter_inlined(Dwarf_Die *scope, uint64_t address, int depth)
{
    Dwarf_Die entry;
    if (depth == MAX_SCOPE_DEPTH || dwarf_child(scope, &entry) != 0)
        return false;
    do {
        int tag = dwarf_tag(&entry);
        Dwarf_Die inner = entry;
        /* A block need not state its addresses. */
        if (tag == DW_TAG_inlined_subroutine
                ? dwarf_haspc(&entry, address) > 0
                : tag == DW_TAG_lexical_block && enter_inlined(&inner, address, depth + 1)) {
            *scope = inner;
            return true;
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
    return false;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    Dwarf_Attribute link;
    for (int step = 0; step < 8; step++) {
        if (!dwarf_attr(&entry, DW_AT_abstract_origin, &link) &&
            !dwarf_attr(&entry, DW_AT_specification, &link))
            break;
        Dwarf_Die target;
        if (!dwarf_formref_die(&link, &target))
            break;
        entry = target;
    }
    return entry;
}

/* For a C++ function that has no mangled name, because it is local to its file. */
static void append_scopes(struct fw_buffer *name, Dwarf_Die *declaration)
{
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(declaration, &scopes);
    for (int i = count - 2; i > 0; i--) {
        const char *part = text_attribute(&scopes[i], DW_AT_name);
        int tag = dwarf_tag(&scopes[i]);
        if (!part && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type))
            part = "{lambda}";
        if (part)
            fw_buffer_printf(name, "%s::", part);
    }
    free(scopes);
}

static enum fw_language language_of(struct unit *unit)
{
    switch (dwarf_srclang(&unit->entries)) {
    case DW_LANG_C:
    case DW_LANG_C89:
    case DW_LANG_C99:
    case DW_LANG_C11:
        return FW_LANGUAGE_C;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
        return FW_LANGUAGE_CPP;
    case DW_LANG_Rust:
        return FW_LANGUAGE_RUST;
    case DW_LANG_Go:
        return FW_LANGUAGE_GO;
    default:
        return FW_LANGUAGE_UNKNOWN;
    }
}

static fw_str function_name(struct fw_symbols *symbols, struct unit *unit, Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function);
    int64_t *known = fw_map_slot(&symbols->name_by_entry, (uintptr_t)declaration.addr);
    if (*known)
        return (fw_str)*known;
    const char *mangled = text_attribute(function, DW_AT_linkage_name);
    const char *plain = text_attribute(function, DW_AT_name);
    struct fw_buffer name = {0};
    if (plain && strstr(plain, "._omp_fn.")) {
        /* GCC names the body of an OpenMP region after its function's symbol. */
        if (!fw_demangle(plain, &name))
            fw_buffer_append(&name, plain, strcspn(plain, "."));
    } else if (!(mangled && fw_demangle(mangled, &name)) && plain) {
        if (language_of(unit) != FW_LANGUAGE_C)
            append_scopes(&name, &declaration);
        fw_buffer_puts(&name, plain);
        fw_shorten_templates(&name);
    }
    *known = fw_intern_text(&symbols->strings, fw_buffer_text(&name));
    fw_buffer_release(&name);
    return (fw_str)*known;
}

static void name_by_symbol(struct fw_symbols *symbols, uint64_t offset, struct fw_fwy_name *name)
{
    const struct range *range = find_range(&symbols->symbol_ranges, offset);
    GElf_Sym symbol;
    GElf_Addr start;
    const char *text = range ? dwfl_module_getsym_info(symbols->module, (int)range->item, &symbol,
                                                       &start, NULL, NULL, NULL)
                             : NULL;
    if (!text)
        return;
    struct fw_buffer plain = {0};
    name->language = fw_demangle(text, &plain);
    /* Compilers add suffixes such as .cold and .isra.0, and linkers @VERSION. */
    if (!name->language)
        fw_buffer_append(&plain, text, strcspn(text, ".@"));
    name->function = fw_intern_text(&symbols->strings, fw_buffer_text(&plain));
    fw_buffer_release(&plain);
}

static void push_name(struct fw_symbols *symbols, fw_fwy_names *names, struct fw_fwy_name name,
                      struct unit *unit, const char *file)
{
    if (file && name.line)
        name.file = fw_intern_source_path(&symbols->strings,
                                          text_attribute(&unit->lines, DW_AT_comp_dir), file);
    name.line = name.file ? name.line : 0;
    if (name.function || name.file)
        FW_PUSH(*names, name);
}

static struct unit *unit_at(const struct fw_symbols *symbols, uint64_t local)
{
    const struct range *range = find_range(&symbols->unit_ranges, local);
    return range ? &symbols->units.items[range->item] : NULL;
}

static void describe(struct fw_symbols *symbols, uint64_t offset, uint64_t callee,
                     fw_fwy_names *names)
{
    struct fw_fwy_name name = {.callee = callee};
    uint64_t local = offset - symbols->bias;
    struct unit *unit = unit_at(symbols, local);
    Dwarf_Die *function = unit ? function_at(unit, local) : NULL;
    if (function) {
        Dwarf_Die scope = *function;
        Dwarf_Files *files = NULL;
        dwarf_getsrcfiles(&unit->entries, &files, NULL);
        name.language = language_of(unit);
        name.function = function_name(symbols, unit, &scope);
        for (int depth = 0; depth < MAX_INLINED && enter_inlined(&scope, local, 0); depth++) {
            name.line = (uint32_t)number_attribute(&scope, DW_AT_call_line);
            push_name(symbols, names, name, unit,
                      dwarf_filesrc(files, number_attribute(&scope, DW_AT_call_file), NULL, NULL));
            name.function = function_name(symbols, unit, &scope);
        }
    }
    if (!name.function)
        name_by_symbol(symbols, offset, &name);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->lines, local) : NULL;
    int number = 0;
    dwarf_lineno(line, &number);
    name.line = (uint32_t)number;
    push_name(symbols, names, name, unit, line ? dwarf_linesrc(line, NULL, NULL) : NULL);
}

/* Counts the scope's tail calls, and gives an address inside the last. */
static void find_tail_calls(Dwarf_Die *scope, int depth, uint64_t *last, size_t *count)
{
    Dwarf_Die entry;
    if (depth == MAX_SCOPE_DEPTH || dwarf_child(scope, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block)
            find_tail_calls(&entry, depth + 1, last, count);
        if (!dwarf_hasattr(&entry, DW_AT_call_tail_call) &&
            !dwarf_hasattr(&entry, DW_AT_GNU_tail_call))
            continue;
        ++*count;
        if (dwarf_formaddr(dwarf_attr(&entry, DW_AT_call_pc, &attribute), &address) == 0)
            *last = address;
        else if (dwarf_formaddr(dwarf_attr(&entry, DW_AT_call_return_pc, &attribute), &address) ==
                     0 ||
                 dwarf_lowpc(&entry, &address) == 0)
            *last = address - 1;
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* A function that ends by jumping to another leaves no frame, so a stack may need it put back. */
static void describe_callee(struct fw_symbols *symbols, uint64_t callee, fw_fwy_names *names)
{
    const struct range *called = find_range(&symbols->symbol_ranges, callee);
    if (!called || called->start != callee)
        return;
    struct unit *unit = unit_at(symbols, callee - symbols->bias);
    Dwarf_Die *function = unit ? function_at(unit, callee - symbols->bias) : NULL;
    uint64_t jump = 0;
    size_t count = 0;
    if (function)
        find_tail_calls(function, 0, &jump, &count);
    describe(symbols, count == 1 && jump ? jump + symbols->bias : callee, callee, names);
}

struct fw_symbols *fw_symbols_load(Dwfl_Module *module, enum fw_frame_origin origin,
                                   bool with_lines)
{
    struct fw_symbols *symbols = fw_alloc(1, sizeof *symbols);
    symbols->module = module;
    load_symbol_table(symbols, origin);
    if (with_lines)
        load_units(symbols);
    return symbols;
}

const struct fw_strings *fw_symbols_describe(struct fw_symbols *symbols, uint64_t offset,
                                             uint64_t callee, fw_fwy_names *names)
{
    describe(symbols, offset, 0, names);
    if (callee)
        describe_callee(symbols, callee, names);
    return &symbols->strings;
}
