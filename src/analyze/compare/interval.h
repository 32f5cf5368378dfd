/* interval.h: whether a measure differs between two sets of runs. docs/compare.md has the method.
 */
#ifndef FW_ANALYZE_COMPARE_INTERVAL_H
#define FW_ANALYZE_COMPARE_INTERVAL_H

#include "analyze/compare/run.h"

enum fw_side {
    FW_BEFORE,
    FW_AFTER,
    FW_SIDES
};

enum fw_outcome {
    FW_INCONCLUSIVE,
    FW_SAME,
    FW_BETTER,
    FW_WORSE
};

/* All figures are NaN, and the outcome inconclusive, unless every run has the measure. */
struct fw_interval {
    enum fw_outcome outcome;
    double values[FW_SIDES];
    /* After over before, and its 95% interval. For stutters, after less before. */
    double change, low, high;
};

/* Each side has at least one run. */
struct fw_interval fw_compare_measure(const fw_runs *sides, enum fw_measure measure);

/* The errors, as shares, that the machine adds to a run's times. */
struct fw_machine_noise {
    double contention; /* Competition for the cores. */
    double drift;      /* Changes in the cores' speed. */
};

/* Both are 0 where there are enough runs to show their real spread. */
struct fw_machine_noise fw_machine_noise(const fw_runs *sides, const struct fw_run *run);

const char *fw_outcome_name(enum fw_outcome outcome); /* As in JSON. */

/* A running mean and variance. Start from {0}. */
struct fw_spread {
    size_t count;
    double mean, squares;
};

void fw_spread_add(struct fw_spread *spread, double value);
double fw_variance_of_mean(const struct fw_spread *spread); /* 0 for fewer than two values. */

/* Half the 95% interval of the difference of two means, by the spread of their values alone; 0
 * where neither side has two. */
double fw_half_width(const struct fw_spread sides[FW_SIDES]);

/* The two-sided 95% point of Student's distribution, for one or more degrees of freedom. */
double fw_student_t(double degrees);

#endif
