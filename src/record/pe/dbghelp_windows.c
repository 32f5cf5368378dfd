#include "record/pe/dbghelp_windows.h"

#include "support/os/wide_windows.h"

#include <dbghelp.h>

#include "record/stacks/names.h"
#include "support/os/library.h"
#include "support/os/path.h"

enum {
    NAME_LENGTH = 1024,
    MAX_INLINED = 100,
    PUBLIC_SYMBOL = 10,
};
static const DWORD64 base = 0x10000000;

static struct {
    struct fw_library *library;
    __typeof__(SymSetOptions) *set_options;
    __typeof__(SymInitializeW) *start;
    __typeof__(SymCleanup) *stop;
    __typeof__(SymLoadModuleExW) *load;
    __typeof__(SymGetModuleInfoW64) *describe_module;
    __typeof__(SymFromAddrW) *function_at;
    __typeof__(SymGetLineFromAddrW64) *line_at;
    DWORD(WINAPI *count_inlined)(HANDLE, DWORD64 address);
    BOOL(WINAPI *find_inlined)
    (HANDLE, DWORD64 start, DWORD context, DWORD64 back, DWORD64 at, DWORD *first, DWORD *index);
    BOOL(WINAPI *inlined_function)(HANDLE, DWORD64 at, ULONG context, DWORD64 *, SYMBOL_INFOW *);
    BOOL(WINAPI *inlined_line)
    (HANDLE, DWORD64 at, ULONG context, DWORD64 module, DWORD *, IMAGEHLP_LINEW64 *);
} api;

/* Its address is the handle of a session that holds this one module. */
struct fw_dbghelp {
    const struct fw_pe *pe;
};

struct symbol {
    SYMBOL_INFOW about;
    wchar_t room[NAME_LENGTH];
};

static bool load_library(void)
{
    struct fw_error ignored = {0};
    struct fw_library *found = api.library ? api.library : fw_library_open("dbghelp.dll", &ignored);
    api.library = found;
    if (found && fw_library_find(found, "SymQueryInlineTrace", &api.find_inlined) &&
        fw_library_find(found, "SymFromInlineContextW", &api.inlined_function) &&
        fw_library_find(found, "SymGetLineFromInlineContextW", &api.inlined_line))
        fw_library_find(found, "SymAddrIncludeInlineTrace", &api.count_inlined);
    return found && fw_library_find(found, "SymSetOptions", &api.set_options) &&
           fw_library_find(found, "SymInitializeW", &api.start) &&
           fw_library_find(found, "SymCleanup", &api.stop) &&
           fw_library_find(found, "SymLoadModuleExW", &api.load) &&
           fw_library_find(found, "SymGetModuleInfoW64", &api.describe_module) &&
           fw_library_find(found, "SymFromAddrW", &api.function_at) &&
           fw_library_find(found, "SymGetLineFromAddrW64", &api.line_at);
}

struct fw_dbghelp *fw_dbghelp_open(const struct fw_pe *pe, const char *program, const char *pdb)
{
    if (!load_library())
        return NULL;
    /* No server is asked, and no box is shown. */
    api.set_options(SYMOPT_LOAD_LINES | SYMOPT_UNDNAME | SYMOPT_EXACT_SYMBOLS |
                    SYMOPT_IGNORE_NT_SYMPATH | SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_NO_PROMPTS);
    struct fw_dbghelp *help = fw_alloc(1, sizeof *help);
    help->pe = pe;
    char *folder = fw_path_folder(pdb);
    wchar_t *wide_folder = fw_wide(folder), *wide_program = fw_wide(program);
    IMAGEHLP_MODULEW64 module = {.SizeOfStruct = sizeof module};
    bool loaded = api.start(help, wide_folder, FALSE) &&
                  api.load(help, NULL, wide_program, NULL, base, (DWORD)pe->image_bytes, NULL, 0) &&
                  api.describe_module(help, base, &module) && module.SymType == SymPdb;
    free(wide_program);
    free(wide_folder);
    free(folder);
    if (loaded)
        return help;
    fw_dbghelp_close(help);
    return NULL;
}

void fw_dbghelp_close(struct fw_dbghelp *help)
{
    if (help)
        api.stop(help);
    free(help);
}

/* `line` may be NULL. */
static void push_name(const struct symbol *symbol, const IMAGEHLP_LINEW64 *line,
                      struct fw_strings *strings, fw_fwy_names *names)
{
    /* Compilers give these two to code that belongs to no line. */
    const DWORD hidden = 0xfeefee, skipped = 0xf00f00;
    struct fw_buffer text = {0};
    char *function = fw_narrow(symbol->about.Name);
    fw_buffer_puts(&text, function);
    fw_shorten_templates(&text);
    struct fw_fwy_name name = {.function = fw_intern_text(strings, fw_buffer_text(&text))};
    fw_buffer_release(&text);
    free(function);
    if (line && line->FileName && line->LineNumber && line->LineNumber != hidden &&
        line->LineNumber != skipped) {
        char *file = fw_narrow(line->FileName);
        name.file = fw_intern_source_path(strings, NULL, file);
        name.line = line->LineNumber;
        name.language = (uint8_t)fw_language_of_source(file);
        free(file);
    }
    FW_PUSH(*names, name);
}

/* Without sizes, a name is given to all the code up to the next. */
static bool is_own_name(const struct fw_dbghelp *help, const SYMBOL_INFOW *about, uint64_t offset)
{
    struct fw_pe_entry entry;
    if (about->Size && about->Tag != PUBLIC_SYMBOL && base + offset - about->Address < about->Size)
        return true;
    return fw_pe_find_entry(fw_pe_range(help->pe, fw_pe_directory(help->pe, FW_PE_UNWIND_TABLE)),
                            offset, &entry) &&
           base + entry.start == about->Address;
}

void fw_dbghelp_describe(struct fw_dbghelp *help, uint64_t offset, struct fw_strings *strings,
                         fw_fwy_names *names)
{
    const struct symbol blank = {{.SizeOfStruct = sizeof blank.about, .MaxNameLen = NAME_LENGTH}};
    struct symbol symbol = blank;
    IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
    DWORD64 at = base + offset, distance;
    DWORD column, first = 0, index;
    if (!api.function_at(help, at, &distance, &symbol.about) ||
        !is_own_name(help, &symbol.about, offset))
        return;
    push_name(&symbol, api.line_at(help, at, &column, &line) ? &line : NULL, strings, names);
    DWORD count = api.count_inlined ? api.count_inlined(help, at) : 0;
    if (!count || count > MAX_INLINED || !api.find_inlined(help, at, 0, at, at, &first, &index))
        return;
    /* The first context is the innermost. */
    for (DWORD context = first + count; context-- > first;) {
        symbol = blank;
        if (api.inlined_function(help, at, context, &distance, &symbol.about))
            push_name(&symbol,
                      api.inlined_line(help, at, context, 0, &column, &line) ? &line : NULL,
                      strings, names);
    }
}
