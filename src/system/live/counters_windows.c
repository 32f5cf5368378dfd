#include "system/live/counters.h"

#include <math.h>
#include <string.h>

#include "system/live/counters_windows.h"

#include <psapi.h>
#include <shellapi.h>
#include <tlhelp32.h>
#include <winternl.h>

static const double bytes_per_mib = 1024 * 1024;

static HANDLE open_process(int64_t pid)
{
    return OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)pid);
}

/* For calls that older systems lack, or that have no import library. */
static void find_call(const wchar_t *module, const char *name, void *function)
{
    FARPROC address = GetProcAddress(GetModuleHandleW(module), name);
    memcpy(function, &address, sizeof address);
}

bool fw_count_process(int64_t pid, struct fw_process_counters *counters)
{
    HANDLE process = open_process(pid);
    if (!process)
        return false;
    DWORD status;
    FILETIME created, ended, kernel, user;
    bool running = GetExitCodeProcess(process, &status) && status == STILL_ACTIVE &&
                   GetProcessTimes(process, &created, &ended, &kernel, &user);
    if (running) {
        IO_COUNTERS io;
        PROCESS_MEMORY_COUNTERS memory;
        bool has_io = GetProcessIoCounters(process, &io);
        bool has_memory = K32GetProcessMemoryInfo(process, &memory, sizeof memory);
        *counters = (struct fw_process_counters){
            .started = fw_filetime_ticks(created),
            .cpu_s = fw_filetime_s(kernel) + fw_filetime_s(user),
            .rss_mib = has_memory ? (double)memory.WorkingSetSize / bytes_per_mib : NAN,
            .read_mib = has_io ? (double)io.ReadTransferCount / bytes_per_mib : NAN,
            .written_mib = has_io ? (double)io.WriteTransferCount / bytes_per_mib : NAN,
            .major_faults = NAN,
        };
    }
    CloseHandle(process);
    return running;
}

static void read_thread_name(HANDLE thread, struct fw_thread_counters *counters)
{
    HRESULT(WINAPI * describe)(HANDLE, PWSTR *);
    find_call(L"kernelbase.dll", "GetThreadDescription", &describe);
    PWSTR wide;
    if (!describe || FAILED(describe(thread, &wide)))
        return;
    char *name = fw_narrow(wide);
    snprintf(counters->name, sizeof counters->name, "%s", name);
    free(name);
    LocalFree(wide);
}

static void count_thread(DWORD tid, fw_thread_readings *threads)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    if (!thread)
        return;
    FILETIME created, ended, kernel, user;
    if (GetThreadTimes(thread, &created, &ended, &kernel, &user)) {
        struct fw_thread_counters counters = {
            .tid = tid,
            .started = fw_filetime_ticks(created),
            .cpu_s = fw_filetime_s(kernel) + fw_filetime_s(user),
            .queued_s = NAN,
            .blocked = NAN,
        };
        read_thread_name(thread, &counters);
        FW_PUSH(*threads, counters);
    }
    CloseHandle(thread);
}

void fw_count_threads(int64_t pid, fw_thread_readings *threads)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (snapshot == INVALID_HANDLE_VALUE)
        return;
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    for (bool more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry)) {
        if (entry.th32OwnerProcessID == pid)
            count_thread(entry.th32ThreadID, threads);
    }
    CloseHandle(snapshot);
}

double fw_count_allowed_cores(int64_t pid)
{
    HANDLE process = open_process(pid);
    DWORD_PTR allowed = 0, all = 0;
    if (process) {
        GetProcessAffinityMask(process, &allowed, &all);
        CloseHandle(process);
    }
    /* The mask covers one group of 64 cores at most. */
    return allowed && allowed != all ? (double)__builtin_popcountll(allowed)
                                     : (double)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void fw_count_parents(const struct fw_map *earlier, struct fw_map *parents)
{
    (void)earlier;
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    if (snapshot == INVALID_HANDLE_VALUE)
        return;
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (bool more = Process32FirstW(snapshot, &entry); more;
         more = Process32NextW(snapshot, &entry))
        *fw_map_slot(parents, entry.th32ProcessID) = entry.th32ParentProcessID;
    CloseHandle(snapshot);
}

void fw_count_arguments(int64_t pid, struct fw_arena *arena, fw_arguments *arguments)
{
    enum {
        COMMAND_LINE_INFORMATION = 60,
        MOST_BYTES = 65536 + 64
    };
    LONG(WINAPI * query)(HANDLE, int, void *, ULONG, ULONG *);
    find_call(L"ntdll.dll", "NtQueryInformationProcess", &query);
    HANDLE process = query ? open_process(pid) : NULL;
    if (!process)
        return;
    /* Zeroed and longer than the system is told, so that the text ends with a NUL. */
    UNICODE_STRING *line = fw_alloc(1, MOST_BYTES + sizeof(wchar_t));
    ULONG size;
    int count = 0;
    bool known = query(process, COMMAND_LINE_INFORMATION, line, MOST_BYTES, &size) >= 0;
    wchar_t **words = known && line->Length ? CommandLineToArgvW(line->Buffer, &count) : NULL;
    for (int i = 0; words && i < count; i++) {
        char *word = fw_narrow(words[i]);
        FW_PUSH(*arguments, fw_arena_text(arena, word, strlen(word)));
        free(word);
    }
    LocalFree(words);
    free(line);
    CloseHandle(process);
}

const char *fw_count_variable(int64_t pid, struct fw_arena *arena, const char *name)
{
    (void)pid;
    (void)arena;
    (void)name;
    return NULL;
}

const char *fw_count_path_of(int64_t pid, struct fw_arena *arena, const char *path)
{
    (void)pid;
    (void)arena;
    /* Its working folder cannot be asked for. */
    return *path && (path[1] == ':' || path[1] == '\\') ? path : "";
}
