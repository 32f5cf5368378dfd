#include "analyze/triage/gpu_load.h"

#include <math.h>
#include <string.h>

#include "knowledge/machine.h"
#include "support/base/stats.h"

enum {
    ACTIVE_SM_PCT = 10,
    SATURATED_SM_PCT = 80,
    LEAST_SERIES = 10, /* Fewer samples show no shape. */
    LEAST_GROWTH_MIB = 64,
    FIRST_RESTING_PSTATE = 8,
    AT_LIMIT_PCT = 95,       /* Of the power limit, which readings waver around. */
    RESTING_CLOCK_MHZ = 350, /* GPUs rest at 300 or less, and work at more. */
    LIGHT_MEMORY_PCT = 20,
    GEN3_LANE_MB_S = 985,
    USUAL_LANES = 16,
};

struct samples {
    const struct fw_gpu_sample **items;
    size_t count, capacity;
};

static struct samples part(struct samples all, size_t first, size_t end)
{
    return (struct samples){all.items + first, end - first};
}

struct summary {
    double mean[FW_GPU_FIRST_LIMIT], peak[FW_GPU_FIRST_LIMIT];
};

static struct summary summary_of(struct samples samples)
{
    struct summary summary = {0};
    size_t counts[FW_GPU_FIRST_LIMIT] = {0};
    FW_EACH (sample, samples) {
        for (int metric = 0; metric < FW_GPU_FIRST_LIMIT; metric++) {
            double value = (*sample)->value[metric];
            if (isnan(value))
                continue;
            summary.mean[metric] += value;
            if (!counts[metric]++ || value > summary.peak[metric])
                summary.peak[metric] = value;
        }
    }
    for (int metric = 0; metric < FW_GPU_FIRST_LIMIT; metric++) {
        summary.mean[metric] = counts[metric] ? summary.mean[metric] / (double)counts[metric] : NAN;
        summary.peak[metric] = counts[metric] ? summary.peak[metric] : NAN;
    }
    return summary;
}

static bool has_load(struct samples samples)
{
    FW_EACH (sample, samples) {
        if (!isnan((*sample)->value[FW_GPU_SM_PCT]))
            return true;
    }
    return false;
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
    if (!series->count || (!has_load(*series) && has_load(*snapshots))) {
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
    size_t seen[FW_THROTTLE_REASON_COUNT] = {0}, known = 0;
    FW_EACH (sample, samples) {
        known += (*sample)->throttle_known;
        for (size_t i = 0; (*sample)->throttle && i < FW_COUNT_OF(seen); i++)
            seen[i] += ((*sample)->throttle & fw_throttle_reasons[i].bit & wanted) != 0;
    }
    unsigned frequent = 0;
    for (size_t i = 0; i < FW_COUNT_OF(seen); i++)
        frequent |= seen[i] && 10 * seen[i] >= known ? fw_throttle_reasons[i].bit : 0;
    return frequent;
}

static void sum_up_busy(struct fw_gpu_load *load, struct samples all)
{
    struct samples busy = {0}, saturated = {0}, capped = {0}, awake = {0};
    double slowed = 0, known = 0;
    FW_EACH (item, all) {
        const struct fw_gpu_sample *sample = *item;
        load->throttle_known |= sample->throttle_known;
        if (isnan(load->peak[FW_GPU_SM_PCT])
                ? !(sample->value[FW_GPU_PSTATE] >= FIRST_RESTING_PSTATE)
                : sample->value[FW_GPU_SM_PCT] >= FW_BUSY_SM_PCT)
            FW_PUSH(awake, sample);
        if (!(sample->value[FW_GPU_SM_PCT] >= FW_BUSY_SM_PCT))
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
    for (int metric = 0; metric < FW_GPU_FIRST_LIMIT; metric++) {
        bool rests = metric >= FW_GPU_CLOCK_MHZ && !isnan(load->mean[metric]);
        load->busy[metric] = rests ? percentile_of(busy, metric, 50) : NAN;
    }
    load->saturated_pstate = percentile_of(saturated, FW_GPU_PSTATE, 50);
    load->saturated_clock_mhz = percentile_of(saturated, FW_GPU_CLOCK_MHZ, 50);
    load->capped_clock_mhz = percentile_of(capped, FW_GPU_CLOCK_MHZ, 50);
    load->slowed_pct = known > 0 ? 100 * slowed / known : NAN;
    /* GPUs at rest raise the software flags too. */
    load->throttle |= frequent_reasons(awake, FW_THROTTLE_ANY & ~FW_THROTTLE_HARDWARE);
    FW_RELEASE(awake);
    FW_RELEASE(busy);
    FW_RELEASE(saturated);
    FW_RELEASE(capped);
}

/* pmon gives only each process's load, and nothing at all where the driver cannot tell. */
static void take_load_from_clients(struct fw_gpu_load *load, const struct fw_system_state *state)
{
    double sm = 0, mem = 0, looks = 0;
    FW_EACH (client, state->clients) {
        if (client->gpu != load->gpu->index)
            continue;
        sm += client->sm_sum;
        mem += client->mem_sum;
        looks = fmax(looks, client->load_samples);
    }
    if (!(load->from_clients = sm > 0))
        return;
    load->mean[FW_GPU_SM_PCT] = load->active[FW_GPU_SM_PCT] = fmin(sm / looks, 100);
    if (mem > 0)
        load->mean[FW_GPU_MEM_PCT] = load->active[FW_GPU_MEM_PCT] = fmin(mem / looks, 100);
}

/* Where the link is unknown, half of what Gen3 x16 carries is far more than uploads take. */
static double link_capacity_mb_s(const struct fw_gpu_load *load)
{
    double generation = load->busy[FW_GPU_PCIE_GEN], lanes = load->busy[FW_GPU_PCIE_LANES];
    return GEN3_LANE_MB_S * (isnan(lanes) ? USUAL_LANES : lanes) *
           (isnan(generation) ? 1 : exp2(generation - 3));
}

/* What holds a saturated GPU back without its driver saying so. */
static void find_brakes(struct fw_gpu_load *load)
{
    double clock_mhz = load->saturated_clock_mhz;
    double limit_w = load->gpu->limits.value[FW_GPU_POWER_LIMIT_W];
    load->link_mb_s = fmax(load->busy[FW_GPU_PCIE_IN_MB_S], load->busy[FW_GPU_PCIE_OUT_MB_S]);
    if (!(load->active[FW_GPU_SM_PCT] > SATURATED_SM_PCT))
        return;
    bool at_limit = load->throttle & FW_THROTTLE_SW_POWER_CAP ||
                    100 * load->active[FW_GPU_POWER_W] >= AT_LIMIT_PCT * limit_w;
    bool is_explained = load->slowed_pct >= 50;
    load->held_by_power = !is_explained && at_limit &&
                          (load->saturated_pstate >= FW_FIRST_SAVING_PSTATE ||
                           (clock_mhz > 0 && clock_mhz < load->top_clock_mhz / 2));
    load->clock_stuck =
        !is_explained && !load->held_by_power && clock_mhz > 0 &&
        clock_mhz <
            fmax(load->top_clock_mhz / 3,
                 isnan(load->gpu->limits.value[FW_GPU_MAX_CLOCK_MHZ]) ? RESTING_CLOCK_MHZ : 0);
    load->fed_over_link = load->link_mb_s >= link_capacity_mb_s(load) / 2 &&
                          load->active[FW_GPU_MEM_PCT] <= LIGHT_MEMORY_PCT;
}

struct fw_gpu_load fw_gpu_load(const struct fw_system_state *state, const struct fw_gpu_state *gpu)
{
    struct samples series = {0}, snapshots = {0};
    split_off_snapshots(gpu, &series, &snapshots);
    struct samples window = active_window(series);
    struct fw_gpu_load load = {.gpu = gpu, .samples = series.count};
    struct summary whole = summary_of(series), active = summary_of(window);
    memcpy(load.mean, whole.mean, sizeof load.mean);
    memcpy(load.peak, whole.peak, sizeof load.peak);
    memcpy(load.active, active.mean, sizeof load.active);
    if (isnan(load.mean[FW_GPU_SM_PCT]))
        take_load_from_clients(&load, state);
    double *used_mib = &load.peak[FW_GPU_VRAM_USED_MIB];
    if (isnan(*used_mib))
        *used_mib = summary_of(snapshots).peak[FW_GPU_VRAM_USED_MIB];
    load.vram_total_mib = gpu->limits.value[FW_GPU_VRAM_TOTAL_MIB];
    load.vram_full_pct = gpu->shares_ram ? NAN
                                         : fmax(100 * *used_mib / load.vram_total_mib,
                                                load.peak[FW_GPU_VRAM_FULL_PCT]);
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
    find_brakes(&load);
    FW_RELEASE(series);
    FW_RELEASE(snapshots);
    return load;
}
