/* calls.c: stands in Wine's table of system calls, above whichever way it has of waiting. There a
 * wait and the call that ends it name the same handle. */
#include "probe/libc/handles.h"
#include "probe/libc/time_limits.h"
#include "probe/runtimes/wine/wine.h"

#ifdef __x86_64__

enum {
    TIMED_OUT = 0x102,
    MOST_HANDLES = 64,
    TIMERS = 64,
    LEAST_CALLS_IN_TABLE = 100,
    NS_PER_TICK = 100,
};
/* No address or handle has this bit. */
static const uintptr_t thread_mark = (uintptr_t)1 << 61;

/* CALL(name, the function below that watches it) */
#define CALLS(CALL)                                     \
    CALL(NtWaitForMultipleObjects, wait_for_several)    \
    CALL(NtWaitForSingleObject, wait_for_one)           \
    CALL(NtSignalAndWaitForSingleObject, wake_and_wait) \
    CALL(NtRemoveIoCompletion, wait_for_packet)         \
    CALL(NtRemoveIoCompletionEx, wait_for_packet)       \
    CALL(NtDelayExecution, delay)                       \
    CALL(NtSetEvent, wake)                              \
    CALL(NtPulseEvent, wake)                            \
    CALL(NtReleaseSemaphore, wake)                      \
    CALL(NtReleaseMutant, wake)                         \
    CALL(NtSetIoCompletion, wake)                       \
    CALL(NtSetTimer, set_timer)                         \
    CALL(NtClose, close_handle)                         \
    CALL(NtTerminateThread, end_thread)

#define WORDS \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g
typedef uint32_t unix_function(WORDS);
typedef __attribute__((ms_abi)) uint32_t windows_function(WORDS);

struct call {
    uintptr_t real, words[7];
    struct fw_probe_caller caller;
};

/* Until Wine 8.11 its Unix half had Windows' calling convention. */
static bool windows_convention;
static uintptr_t query_thread, query_process;
static _Atomic uintptr_t timers[TIMERS];

/* Apart, as GCC would merge the two calls. */
static __attribute__((noinline)) uint32_t make_as_windows(uintptr_t real, const uintptr_t *w)
{
    return ((windows_function *)real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
}

static uint32_t make(const struct call *call)
{
    const uintptr_t *w = call->words;
    return windows_convention
               ? make_as_windows(call->real, w)
               : ((unix_function *)call->real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
}

static _Atomic uintptr_t *timer_slot(uintptr_t handle)
{
    return &timers[handle / 4 % TIMERS];
}

/* Only for a limit that has run out, which shows that it can be read. One above 0 is a date. */
static int64_t due_ns(const struct fw_libc_call *call, uintptr_t limit)
{
    int64_t ticks = limit ? *(const int64_t *)limit : 1;
    return ticks <= 0 && ticks > -INT64_MAX / (2 * (int64_t)NS_PER_TICK)
               ? call->start_ns - ticks * NS_PER_TICK
               : 0;
}

static uintptr_t thread_behind(uintptr_t handle)
{
    struct {
        uintptr_t status, block, process_id, thread_id, affinity, priorities;
    } facts;
    bool is_thread =
        query_thread &&
        !make(&(struct call){query_thread, {handle, 0, (uintptr_t)&facts, sizeof facts}});
    return is_thread ? thread_mark | facts.thread_id : 0;
}

static void note_process(struct fw_libc_call *timed, uintptr_t handle)
{
    uintptr_t facts[6];
    if (query_process && fw_may_be_for_process(timed, handle) &&
        !make(&(struct call){query_process, {handle, 0, (uintptr_t)facts, sizeof facts}}))
        timed->peer.descriptor = FW_FD_PROCESS;
}

static void note_outcome(struct fw_libc_call *timed, uint32_t status, uintptr_t limit)
{
    if (status != TIMED_OUT)
        return;
    timed->flags |= FW_PROBE_TIMED_OUT;
    timed->link.time_ns = due_ns(timed, limit);
}

static uint32_t wait_on(const struct call *call, enum fw_libc_index index, uintptr_t handle,
                        uintptr_t limit)
{
    struct fw_libc_wait wait;
    fw_wait_begin(&wait, index, fw_object_of_handle(handle), call->caller);
    wait.call.only_sleeps = *timer_slot(handle) == handle;
    uint32_t status = make(call);
    if (!status) {
        fw_link_to_ended_thread(&wait.call, handle, thread_behind);
        note_process(&wait.call, handle);
    }
    note_outcome(&wait.call, status, limit);
    fw_wait_end(&wait, !status);
    return status;
}

static uint32_t wait_for_one(const struct call *call)
{
    return wait_on(call, FW_LIBC_INDEX_WaitForSingleObject, call->words[0], call->words[2]);
}

static uint32_t wake_and_wait(const struct call *call)
{
    fw_note_wake(fw_object_of_handle(call->words[0]));
    return wait_on(call, FW_LIBC_INDEX_SignalObjectAndWait, call->words[1], call->words[3]);
}

static uint32_t wait_for_packet(const struct call *call)
{
    return wait_on(call, FW_LIBC_INDEX_GetQueuedCompletionStatus, call->words[0], call->words[4]);
}

/* The one that ended it; or of a wait for all, the last to come. */
static void link_to_last_of(struct fw_libc_call *timed, const uintptr_t *handles, uint32_t count)
{
    fw_link_to_last_handle(timed, handles, count, thread_behind);
    timed->only_sleeps = count == 1 && *timer_slot(handles[0]) == handles[0];
    if (count == 1)
        note_process(timed, handles[0]);
}

static uint32_t wait_as(const struct call *call, enum fw_libc_index index)
{
    uint32_t count = (uint32_t)call->words[0];
    struct fw_libc_call timed;
    fw_libc_begin(&timed, index, call->caller);
    uint32_t status = make(call);
    /* Wine has just read the handles. The status is the first's place, or 0 in a wait for all. */
    bool for_any = (uint8_t)call->words[2];
    if (timed.state && status < count && count <= MOST_HANDLES)
        link_to_last_of(&timed, (const uintptr_t *)call->words[1] + status, for_any ? 1 : count);
    note_outcome(&timed, status, call->words[4]);
    fw_libc_end(&timed);
    return status;
}

static uint32_t wait_for_several(const struct call *call)
{
    return wait_as(call, (uint32_t)call->words[0] == 1 ? FW_LIBC_INDEX_WaitForSingleObject
                                                       : FW_LIBC_INDEX_WaitForMultipleObjects);
}

static uint32_t wait_for_message(const struct call *call)
{
    return wait_as(call, FW_LIBC_INDEX_MsgWait);
}

static uint32_t delay(const struct call *call)
{
    struct fw_libc_call timed;
    fw_libc_begin(&timed, FW_LIBC_INDEX_Sleep, call->caller);
    uint32_t status = make(call);
    timed.link.time_ns = !status || status == TIMED_OUT ? due_ns(&timed, call->words[1]) : 0;
    fw_libc_end(&timed);
    return status;
}

static uint32_t wake(const struct call *call)
{
    fw_note_wake(fw_object_of_handle(call->words[0]));
    return make(call);
}

static uint32_t set_timer(const struct call *call)
{
    *timer_slot(call->words[0]) = call->words[0];
    return make(call);
}

static uint32_t close_handle(const struct call *call)
{
    uintptr_t handle = call->words[0];
    atomic_compare_exchange_strong(timer_slot(handle), &handle, 0);
    return make(call);
}

static uint32_t end_thread(const struct call *call)
{
    static const uintptr_t own_thread = (uintptr_t)-2;
    const struct fw_thread_state *state = fw_thread_current();
    if (state && call->words[0] == own_thread)
        fw_note_thread_end(thread_mark | fw_wine_thread_id(state->life.tid));
    return make(call);
}

#define HOOKS(name, watch)                                                           \
    static uintptr_t real_##name;                                                    \
    static uint32_t unix_##name(WORDS)                                               \
    {                                                                                \
        return watch(&(struct call){real_##name, {a, b, c, d, e, f, g}, FW_CALLER}); \
    }                                                                                \
    static __attribute__((ms_abi)) uint32_t windows_##name(WORDS)                    \
    {                                                                                \
        return watch(&(struct call){real_##name, {a, b, c, d, e, f, g}, FW_CALLER}); \
    }
CALLS(HOOKS)
HOOKS(message_wait, wait_for_message)

/* The clock is written to the first argument, which each convention has in another register. The
 * last four words are the room that a Windows function may use above its return address. */
static bool learn_convention(uintptr_t read_clock)
{
    typedef uint32_t either(void *unix_first, void *unix_second, void *windows_second,
                            void *windows_first, long, long, long, long, long, long);
    int64_t as_unix = -1, as_windows = -1;
    ((either *)read_clock)(&as_unix, NULL, NULL, &as_windows, 0, 0, 0, 0, 0, 0);
    windows_convention = as_windows != -1;
    return windows_convention != (as_unix != -1);
}

static uintptr_t *first_word(struct fw_loaded_part part)
{
    return (uintptr_t *)((part.start + 7) & ~(uintptr_t)7);
}

/* A long row of addresses of its own code, with that function's among them. */
static struct fw_loaded_part find_table(const struct fw_loaded *ntdll, uintptr_t function)
{
    struct fw_loaded_part data;
    for (size_t part = 0; (data = fw_loaded_data(ntdll, part)).size; part++) {
        const uintptr_t *first = first_word(data);
        bool holds = false;
        for (const uintptr_t *at = first; (uintptr_t)(at + 1) <= data.start + data.size; at++) {
            holds |= *at == function;
            if (*at - fw_wine_code.start < fw_wine_code.size)
                continue;
            if (holds && at - first >= LEAST_CALLS_IN_TABLE)
                return (struct fw_loaded_part){(uintptr_t)first, (size_t)(at - first) * sizeof *at};
            first = at + 1;
            holds = false;
        }
    }
    return (struct fw_loaded_part){0};
}

static bool hook(const struct fw_loaded *module, struct fw_loaded_part table, uintptr_t real,
                 uintptr_t for_windows, uintptr_t for_unix)
{
    for (uintptr_t *at = first_word(table); real && (uintptr_t)(at + 1) <= table.start + table.size;
         at++) {
        if (*at == real)
            return fw_loaded_replace(module, at, windows_convention ? for_windows : for_unix);
    }
    return false;
}
#define HOOK(module, table, name) \
    hook(module, table, real_##name, (uintptr_t)windows_##name, (uintptr_t)unix_##name)

bool fw_wine_watch_calls(const struct fw_loaded *ntdll)
{
    uintptr_t read_clock = fw_loaded_symbol(ntdll, "NtQueryPerformanceCounter");
    uintptr_t wait = fw_loaded_symbol(ntdll, "NtWaitForMultipleObjects");
    struct fw_loaded_part table = wait ? find_table(ntdll, wait) : (struct fw_loaded_part){0};
    if (!table.size || !read_clock || !learn_convention(read_clock))
        return false;
    query_thread = fw_loaded_symbol(ntdll, "NtQueryInformationThread");
    query_process = fw_loaded_symbol(ntdll, "NtQueryInformationProcess");
    bool any = false;
#define INSTALL(name, watch)                      \
    real_##name = fw_loaded_symbol(ntdll, #name); \
    any |= HOOK(ntdll, table, name);
    CALLS(INSTALL)
    real_message_wait = wait;
    return any;
}

void fw_wine_watch_messages(const struct fw_loaded *module)
{
    struct fw_loaded_part data;
    if (!real_message_wait || !fw_loaded_imports(module, "KeUserModeCallback"))
        return;
    for (size_t part = 0; (data = fw_loaded_data(module, part)).size; part++)
        HOOK(module, data, message_wait);
}
#endif
