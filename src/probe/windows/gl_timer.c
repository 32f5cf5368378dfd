#include "probe/windows/gl_timer.h"

#include <string.h>

#include "probe/gl/timer.h"
#include "probe/windows/system.h"

static void *(*_Atomic current_handle)(void);

static void *find_function(const char *name)
{
    /* The first functions are only exported, and some drivers say no with a small number. */
    void *exported = (void *)fw_export_of(L"opengl32.dll", name);
    void *found =
        exported
            ? exported
            : ((fw_gl_get_proc_address *)fw_export_of(L"opengl32.dll", "wglGetProcAddress"))(name);
    return (uintptr_t)found + 1 > 4 ? found : NULL;
}

static uintptr_t current(void)
{
    if (!current_handle)
        current_handle = (void *(*)(void))fw_export_of(L"opengl32.dll", "wglGetCurrentContext");
    return current_handle ? (uintptr_t)current_handle() : 0;
}

static struct fw_gl_context *known_context(void)
{
    return fw_gl_context_find(current());
}

/* Not between glBegin and glEnd, where loading it would raise errors. */
static struct fw_gl_context *meet_context(void)
{
    uintptr_t handle = current();
    struct fw_gl_context *context = fw_gl_context_find(handle);
    if (context || !handle)
        return context;
    fw_gl_context_add(handle, 0, 0);
    context = fw_gl_context_find(handle);
    if (context) {
        context->driver.current_context = current_handle;
        fw_gl_driver_load(&context->driver, find_function);
        fw_gl_timer_start(context);
    }
    if (!context || !context->timer.clock_bits)
        fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
    return context;
}

/* Returns whether it was so before. */
static bool set_used(struct fw_gl_context *context, GLuint program, bool is_used)
{
    uint8_t *byte = &context->variants_seen[program % FW_GL_VARIANT_BITS / 8],
            bit = (uint8_t)(1U << program % 8);
    bool was_used = *byte & bit;
    *byte = (uint8_t)(is_used ? *byte | bit : *byte & ~bit);
    return was_used;
}

/* The first use of a program is timed exactly, since that is when drivers compile it. */
static uintptr_t forward_work(struct fw_hooked *call, uint32_t flags, bool uses_program)
{
    struct fw_gl_context *context = fw_probe_in_api() ? NULL : meet_context();
    context = context && !context->in_list ? context : NULL;
    struct fw_probe_call timed = {0};
    struct fw_probe_cheap cheap = {0};
    if (context && uses_program && context->bound.program &&
        !set_used(context, context->bound.program, true)) {
        fw_hooked_begin(call, &timed, FW_CALL_DRAW);
        timed.flags |= FW_PROBE_FIRST_USE;
        timed.keep = true;
    } else {
        cheap = fw_probe_enter(call->function);
    }
    if (context)
        fw_timer_work(&context->timer, flags);
    uintptr_t result = fw_forward(call);
    if (context && flags != FW_PROBE_GPU_GRAPHICS)
        fw_timer_ran(&context->timer);
    fw_probe_end(&timed);
    fw_probe_leave(cheap);
    return result;
}

static uintptr_t use_program(struct fw_hooked *call)
{
    struct fw_gl_context *context = meet_context();
    if (context)
        context->bound.program = (GLuint)call->arguments[0];
    return fw_forward(call);
}

static uintptr_t link_program(struct fw_hooked *call)
{
    struct fw_gl_context *context = known_context();
    if (context)
        set_used(context, (GLuint)call->arguments[0], false);
    return fw_forward_timed(call);
}

static uintptr_t fill(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_GRAPHICS, false);
}

static uintptr_t draw(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_GRAPHICS, true);
}

static uintptr_t dispatch(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_COMPUTE, true);
}

static uintptr_t begin_primitive(struct fw_hooked *call)
{
    struct fw_gl_context *context = meet_context();
    if (context && !context->in_list && !fw_probe_in_api())
        fw_timer_work(&context->timer, FW_PROBE_GPU_GRAPHICS);
    if (context)
        context->in_primitive = true;
    return fw_forward(call);
}

static uintptr_t end_primitive(struct fw_hooked *call)
{
    struct fw_gl_context *context = known_context();
    if (context)
        context->in_primitive = false;
    return fw_forward_counted(call);
}

/* glNewList has arguments, and glEndList none. */
static uintptr_t bound_list(struct fw_hooked *call)
{
    struct fw_gl_context *context = meet_context();
    if (context)
        context->in_list = call->count > 0;
    return fw_forward(call);
}

static uintptr_t bind_framebuffer(struct fw_hooked *call)
{
    struct fw_gl_context *context = meet_context();
    GLuint framebuffer = (GLuint)call->arguments[1];
    if (context && (GLenum)call->arguments[0] != GL_READ_FRAMEBUFFER &&
        framebuffer != context->bound.draw_framebuffer) {
        fw_timer_retarget(&context->timer);
        context->bound.draw_framebuffer = framebuffer;
    }
    return fw_forward(call);
}

static uintptr_t flush(struct fw_hooked *call)
{
    struct fw_probe_call timed;
    struct fw_gl_context *context =
        fw_hooked_begin(call, &timed, fw_function_of(call->function).kind) ? known_context() : NULL;
    if (context)
        fw_timer_break(&context->timer, timed.start_ns);
    uintptr_t result = fw_forward(call);
    if (context)
        fw_gl_timer_catch_up(context);
    fw_probe_end(&timed);
    return result;
}

static void yield(const GLuint *queries, GLsizei count)
{
    struct fw_gl_context *context = known_context();
    for (GLsizei i = 0; context && queries && i < count; i++)
        fw_gl_timer_yield(context, queries[i]);
}

static uintptr_t begin_query(struct fw_hooked *call)
{
    yield(&(GLuint){(GLuint)call->arguments[call->count - 1]}, 1);
    return fw_forward(call);
}

static uintptr_t count_query(struct fw_hooked *call)
{
    yield(&(GLuint){(GLuint)call->arguments[0]}, 1);
    return fw_forward(call);
}

static uintptr_t delete_queries(struct fw_hooked *call)
{
    yield((const GLuint *)call->arguments[1], (GLsizei)call->arguments[0]);
    return fw_forward_counted(call);
}

/* Each form ends with the context. */
static uintptr_t make_current(struct fw_hooked *call)
{
    struct fw_gl_context *context = known_context();
    if (context && context->handle != call->arguments[call->count - 1])
        fw_gl_timer_leave(context);
    return fw_forward(call);
}

static uintptr_t delete_context(struct fw_hooked *call)
{
    struct fw_gl_context *context = known_context();
    uintptr_t handle = call->arguments[0];
    if (context && context->handle == handle)
        fw_gl_timer_leave(context);
    uintptr_t result = fw_forward(call);
    if ((BOOL)result)
        fw_gl_context_remove(handle);
    return result;
}

bool fw_time_gl_command(const char *name, enum fw_call_kind kind, struct fw_hook *hook)
{
    static const struct fw_hook hooks[] = {
        {"glBegin", begin_primitive, 1},
        {"glEnd", end_primitive, 0},
        {"glNewList", bound_list, 2},
        {"glEndList", bound_list, 0},
        {"glBindFramebuffer", bind_framebuffer, 2},
        {"glBindFramebufferEXT", bind_framebuffer, 2},
        {"glUseProgram", use_program, 1},
        {"glLinkProgram", link_program, 1},
        {"glReadPixels", flush, 7},
        {"glGetTexImage", flush, 5},
        {"glBeginQuery", begin_query, 2},
        {"glBeginQueryARB", begin_query, 2},
        {"glBeginQueryIndexed", begin_query, 3},
        {"glQueryCounter", count_query, 2},
        {"glDeleteQueries", delete_queries, 2},
        {"glDeleteQueriesARB", delete_queries, 2},
        {"wglMakeCurrent", make_current, 2},
        {"wglMakeContextCurrentARB", make_current, 3},
        {"wglDeleteContext", delete_context, 1},
    };
    uint32_t function = hook->function;
    if (fw_find_among(hooks, ARRAYSIZE(hooks), name, hook))
        hook->function = function;
    else if (kind == FW_CALL_DRAW)
        hook->handler = strstr(name, "Dispatch")                        ? dispatch
                        : strstr(name, "Clear") || strstr(name, "Blit") ? fill
                                                                        : draw;
    else if (kind == FW_CALL_GPU_WAIT || kind == FW_CALL_SUBMIT)
        hook->handler = flush;
    return hook->handler != NULL;
}

void fw_time_gl_swapping(int64_t now_ns)
{
    struct fw_gl_context *context = known_context();
    if (!context)
        return;
    context->swaps++;
    fw_timer_break(&context->timer, now_ns);
}

void fw_time_gl_swapped(void)
{
    struct fw_gl_context *context = known_context();
    if (context)
        fw_gl_timer_end_frame(context);
}

void fw_time_gl_push(fw_name name)
{
    struct fw_gl_context *context = meet_context();
    if (context)
        fw_timer_push(&context->timer, name);
}

void fw_time_gl_pop(void)
{
    struct fw_gl_context *context = known_context();
    if (context)
        fw_timer_pop(&context->timer);
}
