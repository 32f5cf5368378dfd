/* window_system.c: hooks for GLX and EGL. */
#include <stdio.h>

#include "probe/gl/commands.h"
#include "probe/gl/hooks.h"
#include "probe/gl/lookup.h"
#include "probe/gl/timer.h"

static bool is_egl(const struct fw_gl_call *call)
{
    return fw_gl_command_name(FW_GL_COMMAND_OF(call->slot))[0] == 'e';
}

static bool returned_true(const struct fw_gl_call *call)
{
    return (uint32_t)call->result != 0;
}

void fw_gl_got_proc_address(struct fw_gl_call *call, uintptr_t name)
{
    void *real = (void *)fw_gl_address((uintptr_t)call->result);
    call->result = (uintptr_t)fw_gl_wrap_proc_address(call->slot, fw_gl_address(name), real);
}

void fw_gl_created_context(struct fw_gl_call *call, uintptr_t shared, uintptr_t display)
{
    if (call->result)
        fw_gl_context_add((uintptr_t)call->result, shared, display);
}

/* Results that are not read now may never be. Its queries go with the context. */
void fw_gl_destroying_context(struct fw_gl_call *call, uintptr_t handle)
{
    if (call->context && call->context->handle == handle)
        fw_gl_timer_leave(call->context);
    fw_gl_context_remove(handle);
}

void fw_gl_switching_context(struct fw_gl_call *call, uintptr_t handle)
{
    if (call->context && call->context->handle != handle)
        fw_gl_timer_leave(call->context);
}

void fw_gl_switched_context(struct fw_gl_call *call, uintptr_t handle)
{
    /* Releasing through one window system leaves the other's context current. */
    if (!returned_true(call) || (call->context && !handle && call->context->egl != is_egl(call)))
        return;
    fw_gl_context_release(call->context);
    struct fw_gl_context *context = call->context = fw_gl_context_acquire(handle);
    if (!context || context->loaded)
        return;
    context->loaded = true;
    context->egl = is_egl(call);
    fw_gl_get_proc_address *find =
        fw_gl_find_beside(call->real, context->egl ? "eglGetProcAddress" : "glXGetProcAddressARB");
    context->driver.current_context = fw_gl_find_beside(
        call->real, context->egl ? "eglGetCurrentContext" : "glXGetCurrentContext");
    if (find)
        fw_gl_driver_load(&context->driver, find);
    fw_gl_timer_start(context);
    /* A program that never presents is described by its first context. */
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&reported))
        fw_gl_driver_report(&context->driver);
}

void fw_gl_terminated(struct fw_gl_call *call, uintptr_t display)
{
    if (returned_true(call))
        fw_gl_context_close_surfaces_of(display);
}

static void note_surface(struct fw_gl_context *context, uintptr_t surface)
{
    for (int i = 0; i < FW_GL_SURFACES; i++)
        if (context->surfaces[i] == surface)
            return;
    context->surfaces[context->surface_count++ % FW_GL_SURFACES] = surface;
    struct fw_gl_size size = fw_gl_driver_viewport(&context->driver);
    if (size.width)
        fw_probe_surface_sized(surface, size.width, size.height);
}

void fw_gl_swapping(struct fw_gl_call *call, uintptr_t surface)
{
    struct fw_gl_context *context = call->context;
    if (!context || !context->driver.version)
        return;
    /* Code that bypasses the probe may have made another current, in which our queries would fail.
     */
    if ((uintptr_t)context->driver.current_context() != context->handle) {
        fw_gl_context_release(context);
        call->context = NULL;
        return;
    }
    if (!context->in_primitive) {
        note_surface(context, surface);
        if (++context->swaps == 2)
            fw_gl_driver_report(&context->driver);
    }
    fw_gl_flushing(call);
}

static void end_frame(struct fw_gl_call *call, uintptr_t surface)
{
    if (call->context)
        fw_gl_timer_end_frame(call->context);
    bool timed = fw_gl_is_timed(call);
    fw_gl_stop_meter(call);
    if (timed)
        fw_probe_present(&call->timed, surface);
}

void fw_gl_swapped(struct fw_gl_call *call, uintptr_t surface)
{
    if (!is_egl(call) || returned_true(call))
        end_frame(call, surface);
}

void fw_gl_terminated_frame(struct fw_gl_call *call)
{
    if (!call->context->swaps)
        end_frame(call, call->context->handle);
}

void fw_gl_destroyed_surface(struct fw_gl_call *call, uintptr_t surface)
{
    (void)call;
    fw_probe_surface_destroyed(surface);
}

static void report_swap_interval(int interval)
{
    char mode[32];
    snprintf(mode, sizeof mode, "swap interval %d", interval);
    fw_probe_fact(FW_PROBE_FACT_PRESENT_MODE, mode);
    fw_probe_fact(FW_PROBE_FACT_VSYNC, interval ? "on" : "off");
}

/* glXSwapIntervalEXT gives no answer, and the other two of GLX give an error code. */
void fw_gl_set_swap_interval(struct fw_gl_call *call, int interval, bool answers)
{
    if (!answers || returned_true(call) == is_egl(call))
        report_swap_interval(interval);
}

void fw_gl_got_refresh_rate(struct fw_gl_call *call, uintptr_t numerator, uintptr_t denominator)
{
    const int32_t *refreshes = fw_gl_address(numerator), *seconds = fw_gl_address(denominator);
    if (returned_true(call) && refreshes && seconds && *refreshes > 0)
        fw_probe_refresh_period(*seconds * INT64_C(1000000000) / *refreshes);
}
