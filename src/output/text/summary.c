#include "output/text/summary.h"

#include "output/text/answer.h"
#include "output/text/grid.h"
#include "output/text/markdown.h"
#include "output/wording/format.h"
#include "output/wording/summary.h"
#include "support/text/escape.h"

static void print_grid(struct fw_page *page, struct fw_grid grid, size_t total, size_t top)
{
    fw_page_newline(page);
    fw_grid_print(&grid, page, 0);
    fw_print_omitted(page, fw_top(total, top), total);
}

void fw_print_summary(FILE *out, const struct fw_summary *summary, size_t top)
{
    struct fw_arena arena = {0};
    struct fw_page page = fw_page_open(out);
    const struct fw_tally *first = summary->all.causes.items;
    fw_page_paragraph(&page, 0, FW_STRONG, "%s", fw_phrase_summary(&arena, summary));
    if (first)
        print_grid(&page, fw_tally_grid(&arena, summary, top), summary->all.causes.count, top);
    if (summary->by)
        print_grid(&page, fw_set_grid(&arena, summary, top), summary->sets.count, top);
    const char *left_out = fw_phrase_left_out(&arena, summary);
    if (left_out) {
        fw_page_newline(&page);
        fw_page_paragraph(&page, 0, FW_FAINT, "%s", left_out);
    }
    for (size_t i = 0; i < fw_top(summary->unread.count, top); i++)
        fw_page_paragraph(&page, 2, FW_WARN, "%s", summary->unread.items[i].message);
    fw_print_omitted(&page, fw_top(summary->unread.count, top), summary->unread.count);
    if (first)
        fw_print_next(&page, "%s", fw_tally_command(&arena, first));
    fw_arena_release(&arena);
}

static void write_table(FILE *out, struct fw_arena *arena, struct fw_grid grid, size_t total,
                        size_t top)
{
    fw_markdown_table(out, arena, grid);
    fw_markdown_omitted(out, fw_top(total, top), total);
}

void fw_markdown_summary(FILE *out, const struct fw_summary *summary, size_t top)
{
    struct fw_arena arena = {0};
    fputs("## Causes of slow frames\n", out);
    fw_markdown_paragraph(out, &arena, fw_phrase_summary(&arena, summary));
    FW_EACH (warning, summary->warnings)
        fw_markdown_warning(out, &arena, warning->message);
    if (summary->all.count)
        write_table(out, &arena, fw_tally_grid(&arena, summary, top), summary->all.causes.count,
                    top);
    if (summary->by)
        write_table(out, &arena, fw_set_grid(&arena, summary, top), summary->sets.count, top);
    fw_markdown_paragraph(out, &arena, fw_phrase_left_out(&arena, summary));
    for (size_t i = 0; i < fw_top(summary->unread.count, top); i++)
        fprintf(out, "%s- %s\n", i ? "" : "\n",
                fw_markdown_text(&arena, summary->unread.items[i].message));
    fw_markdown_omitted(out, fw_top(summary->unread.count, top), summary->unread.count);
    fw_arena_release(&arena);
}
