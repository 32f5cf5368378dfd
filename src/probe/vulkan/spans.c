/* spans.c: pairs up the steps of a batch's command buffers, and reports the spans once timed.
 *
 * A label may stay open over several buffers and submits. It is then closed at the end of each
 * batch and opened again in the next, so it never covers idle time. */
#include <stdio.h>

#include "probe/vulkan/queue.h"

enum {
    /* Later passes share this number, which bounds the names in a capture. */
    last_pass_number = 4096,
    spans_between_looks = 256, /* At how far behind the recorder is. */
    no_span = -1,
};

struct lister {
    struct fw_vk_queue *queue;
    struct fw_vk_batch *batch;
    int32_t previous_slot;
    int32_t markers[2 * FW_VK_MOST_OPEN_LABELS]; /* Indexes of open spans, outermost first. */
    uint32_t depth;
    int32_t pass;
    int32_t unsplit; /* Open since the timestamps ran out. */
};

static uint32_t timed_count(const struct fw_vk_labels *labels)
{
    return labels->count < FW_VK_MOST_OPEN_LABELS ? labels->count : FW_VK_MOST_OPEN_LABELS;
}

/* Where a label is open under this name since an earlier frame, the program never closes it. */
static uint32_t depth_for(const struct fw_vk_labels *labels, uint32_t name, uint32_t frame)
{
    for (uint32_t i = 0; i < timed_count(labels); i++) {
        if (labels->open[i].name == name && labels->open[i].frame != frame)
            return i;
    }
    return labels->count;
}

void fw_vk_push_label(struct fw_vk_labels *labels, uint32_t name, uint32_t frame)
{
    labels->count = depth_for(labels, name, frame);
    if (labels->count < FW_VK_MOST_OPEN_LABELS) {
        labels->open[labels->count].name = name;
        labels->open[labels->count].frame = frame;
    }
    labels->count++;
}

fw_name fw_vk_innermost_label(const struct fw_vk_labels *labels)
{
    return labels->count ? labels->open[timed_count(labels) - 1].name : 0;
}

static int32_t open_span(struct lister *lister, uint32_t name, int32_t slot, uint16_t flags)
{
    struct fw_vk_span span = {name, slot, FW_VK_SLOT_END, flags, (uint16_t)(lister->depth + 1)};
    return FW_VK_PUSH(lister->batch->spans, span) ? (int32_t)lister->batch->spans.count - 1
                                                  : no_span;
}

static void close_span(struct lister *lister, int32_t span, int32_t slot)
{
    if (span != no_span)
        lister->batch->spans.items[span].end_slot = slot;
}

static void open_marker_span(struct lister *lister, uint32_t name, int32_t slot)
{
    lister->markers[lister->depth] = open_span(lister, name, slot, FW_PROBE_GPU_MARKER);
    lister->depth++;
}

/* Where the program names its work, our own names for it would only count it twice. */
static void drop_pass(struct lister *lister)
{
    close_span(lister, lister->pass, FW_VK_STAMP_UNKNOWN);
    lister->pass = no_span;
}

static void close_marker(struct lister *lister, int32_t slot)
{
    struct fw_vk_labels *labels = &lister->queue->buffer_labels;
    if (labels->count && labels->count-- <= FW_VK_MOST_OPEN_LABELS)
        close_span(lister, lister->markers[--lister->depth], slot);
}

static void open_marker(struct lister *lister, uint32_t name, int32_t slot)
{
    struct fw_vk_labels *labels = &lister->queue->buffer_labels;
    uint32_t frame = lister->queue->passes_in_frame.frame;
    for (uint32_t depth = depth_for(labels, name, frame); labels->count > depth;)
        close_marker(lister, slot);
    drop_pass(lister);
    fw_vk_push_label(labels, name, frame);
    if (labels->count <= FW_VK_MOST_OPEN_LABELS)
        open_marker_span(lister, name, slot);
}

void fw_vk_count_on(struct fw_vk_pass_counts *counts, const struct fw_vk_device *device)
{
    uint32_t frame = device->presents;
    if (frame != counts->frame || !frame)
        *counts = (struct fw_vk_pass_counts){frame};
}

/* By its place in the frame, which stays the same while handles change with the swap image. */
fw_name fw_vk_name_for_pass(struct fw_vk_pass_counts *counts, const struct fw_vk_step *step)
{
    uint32_t *passes = &counts->by_work[step->work];
    *passes += *passes < last_pass_number;
    if (step->name)
        return step->name;
    char text[80];
    if (step->work == FW_VK_DRAW)
        snprintf(text, sizeof(text), "render pass %u (%ux%u)", *passes, step->width, step->height);
    else
        snprintf(text, sizeof(text), "%s %u",
                 step->work == FW_VK_COPY ? "copy run" : "dispatch run", *passes);
    return fw_probe_name(text);
}

static void add_work(struct lister *lister, enum fw_vk_work work)
{
    uint16_t flag = work == FW_VK_DRAW       ? FW_PROBE_GPU_GRAPHICS
                    : work == FW_VK_DISPATCH ? FW_PROBE_GPU_COMPUTE
                                             : FW_PROBE_GPU_TRANSFER;
    struct fw_vk_span *spans = lister->batch->spans.items;
    lister->batch->flags |= flag;
    if (lister->pass != no_span)
        spans[lister->pass].flags |= flag;
    for (uint32_t i = 0; i < lister->depth; i++) {
        if (lister->markers[i] != no_span)
            spans[lister->markers[i]].flags |= flag;
    }
}

/* What lies between the known timestamps around unknown ones still belongs to some pass. */
static void cover_unknown_stamps(struct lister *lister, const struct fw_vk_step *step, int32_t slot)
{
    if (step->stamp == FW_VK_STAMP_UNKNOWN && lister->unsplit == no_span) {
        lister->unsplit =
            open_span(lister, 0, lister->previous_slot, FW_PROBE_GPU_PASS | FW_PROBE_GPU_UNSPLIT);
    } else if (step->stamp >= 0) {
        close_span(lister, lister->unsplit, slot);
        lister->unsplit = no_span;
    }
}

static void take_step(struct lister *lister, const struct fw_vk_step *step, int32_t base_slot)
{
    int32_t slot = FW_VK_STAMP_UNKNOWN;
    cover_unknown_stamps(lister, step, base_slot + step->stamp);
    if (step->stamp >= 0)
        slot = lister->previous_slot = base_slot + step->stamp;
    else if (step->stamp == FW_VK_STAMP_PREVIOUS && lister->unsplit == no_span)
        slot = lister->previous_slot;

    switch ((enum fw_vk_step_type)step->type) {
    case FW_VK_OPEN_MARKER:
        open_marker(lister, step->name, slot);
        break;
    case FW_VK_CLOSE_MARKER:
        close_marker(lister, slot);
        break;
    case FW_VK_OPEN_PASS:
        drop_pass(lister);
        if (!lister->depth)
            lister->pass =
                open_span(lister, fw_vk_name_for_pass(&lister->queue->passes_in_frame, step), slot,
                          FW_PROBE_GPU_PASS);
        break;
    case FW_VK_CLOSE_PASS:
        close_span(lister, lister->pass, slot);
        lister->pass = no_span;
        break;
    case FW_VK_DO_WORK:
        add_work(lister, step->work);
        break;
    case FW_VK_END_OF_BUFFER:
        break;
    }
}

static void reopen(struct lister *lister, const struct fw_vk_labels *labels)
{
    for (uint32_t i = 0; i < timed_count(labels); i++)
        open_marker_span(lister, labels->open[i].name, FW_VK_SLOT_START);
}

void fw_vk_list_spans(struct fw_vk_queue *queue, struct fw_vk_batch *batch,
                      const VkCommandBuffer *buffers, uint32_t count)
{
    struct lister lister = {queue, batch, FW_VK_SLOT_START, .pass = no_span, .unsplit = no_span};
    reopen(&lister, &queue->queue_labels);
    reopen(&lister, &queue->buffer_labels);
    int32_t base_slot = FW_VK_OWN_SLOTS;
    for (uint32_t i = 0; i < count; i++) {
        const struct fw_vk_commands *commands = fw_vk_commands_of(buffers[i]);
        for (uint32_t step = 0; step < commands->steps.count; step++)
            take_step(&lister, &commands->steps.items[step], base_slot);
        base_slot += (int32_t)commands->now.query_count;
    }
}

static bool read_time(const struct fw_vk_queue *queue, const struct fw_vk_batch *batch,
                      int32_t slot, int64_t *time_ns)
{
    if (slot < 0 || (uint32_t)slot >= batch->slot_count)
        return false;
    volatile const struct fw_vk_result *result = &queue->results[batch->first_slot + slot];
    *time_ns = fw_vk_time_of(queue, result->ticks);
    return result->available;
}

bool fw_vk_report_spans(struct fw_vk_queue *queue, struct fw_vk_batch *batch, bool last)
{
    if (!last && fw_probe_backlogged())
        return false;
    volatile const struct fw_vk_result *own = &queue->results[batch->first_slot];
    if (!own[FW_VK_SLOT_START].available || !own[FW_VK_SLOT_END].available)
        return true;
    if (!batch->reported)
        fw_vk_bound_clock(queue, own[FW_VK_SLOT_START].ticks, own[FW_VK_SLOT_END].ticks,
                          batch->submit_ns);
    int64_t first_ns = fw_vk_time_of(queue, own[FW_VK_SLOT_START].ticks);
    int64_t last_ns = fw_vk_time_of(queue, own[FW_VK_SLOT_END].ticks);
    if (last_ns < first_ns)
        return true;
    struct fw_vk_awaited awaited = batch->awaited;
    if (awaited.semaphore)
        fw_vk_await(&awaited, queue, awaited.semaphore, awaited.value);
    struct fw_gpu_span_record whole = {
        .start_ns = first_ns,
        .end_ns = last_ns,
        .submit_ns = batch->submit_ns,
        .after_submit_ns = awaited.submit_ns,
        .tid = batch->tid,
        .name = batch->name,
        .queue = queue->track,
        .flags = batch->flags,
    };
    if (!batch->reported)
        fw_probe_gpu_span(whole);
    while (batch->reported < batch->spans.count) {
        const struct fw_vk_span *span = &batch->spans.items[batch->reported++];
        struct fw_gpu_span_record part = whole;
        part.name = span->name;
        part.flags = span->flags;
        part.depth = span->depth;
        if (read_time(queue, batch, span->start_slot, &part.start_ns) &&
            read_time(queue, batch, span->end_slot, &part.end_ns) && fw_gpu_span_fit(&part, &whole))
            fw_probe_gpu_span(part);
        if (!last && batch->reported % spans_between_looks == 0 && fw_probe_backlogged())
            return false;
    }
    return true;
}
