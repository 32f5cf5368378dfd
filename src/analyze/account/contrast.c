/* contrast.c: the accounts of slow frames, and what the same threads do in usual ones. */
#include "analyze/account/builder.h"

#include "analyze/account/pieces.h"
#include "analyze/account/walk.h"

enum {
    /* Frames this close together share a window. */
    window_frames = 64,
    /* The usual frames' walks are short, so their window need not reach back as far. */
    usual_reach = 3,
};

static void reach(struct fw_accounts *accounts, const struct fw_frame_set *set, size_t at)
{
    struct fw_frame_range held = accounts->reached;
    size_t first = set->frames[at], last = first;
    if (first >= held.first && first < held.first + held.count)
        return;
    while (++at < set->count && set->frames[at] - last <= FW_REACH_FRAMES &&
           set->frames[at] - first < window_frames)
        last = set->frames[at];
    fw_reach_frames(accounts, (struct fw_frame_range){first, last - first + 1});
}

static void add_frame_of(struct fw_accounts *accounts, struct fw_account *account,
                         struct fw_track *track, size_t frame, double weight, uint32_t via)
{
    const struct fw_frames *frames = &accounts->analysis->capture->frames;
    fw_add_step(&accounts->window, account,
                (struct fw_step){track, frames->start_ns[frame], fw_frame_end_ns(frames, frame),
                                 weight, via});
}

static uint64_t wait_key(const struct fw_piece *piece)
{
    return fw_hash_mix(fw_pair_key(piece->pool, piece->resource),
                       fw_pair_key(piece->name, piece->stack));
}

static void add_beside(struct fw_accounts *accounts, struct fw_contrast *contrast,
                       const struct fw_map *on_path, size_t frame, double weight)
{
    struct fw_window *window = &accounts->window;
    size_t first = contrast->beside.pieces.count;
    if (!accounts->has_timeline) {
        fw_add_all_work(&accounts->columns, &contrast->beside, frame, weight);
    } else {
        FW_EACH (track, window->tracks.threads)
            if (fw_map_find(on_path, fw_pool_of(window, track)))
                add_frame_of(accounts, &contrast->beside, track, frame, weight, 0);
        FW_EACH (queue, window->tracks.queues)
            if (fw_map_find(on_path, fw_pool_of(window, queue)))
                add_frame_of(accounts, &contrast->beside, queue, frame, weight, 0);
    }
    /* A thread that is off the path idles, so its waits count only where the slow path waited. */
    size_t kept = first;
    for (size_t i = first; i < contrast->beside.pieces.count; i++) {
        struct fw_piece piece = contrast->beside.pieces.items[i];
        piece.via = (uint32_t)frame;
        if (fw_resource_is_own_cost(piece.resource) || fw_map_find(on_path, wait_key(&piece)))
            contrast->beside.pieces.items[kept++] = piece;
    }
    contrast->beside.pieces.count = kept;
}

/* A long job on the path may have begun frames ago, and is no usual cost of those frames. */
static bool is_clear(const struct fw_frames *frames, const struct fw_contrast *contrast,
                     size_t frame)
{
    return frame > contrast->frame || !contrast->slow.reached_ns ||
           fw_frame_end_ns(frames, frame) <= contrast->slow.reached_ns;
}

/* The pools that have enough of the slow path's time to be its cause, and the path's waits. */
static struct fw_map find_on_path(const struct fw_contrast *contrast)
{
    struct fw_map on_path = {0}, pool_us = {0};
    double least_us = 1e3 * FW_LEAST_PART * (contrast->ms - contrast->expected_ms);
    FW_EACH (piece, contrast->slow.pieces) {
        bool idles = piece->name && fw_resource_may_idle(piece->resource);
        /* What the GIL's holder does beside usual frames costs them nothing, and excuses nothing.
         */
        bool holds_gil = piece->via && contrast->slow.links.items[piece->via - 1].for_gil;
        if (!(piece->ms > 0) || holds_gil || !(idles || fw_resource_is_own_cost(piece->resource)))
            continue;
        if ((double)(*fw_map_slot(&pool_us, piece->pool) += (int64_t)(1e3 * piece->ms)) >= least_us)
            fw_map_slot(&on_path, piece->pool);
        if (idles)
            fw_map_slot(&on_path, wait_key(piece));
    }
    fw_map_release(&pool_us);
    return on_path;
}

static void add_usual(struct fw_accounts *accounts, struct fw_contrast *contrast,
                      const struct fw_frame_set *usual)
{
    struct fw_map on_path = find_on_path(contrast);
    double weight = 1 / (double)usual->count;
    const struct fw_frames *frames = &accounts->analysis->capture->frames;
    size_t clear = 0;
    for (size_t i = 0; i < usual->count; i++)
        clear += is_clear(frames, contrast, usual->frames[i]);
    contrast->usual_gpu_ms = usual->count ? 0 : NAN;
    for (size_t i = 0; i < usual->count; i++) {
        reach(accounts, usual, i);
        fw_add_account(accounts, &contrast->usual, usual->frames[i], weight);
        if (!clear || is_clear(frames, contrast, usual->frames[i]))
            add_beside(accounts, contrast, &on_path, usual->frames[i],
                       clear ? 1 / (double)clear : weight);
        contrast->usual_gpu_ms +=
            weight * fw_frame_value(frames, FW_COLUMN_GPU_BUSY_MS, usual->frames[i]);
    }
    fw_map_release(&on_path);
}

static void add_loads(struct fw_accounts *accounts, struct fw_contrast *contrast, size_t frame,
                      double weight)
{
    const struct fw_frames *frames = &accounts->analysis->capture->frames;
    int64_t from_ns = frames->start_ns[frame], to_ns = fw_frame_end_ns(frames, frame);
    FW_EACH (span, accounts->window.tracks.timeline.spans)
        if (span->flags & FW_SPAN_PROFILER)
            contrast->profiler_ms +=
                weight * fw_ms(fw_overlap_ns(span->start_ns, span->end_ns, from_ns, to_ns));
    FW_EACH (track, accounts->window.tracks.threads) {
        struct fw_load load = fw_track_load(track, from_ns, to_ns);
        contrast->process_run_ms += weight * load.run_ms;
        contrast->process_ready_ms += weight * load.ready_ms;
    }
}

struct fw_account fw_contrast_others(const struct fw_contrast *contrast)
{
    struct fw_accounts *accounts = contrast->accounts;
    const struct fw_frames *frames = &accounts->analysis->capture->frames;
    const struct fw_frame_set *slow = &contrast->frames;
    struct fw_account others = {0};
    struct fw_map waited = {0};
    FW_EACH (piece, contrast->slow.pieces)
        if (piece->resource == FW_ON_READY && piece->ms > 0)
            fw_map_slot(&waited, piece->thread);
    for (size_t i = 0; i < slow->count; i++) {
        size_t frame = slow->frames[i];
        reach(accounts, slow, i);
        FW_EACH (track, accounts->window.tracks.threads)
            if (!fw_map_find(&waited, track->thread) &&
                fw_track_load(track, frames->start_ns[frame], fw_frame_end_ns(frames, frame))
                        .run_ms > 0)
                add_frame_of(accounts, &others, track, frame, 1 / (double)slow->count, 0);
    }
    fw_map_release(&waited);
    return others;
}

static struct fw_contrast begin(struct fw_accounts *accounts, size_t frame, double expected_ms)
{
    fw_arena_release(&accounts->zones);
    accounts->window.tracks.kept_zones = &accounts->zones;
    accounts->reached = (struct fw_frame_range){0};
    fw_map_clear(&accounts->window.pool_of_thread);
    fw_map_clear(&accounts->window.pools);
    accounts->columns.expected_ms = expected_ms;
    double unknown = accounts->analysis->capture->detail & FW_HAS_SLICES ? 0 : NAN;
    return (struct fw_contrast){.accounts = accounts,
                                .frame = frame,
                                .expected_ms = expected_ms,
                                .process_run_ms = unknown,
                                .process_ready_ms = unknown};
}

/* One window for both sets, where they lie together. */
static void reach_both(struct fw_accounts *accounts, const struct fw_frame_set *slow,
                       const struct fw_frame_set *usual)
{
    size_t first = slow->frames[0], last = slow->frames[slow->count - 1];
    size_t usual_first = usual->count ? usual->frames[0] : first;
    size_t usual_last = usual->count ? usual->frames[usual->count - 1] : last;
    size_t loaded_first = usual_first + FW_REACH_FRAMES - usual_reach;
    loaded_first = loaded_first < first ? loaded_first : first;
    first = usual_first < first ? usual_first : first;
    last = usual_last > last ? usual_last : last;
    if (last - first >= window_frames)
        return;
    fw_reach_frames(accounts, (struct fw_frame_range){loaded_first, last - loaded_first + 1});
    accounts->reached = (struct fw_frame_range){first, last - first + 1};
}

struct fw_contrast fw_contrast_frames(struct fw_accounts *accounts, const struct fw_frame_set *slow,
                                      const struct fw_frame_set *usual, double expected_ms)
{
    const struct fw_frames *frames = &accounts->analysis->capture->frames;
    struct fw_contrast contrast = begin(accounts, slow->frames[0], expected_ms);
    contrast.frames = *slow;
    if (usual->count)
        contrast.around = (struct fw_frame_range){
            usual->frames[0], usual->frames[usual->count - 1] - usual->frames[0] + 1};
    accounts->columns.around = contrast.around;
    double weight = 1 / (double)slow->count;
    for (size_t i = 0; i < slow->count; i++) {
        contrast.ms += weight * fw_ms(frames->duration_ns[slow->frames[i]]);
        contrast.gpu_ms += weight * fw_frame_value(frames, FW_COLUMN_GPU_BUSY_MS, slow->frames[i]);
    }
    accounts->columns.averaged =
        slow->count > 1 && fw_frame_end_ns(frames, slow->frames[slow->count - 1]) -
                                   frames->start_ns[slow->frames[0]] >=
                               FW_NS_PER_S;
    reach_both(accounts, slow, usual);
    for (size_t i = 0; i < slow->count; i++) {
        reach(accounts, slow, i);
        fw_add_account(accounts, &contrast.slow, slow->frames[i], weight);
        add_loads(accounts, &contrast, slow->frames[i], weight);
    }
    add_usual(accounts, &contrast, usual);
    return contrast;
}

struct fw_contrast fw_contrast_freeze(struct fw_accounts *accounts, int64_t end_ns,
                                      const struct fw_frame_set *usual, double expected_ms)
{
    const struct fw_frames *frames = &accounts->analysis->capture->frames;
    size_t last = frames->count - 1;
    struct fw_contrast contrast = begin(accounts, last, expected_ms);
    contrast.ms = fw_ms(end_ns - fw_frame_end_ns(frames, last));
    contrast.process_run_ms = contrast.process_ready_ms = contrast.gpu_ms = NAN;
    if (accounts->has_timeline) {
        fw_window_load(&accounts->window, (struct fw_frame_range){last, 1}, end_ns);
        fw_walk_time(&accounts->window, &contrast.slow,
                     fw_presenting_thread(&accounts->window.tracks, last),
                     fw_frame_end_ns(frames, last), end_ns);
    }
    add_usual(accounts, &contrast, usual);
    return contrast;
}

void fw_contrast_release(struct fw_contrast *contrast)
{
    fw_account_release(&contrast->slow);
    fw_account_release(&contrast->usual);
    fw_account_release(&contrast->beside);
}
