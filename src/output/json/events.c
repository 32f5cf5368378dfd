#include "output/json/events.h"

#include "output/wording/events.h"

void fw_answer_events(struct fw_answer *answer, const struct fw_analysis *analysis,
                      const struct fw_events *events)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_json *json = answer->json;
    fw_answer_list(answer, "events", events->list.count, events->total);
    FW_EACH (event, events->list) {
        fw_json_object(json, NULL);
        fw_json_text(json, "name", event->name);
        fw_json_text(json, "kind", event->kind);
        if (event->queue) {
            fw_json_text(json, "thread", event->queue);
            fw_json_null(json, "tid");
        } else {
            fw_json_thread(json, "thread", capture, event->thread);
        }
        fw_json_frame_number(json, "frame", capture, event->frame);
        fw_json_rounded(json, "start_s", fw_event_start_s(capture, event), 9);
        fw_json_number(json, "ms", fw_ms(event->end_ns - event->start_ns));
        struct fw_site site = fw_site_of(analysis, event->stack);
        fw_json_site(json, site);
        fw_json_number(json, "cpu_ms", event->has_cpu ? fw_ms(event->cpu_ns) : NAN);
        fw_json_text(json, "descriptor", fw_descriptor_name(event));
        fw_json_text(json, "other_process", event->other_process);
        fw_json_text(json, "waited_for", fw_waited_for(analysis, event));
        fw_json_bool(json, "timed_out", event->timed_out);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

void fw_write_events_json(struct fw_answer *answer, const struct fw_analysis *analysis,
                          const struct fw_events *events)
{
    fw_json_source(answer->json, analysis->capture);
    fw_answer_events(answer, analysis, events);
    fw_json_missing(answer->json, analysis->capture, NULL);
}
