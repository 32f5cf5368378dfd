#include "probe/gl/timer.h"

#include <stdio.h>
#include <string.h>

#include "probe/gl/objects.h"

enum {
    QUERY_BLOCK = 16
};

static struct fw_gl_context *context_of(const struct fw_timer *timer)
{
    return (struct fw_gl_context *)((uintptr_t)timer - offsetof(struct fw_gl_context, timer));
}

static bool can_stamp(const struct fw_timer *timer)
{
    const struct fw_gl_context *context = context_of(timer);
    return timer->clock_bits > 0 && !context->in_list && !context->in_primitive;
}

/* An interval takes three at most, so the arrays have room. */
static uint32_t stamp(struct fw_timer *timer)
{
    struct fw_gl_context *context = context_of(timer);
    struct fw_gl_queries *queries = &context->queries;
    if (!queries->free_count) {
        GLuint *fresh = &queries->all[queries->count];
        memset(fresh, 0, QUERY_BLOCK * sizeof *fresh);
        context->driver.generate_queries(QUERY_BLOCK, fresh);
        queries->count += QUERY_BLOCK;
        for (int i = QUERY_BLOCK; i-- > 0;) {
            queries->free[queries->free_count++] = fresh[i];
            if (fresh[i] > queries->highest)
                queries->highest = fresh[i];
        }
    }
    GLuint query = queries->free[--queries->free_count];
    context->driver.query_counter(query, GL_TIMESTAMP);
    return query;
}

static bool is_finished(struct fw_timer *timer, uint32_t query)
{
    GLuint available = 0;
    context_of(timer)->driver.query_status(query, GL_QUERY_RESULT_AVAILABLE, &available);
    return available;
}

static uint64_t take(struct fw_timer *timer, uint32_t query)
{
    struct fw_gl_context *context = context_of(timer);
    GLuint64 ticks = 0;
    context->driver.query_result(query, GL_QUERY_RESULT, &ticks);
    context->queries.free[context->queries.free_count++] = query;
    return ticks;
}

/* Contexts run side by side, so on one queue their passes would seem to nest. */
static uint32_t new_queue(const struct fw_gl_context *context)
{
    char name[32] = "OpenGL";
    uint32_t number = fw_gl_context_number(context);
    if (number > 1)
        snprintf(name, sizeof name, "OpenGL %u", number);
    return fw_probe_queue(name,
                          FW_PROBE_GPU_GRAPHICS | FW_PROBE_GPU_COMPUTE | FW_PROBE_GPU_TRANSFER);
}

static void read_results(struct fw_timer *timer, uint32_t end)
{
    const struct fw_gl_context *context = context_of(timer);
    GLint buffer;
    if (!fw_gl_driver_unbind_query_buffer(&context->driver, &buffer))
        return;
    if (!timer->queue)
        timer->queue = new_queue(context);
    fw_timer_read(timer, end);
    fw_gl_driver_rebind_query_buffer(&context->driver, buffer);
}

static void send_draws_here(struct fw_timer *timer)
{
    context_of(timer)->interval++;
    context_of(timer)->last_site = 0;
}

static fw_name name_framebuffer(struct fw_timer *timer)
{
    const struct fw_gl_context *context = context_of(timer);
    GLuint framebuffer = context->bound.draw_framebuffer;
    if (!framebuffer)
        return fw_probe_name("default framebuffer");
    struct fw_gl_object *object = fw_gl_object(context, FW_GL_FRAMEBUFFER, framebuffer);
    if (!object->extra) {
        char text[32];
        snprintf(text, sizeof text, "framebuffer %u", framebuffer);
        object->extra = fw_probe_name(text);
    }
    return object->extra;
}

static uint64_t read_clock(struct fw_timer *timer)
{
    GLint64 ticks = 0;
    context_of(timer)->driver.get_integers64(GL_TIMESTAMP, &ticks);
    return (uint64_t)ticks;
}

/* Mesa holds back the vertices of glBegin past a timestamp, but not past this call. */
static void draw_held_vertices(struct fw_timer *timer)
{
    context_of(timer)->driver.delete_queries(0, context_of(timer)->queries.all);
}

static void flush(struct fw_timer *timer)
{
    context_of(timer)->driver.flush();
}

static const struct fw_timer_api api = {
    can_stamp,        stamp,      is_finished,        take,  read_results, send_draws_here,
    name_framebuffer, read_clock, draw_held_vertices, flush,
};

void fw_gl_timer_start(struct fw_gl_context *context)
{
    context->timer.api = &api;
    context->timer.stamping = context->driver.stamping;
    context->timer.clock_bits = context->driver.timer_bits;
#ifndef _WIN32
    context->timer.shares_cpu_clock = context->driver.stamping != FW_STAMP_PLAINLY;
#endif
}

void fw_gl_timer_end_frame(struct fw_gl_context *context)
{
    fw_timer_end_frame(&context->timer);
    context->timed_updates = 0;
}

void fw_gl_timer_catch_up(struct fw_gl_context *context)
{
    if (context->swaps && !fw_probe_frame_function())
        return;
    fw_timer_catch_up(&context->timer);
    context->timed_updates = 0;
}

void fw_gl_timer_leave(struct fw_gl_context *context)
{
    /* What this closes is not flushed yet, so it is left for the next time. */
    fw_timer_read_all(&context->timer);
    if (!context->driver.keeps_work_at_release)
        fw_timer_break(&context->timer, fw_probe_now_ns());
    if (context->swaps)
        return;
    fw_timer_renew_budgets(&context->timer);
    context->timed_updates = 0;
}

void fw_gl_timer_yield(struct fw_gl_context *context, GLuint query)
{
    struct fw_gl_queries *queries = &context->queries;
    for (uint32_t i = 0; query <= queries->highest && i < queries->count; i++) {
        if (queries->all[i] != query)
            continue;
        context->driver.delete_queries((GLsizei)queries->count, queries->all);
        queries->count = queries->free_count = queries->highest = 0;
        fw_timer_forget(&context->timer);
    }
}
