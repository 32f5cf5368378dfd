#include "output/html/parts.h"

#include <string.h>

#include "support/text/escape.h"

/* Verdicts are coloured, and so are gains and losses of time. */
static const char *tone(const char *cell, bool is_time_change, bool is_verdict)
{
    if (is_time_change && cell[0] && cell[1])
        return cell[0] == '+' ? " worse" : cell[0] == '-' ? " better" : "";
    if (is_verdict)
        return strcmp(cell, "worse") == 0 ? " worse" : strcmp(cell, "better") == 0 ? " better" : "";
    return "";
}

void fw_html_table(FILE *out, struct fw_arena *arena, struct fw_grid grid, bool starts_with_time,
                   bool ends_with_verdict)
{
    size_t columns = strlen(grid.alignment);
    fputs("<div class=\"table\"><table>\n", out);
    for (size_t i = 0; i < grid.cells.count; i++) {
        size_t column = i % columns;
        const char *cell = grid.cells.items[i], *element = i < columns ? "th" : "td";
        bool is_last = column + 1 == columns;
        fprintf(out, "%s<%s class=\"%s%s\">%s</%s>%s", column ? "" : "<tr>", element,
                grid.alignment[column] == 'r' ? "number" : "",
                tone(cell, starts_with_time && !column, ends_with_verdict && is_last),
                fw_markup_text(arena, cell), element, is_last ? "</tr>\n" : "");
    }
    fputs("</table></div>\n", out);
    FW_RELEASE(grid.cells);
}

void fw_html_paragraph(FILE *out, struct fw_arena *arena, const char *class, const char *text)
{
    if (!text)
        return;
    fprintf(out, "<p class=\"%s\">", class);
    text = fw_markup_text(arena, text);
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));
         text = close + 1)
        fprintf(out, "%.*s<code>%.*s</code>", (int)(open - text), text, (int)(close - open - 1),
                open + 1);
    fprintf(out, "%s</p>\n", text);
}

void fw_html_omitted(FILE *out, size_t shown, size_t total)
{
    if (shown < total)
        fprintf(out, "<p class=\"faint\">And %zu more; --top 0 lists all.</p>\n", total - shown);
}
