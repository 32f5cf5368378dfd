/* recorded.h: one process that draws, and the capture that its messages fill. */
#ifndef FW_RECORD_RECORDED_H
#define FW_RECORD_RECORDED_H

#include "formats/fwy/writer.h"
#include "record/messages.h"
#include "record/private_words.h"
#include "record/slices.h"
#include "record/sources/shared.h"
#include "record/stacks/unwind.h"

struct fw_recorded_thread {
    int32_t tid;
    uint32_t index; /* In the capture; FW_NO_THREAD until it does something. */
    fw_str name;
    fw_name script_name; /* Its runtime's name for it, which overrules the kernel's; or 0. */
    uint8_t role;
    struct fw_usage_record usage;
    int32_t starter; /* As in struct fw_thread_message. */
    int64_t started_ns;
    int64_t detailed_ns; /* Up to when its detail has arrived. */
};

struct fw_recorded_surface {
    uint64_t id;
    int64_t presented_ns, closed_ns; /* The last time of each; 0 for never. */
    int64_t next_number;
};

struct fw_recorded {
    struct fw_shared *shared;
    uint32_t image;
    int32_t pid; /* In /proc. */
    bool foreign;
    bool seen_from_start; /* This capture was already running when it first drew. */
    struct fw_capture *capture;
    struct fw_unwinder *unwinder;
    struct fw_private_words private_words;

    /* NULL between captures, when only the tables are kept up. */
    struct fw_fwy_process *output;
    int64_t earliest_ns, now_ns; /* Times outside these are not believed. */
    bool rereading;              /* This is the second pass over a batch. */
    int64_t presents;
    FW_ARRAY(struct fw_recorded_surface) surfaces; /* Those in this capture. */
    struct fw_map surface_by_id;
    int64_t exited_ns;                    /* When it chose to; 0 if it has not. */
    uint64_t dropped, dropped_at_present; /* So far, and as of the last present. */
    bool lost_presents;
    bool damaged;
    int64_t telemetry_since_ns;

    FW_ARRAY(struct fw_recorded_thread) threads;
    struct fw_map thread_by_tid, queue_by_name, name_by_id, marker_by_id;
    struct fw_usage_history history;
    struct fw_map name_by_pid;              /* Of the processes that it has waited for. */
    struct fw_map draw_states, draw_stacks; /* From the probe's keys to the capture's ids. */
    struct fw_site_stacks sites[FW_SITE_LIMIT + 1];
    fw_str functions[FW_FUNCTION_LIMIT];
};

struct fw_recorded *fw_recorded_new(struct fw_shared *shared, struct fw_naming *naming,
                                    uint32_t image, const struct fw_process_message *process);
void fw_recorded_free(struct fw_recorded *recorded);
void fw_recorded_begin_capture(struct fw_recorded *recorded, struct fw_fwy_writer *writer);

void fw_recorded_add_present(struct fw_recorded *recorded, struct fw_fwy_present present);
/* `surface` is 0 for all. */
void fw_recorded_close_surface(struct fw_recorded *recorded, uint64_t surface, int64_t time_ns);
/* It was ended or told to end, or recording stopped, at that time. Returns whether it had a surface
 * then, to which it presented no more. */
bool fw_recorded_interrupt(struct fw_recorded *recorded, int64_t time_ns);

/* Finds or adds it. The result holds until the next thread is added. */
struct fw_recorded_thread *fw_recorded_thread_of(struct fw_recorded *recorded, int32_t tid,
                                                 bool is_new);
/* Adds it to the capture if it is not there yet. */
uint32_t fw_recorded_thread_index(struct fw_recorded *recorded, int32_t tid);
void fw_recorded_describe_thread(struct fw_recorded *recorded, int32_t tid,
                                 const struct fw_thread_message *message);
void fw_recorded_name_thread(struct fw_recorded *recorded, int32_t tid, fw_name script_name);

/* For a thread or a process, which may be named after one of the program's arguments. */
fw_str fw_recorded_public_name(struct fw_recorded *recorded, const char *name);

/* These accept any number, and give 0 for one that names nothing. */
fw_str fw_recorded_name(struct fw_recorded *recorded, fw_name name);
/* For a name that the program may have made up from its arguments or environment. */
fw_str fw_recorded_marker(struct fw_recorded *recorded, fw_name name);
fw_str fw_recorded_function(struct fw_recorded *recorded, uint32_t function);
fw_stack fw_recorded_site_stack(const struct fw_recorded *recorded, fw_site site);

/* Whether the times can be true. If not, the capture will say that it was damaged. */
bool fw_recorded_believes(struct fw_recorded *recorded, int64_t start_ns, int64_t end_ns);

#endif
