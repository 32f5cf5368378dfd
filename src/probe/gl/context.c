/* The table takes no lock and frees nothing, so that no fork or mistake of the program's can make
 * it hang or touch freed memory. A destroyed context's memory goes to the next one. */
#include "probe/gl/context.h"

#ifndef _WIN32
#include <pthread.h>
#endif
#include <stdlib.h>
#include <string.h>

enum {
    /* Calls on further contexts are still counted and timed, but nothing is tracked. */
    MOST_CONTEXTS = 256,
    EXISTS = 1,
    CURRENT = 2,
};

static struct entry {
    _Atomic uint32_t state; /* 0 if free. */
    _Atomic uintptr_t handle;
    struct fw_gl_context *context;
    uint32_t number;
} entries[MOST_CONTEXTS];

static _Atomic uint32_t groups;

static struct entry *find(uintptr_t handle)
{
    for (int i = 0; handle && i < MOST_CONTEXTS; i++)
        if (entries[i].handle == handle)
            return &entries[i];
    return NULL;
}

static struct entry *claim(void)
{
    for (int i = 0; i < MOST_CONTEXTS; i++) {
        uint32_t free_state = 0;
        if (atomic_compare_exchange_strong(&entries[i].state, &free_state, EXISTS))
            return &entries[i];
    }
    return NULL;
}

void fw_gl_context_add(uintptr_t handle, uintptr_t shared, uintptr_t display)
{
    /* Closing a display destroys its contexts unseen, and their handles come back. */
    fw_gl_context_remove(handle);
    struct entry *entry = claim();
    if (!entry)
        return;
    if (entry->context) {
        free(entry->context->inspection);
        memset(entry->context, 0, sizeof *entry->context);
    } else {
        entry->context = calloc(1, sizeof *entry->context);
    }
    if (!entry->context) {
        entry->state = 0;
        return;
    }
    struct fw_gl_context *context = entry->context;
    const struct entry *partner = find(shared);
    context->group = partner ? partner->context->group : ++groups;
    context->handle = handle;
    context->display = display;
    context->interval = 1;
    context->last_work = &context->other_work;
    entry->handle = handle;
}

static void close_surfaces(const struct fw_gl_context *context)
{
    for (uint32_t i = 0; i < context->surface_count && i < FW_GL_SURFACES; i++)
        fw_probe_surface_left(context->surfaces[i]);
}

void fw_gl_context_close_surfaces_of(uintptr_t display)
{
    for (int i = 0; i < MOST_CONTEXTS; i++)
        if (entries[i].handle && entries[i].context->display == display)
            close_surfaces(entries[i].context);
}

uint32_t fw_gl_context_number(const struct fw_gl_context *context)
{
    static _Atomic uint32_t numbers;
    struct entry *entry = entries;
    while (entry->context != context)
        entry++;
    if (!entry->number)
        entry->number = ++numbers;
    return entry->number;
}

void fw_gl_context_remove(uintptr_t handle)
{
    struct entry *entry = find(handle);
    if (!entry)
        return;
    close_surfaces(entry->context);
    entry->handle = 0;
    entry->state &= ~(uint32_t)EXISTS;
}

struct fw_gl_context *fw_gl_context_find(uintptr_t handle)
{
    const struct entry *entry = find(handle);
    return entry ? entry->context : NULL;
}

#ifndef _WIN32
static pthread_key_t held_key;
static bool has_key;

static void release_entry(void *entry)
{
    ((struct entry *)entry)->state &= ~(uint32_t)CURRENT;
}

static void release_at_thread_exit(void *entry)
{
    fw_gl_thread.context = NULL;
    release_entry(entry);
}

static void create_key(void)
{
    has_key = pthread_key_create(&held_key, release_at_thread_exit) == 0;
}

struct fw_gl_context *fw_gl_context_acquire(uintptr_t handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    struct entry *entry = find(handle);
    uint32_t idle = EXISTS;
    if (!has_key || !entry ||
        !atomic_compare_exchange_strong(&entry->state, &idle, EXISTS | CURRENT))
        return NULL;
    pthread_setspecific(held_key, entry);
    return entry->context;
}

void fw_gl_context_release(struct fw_gl_context *context)
{
    void *entry = context ? pthread_getspecific(held_key) : NULL;
    if (!entry)
        return;
    pthread_setspecific(held_key, NULL);
    release_entry(entry);
}
#endif
