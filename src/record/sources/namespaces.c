#include "record/sources/namespaces.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "probe/entry.h"
#include "record/proc.h"

static bool holds_probe(int32_t pid)
{
    struct fw_buffer maps = {0};
    bool holds = fw_proc_maps(pid, &maps) && strstr(maps.data, FW_PROBE_FILE);
    fw_buffer_release(&maps);
    return holds;
}

int32_t fw_outer_pid(uint32_t space, int32_t inner_pid)
{
    fw_pids all = {0};
    fw_proc_list(0, &all);
    int32_t found = all.count ? FW_PID_GONE : FW_PID_UNSURE;
    for (size_t i = all.count; found <= 0 && i--;) {
        int32_t pid = all.items[i];
        char path[40];
        snprintf(path, sizeof path, "/proc/%d/ns/pid", pid);
        struct stat link;
        bool visible = stat(path, &link) == 0;
        if ((visible && space && link.st_ino != space) || fw_proc_inner_id(pid) != inner_pid)
            continue;
        found = visible && (space || holds_probe(pid)) ? pid : FW_PID_UNSURE;
    }
    FW_RELEASE(all);
    return found;
}

int32_t fw_outer_tid(int32_t outer_pid, int32_t inner_tid)
{
    fw_pids threads = {0};
    fw_proc_list(outer_pid, &threads);
    /* It is most likely among the newest. */
    size_t left = threads.count;
    while (left && fw_proc_inner_id(threads.items[left - 1]) != inner_tid)
        left--;
    int32_t found = left ? threads.items[left - 1] : 0;
    FW_RELEASE(threads);
    return found;
}
