/* A comparison as one page. It has no script, so it also opens in CI systems that forbid them. */
#include "output/html/diff.h"
#include "output/html/diff_charts.h"
#include "output/html/html.h"
#include "output/html/parts.h"
#include "output/wording/diff.h"
#include "output/wording/finding.h"
#include "output/wording/format.h"

static void write_verdict(FILE *out, struct fw_arena *arena, const struct fw_comparison *comparison)
{
    enum fw_outcome verdict = comparison->weighing.verdict;
    fprintf(out, "<section class=\"card\">\n<h1 class=\"%s\">%s</h1>\n", fw_outcome_name(verdict),
            fw_outcome_title(verdict));
    fw_html_paragraph(out, arena, "summary", fw_phrase_verdict(arena, comparison));
    fw_html_paragraph(out, arena, "advice", fw_phrase_advice(comparison));
    fw_html_paragraph(out, arena, "fix", fw_phrase_fix(arena, comparison));
    FW_EACH (warning, comparison->input_warnings)
        fw_html_paragraph(out, arena, "warning", warning->message);
    struct fw_findings warnings = fw_word_notes(arena, &comparison->warnings);
    FW_EACH (warning, warnings)
        fw_html_paragraph(out, arena, "warning", warning->message);
    for (size_t side = 0; side < FW_SIDES; side++)
        fw_html_paragraph(out, arena, "faint",
                          fw_arena_printf(arena, "%s: %s", side == FW_BEFORE ? "Before" : "After",
                                          fw_phrase_side(arena, &comparison->sides[side])));
    fputs("</section>\n", out);
}

static void write_frames(FILE *out, struct fw_arena *arena, const struct fw_comparison *comparison)
{
    static const char legend[] = "<p><span class=\"before\">╍╍ before</span> &emsp; "
                                 "<span class=\"after\">━━ after</span></p>\n";
    fputs("<section class=\"card\">\n", out);
    fw_html_table(out, arena, fw_measure_grid(arena, comparison), false, true);
    fw_chart_intervals(out, arena, comparison);
    fputs("</section>\n<div class=\"pair\">\n<section class=\"card\">\n<h2>Longest frames through "
          "each run</h2>\n",
          out);
    fw_chart_profiles(out, arena, comparison);
    fprintf(out, "%s</section>\n<section class=\"card\">\n<h2>Frame time by percentile</h2>\n",
            legend);
    fw_chart_percentiles(out, arena, comparison);
    fprintf(out, "%s</section>\n</div>\n", legend);
}

void fw_html_diff(FILE *out, const struct fw_comparison *comparison, size_t top)
{
    struct fw_arena arena = {0};
    const char *verdict = fw_outcome_title(comparison->weighing.verdict);
    fw_html_begin(out, fw_arena_printf(&arena, "%s - diff", verdict), (struct fw_page_origin){0});
    fputs("<header><span class=\"brand\">framewhy</span><b>diff</b></header>\n"
          "<main class=\"diff\">\n",
          out);
    write_verdict(out, &arena, comparison);
    if (comparison->has_frames)
        write_frames(out, &arena, comparison);
    for (int i = 0; i < FW_CHANGE_GROUPS; i++) {
        enum fw_change_group group = (enum fw_change_group)i;
        size_t count = comparison->changes[group].count, shown = fw_top(count, top);
        if (!count)
            continue;
        fprintf(out, "<section class=\"card\">\n<h2>%s</h2>\n",
                fw_change_group_title(comparison, group));
        fw_html_table(out, &arena, fw_change_grid(&arena, comparison, group, shown),
                      group <= FW_CHANGES_OF_CAUSE, false);
        fw_html_omitted(out, shown, count);
        fputs("</section>\n", out);
    }
    fputs("</main>\n", out);
    fw_html_end(out);
    fw_arena_release(&arena);
}
