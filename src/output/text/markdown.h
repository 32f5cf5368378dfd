/* markdown.h: parts of an answer to paste into an issue or a pull request. */
#ifndef FW_OUTPUT_TEXT_MARKDOWN_H
#define FW_OUTPUT_TEXT_MARKDOWN_H

#include <stdio.h>

#include "output/wording/table.h"
#include "support/base/arena.h"

/* Releases the grid. */
void fw_markdown_table(FILE *out, struct fw_arena *arena, struct fw_grid grid);
/* Writes nothing for NULL. */
void fw_markdown_paragraph(FILE *out, struct fw_arena *arena, const char *text);
void fw_markdown_warning(FILE *out, struct fw_arena *arena, const char *text);
void fw_markdown_omitted(FILE *out, size_t shown, size_t total);

#endif
