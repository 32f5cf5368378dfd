#include "analyze/verdict/advice.h"

#include <string.h>

#include "analyze/rules/counters/investigation.h"
#include "knowledge/calls.h"
#include "knowledge/fixes.h"
#include "knowledge/kernel.h"

enum {
    most_names = 64
};

struct names {
    const char *items[most_names];
    size_t count;
};

static void add_name(struct names *names, const char *name)
{
    if (name && names->count < most_names)
        names->items[names->count++] = name;
}

/* Only what lies beneath the user's line says what that line asked for. */
static void add_library_frames(const struct fw_analysis *analysis, struct names *names,
                               fw_stack stack)
{
    const struct fw_capture *capture = analysis->capture;
    const struct fw_stack_frame *frame;
    for (fw_stack own = fw_user_frame(analysis, stack);
         stack != own && (frame = fw_stack_top(&capture->stacks, stack)); stack = frame->caller)
        add_name(names,
                 fw_capture_text(capture, frame->function ? frame->function : frame->module));
}

static enum fw_trouble trouble_of(const struct fw_piece *piece)
{
    static const enum fw_trouble by_descriptor[] = {
        [FW_DESCRIPTOR_PIPE] = FW_TROUBLE_PIPE,
        [FW_DESCRIPTOR_NETWORK] = FW_TROUBLE_NETWORK,
        [FW_DESCRIPTOR_WINDOW_SYSTEM] = FW_TROUBLE_WINDOW_SYSTEM,
        [FW_DESCRIPTOR_GPU] = FW_TROUBLE_DEVICE,
        [FW_DESCRIPTOR_INPUT] = FW_TROUBLE_DEVICE,
        [FW_DESCRIPTOR_TERMINAL] = FW_TROUBLE_TERMINAL,
        [FW_DESCRIPTOR_PROCESS] = FW_TROUBLE_CHILD,
        [FW_DESCRIPTOR_DEVICE] = FW_TROUBLE_DEVICE,
    };
    static const enum fw_trouble by_resource[FW_RESOURCE_COUNT] = {
        [FW_ON_THREAD] = FW_TROUBLE_LOCK,     [FW_ON_TIMER] = FW_TROUBLE_SLEEP,
        [FW_ON_FILE] = FW_TROUBLE_FILE,       [FW_ON_NETWORK] = FW_TROUBLE_NETWORK,
        [FW_ON_PROCESS] = FW_TROUBLE_PROCESS,
    };
    if (piece->descriptor < FW_COUNT_OF(by_descriptor) && by_descriptor[piece->descriptor])
        return by_descriptor[piece->descriptor];
    if (piece->resource != FW_ON_CPU)
        return by_resource[piece->resource] ? by_resource[piece->resource] : FW_TROUBLE_CALL;
    if (piece->work == FW_WORK_FAULTS)
        return piece->flags & FW_PIECE_FROM_DISK ? FW_TROUBLE_DISK_FAULTS : FW_TROUBLE_FAULTS;
    if (piece->work == FW_WORK_ALLOCATE && piece->call_kind != FW_CALL_ALLOCATE)
        return FW_TROUBLE_MEMORY;
    return piece->work == FW_WORK_OWN ? FW_TROUBLE_WORK : FW_TROUBLE_CALL;
}

static bool passes_driver(const struct fw_analysis *analysis, fw_stack stack)
{
    const struct fw_stack_frame *frame;
    for (; (frame = fw_stack_top(&analysis->capture->stacks, stack)); stack = frame->caller)
        if (frame->origin == FW_CODE_DRIVER)
            return true;
    return false;
}

static bool waits_for_lock(const struct fw_analysis *analysis, const struct fw_chain_link *wait)
{
    struct names names = {0};
    add_library_frames(analysis, &names, wait->stack);
    for (size_t i = 0; i < names.count; i++)
        if (fw_names_a_lock(names.items[i]))
            return true;
    return wait->call_kind == FW_CALL_LOCK;
}

/* The function by which the stack entered its innermost binary. */
static const char *entry_of(const struct fw_capture *capture, fw_stack stack)
{
    const struct fw_stack_frame *entry = fw_stack_top(&capture->stacks, stack), *caller;
    while (entry && (caller = fw_stack_top(&capture->stacks, entry->caller)) &&
           caller->module == entry->module)
        entry = caller;
    return entry ? fw_capture_text(capture, entry->function) : NULL;
}

bool fw_is_many_short_calls(const struct fw_analysis *analysis, const struct fw_cause *cause)
{
    /* From outside, every call is seen only in samples. */
    if (!(cause->piece.flags & FW_PIECE_SAMPLED) || !cause->name || cause->chore ||
        analysis->capture->facts[FW_FACT_FROM_OUTSIDE])
        return false;
    if (cause->piece.resource == FW_ON_CPU)
        return !fw_name_matches(FW_LIBC_LONG_CALLS, cause->name);
    /* A long one would have been timed, unless the C library made it itself. */
    const char *entry = entry_of(analysis->capture, cause->stack);
    return cause->piece.resource == FW_ON_FILE && fw_name_matches("read write", cause->name) &&
           entry && strcmp(entry, cause->name) == 0;
}

bool fw_allocates_in_passing(const struct fw_cause *cause)
{
    unsigned kind = cause->piece.call_kind;
    return cause->kind == FW_CAUSE_ALLOCATE && (kind == FW_CALL_SUBMIT || kind == FW_CALL_DRAW ||
                                                kind == FW_CALL_BIND || kind == FW_CALL_GET);
}

static const char *telling_fix(const struct fw_analysis *analysis, const struct fw_piece *piece,
                               fw_stack stack)
{
    struct names names = {0};
    enum fw_trouble trouble = trouble_of(piece);
    if (trouble == FW_TROUBLE_WINDOW_SYSTEM && passes_driver(analysis, stack))
        return fw_fix_for(FW_FIX_LATE_DISPLAY);
    trouble = piece->listens ? FW_TROUBLE_EVENTS : trouble;
    add_name(&names, fw_capture_text(analysis->capture, piece->name));
    add_library_frames(analysis, &names, stack);
    if (trouble == FW_TROUBLE_MEMORY)
        add_library_frames(analysis, &names, piece->inner);
    return fw_telling_fix(trouble, names.items, names.count);
}

/* For causes that are no place in the program's code. */
static const char *outside_fix(const struct fw_cause *cause)
{
    static const enum fw_situation by_crowd[] = {[FW_CROWD_OTHER_PROGRAMS] = FW_FIX_OTHER_CROWD,
                                                 [FW_CROWD_OWN_THREADS] = FW_FIX_OWN_CROWD,
                                                 [FW_CROWD_PERHAPS_WORKERS] = FW_FIX_WORKER_CROWD};
    const struct fw_piece *piece = &cause->piece;
    switch (cause->kind) {
    case FW_CAUSE_PREEMPTED:
        return cause->crowd ? fw_fix_for(by_crowd[cause->crowd]) : NULL;
    case FW_CAUSE_THROTTLED:
        return fw_fix_for(FW_FIX_CLOCKS);
    case FW_CAUSE_GPU_WORK:
        if (cause->limiter && cause->limiter->limits)
            return cause->limiter->fix;
        return fw_fix_for(cause->name || cause->chain_length ? FW_FIX_GPU_WORK : FW_FIX_FIND_PASS);
    case FW_CAUSE_GPU_WAIT:
    case FW_CAUSE_PRESENT:
        if (piece->flags & FW_PIECE_BY_LATENCY && cause->kind == FW_CAUSE_GPU_WAIT)
            return fw_fix_for(FW_FIX_FIND_PASS);
        return fw_fix_for(isnan(cause->gpu_ms) && piece->thread != FW_NO_THREAD
                              ? FW_FIX_NO_GPU_TIMES
                              : FW_FIX_LATE_DISPLAY);
    default:
        if (cause->tight_ms > 0)
            return fw_fix_for(FW_FIX_TIGHT_FRAME);
        return piece->flags & FW_PIECE_SENSORS ? fw_fix_for(FW_FIX_SENSORS) : NULL;
    }
}

static bool is_outside(const struct fw_cause *cause)
{
    if (cause->kind == FW_CAUSE_GPU_WAIT)
        return !cause->unusual_wait && cause->piece.work != FW_WORK_READBACK &&
               !(cause->piece.call_kind == FW_CALL_GPU_WAIT && cause->usual_ms == 0 &&
                 isnan(cause->gpu_ms));
    return cause->kind == FW_CAUSE_PREEMPTED || cause->kind == FW_CAUSE_GPU_WORK ||
           cause->kind == FW_CAUSE_PRESENT || cause->kind == FW_CAUSE_PAUSED ||
           cause->kind == FW_CAUSE_THROTTLED || cause->kind == FW_CAUSE_UNEXPLAINED;
}

static const char *usual_fix(const struct fw_cause *cause)
{
    const struct fw_piece *piece = &cause->piece;
    if (piece->flags & FW_PIECE_DEFERRED && cause->kind == FW_CAUSE_COMPILE)
        return fw_fix_for(FW_FIX_WARM_UP);
    if (piece->flags & FW_PIECE_ON_DRIVER && !(piece->flags & FW_PIECE_DEFERRED))
        return fw_fix_for(FW_FIX_DRIVER_THREAD);
    if (fw_allocates_in_passing(cause))
        return fw_fix_for(FW_FIX_EARLIER_FREE);
    const char *fix = NULL;
    if (cause->in_zone)
        fix = fw_call_fix(cause->name, FW_CALL_ZONE);
    else if (cause->name && cause->kind != FW_CAUSE_CPU)
        fix = fw_call_fix(cause->name,
                          piece->resource == FW_ON_TIMER ? FW_CALL_SLEEP : piece->call_kind);
    if (fix || cause->kind == FW_CAUSE_LOCK)
        return fix;
    if (cause->kind == FW_CAUSE_COMPILE)
        return fw_fix_for(FW_FIX_WARM_UP);
    if (piece->work == FW_WORK_API && piece->call_kind != FW_CALL_OTHER)
        return fw_fix_for(cause->count == 1 ? FW_FIX_DRIVER_THREAD : FW_FIX_MANY_CALLS);
    /* A frame cannot go on without a stage of its own pipeline. */
    bool is_errand = cause->chain_length && !cause->chain[cause->chain_length - 1].routine;
    return fw_fix_for(is_errand               ? FW_FIX_AWAITED_WORK
                      : cause->slow.count > 1 ? FW_FIX_LASTING_WORK
                                              : FW_FIX_WORK);
}

/* A collector's own thread shows no script, but the program has one. */
static const char *chore_fix(const struct fw_analysis *analysis, enum fw_chore chore,
                             fw_stack stack)
{
    const struct fw_stacks *stacks = &analysis->capture->stacks;
    enum fw_language language = fw_script_language(stacks, stack);
    for (size_t i = 0; !language && i < stacks->frames.count; i++)
        if (fw_is_script(stacks->frames.items[i].language))
            language = stacks->frames.items[i].language;
    return fw_chore_fix(chore, language);
}

const char *fw_advise(const struct fw_analysis *analysis, const struct fw_cause *cause,
                      bool startup)
{
    const struct fw_chain_link *wait =
        cause->chain_length ? &cause->chain[cause->chain_length - 1] : NULL;
    if (is_outside(cause))
        return outside_fix(cause);
    if (cause->piece.resource == FW_ON_PROGRAM)
        return fw_fix_for(FW_FIX_FIND_CALL);
    if (!cause->slow.count) {
        bool locks = cause->kind == FW_CAUSE_LOCK && cause->piece.call_kind == FW_CALL_LOCK;
        bool circles = cause->piece.waker == cause->thread + 1 ||
                       (wait && cause->piece.waker == cause->chain[0].thread + 1);
        return locks && circles ? fw_fix_for(FW_FIX_DEADLOCK) : NULL;
    }
    if (startup)
        return fw_fix_for(cause->kind == FW_CAUSE_COMPILE ? FW_FIX_STARTUP_COMPILE
                                                          : FW_FIX_STARTUP);
    if (cause->chore || (wait && wait->for_gil))
        return chore_fix(analysis,
                         fw_chore_collects(cause->chore) || !wait || !wait->for_gil ? cause->chore
                                                                                    : FW_CHORE_GIL,
                         cause->stack);
    if (wait && waits_for_lock(analysis, wait))
        return fw_fix_for(FW_FIX_HELD_LOCK);
    const char *fix = telling_fix(analysis, &cause->piece, cause->stack);
    if (!fix && cause->kind == FW_CAUSE_IO && fw_is_many_short_calls(analysis, cause))
        return fw_fix_for(FW_FIX_SMALL_TRANSFERS);
    return fix ? fix : usual_fix(cause);
}

const char *fw_advise_on_cost(const struct fw_analysis *analysis, const struct fw_cost *cost)
{
    struct fw_piece piece = {.name = cost->name,
                             .resource = cost->resource,
                             .descriptor = cost->descriptor,
                             .listens = cost->listens};
    if (cost->chore)
        return chore_fix(analysis, cost->chore, cost->stack);
    const char *fix = telling_fix(analysis, &piece, cost->stack);
    return fix ? fix : fw_call_fix(fw_capture_text(analysis->capture, cost->name), cost->call_kind);
}
