/* reader.h: the state and the steps of the Nsight Systems importer. A step that fails sets err, and
 * those after it do nothing. */
#ifndef FW_FORMATS_TRACES_NSYS_READER_H
#define FW_FORMATS_TRACES_NSYS_READER_H

#include "formats/traces/nsys/database.h"
#include "formats/traces/trace.h"

enum {
    FW_NSYS_ID_MASK = 0xffffff,    /* A global id holds a PID and a TID of this width. */
    FW_NSYS_KHR_DEBUG_ON_GPU = 63, /* An eventClass. */
};

#define FW_NSYS_ON_A_THREAD (FW_NSYS_BIT(start) | FW_NSYS_BIT(globalTid))

/* An API call that GPU work may refer to. */
struct fw_nsys_submitter {
    uint32_t process;
    bool submits; /* Rather than records a command, maybe frames earlier. */
    int64_t first_id, last_id, queue, start_ns;
};

/* A warning or an error of Nsight Systems' own. */
struct fw_nsys_notice {
    fw_str text;
    int64_t pid; /* 0 for the whole session. */
};

enum fw_nsys_api {
    FW_NSYS_VULKAN,
    FW_NSYS_DIRECT3D12,
    FW_NSYS_OPENGL,
    FW_NSYS_DXGI,
    FW_NSYS_CUDA,
    FW_NSYS_OS_RUNTIME,
    FW_NSYS_API_COUNT,
};

struct fw_nsys_reader {
    struct fw_trace trace;
    struct fw_nsys_database *database;
    struct fw_error *err;
    struct fw_map threads;        /* By globalTid: the index, from 1. */
    struct fw_map apis;           /* By PID: a bit for each API that the process called. */
    struct fw_map pipeline_calls; /* By VULKAN_API.id: the index of the span. */
    FW_ARRAY(struct fw_nsys_submitter) submitters; /* Of the API being read. */
    FW_ARRAY(struct fw_nsys_notice) notices;
};

/* A globalTid or globalPid without the thread. */
static inline uint64_t fw_nsys_process_key(int64_t global_id)
{
    return (uint64_t)global_id >> 24;
}

/* identities.c. The first two find or add; FW_NO_THREAD means failure. */
uint32_t fw_nsys_process(struct fw_nsys_reader *reader, int64_t global_id);
uint32_t fw_nsys_thread(struct fw_nsys_reader *reader, int64_t global_tid);
/* Whether the process has events yet. Some tables cover the whole machine. */
bool fw_nsys_is_traced(const struct fw_nsys_reader *reader, int64_t global_id);
struct fw_bytes fw_nsys_file_name(struct fw_bytes path);
void fw_nsys_read_names(struct fw_nsys_reader *reader);

/* calls.c: replaces the submitters. */
void fw_nsys_read_calls(struct fw_nsys_reader *reader, enum fw_nsys_api api);
void fw_nsys_read_pipeline_cache(struct fw_nsys_reader *reader);
/* zones.c */
void fw_nsys_read_zones(struct fw_nsys_reader *reader);
void fw_nsys_read_overhead(struct fw_nsys_reader *reader);
/* gpu_work.c: follows fw_nsys_read_calls of the same API. */
void fw_nsys_read_gpu_work(struct fw_nsys_reader *reader, enum fw_nsys_api api);
/* wddm.c: for the processes that have no other GPU times. */
void fw_nsys_read_wddm(struct fw_nsys_reader *reader);
/* threads.c */
void fw_nsys_read_samples(struct fw_nsys_reader *reader);
void fw_nsys_read_scheduling(struct fw_nsys_reader *reader);
/* gaps.c. The last follows fw_trace_finish. */
void fw_nsys_read_notices(struct fw_nsys_reader *reader);
void fw_nsys_drop_early_rows(struct fw_nsys_reader *reader);
void fw_nsys_heed_notices(struct fw_nsys_reader *reader);

#endif
