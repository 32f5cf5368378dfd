/* secondaries.c: takes a secondary command buffer's steps into the buffer that executes it. */
#include <string.h>

#include "probe/vulkan/hooks.h"

enum {
    most_helpers = 256
};

void fw_vk_keep_inheritance(struct fw_vk_commands *commands,
                            const VkCommandBufferInheritanceInfo *info)
{
    struct fw_vk_inheritance *kept = &commands->inheritance;
    kept->known = false;
    if (!info)
        return;
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        info->renderPass
            ? NULL
            : fw_vk_in_chain(info->pNext,
                             VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    commands->now.views = rendering
                              ? fw_vk_view_count(rendering->viewMask)
                              : fw_vk_views_of(commands->device, info->renderPass, info->subpass);

    /* An unknown structure cannot be copied, and may be needed. */
    if (info->pNext != rendering || (rendering && rendering->pNext) ||
        (rendering && rendering->colorAttachmentCount > FW_VK_MOST_ATTACHMENTS))
        return;
    kept->known = true;
    kept->info = *info;
    kept->info.framebuffer = VK_NULL_HANDLE;
    if (!rendering)
        return;
    kept->info.pNext = &kept->rendering;
    kept->rendering = *rendering;
    kept->rendering.pColorAttachmentFormats = kept->formats;
    for (uint32_t i = 0; i < rendering->colorAttachmentCount; i++)
        kept->formats[i] = rendering->pColorAttachmentFormats[i];
}

static VkCommandBuffer begin_helper(struct fw_vk_commands *primary,
                                    const struct fw_vk_commands *neighbour)
{
    struct fw_vk_device *device = primary->device;
    VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = primary->pool->handle,
        .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
        .commandBufferCount = 1,
    };
    VkCommandBuffer helper;
    if (primary->secondary || !neighbour->inheritance.known ||
        primary->helpers.count >= most_helpers ||
        !FW_VK_RESERVE(primary->helpers, primary->helpers.count + 1) ||
        FW_VK_NEXT(device, vkAllocateCommandBuffers)(device->handle, &allocation, &helper))
        return NULL;
    primary->helpers.items[primary->helpers.count++] = helper;

    VkCommandBufferInheritanceInfo inheritance = neighbour->inheritance.info;
    if (inheritance.renderPass)
        inheritance.renderPass = primary->now.render_pass;
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
        .pInheritanceInfo = &inheritance,
    };
    if (device->set_loader_data(device->handle, helper) ||
        FW_VK_NEXT(device, vkBeginCommandBuffer)(helper, &begin))
        return NULL;
    return helper;
}

/* A subpass of secondary buffers takes no timestamp directly, so one more buffer carries it. */
static void stamp_beside(struct fw_vk_commands *primary, const struct fw_vk_commands *neighbour)
{
    if (!primary->now.secondaries_only) {
        fw_vk_stamp_steps(primary);
        return;
    }
    if (primary->now.first_unstamped == primary->steps.count)
        return;
    int32_t stamp = FW_VK_STAMP_UNKNOWN;
    VkCommandBuffer helper = neighbour->now.inherits_pass ? begin_helper(primary, neighbour) : NULL;
    if (helper) {
        stamp = fw_vk_add_stamp(primary, helper);
        if (FW_VK_NEXT(primary->device, vkEndCommandBuffer)(helper) == VK_SUCCESS)
            FW_VK_NEXT(primary->device, vkCmdExecuteCommands)(primary->handle, 1, &helper);
    }
    fw_vk_settle_steps(primary, stamp);
}

/* Queries that the buffer may have written already, earlier in this submit. */
static void reset_shared_queries(struct fw_vk_commands *primary, struct fw_vk_queries run)
{
    PFN_vkCmdResetQueryPool reset = FW_VK_NEXT(primary->device, vkCmdResetQueryPool);
    reset(primary->handle, run.pool, run.first, run.count);
    for (uint32_t i = 0; i < primary->queries.count; i++) {
        struct fw_vk_used_queries *earlier = &primary->queries.items[i];
        earlier->overwritten |= earlier->run.pool == run.pool && earlier->run.first == run.first;
    }
    primary->now.shares_queries = true;
}

/* False if memory ran out. */
static bool adopt_queries(struct fw_vk_commands *primary, const struct fw_vk_commands *secondary)
{
    if (!FW_VK_RESERVE(primary->queries, primary->queries.count + secondary->queries.count))
        return false;
    for (uint32_t i = 0; i < secondary->queries.count; i++) {
        if (secondary->now.simultaneous && !secondary->now.splits_a_pass)
            reset_shared_queries(primary, secondary->queries.items[i].run);
        primary->queries.items[primary->queries.count++] = secondary->queries.items[i];
    }
    primary->now.query_count += secondary->now.query_count;
    return true;
}

static void adopt_steps(struct fw_vk_commands *primary, const struct fw_vk_commands *secondary)
{
    uint32_t i = 0;
    for (; i < secondary->steps.count && secondary->steps.items[i].stamp == FW_VK_STAMP_BEFORE; i++)
        fw_vk_add_step(primary, secondary->steps.items[i]);
    if (secondary->now.resumes_first)
        fw_vk_settle_steps(primary, FW_VK_STAMP_PREVIOUS);
    else
        stamp_beside(primary, secondary);

    int32_t base = (int32_t)primary->now.query_count;
    bool adopted = adopt_queries(primary, secondary);
    for (; i < secondary->steps.count; i++) {
        int32_t stamp = secondary->steps.items[i].stamp;
        fw_vk_add_step(primary, secondary->steps.items[i]);
        if (stamp >= 0)
            fw_vk_settle_steps(primary, adopted ? base + stamp : FW_VK_STAMP_UNKNOWN);
        else if (stamp != FW_VK_STAMP_AFTER)
            fw_vk_settle_steps(primary, stamp);
    }
    primary->now.resumes_first |= secondary->now.resumes_first && !primary->now.has_work;
    primary->now.has_work |= secondary->now.has_work;
    primary->now.has_markers |= secondary->now.has_markers;
    if (secondary->now.splits_a_pass) {
        primary->now.splits_a_pass = true;
        primary->now.suspended = secondary->now.suspended;
    }
}

void fw_vk_CmdExecuteCommands(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                              uint32_t commandBufferCount, const VkCommandBuffer *pCommandBuffers)
{
    struct fw_vk_commands *primary = call->commands;
    memset(&primary->now.binds, 0, sizeof(primary->now.binds));
    primary->now.steady_work = FW_VK_NO_WORK;
    fw_vk_close_run(primary);
    uint32_t forwarded = 0;
    for (uint32_t i = 0; primary->pool && i < commandBufferCount; i++) {
        const struct fw_vk_commands *secondary = fw_vk_commands_of(pCommandBuffers[i]);
        for (uint32_t j = 0; j < secondary->products.count; j++)
            fw_vk_add_product(primary, secondary->products.items[j]);
        /* What the layer adds for this buffer must come after those before it. */
        bool adds_commands =
            secondary->now.simultaneous && (secondary->now.has_markers || secondary->queries.count);
        if (i > forwarded &&
            (adds_commands || primary->now.first_unstamped < primary->steps.count)) {
            FW_VK_FORWARD(call, vkCmdExecuteCommands, commandBuffer, i - forwarded,
                          pCommandBuffers + forwarded);
            forwarded = i;
        }
        adopt_steps(primary, secondary);
    }
    FW_VK_FORWARD(call, vkCmdExecuteCommands, commandBuffer, commandBufferCount - forwarded,
                  pCommandBuffers + forwarded);
    if (primary->now.timed && primary->now.secondaries_only && commandBufferCount)
        stamp_beside(primary, fw_vk_commands_of(pCommandBuffers[commandBufferCount - 1]));
}
