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
