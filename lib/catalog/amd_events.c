// SPDX-License-Identifier: MIT
/* From metrics to the events that they need, within the counters that each block has. */
#include <stdlib.h>
#include <string.h>

#include "catalog/expr/program.h"
#include "gpu/amd.h"

struct choice {
	const struct gputally_set *set;
	const struct gputally_target *target;
	const struct amd_generation *generation;
	struct amd_events *events;
	struct gputally_error *error;
};

static size_t slots_used(const struct amd_events *events, uint32_t block)
{
	size_t used = 0;

	for (size_t i = 0; i < events->count; i++)
		used += events->list[i].block == block;
	return used;
}

/* Adds the events of metric @name to @events, even if their blocks have no counter left. */
static int add_needs(const struct choice *choice, const char *name, struct amd_events *events,
		     struct gputally_error *error)
{
	const struct gputally_metric *metric = gputally_set_find(choice->set, name);
	struct program program;
	int ret;

	if (metric && gputally_metric_absent(metric, choice->target))
		return 0;
	ret = tally_program_init(&program, choice->set, choice->target, error);
	program.needs = events;
	ret = ret ?: tally_compile_name(&program, name);
	tally_program_fini(&program);
	return ret < 0 ? ret : 0;
}

/* The first block that has more events than counters, or NULL. */
static const struct amd_block *overfull_block(const struct choice *choice,
					      const struct amd_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct amd_block *block =
			tally_amd_block(choice->generation, events->list[i].block);

		if (slots_used(events, block->id) > block->slots)
			return block;
	}
	return NULL;
}

static bool needs_index(const struct choice *choice, const struct amd_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (amd_is_banked(tally_amd_block(choice->generation, events->list[i].block)))
			return true;
	return false;
}

static void take_what_fits(const struct choice *choice, bool banked)
{
	for (size_t i = 0; i < choice->set->metric_count; i++) {
		const char *name = choice->set->metrics[i].attributes[METRIC_NAME].text;
		struct amd_events more = *choice->events;

		if (!add_needs(choice, name, &more, NULL) && !overfull_block(choice, &more) &&
		    (banked || !needs_index(choice, &more)))
			*choice->events = more;
	}
}

static int fail_overfull(const struct choice *choice, const struct amd_block *block,
			 const char *name)
{
	struct amd_events alone = {};

	add_needs(choice, name, &alone, NULL);
	if (overfull_block(choice, &alone))
		return tally_fail(choice->error, ENOSPC,
				  "%s needs more events of block %s than its %u counters: measure its parts in separate runs",
				  name, overfull_block(choice, &alone)->name,
				  overfull_block(choice, &alone)->slots);
	return tally_fail(choice->error, ENOSPC,
			  "block %s has %u counter%s, and with %s the metrics need %zu: measure %s in a separate run",
			  block->name, block->slots, block->slots == 1 ? "" : "s", name,
			  slots_used(choice->events, block->id), name);
}

static int take_named(const struct choice *choice, const char *metrics)
{
	char name[MAX_NAME_LENGTH + 1];
	const struct amd_block *full;

	while (tally_next_name(&metrics, name)) {
		int ret = add_needs(choice, name, choice->events, choice->error);

		if (ret)
			return ret;
		full = overfull_block(choice, choice->events);
		if (full)
			return fail_overfull(choice, full, name);
	}
	return 0;
}

static void add_if_room(const struct choice *choice, struct gputally_amd_event event)
{
	struct amd_events *events = choice->events;

	for (size_t i = 0; i < events->count; i++)
		if (!memcmp(&events->list[i], &event, sizeof(event)))
			return;
	if (slots_used(events, event.block) <
	    tally_amd_block(choice->generation, event.block)->slots)
		events->list[events->count++] = event;
}

/*
 * Adds events that no metric asked for, if there is room. The count of clocks gives spans their
 * frequency. A block's witness shows that the block was counting, and so that its 0 is true.
 */
static void add_extras(const struct choice *choice, enum amd_additions additions)
{
	const struct amd_events *events = choice->events;

	if (additions != AMD_ADD_NOTHING)
		add_if_room(choice, (struct gputally_amd_event){
			GPUTALLY_AMD_GRBM, GRBM_PERF_SEL_COUNT, GPUTALLY_AMD_ALL_INSTANCES });
	for (size_t i = 0; additions == AMD_ADD_ANY && i < events->count; i++) {
		struct gputally_amd_event witness;

		if (tally_amd_is_windowed(choice->generation, &events->list[i]) &&
		    tally_amd_witness(choice->generation, events->list[i].block, &witness))
			add_if_room(choice, witness);
	}
}

int tally_amd_choose_events(const struct gputally_set *set, const struct gputally_target *target,
			    const char *metrics, enum amd_additions additions,
			    struct amd_events *events, struct gputally_error *error)
{
	const char *chip = gputally_target_get(target, "chip");
	const struct choice choice = { set, target, tally_amd_generation(chip), events, error };
	int ret = tally_amd_check_generation(chip, error) ?:
		  tally_set_check_fit(set, target, error);

	memset(events, 0, sizeof(*events));
	if (!ret && !choice.generation)
		ret = tally_fail(error, ENOTSUP, "a %s is not an AMD GPU", chip);
	if (!ret && metrics)
		ret = take_named(&choice, metrics);
	else if (!ret)
		take_what_fits(&choice, additions == AMD_ADD_ANY);
	if (!ret)
		add_extras(&choice, additions);
	return ret;
}

/* As tally_amd_choose_events(), into an array that the caller frees. Returns its length. */
int tally_amd_event_array(const struct gputally_set *set, const struct gputally_target *target,
			  const char *metrics, enum amd_additions additions,
			  struct gputally_amd_event **events, struct gputally_error *error)
{
	struct amd_events chosen;
	int ret = tally_amd_choose_events(set, target, metrics, additions, &chosen, error);

	*events = ret ? NULL : calloc(chosen.count + 1, sizeof(**events));
	if (!*events)
		return ret ?: tally_no_memory(error);
	memcpy(*events, chosen.list, chosen.count * sizeof(**events));
	return (int)chosen.count;
}

int gputally_set_events(const struct gputally_set *set, const struct gputally_target *target,
			const char *metrics, struct gputally_amd_event **events,
			struct gputally_error *error)
{
	return tally_amd_event_array(set, target, metrics, AMD_ADD_ANY, events, error);
}
