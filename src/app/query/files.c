#include "app/query/files.h"

#include <string.h>

#include "app/query/answers.h"
#include "app/query/destination.h"
#include "app/query/summary.h"
#include "output/export/tables.h"
#include "output/html/html.h"
#include "output/html/report/report.h"
#include "support/base/utf8.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"
#include "support/text/private.h"

/* What to call the capture in a file that others will read: its name, without the folders. */
static const char *capture_name(struct fw_query *query)
{
    if (strcmp(query->path, "-") == 0)
        return "stdin";
    /* "." and "session/" have a name only once they are resolved. */
    char *path = fw_is_folder(query->path) ? fw_path_resolve(query->path) : fw_strdup(query->path);
    const char *name = fw_arena_printf(&query->arena, "%s", fw_path_name(path));
    free(path);
    return name;
}

static bool open_output(struct fw_query *query, const char *path, bool is_trace,
                        struct fw_output *output, struct fw_error *err)
{
    return fw_destination_open(&(struct fw_destination){path, &query->path, 1, is_trace}, output,
                               err);
}

static void answer_written(const struct fw_query *query, const char *format, const char *path)
{
    struct fw_answer answer = fw_query_answer_open(query);
    fw_json_source(answer.json, query->capture);
    fw_json_text(answer.json, "format", format);
    fw_json_text(answer.json, "output", path);
    fw_query_answer_close(query, &answer);
}

static const char *extension(const char *path)
{
    const char *name = fw_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* The place is hashed with the home hidden, so that no name can be guessed from a page. */
static struct fw_page_origin origin_of(const struct fw_query *query)
{
    struct fw_page_origin origin = {.capture = query->fingerprint};
    if (!fw_is_file(query->path) && !fw_is_folder(query->path))
        return origin;
    char *path = fw_path_resolve(query->path);
    struct fw_buffer hidden = {0};
    fw_hide_private(&hidden, path);
    origin.place = fw_hash_bytes(hidden.data, hidden.length);
    fw_buffer_release(&hidden);
    free(path);
    return origin;
}

/* "run.json.gz" gives "run.html", or "run-2.html" where that is the page of a capture elsewhere.
 * Fails with NULL where it would replace somebody else's file. */
static const char *free_page(struct fw_arena *arena, const char *path, struct fw_page_origin origin,
                             struct fw_error *err)
{
    const char *last = extension(path);
    if (strcmp(last, ".gz") == 0 || strcmp(last, ".zst") == 0)
        path = fw_arena_text(arena, path, (size_t)(last - path));
    int stem = (int)(extension(path) - path);
    const char *page = fw_arena_printf(arena, "%.*s.html", stem, path);
    for (int number = 2; fw_exists(page); number++) {
        struct fw_page_origin old = {0};
        if (!fw_html_is_ours(page, &old) && number == 2) {
            fw_fail_at(err, page, 0, "it exists and is not a report; choose a name with report -o");
            return NULL;
        }
        if (old.capture == origin.capture || (old.place && old.place == origin.place))
            break;
        page = fw_arena_printf(arena, "%.*s-%d.html", stem, path, number);
    }
    return page;
}

/* Returns whether the page is a file. */
static bool write_page(struct fw_query *query, const char *page, struct fw_page_origin origin,
                       struct fw_error *err)
{
    struct fw_output output;
    if (!open_output(query, page, false, &output, err))
        return false;
    struct fw_page_origin old;
    bool is_file = output.temporary;
    bool replaces = is_file && fw_html_is_ours(page, &old) && old.capture != origin.capture;

    struct fw_explanation explanation = fw_explain(&query->analysis, FW_USUAL_TOP);
    query->analysis.scan_frames = FW_SCANNED_FRAMES;
    struct fw_hot hot = fw_find_hot(&query->analysis, FW_NO_FRAME, (struct fw_name_filter){0});
    fw_write_report(output.stream, &(struct fw_report){&query->analysis, &explanation, &hot,
                                                       query->path, capture_name(query), origin});
    if (fw_query_check(query, err) && fw_output_commit(&output, err) && replaces)
        fw_query_warn(query, FW_WARNING_REPLACED,
                      "%s was the report of another capture, and is replaced.", page);
    fw_output_discard(&output);
    FW_RELEASE(hot.functions);
    fw_explanation_release(&explanation);
    return is_file;
}

bool fw_ask_report(const struct fw_request *request, struct fw_page_choice page, char **written,
                   struct fw_error *err)
{
    *written = NULL;
    struct fw_query query;
    if (!fw_query_open(&query, request, err))
        return fw_query_close(&query, err);
    struct fw_page_origin origin = origin_of(&query);
    if (!page.path)
        page.path =
            free_page(&query.arena, page.beside ? query.path : capture_name(&query), origin, err);
    if (page.path && write_page(&query, page.path, origin, err) && !err->status)
        *written = fw_strdup(page.path);
    if (request->json && !err->status)
        answer_written(&query, "html", page.path);
    return fw_query_close(&query, err);
}

static const struct format {
    const char *name, *endings[3];
    bool (*write)(const struct fw_export *export, struct fw_output *output, struct fw_error *err);
} formats[] = {
    {"perfetto", {".json"}, fw_export_perfetto},
    {"sqlite", {".sqlite", ".sqlite3", ".db"}, fw_export_sqlite},
    {"csv", {".csv"}, fw_export_csv},
    {"tables"}, /* Several files, in a folder. */
};

static const struct format *format_for(struct fw_export_choice choice)
{
    const char *ending = strrchr(choice.path, '.');
    for (const struct format *format = formats; format < formats + FW_COUNT_OF(formats); format++) {
        if (choice.format && strcmp(choice.format, format->name) == 0)
            return format;
        for (size_t i = 0; !choice.format && ending && i < FW_COUNT_OF(format->endings); i++)
            if (format->endings[i] && strcmp(ending, format->endings[i]) == 0)
                return format;
    }
    return NULL;
}

/* SQLite stores what it is given, and this is the one text that is not the capture's. */
static const char *fit_to_store(struct fw_arena *arena, const char *name)
{
    struct fw_buffer hidden = {0}, repaired = {0};
    fw_hide_private(&hidden, name);
    fw_utf8_repair(&repaired, fw_buffer_text(&hidden), hidden.length);
    name = fw_arena_text(arena, fw_buffer_text(&repaired), repaired.length);
    fw_buffer_release(&hidden);
    fw_buffer_release(&repaired);
    return name;
}

static bool write_tables(const struct fw_query *query, const struct fw_export *export,
                         const char *folder, struct fw_error *err)
{
    struct fw_digest digest = fw_query_digest(query, export->explanation, export->name);
    bool written = fw_query_check(query, err) && fw_export_tables(export, &digest, folder, err);
    fw_arena_release(&digest.arena);
    return written;
}

static void write_export(struct fw_query *query, const struct format *format,
                         struct fw_export_choice choice, struct fw_error *err)
{
    struct fw_output output = {0};
    if (!format->write && !query->capture->frames.count)
        fw_fail_at(err, query->path, 0, "it has no frames");
    if (err->status ||
        (format->write &&
         !open_output(query, choice.path, format->write == fw_export_perfetto, &output, err)))
        return;
    if (format->write == fw_export_csv && !query->capture->frames.count)
        fw_query_warn(query, FW_WARNING_NO_MATCH,
                      "%s has no frames, so the CSV has no rows. Try --format sqlite, or "
                      "--frame-zone.",
                      query->path);
    struct fw_explanation explanation = fw_explain(&query->analysis, 0);
    const char *name = fit_to_store(&query->arena, choice.name ? choice.name : capture_name(query));
    struct fw_export export = fw_export_open(&query->analysis, &explanation, name);
    bool written = format->write ? format->write(&export, &output, err) &&
                                       fw_query_check(query, err) && fw_output_commit(&output, err)
                                 : write_tables(query, &export, choice.path, err);
    if (written && query->request.json)
        answer_written(query, format->name, choice.path);
    fw_output_discard(&output);
    fw_export_close(&export);
    fw_explanation_release(&explanation);
}

bool fw_ask_export(const struct fw_request *request, struct fw_export_choice choice,
                   struct fw_error *err)
{
    const struct format *format = format_for(choice);
    if (!format)
        return fw_fail(err, "say what to write, with --format perfetto, sqlite, csv or tables");
    if (!format->write && strcmp(choice.path, "-") == 0)
        return fw_fail(err, "tables are several files: name a folder with -o");
    struct fw_query query;
    if (fw_query_open(&query, request, err))
        write_export(&query, format, choice, err);
    return fw_query_close(&query, err);
}
