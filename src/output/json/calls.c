#include "output/json/calls.h"

void fw_answer_calls(struct fw_answer *answer, const struct fw_calls *calls, size_t top)
{
    struct fw_json *json = answer->json;
    fw_json_integer(json, "frame_count", (int64_t)calls->frames);
    fw_json_integer(json, "call_count", calls->count);
    size_t shown = fw_top(calls->uses.count, top);
    fw_answer_list(answer, "calls", shown, calls->uses.count);
    for (size_t i = 0; i < shown; i++) {
        const struct fw_call_use *use = &calls->uses.items[i];
        fw_json_object(json, NULL);
        fw_json_text(json, "name", use->name);
        fw_json_text(json, "kind", fw_kind_name(use->kind));
        fw_json_integer(json, "count", use->count);
        fw_json_number(json, "per_frame", use->per_frame);
        fw_json_number(json, "total_ms", use->total_ms);
        fw_json_number(json, "ms_per_frame", use->ms_per_frame);
        fw_json_bool(json, "sampled", use->sampled);
        fw_json_integer(json, "wasteful", use->wasteful);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

void fw_write_calls_json(struct fw_answer *answer, const struct fw_capture *capture,
                         const struct fw_calls *calls, size_t top)
{
    struct fw_json *json = answer->json;
    fw_json_source(json, capture);
    fw_answer_calls(answer, calls, top);
    struct fw_arena arena = {0};
    struct fw_findings findings = fw_word_notes(&arena, &calls->notes);
    fw_sentences missing = fw_note_texts(&arena, &calls->missing);
    fw_json_findings(json, &findings);
    fw_json_missing(json, capture, &missing);
    fw_arena_release(&arena);
}
