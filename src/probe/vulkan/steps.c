/* steps.c: notes markers, passes and runs of dispatches or copies as they are recorded. */
#include "probe/vulkan/hooks.h"
#include "probe/vulkan/queries.h"

enum {
    /* In one command buffer. Later markers go untimed, so that the GPU's load stays bounded. */
    most_queries = 4096,
    most_steps = 65536,
};

void fw_vk_add_step(struct fw_vk_commands *commands, struct fw_vk_step step)
{
    if (!commands->now.timed)
        return;
    commands->now.steady_work = FW_VK_NO_WORK;
    if (commands->steps.count < most_steps)
        (void)FW_VK_PUSH(commands->steps, step);
}

void fw_vk_settle_steps(struct fw_vk_commands *commands, int32_t stamp)
{
    for (; commands->now.first_unstamped < commands->steps.count; commands->now.first_unstamped++)
        commands->steps.items[commands->now.first_unstamped].stamp = stamp;
}

static bool take_queries(struct fw_vk_commands *commands, uint32_t count, struct fw_vk_queries *out)
{
    struct fw_vk_recording *now = &commands->now;
    if (now->query_count + count > most_queries ||
        !FW_VK_RESERVE(commands->queries, commands->queries.count + 1))
        return false;
    if (now->chunk_left < count) {
        if (!FW_VK_RESERVE(commands->chunks, commands->chunks.count + 1) ||
            !fw_vk_take_chunk(commands->device, &commands->chunks.items[commands->chunks.count]))
            return false;
        commands->chunks.count++;
        now->chunk_left = FW_VK_CHUNK_QUERIES;
    }
    const struct fw_vk_queries *chunk = &commands->chunks.items[commands->chunks.count - 1];
    *out =
        (struct fw_vk_queries){chunk->pool, chunk->first + chunk->count - now->chunk_left, count};
    now->chunk_left -= count;
    now->query_count += count;

    struct fw_vk_queries *last =
        commands->queries.count ? &commands->queries.items[commands->queries.count - 1].run : NULL;
    if (last && out->first != chunk->first && last->pool == out->pool &&
        last->first + last->count == out->first)
        last->count += count;
    else
        commands->queries.items[commands->queries.count++] = (struct fw_vk_used_queries){*out};
    return true;
}

int32_t fw_vk_add_stamp(struct fw_vk_commands *commands, VkCommandBuffer buffer)
{
    uint32_t views = commands->now.views, stamp = commands->now.query_count;
    struct fw_vk_queries queries;
    if (!take_queries(commands, fw_vk_stamp_size(commands->device, views), &queries))
        return FW_VK_STAMP_UNKNOWN;
    fw_vk_write_stamp(commands->device, buffer, queries.pool, queries.first, views);
    return (int32_t)stamp;
}

/* A primary buffer starts at the last timestamp of the one before it, or of the batch. */
void fw_vk_stamp_steps(struct fw_vk_commands *commands)
{
    const struct fw_vk_recording *now = &commands->now;
    if (now->first_unstamped == commands->steps.count)
        return;
    int32_t stamp = FW_VK_STAMP_PREVIOUS;
    /* Such a buffer may run twice in one render pass, where its queries cannot be reset. */
    if (now->inherits_pass && now->simultaneous)
        stamp = now->has_work ? FW_VK_STAMP_UNKNOWN : FW_VK_STAMP_BEFORE;
    else if (!now->secondaries_only && !now->suspended && (now->has_work || commands->secondary))
        stamp = fw_vk_add_stamp(commands, commands->handle);
    fw_vk_settle_steps(commands, stamp);
}

void fw_vk_close_run(struct fw_vk_commands *commands)
{
    if (commands->now.run == FW_VK_NO_WORK)
        return;
    commands->now.run = FW_VK_NO_WORK;
    fw_vk_add_step(commands, (struct fw_vk_step){.type = FW_VK_CLOSE_PASS});
}

static uint32_t name_of(struct fw_vk_device *device, enum fw_vk_type type, uint64_t handle)
{
    return handle && device->has_names ? (uint32_t)fw_vk_recall(device, type, handle) : 0;
}

/* A pipeline with a name gets a run of its own. */
void fw_vk_switch_compute_pipeline(struct fw_vk_commands *commands, uint64_t pipeline)
{
    struct fw_vk_recording *now = &commands->now;
    if (now->run == FW_VK_DISPATCH &&
        name_of(commands->device, FW_VK_PIPELINE_NAME, pipeline) !=
            name_of(commands->device, FW_VK_PIPELINE_NAME, now->compute_pipeline))
        fw_vk_close_run(commands);
    now->compute_pipeline = pipeline;
}

static void open_run(struct fw_vk_commands *commands, enum fw_vk_work work)
{
    uint64_t pipeline = work == FW_VK_DISPATCH ? commands->now.compute_pipeline : 0;
    fw_vk_close_run(commands);
    commands->now.run = work;
    fw_vk_add_step(commands, (struct fw_vk_step){
                                 .type = FW_VK_OPEN_PASS,
                                 .work = work,
                                 .name = name_of(commands->device, FW_VK_PIPELINE_NAME, pipeline),
                             });
}

void fw_vk_note_work(struct fw_vk_commands *commands, enum fw_vk_work work)
{
    struct fw_vk_recording *now = &commands->now;
    if (now->timed) {
        bool can_run = work == FW_VK_DISPATCH || work == FW_VK_COPY;
        if (can_run && now->run != work && !now->in_pass && !now->marker_depth)
            open_run(commands, work);
        /* Generated commands are draws inside a render pass, and dispatches outside. */
        enum fw_vk_work kind = now->in_pass && work == FW_VK_DISPATCH ? FW_VK_DRAW : work;
        fw_vk_stamp_steps(commands);
        const struct fw_vk_step *last =
            commands->steps.count ? &commands->steps.items[commands->steps.count - 1] : NULL;
        if (work != FW_VK_OTHER_WORK &&
            !(last && last->type == FW_VK_DO_WORK && last->work == kind))
            fw_vk_add_step(commands, (struct fw_vk_step){.type = FW_VK_DO_WORK, .work = kind});
        fw_vk_settle_steps(commands, FW_VK_STAMP_PREVIOUS);
        now->has_work = true;
    }
    now->steady_work = work;
}

fw_name fw_vk_label_name(const char *text)
{
    return fw_probe_name(text && *text ? text : "(unnamed)");
}

fw_name fw_vk_open_label(const char *text)
{
    fw_name name = fw_vk_label_name(text);
    fw_probe_marker_push(name);
    return name;
}

static void open_marker(struct fw_vk_commands *commands, const char *text)
{
    uint32_t name = fw_vk_open_label(text);
    if (!commands->now.timed)
        return;
    fw_vk_close_run(commands);
    commands->now.has_markers = true;
    commands->now.marker_depth++;
    fw_vk_add_step(commands, (struct fw_vk_step){.type = FW_VK_OPEN_MARKER, .name = name});
}

static void close_marker(struct fw_vk_commands *commands)
{
    fw_probe_marker_pop();
    if (!commands->now.timed)
        return;
    fw_vk_close_run(commands);
    commands->now.has_markers = true;
    commands->now.marker_depth -= commands->now.marker_depth > 0;
    fw_vk_add_step(commands, (struct fw_vk_step){.type = FW_VK_CLOSE_MARKER});
}

void fw_vk_CmdBeginDebugUtilsLabelEXT(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                      const VkDebugUtilsLabelEXT *pLabelInfo)
{
    open_marker(call->commands, pLabelInfo ? pLabelInfo->pLabelName : NULL);
    FW_VK_FORWARD(call, vkCmdBeginDebugUtilsLabelEXT, commandBuffer, pLabelInfo);
}

void fw_vk_CmdEndDebugUtilsLabelEXT(struct fw_vk_call *call, VkCommandBuffer commandBuffer)
{
    close_marker(call->commands);
    FW_VK_FORWARD(call, vkCmdEndDebugUtilsLabelEXT, commandBuffer);
}

void fw_vk_CmdDebugMarkerBeginEXT(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                  const VkDebugMarkerMarkerInfoEXT *pMarkerInfo)
{
    open_marker(call->commands, pMarkerInfo ? pMarkerInfo->pMarkerName : NULL);
    FW_VK_FORWARD(call, vkCmdDebugMarkerBeginEXT, commandBuffer, pMarkerInfo);
}

void fw_vk_CmdDebugMarkerEndEXT(struct fw_vk_call *call, VkCommandBuffer commandBuffer)
{
    close_marker(call->commands);
    FW_VK_FORWARD(call, vkCmdDebugMarkerEndEXT, commandBuffer);
}

static void open_render_pass(struct fw_vk_commands *commands, uint32_t name, VkExtent2D size)
{
    fw_vk_close_run(commands);
    commands->now.pass_is_noted = !commands->now.marker_depth;
    if (commands->now.pass_is_noted)
        fw_vk_add_step(commands, (struct fw_vk_step){FW_VK_OPEN_PASS, FW_VK_DRAW, .name = name,
                                                     .width = size.width, .height = size.height});
    commands->now.in_pass = true;
    fw_vk_note_work(commands, FW_VK_DRAW);
}

fw_name fw_vk_render_pass_name(struct fw_vk_device *device, const VkRenderPassBeginInfo *info)
{
    fw_name name = name_of(device, FW_VK_RENDER_PASS_NAME, FW_VK_HANDLE(info->renderPass));
    return name ? name : name_of(device, FW_VK_FRAMEBUFFER_NAME, FW_VK_HANDLE(info->framebuffer));
}

static void begin_render_pass(struct fw_vk_commands *commands, const VkRenderPassBeginInfo *info,
                              VkSubpassContents contents)
{
    if (!commands->now.timed)
        return;
    struct fw_vk_device *device = commands->device;
    open_render_pass(commands, fw_vk_render_pass_name(device, info), info->renderArea.extent);
    commands->now.render_pass = info->renderPass;
    commands->now.subpass = 0;
    commands->now.views = fw_vk_views_of(device, info->renderPass, 0);
    commands->now.secondaries_only = contents != VK_SUBPASS_CONTENTS_INLINE;
}

static void next_subpass(struct fw_vk_commands *commands, VkSubpassContents contents)
{
    struct fw_vk_recording *now = &commands->now;
    fw_vk_stamp_steps(commands);
    now->secondaries_only = contents != VK_SUBPASS_CONTENTS_INLINE;
    now->views = fw_vk_views_of(commands->device, now->render_pass, ++now->subpass);
}

/* Steps that still wait are stamped after the pass, which then counts towards an ending marker. */
void fw_vk_end_render_pass(struct fw_vk_commands *commands)
{
    struct fw_vk_recording *now = &commands->now;
    if (now->pass_is_noted && !now->suspending)
        fw_vk_add_step(commands, (struct fw_vk_step){.type = FW_VK_CLOSE_PASS});
    /* No timestamp is allowed from here until the pass resumes. */
    if (now->suspending)
        fw_vk_stamp_steps(commands);
    now->suspended = now->suspending;
    now->in_pass = now->secondaries_only = now->suspending = false;
    now->views = 1;
}

void fw_vk_CmdBeginRenderPass(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                              const VkRenderPassBeginInfo *pRenderPassBegin,
                              VkSubpassContents contents)
{
    begin_render_pass(call->commands, pRenderPassBegin, contents);
    FW_VK_FORWARD(call, vkCmdBeginRenderPass, commandBuffer, pRenderPassBegin, contents);
}

void fw_vk_CmdBeginRenderPass2(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                               const VkRenderPassBeginInfo *pRenderPassBegin,
                               const VkSubpassBeginInfo *pSubpassBeginInfo)
{
    begin_render_pass(call->commands, pRenderPassBegin, pSubpassBeginInfo->contents);
    FW_VK_FORWARD(call, vkCmdBeginRenderPass2, commandBuffer, pRenderPassBegin, pSubpassBeginInfo);
}

void fw_vk_CmdNextSubpass(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                          VkSubpassContents contents)
{
    next_subpass(call->commands, contents);
    FW_VK_FORWARD(call, vkCmdNextSubpass, commandBuffer, contents);
}

void fw_vk_CmdNextSubpass2(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                           const VkSubpassBeginInfo *pSubpassBeginInfo,
                           const VkSubpassEndInfo *pSubpassEndInfo)
{
    next_subpass(call->commands, pSubpassBeginInfo->contents);
    FW_VK_FORWARD(call, vkCmdNextSubpass2, commandBuffer, pSubpassBeginInfo, pSubpassEndInfo);
}

void fw_vk_CmdBeginRendering(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                             const VkRenderingInfo *pRenderingInfo)
{
    struct fw_vk_recording *now = &call->commands->now;
    VkRenderingFlags flags = pRenderingInfo->flags;
    if (flags & VK_RENDERING_RESUMING_BIT) {
        now->resumes_first |= !now->has_work;
        now->in_pass = now->pass_is_noted = now->has_work = true;
    } else if (now->timed) {
        open_render_pass(call->commands, 0, pRenderingInfo->renderArea.extent);
    }
    now->suspended = false;
    now->suspending = flags & VK_RENDERING_SUSPENDING_BIT;
    now->splits_a_pass |= (flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT)) != 0;
    now->secondaries_only = flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    now->views = fw_vk_view_count(pRenderingInfo->viewMask);
    FW_VK_FORWARD(call, vkCmdBeginRendering, commandBuffer, pRenderingInfo);
}
