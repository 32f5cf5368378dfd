#include "app/query/gputrace/json_parts.h"

#include "output/json/answer.h"

static const struct {
    const char *key;
    enum fw_gt_counter counter;
} headline[] = {
    {"sm_throughput", FW_GT_SM},           {"sm_inst_executed", FW_GT_INSTRUCTIONS},
    {"warps_inactive", FW_GT_EMPTY_WARPS}, {"l1_hit_rate", FW_GT_L1_HITS},
    {"l1_throughput", FW_GT_L1TEX},
};

void fw_gt_put_ns(struct fw_json *json, const char *key, double ms)
{
    if (ms < 9e12)
        fw_json_integer(json, key, llround(ms * 1e6));
    else
        fw_json_rounded(json, key, ms * 1e6, 0);
}

void fw_gt_put_range(struct fw_json *json, const struct fw_gt_stat *stat)
{
    fw_gt_put_number(json, "min", stat->min);
    fw_gt_put_number(json, "avg", stat->mean);
    fw_gt_put_number(json, "max", stat->max);
}

void fw_gt_put_metric(struct fw_json *json, const struct fw_gt_metric *metric)
{
    fw_json_text(json, "name", metric->name);
    fw_json_text(json, "value_type", metric->is_percent ? "percent" : "");
    fw_json_digits(json, "multiplier", "1.0");
    fw_json_integer(json, "sample_count", metric->global.samples);
    fw_json_object(json, "global");
    fw_gt_put_range(json, &metric->global);
    fw_json_end_object(json);
}

void fw_gt_put_unit(struct fw_json *json, const char *key, const struct fw_gt_bundle *bundle,
                    const struct fw_gt_values *values, enum fw_gt_counter unit)
{
    fw_json_object(json, key);
    fw_json_text(json, "key", fw_gt_unit_key(unit));
    fw_gt_put_number(json, "avg_pct", values->of[unit]);
    fw_json_text(json, "source_metric", bundle->metrics.counters[unit]->name);
    fw_json_end_object(json);
}

void fw_gt_put_busiest_unit(struct fw_json *json, const char *key,
                            const struct fw_gt_bundle *bundle, const struct fw_gt_values *values)
{
    enum fw_gt_counter ranked[FW_GT_UNIT_COUNT];
    if (fw_gt_rank_units(values, ranked))
        fw_gt_put_unit(json, key, bundle, values, ranked[0]);
    else
        fw_json_null(json, key);
}

void fw_gt_want_headline(struct fw_gt_pass *pass)
{
    const struct fw_gt_metrics *metrics = &pass->bundle->metrics;
    for (size_t i = 0; i < FW_COUNT_OF(headline); i++)
        fw_gt_pass_want(pass, metrics->counters[headline[i].counter]);
    for (size_t unit = 0; unit < FW_GT_UNIT_COUNT; unit++)
        fw_gt_pass_want(pass, metrics->counters[unit]);
}

void fw_gt_put_headline_names(struct fw_json *json, const struct fw_gt_bundle *bundle)
{
    bool lacks_some = false;
    fw_json_object(json, "headline_metrics");
    for (size_t i = 0; i < FW_COUNT_OF(headline); i++) {
        const struct fw_gt_metric *metric = bundle->metrics.counters[headline[i].counter];
        fw_json_text(json, headline[i].key, metric ? metric->name : NULL);
        lacks_some |= !metric;
    }
    fw_json_end_object(json);
    if (lacks_some)
        fw_json_text(json, "note",
                     "The export lacks the headline metrics that are null. " FW_METRIC_SET_FIX);
}

void fw_gt_put_headline_ranges(struct fw_json *json, const struct fw_gt_bundle *bundle)
{
    fw_json_object(json, "headline_metrics_global");
    for (size_t i = 0; i < FW_COUNT_OF(headline); i++) {
        const struct fw_gt_metric *metric = bundle->metrics.counters[headline[i].counter];
        if (!metric) {
            fw_json_null(json, headline[i].key);
            continue;
        }
        fw_json_object(json, headline[i].key);
        fw_gt_put_range(json, &metric->global);
        fw_json_end_object(json);
    }
    fw_json_end_object(json);
}

static void put_totals(struct fw_json *json, const struct fw_gt_bundle *bundle,
                       const struct fw_gt_group *group)
{
    double total_ms = group->instances ? group->total_ms : NAN;
    fw_json_text(json, "name", fw_gt_marker_name(&bundle->markers, group->row));
    fw_json_integer(json, "depth", bundle->markers.rows.items[group->row].depth);
    fw_json_integer(json, "instance_count", group->instances);
    fw_gt_put_ns(json, "total_duration_ns", total_ms);
    fw_gt_put_number(json, "fraction_of_gpu", fw_gt_share(bundle, total_ms));
    if (group->is_suspect)
        fw_json_bool(json, "_suspect_duration", true);
}

static void put_metrics(struct fw_json *json, const struct fw_gt_pass *pass,
                        const struct fw_gt_groups *groups, size_t group)
{
    struct fw_gt_values values = fw_gt_pass_values(pass, groups, group);
    fw_json_object(json, "headline");
    for (size_t i = 0; i < FW_COUNT_OF(headline); i++)
        fw_gt_put_number(json, headline[i].key, values.of[headline[i].counter]);
    fw_json_end_object(json);
    fw_gt_put_busiest_unit(json, "limiter", pass->bundle, &values);
}

void fw_gt_put_stages(struct fw_json *json, const char *key, const struct fw_gt_pass *pass,
                      const struct fw_gt_groups *stages)
{
    fw_json_array(json, key);
    for (size_t i = 0; i < stages->list.count; i++) {
        fw_json_object(json, NULL);
        put_totals(json, pass->bundle, &stages->list.items[i]);
        put_metrics(json, pass, stages, i);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

void fw_gt_put_actions(struct fw_json *json, const char *key, const struct fw_gt_pass *pass,
                       const struct fw_gt_groups *actions, bool with_metrics)
{
    const struct fw_gt_markers *markers = &pass->bundle->markers;
    struct fw_buffer path = {0};
    fw_json_array(json, key);
    for (size_t i = 0; i < actions->list.count; i++) {
        const struct fw_gt_group *action = &actions->list.items[i];
        uint32_t parent = markers->rows.items[action->row].parent;
        fw_json_object(json, NULL);
        put_totals(json, pass->bundle, action);
        fw_json_text(json, "path", fw_gt_marker_path(markers, action->row, &path));
        fw_json_text(json, "parent_path", fw_gt_marker_path(markers, parent, &path));
        fw_gt_put_ns(json, "avg_duration_ns", action->total_ms / (double)action->instances);
        fw_gt_put_ns(json, "max_duration_ns", action->instances ? action->max_ms : NAN);
        if (with_metrics)
            put_metrics(json, pass, actions, i);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    fw_buffer_release(&path);
}

void fw_gt_put_action_definition(struct fw_json *json)
{
    fw_json_text(json, "definition",
                 "Actions are leaf markers, grouped by path, and not draw calls: the export times "
                 "only the program's markers, and one may hold many draws.");
}

void fw_gt_end_answer(struct fw_json *json, const struct fw_gt_bundle *bundle)
{
    fw_json_warnings(json, &bundle->warnings);
    fw_json_end_object(json);
}
