/* events.h: the records that say what a program did, whichever source saw it.
 *
 * 32-bit and 64-bit programs share one layout: no pointers, no `long`, and every 64-bit field at a
 * multiple of 8. Times are CLOCK_MONOTONIC. */
#ifndef FW_PROBE_EVENTS_H
#define FW_PROBE_EVENTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    /* Call sites of one process, and the calls in the path to one. */
    FW_SITE_LIMIT = 8192,
    FW_PATH_CALLS = 62,
    /* With less time off the core than this, the wait for one is not worth a look. */
    FW_OFF_CORE_NS = 200 * 1000,
};

/* Function ids are below this, and 0 is no function. */
enum {
    FW_FUNCTION_LIMIT = 6144
};

/* Stands for a text that its source keeps. 0 is no name. */
typedef uint32_t fw_name;
/* A call site whose stack the recorder has been sent. 0 is none. */
typedef uint32_t fw_site;
/* Added to a site: the call was made at its place, but perhaps not by the same callers. */
#define FW_SITE_UNSURE UINT32_C(0x80000000)

/* The next three have the numbers of their namesakes in the model. */
enum fw_probe_span_flag {
    FW_PROBE_ENDS_FRAME = 1 << 0,
    FW_PROBE_FIRST_USE = 1 << 1, /* A draw with a program or state not used before. */
    FW_PROBE_APPROXIMATE = 1 << 2,
    FW_PROBE_POLL_LOOP = 1 << 4,
    FW_PROBE_WRAPPER = 1 << 5,
    FW_PROBE_GPU_WAIT = 1 << 7, /* Implied by the kinds gpu-wait, present and acquire. */
    FW_PROBE_TIMED_OUT = 1 << 9,
    FW_PROBE_STOPS_WORLD = 1 << 11,
    FW_PROBE_ASKED_FOR = 1 << 12,
};

enum fw_probe_gpu_flag {
    FW_PROBE_GPU_LABEL = 1 << 0, /* Only names the work inside it; may cover idle time. */
    FW_PROBE_GPU_MARKER = 1 << 1,
    FW_PROBE_GPU_PASS = 1 << 2,
    FW_PROBE_GPU_COMPUTE = 1 << 3,
    FW_PROBE_GPU_GRAPHICS = 1 << 4,
    FW_PROBE_GPU_TRANSFER = 1 << 5,
    FW_PROBE_GPU_MAY_IDLE = 1 << 6,
    FW_PROBE_GPU_UNSPLIT = 1 << 7, /* Has no name: the recorder gives it one. */
};

enum fw_probe_fact {
    FW_PROBE_FACT_API = 0, /* "Vulkan", "OpenGL", "OpenGL ES" */
    FW_PROBE_FACT_GPU = 1,
    FW_PROBE_FACT_DRIVER = 2,
    FW_PROBE_FACT_RESOLUTION = 4,   /* "1920x1080" */
    FW_PROBE_FACT_PRESENT_MODE = 5, /* "FIFO", "swap interval 1" */
    FW_PROBE_FACT_VSYNC = 6,        /* "on" or "off" */
    FW_PROBE_FACT_ENGINE = 7,
    FW_PROBE_FACT_SOFTWARE_GPU = 9,   /* "yes" */
    FW_PROBE_FACT_VALIDATION = 10,    /* The layer's name. */
    FW_PROBE_FACT_DEBUG_CONTEXT = 11, /* "yes" */
    FW_PROBE_FACT_REFRESH_NS = 13,
    FW_PROBE_FACT_FROM_OUTSIDE = 14, /* "yes" */
};

/* What the probe left out so as not to harm the program. */
enum fw_probe_lack {
    FW_LACK_SAMPLES_FORBIDDEN,
    FW_LACK_SAMPLES_SMALL_STACK,
    FW_LACK_SAMPLES_NO_TIMERS,
    FW_LACK_SAMPLES_SIGNAL_TAKEN,
    FW_LACK_SAMPLES_VALGRIND,
    FW_LACK_STACKS,
    FW_LACK_USAGE,
    FW_LACK_DESCRIPTORS,
    FW_LACK_NEW_THREADS,
    FW_LACK_ADDRESS_SPACE,
    FW_LACK_PYTHON_VERSION,
    FW_LACK_LUA_VERSION,
    FW_LACK_CSHARP_VERSION,
    FW_LACK_JAVA_VERSION,
    FW_LACK_NODE_VERSION,
    FW_LACK_NODE_LINES,
    FW_LACK_JOURNAL,
    FW_LACK_BRIEF_ZONES,
    FW_LACK_CUPTI_ABSENT,
    FW_LACK_CUPTI_TAKEN,
    FW_LACK_CUPTI_FAILED,
    FW_LACK_PROBE,
    FW_LACK_PRESENT,
    FW_LACK_BREAKPOINTS,
    FW_LACK_LOCKED_MEMORY,
    FW_LACK_WINDOWS_STACKS,
    FW_LACK_WINDOWS_WAITS,
    FW_LACK_ON_WINDOWS,
    FW_LACK_CYCLES,
    FW_LACK_GPU_TIME,
    FW_LACK_MARKERS12,
    FW_LACK_COUNT,
};

/* The recorder's word on where a site's stack holds its return addresses, innermost first. Another
 * call came the same way if its stack has the same ones there. */
struct fw_site_path {
    _Alignas(8) _Atomic uint64_t key; /* That of the site's record; written last. */
    uint32_t count, unused;
    struct {
        uint32_t offset; /* From the stack pointer before the call. */
        uint32_t low_bits;
    } returns[FW_PATH_CALLS];
};

enum fw_record_type {
    FW_RECORD_PADDING, /* Fills the end of the ring. */
    FW_RECORD_SPAN,
    FW_RECORD_SITE,
    FW_RECORD_SAMPLE,
    FW_RECORD_USAGE,
    FW_RECORD_PRESENT,
    FW_RECORD_COUNTS,
    FW_RECORD_GPU_SPAN,
    FW_RECORD_QUEUE,
    FW_RECORD_FACT,
    FW_RECORD_PIPELINE_CACHE,
    FW_RECORD_UNLOAD, /* Only a header: a library was unloaded. */
    FW_RECORD_CLOSING,
    FW_RECORD_LACKS, /* struct fw_named_record, with a bit in `flags` for each enum fw_probe_lack.
                      */
    FW_RECORD_MODULE,
    FW_RECORD_INSPECTED, /* This and the next four are in inspect_events.h. */
    FW_RECORD_DRAW,
    FW_RECORD_DRAW_STATE,
    FW_RECORD_DRAW_STACK,
    FW_RECORD_PICTURE,
    FW_RECORD_ZONE,
    FW_RECORD_TYPE_COUNT,
};

struct fw_record {
    uint32_t type;
    uint32_t size; /* With this header and whatever follows; a multiple of 8. */
};

/* A stack is sections, up to the end of its record. A reader passes over those that it does not
 * know. Where the calls go on in another stack, as under Wine, its registers and memory follow. */
enum fw_section_type {
    FW_SECTION_REGISTERS = 1, /* struct fw_stack_copy */
    FW_SECTION_MEMORY,        /* struct fw_memory_section. The first starts at the stack pointer. */
    FW_SECTION_MEMORY_TO_TOP, /* The same, and no call of the thread's lies beyond it. */
    FW_SECTION_SCRIPT,        /* struct fw_script_section */
};

enum {
    FW_SCRIPT_FRAMES = 200
};

/* These have the numbers of their namesakes in the model. */
enum fw_script_language {
    FW_SCRIPT_PYTHON = 5,
    FW_SCRIPT_LUA,
    FW_SCRIPT_CSHARP,
    FW_SCRIPT_JAVA,
    FW_SCRIPT_JAVASCRIPT,
};

enum fw_script_flag {
    FW_SCRIPT_BUILT_IN = 1 << 0,  /* The runtime's own, whatever its name and file. */
    FW_SCRIPT_CUT = 1 << 1,       /* No function: it stands for calls that were left out. */
    FW_SCRIPT_IF_CALLED = 1 << 5, /* It holds only if the native function at `code` is under way. */
    /* No call: `stack` has the return address, and before it the frame pointer, from which the
     * native stack goes on beyond generated code. */
    FW_SCRIPT_RETURN_SLOT = 1 << 6,
    FW_SCRIPT_PLACE = 1 << 7, /* No call: `code` may be the bytecode that is being interpreted. */
};

/* One call in a runtime's language. */
struct fw_script_frame {
    /* An address in the native frame that runs it; or 0 for the same as its caller. Without any, it
     * is put at the runtime's outermost native frame. */
    uint64_t stack;
    uint64_t
        code; /* For the flags that speak of it; else in Lua, 1 + the line of its definition. */
    fw_name function, file;
    uint32_t line;
    uint8_t language; /* enum fw_script_language */
    uint8_t flags;    /* enum fw_script_flag */
    uint16_t unused;
};

/* Frames follow, innermost first. */
struct fw_script_section {
    struct fw_record header;
    fw_name thread_name; /* What the runtime calls the thread, or 0. */
    uint32_t unused;
};

struct fw_stack_copy {
    uint64_t pc, sp, fp, lr;
};

/* The bytes follow. */
struct fw_memory_section {
    struct fw_record header;
    uint64_t address;
};

/* How every stack starts. */
struct fw_stack_start {
    struct fw_record header;
    struct fw_stack_copy registers;
    struct fw_memory_section memory;
};

static inline struct fw_memory_section fw_memory_section_of(uint64_t address, uint64_t size,
                                                            uint64_t top)
{
    uint32_t type = top - address - size < 8 ? FW_SECTION_MEMORY_TO_TOP : FW_SECTION_MEMORY;
    return (struct fw_memory_section){{type, (uint32_t)(sizeof(struct fw_memory_section) + size)},
                                      address};
}

/* `size` bytes follow. `top` is where the thread's stack ends, or 0 if that is not known. */
static inline struct fw_stack_start fw_stack_start_of(struct fw_stack_copy registers, uint64_t size,
                                                      uint64_t top)
{
    return (struct fw_stack_start){
        {FW_SECTION_REGISTERS, sizeof(struct fw_record) + sizeof registers},
        registers,
        fw_memory_section_of(registers.sp, size, top)};
}

/* A loaded program or library. */
struct fw_module_record {
    struct fw_record header;
    uint64_t start, end;
    char path[488];
};

/* What a wait waited for. All zero if unknown. */
struct fw_probe_link {
    int64_t time_ns; /* When the awaited call was made, the thread was woken, or a sleep was due. */
    uint64_t object;
    fw_name object_type; /* "buffer", "fence", "query"; none for a lock. */
    uint32_t function;   /* The awaited call. */
    fw_site site;        /* Where it was made. */
    int32_t tid;         /* Who made it; or the holder, waker or joined thread. */
};

/* What a call's descriptor is, and the other process at its end. All zero if unknown. */
struct fw_probe_peer {
    uint32_t descriptor; /* enum fw_fd */
    fw_name name;
    int32_t pid; /* Where the name is left to the recorder. */
    uint32_t unused;
};

/* A stack may follow. */
struct fw_span_record {
    struct fw_record header;
    int64_t start_ns, end_ns;
    struct fw_probe_link link;
    struct fw_probe_peer peer;
    uint32_t function;
    fw_name name; /* Where it has no function. */
    fw_site site;
    int32_t cpu_us; /* -1 if unknown. */
    uint32_t kind, flags;
};

struct fw_zone_record {
    struct fw_record header;
    int64_t start_ns, end_ns;
    fw_name name;
    uint32_t flags; /* enum fw_probe_span_flag */
};

/* A stack follows. */
struct fw_site_record {
    struct fw_record header;
    fw_site site;
    uint32_t unused;
    uint64_t key;
    uint64_t sp; /* Before the call. */
    int64_t time_ns;
};

/* A stack may follow. */
struct fw_sample_record {
    struct fw_record header;
    int64_t time_ns;
    uint32_t weight_ns;
    uint32_t function; /* The call in progress, or 0. */
    fw_site site;
    uint16_t blocked;    /* It stands for waits too short to be spans. */
    uint16_t descriptor; /* enum fw_fd, of the last of them. */
};

/* The thread's own totals since it began. */
struct fw_usage_record {
    struct fw_record header;
    int64_t time_ns;
    int64_t run_ns, system_ns;
    int64_t ready_ns; /* The recorder fills this in. -1 if unknown. */
    int64_t minor_faults, major_faults;
    int64_t sleeps;        /* Times that it gave up its core. */
    int64_t waited_ns;     /* In waits and sleeps that the probe saw. */
    int64_t busy_since_ns; /* When the last of those ended. */
    int64_t preemptions;
};

/* Unsigned, as the records may hold anything. */
static inline int64_t fw_usage_off_core_ns(const struct fw_usage_record *before,
                                           const struct fw_usage_record *after)
{
    return (int64_t)((uint64_t)after->time_ns - (uint64_t)before->time_ns -
                     ((uint64_t)after->run_ns - (uint64_t)before->run_ns));
}

/* A thread that did not sleep wanted a core for all of its time off one. */
static inline bool fw_usage_needs_ready_time(const struct fw_usage_record *before,
                                             const struct fw_usage_record *after)
{
    return (!before->time_ns || after->sleeps != before->sleeps) &&
           fw_usage_off_core_ns(before, after) >= FW_OFF_CORE_NS;
}

struct fw_present_record {
    struct fw_record header;
    uint64_t surface;
    int64_t number;
    int64_t start_ns, end_ns;
    uint32_t function;
    uint32_t pixels; /* Of the surface; 0 if unknown. */
};

struct fw_closing_record {
    struct fw_record header;
    uint64_t surface; /* 0 for all, as the process exits. */
    int64_t time_ns;
};

struct fw_count_row {
    uint32_t function, count, wasteful;
    uint32_t sampled;
    int64_t total_ns;
};

/* Rows follow, for the calls of the whole process since the last such record. */
struct fw_counts_record {
    struct fw_record header;
    int64_t time_ns;
};

struct fw_gpu_span_record {
    struct fw_record header;
    int64_t start_ns, end_ns, submit_ns;
    int64_t after_submit_ns; /* Of work on another queue that it waited for, or 0. */
    fw_name name;
    uint32_t queue;
    int32_t tid;    /* Who submitted it, or 0. */
    uint16_t flags; /* enum fw_probe_gpu_flag */
    uint16_t depth;
};

/* A queue (key, name, abilities) or a fact (key, name). */
struct fw_named_record {
    struct fw_record header;
    uint32_t key;
    fw_name name;
    uint32_t flags;
    uint32_t unused;
};

struct fw_pipeline_cache_record {
    struct fw_record header;
    int64_t time_ns;
    uint32_t missed;
    uint32_t unused;
};

#endif
