/* files.c: file input and output. The C library calls itself directly, so each public name needs
 * its own wrapper. What is not wrapped here still shows in samples. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "probe/libc/libc.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): what fortified programs call. */
ssize_t __read_chk(int file, void *bytes, size_t size, size_t room);
size_t __fread_chk(void *items, size_t room, size_t size, size_t count, FILE *stream);
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
/* NOLINTEND(bugprone-reserved-identifier) */

/* NOLINTBEGIN(bugprone-macro-parentheses): parameter lists cannot be put in parentheses. */
#define WRAP_OPEN(symbol, parameters, arguments)                             \
    FW_PROBE_EXPORT int symbol parameters                                    \
    {                                                                        \
        va_list list;                                                        \
        va_start(list, flags);                                               \
        bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE; \
        mode_t mode = has_mode ? va_arg(list, mode_t) : 0;                   \
        va_end(list);                                                        \
        struct fw_libc_call call;                                            \
        fw_libc_begin(&call, FW_LIBC_INDEX_##symbol, FW_CALLER);             \
        int result = FW_REAL(symbol) arguments;                              \
        fw_libc_end(&call);                                                  \
        return result;                                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
WRAP_OPEN(open, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN(open64, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN(openat, (int folder, const char *path, int flags, ...), (folder, path, flags, mode))
WRAP_OPEN(openat64, (int folder, const char *path, int flags, ...), (folder, path, flags, mode))
FW_WRAP(int, __open_2, (const char *path, int flags), (path, flags))
FW_WRAP(int, __open64_2, (const char *path, int flags), (path, flags))
FW_WRAP(int, close, (int file), (file))

FW_WRAP(ssize_t, read, (int file, void *bytes, size_t size), (file, bytes, size))
FW_WRAP(ssize_t, __read_chk, (int file, void *bytes, size_t size, size_t room),
        (file, bytes, size, room))
FW_WRAP(ssize_t, readv, (int file, const struct iovec *parts, int count), (file, parts, count))
FW_WRAP(ssize_t, pread, (int file, void *bytes, size_t size, off_t at), (file, bytes, size, at))
FW_WRAP(ssize_t, pread64, (int file, void *bytes, size_t size, off64_t at), (file, bytes, size, at))
FW_WRAP(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size))
FW_WRAP(ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count))
FW_WRAP(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at),
        (file, bytes, size, at))
FW_WRAP(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off64_t at),
        (file, bytes, size, at))
FW_WRAP(ssize_t, send, (int file, const void *bytes, size_t size, int flags),
        (file, bytes, size, flags))
FW_WRAP(ssize_t, sendto,
        (int file, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to,
         socklen_t length),
        (file, bytes, size, flags, to, length))
FW_WRAP(ssize_t, sendmsg, (int file, const struct msghdr *message, int flags),
        (file, message, flags))

FW_WRAP(FILE *, fopen, (const char *path, const char *mode), (path, mode))
FW_WRAP(FILE *, fopen64, (const char *path, const char *mode), (path, mode))
FW_WRAP(int, fclose, (FILE *stream), (stream))
FW_WRAP(int, fflush, (FILE *stream), (stream))
FW_WRAP_CHEAP(size_t, fread, (void *items, size_t size, size_t count, FILE *stream),
              (items, size, count, stream))
FW_WRAP_CHEAP(size_t, __fread_chk,
              (void *items, size_t room, size_t size, size_t count, FILE *stream),
              (items, room, size, count, stream))
FW_WRAP_CHEAP(size_t, fwrite, (const void *items, size_t size, size_t count, FILE *stream),
              (items, size, count, stream))

FW_WRAP(int, fsync, (int file), (file))
FW_WRAP(int, fdatasync, (int file), (file))
FW_WRAP(int, syncfs, (int file), (file))
FW_WRAP(int, msync, (void *start, size_t size, int flags), (start, size, flags))
FW_WRAP(int, rename, (const char *from, const char *to), (from, to))
FW_WRAP(int, unlink, (const char *path), (path))
FW_WRAP(int, ftruncate, (int file, off_t size), (file, size))
FW_WRAP(int, ftruncate64, (int file, off64_t size), (file, size))
FW_WRAP(int, posix_fallocate, (int file, off_t at, off_t size), (file, at, size))
FW_WRAP(int, posix_fallocate64, (int file, off64_t at, off64_t size), (file, at, size))
/* clang-format on */

FW_PROBE_EXPORT void sync(void)
{
    struct fw_libc_call call;
    fw_libc_begin(&call, FW_LIBC_INDEX_sync, FW_CALLER);
    FW_REAL(sync)();
    fw_libc_end(&call);
}
