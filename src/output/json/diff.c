#include "output/json/diff.h"
#include "output/wording/diff.h"

enum {
    longest_name = 200
};

/* Keeps the default answer small; a given --top is shared by the groups, in order. */
static const size_t default_rows[FW_CHANGE_GROUPS] = {
    [FW_CHANGES_OF_TIME] = 12,
    [FW_CHANGES_OF_CAUSE] = 5,
    [FW_CHANGES_OF_LIMIT] = 3,
    [FW_CHANGES_OF_METRIC] = 8,
};

static void write_measure(struct fw_json *json, const struct fw_comparison *comparison,
                          enum fw_measure measure)
{
    const struct fw_interval *interval = &comparison->measures[measure];
    bool is_rate = !fw_measure_is_ratio(measure);
    fw_json_object(json, fw_measure_name(measure));
    fw_json_text(json, "verdict",
                 isnan(interval->change) ? NULL : fw_outcome_name(interval->outcome));
    fw_json_number(json, is_rate ? "before_per_1000" : "before_ms", interval->values[FW_BEFORE]);
    fw_json_number(json, is_rate ? "after_per_1000" : "after_ms", interval->values[FW_AFTER]);
    fw_json_number(json, is_rate ? "difference" : "ratio", interval->change);
    fw_json_number(json, "low", interval->low);
    fw_json_number(json, "high", interval->high);
    fw_json_end_object(json);
}

static void write_name(struct fw_json *json, struct fw_arena *arena, const char *key,
                       const char *name, size_t top)
{
    fw_json_text(json, key, name && top ? fw_format_name(arena, name, longest_name) : name);
}

static void write_change(struct fw_json *json, struct fw_arena *arena,
                         const struct fw_change *change, size_t top)
{
    const struct fw_item *item = &change->item;
    fw_json_object(json, NULL);
    fw_json_text(json, "kind", fw_item_kind_name(item->kind));
    write_name(json, arena, "name", fw_item_name(item), top);
    fw_json_text(json, "status", fw_presence_name(change->presence));
    fw_json_rounded(json, "before_ms", change->ms[FW_BEFORE], 4);
    fw_json_rounded(json, "after_ms", change->ms[FW_AFTER], 4);
    fw_json_rounded(json, "delta_ms", fw_change_ms(change), 4);
    if (change->details[FW_BEFORE]) {
        fw_json_text(json, "from", change->details[FW_BEFORE]);
        fw_json_text(json, "to", change->details[FW_AFTER]);
    } else if (item->kind == FW_ITEM_METRIC) {
        fw_json_number(json, "before_value", change->amounts[FW_BEFORE]);
        fw_json_number(json, "after_value", change->amounts[FW_AFTER]);
        fw_json_text(json, "unit", *item->unit ? item->unit : NULL);
    } else {
        fw_json_rounded(json, "before_count", change->amounts[FW_BEFORE], 3);
        fw_json_rounded(json, "after_count", change->amounts[FW_AFTER], 3);
        write_name(json, arena, "function", item->site.function, top);
        write_name(json, arena, "location", item->site.location, top);
    }
    if (item->kind == FW_ITEM_STUTTER || item->kind == FW_ITEM_STRETCH)
        fw_json_text(json, "cause", item->detail);
    if (item->follows)
        fw_json_bool(json, "waiting", true);
    fw_json_end_object(json);
}

static void write_changes(struct fw_answer *answer, struct fw_arena *arena,
                          const struct fw_comparison *comparison, size_t top)
{
    size_t shown[FW_CHANGE_GROUPS], all_shown = 0, total = 0;
    for (size_t group = 0; group < FW_CHANGE_GROUPS; group++) {
        size_t count = comparison->changes[group].count;
        shown[group] = fw_top(count, fw_top_or(top, default_rows[group]));
        if (top && all_shown + shown[group] > top && top != FW_DEFAULT_TOP)
            shown[group] = top - all_shown;
        all_shown += shown[group];
        total += count;
    }
    fw_answer_list(answer, "changes", all_shown, total);
    for (size_t group = 0; group < FW_CHANGE_GROUPS; group++)
        for (size_t i = 0; i < shown[group]; i++)
            write_change(answer->json, arena, &comparison->changes[group].items[i], top);
    fw_json_end_array(answer->json);
}

static void write_runs(struct fw_answer *answer, struct fw_arena *arena, const char *key,
                       const fw_runs *runs, size_t top)
{
    struct fw_json *json = answer->json;
    size_t shown = fw_top(runs->count, fw_top_or(top, 10));
    fw_answer_list(answer, key, shown, runs->count);
    for (size_t i = 0; i < shown; i++) {
        const struct fw_run *run = &runs->items[i];
        fw_json_object(json, NULL);
        fw_json_text(json, "file", run->path);
        fw_json_text(json, "format", run->format);
        write_name(json, arena, "process", run->process, top);
        fw_json_integer(json, "frames", (int64_t)run->stats.count);
        fw_json_integer(json, "startup_frames", (int64_t)run->startup.frames);
        fw_json_number(json, "mean_ms", run->stats.mean_ms);
        fw_json_number(json, "p99_ms", run->stats.p99_ms);
        fw_json_number(json, "low_1pct_fps", run->stats.low_1pct_fps);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

void fw_json_comparison_warnings(struct fw_json *json, const fw_input_warnings *of_inputs,
                                 const struct fw_findings *own)
{
    fw_json_array(json, "warnings");
    FW_EACH (warning, *of_inputs)
        fw_json_warning(json, fw_warning_tag_name(warning->tag), warning->message);
    FW_EACH (warning, *own)
        fw_json_warning(json, warning->tag, warning->message);
    fw_json_end_array(json);
}

void fw_answer_diff(struct fw_answer *answer, const struct fw_comparison *comparison, size_t top)
{
    struct fw_json *json = answer->json;
    struct fw_arena arena = {0};
    fw_json_text(json, "verdict", fw_outcome_name(comparison->weighing.verdict));
    fw_json_text(json, "basis", fw_spread_is_assumed(comparison->sides) ? "inferred" : "measured");
    fw_json_text(json, "summary", fw_phrase_verdict(&arena, comparison));
    fw_json_text(json, "advice", fw_phrase_advice(comparison));
    for (int measure = 0; measure < FW_MEASURE_COUNT; measure++)
        write_measure(json, comparison, (enum fw_measure)measure);
    fw_json_object(json, "bound");
    fw_json_text(json, "before", fw_bound_name(comparison->bounds[FW_BEFORE]));
    fw_json_text(json, "after", fw_bound_name(comparison->bounds[FW_AFTER]));
    fw_json_end_object(json);
    fw_json_text(json, "changes_per", comparison->has_frames ? "frame" : "run");
    write_changes(answer, &arena, comparison, top);
    struct fw_findings warnings = fw_word_notes(&arena, &comparison->warnings);
    fw_json_comparison_warnings(json, &comparison->input_warnings, &warnings);
    write_runs(answer, &arena, "before", &comparison->sides[FW_BEFORE], top);
    write_runs(answer, &arena, "after", &comparison->sides[FW_AFTER], top);
    fw_arena_release(&arena);
}

void fw_json_diff(FILE *out, const struct fw_comparison *comparison, size_t top)
{
    struct fw_answer answer = fw_answer_open(out, fw_top_is_raised(top, FW_USUAL_TOP));
    fw_answer_diff(&answer, comparison, top);
    fw_answer_close(&answer);
}
