/* thread_start.c: attaches each new thread before its own code runs. */
#include <pthread.h>
#include <threads.h>

#include "probe/libc/libc.h"

enum {
    /* Threads made but not yet running. Any more attach at their first wrapped call. */
    LAUNCH_LIMIT = 1024,
};

/* Not from malloc: allocators start threads too. */
static struct launch {
    _Atomic bool taken;
    void *argument;
    struct fw_thread_birth birth;
} launches[LAUNCH_LIMIT];

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &size);
        pthread_attr_destroy(&defaults);
    }
    return size;
}

static struct launch *prepare(uintptr_t routine, void *argument, const pthread_attr_t *attributes)
{
    if (!fw_probe_attached())
        return NULL;
    struct fw_thread_state *parent = fw_thread_current();
    for (struct launch *launch = launches; launch < launches + LAUNCH_LIMIT; launch++) {
        if (launch->taken || atomic_exchange(&launch->taken, true))
            continue;
        launch->argument = argument;
        launch->birth = (struct fw_thread_birth){
            .routine = routine,
            .stack_size = stack_size_of(attributes) / FW_STACK_SHARE,
            .in_api = parent && (parent->shown.inside || parent->life.birth.in_api),
            .starter = parent ? parent->life.tid : 0,
            .started_ns = fw_probe_now_ns(),
        };
        return launch;
    }
    return NULL;
}

/* Returns the thread's argument. */
static void *arrive(struct launch *launch, const void *stack_top, uintptr_t *routine)
{
    struct fw_thread_birth birth = launch->birth;
    void *argument = launch->argument;
    launch->taken = false;
    birth.stack_top = (uintptr_t)stack_top;
    *routine = birth.routine;
    /* A sanitizer's start-up code may have made a wrapped call already. */
    struct fw_thread_state *state = fw_state_of(fw_probe_self);
    if (state)
        state->life.birth = birth;
    else
        fw_thread_attach(&birth);
    return argument;
}

static void *start_posix_thread(void *launch)
{
    uintptr_t routine;
    void *argument = arrive(launch, __builtin_dwarf_cfa(), &routine);
    return ((void *(*)(void *))routine)(argument);
}

static int start_c11_thread(void *launch)
{
    uintptr_t routine;
    void *argument = arrive(launch, __builtin_dwarf_cfa(), &routine);
    return ((thrd_start_t)routine)(argument);
}

FW_PROBE_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                   void *(*routine)(void *), void *argument)
{
    struct launch *launch = prepare((uintptr_t)routine, argument, attributes);
    if (!launch)
        return FW_REAL(pthread_create)(thread, attributes, routine, argument);
    int result = FW_REAL(pthread_create)(thread, attributes, start_posix_thread, launch);
    if (result != 0)
        launch->taken = false;
    return result;
}

FW_PROBE_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct launch *launch = prepare((uintptr_t)routine, argument, NULL);
    if (!launch)
        return FW_REAL(thrd_create)(thread, routine, argument);
    int result = FW_REAL(thrd_create)(thread, start_c11_thread, launch);
    if (result != thrd_success)
        launch->taken = false;
    return result;
}
