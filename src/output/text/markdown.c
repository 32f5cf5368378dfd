#include "output/text/markdown.h"

#include <string.h>

#include "support/text/escape.h"

void fw_markdown_table(FILE *out, struct fw_arena *arena, struct fw_grid grid)
{
    size_t columns = strlen(grid.alignment);
    fputc('\n', out);
    for (size_t i = 0; i < grid.cells.count; i++) {
        fprintf(out, "| %s %s", fw_markdown_text(arena, grid.cells.items[i]),
                (i + 1) % columns ? "" : "|\n");
        for (size_t column = 0; i + 1 == columns && column < columns; column++)
            fprintf(out, "| %s %s", grid.alignment[column] == 'r' ? "--:" : "---",
                    column + 1 < columns ? "" : "|\n");
    }
    FW_RELEASE(grid.cells);
}

void fw_markdown_paragraph(FILE *out, struct fw_arena *arena, const char *text)
{
    if (text)
        fprintf(out, "\n%s\n", fw_markdown_text(arena, text));
}

void fw_markdown_warning(FILE *out, struct fw_arena *arena, const char *text)
{
    fprintf(out, "\n> **Warning:** %s\n", fw_markdown_text(arena, text));
}

void fw_markdown_omitted(FILE *out, size_t shown, size_t total)
{
    if (shown < total)
        fprintf(out, "\nAnd %zu more.\n", total - shown);
}
