/* fences.c: hooks for fences and queries, and the program's own loops that poll them. */
#include "probe/gl/bindings.h"
#include "probe/gl/hooks.h"
#include "probe/gl/last_use.h"
#include "probe/gl/timer.h"

enum {
    /* A wait with a shorter timeout is one turn of a loop. */
    LONGEST_POLL_TIMEOUT_NS = 100000,
    /* A loop may sleep a millisecond between polls. Looking once a frame is no loop. */
    LONGEST_POLL_GAP_NS = 2500000,
    FEWEST_POLLS = 3,
};

static void start_poll(struct fw_gl_call *call, enum fw_gl_object_type type, uint64_t name)
{
    fw_gl_time_as(call, FW_CALL_POLL);
    if (!fw_gl_is_timed(call))
        return;
    struct fw_gl_context *context = call->context;
    struct fw_gl_polls *polls = &context->polls;
    int64_t now_ns = call->timed.start_ns;
    if (polls->object != name || polls->works != context->works ||
        now_ns - polls->last_ns > LONGEST_POLL_GAP_NS)
        *polls = (struct fw_gl_polls){.object = name, .works = context->works, .first_ns = now_ns};
    /* The CPU's clock is a system call, which a single poll is spared. */
    if (++polls->count == 2) {
        polls->link = fw_gl_last_use(context, type, name);
        polls->second_ns = now_ns;
        polls->second_cpu_ns = fw_probe_thread_cpu_ns();
        if (fw_timer_holds(&context->timer, polls->link.time_ns))
            fw_timer_break(&context->timer, polls->first_ns);
    }
}

static void end_poll(struct fw_gl_call *call, bool ready)
{
    struct fw_gl_polls *polls = &call->context->polls;
    if (!fw_gl_is_timed(call) || call->timed.kind != FW_CALL_POLL)
        return;
    polls->last_ns = fw_probe_now_ns();
    if (!ready)
        return;
    if (polls->count >= FEWEST_POLLS && polls->last_ns > polls->second_ns) {
        double share = (double)(fw_probe_thread_cpu_ns() - polls->second_cpu_ns) /
                       (double)(polls->last_ns - polls->second_ns);
        fw_probe_span(call->function, FW_CALL_POLL, FW_PROBE_POLL_LOOP | FW_PROBE_GPU_WAIT,
                      polls->first_ns,
                      polls->second_cpu_ns < 0
                          ? -1
                          : (int64_t)(share * (double)(polls->last_ns - polls->first_ns)),
                      &polls->link, call->caller);
    }
    *polls = (struct fw_gl_polls){0};
}

/* A fence stands for the last work before it, and dates from its own call. */
void fw_gl_made_fence(struct fw_gl_call *call)
{
    struct fw_probe_link work = *call->context->last_work;
    if (work.function)
        work.time_ns = fw_probe_now_ns();
    else
        work = fw_probe_issue(call->function, call->caller);
    fw_gl_object_used(call->context, FW_GL_FENCE, call->result, &work);
    struct fw_gl_object *fenced = fw_gl_object(call->context, FW_GL_FENCED_WORK, call->result);
    fenced->time_ns = call->context->timer.handed_ns;
    fenced->extra = (uint32_t)call->context->handle;
}

/* The time for which the GPU stands still is no pass's work. */
void fw_gl_pausing_gpu(struct fw_gl_call *call, uintptr_t fence)
{
    const struct fw_gl_object *fenced = fw_gl_object(call->context, FW_GL_FENCED_WORK, fence);
    fw_timer_pause(&call->context->timer,
                   fenced->extra == (uint32_t)call->context->handle ? 0 : fenced->time_ns);
}

void fw_gl_awaiting_fence(struct fw_gl_call *call, uintptr_t fence, uint64_t timeout_ns)
{
    if (timeout_ns <= LONGEST_POLL_TIMEOUT_NS) {
        start_poll(call, FW_GL_FENCE, fence);
        return;
    }
    fw_gl_time(call);
    call->timed.link = fw_gl_last_use(call->context, FW_GL_FENCE, fence);
}

void fw_gl_awaited_fence(struct fw_gl_call *call, GLenum expired)
{
    end_poll(call, (GLenum)call->result != expired);
}

void fw_gl_got_sync_status(struct fw_gl_call *call, GLenum name, GLsizei room, uintptr_t values)
{
    const GLint *status = fw_gl_address(values);
    end_poll(call, name != GL_SYNC_STATUS || room < 1 || !status || *status != GL_UNSIGNALED);
}

void fw_gl_got_egl_sync_status(struct fw_gl_call *call, EGLint name, uintptr_t value)
{
    const EGLint *status = fw_gl_address(value);
    end_poll(call, name != EGL_SYNC_STATUS || !(EGLBoolean)call->result || !status ||
                       *status != EGL_UNSIGNALED);
}

static GLuint *open_query(struct fw_gl_context *context, GLenum target)
{
    static const GLenum targets[FW_GL_QUERY_TARGETS - 1] = {
        GL_TIME_ELAPSED,         GL_SAMPLES_PASSED,
        GL_ANY_SAMPLES_PASSED,   GL_ANY_SAMPLES_PASSED_CONSERVATIVE,
        GL_PRIMITIVES_GENERATED, GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
        GL_VERTICES_SUBMITTED};
    int i = 0;
    while (i < FW_GL_QUERY_TARGETS - 1 && targets[i] != target)
        i++;
    return &context->open_queries[i];
}

static void issue_query(struct fw_gl_call *call, GLuint query)
{
    struct fw_probe_link link = fw_probe_issue(call->function, call->caller);
    fw_gl_object_used(call->context, FW_GL_QUERY, query, &link);
}

void fw_gl_beginning_query(struct fw_gl_call *call, GLenum target, GLuint query)
{
    fw_gl_timer_yield(call->context, query);
    *open_query(call->context, target) = query;
}

void fw_gl_ending_query(struct fw_gl_call *call, GLenum target)
{
    issue_query(call, *open_query(call->context, target));
}

void fw_gl_counting_query(struct fw_gl_call *call, GLuint query)
{
    fw_gl_timer_yield(call->context, query);
    issue_query(call, query);
}

void fw_gl_deleting_queries(struct fw_gl_call *call, GLsizei count, uintptr_t queries)
{
    const GLuint *names = fw_gl_address(queries);
    for (GLsizei i = 0; names && i < count; i++)
        fw_gl_timer_yield(call->context, names[i]);
}

/* With a query buffer bound nothing waits, and the address is an offset. */
static bool reads_into_buffer(const struct fw_gl_call *call)
{
    return *fw_gl_bound_buffer(call->context, GL_QUERY_BUFFER) != 0;
}

void fw_gl_reading_query(struct fw_gl_call *call, GLuint query, GLenum name)
{
    if (reads_into_buffer(call) || (name != GL_QUERY_RESULT && name != GL_QUERY_RESULT_AVAILABLE)) {
        fw_gl_count(call);
    } else if (name == GL_QUERY_RESULT_AVAILABLE) {
        start_poll(call, FW_GL_QUERY, query);
    } else {
        fw_gl_time(call);
        fw_gl_await(call, fw_gl_last_use(call->context, FW_GL_QUERY, query));
    }
}

void fw_gl_read_query(struct fw_gl_call *call, GLenum name, uintptr_t value)
{
    /* Below this, it is an offset into a buffer whose binding went unseen. */
    static const uintptr_t lowest_address = 1 << 16;
    if (name == GL_QUERY_RESULT)
        fw_gl_touched(call);
    else if (fw_gl_is_timed(call) && value >= lowest_address)
        end_poll(call, *(const GLuint *)fw_gl_address(value) != 0);
}
