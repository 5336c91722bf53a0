// SPDX-License-Identifier: MIT
/* Telling the user that the counters hold more than the workload's own work. */
#include "output/output.h"
#include "processes.h"

#define OTHERS_TOOK_PART \
	"the counters include %s of other processes' work, %.3g%% of the run: %s%s (pid %d)"
#define OWNERS_LOST \
	"the kernel's events came too fast for a while, and that time's work is under \"unknown\""

void neighbours_add(struct neighbours *neighbours, const struct processes *processes,
		    uint64_t run_ns)
{
	neighbours->were_watched |= processes->was_tracked;
	neighbours->run_ns += run_ns;
	for (size_t i = 0; i < processes->count; i++) {
		const struct process *process = &processes->all[i];

		if (process->is_workload)
			continue;
		neighbours->engine_ns += process->engine_ns;
		if (process->engine_ns > neighbours->busiest.engine_ns)
			neighbours->busiest = *process;
	}
	neighbours->busiest.engines = NULL;
	neighbours->busiest.engine_count = 0;
}

/* Engines run side by side, so this can be above 100. */
double neighbours_percent(const struct neighbours *neighbours)
{
	return 100 * (double)neighbours->engine_ns / (double)neighbours->run_ns;
}

void warn_of_neighbours(const struct neighbours *neighbours)
{
	const struct process *busiest = &neighbours->busiest;
	char time[CELL_SIZE];

	fflush(stdout);
	if (neighbours->engine_ns && neighbours->run_ns)
		warnx(OTHERS_TOOK_PART,
		      format_duration(time, neighbours->engine_ns), neighbours_percent(neighbours),
		      busiest->engine_ns < neighbours->engine_ns ? "above all " : "", busiest->name,
		      busiest->pid);
}

void warn_of_unknown_owners(const struct processes *processes)
{
	fflush(stdout);
	if (!processes->was_tracked)
		warnx("the recording says nothing of processes");
	else if (!processes->has_owners)
		warnx("the counters are not split by process: %s",
		      processes->why_no_owners ?: "the owners of contexts were not followed");
	if (processes->lost_owners)
		warnx(OWNERS_LOST);
	if (processes->hidden)
		warnx("only root can see the engine time and memory of other users' processes");
}
