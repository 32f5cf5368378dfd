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

/* clang-format off */
FW_WRAP(unsigned, sleep, (unsigned seconds), (seconds))
FW_WRAP(int, usleep, (useconds_t microseconds), (microseconds))
FW_WRAP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
FW_WRAP(int, clock_nanosleep,
        (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
        (clock, flags, time, left))
FW_WRAP(int, thrd_sleep, (const struct timespec *time, struct timespec *left), (time, left))
FW_WRAP(int, sched_yield, (void), ())

FW_WRAP(int, poll, (struct pollfd *files, nfds_t count, int timeout), (files, count, timeout))
FW_WRAP(int, __poll_chk, (struct pollfd *files, nfds_t count, int timeout, size_t room),
        (files, count, timeout, room))
FW_WRAP(int, ppoll,
        (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
        (files, count, timeout, mask))
FW_WRAP(int, select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *timeout),
        (count, in, out, odd, timeout))
FW_WRAP(int, pselect,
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
