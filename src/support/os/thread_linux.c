#include "support/os/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/base/memory.h"

struct fw_os_thread {
    pthread_t id;
    void (*run)(void *context);
    void *context;
};

static void *enter(void *argument)
{
    struct fw_os_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

struct fw_os_thread *fw_os_thread_start(void (*run)(void *context), void *context)
{
    struct fw_os_thread *thread = fw_alloc(1, sizeof *thread);
    thread->run = run;
    thread->context = context;
    if (pthread_create(&thread->id, NULL, enter, thread) == 0)
        return thread;
    free(thread);
    return NULL;
}

void fw_os_thread_join(struct fw_os_thread *thread)
{
    pthread_join(thread->id, NULL);
    free(thread);
}

struct fw_mutex {
    pthread_mutex_t lock;
};

struct fw_mutex *fw_mutex_new(void)
{
    struct fw_mutex *mutex = fw_alloc(1, sizeof *mutex);
    pthread_mutex_init(&mutex->lock, NULL);
    return mutex;
}

void fw_mutex_free(struct fw_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->lock);
    free(mutex);
}

void fw_mutex_lock(struct fw_mutex *mutex)
{
    pthread_mutex_lock(&mutex->lock);
}

bool fw_mutex_try_lock(struct fw_mutex *mutex)
{
    return pthread_mutex_trylock(&mutex->lock) == 0;
}

void fw_mutex_unlock(struct fw_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->lock);
}

int fw_core_count(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? count : 1;
}
