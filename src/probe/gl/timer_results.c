/* timer_results.c: reads finished timestamps, puts them on the CPU's clock and sends them on. */
#include "probe/gl/context.h"

enum {
    CALIBRATION_NS = 1000000000,
    /* Times further out than this come from a clock that jumped, as at a change of power state. */
    CLOCK_SLACK_NS = 5000000,
};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void calibrate(struct fw_gl_context *context)
{
    struct fw_gl_timer *timer = &context->timer;
    if (context->driver.stamping != FW_GL_STAMP_PLAINLY ||
        (timer->calibrated_ns && fw_probe_now_ns() - timer->calibrated_ns < CALIBRATION_NS))
        return;
    GLint64 ticks = 0;
    context->driver.get_integers64(GL_TIMESTAMP, &ticks);
    /* A threaded driver drains its queue first, so the clock is read at the end of the call. */
    timer->calibrated_ns = fw_probe_now_ns();
    timer->calibrated_ticks = (uint64_t)ticks;
}

static int64_t take_time(struct fw_gl_context *context, GLuint query)
{
    struct fw_gl_timer *timer = &context->timer;
    GLuint64 ticks = 0;
    context->driver.query_result(query, GL_QUERY_RESULT, &ticks);
    timer->free_queries[timer->free_count++] = query;
    /* The counter wraps at its own width. */
    int spare_bits = context->driver.timer_bits < 64 ? 64 - context->driver.timer_bits : 0;
    int64_t since_ns = (int64_t)((ticks - timer->calibrated_ticks) << spare_bits) >> spare_bits;
    return (int64_t)((uint64_t)timer->calibrated_ns + (uint64_t)since_ns);
}

static void end_markers(struct fw_gl_timer *timer, uint32_t depth)
{
    while (timer->read_depth > depth) {
        const struct fw_gl_read_marker *open = &timer->read_markers[--timer->read_depth];
        fw_probe_gpu_span(timer->queue, open->start_ns, timer->last_end_ns, open->submit_ns,
                          open->marker.name, open->flags | FW_PROBE_GPU_MARKER | FW_PROBE_GPU_LABEL,
                          timer->read_depth);
    }
}

/* A marker that outlasts a frame is sent once for each. */
static void send_interval(struct fw_gl_timer *timer, const struct fw_gl_interval *interval,
                          int64_t start_ns, int64_t end_ns)
{
    /* The driver may have flushed it on its own, before the call that closed it. */
    int64_t submit_ns =
        later(interval->opened_ns, start_ns < interval->closed_ns ? start_ns : interval->closed_ns);
    uint32_t same = 0;
    while (interval->frame == timer->read_frame && same < timer->read_depth &&
           same < interval->depth &&
           timer->read_markers[same].marker.push == interval->markers[same].push)
        timer->read_markers[same++].flags |= interval->flags;
    end_markers(timer, same);
    for (uint32_t i = same; i < interval->depth; i++)
        timer->read_markers[i] =
            (struct fw_gl_read_marker){interval->markers[i], start_ns, submit_ns, interval->flags};
    timer->read_depth = interval->depth;
    timer->read_frame = interval->frame;
    timer->last_end_ns = end_ns;
    fw_probe_gpu_span(timer->queue, start_ns, end_ns, submit_ns, interval->pass,
                      interval->flags | (interval->pass ? FW_PROBE_GPU_PASS : 0), interval->depth);
}

static bool is_finished(const struct fw_gl_context *context, GLuint query)
{
    GLuint available = 0;
    context->driver.query_status(query, GL_QUERY_RESULT_AVAILABLE, &available);
    return available;
}

static void read_interval(struct fw_gl_context *context, const struct fw_gl_interval *interval)
{
    struct fw_gl_timer *timer = &context->timer;
    int64_t start_ns =
        interval->start_query ? take_time(context, interval->start_query) : interval->closed_ns;
    int64_t end_ns = take_time(context, interval->end_query);
    if (interval->spacer_query)
        timer->free_queries[timer->free_count++] = interval->spacer_query;
    if (start_ns < interval->opened_ns - CLOCK_SLACK_NS ||
        end_ns > fw_probe_now_ns() + CLOCK_SLACK_NS)
        return;
    start_ns = later(start_ns, timer->last_end_ns);
    if (end_ns > start_ns)
        send_interval(timer, interval, start_ns, end_ns);
}

static void read_finished(struct fw_gl_context *context, uint32_t end)
{
    struct fw_gl_timer *timer = &context->timer;
    for (; timer->read != end; timer->read++) {
        const struct fw_gl_interval *interval = &timer->intervals[timer->read % FW_GL_INTERVALS];
        if (!is_finished(context, interval->end_query))
            break;
        read_interval(context, interval);
    }
    bool frame_goes_on =
        timer->read == timer->closed && !timer->open
            ? timer->frame == timer->read_frame && timer->depth
            : timer->intervals[timer->read % FW_GL_INTERVALS].frame == timer->read_frame;
    if (!frame_goes_on)
        end_markers(timer, 0);
}

void fw_gl_timer_read(struct fw_gl_context *context, uint32_t end)
{
    struct fw_gl_timer *timer = &context->timer;
    const struct fw_gl_driver *driver = &context->driver;
    if ((int32_t)(end - timer->read) <= 0)
        return;
    /* With a query buffer bound, our addresses would be taken as offsets into it. A buffer that
     * another context has deleted could not be bound again. */
    GLint buffer = 0;
    if (driver->has_query_buffers)
        driver->get_integers(GL_QUERY_BUFFER_BINDING, &buffer);
    if (buffer && !driver->is_buffer((GLuint)buffer))
        return;
    if (buffer)
        driver->bind_buffer(GL_QUERY_BUFFER, 0);
    if (!timer->has_queue) {
        timer->queue = fw_probe_queue("OpenGL", FW_PROBE_GPU_GRAPHICS | FW_PROBE_GPU_COMPUTE |
                                                    FW_PROBE_GPU_TRANSFER);
        timer->has_queue = true;
    }
    calibrate(context);
    read_finished(context, end);
    if (buffer)
        driver->bind_buffer(GL_QUERY_BUFFER, (GLuint)buffer);
}
