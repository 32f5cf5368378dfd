/* loaded.c: looks symbols up in one loaded module. dlsym would change what dlerror says, and cannot
 * see into a library that was opened privately. A look-up calls no string function, since a
 * sanitizer's may not be ready. */
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "probe/linux/linux.h"

struct fw_loaded {
    uintptr_t base;
    const ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *gnu_hash, *old_hash;
    const ElfW(Phdr) * parts;
    size_t part_count;
};

struct visit {
    uintptr_t address;
    void (*visit)(const struct fw_loaded *module);
};

static struct fw_loaded read_tables(const ElfW(Dyn) * entry, uintptr_t base)
{
    struct fw_loaded module = {base};
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader has made these absolute, except in a read-only section. */
        const void *table = (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
        module.symbols = entry->d_tag == DT_SYMTAB ? table : module.symbols;
        module.names = entry->d_tag == DT_STRTAB ? table : module.names;
        module.gnu_hash = entry->d_tag == DT_GNU_HASH ? table : module.gnu_hash;
        module.old_hash = entry->d_tag == DT_HASH ? table : module.old_hash;
    }
    return module;
}

bool fw_module_holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && address - module->dlpi_addr - part->p_vaddr < part->p_memsz)
            return true;
    }
    return false;
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct visit *visit = context;
    const ElfW(Dyn) *dynamic = NULL;
    bool holds = fw_module_holds(info, visit->address);
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_DYNAMIC)
            dynamic = (const void *)(info->dlpi_addr + part->p_vaddr);
    }
    if (dynamic && (holds || !visit->address)) {
        struct fw_loaded module = read_tables(dynamic, info->dlpi_addr);
        module.parts = info->dlpi_phdr;
        module.part_count = info->dlpi_phnum;
        if (module.symbols && module.names)
            visit->visit(&module);
    }
    return holds;
}

void fw_platform_visit_loaded(const void *address, void (*visit)(const struct fw_loaded *module))
{
    dl_iterate_phdr(visit_module, &(struct visit){(uintptr_t)address, visit});
}

static bool is_named(const struct fw_loaded *module, uint32_t index, const char *name)
{
    const char *own = module->names + module->symbols[index].st_name;
    while (*name && *own == *name)
        own++, name++;
    return *own == *name;
}

static bool defines(const struct fw_loaded *module, uint32_t index, const char *name)
{
    return is_named(module, index, name) && module->symbols[index].st_shndx != SHN_UNDEF;
}

static uint32_t find_by_gnu_hash(const struct fw_loaded *module, const char *name)
{
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = module->gnu_hash[0], first_hashed = module->gnu_hash[1];
    const uint32_t *buckets = module->gnu_hash + 4 + module->gnu_hash[2] * (sizeof(void *) / 4);
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    for (bool more = index && index >= first_hashed; more; index++) {
        uint32_t listed = buckets[bucket_count + index - first_hashed];
        if ((listed | 1) == (hash | 1) && defines(module, index, name))
            return index;
        more = !(listed & 1);
    }
    return 0;
}

static uint32_t find_in_order(const struct fw_loaded *module, const char *name)
{
    for (uint32_t index = 1; module->old_hash && index < module->old_hash[1]; index++) {
        if (defines(module, index, name))
            return index;
    }
    return 0;
}

struct fw_loaded_part fw_loaded_function(const struct fw_loaded *module, const char *name)
{
    uint32_t index = (module->gnu_hash ? find_by_gnu_hash : find_in_order)(module, name);
    const ElfW(Sym) *symbol = &module->symbols[index];
    return (struct fw_loaded_part){index ? module->base + symbol->st_value : 0, symbol->st_size};
}

uintptr_t fw_loaded_symbol(const struct fw_loaded *module, const char *name)
{
    return fw_loaded_function(module, name).start;
}

bool fw_loaded_imports(const struct fw_loaded *module, const char *name)
{
    /* Both tables start with a count that takes in the imports. */
    const uint32_t *table = module->gnu_hash ? module->gnu_hash : module->old_hash;
    for (uint32_t index = 1; table && index < table[1]; index++) {
        if (module->symbols[index].st_shndx == SHN_UNDEF && is_named(module, index, name))
            return true;
    }
    return false;
}

static struct fw_loaded_part find_part(const struct fw_loaded *module, uint32_t flags, size_t index)
{
    for (size_t i = 0; i < module->part_count; i++) {
        const ElfW(Phdr) *part = &module->parts[i];
        if (part->p_type == PT_LOAD && (part->p_flags & (flags | PF_W)) == flags && !index--)
            return (struct fw_loaded_part){module->base + part->p_vaddr, part->p_filesz};
    }
    return (struct fw_loaded_part){0};
}

struct fw_loaded_part fw_loaded_code(const struct fw_loaded *module)
{
    return find_part(module, PF_R | PF_X, 0);
}

struct fw_loaded_part fw_loaded_read_only(const struct fw_loaded *module, size_t index)
{
    return find_part(module, PF_R, index);
}

struct fw_loaded_part fw_loaded_data(const struct fw_loaded *module, size_t index)
{
    return find_part(module, PF_R | PF_W, index);
}

static bool protect(uintptr_t page, long rights)
{
    return fw_call_for(FW_USE_REPLACE, SYS_mprotect, (long)page, 1, rights, 0) == 0;
}

bool fw_loaded_replace(const struct fw_loaded *module, uintptr_t *word, uintptr_t value)
{
    uintptr_t pages = -getauxval(AT_PAGESZ), page = (uintptr_t)word & pages;
    bool sealed = false;
    for (const ElfW(Phdr) *part = module->parts; part < module->parts + module->part_count;
         part++) {
        uintptr_t start = module->base + part->p_vaddr;
        sealed |= part->p_type == PT_GNU_RELRO && page >= (start & pages) &&
                  page < ((start + part->p_memsz) & pages);
    }
    if (sealed && !protect(page, PROT_READ | PROT_WRITE))
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    if (sealed)
        protect(page, PROT_READ);
    return true;
}

static int has_in_path(struct dl_phdr_info *library, size_t size, void *name)
{
    (void)size;
    return library->dlpi_name && strstr(library->dlpi_name, name);
}

bool fw_platform_has_loaded(const char *name)
{
    return dl_iterate_phdr(has_in_path, (void *)name);
}
