/* A comparison as one page. It has no script, so it also opens in CI systems that forbid them. */
#include <string.h>

#include "render/compare/charts.h"
#include "render/compare/diff.h"
#include "render/compare/wording.h"
#include "text/escape.h"

/* Blue against orange stays distinct in every common form of colour blindness. */
static const char style[] =
    ":root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1b2028;--faint:#5b6573;"
    "--rule:#dde1e7;--better:#0072b2;--worse:#c24e00;--before:#7b8494;--after:#7a4fd0}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#12151a;--card:#1b1f26;--ink:#e6e9ee;"
    "--faint:#9aa4b2;--rule:#323945;--better:#56b4e9;--worse:#f0914a;--after:#b79cff}}\n"
    "body{margin:0 auto;padding:24px;max-width:1120px;background:var(--page);color:var(--ink);"
    "font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "section{background:var(--card);border:1px solid var(--rule);border-radius:8px;"
    "padding:14px 20px;margin-bottom:16px;overflow-x:auto}\n"
    ".pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));"
    "gap:0 16px}\n"
    "h1{margin:0;font-size:30px}h2{margin:0 0 8px;font-size:16px}p{margin:6px 0}\n"
    ".better{color:var(--better)}.worse{color:var(--worse)}.inconclusive,.note{color:var(--faint)}"
    "\n.warning{border-left:3px solid var(--worse);padding-left:10px}\n"
    "table{border-collapse:collapse;width:100%;font-size:14px}\n"
    "th,td{padding:4px 10px;text-align:left;border-top:1px solid var(--rule)}\n"
    "th{border:0;color:var(--faint);font-weight:500;white-space:nowrap}\n"
    ".r{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums;width:1%}\n"
    "td.better,td.worse{font-weight:600}\n"
    "svg{display:block;width:100%}text{font-size:12px;fill:var(--faint)}\n"
    "polyline{fill:none;stroke:currentColor;stroke-width:1.4;stroke-linejoin:round;opacity:.85}\n"
    "polyline:hover{stroke-width:3}.before{color:var(--before)}.after{color:var(--after)}\n"
    "polyline.before{stroke-dasharray:5 2}.rule{stroke:var(--rule)}.zero{stroke:var(--faint)}\n"
    ".intervals{max-width:560px;margin:12px auto 0}\n"
    "g{fill:currentColor}g path{stroke:currentColor;stroke-width:3;stroke-linecap:round}\n";

/* Verdicts are coloured, and so are gains and losses of time. */
static const char *tone(const char *cell, bool is_time_change, bool is_verdict)
{
    if (is_time_change && cell[0] && cell[1])
        return cell[0] == '+' ? " worse" : cell[0] == '-' ? " better" : "";
    if (is_verdict)
        return strcmp(cell, "worse") == 0 ? " worse" : strcmp(cell, "better") == 0 ? " better" : "";
    return "";
}

static void write_table(FILE *out, struct fw_arena *arena, struct fw_grid grid,
                        bool starts_with_time, bool ends_with_verdict)
{
    size_t columns = strlen(grid.alignment);
    fputs("<table>\n", out);
    for (size_t i = 0; i < grid.cells.count; i++) {
        size_t column = i % columns;
        const char *cell = grid.cells.items[i], *element = i < columns ? "th" : "td";
        bool is_last = column + 1 == columns;
        fprintf(out, "%s<%s class=\"%c%s\">%s</%s>%s", column ? "" : "<tr>", element,
                grid.alignment[column],
                tone(cell, starts_with_time && !column, ends_with_verdict && is_last),
                fw_markup_text(arena, fw_without_homes(arena, cell)), element,
                is_last ? "</tr>\n" : "");
    }
    fputs("</table>\n", out);
    FW_RELEASE(grid.cells);
}

static void write_paragraph(FILE *out, struct fw_arena *arena, const char *class, const char *text)
{
    if (text)
        fprintf(out, "<p class=\"%s\">%s</p>\n", class,
                fw_markup_text(arena, fw_without_homes(arena, text)));
}

static void write_verdict(FILE *out, struct fw_arena *arena, const struct fw_comparison *comparison)
{
    enum fw_outcome verdict = comparison->measures[FW_MEASURE_MEAN].outcome;
    fprintf(out, "<section>\n<h1 class=\"%s\">%s</h1>\n", fw_outcome_name(verdict),
            fw_outcome_title(verdict));
    write_paragraph(out, arena, "summary", fw_phrase_verdict(arena, comparison));
    write_paragraph(out, arena, "advice", fw_phrase_advice(comparison));
    write_paragraph(out, arena, "fix", fw_phrase_fix(arena, comparison));
    FW_EACH (warning, comparison->warnings)
        write_paragraph(out, arena, "warning", warning->message);
    for (size_t side = 0; side < FW_SIDES; side++)
        write_paragraph(out, arena, "note",
                        fw_arena_printf(arena, "%s: %s", side == FW_BEFORE ? "Before" : "After",
                                        fw_phrase_side(arena, &comparison->sides[side])));
    fputs("</section>\n", out);
}

static void write_frames(FILE *out, struct fw_arena *arena, const struct fw_comparison *comparison)
{
    static const char legend[] = "<p><span class=\"before\">╍╍ before</span> &emsp; "
                                 "<span class=\"after\">━━ after</span></p>\n";
    fputs("<section>\n", out);
    write_table(out, arena, fw_measure_grid(arena, comparison), false, true);
    fw_chart_intervals(out, arena, comparison);
    fputs("</section>\n<div class=\"pair\">\n<section>\n<h2>Longest frames through each run</h2>\n",
          out);
    fw_chart_profiles(out, arena, comparison);
    fprintf(out, "%s</section>\n<section>\n<h2>Frame time by percentile</h2>\n", legend);
    fw_chart_percentiles(out, arena, comparison);
    fprintf(out, "%s</section>\n</div>\n", legend);
}

void fw_html_diff(FILE *out, const struct fw_comparison *comparison, size_t top)
{
    struct fw_arena arena = {0};
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s · framewhy diff</title>\n<style>\n%s</style>\n</head>\n<body>\n",
            fw_outcome_title(comparison->measures[FW_MEASURE_MEAN].outcome), style);
    write_verdict(out, &arena, comparison);
    if (comparison->has_frames)
        write_frames(out, &arena, comparison);
    for (int i = 0; i < FW_CHANGE_GROUPS; i++) {
        enum fw_change_group group = (enum fw_change_group)i;
        size_t count = comparison->changes[group].count, shown = fw_top(count, top);
        if (!count)
            continue;
        fprintf(out, "<section>\n<h2>%s</h2>\n", fw_change_group_title(comparison, group));
        write_table(out, &arena, fw_change_grid(&arena, comparison, group, shown),
                    group <= FW_CHANGES_OF_CAUSE, false);
        if (shown < count)
            fprintf(out, "<p class=\"note\">And %zu more; --top 0 lists all.</p>\n", count - shown);
        fputs("</section>\n", out);
    }
    fputs("</body>\n</html>\n", out);
    fw_arena_release(&arena);
}
