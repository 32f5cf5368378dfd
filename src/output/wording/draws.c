#include "output/wording/draws.h"

#include <inttypes.h>

#include "support/base/plural.h"
#include "support/text/escape.h"

enum {
    longest_name = 80,
    brief_rows = 8,
};

struct fw_draws_answer fw_prepare_draws(const struct fw_analysis *analysis,
                                        const struct fw_draws *all, const struct fw_draws *shown,
                                        enum fw_draws_by by, size_t top, bool whole_lists)
{
    return (struct fw_draws_answer){
        .analysis = analysis,
        .draws = shown,
        .by = by,
        .groups = by == FW_BY_DRAW_SITE ? shown->sites : fw_group_draws(analysis, shown, by),
        .uploads = fw_group_draws(analysis, shown, FW_BY_UPLOAD),
        .whole_ms = fw_sum_ms(&all->total, FW_AS_DRAWN),
        .top = top,
        .whole_lists = whole_lists,
    };
}

double fw_draws_share(const struct fw_draws_answer *whole, const struct fw_draw_sum *sum)
{
    double share = fw_sum_ms(sum, FW_AS_DRAWN) / whole->whole_ms;
    return share > 1 ? 1 : share;
}

size_t fw_brief_top(const struct fw_draws_answer *whole)
{
    return whole->whole_lists ? whole->top : fw_top(whole->top, brief_rows);
}

static int costliest_first(const void *left, const void *right)
{
    const struct fw_draw_pass *a = *(const struct fw_draw_pass *const *)left;
    const struct fw_draw_pass *b = *(const struct fw_draw_pass *const *)right;
    return FW_COMPARE(fmax(b->sum.ms[FW_AS_DRAWN], 0), fmax(a->sum.ms[FW_AS_DRAWN], 0));
}

static int in_order(const void *left, const void *right)
{
    return FW_COMPARE(*(const struct fw_draw_pass *const *)left,
                      *(const struct fw_draw_pass *const *)right);
}

struct fw_pass_choice fw_choose_draw_passes(const struct fw_draws_answer *whole)
{
    struct fw_pass_choice choice = {
        fw_arena_alloc(whole->analysis->arena, whole->draws->passes.count, sizeof(void *))};
    FW_EACH (pass, whole->draws->passes)
        if (!pass->left_out)
            choice.items[choice.total++] = pass;
    choice.count = fw_top(choice.total, fw_brief_top(whole));
    fw_sort(choice.items, choice.total, sizeof(void *), costliest_first);
    fw_sort(choice.items, choice.count, sizeof(void *), in_order);
    return choice;
}

const char *fw_draw_kind_name(enum fw_draw_kind kind)
{
    static const char *const names[FW_DOES_COUNT] = {
        [FW_DOES_DRAW] = "draw",     [FW_DOES_DISPATCH] = "dispatch", [FW_DOES_COPY] = "copy",
        [FW_DOES_UPLOAD] = "upload", [FW_DOES_CLEAR] = "clear",
    };
    return names[kind];
}

const char *fw_draw_limit_name(enum fw_draw_limit limit)
{
    static const char *const names[] = {NULL, "geometry", "shading", "texture-reads"};
    return names[limit];
}

static const char *name_of(const struct fw_analysis *analysis, fw_str name)
{
    return name ? fw_format_name(analysis->arena, fw_capture_text(analysis->capture, name),
                                 longest_name)
                : NULL;
}

/* Either may be NULL or empty. */
static const char *joined(struct fw_arena *arena, const char *first, const char *separator,
                          const char *second)
{
    if (!first || !*first || !second || !*second)
        return first && *first ? first : second;
    return fw_arena_printf(arena, "%s%s%s", first, separator, second);
}

const char *fw_image_words(const struct fw_analysis *analysis, const struct fw_image *image)
{
    struct fw_arena *arena = analysis->arena;
    const char *label = name_of(analysis, image->label);
    if (image->flags & FW_IMAGE_BUFFER)
        return joined(
            arena, label, " ",
            fw_arena_printf(arena, "buffer of %s bytes", fw_format_count(arena, image->width)));
    label = !label && image->flags & FW_IMAGE_WINDOW ? "window" : label;
    const char *size = fw_arena_printf(arena, "%" PRIu32 "x%" PRIu32, image->width, image->height);
    if (image->layers > 1)
        size = fw_arena_printf(arena, "%sx%" PRIu32, size, image->layers);
    const char *text =
        joined(arena, joined(arena, label, " ", size), " ", name_of(analysis, image->format));
    if (image->samples > 1)
        return fw_arena_printf(arena, "%s, %d samples", text, image->samples);
    return image->levels > 1
               ? fw_arena_printf(arena, "%s, %d levels%s", text, image->levels,
                                 image->flags & FW_IMAGE_BASE_ONLY ? " (one read)" : "")
               : text;
}

const char *fw_shader_words(const struct fw_analysis *analysis, const struct fw_draw *draw)
{
    const struct fw_draw_state *state = fw_state_of_draw(&analysis->capture->inspection, draw);
    if (state->shader_label || !state->shader_hash)
        return name_of(analysis, state->shader_label);
    return fw_arena_printf(analysis->arena, "%08" PRIx64, state->shader_hash >> 32);
}

const char *fw_state_words(const struct fw_analysis *analysis, const struct fw_draw *draw)
{
    struct fw_arena *arena = analysis->arena;
    const struct fw_draw_state *state = fw_state_of_draw(&analysis->capture->inspection, draw);
    const struct {
        enum fw_state_flag flag;
        const char *words;
        fw_str detail;
    } parts[] = {
        {FW_BLENDS, "blend", state->blend},  {FW_TESTS_DEPTH, "depth test", state->depth_test},
        {FW_WRITES_DEPTH, "writes depth"},   {FW_TESTS_STENCIL, "stencil test"},
        {FW_CULLS_FACES, "culls"},           {FW_WRITES_NO_COLOUR, "no colour"},
        {FW_DISCARDS_ALL, "rasteriser off"}, {FW_NO_TRIANGLES, "points or lines"},
    };
    const char *text = NULL;
    for (size_t i = 0; i < FW_COUNT_OF(parts); i++)
        if (state->flags & parts[i].flag)
            text = joined(arena, text, "; ",
                          joined(arena, parts[i].words, " ", name_of(analysis, parts[i].detail)));
    return text;
}

static const char *subject_of(const struct fw_analysis *analysis,
                              const struct fw_draw_finding *finding, struct fw_site site)
{
    const char *name = site.function ? fw_format_name(analysis->arena, site.function, longest_name)
                                     : name_of(analysis, finding->draw->call);
    return joined(analysis->arena, name ? name : "A call", " at ",
                  fw_short_location(site.location));
}

struct fw_findings fw_word_draw_findings(const struct fw_analysis *analysis,
                                         const struct fw_draws *draws)
{
    struct fw_findings findings = {
        fw_arena_alloc(analysis->arena, draws->findings.count, sizeof *findings.items)};
    FW_EACH (finding, draws->findings) {
        struct fw_site site = fw_site_of(analysis, finding->site);
        struct fw_note note = finding->note;
        note.names[0] = subject_of(analysis, finding, site);
        note.names[1] = name_of(analysis, finding->pass);
        note.names[2] = fw_shader_words(analysis, finding->draw);
        note.names[3] = finding->image ? fw_image_words(analysis, finding->image) : NULL;
        findings.items[findings.count] = fw_word_note(analysis->arena, &note);
        findings.items[findings.count++].site = site;
    }
    return findings;
}

fw_sentences fw_word_draw_gaps(const struct fw_analysis *analysis, const struct fw_draws *draws)
{
    static const char *const reasons[FW_GAP_COUNT] = {
        [FW_GAP_API] = "the API has no query for them. OpenGL ES counts neither clipped triangles "
                       "nor samples; run the desktop OpenGL or Vulkan build for those.",
        [FW_GAP_DRIVER] = "the driver or the queue does not count them.",
        [FW_GAP_OWN_QUERY] = "the program had its own query of that type open, and only one can "
                             "be. Turn its queries off to get them.",
        [FW_GAP_NO_COPY] = "their command buffer uses Vulkan that is newer than the headers which "
                           "framewhy was built with. Build it with a newer Vulkan SDK.",
        [FW_GAP_NO_ROOM] = "no more queries could be made.",
    };
    struct fw_arena *arena = analysis->arena;
    fw_sentences missing = {fw_arena_alloc(arena, FW_GAP_COUNT + 2, sizeof *missing.items)};
    for (int gap = FW_GAP_NONE + 1; gap < FW_GAP_COUNT; gap++) {
        size_t calls = 0;
        FW_EACH (call, draws->calls)
            calls += call->draw->gap == gap;
        if (calls)
            missing.items[missing.count++] = fw_arena_printf(arena, "Some figures of %s call%s: %s",
                                                             fw_format_count(arena, (int64_t)calls),
                                                             FW_PLURAL(calls), reasons[gap]);
    }
    if (draws->frames_timed < 2)
        missing.items[missing.count++] =
            "Steady times: the run ended after one inspected frame, so "
            "noise and first uses are in them. Inspect an earlier frame.";
    if (draws->other_inspections)
        missing.items[missing.count++] = fw_arena_printf(
            arena,
            "%zu earlier inspection%s: this is the last. Choose another with --frames or --to.",
            draws->other_inspections, FW_PLURAL(draws->other_inspections));
    return missing;
}

const char *fw_inspect_command(const struct fw_analysis *analysis, size_t first_of_play)
{
    /* Soon enough not to keep the user waiting, and with room for the frames that follow it. */
    const size_t latest = 300;
    const struct fw_capture *capture = analysis->capture;
    const char *process = fw_capture_text(capture, capture->process);
    size_t into_play = (capture->frames.count - first_of_play) / 3;
    size_t index = first_of_play + (into_play < latest ? into_play : latest);
    return fw_arena_printf(analysis->arena, "framewhy run --inspect %" PRId64 " -- %s ARGS...",
                           index < capture->frames.count ? fw_frame_number(&capture->frames, index)
                                                         : 100,
                           process ? fw_shell_word(analysis->arena, process) : "PROGRAM");
}
