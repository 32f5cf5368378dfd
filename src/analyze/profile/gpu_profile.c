#include "analyze/profile/gpu_profile.h"

#include <string.h>

#include "analyze/frames/readings.h"

enum {
    most_top_passes = 4,
    longest_parent_path =
        2048, /* Passes below it are left out, so that paths take linear memory. */
};
static const double least_top_share = 0.05;

static double total_ms_of(const struct fw_capture *capture, size_t pass, size_t first, size_t count)
{
    const struct fw_gpu_profile *profile = &capture->gpu_profile;
    double total_ms = 0;
    for (size_t frame = first; frame < first + count; frame++)
        total_ms += fw_profile_pass_ms(capture, pass, frame);
    for (size_t column = 0; !capture->frames.count && column < profile->columns; column++)
        total_ms += profile->pass_ms[pass * profile->columns + column];
    return total_ms;
}

static struct fw_gpu_time time_of(double total_ms, size_t frames)
{
    return (struct fw_gpu_time){total_ms, frames ? total_ms / (double)frames : NAN};
}

static double frames_ms_of(const struct fw_frames *frames)
{
    double total_ms = 0;
    for (size_t i = 0; i < frames->count; i++)
        total_ms += fw_ms(frames->duration_ns[i]);
    return total_ms;
}

static double busy_share_of(const struct fw_capture *capture)
{
    return capture->frames.count ? fw_gpu_share(capture, 0, capture->frames.count)
                                 : capture->gpu_profile.busy_share;
}

/* A NULL path stands for one that is too long. */
static const char *path_below(const struct fw_analysis *analysis, const char *parent, size_t pass)
{
    const struct fw_timed_pass *timed = &analysis->capture->gpu_profile.passes.items[pass];
    const char *name = fw_capture_text(analysis->capture, timed->name);
    if (timed->parent == FW_NO_PARENT)
        return name;
    return parent && strlen(parent) <= longest_parent_path
               ? fw_arena_printf(analysis->arena, "%s/%s", parent, name)
               : NULL;
}

const char **fw_profile_paths(const struct fw_analysis *analysis)
{
    const struct fw_gpu_profile *profile = &analysis->capture->gpu_profile;
    const char **paths = fw_arena_alloc(analysis->arena, profile->passes.count + 1, sizeof *paths);
    for (size_t i = 0; i < profile->passes.count; i++) {
        uint32_t parent = profile->passes.items[i].parent;
        paths[i] = path_below(analysis, parent == FW_NO_PARENT ? NULL : paths[parent], i);
    }
    return paths;
}

struct ranked {
    double total_ms;
    const char *path;
    size_t index;
};

static int costliest_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return FW_COMPARE(b->total_ms, a->total_ms);
}

static struct fw_pass pass_of(const struct fw_capture *capture, const struct ranked *ranked,
                              double whole_ms)
{
    const struct fw_gpu_profile *profile = &capture->gpu_profile;
    const struct fw_timed_pass *timed = &profile->passes.items[ranked->index];
    size_t frames = capture->frames.count;
    double share = fmin(1, ranked->total_ms / whole_ms);
    return (struct fw_pass){
        .path = ranked->path,
        .name = fw_capture_text(capture, timed->name),
        .parent = FW_NO_PASS,
        .flags = timed->flags,
        .count = (int64_t)(timed->runs * (frames ? frames : profile->columns)),
        .time = time_of(ranked->total_ms, frames),
        .self = time_of(ranked->total_ms, frames),
        .share = share,
        .longest_ms = timed->longest_ms,
        .async_candidate =
            timed->is_serial && share >= FW_LEAST_CANDIDATE_SHARE &&
            (timed->parent == FW_NO_PARENT || !profile->passes.items[timed->parent].is_serial),
    };
}

/* Returns the time of the outermost passes together. */
static double list_passes(const struct fw_analysis *analysis, struct fw_passes *passes)
{
    const struct fw_capture *capture = analysis->capture;
    const struct fw_timed_pass *timed = capture->gpu_profile.passes.items;
    size_t count = capture->gpu_profile.passes.count, top = 0;
    struct ranked *order = fw_alloc(count + 1, sizeof *order);
    double roots_ms = 0;
    const char **paths = fw_profile_paths(analysis);
    for (size_t i = 0; i < count; i++) {
        order[i] = (struct ranked){total_ms_of(capture, i, 0, passes->frames), paths[i], i};
        roots_ms += timed[i].parent == FW_NO_PARENT ? order[i].total_ms : 0;
    }
    fw_sort(order, count, sizeof *order, costliest_first);
    double whole_ms = passes->frames ? frames_ms_of(&capture->frames) : roots_ms;
    size_t *rank_after = fw_alloc(count + 1, sizeof *rank_after);
    passes->items = fw_arena_alloc(analysis->arena, count, sizeof *passes->items);
    for (const struct ranked *ranked = order; ranked->total_ms > 0; ranked++) {
        if (!ranked->path)
            continue;
        struct fw_pass *pass = &passes->items[passes->count++];
        *pass = pass_of(capture, ranked, whole_ms);
        pass->is_top = timed[ranked->index].is_stage && top < most_top_passes &&
                       (!top || pass->share >= least_top_share);
        top += pass->is_top;
        pass->limiter =
            fw_limiter_of(&capture->gpu_profile, &timed[ranked->index], analysis->arena);
        rank_after[ranked->index] = passes->count;
        uint32_t parent = timed[ranked->index].parent;
        if (parent != FW_NO_PARENT && rank_after[parent])
            fw_pass_adopt(passes, pass, rank_after[parent] - 1);
    }
    free(rank_after);
    free(order);
    return fmin(roots_ms, whole_ms);
}

static void add_notes(const struct fw_passes *passes, fw_notes *notes)
{
    FW_EACH (note, passes->profile_notes)
        FW_PUSH(*notes, *note);
    for (const struct fw_pass *pass = passes->items; pass < passes->items + passes->count; pass++) {
        const struct fw_pass_limiter *limiter = pass->limiter;
        if (pass->is_top && limiter)
            FW_ADD_NOTE(*notes, limiter->limits ? FW_NOTE_PASS_LIMITED : FW_NOTE_PASS_UNLIMITED,
                        fw_medium_if(limiter->limits && pass->share >= 0.1),
                        {100 * pass->share, limiter->unit.pct},
                        {pass->name, limiter->unit.key, limiter->unit.words}, limiter->fix,
                        &limiter->detail, limiter->detail.kind != FW_NOTE_NONE);
    }
}

struct fw_passes fw_profile_passes(const struct fw_analysis *analysis, fw_notes *notes)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_passes passes = {.frames = capture->frames.count, .overlap = {NAN, NAN}};
    double marked_ms = list_passes(analysis, &passes), busy = busy_share_of(capture);
    double frames_ms = passes.frames ? frames_ms_of(&capture->frames) : NAN;
    passes.measured = passes.count || busy * frames_ms > 0;
    passes.busy = time_of(busy * frames_ms >= 0 ? busy * frames_ms
                          : passes.count        ? marked_ms
                                                : NAN,
                          passes.frames);
    passes.idle = (struct fw_gpu_idle){.time = time_of((1 - busy) * frames_ms, passes.frames),
                                       .share = 1 - busy,
                                       .queued = {NAN, NAN},
                                       .thread = FW_NO_THREAD};
    fw_notes found = {0};
    fw_investigate_profile(capture, &found);
    passes.profile_notes = (fw_notes){
        fw_arena_copy(analysis->arena, found.items, found.count, sizeof *found.items), found.count};
    FW_RELEASE(found);
    if (notes)
        add_notes(&passes, notes);
    return passes;
}
