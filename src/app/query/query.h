/* query.h: opens a capture for every way in. Nothing in app/query prints or has globals, so
 * queries can run side by side. */
#ifndef FW_APP_QUERY_QUERY_H
#define FW_APP_QUERY_QUERY_H

#include <stdio.h>

#include "analyze/analysis.h"
#include "analyze/profile/events.h"
#include "support/text/pattern.h"

/* Which part of a file to read, and how. Start from fw_default_capture_args. */
struct fw_capture_args {
    const char *input_format, *process, *frame_zone, *skip, *encoding;
    const char *frames; /* "A:B", with both ends included. */
    double target_fps, from_s, to_s;
};

struct fw_capture_args fw_default_capture_args(void);

/* Hears of a query as it runs. Any member may be NULL. */
struct fw_listener {
    void (*warn)(const char *message);
    void (*reading)(const char *path, uint64_t done_bytes, uint64_t total_bytes);
    void (*analysing)(double fraction);
    void (*pause)(void); /* Progress is over for now. */
};

struct fw_request {
    const char *path; /* A file, a folder or "-". */
    struct fw_capture_args capture;
    const struct fw_listener *listener; /* May be NULL. */
    bool among_several;                 /* So each warning must name its file. */
    FILE *out;                          /* For the answer. */
    bool json;
    size_t top; /* The longest that a list may be; 0 lists all. */
};

/* An open capture, ready to analyse. It points into itself, so do not copy it. */
struct fw_query {
    struct fw_request request;
    struct fw_listener listener;
    struct fw_analysis analysis; /* Its scan_frames is 0: every frame is looked at. */
    struct fw_capture *capture;  /* Nothing private is left in its strings. */
    struct fw_arena arena;
    const char *path;
    /* The file and the flags that chose the capture, quoted, for suggesting the next command. */
    const char *typed;
    uint64_t fingerprint;       /* Of the whole capture, whatever part was asked for. */
    fw_input_warnings warnings; /* As the listener heard them. */
    struct fw_pattern *skip;
    struct fw_pattern *filters[2];
};

/* Close the query after a failure too. */
bool fw_query_open(struct fw_query *query, const struct fw_request *request, struct fw_error *err);
/* Call between analysing and answering: fails if detail could not be loaded or a pattern gave up.
 */
bool fw_query_check(const struct fw_query *query, struct fw_error *err);
/* Returns whether `err` is still clear, so that a query can end with it. */
bool fw_query_close(struct fw_query *query, const struct fw_error *err);

/* Tells the listener, and keeps it for the answer. */
void fw_query_warn(struct fw_query *query, enum fw_warning_tag tag, const char *format, ...)
    FW_PRINTF(3, 4);

/* The index of frame `number`, or FW_NO_FRAME for a negative one. Fails if it is not there. */
bool fw_query_frame(const struct fw_query *query, int64_t number, size_t *index,
                    struct fw_error *err);
/* A filter from a flag's pattern, which may be NULL. The query holds up to two. */
bool fw_query_filter(struct fw_query *query, const char *flag, const char *pattern,
                     struct fw_name_filter *filter, struct fw_error *err);

#endif
