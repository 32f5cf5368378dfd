#include "app/query/summary.h"

#include <stdatomic.h>
#include <string.h>

#include "app/query/destination.h"
#include "app/query/forms.h"
#include "knowledge/calls.h"
#include "output/html/summary.h"
#include "output/json/summary.h"
#include "output/text/summary.h"
#include "output/wording/format.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"
#include "support/os/thread.h"

enum {
    /* Each batch is summed in the order of its files, so the answer never depends on timing. */
    FILES_FOR_EACH_CORE = 32,
    MOST_WARNINGS = 10,
};

typedef FW_ARRAY(const char *) path_list;

struct reading {
    struct fw_digest digest;
    struct fw_error err;
    struct fw_input_warning warning; /* The first. */
};

struct batch {
    const struct fw_request *request;
    const path_list *paths;
    size_t first, count;
    struct reading *readings;
    _Atomic size_t next;
};

struct worker {
    struct batch *batch;
    bool shows_progress;
};

static void add_unread(struct fw_summary *summary, const char *path, const struct fw_error *err)
{
    /* Later lines give advice, and a sentence that leads to them ends in a colon. */
    size_t length = strcspn(err->message, "\n");
    if (length && err->message[length] && err->message[length - 1] == ':')
        while (length > 1 && err->message[length - 1] != '.')
            length--;
    FW_PUSH(summary->unread,
            (struct fw_unread){fw_arena_keep(&summary->arena, path),
                               fw_arena_text(&summary->arena, err->message,
                                             length > 1 ? length : strcspn(err->message, "\n"))});
}

/* A linked folder is searched only if it was named, so that no search goes round. */
static void find_files(struct fw_summary *summary, const char *path, bool named, path_list *paths)
{
    if (!fw_is_folder(path)) {
        if (named || fw_is_file(path) || !fw_exists(path))
            FW_PUSH(*paths, fw_arena_keep(&summary->arena, path));
        return;
    }
    struct fw_listing listing = {0};
    struct fw_error err = {0};
    if ((named || !fw_is_link(path)) && !fw_folder_list(path, &listing, &err))
        add_unread(summary, path, &err);
    for (size_t i = 0; i < listing.count; i++) {
        char *inner = fw_path_join(path, listing.names[i]);
        if (!fw_name_matches(".* *.html *.md *.part", listing.names[i]))
            find_files(summary, inner, false, paths);
        free(inner);
    }
    fw_listing_free(&listing);
}

struct fw_digest fw_query_digest(const struct fw_query *query,
                                 const struct fw_explanation *explanation, const char *name)
{
    struct fw_file_info file = {0};
    fw_stat(query->path, &file);
    return fw_digest_of(&query->analysis, explanation, query->fingerprint, name,
                        file.modified_ns / FW_NS_PER_S);
}

static void read_one(const struct batch *batch, const char *path, struct reading *reading)
{
    struct fw_request request = {
        .path = path, .capture = batch->request->capture, .among_several = true};
    struct fw_query query;
    bool opened = fw_query_open(&query, &request, &reading->err);
    if (opened && !query.capture->frames.count) {
        fw_fail_at(&reading->err, path, 0, "it has no frames");
    } else if (opened) {
        if (batch->count >= (size_t)query.analysis.cores)
            query.analysis.in_parallel = NULL;
        struct fw_explanation explanation = fw_explain_verdicts(&query.analysis);
        reading->digest = fw_query_digest(&query, &explanation, path);
        fw_explanation_release(&explanation);
        if (query.warnings.count)
            reading->warning = (struct fw_input_warning){
                query.warnings.items[0].tag,
                fw_arena_keep(&reading->digest.arena, query.warnings.items[0].message)};
        fw_query_check(&query, &reading->err);
    }
    fw_query_close(&query, &reading->err);
}

static void work(void *item)
{
    const struct worker *worker = item;
    struct batch *batch = worker->batch;
    const struct fw_listener *listener = batch->request->listener;
    for (size_t i; (i = atomic_fetch_add(&batch->next, 1)) < batch->count;) {
        if (worker->shows_progress && listener && listener->analysing)
            listener->analysing((double)(batch->first + i) / (double)batch->paths->count);
        read_one(batch, batch->paths->items[batch->first + i], &batch->readings[i]);
    }
}

static void warn(struct fw_summary *summary, enum fw_warning_tag tag, const char *message)
{
    FW_PUSH(summary->warnings,
            (struct fw_input_warning){tag, fw_arena_keep(&summary->arena, message)});
}

static void read_all(const struct fw_request *request, const path_list *paths,
                     struct fw_summary *summary)
{
    size_t cores = (size_t)fw_core_count(), most = FILES_FOR_EACH_CORE * cores, warned = 0;
    struct worker *workers = fw_alloc(cores, sizeof *workers);
    enum fw_warning_tag last_tag = 0;
    for (size_t first = 0; first < paths->count; first += most) {
        size_t count = paths->count - first < most ? paths->count - first : most;
        struct batch batch = {request, paths, first, count,
                              fw_alloc(count, sizeof *batch.readings)};
        for (size_t i = 0; i < cores; i++)
            workers[i] = (struct worker){&batch, i == 0};
        fw_run_in_parallel(work, workers, cores < count ? cores : count, sizeof *workers);
        for (size_t i = 0; i < count; i++) {
            struct reading *reading = &batch.readings[i];
            if (reading->err.status) {
                add_unread(summary, paths->items[first + i], &reading->err);
            } else if (fw_summary_add(summary, &reading->digest) && reading->warning.message) {
                last_tag = reading->warning.tag;
                if (++warned <= MOST_WARNINGS)
                    warn(summary, last_tag, reading->warning.message);
            }
            fw_arena_release(&reading->digest.arena);
        }
        free(batch.readings);
    }
    free(workers);
    if (warned > MOST_WARNINGS)
        warn(summary, last_tag,
             fw_arena_printf(&summary->arena, "%zu more runs have warnings, which `explain` shows.",
                             warned - MOST_WARNINGS));
    if (request->listener && request->listener->pause)
        request->listener->pause();
}

static void write_form(FILE *out, enum fw_form form, const void *summary, size_t top)
{
    static void (*const writers[])(FILE *, const struct fw_summary *, size_t) = {
        [FW_FORM_TEXT] = fw_print_summary,
        [FW_FORM_JSON] = fw_json_summary,
        [FW_FORM_MARKDOWN] = fw_markdown_summary,
        [FW_FORM_HTML] = fw_html_summary,
    };
    writers[form](out, summary, top);
}

static bool answer(const struct fw_request *request, const struct fw_summary_args *args,
                   const path_list *paths, struct fw_summary *summary, struct fw_error *err)
{
    if (!fw_destination_check(
            &(struct fw_destination){args->output, args->paths.items, args->paths.count}, err))
        return false;
    read_all(request, paths, summary);
    if (!summary->all.runs && summary->unread.count)
        return fw_fail(err, "no capture could be read: %s", summary->unread.items[0].message);
    if (!summary->all.runs)
        return fw_fail_at(err, args->paths.items[0], 0, "there is no capture in it");
    fw_summary_rank(summary, args->by_runs, fw_top_or(request->top, FW_USUAL_TOP));
    if (args->by && !summary->sets.items[0].value)
        warn(summary, FW_WARNING_NO_MATCH,
             fw_arena_printf(&summary->arena,
                             "No run has \"%s\". --by takes the key of a label from `run --label`, "
                             "or gpu, driver, api or process.",
                             args->by));
    FW_EACH (warning, summary->warnings)
        if (request->listener && request->listener->warn)
            request->listener->warn(warning->message);
    return fw_write_forms(request, args->output, args->markdown, write_form, summary, err);
}

bool fw_ask_summary(const struct fw_request *request, const struct fw_summary_args *args,
                    struct fw_error *err)
{
    struct fw_summary summary = {args->by};
    path_list paths = {0};
    for (size_t i = 0; i < args->paths.count; i++)
        find_files(&summary, args->paths.items[i], true, &paths);
    bool ok = answer(request, args, &paths, &summary, err);
    FW_RELEASE(paths);
    fw_summary_release(&summary);
    return ok;
}
