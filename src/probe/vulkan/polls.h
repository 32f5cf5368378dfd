/* polls.h: finds the loops in which a thread asks again and again whether the GPU is done. */
#ifndef FW_PROBE_VULKAN_POLLS_H
#define FW_PROBE_VULKAN_POLLS_H

#include "probe/vulkan/hooks.h"

struct fw_vk_poll_loop {
    int64_t start_ns, cpu_ns;
};

/* The answer about this object was no. */
void fw_vk_poll_failed(uint64_t object);
/* The answer was yes. True if that ends a loop, which the caller then reports. */
bool fw_vk_poll_succeeded(uint64_t object, struct fw_vk_poll_loop *loop);
/* For an object that answers with a counter: a new value is a yes. */
bool fw_vk_poll_counted(uint64_t object, uint64_t value, struct fw_vk_poll_loop *loop);
void fw_vk_report_poll_loop(const struct fw_vk_call *call, struct fw_vk_poll_loop loop,
                            const struct fw_probe_link *link);
/* The thread went on to submit or present, so its polls so far held nothing up. */
void fw_vk_end_polling(void);

#endif
