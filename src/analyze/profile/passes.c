#include "analyze/profile/passes.h"

#include <string.h>

#include "analyze/frames/readings.h"
#include "analyze/profile/gpu_idle.h"
#include "analyze/profile/gpu_profile.h"
#include "analyze/profile/pass_tree.h"

/* All candidates together must have this much of the busy time to be worth a second queue. */
static const double least_async_share = 0.10;
/* A queue beside the busiest that overlaps less than this runs in turns with it. */
static const double least_overlap = 0.10;

/* With less of the busy time in doubt, no figure is out by more than that. */
static const double least_doubtful_share = 0.10;

struct ranked {
    int64_t ns;
    size_t index;
};

static int costliest_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return FW_COMPARE(b->ns, a->ns);
}

static const char *queue_name(const struct fw_analysis *analysis, size_t queue)
{
    const struct fw_capture *capture = analysis->capture;
    const char *name = fw_capture_text(capture, capture->queues.items[queue].name);
    return name ? name : fw_arena_printf(analysis->arena, "queue %zu", queue);
}

static double share_of(int64_t part_ns, int64_t whole_ns)
{
    return whole_ns ? fmin(1, (double)part_ns / (double)whole_ns) : NAN;
}

static bool computes_serially(const struct fw_pass_tree *tree, const struct fw_pass_node *node)
{
    return (node->flags & (FW_GPU_COMPUTE | FW_GPU_GRAPHICS)) == FW_GPU_COMPUTE &&
           share_of(node->serial_ns, tree->busy_ns) >= FW_LEAST_CANDIDATE_SHARE;
}

static struct fw_pass pass_of(const struct fw_analysis *analysis, const struct fw_pass_tree *tree,
                              size_t index, size_t frames)
{
    const struct fw_pass_node *node = &tree->nodes.items[index];
    struct fw_gpu_time time = fw_gpu_time_of(node->total_ns, frames);
    return (struct fw_pass){
        .path = fw_pass_tree_path(tree, analysis->arena, index),
        .name = fw_pass_tree_name(tree, analysis->arena, index),
        .parent = FW_NO_PASS,
        .flags = node->flags,
        .queue = node->several_queues ? NULL : queue_name(analysis, node->queue),
        .count = node->count,
        .time = time,
        .self = time,
        .share = share_of(node->total_ns, tree->busy_ns),
        .longest_ms = fw_ms(node->longest_ns),
        .async_candidate = computes_serially(tree, node) &&
                           (node->parent == FW_NO_PASS ||
                            !computes_serially(tree, &tree->nodes.items[node->parent])),
    };
}

static void list_passes(struct fw_passes *passes, const struct fw_analysis *analysis,
                        const struct fw_pass_tree *tree)
{
    FW_ARRAY(struct ranked) order = {0};
    for (size_t i = 0; i < tree->nodes.count; i++) {
        if (tree->nodes.items[i].count)
            FW_PUSH(order, (struct ranked){tree->nodes.items[i].total_ns, i});
    }
    FW_SORT(order, costliest_first);
    size_t *rank_after = fw_alloc(tree->nodes.count + 1, sizeof(*rank_after));
    passes->items = fw_arena_alloc(analysis->arena, order.count, sizeof(*passes->items));
    FW_EACH (ranked, order) {
        struct fw_pass *pass = &passes->items[passes->count++];
        *pass = pass_of(analysis, tree, ranked->index, passes->frames);
        rank_after[ranked->index] = passes->count;
        size_t parent = tree->nodes.items[ranked->index].parent;
        if (parent != FW_NO_PASS && rank_after[parent])
            fw_pass_adopt(passes, pass, rank_after[parent] - 1);
    }
    free(rank_after);
    FW_RELEASE(order);
}

static void list_queues(struct fw_passes *passes, const struct fw_scan *scan,
                        const struct fw_pass_tree *tree, int64_t known_ns)
{
    FW_ARRAY(struct ranked) order = {0};
    for (size_t i = 0; i < tree->capture->queues.count; i++) {
        if (tree->queues[i].busy_ns)
            FW_PUSH(order, (struct ranked){tree->queues[i].busy_ns, i});
    }
    FW_SORT(order, costliest_first);
    passes->queues = fw_arena_alloc(scan->analysis->arena, order.count, sizeof(*passes->queues));
    FW_EACH (ranked, order) {
        const struct fw_queue_tally *queue = &tree->queues[ranked->index];
        passes->queues[passes->queue_count++] = (struct fw_queue_use){
            .name = queue_name(scan->analysis, ranked->index),
            .abilities = queue->flags,
            .busy = fw_gpu_time_of(queue->busy_ns, passes->frames),
            .overlap = fw_gpu_time_of(queue->overlap_ns, passes->frames),
            .busy_share = share_of(queue->busy_ns, known_ns),
        };
    }
    FW_RELEASE(order);
}

static void find_async_candidates(const struct fw_passes *passes, fw_notes *notes)
{
    struct fw_gpu_time serial = {0};
    const struct fw_pass *largest = NULL;
    bool draws = false;
    for (size_t i = 0; i < passes->count; i++) {
        const struct fw_pass *pass = &passes->items[i];
        draws |= (pass->flags & FW_GPU_GRAPHICS) != 0;
        if (!pass->async_candidate)
            continue;
        largest = largest ? largest : pass;
        serial.total_ms += pass->time.total_ms;
        serial.ms_per_frame += pass->time.ms_per_frame;
    }
    double share = serial.total_ms / passes->busy.total_ms;
    if (!largest || !draws || share < least_async_share)
        return;
    FW_ADD_NOTE(*notes, FW_NOTE_SERIAL_COMPUTE, FW_SEVERITY_INFO,
                {serial.total_ms, serial.ms_per_frame, 100 * fmin(1, share)}, {largest->path});
}

static void find_queues_in_turns(const struct fw_passes *passes, fw_notes *notes)
{
    bool draws = false;
    for (size_t i = 0; i < passes->queue_count; i++)
        draws |= (passes->queues[i].abilities & FW_GPU_GRAPHICS) != 0;
    for (size_t i = 0; draws && i < passes->queue_count; i++) {
        const struct fw_queue_use *queue = &passes->queues[i];
        if ((queue->abilities & (FW_GPU_COMPUTE | FW_GPU_GRAPHICS)) != FW_GPU_COMPUTE ||
            queue->busy.total_ms < least_async_share * passes->busy.total_ms ||
            queue->overlap.total_ms >= least_overlap * queue->busy.total_ms)
            continue;
        double overlap_pct = 100 * queue->overlap.total_ms / queue->busy.total_ms;
        FW_ADD_NOTE(*notes, FW_NOTE_QUEUES_TAKE_TURNS, fw_medium_if(passes->idle.share < 0.2),
                    {queue->busy.total_ms, queue->busy.ms_per_frame, overlap_pct}, {queue->name});
        return;
    }
}

static bool has_unsplit(const struct fw_passes *passes)
{
    for (size_t i = 0; i < passes->count; i++)
        if (passes->items[i].flags & FW_GPU_UNSPLIT)
            return true;
    return false;
}

static void note_missing(const struct fw_capture *capture, const struct fw_passes *passes,
                         fw_notes *missing)
{
    if (!passes->measured) {
        FW_ADD_NOTE(*missing, FW_NOTE_NO_GPU_WORK);
        return;
    }
    if (passes->upper_bound)
        FW_ADD_NOTE(*missing, FW_NOTE_UPPER_BOUNDS);
    if (has_unsplit(passes))
        FW_ADD_NOTE(*missing, FW_NOTE_UNSPLIT_PASSES);
    /* Kernels have names of their own. */
    const char *api = fw_capture_fact(capture, FW_FACT_API);
    if (api && strcmp(api, "CUDA") == 0)
        return;
    for (size_t i = 0; i < passes->count; i++) {
        if (passes->items[i].flags & FW_GPU_MARKER)
            return;
    }
    FW_ADD_NOTE(*missing, FW_NOTE_NO_MARKERS);
}

/* The last few frames' work is always still queued when a capture stops. */
static bool is_partly_timed(const struct fw_frames *frames)
{
    size_t untimed = fw_column_unknowns(frames, FW_COLUMN_GPU_BUSY_MS, 0, frames->count);
    return untimed > 4 && untimed > frames->count / 10 && untimed < frames->count;
}

/* The index from which on the frames' work was still queued when the capture stopped. */
static size_t end_of_timed(const struct fw_frames *frames)
{
    size_t end = frames->count;
    while (end && fw_column_unknowns(frames, FW_COLUMN_GPU_BUSY_MS, end - 1, 1))
        end--;
    return end ? end : frames->count;
}

struct fw_passes fw_find_passes(const struct fw_analysis *analysis, fw_notes *notes,
                                fw_notes *missing)
{
    if (analysis->capture->gpu_profile.present)
        return fw_profile_passes(analysis, notes);
    struct fw_scan scan = {.analysis = analysis};
    struct fw_pass_tree tree = {.capture = analysis->capture};
    const struct fw_frames *all = &analysis->capture->frames;
    struct fw_idle_tally idle = {.partly_timed = analysis->capture->detail & FW_HAS_GPU_SPANS &&
                                                 is_partly_timed(all)};
    size_t untimed = 0, timed_end = end_of_timed(all);
    while (analysis->capture->detail & FW_HAS_GPU_SPANS && fw_scan_next(&scan)) {
        fw_pass_tree_add(&tree, &scan.timeline, scan.from_ns, scan.to_ns, scan.frame_count);
        fw_idle_tally_add(&idle, &scan, &tree.window_busy);
        size_t end = scan.first_frame + scan.frame_count;
        if (idle.partly_timed)
            untimed +=
                fw_column_unknowns(all, FW_COLUMN_GPU_BUSY_MS, scan.first_frame, scan.frame_count);
        else if (end > timed_end)
            untimed += end - (timed_end > scan.first_frame ? timed_end : scan.first_frame);
    }
    size_t frames = scan.frames_seen - untimed;
    struct fw_passes passes = {
        .measured = tree.busy_ns > 0,
        .sampled = scan.skips_windows,
        .upper_bound = !analysis->capture->facts[FW_FACT_SOFTWARE_GPU] &&
                       share_of(tree.may_idle_ns, tree.busy_ns) >= least_doubtful_share,
        .frames = frames,
        .busy = fw_gpu_time_of(tree.busy_ns, frames),
        .overlap = fw_gpu_time_of(tree.overlap_ns, frames),
        .idle = fw_idle_tally_finish(&idle, &scan, frames),
    };
    if (passes.measured) {
        list_passes(&passes, analysis, &tree);
        list_queues(&passes, &scan, &tree, scan.seen_ns - idle.unknown_ns);
    } else {
        struct fw_gpu_time unknown = {NAN, NAN};
        passes.busy = passes.overlap = unknown;
        passes.idle = (struct fw_gpu_idle){unknown, NAN, unknown, .thread = FW_NO_THREAD};
    }
    fw_pass_tree_release(&tree);
    if (notes) {
        find_async_candidates(&passes, notes);
        find_queues_in_turns(&passes, notes);
    }
    if (missing)
        note_missing(analysis->capture, &passes, missing);
    return passes;
}

/* Whether it would still be the costliest of its siblings if one of them had all their unsplit
 * time. */
static bool surely_leads(const struct fw_passes *passes, const struct fw_pass *pass)
{
    double rival_ms = 0, unknown_ms = 0;
    for (const struct fw_pass *other = passes->items; other < passes->items + passes->count;
         other++) {
        if (other->parent == pass->parent && other->flags & FW_GPU_UNSPLIT)
            unknown_ms = other->time.total_ms;
        else if (other->parent == pass->parent && other != pass)
            rival_ms = fmax(rival_ms, other->time.total_ms);
    }
    return !(pass->flags & FW_GPU_UNSPLIT) && pass->time.total_ms >= rival_ms + unknown_ms;
}

const struct fw_pass *fw_leading_pass(const struct fw_passes *passes)
{
    if (!passes->count || !surely_leads(passes, passes->items))
        return NULL;
    size_t leader = 0;
    for (size_t i = 1; i < passes->count; i++) {
        const struct fw_pass *pass = &passes->items[i];
        if (pass->parent == leader && 2 * pass->time.total_ms > passes->items[0].time.total_ms &&
            !(pass->flags & FW_GPU_UNSPLIT))
            leader = i;
    }
    return &passes->items[leader];
}
