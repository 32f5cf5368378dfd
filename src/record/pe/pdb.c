#include "record/pe/pdb.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "knowledge/calls.h"
#include "record/pe/pdb_file.h"
#include "record/stacks/names.h"
#include "support/base/memory.h"

enum {
    LOWEST_PRIORITY = 19,
};
static const char reader[] = "llvm-symbolizer";

struct fw_pdb {
    const struct fw_pe *pe;
    FILE *questions, *answers;
    struct fw_strings strings;
};

static struct fw_pdb *start_reader(const struct fw_pe *pe, const char *program)
{
    int questions[2], answers[2];
    if (pipe2(questions, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, questions[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, answers[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const char *words[] = {reader, "--relative-address", "--obj", program, NULL};
    pid_t pid;
    int error = posix_spawnp(&pid, reader, &files, NULL, (char *const *)words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&files);
    close(questions[0]);
    close(answers[1]);
    if (error) {
        close(questions[1]);
        close(answers[0]);
        return NULL;
    }
    /* Unlike a namer, it takes no turns. */
    setpriority(PRIO_PROCESS, (id_t)pid, LOWEST_PRIORITY);
    struct fw_pdb *pdb = fw_alloc(1, sizeof *pdb);
    *pdb = (struct fw_pdb){pe, fdopen(questions[1], "w"), fdopen(answers[0], "r")};
    return pdb;
}

struct fw_pdb *fw_pdb_open(const struct fw_pe *pe, const char *path, enum fw_fwy_outcome *outcome)
{
    if (!fw_pe_names_pdb(pe))
        return NULL;
    char *file = fw_find_pdb(pe, path);
    bool found = file != NULL;
    free(file);
    struct fw_pdb *pdb = found ? start_reader(pe, path) : NULL;
    *outcome = pdb ? FW_FWY_HAS_LINES : found ? FW_FWY_NO_PDB_READER : FW_FWY_NO_DEBUG_FILE;
    return pdb;
}

/* Drops what stands before and after the name in "public: void __cdecl World::step(int) const". */
static fw_str name_function(struct fw_pdb *pdb, const char *text)
{
    const char *convention = strstr(text, "__cdecl ");
    struct fw_buffer name = {0};
    fw_buffer_puts(&name, convention ? convention + strlen("__cdecl ") : text);
    char *end = strrchr(name.data, ')');
    if (end && !fw_name_matches("*operator()", name.data) && !strstr(end, "::") &&
        !strchr(end, '>')) {
        for (int depth = 1; end > name.data && depth;) {
            end--;
            depth += (*end == ')') - (*end == '(');
        }
        fw_buffer_truncate(&name, (size_t)(end - name.data));
    }
    fw_shorten_templates(&name);
    fw_str kept = strcmp(text, "??") ? fw_intern_text(&pdb->strings, fw_buffer_text(&name)) : 0;
    fw_buffer_release(&name);
    return kept;
}

/* "FILE:LINE:COLUMN" */
static void name_place(struct fw_pdb *pdb, char *text, struct fw_fwy_name *name)
{
    char *colon = NULL;
    for (int i = 0; i < 2 && (colon = strrchr(text, ':')); i++)
        *colon = '\0';
    name->line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
    if (!name->line)
        return;
    name->file = fw_intern_source_path(&pdb->strings, NULL, text);
    name->language = fw_language_of_source(text);
}

/* It answers with a function and a place for each call, innermost first, and then an empty line. */
static bool ask(struct fw_pdb *pdb, uint64_t offset, fw_fwy_names *names)
{
    char *line = NULL;
    size_t room = 0;
    ssize_t length;
    fprintf(pdb->questions, "0x%" PRIx64 "\n", offset);
    fflush(pdb->questions);
    while ((length = getline(&line, &room, pdb->answers)) > 1) {
        line[length - 1] = '\0';
        struct fw_fwy_name name = {.function = name_function(pdb, line)};
        if (getline(&line, &room, pdb->answers) > 0)
            name_place(pdb, line, &name);
        if (!name.function && !name.file)
            continue;
        FW_PUSH(*names, name);
        memmove(names->items + 1, names->items, (names->count - 1) * sizeof name);
        names->items[0] = name;
    }
    free(line);
    return length > 0;
}

/* Without a line, the reader gives the last public name before the offset, however far back. It is
 * this function's only if it starts here. */
const struct fw_strings *fw_pdb_describe(struct fw_pdb *pdb, uint64_t offset, fw_fwy_names *names)
{
    if (!ask(pdb, offset, names))
        return NULL;
    if (names->count != 1 || names->items[0].line)
        return &pdb->strings;
    struct fw_pe_entry entry;
    fw_fwy_names before = {0};
    bool is_own =
        fw_pe_find_entry(fw_pe_range(pdb->pe, fw_pe_directory(pdb->pe, FW_PE_UNWIND_TABLE)), offset,
                         &entry) &&
        ask(pdb, entry.start - 1, &before) &&
        (!before.count || before.items[0].function != names->items[0].function);
    names->count = is_own;
    FW_RELEASE(before);
    return &pdb->strings;
}
