/* log.h: a command buffer's commands, with copies of all that their arguments point at. */
#ifndef FW_PROBE_VULKAN_INSPECT_LOG_H
#define FW_PROBE_VULKAN_INSPECT_LOG_H

#include "probe/vulkan/inspect/inspector.h"

/* A command and its aliases, named without KHR or EXT. */
enum fw_vk_stem {
#define FW_VK_ARGUMENTS(stem, ...) FW_VK_STEM_##stem,
#include "probe/vulkan/inspect/logged.h"
};

#define FW_VK_ARGUMENTS(stem, returns, result, parameters, arguments, members, ...) \
    struct fw_vk_##stem {                                                           \
        members                                                                     \
    };
#include "probe/vulkan/inspect/logged.h"

struct fw_vk_logged {
    struct fw_vk_logged *next;
    uint16_t command; /* enum fw_vk_command */
    uint16_t stem;    /* enum fw_vk_stem */
    uint8_t work;     /* enum fw_vk_work */
    fw_site site;     /* Of work, and of the start of a render pass. */
    void *arguments;
};

#define FW_VK_ARGUMENTS_OF(logged, stem) ((const struct fw_vk_##stem *)(logged)->arguments)

struct fw_vk_log {
    bool open;    /* The buffer's commands are logged. */
    bool partial; /* Something could not be copied, so there can be no twin. */
    struct fw_vk_inspector *inspector;
    struct fw_vk_logged *first, **end;
    struct fw_vk_log_block *blocks, *block;
};

/* NULL if that command has none. */
PFN_vkVoidFunction fw_vk_logging_wrapper(enum fw_vk_command command);
/* Records it into `buffer`. Render passes begin as if they had no secondary buffers. */
void fw_vk_play(const struct fw_vk_device *device, const struct fw_vk_logged *logged,
                VkCommandBuffer buffer);

#endif
