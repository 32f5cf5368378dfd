/* gpu_load.h: one GPU's samples, summed up. Unknown figures are NaN. */
#ifndef FW_ANALYZE_TRIAGE_GPU_LOAD_H
#define FW_ANALYZE_TRIAGE_GPU_LOAD_H

#include "model/system_state.h"

enum {
    FW_FIRST_SAVING_PSTATE = 3, /* GeForce drivers hold P2 under CUDA by design. */
    FW_BUSY_SM_PCT = 50,
    FW_TIGHT_VRAM_PCT = 90,
    FW_FULL_VRAM_PCT = 95,
};

struct fw_gpu_load {
    const struct fw_gpu_state *gpu;
    size_t samples;
    /* Over all samples. */
    double mean[FW_GPU_FIRST_LIMIT], peak[FW_GPU_FIRST_LIMIT];
    /* Means without the idle start and end of a log. The rules use these. */
    double active[FW_GPU_FIRST_LIMIT];
    /* Only of clocks, state and link, which rest with the GPU: medians over the busy samples. */
    double busy[FW_GPU_FIRST_LIMIT];
    double vram_total_mib;
    double vram_full_pct;       /* At the peak. NaN where VRAM is a carve-out of system RAM. */
    double top_clock_mhz;       /* The card's maximum, else the highest seen. */
    double saturated_pstate;    /* The median over the samples with sm above 80. */
    double sm_low, sm_high;     /* The 10th and 90th percentiles; NaN under ten samples. */
    double vram_growth_mib_s;   /* NaN unless VRAM keeps growing. */
    double slowed_pct;          /* Of the busy samples: those that throttling really slowed. */
    double capped_clock_mhz;    /* The median over the busy samples at the power cap. */
    double saturated_clock_mhz; /* The median over the samples with sm above 80. */
    double link_mb_s;           /* Under load, in the busier direction. */
    unsigned throttle;          /* enum fw_throttle: the reasons seen often enough to matter. */
    bool throttle_known;
    bool held_by_power; /* At its power limit, and in a saving state or at half its clock. */
    bool clock_stuck;   /* Saturated at a fraction of its clock, and no reason is given. */
    bool fed_over_link; /* Its data comes over PCIe, while VRAM is nearly idle. */
    bool from_clients;  /* Its load is the sum of its processes'. */
};

struct fw_gpu_load fw_gpu_load(const struct fw_system_state *state, const struct fw_gpu_state *gpu);

#endif
