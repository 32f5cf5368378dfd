#include "support/os/path.h"

#include <stdlib.h>

#include "support/base/memory.h"
#include "support/os/environment.h"
#include "support/os/filesystem.h"
#include "support/os/wide_windows.h"

enum {
    longest_path = 32768
};

char *fw_path_absolute(const char *path)
{
    wchar_t *wide = fw_wide(path);
    DWORD count = GetFullPathNameW(wide, 0, NULL, NULL);
    wchar_t *full = fw_alloc((size_t)count + 1, sizeof *full);
    bool known = count > 0 && GetFullPathNameW(wide, count, full, NULL) > 0;
    char *absolute = fw_narrow(known ? full : wide);
    free(full);
    free(wide);
    return absolute;
}

char *fw_path_resolve(const char *path)
{
    if (!fw_is_link(path))
        return fw_path_absolute(path);
    wchar_t *wide = fw_wide_path(path);
    HANDLE handle = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    free(wide);
    if (handle == INVALID_HANDLE_VALUE)
        return fw_path_absolute(path);
    wchar_t *final = fw_alloc(longest_path, sizeof *final);
    DWORD count = GetFinalPathNameByHandleW(handle, final, longest_path, 0);
    CloseHandle(handle);
    char *resolved = count > 0 && count < longest_path ? fw_narrow(final) : fw_path_absolute(path);
    free(final);
    return resolved;
}

char *fw_path_own_executable(void)
{
    wchar_t *wide = fw_alloc(longest_path, sizeof *wide);
    char *path = GetModuleFileNameW(NULL, wide, longest_path) ? fw_narrow(wide) : NULL;
    free(wide);
    return path;
}

char *fw_path_home(void)
{
    return fw_env_get("USERPROFILE");
}

bool fw_path_is_program(const char *path)
{
    return fw_is_file(path);
}
