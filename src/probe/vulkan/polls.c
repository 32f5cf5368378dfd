#include "probe/vulkan/polls.h"

enum {
    watched_objects = 4,
    fewest_failures = 3,
};

/* A loop may sleep a millisecond between polls, and lose its core for longer now and then. */
static const int64_t longest_mean_gap_ns = 2500000, longest_gap_ns = 50000000;

struct watch {
    uint64_t object, value;
    int64_t start_ns, last_ns, start_cpu_ns;
    uint32_t failures;
};

static FW_PROBE_TLS struct watch watches[watched_objects];

static struct watch *find_watch(uint64_t object)
{
    for (size_t i = 0; i < watched_objects; i++) {
        if (watches[i].failures && watches[i].object == object)
            return &watches[i];
    }
    return NULL;
}

static struct watch *stalest_watch(void)
{
    struct watch *stalest = watches;
    for (size_t i = 1; i < watched_objects; i++) {
        if (watches[i].last_ns < stalest->last_ns)
            stalest = &watches[i];
    }
    return stalest;
}

static struct watch *note_failure(uint64_t object)
{
    int64_t now_ns = fw_probe_now_ns();
    struct watch *watch = find_watch(object);
    if (!watch || now_ns - watch->last_ns > longest_gap_ns) {
        watch = watch ? watch : stalest_watch();
        *watch = (struct watch){.object = object, .start_ns = now_ns};
    }
    watch->last_ns = now_ns;
    /* Reading this clock is a system call, which a single look each frame is spared. */
    if (++watch->failures == 2)
        watch->start_cpu_ns = fw_probe_thread_cpu_ns();
    return watch;
}

void fw_vk_poll_failed(uint64_t object)
{
    note_failure(object);
}

bool fw_vk_poll_succeeded(uint64_t object, struct fw_vk_poll_loop *loop)
{
    struct watch *watch = find_watch(object);
    if (!watch)
        return false;
    int64_t now_ns = fw_probe_now_ns();
    bool looped = watch->failures >= fewest_failures && now_ns - watch->last_ns <= longest_gap_ns &&
                  (now_ns - watch->start_ns) / watch->failures <= longest_mean_gap_ns;
    if (looped)
        *loop = (struct fw_vk_poll_loop){
            watch->start_ns,
            watch->start_cpu_ns < 0 ? -1 : fw_probe_thread_cpu_ns() - watch->start_cpu_ns};
    *watch = (struct watch){0};
    return looped;
}

bool fw_vk_poll_counted(uint64_t object, uint64_t value, struct fw_vk_poll_loop *loop)
{
    const struct watch *watch = find_watch(object);
    if (watch && watch->value != value)
        return fw_vk_poll_succeeded(object, loop);
    note_failure(object)->value = value;
    return false;
}

void fw_vk_report_poll_loop(const struct fw_vk_call *call, struct fw_vk_poll_loop loop,
                            const struct fw_probe_link *link)
{
    fw_probe_span(call->function, FW_CALL_POLL, FW_PROBE_POLL_LOOP | FW_PROBE_GPU_WAIT,
                  loop.start_ns, loop.cpu_ns, link->function ? link : NULL, call->caller);
}

void fw_vk_end_polling(void)
{
    for (size_t i = 0; i < watched_objects; i++)
        watches[i] = (struct watch){0};
}
