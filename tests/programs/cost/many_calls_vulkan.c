#include "gfx_vulkan.h"
#include "many_calls.h"

void draw_objects(struct gfx *gfx, int count)
{
    static struct gfx_buffer indexes; /* Bound but never read; it lasts as long as the process. */
    const int load = 1;
    if (!indexes.buffer)
        indexes = gfx_vulkan_buffer(gfx, 8, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    gfx_vulkan_begin_pass(gfx, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(gfx->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gfx->pipeline);
    vkCmdPushConstants(gfx->commands, gfx->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof load,
                       &load);
    for (int i = 0; i < count; i++) {
        vkCmdBindIndexBuffer(gfx->commands, indexes.buffer, i % 2 ? 4 : 0, VK_INDEX_TYPE_UINT32);
        vkCmdSetDepthBounds(gfx->commands, 0, 1);
        vkCmdSetLineWidth(gfx->commands, 1);
        vkCmdSetStencilReference(gfx->commands, VK_STENCIL_FACE_FRONT_BIT, 0);
        vkCmdDraw(gfx->commands, 3, 1, 4, 0); /* These vertices lie outside the window. */
    }
    vkCmdEndRenderPass(gfx->commands);
}
