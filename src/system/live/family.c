#include "system/live/family.h"

#include <math.h>

#include "system/live/counters.h"
#include "system/live/pace.h"

/* CPU time is counted in steps of 10 to 16 ms, which would swamp a shorter span. */
static const double least_span_s = 0.15;
enum {
    LEAST_LOOKS_FOR_A_SHARE = 4
};

struct member {
    int64_t pid;
    struct fw_process_counters first, last;
    bool ended;
};

struct thread {
    struct fw_thread_counters first, last;
};

struct fw_family {
    FW_ARRAY(struct member) members; /* The first is the process itself. */
    FW_ARRAY(struct thread) threads;
    struct fw_map member_by_pid, thread_by_id, parents;
    struct fw_pace search_pace, thread_pace;
    int64_t start_ns, end_ns, threads_start_ns, threads_end_ns;
    double first_total_cpu_s, most_total_cpu_s; /* Of the living, with all that they reaped. */
    double peak_rss_mib, allowed_cores;
    double thread_count, thread_looks, blocked_looks;
};

static void add_member(struct fw_family *family, int64_t pid, uint64_t parent_started)
{
    struct member member = {.pid = pid};
    /* Windows keeps a dead parent's id, which a younger process may have taken since. */
    if (!fw_count_process(pid, &member.last) || member.last.started < parent_started)
        return;
    if (!family->start_ns)
        member.first = member.last;
    FW_PUSH(family->members, member);
    *fw_map_slot(&family->member_by_pid, (uint64_t)pid) = (int64_t)family->members.count;
}

static void find_descendants(struct fw_family *family)
{
    struct fw_map parents = {0};
    fw_count_parents(&family->parents, &parents);
    for (size_t known = 0; known != family->members.count;) {
        known = family->members.count;
        for (size_t i = 0; i < parents.count; i++) {
            const struct fw_map_entry *link = &parents.entries[i];
            int64_t parent = fw_map_get(&family->member_by_pid, (uint64_t)link->value, 0);
            if (parent && !fw_family_has(family, (int64_t)link->key))
                add_member(family, (int64_t)link->key,
                           family->members.items[parent - 1].last.started);
        }
    }
    fw_map_release(&family->parents);
    family->parents = parents;
}

static void read_members(struct fw_family *family)
{
    double total_cpu_s = 0, rss_mib = 0;
    FW_EACH (member, family->members) {
        struct fw_process_counters now;
        member->ended = member->ended || !fw_count_process(member->pid, &now) ||
                        now.started != member->last.started;
        if (member->ended && member == family->members.items)
            return;
        if (member->ended)
            continue;
        member->last = now;
        if (!family->start_ns)
            member->first = now;
        total_cpu_s += now.cpu_s + now.reaped_cpu_s;
        rss_mib += now.rss_mib;
    }
    family->end_ns = fw_clock_ns();
    if (!family->start_ns) {
        family->start_ns = family->end_ns;
        family->first_total_cpu_s = total_cpu_s;
    }
    family->most_total_cpu_s = fmax(family->most_total_cpu_s, total_cpu_s);
    family->peak_rss_mib = fmax(family->peak_rss_mib, rss_mib);
}

static void read_threads(struct fw_family *family)
{
    fw_thread_readings readings = {0};
    FW_EACH (member, family->members) {
        if (!member->ended)
            fw_count_threads(member->pid, &readings);
    }
    double blocked = NAN;
    FW_EACH (reading, readings) {
        uint64_t id = fw_hash_mix(reading->started, (uint64_t)reading->tid);
        int64_t *number = fw_map_slot(&family->thread_by_id, id);
        if (!*number) {
            /* One that started since the first look has done all its work since. */
            FW_PUSH(family->threads, (struct thread){0});
            *number = (int64_t)family->threads.count;
            if (!family->threads_start_ns)
                family->threads.items[*number - 1].first = *reading;
        }
        family->threads.items[*number - 1].last = *reading;
        blocked = fmax(blocked, reading->blocked);
    }
    if (readings.count) {
        family->threads_end_ns = fw_clock_ns();
        if (!family->threads_start_ns)
            family->threads_start_ns = family->threads_end_ns;
        family->thread_count = (double)readings.count;
        family->thread_looks++;
        family->blocked_looks += blocked;
    }
    FW_RELEASE(readings);
}

bool fw_family_read(struct fw_family *family, bool is_last)
{
    if (!family->members.count)
        return false;
    if (fw_pace_due(&family->search_pace) || is_last) {
        find_descendants(family);
        fw_pace_done(&family->search_pace);
    }
    read_members(family);
    if (family->members.items->ended)
        return false;
    if (fw_pace_due(&family->thread_pace) || is_last) {
        read_threads(family);
        fw_pace_done(&family->thread_pace);
    }
    return true;
}

struct fw_family *fw_family_open(int64_t pid)
{
    struct fw_family *family = fw_alloc(1, sizeof *family);
    family->peak_rss_mib = family->thread_count = NAN;
    family->allowed_cores = fw_count_allowed_cores(pid);
    add_member(family, pid, 0);
    fw_family_read(family, false);
    return family;
}

void fw_family_close(struct fw_family *family)
{
    if (!family)
        return;
    FW_RELEASE(family->members);
    FW_RELEASE(family->threads);
    fw_map_release(&family->member_by_pid);
    fw_map_release(&family->thread_by_id);
    fw_map_release(&family->parents);
    free(family);
}

bool fw_family_has(const struct fw_family *family, int64_t pid)
{
    return fw_map_find(&family->member_by_pid, (uint64_t)pid);
}

static double span_s(int64_t start_ns, int64_t end_ns)
{
    double seconds = (double)(end_ns - start_ns) / 1e9;
    return seconds >= least_span_s ? seconds : NAN;
}

double fw_family_cpu_pct(const struct fw_family *family)
{
    /* The first sum misses children too brief to be seen, the second those reaped by a stranger. */
    double seen_s = 0;
    FW_EACH (member, family->members)
        seen_s += member->last.cpu_s - member->first.cpu_s;
    double cpu_s = fmax(seen_s, family->most_total_cpu_s - family->first_total_cpu_s);
    return 100 * cpu_s / span_s(family->start_ns, family->end_ns);
}

static void report_threads(const struct fw_family *family, struct fw_system_state *state)
{
    double seconds = span_s(family->threads_start_ns, family->threads_end_ns);
    if (isnan(seconds))
        return;
    FW_EACH (thread, family->threads) {
        double cpu_pct = fmin(100 * (thread->last.cpu_s - thread->first.cpu_s) / seconds, 100);
        double queued_pct = 100 * (thread->last.queued_s - thread->first.queued_s) / seconds;
        FW_PUSH(state->process.threads,
                (struct fw_thread_load){thread->last.tid, fw_system_text(state, thread->last.name),
                                        cpu_pct,
                                        queued_pct > 100 - cpu_pct ? 100 - cpu_pct : queued_pct});
    }
    if (family->thread_looks >= LEAST_LOOKS_FOR_A_SHARE)
        state->process.disk_wait_pct = 100 * family->blocked_looks / family->thread_looks;
}

void fw_family_report(const struct fw_family *family, struct fw_system_state *state)
{
    struct fw_process_state *process = &state->process;
    process->ended = !family->members.count || family->members.items->ended;
    if (!family->members.count)
        return;
    process->cpu_pct = fw_family_cpu_pct(family);
    process->thread_count = family->thread_count;
    process->child_count = (double)family->members.count - 1;
    process->rss_mib = family->peak_rss_mib;
    /* Children may run on cores that it may not. */
    if (!(process->cpu_pct > 110 * family->allowed_cores))
        process->allowed_cores = family->allowed_cores;
    double seconds = span_s(family->start_ns, family->end_ns);
    process->read_mib_s = process->write_mib_s = process->major_faults_s = 0;
    FW_EACH (member, family->members) {
        const struct fw_process_counters *first = &member->first, *last = &member->last;
        process->read_mib_s += (last->read_mib - first->read_mib) / seconds;
        process->write_mib_s += (last->written_mib - first->written_mib) / seconds;
        process->major_faults_s += (last->major_faults - first->major_faults) / seconds;
    }
    report_threads(family, state);
}
