/* probe.h: what the wrappers inside the recorded program call.
 *
 * Everything here may be called from any thread and at any time, also with no recorder; none of it
 * blocks or changes errno. A call made inside another API call is neither counted nor timed. */
#ifndef FW_PROBE_PROBE_H
#define FW_PROBE_PROBE_H

#include <stdbool.h>
#include <stddef.h>

#include "probe/apis.h"
#include "probe/platform.h"

#ifdef _WIN32
#define FW_PROBE_EXPORT
#else
#define FW_PROBE_EXPORT __attribute__((visibility("default")))
#endif
#define FW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Where the program called the wrapper. Use it in the function that the program called. */
struct fw_probe_caller {
    const void *return_address, *stack;
};
#define FW_CALLER        \
    (fw_probe_unwinds(), \
     (struct fw_probe_caller){__builtin_return_address(0), __builtin_dwarf_cfa()})

/* Has the unwinder tell the core when an exception or a cancellation passes through the function
 * that uses it. It costs no instruction. FW_CALLER and fw_probe_enter include it. */
static inline __attribute__((always_inline)) void fw_probe_unwinds(void)
{
#ifndef _WIN32
    __asm__ volatile(".cfi_personality 0x1b, fw_probe_personality");
#endif
}

/* For a call that seems to be inside another: closes those that the program must have left by a
 * jump that the probe did not see. Timed calls do this themselves. */
void fw_probe_close_left_calls(struct fw_probe_caller caller, enum fw_call_kind kind);

/* ---- Cheap calls: counted, and seen as a span with a stack only if the tick moved meanwhile.
 *
 *     struct fw_probe_cheap cheap = fw_probe_enter(id);
 *     real(arguments);
 *     fw_probe_leave(cheap);
 *
 * Assembly may do the same: if fw_probe_self is NULL, `inside` is not 0 or counts[id] is 0, use the
 * C path; else add 1 to counts[id], set `inside` to id and read *tick. After the call, call
 * fw_probe_leave_slowly if *tick has moved, else clear `inside`. */

struct fw_probe_thread {
    const _Atomic uint32_t *tick;
    volatile uint32_t inside; /* The API call that owns the time, or 0: all a cheap call sets. */
    volatile uint32_t counts[FW_FUNCTION_LIMIT];
    volatile uint32_t wasteful[FW_FUNCTION_LIMIT];
};

#ifdef _WIN32
#define fw_probe_self (*(struct fw_probe_thread **)fw_thread_word(FW_WORD_SELF))
#else
extern FW_PROBE_TLS struct fw_probe_thread *fw_probe_self;
#endif

struct fw_probe_cheap {
    struct fw_probe_thread *thread; /* NULL if this call is not recorded. */
    uint32_t tick;
};

struct fw_probe_cheap fw_probe_enter_slowly(uint32_t function);
/* Clears `inside`. `tick` is what was read before the call. */
void fw_probe_leave_slowly(struct fw_probe_thread *thread, uint32_t tick);
/* The same for a function that is watched during only one tick in `ticks`. */
void fw_probe_leave_sampled(struct fw_probe_thread *thread, uint32_t tick, uint32_t ticks);

static inline __attribute__((always_inline)) struct fw_probe_cheap fw_probe_enter(uint32_t function)
{
    fw_probe_unwinds();
    struct fw_probe_thread *thread = fw_probe_self;
    if (FW_UNLIKELY(!thread || thread->inside))
        return fw_probe_enter_slowly(function);
    uint32_t count = thread->counts[function];
    if (FW_UNLIKELY(!count))
        return fw_probe_enter_slowly(function);
    thread->counts[function] = count + 1;
    thread->inside = function;
    return (struct fw_probe_cheap){thread,
                                   atomic_load_explicit(thread->tick, memory_order_relaxed)};
}

static inline void fw_probe_leave(struct fw_probe_cheap cheap)
{
    if (FW_UNLIKELY(!cheap.thread))
        return;
    if (FW_UNLIKELY(atomic_load_explicit(cheap.thread->tick, memory_order_relaxed) != cheap.tick))
        fw_probe_leave_slowly(cheap.thread, cheap.tick);
    else
        cheap.thread->inside = 0;
}

enum {
    FW_FEW_VERTICES = 36 /* A cube's. */
};

/* One counted call of `function` was a bind that changed nothing, or a draw of few vertices. */
static inline void fw_probe_wasteful(uint32_t function)
{
    struct fw_probe_thread *thread = fw_probe_self;
    if (thread)
        thread->wasteful[function]++;
}

/* Whether this thread is inside an API call, so that the caller is the driver, not the program. */
static inline bool fw_probe_in_api(void)
{
    return fw_probe_self && fw_probe_self->inside;
}

/* ---- Timed calls: about 70 ns each. Waits for the GPU, submits, acquires, presents and calls with
 * `keep` set always become spans, as do occasional allocations and uploads; the rest if they take
 * 50 microseconds. Every span has a stack. */

struct fw_probe_call {
    struct fw_probe_thread *thread; /* NULL if this call is not recorded. */
    struct fw_probe_caller caller;
    uint32_t function;
    int64_t start_ns, end_ns;
    int64_t start_cpu_ns; /* -1 unless measured, which it is for waits for the GPU. */

    /* The wrapper may set these at any time before the end. */
    enum fw_call_kind kind;
    uint32_t flags; /* enum fw_probe_span_flag */
    bool keep;
    struct fw_probe_link link;
};

/* Returns false if the call is not recorded; fw_probe_end then does nothing. Calls that the
 * wrapper itself makes between the two count as part of this one. */
bool fw_probe_begin(struct fw_probe_call *call, uint32_t function, struct fw_probe_caller caller);
/* The same, where the arguments give another kind than the table does. */
bool fw_probe_begin_as(struct fw_probe_call *call, uint32_t function, enum fw_call_kind kind,
                       struct fw_probe_caller caller);
void fw_probe_end(struct fw_probe_call *call);

/* After fw_probe_end of a present, once for each surface. `surface` is any number that stays the
 * same across resizes. Returns the number of the frame that ended, or -1 if none did. */
int64_t fw_probe_present(const struct fw_probe_call *call, uint64_t surface);
/* Of surfaces that are drawn equally long, the largest is the main one. */
void fw_probe_surface_sized(uint64_t surface, uint32_t width, uint32_t height);
/* Frees the surface's frame counter for another. No frame is overdue on it from now on. */
void fw_probe_surface_destroyed(uint64_t surface);
/* Nothing draws to it any more, unless a later present shows otherwise. */
void fw_probe_surface_left(uint64_t surface);

/* With --frame-on, the core ends a frame after each call of that function, cheap or timed, and
 * presents end none. This gives the function's id, or 0 without the flag. */
uint32_t fw_probe_frame_function(void);

/* This call, to keep with a fence, buffer or query and copy to the `link` of a later wait on any
 * thread. Fill in its object. One clock read and one table look-up. */
struct fw_probe_link fw_probe_issue(uint32_t function, struct fw_probe_caller caller);

/* A span that is not one call, such as a loop of polls (FW_PROBE_POLL_LOOP), ending now. Call it
 * from inside the wrapper of its last call. `link` may be NULL; `cpu_ns` is -1 if unknown. */
void fw_probe_span(uint32_t function, enum fw_call_kind kind, uint32_t flags, int64_t start_ns,
                   int64_t cpu_ns, const struct fw_probe_link *link, struct fw_probe_caller caller);

/* A debug marker on this thread's timeline. Pairs need not balance. */
void fw_probe_marker_push(fw_name name);
void fw_probe_marker_pop(void);

/* ---- The GPU. The recorder sums each frame's GPU time from the spans, by their submit_ns. */

/* Returns a new queue's id. `abilities` are FW_PROBE_GPU_GRAPHICS, _COMPUTE and _TRANSFER. Queues
 * of one name are shown as one. */
uint32_t fw_probe_queue(const char *name, uint32_t abilities);
/* Fills in the header. Send it within about half a second of the work's end. */
void fw_probe_gpu_span(struct fw_gpu_span_record span);
/* Puts a part inside its submit, since a GPU's stages may write timestamps a little out of turn.
 * False if it is empty, or further outside: that is from a run of the same commands on another
 * queue. */
static inline bool fw_gpu_span_fit(struct fw_gpu_span_record *part,
                                   const struct fw_gpu_span_record *whole)
{
    const int64_t slack_ns = 200000;
    if (part->start_ns < whole->start_ns - slack_ns || part->end_ns > whole->end_ns + slack_ns)
        return false;
    part->start_ns = part->start_ns > whole->start_ns ? part->start_ns : whole->start_ns;
    part->end_ns = part->end_ns < whole->end_ns ? part->end_ns : whole->end_ns;
    return part->start_ns < part->end_ns;
}
/* Where the GPU's clock cannot be read: work starts after its submit, and has ended by now. */
static inline int64_t fw_gpu_start_within(int64_t start_ns, int64_t end_ns, int64_t submit_ns)
{
    int64_t early_ns = end_ns - fw_probe_now_ns();
    start_ns -= early_ns > 0 ? early_ns : 0;
    return start_ns > submit_ns ? start_ns : submit_ns;
}
/* Whether this thread's ring is half full, so that results which can wait should. */
bool fw_probe_backlogged(void);
/* The display's, where the program has asked the API for it. */
void fw_probe_refresh_period(int64_t period_ns);
/* A pipeline was made, and the driver said whether its cache had it. */
void fw_probe_pipeline_cache(bool missed);

/* ---- Everything else */

/* Whether a recorder started this process. If not, wrappers should only forward. */
bool fw_probe_attached(void);
/* False before --delay is over and between captures: GPU timing can rest. */
bool fw_probe_recording(void);

/* Copies the text. Ids hold for the whole run, in every thread and process. Costs a hash. */
fw_name fw_probe_name(const char *text);
fw_name fw_probe_name_sized(const char *text, size_t length);

void fw_probe_fact(enum fw_probe_fact fact, const char *value);

/* The C library's dlsym, never the probe's own. */
typedef void *fw_dlsym_function(void *handle, const char *name);
fw_dlsym_function *fw_probe_real_dlsym(void);

#endif
