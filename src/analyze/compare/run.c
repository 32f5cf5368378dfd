#include "analyze/compare/run.h"

#include "analyze/frames/scan.h"
#include "support/base/stats.h"

static void sketch_frames(const struct fw_frames *frames, struct fw_run *run)
{
    size_t count = frames->count;
    double *times_ms = fw_realloc(NULL, count, sizeof *times_ms);
    run->profile_count = count < FW_PROFILE_POINTS ? count : FW_PROFILE_POINTS;
    for (size_t i = 0; i < count; i++) {
        times_ms[i] = fw_ms(frames->duration_ns[i]);
        float *longest = &run->profile_ms[i * run->profile_count / count];
        *longest = fmaxf(*longest, (float)times_ms[i]);
        run->fingerprint = fw_hash_mix(run->fingerprint, (uint64_t)frames->duration_ns[i]);
    }
    /* Each selection leaves the larger times above it, so the next looks only there. */
    for (size_t point = 0, done = 0; point < FW_PERCENTILE_POINTS; point++) {
        size_t rank = (size_t)(fw_percentile_share(point) * (double)count);
        run->percentile_ms[point] = (float)fw_select(times_ms + done, count - done, rank - done);
        done = rank;
    }
    free(times_ms);
}

static double queued_share(const struct fw_analysis *analysis)
{
    const struct fw_capture *capture = analysis->capture;
    if (!(capture->detail & FW_HAS_SLICES) || !capture->frames.count)
        return 0;
    double queued_ns = 0;
    struct fw_scan scan = {.analysis = analysis};
    while (fw_scan_next(&scan))
        FW_EACH (slice, scan.timeline.slices)
            if (slice->thread == capture->frame_thread && slice->ready_ns > 0 &&
                fw_scan_owns(&scan, slice->end_ns))
                queued_ns += (double)slice->ready_ns;
    return scan.seen_ns > 0 ? fmin(queued_ns / (double)scan.seen_ns, 1) : 0;
}

struct fw_run fw_summarise_run(const struct fw_judged *judged, struct fw_arena *arena)
{
    const struct fw_capture *capture = &judged->capture;
    const struct fw_explanation *explanation = &judged->explanation;
    struct fw_analysis sparing = judged->analysis;
    sparing.scan_frames = FW_SCANNED_FRAMES;
    struct fw_run run = {
        .queued_share = queued_share(&sparing),
        .format = capture->format,
        .process = fw_arena_keep(arena, fw_capture_text(capture, capture->process)),
        .sampled = capture->frame_basis == FW_FRAMES_BY_SAMPLE,
        .coarse_timestamps = capture->coarse_timestamps,
        .has_generated_frames = capture->generated_frames > 0,
        .oscillates = explanation->pacing.oscillates,
        .faults = fw_find_faults(judged),
        .startup = judged->startup,
        .stats = fw_frame_stats(&judged->frames, sparing.target_ms),
        .bound = explanation->bound,
    };
    run.slow_start_s = judged->slow_start_s;
    if (capture->frame_basis == FW_FRAMES_BY_ZONE)
        run.frame_zone = fw_arena_keep(arena, fw_capture_text(capture, capture->frame_name));
    for (int fact = 0; fact < FW_FACT_COUNT; fact++)
        run.facts[fact] = fw_arena_keep(arena, fw_capture_fact(capture, (enum fw_fact)fact));
    if (capture->frames.count)
        sketch_frames(&capture->frames, &run);
    fw_estimate_measures(judged, &run);
    fw_collect_items(&sparing, explanation, arena, &run);
    return run;
}
