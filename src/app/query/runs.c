#include "app/query/runs.h"

#include "app/query/destination.h"
#include "output/wording/bound.h"

void fw_run_reader_release(struct fw_run_reader *reader)
{
    FW_RELEASE(reader->warnings);
    fw_arena_release(&reader->arena);
}

void fw_reader_say(const struct fw_run_reader *reader, const char *message)
{
    if (reader->listener && reader->listener->warn)
        reader->listener->warn(message);
}

bool fw_open_run(struct fw_run_reader *reader, struct fw_query *query, const char *path,
                 struct fw_error *err)
{
    struct fw_request request = {.path = path,
                                 .capture = *reader->args,
                                 .listener = reader->listener,
                                 .among_several = !reader->has_one_file};
    if (!fw_query_open(query, &request, err))
        return false;
    FW_EACH (warning, query->warnings)
        FW_PUSH(reader->warnings,
                (struct fw_input_warning){warning->tag,
                                          fw_arena_keep(&reader->arena, warning->message)});
    return fw_destination_check(&(struct fw_destination){reader->output, &path, 1}, err);
}

bool fw_add_run(struct fw_run_reader *reader, const struct fw_query *query,
                const struct fw_judged *judged, fw_runs *runs, struct fw_error *err)
{
    struct fw_run run = fw_summarise_run(judged, &reader->arena);
    run.bound_reason =
        fw_arena_keep(&reader->arena, fw_bound_reason(&judged->analysis, &judged->explanation));
    run.path = query->path;
    run.typed = fw_arena_keep(&reader->arena, query->typed);
    FW_PUSH(*runs, run);
    return fw_query_check(query, err);
}

bool fw_read_runs(struct fw_run_reader *reader, const char *const *paths, size_t count,
                  fw_runs *runs, struct fw_error *err)
{
    for (size_t i = 0; i < count; i++) {
        struct fw_query query;
        if (fw_open_run(reader, &query, paths[i], err)) {
            struct fw_judged *judged = fw_judge(&query.analysis, reader->judging);
            fw_add_run(reader, &query, judged, runs, err);
            fw_judged_free(judged);
        }
        if (!fw_query_close(&query, err))
            return false;
    }
    return true;
}
