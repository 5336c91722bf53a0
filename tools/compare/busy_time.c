// SPDX-License-Identifier: MIT
/*
 * A run's busy time, idle time, and frequency while busy. The totals do not give these, because
 * GpuBusy is a share of cycles, and an idle GPU lowers its clock. So each interval is weighed.
 */
#include <stdlib.h>

#include "compare.h"
#include "select/select.h"

void busy_time_begin(struct busy_time *busy, const struct gputally_set *set,
		     const struct gputally_target *target, struct gputally_calc *counted,
		     uint64_t flags)
{
	*busy = (struct busy_time){ .has_clocks = calc_has_metric(counted, "GpuCoreClocks") };
	if (calc_has_metric(counted, "GpuBusy") &&
	    (busy->has_clocks || calc_has_metric(counted, "AvgGpuCoreFrequency")))
		busy->calc = try_calc(set, target, busy->has_clocks ? "GpuBusy,GpuCoreClocks" :
				      "GpuBusy,AvgGpuCoreFrequency", flags);
	for (size_t i = 0; busy->calc && i < ARRAY_SIZE(busy->types); i++)
		busy->types[i] = gputally_calc_result(busy->calc, i)->type;
}

static double value_at(const struct busy_time *busy, const struct gputally_batch *batch,
		       size_t metric, size_t row)
{
	return value_to_double(busy->types[metric], batch->status[metric][row],
			       batch->values[metric][row]);
}

static struct busy_sums *sums_of_marker(struct busy_time *busy, uint32_t id)
{
	while (busy->marker_count <= id) {
		busy->markers =
			make_room(busy->markers, busy->marker_count, sizeof(*busy->markers));
		busy->markers[busy->marker_count++] = (struct busy_sums){};
	}
	return &busy->markers[id];
}

static void add_interval(struct busy_sums *sums, double share, double ns, double cycles)
{
	sums->ns += share * ns;
	sums->cycles += share * cycles;
}

static int weigh(const struct gputally_batch *batch, void *context)
{
	struct busy_time *busy = context;

	for (size_t row = 0; row < batch->rows; row++) {
		double ns = (double)(batch->end_ns[row] - batch->start_ns[row]);
		double share = value_at(busy, batch, 0, row) / 100;
		double cycles = value_at(busy, batch, 1, row);

		/* GpuBusy has no value while the clock stands still, and that time is idle. */
		if ((batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED) || !ns || cycles == 0)
			continue;
		cycles *= busy->has_clocks ? 1 : ns / NSEC_PER_SEC;
		add_interval(&busy->whole, share, ns, cycles);
		if (batch->contexts && batch->contexts[row] != GPUTALLY_NO_CONTEXT)
			add_interval(sums_of_marker(busy, batch->contexts[row]), share, ns, cycles);
	}
	return 0;
}

void busy_time_feed(struct busy_time *busy, const struct gputally_record *record)
{
	if (busy->calc)
		gputally_calc_feed(busy->calc, record, weigh, busy, NULL);
}

static void add_time(struct averages *times, const char *group, const char *name, size_t pass,
		     double value)
{
	size_t metric = averages_metric(times, name, NULL, pass);

	if (times->metrics[metric].pass == pass)
		averages_add_number(times, averages_group(times, group), metric, value);
}

/* @sums is NULL if they are not known. */
static void add_times(struct averages *times, const char *group, size_t pass, uint64_t ns,
		      const struct busy_sums *sums)
{
	add_time(times, group, TIME_ALL, pass, (double)ns);
	/* The parts must be of the same runs as the whole. */
	if (!sums || find_averaged_metric(times, TIME_ALL)->pass != pass)
		return;
	add_time(times, group, TIME_IDLE, pass, (double)ns - sums->ns);
	add_time(times, group, TIME_CYCLES, pass, sums->cycles);
	if (sums->ns > 0)
		add_time(times, group, TIME_HZ, pass, sums->cycles / sums->ns * NSEC_PER_SEC);
}

void busy_time_end(struct busy_time *busy, struct gputally_calc *shown, struct averages *times,
		   size_t pass)
{
	const struct gputally_context *marker;

	add_times(times, NULL, pass, gputally_calc_totals(shown)->measured_ns,
		  busy->calc ? &busy->whole : NULL);
	for (size_t i = 0; (marker = gputally_calc_context(shown, i)) && marker->name; i++)
		add_times(times, marker->name, pass, marker->measured_ns,
			  busy->calc ? sums_of_marker(busy, marker->id) : NULL);
	gputally_calc_free(busy->calc);
	free(busy->markers);
}
