#include "analyze/verdict/excess.h"

#include "knowledge/scripts.h"

/* Routine work varies by this much, which adds up on a path through several frames of it. */
static const double drift_share = 0.25;
enum {
    /* Deeper zones count as the outer ones, so that the time stays linear. */
    most_zones_summed = 256
};

enum side {
    side_slow,
    side_usual,
    side_beside,
};

struct summer {
    const struct fw_analysis *analysis;
    fw_excesses excesses;
    struct fw_map index;
    enum side side;
};

struct fw_scope fw_scope_of(const struct fw_piece *piece)
{
    bool pooled = fw_resource_is_own_cost(piece->resource) || fw_resource_may_idle(piece->resource);
    return (struct fw_scope){pooled ? piece->pool : FW_ANY, piece->resource, FW_ANY};
}

static bool holds(struct fw_scope scope, const struct fw_piece *piece)
{
    return (scope.pool == FW_ANY || scope.pool == piece->pool) &&
           (scope.work == FW_ANY || scope.work == piece->work) &&
           (scope.resource == FW_ANY
                ? piece->resource != FW_ON_READY && piece->resource != FW_ON_STOPPED
                : scope.resource == piece->resource);
}

/* In a pool, a job's usual cost is the most that any one thread spends on it in a frame. */
static void add_beside(struct fw_excess *excess, const struct fw_piece *piece)
{
    const struct fw_piece *last = excess->busiest_from;
    if (last && last->via != piece->via) {
        excess->beside_ms += excess->frame_ms;
        excess->frame_ms = 0;
    }
    if (last && (last->via != piece->via || last->thread != piece->thread))
        excess->thread_ms = 0;
    excess->busiest_from = piece;
    excess->thread_ms += piece->ms;
    excess->frame_ms = fmax(excess->frame_ms, excess->thread_ms);
}

static void add_slow(struct fw_excess *excess, const struct fw_piece *piece, struct fw_excess like)
{
    excess->ms += piece->ms;
    excess->faults += piece->faults;
    excess->samples += piece->ms > 0 ? 1 : -1;
    if (piece->ms <= 0)
        return;
    excess->gross_ms += piece->ms;
    excess->spin_ms += piece->flags & FW_PIECE_SPINS ? piece->ms : 0;
    excess->start_ns =
        excess->largest ? fw_min_i64(excess->start_ns, piece->start_ns) : piece->start_ns;
    excess->end_ns = excess->largest ? fw_max_i64(excess->end_ns, piece->end_ns) : piece->end_ns;
    if (excess->largest && piece->ms <= excess->largest->ms)
        return;
    excess->largest = piece;
    excess->zone = like.zone;
    excess->frame = like.frame;
    excess->depth = like.depth;
    excess->for_one_caller = like.for_one_caller;
}

static void add(struct summer *summer, uint64_t key, const struct fw_piece *piece,
                struct fw_excess like)
{
    int64_t *place = summer->side == side_slow ? fw_map_slot(&summer->index, key)
                                               : fw_map_find(&summer->index, key);
    if (!place)
        return;
    if (!*place) {
        FW_PUSH(summer->excesses, (struct fw_excess){0});
        *place = (int64_t)summer->excesses.count;
    }
    struct fw_excess *excess = &summer->excesses.items[*place - 1];
    /* Recursion counts once. */
    if (excess->counted == piece)
        return;
    excess->counted = piece;
    if (summer->side == side_slow) {
        add_slow(excess, piece, like);
    } else if (summer->side == side_usual) {
        excess->usual_ms += piece->ms;
    } else {
        add_beside(excess, piece);
    }
}

static void add_frames(struct summer *summer, const struct fw_piece *piece, enum fw_by by)
{
    const struct fw_stacks *stacks = &summer->analysis->capture->stacks;
    unsigned depth = UINT32_MAX;
    for (fw_stack own = fw_user_frame(summer->analysis, piece->stack); own; depth -= 2) {
        const struct fw_stack_frame *frame = fw_stack_top(stacks, own);
        fw_stack calling = fw_user_frame(summer->analysis, frame->caller);
        const struct fw_stack_frame *caller = fw_stack_top(stacks, calling);
        uint64_t key = fw_function_key(frame);
        if (by == FW_BY_LINE) {
            add(summer, fw_hash_mix(key, frame->line), piece, (struct fw_excess){.frame = own});
        } else {
            add(summer, key, piece, (struct fw_excess){.frame = own, .depth = depth - 1});
            if (caller)
                add(summer, fw_hash_mix(key, fw_function_key(caller)), piece,
                    (struct fw_excess){.frame = own, .depth = depth, .for_one_caller = true});
        }
        own = calling;
    }
}

static void add_piece(struct summer *summer, const struct fw_piece *piece, enum fw_by by)
{
    struct fw_scope scope = fw_scope_of(piece);
    const struct fw_zone *zone = piece->zone;
    switch (by) {
    case FW_BY_RESOURCE:
        add(summer, fw_pair_key(scope.pool, scope.resource), piece, (struct fw_excess){0});
        break;
    case FW_BY_WORK:
        add(summer, piece->work, piece, (struct fw_excess){0});
        break;
    case FW_BY_CALL:
        add(summer, piece->name, piece, (struct fw_excess){0});
        break;
    case FW_BY_ZONE:
        for (int i = 0; zone && i < most_zones_summed; zone = zone->outer, i++)
            add(summer, zone->key, piece, (struct fw_excess){.zone = zone, .depth = zone->depth});
        break;
    default:
        add_frames(summer, piece, by);
    }
}

fw_excesses fw_find_excesses(const struct fw_analysis *analysis, const struct fw_contrast *contrast,
                             struct fw_scope scope, enum fw_by by)
{
    const struct fw_account *sides[] = {&contrast->slow, &contrast->usual, &contrast->beside};
    struct summer summer = {analysis};
    for (; summer.side <= side_beside; summer.side++)
        FW_EACH (piece, sides[summer.side]->pieces)
            if (holds(scope, piece) || (by == FW_BY_RESOURCE && scope.resource == FW_ANY))
                add_piece(&summer, piece, by);
    fw_map_release(&summer.index);

    size_t kept = 0;
    FW_EACH (excess, summer.excesses) {
        if (!excess->largest)
            continue;
        /* A path that stays on one track for several frames holds as many frames' usual work. */
        double frames =
            (double)fw_map_get(&contrast->slow.frames_covered, excess->largest->pool, 0) / 1e6;
        double beside_ms = (excess->beside_ms + excess->frame_ms) * fmax(1, frames);
        excess->frames = beside_ms > excess->usual_ms ? fmax(1, frames) : 1;
        excess->doubt_ms = drift_share * beside_ms * (excess->frames - 1) / excess->frames;
        excess->usual_ms = fmax(excess->usual_ms, beside_ms);
        summer.excesses.items[kept++] = *excess;
    }
    summer.excesses.count = kept;
    return summer.excesses;
}

struct fw_excess *fw_largest_excess(const fw_excesses *excesses)
{
    struct fw_excess *largest = NULL;
    FW_EACH (excess, *excesses)
        if (!largest || fw_excess_ms(excess) > fw_excess_ms(largest))
            largest = excess;
    return largest;
}

struct fw_excess fw_top_excess(const struct fw_analysis *analysis,
                               const struct fw_contrast *contrast, struct fw_scope scope,
                               enum fw_by by)
{
    fw_excesses all = fw_find_excesses(analysis, contrast, scope, by);
    struct fw_excess top = all.count ? *fw_largest_excess(&all) : (struct fw_excess){0};
    FW_RELEASE(all);
    return top;
}
