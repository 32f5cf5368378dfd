/* handlers.c: the functions that forward calls, one for each list of arguments and pair of hooks.
 *
 * Each style's general form can do everything. COUNTED and DRAW put a short path before it for the
 * usual call, and their hooks must be inline, so that `call` never exists in memory. */
#include "probe/gl/bindings.h"
#include "probe/gl/draws.h"
#include "probe/gl/hooks.h"
#include "probe/gl/lookup.h"

/* A result passes through `call` as bits. */
#define GENERAL(name, type, parameters, arguments, start, hooked, before, after) \
    type name parameters                                                         \
    {                                                                            \
        struct fw_gl_call call;                                                  \
        if (!fw_gl_open(&call, fw_gl_thread.slot, FW_CALLER))                    \
            return 0;                                                            \
        start;                                                                   \
        if (hooked)                                                              \
            before;                                                              \
        if (call.meter == FW_GL_UNMETERED)                                       \
            fw_gl_meter_by_kind(&call);                                          \
        union {                                                                  \
            uint64_t bits;                                                       \
            type value;                                                          \
        } result = {0};                                                          \
        result.value = ((type(*) parameters)call.real)arguments;                 \
        call.result = result.bits;                                               \
        if (hooked)                                                              \
            after;                                                               \
        result.bits = call.result;                                               \
        fw_gl_close(&call);                                                      \
        return result.value;                                                     \
    }

#define SHORT_PATH(name, type, parameters, arguments, routine, before)                    \
    type name parameters                                                                  \
    {                                                                                     \
        uint32_t slot = fw_gl_thread.slot, function = fw_gl_function_of(slot);            \
        void *real = atomic_load_explicit(&fw_gl_reals[slot], memory_order_relaxed);      \
        struct fw_probe_thread *thread = fw_probe_self;                                   \
        struct fw_gl_call call = {.context = fw_gl_thread.context, .function = function}; \
        if (FW_UNLIKELY(!real || !thread || thread->inside))                              \
            return name##_in_general arguments;                                           \
        uint32_t count = thread->counts[function];                                        \
        if (FW_UNLIKELY(!count || !(routine)))                                            \
            return name##_in_general arguments;                                           \
        if (call.context)                                                                 \
            before;                                                                       \
        thread->counts[function] = count + 1;                                             \
        thread->inside = function;                                                        \
        uint32_t tick = atomic_load_explicit(thread->tick, memory_order_relaxed);         \
        type result = ((type(*) parameters)real)arguments;                                \
        fw_probe_leave((struct fw_probe_cheap){thread, tick});                            \
        return result;                                                                    \
    }

#define OUT_OF_LINE static __attribute__((noinline))

/* Counted; the hook only notes state. */
#define COUNTED(name, type, parameters, arguments, before, after)                           \
    OUT_OF_LINE GENERAL(name##_in_general, type, parameters, arguments, fw_gl_count(&call), \
                        call.context, before, after)                                        \
        SHORT_PATH(name, type, parameters, arguments, true, before)

/* Counted, unless it starts GPU work, comes from another place or uses a new program. */
#define DRAW(name, type, parameters, arguments, before, after)                                \
    OUT_OF_LINE GENERAL(name##_in_general, type, parameters, arguments, fw_gl_drawing(&call), \
                        call.context, before, after)                                          \
        SHORT_PATH(name, type, parameters, arguments,                                         \
                   !call.context || fw_gl_note_routine_draw(call.context, FW_CALLER), before)

/* These three run their hooks if a context is current. With CHOSEN, the first starts the meter. */
#define HOOKED(name, type, parameters, arguments, before, after) \
    GENERAL(name, type, parameters, arguments, fw_gl_count(&call), call.context, before, after)
#define TIMED(name, type, parameters, arguments, before, after) \
    GENERAL(name, type, parameters, arguments, fw_gl_time(&call), call.context, before, after)
#define CHOSEN(name, type, parameters, arguments, before, after) \
    GENERAL(name, type, parameters, arguments, (void)0, call.context, before, after)

/* Timed; its hooks run with or without a context. */
#define SYSTEM(name, type, parameters, arguments, before, after)  \
    GENERAL(name, type, parameters, arguments, fw_gl_time(&call), \
            call.outermost &&fw_probe_attached(), before, after)

#define FW_GL_HANDLER(name, style, type, parameters, arguments, before, after) \
    __attribute__((used)) type name parameters;                                \
    style(name, type, parameters, arguments, before, after)
#include "gl_handlers.inc"
