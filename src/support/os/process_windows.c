/* The program runs in a job object, which holds everything that it starts. Its output is captured
 * in temporary files, which unlike pipes never block it. */

#include "support/base/array.h"
#include "support/os/filesystem.h"
#include "support/os/process.h"
#include "support/os/process_list.h"
#include "support/os/process_system.h"
#include "support/os/support.h"
#include "support/os/wide_windows.h"

struct capture {
    HANDLE writer, reader;
};

struct fw_child {
    HANDLE job, process;
    struct capture output, errors;
};

static SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};

static void close_handle(HANDLE handle)
{
    if (handle && handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
}

static bool open_capture(struct capture *capture, struct fw_error *err)
{
    const DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    char *path = fw_temporary_file(err);
    if (!path)
        return false;
    wchar_t *wide = fw_wide_path(path);
    capture->writer = CreateFileW(wide, GENERIC_WRITE, shared, &inherited, OPEN_EXISTING,
                                  FILE_ATTRIBUTE_TEMPORARY, NULL);
    capture->reader = CreateFileW(wide, GENERIC_READ, shared, NULL, OPEN_EXISTING,
                                  FILE_FLAG_DELETE_ON_CLOSE, NULL);
    bool ok =
        (capture->writer != INVALID_HANDLE_VALUE && capture->reader != INVALID_HANDLE_VALUE) ||
        fw_os_fail(err, path, "cannot open");
    free(wide);
    free(path);
    return ok;
}

static void collect(const struct capture *capture, struct fw_buffer *text)
{
    char bytes[65536];
    DWORD count;
    while (capture->reader && text->length <= FW_MAX_CAPTURED_BYTES &&
           ReadFile(capture->reader, bytes, sizeof bytes, &count, NULL) && count > 0)
        fw_buffer_append(text, bytes, count);
}

static HANDLE inheritable_copy(DWORD which)
{
    HANDLE self = GetCurrentProcess();
    HANDLE copy = NULL;
    DuplicateHandle(self, GetStdHandle(which), self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    return copy;
}

/* The caller frees the block. */
static wchar_t *merge_environment(const char *const *added)
{
    FW_ARRAY(wchar_t *) wanted = {0};
    for (size_t i = 0; added && added[i]; i++)
        FW_PUSH(wanted, fw_wide(added[i]));

    struct fw_buffer block = {0};
    wchar_t *own = GetEnvironmentStringsW();
    for (const wchar_t *entry = own; entry && *entry; entry += wcslen(entry) + 1) {
        bool replaced = false;
        FW_EACH (setting, wanted)
            replaced |= _wcsnicmp(entry, *setting, wcscspn(*setting, L"=") + 1) == 0;
        if (!replaced)
            fw_buffer_append(&block, entry, (wcslen(entry) + 1) * sizeof(wchar_t));
    }
    FreeEnvironmentStringsW(own);
    FW_EACH (setting, wanted) {
        fw_buffer_append(&block, *setting, (wcslen(*setting) + 1) * sizeof(wchar_t));
        free(*setting);
    }
    FW_RELEASE(wanted);
    fw_buffer_append(&block, L"\0", 2 * sizeof(wchar_t));
    return (wchar_t *)(void *)block.data;
}

static bool create_in_job(struct fw_child *child, const char *program,
                          const struct fw_process_request *request, struct fw_error *err)
{
    struct fw_buffer line = {0};
    fw_windows_command_line(&line, request->argv);
    wchar_t *wide_line = fw_wide(fw_buffer_text(&line));
    wchar_t *wide_program = fw_wide(program);
    wchar_t *environment = merge_environment(request->environment);
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                 &inherited, OPEN_EXISTING, 0, NULL),
        .hStdOutput = child->output.writer,
        .hStdError = child->errors.writer,
    };
    /* Suspended, so that it starts nothing before it is in the job. */
    PROCESS_INFORMATION started;
    bool ok = CreateProcessW(wide_program, wide_line, NULL, NULL, TRUE,
                             CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, environment, NULL,
                             &startup, &started) ||
              fw_os_fail(err, program, "cannot start");
    if (ok) {
        child->process = started.hProcess;
        child->job = CreateJobObjectW(NULL, NULL);
        if (child->job && !AssignProcessToJobObject(child->job, child->process)) {
            CloseHandle(child->job);
            child->job = NULL;
        }
        ResumeThread(started.hThread);
        CloseHandle(started.hThread);
    }
    close_handle(startup.hStdInput);
    free(environment);
    free(wide_program);
    free(wide_line);
    fw_buffer_release(&line);
    return ok;
}

struct fw_child *fw_child_start(const char *program, const struct fw_process_request *request,
                                struct fw_error *err)
{
    struct fw_child *child = fw_alloc(1, sizeof *child);
    bool ok = true;
    if (request->inherit_output) {
        child->output.writer = inheritable_copy(STD_OUTPUT_HANDLE);
        child->errors.writer = inheritable_copy(STD_ERROR_HANDLE);
    } else {
        ok = open_capture(&child->output, err) && open_capture(&child->errors, err);
    }
    if (ok && create_in_job(child, program, request, err))
        return child;
    fw_child_close(child, NULL);
    return NULL;
}

bool fw_child_wait(struct fw_child *child, int wait_ms, struct fw_process_result *result)
{
    bool exited = WaitForSingleObject(child->process, (DWORD)wait_ms) != WAIT_TIMEOUT;
    collect(&child->output, &result->output);
    collect(&child->errors, &result->errors);
    DWORD status;
    if (exited)
        result->status = GetExitCodeProcess(child->process, &status) ? (int64_t)status : -1;
    return exited;
}

static int count_active(HANDLE job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account;
    return QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &account,
                                     sizeof account, NULL)
               ? (int)account.ActiveProcesses
               : 0;
}

int fw_child_end_tree(struct fw_child *child)
{
    int count = 0;
    if (!child->job) {
        /* Some sandboxes allow no job of our own; the chain of parents is the next best thing. */
        struct fw_error ignored = {0};
        fw_process_end_tree(GetProcessId(child->process), &count, &ignored);
        return count;
    }
    count = count_active(child->job);
    TerminateJobObject(child->job, 1);
    for (int waited_ms = 0; waited_ms < 2000 && count_active(child->job) > 0; waited_ms += 10)
        Sleep(10);
    return count;
}

void fw_child_close(struct fw_child *child, struct fw_process_result *result)
{
    if (result) {
        collect(&child->output, &result->output);
        collect(&child->errors, &result->errors);
    }
    const HANDLE handles[] = {child->output.writer, child->output.reader, child->errors.writer,
                              child->errors.reader, child->process,       child->job};
    for (size_t i = 0; i < FW_COUNT_OF(handles); i++)
        close_handle(handles[i]);
    free(child);
}
