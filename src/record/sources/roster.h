/* roster.h: the program's live threads, and the draining of their rings into messages. */
#ifndef FW_RECORD_SOURCES_ROSTER_H
#define FW_RECORD_SOURCES_ROSTER_H

#include "probe/protocol.h"
#include "record/messages.h"
#include "record/sources/core_waits.h"
#include "record/sources/journal.h"
#include "support/base/array.h"
#include "support/base/units.h"

/* A program as one process runs it. */
struct fw_roster_image {
    uint32_t image, threads;
    int32_t pid;       /* In this process's /proc, unless it is foreign. */
    int32_t inner_pid; /* As it knows itself. */
    uint32_t pid_namespace;
    bool foreign;   /* It is in another pid namespace, and has not been found from this one. */
    bool announced; /* It has sent a record, so it draws. */
    bool gone;
    bool replaced; /* It is gone because its process executed another. */
    bool abrupt;   /* As in struct fw_end_message. */
    int64_t announced_ns, next_maps_ns, stuck_since_ns;
    int64_t asked_ns;   /* When it was last asked whether it is stopped. */
    int64_t stopped_ns; /* Since when it is, less what has been reported; or 0. */
    struct fw_journal_reader journal;
};

/* What a slot held when it was first seen. */
struct fw_roster_thread {
    bool known, announced;
    bool watchable;         /* Its ids are good in this process's /proc. */
    bool native;            /* It has this program's word size. */
    int32_t pid, outer_tid; /* For /proc. */
    int32_t tid;            /* As the program knows it, and as messages give it. */
    uint32_t image, tail, dropped;
    char name[16];
    char slot_name[16]; /* What its slot last said, which may be older than `name`. */
    int64_t seen_ns, looked_ns;
    struct fw_core_waits core_waits;
    struct fw_stuck_call *stuck; /* May be NULL. */
};

/* Start from {shared}. */
struct fw_roster {
    struct fw_shared *shared;
    struct fw_buffer messages;
    FW_ARRAY(struct fw_roster_image) images;
    struct fw_roster_thread threads[FW_SHARED_THREADS];
    uint32_t slots_used, sweeps;
};

/* When the image's next present is overdue; 0 if none is expected. */
static inline int64_t fw_roster_frame_late_ns(const struct fw_roster *roster, uint32_t image)
{
    int64_t late_at_ns = 0;
    for (uint32_t index = 0; index < roster->slots_used; index++) {
        if (roster->threads[index].image == image)
            late_at_ns = fw_max_i64(late_at_ns, roster->shared->slots[index].frame_late_ns);
    }
    return late_at_ns;
}

/* Adds a message from that thread. Returns as fw_message_add does. */
void *fw_roster_post(struct fw_roster *roster, const struct fw_roster_thread *thread,
                     enum fw_message_kind kind, const void *body, size_t size);

/* At each tick. */
void fw_roster_poll_core_waits(struct fw_roster *roster);
void fw_roster_drain(struct fw_roster *roster, int64_t now_ns);
/* Finds the threads that died without a word, and new names and libraries. A few times a second. */
void fw_roster_sweep(struct fw_roster *roster, int64_t now_ns);
/* For the end of a capture. */
void fw_roster_report_open_calls(struct fw_roster *roster, int64_t now_ns);
void fw_roster_release(struct fw_roster *roster);

#endif
