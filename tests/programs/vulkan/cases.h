/* cases.h: what the programs that exercise the Vulkan layer share. */
#ifndef VULKAN_CASES_H
#define VULKAN_CASES_H

#include "gfx_vulkan.h"

struct test_case {
    const char *name;
    void (*run)(void);
};

extern int frame_count;

/* For "PROGRAM CASE FRAMES [WORD...]". The list ends with {0}. Returns the exit status. */
int run_case(const struct test_case *cases, int argc, char **argv);
/* The WORD at that index, counted from 0. */
const char *case_word(int index);
int case_number(int index);

VkCommandBuffer new_commands(struct gfx *gfx, VkCommandBufferLevel level);
/* `inheritance` is NULL for a primary buffer. */
void begin_commands(VkCommandBuffer commands, VkCommandBufferUsageFlags usage,
                    const VkCommandBufferInheritanceInfo *inheritance);
/* Inside a render pass. */
void record_draw(struct gfx *gfx, VkCommandBuffer commands, VkPipeline pipeline, int load);
void push_label(struct gfx *gfx, VkCommandBuffer commands, const char *name);
VkFence new_fence(struct gfx *gfx);
VkSemaphore new_timeline(struct gfx *gfx);
/* Submits the frame's commands so far, then a batch that signals the value and the fence. */
void flush_and_signal(struct gfx *gfx, VkSemaphore timeline, uint64_t value, VkFence fence);

#endif
