/* core.h: what the files of the probe's core and its C library wrappers share. */
#ifndef FW_PROBE_CORE_H
#define FW_PROBE_CORE_H

#include "probe/probe.h"
#include "probe/runtimes/runtime.h"

enum {
    FW_MARKER_DEPTH = 64,
    FW_OPEN_CALL_DEPTH = 4,
    FW_GRAPHICS_DOMAIN = 1, /* Of markers. NVTX has the others. */
    /* The id of a script's function, or of a marker, that ends frames. */
    FW_SCRIPT_STEP = FW_FUNCTION_LIMIT - 1,
    /* Shorter calls only add to sums. */
    FW_SPAN_MIN_NS = 50 * 1000,
    /* Longer spans carry their own stack; shorter ones share that of their call site. */
    FW_OWN_STACK_NS = 1000 * 1000,
    /* The same for the waits of other threads than the presenting one, which are mostly idling. */
    FW_OWN_WAIT_STACK_NS = 20 * 1000 * 1000,
    /* After this long without a wait, a thread says how it spent the time. */
    FW_BUSY_NS = 2 * 1000 * 1000,
};

/* One function that a thread has called. The flushed_ fields belong to whoever flushes. */
struct fw_tally {
    uint32_t function;
    _Atomic uint32_t extra_count; /* Calls that must stay off the fast path. */
    _Atomic uint32_t sampled;
    _Alignas(8) _Atomic int64_t total_ns;
    uint32_t flushed_count, flushed_wasteful;
    int64_t flushed_ns;
    int64_t last_timed_ns; /* When the thread last ended a timed call of it. */
};

/* What a thread knows from the one that started it. */
struct fw_thread_birth {
    uintptr_t routine, stack_top;
    size_t stack_size;
    bool in_api;
    int32_t starter;
    int64_t started_ns;
};

static inline bool fw_on_own_stack(const struct fw_thread_birth *birth, uintptr_t sp)
{
    return sp < birth->stack_top && birth->stack_top - sp < birth->stack_size;
}

struct fw_open_call {
    const void *stack;         /* Its caller's, which tells it from the others. */
    _Atomic uint32_t *waiters; /* A count that it has added 1 to while it is open, or NULL. */
    int64_t since_ns;
    uint32_t function, kind;
};

struct fw_marker {
    int64_t start_ns; /* 0 if only `tick` was read. */
    uint32_t tick;
    fw_name name;
    uint32_t domain, serial;
    bool ends_frame;
};

/* The part of a thread's state that starts from zero. What every wait touches comes last, next to
 * the start of struct fw_probe_thread: a thread that has just woken finds its caches cold. */
struct fw_thread_life {
    int64_t frame_call_start_ns; /* Of a cheap call that ends a frame; else 0. */
    int64_t last_present_ns, usual_frame_ns, kept_up_ns;
    uint32_t marker_depth, markers_begun, reports;
    uint32_t waiting_zones, waiting_since_tail; /* Sent since the ring was last drained. */
    int64_t sampled_run_ns;
    struct fw_usage_record usage; /* The last one sent. */
    uintptr_t runtime_words[FW_RUNTIME_COUNT + 1][FW_RUNTIME_WORDS];
    void *signal_context; /* While a sample is being sent. */
    uintptr_t handle;     /* Its pthread_t. */
    struct fw_thread_birth birth;
    unsigned char *ring;
    uint32_t head;

    volatile bool writing; /* Keeps a signal handler out of a half-written record. */
    volatile bool reporting;
    bool presents;
    bool jumped; /* The sampler has asked to be told again. */
    int32_t tid;
    volatile uint32_t libc_call;
    volatile uint32_t open_count;
    struct fw_open_call open[FW_OPEN_CALL_DEPTH];
    uintptr_t awaited;
    struct fw_slot *slot;
    int64_t reported_ns, waited_ns, busy_since_ns, short_waits_ns, short_reads_ns;
};

/* Never unmapped, since others read its counts. A later thread takes it over, counts and all. */
struct fw_thread_state {
    struct fw_thread_state *next, *next_counting;
    _Atomic uint32_t taken, tally_count;
    struct fw_thread_life life;
    struct fw_probe_thread shown;
    struct fw_marker markers[FW_MARKER_DEPTH];
    fw_name brief_markers[64]; /* Those that were brief when they last ended, by a hash. */
    uint16_t tally_of[FW_FUNCTION_LIMIT]; /* One more than the index; 0 if never called. */
    struct fw_tally tallies[FW_FUNCTION_LIMIT];
    struct fw_script script;
};

struct fw_probe_process {
    struct fw_shared *shared; /* NULL without a recorder. */
    /* 0 in the child of a fork, until the probe has noticed. */
    volatile unsigned char *unforked;
    int32_t pid;
    _Atomic uint32_t lacks, lacks_sent;
    uint32_t image, slot_flags, pid_namespace;
    uint32_t frame_function;
    /* It has made a graphics call, or is part of a job (jobs.c). Until then it sends nothing: most
     * are shells and helpers. */
    _Atomic bool draws;
    _Atomic bool presents, has_frames, range_ends_frames;
    struct fw_thread_state *_Atomic threads;
};

extern struct fw_probe_process fw_process;

static inline struct fw_thread_state *fw_state_of(struct fw_probe_thread *thread)
{
    return thread ? (struct fw_thread_state *)((char *)thread -
                                               offsetof(struct fw_thread_state, shown))
                  : NULL;
}

static inline bool fw_sending(void)
{
    return atomic_load_explicit(&fw_process.draws, memory_order_relaxed) && *fw_process.unforked &&
           atomic_load_explicit(&fw_process.shared->recording, memory_order_relaxed);
}

/* ---- process.c */
void fw_process_become_image(struct fw_shared *shared);
void fw_process_find_frame_function(struct fw_shared *shared);
void fw_process_start_sending(void);
void fw_process_draws(void);
/* `exit_apis` may be NULL. */
void fw_process_finish(void (*exit_apis)(void));
/* False in the child of a vfork, which runs on its parent's memory. A system call. */
bool fw_in_own_process(void);
/* Tells the recorder what has been left out, if there is anything new. */
void fw_send_lacks(struct fw_thread_state *state);
/* Tells the user, once, if the recorder has died. */
void fw_check_recorder(void);

/* ---- jobs.c */
/* This process works without drawing, and is worth recording all the same. */
void fw_job_computes(void);
/* Whether the child of a fork is to be recorded at once. */
bool fw_job_forks_workers(void);
/* Does now and then what the end of a frame does, in a process that has none. */
void fw_job_keep_up(struct fw_thread_state *state, int64_t now_ns);

/* ---- markers.c */
struct fw_marker fw_marker_begin(struct fw_thread_state *state, fw_name name);
void fw_marker_end(struct fw_thread_state *state, const struct fw_marker *marker, uint32_t flags);
/* Both return the marker's depth; -1 if that domain has none open. */
uint32_t fw_marker_push(struct fw_thread_state *state, uint32_t domain, fw_name name);
int32_t fw_marker_pop(struct fw_thread_state *state, uint32_t domain);

/* ---- threads.c */
void fw_threads_after_fork(void);
/* `birth` may be NULL. Returns NULL where the thread cannot be recorded. */
struct fw_thread_state *fw_thread_attach(const struct fw_thread_birth *birth);
void fw_thread_detach(void);

static inline struct fw_thread_state *fw_thread_current(void)
{
    return fw_probe_self && *fw_process.unforked ? fw_state_of(fw_probe_self)
                                                 : fw_thread_attach(NULL);
}

/* ---- stacks.c */
/* The registers of the function that uses it, which must not return before they are sent. */
static inline __attribute__((always_inline)) struct fw_stack_copy fw_registers_here(void)
{
    uintptr_t pc = 0, sp = 0, fp = 0, lr = 0;
#if defined(__x86_64__)
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
                     : "=a"(pc), "=c"(sp), "=d"(fp));
#elif defined(__i386__)
    __asm__ volatile("mov %%ebp, %2; mov %%esp, %1; call 1f; 1: pop %0"
                     : "=a"(pc), "=c"(sp), "=d"(fp));
#elif defined(__aarch64__)
    __asm__ volatile("mov %2, x29; mov %3, x30; mov %1, sp; adr %0, ."
                     : "=r"(pc), "=r"(sp), "=r"(fp), "=r"(lr));
#endif
    return (struct fw_stack_copy){pc, sp, fp, lr};
}

/* Each sends a record, whose header needs only its type. They return false if it was dropped. */
bool fw_send(struct fw_thread_state *state, struct fw_record *record, size_t size);
bool fw_send_with_stack(struct fw_thread_state *state, struct fw_record *record, size_t size,
                        const struct fw_stack_copy *registers);
/* Sends the stack the first time that a call comes from this place. */
fw_site fw_site_of(struct fw_thread_state *state, struct fw_probe_caller caller);
void fw_sites_forget(void);
static inline bool fw_site_is_sure(fw_site site)
{
    return site && !(site & FW_SITE_UNSURE);
}

/* ---- modules.c, in libc/ and windows/ */
void fw_send_modules(struct fw_thread_state *state);
/* Of the one that holds `address`, or of all for NULL; only once the process draws. */
void fw_tell_of_modules(const void *address);

/* ---- scripts.c */
#ifdef _WIN32
/* No runtime's frames are read there. */
#define fw_scripts_find(address) ((void)0)
#define fw_scripts_present() false
#define fw_script_read(state, interrupted) NULL
#define fw_script_holder(state, awaited) 0
#else
/* Looks for runtimes in the library that holds `address`, or in all for NULL. */
void fw_scripts_find(const void *address);
bool fw_scripts_present(void);
/* NULL if the thread is in no script. The caller has set `writing`. */
const struct fw_script *fw_script_read(struct fw_thread_state *state,
                                       const struct fw_stack_copy *interrupted);
/* Who holds it, if it is a runtime's own lock; or 0. */
int32_t fw_script_holder(const struct fw_thread_state *state, uintptr_t awaited);
#endif

/* ---- calls.c */
/* Gives the span a stack and sends it. A caller without a return address has no call site. */
void fw_send_span(struct fw_thread_state *state, struct fw_span_record *span,
                  struct fw_probe_caller caller);
/* When a call that saw the tick move from `tick` began; 0 if it may well have been short. */
int64_t fw_start_by_tick(uint32_t tick, int64_t now_ns);

/* ---- open_calls.c */
/* Returns NULL if too many are open. */
struct fw_open_call *fw_open_call(struct fw_thread_state *state, struct fw_probe_caller caller,
                                  uint32_t function, uint32_t kind, int64_t start_ns);
/* Does nothing if that caller's call is not open. */
void fw_close_call(struct fw_thread_state *state, struct fw_probe_caller caller);
/* This thread is leaving whatever it is in, without returning. */
void fw_thread_escaped(void);

/* ---- counts.c */
struct fw_tally *fw_tally_of(struct fw_thread_state *state, uint32_t function);
void fw_tally_add_time(struct fw_tally *tally, int64_t duration_ns);
void fw_counts_flush(struct fw_thread_state *state, int64_t time_ns);
void fw_counts_escaped(struct fw_thread_state *state);
void fw_counts_after_fork(void);

/* ---- registry.c */
void fw_apis_escaped(void);
void fw_apis_exit(void);
struct fw_probe_function fw_function_of(uint32_t function);
uint32_t fw_function_named(const char *name);

/* ---- names.c */
/* Gives the recorder the function's name and kind, if it lacks them. */
void fw_function_publish(uint32_t function);

/* Of a numbered name, its series'. The program can overwrite it, so read no more than a name's
 * length. Accepts any number. */
static inline const char *fw_name_text(fw_name name)
{
    const struct fw_shared *shared = fw_process.shared;
    if (name & FW_NUMBERED_NAME)
        name = shared->series[(name >> FW_NAME_NUMBER_BITS) % FW_SHARED_SERIES];
    return shared->names + (name < FW_SHARED_NAME_BYTES - FW_SHARED_NAME_LENGTH ? name : 0);
}

/* ---- frames.c */
int64_t fw_frame_end(struct fw_thread_state *state, uint64_t surface, uint32_t function,
                     int64_t start_ns, int64_t end_ns);
/* Ends a frame of FW_SCRIPT_STEP. `name` is what to call that without --frame-on. */
void fw_step_ended(struct fw_thread_state *state, uint64_t surface, fw_name name, int64_t end_ns);
/* `state` may be NULL. `surface` is an id, or 0 for all. */
void fw_send_closing(struct fw_thread_state *state, uint64_t surface);
void fw_frames_after_fork(void);

/* ---- inspect.c */
/* `surface` is an id, and `number` that of its present. Only in a run with --inspect. */
void fw_inspect_frame_ended(uint64_t surface, int64_t number, int64_t end_ns);
void fw_inspect_after_fork(void);

/* ---- life.c and start.c, in each platform's folder */
void fw_process_forked(void);
void fw_life_start(void);
void fw_life_start_sampling(void);
/* For a thread whose start was not seen. */
void fw_life_find_birth(struct fw_thread_life *life);
/* Has fw_thread_detach called as this thread ends. */
void fw_life_watch_thread(struct fw_thread_state *state);
void fw_life_describe(struct fw_slot *slot);
void fw_life_end(void);

/* ---- usage.c */
/* Sends the thread's CPU time, faults and switches so far. A few system calls. */
void fw_usage_send(struct fw_thread_state *state, int64_t now_ns);

/* ---- linux/samples.c */
fw_sample_taker fw_take_sample;

/* ---- libc/ */
void fw_libc_resolve(void);
/* Gives a NULL name for an index past the end. */
struct fw_probe_function fw_libc_function(uint32_t index);
/* Notes that this thread is about to wake whoever waits on `object`. */
void fw_wake(uintptr_t object);

#endif
