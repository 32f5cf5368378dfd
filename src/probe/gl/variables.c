#include "probe/gl/variables.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probe/core.h"
#include "probe/gl/commands.h"
#include "probe/linux/linux.h"

#if __ELF_NATIVE_CLASS == 64
typedef Elf64_Rela relocation;
enum {
    TABLE_TAG = DT_RELA,
    SIZE_TAG = DT_RELASZ,
    RELATIVE_COUNT_TAG = DT_RELACOUNT
};
#define SYMBOL_OF ELF64_R_SYM
#else
typedef Elf32_Rel relocation;
enum {
    TABLE_TAG = DT_REL,
    SIZE_TAG = DT_RELSZ,
    RELATIVE_COUNT_TAG = DT_RELCOUNT
};
#define SYMBOL_OF ELF32_R_SYM
#endif

struct tables {
    const relocation *first, *end; /* Those that name a symbol. */
    const ElfW(Sym) * symbols;
    const char *names;
    uintptr_t sealed_start, sealed_end; /* Made read-only after relocation. */
};

static void read_dynamic(const ElfW(Dyn) * entry, uintptr_t base, struct tables *tables)
{
    uintptr_t table = 0, size = 0, relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader has made these absolute, except in a read-only section. */
        uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
        table = entry->d_tag == TABLE_TAG ? address : table;
        size = entry->d_tag == SIZE_TAG ? entry->d_un.d_val : size;
        relative = entry->d_tag == RELATIVE_COUNT_TAG ? entry->d_un.d_val : relative;
        if (entry->d_tag == DT_SYMTAB)
            tables->symbols = (const ElfW(Sym) *)address;
        if (entry->d_tag == DT_STRTAB)
            tables->names = (const char *)address;
    }
    if (table && tables->symbols && tables->names) {
        tables->first = (const relocation *)table + relative;
        tables->end = (const relocation *)(table + size);
    }
}

static struct tables tables_of(const struct dl_phdr_info *module)
{
    struct tables tables = {0};
    uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
    for (int i = 0; i < module->dlpi_phnum; i++) {
        uintptr_t start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            read_dynamic((const ElfW(Dyn) *)start, module->dlpi_addr, &tables);
        if (module->dlpi_phdr[i].p_type == PT_GNU_RELRO) {
            tables.sealed_start = start & page_mask;
            tables.sealed_end = (start + module->dlpi_phdr[i].p_memsz) & page_mask;
        }
    }
    return tables;
}

static const ElfW(Sym) * gl_variable(const struct tables *tables, const relocation *entry)
{
    const ElfW(Sym) *symbol = &tables->symbols[SYMBOL_OF(entry->r_info)];
    if (ELF32_ST_TYPE(symbol->st_info) != STT_OBJECT)
        return NULL;
    const char *name = tables->names + symbol->st_name;
    name += name[0] == 'e'; /* Not strncmp: a sanitizer's may not be ready yet. */
    return name[0] == 'g' && name[1] == 'l' ? symbol : NULL;
}

struct definition {
    const char *name;
    uintptr_t address;
};

/* The library that defines such a variable assigns to it, and so has a relocation for it. */
static int find_definition(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct definition *wanted = data;
    struct tables tables = tables_of(module);
    for (const relocation *entry = tables.first; entry < tables.end; entry++) {
        const ElfW(Sym) *symbol = gl_variable(&tables, entry);
        if (symbol && symbol->st_shndx != SHN_UNDEF &&
            strcmp(tables.names + symbol->st_name, wanted->name) == 0) {
            wanted->address = module->dlpi_addr + symbol->st_value;
            return 1;
        }
    }
    return 0;
}

static void rebind(const struct tables *tables, uintptr_t place, uintptr_t address)
{
    bool sealed = place >= tables->sealed_start && place < tables->sealed_end;
    size_t length = tables->sealed_end - tables->sealed_start;
    if (sealed && mprotect((void *)tables->sealed_start, length, PROT_READ | PROT_WRITE) != 0)
        return;
    memcpy((void *)place, &address, sizeof address);
    if (sealed)
        mprotect((void *)tables->sealed_start, length, PROT_READ);
}

static void repair(const struct dl_phdr_info *module)
{
    struct tables tables = tables_of(module);
    for (const relocation *entry = tables.first; entry < tables.end; entry++) {
        const ElfW(Sym) *symbol = gl_variable(&tables, entry);
        uintptr_t place = module->dlpi_addr + entry->r_offset;
        void *bound = NULL;
        if (symbol && (symbol->st_size == sizeof bound || symbol->st_shndx == SHN_UNDEF))
            memcpy(&bound, (void *)place, sizeof bound);
        if (!symbol || !fw_gl_is_wrapper(bound))
            continue;
        struct definition own = {tables.names + symbol->st_name,
                                 module->dlpi_addr + symbol->st_value};
        if (symbol->st_shndx != SHN_UNDEF || dl_iterate_phdr(find_definition, &own))
            rebind(&tables, place, own.address);
    }
}

/* The loader's lock is held throughout, which also guards `loads_seen`. */
static int repair_if_any_is_new(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    static unsigned long long loads_seen;
    bool *begun = data;
    if (!*begun && module->dlpi_adds == loads_seen)
        return 1;
    *begun = true;
    loads_seen = module->dlpi_adds;
    repair(module);
    return 0;
}

static int repair_if_it_holds(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    if (!fw_module_holds(module, (uintptr_t)address))
        return 0;
    repair(module);
    return 1;
}

__attribute__((constructor)) void fw_gl_give_back_variables(void)
{
    int saved_errno = errno;
    bool begun = false;
    dl_iterate_phdr(repair_if_any_is_new, &begun);
    errno = saved_errno;
}

/* The start-up code that glibc puts in each library calls this, gprof's hook, if it exists: after
 * the library is relocated and before its constructors run. dlopen itself cannot be wrapped. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __gmon_start__(void);
FW_PROBE_EXPORT void __gmon_start__(void)
{
    int saved_errno = errno;
    dl_iterate_phdr(repair_if_it_holds, __builtin_return_address(0));
    fw_scripts_find(__builtin_return_address(0));
    fw_tell_of_modules(__builtin_return_address(0));
    errno = saved_errno;
}
/* NOLINTEND(bugprone-reserved-identifier) */
