/* Red flags of each GPU. A check that finds nothing returns FW_NOTE_NONE. */
#include "analyze/triage/steps.h"

enum {
    HOT_C = 85,
    SLOW_PCIE_GEN = 2,
    FEW_PCIE_LANES = 4,
};

static const struct fw_note nothing = {0};

/* In each of these notes the first figure is the GPU's index, which check_all fills in. */
static struct fw_note with_clock(enum fw_note_kind kind, enum fw_severity severity,
                                 const struct fw_gpu_load *load, double clock_mhz, double reason)
{
    double top_mhz = clock_mhz < load->top_clock_mhz ? load->top_clock_mhz : NAN;
    return (struct fw_note){kind, severity, {0, clock_mhz, top_mhz, reason}};
}

static struct fw_note throttled(const struct fw_gpu_load *load)
{
    double clock_mhz = load->busy[FW_GPU_CLOCK_MHZ], capped_mhz = load->capped_clock_mhz;
    if (isnan(clock_mhz))
        clock_mhz = load->mean[FW_GPU_CLOCK_MHZ];
    unsigned reasons = load->throttle;
    if (reasons & FW_THROTTLE_THERMAL)
        return with_clock(FW_NOTE_SLOWED_BY_HEAT, FW_SEVERITY_HIGH, load, clock_mhz, reasons);
    if (reasons & FW_THROTTLE_HARDWARE)
        return with_clock(FW_NOTE_SLOWED_BY_HARDWARE, FW_SEVERITY_HIGH, load, clock_mhz, reasons);
    if (load->held_by_power)
        return (struct fw_note){
            FW_NOTE_HELD_BY_POWER,
            FW_SEVERITY_MEDIUM,
            {0, load->active[FW_GPU_POWER_W], load->gpu->limits.value[FW_GPU_POWER_LIMIT_W]}};
    if (load->clock_stuck)
        return with_clock(FW_NOTE_CLOCK_STUCK, FW_SEVERITY_HIGH, load, load->saturated_clock_mhz,
                          0);
    if (!reasons)
        return nothing;
    bool slowed = capped_mhz < load->top_clock_mhz / 2;
    return with_clock(slowed ? FW_NOTE_SLOWED_BY_POWER_CAP : FW_NOTE_AT_POWER_CAP,
                      fw_medium_if(slowed), load, capped_mhz, reasons);
}

static struct fw_note hot(const struct fw_gpu_load *load)
{
    if (!(load->peak[FW_GPU_TEMP_C] > HOT_C))
        return nothing;
    return (struct fw_note){FW_NOTE_GPU_HOT,
                            FW_SEVERITY_MEDIUM,
                            {0, load->peak[FW_GPU_TEMP_C], load->mean[FW_GPU_TEMP_C], HOT_C}};
}

static struct fw_note power_state(const struct fw_gpu_load *load)
{
    if (load->gpu->clock_pinned)
        return (struct fw_note){FW_NOTE_CLOCK_PINNED, FW_SEVERITY_MEDIUM};
    if (!(load->saturated_pstate >= FW_FIRST_SAVING_PSTATE))
        return nothing;
    return with_clock(FW_NOTE_SAVING_POWER, FW_SEVERITY_MEDIUM, load, load->busy[FW_GPU_CLOCK_MHZ],
                      load->saturated_pstate);
}

static struct fw_note slow_link(const struct fw_gpu_load *load)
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
    return (struct fw_note){
        FW_NOTE_SLOW_LINK, fw_medium_if(slow), {0, generation, lanes, top_generation, top_lanes}};
}

static struct fw_note link_traffic(const struct fw_gpu_load *load)
{
    if (!load->fed_over_link)
        return nothing;
    return (struct fw_note){FW_NOTE_FED_OVER_LINK,
                            FW_SEVERITY_HIGH,
                            {0, load->link_mb_s / 1000, load->active[FW_GPU_MEM_PCT]}};
}

static struct fw_note vram_pressure(const struct fw_gpu_load *load)
{
    double full_pct = load->vram_full_pct, used_mib = load->peak[FW_GPU_VRAM_USED_MIB];
    if (!(full_pct > FW_TIGHT_VRAM_PCT))
        return nothing;
    return (struct fw_note){FW_NOTE_VRAM_TIGHT,
                            fw_high_if(full_pct > FW_FULL_VRAM_PCT),
                            {0, full_pct, used_mib, load->vram_total_mib}};
}

typedef struct fw_note gpu_check(const struct fw_gpu_load *);

/* One note for each severity, about the judged GPU if it has one; the others are its parts. */
static void check_all(struct fw_triage *triage, gpu_check *check)
{
    size_t first = (size_t)(triage->judged - triage->gpus.items);
    for (enum fw_severity severity = 0; severity <= FW_SEVERITY_HIGH; severity++) {
        struct fw_note found = nothing;
        struct fw_note *others = fw_arena_alloc(&triage->arena, triage->gpus.count, sizeof *others);
        for (size_t i = 0; i < triage->gpus.count; i++) {
            const struct fw_gpu_load *load = &triage->gpus.items[i ? i - (i <= first) : first];
            struct fw_note note = check(load);
            if (!note.kind || note.severity != severity)
                continue;
            note.figures[0] = load->gpu->index;
            if (found.kind)
                others[found.part_count++] =
                    (struct fw_note){FW_NOTE_GPU_INDEX, .figures = {load->gpu->index}};
            else
                found = note;
        }
        found.parts = others;
        if (found.kind)
            FW_PUSH(triage->notes, found);
    }
}

void fw_triage_gpu_flags(struct fw_triage *triage)
{
    static gpu_check *const checks[] = {throttled,    hot,           power_state,
                                        link_traffic, vram_pressure, slow_link};
    for (size_t i = 0; i < FW_COUNT_OF(checks) && triage->judged; i++)
        check_all(triage, checks[i]);
}
