#include "record/recorded.h"

#include <string.h>

#include "calls/calls.h"
#include "os/thread.h"
#include "record/shared.h"
#include "record/slices.h"

/* GPU clocks are only roughly in step with the CPU's. */
static const int64_t clock_slack_ns = FW_NS_PER_S;
static const int64_t shortest_frame_ns = 100;
enum {
    PROBE_SPAN_FLAGS = FW_PROBE_ENDS_FRAME | FW_PROBE_FIRST_USE | FW_PROBE_APPROXIMATE |
                       FW_PROBE_POLL_LOOP | FW_PROBE_GPU_WAIT,
    PROBE_GPU_FLAGS = 2 * FW_PROBE_GPU_TRANSFER - 1,
    MAX_QUEUES = 1024,
};

struct fw_recorded *fw_recorded_new(struct fw_shared *shared, uint32_t image,
                                    const struct fw_process_message *process)
{
    struct fw_recorded *recorded = fw_alloc(1, sizeof *recorded);
    struct fw_capture *capture = fw_capture_new();
    recorded->shared = shared;
    recorded->image = image;
    recorded->foreign = process->foreign;
    recorded->capture = capture;
    recorded->unwinder =
        fw_unwinder_new(capture, process->foreign ? 0 : process->pid, process->word_bytes);
    capture->pid = process->pid;
    capture->process = fw_intern_text(&capture->strings, process->name);
    char cores[16];
    snprintf(cores, sizeof cores, "%d", fw_core_count());
    capture->facts[FW_FACT_CORES] = fw_intern_text(&capture->strings, cores);
    if (process->foreign)
        fw_capture_add_missing(capture, "Function names: the program ran in another pid namespace. "
                                        "Run framewhy inside the same container.");
    if (!fw_kernel_can_sample())
        fw_capture_add_missing(capture, "Samples of running threads: they need Linux 5.10.");
    return recorded;
}

void fw_recorded_free(struct fw_recorded *recorded)
{
    fw_unwinder_free(recorded->unwinder);
    fw_capture_free(recorded->capture);
    FW_RELEASE(recorded->threads);
    fw_map_release(&recorded->thread_by_tid);
    fw_map_release(&recorded->queue_by_name);
    fw_map_release(&recorded->name_by_id);
    free(recorded);
}

void fw_recorded_begin_capture(struct fw_recorded *recorded, struct fw_fwy_writer *writer)
{
    recorded->output = fw_fwy_add_process(writer, recorded->capture);
    recorded->capture->warnings.count = 0;
    FW_EACH (thread, recorded->threads)
        thread->usage.time_ns = 0;
}

static struct fw_recorded_thread *find_thread(struct fw_recorded *recorded, int32_t tid,
                                              bool is_new)
{
    int64_t *position = fw_map_slot(&recorded->thread_by_tid, (uint32_t)tid);
    /* The kernel uses an id again once its thread has ended. */
    if (!*position || (is_new && recorded->threads.items[*position - 1].name)) {
        FW_PUSH(recorded->threads, (struct fw_recorded_thread){tid, FW_NO_THREAD});
        *position = (int64_t)recorded->threads.count;
    }
    return &recorded->threads.items[*position - 1];
}

static uint32_t thread_index(struct fw_recorded *recorded, int32_t tid)
{
    struct fw_recorded_thread *thread = find_thread(recorded, tid, false);
    if (thread->index == FW_NO_THREAD) {
        thread->index = (uint32_t)recorded->capture->threads.count;
        FW_PUSH(recorded->capture->threads, (struct fw_thread){tid, thread->name, thread->role});
    }
    return thread->index;
}

static void describe_thread(struct fw_recorded *recorded, int32_t tid,
                            const struct fw_thread_message *message)
{
    struct fw_recorded_thread *thread = find_thread(recorded, tid, message->is_new);
    thread->name = fw_intern_text(&recorded->capture->strings, message->name);
    if (message->is_new) {
        if (fw_is_driver_thread(recorded->unwinder, message->start_routine,
                                message->flags & FW_SLOT_BORN_IN_API))
            thread->role = FW_THREAD_DRIVER;
        struct fw_slot *slot = &recorded->shared->slots[message->slot];
        if (thread->role == FW_THREAD_DRIVER && slot->tid == tid)
            slot->driver = 1;
    }
    if (thread->index != FW_NO_THREAD)
        recorded->capture->threads.items[thread->index] =
            (struct fw_thread){tid, thread->name, thread->role};
}

static fw_str name_of(struct fw_recorded *recorded, fw_name name)
{
    if (!name || name >= FW_SHARED_NAME_BYTES)
        return 0;
    int64_t *known = fw_map_slot(&recorded->name_by_id, name);
    if (!*known)
        *known = fw_shared_name(recorded->shared, name, &recorded->capture->strings);
    return (fw_str)*known;
}

static fw_str function_name(struct fw_recorded *recorded, uint32_t function)
{
    if (function >= FW_FUNCTION_LIMIT)
        return 0;
    if (!recorded->functions[function])
        recorded->functions[function] =
            name_of(recorded, recorded->shared->functions[function].name);
    return recorded->functions[function];
}

static uint8_t checked_kind(uint32_t kind)
{
    return kind < FW_CALL_KIND_COUNT ? (uint8_t)kind : FW_CALL_OTHER;
}

static fw_stack site_stack(const struct fw_recorded *recorded, fw_site site)
{
    return site <= FW_SHARED_SITES ? recorded->sites[site] : 0;
}

/* The stack that follows the first `offset` bytes of the message's body. */
static fw_stack attached_stack(struct fw_recorded *recorded, const struct fw_message *message,
                               size_t offset, enum fw_stack_source source)
{
    if (message->size < offset + sizeof(struct fw_stack_copy))
        return 0;
    const struct fw_stack_copy *copy = (const void *)((const char *)(message + 1) + offset);
    return fw_unwind(recorded->unwinder, copy, message->size - offset - sizeof *copy, source);
}

static bool believable(struct fw_recorded *recorded, int64_t start_ns, int64_t end_ns)
{
    bool sound =
        start_ns >= recorded->earliest_ns && start_ns <= end_ns && end_ns <= recorded->now_ns;
    recorded->damaged |= !sound;
    return sound;
}

static void add_span(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_span_record *record = (const void *)(message + 1);
    if (!believable(recorded, record->start_ns, record->end_ns))
        return;
    struct fw_span span = {
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .name = record->function ? function_name(recorded, record->function)
                                 : name_of(recorded, record->name),
        .thread = thread_index(recorded, message->tid),
        .stack = record->site ? site_stack(recorded, record->site)
                              : attached_stack(recorded, message, sizeof *record, FW_STACK_OF_CALL),
        .cpu_us = record->cpu_us < 0 ? FW_UNKNOWN_US : record->cpu_us,
        .flags = message->kind == FW_MESSAGE_OPEN ? FW_SPAN_UNFINISHED
                                                  : record->flags & PROBE_SPAN_FLAGS,
        .kind = checked_kind(record->kind),
    };
    const struct fw_probe_link *from = &record->link;
    bool timed = from->time_ns >= recorded->earliest_ns && from->time_ns <= recorded->now_ns;
    /* A lock may be held by another process, whose threads are not in this capture. */
    bool known_peer = from->tid > 0 && fw_map_find(&recorded->thread_by_tid, (uint32_t)from->tid);
    struct fw_link link = {
        .time_ns = timed ? from->time_ns : FW_UNKNOWN_NS,
        .object = from->object,
        .object_type = name_of(recorded, from->object_type),
        .thread = known_peer ? thread_index(recorded, from->tid) : FW_NO_THREAD,
        .name = function_name(recorded, from->function),
        .stack = site_stack(recorded, from->site),
    };
    bool linked = link.object || link.name || known_peer;
    fw_timeline_add_span(&recorded->capture->timeline, span, linked ? &link : NULL);
}

static void add_sample(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_sample_record *record = (const void *)(message + 1);
    if (!believable(recorded, record->time_ns, record->time_ns))
        return;
    struct fw_sample sample = {
        .time_ns = record->time_ns,
        .weight_ns = record->weight_ns,
        .thread = thread_index(recorded, message->tid),
        .stack = record->site ? site_stack(recorded, record->site)
                              : attached_stack(recorded, message, sizeof *record,
                                               record->function >= FW_VULKAN_FIRST
                                                   ? FW_STACK_OF_SAMPLE_IN_API
                                                   : FW_STACK_OF_SAMPLE),
        .call = function_name(recorded, record->function),
        .state = record->blocked ? FW_SAMPLE_BLOCKED : FW_SAMPLE_RUNNING,
    };
    FW_PUSH(recorded->capture->timeline.samples, sample);
}

/* For a call whose number is not known, as in a 32-bit program: the C library's function. */
static fw_str system_call_in(const struct fw_capture *capture, fw_stack stack)
{
    for (const struct fw_stack_frame *frame;
         (frame = fw_stack_top(&capture->stacks, stack)) && frame->origin == FW_CODE_SYSTEM;
         stack = frame->caller) {
        if (frame->function &&
            fw_call_kind_of(fw_capture_text(capture, frame->function)) != FW_CALL_OTHER)
            return frame->function;
    }
    return 0;
}

static void add_blocked_sample(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_blocked_message *blocked = (const void *)(message + 1);
    struct fw_sample sample = {
        .time_ns = blocked->time_ns,
        .weight_ns = (uint32_t)fw_min_i64(blocked->weight_ns, FW_NS_PER_S),
        .thread = thread_index(recorded, message->tid),
        .stack = attached_stack(recorded, message, sizeof *blocked, FW_STACK_OF_SAMPLE),
        .call = fw_intern_text(&recorded->capture->strings, blocked->call),
        .state = blocked->in_fault ? FW_SAMPLE_FAULT : FW_SAMPLE_BLOCKED,
    };
    if (!sample.call && !blocked->in_fault)
        sample.call = system_call_in(recorded->capture, sample.stack);
    FW_PUSH(recorded->capture->timeline.samples, sample);
}

static void add_usage(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_usage_record *record = (const void *)(message + 1);
    if (!believable(recorded, record->time_ns, record->time_ns))
        return;
    struct fw_recorded_thread *thread = find_thread(recorded, message->tid, false);
    if (record->time_ns <= thread->usage.time_ns)
        return;
    if (thread->usage.time_ns)
        fw_add_slices(&recorded->capture->timeline, thread_index(recorded, message->tid),
                      &thread->usage, record);
    thread->usage = *record;
}

static void add_present(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_present_record *record = (const void *)(message + 1);
    /* Numbers must rise, so one that is far too high would cost every later frame. */
    if (!believable(recorded, record->start_ns, record->end_ns) || record->number < 0 ||
        record->number > (record->end_ns - recorded->earliest_ns) / shortest_frame_ns)
        return;
    recorded->presents++;
    fw_fwy_add_present(recorded->output, (struct fw_fwy_present){
                                             .surface = record->surface,
                                             .number = record->number,
                                             .start_ns = record->start_ns,
                                             .end_ns = record->end_ns,
                                             .thread = thread_index(recorded, message->tid),
                                             .name = function_name(recorded, record->function),
                                         });
}

static void add_counts(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_counts_record *record = (const void *)(message + 1);
    if (!believable(recorded, record->time_ns, record->time_ns))
        return;
    const struct fw_count_row *row = (const void *)(record + 1);
    for (size_t left = (message->size - sizeof *record) / sizeof *row; left; left--, row++) {
        struct fw_call_count count = {
            .time_ns = record->time_ns,
            .total_ns = fw_max_i64(0, fw_min_i64(row->total_ns, FW_MAX_TIME_NS / 1000000)),
            .name = function_name(recorded, row->function),
            .count = row->count,
            .wasteful = row->wasteful < row->count ? row->wasteful : row->count,
            .sampled = row->sampled != 0,
        };
        if (count.name) {
            count.kind = checked_kind(recorded->shared->functions[row->function].kind);
            FW_PUSH(recorded->capture->timeline.call_counts, count);
        }
    }
}

/* NULL if the name is not one, or there are too many. */
static struct fw_queue *find_queue(struct fw_recorded *recorded, fw_name id)
{
    struct fw_capture *capture = recorded->capture;
    fw_str name = name_of(recorded, id);
    int64_t position = fw_map_get(&recorded->queue_by_name, name, 0);
    if (!position && name && capture->queues.count < MAX_QUEUES) {
        FW_PUSH(capture->queues, (struct fw_queue){.name = name});
        position = *fw_map_slot(&recorded->queue_by_name, name) = (int64_t)capture->queues.count;
    }
    return position ? &capture->queues.items[position - 1] : NULL;
}

static void add_gpu_span(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_gpu_span_record *record = (const void *)(message + 1);
    const struct fw_queue *queue = find_queue(recorded, record->queue);
    if (!queue || record->start_ns < recorded->earliest_ns - clock_slack_ns ||
        record->end_ns < record->start_ns || record->end_ns > recorded->now_ns + clock_slack_ns ||
        !believable(recorded, record->submit_ns, record->submit_ns))
        return;
    struct fw_gpu_span span = {
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .submit_ns = record->submit_ns,
        .name = name_of(recorded, record->name),
        .queue = (uint32_t)(queue - recorded->capture->queues.items),
        .flags = record->flags & PROBE_GPU_FLAGS,
        .depth = (uint16_t)record->depth,
    };
    FW_PUSH(recorded->capture->timeline.gpu_spans, span);
}

static void add_pipeline_cache(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_pipeline_cache_record *record = (const void *)(message + 1);
    if (!believable(recorded, record->time_ns, record->time_ns))
        return;
    struct fw_counter *counter = fw_capture_counter(
        recorded->capture, FW_COUNTER_PIPELINE_CACHE_MISS, "pipeline cache miss");
    FW_PUSH(counter->points, (struct fw_counter_point){record->time_ns, record->missed != 0});
}

static void define_site(struct fw_recorded *recorded, const struct fw_message *message)
{
    const struct fw_site_record *record = (const void *)(message + 1);
    if (record->site && record->site <= FW_SHARED_SITES)
        recorded->sites[record->site] =
            attached_stack(recorded, message, sizeof *record, FW_STACK_OF_CALL);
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
        recorded->capture->facts[record->key] = name_of(recorded, record->name);
}

static void note_unload(struct fw_recorded *recorded, const struct fw_message *message)
{
    (void)message;
    fw_unwinder_forget_unloaded(recorded->unwinder);
}

static const struct record_reader {
    void (*read)(struct fw_recorded *recorded, const struct fw_message *message);
    size_t size;
    enum fw_passes passes;
    bool lasting; /* It matters to later captures too. */
} readers[FW_RECORD_TYPE_COUNT] = {
    [FW_RECORD_SPAN] = {add_span, sizeof(struct fw_span_record)},
    [FW_RECORD_SITE] = {define_site, sizeof(struct fw_site_record), FW_BOTH_PASSES, true},
    [FW_RECORD_SAMPLE] = {add_sample, sizeof(struct fw_sample_record)},
    [FW_RECORD_USAGE] = {add_usage, sizeof(struct fw_usage_record)},
    [FW_RECORD_PRESENT] = {add_present, sizeof(struct fw_present_record)},
    [FW_RECORD_COUNTS] = {add_counts, sizeof(struct fw_counts_record)},
    [FW_RECORD_GPU_SPAN] = {add_gpu_span, sizeof(struct fw_gpu_span_record)},
    [FW_RECORD_QUEUE] = {define_queue, sizeof(struct fw_named_record), FW_FIRST_PASS, true},
    [FW_RECORD_FACT] = {define_fact, sizeof(struct fw_named_record), FW_FIRST_PASS, true},
    [FW_RECORD_UNLOAD] = {note_unload, sizeof(struct fw_record), FW_SECOND_PASS, true},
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

void fw_recorded_apply(struct fw_recorded *recorded, const struct fw_message *message)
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
    case FW_MESSAGE_THREAD:
        describe_thread(recorded, message->tid, body);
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
        recorded->dropped += ((const struct fw_loss_message *)body)->dropped;
        recorded->damaged |= ((const struct fw_loss_message *)body)->damaged;
        break;
    default:
        break;
    }
}
