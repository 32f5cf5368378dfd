#include "support/os/filesystem.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/os/clock.h"
#include "support/os/filesystem_system.h"
#include "support/os/leftovers_linux.h"
#include "support/os/path.h"
#include "support/os/support.h"

bool fw_stat(const char *path, struct fw_file_info *info)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    info->kind = S_ISREG(status.st_mode)   ? FW_FILE_REGULAR
                 : S_ISDIR(status.st_mode) ? FW_FILE_FOLDER
                                           : FW_FILE_OTHER;
    info->size = status.st_size;
    info->modified_ns =
        (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec);
    return true;
}

bool fw_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool fw_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool fw_folder_read(const char *path, struct fw_listing *listing, struct fw_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fw_os_fail(err, path, "cannot list");
    for (const struct dirent *entry; (entry = readdir(folder));)
        fw_listing_add(listing, entry->d_name);
    closedir(folder);
    return true;
}

bool fw_folder_make_one(const char *path, struct fw_error *err)
{
    return mkdir(path, 0777) == 0 || fw_os_fail(err, path, "cannot make the folder");
}

bool fw_remove(const char *path)
{
    bool removed = remove(path) == 0;
    fw_leftover_forget(path);
    return removed;
}

bool fw_rename(const char *from, const char *to, struct fw_error *err)
{
    if (rename(from, to) != 0)
        return fw_os_fail(err, to, "cannot write");
    fw_leftover_forget(from);
    return true;
}

static char *make_temporary(bool folder, struct fw_error *err)
{
    const char *root = getenv("TMPDIR");
    if (!root || !*root)
        root = "/tmp";
    char *path = fw_path_join(root, "framewhy-XXXXXX");
    int descriptor = folder ? -1 : mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        fw_leftover_add(path);
        close(descriptor);
    }
    if (folder ? mkdtemp(path) != NULL : descriptor >= 0)
        return path;
    fw_os_fail(err, root, "cannot hold a temporary file");
    free(path);
    return NULL;
}

char *fw_temporary_file(struct fw_error *err)
{
    return make_temporary(false, err);
}

char *fw_temporary_folder(struct fw_error *err)
{
    return make_temporary(true, err);
}

FILE *fw_standard_stream(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
        strcmp(path, "/dev/fd/1") == 0)
        return stdout;
    return strcmp(path, "/dev/stderr") == 0 || strcmp(path, "/dev/fd/2") == 0 ? stderr : NULL;
}

bool fw_is_written_in_place(const char *path)
{
    struct fw_file_info info;
    if (!fw_stat(path, &info))
        return fw_is_link(path); /* A dangling link says where the new file goes. */
    return info.kind == FW_FILE_OTHER || strncmp(path, "/dev/fd/", 8) == 0 ||
           strncmp(path, "/proc/", 6) == 0;
}

FILE *fw_sibling_create(const char *target, const char *shown, char **path, struct fw_error *err)
{
    struct stat old;
    bool replaces = stat(target, &old) == 0;
    if (replaces && access(target, W_OK) != 0) {
        fw_os_fail(err, shown, "cannot write");
        return NULL;
    }
    char *folder = fw_path_folder(target);
    *path = fw_os_format("%s/.framewhy-%d-%llx.part", folder, (int)getpid(),
                         (unsigned long long)fw_clock_ns());
    free(folder);
    FILE *stream = fopen(*path, "wxe");
    if (!stream) {
        fw_os_fail(err, shown, "cannot write");
        return NULL;
    }
    fw_leftover_add(*path);
    if (replaces)
        fchmod(fileno(stream), old.st_mode & 0777);
    return stream;
}
