#include "record/decode.h"

#include "knowledge/calls.h"
#include "knowledge/descriptors.h"
#include "probe/inspect_events.h"
#include "record/inspected.h"
#include "record/lacks.h"
#include "record/proc.h"
#include "record/slices.h"

/* GPU clocks are only roughly in step with the CPU's. */
static const int64_t clock_slack_ns = FW_NS_PER_S;
static const int64_t shortest_frame_ns = 100;
static const int64_t youth_ns = FW_NS_PER_S;
/* A thread reports its totals as it ends a call this long. */
static const int64_t reported_call_ns = 2 * FW_NS_PER_MS;
enum {
    PROBE_SPAN_FLAGS = FW_PROBE_ENDS_FRAME | FW_PROBE_FIRST_USE | FW_PROBE_APPROXIMATE |
                       FW_PROBE_POLL_LOOP | FW_PROBE_GPU_WAIT | FW_PROBE_TIMED_OUT |
                       FW_PROBE_STOPS_WORLD | FW_PROBE_ASKED_FOR,
    PROBE_GPU_FLAGS = 2 * FW_PROBE_GPU_UNSPLIT - 1,
    MAX_QUEUES = 1024,
};

static uint8_t checked_kind(uint32_t kind)
{
    return kind < FW_CALL_KIND_COUNT ? (uint8_t)kind : FW_CALL_OTHER;
}

static uint8_t checked_descriptor(uint32_t descriptor)
{
    _Static_assert((int)FW_FD_DEVICE == FW_DESCRIPTOR_DEVICE, "the two lists must agree");
    return descriptor <= FW_DESCRIPTOR_DEVICE ? (uint8_t)descriptor : FW_DESCRIPTOR_UNKNOWN;
}

/* The stack that follows the first `offset` bytes of the message's body. */
static struct fw_unwound attached_stack(struct fw_recorded *recorded,
                                        const struct fw_message *message, size_t offset,
                                        enum fw_stack_source source, int64_t time_ns)
{
    size_t size = message->size > offset ? message->size - offset : 0;
    struct fw_unwound unwound =
        fw_unwind(recorded->unwinder, (const char *)(message + 1) + offset, size, source, time_ns);
    if (unwound.thread_name)
        fw_recorded_name_thread(recorded, message->tid, unwound.thread_name);
    return unwound;
}

static fw_str peer_name(struct fw_recorded *recorded, const struct fw_probe_peer *peer)
{
    if (!peer->name && peer->pid <= 0)
        return 0;
    int64_t *known = fw_map_slot(&recorded->name_by_pid, fw_pair_key(peer->name, peer->pid));
    if (!*known) {
        struct fw_strings given = {0};
        char name[16] = "";
        const char *text =
            peer->name ? fw_string(&given, fw_shared_name(recorded->shared, peer->name, &given))
                       : NULL;
        if (!peer->name)
            fw_proc_thread_name(peer->pid, peer->pid, name);
        *known = 1 + fw_recorded_public_name(recorded, text ? text : name);
        fw_strings_release(&given);
    }
    return (fw_str)(*known - 1);
}

static int32_t cpu_us_of(const struct fw_recorded *recorded, int32_t tid,
                         const struct fw_span_record *record)
{
    /* The reports tell a thread's waits only as a sum, which would hold this one. */
    bool is_wait = record->kind == FW_CALL_LOCK || record->kind == FW_CALL_WAIT ||
                   record->kind == FW_CALL_SLEEP || record->kind == FW_CALL_EVENT_WAIT;
    if (record->cpu_us >= 0)
        return record->cpu_us;
    if (is_wait || !record->function || record->end_ns - record->start_ns < reported_call_ns)
        return FW_UNKNOWN_US;
    int64_t run_ns = fw_run_in_call_ns(&recorded->history, tid, record->start_ns, record->end_ns);
    return run_ns < 0 ? FW_UNKNOWN_US : (int32_t)fw_min_i64(run_ns / FW_NS_PER_US, INT32_MAX);
}

static void note_detail(struct fw_recorded *recorded, int32_t tid, int64_t time_ns)
{
    struct fw_recorded_thread *thread = fw_recorded_thread_of(recorded, tid, false);
    thread->detailed_ns = fw_max_i64(thread->detailed_ns, time_ns);
}

/* A file's name was asked for, and so stays though it is on the command line. */
static void add_subject(struct fw_recorded *recorded, const struct fw_span_record *record)
{
    if (!fw_map_find(&recorded->thread_by_tid, (uint32_t)record->link.tid))
        return;
    struct fw_span mark = {
        .start_ns = record->start_ns,
        .end_ns = record->start_ns,
        .name = record->peer.descriptor == FW_FD_FILE ? fw_recorded_name(recorded, record->name)
                                                      : fw_recorded_marker(recorded, record->name),
        .thread = fw_recorded_thread_index(recorded, record->link.tid),
        .cpu_us = FW_UNKNOWN_US,
        .kind = FW_CALL_SUBJECT,
    };
    fw_timeline_add_span(&recorded->capture->timeline, mark, NULL);
}

static void add_span(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_span_record *record = (const void *)(message + 1);
    if (!fw_recorded_believes(recorded, record->start_ns, record->end_ns))
        return;
    if (record->kind == FW_CALL_SUBJECT) {
        add_subject(recorded, record);
        return;
    }
    fw_stack own =
        attached_stack(recorded, message, sizeof *record, FW_STACK_OF_CALL, record->end_ns).stack;
    struct fw_span span = {
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .name = record->function ? fw_recorded_function(recorded, record->function)
                                 : fw_recorded_marker(recorded, record->name),
        .thread = fw_recorded_thread_index(recorded, message->tid),
        .stack = own ? own : fw_recorded_site_stack(recorded, record->site),
        .cpu_us = message->kind == FW_MESSAGE_OPEN ? FW_UNKNOWN_US
                                                   : cpu_us_of(recorded, message->tid, record),
        .flags = message->kind == FW_MESSAGE_OPEN ? FW_SPAN_UNFINISHED
                                                  : record->flags & PROBE_SPAN_FLAGS,
        .kind = checked_kind(record->kind),
        .descriptor = checked_descriptor(record->peer.descriptor),
    };
    note_detail(recorded, message->tid, record->end_ns);
    const struct fw_probe_link *from = &record->link;
    bool timed = from->time_ns >= recorded->earliest_ns && from->time_ns <= recorded->now_ns;
    /* A lock may be held by another process, whose threads are not in this capture. */
    bool known_peer = from->tid > 0 && fw_map_find(&recorded->thread_by_tid, (uint32_t)from->tid);
    struct fw_link link = {
        .time_ns = timed ? from->time_ns : FW_UNKNOWN_NS,
        .object = from->object,
        .object_type = fw_recorded_name(recorded, from->object_type),
        .thread = known_peer ? fw_recorded_thread_index(recorded, from->tid) : FW_NO_THREAD,
        .name = from->function ? fw_recorded_function(recorded, from->function)
                               : peer_name(recorded, &record->peer),
        .stack = fw_recorded_site_stack(recorded, from->site),
    };
    bool linked = link.object || link.name || known_peer || timed;
    fw_timeline_add_span(&recorded->capture->timeline, span, linked ? &link : NULL);
}

static void add_zone(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_zone_record *record = (const void *)(message + 1);
    if (!fw_recorded_believes(recorded, record->start_ns, record->end_ns))
        return;
    struct fw_span zone = {
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .name = fw_recorded_marker(recorded, record->name),
        .thread = fw_recorded_thread_index(recorded, message->tid),
        .cpu_us = FW_UNKNOWN_US,
        .flags = record->flags & (FW_PROBE_APPROXIMATE | FW_PROBE_WRAPPER),
        .kind = FW_CALL_ZONE,
    };
    note_detail(recorded, message->tid, record->end_ns);
    fw_timeline_add_span(&recorded->capture->timeline, zone, NULL);
}

static bool is_api_call(const struct fw_recorded *recorded, uint32_t function)
{
    return fw_shared_function_of(recorded->shared, function).of_api;
}

static void add_sample(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_sample_record *record = (const void *)(message + 1);
    if (!fw_recorded_believes(recorded, record->time_ns, record->time_ns))
        return;
    struct fw_unwound unwound = attached_stack(
        recorded, message, sizeof *record,
        is_api_call(recorded, record->function) ? FW_STACK_OF_SAMPLE_IN_API : FW_STACK_OF_SAMPLE,
        record->time_ns);
    struct fw_sample sample = {
        .time_ns = record->time_ns,
        .weight_ns = record->weight_ns,
        .thread = fw_recorded_thread_index(recorded, message->tid),
        .stack = unwound.stack ? unwound.stack : fw_recorded_site_stack(recorded, record->site),
        .flags = unwound.spins ? FW_SAMPLE_SPINS : 0,
        .call = fw_recorded_function(recorded, record->function),
        .state = record->blocked ? FW_SAMPLE_BLOCKED : FW_SAMPLE_RUNNING,
        .descriptor = checked_descriptor(record->descriptor),
    };
    note_detail(recorded, message->tid, record->time_ns);
    FW_PUSH(recorded->capture->timeline.samples, sample);
}

static void add_blocked_sample(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_blocked_message *blocked = (const void *)(message + 1);
    struct fw_sample sample = {
        .time_ns = blocked->time_ns,
        .weight_ns = (uint32_t)fw_min_i64(blocked->weight_ns, FW_NS_PER_S),
        .thread = fw_recorded_thread_index(recorded, message->tid),
        .stack =
            attached_stack(recorded, message, sizeof *blocked, FW_STACK_OF_SAMPLE, blocked->time_ns)
                .stack,
        .call = fw_intern_text(&recorded->capture->strings, blocked->in.call),
        .state = blocked->in.state,
        .flags = blocked->in.flags,
        .descriptor = blocked->in.descriptor,
    };
    FW_PUSH(recorded->capture->timeline.samples, sample);
}

static void add_usage(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_usage_record *record = (const void *)(message + 1);
    if (!fw_recorded_believes(recorded, record->time_ns, record->time_ns))
        return;
    struct fw_recorded_thread *thread = fw_recorded_thread_of(recorded, message->tid, false);
    if (record->time_ns <= thread->usage.time_ns)
        return;
    /* A new thread's totals start from nothing, so its first wait for a core is in them. */
    if (!thread->usage.time_ns && record->time_ns - thread->started_ns < youth_ns)
        thread->usage = (struct fw_usage_record){.time_ns = thread->started_ns};
    fw_keep_usage(&recorded->history, message->tid, record);
    if (thread->usage.time_ns)
        fw_add_slices(&recorded->capture->timeline,
                      fw_recorded_thread_index(recorded, message->tid), &thread->usage, record);
    thread->usage = *record;
}

static void add_present(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_present_record *record = (const void *)(message + 1);
    /* Numbers must rise, so one that is far too high would cost every later frame. */
    if (!fw_recorded_believes(recorded, record->start_ns, record->end_ns) || record->number < 0 ||
        record->number > (record->end_ns - recorded->earliest_ns) / shortest_frame_ns)
        return;
    struct fw_fwy_present present = {
        .surface = record->surface,
        .number = record->number,
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .thread = fw_recorded_thread_index(recorded, message->tid),
        .name = fw_recorded_function(recorded, record->function),
        .pixels = record->pixels,
    };
    fw_recorded_add_present(recorded, present);
}

static void add_closing(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_closing_record *record = (const void *)(message + 1);
    if (fw_recorded_believes(recorded, record->time_ns, record->time_ns))
        fw_recorded_close_surface(recorded, record->surface, record->time_ns);
}

static void add_counts(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_counts_record *record = (const void *)(message + 1);
    if (!fw_recorded_believes(recorded, record->time_ns, record->time_ns))
        return;
    const struct fw_count_row *row = (const void *)(record + 1);
    for (size_t left = (message->size - sizeof *record) / sizeof *row; left; left--, row++) {
        struct fw_call_count count = {
            .time_ns = record->time_ns,
            .total_ns = fw_max_i64(0, fw_min_i64(row->total_ns, FW_MAX_TIME_NS / 1000000)),
            .name = fw_recorded_function(recorded, row->function),
            .count = row->count,
            .wasteful = row->wasteful < row->count ? row->wasteful : row->count,
            .sampled = row->sampled != 0,
        };
        if (count.name) {
            count.kind = checked_kind(fw_shared_function_of(recorded->shared, row->function).kind);
            FW_PUSH(recorded->capture->timeline.call_counts, count);
        }
    }
}

/* NULL if the name is not one, or there are too many. */
static struct fw_queue *find_queue(struct fw_recorded *recorded, fw_name id)
{
    struct fw_capture *capture = recorded->capture;
    fw_str name = fw_recorded_name(recorded, id);
    int64_t position = fw_map_get(&recorded->queue_by_name, name, 0);
    if (!position && name && capture->queues.count < MAX_QUEUES) {
        FW_PUSH(capture->queues, (struct fw_queue){.name = name});
        position = *fw_map_slot(&recorded->queue_by_name, name) = (int64_t)capture->queues.count;
    }
    return position ? &capture->queues.items[position - 1] : NULL;
}

/* Returns the name that stands for them. */
static fw_str note_unsplit_passes(struct fw_capture *capture)
{
    static const char name[] = "(not timed apart)";
    if (!fw_capture_find_warning(capture, FW_WARNING_PASSES_DROPPED))
        fw_capture_add_warning(capture, FW_WARNING_PASSES_DROPPED,
                               "there were too many GPU passes to time each: the rest are \"%s\"",
                               name);
    return fw_intern_text(&capture->strings, name);
}

static void add_gpu_span(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_gpu_span_record *record = (const void *)(message + 1);
    const struct fw_queue *queue = find_queue(recorded, record->queue);
    if (!queue || record->start_ns < recorded->earliest_ns - clock_slack_ns ||
        record->end_ns < record->start_ns || record->end_ns > recorded->now_ns + clock_slack_ns ||
        !fw_recorded_believes(recorded, record->submit_ns, record->submit_ns))
        return;
    struct fw_gpu_span span = {
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .submit_ns = record->submit_ns,
        .name = fw_recorded_marker(recorded, record->name),
        .queue = (uint32_t)(queue - recorded->capture->queues.items),
        .flags = record->flags & PROBE_GPU_FLAGS,
        .depth = record->depth,
    };
    if (record->tid > 0 && fw_map_find(&recorded->thread_by_tid, (uint32_t)record->tid))
        span.submitter = fw_recorded_thread_index(recorded, record->tid) + 1;
    if (record->after_submit_ns >= recorded->earliest_ns &&
        record->after_submit_ns <= recorded->now_ns)
        span.after_submit_ns = record->after_submit_ns;
    if (span.flags & FW_GPU_UNSPLIT)
        span.name = note_unsplit_passes(recorded->capture);
    FW_PUSH(recorded->capture->timeline.gpu_spans, span);
}

static void add_pipeline_cache(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_pipeline_cache_record *record = (const void *)(message + 1);
    if (!fw_recorded_believes(recorded, record->time_ns, record->time_ns))
        return;
    struct fw_counter *counter = fw_capture_counter(
        recorded->capture, FW_COUNTER_PIPELINE_CACHE_MISS, "pipeline cache miss");
    FW_PUSH(counter->points, (struct fw_counter_point){record->time_ns, record->missed != 0});
}

static void define_site(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_site_record *record = (const void *)(message + 1);
    if (!record->site || record->site > FW_SITE_LIMIT)
        return;
    /* In the first pass the walk may stop at code that the batch tells of later. So short a path
     * would fit other callers too. */
    struct fw_site_path *path =
        recorded->rereading ? fw_shared_site_path(recorded->shared, recorded->image, record->site)
                            : NULL;
    recorded->sites[record->site] = fw_unwind_site(
        recorded->unwinder, record, message->size - sizeof *record, path, record->time_ns);
    if (recorded->sites[record->site].thread_name)
        fw_recorded_name_thread(recorded, message->tid, recorded->sites[record->site].thread_name);
}

static void define_module(struct fw_recorded *recorded, const struct fw_message *message)
{
    fw_unwinder_add_module(recorded->unwinder, (const void *)(message + 1));
}

static void define_queue(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_named_record *record = (const void *)(message + 1);
    struct fw_queue *queue = find_queue(recorded, record->name);
    if (queue)
        queue->abilities |= record->flags & (FW_GPU_GRAPHICS | FW_GPU_COMPUTE | FW_GPU_TRANSFER);
}

static void define_fact(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_named_record *record = (const void *)(message + 1);
    if (record->key < FW_FACT_COUNT)
        recorded->capture->facts[record->key] = fw_recorded_name(recorded, record->name);
}

static void note_lacks(struct fw_recorded *recorded, const struct fw_message *message)
{
    fw_describe_lacks(recorded->capture, ((const struct fw_named_record *)(message + 1))->flags);
}

static void note_unload(struct fw_recorded *recorded, const struct fw_message *message)
{
    (void)message;
    fw_unwinder_forget_unloaded(recorded->unwinder);
}

/* A ring that is full stays so until it is drained. */
static void add_loss(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_loss_message *loss = (const void *)(message + 1);
    recorded->dropped += loss->dropped;
    recorded->damaged |= loss->damaged;
    int64_t since_ns = fw_recorded_thread_of(recorded, message->tid, false)->detailed_ns;
    struct fw_span span = {
        .start_ns = fw_min_i64(fw_max_i64(since_ns, recorded->earliest_ns), loss->time_ns),
        .end_ns = loss->time_ns,
        .name = fw_intern_text(&recorded->capture->strings, loss->dropped || loss->damaged
                                                                ? "(events dropped)"
                                                                : "(held by the recorder)"),
        .thread = fw_recorded_thread_index(recorded, message->tid),
        .cpu_us = FW_UNKNOWN_US,
        .flags = FW_SPAN_LOST,
    };
    note_detail(recorded, message->tid, loss->time_ns);
    fw_timeline_add_span(&recorded->capture->timeline, span, NULL);
}

static const struct record_reader {
    void (*read)(struct fw_recorded *recorded, const struct fw_message *message);
    size_t size;
    enum fw_passes passes;
    bool lasting; /* It matters to later captures too. */
} readers[FW_RECORD_TYPE_COUNT] = {
    [FW_RECORD_SPAN] = {add_span, sizeof(struct fw_span_record)},
    [FW_RECORD_ZONE] = {add_zone, sizeof(struct fw_zone_record)},
    [FW_RECORD_SITE] = {define_site, sizeof(struct fw_site_record), FW_BOTH_PASSES, true},
    [FW_RECORD_SAMPLE] = {add_sample, sizeof(struct fw_sample_record)},
    [FW_RECORD_USAGE] = {add_usage, sizeof(struct fw_usage_record)},
    [FW_RECORD_PRESENT] = {add_present, sizeof(struct fw_present_record)},
    [FW_RECORD_CLOSING] = {add_closing, sizeof(struct fw_closing_record)},
    [FW_RECORD_COUNTS] = {add_counts, sizeof(struct fw_counts_record)},
    [FW_RECORD_GPU_SPAN] = {add_gpu_span, sizeof(struct fw_gpu_span_record)},
    [FW_RECORD_QUEUE] = {define_queue, sizeof(struct fw_named_record), FW_FIRST_PASS, true},
    [FW_RECORD_FACT] = {define_fact, sizeof(struct fw_named_record), FW_FIRST_PASS, true},
    [FW_RECORD_LACKS] = {note_lacks, sizeof(struct fw_named_record), FW_FIRST_PASS, true},
    [FW_RECORD_MODULE] = {define_module, sizeof(struct fw_module_record), FW_FIRST_PASS, true},
    [FW_RECORD_UNLOAD] = {note_unload, sizeof(struct fw_record), FW_SECOND_PASS, true},
    [FW_RECORD_INSPECTED] = {fw_add_inspected_frame, sizeof(struct fw_inspected_record)},
    [FW_RECORD_DRAW] = {fw_add_draw, sizeof(struct fw_draw_record)},
    [FW_RECORD_DRAW_STATE] = {fw_define_draw_state,
                              offsetof(struct fw_draw_state_record, state.textures), FW_FIRST_PASS,
                              true},
    [FW_RECORD_DRAW_STACK] = {fw_define_draw_stack, sizeof(struct fw_draw_stack_record),
                              FW_FIRST_PASS, true},
    [FW_RECORD_PICTURE] = {fw_add_picture, sizeof(struct fw_picture_record)},
    [FW_RECORD_PIPELINE_CACHE] = {add_pipeline_cache, sizeof(struct fw_pipeline_cache_record)},
};

static const struct record_reader *reader_of(const struct fw_message *message)
{
    return &readers[((const struct fw_record *)(message + 1))->type];
}

enum fw_passes fw_message_passes(const struct fw_message *message)
{
    if (message->kind == FW_MESSAGE_RECORD)
        return reader_of(message)->passes;
    return message->kind < FW_MESSAGE_RECORD ? FW_FIRST_PASS : FW_SECOND_PASS;
}

void fw_decode(struct fw_recorded *recorded, const struct fw_message *message)
{
    const void *body = message + 1;
    bool lasting = message->kind == FW_MESSAGE_RECORD ? reader_of(message)->lasting
                                                      : message->kind < FW_MESSAGE_RECORD;
    if (!recorded->output && !lasting)
        return;
    switch (message->kind) {
    case FW_MESSAGE_MAPS:
        fw_unwinder_add_maps(recorded->unwinder, body);
        break;
    case FW_MESSAGE_CODE:
        recorded->damaged |= !fw_unwinder_add_code(recorded->unwinder, body, message->size);
        break;
    case FW_MESSAGE_THREAD:
        fw_recorded_describe_thread(recorded, message->tid, body);
        break;
    case FW_MESSAGE_RECORD:
        if (message->size >= reader_of(message)->size)
            reader_of(message)->read(recorded, message);
        else
            recorded->damaged = true;
        break;
    case FW_MESSAGE_BLOCKED:
        add_blocked_sample(recorded, message);
        break;
    case FW_MESSAGE_OPEN:
        /* The thread goes on writing its slot, so the times may come from two calls. */
        if (((const struct fw_span_record *)body)->start_ns <=
            ((const struct fw_span_record *)body)->end_ns)
            add_span(recorded, message);
        break;
    case FW_MESSAGE_LOSS:
        add_loss(recorded, message);
        break;
    case FW_MESSAGE_INTERRUPTION:
        FW_PUSH(recorded->capture->interruptions, *(const struct fw_interruption *)body);
        break;
    default:
        break;
    }
}
