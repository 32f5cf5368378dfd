#include "record/signals.h"

#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/base/memory.h"
#include "support/base/units.h"
#include "support/os/clock.h"

/* `timeout` signals its child, and a moment later its whole group. */
static const int64_t same_signal_within_ns = 50 * FW_NS_PER_MS;
enum {
    ANSWER_WITHIN_MS = 2000 /* The witness may have been stopped. */
};

sigset_t fw_heeded_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGABRT,
                                  SIGALRM, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < FW_COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    return set;
}

bool fw_signal_is_own_affair(int number)
{
    return number == SIGCHLD || number == SIGPIPE || number == SIGXFSZ;
}

bool fw_signal_asks_to_end(int number)
{
    struct sigaction inherited;
    return number != SIGUSR2 && !fw_signal_is_own_affair(number) &&
           sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN;
}

static bool take_pending(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    return sigtimedwait(&one, NULL, &(struct timespec){0}) == number;
}

static void bear_witness(int socket, void *context)
{
    (void)context;
    sigset_t heeded = fw_heeded_signals();
    struct pollfd inputs[] = {{socket, POLLIN}, {signalfd(-1, &heeded, SFD_NONBLOCK), POLLIN}};
    /* One that was sent to the recorder's children alone is never asked about, and must lapse. */
    int64_t lapses_ns[NSIG] = {0};
    for (unsigned char number; poll(inputs, FW_COUNT_OF(inputs), -1) > 0;) {
        for (struct signalfd_siginfo got; read(inputs[1].fd, &got, sizeof got) == sizeof got;)
            lapses_ns[got.ssi_signo] = fw_clock_ns() + ANSWER_WITHIN_MS * FW_NS_PER_MS;
        if (!inputs[0].revents)
            continue;
        if (read(socket, &number, 1) != 1)
            return;
        send(socket, &(char){fw_clock_ns() < lapses_ns[number]}, 1, MSG_NOSIGNAL);
        lapses_ns[number] = 0;
    }
}

struct fw_helper *fw_witness_start(void)
{
    return fw_helper_start("signal-witness", bear_witness, NULL);
}

static bool went_to_group(const struct fw_helper *witness, int number)
{
    int socket = fw_helper_socket(witness);
    char seen = 0;
    /* An answer that came too late was to another question. */
    recv(socket, &seen, 1, MSG_DONTWAIT);
    return send(socket, &(char){(char)number}, 1, MSG_NOSIGNAL) == 1 &&
           poll(&(struct pollfd){socket, POLLIN}, 1, ANSWER_WITHIN_MS) == 1 &&
           read(socket, &seen, 1) == 1 && seen;
}

void fw_pass_signal_on(struct fw_helper *witness, int number, pid_t program)
{
    fw_sleep_ns(same_signal_within_ns);
    bool to_group = went_to_group(witness, number);
    if (to_group)
        take_pending(number);
    if (program && !(to_group && getpgid(program) == getpgrp()))
        kill(program, number);
}

void fw_die_by_signal(int number)
{
    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(number);
}

void fw_stop_heeding_signals(void)
{
    sigset_t signals = fw_heeded_signals();
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}
