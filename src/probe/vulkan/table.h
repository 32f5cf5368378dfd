/* table.h: what the layer knows about the program's objects, by type and handle. Start from {0}.
 * The caller locks. Running out of memory only loses knowledge. */
#ifndef FW_PROBE_VULKAN_TABLE_H
#define FW_PROBE_VULKAN_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fw_vk_table {
    struct fw_vk_entry **buckets;
    size_t bucket_count, count;
};

void *fw_vk_table_find(const struct fw_vk_table *table, int type, uint64_t handle);
/* Finds the value, or adds `size` zeroed bytes. NULL if memory ran out. Values never move. */
void *fw_vk_table_add(struct fw_vk_table *table, int type, uint64_t handle, size_t size);
void fw_vk_table_remove(struct fw_vk_table *table, int type, uint64_t handle);
void fw_vk_table_visit(struct fw_vk_table *table, int type, void (*visit)(void *value));
void fw_vk_table_release(struct fw_vk_table *table);

static inline uint64_t fw_vk_hash(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in parentheses. */
#define FW_VK_LIST(type)          \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both are false if memory ran out, and then change nothing. */
#define FW_VK_RESERVE(list, total) \
    ((total) <= (list).capacity || \
     fw_vk_list_grow(&(list).items, &(list).capacity, total, sizeof(*(list).items)))
#define FW_VK_PUSH(list, ...) \
    (FW_VK_RESERVE(list, (list).count + 1) && ((list).items[(list).count++] = (__VA_ARGS__), true))

bool fw_vk_list_grow(void *items_field, uint32_t *capacity, size_t total, size_t item_size);

#endif
