/* watcher_windows.c: samples threads from outside, whether they run or are blocked. A sampler
 * inside the program could be ended or suspended while it held one of them. */
#include "record/sources/watcher.h"

#include "knowledge/calls.h"
#include "model/timeline.h"
#include "record/proc_windows.h"
#include "support/os/clock.h"

/* Of a thread's time outside the waits that the probe sees. No divisor of a usual frame's. */
static const int64_t steady_period_ns = 7 * FW_NS_PER_MS;
static const int64_t late_period_ns = 2 * FW_TICK_NS - FW_TICK_NS / 4;
static const int64_t idle_period_ns = 50 * FW_NS_PER_MS;
/* A hold this long is the recorder's doing, and nothing that the thread did. */
static const int64_t longest_hold_ns = 4 * FW_NS_PER_MS;
static const uint64_t largest_stack_bytes = UINT64_C(64) << 20;
enum {
    LOOKS_PER_TICK = 4,
    LOOKS_PER_LATENESS = 32,
    END_BYTES = FW_SHARED_STACK_BYTES / 2,
};

/* By slot. */
static struct watched {
    int32_t tid;
    HANDLE thread, process;
    uint64_t stack_start, stack_top;
    int64_t owed_ns; /* What its next sample will stand for. */
    int64_t run_ns;
    bool was_blocked;
} watched[FW_SHARED_THREADS];

struct stack {
    struct fw_stack_start start;
    unsigned char bytes[FW_SHARED_STACK_BYTES + sizeof(struct fw_memory_section)];
};

static int64_t run_ns_of(const struct watched *one)
{
    ULONG64 cycles;
    return fw_proc_ns_per_cycle() > 0 && QueryThreadCycleTime(one->thread, &cycles)
               ? (int64_t)((double)cycles * fw_proc_ns_per_cycle())
               : -1;
}

static void follow(struct watched *one, const struct fw_roster_thread *thread)
{
    int32_t tid = thread->announced ? thread->tid : 0;
    if (one->tid == tid)
        return;
    if (one->thread)
        CloseHandle(one->thread);
    if (one->process)
        CloseHandle(one->process);
    *one = (struct watched){tid};
    if (!tid)
        return;
    one->thread = fw_proc_open_thread(thread->pid, tid);
    one->process =
        OpenProcess(PROCESS_VM_READ | PROCESS_QUERY_INFORMATION, FALSE, (DWORD)thread->pid);
    one->run_ns = run_ns_of(one);
}

static size_t copy(struct watched *one, uint64_t address, void *to, uint64_t size)
{
    if (ReadProcessMemory(one->process, (void *)address, to, size, NULL))
        return size;
    one->stack_top = 0;
    return 0;
}

/* Of a deep stack, both ends. Returns the size of the sections. */
static size_t copy_stack(struct watched *one, const CONTEXT *registers, struct stack *stack)
{
    uint64_t sp = registers->Rsp & ~UINT64_C(7);
    MEMORY_BASIC_INFORMATION region;
    if ((sp < one->stack_start || sp >= one->stack_top) &&
        VirtualQueryEx(one->process, (void *)sp, &region, sizeof region)) {
        one->stack_top = (uintptr_t)region.BaseAddress + region.RegionSize;
        one->stack_start = (uintptr_t)region.AllocationBase;
    }
    uint64_t top = one->stack_top, depth = top - sp < largest_stack_bytes ? top - sp : END_BYTES;
    bool is_deep = depth > FW_SHARED_STACK_BYTES;
    size_t size = copy(one, sp, stack->bytes, is_deep ? END_BYTES : depth);
    stack->start =
        fw_stack_start_of((struct fw_stack_copy){registers->Rip, sp, registers->Rbp}, size, top);
    if (is_deep && size) {
        struct fw_memory_section *outer = (void *)(stack->bytes + size);
        *outer = fw_memory_section_of(top - END_BYTES,
                                      copy(one, top - END_BYTES, outer + 1, END_BYTES), top);
        size += outer->header.size;
    }
    return sizeof stack->start + size;
}

static bool is_in_wait(const struct fw_slot *slot)
{
    uint32_t kind = slot->open_kind;
    /* Only samples show a loop of file calls that are each too brief to be kept. */
    if (kind == FW_CALL_IO && fw_clock_ns() - slot->open_since_ns < FW_TICK_NS)
        return false;
    return slot->open_function &&
           ((kind >= FW_CALL_LOCK && kind <= FW_CALL_EVENT_WAIT) || kind == FW_CALL_GPU_WAIT ||
            kind == FW_CALL_READBACK || fw_call_presents(kind));
}

static void look(struct fw_roster *roster, uint32_t index, bool wants_blocked)
{
    static union {
        struct {
            struct fw_sample_record record;
            struct stack stack;
        } running;
        struct {
            struct fw_blocked_message message;
            struct stack stack;
        } blocked;
    } out;
    struct watched *one = &watched[index];
    const struct fw_roster_thread *thread = &roster->threads[index];
    const struct fw_slot *slot = &roster->shared->slots[index];
    int64_t owed_ns = one->owed_ns, run_ns = run_ns_of(one);
    int64_t ran_ns = run_ns < 0 ? owed_ns : fw_min_i64(run_ns - one->run_ns, owed_ns);
    one->owed_ns = 0;
    one->run_ns = run_ns;
    CONTEXT registers;
    int64_t held_ns = fw_clock_ns();
    if ((!ran_ns && !wants_blocked) || !fw_proc_hold(one->thread, one->tid, &registers))
        return;
    const char *call = fw_proc_waiting_call(registers.Rip);
    bool blocked = call || (ran_ns < owed_ns / 4 && fw_proc_in_system_call(registers.Rip));
    uint32_t function = slot->open_function;
    size_t size =
        is_in_wait(slot) || (blocked ? !wants_blocked : ran_ns <= 0)
            ? 0
            : copy_stack(one, &registers, blocked ? &out.blocked.stack : &out.running.stack);
    fw_proc_let_go(one->thread);
    int64_t freed_ns = fw_clock_ns();
    one->was_blocked = blocked && !is_in_wait(slot);
    if (!size)
        return;

    if (blocked) {
        out.blocked.message =
            (struct fw_blocked_message){held_ns, owed_ns, {call, .state = FW_SAMPLE_BLOCKED}};
        fw_roster_post(roster, thread, FW_MESSAGE_BLOCKED, &out, sizeof out.blocked.message + size);
        return;
    }
    size += sizeof out.running.record;
    out.running.record = (struct fw_sample_record){{FW_RECORD_SAMPLE, (uint32_t)size},
                                                   held_ns,
                                                   (uint32_t)fw_min_i64(ran_ns, FW_NS_PER_S),
                                                   function};
    fw_roster_post(roster, thread, FW_MESSAGE_RECORD, &out, size);
    if (freed_ns - held_ns > longest_hold_ns)
        fw_roster_post(roster, thread, FW_MESSAGE_LOSS, &(struct fw_loss_message){freed_ns},
                       sizeof(struct fw_loss_message));
}

static int64_t period_of(const struct watched *one, bool presents, int64_t late_ns)
{
    if (late_ns >= 0)
        return fw_max_i64(one->was_blocked && !presents ? steady_period_ns : late_period_ns,
                          fw_min_i64(late_ns / LOOKS_PER_LATENESS, idle_period_ns));
    return one->was_blocked && !presents ? idle_period_ns : steady_period_ns;
}

void fw_watch_blocked_threads(struct fw_roster *roster, int64_t now_ns)
{
    /* With many threads, each waits longer for its turn. */
    static uint32_t first;
    uint32_t start = first, looks = 0, image = 0;
    int64_t late_at_ns = 0;
    for (uint32_t i = 0; i < roster->slots_used; i++) {
        uint32_t index = (start + i) % roster->slots_used;
        struct fw_roster_thread *thread = &roster->threads[index];
        const struct fw_slot *slot = &roster->shared->slots[index];
        struct watched *one = &watched[index];
        follow(one, thread);
        int64_t since_ns = now_ns - thread->looked_ns;
        thread->looked_ns = now_ns;
        if (!one->thread || slot->driver || since_ns > idle_period_ns || is_in_wait(slot))
            continue;
        one->owed_ns += since_ns;
        if (image != thread->image)
            late_at_ns = fw_roster_frame_late_ns(roster, image = thread->image);
        int64_t late_ns = late_at_ns ? now_ns - late_at_ns : -1;
        bool presents = slot->frame_late_ns != 0;
        if (one->owed_ns < period_of(one, presents, late_ns) ||
            (looks >= LOOKS_PER_TICK && !presents))
            continue;
        /* Most of that time it was still blocked, whatever it does now. */
        if (one->was_blocked && !presents)
            one->owed_ns = fw_min_i64(one->owed_ns, steady_period_ns);
        look(roster, index, presents || late_ns >= 0);
        first = ++looks <= LOOKS_PER_TICK ? index + 1 : first;
    }
}
