/* handles.h: who ended a wait on Windows' handles, both there and under Wine. */
#ifndef FW_PROBE_LIBC_HANDLES_H
#define FW_PROBE_LIBC_HANDLES_H

#include "probe/libc/libc.h"

/* What stands for it as something to wait on. No address has that bit. */
static inline uintptr_t fw_object_of_handle(uintptr_t handle)
{
    return (uintptr_t)1 << (8 * sizeof handle - 2) | (uint32_t)handle;
}

/* The same for the thread that a handle is of, or 0. It may take a system call. */
typedef uintptr_t fw_thread_behind(uintptr_t handle);

void fw_note_thread_end(uintptr_t thread);
/* For a wait that has no waker so far. */
void fw_link_to_ended_thread(struct fw_libc_call *call, uintptr_t handle, fw_thread_behind *ask);
/* Whether a wait that has ended was so long, with no waker, that it is worth asking the system. */
bool fw_may_be_for_process(const struct fw_libc_call *call, uintptr_t handle);
/* Of a wait for all of these: to the last that came. */
void fw_link_to_last_handle(struct fw_libc_call *call, const uintptr_t *handles, uint32_t count,
                            fw_thread_behind *ask);

#endif
