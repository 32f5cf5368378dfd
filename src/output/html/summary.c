#include "output/html/summary.h"

#include "output/html/html.h"
#include "output/html/parts.h"
#include "output/wording/format.h"
#include "output/wording/summary.h"
#include "support/text/escape.h"

/* So many causes have a colour of their own, which they keep in both charts. */
enum {
    COLOURS = 5
};

static void write_part(FILE *out, size_t rank, double share, const char *title)
{
    fprintf(out, "<i class=\"rank%zu\" style=\"width:%.2f%%\" title=\"%s\"></i>",
            rank < COLOURS ? rank : COLOURS, 100 * share, title);
}

static void chart_causes(FILE *out, struct fw_arena *arena, const struct fw_run_set *all,
                         size_t shown)
{
    int64_t most_us = 1;
    FW_EACH (tally, all->causes)
        most_us = fw_max_i64(most_us, tally->lost_us);
    fputs("<div class=\"bars\">\n", out);
    for (size_t i = 0; i < shown; i++) {
        const struct fw_tally *tally = &all->causes.items[i];
        const char *title = fw_markup_text(arena, fw_tally_title(arena, tally));
        fprintf(out, "<span>%s</span><span class=\"bar\">", title);
        write_part(out, i, (double)tally->lost_us / (double)most_us, title);
        fprintf(out, "</span><span>%s in %zu of %zu runs</span>\n",
                fw_format_lost(arena, (double)tally->lost_us), tally->runs, all->runs);
    }
    fputs("</div>\n", out);
}

static void chart_sets(FILE *out, struct fw_arena *arena, const struct fw_summary *summary,
                       size_t top)
{
    double most_ms = 1;
    FW_EACH (set, summary->sets)
        most_ms = fmax(most_ms, fw_lost_ms_per_hour(set, set->lost_us));
    fputs("<div class=\"bars\">\n", out);
    for (size_t at = fw_first_set_shown(summary, top); at < summary->sets.count; at++) {
        const struct fw_run_set *set = &summary->sets.items[at];
        int64_t rest_us = set->lost_us;
        fprintf(out, "<span>%s</span><span class=\"bar\">",
                fw_markup_text(arena, fw_set_title(set)));
        for (size_t rank = 0; rank < fw_top(summary->all.causes.count, COLOURS); rank++) {
            FW_EACH (tally, set->causes) {
                if (tally->worst.cause_id != summary->all.causes.items[rank].worst.cause_id)
                    continue;
                write_part(out, rank, fw_lost_ms_per_hour(set, tally->lost_us) / most_ms,
                           fw_markup_text(arena, fw_tally_title(arena, tally)));
                rest_us -= tally->lost_us;
            }
        }
        write_part(out, COLOURS, fw_lost_ms_per_hour(set, rest_us) / most_ms, "other causes");
        fprintf(out, "</span><span>%s an hour</span>\n",
                fw_format_lost(arena, 1000 * fw_lost_ms_per_hour(set, set->lost_us)));
    }
    fputs("</div>\n", out);
}

static void close_card(FILE *out, struct fw_arena *arena, struct fw_grid grid, size_t total,
                       size_t top)
{
    fw_html_table(out, arena, grid, false, false);
    fw_html_omitted(out, fw_top(total, top), total);
    fputs("</section>\n", out);
}

void fw_html_summary(FILE *out, const struct fw_summary *summary, size_t top)
{
    struct fw_arena arena = {0};
    const struct fw_run_set *all = &summary->all;
    const struct fw_tally *first = all->causes.items;
    fw_html_begin(out, "Summary", (struct fw_page_origin){0});
    fprintf(out,
            "<header><span class=\"brand\">framewhy</span><b>summary</b></header>\n"
            "<main class=\"diff\">\n<section class=\"card\">\n<h1>%s%s</h1>\n",
            first ? "First to fix: " : "No slowdowns",
            first ? fw_markup_text(&arena, fw_tally_title(&arena, first)) : "");
    fw_html_paragraph(out, &arena, "summary", fw_phrase_summary(&arena, summary));
    fw_html_paragraph(out, &arena, "fix", first ? first->worst.fix : NULL);
    if (first)
        fprintf(out, "<p><code>%s</code></p>\n",
                fw_markup_text(&arena, fw_tally_command(&arena, first)));
    fw_html_paragraph(out, &arena, "faint", fw_phrase_left_out(&arena, summary));
    FW_EACH (warning, summary->warnings)
        fw_html_paragraph(out, &arena, "warning", warning->message);
    for (size_t i = 0; i < fw_top(summary->unread.count, top); i++)
        fw_html_paragraph(out, &arena, "warning", summary->unread.items[i].message);
    fw_html_omitted(out, fw_top(summary->unread.count, top), summary->unread.count);
    fputs("</section>\n", out);
    if (first) {
        fputs("<section class=\"card\">\n<h2>Time lost, by cause</h2>\n", out);
        chart_causes(out, &arena, all, fw_top(all->causes.count, top));
        close_card(out, &arena, fw_tally_grid(&arena, summary, top), all->causes.count, top);
    }
    if (summary->by) {
        fprintf(out, "<section class=\"card\">\n<h2>Time lost for each hour of play, by %s</h2>\n",
                fw_markup_text(&arena, summary->by));
        chart_sets(out, &arena, summary, top);
        close_card(out, &arena, fw_set_grid(&arena, summary, top), summary->sets.count, top);
    }
    fputs("</main>\n", out);
    fw_html_end(out);
    fw_arena_release(&arena);
}
