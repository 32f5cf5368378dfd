#include "output/json/breakdown.h"

#include "output/json/hot.h"

void fw_json_groups(struct fw_json *json, const struct fw_groups *groups)
{
    fw_json_array(json, "groups");
    for (size_t i = 0; i < groups->count; i++) {
        const struct fw_group *group = &groups->items[i];
        fw_json_object(json, NULL);
        fw_json_text(json, "name", group->name);
        fw_json_rounded(json, "ms_per_frame", group->ms_per_frame, 4);
        fw_json_rounded(json, "share", group->share, 4);
        fw_json_rounded(json, "gpu_wait_ms", group->gpu_wait_ms, 4);
        fw_json_rounded(json, "gpu_ms", group->gpu_ms, 4);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    if (!groups->count) {
        fw_json_null(json, "steady");
        return;
    }
    fw_json_object(json, "steady");
    fw_json_integer(json, "frames", (int64_t)groups->frames);
    fw_json_integer(json, "loading_frames", (int64_t)groups->loading_frames);
    fw_json_rounded(json, "mean_ms", groups->frame_ms, 4);
    fw_json_end_object(json);
}

static void write_uses(struct fw_answer *answer, const struct fw_analysis *analysis,
                       const char *key, const fw_time_uses *uses, size_t top)
{
    struct fw_json *json = answer->json;
    size_t shown = fw_top(uses->count, top);
    fw_answer_list(answer, key, shown, uses->count);
    for (size_t i = 0; i < shown; i++) {
        const struct fw_time_use *use = &uses->items[i];
        fw_json_object(json, NULL);
        fw_json_text(json, "name", use->name);
        fw_json_text(json, "kind", fw_kind_name(use->kind));
        fw_json_thread(json, "thread", analysis->capture, use->thread);
        struct fw_site site = fw_site_of(analysis, use->stack);
        fw_json_site(json, site);
        fw_json_integer(json, "count", use->count);
        fw_json_number(json, "self_ms", use->self_ms);
        fw_json_number(json, "total_ms", use->total_ms);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

void fw_json_overview(struct fw_answer *answer, const struct fw_analysis *analysis,
                      const struct fw_overview *overview, const struct fw_passes *passes,
                      size_t top)
{
    fw_json_functions(answer, analysis, &overview->hot, top);
    write_uses(answer, analysis, "zones", &overview->zones, top);
    write_uses(answer, analysis, "waits", &overview->waits, top);
    fw_json_rounded(answer->json, "gpu_idle_share", passes->measured ? passes->idle.share : NAN, 4);
}
