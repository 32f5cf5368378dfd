/* parts.h: parts of the pages that have no script. */
#ifndef FW_OUTPUT_HTML_PARTS_H
#define FW_OUTPUT_HTML_PARTS_H

#include <stdio.h>

#include "output/wording/table.h"
#include "support/base/arena.h"

/* Releases the grid. The first column may be a change of time, and the last a verdict. */
void fw_html_table(FILE *out, struct fw_arena *arena, struct fw_grid grid, bool starts_with_time,
                   bool ends_with_verdict);
/* Backticks mark a command. Writes nothing for NULL. */
void fw_html_paragraph(FILE *out, struct fw_arena *arena, const char *class, const char *text);
void fw_html_omitted(FILE *out, size_t shown, size_t total);

#endif
