/* runs.h: what diff and check share: reading several captures, and guarding them from the output.
 */
#ifndef FW_CLI_RUNS_H
#define FW_CLI_RUNS_H

#include "analyze/compare/run.h"
#include "cli/query.h"

/* Summarises an open capture into `arena`, and adds it to `runs`. */
bool fw_add_run(const struct fw_query *query, const struct fw_explanation *explanation,
                struct fw_arena *arena, fw_runs *runs, struct fw_error *err);

/* The same for files, one open at a time. */
bool fw_read_runs(const char *const *paths, size_t count, const struct fw_capture_args *args,
                  struct fw_arena *arena, fw_runs *runs, struct fw_error *err);

/* Fails if `output`, which may be NULL, is one of the inputs. */
bool fw_spare_inputs(const char *output, const fw_words *inputs, struct fw_error *err);

#endif
