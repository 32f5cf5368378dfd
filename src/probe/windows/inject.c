#include "probe/windows/inject.h"

#include <wchar.h>

enum {
    PATH_LENGTH = 1024,
    /* Unreal's programs lie three folders below their game's. */
    FOLDERS_UP = 3,
    TICKET_NAME_LENGTH = 32,
};

static const struct {
    const char *name;
    const wchar_t *file;
    bool is_program; /* Else it lies beside or above the program, and may hold a wildcard. */
} signs[] = {
#define FW_ANTI_CHEAT_FILE(name, file) {name, L"" file, false},
#define FW_ANTI_CHEAT_PROGRAM(name, file) {name, L"" file, true},
#include "knowledge/anti_cheats.def"
#undef FW_ANTI_CHEAT_FILE
#undef FW_ANTI_CHEAT_PROGRAM
};

static const char *anti_cheat_in(wchar_t *path, size_t folder_length)
{
    for (size_t i = 0; i < ARRAYSIZE(signs); i++) {
        if (signs[i].is_program)
            continue;
        path[folder_length] = L'\\';
        wcscpy(path + folder_length + 1, signs[i].file);
        WIN32_FIND_DATAW found;
        HANDLE search = FindFirstFileW(path, &found);
        if (search != INVALID_HANDLE_VALUE) {
            FindClose(search);
            return signs[i].name;
        }
    }
    return NULL;
}

/* An anti-cheat's service is installed in these, for some other game. */
static bool holds_every_program(const wchar_t *folder)
{
    const wchar_t *name = wcsrchr(folder, L'\\');
    return !name || _wcsnicmp(name, L"\\Program Files", wcslen(L"\\Program Files")) == 0;
}

const char *fw_anti_cheat_of(const wchar_t *program)
{
    wchar_t path[PATH_LENGTH + MAX_PATH];
    lstrcpynW(path, program, PATH_LENGTH);
    wchar_t *end = wcsrchr(path, L'\\');
    for (size_t i = 0; i < ARRAYSIZE(signs); i++) {
        if (signs[i].is_program && _wcsicmp(end ? end + 1 : path, signs[i].file) == 0)
            return signs[i].name;
    }
    const char *found = NULL;
    for (int up = 0; !found && end && up <= FOLDERS_UP; up++, end = wcsrchr(path, L'\\')) {
        *end = L'\0';
        if (up && holds_every_program(path))
            break;
        found = anti_cheat_in(path, (size_t)(end - path));
        *end = L'\0';
    }
    return found;
}

static bool is_x86_64(HANDLE process)
{
    typedef BOOL WINAPI machines(HANDLE process, USHORT * emulated, USHORT * native);
    machines *ask = (machines *)fw_export_of(L"kernel32.dll", "IsWow64Process2");
    USHORT emulated, native;
    return ask && ask(process, &emulated, &native) && !emulated &&
           native == IMAGE_FILE_MACHINE_AMD64;
}

/* Windows would show an error box in such a process, as in a browser's sandbox. */
static bool loads_only_signed_code(HANDLE process)
{
    typedef BOOL WINAPI policy(HANDLE process, int which, void *flags, SIZE_T size);
    const int signature_policy = 8;
    const DWORD enforced = 7;
    policy *ask = (policy *)fw_export_of(L"kernel32.dll", "GetProcessMitigationPolicy");
    DWORD flags = 0;
    return ask && ask(process, signature_policy, &flags, sizeof flags) && flags & enforced;
}

enum fw_injection fw_judge_process(HANDLE process)
{
    wchar_t path[PATH_LENGTH];
    if (!QueryFullProcessImageNameW(process, 0, path, &(DWORD){PATH_LENGTH}))
        return FW_INJECTION_DENIED;
    if (fw_anti_cheat_of(path))
        return FW_INJECTION_ANTI_CHEAT;
    if (!is_x86_64(process))
        return FW_INJECTION_NOT_X86_64;
    return loads_only_signed_code(process) ? FW_INJECTION_DENIED : FW_INJECTED;
}

/* Not an environment variable: a launcher may give its child an environment of its own. */
static void name_ticket(DWORD pid, wchar_t name[TICKET_NAME_LENGTH])
{
    wcscpy(name, L"Local\\framewhy-");
    _ultow(pid, name + wcslen(name), 10);
}

static bool hand_over(HANDLE process, HANDLE own, HANDLE *theirs)
{
    return DuplicateHandle(GetCurrentProcess(), own, process, theirs, 0, FALSE,
                           DUPLICATE_SAME_ACCESS);
}

static bool leave_ticket(HANDLE process, const struct fw_ticket *own)
{
    wchar_t name[TICKET_NAME_LENGTH];
    name_ticket(GetProcessId(process), name);
    SetLastError(ERROR_SUCCESS);
    HANDLE page =
        CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof *own, name);
    struct fw_ticket *ticket = page && GetLastError() != ERROR_ALREADY_EXISTS
                                   ? MapViewOfFile(page, FILE_MAP_WRITE, 0, 0, sizeof *own)
                                   : NULL;
    bool left = ticket && hand_over(process, own->memory, &ticket->memory) &&
                hand_over(process, own->recorder, &ticket->recorder) &&
                hand_over(process, page, &ticket->itself);
    if (ticket) {
        ticket->ns_per_cycle = own->ns_per_cycle;
        UnmapViewOfFile(ticket);
    }
    if (page)
        CloseHandle(page);
    return left;
}

bool fw_take_ticket(struct fw_ticket *ticket)
{
    wchar_t name[TICKET_NAME_LENGTH];
    name_ticket(GetCurrentProcessId(), name);
    HANDLE page = OpenFileMappingW(FILE_MAP_READ, FALSE, name);
    const struct fw_ticket *left =
        page ? MapViewOfFile(page, FILE_MAP_READ, 0, 0, sizeof *left) : NULL;
    if (left) {
        *ticket = *left;
        UnmapViewOfFile(left);
        CloseHandle(ticket->itself);
    }
    if (page)
        CloseHandle(page);
    return left != NULL;
}

/* A new thread would do too, but would run the start-up code of the program's libraries, which
 * take that thread for the main one. */
enum fw_injection fw_inject(HANDLE process, HANDLE thread, const wchar_t *probe,
                            const struct fw_ticket *ticket)
{
    enum fw_injection verdict = fw_judge_process(process);
    if (verdict != FW_INJECTED)
        return verdict;
    size_t size = (wcslen(probe) + 1) * sizeof *probe;
    void *path = VirtualAllocEx(process, NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    /* kernel32.dll lies at one address in every process. */
    return path && WriteProcessMemory(process, path, probe, size, NULL) &&
                   leave_ticket(process, ticket) &&
                   QueueUserAPC((PAPCFUNC)fw_export_of(L"kernel32.dll", "LoadLibraryW"), thread,
                                (ULONG_PTR)path)
               ? FW_INJECTED
               : FW_INJECTION_DENIED;
}
