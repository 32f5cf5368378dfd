/* reload.c: loads and unloads the Vulkan loader, and lists which functions a device offers. */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdio.h>
#include <vulkan/vulkan.h>

#define LOOK_UP(name) ((PFN_##name)get_address(instance, #name))

static const char *const names[] = {
    "vkCmdDraw",         "vkCmdTraceRaysKHR", "vkCreateShadersEXT", "vkGetCalibratedTimestampsEXT",
    "vkQueuePresentKHR", "vkQueueSubmit2KHR", "vkCreateInstance",   "vkNoSuchFunction"};

static int use_a_device(PFN_vkGetInstanceProcAddr get_address)
{
    VkInstance instance = NULL;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, NULL, 0, &application};
    VkPhysicalDevice physical;
    uint32_t count = 1;
    if (LOOK_UP(vkCreateInstance)(&info, NULL, &instance) ||
        LOOK_UP(vkEnumeratePhysicalDevices)(instance, &count, &physical) < 0 || !count)
        return 1;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      NULL,
                                      0,
                                      1,
                                      &queue,
                                      .enabledExtensionCount = 1,
                                      .ppEnabledExtensionNames = &(const char *){"VK_no_such"}};
    VkDevice device;
    printf("%d", LOOK_UP(vkCreateDevice)(physical, &device_info, NULL, &device));
    device_info.enabledExtensionCount = 0;
    if (LOOK_UP(vkCreateDevice)(physical, &device_info, NULL, &device))
        return 1;
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        printf(" %s=%d", names[i], LOOK_UP(vkGetDeviceProcAddr)(device, names[i]) != NULL);
    printf("\n");
    LOOK_UP(vkDestroyDevice)(device, NULL);
    LOOK_UP(vkDestroyInstance)(instance, NULL);
    return 0;
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
        if (!loader ||
            use_a_device((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr")))
            return 1;
        dlclose(loader);
    }
    return 0;
}
