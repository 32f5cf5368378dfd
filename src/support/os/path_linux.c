#include "support/os/path.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/base/memory.h"
#include "support/os/filesystem.h"

char *fw_path_absolute(const char *path)
{
    char *current = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (!current)
        return fw_strdup(path);
    while (path[0] == '.' && path[1] == '/')
        for (path++; *path == '/';)
            path++;
    if (!path[0] || (path[0] == '.' && !path[1]))
        return current;
    char *absolute = fw_path_join(current, path);
    free(current);
    return absolute;
}

char *fw_path_resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : fw_path_absolute(path);
}

char *fw_path_own_executable(void)
{
    return realpath("/proc/self/exe", NULL);
}

char *fw_path_home(void)
{
    const char *home = getenv("HOME");
    if (!home || !*home) {
        const struct passwd *account = getpwuid(getuid());
        home = account ? account->pw_dir : NULL;
    }
    return home ? fw_strdup(home) : NULL;
}

bool fw_path_is_program(const char *path)
{
    return fw_is_file(path) && access(path, X_OK) == 0;
}
