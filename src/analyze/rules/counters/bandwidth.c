/* bandwidth.c: memory against compute. */
#include "analyze/rules/counters/diagnosis.h"

static const struct fw_gt_ranking tiers = {
    "dominant_tier",
    "dominant_tier_pct",
    "tier_ranking",
    "tier",
    "pct",
    {{"dram_pct", FW_GT_DRAM},
     {"l2_pct", FW_GT_L2},
     {"l1tex_pct", FW_GT_L1TEX},
     {"pcie_pct", FW_GT_PCIE}},
};

static void judge_tier(struct fw_gt_assessment *a, enum fw_gt_counter tier)
{
    double pct = a->values.of[tier];
    if (tier == FW_GT_PCIE && pct >= 30)
        fw_gt_judge_unit(a, pct >= 50 ? FW_NOTE_UNIT_NEAR_LIMIT : FW_NOTE_UNIT_PRESSURE, tier);
    else if (pct >= FW_GT_PRESSURE_PCT)
        fw_gt_judge_unit(
            a, pct >= FW_GT_SATURATED_PCT ? FW_NOTE_UNIT_SATURATED : FW_NOTE_UNIT_PRESSURE, tier);
}

static void assess(struct fw_gt_assessment *a)
{
    const struct fw_gt_input *leader = fw_gt_signal_ranking(a, &tiers);
    double sm = fw_gt_signal(a, "sm_pct", a->values.of[FW_GT_SM]);
    double memory = leader ? a->values.of[leader->counter] : NAN;
    double lead = fw_gt_signal(a, "memory_vs_compute", memory - sm);
    for (const struct fw_gt_input *tier = tiers.contenders; tier->key; tier++)
        judge_tier(a, tier->counter);

    const char *name = leader ? fw_gt_unit_key(leader->counter) : NULL;
    if (isnan(lead))
        fw_gt_judge_missing(a, FW_NOTE_ON_BALANCE, leader ? FW_GT_SM : FW_GT_DRAM);
    else if (lead > FW_GT_LEAD_PCT)
        FW_ADD_NOTE(a->notes, FW_NOTE_MEMORY_BOUND, FW_SEVERITY_INFO, {memory, sm}, {name});
    else if (lead < -FW_GT_LEAD_PCT)
        FW_ADD_NOTE(a->notes, FW_NOTE_COMPUTE_BOUND, FW_SEVERITY_INFO, {memory, sm}, {name});
    else
        FW_ADD_NOTE(a->notes, FW_NOTE_BALANCED, FW_SEVERITY_INFO, {memory, sm}, {name});
}

const struct fw_gt_diagnosis fw_gt_bandwidth = {
    .inputs = {{"dram_pct", FW_GT_DRAM},
               {"l2_pct", FW_GT_L2},
               {"l1tex_pct", FW_GT_L1TEX},
               {"pcie_pct", FW_GT_PCIE},
               {"sm_pct", FW_GT_SM}},
    .assess = assess,
};
