/* ring_race.c: a writer and a reader on one ring, for ThreadSanitizer. Every record must arrive
 * once, whole and in order. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probe/ring.h"

enum {
    RECORDS = 50000
};

struct numbered {
    struct fw_record header;
    uint64_t number;
    unsigned char filling[];
};

/* The counters wrap early in the run. */
static const uint32_t start = UINT32_MAX - FW_SHARED_RING_BYTES * 2 + 1;
static struct fw_slot slot;
static _Alignas(8) unsigned char ring[FW_SHARED_RING_BYTES];
static uint64_t arrived, wrong;

static void *write_records(void *unused)
{
    uint32_t head = start;
    unsigned seed = 1;
    for (uint64_t number = 0; number < RECORDS; number++) {
        uint32_t filling = (uint32_t)rand_r(&seed) % (number % 500 ? 64 : 4096) * 8;
        uint32_t size = sizeof(struct numbered) + filling;
        struct numbered *record;
        while (!(record = fw_ring_reserve(&slot, ring, &head, size)))
            sched_yield();
        *record = (struct numbered){{FW_RECORD_SPAN, size}, number};
        memset(record->filling, (int)number, filling);
        fw_ring_commit(&slot, &head, size);
    }
    return unused;
}

static void check_record(void *context, struct fw_record header, const void *bytes)
{
    (void)context;
    const struct numbered *record = bytes;
    wrong += record->number != arrived;
    for (size_t i = 0; i < header.size - sizeof *record; i += 7)
        wrong += record->filling[i] != (unsigned char)arrived;
    arrived++;
}

int main(void)
{
    uint32_t tail = start;
    slot.head = slot.tail = start;
    pthread_t writer;
    pthread_create(&writer, NULL, write_records, NULL);
    while (arrived < RECORDS) {
        if (!fw_ring_drain(&slot, ring, &tail, check_record, NULL))
            return 1;
        sched_yield();
    }
    pthread_join(writer, NULL);
    printf("%d arrived, %d wrong\n", (int)arrived, (int)wrong);
    return 0;
}
