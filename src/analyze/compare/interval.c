#include "analyze/compare/interval.h"

/* As shares of the value. */
static const struct {
    double between_runs; /* The standard deviation of the difference of two runs of one scene. */
    double same_within, same_width; /* What counts as no change, and as narrow enough to say so. */
} rules[FW_MEASURE_COUNT] = {
    [FW_MEASURE_MEAN] = {0.02, 0.02, 0.06},  [FW_MEASURE_TAIL] = {0.10, 0.10, 0.30},
    [FW_MEASURE_STUTTERS] = {0.30, 0.25, 1}, [FW_MEASURE_GPU] = {0.03, 0.03, 0.09},
    [FW_MEASURE_CPU] = {0.05, 0.05, 0.15},
};

/* A software GPU's time is its threads' wall time, and so includes their waits for a core. */
static const double between_software_gpu_runs = 0.30;
/* Capped runs repeat so exactly that a difference of microseconds would otherwise be a verdict. */
static const double narrowest_width = 0.005;
/* Runs share a course if taking it away leaves less than this much of the noise. */
static const double shared_course_noise = 0.5;
/* More than this is mostly the program's own threads competing, which repeats from run to run. */
static const double most_contention = 0.08;
/* Drift is slow, so a run shows only part of it. More than the most is the scene's own change. */
static const double drift_by_wander = 1.5, most_drift = 0.05;
/* With fewer frames, having no stutters on either side says little. */
static const double fewest_smooth_frames = 100;

const char *fw_outcome_name(enum fw_outcome outcome)
{
    static const char *const names[] = {
        [FW_INCONCLUSIVE] = "inconclusive",
        [FW_SAME] = "same",
        [FW_BETTER] = "better",
        [FW_WORSE] = "worse",
    };
    return names[outcome];
}

void fw_spread_add(struct fw_spread *spread, double value)
{
    double step = value - spread->mean;
    spread->mean += step / (double)++spread->count;
    spread->squares += step * (value - spread->mean);
}

double fw_variance_of_mean(const struct fw_spread *spread)
{
    double count = (double)spread->count;
    return count > 1 ? spread->squares / (count - 1) / count : 0;
}

double fw_student_t(double degrees)
{
    static const struct {
        double degrees, t;
    } table[] = {{1, 12.706}, {1.5, 6.017}, {2, 4.303},  {3, 3.182},  {4, 2.776},
                 {6, 2.447},  {9, 2.262},   {15, 2.131}, {30, 2.042}, {INFINITY, 1.960}};
    size_t above = 1;
    while (above + 1 < FW_COUNT_OF(table) && table[above].degrees < degrees)
        above++;
    /* The logarithm of t is nearly straight in the reciprocal of the degrees. */
    double from = 1 / table[above - 1].degrees, to = 1 / table[above].degrees;
    return table[above - 1].t *
           pow(table[above].t / table[above - 1].t, (1 / degrees - from) / (to - from));
}

double fw_half_width(const struct fw_spread sides[FW_SIDES])
{
    double a = fw_variance_of_mean(&sides[0]), b = fw_variance_of_mean(&sides[1]);
    double a_count = (double)sides[0].count, b_count = (double)sides[1].count;
    if (a + b <= 0)
        return 0;
    if (a_count > 1 && b_count > 1) /* Welch */
        return sqrt(a + b) *
               fw_student_t((a + b) * (a + b) / (a * a / (a_count - 1) + b * b / (b_count - 1)));
    /* A lone run varies as those on the other side do. Two or three of them would give so large a t
     * that they told less than one. */
    double count = fmax(a_count, b_count);
    return sqrt((a + b) * (count + 1)) * fw_student_t(fmax(count - 1, 3));
}

/* The variance that stands in for repeats, where a side has only one run. */
static double assumed_variance(const fw_runs *sides, double between_runs)
{
    if (sides[0].count > 1 && sides[1].count > 1)
        return 0;
    return between_runs * between_runs / 2 *
           (1 / (double)sides[0].count + 1 / (double)sides[1].count);
}

/* Waits that leave a run even, and that the other runs have too, cannot tell the runs apart. */
static double contention_of(const fw_runs *sides, const struct fw_run *run)
{
    double shown = 2 * sqrt(FW_BATCHES) * run->measures[FW_MEASURE_MEAN].noise;
    for (size_t side = 0; side < FW_SIDES; side++)
        FW_EACH (other, sides[side])
            shown = fmax(shown, run->queued_share - other->queued_share);
    return fmin(fmin(run->queued_share, shown), most_contention);
}

struct fw_machine_noise fw_machine_noise(const fw_runs *sides, const struct fw_run *run)
{
    bool has_repeats = sides[FW_BEFORE].count + sides[FW_AFTER].count > 3;
    if (has_repeats || run->bound.kind == FW_BOUND_CAPPED)
        return (struct fw_machine_noise){0, 0};
    /* The assumed spread is a gaming PC's. A software GPU mostly means a shared virtual machine. */
    double drift = run->facts[FW_FACT_SOFTWARE_GPU] ? drift_by_wander * run->wander : 0;
    return (struct fw_machine_noise){contention_of(sides, run), fmin(drift, most_drift)};
}

static enum fw_outcome outcome_of(double change, double width, bool is_small)
{
    return change > width    ? FW_WORSE
           : change < -width ? FW_BETTER
           : is_small        ? FW_SAME
                             : FW_INCONCLUSIVE;
}

/* In a scripted scene most of a run's variation is the scene's own, and returns in every repeat. So
 * where there are repeats, the noise is only how far the run strays from their course. */
static double noise_of(const struct fw_run *run, const fw_runs *repeats, enum fw_measure measure)
{
    const struct fw_estimate *own = &run->measures[measure];
    if (repeats->count < 2 || !own->course[0])
        return own->noise;
    double sums[FW_BATCHES] = {0}, others = 0;
    FW_EACH (other, *repeats) {
        others += other != run;
        for (size_t i = 0; i < FW_BATCHES && other != run; i++)
            sums[i] += other->measures[measure].course[i];
    }
    struct fw_spread strays = {0};
    for (size_t i = 0; i < FW_BATCHES; i++)
        fw_spread_add(&strays, own->course[i] - sums[i] / others);
    double noise = sqrt(fw_variance_of_mean(&strays) / (1 + 1 / others));
    return noise < shared_course_noise * own->noise ? noise : own->noise;
}

static struct fw_interval compare_times(const fw_runs *sides, enum fw_measure measure)
{
    struct fw_spread logs[FW_SIDES] = {0};
    bool is_software = measure == FW_MEASURE_GPU && sides->items->facts[FW_FACT_SOFTWARE_GPU];
    double variance = assumed_variance(sides, is_software ? between_software_gpu_runs
                                                          : rules[measure].between_runs);
    for (size_t side = 0; side < FW_SIDES; side++)
        FW_EACH (run, sides[side]) {
            fw_spread_add(&logs[side], log(run->measures[measure].value));
            const fw_runs *repeats = &sides[sides[side].count > 1 ? side : 1 - side];
            struct fw_machine_noise machine = fw_machine_noise(sides, run);
            double noise =
                hypot(noise_of(run, repeats, measure), fmax(machine.contention, machine.drift));
            variance += pow(noise / (double)sides[side].count, 2);
        }
    double width = fmax(fmax(2 * sqrt(variance), fw_half_width(logs)), narrowest_width);
    double change = logs[FW_AFTER].mean - logs[FW_BEFORE].mean;
    bool is_small =
        fabs(expm1(change)) <= rules[measure].same_within && width <= rules[measure].same_width;
    return (struct fw_interval){outcome_of(change, width, is_small),
                                {exp(logs[FW_BEFORE].mean), exp(logs[FW_AFTER].mean)},
                                exp(change),
                                exp(change - width),
                                exp(change + width)};
}

/* A difference rather than a ratio, since a side often has none. */
static struct fw_interval compare_stutters(const fw_runs *sides)
{
    struct fw_spread rates[FW_SIDES] = {0};
    double stutters = 0, clustered = 0, thousands = 0, weight = 0, step = 0;
    for (size_t side = 0; side < FW_SIDES; side++)
        FW_EACH (run, sides[side]) {
            const struct fw_estimate *rate = &run->measures[FW_MEASURE_STUTTERS];
            double own_thousands = (double)run->stats.count / 1000;
            double one_stutter = 1 / (own_thousands * (double)sides[side].count);
            fw_spread_add(&rates[side], rate->value);
            stutters += rate->value * own_thousands;
            clustered += rate->value * own_thousands * rate->noise;
            thousands += own_thousands;
            weight += one_stutter / (double)sides[side].count;
            step = fmax(step, one_stutter);
        }
    double pooled = stutters / thousands;
    double variance = clustered / thousands * weight +
                      assumed_variance(sides, rules[FW_MEASURE_STUTTERS].between_runs * pooled);
    /* Counts move in whole steps, and seeing none still allows a true mean of three. */
    double width = fmax(fmax(2 * sqrt(variance) + step, 3 * step), fw_half_width(rates));
    double change = rates[FW_AFTER].mean - rates[FW_BEFORE].mean;
    bool is_small = stutters > 0
                        ? fabs(change) <= rules[FW_MEASURE_STUTTERS].same_within * pooled &&
                              width <= fmax(rules[FW_MEASURE_STUTTERS].same_width * pooled, 1)
                        : 1000 / step >= fewest_smooth_frames;
    return (struct fw_interval){outcome_of(change, width, is_small),
                                {rates[FW_BEFORE].mean, rates[FW_AFTER].mean},
                                change,
                                change - width,
                                change + width};
}

struct fw_interval fw_compare_measure(const fw_runs *sides, enum fw_measure measure)
{
    for (size_t side = 0; side < FW_SIDES; side++)
        FW_EACH (run, sides[side])
            if (isnan(run->measures[measure].value))
                return (struct fw_interval){FW_INCONCLUSIVE, {NAN, NAN}, NAN, NAN, NAN};
    return measure == FW_MEASURE_STUTTERS ? compare_stutters(sides) : compare_times(sides, measure);
}
