/* signals.c: keeps the sample signal working, and out of the program's sight. The program's own
 * action for it is remembered and called for every such signal that is not a sample. */
#include <unistd.h>

#include "probe/libc/libc.h"

static _Atomic bool claimed;
static struct sigaction program_action;

bool fw_signal_claim(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* A handler of the program that never returns must not leave a record half written. */
    sigfillset(&action.sa_mask);
    /* A sandbox may answer the handler's system calls through this one. */
    sigdelset(&action.sa_mask, SIGSYS);
    if (!claimed && FW_REAL(sigaction)(FW_SAMPLE_SIGNAL, &action, &program_action) == 0)
        claimed = true;
    return claimed;
}

static bool program_has_handler(void)
{
    return program_action.sa_handler != SIG_DFL && program_action.sa_handler != SIG_IGN;
}

void fw_signal_forward(int number, siginfo_t *info, void *context)
{
    if (!program_has_handler())
        return;
    struct sigaction action = program_action;
    if (action.sa_flags & SA_RESETHAND)
        program_action.sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

FW_PROBE_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number != FW_SAMPLE_SIGNAL || !claimed)
        return FW_REAL(sigaction)(number, action, old);
    struct sigaction before = program_action;
    /* The child of a vfork shares this memory, but not the handlers. */
    if (action && getpid() == fw_process.pid)
        program_action = *action;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t set_handler(sighandler_t (*real)(int, sighandler_t), int number,
                                sighandler_t handler, int flags)
{
    if (number != FW_SAMPLE_SIGNAL || !claimed)
        return real(number, handler);
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = flags};
    sigaction(number, &action, &old);
    return old.sa_handler;
}

FW_PROBE_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(FW_REAL(signal), number, handler, SA_RESTART);
}

/* What `signal` means in a program built as strict C. */
FW_PROBE_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(FW_REAL(__sysv_signal), number, handler, (int)SA_RESETHAND);
}

/* Workers often block every signal. A blocked sample would stay pending, and then end a sigwait or
 * a ppoll. A program that handles the signal itself gets the mask that it asks for. */
static const sigset_t *without_sample_signal(int how, const sigset_t *set, sigset_t *copy)
{
    if (!set || how == SIG_UNBLOCK || !fw_process.shared || !sigismember(set, FW_SAMPLE_SIGNAL))
        return set;
    if (!claimed)
        FW_REAL(sigaction)(FW_SAMPLE_SIGNAL, NULL, &program_action);
    if (program_has_handler())
        return set;
    *copy = *set;
    sigdelset(copy, FW_SAMPLE_SIGNAL);
    return copy;
}

FW_PROBE_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    return FW_REAL(sigprocmask)(how, without_sample_signal(how, set, &copy), old);
}

FW_PROBE_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    return FW_REAL(pthread_sigmask)(how, without_sample_signal(how, set, &copy), old);
}
