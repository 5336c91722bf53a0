// SPDX-License-Identifier: MIT
/* One value as text. Zero, n/a and lost never look alike. */
#include <math.h>

#include "digits.h"
#include "output.h"

const char *format_exact(char text[CELL_SIZE], enum gputally_type type,
			 enum gputally_status status, union gputally_value value)
{
	if (status != GPUTALLY_STATUS_VALID)
		*text = '\0';
	else if (type == GPUTALLY_TYPE_INT)
		write_int(text, value.as_int);
	else
		write_float(text, value.as_float);
	return text;
}

const char *format_readable(char text[CELL_SIZE], enum gputally_type type,
			    enum gputally_status status, union gputally_value value)
{
	double size = fabs(value.as_float);

	if (status != GPUTALLY_STATUS_VALID)
		snprintf(text, CELL_SIZE, "%s", status == GPUTALLY_STATUS_LOST ? "lost" : "n/a");
	else if (type == GPUTALLY_TYPE_INT)
		write_int(text, value.as_int);
	else if (size == 0 || (size >= 0.01 && size < 1e12))
		snprintf(text, CELL_SIZE, "%.3f", value.as_float);
	else
		snprintf(text, CELL_SIZE, "%.2e", value.as_float);
	return text;
}

const char *format_duration(char text[CELL_SIZE], uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	size_t unit = 0;

	for (; value >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(text, CELL_SIZE, "%.6g %s", value, units[unit]);
	return text;
}

/* Returns NAN for a value that is not valid. */
double value_to_double(enum gputally_type type, enum gputally_status status,
		       union gputally_value value)
{
	if (status != GPUTALLY_STATUS_VALID)
		return NAN;
	return type == GPUTALLY_TYPE_INT ? (double)value.as_int : value.as_float;
}
