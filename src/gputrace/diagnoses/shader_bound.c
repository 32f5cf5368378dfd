/* shader_bound.c: how full the shader cores are, and of what. */
#include "gputrace/diagnoses/diagnosis.h"

static const struct fw_gt_ranking stages = {
    "dominant_shader_stage",
    "dominant_stage_pct",
    "stage_ranking",
    "stage",
    "warps_active_pct",
    {{"ps", FW_GT_PS_WARPS}, {"vtg", FW_GT_VTG_WARPS}, {"cs", FW_GT_CS_WARPS}},
};

static void judge_stage(struct fw_gt_assessment *a, const struct fw_gt_input *stage)
{
    if (!stage || a->values.of[stage->counter] < 25)
        return;
    const char *message = stage->counter == FW_GT_PS_WARPS ? "Pixel shaders do most of the shading."
                          : stage->counter == FW_GT_CS_WARPS
                              ? "Compute shaders do most of the shading."
                              : "Vertex, tessellation and geometry shaders do most of the shading.";
    fw_gt_judge(a, fw_gt_words(a, "%s_dominant", stage->key), FW_GT_INFO, message, NULL,
                "They fill %.1f%% of the warp slots.", a->values.of[stage->counter]);
}

static void assess(struct fw_gt_assessment *a)
{
    const double *of = a->values.of;
    double sm = fw_gt_signal(a, "sm_throughput", of[FW_GT_SM]);
    double engine = fw_gt_signal(a, "gr_cycles_active", of[FW_GT_ENGINE_ACTIVE]);
    double sync = fw_gt_signal(a, "compute_sync", of[FW_GT_COMPUTE_SYNC]);
    double async = fw_gt_signal(a, "compute_async", of[FW_GT_COMPUTE_ASYNC]);
    double empty = fw_gt_signal(a, "warps_inactive_sm_active", of[FW_GT_EMPTY_WARPS]);
    const struct fw_gt_input *stage = fw_gt_signal_ranking(a, &stages);
    double dominance = fw_gt_signal(a, "compute_dominance", fw_gt_ratio(sync + async, engine));
    double efficiency = fw_gt_signal(a, "async_efficiency", fw_gt_ratio(async, sync + async));
    /* "Inactive" warps are empty slots, not waiting warps: they say nothing about stalls. */
    fw_gt_signal(a, "sm_stall_ratio", NAN);
    double active = of[FW_GT_PS_WARPS] + of[FW_GT_VTG_WARPS] + of[FW_GT_CS_WARPS];
    double occupancy = fw_gt_signal(a, "occupancy_pct", 100 * fw_gt_ratio(active, active + empty));

    if (isnan(sm))
        fw_gt_judge_missing(a, "The load on the shader cores", FW_GT_SM);
    else if (sm >= 40)
        fw_gt_judge_unit(a, sm >= 70 ? "sm_saturated" : "sm_pressure", fw_gt_high_if(sm >= 70),
                         FW_GT_SM);
    judge_stage(a, stage);
    if (dominance >= 0.3 && efficiency < 0.1)
        fw_gt_judge(a, "async_underused", FW_GT_MEDIUM,
                    "Compute work runs in line with the drawing, on the graphics queue.",
                    "Move dispatches that the next draws do not need to a compute queue, beside "
                    "passes that leave the shader cores free, such as shadow maps.",
                    "Compute is active for %.0f%% of the busy time, and %.0f%% of it is async.",
                    100 * fmin(dominance, 1), 100 * efficiency);
    if (occupancy < 50 && sm >= 30 && sm <= 60)
        fw_gt_judge(a, "low_occupancy", FW_GT_MEDIUM,
                    "The shader cores hold too few warps to hide latency.",
                    "Use fewer registers and less shared memory, or launch more threads at once.",
                    "%.1f%% of the busy cores' warp slots are filled, with sm at %.1f%%.",
                    occupancy, sm);
}

const struct fw_gt_diagnosis fw_gt_shader_bound = {
    .inputs = {{"sm_throughput", FW_GT_SM},
               {"gr_cycles_active", FW_GT_ENGINE_ACTIVE},
               {"compute_sync", FW_GT_COMPUTE_SYNC},
               {"compute_async", FW_GT_COMPUTE_ASYNC},
               {"ps_warps_active", FW_GT_PS_WARPS},
               {"vtg_warps_active", FW_GT_VTG_WARPS},
               {"cs_warps_active", FW_GT_CS_WARPS},
               {"warps_inactive_sm_active", FW_GT_EMPTY_WARPS}},
    .assess = assess,
};
