/* clock.c: puts GPU timestamps on the CPU's timeline. */
#include "probe/vulkan/queue.h"

static const int64_t recalibration_ns = 1000000000;
/* A reading that the scheduler interrupted is worse than a second's drift. */
static const uint64_t largest_deviation_ns = 200000;

int64_t fw_vk_ns_between(const struct fw_vk_queue *queue, uint64_t start_ticks, uint64_t end_ticks)
{
    /* The counter wraps at its valid bits, so take the nearer way round. */
    unsigned unused_bits = 64 - queue->device->families[queue->family].timestampValidBits;
    int64_t elapsed = (int64_t)((end_ticks - start_ticks) << unused_bits) >> unused_bits;
    double elapsed_ns = (double)elapsed * queue->device->tick_ns;
    return elapsed_ns > 1e18 || elapsed_ns < -1e18 ? INT64_MIN : (int64_t)elapsed_ns;
}

int64_t fw_vk_time_of(const struct fw_vk_queue *queue, uint64_t ticks)
{
    int64_t elapsed_ns = fw_vk_ns_between(queue, queue->clock.ticks, ticks);
    return elapsed_ns == INT64_MIN ? 0 : queue->clock.time_ns + elapsed_ns;
}

void fw_vk_calibrate(struct fw_vk_queue *queue, int64_t now_ns)
{
    struct fw_vk_device *device = queue->device;
    struct fw_vk_clock *clock = &queue->clock;
    if (!device->calibrated || (clock->calibrated && now_ns - clock->time_ns < recalibration_ns))
        return;
    const VkCalibratedTimestampInfoEXT domains[2] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, FW_VK_CPU_CLOCK},
    };
    uint64_t readings[2], deviation_ns = 0;
    if (FW_VK_NEXT(device, vkGetCalibratedTimestampsEXT)(device->handle, 2, domains, readings,
                                                         &deviation_ns) != VK_SUCCESS)
        return;
    if (deviation_ns <= largest_deviation_ns || !clock->calibrated ||
        now_ns - clock->time_ns > 2 * recalibration_ns)
        *clock = (struct fw_vk_clock){true, true, readings[0], fw_platform_clock_ns(readings[1])};
}

void fw_vk_bound_clock(struct fw_vk_queue *queue, uint64_t start_ticks, uint64_t end_ticks,
                       int64_t submit_ns)
{
    struct fw_vk_clock *clock = &queue->clock;
    if (clock->calibrated)
        return;
    /* A counter of 36 bits wraps within minutes, so the reference point moves along. */
    int64_t start_ns = clock->set ? fw_vk_time_of(queue, start_ticks) : submit_ns;
    *clock = (struct fw_vk_clock){.set = true, .ticks = start_ticks, .time_ns = start_ns};
    clock->time_ns = fw_gpu_start_within(start_ns, fw_vk_time_of(queue, end_ticks), submit_ns);
}
