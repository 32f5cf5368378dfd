/* ring_waits.c: unlike other waits, an io_uring's runs the thread's deferred work, and so raises a
 * sample that is due and ends with EINTR. liburing makes that call inline, where no wrapper can
 * hold the timer. So the handler does what SA_RESTART does for other calls. */
#include "probe/linux/linux.h"

#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
enum {
    PC = REG_RIP,
    RESULT = REG_RAX,
    RING = REG_RDI,
    WANTED = REG_RDX,
    FLAGS = REG_R10
};
static const unsigned char call_code[] = {0x0f, 0x05};
#else
enum {
    PC = REG_EIP,
    RESULT = REG_EAX,
    RING = REG_EBX,
    WANTED = REG_EDX,
    FLAGS = REG_ESI
};
static const unsigned char call_code[] = {0xcd, 0x80};
#endif

enum {
    GETS_EVENTS = 1 << 0,
    REGISTERED_RING = 1 << 4,
    ALL_FLAGS = 0xffff,
};

static bool follows_call(int32_t tid, uintptr_t pc)
{
    unsigned char code[sizeof call_code];
    return fw_platform_copy(tid, code, pc - sizeof code, sizeof code) == sizeof code &&
           code[0] == call_code[0] && code[1] == call_code[1];
}

/* If so, that one may have ended the call, and its handler counts on EINTR. */
static bool has_other_signal(const ucontext_t *interrupted)
{
    uint64_t pending = 0, blocked;
    __builtin_memcpy(&blocked, &interrupted->uc_sigmask, sizeof blocked);
    fw_kernel(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ~blocked & ~(UINT64_C(1) << (FW_SAMPLE_SIGNAL - 1));
}

void fw_resume_ring_wait(int32_t tid, ucontext_t *interrupted)
{
    greg_t *registers = interrupted->uc_mcontext.gregs;
    unsigned flags = (unsigned)registers[FLAGS];
    if (registers[RESULT] != -EINTR || !(unsigned)registers[WANTED] || !(flags & GETS_EVENTS) ||
        flags > ALL_FLAGS || !follows_call(tid, (uintptr_t)registers[PC]) ||
        !fw_system_enter(FW_USE_RING_WAITS))
        return;
    /* The result has replaced the call's number. Only a ring accepts a call that does nothing. */
    if (!has_other_signal(interrupted) && fw_kernel(FW_SYS_IO_URING_ENTER, registers[RING], 0L, 0L,
                                                    (long)(flags & REGISTERED_RING), 0L, 0L) == 0) {
        registers[RESULT] = FW_SYS_IO_URING_ENTER;
        registers[PC] -= (greg_t)sizeof call_code;
    }
    fw_system_leave();
}

#else

/* The result has replaced the ring's descriptor. */
void fw_resume_ring_wait(int32_t tid, ucontext_t *interrupted)
{
    (void)tid;
    (void)interrupted;
}

#endif
