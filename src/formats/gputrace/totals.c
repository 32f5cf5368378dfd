#include "formats/gputrace/totals.h"

#include "formats/gputrace/selection.h"

static void add_markers(const struct fw_gt_markers *markers, struct fw_arena *arena,
                        struct fw_gt_totals *totals)
{
    unsigned stage_depth = fw_gt_stage_depth(markers);
    struct fw_gt_leaf *leaves = fw_arena_alloc(arena, markers->rows.count, sizeof *leaves);
    totals->name_count = markers->names.texts.count + 1;
    const char **names = fw_arena_alloc(arena, totals->name_count, sizeof *names);
    totals->stages_ms = markers->rows.count ? 0 : NAN;
    for (uint32_t row = 0; row < markers->rows.count; row++) {
        const struct fw_gt_marker *marker = &markers->rows.items[row];
        if (marker->depth == stage_depth && !marker->is_repeat) {
            totals->stage_count++;
            totals->stages_ms += marker->total_ms;
        }
        if (!marker->is_leaf || marker->is_repeat)
            continue;
        if (!names[marker->name])
            names[marker->name] = fw_arena_keep(arena, fw_gt_marker_name(markers, row));
        bool is_timed = marker->instances && !marker->is_suspect;
        leaves[totals->leaf_count++] = (struct fw_gt_leaf){
            marker->name, is_timed ? marker->total_ms / marker->instances : NAN};
    }
    totals->leaves = leaves;
    totals->names = names;
}

const struct fw_gt_totals *fw_gt_totals_of(const struct fw_gt_bundle *bundle,
                                           struct fw_arena *arena)
{
    struct fw_gt_totals *totals = fw_arena_alloc(arena, 1, sizeof *totals);
    *totals = (struct fw_gt_totals){
        .values = bundle->metrics.global,
        .frame_ms = fw_arena_copy(arena, bundle->frame_ms, bundle->frame_count, sizeof(double)),
        .frame_count = bundle->frame_count,
        .frames_ms = bundle->timed_frames ? bundle->frames_ms : NAN,
        .mean_frame_ms = fw_gt_mean_frame_ms(bundle),
    };
    for (size_t i = 0; i < FW_GT_COUNTER_COUNT; i++)
        if (bundle->metrics.counters[i])
            totals->metrics[i] = fw_arena_keep(arena, bundle->metrics.counters[i]->name);
    add_markers(&bundle->markers, arena, totals);
    return totals;
}
