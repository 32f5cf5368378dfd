/* cause.h: what explains most of a slow frame's excess over its neighbours. */
#ifndef FW_ANALYZE_VERDICT_CAUSE_H
#define FW_ANALYZE_VERDICT_CAUSE_H

#include "analyze/account/piece.h"
#include "analyze/analysis.h"
#include "analyze/rules/clock_fall.h"

enum fw_cause_kind {
    FW_CAUSE_UNEXPLAINED = 0,
    FW_CAUSE_COMPILE,
    FW_CAUSE_UPLOAD,
    FW_CAUSE_ALLOCATE,
    FW_CAUSE_GPU_WAIT,
    FW_CAUSE_GPU_WORK,
    FW_CAUSE_PRESENT,
    FW_CAUSE_LOCK,
    FW_CAUSE_SLEEP,
    FW_CAUSE_IO,
    FW_CAUSE_PAGE_FAULT,
    FW_CAUSE_PREEMPTED,
    FW_CAUSE_CPU,
    FW_CAUSE_PAUSED,
    FW_CAUSE_GC,
    FW_CAUSE_THROTTLED,
};

enum {
    FW_LONGEST_CHAIN = 8,
    FW_MOST_PARTS = 3,
};

/* Who had the cores. */
enum fw_crowd {
    FW_CROWD_UNKNOWN = 0,
    FW_CROWD_OTHER_PROGRAMS,
    FW_CROWD_OWN_THREADS,
    FW_CROWD_PERHAPS_WORKERS, /* Other processes, among which are the program's own. */
};

/* Why no function is named. */
enum fw_no_place {
    FW_PLACE_NAMED = 0,
    FW_PLACE_FEW_SAMPLES,
    FW_PLACE_NO_OWN_CODE,
    FW_PLACE_SPREAD,
};

/* Something that holds part of the excess. */
struct fw_cause_part {
    const char *name; /* The call, or NULL. */
    double excess_ms;
    uint8_t resource;
};

/* Strings are static, the capture's or the arena's; NULL where unknown. Times are NaN if unknown.
 */
struct fw_cause {
    enum fw_cause_kind kind;
    bool inferred;
    uint32_t thread;  /* The culprit, or FW_NO_THREAD. */
    const char *name; /* The call, zone or GPU pass that took the time. */
    struct fw_site site;
    const char *leaf;    /* The library function that the user's code called. */
    const char *subject; /* The label of the object concerned, or the file. */
    const char *helper;  /* The user's own that ran, where `site` is the caller that spent it. */
    fw_stack stack;
    double ms, usual_ms;      /* How long that took. */
    int64_t start_ns, end_ns; /* When; equal if unknown. */
    size_t frame; /* The index of the frame that it began in or, for GPU work, was submitted in. */
    struct fw_frame_range slow;                   /* What it is the cause of. */
    struct fw_chain_link chain[FW_LONGEST_CHAIN]; /* The presenting thread's wait first. */
    size_t chain_length;

    struct fw_piece piece; /* The largest of those that it is made of. Its zone is NULL. */
    size_t count;          /* Of calls or zones. */
    double ready_ms;       /* The same thread's wait for a core beside it. */
    double faults;
    double gpu_ms, usual_gpu_ms; /* The frame's. */
    double cap_fps;              /* The lower rate that a stretch was locked to, or 0. */
    double tight_ms;             /* Ordinary work that left too little of a refresh, or 0. */
    enum fw_chore chore;         /* What a runtime did for itself. */
    struct fw_clock_fall fall;
    enum fw_crowd crowd;
    enum fw_no_place no_place;
    bool in_zone, numbered; /* `name` is a zone; and others like it carry other numbers. */
    bool is_general;        /* Usual frames spend most of their time under this function too. */
    bool at_one_line;       /* Its location holds nearly all of its time. */
    bool is_mixed;          /* Its time is of several kinds, of which `kind` is the largest. */
    bool may_be_vsync;      /* The wait may only be the result of missing a refresh. */
    bool missed_refresh, unusual_wait, idled, beside_profiler;
    struct fw_cause_part parts[FW_MOST_PARTS]; /* Of an unexplained one. */
    const struct fw_pass_limiter *limiter;
    const char *fix; /* A row of knowledge's; NULL if none is known. */
};

static inline struct fw_cause fw_unexplained(void)
{
    return (struct fw_cause){.thread = FW_NO_THREAD, .ms = NAN, .frame = FW_NO_FRAME};
}

const char *fw_cause_name(enum fw_cause_kind kind); /* As in JSON. */

/* Not the program's doing, so that no change to it would help. */
bool fw_cause_is_external(const struct fw_cause *cause);
/* Equal for causes that one change would cure, in every run and build. */
uint64_t fw_cause_identity(const struct fw_cause *cause);
/* The user's line that waited for the culprit; NULL if there is none. */
const char *fw_cause_wait_location(const struct fw_analysis *analysis,
                                   const struct fw_cause *cause);

#endif
