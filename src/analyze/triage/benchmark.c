/* What Isaac's benchmark results say, and the hints on physics against rendering. */
#include "analyze/triage/steps.h"

static bool is_preparation(const char *phase)
{
    return phase && (strstr(phase, "loading") || strstr(phase, "startup") || strstr(phase, "warm"));
}

/* From the last phase that has it, or NULL. A tool that sorts keys may have put loading last. */
static const struct fw_measurement *find(const struct fw_system_state *state, const char *name)
{
    const struct fw_measurement *found = NULL;
    FW_EACH (measurement, state->measurements) {
        if (strcmp(measurement->name, name) == 0 &&
            (!found || is_preparation(found->phase) || !is_preparation(measurement->phase)))
            found = measurement;
    }
    return found;
}

static double value_of(const struct fw_system_state *state, const char *name)
{
    const struct fw_measurement *measurement = find(state, name);
    return measurement ? measurement->value : NAN;
}

static void compare_gpu_time(struct fw_triage *triage)
{
    double frame_ms = value_of(triage->state, "Mean App_Update Frametime");
    double gpu_ms = value_of(triage->state, "Mean GPU Frametime");
    if (!(gpu_ms > 0 && frame_ms > 0))
        return;
    FW_PUSH(triage->findings,
            (struct fw_finding){
                "benchmark-gpu-time", FW_SEVERITY_INFO,
                gpu_ms > 0.8 * frame_ms
                    ? "In the benchmark, rendering on the GPU takes most of each frame."
                    : "In the benchmark, rendering on the GPU does not fill the frame: the rest is "
                      "CPU work, physics or waiting.",
                fw_triage_text(triage, "The GPU takes %.1f of %.1f ms.", gpu_ms, frame_ms)});
}

static void compare_physics_and_rendering(struct fw_triage *triage)
{
    static const char less_physics[] = "Lighten physics: fewer substeps and solver iterations, "
                                       "simpler collision shapes, fewer contact reports.";
    static const char less_rendering[] = "Lighten rendering: fewer or smaller render products, "
                                         "tiled cameras, and rendering only on steps that need it.";
    bool gpu_bound = triage->bottleneck == FW_BOTTLENECK_GPU_COMPUTE ||
                     triage->bottleneck == FW_BOTTLENECK_BALANCED;
    double physics_ms = value_of(triage->state, "Mean Physics Frametime");
    double render_ms = value_of(triage->state, "Mean Render Frametime");
    struct fw_finding finding = {"physics-or-rendering", FW_SEVERITY_INFO};
    if (physics_ms >= 0 && render_ms >= 0) {
        bool physics = physics_ms > render_ms;
        finding.message = physics ? "Physics takes longer than rendering."
                                  : "Rendering takes longer than physics.";
        finding.evidence = fw_triage_text(
            triage, "In the benchmark, physics takes %.1f ms a frame and rendering %.1f ms.",
            physics_ms, render_ms);
        finding.fix = physics ? less_physics : less_rendering;
    } else if (gpu_bound && triage->state->process.isaac) {
        finding.message = "The GPU's time goes to physics or to rendering. Over 100 rigid bodies, "
                          "soft bodies or fluids point to physics (PhysX); several cameras or "
                          "lidars point to rendering (RTX).";
        finding.evidence = "Utilisation counts both alike.";
        finding.fix = "Run once with the cameras off: if it is barely faster, physics is the cost. "
                      "With both in the scene, an NVTX trace separates them.";
    } else {
        return;
    }
    FW_PUSH(triage->findings, finding);
}

void fw_triage_benchmark(struct fw_triage *triage)
{
    static const char *const rates[] = {"Mean Environment step FPS", "Mean Total FPS",
                                        "Mean Environment + Inference + Policy update FPS",
                                        "Mean FPS"};
    for (size_t i = 0; i < FW_COUNT_OF(rates) && !triage->fps; i++)
        triage->fps = find(triage->state, rates[i]);
    compare_gpu_time(triage);
    compare_physics_and_rendering(triage);
}
