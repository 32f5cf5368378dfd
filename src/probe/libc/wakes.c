/* wakes.c: finds out which thread ended a wait. Wakers leave a note under the object's address,
 * and only while somebody waits there, so an uncontended wake costs one load. */
#include "probe/libc/libc.h"

enum {
    NOTE_BITS = 12,
#ifdef _WIN32
    TID_BITS = 26,
#else
    TID_BITS = 22, /* The kernel's limit. */
#endif
};

/* A wake is the low bits of the time in microseconds, then the thread, stored at once. */
static struct note {
    _Alignas(32) _Atomic uint64_t first_wake;
    _Atomic uint64_t last_wake;
    _Atomic uintptr_t object;
    _Atomic uint32_t waiters;
    _Atomic uint32_t awaited; /* The low bits of the first waiter's object. */
} notes[1 << NOTE_BITS];

static struct note *note_of(uintptr_t object)
{
    return &notes[object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - NOTE_BITS)];
}

uint64_t fw_wake_stamp(const struct fw_thread_state *state, int64_t time_ns)
{
    return (uint64_t)(time_ns / 1000) << TID_BITS | (uint32_t)state->life.tid;
}

void fw_wake(uintptr_t object)
{
    if (atomic_load_explicit(&note_of(object)->waiters, memory_order_relaxed))
        fw_note_wake(object);
}

/* Objects share notes, and a waiter looks only once it is back on a core. */
static bool is_unread(const struct note *note, uintptr_t noted)
{
    return atomic_load_explicit(&note->waiters, memory_order_relaxed) == 1 &&
           atomic_load_explicit(&note->awaited, memory_order_relaxed) == (uint32_t)noted &&
           atomic_load_explicit(&note->first_wake, memory_order_relaxed);
}

void fw_note_wake(uintptr_t object)
{
    struct note *note = note_of(object);
    struct fw_thread_state *state = fw_thread_current();
    uintptr_t noted = atomic_load_explicit(&note->object, memory_order_relaxed);
    if (!state || (noted != object && is_unread(note, noted)))
        return;
    uint64_t wake = fw_wake_stamp(state, fw_probe_now_ns());
    if (noted != object || !atomic_load_explicit(&note->first_wake, memory_order_relaxed))
        atomic_store_explicit(&note->first_wake, wake, memory_order_relaxed);
    atomic_store_explicit(&note->object, object, memory_order_relaxed);
    atomic_store_explicit(&note->last_wake, wake, memory_order_release);
}

void fw_wait_begin(struct fw_libc_wait *wait, enum fw_libc_index index, uintptr_t object,
                   struct fw_probe_caller caller)
{
    fw_libc_begin(&wait->call, index, caller);
    wait->object = object;
    if (!wait->call.state)
        return;
    wait->call.link.object = wait->call.state->life.awaited = object;
    wait->call.link.tid = fw_script_holder(wait->call.state, object);
    struct note *note = note_of(object);
    wait->alone = false;
    if (!wait->call.open)
        return;
    wait->alone = atomic_fetch_add_explicit(&note->waiters, 1, memory_order_relaxed) == 0;
    wait->call.open->waiters = &note->waiters;
    if (!wait->alone)
        return;
    atomic_store_explicit(&note->first_wake, 0, memory_order_relaxed);
    atomic_store_explicit(&note->awaited, (uint32_t)object, memory_order_relaxed);
}

void fw_link_to_stamp(struct fw_libc_call *call, uint64_t stamp)
{
    uint64_t start = (uint64_t)(call->start_ns / 1000) << TID_BITS;
    int64_t after_start_us = (int64_t)(stamp - start) >> TID_BITS;
    int32_t tid = (int32_t)(stamp & ((1 << TID_BITS) - 1));
    if (!stamp || after_start_us < 0 || tid == call->state->life.tid)
        return;
    call->link.tid = tid;
    call->link.time_ns = (call->start_ns / 1000 + after_start_us) * 1000;
    if (call->link.time_ns < call->start_ns)
        call->link.time_ns = call->start_ns;
}

static void link_to_waker(struct fw_libc_call *call, uintptr_t object, bool alone)
{
    const struct note *note = note_of(object);
    uint64_t wake =
        atomic_load_explicit(alone ? &note->first_wake : &note->last_wake, memory_order_acquire);
    if (atomic_load_explicit(&note->object, memory_order_relaxed) == object)
        fw_link_to_stamp(call, wake);
}

void fw_link_to_last_waker(struct fw_libc_call *call, uintptr_t object)
{
    call->link.object = object;
    link_to_waker(call, object, false);
}

void fw_wait_end(struct fw_libc_wait *wait, bool woken)
{
    if (!wait->call.state)
        return;
    struct note *note = note_of(wait->object);
    bool alone = atomic_load_explicit(&note->waiters, memory_order_relaxed) == 1;
    if (woken)
        link_to_waker(&wait->call, wait->object, alone && wait->alone);
    fw_libc_end(&wait->call);
    wait->call.state->life.awaited = 0;
}
