// SPDX-License-Identifier: MIT
/* Units for people, in tables only: 1.200 GHz for 1200000000 hz. */
#include <math.h>
#include <string.h>

#include "output.h"

#define STEPS	5

static const struct {
	double step;
	const char *units[STEPS];
} ladders[] = {
	{ 1000, { "ns", "us", "ms", "s" } },
	{ 1000, { "Hz", "kHz", "MHz", "GHz" } },
	{ 1024, { "bytes", "KiB", "MiB", "GiB", "TiB" } },
	{ 1000, { "bytes/s", "kB/s", "MB/s", "GB/s", "TB/s" } },
	{ 1000, { "FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP" } },
	{ 1000, { "FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s" } },
};

struct scale readable_scale(const char *unit, double value)
{
	for (size_t i = 0; unit && i < ARRAY_SIZE(ladders) * STEPS; i++) {
		const char *const *units = ladders[i / STEPS].units;
		double factor = 1, step = ladders[i / STEPS].step;
		size_t at = i % STEPS;

		if (!units[at] || strcasecmp(unit, units[at]) != 0)
			continue;
		for (; at + 1 < STEPS && units[at + 1] && fabs(value) >= factor * step; at++)
			factor *= step;
		return (struct scale){ units[at], factor };
	}
	return (struct scale){ unit, 1 };
}

const char *format_scaled(char text[CELL_SIZE], struct scale scale, enum gputally_type type,
			  enum gputally_status status, union gputally_value value)
{
	if (scale.factor != 1) {
		value.as_float = value_to_double(type, status, value) / scale.factor;
		type = GPUTALLY_TYPE_FLOAT;
	}
	return format_readable(text, type, status, value);
}

double unit_factor(const char *from, const char *to)
{
	struct scale of_from = readable_scale(from, INFINITY), of_to = readable_scale(to, INFINITY);

	/* Units that are alike have the same largest unit. */
	return to && !strcasecmp(of_from.unit, of_to.unit) ? of_to.factor / of_from.factor : NAN;
}

const char *format_amount(char text[AMOUNT_SIZE], double value, const char *unit)
{
	struct scale scale = readable_scale(unit, value);
	const char *blank = unit ? " " : "";
	double size = fabs(value);

	if (isnan(value))
		snprintf(text, AMOUNT_SIZE, "n/a");
	else if (scale.unit != unit)
		snprintf(text, AMOUNT_SIZE, size < 1 ? "%.3g %s" : "%.3f %s", value / scale.factor,
			 scale.unit);
	else if (size >= 1e6)
		snprintf(text, AMOUNT_SIZE, "%.5g %s%s%s", value / (size < 1e9 ? 1e6 : 1e9),
			 size < 1e9 ? "million" : "billion", blank, unit ?: "");
	else
		snprintf(text, AMOUNT_SIZE, size < 1000 ? "%.4g%s%s" : "%.0f%s%s", value, blank,
			 unit ?: "");
	return text;
}
