/* products.c: notes the program's queries and events that a command buffer makes ready. */
#include "probe/vulkan/hooks.h"

enum {
    most_products = 64
};

void fw_vk_add_product(struct fw_vk_commands *commands, struct fw_vk_product product)
{
    for (uint32_t i = 0; i < commands->products.count; i++) {
        struct fw_vk_product *known = &commands->products.items[i];
        if (known->type == product.type && known->handle == product.handle) {
            known->first = product.first < known->first ? product.first : known->first;
            known->last = product.last > known->last ? product.last : known->last;
            return;
        }
    }
    if (commands->pool && commands->products.count < most_products)
        (void)FW_VK_PUSH(commands->products, product);
}

static void add_queries(const struct fw_vk_call *call, VkQueryPool pool, uint32_t first,
                        uint32_t count)
{
    fw_vk_add_product(call->commands, (struct fw_vk_product){FW_VK_QUERY_POOL, FW_VK_HANDLE(pool),
                                                             first, first + count - 1});
}

void fw_vk_CmdEndQuery(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                       VkQueryPool queryPool, uint32_t query)
{
    add_queries(call, queryPool, query, 1);
    FW_VK_FORWARD(call, vkCmdEndQuery, commandBuffer, queryPool, query);
}

void fw_vk_CmdEndQueryIndexedEXT(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                 VkQueryPool queryPool, uint32_t query, uint32_t index)
{
    add_queries(call, queryPool, query, 1);
    FW_VK_FORWARD(call, vkCmdEndQueryIndexedEXT, commandBuffer, queryPool, query, index);
}

void fw_vk_CmdWriteTimestamp(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                             VkPipelineStageFlagBits pipelineStage, VkQueryPool queryPool,
                             uint32_t query)
{
    add_queries(call, queryPool, query, 1);
    FW_VK_FORWARD(call, vkCmdWriteTimestamp, commandBuffer, pipelineStage, queryPool, query);
}

void fw_vk_CmdWriteTimestamp2(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                              VkPipelineStageFlags2 stage, VkQueryPool queryPool, uint32_t query)
{
    add_queries(call, queryPool, query, 1);
    FW_VK_FORWARD(call, vkCmdWriteTimestamp2, commandBuffer, stage, queryPool, query);
}

void fw_vk_CmdWriteAccelerationStructuresPropertiesKHR(
    struct fw_vk_call *call, VkCommandBuffer commandBuffer, uint32_t accelerationStructureCount,
    const VkAccelerationStructureKHR *pAccelerationStructures, VkQueryType queryType,
    VkQueryPool queryPool, uint32_t firstQuery)
{
    add_queries(call, queryPool, firstQuery, accelerationStructureCount);
    FW_VK_FORWARD(call, vkCmdWriteAccelerationStructuresPropertiesKHR, commandBuffer,
                  accelerationStructureCount, pAccelerationStructures, queryType, queryPool,
                  firstQuery);
}

void fw_vk_CmdSetEvent(struct fw_vk_call *call, VkCommandBuffer commandBuffer, VkEvent event,
                       VkPipelineStageFlags stageMask)
{
    fw_vk_add_product(call->commands, (struct fw_vk_product){FW_VK_EVENT, FW_VK_HANDLE(event)});
    FW_VK_FORWARD(call, vkCmdSetEvent, commandBuffer, event, stageMask);
}

void fw_vk_CmdSetEvent2(struct fw_vk_call *call, VkCommandBuffer commandBuffer, VkEvent event,
                        const VkDependencyInfo *pDependencyInfo)
{
    fw_vk_add_product(call->commands, (struct fw_vk_product){FW_VK_EVENT, FW_VK_HANDLE(event)});
    FW_VK_FORWARD(call, vkCmdSetEvent2, commandBuffer, event, pDependencyInfo);
}
