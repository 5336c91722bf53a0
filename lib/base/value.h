/* SPDX-License-Identifier: MIT */
/*
 * How a value says that it is n/a. The mark travels inside the value, so a column needs no
 * mask beside it: NaN for a float, and for an integer the one number that has no negative.
 */
#ifndef TALLY_VALUE_H
#define TALLY_VALUE_H

#include <math.h>

#include "support.h"

#define INT_NA	INT64_MIN

static inline union gputally_value tally_na(enum gputally_type type)
{
	if (type == GPUTALLY_TYPE_INT)
		return (union gputally_value){ .as_int = INT_NA };
	return (union gputally_value){ .as_float = NAN };
}

static inline bool tally_is_na(enum gputally_type type, union gputally_value value)
{
	return type == GPUTALLY_TYPE_INT ? value.as_int == INT_NA : isnan(value.as_float);
}

#endif
