#include "output/json/passes.h"

#include "output/json/gpu_profile.h"
#include "output/wording/passes.h"

static const char *work_of(unsigned flags)
{
    if (flags & FW_GPU_GRAPHICS)
        return "graphics";
    if (flags & FW_GPU_COMPUTE)
        return "compute";
    return flags & FW_GPU_TRANSFER ? "transfer" : NULL;
}

static void json_time(struct fw_json *json, struct fw_gpu_time time)
{
    fw_json_number(json, "ms_per_frame", time.ms_per_frame);
    fw_json_number(json, "total_ms", time.total_ms);
}

static void json_pass(struct fw_json *json, const struct fw_pass *pass)
{
    fw_json_object(json, NULL);
    fw_json_text(json, "path", pass->path);
    json_time(json, pass->time);
    fw_json_number(json, "share", pass->share);
    fw_json_number(json, "self_ms_per_frame", pass->self.ms_per_frame);
    fw_json_number(json, "max_ms", pass->longest_ms);
    fw_json_integer(json, "count", pass->count);
    fw_json_integer(json, "depth", pass->depth);
    fw_json_bool(json, "marker", pass->flags & FW_GPU_MARKER);
    fw_json_text(json, "work", work_of(pass->flags));
    fw_json_text(json, "queue", pass->queue);
    if (pass->limiter)
        fw_json_limiter(json, pass->limiter);
    fw_json_end_object(json);
}

void fw_json_passes(struct fw_answer *answer, const struct fw_passes *passes, size_t top)
{
    size_t shown = fw_top(passes->count, top);
    fw_answer_list(answer, "passes", shown, passes->count);
    for (size_t i = 0; i < shown; i++)
        json_pass(answer->json, &passes->items[i]);
    fw_json_end_array(answer->json);
}

static void json_queues(struct fw_answer *answer, const struct fw_passes *passes, size_t top)
{
    struct fw_json *json = answer->json;
    size_t shown = fw_top(passes->queue_count, top);
    fw_answer_list(answer, "queues", shown, passes->queue_count);
    for (size_t i = 0; i < shown; i++) {
        const struct fw_queue_use *queue = &passes->queues[i];
        fw_json_object(json, NULL);
        fw_json_text(json, "name", queue->name);
        fw_json_text(json, "work", work_of(queue->abilities));
        json_time(json, queue->busy);
        fw_json_number(json, "busy_share", queue->busy_share);
        fw_json_number(json, "overlap_ms_per_frame", queue->overlap.ms_per_frame);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

static void json_candidates(struct fw_answer *answer, const struct fw_passes *passes, size_t top)
{
    size_t count = 0;
    for (size_t i = 0; i < passes->count; i++)
        count += passes->items[i].async_candidate;
    size_t left = fw_top(count, top);
    fw_answer_list(answer, "async_candidates", left, count);
    for (const struct fw_pass *pass = passes->items; left; pass++) {
        if (pass->async_candidate) {
            json_pass(answer->json, pass);
            left--;
        }
    }
    fw_json_end_array(answer->json);
}

static void json_activity(struct fw_json *json, const struct fw_idle_activity *activity)
{
    fw_json_text(json, "name", activity->name);
    fw_json_text(json, "kind", activity->kind);
    fw_json_site(json, activity->site);
}

static void json_gap(struct fw_json *json, const struct fw_capture *capture,
                     const struct fw_idle_gap *gap)
{
    fw_json_object(json, NULL);
    fw_json_frame_number(json, "frame", capture, gap->frame);
    fw_json_number(json, "start_s", fw_capture_seconds(capture, gap->start_ns));
    fw_json_number(json, "ms", fw_ms(gap->end_ns - gap->start_ns));
    json_activity(json, &gap->activity);
    fw_json_end_object(json);
}

static void json_idle(struct fw_answer *answer, const struct fw_capture *capture,
                      const struct fw_gpu_idle *idle, size_t top)
{
    struct fw_json *json = answer->json;
    fw_json_object(json, "idle");
    json_time(json, idle->time);
    fw_json_number(json, "share", idle->share);
    fw_json_number(json, "queued_ms_per_frame", idle->queued.ms_per_frame);
    fw_json_thread(json, "thread", capture, idle->thread);
    size_t shown = fw_top(idle->activity_count, top);
    fw_answer_list(answer, "activities", shown, idle->activity_count);
    for (size_t i = 0; i < shown; i++) {
        fw_json_object(json, NULL);
        json_activity(json, &idle->activities[i]);
        json_time(json, idle->activities[i].time);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
    fw_json_array(json, "longest_gaps");
    for (size_t i = 0; i < idle->gap_count; i++)
        json_gap(json, capture, &idle->gaps[i]);
    fw_json_end_array(json);
    fw_json_end_object(json);
}

static void json_gpu_use(struct fw_answer *answer, const struct fw_capture *capture,
                         const struct fw_passes *passes, size_t top)
{
    struct fw_json *json = answer->json;
    fw_json_object(json, "gpu");
    json_time(json, passes->busy);
    fw_json_number(json, "overlap_ms_per_frame", passes->overlap.ms_per_frame);
    fw_json_integer(json, "frames", (int64_t)passes->frames);
    fw_json_bool(json, "sampled", passes->sampled);
    fw_json_end_object(json);
    json_queues(answer, passes, top);
    json_candidates(answer, passes, top);
    json_idle(answer, capture, &passes->idle, top);
}

void fw_write_passes_json(struct fw_answer *answer, const struct fw_passes_answer *whole)
{
    fw_json_source(answer->json, whole->capture);
    fw_json_passes(answer, whole->passes, whole->top);
    json_gpu_use(answer, whole->capture, whole->passes, whole->top);
    fw_json_gpu_profile(answer->json, whole->capture, whole->passes);
    fw_json_findings(answer->json, whole->findings);
    fw_json_missing(answer->json, whole->capture, whole->missing);
}
