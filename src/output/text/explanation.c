#include "output/text/explanation.h"

#include <inttypes.h>
#include <string.h>

#include "output/text/breakdown.h"
#include "output/text/cause.h"
#include "output/text/gpu_profile.h"
#include "output/text/passes.h"
#include "output/text/syncs.h"
#include "output/wording/bound.h"
#include "output/wording/cause.h"
#include "output/wording/counters.h"
#include "output/wording/explanation.h"
#include "support/base/plural.h"

/* What fits one screen beside the rest. */
enum {
    screen_rows = 36,
    screen_columns = 100,
    screen_causes = 4,
    screen_brief_causes = 6,
    screen_findings = 2,
    screen_passes = 4,
    screen_zones = 5,
    sparkline_cells = 72
};

static const char *format_length(struct fw_arena *arena, double seconds)
{
    return seconds < 1 ? fw_arena_printf(arena, "%s ms", fw_format_ms(arena, 1000 * seconds))
                       : fw_arena_printf(arena, "%.1f s", seconds);
}

static void print_heading(struct fw_page *page, const struct fw_analysis *analysis,
                          const struct fw_frame_stats *stats)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_arena *arena = analysis->arena;
    const char *process = fw_capture_text(capture, capture->process);
    const char *api = fw_capture_fact(capture, FW_FACT_API);
    fw_page_put(page, FW_STRONG, "%s", fw_format_name(arena, process ? process : "capture", 40));
    fw_page_put(page, FW_PLAIN, " (%s)  ", api ? api : capture->format);
    if (!stats->count) {
        double seconds = (double)(capture->end_ns - capture->start_ns) / 1e9;
        fw_page_put(page, FW_PLAIN, "no frames");
        if (seconds > 0)
            fw_page_put(page, FW_PLAIN, " in %s", format_length(arena, seconds));
        fw_page_newline(page);
        return;
    }
    fw_page_put(page, FW_PLAIN, "%s ", fw_format_count(arena, (int64_t)stats->count));
    if (capture->frame_basis == FW_FRAMES_BY_SAMPLE)
        fw_page_put(page, FW_PLAIN, "sample%s", FW_PLURAL(stats->count));
    else
        fw_page_put(page, FW_PLAIN, "frame%s in %s", FW_PLURAL(stats->count),
                    format_length(arena, stats->seconds));
    fw_page_put(page, FW_PLAIN, "   %.*f fps", stats->avg_fps < 10, stats->avg_fps);
    if (isnan(stats->p99_ms))
        fw_page_newline(page);
    else
        fw_page_line(page, FW_PLAIN, "   1%% low %.*f fps   p99 %s ms", stats->low_1pct_fps < 10,
                     stats->low_1pct_fps, fw_format_ms(arena, stats->p99_ms));
}

static void print_startup(struct fw_page *page, const struct fw_analysis *analysis,
                          const struct fw_startup *startup)
{
    const char *length = format_length(analysis->arena, startup->seconds);
    if (startup->frames == 1)
        fw_page_line(page, FW_FAINT, "Start-up is set apart: the first frame, %s.", length);
    else if (startup->frames)
        fw_page_line(page, FW_FAINT, "Start-up is set apart: the first %s frames, %s.",
                     fw_format_count(analysis->arena, (int64_t)startup->frames), length);
}

static void print_freeze(struct fw_page *page, const struct fw_analysis *analysis,
                         const struct fw_explanation *explanation)
{
    const struct fw_frames *frames = &analysis->capture->frames;
    if (!explanation->pacing.freeze.found)
        return;
    fw_page_newline(page);
    fw_page_put(page, FW_BAD, "Frozen. ");
    fw_page_paragraph(page, 0, FW_PLAIN,
                      "After frame %" PRId64
                      " nothing was drawn for %s, until the recording ended.",
                      fw_frame_number(frames, frames->count - 1),
                      format_length(analysis->arena, explanation->pacing.freeze.ms / 1000));
    fw_print_cause(page, 2, analysis, &explanation->freeze_cause);
}

/* Each cell shows its longest frame, so that no stutter is averaged away. */
static void print_sparkline(struct fw_page *page, const struct fw_frames *frames,
                            const struct fw_frame_stats *stats)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t cells = page->width < sparkline_cells ? (size_t)page->width : sparkline_cells;
    cells = cells < frames->count ? cells : frames->count;
    double top_ms = fmax(fmin(stats->max_ms, 10 * stats->median_ms + 20), 2 * stats->median_ms + 8);
    for (size_t cell = 0; cell < cells; cell++) {
        int64_t longest_ns = 0;
        for (size_t i = frames->count * cell / cells; i < frames->count * (cell + 1) / cells; i++)
            longest_ns = fw_max_i64(longest_ns, frames->duration_ns[i]);
        double height = (fw_ms(longest_ns) - stats->median_ms) / (top_ms - stats->median_ms);
        fw_page_put(page, fw_stands_out(fw_ms(longest_ns), stats->median_ms) ? FW_WARN : FW_FAINT,
                    "%s", bars[lround(7 * fmin(fmax(height, 0), 1))]);
    }
    if (cells)
        fw_page_newline(page);
}

static void print_frame_zone(struct fw_page *page, const struct fw_analysis *analysis)
{
    const struct fw_capture *capture = analysis->capture;
    if (capture->frame_basis != FW_FRAMES_BY_ZONE || !capture->frames.count)
        return;
    struct fw_buffer others = {0};
    for (size_t i = 0; i < capture->other_frame_zones.count && i < 3; i++) {
        const char *name = fw_capture_text(capture, capture->other_frame_zones.items[i]);
        fw_buffer_printf(&others, "%s\"%s\"", i ? ", " : " Others for --frame-zone: ",
                         fw_format_name(analysis->arena, name, 60));
    }
    fw_page_paragraph(
        page, 0, FW_FAINT, "A frame is the zone \"%s\".%s",
        fw_format_name(analysis->arena, fw_capture_text(capture, capture->frame_name), 80),
        fw_buffer_text(&others));
    fw_buffer_release(&others);
}

/* A finding that the bound's reason has just told adds only its fix. */
static void print_bound(struct fw_page *page, const struct fw_analysis *analysis,
                        const struct fw_explanation *explanation, struct fw_findings *findings)
{
    const struct fw_bound *bound = &explanation->bound;
    const char *reason = fw_bound_reason(analysis, explanation);
    fw_page_newline(page);
    fw_page_put(page, FW_STRONG, "%s%s. ", fw_bound_title(bound->kind),
                bound->inferred && bound->kind != FW_BOUND_UNKNOWN ? " (inferred)" : "");
    fw_page_paragraph(page, 0, FW_PLAIN, "%s", reason);
    if (bound->fix)
        fw_page_paragraph(page, 2, FW_GOOD, "Fix: %s", bound->fix);
    for (size_t i = 0; bound->kind == FW_BOUND_SYNC && i < findings->count; i++) {
        struct fw_finding *finding = &findings->items[i];
        if (!finding->fix || strncmp(reason, finding->message, strlen(finding->message)) != 0)
            continue;
        fw_page_paragraph(page, 2, FW_GOOD, "Fix: %s", finding->fix);
        memmove(finding, finding + 1, (--findings->count - i) * sizeof *finding);
        return;
    }
}

static void print_phases(struct fw_page *page, const struct fw_analysis *analysis,
                         const struct fw_phases *phases)
{
    const struct fw_frames *frames = &analysis->capture->frames;
    FW_EACH (judged, *phases) {
        struct fw_frame_range range = judged->phase.frames;
        double start_s = fw_capture_seconds(analysis->capture, frames->start_ns[range.first]);
        fw_page_line(page, FW_PLAIN, "  %-24s %-18s %4.*f fps  %s",
                     fw_arena_printf(analysis->arena, "frames %" PRId64 " to %" PRId64,
                                     fw_frame_number(frames, range.first),
                                     fw_frame_number(frames, range.first + range.count - 1)),
                     fw_arena_printf(analysis->arena, "%.1f to %.1f s", start_s,
                                     start_s + judged->phase.seconds),
                     judged->phase.fps < 10, judged->phase.fps, fw_phase_title(analysis, judged));
    }
}

/* Causes need the room more, so beside several of them these shrink. */
static void print_steady_costs(struct fw_page *page, const struct fw_explanation *explanation,
                               size_t top)
{
    bool crowded = explanation->causes.groups.count > 2;
    if (explanation->passes.count > 1 && (!crowded || top != FW_DEFAULT_TOP))
        fw_print_pass_table(page, &explanation->passes, fw_top_or(top, screen_passes));
    fw_print_long_waits(page, &explanation->syncs, fw_top_or(top, 1));
}

static void print_tally(struct fw_page *page, const struct fw_analysis *analysis,
                        const struct fw_explanation *explanation)
{
    size_t at_startup = explanation->pacing.startup_stutters;
    size_t stutters = explanation->pacing.stutters.count - at_startup;
    size_t stretches = explanation->pacing.stretches.count;
    size_t causes = explanation->causes.groups.count;
    bool sampled = analysis->capture->frame_basis == FW_FRAMES_BY_SAMPLE;
    fw_page_newline(page);
    if (stutters)
        fw_page_put(page, FW_BAD, "%s stutter%s",
                    fw_format_count(analysis->arena, (int64_t)stutters), FW_PLURAL(stutters));
    else if (fw_find_note(&explanation->notes, FW_NOTE_HIDDEN_STUTTERS))
        fw_page_put(page, FW_PLAIN, "No sample's rate stands out");
    else if (sampled)
        fw_page_put(page, FW_PLAIN, "No sample stands out");
    else if (fw_find_note(&explanation->notes, FW_NOTE_DISPLAY_HITCHES) ||
             fw_find_note(&explanation->notes, FW_NOTE_UNEVEN_DISPLAY))
        fw_page_put(page, FW_PLAIN, "No present was late");
    else
        fw_page_put(page, FW_GOOD, "No stutters");
    if (at_startup)
        fw_page_put(page, FW_PLAIN, " in play, %zu at start-up", at_startup);
    if (stretches)
        fw_page_put(page, FW_BAD, ", %zu slow stretch%s", stretches, stretches == 1 ? "" : "es");
    if (causes)
        fw_page_put(page, FW_PLAIN, ", %zu cause%s", causes, FW_PLURAL(causes));
    if (explanation->causes.stutters.count < stutters + at_startup)
        fw_page_put(page, FW_PLAIN, " for the worst %zu", explanation->causes.stutters.count);
    size_t slow = explanation->play.slow;
    fw_page_line(page, FW_FAINT, "   %s %s%s over the target of %s ms",
                 slow ? fw_format_count(analysis->arena, (int64_t)slow) : "no",
                 sampled ? "sample" : "frame", FW_PLURAL(slow),
                 fw_format_ms(analysis->arena, analysis->target_ms));
}

static void print_group(struct fw_page *page, const struct fw_analysis *analysis,
                        const struct fw_cause_group *group, bool brief)
{
    const struct fw_frames *frames = &analysis->capture->frames;
    const struct fw_slowdown *worst = &group->worst->slowdown;
    fw_page_put(page, FW_STRONG, "  %zu× %-16s", group->count,
                fw_cause_title(group->worst->cause.kind));
    fw_page_put(page, FW_PLAIN, " %sframe%s %" PRId64, group->count > 1 ? "worst: " : "",
                FW_PLURAL(worst->count), fw_frame_number(frames, worst->first));
    if (worst->count > 1)
        fw_page_put(page, FW_PLAIN, " to %" PRId64,
                    fw_frame_number(frames, worst->first + worst->count - 1));
    fw_page_put(page, FW_PLAIN, "%s, %s ms%s", worst->startup ? " (start-up)" : "",
                fw_format_ms(analysis->arena, worst->ms), worst->count > 1 ? " each" : "");
    const struct fw_cause *cause = &group->worst->cause;
    if (brief) {
        const char *site = fw_format_site(analysis->arena, cause->site);
        if (cause->name)
            fw_page_put(page, FW_PLAIN, "  %s", fw_format_name(analysis->arena, cause->name, 40));
        if (cause->site.function || cause->site.location)
            fw_page_put(page, FW_CODE, "  %s", site);
        fw_page_newline(page);
        return;
    }
    fw_page_line(page, FW_PLAIN, " (usually %s)",
                 fw_format_ms(analysis->arena, worst->expected_ms));
    fw_print_cause(page, 5, analysis, cause);
}

static const char *command_for_bound(const struct fw_capture *capture,
                                     const struct fw_explanation *explanation)
{
    enum fw_bound_kind bound = explanation->bound.kind;
    const double quiet_gpu_share = 0.1;
    bool gpu_has_room =
        bound == FW_BOUND_CPU || (bound == FW_BOUND_CAPPED && capture->detail & FW_HAS_SAMPLES &&
                                  explanation->bound.gpu_share < quiet_gpu_share);
    if (bound == FW_BOUND_SYNC)
        return "syncs";
    if (!gpu_has_room && explanation->passes.count)
        return "passes";
    if (capture->detail & (FW_HAS_SAMPLES | FW_HAS_SPANS))
        return "hot";
    return capture->frames.count ? "frames" : "calls";
}

static const char *next_command(const struct fw_analysis *analysis,
                                const struct fw_explanation *explanation, const char *typed)
{
    const struct fw_frames *frames = &analysis->capture->frames;
    const struct fw_pacing *pacing = &explanation->pacing;
    const char *command = command_for_bound(analysis->capture, explanation);
    const struct fw_cause_group *worst = explanation->causes.groups.items;
    bool has_calls = analysis->capture->detail & FW_HAS_SPANS;
    /* Its longest events are what each thread was left waiting in. */
    if (pacing->freeze.found && has_calls)
        return fw_arena_printf(analysis->arena, "events %s", typed);
    if (explanation->draws.frame)
        return fw_arena_printf(analysis->arena, "draws %s", typed);
    if (pacing->growth.found)
        return fw_arena_printf(analysis->arena, "%s %s --frames %" PRId64 ":", command, typed,
                               fw_frame_number(frames, pacing->growth.late.first));
    if (explanation->causes.groups.count && explanation->bound.kind != FW_BOUND_SYNC &&
        !worst->worst->slowdown.startup && !fw_cause_is_external(&worst->worst->cause))
        return fw_arena_printf(analysis->arena, "frame %s %" PRId64, typed,
                               fw_frame_number(frames, worst->worst->slowdown.first));
    if (explanation->bound.kind == FW_BOUND_IO && has_calls && frames->count)
        return fw_arena_printf(
            analysis->arena, "frame %s %" PRId64, typed,
            fw_frame_number(frames, (pacing->startup.frames + frames->count - 1) / 2));
    return fw_arena_printf(analysis->arena, "%s %s", command, typed);
}

/* How many of each are shown. A brief cause takes one line. */
struct layout {
    size_t causes, brief_causes, findings;
};

static void print_diagnosis(struct fw_page *page, const struct fw_analysis *analysis,
                            const struct fw_explanation *explanation, size_t top,
                            struct layout layout)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_frames play = fw_frames_from(&capture->frames, explanation->pacing.startup.frames);
    print_heading(page, analysis, &explanation->play);
    print_sparkline(page, &play, &explanation->play);
    print_startup(page, analysis, &explanation->pacing.startup);
    print_frame_zone(page, analysis);
    print_freeze(page, analysis, explanation);

    /* Oscillation and growth are the first findings, and matter more than the single stutters
     * below. */
    struct fw_findings all = fw_word_findings(analysis, explanation);
    struct fw_findings findings =
        fw_findings_beyond_profile(analysis->arena, &explanation->passes.profile_notes, &all);
    size_t leading = (size_t)explanation->pacing.oscillates + explanation->pacing.growth.found;
    if (leading) {
        fw_print_findings(page, &(struct fw_findings){findings.items, leading, leading}, leading);
        findings.items += leading;
        findings.count -= leading;
    }

    print_bound(page, analysis, explanation, &findings);
    print_phases(page, analysis, &explanation->phases);
    if (capture->gpu_profile.present)
        fw_print_gpu_profile(page, &explanation->passes);
    else
        print_steady_costs(page, explanation, top);
    fw_print_groups(page, &explanation->groups);
    fw_print_overview(page, analysis, &explanation->overview, fw_top_or(top, screen_zones));

    size_t groups = explanation->causes.groups.count;
    size_t shown = fw_top(groups, layout.causes + layout.brief_causes);
    if (explanation->stats.count && !capture->coarse_timestamps)
        print_tally(page, analysis, explanation);
    for (size_t i = 0; i < shown; i++)
        print_group(page, analysis, &explanation->causes.groups.items[i], i >= layout.causes);
    fw_print_omitted(page, shown, groups);

    /* Mere hints, which come last, give way to a full screen of causes. */
    while (top == FW_DEFAULT_TOP && shown >= screen_causes && findings.count &&
           findings.items[findings.count - 1].severity == FW_SEVERITY_INFO)
        findings.count--;
    fw_print_findings(page, &findings, layout.findings);
    fw_sentences missing = fw_word_missing(analysis, explanation);
    fw_print_missing(page, capture, &missing);
}

/* Gives up the least telling part. False if no more can go. */
static bool shrink(struct layout *layout)
{
    if (layout->findings > screen_findings) {
        layout->findings--;
    } else if (layout->causes > 1) {
        layout->causes--;
        layout->brief_causes += layout->causes > 1;
    } else if (layout->findings > 1) {
        layout->findings--;
    } else {
        return false;
    }
    return true;
}

static struct layout fit_to_screen(const struct fw_analysis *analysis,
                                   const struct fw_explanation *explanation)
{
    const int closing_rows = 2;
    size_t causes = fw_top(explanation->causes.groups.count, screen_causes);
    struct layout layout = {causes, screen_brief_causes, screen_findings + screen_causes - causes};
    for (;;) {
        struct fw_page trial = {.width = screen_columns};
        print_diagnosis(&trial, analysis, explanation, FW_DEFAULT_TOP, layout);
        if (trial.rows + closing_rows <= screen_rows || !shrink(&layout))
            return layout;
    }
}

void fw_print_explanation(FILE *out, const struct fw_analysis *analysis,
                          const struct fw_explanation *explanation, size_t top, const char *typed,
                          bool just_saved)
{
    struct fw_page page = fw_page_open(out);
    print_diagnosis(&page, analysis, explanation, top,
                    top == FW_DEFAULT_TOP
                        ? fit_to_screen(analysis, explanation)
                        : (struct layout){fw_top(explanation->causes.groups.count, top), 0, top});
    if (just_saved) {
        fw_page_newline(&page);
        fw_page_put(&page, FW_PLAIN, "Saved %s.  ", typed);
    }
    fw_print_next(&page, "framewhy %s  |  framewhy report %s",
                  next_command(analysis, explanation, typed), typed);
}
