/* waits.c: waits and sleeps, and the calls that end them. */
#include "probe/libc/handles.h"
#include "probe/windows/hooks.h"
#include "probe/windows/system.h"

#define INDEX(name) FW_LIBC_INDEX_##name
enum {
    KNOWN_HANDLES = 1024,
    NS_PER_MS = 1000 * 1000,
};

static struct known_handle {
    _Atomic uint64_t handle_and_role;
    struct fw_probe_link awaited;
} known[KNOWN_HANDLES];

static struct known_handle *entry_of(uintptr_t handle)
{
    return &known[(uint32_t)handle / 4 % KNOWN_HANDLES];
}

static enum fw_handle_role role_of(uintptr_t handle)
{
    uint64_t held = entry_of(handle)->handle_and_role;
    return (uint32_t)held == (uint32_t)handle ? (enum fw_handle_role)(held >> 32) : FW_HANDLE_PLAIN;
}

void fw_handle_is(HANDLE handle, enum fw_handle_role role, const struct fw_probe_link *awaited)
{
    if (role == FW_HANDLE_PLAIN && role_of((uintptr_t)handle) == FW_HANDLE_PLAIN)
        return;
    struct known_handle *entry = entry_of((uintptr_t)handle);
    entry->awaited = awaited ? *awaited : (struct fw_probe_link){0};
    entry->handle_and_role = (uint64_t)role << 32 | (uint32_t)(uintptr_t)handle;
}

uintptr_t fw_reader_of(HANDLE handle)
{
    return role_of((uintptr_t)handle) == FW_HANDLE_PIPE
               ? entry_of((uintptr_t)handle)->awaited.object
               : 0;
}

static uintptr_t thread_behind(uintptr_t handle)
{
    DWORD tid = GetThreadId((HANDLE)handle);
    return tid ? fw_object_of_thread(tid) : 0;
}

static void note_time_out(struct fw_libc_call *timed, uintptr_t limit_ms)
{
    timed->flags |= FW_PROBE_TIMED_OUT;
    timed->link.time_ns = timed->start_ns + (int64_t)(DWORD)limit_ms * NS_PER_MS;
}

static uintptr_t wait_for_gpu(struct fw_hooked *call, uintptr_t handle, enum fw_handle_role role)
{
    struct fw_probe_call timed;
    call->function = FW_DIRECT3D_FIRST + FW_DIRECT3D_WAIT;
    fw_hooked_begin(call, &timed, role == FW_HANDLE_FENCE ? FW_CALL_GPU_WAIT : FW_CALL_ACQUIRE);
    timed.link = entry_of(handle)->awaited;
    uintptr_t result = fw_forward(call);
    if (role == FW_HANDLE_FENCE && (DWORD)result == WAIT_OBJECT_0)
        fw_handle_is((HANDLE)handle, FW_HANDLE_PLAIN, NULL);
    fw_probe_end(&timed);
    return result;
}

static uintptr_t wait_on_handle(struct fw_hooked *call, uintptr_t handle, uintptr_t limit_ms)
{
    enum fw_handle_role role = role_of(handle);
    if (role == FW_HANDLE_FENCE || role == FW_HANDLE_SWAP_CHAIN)
        return wait_for_gpu(call, handle, role);
    struct fw_libc_wait wait;
    fw_wait_begin(&wait, call->function, fw_object_of_handle(handle), call->caller);
    wait.call.only_sleeps = role == FW_HANDLE_TIMER;
    uintptr_t result = fw_forward(call);
    if ((DWORD)result == WAIT_OBJECT_0)
        fw_link_to_ended_thread(&wait.call, handle, thread_behind);
    else if ((DWORD)result == WAIT_TIMEOUT)
        note_time_out(&wait.call, limit_ms);
    if ((DWORD)result == WAIT_OBJECT_0 && fw_may_be_for_process(&wait.call, handle) &&
        GetProcessId((HANDLE)handle))
        wait.call.peer.descriptor = FW_FD_PROCESS;
    fw_wait_end(&wait, (DWORD)result == WAIT_OBJECT_0);
    return result;
}

static uintptr_t wait_for_one(struct fw_hooked *call)
{
    return wait_on_handle(call, call->arguments[0], call->arguments[1]);
}

static uintptr_t wake_and_wait(struct fw_hooked *call)
{
    fw_note_wake(fw_object_of_handle(call->arguments[0]));
    return wait_on_handle(call, call->arguments[1], call->arguments[2]);
}

/* The one that ended it; or of a wait for all, the last to come. */
static void link_to_last_of(struct fw_libc_call *timed, const uintptr_t *handles, uint32_t count)
{
    uint32_t fences = 0;
    for (uint32_t i = 0; i < count; i++)
        fences += role_of(handles[i]) >= FW_HANDLE_FENCE;
    fw_link_to_last_handle(timed, handles, count, thread_behind);
    timed->flags |= fences == count ? FW_PROBE_GPU_WAIT : 0;
    timed->only_sleeps = count == 1 && role_of(handles[0]) == FW_HANDLE_TIMER;
}

static uintptr_t wait_for_some(struct fw_hooked *call, bool for_all, uintptr_t limit_ms)
{
    uint32_t count = (uint32_t)call->arguments[0];
    const uintptr_t *given = (const uintptr_t *)call->arguments[1];
    struct fw_libc_call timed;
    fw_libc_begin(&timed, call->function, call->caller);
    uintptr_t result = fw_forward(call);
    /* Windows has just read the handles. The result is the place of the first that was ready. */
    DWORD first = (DWORD)result;
    if (timed.state && first < count && count <= MAXIMUM_WAIT_OBJECTS)
        link_to_last_of(&timed, for_all ? given : given + first, for_all ? count : 1);
    else if (first == WAIT_TIMEOUT)
        note_time_out(&timed, limit_ms);
    else if (first == count)
        timed.peer.descriptor = FW_FD_WINDOW_SYSTEM;
    fw_libc_end(&timed);
    return result;
}

static uintptr_t wait_for_several(struct fw_hooked *call)
{
    return wait_for_some(call, (BOOL)call->arguments[2], call->arguments[3]);
}

static uintptr_t wait_for_several_by_flags(struct fw_hooked *call)
{
    return wait_for_some(call, call->arguments[4] & MWMO_WAITALL, call->arguments[2]);
}

static uintptr_t wait_for_message(struct fw_hooked *call)
{
    return fw_forward_using(call, FW_FD_WINDOW_SYSTEM);
}

/* For those that return FALSE when their time runs out. */
static uintptr_t wait_on_object(struct fw_hooked *call, uintptr_t object, uintptr_t limit_ms)
{
    struct fw_libc_wait wait;
    fw_wait_begin(&wait, call->function, object, call->caller);
    uintptr_t result = fw_forward(call);
    if (!(BOOL)result && (call->last_error == ERROR_TIMEOUT || call->last_error == WAIT_TIMEOUT))
        note_time_out(&wait.call, limit_ms);
    fw_wait_end(&wait, (BOOL)result);
    return result;
}

static uintptr_t wait_for_packet(struct fw_hooked *call)
{
    return wait_on_object(call, fw_object_of_handle(call->arguments[0]), call->arguments[4]);
}

static uintptr_t wait_on_address(struct fw_hooked *call)
{
    return wait_on_object(call, call->arguments[0], call->arguments[3]);
}

static uintptr_t wait_on_condition(struct fw_hooked *call)
{
    fw_wake(call->arguments[1]);
    return wait_on_object(call, call->arguments[0], call->arguments[2]);
}

/* The holder stands in for the waker if the release is not seen. */
static uintptr_t wait_for_lock(struct fw_hooked *call, DWORD holder)
{
    struct fw_libc_wait wait;
    fw_wait_begin(&wait, call->function, call->arguments[0], call->caller);
    wait.call.link.tid = (int32_t)holder;
    uintptr_t result = fw_forward(call);
    fw_wait_end(&wait, true);
    return result;
}

/* A lock is timed only if it looks busy. */
static uintptr_t enter_section(struct fw_hooked *call)
{
    DWORD holder = HandleToULong(((volatile CRITICAL_SECTION *)call->arguments[0])->OwningThread);
    return holder && holder != GetCurrentThreadId() ? wait_for_lock(call, holder)
                                                    : fw_forward(call);
}

static uintptr_t acquire_lock(struct fw_hooked *call)
{
    return ((volatile SRWLOCK *)call->arguments[0])->Ptr ? wait_for_lock(call, 0)
                                                         : fw_forward(call);
}

static uintptr_t leave_section(struct fw_hooked *call)
{
    if (((volatile CRITICAL_SECTION *)call->arguments[0])->RecursionCount == 1)
        fw_wake(call->arguments[0]);
    return fw_forward(call);
}

static uintptr_t wake_address(struct fw_hooked *call)
{
    fw_wake(call->arguments[0]);
    return fw_forward(call);
}

static uintptr_t wake_handle(struct fw_hooked *call)
{
    fw_note_wake(fw_object_of_handle(call->arguments[0]));
    return fw_forward(call);
}

static uintptr_t sleep_for(struct fw_hooked *call)
{
    int64_t ms = call->function == INDEX(Sleep) ? (DWORD)call->arguments[0] : 0;
    struct fw_libc_call timed;
    fw_libc_begin(&timed, ms || !call->count ? call->function : INDEX(SleepZero), call->caller);
    uintptr_t result = fw_forward(call);
    timed.link.time_ns = ms ? timed.start_ns + ms * NS_PER_MS : 0;
    fw_libc_end(&timed);
    return result;
}

static uintptr_t set_timer(struct fw_hooked *call)
{
    fw_handle_is((HANDLE)call->arguments[0], FW_HANDLE_TIMER, NULL);
    return fw_forward(call);
}

static uintptr_t close_handle(struct fw_hooked *call)
{
    fw_handle_is((HANDLE)call->arguments[0], FW_HANDLE_PLAIN, NULL);
    return fw_forward(call);
}

bool fw_find_wait_hook(const char *name, struct fw_hook *hook)
{
    static const struct fw_hook hooks[] = {
        {"WaitForSingleObject", wait_for_one, 2, INDEX(WaitForSingleObject)},
        {"WaitForSingleObjectEx", wait_for_one, 3, INDEX(WaitForSingleObject)},
        {"SignalObjectAndWait", wake_and_wait, 4, INDEX(SignalObjectAndWait)},
        {"WaitForMultipleObjects", wait_for_several, 4, INDEX(WaitForMultipleObjects)},
        {"WaitForMultipleObjectsEx", wait_for_several, 5, INDEX(WaitForMultipleObjects)},
        {"MsgWaitForMultipleObjects", wait_for_several, 5, INDEX(MsgWait)},
        {"MsgWaitForMultipleObjectsEx", wait_for_several_by_flags, 5, INDEX(MsgWait)},
        {"GetMessageA", wait_for_message, 4, INDEX(NextMessage)},
        {"GetMessageW", wait_for_message, 4, INDEX(NextMessage)},
        {"WaitMessage", wait_for_message, 0, INDEX(WaitMessage)},
        {"GetQueuedCompletionStatus", wait_for_packet, 5, INDEX(GetQueuedCompletionStatus)},
        {"GetQueuedCompletionStatusEx", wait_for_packet, 6, INDEX(GetQueuedCompletionStatus)},
        {"WaitOnAddress", wait_on_address, 4, INDEX(WaitOnAddress)},
        {"SleepConditionVariableCS", wait_on_condition, 3, INDEX(SleepConditionVariableCS)},
        {"SleepConditionVariableSRW", wait_on_condition, 4, INDEX(SleepConditionVariableSRW)},
        {"EnterCriticalSection", enter_section, 1, INDEX(EnterCriticalSection)},
        {"AcquireSRWLockExclusive", acquire_lock, 1, INDEX(AcquireSRWLockExclusive)},
        {"AcquireSRWLockShared", acquire_lock, 1, INDEX(AcquireSRWLockShared)},
        {"Sleep", sleep_for, 1, INDEX(Sleep)},
        {"SleepEx", sleep_for, 2, INDEX(Sleep)},
        {"SwitchToThread", sleep_for, 0, INDEX(sched_yield)},
        {"LeaveCriticalSection", leave_section, 1},
        {"ReleaseSRWLockExclusive", wake_address, 1},
        {"ReleaseSRWLockShared", wake_address, 1},
        {"WakeConditionVariable", wake_address, 1},
        {"WakeAllConditionVariable", wake_address, 1},
        {"WakeByAddressSingle", wake_address, 1},
        {"WakeByAddressAll", wake_address, 1},
        {"SetEvent", wake_handle, 1},
        {"PulseEvent", wake_handle, 1},
        {"ReleaseMutex", wake_handle, 1},
        {"ReleaseSemaphore", wake_handle, 3},
        {"PostQueuedCompletionStatus", wake_handle, 4},
        {"SetWaitableTimer", set_timer, 6},
        {"SetWaitableTimerEx", set_timer, 7},
        {"CloseHandle", close_handle, 1},
    };
    return fw_find_among(hooks, ARRAYSIZE(hooks), name, hook);
}
