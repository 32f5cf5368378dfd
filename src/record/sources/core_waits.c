#include "record/sources/core_waits.h"

#include "probe/protocol.h"
#include "record/proc.h"
#include "support/base/memory.h"
#include "support/base/units.h"
#include "support/os/clock.h"

/* How much waiting a late reading may put on the wrong side of a record. */
static const int64_t tolerance_ns = 2 * (int64_t)FW_TICK_NS;

void fw_core_waits_poll(struct fw_core_waits *waits, uint32_t asked, int32_t pid, int32_t tid)
{
    if (asked == waits->answered)
        return;
    waits->answered = asked;
    struct fw_core_wait_reading reading;
    if (!fw_proc_thread_ready_time(pid, tid, &reading.ready_ns, &reading.arrivals))
        return;
    reading.time_ns = fw_clock_ns();
    waits->readings[waits->count++ % FW_COUNT_OF(waits->readings)] = reading;
}

static int64_t ready_ns_at(const struct fw_core_waits *waits, const struct fw_usage_record *record)
{
    const struct fw_core_wait_reading *next = NULL;
    for (size_t i = 0; i < FW_COUNT_OF(waits->readings); i++) {
        const struct fw_core_wait_reading *reading = &waits->readings[i];
        if (reading->time_ns >= record->time_ns && (!next || reading->time_ns < next->time_ns))
            next = reading;
    }
    if (!next)
        return -1;
    /* The kernel adds a wait as it ends, so the figure holds until the thread next gets a core. */
    bool exact =
        (uint64_t)next->arrivals <= (uint64_t)record->sleeps + (uint64_t)record->preemptions + 1;
    bool close =
        next->time_ns - record->time_ns <= tolerance_ns ||
        (waits->last.ready_ns >= 0 && next->ready_ns - waits->last.ready_ns <= tolerance_ns);
    return exact || close ? next->ready_ns : -1;
}

void fw_core_waits_fill(struct fw_core_waits *waits, struct fw_usage_record *record)
{
    if (record->time_ns <= 0)
        return;
    int64_t off_core_ns = fw_usage_off_core_ns(&waits->last, record);
    record->ready_ns = waits->last.ready_ns;
    if (fw_usage_needs_ready_time(&waits->last, record))
        record->ready_ns = ready_ns_at(waits, record);
    else if (record->ready_ns >= 0 && off_core_ns >= FW_OFF_CORE_NS)
        record->ready_ns =
            fw_min_i64(record->ready_ns + fw_min_i64(off_core_ns, INT64_MAX / 4), INT64_MAX / 4);
    waits->last = *record;
}
