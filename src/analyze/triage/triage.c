#include "analyze/triage/steps.h"

static const struct {
    const char *name, *title;
} bottlenecks[] = {
    [FW_BOTTLENECK_UNKNOWN] = {"unknown", "Unknown"},
    [FW_BOTTLENECK_THROTTLED] = {"throttled", "GPU throttled"},
    [FW_BOTTLENECK_LOADING] = {"loading", "Loading-bound"},
    [FW_BOTTLENECK_VRAM_BANDWIDTH] = {"vram-bandwidth", "VRAM bandwidth-bound"},
    [FW_BOTTLENECK_BALANCED] = {"balanced", "Balanced"},
    [FW_BOTTLENECK_GPU_COMPUTE] = {"gpu-compute", "GPU compute-bound"},
    [FW_BOTTLENECK_ENCODER] = {"encoder", "Video engine-bound"},
    [FW_BOTTLENECK_CPU] = {"cpu", "CPU-bound"},
    [FW_BOTTLENECK_VRAM_CAPACITY] = {"vram-capacity", "VRAM capacity-bound"},
    [FW_BOTTLENECK_IDLE] = {"idle", "Idle or waiting"},
};

const char *fw_bottleneck_name(enum fw_bottleneck bottleneck)
{
    return bottlenecks[bottleneck].name;
}

const char *fw_bottleneck_title(enum fw_bottleneck bottleneck)
{
    return bottlenecks[bottleneck].title;
}

const char *fw_triage_text(struct fw_triage *triage, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = fw_arena_vprintf(&triage->arena, format, args);
    va_end(args);
    return text;
}

const struct fw_finding *fw_triage_finding(const struct fw_triage *triage, const char *tag)
{
    const struct fw_finding *worst = NULL;
    FW_EACH (finding, triage->findings) {
        if (strcmp(finding->tag, tag) == 0 && (!worst || finding->severity > worst->severity))
            worst = finding;
    }
    return worst;
}

static double busyness(const struct fw_gpu_load *load)
{
    return fmax(fmax(load->mean[FW_GPU_SM_PCT], load->mean[FW_GPU_ENCODER_PCT]), -1);
}

/* A snapshot was taken at another time than a series, and may show GPUs that were not watched. */
static bool was_watched(const struct fw_gpu_load *load)
{
    return load->samples > 1 && busyness(load) >= 0;
}

static const struct fw_gpu_load *judged_gpu(const struct fw_triage *triage)
{
    bool ours[FW_MAX_GPUS] = {0};
    FW_EACH (client, triage->state->clients)
        ours[client->gpu] |= client->ours;
    const struct fw_gpu_load *best = NULL;
    FW_EACH (load, triage->gpus) {
        int rank = best ? ours[load->gpu->index] - ours[best->gpu->index] : 1;
        rank = rank ? rank : was_watched(load) - was_watched(best);
        if (rank > 0 || (rank == 0 && busyness(load) > busyness(best)))
            best = load;
    }
    return best;
}

static int busiest_thread_first(const void *left, const void *right)
{
    const struct fw_thread_load *a = left, *b = right;
    return FW_COMPARE(b->cpu_pct, a->cpu_pct);
}

static int busiest_client_first(const void *left, const void *right)
{
    const struct fw_gpu_client *a = left, *b = right;
    int order = FW_COMPARE(fmax(fw_gpu_client_sm_pct(b), 0), fmax(fw_gpu_client_sm_pct(a), 0));
    return order ? order : FW_COMPARE(fmax(b->vram_mib, 0), fmax(a->vram_mib, 0));
}

static const char *missing_gpu_figures(const struct fw_triage *triage)
{
    const struct fw_gpu_load *judged = triage->judged;
    if (!triage->state->live)
        return judged && judged->samples
                   ? "GPU utilisation: the files have none. Add `nvidia-smi dmon -s pucvm -c 30`; "
                     "with MIG, and on some old cards, the driver does not report it."
                   : "GPU figures: add the output of `nvidia-smi dmon -s pucvm -c 30` and "
                     "`nvidia-smi -q`, taken while the program runs.";
    if (!judged && triage->state->on_windows)
        return "GPU figures: no GPU could be read. On Windows, only NVIDIA's driver gives them.";
    if (!judged)
        return "GPU figures: no GPU could be read. In a container, pass the GPU in (docker run "
               "--gpus all, or --device /dev/dri).";
    if (triage->state->seconds <= 0)
        return "GPU utilisation: this driver gives none for a single moment. Leave out --snapshot.";
    return "GPU utilisation: the driver does not report it, as with MIG.";
}

static const char *missing_cpu_figures(const struct fw_system_state *state)
{
    if (!state->live)
        return "CPU figures: add the output of `top -H -b -n 3 -p PID`, taken while the program "
               "runs.";
    if (state->process.ended)
        return "CPU figures: the process ended before it could be measured.";
    if (state->process.pid)
        return "CPU figures: they take time to measure. Leave out --snapshot.";
    return "CPU figures of a process: no Isaac program or GPU client was found. Name one with "
           "--pid "
           "or --process.";
}

static void list_missing(struct fw_triage *triage)
{
    const struct fw_system_state *state = triage->state;
    if (isnan(fw_triage_active(triage, FW_GPU_SM_PCT)))
        FW_PUSH(triage->missing, missing_gpu_figures(triage));
    else if (!state->live && isnan(triage->judged->vram_total_mib) &&
             !triage->judged->gpu->shares_ram)
        FW_PUSH(triage->missing, "The size of VRAM, and so how full it is: add `nvidia-smi -q`.");
    if (isnan(state->process.cpu_pct))
        FW_PUSH(triage->missing, missing_cpu_figures(state));
    else if (!state->live && !triage->threads.count)
        FW_PUSH(triage->missing, "CPU figures by thread: run top with -H.");
    FW_EACH (sentence, state->missing)
        FW_PUSH(triage->missing, *sentence);
}

void fw_triage(const struct fw_system_state *state, struct fw_triage *triage)
{
    *triage = (struct fw_triage){.state = state};
    FW_EACH (gpu, state->gpus)
        FW_PUSH(triage->gpus, fw_gpu_load(gpu));
    triage->judged = judged_gpu(triage);
    FW_EACH (thread, state->process.threads)
        FW_PUSH(triage->threads, *thread);
    FW_SORT(triage->threads, busiest_thread_first);
    FW_EACH (client, state->clients) {
        if (!client->ours)
            FW_PUSH(triage->others, *client);
    }
    FW_SORT(triage->others, busiest_client_first);

    fw_triage_verdict(triage);
    fw_triage_gpu_flags(triage);
    fw_triage_sharing(triage);
    fw_triage_host_flags(triage);
    fw_triage_benchmark(triage);
    fw_triage_kit_settings(triage);
    fw_findings_sort(&triage->findings);
    fw_triage_actions(triage);
    list_missing(triage);
}

void fw_triage_release(struct fw_triage *triage)
{
    FW_RELEASE(triage->gpus);
    FW_RELEASE(triage->threads);
    FW_RELEASE(triage->others);
    FW_RELEASE(triage->findings);
    FW_RELEASE(triage->actions);
    FW_RELEASE(triage->missing);
    fw_arena_release(&triage->arena);
}
