/* context.h: what the probe knows about one OpenGL context. Only the thread on which it is current
 * touches it. */
#ifndef FW_PROBE_GL_CONTEXT_H
#define FW_PROBE_GL_CONTEXT_H

#include "probe/gl/call.h"
#include "probe/gl/driver.h"

#pragma GCC visibility push(hidden)

enum {
    FW_GL_BUFFER_TARGETS = 32,
    FW_GL_BUFFER_INDICES = 16,
    FW_GL_TEXTURE_UNITS = 32,
    FW_GL_DRAW_SITES = 64,
    FW_GL_QUERY_TARGETS = 8,
    FW_GL_STALLING_SITES = 8,
    FW_GL_SURFACES = 4,
    FW_GL_VARIANT_BITS = 1 << 18,
};

/* A bind of this name is never redundant. */
#define FW_GL_UNKNOWN UINT32_MAX

enum fw_gl_indexed_target {
    FW_GL_UNIFORMS,
    FW_GL_STORAGE,
    FW_GL_FEEDBACK,
    FW_GL_ATOMICS,
    FW_GL_INDEXED_TARGETS,
};

struct fw_gl_binding {
    GLuint name;
    uint32_t detail; /* A texture's target; a hash of a buffer's range. */
    uint32_t works;  /* The context's count when it was bound. */
};

struct fw_gl_bindings {
    GLuint program, pipeline, draw_framebuffer, read_framebuffer;
    uint32_t unit;
    struct fw_gl_binding vertex_array;
    GLuint buffers[FW_GL_BUFFER_TARGETS];
    GLuint samplers[FW_GL_TEXTURE_UNITS];
    struct fw_gl_binding textures[FW_GL_TEXTURE_UNITS];
    struct fw_gl_binding indexed[FW_GL_INDEXED_TARGETS][FW_GL_BUFFER_INDICES];
};

/* A place that has drawn during the timer's open interval. */
struct fw_gl_draw_site {
    uintptr_t key;
    uint32_t interval;
    struct fw_probe_link link;
};

/* Polls of one fence or query with no GPU work between them. */
struct fw_gl_polls {
    struct fw_probe_link link;
    uint64_t object;
    uint32_t count, works;
    int64_t first_ns, last_ns, second_ns, second_cpu_ns;
};

/* The timer's. */
struct fw_gl_queries {
    uint32_t count, free_count;
    GLuint highest;
    GLuint all[FW_TIMER_STAMPS], free[FW_TIMER_STAMPS];
};

struct fw_gl_context {
    uint32_t works;    /* Counts draws, dispatches, clears and copies. */
    uint32_t interval; /* Changes whenever the next draw must go to the timer. */
    const struct fw_probe_link *last_work;
    uintptr_t last_site; /* Of the last draw, until anything that concerns the next one changes. */
    /* Drivers compile a program anew for some changes of state. These are hashes of both. */
    uint32_t program_hash, switches, blend;
    bool in_primitive, in_list; /* Our own calls would fail or be compiled. */
    uint32_t group;             /* The same for contexts that share objects. */
    struct fw_gl_bindings bound;
    struct fw_gl_draw_site sites[FW_GL_DRAW_SITES];
    struct fw_probe_link other_work, last_dispatch;
    uint32_t works_at_dispatch;

    int64_t drained_ns; /* Work issued before this is known to be done. */
    uint32_t timed_updates;
    uintptr_t stalling_sites[FW_GL_STALLING_SITES];
    GLuint open_queries[FW_GL_QUERY_TARGETS];
    struct fw_gl_polls polls;

    uintptr_t handle, display;
    uintptr_t surfaces[FW_GL_SURFACES]; /* The last few that it has swapped. */
    uint32_t surface_count;
    bool loaded, egl;
    uint32_t swaps;
    struct fw_gl_inspection *inspection; /* Owned; NULL until an inspector needs it. */
    struct fw_gl_driver driver;
    struct fw_timer timer;
    struct fw_gl_queries queries;
    uint8_t variants_seen[FW_GL_VARIANT_BITS / 8];
};

/* `shared` is the handle of the context whose objects it shares, or 0. */
void fw_gl_context_add(uintptr_t handle, uintptr_t shared, uintptr_t display);
/* It lives on while it is current. The surfaces that it swapped count as closed. */
void fw_gl_context_remove(uintptr_t handle);
void fw_gl_context_close_surfaces_of(uintptr_t display);
/* From 1, in the order of asking. A destroyed context leaves its number to a later one. */
uint32_t fw_gl_context_number(const struct fw_gl_context *context);
/* NULL if the handle is unknown. */
struct fw_gl_context *fw_gl_context_find(uintptr_t handle);
/* The same, for a thread that keeps it: its memory goes to no other meanwhile. A thread holds one
 * at a time. */
struct fw_gl_context *fw_gl_context_acquire(uintptr_t handle);
void fw_gl_context_release(struct fw_gl_context *context); /* Accepts NULL. */

static inline void fw_gl_context_worked(struct fw_gl_context *context,
                                        const struct fw_probe_link *work)
{
    context->works++;
    context->last_work = work;
    context->last_site = 0;
}

/* Tells apart the places that call one helper, by their depth in the stack. */
static inline uintptr_t fw_gl_site_key(struct fw_probe_caller caller)
{
    return (uintptr_t)caller.return_address + ((uintptr_t)caller.stack << 12);
}

#pragma GCC visibility pop

#endif
