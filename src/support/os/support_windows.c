#include "support/os/support.h"

#include <stdlib.h>

#include "support/base/error.h"
#include "support/os/wide_windows.h"

bool fw_os_fail(struct fw_error *err, const char *subject, const char *action)
{
    DWORD code = GetLastError();
    /* The commonest failure reads the same on both systems. */
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND)
        return fw_fail(err, "%s: %s: No such file or directory", subject, action);

    wchar_t words[512];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  code, 0, words, ARRAYSIZE(words), NULL);
    while (length > 0 && wcschr(L"\r\n. ", words[length - 1]))
        length--;
    if (length == 0)
        return fw_fail(err, "%s: %s: Windows error %lu", subject, action, code);
    words[length] = L'\0';
    char *reason = fw_narrow(words);
    fw_fail(err, "%s: %s: %s", subject, action, reason);
    free(reason);
    return false;
}
