/* signals.c: waits that are not for the GPU, and work on a device whose clock cannot be read.
 *
 *     vulkan_signals CASE FRAMES */
#include <pthread.h>
#include <unistd.h>

#include "cases.h"

static struct gfx *gfx;
static VkSemaphore started, finished;

static void wait_for(VkSemaphore semaphore, uint64_t value)
{
    VkSemaphoreWaitInfo info = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &semaphore, &value};
    GFX_CHECK(vkWaitSemaphores(gfx->device, &info, UINT64_MAX));
}

static void signal_value(VkSemaphore semaphore, uint64_t value)
{
    VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, semaphore, value};
    GFX_CHECK(vkSignalSemaphore(gfx->device, &info));
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    for (uint64_t frame = 0; frame <= (uint64_t)frame_count; frame++) {
        wait_for(started, frame + 1);
        usleep(frame == (uint64_t)frame_count / 2 ? 150000 : 2000);
        signal_value(finished, frame + 1);
    }
    return unused;
}

/* Two threads take turns through timeline semaphores. The worker is late in the middle frame. */
static void between_threads(void)
{
    gfx = gfx_open(&(struct gfx_options){.no_vsync = true});
    started = new_timeline(gfx);
    finished = new_timeline(gfx);
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, NULL))
        gfx_fail("no thread");
    for (uint64_t frame = 0; frame <= (uint64_t)frame_count; frame++) {
        gfx_begin_frame(gfx);
        signal_value(started, frame + 1);
        wait_for(finished, frame + 1);
        gfx_present(gfx);
    }
    pthread_join(worker, NULL);
    vkDestroySemaphore(gfx->device, started, NULL);
    vkDestroySemaphore(gfx->device, finished, NULL);
    gfx_close(gfx);
}

static void acquire_fence(void)
{
    gfx = gfx_open(&(struct gfx_options){0});
    VkFence fence = new_fence(gfx);
    for (int frame = 0; frame <= frame_count; frame++) {
        uint32_t image;
        GFX_CHECK(vkAcquireNextImageKHR(gfx->device, gfx->swapchain, UINT64_MAX, VK_NULL_HANDLE,
                                        fence, &image));
        GFX_CHECK(vkWaitForFences(gfx->device, 1, &fence, VK_TRUE, UINT64_MAX));
        GFX_CHECK(vkResetFences(gfx->device, 1, &fence));
        VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                 .pSwapchains = &gfx->swapchain, .pImageIndices = &image};
        GFX_CHECK(vkQueuePresentKHR(gfx->queue, &info));
    }
}

static void open_oldest_device(struct gfx *device)
{
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    GFX_CHECK(vkCreateInstance(&instance, NULL, &device->instance));
    GFX_CHECK(
        vkEnumeratePhysicalDevices(device->instance, &(uint32_t){1}, &device->physical_device));
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, NULL, 0, 1, &queue};
    GFX_CHECK(vkCreateDevice(device->physical_device, &info, NULL, &device->device));
    vkGetDeviceQueue(device->device, 0, 0, &device->queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    GFX_CHECK(vkCreateCommandPool(device->device, &pool, NULL, &device->command_pool));
}

/* Plain Vulkan 1.0 cannot enable calibrated timestamps. Never presents. */
static void uncalibrated(void)
{
    static struct gfx device;
    open_oldest_device(&device);
    struct gfx_buffer buffer =
        gfx_vulkan_buffer(&device, 8 << 20, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkCommandBuffer commands = new_commands(&device, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin_commands(commands, 0, NULL);
    vkCmdFillBuffer(commands, buffer.buffer, 0, VK_WHOLE_SIZE, 1);
    GFX_CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    for (int frame = 0; frame <= frame_count; frame++) {
        usleep(3000);
        GFX_CHECK(vkQueueSubmit(device.queue, 1, &submit, VK_NULL_HANDLE));
        GFX_CHECK(vkQueueWaitIdle(device.queue));
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"between-threads", between_threads},
                                             {"acquire-fence", acquire_fence},
                                             {"uncalibrated", uncalibrated},
                                             {0}};
    return run_case(cases, argc, argv);
}
