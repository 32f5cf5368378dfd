/* sampler.c: samples the stacks of running threads, without perf events.
 *
 * Each thread has a timer on its own CPU time. The kernel raises the signal only as the thread
 * returns to user code, so it never cuts a sleep or another system call short. */
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "probe/core.h"

enum {
    /* The kernel rounds this up to its own tick, which is 1 to 10 ms. */
    PERIOD_NS = 2 * 1000 * 1000,
    MAX_WEIGHT_NS = 1000 * 1000 * 1000,
};

enum timer_state {
    TIMER_UNBORN,
    TIMER_WANTED,
    TIMER_STARTING,
    TIMER_RUNNING,
    TIMER_ENDED,
};

static _Atomic bool sampling;

static struct fw_stack_copy interrupted_registers(const ucontext_t *context)
{
    const mcontext_t *machine = &context->uc_mcontext;
#if defined(__x86_64__)
    return (struct fw_stack_copy){(uint64_t)machine->gregs[REG_RIP],
                                  (uint64_t)machine->gregs[REG_RSP],
                                  (uint64_t)machine->gregs[REG_RBP]};
#elif defined(__i386__)
    return (struct fw_stack_copy){(uint32_t)machine->gregs[REG_EIP],
                                  (uint32_t)machine->gregs[REG_ESP],
                                  (uint32_t)machine->gregs[REG_EBP]};
#elif defined(__aarch64__)
    return (struct fw_stack_copy){machine->pc, machine->sp, machine->regs[29], machine->regs[30]};
#else
    (void)machine;
    return (struct fw_stack_copy){0};
#endif
}

static void take_sample(struct fw_thread_state *state, const ucontext_t *context)
{
    struct fw_thread_life *life = &state->life;
    if (life->reporting || life->writing)
        return;
    bool was_sending = life->sampled_run_ns != 0;
    if (!fw_sending()) {
        life->sampled_run_ns = 0;
        return;
    }
    int64_t now_ns = fw_probe_now_ns();
    /* A worker between two waits has nothing to report yet. */
    if (now_ns - life->busy_since_ns >= FW_BUSY_NS && now_ns - life->reported_ns >= FW_BUSY_NS)
        fw_usage_send(state, now_ns);
    int64_t run_ns = life->reported_ns == now_ns ? life->usage.run_ns : fw_probe_thread_cpu_ns();
    int64_t weight_ns = was_sending ? run_ns - life->sampled_run_ns : PERIOD_NS;
    life->sampled_run_ns = run_ns;

    struct fw_sample_record sample = {
        .header.type = FW_RECORD_SAMPLE,
        .time_ns = now_ns,
        .weight_ns = (uint32_t)(weight_ns < MAX_WEIGHT_NS ? weight_ns : MAX_WEIGHT_NS),
        .function = state->shown.inside ? state->shown.inside : life->libc_call,
    };

    struct fw_stack_copy registers = interrupted_registers(context);
    fw_send_with_stack(state, &sample.header, sizeof sample, &registers);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &sampling) {
        fw_signal_forward(number, info, context);
        return;
    }
    int saved_errno = errno;
    if (fw_probe_self)
        take_sample(fw_state_of(fw_probe_self), context);
    errno = saved_errno;
}

/* From any thread. The system calls are made directly because the C library's may allocate. */
static void start_timer(struct fw_thread_life *life)
{
    int expected = TIMER_WANTED;
    if (!atomic_compare_exchange_strong(&life->timer_state, &expected, TIMER_STARTING))
        return;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = FW_SAMPLE_SIGNAL,
        .sigev_value.sival_ptr = &sampling,
        ._sigev_un._tid = life->tid,
    };
    /* The kernel's name for a thread's CPU clock, as pthread_getcpuclockid makes it. */
    clockid_t clock = (clockid_t)(~(uint32_t)life->tid << 3 | 6);
    int timer;
    if (syscall(SYS_timer_create, clock, &event, &timer) != 0)
        return;
    struct itimerspec period = {{0, PERIOD_NS}, {0, PERIOD_NS}};
    syscall(SYS_timer_settime, timer, 0, &period, NULL);
    life->timer = timer;
    expected = TIMER_STARTING;
    if (!atomic_compare_exchange_strong(&life->timer_state, &expected, TIMER_RUNNING))
        syscall(SYS_timer_delete, timer);
}

void fw_sampler_start(void)
{
    if (!fw_process.shared->sampling || !fw_signal_claim(on_signal))
        return;
    sampling = true;
    for (struct fw_thread_state *state = fw_process.threads; state; state = state->next)
        start_timer(&state->life);
}

void fw_sampler_add_thread(struct fw_thread_state *state)
{
    /* A fiber's stack may have no room for the kernel's signal frame. */
    stack_t present, own = {.ss_sp = state->signal_stack, .ss_size = sizeof state->signal_stack};
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&own, NULL);
    uint64_t signal_bit = UINT64_C(1) << (FW_SAMPLE_SIGNAL - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &signal_bit, NULL, sizeof signal_bit);
    state->life.timer_state = TIMER_WANTED;
    if (sampling && fw_process.draws)
        start_timer(&state->life);
}

void fw_sampler_remove_thread(struct fw_thread_state *state)
{
    if (atomic_exchange(&state->life.timer_state, TIMER_ENDED) == TIMER_RUNNING)
        syscall(SYS_timer_delete, state->life.timer);
    stack_t present, none = {.ss_flags = SS_DISABLE};
    if (sigaltstack(NULL, &present) == 0 && present.ss_sp == state->signal_stack)
        sigaltstack(&none, NULL);
}
