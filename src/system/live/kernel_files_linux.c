#include "system/live/kernel_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "system/words.h"

enum {
    SHORT_READ = 1024
};

const char *fw_kernel_root(void)
{
    const char *root = getenv("FRAMEWHY_SYSROOT");
    return root ? root : "";
}

FW_PRINTF(3, 0) static char *read_text(char *text, size_t size, const char *format, va_list args)
{
    char path[FW_KERNEL_PATH_BYTES];
    vsnprintf(path, sizeof path, format, args);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t length = 0;
    if (descriptor >= 0) {
        /* These files come whole or a page at a time, so a short read is the last. */
        for (ssize_t got = SHORT_READ; got >= SHORT_READ && length + 1 < size;) {
            got = read(descriptor, text + length, size - 1 - length);
            length += got > 0 ? (size_t)got : 0;
        }
        close(descriptor);
    }
    while (length && strchr(" \t\n", text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

char *fw_kernel_text(char *text, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    read_text(text, size, format, args);
    va_end(args);
    return text;
}

double fw_kernel_number(const char *format, ...)
{
    char text[64];
    va_list args;
    va_start(args, format);
    read_text(text, sizeof text, format, args);
    va_end(args);
    return fw_words_number(text, NULL);
}

const char *fw_kernel_field(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        const char *rest = fw_words_after(line, key);
        size_t gap = rest ? strspn(rest, " \t:") : 0;
        if (gap)
            return rest + gap;
    }
    return NULL;
}

double fw_kernel_field_number(const char *text, const char *key)
{
    const char *value = fw_kernel_field(text, key);
    return value ? fw_words_number(value, NULL) : NAN;
}

void fw_kernel_each_id(void (*visit)(void *context, int64_t id), void *context, const char *format,
                       ...)
{
    char path[FW_KERNEL_PATH_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t id = fw_words_id(entry->d_name);
        if (id >= 0)
            visit(context, id);
    }
    closedir(folder);
}
