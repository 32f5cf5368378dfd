/* shared.h: the recorder's side of the memory that it shares with the probe. The program can write
 * anywhere in it, so nothing read from it is trusted. */
#ifndef FW_RECORD_SOURCES_SHARED_H
#define FW_RECORD_SOURCES_SHARED_H

#include "probe/events.h"
#include "support/base/error.h"
#include "support/base/intern.h"

struct fw_shared;

struct fw_shared_memory {
    struct fw_shared *shared;
    char address[40]; /* For FW_SHARED_VARIABLE. */
    void *mapping;    /* On Windows, instead. */
};

/* Only this user can attach it, and it is gone once the last process has, however that ends. The
 * calling thread must live until fw_shared_close. `frame_on` may be NULL. */
bool fw_shared_open(struct fw_shared_memory *memory, const char *frame_on, struct fw_error *err);
/* The platform's part of that. */
bool fw_shared_map(struct fw_shared_memory *memory, struct fw_error *err);
void fw_shared_close(struct fw_shared_memory *memory);
/* The rings keep their bytes; this only stops them from adding up in this process. */
void fw_shared_unmap_rings(struct fw_shared *shared);

/* From this one on, CPU-time timers expire on the way back to user code; before, in the middle of a
 * system call, which they cut short. */
#ifdef __aarch64__
#define FW_FIRST_SAMPLING_KERNEL "5.16"
#else
#define FW_FIRST_SAMPLING_KERNEL "5.10"
#endif
bool fw_kernel_can_sample(void);

void fw_shared_set_recording(struct fw_shared *shared, bool recording);
/* Before the launch. `frame` is 0 to wait for fw_shared_ask_inspection. */
void fw_shared_plan_inspection(struct fw_shared *shared, uint32_t frame, bool experiments);
void fw_shared_ask_inspection(struct fw_shared *shared);
void fw_shared_ask_for_file_names(struct fw_shared *shared);
void fw_shared_record_every_process(struct fw_shared *shared);

struct fw_shared_status {
    bool probe_loaded, frame_on_known, computed, names_missed;
    uint32_t threads_missed, thread_limit;
};

struct fw_shared_status fw_shared_status_of(const struct fw_shared *shared);

/* What the ids in the probe's events stand for. Both accept any number. */
struct fw_known_function {
    fw_name name;
    uint16_t kind; /* enum fw_call_kind, unchecked. */
    bool of_api;   /* It leads into a driver. */
};

fw_str fw_shared_name(const struct fw_shared *shared, fw_name id, struct fw_strings *strings);
struct fw_known_function fw_shared_function_of(const struct fw_shared *shared, uint32_t function);
/* Whether few enough ids are like it for their texts to be worth keeping by id. */
bool fw_shared_name_is_plain(fw_name id);

/* For a source that stands in for the probe. 0 if there is no room. */
fw_name fw_shared_add_name(struct fw_shared *shared, const char *text, size_t length);
void fw_shared_define_function(struct fw_shared *shared, uint32_t function,
                               struct fw_known_function known);

/* What the probe is told of things that only the recorder can find out. */
struct fw_site_path *fw_shared_site_path(struct fw_shared *shared, uint32_t image, fw_site site);
void fw_shared_mark_driver(struct fw_shared *shared, uint32_t slot, int32_t tid);

#endif
