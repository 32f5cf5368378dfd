/* waits.c: hooks for the calls that flush work, or that wait for it on the way to something else.
 */
#include "probe/gl/bindings.h"
#include "probe/gl/hooks.h"
#include "probe/gl/last_use.h"
#include "probe/gl/subjects.h"
#include "probe/gl/timer.h"

enum {
    /* A map or read that returns sooner did not wait. */
    SHORTEST_WAIT_NS = 100000,
    /* An update took longer than any copy would, even with page faults. */
    UPDATE_SLACK_NS = 200000,
    UPDATE_NS_PER_BYTE = 2,
    BYTES_PER_TEXEL = 8,
    /* Only the first update of an object waits, and a frame may have thousands. */
    MOST_TIMED_UPDATES = 64,
    /* No driver runs this far behind. */
    LONGEST_BACKLOG_NS = 1000000000,
};

static bool may_be_pending(const struct fw_gl_call *call, const struct fw_probe_link *link)
{
    return link->function && link->time_ns >= call->context->drained_ns &&
           call->timed.start_ns - link->time_ns < LONGEST_BACKLOG_NS;
}

static bool took_longer(const struct fw_gl_call *call, int64_t limit_ns)
{
    return fw_gl_is_timed(call) && call->timed.link.function &&
           fw_probe_now_ns() - call->timed.start_ns > limit_ns;
}

/* GPU work counts as handed over before the call that flushes it. */
static int64_t start_of(const struct fw_gl_call *call)
{
    return fw_gl_is_timed(call) ? call->timed.start_ns : fw_probe_now_ns();
}

void fw_gl_flushing(struct fw_gl_call *call)
{
    fw_timer_break(&call->context->timer, start_of(call));
}

void fw_gl_flushed(struct fw_gl_call *call)
{
    fw_gl_timer_catch_up(call->context);
}

/* On a GPU only later work waits at a barrier. llvmpipe makes the caller wait. */
void fw_gl_barrier(struct fw_gl_call *call)
{
    if (call->context->driver.stamping != FW_STAMP_AND_FLUSH)
        return;
    fw_gl_time_as(call, FW_CALL_READBACK);
    fw_gl_finishing(call);
}

void fw_gl_await(struct fw_gl_call *call, struct fw_probe_link link)
{
    if (!fw_gl_is_timed(call) || !may_be_pending(call, &link))
        return;
    call->timed.link = link;
    if (fw_timer_holds(&call->context->timer, link.time_ns))
        fw_gl_flushing(call);
}

void fw_gl_finishing(struct fw_gl_call *call)
{
    fw_gl_await(call, *call->context->last_work);
    fw_gl_flushing(call);
}

void fw_gl_finished(struct fw_gl_call *call)
{
    call->context->drained_ns = start_of(call);
    fw_gl_flushed(call);
}

void fw_gl_read_pixels(struct fw_gl_call *call)
{
    struct fw_gl_context *context = call->context;
    fw_gl_touched(call);
    GLuint buffer = *fw_gl_bound_buffer(context, GL_PIXEL_PACK_BUFFER);
    if (!buffer) {
        fw_gl_flushed(call);
        return;
    }
    context->other_work = fw_probe_issue(call->function, call->caller);
    fw_gl_context_worked(context, &context->other_work);
    fw_gl_object_used(context, FW_GL_BUFFER, buffer, context->last_work);
}

/* `access` is a set of bits, or else one of glMapBuffer's three constants. */
void fw_gl_mapping(struct fw_gl_call *call, GLuint buffer, GLbitfield access)
{
    fw_gl_about(call, GL_BUFFER, buffer);
    if (access < GL_READ_ONLY &&
        access & (GL_MAP_UNSYNCHRONIZED_BIT | GL_MAP_INVALIDATE_BUFFER_BIT)) {
        fw_gl_time_as(call, FW_CALL_UPLOAD);
        return;
    }
    fw_gl_time(call);
    fw_gl_await(call, fw_gl_last_use(call->context, FW_GL_BUFFER, buffer));
}

void fw_gl_mapping_bound(struct fw_gl_call *call, GLenum target, GLbitfield access)
{
    fw_gl_mapping(call, *fw_gl_bound_buffer(call->context, target), access);
}

void fw_gl_touched(struct fw_gl_call *call)
{
    if (took_longer(call, SHORTEST_WAIT_NS))
        call->timed.flags |= FW_PROBE_GPU_WAIT;
}

static uintptr_t *stalling_site(const struct fw_gl_call *call)
{
    uint32_t hash = (uint32_t)fw_gl_site_key(call->caller) * 0x9E3779B1U;
    return &call->context->stalling_sites[(hash >> 16) % FW_GL_STALLING_SITES];
}

/* Most drivers copy aside instead of waiting, so the GPU's work is cut only where one has stalled.
 */
static void updating(struct fw_gl_call *call, enum fw_gl_object_type type, GLuint name,
                     uint64_t bytes)
{
    struct fw_gl_context *context = call->context;
    fw_gl_about(call, type == FW_GL_BUFFER ? GL_BUFFER : GL_TEXTURE, name);
    bool stalls = *stalling_site(call) == fw_gl_site_key(call->caller);
    if (context->timed_updates >= (stalls ? 4 : 1) * MOST_TIMED_UPDATES)
        return;
    context->timed_updates++;
    fw_gl_time(call);
    call->subject = bytes < UINT32_MAX ? (int64_t)bytes : UINT32_MAX;
    struct fw_probe_link use = fw_gl_last_use(context, type, name);
    if (stalls)
        fw_gl_await(call, use);
    else if (fw_gl_is_timed(call) && may_be_pending(call, &use))
        call->timed.link = use;
}

void fw_gl_updated(struct fw_gl_call *call)
{
    if (took_longer(call, UPDATE_SLACK_NS + call->subject * UPDATE_NS_PER_BYTE)) {
        call->timed.flags |= FW_PROBE_GPU_WAIT;
        *stalling_site(call) = fw_gl_site_key(call->caller);
    } else if (fw_gl_is_timed(call) && call->timed.link.function) {
        call->timed.link = (struct fw_probe_link){0};
        if (call->context->timed_updates == 1 &&
            *stalling_site(call) == fw_gl_site_key(call->caller))
            *stalling_site(call) = 0;
    }
}

void fw_gl_updating_buffer(struct fw_gl_call *call, GLuint buffer, uintptr_t bytes)
{
    updating(call, FW_GL_BUFFER, buffer, bytes);
}

void fw_gl_updating_bound_buffer(struct fw_gl_call *call, GLenum target, uintptr_t bytes)
{
    updating(call, FW_GL_BUFFER, *fw_gl_bound_buffer(call->context, target), bytes);
}

void fw_gl_updating_texture(struct fw_gl_call *call, GLuint texture, uint32_t width,
                            uint32_t height, uint32_t depth)
{
    updating(call, FW_GL_TEXTURE, texture, (uint64_t)width * height * depth * BYTES_PER_TEXEL);
}

void fw_gl_updating_bound_texture(struct fw_gl_call *call, GLenum target, uint32_t width,
                                  uint32_t height, uint32_t depth)
{
    const struct fw_gl_bindings *bound = &call->context->bound;
    if (bound->unit >= FW_GL_TEXTURE_UNITS)
        return;
    const struct fw_gl_binding *binding = &bound->textures[bound->unit];
    if (binding->detail == target || binding->detail == FW_GL_UNKNOWN)
        fw_gl_updating_texture(call, binding->name, width, height, depth);
    call->about = 0; /* It may have been a guess. */
    fw_gl_about_bound_texture(call, target);
}

void fw_gl_orphaning(struct fw_gl_call *call, GLuint buffer)
{
    fw_gl_about(call, GL_BUFFER, buffer);
    /* Later than any use so far, without a look at the clock. */
    struct fw_probe_link none = {.time_ns = call->context->last_work->time_ns + 1};
    fw_gl_object_used(call->context, FW_GL_BUFFER, buffer, &none);
}

void fw_gl_orphaning_bound(struct fw_gl_call *call, GLenum target)
{
    fw_gl_orphaning(call, *fw_gl_bound_buffer(call->context, target));
}

void fw_gl_copying(struct fw_gl_call *call, GLuint buffer)
{
    struct fw_probe_link copy = fw_probe_issue(call->function, call->caller);
    fw_gl_object_used(call->context, FW_GL_BUFFER, buffer, &copy);
}

void fw_gl_copying_bound(struct fw_gl_call *call, GLenum target)
{
    fw_gl_copying(call, *fw_gl_bound_buffer(call->context, target));
}
