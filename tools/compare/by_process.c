// SPDX-License-Identifier: MIT
/*
 * diff --by process. Of a run with a command, only the workload's processes are compared, so that
 * a limit is not exceeded by a neighbour's work.
 */
#include "compare.h"

static void add_counters(struct averages *averages, struct gputally_calc *calc,
			 const struct process_share *share, size_t pass)
{
	struct averaged_group *group = averages_group(averages, share->name);
	struct gputally_context part = counted_part(calc, share);
	const struct gputally_result *result;

	group->unmeasured_ns += part.unmeasured_ns;
	if (part.completeness > group->completeness)
		group->completeness = part.completeness;
	for (size_t i = 0; (result = gputally_calc_context_result(calc, share->group, i)); i++) {
		size_t metric = averages_metric(averages,
						gputally_metric_get(result->metric, "name"),
						gputally_metric_get(result->metric, "unit"), pass);

		if (averages->metrics[metric].pass == pass)
			averages_add(averages, group, metric, result);
	}
}

/* Returns whether an engine time is only a part of the process's. */
static bool add_figures(struct side *side, const struct process_share *share)
{
	struct process_figure figures[MAX_FIGURES];
	size_t count = process_figures(share->process, figures);

	for (size_t i = 0; i < count; i++) {
		size_t metric = averages_metric(&side->shown, figures[i].name, figures[i].unit, 0);

		averages_add(&side->shown, averages_group(&side->shown, share->name), metric,
			     &figures[i].result);
	}
	averages_add_number(&side->times, averages_group(&side->times, share->name),
			    averages_metric(&side->times, TIME_ALL, "ns", 0),
			    (double)share->weight_ns);
	return figures->is_partial;
}

/* A limit asks the totals of the whole run only how many runs there were. */
static void count_run(struct averages *averages, size_t pass)
{
	for (size_t i = 0; i < averages->metric_names.count; i++)
		if (averages->metrics[i].pass == pass)
			averages_add_number(averages, &averages->whole, i, NAN);
}

/* Work whose owner is not known may be the workload's. */
static void check_owners(struct side *side, const struct replay *replay)
{
	if (replay->processes.lost_owners)
		side_add_problem(side, sentence("%s: some contexts' owners are not known",
						replay->path));
	else if (!replay->sequence.run)
		warn_of_unknown_owners(&replay->processes);
}

void side_add_processes(struct side *side, const struct replay *replay, struct gputally_calc *shown,
			bool is_shown, struct gputally_calc *limited, size_t pass)
{
	struct process_share *shares;
	size_t count = process_shares(&replay->processes, shown, &shares);
	bool has_partial_time = false;

	for (const struct process_share *share = shares; share < shares + count; share++) {
		if (!share->process || (replay->facts.command && !share->process->is_workload))
			continue;
		if (!pass)
			has_partial_time |= add_figures(side, share);
		if (share->group != NO_COUNTERS && is_shown)
			add_counters(&side->shown, shown, share, pass);
		if (share->group != NO_COUNTERS && limited)
			add_counters(&side->limited, limited, share, pass);
	}
	count_run(&side->shown, pass);
	count_run(&side->limited, pass);
	if (has_partial_time && !replay->sequence.run)
		warnx("%s: engine_time lacks the last moments of a process that closed the GPU",
		      replay->path);
	check_owners(side, replay);
	free(shares);
}
