#include "output/json/check.h"

#include "output/json/cause.h"
#include "output/json/diff.h"
#include "output/wording/check.h"

static void write_budget(struct fw_json *json, struct fw_arena *arena, const struct fw_check *check,
                         const struct fw_budget *budget)
{
    fw_json_object(json, NULL);
    fw_json_text(json, "name", fw_budget_rules[budget->kind].name);
    fw_json_text(json, "measure", budget->worst ? NULL : fw_measure_name(budget->measure));
    fw_json_number(json, "limit", budget->limit);
    fw_json_number(json, "value", budget->value);
    fw_json_bool(json, "passed", budget->passed);
    fw_json_text(json, "file", budget->worst ? budget->worst->path : NULL);
    fw_json_text(json, "message", fw_phrase_budget(arena, check, budget));
    fw_json_text(json, "reason",
                 fw_joined_lines(arena, fw_budget_reasons(arena, check, budget), "\n"));
    const struct fw_judged *judged = budget->worst ? budget->worst->judged : NULL;
    if (judged && budget->by_freeze)
        fw_json_cause(json, "cause", &judged->analysis, &judged->explanation.freeze_cause, true);
    else if (judged && budget->cause_count)
        fw_json_cause(json, "cause", &judged->analysis, &budget->causes[0].worst->cause, true);
    else
        fw_json_null(json, "cause");
    fw_json_end_object(json);
}

static void write_faults(struct fw_json *json, struct fw_arena *arena, const struct fw_check *check)
{
    fw_json_array(json, "faults");
    FW_EACH (fault, check->faults) {
        fw_json_object(json, NULL);
        fw_json_text(json, "tag", fw_fault_name(fault->kind));
        fw_json_text(json, "file", fault->path);
        fw_json_text(json, "message", fw_phrase_fault(arena, check, fault));
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

static void write_set_apart(struct fw_json *json, const struct fw_check *check)
{
    struct fw_set_apart apart = fw_check_set_apart(check);
    fw_json_object(json, "set_apart");
    fw_json_integer(json, "startup_frames", (int64_t)apart.startup_frames);
    fw_json_number(json, "startup_s", apart.startup_s);
    fw_json_integer(json, "external_frames", (int64_t)apart.excused_frames);
    fw_json_end_object(json);
}

void fw_json_check(FILE *out, const struct fw_check *check, size_t top)
{
    struct fw_arena arena = {0};
    struct fw_answer answer = fw_answer_open(out, fw_top_is_raised(top, FW_USUAL_TOP));
    fw_json_bool(answer.json, "passed", fw_check_passed(check));
    fw_json_array(answer.json, "budgets");
    for (size_t i = 0; i < check->count; i++)
        write_budget(answer.json, &arena, check, &check->budgets[i]);
    fw_json_end_array(answer.json);
    write_faults(answer.json, &arena, check);
    write_set_apart(answer.json, check);
    if (check->baseline) {
        fw_json_object(answer.json, "diff");
        fw_answer_diff(&answer, check->baseline, top);
        fw_json_end_object(answer.json);
    } else {
        fw_json_null(answer.json, "diff");
    }
    struct fw_findings warnings = fw_check_warnings(&arena, check);
    fw_json_comparison_warnings(answer.json, &check->input_warnings, &warnings);
    FW_RELEASE(warnings);
    fw_answer_close(&answer);
    fw_arena_release(&arena);
}

void fw_json_unchecked(FILE *out, const fw_input_warnings *warnings, const char *reason)
{
    struct fw_answer answer = fw_answer_open(out, false);
    fw_json_bool(answer.json, "passed", false);
    fw_json_array(answer.json, "budgets");
    fw_json_end_array(answer.json);
    write_faults(answer.json, NULL, &(struct fw_check){0});
    write_set_apart(answer.json, &(struct fw_check){0});
    fw_json_null(answer.json, "diff");
    struct fw_findings refusal = {0};
    FW_PUSH(refusal, (struct fw_finding){"not-checked", .message = reason});
    fw_json_comparison_warnings(answer.json, warnings, &refusal);
    FW_RELEASE(refusal);
    fw_answer_close(&answer);
}
