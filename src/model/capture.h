/* capture.h: one process of one recording, log or trace. Importers fill it; analyses read it. */
#ifndef FW_MODEL_CAPTURE_H
#define FW_MODEL_CAPTURE_H

#include "model/frames.h"
#include "model/gpu_profile.h"
#include "model/inspection.h"
#include "model/timeline.h"
#include "model/totals.h"
#include "model/warning.h"
#include "support/base/error.h"

/* The numbers of the enumerations are stored in capture files: add, never renumber. */
enum fw_thread_role {
    FW_THREAD_PROGRAM = 0,
    FW_THREAD_DRIVER = 1,   /* Started by the driver. On a software device it is the GPU. */
    FW_THREAD_PROFILER = 2, /* Started by the tool that made the capture. */
    FW_THREAD_ASYNC = 3,    /* No thread: a track of spans that belong to none. */
};

struct fw_capture_warning {
    enum fw_warning_tag tag;
    fw_str message;
};

struct fw_thread {
    int64_t tid;
    fw_str name;
    uint8_t role;       /* enum fw_thread_role */
    uint32_t starter;   /* The index of the thread that started it, plus 1; 0 if unknown. */
    int64_t started_ns; /* When that thread did; 0 if unknown. */
};

struct fw_queue {
    fw_str name;
    uint16_t abilities; /* FW_GPU_GRAPHICS, FW_GPU_COMPUTE, FW_GPU_TRANSFER; 0 if unknown. */
};

/* What the capture says about the set-up. Each is a string, or absent. */
enum fw_fact {
    FW_FACT_API = 0, /* "Vulkan", "OpenGL", "Direct3D 12" */
    FW_FACT_GPU = 1,
    FW_FACT_DRIVER = 2,
    FW_FACT_CPU = 3,
    FW_FACT_RESOLUTION = 4,   /* "1920x1080" */
    FW_FACT_PRESENT_MODE = 5, /* "FIFO", "swap interval 1", "Hardware: Legacy Flip" */
    FW_FACT_VSYNC = 6,        /* "on" or "off": what the program asked for. */
    FW_FACT_ENGINE = 7,
    FW_FACT_CLOCK_MODE = 8,     /* Of the GPU: "base", "boost", "unaltered". */
    FW_FACT_SOFTWARE_GPU = 9,   /* "yes": the driver's threads do the GPU's work. */
    FW_FACT_VALIDATION = 10,    /* The name of a validation layer that was on. */
    FW_FACT_DEBUG_CONTEXT = 11, /* "yes" */
    FW_FACT_CORES = 12,         /* How many the program could run on. */
    FW_FACT_REFRESH_NS = 13,    /* The display's period: "16666667". */
    FW_FACT_FROM_OUTSIDE = 14,  /* "yes": it was recorded with no probe in it. */
    FW_FACT_ON_WINDOWS = 15,    /* "yes": framewhy.exe recorded it. */
    FW_FACT_HAS_WORKERS = 16,   /* "yes": its file also holds processes that have no frames. */
    FW_FACT_COUNT,
};

enum fw_counter_kind {
    FW_COUNTER_OTHER = 0, /* The program's own; only its name says what it is. */
    FW_COUNTER_GPU_LOAD_PCT = 1,
    FW_COUNTER_GPU_CLOCK_MHZ = 2,
    FW_COUNTER_GPU_TEMP_C = 3,
    FW_COUNTER_GPU_POWER_W = 4,
    FW_COUNTER_VRAM_USED_MIB = 5,
    FW_COUNTER_VRAM_TOTAL_MIB = 6,
    FW_COUNTER_THERMAL_THROTTLE = 7, /* 1 while throttled, else 0. */
    FW_COUNTER_POWER_THROTTLE = 8,   /* Likewise. */
    FW_COUNTER_CPU_LOAD_PCT = 9,     /* Of the whole machine. */
    FW_COUNTER_CPU_TEMP_C = 10,
    FW_COUNTER_VRAM_EVICTION = 11, /* A point for each allocation moved out of video memory. */
    FW_COUNTER_PIPELINE_CACHE_MISS = 12, /* A point for each pipeline made: 1 a miss, 0 a hit. */
    FW_COUNTER_GPU_MEMORY_CLOCK_MHZ = 13,
    FW_COUNTER_CPU_CLOCK_MHZ = 14,
    /* These two exist only where they change. */
    FW_COUNTER_PRESENT_MODE = 15, /* As knowledge/present_modes.h numbers them. */
    FW_COUNTER_SESSION = 16,      /* Of logging, from 1. */
};

struct fw_counter_point {
    int64_t time_ns;
    double value; /* Holds until the next point. */
};

struct fw_counter {
    fw_str name;
    uint8_t kind; /* enum fw_counter_kind */
    FW_ARRAY(struct fw_counter_point) points;
};

enum fw_interruption_kind {
    FW_INTERRUPTION_STOPPED = 0, /* The process: by a signal, a debugger or a freezer. */
    FW_INTERRUPTION_MACHINE = 1, /* Nothing ran, the recorder included. */
    FW_INTERRUPTION_SENSORS =
        2, /* The recorder read the GPU's sensors, which can hold a driver up. */
};

/* A time in which something other than the program held, or may have held, all of it up. */
struct fw_interruption {
    int64_t start_ns, end_ns;
    uint8_t kind; /* enum fw_interruption_kind */
};

/* A time whose detail a recording with --hitches-only kept. They may overlap. */
struct fw_kept {
    int64_t start_ns, end_ns;
    bool is_usual; /* It was chosen by the clock, and not for a slow frame. */
};

/* Where the frames' edges come from. */
enum fw_frame_basis {
    FW_FRAMES_BY_PRESENT = 0,
    FW_FRAMES_BY_ZONE = 1,
    FW_FRAMES_BY_ROW = 2,    /* A log with a row a frame. */
    FW_FRAMES_BY_SAMPLE = 3, /* A log whose rows are samples, so stutters are invisible. */
};

/* Which kinds of detail exist, so that "none here" can be told from "not recorded". */
enum fw_detail {
    FW_HAS_SPANS = 1 << 0,
    FW_HAS_GPU_SPANS = 1 << 1,
    FW_HAS_SAMPLES = 1 << 2,
    FW_HAS_SLICES = 1 << 3,
    FW_HAS_CALL_COUNTS = 1 << 4,
};

enum {
    FW_LANES = 4 /* This many threads may read a capture at once, each in a lane of its own. */
};

/* Supplies detail that is not kept in memory. */
struct fw_detail_source {
    /* Appends, in any order, what fw_timeline_copy_range would. */
    bool (*load)(void *context, unsigned lane, int64_t from_ns, int64_t to_ns,
                 struct fw_timeline *out, struct fw_error *err);
    void (*close)(void *context);
    void *context;
};

struct fw_capture {
    const char *format; /* The importer's name; static. */
    fw_str process;
    int64_t pid;              /* 0 if unknown. */
    int64_t origin_ns;        /* The moment that results call 0 s. */
    int64_t start_ns, end_ns; /* What analyses cover. */
    fw_str facts[FW_FACT_COUNT];
    FW_ARRAY(fw_str) labels; /* The user's, each "KEY=VALUE". */

    struct fw_strings strings;
    fw_str *plain_names; /* May be NULL. Read with fw_capture_plain_name. */
    size_t plain_name_count;
    struct fw_stacks stacks;
    FW_ARRAY(struct fw_thread) threads;
    FW_ARRAY(struct fw_queue) queues;
    FW_ARRAY(struct fw_counter) counters;
    FW_ARRAY(struct fw_interruption) interruptions; /* By their start. */
    struct fw_gpu_profile gpu_profile;
    struct fw_totals totals;
    struct fw_inspection inspection; /* Its frames are not among `frames`. */

    struct fw_frames frames;
    enum fw_frame_basis frame_basis;
    fw_str frame_name;                  /* The present call or zone that delimits frames. */
    uint32_t frame_thread;              /* The thread that ends most frames, or FW_NO_THREAD. */
    FW_ARRAY(fw_str) other_frame_zones; /* The runners-up, best first. */
    bool coarse_timestamps;             /* Too coarse to tell stutters. */
    int64_t dropped_frames;             /* Never displayed; -1 if unknown. */
    int64_t generated_frames;           /* Not among `frames`; -1 if unknown. */
    double displayed_fps;               /* NaN if unknown. */
    bool began_with_program; /* Its first frames are the program's first, so may be start-up. */
    /* When the program was ended from outside, or recording stopped, while it still had its
     * surface. 0 if it closed that or ended by itself, or if that is unknown. */
    int64_t interrupted_ns;
    bool ends_by_choice; /* fw_capture_restrict dropped its last frames. */

    /* Importers fill `timeline`, or else set `source`, `detail`, start_ns and end_ns. Analyses read
     * either through fw_capture_window. */
    struct fw_timeline timeline;
    struct fw_detail_source source;
    unsigned lane;
    FW_ARRAY(struct fw_kept) kept; /* Empty if all frames have their detail. */
    unsigned detail;               /* enum fw_detail */
    bool names_wakers; /* A wait that another thread ended says which, so any other ran out. */
    struct fw_timeline_index *index;
    struct fw_error *detail_error; /* Its status is set once a window has failed to load. */

    FW_ARRAY(fw_str) missing; /* What the input cannot tell, and how to capture it. */
    FW_ARRAY(struct fw_capture_warning) warnings; /* What was dropped or passed over. */
};

struct fw_capture *fw_capture_new(void);
void fw_capture_free(struct fw_capture *capture); /* Accepts NULL. */

/* Call once all is filled: sorts and indexes the timeline, and widens the extent to hold it. */
void fw_capture_finish(struct fw_capture *capture);

/* Narrows the analysed time, and drops the frames that do not start inside it. */
void fw_capture_restrict(struct fw_capture *capture, int64_t from_ns, int64_t to_ns);
/* The same for `count` frames, at least one, from index `first`. */
void fw_capture_keep_frames(struct fw_capture *capture, size_t first, size_t count);

/* Replaces `out` with the sorted detail that touches [from_ns, to_ns]. Spans are not clipped. */
void fw_capture_window(const struct fw_capture *capture, int64_t from_ns, int64_t to_ns,
                       struct fw_timeline *out);

/* The first frames from index `first` on that have their detail, as far as one range of it goes.
 * Where there are none, the result starts after the last frame. */
struct fw_frame_range fw_detailed_frames(const struct fw_capture *capture, size_t first,
                                         bool only_usual);

static inline bool fw_frame_has_detail(const struct fw_capture *capture, size_t index)
{
    return !capture->kept.count || fw_detailed_frames(capture, index, false).first == index;
}

/* Sentences, each kept once. */
void fw_capture_add_missing(struct fw_capture *capture, const char *format, ...) FW_PRINTF(2, 3);
void fw_capture_add_warning(struct fw_capture *capture, enum fw_warning_tag tag, const char *format,
                            ...) FW_PRINTF(3, 4);
/* The message of the first warning with that tag, or NULL. */
const char *fw_capture_find_warning(const struct fw_capture *capture, enum fw_warning_tag tag);

/* Finds or adds it. The result holds until the next counter is added. */
struct fw_counter *fw_capture_counter(struct fw_capture *capture, enum fw_counter_kind kind,
                                      const char *name);
/* The first of that kind, or NULL. */
const struct fw_counter *fw_capture_find_counter(const struct fw_capture *capture,
                                                 enum fw_counter_kind kind);

/* NULL if absent. */
static inline const char *fw_capture_text(const struct fw_capture *capture, fw_str id)
{
    return fw_string(&capture->strings, id);
}

/* The name to sum a zone under: "Step#N" for "Step#551", where the number only counts. */
static inline fw_str fw_capture_plain_name(const struct fw_capture *capture, fw_str name)
{
    return name < capture->plain_name_count ? capture->plain_names[name] : name;
}

static inline const char *fw_capture_fact(const struct fw_capture *capture, enum fw_fact fact)
{
    return fw_capture_text(capture, capture->facts[fact]);
}

static inline double fw_capture_seconds(const struct fw_capture *capture, int64_t time_ns)
{
    return (double)(time_ns - capture->origin_ns) / 1e9;
}

#endif
