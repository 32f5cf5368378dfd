/* proc.h: what the kernel says of the program's threads. Each fails quietly if they are gone. */
#ifndef FW_RECORD_PROC_H
#define FW_RECORD_PROC_H

#include <stdbool.h>
#include <stdint.h>

#include "support/base/array.h"
#include "support/base/buffer.h"

/* `pid`, unless the main thread has exited: /proc then shows the process only through another. */
int32_t fw_proc_live_thread(int32_t pid);
bool fw_proc_thread_exists(int32_t pid, int32_t tid);
bool fw_proc_thread_name(int32_t pid, int32_t tid, char name[16]);
/* Its finished waits for a core, and how often it has got one. */
bool fw_proc_thread_ready_time(int32_t pid, int32_t tid, int64_t *ready_ns, int64_t *arrivals);
/* The letter that ps shows, or 0. */
char fw_proc_thread_state(int32_t pid, int32_t tid);
/* The kernel's function in which it sleeps. */
bool fw_proc_thread_channel(int32_t pid, int32_t tid, char *name, size_t size);
/* False for a zombie too. */
bool fw_proc_is_running(int32_t pid);
/* Empty if unknown. */
void fw_proc_executable(int32_t pid, char *path, size_t size);
/* Appends one of its files in /proc. */
bool fw_proc_file(int32_t pid, const char *name, struct fw_buffer *text);
/* A line of a process's or thread's status, from the tab after its name. */
bool fw_proc_status(int32_t id, const char *name, char *value, size_t size);

/* A process's or thread's id in its own pid namespace; 0 if unknown. */
int32_t fw_proc_inner_id(int32_t id);

/* Raises this process's limit on open files as far as it may. */
void fw_proc_allow_many_files(void);

typedef FW_ARRAY(int32_t) fw_pids;
/* Appends its threads, or for 0 all processes. */
void fw_proc_list(int32_t pid, fw_pids *ids);
/* Appends what this process started, and so on down, but for the recorder's own helpers. */
void fw_proc_descendants(fw_pids *pids);

/* Appends the memory map. */
bool fw_proc_maps(int32_t pid, struct fw_buffer *text);

struct fw_proc_block {
    long system_call; /* -1 outside one. */
    uint64_t sp, pc;
    uint64_t first_argument;
};

/* False if the thread is running or ready to, or if this process may not look. */
bool fw_proc_thread_blocked(int32_t pid, int32_t tid, struct fw_proc_block *block);
/* Returns how many bytes were mapped from `address` on, at most 128 KB. */
size_t fw_proc_read_memory(int32_t pid, uint64_t address, void *bytes, size_t size);
/* For programs of this one's word size. NULL for a call that is not known to block. */
const char *fw_system_call_name(long number);

#endif
