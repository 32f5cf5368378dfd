/* events.h: the raw events of the threads and the GPU, filtered and ordered. */
#ifndef FW_ANALYZE_PROFILE_EVENTS_H
#define FW_ANALYZE_PROFILE_EVENTS_H

#include "analyze/analysis.h"

/* A filter on names. Without `accepts` it lets everything through. */
struct fw_name_filter {
    bool (*accepts)(void *context, const char *text);
    void *context;
};

struct fw_event_query {
    size_t frame; /* An index, or FW_NO_FRAME for the whole capture. */
    struct fw_name_filter thread, name;
    bool by_start; /* Otherwise longest first. */
    size_t top;    /* 0 for all. */
};

struct fw_event {
    int64_t start_ns, end_ns;
    const char *name, *kind;
    uint32_t thread;   /* FW_NO_THREAD for GPU work. */
    const char *queue; /* NULL for a thread's event. */
    size_t frame; /* The index of the frame that it ended or was submitted in, or FW_NO_FRAME. */
    fw_stack stack;

    /* Of a call; all zero for anything else. */
    int64_t cpu_ns; /* Only if `has_cpu`. */
    bool has_cpu, timed_out;
    uint8_t descriptor;  /* enum fw_descriptor */
    uint32_t waited_for; /* The index of the thread that ended it, plus 1. */
    const char *other_process;
};

struct fw_events {
    FW_ARRAY(struct fw_event) list; /* Release with FW_RELEASE. */
    size_t total;                   /* Those that matched, before `top`. */
};

struct fw_events fw_find_events(const struct fw_analysis *analysis,
                                const struct fw_event_query *query);
/* Orders and cuts the list as a query with these members would. */
void fw_keep_top_events(struct fw_events *events, bool by_start, size_t top);

/* Whether the filter accepts the thread's name or its id. */
bool fw_thread_matches(const struct fw_analysis *analysis, struct fw_name_filter filter,
                       uint32_t thread);

#endif
