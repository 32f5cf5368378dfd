#include "analyze/fleet/summary.h"

#include <string.h>

#include "analyze/compare/run.h"

static void keep_worst(struct fw_arena *arena, struct fw_tally *tally,
                       const struct fw_digest *digest, struct fw_loss loss)
{
    loss.name = fw_arena_keep(arena, loss.name);
    loss.fix = fw_arena_keep(arena, loss.fix);
    loss.site.function = fw_arena_keep(arena, loss.site.function);
    loss.site.location = fw_arena_keep(arena, loss.site.location);
    tally->worst = loss;
    tally->worst_path = fw_arena_keep(arena, digest->path);
}

static void add_loss(struct fw_arena *arena, struct fw_run_set *set, const struct fw_digest *digest,
                     const struct fw_loss *loss)
{
    int64_t *place = fw_map_slot(&set->by_id, loss->cause_id);
    if (!*place) {
        FW_PUSH(set->causes, (struct fw_tally){0});
        *place = (int64_t)set->causes.count;
    }
    struct fw_tally *tally = &set->causes.items[*place - 1];
    if (!tally->count || loss->lost_us > tally->worst.lost_us)
        keep_worst(arena, tally, digest, *loss);
    if (digest->build &&
        (!tally->first_order || strcmp(digest->build_order, tally->first_order) < 0)) {
        tally->first_build = fw_arena_keep(arena, digest->build);
        tally->first_order = fw_arena_keep(arena, digest->build_order);
    }
    tally->runs += tally->last_run != set->runs;
    tally->last_run = set->runs;
    tally->count++;
    tally->lost_us += loss->lost_us;
    set->count++;
    set->lost_us += loss->lost_us;
}

static void add_run(struct fw_arena *arena, struct fw_run_set *set, const struct fw_digest *digest)
{
    set->runs++;
    set->frames += digest->play.count;
    set->seconds += digest->play.seconds;
    set->worst_p99_ms = fmax(set->worst_p99_ms, digest->play.p99_ms);
    for (const struct fw_loss *loss = digest->losses; loss < digest->losses + digest->loss_count;
         loss++) {
        if (loss->startup)
            set->startup_us += loss->lost_us;
        else if (loss->external)
            set->external_us += loss->lost_us;
        else
            add_loss(arena, set, digest, loss);
    }
}

static struct fw_run_set *set_of(struct fw_summary *summary, const struct fw_digest *digest)
{
    const char *value = fw_digest_value(digest, summary->by);
    int64_t *place =
        fw_map_slot(&summary->set_by_value, value ? fw_hash_bytes(value, strlen(value) + 1) : 0);
    if (!*place) {
        FW_PUSH(summary->sets, (struct fw_run_set){fw_arena_keep(&summary->arena, value)});
        *place = (int64_t)summary->sets.count;
    }
    struct fw_run_set *set = &summary->sets.items[*place - 1];
    if (value && value == digest->build &&
        (!set->order || strcmp(digest->build_order, set->order) < 0))
        set->order = fw_arena_keep(&summary->arena, digest->build_order);
    else if (value && !set->order)
        set->order = fw_sorting_text(&summary->arena, value);
    return set;
}

bool fw_summary_add(struct fw_summary *summary, const struct fw_digest *digest)
{
    if ((*fw_map_slot(&summary->seen, digest->id))++) {
        summary->repeats++;
        return false;
    }
    add_run(&summary->arena, &summary->all, digest);
    if (summary->by)
        add_run(&summary->arena, set_of(summary, digest), digest);
    return true;
}

static int costliest_first(const void *a, const void *b)
{
    const struct fw_tally *first = a, *second = b;
    return first->lost_us != second->lost_us
               ? FW_COMPARE(second->lost_us, first->lost_us)
               : FW_COMPARE(first->worst.cause_id, second->worst.cause_id);
}

static int commonest_first(const void *a, const void *b)
{
    const struct fw_tally *first = a, *second = b;
    return first->runs != second->runs ? FW_COMPARE(second->runs, first->runs)
                                       : costliest_first(a, b);
}

static int in_order(const void *a, const void *b)
{
    const struct fw_run_set *first = a, *second = b;
    if (!first->order || !second->order)
        return !first->order - !second->order;
    int order = strcmp(first->order, second->order);
    return order ? order : strcmp(first->value, second->value);
}

static int costliest_last(const void *a, const void *b)
{
    const struct fw_run_set *first = a, *second = b;
    return first->order && second->order && first->lost_us != second->lost_us
               ? FW_COMPARE(first->lost_us, second->lost_us)
               : in_order(a, b);
}

void fw_summary_rank(struct fw_summary *summary, bool by_runs, size_t top)
{
    FW_SORT(summary->all.causes, (by_runs ? commonest_first : costliest_first));
    FW_EACH (set, summary->sets)
        FW_SORT(set->causes, (by_runs ? commonest_first : costliest_first));
    size_t first = 0;
    if (top && summary->sets.count > top && strcmp(summary->by, "build") != 0) {
        FW_SORT(summary->sets, costliest_last);
        first = summary->sets.count - top;
    }
    if (summary->sets.count)
        qsort(summary->sets.items + first, summary->sets.count - first, sizeof *summary->sets.items,
              in_order);
}

static void release_set(struct fw_run_set *set)
{
    FW_RELEASE(set->causes);
    fw_map_release(&set->by_id);
}

void fw_summary_release(struct fw_summary *summary)
{
    release_set(&summary->all);
    FW_EACH (set, summary->sets)
        release_set(set);
    FW_RELEASE(summary->sets);
    FW_RELEASE(summary->unread);
    FW_RELEASE(summary->warnings);
    fw_map_release(&summary->seen);
    fw_map_release(&summary->set_by_value);
    fw_arena_release(&summary->arena);
}
