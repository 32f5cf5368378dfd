#include "output/json/frames.h"

#include "analyze/frames/frame_stats.h"

void fw_json_frame_row(struct fw_json *json, const struct fw_analysis *analysis, size_t index,
                       bool is_stutter)
{
    struct fw_frame_row row = fw_frame_row(analysis->capture, index);
    fw_json_integer(json, "frame", row.number);
    fw_json_number(json, "start_s", row.start_s);
    fw_json_number(json, "ms", row.ms);
    fw_json_rounded(json, "cpu_ms", row.cpu_ms, 4);
    fw_json_rounded(json, "gpu_ms", row.gpu_ms, 4);
    fw_json_rounded(json, "gpu_span_ms", row.gpu_span_ms, 4);
    fw_json_bool(json, "slow", fw_is_slow(row.ms, analysis->target_ms));
    fw_json_bool(json, "stutter", is_stutter);
}

void fw_write_frames_json(struct fw_answer *answer, const struct fw_analysis *analysis,
                          const struct fw_frame_list *list, size_t top)
{
    size_t shown = fw_top(list->frames.count, top);
    fw_json_source(answer->json, analysis->capture);
    fw_answer_list(answer, "frames", shown, list->frames.count);
    for (size_t i = 0; i < shown; i++) {
        size_t index = list->frames.items[i].index;
        fw_json_object(answer->json, NULL);
        fw_json_frame_row(answer->json, analysis, index, fw_pacing_stutter(&list->pacing, index));
        fw_json_end_object(answer->json);
    }
    fw_json_end_array(answer->json);
    fw_json_missing(answer->json, analysis->capture, NULL);
}
