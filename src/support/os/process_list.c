#include "support/os/process_list.h"

#include "support/base/units.h"
#include "support/os/clock.h"
#include "support/os/process_system.h"

static int compare_pids(const void *a, const void *b)
{
    return FW_COMPARE(((const struct fw_process_entry *)a)->pid,
                      ((const struct fw_process_entry *)b)->pid);
}

void fw_process_list_take(struct fw_process_list *list)
{
    *list = (struct fw_process_list){0};
    fw_process_list_read(list);
    FW_SORT(list->processes, compare_pids);
}

void fw_process_list_release(struct fw_process_list *list)
{
    FW_EACH (process, list->processes) {
        free(process->name);
        free(process->script);
    }
    FW_RELEASE(list->processes);
}

const struct fw_process_entry *fw_process_find(const struct fw_process_list *list, int64_t pid)
{
    struct fw_process_entry key = {.pid = pid};
    if (list->processes.count == 0)
        return NULL;
    return bsearch(&key, list->processes.items, list->processes.count, sizeof key, compare_pids);
}

static const struct fw_process_entry *parent_of(const struct fw_process_list *list,
                                                const struct fw_process_entry *process)
{
    /* Windows keeps a dead parent's id, which a younger process may have taken since. */
    const struct fw_process_entry *parent = fw_process_find(list, process->parent_pid);
    return parent && parent != process && parent->started <= process->started ? parent : NULL;
}

bool fw_process_is_below(const struct fw_process_list *list, const struct fw_process_entry *process,
                         int64_t ancestor_pid)
{
    for (size_t steps = 0; process && steps < list->processes.count; steps++) {
        process = parent_of(list, process);
        if (process && process->pid == ancestor_pid)
            return true;
    }
    return false;
}

/* Freezes the tree into `doomed`, again until none is new, so that no late child escapes. */
static void gather(int64_t pid, bool with_root, struct fw_process_list *doomed)
{
    const int most_rounds = 50;
    bool grew = true;
    for (int round = 0; grew && round < most_rounds; round++) {
        struct fw_process_list now;
        struct fw_process_list found = {0};
        fw_process_list_take(&now);
        FW_EACH (process, now.processes) {
            bool wanted = process->pid == pid ? with_root : fw_process_is_below(&now, process, pid);
            if (!wanted || process->pid == fw_own_pid() || fw_process_find(doomed, process->pid))
                continue;
            fw_process_freeze(process);
            FW_PUSH(found.processes,
                    (struct fw_process_entry){.pid = process->pid, .started = process->started});
        }
        grew = found.processes.count > 0;
        FW_EACH (process, found.processes)
            FW_PUSH(doomed->processes, *process);
        FW_SORT(doomed->processes, compare_pids);
        fw_process_list_release(&found);
        fw_process_list_release(&now);
    }
}

static bool any_is_running(const struct fw_process_list *doomed)
{
    struct fw_process_list now;
    fw_process_list_take(&now);
    bool running = false;
    FW_EACH (process, doomed->processes) {
        const struct fw_process_entry *same = fw_process_find(&now, process->pid);
        running |= same && same->started == process->started;
    }
    fw_process_list_release(&now);
    return running;
}

static bool end_all(int64_t pid, bool with_root, int *count, struct fw_error *err)
{
    struct fw_process_list doomed = {0};
    gather(pid, with_root, &doomed);
    bool ok = true;
    FW_EACH (process, doomed.processes) {
        bool ended = fw_process_end_one(process, err);
        *count += ended;
        ok &= ended;
    }
    int64_t give_up_ns = fw_clock_ns() + 2 * FW_NS_PER_S;
    while (ok && doomed.processes.count && any_is_running(&doomed) && fw_clock_ns() < give_up_ns)
        fw_sleep_ns(5 * FW_NS_PER_MS);
    fw_process_list_release(&doomed);
    return ok;
}

bool fw_process_end_tree(int64_t pid, int *count, struct fw_error *err)
{
    return end_all(pid, true, count, err);
}

bool fw_process_end_descendants(int64_t pid, int *count, struct fw_error *err)
{
    return end_all(pid, false, count, err);
}
