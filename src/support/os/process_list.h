/* process_list.h: the processes that are running now, and ending them. */
#ifndef FW_SUPPORT_OS_PROCESS_LIST_H
#define FW_SUPPORT_OS_PROCESS_LIST_H

#include <stdint.h>

#include "support/base/array.h"
#include "support/base/error.h"

struct fw_process_entry {
    int64_t pid, parent_pid;
    uint64_t started; /* In the system's own unit, only for comparing; 0 if unknown. */
    char *name;       /* The program's file name, in full: "game" or "Game.exe". */
    char *script;     /* The file name of what a shell or Python is running; else NULL. */
};

struct fw_process_list {
    FW_ARRAY(struct fw_process_entry) processes; /* By pid. None that has already exited. */
};

void fw_process_list_take(struct fw_process_list *list);
void fw_process_list_release(struct fw_process_list *list);
/* NULL where there is none. */
const struct fw_process_entry *fw_process_find(const struct fw_process_list *list, int64_t pid);
/* Whether `ancestor_pid` started it, directly or not. */
bool fw_process_is_below(const struct fw_process_list *list, const struct fw_process_entry *process,
                         int64_t ancestor_pid);

int64_t fw_own_pid(void);
bool fw_is_administrator(void); /* Root, or elevated. */

/* End processes at once and wait briefly until they are gone; never this one. They add to `*count`,
 * and fail if one was out of reach, after ending the rest. */
bool fw_process_end_tree(int64_t pid, int *count, struct fw_error *err);
bool fw_process_end_descendants(int64_t pid, int *count, struct fw_error *err);

#endif
