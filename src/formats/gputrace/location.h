/* location.h: where an export's files are. */
#ifndef FW_FORMATS_GPUTRACE_LOCATION_H
#define FW_FORMATS_GPUTRACE_LOCATION_H

#include "support/base/error.h"

#define FW_GT_TRACE_SUFFIX ".ngfx-gputrace"
#define FW_GT_FRAMES "FRAME.xls"
#define FW_GT_FRAME_METRICS "GPUTRACE_FRAME.xls"
#define FW_GT_EVENTS "D3DPERF_EVENTS.xls"
#define FW_GT_REGIMES "GPUTRACE_REGIMES.xls"
#define FW_GT_REPRO_INFO "REPRO_INFO.xls"

/* The paths are absolute. */
struct fw_gt_location {
    char *trace;   /* The .ngfx-gputrace file, or `session` where there is none. */
    char *session; /* The folder around both. */
    char *tables;  /* BASE or the like. */
    char *stem;    /* What the names of the JSON files start with. */
};

/* `path` is the trace, its folder, the folder of tables, or one of the tables. Release the location
 * after a failure too. */
bool fw_gt_locate(const char *path, struct fw_gt_location *location, struct fw_error *err);
void fw_gt_location_release(struct fw_gt_location *location);

/* Whether it is a folder with a trace or tables, complete or not, or a file of an export that only
 * its name gives away. */
bool fw_gt_looks_like_export(const char *path);

/* The newest in `session`, or NULL; the caller frees it. A folder that has FRAME.xls comes before
 * one that lacks it. */
char *fw_gt_newest_tables(const char *session);

#endif
