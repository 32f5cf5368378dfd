#include "knowledge/isaac.h"

#include "knowledge/zones.h"

/* The first rule that matches wins. A list ends with FW_GROUP_NONE. */
struct rule {
    enum fw_zone_group group;
    const char *zones;
};

static const struct rule kit_rules[] = {
    {FW_GROUP_WAITING, "Present Frame|PresentFrame|*waitIdle|*waitUntilDone|Lock USD"},
    {FW_GROUP_PYTHON, "*(Python)"},
    {FW_GROUP_LOADING, "UsdFileOp*"},
    {FW_GROUP_PHYSICS, "PhysX*|Sim.fetchResults|SolveIslandTask"},
    {FW_GROUP_RENDERING, "UsdContext hydraRender|UsdContext::Impl::render|Poll HydraEngines sync|"
                         "hydraRenderingThread|Hydra render views*|RtxHydraEngine::*|"
                         "RenderGraph::*|SceneRenderer*"},
    {FW_GROUP_USD, "Fabric::*|GeoTreeNode::*"},
    {FW_GROUP_GRAPH, "OmniGraph::*|ComputeGraph::*|ComputeGraphImpl::*"},
    {FW_GROUP_NODES, "[IsaacSim] *"},
    {FW_GROUP_NONE},
};

/* Tracers write module.Class.method, Class.method or module.method. The single words are for ranges
 * that users add themselves. */
static const struct rule lab_rules[] = {
    {FW_GROUP_LOADING, "*Env.__init__|*Env._init_sim|*SimulationContext.__init__|*Runner.__init__|"
                       "*InteractiveScene.__init__|*import_module|*_find_and_load"},
    {FW_GROUP_RESETS, "*_reset_idx|*_reset_envs_from_buffer|*Env.reset|*Manager.reset|"
                      "*InteractiveScene.reset|env.reset|reset|resets|reset_*"},
    {FW_GROUP_RENDERING, "*SimulationContext.render|*simulation_context.render|*Env.render|"
                         "*SimulationContext.update_visualizers|*RenderContext.*|*Renderer.*|"
                         "*Camera.*|isaaclab*.renderers.*|isaaclab.sensors.camera.*|sim.render|"
                         "render|rendering"},
    {FW_GROUP_PHYSICS,
     "*SimulationContext.step|*SimulationContext.forward|*simulation_context.step|"
     "*.write_data_to_sim|*InteractiveScene.update|*Articulation.update|"
     "*interactive_scene.update|isaaclab*.physics.*|sim.step|physics|physics_*|"
     "libmujoco.so*|pybullet.*|libomni.physx*|libPhysX*"},
    {FW_GROUP_OBSERVATIONS, "*ObservationManager.*|*observation_manager.*|*_get_observations|"
                            "*SensorBase.*|isaaclab.sensors.*|observation|*observations"},
    {FW_GROUP_ACTIONS, "*ActionManager.*|*action_manager.*|*_pre_physics_step|*_apply_action"},
    {FW_GROUP_REWARDS, "*RewardManager.*|*reward_manager.*|*TerminationManager.*|*_get_rewards|"
                       "*termination_manager.*|*_get_dones|reward|rewards"},
    {FW_GROUP_LEARNING, "*PPO.*|*Runner.learn|rsl_rl.*|skrl.agents.*|skrl.trainers.*|"
                        "rl_games.algos_torch.*|rl_games.common.a2c_common.*|stable_baselines3.*|"
                        "torch.autograd.backward|Optimizer.step#*|learn|learning"},
    {FW_GROUP_NONE},
};

static const struct {
    const char *name, *kit_fix, *lab_fix;
} groups[FW_GROUP_COUNT] = {
    [FW_GROUP_PHYSICS] = {"physics",
                          "Take fewer physics steps a frame, lower the solver's iteration counts, "
                          "or give bodies simpler colliders.",
                          "Lengthen the physics step and lower `decimation` to match, lower the "
                          "solver's iteration counts, or give bodies simpler colliders."},
    [FW_GROUP_RENDERING] = {"rendering",
                            "Render fewer or smaller viewports and cameras, or run headless.",
                            "Lower the cameras' resolution, render less often (`render_interval`), "
                            "or drop the data types that the policy does not read."},
    [FW_GROUP_USD] = {"USD and Fabric",
                      "Change fewer prims a frame, and read poses from Fabric or the tensor API."},
    [FW_GROUP_PYTHON] = {"Python", "Batch the per-frame callbacks, or run them less often. Python "
                                   "profiling itself slows them: compare with it off."},
    [FW_GROUP_GRAPH] = {"OmniGraph", "Evaluate graphs on demand instead of every frame."},
    [FW_GROUP_NODES] = {"Isaac Sim nodes"},
    [FW_GROUP_OBSERVATIONS] = {"observations", NULL,
                               "Compute each term for all environments in one tensor operation, "
                               "and update sensors no more often than the policy reads them."},
    [FW_GROUP_ACTIONS] = {"actions"},
    [FW_GROUP_REWARDS] = {"rewards"},
    [FW_GROUP_RESETS] = {"resets", NULL,
                         "Keep reset events to tensor writes: no loops over environments, and no "
                         "changes to USD."},
    [FW_GROUP_LEARNING] = {"learning", NULL,
                           "Use fewer epochs or mini-batches an iteration, or a smaller network."},
    [FW_GROUP_WAITING] = {"waiting"},
    [FW_GROUP_LOADING] = {"loading"},
    [FW_GROUP_OTHER] = {"other"},
};

const struct fw_kit_symptom fw_kit_symptoms[FW_KIT_SYMPTOM_COUNT] = {
    {"Present Frame|PresentFrame",
     "The GPU is behind, or the display is slow: vsync, or a virtual one such as VNC.",
     "Lighten the rendering, or run headless."},
    {"*waitIdle", "The main thread waits for the GPU in every frame.",
     "Pass --/app/hydraEngine/waitIdle=false, unless results are read in the same frame."},
    {"*resolveSamplerFeedback*", "Texture streaming waits once for each render product.",
     "Pass --/rtx-transient/resourcemanager/enableTextureStreaming=false, which costs VRAM."},
    {"GizmoController update*", "The viewport's gizmos are slow to update.",
     "Pass --/persistent/app/viewport/gizmo/enabled=false."},
    {"*rtUpdatePipeline*", "A shader pipeline is being rebuilt.",
     "Measure a second run, with warm shader caches."},
    {"Lock USD", "One thread waits while another writes to USD.",
     "Pass --/app/useFabricSceneDelegate=true, or --/physics/updateToUsd=false if nothing reads "
     "poses from USD."},
    {"*ScopedGzJsonFile*", "The profiler is writing its own file.",
     "Discount this time: it is absent without the profiler."},
};

static enum fw_zone_group group_by(const struct rule *rule, const char *name)
{
    while (rule->group != FW_GROUP_NONE && !fw_zone_matches(rule->zones, name))
        rule++;
    return rule->group;
}

bool fw_is_kit_zone(const char *name)
{
    return fw_zone_matches("App Update|App Main loop|UsdContext*|RtxHydraEngine::*", name);
}

enum fw_zone_group fw_kit_group_of(const char *name)
{
    return group_by(kit_rules, name);
}

enum fw_zone_group fw_lab_group_of(const char *name)
{
    /* A step lies inside the learning loop, and is no part of learning. */
    if (fw_loop_zone_of(name) == FW_LOOP_ENVIRONMENT_STEP)
        return FW_GROUP_OTHER;
    enum fw_zone_group group = group_by(lab_rules, name);
    if (group != FW_GROUP_NONE)
        return group;
    group = fw_kit_group_of(name);
    return group == FW_GROUP_PYTHON ? FW_GROUP_NONE : group;
}

const char *fw_group_name(enum fw_zone_group group)
{
    return groups[group].name;
}

const char *fw_group_fix(enum fw_zone_group group, bool in_lab)
{
    return in_lab ? groups[group].lab_fix : groups[group].kit_fix;
}

const struct fw_kit_symptom *fw_kit_symptom_of(const char *name)
{
    for (size_t i = 0; i < FW_KIT_SYMPTOM_COUNT; i++)
        if (fw_zone_matches(fw_kit_symptoms[i].zones, name))
            return &fw_kit_symptoms[i];
    return NULL;
}

const char *fw_isaac_zone_fix(const char *name)
{
    const struct fw_kit_symptom *symptom = fw_kit_symptom_of(name);
    if (symptom)
        return symptom->fix;
    if (fw_kit_group_of(name) == FW_GROUP_LOADING)
        return "This is loading, which the steady figures leave out. Open stages before the part "
               "that must run smoothly.";
    if (fw_zone_matches("*PPO.update|*Runner.learn|*torch.autograd.backward", name))
        return "None needed: learning runs once an iteration. Judge it by its share of a steady "
               "step.";
    return fw_zone_matches("*Env._reset_idx", name) ? groups[FW_GROUP_RESETS].lab_fix : NULL;
}
