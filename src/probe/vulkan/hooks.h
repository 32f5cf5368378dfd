/* hooks.h: declares fw_vk_NAME for each command that treatments.txt gives a hook. A hook takes the
 * call and then the command's own arguments, and must forward them. */
#ifndef FW_PROBE_VULKAN_HOOKS_H
#define FW_PROBE_VULKAN_HOOKS_H

#include "probe/vulkan/commands.h"

struct fw_vk_call {
    PFN_vkVoidFunction next; /* For the very name that was called, which may be an alias. */
    struct fw_vk_device *device;
    struct fw_vk_commands *commands; /* If the first argument is a command buffer. */
    uint32_t function;
    struct fw_probe_caller caller;
};

#define FW_VK_FORWARD(call, name, ...) ((PFN_##name)(call)->next)(__VA_ARGS__)

/* Defines the hook of vkDestroyOBJECT, for an object that the device's table holds under `type`. */
#define FW_VK_FORGET_ON_DESTROY(object, handle, type)                                       \
    void fw_vk_Destroy##object(struct fw_vk_call *call, VkDevice device, Vk##object handle, \
                               const VkAllocationCallbacks *pAllocator)                     \
    {                                                                                       \
        fw_vk_forget(call->device, type, FW_VK_HANDLE(handle));                             \
        FW_VK_FORWARD(call, vkDestroy##object, device, handle, pAllocator);                 \
    }

#define FW_VK_SPREAD(...) __VA_ARGS__
#define FW_VK_DECLARE_HOOK(result, stem, parameters) \
    result fw_vk_##stem(struct fw_vk_call *call, FW_VK_SPREAD parameters);
#define FW_VK_DECLARE_INLINE_HOOK(...)
#define FW_VK_DECLARE_FORWARD(...)
#define FW_VK_DECLARE_LOADER(...)
#define FW_VK(name, returns, result, parameters, arguments, kind, owner, first, timing, effect, \
              body, stem)                                                                       \
    FW_VK_DECLARE_##body(result, stem, parameters)
#include "vulkan_commands.inc"
#undef FW_VK

#endif
