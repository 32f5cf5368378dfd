/* draws.c: hooks for the calls that give the GPU work. */
#include "probe/gl/draws.h"

#include "probe/gl/hooks.h"
#include "probe/gl/subjects.h"

enum {
    SHORTEST_GEOMETRY_NS = 50000 /* A change of state costs a draw less than this. */
};

/* The first use of a program is timed exactly, since that is when drivers compile it. */
static void start_meter(struct fw_gl_call *call)
{
    struct fw_gl_context *context = call->context;
    uint32_t variant = fw_gl_variant(context);
    if (context->in_list || fw_gl_variant_seen(context, variant)) {
        fw_gl_count(call);
        return;
    }
    context->variants_seen[variant / 8] |= (uint8_t)(1 << variant % 8);
    fw_gl_time_as(call, FW_CALL_DRAW);
    fw_gl_about(call, GL_PROGRAM, context->bound.program);
    call->timed.flags |= FW_PROBE_FIRST_USE;
    call->timed.keep = true; /* A threaded driver returns at once, and compiles afterwards. */
}

static void add_work(struct fw_gl_call *call, uint32_t flags, struct fw_probe_link *link)
{
    struct fw_gl_context *context = call->context;
    fw_timer_work(&context->timer, flags);
    *link = fw_probe_issue(call->function, call->caller);
    fw_gl_context_worked(context, link);
}

void fw_gl_drawing(struct fw_gl_call *call)
{
    struct fw_gl_context *context = call->context;
    if (!context)
        return;
    start_meter(call);
    if (context->in_list || fw_gl_note_routine_draw(context, call->caller))
        return;
    uintptr_t key = fw_gl_site_key(call->caller);
    struct fw_gl_draw_site *site = fw_gl_draw_site(context, key);
    add_work(call, FW_PROBE_GPU_GRAPHICS, &site->link);
    site->key = key;
    site->interval = context->interval;
    if (context->driver.stamping == FW_STAMP_AND_FLUSH && call->meter == FW_GL_COUNTED)
        call->subject = site->link.time_ns;
}

/* llvmpipe shades and bins the vertices inside the call. Each draw that shows this brings the next
 * one here too, so draws are timed for as long as they are slow enough to afford it. */
void fw_gl_drawn(struct fw_gl_call *call)
{
    int64_t duration_ns = call->subject ? fw_probe_now_ns() - call->subject : 0;
    if (duration_ns >= SHORTEST_GEOMETRY_NS)
        fw_timer_add_geometry(&call->context->timer, duration_ns);
}

void fw_gl_transferring(struct fw_gl_call *call)
{
    if (!call->context->in_list)
        add_work(call, FW_PROBE_GPU_TRANSFER, &call->context->other_work);
}

void fw_gl_filling(struct fw_gl_call *call)
{
    if (!call->context->in_list)
        add_work(call, FW_PROBE_GPU_GRAPHICS, &call->context->other_work);
}

void fw_gl_dispatching(struct fw_gl_call *call)
{
    start_meter(call);
    add_work(call, FW_PROBE_GPU_COMPUTE, &call->context->last_dispatch);
    call->context->works_at_dispatch = call->context->works;
}

void fw_gl_ran(struct fw_gl_call *call)
{
    fw_timer_ran(&call->context->timer);
}
