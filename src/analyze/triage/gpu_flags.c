/* Red flags of each GPU. A check that finds nothing returns a finding without a tag. */
#include "analyze/triage/steps.h"

enum {
    HOT_C = 85,
    TIGHT_PCT = 90,
    FULL_PCT = 95,
    FIRST_SAVING_PSTATE = 3, /* GeForce drivers hold P2 under CUDA by design. */
    SLOW_PCIE_GEN = 2,
    FEW_PCIE_LANES = 4,
};

static const struct fw_finding nothing = {0};

static const char *clock_words(struct fw_triage *triage, double clock_mhz, double top_mhz)
{
    if (isnan(clock_mhz))
        return "Its clock is unknown.";
    if (!(clock_mhz < top_mhz))
        return fw_triage_text(triage, "Its clock is %.0f MHz.", clock_mhz);
    return fw_triage_text(triage, "Its clock is %.0f of %.0f MHz.", clock_mhz, top_mhz);
}

static struct fw_finding throttled(struct fw_triage *triage, const struct fw_gpu_load *load)
{
    if (!load->throttle)
        return nothing;
    struct fw_finding finding = {"gpu-throttled", FW_SEVERITY_HIGH};
    double clock_mhz = load->busy[FW_GPU_CLOCK_MHZ];
    if (isnan(clock_mhz))
        clock_mhz = load->mean[FW_GPU_CLOCK_MHZ];
    finding.message = fw_triage_text(triage, "GPU %d is slowed by %s.", load->gpu->index,
                                     fw_throttle_words(&triage->arena, load->throttle));
    if (load->throttle & FW_THROTTLE_THERMAL) {
        finding.fix = "Improve the GPU's cooling: fans, dust, and the airflow through the case.";
    } else if (load->throttle & FW_THROTTLE_HARDWARE) {
        finding.fix = "Check the power supply and the GPU's power cables, then its cooling.";
    } else if ((clock_mhz = load->capped_clock_mhz) < load->top_clock_mhz / 2) {
        finding.severity = FW_SEVERITY_MEDIUM;
        finding.fix = "Raise the GPU's power limit (nvidia-smi -pl WATTS, as root); plug a laptop "
                      "in and choose its performance profile.";
    } else {
        finding.severity = FW_SEVERITY_INFO;
        finding.message = fw_triage_text(
            triage, "GPU %d runs at its power cap, as a healthy card does at full load.",
            load->gpu->index);
    }
    finding.evidence = clock_words(triage, clock_mhz, load->top_clock_mhz);
    return finding;
}

static struct fw_finding hot(struct fw_triage *triage, const struct fw_gpu_load *load)
{
    if (!(load->peak[FW_GPU_TEMP_C] > HOT_C))
        return nothing;
    return (struct fw_finding){
        "gpu-hot", FW_SEVERITY_MEDIUM,
        fw_triage_text(triage, "GPU %d reaches %.0f °C.", load->gpu->index,
                       load->peak[FW_GPU_TEMP_C]),
        fw_triage_text(triage, "Its mean is %.0f °C; most cards lower their clocks above %d °C.",
                       load->mean[FW_GPU_TEMP_C], HOT_C),
        "Improve the GPU's cooling: fans, dust, and the airflow through the case."};
}

static struct fw_finding power_state(struct fw_triage *triage, const struct fw_gpu_load *load)
{
    const char *evidence = clock_words(triage, load->busy[FW_GPU_CLOCK_MHZ], load->top_clock_mhz);
    if (load->gpu->clock_pinned)
        return (struct fw_finding){
            "power-state", FW_SEVERITY_MEDIUM,
            fw_triage_text(triage, "GPU %d is pinned to its lowest clock.", load->gpu->index),
            "Its power_dpm_force_performance_level is low.",
            "As root, write auto to "
            "/sys/class/drm/card*/device/power_dpm_force_performance_level."};
    if (!(load->saturated_pstate >= FIRST_SAVING_PSTATE))
        return nothing;
    return (struct fw_finding){
        "power-state", FW_SEVERITY_MEDIUM,
        fw_triage_text(triage, "GPU %d stays in the power-saving state P%.0f under full load.",
                       load->gpu->index, load->saturated_pstate),
        evidence,
        "Plug a laptop in, choose the driver's maximum-performance mode, and undo any clock lock "
        "(nvidia-smi -rgc, as root)."};
}

static const char *link_words(struct fw_triage *triage, double generation, double lanes)
{
    const char *width = isnan(lanes) ? "" : fw_triage_text(triage, " x%.0f", lanes);
    return isnan(generation) ? fw_triage_text(triage, "PCIe%s", width)
                             : fw_triage_text(triage, "PCIe Gen%.0f%s", generation, width);
}

static struct fw_finding slow_link(struct fw_triage *triage, const struct fw_gpu_load *load)
{
    double generation = load->busy[FW_GPU_PCIE_GEN], lanes = load->busy[FW_GPU_PCIE_LANES];
    double top_generation = load->gpu->limits.value[FW_GPU_MAX_PCIE_GEN];
    double top_lanes = load->gpu->limits.value[FW_GPU_MAX_PCIE_LANES];
    bool slow = generation <= SLOW_PCIE_GEN || lanes <= FEW_PCIE_LANES;
    /* A GPU that shares system RAM has no link to speak of, and reports Gen1 x1. */
    bool has_link =
        !load->gpu->shares_ram && !(isnan(load->vram_total_mib) && generation == 1 && lanes == 1);
    if (!has_link || !(slow || generation < top_generation))
        return nothing;
    return (struct fw_finding){
        "pcie-slow", slow ? FW_SEVERITY_MEDIUM : FW_SEVERITY_INFO,
        fw_triage_text(triage, "GPU %d runs at %s under load.", load->gpu->index,
                       link_words(triage, generation, lanes)),
        isnan(top_generation) && isnan(top_lanes)
            ? "That slows uploads and read-backs."
            : fw_triage_text(triage, "Its maximum here is %s.",
                             link_words(triage, top_generation, top_lanes)),
        "Put the card in a full x16 slot without a riser, and check the slot's speed in the "
        "firmware settings."};
}

static struct fw_finding vram_pressure(struct fw_triage *triage, const struct fw_gpu_load *load)
{
    if (!(load->vram_full_pct > TIGHT_PCT))
        return nothing;
    return (struct fw_finding){
        "vram-pressure", load->vram_full_pct > FULL_PCT ? FW_SEVERITY_HIGH : FW_SEVERITY_MEDIUM,
        fw_triage_text(triage, "The VRAM of GPU %d is %.0f%% full.", load->gpu->index,
                       load->vram_full_pct),
        fw_triage_text(triage, "%.0f of %.0f MiB are in use at the peak.",
                       load->peak[FW_GPU_VRAM_USED_MIB], load->vram_total_mib),
        "Free VRAM: close the GPU's other users, and lower texture sizes, the render resolution or "
        "the batch size."};
}

typedef struct fw_finding gpu_check(struct fw_triage *, const struct fw_gpu_load *);

/* One finding for each severity, about the judged GPU if it has one; the others are only named. */
static void check_all(struct fw_triage *triage, gpu_check *check)
{
    struct fw_finding found[FW_SEVERITY_HIGH + 1] = {0};
    const char *also[FW_SEVERITY_HIGH + 1] = {0};
    size_t first = (size_t)(triage->judged - triage->gpus.items);
    for (size_t i = 0; i < triage->gpus.count; i++) {
        const struct fw_gpu_load *load = &triage->gpus.items[i ? i - (i <= first) : first];
        struct fw_finding finding = check(triage, load);
        const char **others = &also[finding.severity];
        if (finding.tag && !found[finding.severity].tag)
            found[finding.severity] = finding;
        else if (finding.tag)
            *others = fw_triage_text(triage, "%s%s%d", *others ? *others : "", *others ? ", " : "",
                                     load->gpu->index);
    }
    for (size_t i = 0; i < FW_COUNT_OF(found); i++) {
        if (also[i])
            found[i].message =
                fw_triage_text(triage, "%s Likewise GPU %s.", found[i].message, also[i]);
        if (found[i].tag)
            FW_PUSH(triage->findings, found[i]);
    }
}

void fw_triage_gpu_flags(struct fw_triage *triage)
{
    static gpu_check *const checks[] = {throttled, hot, power_state, vram_pressure, slow_link};
    for (size_t i = 0; i < FW_COUNT_OF(checks) && triage->judged; i++)
        check_all(triage, checks[i]);
}
