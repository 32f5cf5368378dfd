/* The diagnoses run in the order that an expert would. An idle GPU comes first, since it makes the
 * rest moot; then memory against compute, and the detail of whichever leads. */
#include "analyze/rules/counters/investigation.h"

#include <string.h>

#include "analyze/rules/counters/diagnosis.h"

static struct fw_gt_assessment assess(const struct fw_gt_diagnosis *diagnosis,
                                      const struct fw_gt_totals *totals,
                                      const struct fw_gt_values *values)
{
    struct fw_gt_assessment assessment = {.totals = totals, .values = *values};
    diagnosis->assess(&assessment);
    return assessment;
}

/* The diagnosis that looks closer at a unit, and its notes that add something, the best first. */
struct follow_up {
    const struct fw_gt_diagnosis *diagnosis;
    enum fw_note_kind kinds[4];
};

static struct follow_up follow_up_of(enum fw_gt_counter unit, bool limits)
{
    if (!limits)
        return (struct follow_up){&fw_gt_shader_bound, {FW_NOTE_SM_STALLS, FW_NOTE_LOW_OCCUPANCY}};
    if (unit == FW_GT_SM)
        return (struct follow_up){&fw_gt_shader_bound,
                                  {FW_NOTE_PS_DOMINANT, FW_NOTE_VTG_DOMINANT, FW_NOTE_CS_DOMINANT}};
    if (unit == FW_GT_L1TEX || unit == FW_GT_L2 || unit == FW_GT_DRAM)
        return (struct follow_up){&fw_gt_texture_cache,
                                  {FW_NOTE_L1_HIT_LOW, FW_NOTE_MISSES_TO_DRAM}};
    if (unit == FW_GT_CROP || unit == FW_GT_ZROP || unit == FW_GT_PROP)
        return (struct follow_up){&fw_gt_overdraw, {FW_NOTE_LATE_Z_ATTRITION}};
    return (struct follow_up){&fw_gt_geometry, {FW_NOTE_MICRO_TRIANGLES, FW_NOTE_SMALL_TRIANGLES}};
}

/* The first of the diagnosis's notes that is of one of the kinds; or FW_NOTE_NONE. */
static struct fw_note look_closer(struct follow_up follow_up, const struct fw_gt_totals *totals,
                                  const struct fw_gt_values *values)
{
    struct fw_gt_assessment closer = assess(follow_up.diagnosis, totals, values);
    const struct fw_note *found = NULL;
    for (const enum fw_note_kind *kind = follow_up.kinds; *kind && !found; kind++)
        found = fw_find_note(&closer.notes, *kind);
    struct fw_note note = found ? *found : (struct fw_note){0};
    fw_gt_assessment_release(&closer);
    return note;
}

const struct fw_pass_limiter *fw_limiter_of(const struct fw_gpu_profile *profile,
                                            const struct fw_timed_pass *pass,
                                            struct fw_arena *arena)
{
    const struct fw_quoted_limiter *quoted = pass->quoted_limiter;
    const struct fw_gt_values *values = pass->counters;
    enum fw_gt_counter ranked[FW_GT_UNIT_COUNT];
    struct fw_pass_limiter limiter;
    if (values && fw_gt_rank_units(values, ranked)) {
        enum fw_gt_counter unit = ranked[0];
        bool limits = values->of[unit] >= FW_GT_PRESSURE_PCT;
        double idle = 100 - values->of[FW_GT_ENGINE_ACTIVE];
        struct fw_note detail =
            !limits && idle >= FW_GT_IDLE_PCT
                ? (struct fw_note){FW_NOTE_PASS_IDLES, .figures = {idle}}
                : look_closer(follow_up_of(unit, limits), profile->totals, values);
        const char *usual_fix =
            limits ? fw_gt_unit_advice(unit) : fw_note_lore[FW_NOTE_PASS_UNLIMITED].fix;
        limiter = (struct fw_pass_limiter){
            {fw_gt_unit_key(unit), fw_gt_unit_words(unit), values->of[unit]},
            limits,
            detail,
            fw_note_fix(&detail) ? fw_note_fix(&detail) : usual_fix};
    } else if (quoted) {
        struct fw_note detail = {quoted->detail ? FW_NOTE_QUOTED : FW_NOTE_NONE,
                                 .names = {quoted->detail}};
        limiter = (struct fw_pass_limiter){quoted->unit, quoted->limits, detail, quoted->fix};
    } else {
        return NULL;
    }
    return fw_arena_copy(arena, &limiter, 1, sizeof limiter);
}

/* A diagnosis that is asked for says more than belongs in an overview. */
static bool belongs_in_overview(const struct fw_gt_assessment *assessment,
                                const struct fw_note *note)
{
    switch (note->kind) {
    case FW_NOTE_MEMORY_BOUND:
    case FW_NOTE_COMPUTE_BOUND:
    case FW_NOTE_BALANCED:
        return true;
    case FW_NOTE_ASYNC_UNDERUSED:
        return false;
    case FW_NOTE_UNIT_PRESSURE:
        return note->names[0] != fw_gt_unit_key(FW_GT_SM) || note->figures[0] >= FW_GT_PRESSURE_PCT;
    case FW_NOTE_ZCULL_UNDERUSED:
        return fw_find_note(&assessment->notes, FW_NOTE_LATE_Z_ATTRITION) != NULL;
    default:
        return note->severity != FW_SEVERITY_INFO;
    }
}

/* Notes what is wrong in whole frames, and returns one of the signals. */
static double run(const struct fw_gt_diagnosis *diagnosis, const struct fw_gt_totals *totals,
                  fw_notes *notes, const char *signal)
{
    struct fw_gt_assessment assessment = assess(diagnosis, totals, &totals->values);
    FW_EACH (note, assessment.notes)
        if (belongs_in_overview(&assessment, note))
            FW_PUSH(*notes, *note);
    double value = fw_gt_signal_value(&assessment, signal);
    fw_gt_assessment_release(&assessment);
    return value;
}

static void note_async_compute(const struct fw_gt_totals *totals, fw_notes *notes)
{
    double sync = totals->values.of[FW_GT_COMPUTE_SYNC];
    double async = totals->values.of[FW_GT_COMPUTE_ASYNC];
    struct fw_note underused =
        look_closer((struct follow_up){&fw_gt_shader_bound, {FW_NOTE_ASYNC_UNDERUSED}}, totals,
                    &totals->values);
    if (underused.kind) {
        underused.kind = FW_NOTE_ASYNC_WOULD_HELP;
        FW_PUSH(*notes, underused);
    } else if (!isnan(sync + async)) {
        FW_ADD_NOTE(*notes, async >= 1 ? FW_NOTE_ASYNC_USED : FW_NOTE_ASYNC_UNUSED,
                    .figures = {sync + async < 1 ? NAN : sync, async});
    }
}

void fw_investigate_profile(const struct fw_capture *capture, fw_notes *notes)
{
    const struct fw_gpu_profile *profile = &capture->gpu_profile;
    const struct fw_gt_totals *totals = profile->totals;
    FW_EACH (quoted, profile->quoted_notes)
        FW_ADD_NOTE(*notes, FW_NOTE_QUOTED, (enum fw_severity)quoted->severity,
                    .names = {quoted->message, quoted->evidence, quoted->tag}, quoted->fix);
    if (!totals)
        return;
    if (!(run(&fw_gt_stalls, totals, notes, "gr_idle_pct") >= FW_GT_IDLE_PCT)) {
        double memory_lead = run(&fw_gt_bandwidth, totals, notes, "memory_vs_compute");
        if (!(memory_lead < -FW_GT_LEAD_PCT))
            run(&fw_gt_texture_cache, totals, notes, "");
        if (!(memory_lead > FW_GT_LEAD_PCT))
            run(&fw_gt_shader_bound, totals, notes, "");
        run(&fw_gt_overdraw, totals, notes, "");
        run(&fw_gt_geometry, totals, notes, "");
        run(&fw_gt_draws, totals, notes, "");
    }
    note_async_compute(totals, notes);
    const char *mode = fw_capture_fact(capture, FW_FACT_CLOCK_MODE);
    double mhz = totals->values.of[FW_GT_GPU_CLOCK];
    if (mode && strcmp(mode, "base") == 0)
        FW_ADD_NOTE(*notes,
                    profile->clock_mode_is_inferred ? FW_NOTE_CLOCKS_PROBABLY_LOCKED
                                                    : FW_NOTE_CLOCKS_LOCKED,
                    .figures = {mhz > 0 ? mhz : NAN});
}
