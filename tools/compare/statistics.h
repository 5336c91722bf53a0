/* SPDX-License-Identifier: MIT */
/* The mean of a number over several runs, and how far chance alone can move that mean. */
#ifndef STATISTICS_H
#define STATISTICS_H

#include <stddef.h>

struct series {
	size_t runs;
	double mean;
	double squares;	/* the sum of the squared distances from the mean */
};

void series_add(struct series *series, double value);
/* The sample's standard deviation; NAN for fewer than two runs. */
double series_stddev(const struct series *series);

/*
 * The noise: if @a and @b are runs of the same thing, their means differ by less than this 19
 * times in 20. It is NAN if neither has two runs.
 */
double noise_between(const struct series *a, const struct series *b);

#endif
