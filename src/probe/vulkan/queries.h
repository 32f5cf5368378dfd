/* queries.h: the layer's own timestamp queries, lent out in chunks. */
#ifndef FW_PROBE_VULKAN_QUERIES_H
#define FW_PROBE_VULKAN_QUERIES_H

#include "probe/vulkan/layer.h"

enum {
    FW_VK_CHUNK_QUERIES = 64
};

/* False if there are none to be had. */
bool fw_vk_take_chunk(struct fw_vk_device *device, struct fw_vk_queries *chunk);
void fw_vk_return_chunks(struct fw_vk_device *device, const struct fw_vk_queries *chunks,
                         uint32_t count);
void fw_vk_destroy_queries(struct fw_vk_device *device);

/* How many queries one timestamp uses up, in a subpass of that many views. */
static inline uint32_t fw_vk_stamp_size(const struct fw_vk_device *device, uint32_t views)
{
    return device->software ? 2 * views : views;
}

/* Notes when all earlier work is done. The result is in the first of the queries. */
void fw_vk_write_stamp(const struct fw_vk_device *device, VkCommandBuffer buffer, VkQueryPool pool,
                       uint32_t query, uint32_t views);

#endif
