// SPDX-License-Identifier: MIT
#include <math.h>

#include "cli/cli.h"
#include "statistics.h"

/* Welford's way, which stays exact for equal values however large they are. */
void series_add(struct series *series, double value)
{
	double distance = value - series->mean;

	series->runs++;
	series->mean += distance / (double)series->runs;
	series->squares += distance * (value - series->mean);
}

static double variance(const struct series *series)
{
	return series->runs < 2 ? NAN : series->squares / (double)(series->runs - 1);
}

double series_stddev(const struct series *series)
{
	return sqrt(variance(series));
}

/* The 97.5th percentile of Student's t distribution. Rounding @freedom down errs towards noise. */
static double student_t(double freedom)
{
	static const double exact[] = { 12.706, 4.303, 3.182, 2.776, 2.571,
					2.447, 2.365, 2.306, 2.262, 2.228 };
	size_t whole = (size_t)fmax(freedom + 0.000001, 1);
	double inverse = 1 / (double)whole;

	if (whole <= ARRAY_SIZE(exact))
		return exact[whole - 1];
	/* The first terms of the Cornish-Fisher series, which is within 0.002 from here on. */
	return 1.960 + 2.372 * inverse + 2.823 * inverse * inverse;
}

double noise_between(const struct series *a, const struct series *b)
{
	const struct series *longer = a->runs > b->runs ? a : b;
	double runs_a = (double)a->runs, runs_b = (double)b->runs, of_a, of_b, share;

	if (!a->runs || !b->runs || longer->runs < 2)
		return NAN;
	/* A single run is taken to vary as much as the runs of the other side do. */
	if (a->runs == 1 || b->runs == 1)
		return student_t((double)longer->runs - 1) *
		       sqrt(variance(longer) * (1 / runs_a + 1 / runs_b));

	/* Welch's test, which lets the two sides vary by different amounts. */
	of_a = variance(a) / runs_a;
	of_b = variance(b) / runs_b;
	if (of_a + of_b == 0)
		return 0;
	share = of_a / (of_a + of_b);
	return sqrt(of_a + of_b) *
	       student_t(1 / (share * share / (runs_a - 1) +
			      (1 - share) * (1 - share) / (runs_b - 1)));
}
