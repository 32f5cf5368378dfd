#include "output/wording/explanation.h"

#include <string.h>

#include "analyze/rules/display.h"
#include "knowledge/calls.h"
#include "knowledge/fixes.h"
#include "output/wording/cause.h"
#include "output/wording/draws.h"
#include "output/wording/syncs.h"

/* With fewer uneven intervals, the display shows the frames evenly. */
static const double even_display_share = 0.05;
enum {
    most_periods = 3
};

/* " Main spent 30.0 ms in nanosleep. See game.c:12." */
static const char *because(const struct fw_analysis *analysis, const struct fw_cause *cause,
                           const char *lead)
{
    const char *location = fw_short_location(cause->site.location);
    if (cause->kind == FW_CAUSE_UNEXPLAINED && !cause->fix)
        return "";
    return fw_arena_printf(analysis->arena, " %s %s%s%s%s", lead,
                           fw_cause_evidence(analysis, cause), location ? " See " : "",
                           location ? location : "", location ? "." : "");
}

static struct fw_finding oscillation(const struct fw_analysis *analysis,
                                     const struct fw_explanation *explanation)
{
    double uneven = explanation->uneven_display_share;
    bool even = uneven < even_display_share;
    bool may_be_generated = fw_may_hide_generated_frames(analysis->capture);
    return (struct fw_finding){
        .tag = "oscillation",
        .severity = FW_SEVERITY_HIGH,
        .message =
            even && may_be_generated
                ? "Long and short frames alternate, but reach the screen evenly, as with frame "
                  "generation."
            : even ? "Long and short frames alternate, but reach the screen evenly."
            : isnan(uneven) && may_be_generated
                ? "Long and short frames alternate. Motion judders, unless these are generated "
                  "frames that the log does not mark."
                : "Long and short frames alternate, so motion judders even at a good mean rate.",
        .evidence =
            fw_arena_printf(analysis->arena, "Frames take %.1f and %.1f ms in turn.%s%s",
                            explanation->pacing.long_ms, explanation->pacing.short_ms,
                            isnan(uneven) ? ""
                            : even        ? " The display interval is even."
                                          : " The display interval is uneven too.",
                            because(analysis, &explanation->oscillation_cause, "In a long one:")),
        .fix = fw_fix_for(even && may_be_generated                      ? FW_FIX_GENERATED_FRAMES
                          : explanation->oscillation_cause.tight_ms > 0 ? FW_FIX_TIGHT_FRAME
                                                                        : FW_FIX_UNEVEN_WORK),
        .site = explanation->oscillation_cause.site,
    };
}

static struct fw_finding growth(const struct fw_analysis *analysis,
                                const struct fw_explanation *explanation)
{
    const struct fw_cause *cause = &explanation->growth_cause;
    const char *place = cause->name ? cause->name : cause->site.function;
    return (struct fw_finding){
        .tag = "growth",
        .severity = FW_SEVERITY_HIGH,
        .message = fw_arena_printf(
            analysis->arena, "Frames get steadily longer, from %.1f to %.1f ms%s%.120s.",
            explanation->pacing.growth.first_ms, explanation->pacing.growth.last_ms,
            place ? ", in " : "", place ? place : ""),
        .evidence = fw_arena_printf(
            analysis->arena, "That takes %.0f s.%s",
            (double)(analysis->capture->frames.start_ns[explanation->pacing.growth.late.first] -
                     analysis->capture->frames.start_ns[explanation->pacing.growth.early.first]) /
                1e9,
            because(analysis, cause, "In a late frame:")),
        .fix = place ? fw_fix_for(FW_FIX_GROWTH) : cause->fix,
        .site = cause->site,
    };
}

static struct fw_finding periodic(const struct fw_analysis *analysis,
                                  const struct fw_cause_group *group)
{
    struct fw_arena *arena = analysis->arena;
    const struct fw_period *period = &group->period;
    const struct fw_cause *cause = &group->worst->cause;
    const char *place = cause->site.function ? cause->site.function : cause->name;
    const char *frames = fw_arena_printf(arena, "%.0f frames", period->frames);
    const char *time = period->seconds < 1
                           ? fw_arena_printf(arena, "%.0f ms", 1000 * period->seconds)
                           : fw_arena_printf(arena, "%.1f s", period->seconds);
    bool counted = period->unit == FW_PERIOD_FRAMES;
    return (struct fw_finding){
        .tag = "periodic",
        .severity = FW_SEVERITY_MEDIUM,
        .message = fw_arena_printf(arena, "A stutter comes every %s (%s)%s%.120s.",
                                   counted ? frames : time, counted ? time : frames,
                                   place ? ", in " : "", place ? place : ""),
        .evidence = fw_arena_printf(
            arena, "%zu of %zu such stutters keep that period, which points to %s%s.",
            period->repeats + 1, group->count,
            counted                            ? "a counter of frames"
            : period->unit == FW_PERIOD_EITHER ? "a counter of frames or to a timer"
                                               : "a timer",
            counted || place ? "" : ", or to an overlay that polls sensors"),
        .site = cause->site,
    };
}

struct fw_findings fw_word_findings(const struct fw_analysis *analysis,
                                    const struct fw_explanation *explanation)
{
    struct fw_findings findings = {0};
    bool oscillates = explanation->pacing.oscillates;
    if (oscillates)
        FW_PUSH(findings, oscillation(analysis, explanation));
    if (explanation->pacing.growth.found)
        FW_PUSH(findings, growth(analysis, explanation));
    fw_add_sync_findings(analysis->arena, &explanation->syncs, &findings);
    struct fw_findings of_draws = fw_word_draw_findings(analysis, &explanation->draws);
    FW_EACH (finding, of_draws)
        FW_PUSH(findings, *finding);
    struct fw_findings of_rules = fw_word_notes(analysis->arena, &explanation->notes);
    FW_EACH (finding, of_rules)
        if (!oscillates || strcmp(finding->tag, "uneven-frames") != 0)
            FW_PUSH(findings, *finding);
    size_t periods = 0;
    FW_EACH (group, explanation->causes.groups)
        if (group->period.unit && group->worst->cause.kind != FW_CAUSE_PAUSED &&
            !group->worst->cause.idled && periods++ < most_periods)
            FW_PUSH(findings, periodic(analysis, group));
    fw_findings_sort(&findings);
    struct fw_findings kept = {
        fw_arena_copy(analysis->arena, findings.items, findings.count, sizeof *findings.items),
        findings.count, findings.count};
    FW_RELEASE(findings);
    return kept;
}

static bool drawing_limits(const struct fw_explanation *explanation)
{
    const double large_share = 0.4;
    enum fw_bound_kind bound = explanation->bound.kind;
    double drawing_ms = 0;
    FW_EACH (use, explanation->calls.uses)
        drawing_ms += use->kind == FW_CALL_DRAW ? fmax(use->ms_per_frame, 0) : 0;
    return bound == FW_BOUND_GPU || bound == FW_BOUND_BALANCED ||
           (bound != FW_BOUND_CAPPED && bound != FW_BOUND_UNKNOWN &&
            (drawing_ms >= large_share * explanation->calls.frame_ms ||
             (bound == FW_BOUND_SYNC && explanation->bound.gpu_share >= 2 * large_share)));
}

static bool can_inspect(const struct fw_capture *capture)
{
    const char *api = fw_capture_fact(capture, FW_FACT_API);
    return !capture->facts[FW_FACT_ON_WINDOWS] && (!api || strcmp(api, "CUDA") != 0);
}

fw_sentences fw_word_missing(const struct fw_analysis *analysis,
                             const struct fw_explanation *explanation)
{
    const struct fw_capture *capture = analysis->capture;
    fw_sentences missing = {fw_arena_alloc(analysis->arena, 3, sizeof *missing.items), 0, 3};
    if (strcmp(capture->format, "fwy") == 0 && capture->frames.count && !explanation->draws.frame &&
        drawing_limits(explanation) && can_inspect(capture))
        missing.items[missing.count++] =
            fw_arena_printf(analysis->arena, "Which draws take the time, and why. For those: `%s`",
                            fw_inspect_command(analysis, explanation->pacing.startup.frames));
    if (strcmp(capture->format, "fwy") == 0 && !capture->frames.count &&
        !capture->facts[FW_FACT_FROM_OUTSIDE])
        missing.items[missing.count++] =
            "Step times, stutters and their causes. If the job has a loop, name the Python "
            "function or NVTX range of one step: `framewhy run --frame-on NAME`.";
    /* An importer that knows its tool says the rest better. */
    if (capture->missing.count || !capture->frames.count)
        return missing;
    if (explanation->bound.kind == FW_BOUND_UNKNOWN && !explanation->passes.measured)
        missing.items[missing.count++] =
            "GPU times, which tell a busy GPU from a busy CPU. For those, record with `framewhy "
            "run`, Nsight Systems or PresentMon.";
    bool unexplained = false;
    FW_EACH (group, explanation->causes.groups)
        unexplained |= group->worst->cause.kind == FW_CAUSE_UNEXPLAINED;
    if (unexplained && (capture->detail & (FW_HAS_SPANS | FW_HAS_SAMPLES)) == FW_HAS_SPANS)
        missing.items[missing.count++] = "What ran between the zones. Add zones there, or record "
                                         "stack samples with `framewhy run` or Nsight Systems.";
    return missing;
}
