/* commands.h: what the layer notes while the program records a command buffer.
 *
 * Markers and passes become a list of steps. A step's timestamp is written only when work follows,
 * so neighbouring steps share one, and none lands where Vulkan forbids it. Each submit resets the
 * queries before the buffer runs and copies them after, so a buffer can run any number of times.
 * The program's own rules keep a command buffer to one thread at a time. */
#ifndef FW_PROBE_VULKAN_COMMANDS_H
#define FW_PROBE_VULKAN_COMMANDS_H

#include "probe/vulkan/layer.h"

enum fw_vk_work {
    FW_VK_NO_WORK,
    FW_VK_DRAW,
    FW_VK_DISPATCH,
    FW_VK_COPY,
    FW_VK_OTHER_WORK, /* Barriers and the like: they take time, but start and end no pass. */
};

enum fw_vk_step_type {
    FW_VK_OPEN_MARKER,
    FW_VK_CLOSE_MARKER,
    FW_VK_OPEN_PASS,
    FW_VK_CLOSE_PASS,
    FW_VK_DO_WORK,
    FW_VK_END_OF_BUFFER,
};

/* A step's stamp counts through the buffer's `queries`, or is one of these. */
enum {
    FW_VK_STAMP_UNKNOWN = -1,
    FW_VK_STAMP_PREVIOUS = -2, /* The last one before it on the queue. */
    FW_VK_STAMP_BEFORE = -3,   /* Before all work of a secondary buffer without stamps. */
    FW_VK_STAMP_AFTER = -4,
};

struct fw_vk_step {
    uint8_t type; /* enum fw_vk_step_type */
    uint8_t work; /* enum fw_vk_work; a render pass has FW_VK_DRAW. */
    int32_t stamp;
    uint32_t name; /* 0 for a pass that the program did not name. */
    uint32_t width, height;
};

struct fw_vk_used_queries {
    struct fw_vk_queries run;
    bool overwritten; /* By a later execution of the same secondary buffer. */
};

/* One of the program's query pools or events, which the buffer makes ready. */
struct fw_vk_product {
    enum fw_vk_type type;
    uint64_t handle;
    uint32_t first, last;
};

enum {
    FW_VK_MOST_ATTACHMENTS = 16,
    FW_VK_BIND_POINTS = 3,
};

/* What another secondary buffer needs to run in the same subpass. */
struct fw_vk_inheritance {
    bool known;
    VkCommandBufferInheritanceInfo info;
    VkCommandBufferInheritanceRenderingInfo rendering;
    VkFormat formats[FW_VK_MOST_ATTACHMENTS];
};

/* Hashes of the last binds' arguments; 0 where unknown. */
struct fw_vk_binds {
    uint64_t pipelines[FW_VK_BIND_POINTS];
    uint64_t descriptor_sets, vertex_buffers, index_buffer;
};

struct fw_vk_recording {
    struct fw_vk_binds binds;
    uint8_t steady_work; /* More of this needs no note. */
    uint8_t run;         /* The kind of the open run of dispatches or copies. */
    bool timed, simultaneous, has_markers, has_work;
    bool shares_queries; /* They may be written by another buffer of the same submit. */
    bool in_pass, pass_is_noted, inherits_pass;
    bool secondaries_only; /* The subpass takes no commands of its own. */
    bool suspending, suspended, resumes_first, splits_a_pass;
    uint32_t subpass, views, marker_depth;
    uint32_t first_unstamped; /* The steps from here on wait for a timestamp. */
    uint32_t query_count, chunk_left;
    uint64_t compute_pipeline;
    VkRenderPass render_pass;
};

struct fw_vk_commands {
    _Atomic(VkCommandBuffer) handle; /* NULL when free. */
    struct fw_vk_device *device;
    struct fw_vk_recording now;

    struct fw_vk_command_pool *pool;
    struct fw_vk_commands *previous, *next; /* In that pool, or in the free list. */
    bool secondary;
    FW_VK_LIST(struct fw_vk_step) steps;
    FW_VK_LIST(struct fw_vk_used_queries) queries;
    FW_VK_LIST(struct fw_vk_queries) chunks;
    FW_VK_LIST(struct fw_vk_product) products;
    FW_VK_LIST(VkCommandBuffer) helpers; /* Secondary buffers of ours that hold one timestamp. */
    struct fw_vk_inheritance inheritance;
    struct fw_vk_log *log; /* With --inspect. It stays with this record. */
};

/* How a device's record is allocated. */
struct fw_vk_full_device {
    struct fw_vk_device device;
    struct fw_vk_commands untracked;
};

struct fw_vk_command_pool {
    VkCommandPool handle;
    bool timed;
    struct fw_vk_commands *first;
};

enum {
    FW_VK_CACHE_SIZE = 4096
};

extern _Atomic(struct fw_vk_commands *) fw_vk_commands_cache[FW_VK_CACHE_SIZE];

struct fw_vk_commands *fw_vk_look_up_commands(VkCommandBuffer handle);

/* Never NULL for a valid handle. */
static inline struct fw_vk_commands *fw_vk_commands_of(VkCommandBuffer handle)
{
    struct fw_vk_commands *cached = atomic_load_explicit(
        &fw_vk_commands_cache[fw_vk_hash((uintptr_t)handle) % FW_VK_CACHE_SIZE],
        memory_order_acquire);
    if (__builtin_expect(
            cached && atomic_load_explicit(&cached->handle, memory_order_relaxed) == handle, 1))
        return cached;
    return fw_vk_look_up_commands(handle);
}

/* Call before forwarding a command that does work. */
void fw_vk_note_work(struct fw_vk_commands *commands, enum fw_vk_work work);
void fw_vk_add_step(struct fw_vk_commands *commands, struct fw_vk_step step);
void fw_vk_add_product(struct fw_vk_commands *commands, struct fw_vk_product product);
void fw_vk_switch_compute_pipeline(struct fw_vk_commands *commands, uint64_t pipeline);
void fw_vk_end_render_pass(struct fw_vk_commands *commands);
void fw_vk_close_run(struct fw_vk_commands *commands);
/* Gives the waiting steps a timestamp here, if one is allowed. */
void fw_vk_stamp_steps(struct fw_vk_commands *commands);
/* Gives them this one. */
void fw_vk_settle_steps(struct fw_vk_commands *commands, int32_t stamp);
/* Writes a timestamp of `commands` into `buffer`. FW_VK_STAMP_UNKNOWN if the queries ran out. */
int32_t fw_vk_add_stamp(struct fw_vk_commands *commands, VkCommandBuffer buffer);

fw_name fw_vk_label_name(const char *text); /* `text` may be NULL. */
/* Opens a zone on this thread's timeline, and returns that name. */
fw_name fw_vk_open_label(const char *text);

/* The render pass's own label, or else its framebuffer's; or 0. */
fw_name fw_vk_render_pass_name(struct fw_vk_device *device, const VkRenderPassBeginInfo *info);

static inline uint32_t fw_vk_view_count(uint32_t mask)
{
    return mask ? (uint32_t)__builtin_popcount(mask) : 1;
}

/* A timestamp there writes that many queries, and no more may be copied. */
uint32_t fw_vk_views_of(struct fw_vk_device *device, VkRenderPass pass, uint32_t subpass);
void fw_vk_keep_inheritance(struct fw_vk_commands *commands,
                            const VkCommandBufferInheritanceInfo *info);
/* For a device that is being destroyed. */
void fw_vk_release_command_pools(struct fw_vk_device *device);

#endif
