// SPDX-License-Identifier: MIT
/*
 * From a report's context to its process. The driver gives a freed id to the next context at once,
 * so the owner of an id depends on the time.
 */
#include <string.h>

#include "processes.h"

/* Notes are only a little ahead of the samples. This bounds the work for a file that differs. */
#define MAX_OWNERS_AHEAD	256

struct ownership {
	uint64_t from;		/* GPU time */
	uint32_t process;
	uint32_t earlier;	/* the index plus one of the id's ownership before this one */
};

/* The clocks are read together every second, and drift apart by microseconds in that time. */
static uint64_t gpu_time_at(const struct processes *processes, uint64_t cpu_ns)
{
	const struct gputally_clock *clock = &processes->clock;
	uint64_t read_ns = clock->cpu_after_ns;
	uint64_t apart_ns = cpu_ns > read_ns ? cpu_ns - read_ns : read_ns - cpu_ns;
	uint64_t hz = processes->layout.hz;
	uint64_t ticks = apart_ns / NSEC_PER_SEC * hz + apart_ns % NSEC_PER_SEC * hz / NSEC_PER_SEC;

	if (!cpu_ns || !read_ns)
		return 0;
	if (cpu_ns > read_ns)
		return clock->gpu_time + ticks;
	return ticks < clock->gpu_time ? clock->gpu_time - ticks : 0;
}

void add_owner(struct processes *processes, uint32_t guc_id, uint32_t process,
	       uint64_t from_cpu_ns)
{
	if (!processes->newest_ownership)
		processes->newest_ownership = must(calloc(GUC_IDS, sizeof(uint32_t)));
	processes->ownerships = make_room(processes->ownerships, processes->ownership_count,
					  sizeof(struct ownership));
	processes->ownerships[processes->ownership_count++] = (struct ownership){
		gpu_time_at(processes, from_cpu_ns), process, processes->newest_ownership[guc_id]
	};
	processes->newest_ownership[guc_id] = processes->ownership_count;
}

uint32_t owner_of(const struct processes *processes, uint32_t context, uint64_t gpu_time)
{
	uint32_t link;

	if (!processes->newest_ownership)
		return NO_PROCESS;
	link = processes->newest_ownership[(context >> GUC_ID_SHIFT) % GUC_IDS];
	for (int ahead = 0; link && ahead < MAX_OWNERS_AHEAD; ahead++) {
		const struct ownership *ownership = &processes->ownerships[link - 1];

		if (ownership->from <= gpu_time)
			return ownership->process;
		link = ownership->earlier;
	}
	return NO_PROCESS;
}

uint64_t calc_flags_for(const struct options *options, const struct gputally_target *target)
{
	uint64_t flags = options->calc_flags | (options->interval_ns ? GPUTALLY_CALC_SPANS : 0);

	if (options->by_process && !can_name_owners(target))
		flags &= ~(uint64_t)GPUTALLY_CALC_BY_CONTEXT;
	return flags;
}

/* Only xe traces its ids. i915 does so in debugging builds alone, and AMD's reports have none. */
bool can_name_owners(const struct gputally_target *target)
{
	return !strcmp(gputally_target_get(target, "driver") ?: "", "xe") &&
	       report_layout_of(target).context_offset;
}

/*
 * Two contexts of one process get the same label. So the time in which they run side by side, on
 * the render and the compute engine, goes to that process.
 */
const struct gputally_record *relabel_contexts(struct processes *processes,
					       const struct gputally_record_samples *samples)
{
	const struct report_layout *layout = &processes->layout;
	uint64_t time = 0;

	copy_samples(&processes->relabelled, samples);
	for (size_t i = 0; i < samples->count; i++) {
		char *field = (char *)processes->relabelled + report_offset(samples, i) +
			      layout->context_offset;
		uint32_t context;

		time = report_time(layout, samples, i, time);
		memcpy(&context, field, sizeof(context));
		context = owner_of(processes, context, time) << GUC_ID_SHIFT;
		memcpy(field, &context, sizeof(context));
	}
	return &processes->relabelled->header;
}
