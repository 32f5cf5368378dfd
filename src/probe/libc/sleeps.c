/* sleeps.c: sleeps, and waits for descriptors and child processes. */
#include <netdb.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "probe/libc/libc.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): what poll is in a fortified program. */
int __poll_chk(struct pollfd *files, nfds_t count, int timeout, size_t room);

static const int64_t second_ns = INT64_C(1000000000);

static int64_t nanoseconds(const struct timespec *time)
{
    return time->tv_sec * second_ns + time->tv_nsec;
}

static int64_t due_by_clock(clockid_t clock, int flags, const struct timespec *time,
                            int64_t start_ns)
{
    if (flags & TIMER_ABSTIME)
        return clock == CLOCK_MONOTONIC ? nanoseconds(time) : 0;
    return clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME ? start_ns + nanoseconds(time) : 0;
}

/* The time is read only after a whole sleep, which shows that it is valid and was left alone. */
#define WRAP_SLEEP(type, symbol, parameters, arguments, due_ns)                               \
    FW_WRAP_WITH(fw_libc_begin, call.link.time_ns = result == 0 ? (due_ns) : 0, type, symbol, \
                 parameters, arguments)
#define WRAP_POLL(...) FW_WRAP_WITH(fw_libc_begin, call.only_sleeps = count == 0, int, __VA_ARGS__)

/* clang-format off */
WRAP_SLEEP(unsigned, sleep, (unsigned seconds), (seconds), call.start_ns + seconds * second_ns)
WRAP_SLEEP(int, usleep, (useconds_t microseconds), (microseconds),
           call.start_ns + microseconds * INT64_C(1000))
WRAP_SLEEP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left),
           call.start_ns + nanoseconds(time))
WRAP_SLEEP(int, clock_nanosleep,
           (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
           (clock, flags, time, left), due_by_clock(clock, flags, time, call.start_ns))
WRAP_SLEEP(int, thrd_sleep, (const struct timespec *time, struct timespec *left), (time, left),
           call.start_ns + nanoseconds(time))
FW_WRAP(int, sched_yield, (void), ())

WRAP_POLL(poll, (struct pollfd *files, nfds_t count, int timeout), (files, count, timeout))
WRAP_POLL(__poll_chk, (struct pollfd *files, nfds_t count, int timeout, size_t room),
          (files, count, timeout, room))
WRAP_POLL(ppoll,
          (struct pollfd *files, nfds_t count, const struct timespec *timeout,
           const sigset_t *mask),
          (files, count, timeout, mask))
WRAP_POLL(select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *timeout),
          (count, in, out, odd, timeout))
WRAP_POLL(pselect,
          (int count, fd_set *in, fd_set *out, fd_set *odd, const struct timespec *timeout,
           const sigset_t *mask),
          (count, in, out, odd, timeout, mask))
FW_WRAP(int, epoll_wait, (int file, struct epoll_event *events, int count, int timeout),
        (file, events, count, timeout))
FW_WRAP(int, epoll_pwait,
        (int file, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
        (file, events, count, timeout, mask))

FW_WRAP(ssize_t, recv, (int file, void *bytes, size_t size, int flags), (file, bytes, size, flags))
FW_WRAP(ssize_t, recvfrom,
        (int file, void *bytes, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *length),
        (file, bytes, size, flags, from, length))
FW_WRAP(ssize_t, recvmsg, (int file, struct msghdr *message, int flags), (file, message, flags))
FW_WRAP(int, accept, (int file, __SOCKADDR_ARG from, socklen_t *length), (file, from, length))
FW_WRAP(int, connect, (int file, __CONST_SOCKADDR_ARG to, socklen_t length), (file, to, length))
FW_WRAP(int, getaddrinfo,
        (const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **out),
        (host, service, hints, out))

FW_WRAP(int, flock, (int file, int operation), (file, operation))
FW_WRAP(pid_t, waitpid, (pid_t pid, int *status, int options), (pid, status, options))
FW_WRAP(int, system, (const char *command), (command))
FW_WRAP(int, pclose, (FILE *stream), (stream))
/* clang-format on */
