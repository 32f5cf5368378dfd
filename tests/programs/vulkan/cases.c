#include "cases.h"

#include <stdlib.h>
#include <string.h>

int frame_count;
static char **words;
static int word_count;

static int number_in(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < 0 || number > INT32_MAX)
        gfx_fail("expected a number, found %s", text);
    return (int)number;
}

int run_case(const struct test_case *cases, int argc, char **argv)
{
    if (argc < 3)
        gfx_fail("usage: %s CASE FRAMES [WORD...]", argv[0]);
    frame_count = number_in(argv[2]);
    words = argv + 3;
    word_count = argc - 3;
    for (; cases->name; cases++) {
        if (strcmp(cases->name, argv[1]) == 0) {
            cases->run();
            return 0;
        }
    }
    gfx_fail("no case is named %s", argv[1]);
}

const char *case_word(int index)
{
    if (index >= word_count)
        gfx_fail("this case needs %d more arguments", index + 1 - word_count);
    return words[index];
}

int case_number(int index)
{
    return number_in(case_word(index));
}

VkCommandBuffer new_commands(struct gfx *gfx, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                        gfx->command_pool, level, 1};
    VkCommandBuffer commands;
    GFX_CHECK(vkAllocateCommandBuffers(gfx->device, &info, &commands));
    return commands;
}

void begin_commands(VkCommandBuffer commands, VkCommandBufferUsageFlags usage,
                    const VkCommandBufferInheritanceInfo *inheritance)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                     inheritance};
    GFX_CHECK(vkBeginCommandBuffer(commands, &info));
}

void record_draw(struct gfx *gfx, VkCommandBuffer commands, VkPipeline pipeline, int load)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdPushConstants(commands, gfx->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof load, &load);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

void push_label(struct gfx *gfx, VkCommandBuffer commands, const char *name)
{
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    gfx->begin_label(commands, &label);
}

VkFence new_fence(struct gfx *gfx)
{
    VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    GFX_CHECK(vkCreateFence(gfx->device, &info, NULL, &fence));
    return fence;
}

VkSemaphore new_timeline(struct gfx *gfx)
{
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    VkSemaphore semaphore;
    GFX_CHECK(vkCreateSemaphore(gfx->device, &info, NULL, &semaphore));
    return semaphore;
}

void flush_and_signal(struct gfx *gfx, VkSemaphore timeline, uint64_t value, VkFence fence)
{
    VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &value};
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, .signalSemaphoreCount = 1,
                         .pSignalSemaphores = &timeline};
    gfx_flush(gfx);
    GFX_CHECK(vkQueueSubmit(gfx->queue, 1, &info, fence));
}
