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

static void begin(struct submission *submission, const struct fw_vk_call *call, VkQueue handle)
{
    fw_probe_begin(&submission->timed, call->function, call->caller);
    fw_vk_end_polling();
    struct fw_vk_queue *queue = submission->queue = fw_vk_queue_of(call->device, handle);
    submission->device = call->device;
    submission->signal = (struct fw_vk_signal){fw_probe_issue(call->function, call->caller), queue};
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    if (!queue->serial)
        fw_vk_introduce_queue(queue);
    submission->signal.serial = ++queue->serial;
    queue->last_submit = submission->signal;
    /* Passes are numbered within a frame, or within a submit if the program never presents. */
    uint32_t frame = call->device->presents;
    if (frame != queue->frame || !frame)
        queue->passes_in_frame = (struct fw_vk_pass_counts){0};
    queue->frame = frame;
    if (queue->timed)
        fw_vk_calibrate(queue, fw_probe_now_ns());
    fw_vk_report_batches(queue);
    fw_vk_recycle_batches(queue);
    submission->last_earlier = queue->newest;
    queue->handles.count = queue->buffer_infos.count = 0;
    queue->submits.count = queue->submits2.count = 0;
}

/* Call last before forwarding: the GPU cannot start before the time that this notes. */
static void hand_over(struct submission *submission, const struct fw_vk_call *call, VkFence fence)
{
    if (fence)
        fw_vk_will_signal_fence(submission->device, fence, &submission->signal);
    if (!submission->queue)
        return;
    struct fw_vk_batch *batch =
        submission->last_earlier ? submission->last_earlier->next : submission->queue->oldest;
    int64_t now_ns = fw_probe_now_ns();
    for (; batch; batch = batch->next) {
        batch->submit_ns = now_ns;
        batch->name = fw_probe_name(fw_vk_entry_points[call->function - FW_VULKAN_FIRST].name);
    }
}

static VkResult end(struct submission *submission, VkResult result)
{
    struct fw_vk_queue *queue = submission->queue;
    if (queue) {
        if (result != VK_SUCCESS)
            fw_vk_cancel_batches(queue, submission->last_earlier);
        else if (queue->newest != submission->last_earlier)
            fw_vk_fence_backlog(queue);
        pthread_mutex_unlock(&queue->lock);
    }
    fw_probe_end(&submission->timed);
    return result;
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

static void add_submit(struct fw_vk_queue *queue, VkSubmitInfo submit)
{
    const VkProtectedSubmitInfo *protection =
        fw_vk_in_chain(submit.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const VkDeviceGroupSubmitInfo *group =
        fw_vk_in_chain(submit.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    bool timed = submit.commandBufferCount && !(protection && protection->protectedSubmit);
    /* A group's masks must match the buffers in number, so ours get submits of their own. */
    const struct fw_vk_batch *apart =
        timed && group ? batch_for(queue, submit.pCommandBuffers, submit.commandBufferCount) : NULL;
    VkSubmitInfo ours = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1};
    if (timed && !group) {
        const VkCommandBuffer *first = queue->handles.items + queue->handles.count;
        submit.commandBufferCount =
            surround(queue, submit.pCommandBuffers, submit.commandBufferCount);
        submit.pCommandBuffers = first;
    }
    if (apart) {
        ours.pCommandBuffers = &apart->before;
        queue->submits.items[queue->submits.count++] = ours;
    }
    queue->submits.items[queue->submits.count++] = submit;
    if (apart) {
        ours.pCommandBuffers = &apart->after;
        queue->submits.items[queue->submits.count++] = ours;
    }
}

static void note_timeline_signals(const struct submission *submission, const void *chain,
                                  const VkSemaphore *semaphores, uint32_t count)
{
    const VkTimelineSemaphoreSubmitInfo *timeline =
        fw_vk_in_chain(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    if (!timeline || !timeline->pSignalSemaphoreValues)
        return;
    for (uint32_t i = 0; i < count && i < timeline->signalSemaphoreValueCount; i++)
        fw_vk_will_signal_semaphore(submission->device, semaphores[i],
                                    timeline->pSignalSemaphoreValues[i], &submission->signal);
}

VkResult fw_vk_QueueSubmit(struct fw_vk_call *call, VkQueue queue, uint32_t submitCount,
                           const VkSubmitInfo *pSubmits, VkFence fence)
{
    struct submission submission;
    begin(&submission, call, queue);
    size_t buffers = 0;
    for (uint32_t i = 0; i < submitCount; i++) {
        const VkSubmitInfo *submit = &pSubmits[i];
        buffers += submit->commandBufferCount;
        note_timeline_signals(&submission, submit->pNext, submit->pSignalSemaphores,
                              submit->signalSemaphoreCount);
        for (uint32_t j = 0; j < submit->commandBufferCount; j++)
            fw_vk_will_run(submit->pCommandBuffers[j], &submission.signal);
    }
    struct fw_vk_queue *record = submission.queue;
    if (record && record->timed && buffers && FW_VK_RESERVE(record->handles, 3 * buffers) &&
        FW_VK_RESERVE(record->submits, 3 * (size_t)submitCount)) {
        for (uint32_t i = 0; i < submitCount; i++)
            add_submit(record, pSubmits[i]);
        submitCount = record->submits.count;
        pSubmits = record->submits.items;
    }
    hand_over(&submission, call, fence);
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
        for (uint32_t j = 0; j < submit->signalSemaphoreInfoCount; j++)
            fw_vk_will_signal_semaphore(call->device, submit->pSignalSemaphoreInfos[j].semaphore,
                                        submit->pSignalSemaphoreInfos[j].value, &submission.signal);
        for (uint32_t j = 0; j < submit->commandBufferInfoCount; j++)
            fw_vk_will_run(submit->pCommandBufferInfos[j].commandBuffer, &submission.signal);
    }
    struct fw_vk_queue *record = submission.queue;
    if (record && record->timed && buffers && FW_VK_RESERVE(record->program_buffers, buffers) &&
        FW_VK_RESERVE(record->handles, 3 * buffers) &&
        FW_VK_RESERVE(record->buffer_infos, 3 * buffers) &&
        FW_VK_RESERVE(record->submits2, submitCount)) {
        for (uint32_t i = 0; i < submitCount; i++)
            add_submit2(record, pSubmits[i]);
        pSubmits = record->submits2.items;
    }
    hand_over(&submission, call, fence);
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
        note_timeline_signals(&submission, pBindInfo[i].pNext, pBindInfo[i].pSignalSemaphores,
                              pBindInfo[i].signalSemaphoreCount);
    hand_over(&submission, call, fence);
    return end(&submission,
               FW_VK_FORWARD(call, vkQueueBindSparse, queue, bindInfoCount, pBindInfo, fence));
}
