#include "record/launch_windows.h"

#include "probe/entry.h"
#include "probe/windows/inject.h"
#include "record/options.h"
#include "record/pe/headers.h"
#include "record/proc_windows.h"
#include "record/stacks/binary.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"
#include "support/os/process.h"
#include "support/os/support.h"

static const char *const obstacles[] = {
    [FW_INJECTION_NOT_X86_64] = "is not a 64-bit program on x86-64 Windows 10 or later, and only "
                                "those can be recorded",
    [FW_INJECTION_ANTI_CHEAT] = "has an anti-cheat, which may ban you for a probe in the game",
    [FW_INJECTION_DENIED] = "did not let the probe in; a virus scanner or a sandbox may forbid it",
};

const char *fw_obstacle_in_process(HANDLE process)
{
    return obstacles[fw_judge_process(process)];
}

void fw_suggest_presentmon(struct fw_buffer *text, const char *program)
{
    fw_buffer_printf(text,
                     "Capture its frames with PresentMon, which stays outside it, and explain the "
                     "log:\n"
                     "  PresentMon --process_name \"%s\" --output_file frames.csv --timed 30 "
                     "--terminate_after_timed\n"
                     "  framewhy explain frames.csv",
                     fw_path_name(program));
}

static bool refuse(struct fw_error *err, const char *program, const char *why)
{
    struct fw_buffer advice = {0};
    fw_suggest_presentmon(&advice, program);
    fw_fail_with(err, FW_TOOL_MISSING, "%s was not started: it %s. %s", fw_path_name(program), why,
                 advice.data);
    fw_buffer_release(&advice);
    return false;
}

char *fw_probe_path(struct fw_error *err)
{
    char *own = fw_path_own_executable(), *folder = fw_path_folder(own ? own : "");
    char *path = fw_path_join(folder, FW_PROBE_FILE);
    free(folder);
    free(own);
    if (fw_is_file(path))
        return path;
    fw_fail_with(err, FW_TOOL_MISSING,
                 "%s is missing: unpack the whole zip, and see whether a virus scanner took it",
                 path);
    free(path);
    return NULL;
}

/* As cmd does: first in the current folder. */
static char *find_program(const char *name)
{
    char *with_suffix = fw_os_format("%s" FW_EXECUTABLE_SUFFIX, name);
    char *path = fw_is_file(with_suffix) ? fw_path_absolute(with_suffix)
                 : fw_is_file(name)      ? fw_path_absolute(name)
                                         : fw_path_find_program(name);
    free(with_suffix);
    return path;
}

/* A .NET program's headers may say 32 bits where it runs with 64. */
static bool is_32_bit(const char *path)
{
    const uint64_t machine_i386 = 0x14c;
    unsigned char head[FW_PE_HEADER_BYTES];
    int file = fw_open(path);
    int64_t size = fw_read_at(file, head, sizeof head, 0);
    fw_close(file);
    struct fw_pe pe;
    return size > 0 && fw_pe_open((struct fw_cursor){head, (size_t)size}, &pe) &&
           fw_cursor_peek(pe.file, fw_cursor_peek(pe.file, 0x3c, 4) + 4, 2) == machine_i386 &&
           !fw_pe_directory(&pe, FW_PE_CLI);
}

static bool may_start(const char *path, const wchar_t *wide_path, struct fw_error *err)
{
    const char *anti_cheat = fw_anti_cheat_of(wide_path);
    char why[128];
    snprintf(why, sizeof why, "has %s, which may ban you for a probe in the game",
             anti_cheat ? anti_cheat : "");
    if (anti_cheat)
        return refuse(err, path, why);
    return !is_32_bit(path) ||
           refuse(err, path, "is a 32-bit program, and only 64-bit ones can be recorded");
}

static bool create(const char *path, const wchar_t *wide_path, const char *const *argv,
                   struct fw_launched *launched, struct fw_error *err)
{
    struct fw_buffer line = {0};
    fw_windows_command_line(&line, argv);
    wchar_t *wide_line = fw_wide(fw_buffer_text(&line));
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                            .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION started = {0};
    bool ok = CreateProcessW(wide_path, wide_line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                             &startup, &started) ||
              fw_os_fail(err, path, "cannot start");
    err->status = ok ? err->status : FW_CANNOT_EXECUTE;
    *launched = (struct fw_launched){started.hProcess, started.hThread};
    free(wide_line);
    fw_buffer_release(&line);
    return ok;
}

static bool inject(const char *path, const char *probe, const struct fw_shared_memory *memory,
                   const struct fw_launched *launched, struct fw_error *err)
{
    struct fw_ticket ticket = {memory->mapping,
                               OpenProcess(SYNCHRONIZE, FALSE, GetCurrentProcessId()),
                               .ns_per_cycle = fw_proc_ns_per_cycle()};
    wchar_t *wide_probe = fw_wide(probe);
    enum fw_injection outcome = fw_inject(launched->process, launched->thread, wide_probe, &ticket);
    free(wide_probe);
    CloseHandle(ticket.recorder);
    if (outcome == FW_INJECTED)
        return true;
    TerminateProcess(launched->process, 1);
    return refuse(err, path, obstacles[outcome]);
}

/* The job never ends its processes by itself, and lets them leave it. */
static void put_in_job(struct fw_launched *launched)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job &&
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
        AssignProcessToJobObject(job, launched->process))
        launched->job = job;
    else if (job)
        CloseHandle(job);
    fw_proc_use_job(launched->job);
}

bool fw_launch_suspended(const char *const *argv, const struct fw_shared_memory *memory,
                         struct fw_launched *launched, struct fw_error *err)
{
    char *path = find_program(argv[0]);
    if (!path)
        return fw_fail_with(err, FW_PROGRAM_NOT_FOUND, "%s: no such program", argv[0]);
    wchar_t *wide_path = fw_wide(path);
    char *probe = may_start(path, wide_path, err) ? fw_probe_path(err) : NULL;
    bool ok = probe && create(path, wide_path, argv, launched, err) &&
              inject(path, probe, memory, launched, err);
    if (ok)
        put_in_job(launched);
    free(probe);
    free(wide_path);
    free(path);
    return ok;
}
