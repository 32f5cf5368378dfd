#include "record/stacks/namer.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "knowledge/calls.h"
#include "record/pe/as_elf.h"
#include "record/pe/pdb.h"
#include "record/stacks/binary.h"
#include "record/stacks/debug_copy.h"
#include "record/stacks/symbols.h"
#include "support/base/buffer.h"
#include "support/base/units.h"
#include "support/os/clock.h"

/* All namers together work for half a millisecond in every two, so they cannot hold up a frame. An
 * idle priority would do that too, but cannot be taken back when the recorder waits for them. */
static const long turn_us = 500;
static const int64_t turn_period_ns = 2 * FW_NS_PER_MS;
static const rlim_t max_memory_bytes = (rlim_t)1 << 30;
static const char line_sections[] = ".debug_info .zdebug_info";
static const char servers_variable[] = "DEBUGINFOD_URLS";

static struct fw_namer_pace *shared_pace;
/* CPU time. The first is enough to copy a small debug file before a build can change it. */
static int64_t allowed_ns = 3 * FW_NS_PER_MS;
/* A file that is read in place, and so can change. */
static struct {
    int file;
    uint64_t version;
} watched = {-1};
/* If the binary is a Windows one. */
static struct fw_pe pe;
static struct fw_pdb *pdb;

static void set_turn(long us)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = us}, NULL);
}

static void wait_for_turn(int signal)
{
    (void)signal;
    if (shared_pace->hurry)
        return;
    int saved_errno = errno;
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    int64_t used_ns = used.tv_sec * FW_NS_PER_S + used.tv_nsec;
    if (used_ns >= allowed_ns) {
        int64_t turn_ns = fw_max_i64(shared_pace->next_turn_ns,
                                     fw_clock_ns() + turn_period_ns - turn_us * FW_NS_PER_US);
        shared_pace->next_turn_ns = turn_ns + turn_period_ns;
        struct timespec turn = {turn_ns / FW_NS_PER_S, turn_ns % FW_NS_PER_S};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &turn, NULL);
        allowed_ns = used_ns + turn_us * FW_NS_PER_US / 2;
    }
    set_turn(turn_us);
    errno = saved_errno;
}

static void keep_modest(struct fw_namer_pace *pace)
{
    shared_pace = pace;
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wait_for_turn, .sa_flags = SA_RESTART},
              NULL);
    sigset_t timers;
    sigemptyset(&timers);
    sigaddset(&timers, SIGALRM);
    sigaddset(&timers, SIGVTALRM);
    sigprocmask(SIG_UNBLOCK, &timers, NULL);

    /* A sanitizer starts with terabytes. */
    char text[128] = "";
    FILE *usage = fopen("/proc/self/statm", "re");
    rlim_t pages = 0;
    if (usage && fgets(text, sizeof text, usage))
        pages = strtoull(text, NULL, 10);
    if (usage)
        fclose(usage);
    rlim_t limit = pages * (rlim_t)getpagesize() + max_memory_bytes;
    setrlimit(RLIMIT_DATA, &(struct rlimit){limit, limit});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

/* Takes the descriptor, and returns the one to read. */
static int secure(int file)
{
    int copy = fw_copy_debug_data(file);
    if (copy >= 0) {
        close(file);
        return copy;
    }
    watched.file = dup(file);
    watched.version = fw_file_version(file);
    return file;
}

/* `data` says whether to look. The parts that several debug files share are found through this. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file_name, const char *link, GElf_Word crc, char **found)
{
    return *data
               ? dwfl_standard_find_debuginfo(module, data, name, base, file_name, link, crc, found)
               : -1;
}

static Dwfl_Module *open_module(const char *path, int file, bool finds_more)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, "", path, dup(file), 0, !pe.file.left);
    void **data;
    if (!module || !dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
        _exit(0);
    *data = finds_more ? module : NULL;
    dwfl_report_end(session, NULL, NULL);
    return module;
}

static bool has_section(Dwfl_Module *module, const char *patterns)
{
    Dwarf_Addr bias;
    size_t names = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && fw_name_matches(patterns, name))
            return true;
    }
    return false;
}

/* The module that holds the binary's debug information, or else the binary itself. */
static Dwfl_Module *open_debug_data(const char *path, int file)
{
    Dwfl_Module *module = open_module(path, file, false);
    if (has_section(module, line_sections))
        return open_module(path, secure(dup(file)), true);
    Dwarf_Addr bias;
    GElf_Word crc = 0;
    const char *link = dwelf_elf_gnu_debuglink(dwfl_module_getelf(module, &bias), &crc);
    char *found = NULL;
    /* The search leaves its module reading the file in place, so that one is used for no more. */
    int separate = dwfl_standard_find_debuginfo(open_module(path, file, false), NULL, "", 0, path,
                                                link, crc, &found);
    if (separate >= 0)
        module = open_module(found ? found : path, secure(separate), true);
    free(found);
    return module;
}

static bool has_lines(Dwfl_Module *module)
{
    Dwarf_Addr bias;
    return dwfl_module_getdwarf(module, &bias) != NULL;
}

static enum fw_fwy_outcome why_no_lines(Dwfl_Module *module, const char *path)
{
    if (has_section(module, line_sections))
        return FW_FWY_UNREADABLE;
    bool has_symbols = has_section(module, ".symtab");
    if (!has_symbols && fw_name_matches("/usr/* /app/*", path) &&
        !fw_name_matches("/usr/local/* /usr/src/*", path))
        return FW_FWY_PACKAGED;
    if (has_section(module, ".gnu_debuglink"))
        return FW_FWY_NO_DEBUG_FILE;
    return has_symbols ? FW_FWY_NO_LINES : FW_FWY_STRIPPED;
}

static void await_question(int socket)
{
    set_turn(0);
    char byte;
    if (recv(socket, &byte, 1, MSG_PEEK) <= 0)
        _exit(0);
    set_turn(turn_us);
}

/* Servers are asked only about a binary that turns up in a stack. */
static Dwfl_Module *find_lines(const struct fw_namer_job *job, int file, int socket)
{
    char *servers = getenv(servers_variable) ? fw_strdup(getenv(servers_variable)) : NULL;
    unsetenv(servers_variable);
    Dwfl_Module *module =
        pe.file.left ? open_module(job->path, file, false) : open_debug_data(job->path, file);
    if (!has_lines(module) && servers && *servers && !pe.file.left) {
        await_question(socket);
        uint8_t waiting = FW_FWY_NOT_DOWNLOADED;
        send(socket, &waiting, sizeof waiting, 0);
        setenv(servers_variable, servers, 1);
        module = open_debug_data(job->path, file);
    }
    free(servers);
    enum fw_fwy_outcome outcome =
        has_lines(module) ? FW_FWY_HAS_LINES : why_no_lines(module, job->path);
    /* Beside a PDB, any DWARF is only that of MinGW's start-up code. */
    if (pe.file.left)
        pdb = fw_pdb_open(&pe, job->path, &outcome);
    send(socket, &(uint8_t){outcome}, 1, 0);
    if (!pdb && !has_lines(module))
        _exit(0);
    return module;
}

static void answer(struct fw_symbols *symbols, struct fw_namer_question question,
                   struct fw_buffer *packet)
{
    fw_fwy_names names = {0};
    const struct fw_strings *strings = pdb ? fw_pdb_describe(pdb, question.offset, &names) : NULL;
    if (pdb && !strings)
        _exit(0);
    if (!names.count)
        strings = fw_symbols_describe(symbols, question.offset, question.callee, &names);
    fw_buffer_putc(packet, 0);
    FW_EACH (name, names) {
        fw_buffer_append(packet, name, sizeof *name);
        for (int i = 0; i < 2; i++) {
            const char *text = fw_string(strings, i ? name->file : name->function);
            fw_buffer_printf(packet, "%.*s%c", i ? 400 : 200, text ? text : "", 0);
        }
    }
    FW_RELEASE(names);
}

/* Returns the file, or for a Windows one an ELF file to read in its place. */
static int as_elf(int file, bool with_lines)
{
    off_t size = lseek(file, 0, SEEK_END);
    const unsigned char *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes != MAP_FAILED && fw_pe_open((struct fw_cursor){bytes, (size_t)size}, &pe))
        return fw_pe_as_elf(&pe, with_lines);
    munmap((void *)bytes, (size_t)size);
    pe = (struct fw_pe){0};
    return file;
}

void fw_namer_run(const struct fw_namer_job *job, int file, int socket, struct fw_namer_pace *pace)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    keep_modest(pace);
    set_turn(turn_us);
    elf_version(EV_CURRENT);
    watched.file = job->with_lines ? -1 : file;
    watched.version = fw_file_version(watched.file);
    file = as_elf(file, job->with_lines);
    Dwfl_Module *module =
        job->with_lines ? find_lines(job, file, socket) : open_module(job->path, file, false);
    struct fw_symbols *symbols = NULL;
    struct fw_buffer packet = {0};
    for (struct fw_namer_question question;;) {
        if (recv(socket, &question, sizeof question, MSG_DONTWAIT) != sizeof question) {
            await_question(socket);
            continue;
        }
        symbols = symbols ? symbols : fw_symbols_load(module, job->origin, job->with_lines);
        fw_buffer_truncate(&packet, 0);
        answer(symbols, question, &packet);
        if ((watched.file >= 0 && fw_file_version(watched.file) != watched.version) ||
            send(socket, packet.data, packet.length, 0) < 0)
            _exit(0);
    }
}
