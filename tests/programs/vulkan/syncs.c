/* syncs.c: frame loops that wait for the GPU, each in a broken and a fixed form.
 *
 *     vulkan_syncs CASE FRAMES broken|fixed CPU_MS GPU_MS
 *
 * A frame submits its drawing, waits, and then simulates. The broken form waits for this frame's
 * drawing, so that CPU and GPU take turns; the fixed form for that of two frames ago, if at all. */
#include <string.h>

#include "cases.h"

enum {
    ring_size = 3
};

static struct gfx *gfx;
static VkFence fences[ring_size];
static VkSemaphore timeline;
static VkQueryPool queries;
static VkEvent events[ring_size];
static struct gfx_buffer results;
static bool broken;

static __attribute__((noinline)) void simulate(double ms)
{
    for (double end_ms = gfx_now_ms() + ms; gfx_now_ms() < end_ms;) {
    }
}

static void open_ring(void)
{
    gfx = gfx_open(&(struct gfx_options){.no_vsync = true});
    timeline = new_timeline(gfx);
    results =
        gfx_vulkan_buffer(gfx, ring_size * sizeof(uint32_t), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkQueryPoolCreateInfo pool = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = ring_size};
    GFX_CHECK(vkCreateQueryPool(gfx->device, &pool, NULL, &queries));
    VkEventCreateInfo event = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    for (int i = 0; i < ring_size; i++) {
        fences[i] = new_fence(gfx);
        GFX_CHECK(vkCreateEvent(gfx->device, &event, NULL, &events[i]));
    }
}

static void close_ring(void)
{
    GFX_CHECK(vkDeviceWaitIdle(gfx->device));
    for (int i = 0; i < ring_size; i++) {
        vkDestroyFence(gfx->device, fences[i], NULL);
        vkDestroyEvent(gfx->device, events[i], NULL);
    }
    vkDestroyQueryPool(gfx->device, queries, NULL);
    vkDestroySemaphore(gfx->device, timeline, NULL);
    gfx_vulkan_free_buffer(gfx, results);
    gfx_close(gfx);
}

/* Makes the frame's fence, timeline value, query, event and result ready once it is drawn. */
static void submit_drawing(int frame, int load)
{
    uint32_t slot = (uint32_t)frame % ring_size;
    GFX_CHECK(vkResetFences(gfx->device, 1, &fences[slot]));
    GFX_CHECK(vkResetEvent(gfx->device, events[slot]));
    vkCmdResetQueryPool(gfx->commands, queries, slot, 1);
    gfx_draw(gfx, load);
    vkCmdWriteTimestamp(gfx->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, slot);
    vkCmdFillBuffer(gfx->commands, results.buffer, slot * sizeof(uint32_t), sizeof(uint32_t),
                    (uint32_t)frame);
    vkCmdSetEvent(gfx->commands, events[slot], VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    flush_and_signal(gfx, timeline, (uint64_t)frame + 1, fences[slot]);
}

static void run_frames(void (*wait_for)(int frame))
{
    broken = strcmp(case_word(0), "broken") == 0;
    open_ring();
    int load = 0;
    for (int frame = 0; frame <= frame_count; frame++) {
        gfx_begin_frame(gfx);
        if (!frame && case_number(2))
            load = (int)(gfx_measure_load_per_ms(gfx) * case_number(2));
        submit_drawing(frame, load);
        if (broken || frame >= 2)
            wait_for(broken ? frame : frame - 2);
        simulate(case_number(1));
        gfx_present(gfx);
    }
    close_ring();
}

static void wait_for_queue(int frame)
{
    (void)frame;
    if (broken)
        GFX_CHECK(vkQueueWaitIdle(gfx->queue));
}

static void wait_for_device(int frame)
{
    (void)frame;
    if (broken)
        GFX_CHECK(vkDeviceWaitIdle(gfx->device));
}

static void read_back(int frame)
{
    GFX_CHECK(vkWaitForFences(gfx->device, 1, &fences[frame % ring_size], VK_TRUE, UINT64_MAX));
    uint32_t result = ((const uint32_t *)results.mapped)[frame % ring_size];
    if (result != (uint32_t)frame)
        gfx_fail("frame %d read back %u", frame, result);
}

static void wait_for_timeline(int frame)
{
    uint64_t value = (uint64_t)frame + 1;
    VkSemaphoreWaitInfo info = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
    GFX_CHECK(vkWaitSemaphores(gfx->device, &info, UINT64_MAX));
}

static void read_query(int frame)
{
    uint64_t ticks;
    const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
    uint32_t slot = (uint32_t)frame % ring_size;
    GFX_CHECK(vkGetQueryPoolResults(gfx->device, queries, slot, 1, 8, &ticks, 8, flags));
}

static void poll_fence(int frame)
{
    while (vkGetFenceStatus(gfx->device, fences[frame % ring_size]) == VK_NOT_READY) {
    }
}

static void poll_with_waits(int frame)
{
    while (vkWaitForFences(gfx->device, 1, &fences[frame % ring_size], VK_TRUE, 0) == VK_TIMEOUT) {
    }
}

static void poll_timeline(int frame)
{
    for (uint64_t value = 0; value <= (uint64_t)frame;)
        GFX_CHECK(vkGetSemaphoreCounterValue(gfx->device, timeline, &value));
}

static void poll_event(int frame)
{
    while (vkGetEventStatus(gfx->device, events[frame % ring_size]) == VK_EVENT_RESET) {
    }
}

static const struct {
    const char *name;
    void (*wait_for)(int frame);
} waits[] = {
    {"queue-idle", wait_for_queue}, {"device-idle", wait_for_device},
    {"readback", read_back},        {"timeline", wait_for_timeline},
    {"query", read_query},          {"poll-fence", poll_fence},
    {"poll-wait", poll_with_waits}, {"poll-timeline", poll_timeline},
    {"poll-event", poll_event},
};
static size_t chosen;

static void run_chosen(void)
{
    run_frames(waits[chosen].wait_for);
}

int main(int argc, char **argv)
{
    while (argc > 1 && chosen + 1 < sizeof waits / sizeof waits[0] &&
           strcmp(waits[chosen].name, argv[1]) != 0)
        chosen++;
    return run_case((const struct test_case[]){{waits[chosen].name, run_chosen}, {0}}, argc, argv);
}
