#include "record/stacks/modules.h"

#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "knowledge/libraries.h"
#include "record/proc.h"

static const char vdso_name[] = "[vdso]";
static const uint64_t max_gap_bytes = UINT64_C(16) << 30; /* Between one file's segments. */
static const uint64_t max_copied_bytes = UINT64_C(256) << 20;

int fw_open_as_seen_by(int32_t pid, const char *path)
{
    char rooted[PATH_MAX + 64];
    if (path[0] != '/')
        return -1;
    snprintf(rooted, sizeof rooted, "/proc/%d/root%s", fw_proc_live_thread(pid), path);
    int file = fw_open(rooted);
    return file >= 0 ? file : fw_open(path);
}

static uint64_t version_at_path(int32_t pid, const char *path)
{
    int file = fw_open_as_seen_by(pid, path);
    uint64_t version = fw_file_version(file);
    if (file >= 0)
        close(file);
    return version;
}

static bool is_program(const struct fw_modules *modules, const struct fw_module *module)
{
    return modules->program && strcmp(modules->program, module->path) == 0;
}

static int open_file(const struct fw_modules *modules, const struct fw_module *module)
{
    int file = module->version ? fw_open_as_seen_by(modules->pid, module->path) : -1;
    if (file >= 0 && fw_file_version(file) == module->version)
        return file;
    if (file >= 0)
        close(file);
    /* A program that was rebuilt while it ran is still reachable, but a library is not. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/exe", fw_proc_live_thread(modules->pid));
    return is_program(modules, module) ? fw_open(path) : -1;
}

/* What is loaded of a file is enough to step through it, and to name what it exports. */
static int copy_from_memory(const struct fw_modules *modules, const struct fw_module *module)
{
    static const size_t part = 4096;
    size_t size = module->end - module->start, got = 0;
    int file = size <= max_copied_bytes ? memfd_create("module", MFD_CLOEXEC) : -1;
    char *image = file >= 0 && ftruncate(file, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    if (image == MAP_FAILED)
        return file;
    for (size_t at = 0; at + part <= size && (got || !at); at += part)
        got += fw_proc_read_memory(modules->pid, module->start + at, image + at, part);
    /* Failing that, this process's own vDSO is the same unless the word sizes differ. */
    if (!got && strcmp(module->path, vdso_name) == 0 && module->start > UINT32_MAX)
        fw_proc_read_memory(getpid(), getauxval(AT_SYSINFO_EHDR), image, size);
    /* Sections are not loaded, and segments now lie at their addresses. */
    Elf64_Ehdr *header = (Elf64_Ehdr *)image;
    if (module->path[0] == '/' && size >= part && header->e_ident[EI_CLASS] == ELFCLASS64 &&
        header->e_phoff == sizeof *header && header->e_phnum < part / sizeof(Elf64_Phdr) - 1) {
        header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
        Elf64_Phdr *segments = (Elf64_Phdr *)(header + 1);
        for (size_t i = 0; header->e_type == ET_DYN && i < header->e_phnum; i++)
            segments[i].p_offset = segments[i].p_vaddr;
    }
    munmap(image, size);
    return file;
}

void fw_module_open(const struct fw_modules *modules, struct fw_module *module)
{
    if (module->opened)
        return;
    module->opened = true;
    int file = open_file(modules, module);
    module->binary = fw_binary_new(file >= 0 ? file : copy_from_memory(modules, module));
    if (!module->binary)
        return;
    module->bias = module->start - module->binary->first_offset;
    if (!module->is_probe)
        module->source =
            fw_naming_hold(modules->naming, module->binary, module->path, module->origin, file < 0);
}

/* Consecutive mappings of one file. */
struct mapped_file {
    const char *path;
    size_t path_length;
    uint64_t start, end;
    bool has_code, deleted;
};

static bool is_same_file(const struct mapped_file *a, const struct mapped_file *b)
{
    return a->path_length == b->path_length && memcmp(a->path, b->path, a->path_length) == 0;
}

static void find_program(struct fw_modules *modules, const struct mapped_file *first)
{
    char path[PATH_MAX];
    fw_proc_executable(modules->pid, path, sizeof path);
    modules->program = path[0] ? fw_strdup(path) : fw_strndup(first->path, first->path_length);
}

static bool add_module(struct fw_modules *modules, const struct mapped_file *file)
{
    if (!file->has_code || file->start >= file->end)
        return false;
    if (!modules->program)
        find_program(modules, file);
    struct fw_module *module = fw_module_at(modules, file->start);
    if (module && module->start == file->start && module->end >= file->end &&
        strlen(module->path) == file->path_length &&
        memcmp(module->path, file->path, file->path_length) == 0 &&
        (module->origin != FW_CODE_USER || file->deleted ||
         version_at_path(modules->pid, module->path) == module->version)) {
        module->mapped = true;
        return false;
    }
    module = fw_alloc(1, sizeof *module);
    *module = (struct fw_module){fw_strndup(file->path, file->path_length), file->start, file->end,
                                 .mapped = true};
    module->version = file->deleted ? 0 : version_at_path(modules->pid, module->path);
    module->is_library = fw_is_shared_library(module->path);
    fw_modules_put(modules, module);
    return true;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH". False unless it maps a file or the vDSO. */
static bool parse_mapping(const char *line, size_t length, struct mapped_file *file,
                          uint64_t *offset)
{
    static const char deleted[] = " (deleted)";
    const char *end = line + length;
    char *next;
    *file = (struct mapped_file){.start = strtoull(line, &next, 16)};
    if (*next != '-')
        return false;
    file->end = strtoull(next + 1, &next, 16);
    if (end - next < 7)
        return false;
    file->has_code = next[3] == 'x';
    *offset = strtoull(next + 6, &next, 16);
    file->path = next + strcspn(next, "/[\n");
    if (file->path >= end)
        return false;
    file->path_length = (size_t)(end - file->path);
    file->deleted = file->path_length > strlen(deleted) &&
                    memcmp(end - strlen(deleted), deleted, strlen(deleted)) == 0;
    file->path_length -= file->deleted ? strlen(deleted) : 0;
    /* .NET generates its code there. */
    if (strncmp(file->path, "/memfd:doublemapper", strlen("/memfd:doublemapper")) == 0)
        return false;
    return file->path[0] == '/'
               ? strncmp(file->path, "/dev/", 5) != 0 || !strncmp(file->path, "/dev/shm/", 9)
               : strncmp(file->path, vdso_name, strlen(vdso_name)) == 0;
}

/* Wine maps a PE file's headers, but mostly reads its sections into nameless memory. A file that is
 * only mapped as data has no code after it. */
static void take_in_pe_image(const struct fw_modules *modules, struct mapped_file *file,
                             const char *maps)
{
    char *path = fw_strndup(file->path, file->path_length);
    struct fw_binary *binary =
        fw_is_windows_binary(path) ? fw_binary_new(fw_open_as_seen_by(modules->pid, path)) : NULL;
    uint64_t end = file->start + (binary ? binary->pe_bytes : 0), offset;
    fw_binary_free(binary);
    free(path);
    bool has_code = false;
    for (struct mapped_file next; *maps; maps += *maps != '\0') {
        size_t length = strcspn(maps, "\n");
        bool is_named = parse_mapping(maps, length, &next, &offset);
        if (next.start >= end)
            break;
        if (is_named && !is_same_file(&next, file))
            return;
        has_code |= next.has_code;
        maps += length;
    }
    file->has_code |= has_code;
    file->end = has_code ? end : file->end;
}

static bool drop_unmapped(struct fw_modules *modules)
{
    size_t kept = 0, before = modules->items.count;
    FW_EACH (module, modules->items) {
        if ((*module)->mapped)
            modules->items.items[kept++] = *module;
        else
            fw_module_free(*module);
    }
    modules->items.count = kept;
    return kept < before;
}

bool fw_modules_add(struct fw_modules *modules, const char *maps, bool drop_others)
{
    FW_EACH (module, modules->items)
        (*module)->mapped = !drop_others;
    modules->runs_windows_code |= strstr(maps, "/ntdll.so\n") != NULL;
    bool changed = false;
    struct mapped_file file = {0}, next;
    for (const char *line = maps; *line;) {
        size_t length = strcspn(line, "\n");
        uint64_t offset;
        if (parse_mapping(line, length, &next, &offset)) {
            /* Some linkers start several segments in the file's first page. */
            if (file.path && is_same_file(&next, &file) &&
                (next.start < file.end ||
                 (offset ? next.start - file.end < max_gap_bytes : next.start == file.end))) {
                file.end = next.end > file.end ? next.end : file.end;
                file.has_code |= next.has_code;
            } else if (!offset) { /* Else it is a loose part, like V8's copy of its stubs. */
                changed |= add_module(modules, &file);
                file = next;
                if (modules->runs_windows_code)
                    take_in_pe_image(modules, &file, line);
            }
        }
        line += length + (line[length] != '\0');
    }
    changed |= add_module(modules, &file);
    changed |= drop_unmapped(modules);
    return changed;
}

bool fw_modules_add_told(struct fw_modules *modules, uint64_t start, uint64_t end,
                         const char *given)
{
    /* A relative path is most often from the folder that the run began in. */
    char *path = realpath(given, NULL);
    struct fw_buffer line = {0};
    fw_buffer_printf(&line, "%" PRIx64 "-%" PRIx64 " r-xp 0 0:0 0 %s%s", start, end,
                     path || given[0] == '/' || given[0] == '[' ? "" : "/", path ? path : given);
    bool changed = !fw_module_at(modules, start) && fw_modules_add(modules, line.data, false);
    fw_buffer_release(&line);
    free(path);
    return changed;
}
