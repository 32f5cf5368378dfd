#include "formats/gputrace/location.h"

#include "support/base/memory.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"
#include "support/text/bytes.h"

/* When it was written; -1 if it is absent. */
static int64_t written_at(const char *folder, const char *name)
{
    char *path = fw_path_join(folder, name);
    struct fw_file_info info;
    bool found = fw_stat(path, &info) && info.kind == FW_FILE_REGULAR;
    free(path);
    return !found ? -1 : info.modified_ns > 0 ? info.modified_ns : 0;
}

/* Of the files with that suffix or, without one, of the folders of tables. */
static char *newest(const char *session, const char *suffix)
{
    struct fw_listing listing;
    struct fw_error ignored;
    fw_folder_list(session, &listing, &ignored);
    char *best = NULL;
    int64_t best_ns = 0;
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.names[i];
        char *path = fw_path_join(session, name);
        bool fits = suffix ? fw_bytes_ends(fw_bytes_of(name), suffix) && fw_is_file(path)
                           : fw_bytes_starts(fw_bytes_of(name), "BASE") && fw_is_folder(path);
        int64_t written_ns = !fits    ? 0
                             : suffix ? written_at(session, name)
                                      : written_at(path, FW_GT_FRAMES);
        if (fits && (!best || written_ns > best_ns)) {
            free(best);
            best = fw_strdup(path);
            best_ns = written_ns;
        }
        free(path);
    }
    fw_listing_free(&listing);
    return best;
}

char *fw_gt_newest_tables(const char *session)
{
    return newest(session, NULL);
}

static bool holds_tables(const char *folder)
{
    return written_at(folder, FW_GT_FRAMES) >= 0 || written_at(folder, FW_GT_EVENTS) >= 0 ||
           written_at(folder, FW_GT_REGIMES) >= 0 || written_at(folder, FW_GT_FRAME_METRICS) >= 0;
}

bool fw_gt_looks_like_export(const char *path)
{
    if (!fw_is_folder(path))
        return fw_bytes_ends(fw_bytes_of(path), FW_GT_TRACE_SUFFIX) ||
               fw_bytes_ends(fw_bytes_of(path), FW_GT_FRAME_METRICS) ||
               fw_bytes_ends(fw_bytes_of(path), FW_GT_REPRO_INFO);
    char *tables = fw_gt_newest_tables(path);
    char *trace = newest(path, FW_GT_TRACE_SUFFIX);
    bool found = trace || (tables && holds_tables(tables)) || holds_tables(path);
    free(tables);
    free(trace);
    return found;
}

static void name_trace(struct fw_gt_location *location)
{
    if (!location->trace)
        location->trace = newest(location->session, FW_GT_TRACE_SUFFIX);
    if (!location->trace)
        location->trace = fw_strdup(location->session);
    const char *name = fw_path_name(location->trace);
    const char *dot = fw_is_file(location->trace) ? strrchr(name, '.') : NULL;
    location->stem = fw_strndup(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

bool fw_gt_locate(const char *path, struct fw_gt_location *location, struct fw_error *err)
{
    *location = (struct fw_gt_location){0};
    if (!fw_exists(path))
        return fw_fail_at(err, path, 0, "no such file or folder");
    char *given = fw_is_folder(path) ? fw_path_resolve(path) : fw_path_absolute(path);
    char *folder = fw_is_folder(path) ? fw_strdup(given) : fw_path_folder(given);
    if (fw_is_folder(path) || fw_bytes_ends(fw_bytes_of(path), ".xls"))
        free(given);
    else
        location->trace = given;

    location->tables =
        fw_bytes_ends(fw_bytes_of(path), ".xls") ? NULL : fw_gt_newest_tables(folder);
    if (!location->tables && holds_tables(folder))
        location->tables = fw_strdup(folder);
    bool is_inside = location->tables && strcmp(location->tables, folder) == 0 &&
                     !location->trace && fw_bytes_starts(fw_bytes_of(fw_path_name(folder)), "BASE");
    location->session = is_inside ? fw_path_folder(folder) : fw_strdup(folder);
    free(folder);
    name_trace(location);

    if (!location->tables)
        return fw_fail_at(err, path, 0,
                          "no exported tables: %s has no BASE or BASE_UNLOCKED folder with "
                          "FRAME.xls. The trace itself is a closed format: capture with `framewhy "
                          "nsight gputrace-capture`, or with ngfx and --auto-export.",
                          location->session);
    if (written_at(location->tables, FW_GT_FRAMES) < 0)
        return fw_fail_at(err, location->tables, 0,
                          "FRAME.xls is missing: the export is incomplete, or still being written");
    return true;
}

void fw_gt_location_release(struct fw_gt_location *location)
{
    free(location->trace);
    free(location->session);
    free(location->tables);
    free(location->stem);
    *location = (struct fw_gt_location){0};
}
