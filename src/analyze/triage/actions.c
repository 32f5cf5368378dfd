/* Ranks what to do, and picks the tool for the next step. */
#include "analyze/triage/steps.h"

enum {
    MOST_ACTIONS = 6
};

/* For any program, and for Isaac where the advice differs. */
static const struct {
    const char *general, *isaac;
} remedies[] = {
    [FW_BOTTLENECK_LOADING] =
        {"Measure again once loading is over. If VRAM still grows, look for resources that are "
         "made each frame and never freed."},
    [FW_BOTTLENECK_VRAM_BANDWIDTH] =
        {"Move fewer bytes: compressed textures with mipmaps, smaller render targets and data "
         "types, fused kernels.",
         "Move fewer bytes: smaller textures, fewer and simpler materials, smaller render "
         "products."},
    [FW_BOTTLENECK_BALANCED] =
        {"Both sides are well used. Check whether the busy thread works or only spins, then tune "
         "the costliest parts of each."},
    [FW_BOTTLENECK_GPU_COMPUTE] =
        {"Give the GPU less to do: find its costliest pass or kernel, or lower the resolution and "
         "quality settings.",
         "Give the GPU less to do: run headless, lower the RTX quality and camera resolution, and "
         "simplify collision shapes."},
    [FW_BOTTLENECK_ENCODER] =
        {"Lighten the video work: a faster preset, a lower resolution or frame rate, or fewer "
         "streams."},
    [FW_BOTTLENECK_CPU] =
        {"Find what the busiest thread does, then cut that work or spread it over more threads.",
         "Cut the main thread's work: use Fabric instead of reading USD, batch Python loops over "
         "prims, and turn off debug drawing."},
    [FW_BOTTLENECK_IDLE] =
        {"Find what the program waits for: a frame rate limit, vsync, a sleep, I/O or a lock."},
};

static void add(struct fw_triage *triage, const char *action)
{
    FW_EACH (earlier, triage->actions) {
        if (action && strcmp(*earlier, action) == 0)
            return;
    }
    if (action && triage->actions.count < MOST_ACTIONS)
        FW_PUSH(triage->actions, action);
}

/* With a tag of NULL, any will do. */
static void add_fixes(struct fw_triage *triage, enum fw_severity severity, const char *tag)
{
    FW_EACH (finding, triage->findings) {
        if (finding->severity == severity && (!tag || strcmp(finding->tag, tag) == 0))
            add(triage, finding->fix);
    }
}

static bool is_headless(const struct fw_system_state *state)
{
    const struct fw_process_state *process = &state->process;
    bool by_python = !process->arguments.count;
    FW_EACH (argument, process->arguments) {
        if (strcmp(*argument, "--headless") == 0 || strcmp(*argument, "--no-window") == 0)
            return true;
        by_python |= argument == process->arguments.items && strstr(*argument, "python");
    }
    /* A script may turn the window off in its own code; a trace works either way. */
    if (process->isaac)
        return by_python;
    bool graphics = false, compute = false;
    FW_EACH (client, state->clients) {
        bool counts = client->ours || !process->pid;
        graphics |= counts && client->graphics;
        compute |= counts && client->compute;
    }
    return compute && !graphics;
}

static enum fw_triage_next next_step(const struct fw_triage *triage)
{
    const struct fw_system_state *state = triage->state;
    bool lacks_cpu = isnan(state->process.cpu_pct);
    bool lacks_gpu = !state->live && isnan(fw_triage_active(triage, FW_GPU_SM_PCT));
    switch (triage->bottleneck) {
    case FW_BOTTLENECK_THROTTLED:
    case FW_BOTTLENECK_ENCODER:
    case FW_BOTTLENECK_VRAM_CAPACITY:
        return FW_NEXT_NOTHING;
    case FW_BOTTLENECK_UNKNOWN:
    case FW_BOTTLENECK_IDLE:
        if (lacks_cpu || lacks_gpu)
            return FW_NEXT_COLLECT;
        break;
    default:
        break;
    }
    return is_headless(state) ? FW_NEXT_TRACE : FW_NEXT_RECORD;
}

void fw_triage_actions(struct fw_triage *triage)
{
    const char *general = remedies[triage->bottleneck].general;
    const char *isaac = remedies[triage->bottleneck].isaac;
    /* While others load the GPU, no other figure of it means much. */
    add_fixes(triage, FW_SEVERITY_HIGH, "gpu-shared");
    if (triage->bottleneck == FW_BOTTLENECK_THROTTLED)
        add_fixes(triage, FW_SEVERITY_MEDIUM, "gpu-throttled");
    add_fixes(triage, FW_SEVERITY_HIGH, NULL);
    add_fixes(triage, FW_SEVERITY_MEDIUM, "cpu-quota");
    add(triage, triage->state->process.isaac && isaac ? isaac : general);
    add_fixes(triage, FW_SEVERITY_MEDIUM, NULL);
    add_fixes(triage, FW_SEVERITY_INFO, "physics-or-rendering");
    triage->next = next_step(triage);
}
