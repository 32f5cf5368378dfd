#include "output/json/gpu_profile.h"

static void json_unit(struct fw_json *json, const struct fw_unit_load *unit)
{
    fw_json_text(json, "key", unit->key);
    fw_json_text(json, "name", unit->words);
    fw_json_number(json, "avg_pct", unit->pct);
}

void fw_json_limiter(struct fw_json *json, const struct fw_pass_limiter *limiter)
{
    if (!limiter) {
        fw_json_null(json, "limiter");
        return;
    }
    fw_json_object(json, "limiter");
    json_unit(json, &limiter->unit);
    fw_json_bool(json, "limits", limiter->limits);
    struct fw_arena arena = {0};
    fw_json_text(json, "detail", fw_note_text(&arena, &limiter->detail));
    fw_arena_release(&arena);
    fw_json_text(json, "fix", limiter->fix);
    fw_json_end_object(json);
}

void fw_json_gpu_profile(struct fw_json *json, const struct fw_capture *capture,
                         const struct fw_passes *passes)
{
    if (!capture->gpu_profile.present)
        return;
    fw_json_object(json, "gpu_profile");
    fw_json_number(json, "busy_share", 1 - passes->idle.share);
    fw_json_array(json, "top_passes");
    for (const struct fw_pass *pass = passes->items; pass < passes->items + passes->count; pass++) {
        if (!pass->is_top)
            continue;
        fw_json_object(json, NULL);
        fw_json_text(json, "path", pass->path);
        fw_json_number(json, "ms_per_frame", pass->time.ms_per_frame);
        fw_json_number(json, "share", pass->share);
        fw_json_limiter(json, pass->limiter);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    fw_json_array(json, "units");
    FW_EACH (unit, capture->gpu_profile.units) {
        fw_json_object(json, NULL);
        json_unit(json, unit);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    fw_json_end_object(json);
}
