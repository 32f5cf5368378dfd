#include "cli/runs.h"

#include "os/filesystem.h"

bool fw_add_run(const struct fw_query *query, const struct fw_explanation *explanation,
                struct fw_arena *arena, fw_runs *runs, struct fw_error *err)
{
    struct fw_run run = fw_summarise_run(&query->analysis, explanation, arena);
    run.path = query->path;
    run.typed = fw_keep_text(arena, query->typed);
    FW_PUSH(*runs, run);
    return fw_query_check(query, err);
}

bool fw_read_runs(const char *const *paths, size_t count, const struct fw_capture_args *args,
                  struct fw_arena *arena, fw_runs *runs, struct fw_error *err)
{
    for (size_t i = 0; i < count; i++) {
        struct fw_query query;
        if (fw_query_open(&query, paths[i], args, err)) {
            struct fw_explanation explanation = fw_explain(&query.analysis, FW_DEFAULT_TOP);
            fw_add_run(&query, &explanation, arena, runs, err);
            fw_explanation_release(&explanation);
        }
        if (fw_query_close(&query, err) != FW_OK)
            return false;
    }
    return true;
}

bool fw_spare_inputs(const char *output, const fw_words *inputs, struct fw_error *err)
{
    FW_EACH (input, *inputs)
        if (output && fw_same_file(output, *input))
            return fw_fail_at(err, output, 0, "it is one of the inputs, and would be overwritten");
    return true;
}
