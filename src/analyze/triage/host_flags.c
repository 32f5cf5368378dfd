/* Red flags of the machine and the process. */
#include "analyze/triage/steps.h"

enum {
    OFTEN_THROTTLED_PCT = 10,
    SWAPPING_MIB_S = 1,
    CONTENDED_PCT = 20,
    STALLED_PCT = 10,
    BLOCKED_PCT = 50,
};

static bool is(const char *text, const char *wanted)
{
    return text && strcmp(text, wanted) == 0;
}

static void check_governor(struct fw_triage *triage)
{
    const struct fw_host_state *host = &triage->state->host;
    bool saves_energy =
        is(host->energy_preference, "power") || is(host->energy_preference, "balance_power");
    if (!host->governor || is(host->governor, "performance"))
        return;
    /* These two drivers scale the clock themselves, whatever the governor is called. */
    bool pinned = is(host->governor, "powersave") && host->scaling_driver &&
                  !is(host->scaling_driver, "intel_pstate") &&
                  !is(host->scaling_driver, "amd-pstate-epp");
    struct fw_finding finding = {
        "cpu-governor", FW_SEVERITY_INFO,
        fw_triage_text(triage, "The CPU governor is %s, %s.", host->governor,
                       pinned ? "which holds the cores at their lowest clock"
                              : "which lets clocks fall between bursts of work"),
        fw_triage_text(triage, "The scaling driver is %s, and the energy preference is %s.",
                       host->scaling_driver ? host->scaling_driver : "unknown",
                       host->energy_preference ? host->energy_preference : "unknown"),
        "Set the CPU governor: sudo cpupower frequency-set -g performance"};
    if (pinned)
        finding.severity = FW_SEVERITY_HIGH;
    else if (saves_energy || triage->bottleneck == FW_BOTTLENECK_CPU)
        finding.severity = FW_SEVERITY_MEDIUM;
    FW_PUSH(triage->findings, finding);
}

static void check_quota(struct fw_triage *triage)
{
    const struct fw_host_state *host = &triage->state->host;
    bool bites = host->quota_cores > 0 && host->quota_throttled_pct > OFTEN_THROTTLED_PCT;
    if (!bites && !(host->quota_cores < host->cores))
        return;
    FW_PUSH(triage->findings,
            (struct fw_finding){
                "cpu-quota", bites ? FW_SEVERITY_MEDIUM : FW_SEVERITY_INFO,
                fw_triage_text(triage, "A CPU quota allows %g of the %.0f cores.",
                               host->quota_cores, host->cores),
                isnan(host->quota_throttled_pct)
                    ? "Whether it is ever reached was not measured."
                    : fw_triage_text(triage, "It stopped the program in %.0f%% of its periods.",
                                     host->quota_throttled_pct),
                bites ? "Raise the CPU quota (docker --cpus, or the pod's CPU limit), or start "
                        "fewer worker threads."
                      : NULL});
}

static void check_memory(struct fw_triage *triage)
{
    const struct fw_host_state *host = &triage->state->host;
    static const char fix[] = "Free or add RAM: close other programs, or load less at once.";
    if (host->swap_mib_s > SWAPPING_MIB_S)
        FW_PUSH(triage->findings,
                (struct fw_finding){"swapping", FW_SEVERITY_MEDIUM, "The machine is swapping.",
                                    fw_triage_text(triage, "%.1f MiB a second go to and from swap.",
                                                   host->swap_mib_s),
                                    fix});
    else if (host->swap_used_mib >= 1)
        FW_PUSH(triage->findings,
                (struct fw_finding){
                    "swapping", FW_SEVERITY_INFO,
                    fw_triage_text(triage,
                                   "%.0f MiB of swap is in use, which costs nothing while "
                                   "those pages stay cold.",
                                   host->swap_used_mib),
                    isnan(host->swap_mib_s) ? "Traffic to and from swap was not measured."
                                            : "There is next to no traffic to or from swap."});
    if (host->memory_pressure_pct > STALLED_PCT && !(host->swap_mib_s > SWAPPING_MIB_S))
        FW_PUSH(triage->findings,
                (struct fw_finding){
                    "memory-pressure", FW_SEVERITY_MEDIUM, "The machine is short of RAM.",
                    fw_triage_text(triage, "Some task waited for memory %.0f%% of the time.",
                                   host->memory_pressure_pct),
                    fix});
}

static void check_contention(struct fw_triage *triage)
{
    const struct fw_thread_load *worst = NULL;
    FW_EACH (thread, triage->threads) {
        if (thread->queued_pct > (worst ? worst->queued_pct : CONTENDED_PCT))
            worst = thread;
    }
    /* A quota makes threads queue too, and has its own finding. */
    if (!worst || triage->state->host.quota_throttled_pct > OFTEN_THROTTLED_PCT)
        return;
    FW_PUSH(triage->findings,
            (struct fw_finding){
                "cpu-contention", FW_SEVERITY_MEDIUM,
                "More threads want to run than there are cores for them.",
                fw_triage_text(triage,
                               "Thread %s was ready to run, with no free core, %.0f%% of "
                               "the time.",
                               worst->name ? worst->name : "without a name", worst->queued_pct),
                "Stop other busy programs, start fewer worker threads, or allow more cores."});
}

static void check_process(struct fw_triage *triage)
{
    const struct fw_process_state *process = &triage->state->process;
    if (process->disk_wait_pct >= BLOCKED_PCT)
        FW_PUSH(triage->findings,
                (struct fw_finding){
                    "io-wait", FW_SEVERITY_MEDIUM,
                    "The process often waits for a disk or a device.",
                    fw_triage_text(triage, "A thread was blocked in %.0f%% of the samples.",
                                   process->disk_wait_pct),
                    "Keep assets and output on a local SSD, and do the I/O on another thread."});
    /* No thread is saturated, so the rules see room, but together they never pass one core. */
    if (process->cpu_pct >= 85 && process->cpu_pct <= 115 && triage->threads.count > 1 &&
        triage->threads.items[1].cpu_pct >= 15 &&
        (triage->bottleneck == FW_BOTTLENECK_IDLE || triage->bottleneck == FW_BOTTLENECK_UNKNOWN))
        FW_PUSH(
            triage->findings,
            (struct fw_finding){
                "one-core", FW_SEVERITY_INFO,
                "Several threads add up to about one core, as they do when they take turns on "
                "one lock, such as Python's.",
                fw_triage_text(triage,
                               "The process uses %.0f%% of a core, and its busiest "
                               "thread %.0f%%.",
                               process->cpu_pct, triage->threads.items[0].cpu_pct),
                "If so, shorten the work under that lock, or use processes instead of threads."});
}

void fw_triage_host_flags(struct fw_triage *triage)
{
    check_governor(triage);
    check_quota(triage);
    check_memory(triage);
    check_contention(triage);
    check_process(triage);
}
