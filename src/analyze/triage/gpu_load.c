#include "analyze/triage/gpu_load.h"

#include <math.h>

#include "base/stats.h"

enum {
    ACTIVE_SM_PCT = 10,
    BUSY_SM_PCT = 50,
    SATURATED_SM_PCT = 80,
    LEAST_SERIES = 10, /* Fewer samples show no shape. */
    LEAST_GROWTH_MIB = 64,
};

const struct fw_throttle_reason fw_throttle_reasons[] = {
    {FW_THROTTLE_HW_POWER_BRAKE, "hw-power-brake", "the power supply's brake"},
    {FW_THROTTLE_HW_SLOWDOWN, "hw-slowdown", "a hardware slowdown"},
    {FW_THROTTLE_HW_THERMAL, "hw-thermal", "its overheating protection"},
    {FW_THROTTLE_SW_POWER_CAP, "sw-power-cap", "its power cap"},
    {FW_THROTTLE_SW_THERMAL, "sw-thermal", "heat"},
    {0},
};

const char *fw_throttle_words(struct fw_arena *arena, unsigned throttle)
{
    const char *text = "";
    for (const struct fw_throttle_reason *reason = fw_throttle_reasons; reason->bit; reason++) {
        if (throttle & reason->bit)
            text = fw_arena_printf(arena, "%s%s%s (%s)", text, *text ? " and " : "", reason->words,
                                   reason->name);
    }
    return text;
}

struct samples {
    const struct fw_gpu_sample **items;
    size_t count, capacity;
};

static struct samples part(struct samples all, size_t first, size_t end)
{
    return (struct samples){all.items + first, end - first};
}

static double mean_of(struct samples samples, enum fw_gpu_metric metric)
{
    double sum = 0, count = 0;
    FW_EACH (sample, samples) {
        if (!isnan((*sample)->value[metric])) {
            sum += (*sample)->value[metric];
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static double percentile_of(struct samples samples, enum fw_gpu_metric metric, unsigned percent)
{
    FW_ARRAY(double) values = {0};
    FW_EACH (sample, samples) {
        if (!isnan((*sample)->value[metric]))
            FW_PUSH(values, (*sample)->value[metric]);
    }
    double result = values.count ? fw_percentile(values.items, values.count, percent) : NAN;
    FW_RELEASE(values);
    return result;
}

/* A snapshot was taken at another time than a series, so it stays out of the series' means. */
static void split_off_snapshots(const struct fw_gpu_state *gpu, struct samples *series,
                                struct samples *snapshots)
{
    struct fw_map counts = {0};
    FW_EACH (sample, gpu->samples)
        ++*fw_map_slot(&counts, sample->source);
    FW_EACH (sample, gpu->samples) {
        struct samples *list = fw_map_get(&counts, sample->source, 0) > 1 ? series : snapshots;
        FW_PUSH(*list, sample);
    }
    fw_map_release(&counts);
    bool series_has_load = !isnan(mean_of(*series, FW_GPU_SM_PCT));
    if (!series->count || (!series_has_load && !isnan(mean_of(*snapshots, FW_GPU_SM_PCT)))) {
        FW_EACH (sample, *snapshots)
            FW_PUSH(*series, *sample);
        snapshots->count = 0;
    }
}

static struct samples active_window(struct samples all)
{
    size_t first = 0, end = all.count;
    while (first < end && !(all.items[first]->value[FW_GPU_SM_PCT] >= ACTIVE_SM_PCT))
        first++;
    while (first < end && !(all.items[end - 1]->value[FW_GPU_SM_PCT] >= ACTIVE_SM_PCT))
        end--;
    return end - first >= LEAST_SERIES ? part(all, first, end) : all;
}

static double growth_mib_s(struct samples window, double total_mib)
{
    size_t third = window.count / 3, last = window.count - third;
    if (window.count < LEAST_SERIES || window.items[0]->source != window.items[last]->source)
        return NAN;
    double early = percentile_of(part(window, 0, third), FW_GPU_VRAM_USED_MIB, 50);
    double middle = percentile_of(part(window, third, last), FW_GPU_VRAM_USED_MIB, 50);
    double late = percentile_of(part(window, last, window.count), FW_GPU_VRAM_USED_MIB, 50);
    double step = fmax(LEAST_GROWTH_MIB, total_mib / 100);
    if (!(middle - early >= step && late - middle >= step))
        return NAN;
    /* Without times, nvidia-smi's default of a row a second applies. */
    double seconds = window.items[last]->time_s - window.items[0]->time_s;
    return (late - early) / (seconds > 0 ? seconds : (double)last);
}

static unsigned frequent_reasons(struct samples samples, unsigned wanted)
{
    unsigned frequent = 0;
    for (const struct fw_throttle_reason *reason = fw_throttle_reasons; reason->bit; reason++) {
        size_t seen = 0, known = 0;
        FW_EACH (sample, samples) {
            known += (*sample)->throttle_known;
            seen += ((*sample)->throttle & reason->bit & wanted) != 0;
        }
        if (seen && 10 * seen >= known)
            frequent |= reason->bit;
    }
    return frequent;
}

static void sum_up_busy(struct fw_gpu_load *load, struct samples all)
{
    struct samples busy = {0}, saturated = {0}, capped = {0};
    double slowed = 0, known = 0;
    FW_EACH (item, all) {
        const struct fw_gpu_sample *sample = *item;
        load->throttle_known |= sample->throttle_known;
        if (!(sample->value[FW_GPU_SM_PCT] >= BUSY_SM_PCT))
            continue;
        FW_PUSH(busy, sample);
        if (sample->value[FW_GPU_SM_PCT] > SATURATED_SM_PCT)
            FW_PUSH(saturated, sample);
        bool is_capped = sample->throttle & FW_THROTTLE_SW_POWER_CAP;
        if (is_capped)
            FW_PUSH(capped, sample);
        known += sample->throttle_known;
        slowed += (sample->throttle & (FW_THROTTLE_THERMAL | FW_THROTTLE_HARDWARE)) ||
                  (is_capped && sample->value[FW_GPU_CLOCK_MHZ] < load->top_clock_mhz / 2);
    }
    for (int metric = 0; metric < FW_GPU_FIRST_LIMIT; metric++)
        load->busy[metric] = percentile_of(busy, metric, 50);
    load->saturated_pstate = percentile_of(saturated, FW_GPU_PSTATE, 50);
    load->capped_clock_mhz = percentile_of(capped, FW_GPU_CLOCK_MHZ, 50);
    load->slowed_pct = known > 0 ? 100 * slowed / known : NAN;
    /* GPUs at rest raise the software flags too. */
    load->throttle |= frequent_reasons(busy, FW_THROTTLE_ANY & ~FW_THROTTLE_HARDWARE);
    FW_RELEASE(busy);
    FW_RELEASE(saturated);
    FW_RELEASE(capped);
}

struct fw_gpu_load fw_gpu_load(const struct fw_gpu_state *gpu)
{
    struct samples series = {0}, snapshots = {0};
    split_off_snapshots(gpu, &series, &snapshots);
    struct samples window = active_window(series);
    struct fw_gpu_load load = {.gpu = gpu, .samples = series.count};
    for (int metric = 0; metric < FW_GPU_FIRST_LIMIT; metric++) {
        load.mean[metric] = mean_of(series, metric);
        load.peak[metric] = percentile_of(series, metric, 100);
        load.active[metric] = mean_of(window, metric);
    }
    double *used_mib = &load.peak[FW_GPU_VRAM_USED_MIB];
    if (isnan(*used_mib))
        *used_mib = percentile_of(snapshots, FW_GPU_VRAM_USED_MIB, 100);
    load.vram_total_mib = gpu->limits.value[FW_GPU_VRAM_TOTAL_MIB];
    load.vram_full_pct = gpu->shares_ram ? NAN : 100 * *used_mib / load.vram_total_mib;
    load.top_clock_mhz = gpu->limits.value[FW_GPU_MAX_CLOCK_MHZ];
    if (isnan(load.top_clock_mhz))
        load.top_clock_mhz = load.peak[FW_GPU_CLOCK_MHZ];

    bool has_shape = window.count >= LEAST_SERIES;
    load.sm_low = has_shape ? percentile_of(window, FW_GPU_SM_PCT, 10) : NAN;
    load.sm_high = has_shape ? percentile_of(window, FW_GPU_SM_PCT, 90) : NAN;
    load.vram_growth_mib_s = growth_mib_s(window, load.vram_total_mib);
    load.throttle = frequent_reasons(series, FW_THROTTLE_HARDWARE) |
                    frequent_reasons(snapshots, FW_THROTTLE_HARDWARE);
    sum_up_busy(&load, series);
    FW_RELEASE(series);
    FW_RELEASE(snapshots);
    return load;
}
