// SPDX-License-Identifier: MIT
/* Handing a run's results to their printer, and warning of what the run lacks. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/formats.h"
#include "processes/processes.h"

const struct gputally_result *result_of(const struct results *results, size_t group, size_t index)
{
	if (results->whole)
		return index < results->whole->metric_count ?
			       &results->whole->metrics[index].result : NULL;
	return group == WHOLE_RUN ? gputally_calc_result(results->calc, index) :
				    gputally_calc_context_result(results->calc, group, index);
}

/* The status of a result's minimum and maximum. */
enum gputally_status range_status(const struct gputally_result *result)
{
	if (result->valid_intervals)
		return GPUTALLY_STATUS_VALID;
	return result->status == GPUTALLY_STATUS_LOST ? result->status : GPUTALLY_STATUS_NA;
}

/* The status of a marker or a context as a whole. */
const char *completeness_name(enum gputally_completeness completeness)
{
	static const char *const names[] = {
		[GPUTALLY_COMPLETE] = "valid",
		[GPUTALLY_UNCERTAIN] = "uncertain",
		[GPUTALLY_PARTIAL] = "partial",
		[GPUTALLY_LOST] = "lost",
	};

	return names[completeness];
}

bool is_complete(const struct results *results)
{
	return results->dispatch || results->is_complete ||
	       gputally_calc_totals(results->calc)->end_reason == GPUTALLY_END_CLOSED;
}

/* The share of the run during which @pass was counting. Values are not scaled up by it. */
double coverage_percent(const struct results *pass)
{
	double measured_ns = (double)gputally_calc_totals(pass->calc)->measured_ns;

	return pass->elapsed_ns > 0 ? 100 * measured_ns / pass->elapsed_ns : 0;
}

/* The share of the time of all dispatches that @kernel took, or NAN if some were not timed. */
double time_share_percent(const struct results *results, const struct kernel_totals *kernel)
{
	return results->whole->has_time ?
		       100 * (double)kernel->time_ns / (double)results->whole->time_ns : NAN;
}

/* Whether some metric's total leaves out dispatches that lack its counters. */
bool has_partial_totals(const struct kernel_totals *totals)
{
	for (size_t i = 0; totals && i < totals->metric_count; i++)
		if (totals->metrics[i].coverage_percent > 0 &&
		    totals->metrics[i].coverage_percent < 100)
			return true;
	return false;
}

/* IGT's name for a bit of GPUTALLY_REASON_*, or NULL after the last bit. */
const char *report_reason_name(unsigned int bit)
{
	static const char *const names[] = {
		"timer", "trigger1", "trigger2", "context-switch", "go-transition",
		"clock-ratio-change", "mmio-trigger",
	};

	return bit < ARRAY_SIZE(names) ? names[bit] : NULL;
}

void print_summary(const struct results *results)
{
	results->printer->totals(results);
}

void begin_intervals(struct results *results)
{
	while (gputally_calc_result(results->calc, results->column_count))
		results->column_count++;
	results->columns = must(calloc(results->column_count + 1, sizeof(*results->columns)));

	for (size_t i = 0; i < results->column_count; i++) {
		const struct gputally_result *result = gputally_calc_result(results->calc, i);

		results->columns[i].name = gputally_metric_get(result->metric, "name");
		results->columns[i].type = result->type;
	}
	results->printer->begin_intervals(results);
}

/* A gputally_batch_fn, whose @context is a struct results. */
int print_intervals(const struct gputally_batch *batch, void *context)
{
	struct results *results = context;
	struct gputally_batch shifted = *batch;
	uint64_t *times = NULL;

	if (results->offset_ns && *results->offset_ns) {
		times = must(calloc(2 * batch->rows, sizeof(*times)));
		for (size_t row = 0; row < batch->rows; row++) {
			times[row] = batch->start_ns[row] + *results->offset_ns;
			times[batch->rows + row] = batch->end_ns[row] + *results->offset_ns;
		}
		shifted.start_ns = times;
		shifted.end_ns = times + batch->rows;
	}
	for (size_t row = 0; row < batch->rows; row++) {
		results->printer->interval(results, &shifted, row);
		results->has_rows = true;
	}
	free(times);
	return 0;
}

void end_intervals(struct results *results)
{
	if (results->printer->end_intervals)
		results->printer->end_intervals(results);
	free(results->columns);
}

/* The warnings go to standard error, so that they are seen whatever the format. */
void warn_of_gaps(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	const char *caveat = gputally_set_caveat(results->set, results->target);
	char time[CELL_SIZE];

	fflush(stdout);
	if (caveat)
		warnx("%s on %s: %s", gputally_set_get(results->set, "name"),
		      gputally_target_get(results->target, "chip"), caveat);
	if (totals->lost_samples)
		warnx("%" PRIu64 " samples were lost: a longer period or a larger ring may help",
		      totals->lost_samples);
	else if (totals->losses && totals->period_ns)
		warnx("the hardware lost samples, but not periodic ones");
	else if (totals->losses)
		warnx("samples were lost in %" PRIu64 " places; the file does not say how many",
		      totals->losses);
	if (totals->missed_markers)
		warnx("%" PRIu64 " markers were missed by a full ring: their time is unmarked",
		      totals->missed_markers);
	if (totals->long_intervals)
		warnx("%" PRIu64 " intervals are so long that counters can wrap unseen",
		      totals->long_intervals);
	if (totals->measured_ns && gputally_calc_context(results->calc, 0) &&
	    !gputally_calc_context(results->calc, 1))
		warnx(results->by_marker ?
			      "no marker was set: use \"gputally mark\" while measuring" :
			      "no sample names a context: the GPU was idle, never switched, or was polled");
	if (results->processes)
		warn_of_unknown_owners(results->processes);
	if (totals->unmeasured_ns)
		warnx("the totals leave out %s, across which the counters cannot be followed",
		      format_duration(time, totals->unmeasured_ns));

	warn_of_timing(results);
	if (totals->measured_ns)
		warn_of_missing_values(results->calc);
}
