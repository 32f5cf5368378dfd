/* submit.c: puts the layer's command buffers around the program's, and notes what each submit will
 * signal. */
#include "probe/vulkan/hooks.h"
#include "probe/vulkan/polls.h"
#include "probe/vulkan/queue.h"
#include "probe/vulkan/signals.h"

struct submission {
    struct fw_probe_call timed;
    struct fw_vk_device *device;
    struct fw_vk_queue *queue; /* NULL if the layer has no record of it. */
    struct fw_vk_batch *last_earlier;
    struct fw_vk_signal signal;
};

/* The queue that this thread is submitting to, and the last batch of its earlier submits. */
static FW_PROBE_TLS struct fw_vk_queue *held;
static FW_PROBE_TLS struct fw_vk_batch *held_last_earlier;

static void begin(struct submission *submission, const struct fw_vk_call *call, VkQueue handle)
{
    fw_probe_begin(&submission->timed, call->function, call->caller);
    fw_vk_end_polling();
    struct fw_vk_queue *queue = submission->queue = fw_vk_queue_of(call->device, handle);
    submission->device = call->device;
    submission->signal = (struct fw_vk_signal){fw_probe_issue(call->function, call->caller), queue};
    if (!queue)
        return;
    fw_lock(&queue->lock);
    if (!queue->serial)
        fw_vk_introduce_queue(queue);
    submission->signal.serial = ++queue->serial;
    submission->signal.submit_ns = queue->last_submit.submit_ns;
    fw_vk_count_on(&queue->passes_in_frame, call->device);
    if (queue->timed)
        fw_vk_calibrate(queue, fw_probe_now_ns());
    fw_vk_report_batches(queue, false);
    fw_vk_recycle_batches(queue);
    held = queue;
    held_last_earlier = submission->last_earlier = queue->newest;
    queue->handles.count = 0;
    queue->submits.count = queue->submits2.count = queue->timelines.count = 0;
}

/* Call once the batches are made. The GPU cannot start before the time that this notes. */
static void hand_over(struct submission *submission, const struct fw_vk_call *call, VkFence fence)
{
    struct fw_vk_queue *queue = submission->queue;
    if (queue) {
        struct fw_vk_batch *batch =
            submission->last_earlier ? submission->last_earlier->next : queue->oldest;
        for (int64_t now_ns = fw_probe_now_ns(); batch; batch = batch->next) {
            submission->signal.submit_ns = batch->submit_ns = now_ns;
            batch->tid = submission->signal.link.tid;
            batch->name = fw_probe_name(fw_vk_entry_points[call->function - FW_VULKAN_FIRST].name);
        }
        queue->last_submit = submission->signal;
    }
    if (fence)
        fw_vk_will_signal_fence(submission->device, fence, &submission->signal);
}

static VkResult end(struct submission *submission, VkResult result)
{
    struct fw_vk_queue *queue = submission->queue;
    if (queue && queue == held) {
        if (result != VK_SUCCESS)
            fw_vk_cancel_batches(queue, submission->last_earlier);
        else if (queue->newest != submission->last_earlier)
            fw_vk_fence_backlog(queue);
        held = NULL;
        fw_unlock(&queue->lock);
    }
    fw_probe_end(&submission->timed);
    return result;
}

/* The driver may or may not have the batches, so they stay in use but their results are not
 * awaited.
 */
void fw_vk_abandon_submit(void)
{
    if (!held)
        return;
    struct fw_vk_batch *batch = held_last_earlier ? held_last_earlier->next : held->oldest;
    for (; batch; batch = batch->next)
        batch->pending = false;
    fw_unlock(&held->lock);
    held = NULL;
}

/* How many of these buffers can share a batch, which resets their queries only once. */
static uint32_t batch_length(const VkCommandBuffer *buffers, uint32_t count)
{
    bool shared = false, suspended = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct fw_vk_recording *recording = &fw_vk_commands_of(buffers[i])->now;
        bool shares = recording->shares_queries && recording->query_count;
        if (shared && shares && !suspended)
            return i;
        shared |= shares;
        if (recording->splits_a_pass)
            suspended = recording->suspended;
    }
    return count;
}

/* NULL if these buffers go without ours. */
static struct fw_vk_batch *batch_for(struct fw_vk_queue *queue, const VkCommandBuffer *buffers,
                                     uint32_t count)
{
    bool needed = fw_probe_recording();
    for (uint32_t i = 0; i < count; i++)
        needed |= fw_vk_commands_of(buffers[i])->now.query_count > 0;
    return needed ? fw_vk_new_batch(queue, buffers, count) : NULL;
}

/* Appends the buffers, with ours among them, to the queue's `handles`, which have room for three
 * times as many. Returns how many that made. */
static uint32_t surround(struct fw_vk_queue *queue, const VkCommandBuffer *buffers, uint32_t count)
{
    VkCommandBuffer *first = queue->handles.items + queue->handles.count, *out = first;
    for (uint32_t done = 0, length; done < count; done += length) {
        length = batch_length(buffers + done, count - done);
        const struct fw_vk_batch *batch = batch_for(queue, buffers + done, length);
        if (batch)
            *out++ = batch->before;
        for (uint32_t i = 0; i < length; i++)
            *out++ = buffers[done + i];
        if (batch)
            *out++ = batch->after;
    }
    queue->handles.count += (uint32_t)(out - first);
    return (uint32_t)(out - first);
}

/* A group's masks must match the buffers in number, and say nothing where there is one device. This
 * takes the group out of the chain, unless a structure that cannot be copied comes before it. */
static bool leave_group_out(struct fw_vk_queue *queue, VkSubmitInfo *submit, const void *group)
{
    const VkTimelineSemaphoreSubmitInfo *first = submit->pNext;
    const void *rest = ((const VkBaseInStructure *)group)->pNext;
    if (submit->pNext == group) {
        submit->pNext = rest;
    } else if (first->sType == VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO &&
               first->pNext == group) {
        VkTimelineSemaphoreSubmitInfo *copy = &queue->timelines.items[queue->timelines.count++];
        *copy = *first;
        copy->pNext = rest;
        submit->pNext = copy;
    } else {
        return false;
    }
    return true;
}

/* Our buffers get submits of their own, and the first does not wait for the semaphores. */
static void add_submit_apart(struct fw_vk_queue *queue, VkSubmitInfo submit)
{
    struct fw_vk_batch *batch = batch_for(queue, submit.pCommandBuffers, submit.commandBufferCount);
    VkSubmitInfo ours = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1};
    if (batch) {
        batch->flags |= submit.waitSemaphoreCount ? FW_PROBE_GPU_MAY_IDLE : 0;
        ours.pCommandBuffers = &batch->before;
        queue->submits.items[queue->submits.count++] = ours;
    }
    queue->submits.items[queue->submits.count++] = submit;
    if (batch) {
        ours.pCommandBuffers = &batch->after;
        queue->submits.items[queue->submits.count++] = ours;
    }
}

static void add_submit(struct fw_vk_queue *queue, VkSubmitInfo submit)
{
    const VkProtectedSubmitInfo *protection =
        fw_vk_in_chain(submit.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const void *group = fw_vk_in_chain(submit.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    if (submit.commandBufferCount && !(protection && protection->protectedSubmit)) {
        if (group && !leave_group_out(queue, &submit, group)) {
            add_submit_apart(queue, submit);
            return;
        }
        const VkCommandBuffer *first = queue->handles.items + queue->handles.count;
        submit.commandBufferCount =
            surround(queue, submit.pCommandBuffers, submit.commandBufferCount);
        submit.pCommandBuffers = first;
    }
    queue->submits.items[queue->submits.count++] = submit;
}

static uint64_t value_at(const uint64_t *values, uint32_t count, uint32_t index)
{
    return values && index < count ? values[index] : 0;
}

static const VkTimelineSemaphoreSubmitInfo *timeline_in(const void *chain)
{
    static const VkTimelineSemaphoreSubmitInfo none;
    const void *found = fw_vk_in_chain(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    return found ? found : &none;
}

static void note_waits(struct fw_vk_queue *queue, const VkSubmitInfo *submit)
{
    const VkTimelineSemaphoreSubmitInfo *timeline = timeline_in(submit->pNext);
    for (uint32_t i = 0; i < submit->waitSemaphoreCount; i++)
        fw_vk_await(&queue->awaited, queue, submit->pWaitSemaphores[i],
                    value_at(timeline->pWaitSemaphoreValues, timeline->waitSemaphoreValueCount, i));
}

static void note_signals(const struct submission *submission, const void *chain,
                         const VkSemaphore *semaphores, uint32_t count)
{
    const VkTimelineSemaphoreSubmitInfo *timeline = timeline_in(chain);
    for (uint32_t i = 0; i < count; i++)
        fw_vk_will_signal_semaphore(
            submission->device, semaphores[i],
            value_at(timeline->pSignalSemaphoreValues, timeline->signalSemaphoreValueCount, i),
            &submission->signal);
}

VkResult fw_vk_QueueSubmit(struct fw_vk_call *call, VkQueue queue, uint32_t submitCount,
                           const VkSubmitInfo *pSubmits, VkFence fence)
{
    struct submission submission;
    begin(&submission, call, queue);
    size_t buffers = 0;
    for (uint32_t i = 0; i < submitCount; i++) {
        buffers += pSubmits[i].commandBufferCount;
        for (uint32_t j = 0; j < pSubmits[i].commandBufferCount; j++)
            fw_vk_will_run(pSubmits[i].pCommandBuffers[j], &submission.signal);
    }
    struct fw_vk_queue *record = submission.queue;
    bool timed = record && record->timed && FW_VK_RESERVE(record->handles, 3 * buffers) &&
                 FW_VK_RESERVE(record->submits, 3 * (size_t)submitCount) &&
                 FW_VK_RESERVE(record->timelines, submitCount);
    for (uint32_t i = 0; timed && i < submitCount; i++) {
        note_waits(record, &pSubmits[i]);
        add_submit(record, pSubmits[i]);
    }
    hand_over(&submission, call, fence);
    for (uint32_t i = 0; i < submitCount; i++)
        note_signals(&submission, pSubmits[i].pNext, pSubmits[i].pSignalSemaphores,
                     pSubmits[i].signalSemaphoreCount);
    if (timed && buffers) {
        submitCount = record->submits.count;
        pSubmits = record->submits.items;
    }
    return end(&submission,
               FW_VK_FORWARD(call, vkQueueSubmit, queue, submitCount, pSubmits, fence));
}

static void add_submit2(struct fw_vk_queue *queue, VkSubmitInfo2 submit)
{
    uint32_t count = submit.commandBufferInfoCount;
    if (count && !(submit.flags & VK_SUBMIT_PROTECTED_BIT)) {
        const VkCommandBufferSubmitInfo *program = submit.pCommandBufferInfos;
        const VkCommandBuffer *handles = queue->handles.items + queue->handles.count;
        VkCommandBufferSubmitInfo *infos = queue->buffer_infos.items + queue->handles.count;
        for (uint32_t i = 0; i < count; i++)
            queue->program_buffers.items[i] = program[i].commandBuffer;
        submit.commandBufferInfoCount = surround(queue, queue->program_buffers.items, count);
        submit.pCommandBufferInfos = infos;
        for (uint32_t i = 0, taken = 0; i < submit.commandBufferInfoCount; i++) {
            if (taken < count && handles[i] == program[taken].commandBuffer)
                infos[i] = program[taken++];
            else
                infos[i] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                       .commandBuffer = handles[i]};
        }
    }
    queue->submits2.items[queue->submits2.count++] = submit;
}

VkResult fw_vk_QueueSubmit2(struct fw_vk_call *call, VkQueue queue, uint32_t submitCount,
                            const VkSubmitInfo2 *pSubmits, VkFence fence)
{
    struct submission submission;
    begin(&submission, call, queue);
    size_t buffers = 0;
    for (uint32_t i = 0; i < submitCount; i++) {
        const VkSubmitInfo2 *submit = &pSubmits[i];
        buffers += submit->commandBufferInfoCount;
        for (uint32_t j = 0; j < submit->commandBufferInfoCount; j++)
            fw_vk_will_run(submit->pCommandBufferInfos[j].commandBuffer, &submission.signal);
    }
    struct fw_vk_queue *record = submission.queue;
    bool timed = record && record->timed && FW_VK_RESERVE(record->program_buffers, buffers) &&
                 FW_VK_RESERVE(record->handles, 3 * buffers) &&
                 FW_VK_RESERVE(record->buffer_infos, 3 * buffers) &&
                 FW_VK_RESERVE(record->submits2, submitCount);
    for (uint32_t i = 0; timed && i < submitCount; i++) {
        const VkSemaphoreSubmitInfo *waits = pSubmits[i].pWaitSemaphoreInfos;
        for (uint32_t j = 0; j < pSubmits[i].waitSemaphoreInfoCount; j++)
            fw_vk_await(&record->awaited, record, waits[j].semaphore, waits[j].value);
        add_submit2(record, pSubmits[i]);
    }
    hand_over(&submission, call, fence);
    for (uint32_t i = 0; i < submitCount; i++) {
        const VkSemaphoreSubmitInfo *signals = pSubmits[i].pSignalSemaphoreInfos;
        for (uint32_t j = 0; j < pSubmits[i].signalSemaphoreInfoCount; j++)
            fw_vk_will_signal_semaphore(call->device, signals[j].semaphore, signals[j].value,
                                        &submission.signal);
    }
    if (timed && buffers)
        pSubmits = record->submits2.items;
    return end(&submission,
               FW_VK_FORWARD(call, vkQueueSubmit2, queue, submitCount, pSubmits, fence));
}

VkResult fw_vk_QueueBindSparse(struct fw_vk_call *call, VkQueue queue, uint32_t bindInfoCount,
                               const VkBindSparseInfo *pBindInfo, VkFence fence)
{
    struct submission submission;
    begin(&submission, call, queue);
    submission.signal.serial = 0; /* Its fence says nothing about earlier submits. */
    for (uint32_t i = 0; i < bindInfoCount; i++)
        note_signals(&submission, pBindInfo[i].pNext, pBindInfo[i].pSignalSemaphores,
                     pBindInfo[i].signalSemaphoreCount);
    hand_over(&submission, call, fence);
    return end(&submission,
               FW_VK_FORWARD(call, vkQueueBindSparse, queue, bindInfoCount, pBindInfo, fence));
}
