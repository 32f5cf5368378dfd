#include "probe/libc/handles.h"

static _Atomic int64_t last_thread_end_ns;

void fw_note_thread_end(uintptr_t thread)
{
    fw_note_wake(thread);
    last_thread_end_ns = fw_probe_now_ns();
}

/* Asking is slow, so a thread must have ended meanwhile. */
void fw_link_to_ended_thread(struct fw_libc_call *call, uintptr_t handle, fw_thread_behind *ask)
{
    uintptr_t thread =
        call->state && !call->link.tid && last_thread_end_ns >= call->start_ns ? ask(handle) : 0;
    if (thread)
        fw_link_to_last_waker(call, thread);
}

bool fw_may_be_for_process(const struct fw_libc_call *call, uintptr_t handle)
{
    const int64_t shortest_life_ns = 4000000;
    if (!call->state || call->link.tid || call->only_sleeps ||
        fw_probe_now_ns() - call->start_ns < shortest_life_ns)
        return false;
    struct fw_libc_call trial = *call;
    fw_link_to_last_waker(&trial, fw_object_of_handle(handle));
    return !trial.link.tid;
}

void fw_link_to_last_handle(struct fw_libc_call *call, const uintptr_t *handles, uint32_t count,
                            fw_thread_behind *ask)
{
    struct fw_probe_link last = {0};
    for (uint32_t i = 0; i < count; i++) {
        call->link = (struct fw_probe_link){0};
        fw_link_to_last_waker(call, fw_object_of_handle(handles[i]));
        fw_link_to_ended_thread(call, handles[i], ask);
        last = call->link.time_ns >= last.time_ns ? call->link : last;
    }
    call->link = last;
}
