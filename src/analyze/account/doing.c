#include "analyze/account/doing.h"

/* A loop that lets this much pass without a word from anywhere had nothing to do. */
static const int64_t silence_ns = 500 * FW_NS_PER_MS;

static struct fw_doing by_kind(unsigned kind)
{
    switch (kind) {
    case FW_CALL_ZONE:
        return (struct fw_doing){FW_ON_CPU, FW_WORK_OWN};
    case FW_CALL_COMPILE:
        return (struct fw_doing){FW_ON_CPU, FW_WORK_COMPILE};
    case FW_CALL_UPLOAD:
        return (struct fw_doing){FW_ON_CPU, FW_WORK_UPLOAD};
    case FW_CALL_ACCELERATION:
    case FW_CALL_ALLOCATE:
    case FW_CALL_CREATE:
    case FW_CALL_MEMORY:
        return (struct fw_doing){FW_ON_CPU, FW_WORK_ALLOCATE};
    case FW_CALL_READBACK:
        return (struct fw_doing){FW_ON_GPU_WAIT, FW_WORK_READBACK};
    case FW_CALL_GPU_WAIT:
    case FW_CALL_POLL:
        return (struct fw_doing){FW_ON_GPU_WAIT};
    case FW_CALL_PRESENT:
    case FW_CALL_ACQUIRE:
        return (struct fw_doing){FW_ON_DISPLAY};
    case FW_CALL_LOCK:
    case FW_CALL_WAIT:
        return (struct fw_doing){FW_ON_THREAD};
    case FW_CALL_SLEEP:
        return (struct fw_doing){FW_ON_TIMER};
    case FW_CALL_IO:
        return (struct fw_doing){FW_ON_FILE};
    case FW_CALL_EVENT_WAIT:
        return (struct fw_doing){FW_ON_PROCESS};
    default:
        return (struct fw_doing){FW_ON_CPU, FW_WORK_API};
    }
}

static uint8_t descriptor_by_signs(unsigned found)
{
    if (found & FW_SIGN_WINDOW_SYSTEM)
        return FW_DESCRIPTOR_WINDOW_SYSTEM;
    if (found & FW_SIGN_RESOLVER)
        return FW_DESCRIPTOR_NETWORK;
    return found & FW_SIGN_CHILD ? FW_DESCRIPTOR_PROCESS : FW_DESCRIPTOR_UNKNOWN;
}

static enum fw_resource by_descriptor(const struct fw_span *call, unsigned descriptor, bool listens)
{
    int64_t length_ns = call->end_ns - call->start_ns;
    bool polls = call->kind == FW_CALL_EVENT_WAIT;
    switch (descriptor) {
    case FW_DESCRIPTOR_WINDOW_SYSTEM:
        return listens && fw_ms(length_ns) >= FW_REACTION_MS ? FW_ON_INPUT : FW_ON_PROCESS;
    case FW_DESCRIPTOR_TERMINAL:
        return listens ? FW_ON_INPUT : FW_ON_PROCESS;
    case FW_DESCRIPTOR_INPUT:
        return polls ? FW_ON_INPUT : FW_ON_FILE;
    case FW_DESCRIPTOR_UNKNOWN:
    case FW_DESCRIPTOR_LOCAL_SOCKET:
        if (polls && listens && length_ns >= silence_ns)
            return FW_ON_INPUT;
        return polls || descriptor ? FW_ON_PROCESS : FW_ON_FILE;
    case FW_DESCRIPTOR_PIPE:
    case FW_DESCRIPTOR_PROCESS:
        return FW_ON_PROCESS;
    case FW_DESCRIPTOR_NETWORK:
        return FW_ON_NETWORK;
    case FW_DESCRIPTOR_GPU:
        return polls ? FW_ON_GPU_WAIT : FW_ON_FILE;
    case FW_DESCRIPTOR_TIMER:
        return FW_ON_TIMER;
    case FW_DESCRIPTOR_EVENT:
        return FW_ON_THREAD;
    default:
        return FW_ON_FILE;
    }
}

static struct fw_doing on_descriptor(const struct fw_span *call, unsigned found)
{
    struct fw_doing doing = {.descriptor =
                                 call->descriptor ? call->descriptor : descriptor_by_signs(found)};
    bool listens = !(found & (FW_SIGN_WRITES | FW_SIGN_ROUND_TRIP));
    doing.resource = (uint8_t)by_descriptor(call, doing.descriptor, listens);
    doing.listens = listens && doing.descriptor == FW_DESCRIPTOR_WINDOW_SYSTEM && call->stack;
    bool guessed = doing.resource == FW_ON_INPUT
                       ? doing.descriptor != FW_DESCRIPTOR_INPUT
                       : !call->descriptor && doing.resource != FW_ON_FILE;
    doing.basis = guessed ? FW_BY_NAME : FW_MEASURED;
    /* Whatever it watched, only the clock ended it. A reply that never came is no timer, though. */
    if (call->flags & FW_SPAN_TIMED_OUT && doing.resource != FW_ON_INPUT &&
        doing.resource != FW_ON_NETWORK)
        doing.resource = FW_ON_TIMER;
    return doing;
}

enum fw_chore fw_chore_in(struct fw_signs *signs, const struct fw_span *call)
{
    if (call->kind == FW_CALL_COLLECT)
        return call->flags & FW_SPAN_ASKED_FOR ? FW_CHORE_ASKED_COLLECT : FW_CHORE_COLLECT;
    return call->kind == FW_CALL_RUNTIME ? fw_name_chore(signs, call->name) : FW_CHORE_NONE;
}

struct fw_doing fw_doing_in(struct fw_signs *signs, const struct fw_span *call,
                            const struct fw_link *link)
{
    const struct fw_capture *capture = signs->analysis->capture;
    struct fw_doing doing = by_kind(call->kind);
    if (call->flags & FW_SPAN_LOST)
        return (struct fw_doing){FW_ON_UNKNOWN};
    if (call->flags & FW_SPAN_IDLE)
        return (struct fw_doing){FW_ON_THREAD, .basis = FW_BY_NAME};
    if (fw_chore_in(signs, call))
        return (struct fw_doing){FW_ON_CPU, fw_work_of_chore(fw_chore_in(signs, call))};
    /* Its time limit only asks the holder to let go. */
    if (doing.resource == FW_ON_THREAD && fw_awaits_gil(signs, call->stack))
        return doing;
    if (call->flags & FW_SPAN_POLL_LOOP)
        return (struct fw_doing){FW_ON_GPU_WAIT};
    if (doing.resource == FW_ON_DISPLAY)
        return (struct fw_doing){capture->facts[FW_FACT_SOFTWARE_GPU] ? FW_ON_SOFTWARE_PRESENT
                                                                      : FW_ON_DISPLAY};
    if (call->flags & FW_SPAN_GPU_WAIT)
        return (struct fw_doing){FW_ON_GPU_WAIT,
                                 doing.resource == FW_ON_CPU || doing.resource == FW_ON_GPU_WAIT
                                     ? doing.work
                                     : FW_WORK_OWN};
    if (call->flags & FW_SPAN_FIRST_USE)
        return (struct fw_doing){FW_ON_CPU, FW_WORK_COMPILE};
    if (doing.resource == FW_ON_CPU || doing.resource == FW_ON_GPU_WAIT)
        return doing;

    if (link && link->thread < capture->threads.count)
        return (struct fw_doing){capture->threads.items[link->thread].role == FW_THREAD_DRIVER
                                     ? FW_ON_GPU_WAIT
                                     : FW_ON_THREAD};
    unsigned found = fw_name_signs(signs, call->name);
    if (call->kind == FW_CALL_IO || call->kind == FW_CALL_EVENT_WAIT ||
        call->descriptor == FW_DESCRIPTOR_PROCESS)
        return on_descriptor(
            call, found | (fw_stack_signs(signs, call->stack) & ~(unsigned)FW_SIGN_WRITES));
    if (found & FW_SIGN_POLLS)
        return (struct fw_doing){FW_ON_THREAD, .basis = FW_BY_NAME};
    if (call->kind == FW_CALL_WAIT && call->flags & FW_SPAN_TIMED_OUT)
        return (struct fw_doing){FW_ON_TIMER};
    if (call->kind == FW_CALL_WAIT && capture->names_wakers && found & FW_SIGN_TIMED &&
        !(call->flags & FW_SPAN_UNFINISHED))
        return (struct fw_doing){FW_ON_TIMER, .basis = FW_BY_NAME};
    return doing;
}
