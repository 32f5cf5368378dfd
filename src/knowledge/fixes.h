/* fixes.h: what usually cures a cost, by what happened. All the texts are static. */
#ifndef FW_KNOWLEDGE_FIXES_H
#define FW_KNOWLEDGE_FIXES_H

#include <stdbool.h>
#include <stddef.h>

/* What the time went to, as far as a fix depends on it. */
enum fw_trouble {
    FW_TROUBLE_WORK = 1 << 0,
    FW_TROUBLE_MEMORY = 1 << 1,
    FW_TROUBLE_FAULTS = 1 << 2,
    FW_TROUBLE_DISK_FAULTS = 1 << 3,
    FW_TROUBLE_FILE = 1 << 4,
    FW_TROUBLE_DEVICE = 1 << 5,
    FW_TROUBLE_PIPE = 1 << 6,
    FW_TROUBLE_TERMINAL = 1 << 7,
    FW_TROUBLE_CHILD = 1 << 8,
    FW_TROUBLE_WINDOW_SYSTEM = 1 << 9,
    FW_TROUBLE_NETWORK = 1 << 10,
    FW_TROUBLE_PROCESS = 1 << 11,
    FW_TROUBLE_SLEEP = 1 << 12,
    FW_TROUBLE_LOCK = 1 << 13,
    FW_TROUBLE_CALL = 1 << 14, /* A graphics call, whose kind says the rest. */
    FW_TROUBLE_EVENTS = 1 << 15,
};

/* `names` are the call and the library's functions and files beneath the user's line. A library
 * that blocks for its own reasons is judged by those, and not by the system call at the bottom.
 * NULL if they tell nothing. */
const char *fw_telling_fix(enum fw_trouble trouble, const char *const *names, size_t count);
/* A library's own lock, which sleeps in a bare futex. */
bool fw_names_a_lock(const char *function);
/* By a call's kind, or a known zone's name, which may be NULL. NULL if there is no usual answer. */
const char *fw_call_fix(const char *name, unsigned kind);
/* For a wait for the GPU in every frame. `waits_for` may be NULL. */
const char *fw_sync_fix(const char *call, const char *waits_for, bool polls, bool software_gpu);

/* Fixes that depend on how the cost reached the frame. */
enum fw_situation {
    FW_FIX_WORK,
    FW_FIX_LASTING_WORK,
    FW_FIX_SMALL_TRANSFERS,
    FW_FIX_EARLIER_FREE,
    FW_FIX_AWAITED_WORK,
    FW_FIX_HELD_LOCK,
    FW_FIX_MANY_CALLS,
    FW_FIX_STARTUP,
    FW_FIX_STARTUP_COMPILE,
    FW_FIX_GROWTH,
    FW_FIX_WARM_UP,
    FW_FIX_DRIVER_THREAD,
    FW_FIX_GPU_WORK,
    FW_FIX_FIND_PASS,
    FW_FIX_FIND_CALL,
    FW_FIX_LATE_DISPLAY,
    FW_FIX_NO_GPU_TIMES,
    FW_FIX_OWN_CROWD,
    FW_FIX_OTHER_CROWD,
    FW_FIX_WORKER_CROWD,
    FW_FIX_SENSORS,
    FW_FIX_TIGHT_FRAME,
    FW_FIX_DEADLOCK,
    FW_FIX_UNEVEN_WORK,
    FW_FIX_GENERATED_FRAMES,
    FW_FIX_CLOCKS,
    FW_FIX_COMPOSED,
    FW_FIX_SPINNING_DRIVER,
};

const char *fw_fix_for(enum fw_situation situation);

#endif
