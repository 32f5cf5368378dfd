/* filters.c: runs the program's seccomp filter on each system call that the probe makes, and gives
 * up those that it would not let through. Trying them instead could kill the program. */
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "probe/linux/linux.h"

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__i386__)
#define ARCHITECTURE AUDIT_ARCH_I386
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define KNOWN(index) (1U << (index))
#define MAPPING                                                                   \
    KNOWN(0) | KNOWN(2) | KNOWN(3) | KNOWN(5),                                    \
    {                                                                             \
        0, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE \
    }

enum {
    NEW_THREAD = FW_USE_JOIN | FW_USE_NEW_THREAD,
    CPU_CLOCK = FW_USE_CPU_CLOCK | FW_USE_USAGE | FW_USE_SAMPLER,
};

/* A filter that looks at an argument that is not known here counts as forbidding the call. */
static const struct call {
    uint32_t uses;
    int number;
    uint32_t known;
    uint32_t arguments[6];
} calls[] = {
    {NEW_THREAD | FW_USE_PROCESS_ID, SYS_getpid},
    {NEW_THREAD, SYS_gettid},
#ifdef SYS_mmap2
    {NEW_THREAD | FW_USE_SAMPLER, SYS_mmap2, MAPPING},
    {FW_USE_JOIN, SYS_ipc},
    {FW_USE_JOIN | FW_USE_DESCRIPTORS, SYS_statx},
    {FW_USE_DESCRIPTORS, SYS_socketcall},
#else
    {NEW_THREAD | FW_USE_SAMPLER, SYS_mmap, MAPPING},
    {FW_USE_JOIN | FW_USE_DESCRIPTORS, SYS_newfstatat},
    {FW_USE_DESCRIPTORS, SYS_fstat},
#endif
    {NEW_THREAD | FW_USE_SAMPLER, SYS_madvise, KNOWN(2), {0, 0, MADV_NOHUGEPAGE}},
    {FW_USE_JOIN, SYS_madvise, KNOWN(2), {0, 0, MADV_DONTDUMP}},
    {FW_USE_JOIN, SYS_madvise, KNOWN(2), {0, 0, MADV_WIPEONFORK}},
    {FW_USE_JOIN, SYS_shmctl},
    {FW_USE_JOIN, SYS_shmat},
    {FW_USE_JOIN, SYS_shmdt},
    {FW_USE_SHARE, SYS_shmget},
    {FW_USE_MAPPINGS, SYS_mincore},
    {FW_USE_REPLACE, SYS_mprotect},
    {FW_USE_PAUSE, SYS_nanosleep},
    {FW_USE_LIMITS, SYS_munmap},
    {FW_USE_LIMITS, SYS_prlimit64, KNOWN(0) | KNOWN(2)},
    {FW_USE_THREAD_NAME, SYS_prctl, KNOWN(0), {PR_GET_NAME}},
    {CPU_CLOCK, SYS_clock_gettime, KNOWN(0), {CLOCK_THREAD_CPUTIME_ID}},
    {FW_USE_SAMPLER, SYS_clock_gettime, KNOWN(0), {CLOCK_MONOTONIC}},
    {FW_USE_USAGE, SYS_getrusage, KNOWN(0), {RUSAGE_THREAD}},
    {FW_USE_COPY, SYS_process_vm_readv},
    {FW_USE_SAMPLER, SYS_timer_create},
    {FW_USE_SAMPLER, SYS_timer_settime},
    {FW_USE_SAMPLER, SYS_timer_delete},
    {FW_USE_SAMPLER, SYS_sigaltstack},
    {FW_USE_SAMPLER, SYS_rt_sigaction},
    {FW_USE_SAMPLER, SYS_rt_sigreturn},
    {FW_USE_SAMPLER | FW_USE_MESSAGE, SYS_rt_sigprocmask},
    {FW_USE_SAMPLER | FW_USE_MESSAGE, SYS_rt_sigtimedwait},
    {FW_USE_RING_WAITS, SYS_rt_sigpending},
    {FW_USE_RING_WAITS, FW_SYS_IO_URING_ENTER},
    {FW_USE_MESSAGE, SYS_write, KNOWN(0), {STDERR_FILENO}},
    {FW_USE_DESCRIPTORS, SYS_getsockopt},
    {FW_USE_DESCRIPTORS, SYS_getpeername},
    {FW_USE_DESCRIPTORS, SYS_readlinkat},
#ifdef SYS_readlink
    {FW_USE_DESCRIPTORS, SYS_readlink},
#endif
};

struct machine {
    uint32_t a, x, memory[BPF_MEMWORDS];
};

/* A word of struct seccomp_data. All three architectures are little-endian. */
static bool load_data(const struct call *call, uint32_t offset, uint32_t *word)
{
    uint32_t index = (offset - (uint32_t)offsetof(struct seccomp_data, args)) / 8;
    uint64_t place = (uintptr_t)fw_kernel;
    if (offset < offsetof(struct seccomp_data, instruction_pointer))
        *word = offset ? ARCHITECTURE : (uint32_t)call->number;
    else if (offset < offsetof(struct seccomp_data, args))
        *word = (uint32_t)(offset % 8 ? place >> 32 : place);
    else if (index < 6 && call->known & KNOWN(index))
        *word = offset % 8 ? 0 : call->arguments[index];
    else
        return false;
    return true;
}

static bool load(const struct call *call, struct machine *machine, struct sock_filter step)
{
    uint32_t *to = BPF_CLASS(step.code) == BPF_LD ? &machine->a : &machine->x;
    if (BPF_MODE(step.code) == BPF_ABS)
        return load_data(call, step.k, to);
    *to = BPF_MODE(step.code) == BPF_MEM   ? machine->memory[step.k % BPF_MEMWORDS]
          : BPF_MODE(step.code) == BPF_LEN ? (uint32_t)sizeof(struct seccomp_data)
                                           : step.k;
    return true;
}

static bool compute(uint32_t *a, int operation, uint32_t operand)
{
    /* clang-format off */
    switch (operation) {
    case BPF_ADD: *a += operand; return true;
    case BPF_SUB: *a -= operand; return true;
    case BPF_MUL: *a *= operand; return true;
    case BPF_DIV: *a /= operand ? operand : 1; return operand != 0;
    case BPF_AND: *a &= operand; return true;
    case BPF_OR: *a |= operand; return true;
    case BPF_XOR: *a ^= operand; return true;
    case BPF_LSH: *a <<= operand % 32; return true;
    case BPF_RSH: *a >>= operand % 32; return true;
    case BPF_NEG: *a = -*a; return true;
    default: return false;
    }
    /* clang-format on */
}

static uint32_t jump_length(struct sock_filter step, uint32_t a, uint32_t operand)
{
    int test = BPF_OP(step.code);
    if (test == BPF_JA)
        return step.k;
    bool holds = test == BPF_JEQ   ? a == operand
                 : test == BPF_JGT ? a > operand
                 : test == BPF_JGE ? a >= operand
                                   : (a & operand) != 0;
    return holds ? step.jt : step.jf;
}

static bool allows(const struct sock_fprog *filter, const struct call *call)
{
    struct machine machine = {0};
    bool known = true;
    for (uint64_t next = 0; known && next < filter->len; next++) {
        struct sock_filter step = filter->filter[next];
        uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;
        switch (BPF_CLASS(step.code)) {
        case BPF_LD:
        case BPF_LDX:
            known = load(call, &machine, step);
            break;
        case BPF_ST:
        case BPF_STX:
            machine.memory[step.k % BPF_MEMWORDS] =
                BPF_CLASS(step.code) == BPF_ST ? machine.a : machine.x;
            break;
        case BPF_ALU:
            known = compute(&machine.a, BPF_OP(step.code), operand);
            break;
        case BPF_JMP:
            next += jump_length(step, machine.a, operand);
            break;
        case BPF_MISC:
            if (BPF_MISCOP(step.code) == BPF_TAX)
                machine.x = machine.a;
            else
                machine.a = machine.x;
            break;
        default:
            operand = (BPF_RVAL(step.code) == BPF_A ? machine.a : step.k) & SECCOMP_RET_ACTION_FULL;
            return operand == SECCOMP_RET_ALLOW || operand == SECCOMP_RET_LOG;
        }
    }
    return false;
}

/* Programs pass bad addresses to learn what the kernel supports. Where that cannot be checked, only
 * those near NULL, on either side, are taken for one. */
static bool is_readable(uintptr_t address, size_t size)
{
    int32_t tid = fw_platform_thread_id();
    bool plausible = address > UINT16_MAX && -address > UINT16_MAX;
    if (!tid || fw_forbidden() & FW_USE_COPY)
        return plausible;
    char byte;
    for (size_t at = 0; at < size; at += 4096) {
        if (!fw_platform_copy(tid, &byte, address + at, 1))
            return fw_forbidden() & FW_USE_COPY && plausible;
    }
    return size && fw_platform_copy(tid, &byte, address + size - 1, 1);
}

void fw_obey_filter(uintptr_t program, bool own)
{
    const struct sock_fprog *filter = (const struct sock_fprog *)program;
    if (!is_readable(program, sizeof *filter) || filter->len > BPF_MAXINSNS ||
        !is_readable((uintptr_t)filter->filter, filter->len * sizeof *filter->filter))
        return;
    uint32_t uses = 0;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        uses |= allows(filter, &calls[i]) ? 0 : calls[i].uses;
    if (uses & FW_USE_SAMPLER && own)
        fw_sampler_stop(FW_LACK_SAMPLES_FORBIDDEN);
    fw_forbid(own ? uses : uses & ~(uint32_t)FW_USE_SAMPLER);
    fw_pass_on_filters(uses | fw_forbidden(), fw_expect_filter());
}
