// SPDX-License-Identifier: MIT
/* What must hold of any result, whatever it was calculated from. */
#include <math.h>
#include <string.h>

#include "fuzz.h"

/* Empties the message, so that the next failure must write its own. */
bool succeeded(int ret, struct gputally_error *error)
{
	assert(ret >= 0 || *error->message);
	*error->message = '\0';
	return ret >= 0;
}

void check_value(enum gputally_type type, uint8_t status, union gputally_value value)
{
	assert(status <= GPUTALLY_STATUS_LOST);
	if (status == GPUTALLY_STATUS_VALID)
		assert(type == GPUTALLY_TYPE_INT ? value.as_int != INT64_MIN :
						   isfinite(value.as_float));
}

int check_batch(const struct gputally_batch *batch, void *calc)
{
	const struct gputally_result *result;

	for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++) {
		for (size_t row = 0; row < batch->rows; row++) {
			check_value(result->type, batch->status[i][row], batch->values[i][row]);
			assert(batch->start_ns[row] <= batch->end_ns[row]);
			assert(!(batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED) ||
			       batch->status[i][row] != GPUTALLY_STATUS_VALID);
		}
	}
	return 0;
}

static void check_result(const struct gputally_result *result)
{
	check_value(result->type, result->status, result->value);
	assert(result->status == GPUTALLY_STATUS_VALID || strlen(result->reason));
	if (result->valid_intervals)
		assert(result->type == GPUTALLY_TYPE_INT ?
		       result->min.as_int <= result->max.as_int :
		       result->min.as_float <= result->max.as_float);
}

static void check_span(struct gputally_calc *calc, const struct gputally_span *span)
{
	const struct gputally_result *result;

	assert(span->start_ns <= span->end_ns);
	for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++) {
		check_value(result->type, span->status[i], span->values[i]);
		assert(span->reports || span->status[i] != GPUTALLY_STATUS_VALID);
	}
}

void check_results(struct gputally_calc *calc)
{
	const struct gputally_context *context;
	const struct gputally_result *result;
	const struct gputally_span *span;
	uint64_t intervals = 0;

	for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++)
		check_result(result);
	for (size_t n = 0; (context = gputally_calc_context(calc, n)); n++) {
		for (size_t i = 0; (result = gputally_calc_context_result(calc, n, i)); i++)
			check_result(result);
		intervals += context->intervals;
	}
	assert(intervals <= gputally_calc_totals(calc)->intervals);
	while (gputally_span_next(calc, NULL, false, &span, NULL) > 0)
		check_span(calc, span);
}
