/* Kit settings that cost speed. One that is absent is unknown, since files inherit from others. */
#include <ctype.h>

#include "analyze/triage/steps.h"

enum {
    ON_GPU = 1 << FW_BOTTLENECK_GPU_COMPUTE | 1 << FW_BOTTLENECK_VRAM_BANDWIDTH |
             1 << FW_BOTTLENECK_THROTTLED | 1 << FW_BOTTLENECK_BALANCED,
    ON_CPU = 1 << FW_BOTTLENECK_CPU | 1 << FW_BOTTLENECK_BALANCED,
    ON_IDLE = 1 << FW_BOTTLENECK_IDLE,
    ON_ANY = (1 << (FW_BOTTLENECK_IDLE + 1)) - 1,
};

static const char effect_cost[] = "The effect costs GPU time; how much depends on the scene.";
static const char gizmo_cost[] = "Gizmos cost CPU time in scenes with many objects.";

static const struct advice {
    const char *path, *better;
    unsigned bears_on;
    const char *why;
    enum {
        ALWAYS,
        WITH_FREE_VRAM,
        IF_CPU_BOUND
    } applies;
} table[] = {
    {"/app/runLoops/main/rateLimitEnabled", "false", ON_IDLE,
     "The main loop sleeps to hold its rate limit, 60 a second unless set."},
    {"/app/hydraEngine/waitIdle", "false", ON_CPU | ON_IDLE,
     "The CPU waits for the GPU each frame instead of overlapping with it. Keep it if sensors are "
     "read in the same frame."},
    {"/rtx/post/dlss/execMode", "0", ON_GPU,
     "0 is DLSS's performance mode, which renders the fewest pixels; 1 is balanced, 2 quality, and "
     "3 (auto) misbehaves headless."},
    {"/rtx-transient/resourcemanager/enableTextureStreaming", "false", ON_CPU,
     "Texture streaming waits once for each render product. Turning it off costs VRAM.",
     WITH_FREE_VRAM},
    {"/rtx-transient/dlssg/enabled", "false", ON_ANY,
     "Generated frames inflate the displayed frame rate and spoil synthetic data."},
    {"/app/profileFromStart", "false", ON_ANY, "Profiling slows the run that it measures."},
    {"/physics/updateToUsd", "false", ON_CPU,
     "Each step writes the physics state back to USD. Keep it if you read state from USD."},
    {"/physics/suppressReadback", "true", ON_CPU,
     "Each step copies the physics state from the GPU to the CPU."},
    {"/physics/disableContactProcessing", "true", ON_CPU,
     "Contacts are processed on the CPU. Keep that if you use contact reports."},
    {"/app/window/hideUi", "true", ON_GPU,
     "Drawing the interface costs GPU time. Hide it, and pass --no-window too."},
    {"/rtx-transient/dldenoiser/enabled", "false", ON_GPU, "The denoiser costs GPU time."},
    {"/rtx/reflections/enabled", "false", ON_GPU, effect_cost},
    {"/rtx/translucency/enabled", "false", ON_GPU, effect_cost},
    {"/rtx/indirectDiffuse/enabled", "false", ON_GPU, effect_cost},
    {"/rtx/ambientOcclusion/enabled", "false", ON_GPU, effect_cost},
    {"/renderer/multiGpu/enabled", "false", ON_CPU,
     "Each further GPU adds CPU work, which pays only with many large cameras.", IF_CPU_BOUND},
    {"/persistent/app/viewport/displayOptions", "0", ON_CPU, gizmo_cost},
    {"/persistent/app/viewport/gizmo/enabled", "false", ON_CPU, gizmo_cost},
    {"/app/extensions/fsWatcherEnabled", "false", ON_CPU,
     "Watching extensions' files for changes costs a little each frame."},
};

/* The last one given; the command line overrides files. */
static const struct fw_kit_setting *effective(const struct fw_system_state *state, const char *path)
{
    const struct fw_kit_setting *found = NULL;
    FW_EACH (setting, state->settings) {
        if (strcmp(setting->path, path) == 0 && (!found || found->origin || !setting->origin))
            found = setting;
    }
    return found;
}

/* Kit takes true, True and 1 alike. NaN for what is neither a truth value nor a whole number. */
static double as_number(const char *value)
{
    char lower[8] = "";
    for (size_t i = 0; value[i] && i < sizeof lower - 1; i++)
        lower[i] = (char)tolower((unsigned char)value[i]);
    if (strcmp(lower, "true") == 0 || strcmp(lower, "false") == 0)
        return *lower == 't';
    char *end;
    double number = (double)strtoll(value, &end, 10);
    return end != value && (!*end || strcmp(end, ".0") == 0) ? number : NAN;
}

void fw_triage_kit_settings(struct fw_triage *triage)
{
    bool vram_is_tight = fw_triage_finding(triage, "vram-pressure");
    /* CPU and GPU that take turns are both waiting. */
    unsigned verdict =
        fw_triage_finding(triage, "taking-turns") ? ON_IDLE : 1U << triage->bottleneck;
    for (const struct advice *advice = table; advice < table + FW_COUNT_OF(table); advice++) {
        const struct fw_kit_setting *setting = effective(triage->state, advice->path);
        double value = setting ? as_number(setting->value) : NAN;
        if (isnan(value) || value == as_number(advice->better) ||
            (advice->applies == WITH_FREE_VRAM && vram_is_tight) ||
            (advice->applies == IF_CPU_BOUND && triage->bottleneck != FW_BOTTLENECK_CPU))
            continue;
        FW_PUSH(
            triage->findings,
            (struct fw_finding){
                "kit-setting", advice->bears_on & verdict ? FW_SEVERITY_MEDIUM : FW_SEVERITY_INFO,
                fw_triage_text(triage, "%s is %s in %s.", advice->path, setting->value,
                               setting->origin ? setting->origin : "the command line"),
                advice->why, fw_triage_text(triage, "Try --%s=%s", advice->path, advice->better)});
    }
}
