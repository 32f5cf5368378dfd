/* Everything in one run whose time or level can be set against another run's. */
#include <string.h>

#include "analyze/compare/run.h"
#include "analyze/frames/readings.h"
#include "analyze/profile/hot.h"
#include "knowledge/calls.h"

/* The time that one stack sample stands for, at the least. */
static const double sample_ms = 1;

struct collection {
    const struct fw_analysis *analysis;
    struct fw_arena *arena;
    struct fw_run *run;
    FW_ARRAY(struct fw_item) items;
    struct fw_map by_key; /* Indexes, from 1. */
};

static uint64_t hash_of(const char *text)
{
    return text ? fw_hash_bytes(text, strlen(text)) : 0;
}

static uint64_t key_of(enum fw_item_kind kind, const char *name)
{
    return fw_hash_mix(hash_of(name), kind);
}

/* Items of one key, such as a zone on several threads, add up. */
static void add(struct collection *collection, struct fw_item item)
{
    if (!item.name)
        return;
    item.key = item.key ? item.key : key_of(item.kind, item.name);
    int64_t *place = fw_map_slot(&collection->by_key, item.key);
    if (*place) {
        struct fw_item *earlier = &collection->items.items[*place - 1];
        earlier->ms += item.ms;
        earlier->variance += item.variance;
        earlier->amount += item.amount;
        return;
    }
    struct fw_arena *arena = collection->arena;
    item.name = fw_arena_keep(arena, item.name);
    item.site.function = fw_arena_keep(arena, item.site.function);
    item.site.location = fw_arena_keep(arena, item.site.location);
    item.detail = fw_arena_keep(arena, item.detail);
    item.fix = fw_arena_keep(arena, item.fix);
    FW_PUSH(collection->items, item);
    *place = (int64_t)collection->items.count;
}

/* `frames` is 0 for a capture without any, whose totals then stand. */
static struct fw_item cost(enum fw_item_kind kind, const char *name, double total_ms, double count,
                           size_t frames, bool sampled)
{
    double each = frames ? 1 / (double)frames : 1;
    return (struct fw_item){.kind = kind,
                            .name = name,
                            .ms = total_ms * each,
                            .variance = sampled ? fmax(total_ms, 0) * sample_ms * each * each : 0,
                            .amount = count * each,
                            .unit = frames ? "a frame" : "a run"};
}

static void add_passes(struct collection *collection, const struct fw_passes *passes)
{
    collection->run->kinds |= passes->count ? 1U << FW_ITEM_PASS | 1U << FW_ITEM_LIMITER : 0;
    for (size_t i = 0; i < passes->count; i++) {
        const struct fw_pass *pass = &passes->items[i];
        struct fw_item item = cost(FW_ITEM_PASS, pass->path, pass->time.total_ms,
                                   (double)pass->count, passes->frames, false);
        if (pass->parent != FW_NO_PASS)
            item.parent = key_of(FW_ITEM_PASS, passes->items[pass->parent].path);
        if (pass->limiter && pass->limiter->unit.key)
            item.detail = pass->limiter->limits ? pass->limiter->unit.words : "latency";
        add(collection, item);
    }
}

/* By function and pass: an edit moves the line and changes the shader's hash. */
static void add_draws(struct collection *collection, const struct fw_draws *draws)
{
    /* The least of a few frames' times still varies by this share, and by this for each call. */
    const double spread_share = 0.06, call_spread = 0.5;
    const struct fw_capture *capture = collection->analysis->capture;
    collection->run->kinds |= draws->frame ? 1U << FW_ITEM_DRAWS : 0;
    FW_EACH (group, draws->sites) {
        const struct fw_timed_draw *call = group->sum.costliest;
        struct fw_site site = fw_site_of(collection->analysis, call->site);
        const char *pass = fw_capture_text(capture, call->pass);
        const char *name =
            site.function ? site.function : fw_capture_text(capture, call->draw->call);
        double ms = fw_sum_ms(&group->sum, FW_AS_DRAWN), calls = (double)group->member_count;
        struct fw_item item = cost(FW_ITEM_DRAWS, name, ms, calls, 1, false);
        if (name && pass)
            item.name = fw_arena_printf(collection->analysis->arena, "%s/%s", pass, name);
        item.site = site;
        item.variance =
            pow(spread_share * ms, 2) + calls * pow(call_spread * draws->overhead_ms, 2);
        FW_EACH (finding, draws->findings)
            if (finding->site == call->site && finding->pass == call->pass && !item.fix)
                item.fix = fw_note_fix(&finding->note);
        add(collection, item);
    }
}

static void add_sync(struct collection *collection, const struct fw_sync *sync, size_t frames,
                     bool follows)
{
    struct fw_item item =
        cost(FW_ITEM_SYNC, sync->call, sync->total_ms, (double)sync->count, frames, false);
    /* Not by its line, which any edit above it moves. */
    item.key =
        fw_hash_mix(key_of(FW_ITEM_SYNC, sync->call), follows ? 0 : hash_of(sync->site.function));
    item.site = sync->site;
    item.fix = sync->fix;
    item.follows = follows || sync->verdict == FW_SYNC_HEALTHY;
    add(collection, item);
}

static void add_calls(struct collection *collection, const struct fw_explanation *explanation)
{
    const struct fw_syncs *syncs = &explanation->syncs;
    FW_EACH (sync, syncs->waits)
        add_sync(collection, sync, syncs->frames, false);
    FW_EACH (sync, syncs->presents)
        add_sync(collection, sync, syncs->frames, true);
    FW_EACH (use, explanation->calls.uses) {
        struct fw_item item = cost(FW_ITEM_CALL, use->name, use->total_ms, (double)use->count,
                                   explanation->calls.frames, use->sampled);
        item.follows = fw_call_presents(use->kind) || use->kind == FW_CALL_WAIT ||
                       use->kind == FW_CALL_EVENT_WAIT;
        add(collection, item);
    }
    if (explanation->calls.uses.count)
        collection->run->kinds |= 1U << FW_ITEM_CALL | 1U << FW_ITEM_SYNC;
}

static void add_zones(struct collection *collection)
{
    const struct fw_capture *capture = collection->analysis->capture;
    if (!(capture->detail & FW_HAS_SPANS))
        return;
    collection->run->kinds |= 1U << FW_ITEM_ZONE | 1U << FW_ITEM_WAIT;
    struct fw_overview uses = fw_find_time_uses(collection->analysis);
    FW_EACH (use, uses.zones)
        if (use->kind == FW_CALL_ZONE)
            add(collection, cost(FW_ITEM_ZONE, use->name, use->self_ms, (double)use->count,
                                 uses.frames, false));
    /* The other threads' waits grow with any longer frame. */
    FW_EACH (use, uses.waits) {
        if (capture->frame_thread != FW_NO_THREAD && use->thread != capture->frame_thread)
            continue;
        struct fw_item item = cost(FW_ITEM_WAIT, use->name, use->self_ms, NAN, uses.frames, false);
        item.follows =
            use->kind != FW_CALL_IO && use->kind != FW_CALL_LOCK &&
            (use->kind != FW_CALL_SLEEP || collection->run->bound.kind == FW_BOUND_CAPPED);
        add(collection, item);
    }
    fw_overview_release(&uses);
}

static void add_functions(struct collection *collection)
{
    const struct fw_analysis *analysis = collection->analysis;
    if (!(analysis->capture->detail & FW_HAS_SAMPLES))
        return;
    collection->run->kinds |= 1U << FW_ITEM_FUNCTION;
    struct fw_hot hot = fw_find_hot(analysis, FW_NO_FRAME, (struct fw_name_filter){0});
    FW_EACH (function, hot.functions) {
        if (fw_map_find(&collection->by_key, key_of(FW_ITEM_CALL, function->function)))
            continue;
        struct fw_item item =
            cost(FW_ITEM_FUNCTION, function->function, function->self_ms, NAN, hot.frames, true);
        item.site.location = fw_frame_location(analysis, function->line);
        add(collection, item);
    }
    FW_RELEASE(hot.functions);
}

static void add_causes(struct collection *collection, const struct fw_causes *causes)
{
    struct fw_run *run = collection->run;
    if (!isnan(run->measures[FW_MEASURE_STUTTERS].value))
        run->kinds |= 1U << FW_ITEM_STUTTER | 1U << FW_ITEM_STRETCH;
    FW_EACH (group, causes->groups) {
        const struct fw_cause *cause = &group->worst->cause;
        enum fw_item_kind kind =
            group->worst->slowdown.count > 1 ? FW_ITEM_STRETCH : FW_ITEM_STUTTER;
        add(collection, (struct fw_item){
                            .kind = kind,
                            .key = fw_hash_mix(fw_cause_identity(cause), kind),
                            .name = cause->name ? cause->name : fw_cause_name(cause->kind),
                            .site = cause->site,
                            .ms = group->lost_ms / (double)run->stats.count,
                            .amount = (double)group->count,
                            .unit = "a run",
                            .detail = fw_cause_name(cause->kind),
                            .fix = cause->fix,
                            .cause = cause->kind,
                            .is_nameless = !cause->name,
                            .is_chance = fw_cause_is_chance(cause),
                        });
    }
}

static void add_metric(struct collection *collection, const char *name, double value,
                       const char *unit)
{
    if (isfinite(value) && !fw_map_find(&collection->by_key, key_of(FW_ITEM_METRIC, name)))
        add(collection,
            (struct fw_item){
                .kind = FW_ITEM_METRIC, .name = name, .ms = NAN, .amount = value, .unit = unit});
}

static void add_metrics(struct collection *collection)
{
    static const struct {
        enum fw_counter_kind kind;
        const char *name, *unit;
        double scale;
    } counters[] = {
        {FW_COUNTER_GPU_LOAD_PCT, "GPU load", "%", 1},
        {FW_COUNTER_GPU_CLOCK_MHZ, "GPU clock", "MHz", 1},
        {FW_COUNTER_GPU_TEMP_C, "GPU temperature", "°C", 1},
        {FW_COUNTER_GPU_POWER_W, "GPU power", "W", 1},
        {FW_COUNTER_VRAM_USED_MIB, "VRAM used", "MiB", 1},
        {FW_COUNTER_THERMAL_THROTTLE, "GPU throttled by heat", "%", 100},
        {FW_COUNTER_POWER_THROTTLE, "GPU throttled by power", "%", 100},
        {FW_COUNTER_CPU_LOAD_PCT, "CPU load of the machine", "%", 1},
    };
    const struct fw_capture *capture = collection->analysis->capture;
    collection->run->kinds |= 1U << FW_ITEM_METRIC;
    add_metric(collection, "GPU load",
               fw_column_mean(&capture->frames, FW_COLUMN_GPU_LOAD_PCT, 0, capture->frames.count),
               "%");
    for (size_t i = 0; i < FW_COUNT_OF(counters); i++) {
        struct fw_reading reading =
            fw_counter_reading(capture, counters[i].kind, capture->start_ns, capture->end_ns);
        add_metric(collection, counters[i].name, reading.mean * counters[i].scale,
                   counters[i].unit);
    }
    FW_EACH (metric, capture->gpu_profile.metrics)
        add_metric(collection, metric->name, metric->value, metric->is_percent ? "%" : "");
}

void fw_collect_items(const struct fw_analysis *analysis, const struct fw_explanation *explanation,
                      struct fw_arena *arena, struct fw_run *run)
{
    struct collection collection = {analysis, arena, run};
    add_passes(&collection, &explanation->passes);
    add_draws(&collection, &explanation->draws);
    add_calls(&collection, explanation);
    add_zones(&collection);
    add_functions(&collection);
    add_causes(&collection, &explanation->causes);
    add_metrics(&collection);
    run->item_count = collection.items.count;
    run->items = fw_arena_copy(arena, collection.items.items, run->item_count, sizeof *run->items);
    FW_RELEASE(collection.items);
    fw_map_release(&collection.by_key);
}
