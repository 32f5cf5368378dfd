#include "output/json/syncs.h"

#include "output/wording/syncs.h"

static void json_optional(struct fw_json *json, const char *key, bool known, int64_t value)
{
    if (known)
        fw_json_integer(json, key, value);
    else
        fw_json_null(json, key);
}

static void json_sync(struct fw_json *json, const struct fw_capture *capture,
                      const struct fw_syncs *syncs, const struct fw_sync *sync)
{
    struct fw_arena arena = {0};
    fw_json_object(json, NULL);
    fw_json_text(json, "call", sync->call);
    fw_json_site(json, sync->site);
    fw_json_text(json, "leaf", sync->leaf);
    fw_json_thread(json, "thread", capture, sync->thread);
    fw_json_integer(json, "count", sync->count);
    fw_json_number(json, "ms_per_frame", sync->ms_per_frame);
    fw_json_number(json, "total_ms", sync->total_ms);
    fw_json_number(json, "max_ms", sync->longest_ms);
    json_optional(json, "max_frame", sync->longest_frame >= 0, sync->longest_frame);
    fw_json_bool(json, "implicit", sync->implicit);
    fw_json_bool(json, "polling", sync->polls);
    fw_json_text(json, "style", fw_wait_style_name(sync->style));
    fw_json_rounded(json, "cpu_share", sync->cpu_share, 3);
    fw_json_text(json, "waits_for", sync->waits_for);
    fw_json_text(json, "waits_for_function", sync->waits_for_site.function);
    fw_json_text(json, "waits_for_location", sync->waits_for_site.location);
    fw_json_array(json, "kernels");
    for (int i = 0; i < FW_AWAITED_KERNELS && sync->kernels[i].name; i++) {
        fw_json_object(json, NULL);
        fw_json_text(json, "name", sync->kernels[i].name);
        fw_json_number(json, "ms", sync->kernels[i].ms);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    fw_json_bool(json, "inferred", sync->inferred);
    fw_json_text(json, "object_type", sync->object_type);
    json_optional(json, "object", sync->object && sync->object <= UINT32_MAX,
                  (int64_t)sync->object);
    json_optional(json, "frames_ago", sync->frames_ago >= 0, sync->frames_ago);
    fw_json_text(json, "verdict", fw_sync_verdict_name(sync->verdict));
    fw_json_number(json, "frame_ms_without", sync->ms_without);
    fw_json_text(json, "summary", fw_sync_summary(&arena, sync));
    fw_json_text(json, "reason", fw_sync_reason(&arena, syncs, sync));
    fw_json_text(json, "fix", sync->fix);
    fw_json_end_object(json);
    fw_arena_release(&arena);
}

static void json_list(struct fw_answer *answer, const char *key, const struct fw_capture *capture,
                      const struct fw_syncs *syncs, const struct fw_sync *items, size_t count,
                      size_t top)
{
    size_t shown = fw_top(count, top);
    fw_answer_list(answer, key, shown, count);
    for (size_t i = 0; i < shown; i++)
        json_sync(answer->json, capture, syncs, &items[i]);
    fw_json_end_array(answer->json);
}

void fw_json_syncs(struct fw_answer *answer, const struct fw_capture *capture,
                   const struct fw_syncs *syncs, size_t top)
{
    json_list(answer, "syncs", capture, syncs, syncs->waits.items, syncs->waits.count, top);
}

void fw_write_syncs_json(struct fw_answer *answer, const struct fw_capture *capture,
                         const struct fw_syncs *syncs, size_t top)
{
    struct fw_json *json = answer->json;
    fw_json_source(json, capture);
    fw_json_syncs(answer, capture, syncs, top);
    json_list(answer, "presents", capture, syncs, syncs->presents.items, syncs->presents.count,
              top);
    fw_json_object(json, "estimate");
    fw_json_integer(json, "frame_count", (int64_t)syncs->frames);
    fw_json_number(json, "frame_ms", syncs->frame_ms);
    fw_json_number(json, "frame_ms_without", syncs->ms_without);
    fw_json_rounded(json, "gain_share", syncs->gain_share, 3);
    fw_json_rounded(json, "gpu_busy_share", syncs->gpu_share, 3);
    fw_json_bool(json, "paced", syncs->paced);
    fw_json_end_object(json);
    struct fw_arena arena = {0};
    struct fw_findings findings = {0};
    fw_add_sync_findings(&arena, syncs, &findings);
    fw_json_findings(json, &findings);
    FW_RELEASE(findings);
    fw_arena_release(&arena);
    const char *missing = fw_syncs_missing(syncs);
    fw_json_missing(json, capture, &(fw_sentences){&missing, missing != NULL});
}
