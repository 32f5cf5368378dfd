#include "gfx_vulkan.h"
#include "many_calls.h"

void draw_objects(struct gfx *gfx, int count)
{
    const int load = 1;
    gfx_vulkan_begin_pass(gfx, VK_SUBPASS_CONTENTS_INLINE);
    for (int i = 0; i < count; i++) {
        vkCmdBindPipeline(gfx->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gfx->pipeline);
        vkCmdPushConstants(gfx->commands, gfx->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof load,
                           &load);
        vkCmdSetLineWidth(gfx->commands, 1);
        vkCmdSetStencilReference(gfx->commands, VK_STENCIL_FACE_FRONT_BIT, 0);
        vkCmdDraw(gfx->commands, 3, 1, 4, 0); /* These vertices lie outside the window. */
    }
    vkCmdEndRenderPass(gfx->commands);
}
