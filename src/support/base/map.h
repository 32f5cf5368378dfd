/* map.h: a hash table from 64-bit keys to 64-bit values, often array indexes. Start from {0}. */
#ifndef FW_SUPPORT_BASE_MAP_H
#define FW_SUPPORT_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fw_map_entry {
    uint64_t key;
    int64_t value;
};

struct fw_map {
    struct fw_map_entry *entries; /* The first `count`, in the order they were added. */
    size_t count;
    uint32_t *slots;
    size_t slot_count;
};

/* Both results hold until the next entry is added. */
int64_t *fw_map_find(const struct fw_map *map, uint64_t key); /* NULL if absent. */
int64_t *fw_map_slot(struct fw_map *map, uint64_t key);       /* Adds it with 0 if absent. */
int64_t fw_map_get(const struct fw_map *map, uint64_t key, int64_t fallback);
/* The key of the greatest value, the first on a tie; `fallback` if the map is empty. */
uint64_t fw_map_greatest(const struct fw_map *map, uint64_t fallback);
void fw_map_clear(struct fw_map *map);
void fw_map_release(struct fw_map *map);

static inline uint64_t fw_pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Folds a value into a hash, for keys of more than 64 bits. */
static inline uint64_t fw_hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ (hash >> 31)) * UINT64_C(0x9e3779b97f4a7c15) + value;
    hash = (hash ^ (hash >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ (hash >> 27)) * UINT64_C(0x94d049bb133111eb);
    return hash ^ (hash >> 31);
}

uint64_t fw_hash_bytes(const void *bytes, size_t length);
/* For names that carry a counter: "Step#7" and "Step#551" hash alike. */
uint64_t fw_hash_text_without_digits(const char *text);

#endif
