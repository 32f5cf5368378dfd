/* frequent.h: the hooks of commands that a frame has thousands of. They look for wasted calls. */
#ifndef FW_PROBE_VULKAN_FREQUENT_H
#define FW_PROBE_VULKAN_FREQUENT_H

#include "probe/vulkan/hooks.h"

static inline void fw_vk_CmdDraw(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                 uint32_t vertexCount, uint32_t instanceCount, uint32_t firstVertex,
                                 uint32_t firstInstance)
{
    if ((uint64_t)vertexCount * instanceCount <= FW_FEW_VERTICES)
        fw_probe_wasteful(call->function);
    FW_VK_FORWARD(call, vkCmdDraw, commandBuffer, vertexCount, instanceCount, firstVertex,
                  firstInstance);
}

static inline void fw_vk_CmdDrawIndexed(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                        uint32_t indexCount, uint32_t instanceCount,
                                        uint32_t firstIndex, int32_t vertexOffset,
                                        uint32_t firstInstance)
{
    if ((uint64_t)indexCount * instanceCount <= FW_FEW_VERTICES)
        fw_probe_wasteful(call->function);
    FW_VK_FORWARD(call, vkCmdDrawIndexed, commandBuffer, indexCount, instanceCount, firstIndex,
                  vertexOffset, firstInstance);
}

static inline uint64_t fw_vk_mix(uint64_t hash, uint64_t value)
{
    return ((hash << 29 | hash >> 35) ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline void fw_vk_note_bind(const struct fw_vk_call *call, uint64_t *last, uint64_t bind)
{
    if (*last == bind && bind)
        fw_probe_wasteful(call->function);
    *last = bind;
}

static inline void fw_vk_CmdBindPipeline(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                         VkPipelineBindPoint pipelineBindPoint, VkPipeline pipeline)
{
    struct fw_vk_recording *now = &call->commands->now;
    uint32_t point = (uint32_t)pipelineBindPoint;
    fw_vk_note_bind(
        call, &now->binds.pipelines[point < FW_VK_BIND_POINTS ? point : FW_VK_BIND_POINTS - 1],
        FW_VK_HANDLE(pipeline));
    if (pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS)
        fw_vk_switch_compute_pipeline(call->commands, FW_VK_HANDLE(pipeline));
    FW_VK_FORWARD(call, vkCmdBindPipeline, commandBuffer, pipelineBindPoint, pipeline);
}

static inline void
fw_vk_CmdBindDescriptorSets(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                            VkPipelineBindPoint pipelineBindPoint, VkPipelineLayout layout,
                            uint32_t firstSet, uint32_t descriptorSetCount,
                            const VkDescriptorSet *pDescriptorSets, uint32_t dynamicOffsetCount,
                            const uint32_t *pDynamicOffsets)
{
    uint64_t bind = fw_vk_mix(FW_VK_HANDLE(layout), (uint64_t)pipelineBindPoint << 32 | firstSet);
    for (uint32_t i = 0; i < descriptorSetCount; i++)
        bind = fw_vk_mix(bind, FW_VK_HANDLE(pDescriptorSets[i]));
    for (uint32_t i = 0; i < dynamicOffsetCount; i++)
        bind = fw_vk_mix(bind, pDynamicOffsets[i]);
    fw_vk_note_bind(call, &call->commands->now.binds.descriptor_sets, bind);
    FW_VK_FORWARD(call, vkCmdBindDescriptorSets, commandBuffer, pipelineBindPoint, layout, firstSet,
                  descriptorSetCount, pDescriptorSets, dynamicOffsetCount, pDynamicOffsets);
}

static inline void fw_vk_CmdBindVertexBuffers(struct fw_vk_call *call,
                                              VkCommandBuffer commandBuffer, uint32_t firstBinding,
                                              uint32_t bindingCount, const VkBuffer *pBuffers,
                                              const VkDeviceSize *pOffsets)
{
    uint64_t bind = firstBinding;
    for (uint32_t i = 0; i < bindingCount; i++)
        bind = fw_vk_mix(fw_vk_mix(bind, FW_VK_HANDLE(pBuffers[i])), pOffsets[i]);
    fw_vk_note_bind(call, &call->commands->now.binds.vertex_buffers, bind);
    FW_VK_FORWARD(call, vkCmdBindVertexBuffers, commandBuffer, firstBinding, bindingCount, pBuffers,
                  pOffsets);
}

static inline void fw_vk_CmdBindIndexBuffer(struct fw_vk_call *call, VkCommandBuffer commandBuffer,
                                            VkBuffer buffer, VkDeviceSize offset,
                                            VkIndexType indexType)
{
    uint64_t bind = fw_vk_mix(fw_vk_mix(indexType, FW_VK_HANDLE(buffer)), offset);
    fw_vk_note_bind(call, &call->commands->now.binds.index_buffer, bind);
    FW_VK_FORWARD(call, vkCmdBindIndexBuffer, commandBuffer, buffer, offset, indexType);
}

#endif
