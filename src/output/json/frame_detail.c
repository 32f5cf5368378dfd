#include "output/json/frame_detail.h"

#include "output/json/cause.h"
#include "output/json/events.h"
#include "output/json/frames.h"

static void write_load(struct fw_json *json, const char *key, const struct fw_capture *capture,
                       const struct fw_busy_thread *load)
{
    fw_json_object(json, key);
    fw_json_thread(json, "thread", capture, load ? load->thread : FW_NO_THREAD);
    fw_json_rounded(json, "busy_ms", load ? load->busy_ms : NAN, 3);
    fw_json_end_object(json);
}

void fw_write_frame_json(struct fw_answer *answer, const struct fw_analysis *analysis,
                         const struct fw_frame_detail *detail, size_t top)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_json *json = answer->json;
    fw_json_source(json, capture);
    fw_json_frame_row(json, analysis, detail->frame, detail->is_stutter);
    fw_json_bool(json, "in_stretch", detail->in_stretch);
    fw_json_rounded(json, "expected_ms", detail->expected_ms, 4);
    if (detail->has_cause)
        fw_json_cause(json, "cause", analysis, &detail->cause, false);
    else
        fw_json_null(json, "cause");
    fw_json_array(json, "by_kind");
    FW_EACH (time, detail->by_kind) {
        fw_json_object(json, NULL);
        fw_json_text(json, "kind", time->kind);
        fw_json_rounded(json, "ms", time->ms, 3);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    write_load(json, "long_pole", capture, detail->threads.count ? detail->threads.items : NULL);
    size_t shown = fw_top(detail->threads.count, top);
    fw_answer_list(answer, "threads", shown, detail->threads.count);
    for (size_t i = 0; i < shown; i++)
        write_load(json, NULL, capture, &detail->threads.items[i]);
    fw_json_end_array(json);
    fw_answer_events(answer, analysis, &detail->events);
    fw_json_missing(json, capture, NULL);
}
