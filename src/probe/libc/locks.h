/* locks.h: the release of a mutex, by an unlock or by a wait on a condition. */
#ifndef FW_PROBE_LIBC_LOCKS_H
#define FW_PROBE_LIBC_LOCKS_H

#include <pthread.h>

#include "probe/libc/libc.h"

static inline void fw_mutex_releasing(pthread_mutex_t *mutex)
{
    /* In the C library's layout, 1 is a plain mutex that nobody waits for. */
    if (FW_UNLIKELY(__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 1))
        fw_wake((uintptr_t)mutex);
}

#endif
