/* rendering.c: the scene with Vulkan 1.3, where timestamps are allowed in fewer places.
 *
 *     vulkan_rendering CASE FRAMES HEAVY_PASS */
#include "scene.h"

static const VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;

static struct {
    uint32_t view_mask;
    struct gfx_buffer memory;
    VkImage image;
    VkImageView view;
    VkPipeline pipeline;
    VkCommandBuffer parts[GFX_MAX_FRAMES_IN_FLIGHT][pass_count];
} target;

static const VkImageSubresourceRange both_layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 2};

static void create_target(struct gfx *gfx)
{
    VkImageCreateInfo image = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {(uint32_t)gfx->options.width, (uint32_t)gfx->options.height, 1},
        .mipLevels = 1,
        .arrayLayers = 2,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    GFX_CHECK(vkCreateImage(gfx->device, &image, NULL, &target.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gfx->device, target.image, &needs);
    target.memory = gfx_vulkan_buffer(gfx, needs.size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    GFX_CHECK(vkBindImageMemory(gfx->device, target.image, target.memory.memory, 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = target.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = format,
                                  .subresourceRange = both_layers};
    GFX_CHECK(vkCreateImageView(gfx->device, &view, NULL, &target.view));
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               NULL, target.view_mask, 1, &format};
    target.pipeline = gfx_vulkan_pipeline_for(gfx, gfx->load_shader, 0, &rendering);
}

static void play_on_target(void (*record)(struct gfx *gfx))
{
    struct gfx *gfx = gfx_open(&(struct gfx_options){.vulkan_1_3 = true});
    create_target(gfx);
    play(gfx, record);
    vkDestroyPipeline(gfx->device, target.pipeline, NULL);
    vkDestroyImageView(gfx->device, target.view, NULL);
    vkDestroyImage(gfx->device, target.image, NULL);
    gfx_vulkan_free_buffer(gfx, target.memory);
    gfx_close(gfx);
}

static void prepare_target(struct gfx *gfx)
{
    VkImageMemoryBarrier2 barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                     .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                     .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     .dstAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                     .image = target.image,
                                     .subresourceRange = both_layers};
    VkDependencyInfo info = {VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .imageMemoryBarrierCount = 1,
                             .pImageMemoryBarriers = &barrier};
    vkCmdPipelineBarrier2(gfx->commands, &info);
}

static void begin_rendering(struct gfx *gfx, VkCommandBuffer commands, VkRenderingFlags flags)
{
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = target.view,
                                        .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRenderingInfo info = {
        VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea.extent = {(uint32_t)gfx->options.width, (uint32_t)gfx->options.height},
        .layerCount = 1,
        .viewMask = target.view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachments = &colour};
    vkCmdBeginRendering(commands, &info);
}

static void draw_marked(struct gfx *gfx, VkCommandBuffer commands, int pass)
{
    push_label(gfx, commands, pass_names[pass]);
    record_draw(gfx, commands, target.pipeline, load_of(pass));
    gfx->end_label(commands);
}

static VkCommandBuffer part_of(struct gfx *gfx, int pass, VkCommandBufferLevel level)
{
    VkCommandBuffer *part = &target.parts[gfx->slot][pass];
    if (!*part)
        *part = new_commands(gfx, level);
    return *part;
}

static void record_whole(struct gfx *gfx)
{
    prepare_target(gfx);
    gfx_push_marker(gfx, "scene");
    begin_rendering(gfx, gfx->commands, 0);
    for (int pass = 0; pass < pass_count; pass++)
        draw_marked(gfx, gfx->commands, pass);
    vkCmdEndRendering(gfx->commands);
    gfx_pop_marker(gfx);
}

static void dynamic(void)
{
    play_on_target(record_whole);
}

static void multiview(void)
{
    target.view_mask = 3;
    play_on_target(record_whole);
}

/* One render pass over two command buffers, with nothing allowed between them. */
static void submit_in_parts(struct gfx *gfx)
{
    prepare_target(gfx);
    gfx_flush(gfx);
    VkCommandBufferSubmitInfo parts[2];
    for (int i = 0; i < 2; i++) {
        VkCommandBuffer part = part_of(gfx, i, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        begin_commands(part, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL);
        begin_rendering(gfx, part, i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT);
        push_label(gfx, part, "scene");
        for (int pass = 2 * i; pass < 2 + i; pass++)
            draw_marked(gfx, part, pass);
        gfx->end_label(part);
        vkCmdEndRendering(part);
        GFX_CHECK(vkEndCommandBuffer(part));
        parts[i] =
            (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, part};
    }
    VkSubmitInfo2 info = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 2,
                          .pCommandBufferInfos = parts};
    GFX_CHECK(vkQueueSubmit2(gfx->queue, 1, &info, VK_NULL_HANDLE));
}

static void suspended(void)
{
    play_on_target(submit_in_parts);
}

/* The markers are in the primary buffer, in a render pass that takes only secondary ones. */
static void record_around_secondaries(struct gfx *gfx)
{
    VkCommandBufferInheritanceRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferInheritanceInfo inheritance = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                  &rendering};
    prepare_target(gfx);
    gfx_push_marker(gfx, "scene");
    begin_rendering(gfx, gfx->commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    for (int pass = 0; pass < pass_count; pass++) {
        VkCommandBuffer part = part_of(gfx, pass, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        begin_commands(part, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inheritance);
        record_draw(gfx, part, target.pipeline, load_of(pass));
        GFX_CHECK(vkEndCommandBuffer(part));
        gfx_push_marker(gfx, pass_names[pass]);
        vkCmdExecuteCommands(gfx->commands, 1, &part);
        gfx_pop_marker(gfx);
    }
    vkCmdEndRendering(gfx->commands);
    gfx_pop_marker(gfx);
}

static void around_secondaries(void)
{
    play_on_target(record_around_secondaries);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"dynamic", dynamic},
                                             {"multiview", multiview},
                                             {"suspended", suspended},
                                             {"around-secondaries", around_secondaries},
                                             {0}};
    return run_case(cases, argc, argv);
}
