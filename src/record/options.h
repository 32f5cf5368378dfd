/* options.h: what a recording is asked to do, and what came of it. */
#ifndef FW_RECORD_OPTIONS_H
#define FW_RECORD_OPTIONS_H

#include <stdint.h>

#include "support/base/array.h"
#include "support/base/error.h"

typedef void fw_say_function(const char *format, ...) FW_PRINTF(1, 2);

struct fw_record_options {
    const char *const *argv; /* Ends with NULL. */
    int32_t pid;             /* Instead, a process to watch from outside; or 0. */
    const char *output;      /* A file; or a folder or NULL for a name made from the program's. */
    int64_t delay_ns;        /* -1 for none; with a hotkey, that means to wait for it. */
    int64_t duration_ns;     /* Of each capture; -1 for no limit. */
    const char *hotkey;      /* May be NULL, as may the next. */
    const char *frame_on;
    const char *const *labels; /* Each is "KEY=VALUE". */
    size_t label_count;
    bool inspect;
    uint32_t inspect_frame; /* 0 for at the hotkey, which then starts and stops nothing. */
    bool experiments;
    bool file_names;
    bool headless;
    bool hitches_only;
    bool terminate;        /* End the program when the duration is over. */
    bool all_sensors;      /* Also those that are known to cause stutters. */
    fw_say_function *warn; /* For what goes wrong while the program runs. */
    fw_say_function *tell; /* For what goes right. */
    bool warn_of_losses;   /* As well as noting them in the capture. */
};

/* Whether a capture without frames is a result, and not a failure. */
static inline bool fw_needs_no_frames(const struct fw_record_options *options, bool computed)
{
    return options->pid || (!options->frame_on && (options->headless || computed));
}

/* A shell's statuses for a program that cannot start. */
enum fw_launch_status {
    FW_CANNOT_EXECUTE = 126,
    FW_PROGRAM_NOT_FOUND = 127,
};

struct fw_saved_capture {
    char *path;
    int64_t presents; /* Of the process that made most. */
    bool failed;      /* It could not be written to the end. */
};

enum fw_graphics_use {
    FW_GRAPHICS_NONE,
    FW_GRAPHICS_LIBRARY, /* It has loaded one of Vulkan or OpenGL. */
    FW_GRAPHICS_DRIVER,  /* And that has loaded a driver. */
};

/* A process as it was seen from outside. */
struct fw_sighting {
    int32_t pid;
    enum fw_graphics_use graphics;
    const char *obstacle; /* Static, to follow its name; NULL if nothing kept the probe out. */
    char name[128];       /* Empty if it could not be read. */
};

struct fw_record_result {
    int status; /* The program's, as a shell gives it. */
    int signal; /* The one that ended it, or 0. */
    FW_ARRAY(struct fw_saved_capture) captures;

    /* For saying why there are no frames. */
    bool failed;         /* A capture could not be written, which has been said. */
    bool recorded;       /* A capture was started. */
    bool probe_loaded;   /* In any process. */
    bool computed;       /* Some process used NVTX or CUDA. */
    bool drew;           /* Some process made a graphics call. */
    bool frame_on_known; /* The probe has a call of that name. */
    struct fw_sighting unrecorded;
};

void fw_record_result_release(struct fw_record_result *result);

#endif
