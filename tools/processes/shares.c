// SPDX-License-Identifier: MIT
/* Joining each process's figures from fdinfo with its share of the counters. */
#include "processes.h"

static int busiest_first(const void *left, const void *right)
{
	const struct process_share *a = left, *b = right;

	if (a->weight_ns != b->weight_ns)
		return a->weight_ns < b->weight_ns ? 1 : -1;
	return (a->process > b->process) - (a->process < b->process);
}

/* A process that merely has the GPU open is not worth a row. */
static bool has_used_gpu(const struct process_share *share)
{
	return share->group != NO_COUNTERS || share->process->engine_ns ||
	       share->process->memory_bytes;
}

size_t process_shares(const struct processes *processes, const struct gputally_calc *calc,
		      struct process_share **shares)
{
	struct process_share *all = must(calloc(processes->count + 2, sizeof(*all)));
	size_t count = 0, unknown = NO_COUNTERS, rest = ALL_COUNTERS;
	const struct gputally_context *group;

	for (size_t i = 0; i < processes->count; i++)
		all[i] = (struct process_share){ &processes->all[i], processes->all[i].name,
						 NO_COUNTERS, processes->all[i].engine_ns };
	for (size_t i = 0; processes->has_owners && (group = gputally_calc_context(calc, i)); i++) {
		uint32_t number = group->id >> GUC_ID_SHIFT;

		if (group->id == GPUTALLY_NO_CONTEXT) {
			rest = i;
		} else if (number >= processes->count) {
			unknown = i;
		} else {
			all[number].group = i;
			if (group->measured_ns > all[number].weight_ns)
				all[number].weight_ns = group->measured_ns;
		}
	}
	for (size_t i = 0; i < processes->count; i++)
		if (has_used_gpu(&all[i]))
			all[count++] = all[i];
	qsort(all, count, sizeof(*all), busiest_first);

	if (unknown != NO_COUNTERS)
		all[count++] = (struct process_share){ .name = "unknown", .group = unknown };
	all[count++] = (struct process_share){ .name = "unattributed", .group = rest };
	*shares = all;
	return count;
}

static struct process_figure figure_of(const char *name, const char *engine, const char *unit,
				       uint64_t value, bool is_known)
{
	struct process_figure figure = {
		.unit = unit,
		.result.status = is_known ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
		.result.value.as_int = (int64_t)value,
	};

	snprintf(figure.name, sizeof(figure.name), "%s%s%s", name, *engine ? "." : "", engine);
	return figure;
}

size_t process_figures(const struct process *process, struct process_figure figures[MAX_FIGURES])
{
	size_t count = 0;

	figures[count++] = figure_of("engine_time", "", "ns", process->engine_ns,
				     process->engine_count);
	for (size_t i = 0; i < process->engine_count; i++)
		if (process->engines[i].ns)
			figures[count++] = figure_of("engine_time", process->engines[i].name, "ns",
						     process->engines[i].ns, true);
	for (size_t i = 0; i < count; i++)
		figures[i].is_partial = process->is_partial && process->engine_count;
	figures[count++] = figure_of("resident_memory", "", "bytes", process->memory_bytes,
				     process->has_memory);
	return count;
}

struct gputally_context counted_part(const struct gputally_calc *calc,
				     const struct process_share *share)
{
	const struct gputally_totals *totals = gputally_calc_totals(calc);
	struct gputally_context whole = { GPUTALLY_NO_CONTEXT, totals->intervals,
					  totals->measured_ns,
					  .unmeasured_ns = totals->unmeasured_ns };

	if (share->group != ALL_COUNTERS)
		return *gputally_calc_context(calc, share->group);
	if (totals->unmeasured_ns)
		whole.completeness = totals->measured_ns ? GPUTALLY_PARTIAL : GPUTALLY_LOST;
	return whole;
}
