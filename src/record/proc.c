#include "record/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/base/memory.h"

static int open_thread_file(int32_t pid, int32_t tid, const char *name)
{
    char path[80];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* Opening a file costs several times what reading it again does, and a few are read at every tick.
 * Reading fails once the thread has gone, even if another has its id. */
static bool read_thread_file(int32_t pid, int32_t tid, const char *name, char *text, size_t size)
{
    static _Thread_local struct kept {
        const char *name;
        int32_t tid;
        int file;
    } files[127];
    struct kept *kept = &files[((uintptr_t)name + (uint32_t)tid) % FW_COUNT_OF(files)];
    ssize_t length =
        kept->name == name && kept->tid == tid ? pread(kept->file, text, size - 1, 0) : -1;
    if (length > 0) {
        text[length] = '\0';
        return true;
    }
    if (kept->name)
        close(kept->file);
    *kept = (struct kept){name, tid, open_thread_file(pid, tid, name)};
    length = kept->file < 0 ? 0 : read(kept->file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    struct rlimit limit;
    if (kept->file < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        (rlim_t)kept->file > limit.rlim_cur / 4) {
        close(kept->file);
        kept->name = NULL;
    }
    return length > 0;
}

bool fw_proc_thread_exists(int32_t pid, int32_t tid)
{
    return syscall(SYS_tgkill, pid, tid, 0) == 0 || errno == EPERM;
}

bool fw_proc_thread_name(int32_t pid, int32_t tid, char name[16])
{
    char text[16];
    if (!read_thread_file(pid, tid, "comm", text, sizeof text))
        return false;
    text[strcspn(text, "\n")] = '\0';
    memcpy(name, text, sizeof text);
    return true;
}

bool fw_proc_thread_ready_time(int32_t pid, int32_t tid, int64_t *ready_ns, int64_t *arrivals)
{
    char text[80];
    const char *second =
        read_thread_file(pid, tid, "schedstat", text, sizeof text) ? strchr(text, ' ') : NULL;
    if (!second)
        return false;
    char *third;
    *ready_ns = strtoll(second, &third, 10);
    *arrivals = strtoll(third, NULL, 10);
    return *arrivals > 0; /* A kernel that does not count gives zeros. */
}

char fw_proc_thread_state(int32_t pid, int32_t tid)
{
    char text[64];
    const char *name_end =
        read_thread_file(pid, tid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] ? name_end[2] : '\0';
}

int32_t fw_proc_live_thread(int32_t pid)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = fw_proc_thread_state(pid, pid) == 'Z' ? opendir(path) : NULL;
    int32_t found = pid;
    for (const struct dirent *entry; threads && found == pid && (entry = readdir(threads));)
        found = entry->d_name[0] == '.' ? pid : (int32_t)strtol(entry->d_name, NULL, 10);
    if (threads)
        closedir(threads);
    return found;
}

bool fw_proc_thread_channel(int32_t pid, int32_t tid, char *name, size_t size)
{
    return read_thread_file(pid, tid, "wchan", name, size);
}

/* Counted from 1, as in proc(5), and after the third. 0 if it is gone. */
static long long stat_field(const char *text, int field)
{
    const char *at = strrchr(text, ')');
    for (int i = 2; at && i < field; i++)
        at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : 0;
}

enum {
    STAT_BYTES = 1024,
    STAT_THREADS = 20,
    STAT_EXIT_SIGNAL = 38,
};

bool fw_proc_is_running(int32_t pid)
{
    char text[STAT_BYTES];
    if (!read_thread_file(pid, pid, "stat", text, sizeof text))
        return fw_proc_thread_exists(pid, pid);
    /* The main thread alone may have exited. */
    const char *name_end = strrchr(text, ')');
    return !name_end || strncmp(name_end, ") Z", 3) != 0 || stat_field(text, STAT_THREADS) > 1;
}

void fw_proc_executable(int32_t pid, char *path, size_t size)
{
    static const char deleted[] = " (deleted)";
    char link[40];
    snprintf(link, sizeof link, "/proc/%d/exe", fw_proc_live_thread(pid));
    ssize_t got = readlink(link, path, size);
    size_t length = got > 0 && (size_t)got < size ? (size_t)got : 0;
    path[length] = '\0';
    if (length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0)
        path[length - strlen(deleted)] = '\0';
}

static bool append_thread_file(int32_t pid, int32_t tid, const char *name, struct fw_buffer *text)
{
    int file = open_thread_file(pid, tid, name);
    if (file < 0)
        return false;
    size_t before = text->length;
    char step[16384];
    for (ssize_t got; (got = read(file, step, sizeof step)) > 0;)
        fw_buffer_append(text, step, (size_t)got);
    close(file);
    return text->length > before;
}

bool fw_proc_file(int32_t pid, const char *name, struct fw_buffer *text)
{
    return append_thread_file(pid, pid, name, text);
}

bool fw_proc_status(int32_t id, const char *name, char *value, size_t size)
{
    char key[40];
    snprintf(key, sizeof key, "\n%s:", name);
    struct fw_buffer text = {0};
    const char *line = fw_proc_file(id, "status", &text) ? strstr(text.data, key) : NULL;
    const char *rest = line ? line + strlen(key) : "";
    snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
    fw_buffer_release(&text);
    return value[0] != '\0';
}

int32_t fw_proc_inner_id(int32_t id)
{
    char ids[256];
    const char *last = fw_proc_status(id, "NSpid", ids, sizeof ids) ? strrchr(ids, '\t') : NULL;
    return last ? (int32_t)strtol(last, NULL, 10) : 0;
}

void fw_proc_allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void fw_proc_list(int32_t pid, fw_pids *ids)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(pid ? path : "/proc");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int32_t id = (int32_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            FW_PUSH(*ids, id);
    }
    closedir(folder);
}

/* The recorder's helpers end without a signal, so that waiting for children passes them over. */
static bool is_helper(int32_t pid)
{
    char text[STAT_BYTES];
    return read_thread_file(pid, pid, "stat", text, sizeof text) &&
           stat_field(text, STAT_EXIT_SIGNAL) != SIGCHLD;
}

static void add_children(int32_t pid, fw_pids *pids)
{
    fw_pids threads = {0};
    struct fw_buffer text = {0};
    fw_proc_list(pid, &threads);
    FW_EACH (tid, threads)
        append_thread_file(pid, *tid, "children", &text);
    char *rest = text.data;
    for (int32_t child; rest && (child = (int32_t)strtol(rest, &rest, 10)) > 0;)
        if (pid != getpid() || !is_helper(child))
            FW_PUSH(*pids, child);
    fw_buffer_release(&text);
    FW_RELEASE(threads);
}

void fw_proc_descendants(fw_pids *pids)
{
    size_t next = pids->count;
    add_children(getpid(), pids);
    while (next < pids->count)
        add_children(pids->items[next++], pids);
}

bool fw_proc_maps(int32_t pid, struct fw_buffer *text)
{
    return append_thread_file(pid, fw_proc_live_thread(pid), "maps", text);
}

bool fw_proc_thread_blocked(int32_t pid, int32_t tid, struct fw_proc_block *block)
{
    /* The call's number, its arguments if there is one, then the stack pointer and the counter. */
    char text[256], *next;
    if (!read_thread_file(pid, tid, "syscall", text, sizeof text))
        return false;
    *block = (struct fw_proc_block){.system_call = strtol(text, &next, 10)};
    block->first_argument = block->system_call < 0 ? 0 : strtoull(next, NULL, 16);
    while (next != text && *next == ' ') {
        block->sp = block->pc;
        block->pc = strtoull(next + 1, &next, 16);
    }
    return block->sp != 0;
}

size_t fw_proc_read_memory(int32_t pid, uint64_t address, void *bytes, size_t size)
{
    /* The kernel stops at the first part that it cannot read, so each page is a part. */
    enum {
        PAGE = 4096
    };
    struct iovec local = {bytes, size}, pages[33];
    size_t count = 0;
    for (size_t done = 0; done < size && count < FW_COUNT_OF(pages);
         done += pages[count++].iov_len) {
        size_t length = PAGE - (address + done) % PAGE;
        pages[count].iov_base = (void *)(uintptr_t)(address + done);
        pages[count].iov_len = length < size - done ? length : size - done;
    }
    ssize_t got = process_vm_readv(pid, &local, 1, pages, count, 0);
    if (got < 0 && errno == ESRCH)
        got = process_vm_readv(fw_proc_live_thread(pid), &local, 1, pages, count, 0);
    return got > 0 ? (size_t)got : 0;
}

const char *fw_system_call_name(long number)
{
    /* clang-format off */
#define CALL(name) {SYS_##name, #name}
    static const struct {
        long number;
        const char *name;
    } calls[] = {
        CALL(read), CALL(write), CALL(readv), CALL(writev), CALL(pread64), CALL(pwrite64),
        CALL(preadv), CALL(pwritev), CALL(openat), CALL(close), CALL(fsync), CALL(fdatasync),
        CALL(sync), CALL(syncfs), CALL(sync_file_range), CALL(msync), CALL(fallocate),
        CALL(ftruncate), CALL(getdents64), CALL(statx), CALL(unlinkat), CALL(renameat2),
        CALL(sendfile), CALL(copy_file_range), CALL(flock), CALL(fcntl), CALL(ioctl), CALL(futex),
        CALL(nanosleep), CALL(clock_nanosleep), CALL(ppoll), CALL(pselect6), CALL(epoll_pwait),
        CALL(recvfrom), CALL(recvmsg), CALL(sendto), CALL(sendmsg), CALL(connect), CALL(accept4),
        CALL(wait4), CALL(waitid), CALL(mmap), CALL(munmap), CALL(mremap), CALL(mprotect),
        CALL(madvise), CALL(mlock), CALL(brk), CALL(clone), CALL(io_getevents),
        CALL(clone3), CALL(io_uring_enter), {449, "futex_waitv"},
        {SYS_rt_sigtimedwait, "sigtimedwait"},
#ifdef __x86_64__
        CALL(open), CALL(stat), CALL(newfstatat), CALL(access), CALL(rename), CALL(unlink),
        CALL(mkdir), CALL(poll), CALL(select), CALL(epoll_wait), CALL(accept), CALL(pause),
        CALL(semop), CALL(semtimedop), CALL(vfork),
#endif
    };
#undef CALL
    /* clang-format on */
    for (size_t i = 0; i < FW_COUNT_OF(calls); i++) {
        if (calls[i].number == number)
            return calls[i].name;
    }
    return NULL;
}
