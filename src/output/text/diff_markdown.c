/* A comparison to paste into a pull request. */
#include "output/text/diff.h"
#include "output/text/markdown.h"
#include "output/wording/diff.h"
#include "support/text/escape.h"

void fw_markdown_diff(FILE *out, const struct fw_comparison *comparison, size_t top)
{
    struct fw_arena arena = {0};
    fprintf(out, "## Frame time: %s\n", fw_outcome_name(comparison->weighing.verdict));
    fw_markdown_paragraph(out, &arena, fw_phrase_verdict(&arena, comparison));
    fw_markdown_paragraph(out, &arena, fw_phrase_advice(comparison));
    FW_EACH (warning, comparison->input_warnings)
        fw_markdown_warning(out, &arena, warning->message);
    struct fw_findings warnings = fw_word_notes(&arena, &comparison->warnings);
    FW_EACH (warning, warnings)
        fw_markdown_warning(out, &arena, warning->message);
    if (comparison->has_frames)
        fw_markdown_table(out, &arena, fw_measure_grid(&arena, comparison));

    for (int i = 0; i < FW_CHANGE_GROUPS; i++) {
        enum fw_change_group group = (enum fw_change_group)i;
        size_t count = comparison->changes[group].count, shown = fw_top(count, top);
        if (!count)
            continue;
        fprintf(out, "\n### %s\n", fw_change_group_title(comparison, group));
        fw_markdown_table(out, &arena, fw_change_grid(&arena, comparison, group, shown));
        fw_markdown_omitted(out, shown, count);
    }
    fw_markdown_paragraph(out, &arena, fw_phrase_fix(&arena, comparison));
    fprintf(out, "\n- Before: %s\n- After: %s\n",
            fw_markdown_text(&arena, fw_phrase_side(&arena, &comparison->sides[FW_BEFORE])),
            fw_markdown_text(&arena, fw_phrase_side(&arena, &comparison->sides[FW_AFTER])));
    fw_arena_release(&arena);
}
