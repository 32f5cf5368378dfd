/* ring.h: a ring of records with one writer, a thread of the program, and one reader, the recorder.
 * A record never wraps: padding fills the end of the ring instead. */
#ifndef FW_PROBE_RING_H
#define FW_PROBE_RING_H

#include <stdbool.h>
#include <stddef.h>

#include "probe/protocol.h"

/* The writer keeps its own `head`, so that nothing in shared memory can steer its writes. */
static inline uint32_t fw_ring_free_bytes(const struct fw_slot *slot, uint32_t head)
{
    uint32_t used = head - atomic_load_explicit(&slot->tail, memory_order_acquire);
    return used < FW_SHARED_RING_BYTES ? FW_SHARED_RING_BYTES - used : 0;
}

/* Room for `size` bytes, a multiple of 8; NULL if the ring is full. */
static inline void *fw_ring_reserve(const struct fw_slot *slot, unsigned char *ring, uint32_t *head,
                                    uint32_t size)
{
    uint32_t offset = *head % FW_SHARED_RING_BYTES;
    uint32_t padding = offset + size > FW_SHARED_RING_BYTES ? FW_SHARED_RING_BYTES - offset : 0;
    if (padding + size > fw_ring_free_bytes(slot, *head))
        return NULL;
    if (padding)
        *(struct fw_record *)(ring + offset) = (struct fw_record){FW_RECORD_PADDING, padding};
    *head += padding;
    return ring + *head % FW_SHARED_RING_BYTES;
}

static inline void fw_ring_commit(struct fw_slot *slot, uint32_t *head, uint32_t size)
{
    *head += size;
    atomic_store_explicit(&slot->head, *head, memory_order_release);
}

/* The bytes of `record` may change at any time; only `header` has been checked. */
typedef void fw_ring_visitor(void *context, struct fw_record header, const void *record);

/* Visits each new record. Returns false, and skips all that is there, if the ring is damaged. */
static inline bool fw_ring_drain(struct fw_slot *slot, const unsigned char *ring, uint32_t *tail,
                                 fw_ring_visitor *visit, void *context)
{
    uint32_t head = atomic_load_explicit(&slot->head, memory_order_acquire) & ~UINT32_C(7);
    if (head == *tail)
        return true;
    bool sound = head - *tail <= FW_SHARED_RING_BYTES;
    while (sound && *tail != head) {
        uint32_t offset = *tail % FW_SHARED_RING_BYTES;
        struct fw_record header = *(const volatile struct fw_record *)(ring + offset);
        sound = header.type < FW_RECORD_TYPE_COUNT && header.size >= sizeof header &&
                header.size % 8 == 0 && header.size <= head - *tail &&
                header.size <= FW_SHARED_RING_BYTES - offset;
        if (sound && header.type != FW_RECORD_PADDING)
            visit(context, header, ring + offset);
        *tail += header.size;
    }
    *tail = head;
    atomic_store_explicit(&slot->tail, head, memory_order_release);
    return sound;
}

#endif
