/* render_passes.c: which images a subpass or a dynamic render pass draws to. */
#include "probe/vulkan/inspect/objects.h"

struct render_pass {
    uint32_t count;
    struct fw_vk_subpass subpasses[];
};

struct framebuffer {
    uint32_t count;
    VkImageView views[];
};

static void add(struct fw_vk_subpass *subpass, struct fw_vk_attachment attachment)
{
    if (subpass->count < FW_PROBE_TARGETS)
        subpass->attachments[subpass->count++] = attachment;
}

static bool stores(VkAttachmentStoreOp operation)
{
    return operation == VK_ATTACHMENT_STORE_OP_STORE;
}

/* The structures of Vulkan 1.0 and 1.2 differ in layout, but not in names. */
#define ADD_ALL(subpass, info, references, count)                                               \
    for (uint32_t k = 0; (count) > k && (references); k++) {                                    \
        uint32_t at = (references)[k].attachment;                                               \
        if (at != VK_ATTACHMENT_UNUSED)                                                         \
            add(subpass,                                                                        \
                (struct fw_vk_attachment){.index = at,                                          \
                                          .layout = (info)->pAttachments[at].finalLayout,       \
                                          .cleared = (info)->pAttachments[at].loadOp ==         \
                                                     VK_ATTACHMENT_LOAD_OP_CLEAR,               \
                                          .stored = stores((info)->pAttachments[at].storeOp)}); \
    }

#define DESCRIBE(subpass, info, source)                                                       \
    do {                                                                                      \
        ADD_ALL(subpass, info, (source)->pColorAttachments, (source)->colorAttachmentCount)   \
        (subpass)->colours = (subpass)->count;                                                \
        ADD_ALL(subpass, info, (source)->pDepthStencilAttachment, 1)                          \
        (subpass)->has_depth = (subpass)->count > (subpass)->colours;                         \
        ADD_ALL(subpass, info, (source)->pResolveAttachments, (source)->colorAttachmentCount) \
    } while (0)

static struct render_pass *new_render_pass(struct fw_vk_inspector *inspector, VkRenderPass handle,
                                           uint32_t count)
{
    struct render_pass *pass =
        fw_vk_new_object(inspector, VK_OBJECT_TYPE_RENDER_PASS, FW_VK_HANDLE(handle),
                         sizeof(*pass) + count * sizeof(*pass->subpasses));
    for (; pass && pass->count < count; pass->count++)
        pass->subpasses[pass->count].views = fw_vk_views_of(inspector->device, handle, pass->count);
    return pass;
}

VkResult fw_vk_watch_CreateRenderPass(struct fw_vk_call *call, VkDevice device,
                                      const VkRenderPassCreateInfo *pCreateInfo,
                                      const VkAllocationCallbacks *pAllocator,
                                      VkRenderPass *pRenderPass)
{
    struct fw_vk_inspector *inspector = call->device->inspector;
    VkResult result =
        FW_VK_FORWARD(call, vkCreateRenderPass, device, pCreateInfo, pAllocator, pRenderPass);
    if (result != VK_SUCCESS)
        return result;
    fw_lock(&inspector->lock);
    struct render_pass *pass = new_render_pass(inspector, *pRenderPass, pCreateInfo->subpassCount);
    for (uint32_t i = 0; pass && i < pass->count; i++)
        DESCRIBE(&pass->subpasses[i], pCreateInfo, &pCreateInfo->pSubpasses[i]);
    fw_unlock(&inspector->lock);
    return result;
}

VkResult fw_vk_watch_CreateRenderPass2(struct fw_vk_call *call, VkDevice device,
                                       const VkRenderPassCreateInfo2 *pCreateInfo,
                                       const VkAllocationCallbacks *pAllocator,
                                       VkRenderPass *pRenderPass)
{
    struct fw_vk_inspector *inspector = call->device->inspector;
    VkResult result =
        FW_VK_FORWARD(call, vkCreateRenderPass2, device, pCreateInfo, pAllocator, pRenderPass);
    if (result != VK_SUCCESS)
        return result;
    fw_lock(&inspector->lock);
    struct render_pass *pass = new_render_pass(inspector, *pRenderPass, pCreateInfo->subpassCount);
    for (uint32_t i = 0; pass && i < pass->count; i++)
        DESCRIBE(&pass->subpasses[i], pCreateInfo, &pCreateInfo->pSubpasses[i]);
    fw_unlock(&inspector->lock);
    return result;
}

FW_VK_DROP_ON_DESTROY(RenderPass, renderPass, RENDER_PASS)

VkResult fw_vk_watch_CreateFramebuffer(struct fw_vk_call *call, VkDevice device,
                                       const VkFramebufferCreateInfo *pCreateInfo,
                                       const VkAllocationCallbacks *pAllocator,
                                       VkFramebuffer *pFramebuffer)
{
    struct fw_vk_inspector *inspector = call->device->inspector;
    VkResult result =
        FW_VK_FORWARD(call, vkCreateFramebuffer, device, pCreateInfo, pAllocator, pFramebuffer);
    if (result != VK_SUCCESS || pCreateInfo->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)
        return result;
    fw_lock(&inspector->lock);
    struct framebuffer *kept =
        fw_vk_new_object(inspector, VK_OBJECT_TYPE_FRAMEBUFFER, FW_VK_HANDLE(*pFramebuffer),
                         sizeof(*kept) + pCreateInfo->attachmentCount * sizeof(VkImageView));
    for (; kept && kept->count < pCreateInfo->attachmentCount; kept->count++)
        kept->views[kept->count] = pCreateInfo->pAttachments[kept->count];
    fw_unlock(&inspector->lock);
    return result;
}

FW_VK_DROP_ON_DESTROY(Framebuffer, framebuffer, FRAMEBUFFER)

const struct fw_vk_subpass *fw_vk_subpass_of(const struct fw_vk_inspector *inspector,
                                             VkRenderPass pass, uint32_t index)
{
    const struct render_pass *kept = FW_VK_OBJECT(inspector, RENDER_PASS, pass);
    return kept && index < kept->count ? &kept->subpasses[index] : NULL;
}

void fw_vk_enter_subpass(const struct fw_vk_inspector *inspector, const VkRenderPassBeginInfo *info,
                         uint32_t index, struct fw_vk_subpass *subpass)
{
    const struct fw_vk_subpass *kept = fw_vk_subpass_of(inspector, info->renderPass, index);
    const struct framebuffer *framebuffer = FW_VK_OBJECT(inspector, FRAMEBUFFER, info->framebuffer);
    const VkRenderPassAttachmentBeginInfo *given =
        fw_vk_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    uint32_t count = framebuffer ? framebuffer->count : given ? given->attachmentCount : 0;
    *subpass = kept ? *kept
                    : (struct fw_vk_subpass){
                          .views = fw_vk_views_of(inspector->device, info->renderPass, index)};
    for (uint32_t i = 0; i < subpass->count; i++) {
        uint32_t at = subpass->attachments[i].index;
        if (at < count)
            subpass->attachments[i].view =
                framebuffer ? framebuffer->views[at] : given->pAttachments[at];
    }
}

static void add_dynamic(struct fw_vk_subpass *subpass, const VkRenderingAttachmentInfo *given)
{
    if (given && given->imageView)
        add(subpass,
            (struct fw_vk_attachment){.view = given->imageView,
                                      .layout = given->imageLayout,
                                      .cleared = given->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR,
                                      .stored = stores(given->storeOp)});
}

void fw_vk_enter_rendering(const VkRenderingInfo *info, struct fw_vk_subpass *subpass)
{
    const VkRenderingAttachmentInfo *depth = info->pDepthAttachment;
    *subpass = (struct fw_vk_subpass){.views = fw_vk_view_count(info->viewMask)};
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        add_dynamic(subpass, &info->pColorAttachments[i]);
    subpass->colours = subpass->count;
    add_dynamic(subpass, depth && depth->imageView ? depth : info->pStencilAttachment);
    subpass->has_depth = subpass->count > subpass->colours;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        const VkRenderingAttachmentInfo *colour = &info->pColorAttachments[i];
        if (colour->imageView && colour->resolveMode && colour->resolveImageView)
            add(subpass, (struct fw_vk_attachment){.view = colour->resolveImageView,
                                                   .layout = colour->resolveImageLayout,
                                                   .stored = true});
    }
}
