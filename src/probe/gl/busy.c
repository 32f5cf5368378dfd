#include "probe/gl/busy.h"

#include "probe/gl/commands.h"
#include "probe/gl/context.h"

enum {
    /* At this rate, watching a function takes a thousandth of the time, and a program has many. */
    BUSY_CALL_GAP_NS = 25000
};

void *_Atomic fw_gl_busy_reals[FW_GL_SLOT(FW_GL_COMMAND_COUNT, 0)];
static _Atomic int64_t rated_ns[FW_GL_COMMAND_COUNT];
static _Atomic bool busy[FW_GL_COMMAND_COUNT];

void fw_gl_count_and_rate(struct fw_gl_call *call)
{
    fw_gl_count(call);
    uint32_t command = FW_GL_COMMAND_OF(call->slot);
    enum fw_call_kind kind = fw_gl_command_kind(command);
    if (call->meter != FW_GL_COUNTED || !call->cheap.thread ||
        call->cheap.thread->counts[call->function] % FW_GL_RATED_CALLS != 1 ||
        (kind != FW_CALL_OTHER && kind != FW_CALL_BIND && kind != FW_CALL_GET))
        return;
    int64_t now_ns = fw_probe_now_ns();
    bool is_busy = now_ns - atomic_exchange(&rated_ns[command], now_ns) <
                       (int64_t)FW_GL_RATED_CALLS * BUSY_CALL_GAP_NS &&
                   call->cheap.thread->counts[call->function] > 1;
    busy[command] = is_busy;
    for (uint32_t route = 0; route < FW_GL_ROUTE_COUNT; route++) {
        uint32_t slot = FW_GL_SLOT(command, route);
        fw_gl_busy_reals[slot] = is_busy ? fw_gl_reals[slot] : NULL;
    }
}

void fw_gl_leave_slowly(struct fw_probe_thread *thread, uint32_t tick)
{
    uint32_t command = thread->inside - FW_GL_FIRST;
    struct fw_gl_context *context = fw_gl_thread.context;
    /* A routine draw on llvmpipe may have turned slow: see fw_gl_drawn. */
    if (context && context->driver.stamping == FW_STAMP_AND_FLUSH &&
        command < FW_GL_COMMAND_COUNT && fw_gl_command_kind(command) == FW_CALL_DRAW)
        fw_timer_add_geometry(&context->timer, (int64_t)(*thread->tick - tick - 1) * FW_TICK_NS);
    bool sampled = command < FW_GL_COMMAND_COUNT && busy[command];
    fw_probe_leave_sampled(thread, tick, sampled ? FW_GL_WATCHED_TICKS : 1);
}
