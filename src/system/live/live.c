#include "system/live/live.h"

#include <math.h>

#include "support/base/units.h"
#include "support/os/clock.h"
#include "support/os/interrupt.h"
#include "system/live/family.h"
#include "system/live/gpus.h"
#include "system/live/machine.h"
#include "system/live/target.h"

/* Drivers refresh their figures every 1/6 to 1 s; the rules want ten samples or more. */
static const int64_t shortest_interval_ns = 200 * FW_NS_PER_MS;
static const int64_t longest_interval_ns = FW_NS_PER_S;
static const int64_t heed_interrupt_ns = 100 * FW_NS_PER_MS;
enum {
    WANTED_SAMPLES = 15
};

struct session {
    struct fw_system_state *state;
    struct fw_gpus gpus;
    struct fw_family *family; /* NULL without a process. */
    int64_t origin_ns;
};

static double seconds_since(int64_t start_ns)
{
    return (double)(fw_clock_ns() - start_ns) / 1e9;
}

static void sleep_until(int64_t due_ns)
{
    for (int64_t left_ns; !fw_interrupted() && (left_ns = due_ns - fw_clock_ns()) > 0;)
        fw_sleep_ns(fw_min_i64(left_ns, heed_interrupt_ns));
}

static void sample_gpus(struct session *session)
{
    fw_gpus_sample(&session->gpus, seconds_since(session->origin_ns),
                   FW_READ_CLIENTS | FW_READ_STALLING);
}

static double latest_sm_pct(const struct fw_system_state *state)
{
    double most = NAN;
    FW_EACH (gpu, state->gpus) {
        if (gpu->samples.count)
            most = fmax(most, gpu->samples.items[gpu->samples.count - 1].value[FW_GPU_SM_PCT]);
    }
    return most;
}

static void report_machine(struct fw_host_state *host, const struct fw_machine_counters *before,
                           const struct fw_machine_counters *after, double seconds)
{
    host->cpu_pct = fw_machine_cpu_pct(before, after);
    host->swap_mib_s = (after->swapped_mib - before->swapped_mib) / seconds;
    host->quota_throttled_pct = 100 * (after->throttled_periods - before->throttled_periods) /
                                (after->quota_periods - before->quota_periods);
    host->cpu_pressure_pct = 100 * (after->cpu_stalled_s - before->cpu_stalled_s) / seconds;
    host->memory_pressure_pct =
        100 * (after->memory_stalled_s - before->memory_stalled_s) / seconds;
    host->io_pressure_pct = 100 * (after->io_stalled_s - before->io_stalled_s) / seconds;
}

static void take_series(struct session *session, double seconds, const char *quota,
                        void (*progress)(const struct fw_live_progress *))
{
    struct fw_system_state *state = session->state;
    struct fw_machine_counters before = fw_machine_count(quota);
    int64_t start_ns = fw_clock_ns(), length_ns = (int64_t)(seconds * 1e9);
    int64_t interval_ns = fw_max_i64(shortest_interval_ns,
                                     fw_min_i64(length_ns / WANTED_SAMPLES, longest_interval_ns));
    fw_gpus_begin_series(&session->gpus);
    for (bool is_last = false; !is_last;) {
        /* After a suspension, the samples that were missed are not made up for. */
        int64_t step = (fw_clock_ns() - start_ns) / interval_ns + 1;
        int64_t due_ns = step * interval_ns;
        is_last = due_ns + interval_ns / 2 > length_ns;
        sleep_until(start_ns + (is_last ? length_ns : due_ns));
        state->interrupted = fw_interrupted();
        is_last |= state->interrupted;
        if (session->family && !fw_family_read(session->family, is_last))
            break;
        sample_gpus(session);
        progress(&(struct fw_live_progress){
            state->process.name, seconds_since(start_ns), seconds, latest_sm_pct(state),
            session->family ? fw_family_cpu_pct(session->family) : NAN});
    }
    struct fw_machine_counters after = fw_machine_count(quota);
    state->seconds = seconds_since(start_ns);
    report_machine(&state->host, &before, &after, state->seconds);
}

static void identify_clients(struct session *session, const struct fw_process_list *at_start)
{
    struct fw_system_state *state = session->state;
    struct fw_process_list at_end = {0};
    FW_EACH (client, state->clients) {
        const struct fw_process_entry *process = fw_process_find(at_start, client->pid);
        if (!process && !at_end.processes.count)
            fw_process_list_take(&at_end);
        if (!process)
            process = fw_process_find(&at_end, client->pid);
        if (process)
            client->name = fw_system_text(state, process->name);
        client->ours = session->family && fw_family_has(session->family, client->pid);
        client->unseen = !process && !client->ours;
    }
    fw_process_list_release(&at_end);
}

/* Some drivers give a client's load only as the change between two looks. */
static bool needs_second_look(const struct fw_system_state *state)
{
    FW_EACH (client, state->clients) {
        if (client->load_samples)
            return false;
    }
    return state->clients.count > 0;
}

bool fw_live_read(struct fw_system_state *state, const struct fw_process_choice *choice,
                  double seconds, void (*progress)(const struct fw_live_progress *),
                  struct fw_error *err)
{
    state->live = true;
    struct session session = {state, fw_gpus_open(state, true), .origin_ns = fw_clock_ns()};
    sample_gpus(&session);
    if (!choice->pid && seconds > 0 && needs_second_look(state)) {
        sleep_until(fw_clock_ns() + shortest_interval_ns);
        sample_gpus(&session);
    }
    struct fw_process_list list;
    fw_process_list_take(&list);
    bool ok = fw_target_find(state, &list, choice, err);
    if (ok) {
        int64_t pid = state->process.pid;
        const char *quota = fw_machine_describe(state, pid ? pid : fw_own_pid());
        session.family = pid ? fw_family_open(pid) : NULL;
        if (seconds > 0)
            take_series(&session, seconds, quota, progress);
        if (session.family)
            fw_family_report(session.family, state);
        identify_clients(&session, &list);
    }
    fw_gpus_close(&session.gpus);
    fw_family_close(session.family);
    fw_process_list_release(&list);
    return ok;
}
