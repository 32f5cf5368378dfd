/* locks.c: mutexes and other locks. Each is tried first, and timed only if it is busy. */
#include <errno.h>
#include <pthread.h>
#include <threads.h>

#include "probe/libc/locks.h"

static int32_t mutex_holder(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED);
}

static int32_t rwlock_holder(const pthread_rwlock_t *lock)
{
    return __atomic_load_n(&lock->__data.__cur_writer, __ATOMIC_RELAXED);
}

/* The holder stands in for the waker if the release is not seen. */
/* NOLINTBEGIN(bugprone-macro-parentheses): parameter lists cannot be put in parentheses. */
#define WRAP_LOCK(symbol, parameters, arguments, attempt, busy, lock, holder)       \
    FW_PROBE_EXPORT int symbol parameters                                           \
    {                                                                               \
        int result = FW_REAL(attempt)(lock);                                        \
        if (__builtin_expect(result != (busy), 1))                                  \
            return result;                                                          \
        struct fw_libc_wait wait;                                                   \
        int32_t held_by = (holder);                                                 \
        fw_wait_begin(&wait, FW_LIBC_INDEX_##symbol, (uintptr_t)(lock), FW_CALLER); \
        wait.call.link.tid = held_by;                                               \
        result = FW_REAL(symbol) arguments;                                         \
        fw_wait_end(&wait, result == 0);                                            \
        return result;                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
WRAP_LOCK(pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex),
          pthread_mutex_trylock, EBUSY, mutex, mutex_holder(mutex))
WRAP_LOCK(pthread_mutex_timedlock, (pthread_mutex_t *mutex, const struct timespec *until),
          (mutex, until), pthread_mutex_trylock, EBUSY, mutex, mutex_holder(mutex))
WRAP_LOCK(pthread_mutex_clocklock,
          (pthread_mutex_t *mutex, clockid_t clock, const struct timespec *until),
          (mutex, clock, until), pthread_mutex_trylock, EBUSY, mutex, mutex_holder(mutex))
WRAP_LOCK(mtx_lock, (mtx_t *mutex), (mutex),
          mtx_trylock, thrd_busy, mutex, mutex_holder((pthread_mutex_t *)mutex))
WRAP_LOCK(pthread_rwlock_rdlock, (pthread_rwlock_t *lock), (lock),
          pthread_rwlock_tryrdlock, EBUSY, lock, rwlock_holder(lock))
WRAP_LOCK(pthread_rwlock_wrlock, (pthread_rwlock_t *lock), (lock),
          pthread_rwlock_trywrlock, EBUSY, lock, rwlock_holder(lock))
WRAP_LOCK(pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, const struct timespec *until),
          (lock, until), pthread_rwlock_tryrdlock, EBUSY, lock, rwlock_holder(lock))
WRAP_LOCK(pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, const struct timespec *until),
          (lock, until), pthread_rwlock_trywrlock, EBUSY, lock, rwlock_holder(lock))
WRAP_LOCK(pthread_spin_lock, (pthread_spinlock_t *lock), (lock),
          pthread_spin_trylock, EBUSY, lock, 0)
/* clang-format on */

FW_PROBE_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    fw_mutex_releasing(mutex);
    return FW_REAL(pthread_mutex_unlock)(mutex);
}

FW_PROBE_EXPORT int mtx_unlock(mtx_t *mutex)
{
    fw_mutex_releasing((pthread_mutex_t *)mutex);
    return FW_REAL(mtx_unlock)(mutex);
}

FW_PROBE_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    fw_wake((uintptr_t)lock);
    return FW_REAL(pthread_rwlock_unlock)(lock);
}

FW_PROBE_EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    fw_wake((uintptr_t)lock);
    return FW_REAL(pthread_spin_unlock)(lock);
}
