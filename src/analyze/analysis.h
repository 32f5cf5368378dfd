/* analysis.h: what every analysis is given, and how it names threads and places in the source. */
#ifndef FW_ANALYZE_ANALYSIS_H
#define FW_ANALYZE_ANALYSIS_H

#include "model/capture.h"
#include "support/base/arena.h"

enum {
    FW_USUAL_TOP = 20 /* The longest that a list is unless the user asks. */
};

struct fw_analysis {
    const struct fw_capture *capture;
    struct fw_arena *arena; /* Holds the results. */
    double target_ms;       /* Longer frames are slow. */
    /* A scan of detail that loads on demand looks at about this many frames, spread evenly. 0 means
     * all of them. */
    size_t scan_frames;
    /* Optional: whether a function or file is one of the user's wrappers, to look past. */
    bool (*skips)(void *context, const char *text);
    void *skip_context;
    void (*progress)(double fraction); /* Optional. */
    /* Optional: runs up to `cores` items at once, and waits for them all. */
    void (*in_parallel)(void (*run)(void *item), void *items, size_t count, size_t item_size);
    int cores;
};

/* A place in the user's own code. Either string may be NULL. */
struct fw_site {
    const char *function;
    const char *location; /* file:line */
    enum fw_language language;
};

/* The innermost frame of the user's own code, as a stack; 0 if there is none. */
fw_stack fw_user_frame(const struct fw_analysis *analysis, fw_stack stack);
/* The library function that this frame called, or the library if it has no names; NULL if the
 * stack ends in the user's code, or has none of it. */
const char *fw_leaf_of(const struct fw_analysis *analysis, fw_stack stack);
/* That frame's function and location. */
struct fw_site fw_site_of(const struct fw_analysis *analysis, fw_stack stack);
/* The function that called that frame; NULL if there is none, or its name says nothing. */
const char *fw_caller_of(const struct fw_analysis *analysis, fw_stack stack);
/* The user's frame that called `own`, which is one too, or 0. A function that calls itself was
 * called by whatever began that. */
fw_stack fw_calling_frame(const struct fw_analysis *analysis, fw_stack own);
/* "file:line" of this very frame, or NULL. */
const char *fw_frame_location(const struct fw_analysis *analysis, fw_stack stack);
/* A location with only the last folder of its path, for text. Accepts NULL. */
const char *fw_short_location(const char *location);

/* Its name, or else its id; NULL for FW_NO_THREAD. */
const char *fw_thread_name(const struct fw_capture *capture, struct fw_arena *arena,
                           uint32_t thread);
/* Whether it has the program's name, as a thread does until it is given its own. */
bool fw_thread_is_unnamed(const struct fw_capture *capture, uint32_t thread);
/* Whether the thread does the GPU's work, as a software driver's own threads do. */
bool fw_thread_is_gpu(const struct fw_capture *capture, uint32_t thread);
/* As in JSON, for a span's or count's kind. */
const char *fw_kind_name(unsigned kind);

#endif
