/* core_waits.h: how long a thread has waited for a core. The kernel tells that only through a file,
 * so the recorder reads it soon after the thread asks, and puts it into the thread's usage record.
 */
#ifndef FW_RECORD_SOURCES_CORE_WAITS_H
#define FW_RECORD_SOURCES_CORE_WAITS_H

#include "probe/events.h"

struct fw_core_wait_reading {
    int64_t time_ns, ready_ns;
    int64_t arrivals; /* Times that it got a core. */
};

/* One thread's. Start from {0}. */
struct fw_core_waits {
    uint32_t answered, count;
    struct fw_core_wait_reading readings[8]; /* The latest, round and round. */
    struct fw_usage_record last;
};

/* At each tick. `asked` is the slot's ready_asked. */
void fw_core_waits_poll(struct fw_core_waits *waits, uint32_t asked, int32_t pid, int32_t tid);
/* Sets ready_ns in each of the thread's records in turn. Poll first. */
void fw_core_waits_fill(struct fw_core_waits *waits, struct fw_usage_record *record);

#endif
