#include "support/os/thread.h"

#include <process.h>
#include <stdlib.h>

#include "support/base/memory.h"
#include "support/os/wide_windows.h"

struct fw_os_thread {
    HANDLE handle;
    void (*run)(void *context);
    void *context;
};

static unsigned __stdcall enter(void *argument)
{
    struct fw_os_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

struct fw_os_thread *fw_os_thread_start(void (*run)(void *context), void *context)
{
    struct fw_os_thread *thread = fw_alloc(1, sizeof *thread);
    thread->run = run;
    thread->context = context;
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter, thread, 0, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void fw_os_thread_join(struct fw_os_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

struct fw_mutex {
    SRWLOCK lock;
};

struct fw_mutex *fw_mutex_new(void)
{
    struct fw_mutex *mutex = fw_alloc(1, sizeof *mutex);
    InitializeSRWLock(&mutex->lock);
    return mutex;
}

void fw_mutex_free(struct fw_mutex *mutex)
{
    free(mutex);
}

void fw_mutex_lock(struct fw_mutex *mutex)
{
    AcquireSRWLockExclusive(&mutex->lock);
}

bool fw_mutex_try_lock(struct fw_mutex *mutex)
{
    return TryAcquireSRWLockExclusive(&mutex->lock);
}

void fw_mutex_unlock(struct fw_mutex *mutex)
{
    ReleaseSRWLockExclusive(&mutex->lock);
}

int fw_core_count(void)
{
    DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count > 0 ? (int)count : 1;
}
