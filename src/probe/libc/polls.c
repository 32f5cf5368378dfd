/* polls.c: waits for several descriptors. Each names one: that which became ready or, if none did,
 * the most telling of those watched. The caller's arrays are read only after the kernel has. */
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "probe/libc/descriptors.h"
#include "probe/libc/time_limits.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): what fortified programs call. */
int __poll_chk(struct pollfd *files, nfds_t count, int timeout, size_t room);
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t room);
/* NOLINTEND(bugprone-reserved-identifier) */

enum {
    WATCHED_LIMIT = 4,
    WATCH_BITS = 12,
};

static int64_t from_ms(int timeout)
{
    return timeout * INT64_C(1000000);
}

/* Event loops also watch a pipe or a counter, only so that they can be woken. */
static int most_telling(const struct pollfd *files, nfds_t count)
{
    for (nfds_t i = 0; count > 1 && i < count && i < WATCHED_LIMIT; i++) {
        enum fw_fd kind = fw_kind_of(files[i].fd);
        if (kind != FW_FD_UNKNOWN && kind != FW_FD_PIPE && kind != FW_FD_EVENT)
            return files[i].fd;
    }
    return count ? files[0].fd : -1;
}

static void note_poll(struct fw_libc_call *call, int result, const struct pollfd *files,
                      nfds_t count, int64_t limit_ns)
{
    call->only_sleeps = count == 0;
    if (!call->state || result < 0 || (result == 0 && limit_ns <= 0))
        return;
    if (result == 0) {
        fw_timed_out_after(call, limit_ns);
        fw_using(call, FW_FILE_OTHER, most_telling(files, count));
    }
    for (nfds_t i = 0; result > 0 && i < count; i++) {
        if (files[i].revents) {
            fw_using(call, files[i].revents == POLLOUT ? FW_FILE_WRITE : FW_FILE_READ, files[i].fd);
            return;
        }
    }
}

/* Not FD_ISSET: a set may be larger than its type. */
static int first_of(const fd_set *set, int count)
{
    const unsigned long *words = (const unsigned long *)set;
    const int word_bits = 8 * sizeof *words;
    for (int at = 0; set && at < count; at += word_bits) {
        if (words[at / word_bits])
            return at + __builtin_ctzl(words[at / word_bits]);
    }
    return -1;
}

static void note_select(struct fw_libc_call *call, int result, int count, const fd_set *in,
                        const fd_set *out, int64_t limit_ns)
{
    call->only_sleeps = count == 0;
    if (call->state && result > 0) {
        if (fw_using(call, FW_FILE_READ, first_of(in, count)) < 0)
            fw_using(call, FW_FILE_WRITE, first_of(out, count));
    } else if (result == 0 && limit_ns > 0) {
        fw_timed_out_after(call, limit_ns);
        /* The sets are now empty, but the count is one past the highest that was watched. */
        fw_using(call, FW_FILE_OTHER, count - 1);
    }
}

/* An epoll event holds the program's own data, so the descriptor is kept under a hash of that. The
 * set's latest descriptor is kept under the data `any`. A collision forgets the older. */
static _Atomic uint64_t watches[1 << WATCH_BITS];
static const uint64_t any = UINT64_C(0x6a09e667f3bcc908);

static uint64_t watch_hash(int set, uint64_t data)
{
    return (data * UINT64_C(0xbf58476d1ce4e5b9) + (uint32_t)set) * UINT64_C(0x9e3779b97f4a7c15);
}

static void keep_watch(int set, uint64_t data, int file)
{
    uint64_t hash = watch_hash(set, data);
    atomic_store_explicit(&watches[hash >> (64 - WATCH_BITS)], hash >> 32 << 32 | (uint32_t)file,
                          memory_order_relaxed);
}

static int find_watch(int set, uint64_t data)
{
    uint64_t hash = watch_hash(set, data), kept = watches[hash >> (64 - WATCH_BITS)];
    return kept && kept >> 32 == hash >> 32 ? (int)(uint32_t)kept : -1;
}

FW_PROBE_EXPORT int epoll_ctl(int set, int operation, int file, struct epoll_event *event)
{
    int result = FW_REAL(epoll_ctl)(set, operation, file, event);
    if (result == 0 && operation != EPOLL_CTL_DEL) {
        keep_watch(set, event->data.u64, file);
        keep_watch(set, any, file);
    } else if (result == 0 && find_watch(set, any) == file) {
        keep_watch(set, any, -1);
    }
    return result;
}

static void note_epoll(struct fw_libc_call *call, int result, int set,
                       const struct epoll_event *events, int timeout)
{
    if (result > 0 && call->state) {
        int file = find_watch(set, events->data.u64);
        /* libuv fills its set through io_uring, unseen, and has the descriptor as its data. */
        if (file < 0 && events->data.u64 <= INT_MAX && fw_kind_of(events->data.fd) == FW_FD_EVENT)
            file = events->data.fd;
        fw_using(call, events->events == EPOLLOUT ? FW_FILE_WRITE : FW_FILE_READ, file);
    } else if (result == 0 && timeout > 0) {
        fw_timed_out_after(call, from_ms(timeout));
        fw_using(call, FW_FILE_OTHER, find_watch(set, any));
    }
}

/* The C library reads a select's limit itself, and the kernel counts it down. */
static struct timeval *keep_limit(struct fw_libc_call *call, struct timeval *timeout)
{
    if (call->state && timeout)
        call->limit_ns = fw_nanoseconds(timeout->tv_sec, 0) + timeout->tv_usec % 1000000 * 1000;
    return timeout;
}

#define WRAP_POLL(note, ...) FW_WRAP_WITH(fw_libc_begin, note, int, __VA_ARGS__)
#define WRAP_MASKED(note, ...) WRAP_POLL((fw_after_masked_wait(), note), __VA_ARGS__)
#define LIMIT_OF(timeout) (result == 0 && (timeout) ? fw_length_of(timeout) : 0)

/* clang-format off */
WRAP_POLL(note_poll(&call, result, files, count, from_ms(timeout)),
          poll, (struct pollfd *files, nfds_t count, int timeout), (files, count, timeout))
WRAP_POLL(note_poll(&call, result, files, count, from_ms(timeout)),
          __poll_chk, (struct pollfd *files, nfds_t count, int timeout, size_t room),
          (files, count, timeout, room))
WRAP_MASKED(note_poll(&call, result, files, count, LIMIT_OF(timeout)),
            ppoll,
            (struct pollfd *files, nfds_t count, const struct timespec *timeout,
             const sigset_t *mask),
            (files, count, timeout, fw_before_masked_wait(mask)))
WRAP_MASKED(note_poll(&call, result, files, count, LIMIT_OF(timeout)),
            __ppoll_chk,
            (struct pollfd *files, nfds_t count, const struct timespec *timeout,
             const sigset_t *mask, size_t room),
            (files, count, timeout, fw_before_masked_wait(mask), room))
WRAP_POLL(note_select(&call, result, count, in, out, call.limit_ns),
          select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *timeout),
          (count, in, out, odd, keep_limit(&call, timeout)))
WRAP_MASKED(note_select(&call, result, count, in, out, LIMIT_OF(timeout)),
            pselect,
            (int count, fd_set *in, fd_set *out, fd_set *odd, const struct timespec *timeout,
             const sigset_t *mask),
            (count, in, out, odd, timeout, fw_before_masked_wait(mask)))
WRAP_POLL(note_epoll(&call, result, set, events, timeout),
          epoll_wait, (int set, struct epoll_event *events, int count, int timeout),
          (set, events, count, timeout))
WRAP_MASKED(note_epoll(&call, result, set, events, timeout),
            epoll_pwait,
            (int set, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
            (set, events, count, timeout, fw_before_masked_wait(mask)))
/* clang-format on */
