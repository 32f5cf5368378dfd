#include "record/proc_windows.h"

#include <string.h>
#include <winternl.h>

#include "probe/windows/inject.h"
#include "record/program_name.h"
#include "support/base/units.h"
#include "support/os/clock.h"
#include "support/os/path.h"

enum {
    PATH_LENGTH = 1024,
    MOST_PROCESSES = 1024,
    MOST_TEXT_BYTES = 1 << 20,
    SYSTEM_CALL_BYTES = 32,
};

static HANDLE program_job;
static _Atomic uint32_t unshared, *held = &unshared;

void fw_proc_use_job(HANDLE job)
{
    program_job = job;
}

void fw_proc_descendants(fw_pids *pids)
{
    struct {
        JOBOBJECT_BASIC_PROCESS_ID_LIST list;
        ULONG_PTR more[MOST_PROCESSES];
    } all = {0};
    if (program_job)
        QueryInformationJobObject(program_job, JobObjectBasicProcessIdList, &all, sizeof all, NULL);
    const ULONG_PTR *ids =
        (const void *)((char *)&all + offsetof(JOBOBJECT_BASIC_PROCESS_ID_LIST, ProcessIdList));
    for (DWORD i = 0; i < all.list.NumberOfProcessIdsInList; i++)
        FW_PUSH(*pids, (int32_t)ids[i]);
}

bool fw_proc_is_running(int32_t pid)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)pid);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED;
    bool running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return running;
}

HANDLE fw_proc_open_thread(int32_t pid, int32_t tid)
{
    HANDLE thread = OpenThread(
        THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION, FALSE, (DWORD)tid);
    if (!thread || GetProcessIdOfThread(thread) == (DWORD)pid)
        return thread;
    CloseHandle(thread);
    return NULL;
}

/* As on Linux, a process's own id stands for its first thread. */
bool fw_proc_thread_exists(int32_t pid, int32_t tid)
{
    HANDLE thread = tid == pid ? NULL : fw_proc_open_thread(pid, tid);
    return thread ? CloseHandle(thread) : tid == pid && fw_proc_is_running(pid);
}

bool fw_proc_thread_name(int32_t pid, int32_t tid, char name[16])
{
    typedef HRESULT WINAPI describer(HANDLE thread, wchar_t * *name);
    describer *describe = (describer *)fw_export_of(L"kernelbase.dll", "GetThreadDescription");
    HANDLE thread = describe ? fw_proc_open_thread(pid, tid) : NULL;
    wchar_t *wide = NULL;
    /* A thread that is ending may have lost its name already. */
    bool known = thread && SUCCEEDED(describe(thread, &wide)) && wide && wide[0];
    if (known) {
        char *text = fw_narrow(wide);
        memset(name, 0, 16);
        snprintf(name, 16, "%s", text);
        free(text);
    }
    LocalFree(wide);
    if (thread)
        CloseHandle(thread);
    return known;
}

void fw_proc_executable(int32_t pid, char *path, size_t size)
{
    wchar_t wide[PATH_LENGTH] = L"";
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)pid);
    if (process) {
        QueryFullProcessImageNameW(process, 0, wide, &(DWORD){PATH_LENGTH});
        CloseHandle(process);
    }
    char *text = fw_narrow(wide);
    snprintf(path, size, "%s", text);
    free(text);
}

void fw_name_program(int32_t pid, const char *given, struct fw_process_message *process)
{
    fw_proc_executable(pid, process->executable, sizeof process->executable);
    snprintf(process->name, sizeof process->name, "%.127s",
             fw_path_name(process->executable[0] ? process->executable : given));
}

size_t fw_proc_read_memory(int32_t pid, uint64_t address, void *bytes, size_t size)
{
    HANDLE process = OpenProcess(PROCESS_VM_READ | PROCESS_QUERY_INFORMATION, FALSE, (DWORD)pid);
    MEMORY_BASIC_INFORMATION region;
    SIZE_T got = 0;
    if (process && VirtualQueryEx(process, (void *)address, &region, sizeof region) &&
        !(region.Protect & PAGE_GUARD)) {
        uint64_t left = (uintptr_t)region.BaseAddress + region.RegionSize - address;
        if (!ReadProcessMemory(process, (void *)address, bytes, size < left ? size : left, &got))
            got = 0;
    }
    if (process)
        CloseHandle(process);
    return got;
}

static uint64_t word_at(int32_t pid, uint64_t address)
{
    uint64_t word = 0;
    fw_proc_read_memory(pid, address, &word, sizeof word);
    return word;
}

static uint64_t parameters_of(int32_t pid)
{
    typedef LONG WINAPI query(HANDLE process, int what, void *answer, ULONG size, ULONG *used);
    query *ask = (query *)fw_export_of(L"ntdll.dll", "NtQueryInformationProcess");
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, (DWORD)pid);
    PROCESS_BASIC_INFORMATION basics = {0};
    if (process) {
        ask(process, ProcessBasicInformation, &basics, sizeof basics, NULL);
        CloseHandle(process);
    }
    return word_at(pid, (uintptr_t)basics.PebBaseAddress + offsetof(PEB, ProcessParameters));
}

/* Only "cmdline", which comes as one argument, and "environ". */
bool fw_proc_file(int32_t pid, const char *name, struct fw_buffer *text)
{
    const size_t line_at = offsetof(RTL_USER_PROCESS_PARAMETERS, CommandLine.Buffer);
    bool is_list = strcmp(name, "environ") == 0;
    uint64_t parameters = parameters_of(pid);
    wchar_t *wide = fw_alloc(MOST_TEXT_BYTES + 2 * sizeof *wide, 1);
    bool known = parameters &&
                 fw_proc_read_memory(pid, word_at(pid, parameters + line_at + (is_list ? 8 : 0)),
                                     wide, MOST_TEXT_BYTES);
    for (const wchar_t *at = wide; *at && (is_list || at == wide); at += wcslen(at) + 1) {
        char *entry = fw_narrow(at);
        fw_buffer_append(text, entry, strlen(entry) + 1);
        free(entry);
    }
    free(wide);
    return known;
}

void fw_proc_note_holds_in(_Atomic uint32_t *word)
{
    held = word ? word : &unshared;
}

bool fw_proc_hold(HANDLE thread, int32_t tid, CONTEXT *registers)
{
    *held = (uint32_t)tid;
    if (SuspendThread(thread) == (DWORD)-1) {
        *held = 0;
        return false;
    }
    /* It has stopped only once this returns. */
    registers->ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER;
    if (GetThreadContext(thread, registers))
        return true;
    fw_proc_let_go(thread);
    return false;
}

void fw_proc_let_go(HANDLE thread)
{
    ResumeThread(thread);
    *held = 0;
}

/* The two libraries that make system calls lie at the same addresses in every process. */
const char *fw_proc_waiting_call(uint64_t pc)
{
    static const char *const names[] = {
        "NtWaitForSingleObject", "NtWaitForMultipleObjects", "NtSignalAndWaitForSingleObject",
        "NtDelayExecution",      "NtWaitForAlertByThreadId", "NtWaitForKeyedEvent",
        "NtRemoveIoCompletion",  "NtRemoveIoCompletionEx",   "NtWaitForWorkViaWorkerFactory",
        "NtUserGetMessage",      "NtUserWaitMessage",        "NtUserMsgWaitForMultipleObjectsEx"};
    static uintptr_t starts[FW_COUNT_OF(names)];
    for (size_t i = 0; i < FW_COUNT_OF(names); i++) {
        if (!starts[i])
            starts[i] =
                1 + (uintptr_t)fw_export_of(
                        strstr(names[i], "NtUser") ? L"win32u.dll" : L"ntdll.dll", names[i]);
        if (pc - starts[i] < SYSTEM_CALL_BYTES - 1)
            return names[i];
    }
    return NULL;
}

bool fw_proc_in_system_call(uint64_t pc)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery((void *)(pc - 2), &region, sizeof region) &&
           region.Protect == PAGE_EXECUTE_READ &&
           (region.AllocationBase == GetModuleHandleW(L"ntdll.dll") ||
            region.AllocationBase == GetModuleHandleW(L"win32u.dll")) &&
           memcmp((void *)(pc - 2), "\x0f\x05", 2) == 0;
}

bool fw_proc_thread_blocked(int32_t pid, int32_t tid, struct fw_proc_block *block)
{
    HANDLE thread = fw_proc_open_thread(pid, tid);
    CONTEXT registers;
    bool seen = thread && fw_proc_hold(thread, tid, &registers);
    if (seen) {
        fw_proc_let_go(thread);
        *block = (struct fw_proc_block){.sp = registers.Rsp, .pc = registers.Rip};
    }
    if (thread)
        CloseHandle(thread);
    return seen && (fw_proc_waiting_call(block->pc) || fw_proc_in_system_call(block->pc));
}

/* Cycles are steps of the processor's time stamp. Of several short spins, one keeps its core. */
double fw_proc_ns_per_cycle(void)
{
    enum {
        SPINS = 16
    };
    static double least = -1;
    for (int spin = least < 0 ? 0 : SPINS; spin < SPINS; spin++) {
        ULONG64 before = 0, after = 0;
        int64_t start_ns = fw_clock_ns();
        bool known = QueryThreadCycleTime(GetCurrentThread(), &before);
        while (known && fw_clock_ns() - start_ns < FW_NS_PER_MS / 2)
            continue;
        known = known && QueryThreadCycleTime(GetCurrentThread(), &after) && after > before;
        double each = known ? (double)(fw_clock_ns() - start_ns) / (double)(after - before) : 0;
        least = least < 0 || each < least ? each : least;
    }
    return least;
}

/* ---- Windows tells these only to a trace of its kernel, or has no such thing. */

bool fw_proc_thread_ready_time(int32_t pid, int32_t tid, int64_t *ready_ns, int64_t *arrivals)
{
    (void)pid, (void)tid, (void)ready_ns, (void)arrivals;
    return false;
}

char fw_proc_thread_state(int32_t pid, int32_t tid)
{
    (void)pid, (void)tid;
    return 0;
}

bool fw_proc_thread_channel(int32_t pid, int32_t tid, char *name, size_t size)
{
    (void)pid, (void)tid, (void)name, (void)size;
    return false;
}

/* The probe then tells of the modules. */
bool fw_proc_maps(int32_t pid, struct fw_buffer *text)
{
    (void)pid, (void)text;
    return false;
}
