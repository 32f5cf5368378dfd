/* The ordered rules that name the bottleneck. A comparison with NaN is false, so no rule holds on
 * a figure that is unknown. */
#include "analyze/triage/steps.h"

enum {
    SATURATED_PCT = 80,
    LIGHT_PCT = 40,
    ACTIVE_PCT = 10,
    RESTING_PCT = 5,
    SPIKY_SPREAD_PCT = 50,
    MOSTLY_THROTTLED_PCT = 50,
};

/* The share of the time that the thread ran or was ready to. */
static double demand_pct(const struct fw_thread_load *thread)
{
    return thread->cpu_pct + fmax(thread->queued_pct, 0);
}

static struct fw_cpu_use weigh_cpu(const struct fw_triage *triage)
{
    const struct fw_system_state *state = triage->state;
    double pct = state->process.cpu_pct;
    if (isnan(pct) && !isnan(state->host.busiest_core_pct))
        return (struct fw_cpu_use){.pct = state->host.cpu_pct * state->host.cores,
                                   .cores = state->host.cores,
                                   .of_machine = true,
                                   .fills_cores = state->host.cpu_pct > SATURATED_PCT,
                                   .saturated = state->host.busiest_core_pct > SATURATED_PCT};
    struct fw_cpu_use cpu = {
        .pct = pct, .cores = state->process.allowed_cores, .works = pct >= RESTING_PCT};
    /* Bursts, or the group's other processes, can use a quota up whatever the process's mean. */
    bool is_stopped = cpu.works && state->host.quota_throttled_pct > MOSTLY_THROTTLED_PCT;
    FW_EACH (thread, triage->threads) {
        if (!cpu.hottest || demand_pct(thread) > demand_pct(cpu.hottest))
            cpu.hottest = thread;
    }
    if (isnan(cpu.cores) && !state->live)
        cpu.cores = state->host.cores;
    cpu.by_quota =
        state->host.quota_cores > 0 && (is_stopped || !(cpu.cores <= state->host.quota_cores));
    if (cpu.by_quota)
        cpu.cores = state->host.quota_cores;
    cpu.fills_cores = pct > SATURATED_PCT * cpu.cores || (cpu.by_quota && is_stopped);
    cpu.fills_thread = cpu.hottest && demand_pct(cpu.hottest) > SATURATED_PCT;
    cpu.saturated = cpu.fills_cores || cpu.fills_thread || (!cpu.hottest && pct > SATURATED_PCT);
    return cpu;
}

static enum fw_bottleneck bottleneck_of(const struct fw_triage *triage)
{
    const struct fw_gpu_load *load = triage->judged;
    double sm = fw_triage_active(triage, FW_GPU_SM_PCT), cpu = triage->cpu.pct;
    if (load && ((sm >= FW_BUSY_SM_PCT && load->slowed_pct >= 50) || load->held_by_power ||
                 load->clock_stuck))
        return FW_BOTTLENECK_THROTTLED;
    if (load && load->sm_high - load->sm_low >= SPIKY_SPREAD_PCT && !isnan(load->vram_growth_mib_s))
        return FW_BOTTLENECK_LOADING;
    if (fw_triage_active(triage, FW_GPU_MEM_PCT) > SATURATED_PCT && sm >= ACTIVE_PCT)
        return FW_BOTTLENECK_VRAM_BANDWIDTH;
    if (load && load->fed_over_link)
        return FW_BOTTLENECK_PCIE;
    if (sm > SATURATED_PCT)
        return triage->cpu.saturated ? FW_BOTTLENECK_BALANCED : FW_BOTTLENECK_GPU_COMPUTE;
    if (fw_triage_active(triage, FW_GPU_ENCODER_PCT) > SATURATED_PCT ||
        fw_triage_active(triage, FW_GPU_DECODER_PCT) > SATURATED_PCT)
        return FW_BOTTLENECK_ENCODER;
    if (triage->cpu.saturated)
        return FW_BOTTLENECK_CPU;
    if (load && load->vram_full_pct > FW_FULL_VRAM_PCT)
        return FW_BOTTLENECK_VRAM_CAPACITY;
    if ((sm < LIGHT_PCT && !isnan(cpu)) || sm < RESTING_PCT || (isnan(sm) && cpu < RESTING_PCT))
        return FW_BOTTLENECK_IDLE;
    return FW_BOTTLENECK_UNKNOWN;
}

void fw_triage_verdict(struct fw_triage *triage)
{
    triage->cpu = weigh_cpu(triage);
    triage->bottleneck = bottleneck_of(triage);
    if (triage->bottleneck == FW_BOTTLENECK_UNKNOWN &&
        !isnan(fw_triage_active(triage, FW_GPU_SM_PCT) + triage->cpu.pct))
        FW_ADD_NOTE(triage->notes, FW_NOTE_TAKING_TURNS, FW_SEVERITY_MEDIUM);
}
