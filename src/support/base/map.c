#include "support/base/map.h"

#include <string.h>

#include "support/base/memory.h"

/* A slot holds an entry's index plus one. Returns the key's slot, or the free one it would take. */
static uint32_t *probe(const struct fw_map *map, uint64_t key)
{
    size_t mask = map->slot_count - 1;
    for (size_t at = fw_hash_mix(0, key) & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &map->slots[at];
        if (!*slot || map->entries[*slot - 1].key == key)
            return slot;
    }
}

static void grow(struct fw_map *map)
{
    map->slot_count = map->slot_count ? map->slot_count * 2 : 32;
    map->entries = fw_realloc(map->entries, map->slot_count / 2, sizeof *map->entries);
    free(map->slots);
    map->slots = fw_alloc(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; i < map->count; i++)
        *probe(map, map->entries[i].key) = (uint32_t)i + 1;
}

int64_t *fw_map_find(const struct fw_map *map, uint64_t key)
{
    uint32_t slot = map->count ? *probe(map, key) : 0;
    return slot ? &map->entries[slot - 1].value : NULL;
}

int64_t *fw_map_slot(struct fw_map *map, uint64_t key)
{
    if (map->count >= map->slot_count / 2)
        grow(map);
    uint32_t *slot = probe(map, key);
    if (!*slot) {
        map->entries[map->count++] = (struct fw_map_entry){.key = key};
        *slot = (uint32_t)map->count;
    }
    return &map->entries[*slot - 1].value;
}

int64_t fw_map_get(const struct fw_map *map, uint64_t key, int64_t fallback)
{
    const int64_t *value = fw_map_find(map, key);
    return value ? *value : fallback;
}

uint64_t fw_map_greatest(const struct fw_map *map, uint64_t fallback)
{
    const struct fw_map_entry *best = NULL;
    for (size_t i = 0; i < map->count; i++)
        if (!best || map->entries[i].value > best->value)
            best = &map->entries[i];
    return best ? best->key : fallback;
}

void fw_map_clear(struct fw_map *map)
{
    if (map->count)
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    map->count = 0;
}

void fw_map_release(struct fw_map *map)
{
    free(map->entries);
    free(map->slots);
    *map = (struct fw_map){0};
}

uint64_t fw_hash_bytes(const void *bytes, size_t length)
{
    const char *at = bytes;
    uint64_t hash = length, word;
    for (; length >= sizeof word; at += sizeof word, length -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = fw_hash_mix(hash, word);
    }
    /* A copy of a length that varies is a call, and stalls the load after it. */
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)at[length - 1];
    return fw_hash_mix(hash, word);
}

uint64_t fw_hash_text_without_digits(const char *text)
{
    static const char digits[] = "0123456789";
    uint64_t hash = 0;
    while (*text) {
        size_t length = strcspn(text, digits);
        hash = fw_hash_mix(hash, fw_hash_bytes(text, length));
        text += length + strspn(text + length, digits);
    }
    return hash;
}
