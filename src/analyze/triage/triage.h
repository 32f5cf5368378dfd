/* triage.h: from the state of GPUs, machine and process to a bottleneck, red flags and actions. */
#ifndef FW_ANALYZE_TRIAGE_TRIAGE_H
#define FW_ANALYZE_TRIAGE_TRIAGE_H

#include "analyze/finding.h"
#include "analyze/triage/gpu_load.h"

enum fw_bottleneck {
    FW_BOTTLENECK_UNKNOWN,
    FW_BOTTLENECK_THROTTLED,
    FW_BOTTLENECK_LOADING,
    FW_BOTTLENECK_VRAM_BANDWIDTH,
    FW_BOTTLENECK_BALANCED,
    FW_BOTTLENECK_GPU_COMPUTE,
    FW_BOTTLENECK_ENCODER,
    FW_BOTTLENECK_CPU,
    FW_BOTTLENECK_VRAM_CAPACITY,
    FW_BOTTLENECK_IDLE,
};

/* What would tell more than triage did. */
enum fw_triage_next {
    FW_NEXT_NOTHING,
    FW_NEXT_COLLECT, /* Figures are missing. */
    FW_NEXT_RECORD,  /* The program presents frames. */
    FW_NEXT_TRACE,   /* It is headless: an NVTX and CUDA trace. */
};

struct fw_triage {
    const struct fw_system_state *state;
    FW_ARRAY(struct fw_gpu_load) gpus;
    const struct fw_gpu_load *judged;        /* NULL if there is no GPU. */
    FW_ARRAY(struct fw_thread_load) threads; /* Busiest first. */
    FW_ARRAY(struct fw_gpu_client) others;   /* The GPUs' other users, busiest first. */
    enum fw_bottleneck bottleneck;
    const char *reason;
    struct fw_findings findings;
    fw_sentences actions; /* Likeliest gain first. */
    fw_sentences missing;
    const struct fw_measurement *fps; /* NULL without a benchmark result. */
    enum fw_triage_next next;
    struct fw_arena arena;
};

/* The result borrows from the state. */
void fw_triage(const struct fw_system_state *state, struct fw_triage *triage);
void fw_triage_release(struct fw_triage *triage);

const char *fw_bottleneck_name(enum fw_bottleneck bottleneck);  /* "gpu-compute" */
const char *fw_bottleneck_title(enum fw_bottleneck bottleneck); /* "GPU compute-bound" */

/* The most severe one with that tag, or NULL. */
const struct fw_finding *fw_triage_finding(const struct fw_triage *triage, const char *tag);

#endif
