// SPDX-License-Identifier: MIT
/* AMD's raw events: where their instances are in a report, and whether they were counting. */
#include <stdlib.h>

#include "gpu/format.h"
#include "program.h"

#define NOT_FOUND	SIZE_MAX

static bool is_event(const struct gputally_amd_event *event, uint32_t block, uint32_t number)
{
	return event->block == block && event->event == number;
}

/*
 * The index of an event in @events, or NOT_FOUND. An accumulator event adds up the counter
 * before it, so it matches only behind the event @after. For other events, @after is NO_EVENT.
 */
static size_t find(const struct amd_events *events, uint32_t block, uint32_t number, uint32_t after)
{
	for (size_t i = 0; i < events->count; i++)
		if (is_event(&events->list[i], block, number) &&
		    (after == NO_EVENT || (i && is_event(&events->list[i - 1], block, after))))
			return i;
	return NOT_FOUND;
}

static int note_need(struct program *program, uint32_t block, uint32_t number, uint32_t after)
{
	struct gputally_amd_event event = { block, after, GPUTALLY_AMD_ALL_INSTANCES };
	struct amd_events *needs = program->needs;

	if (find(needs, block, number, after) != NOT_FOUND)
		return 0;
	if (needs->count + 2 >= AMD_MAX_EVENTS)
		return tally_fail(program->error, ENOSPC,
				  "the metrics need more events than any GPU can count at once");
	if (after != NO_EVENT &&
	    (!needs->count || !is_event(&needs->list[needs->count - 1], block, after)))
		needs->list[needs->count++] = event;
	event.event = number;
	needs->follows[needs->count] = after != NO_EVENT;
	needs->list[needs->count++] = event;
	return 0;
}

static size_t first_value_of(const struct amd_gpu *gpu, size_t index)
{
	size_t position = 0;

	while (index--)
		position += tally_amd_value_count(gpu, &gpu->events.list[index]);
	return position;
}

/* Adds an element for each value that @event has on one die, from *@position in a report on. */
static int add_die(struct program *program, const struct amd_block *block,
		   const struct gputally_amd_event *event, uint32_t die, size_t *position)
{
	const struct amd_gpu *gpu = &program->amd;
	uint32_t instance;

	amd_for_each_instance(instance, block, tally_amd_die(gpu, die), event->instance) {
		int counter = tally_amd_counter((*position)++, block->value_bits), ret;
		struct element element = { NO_PLACE, tally_node_counter(program, counter) };

		if (gpu->other_die_count)
			element.at[AXIS_DIE] = (int16_t)die;
		if (amd_has_engines(block))
			element.at[AXIS_ENGINE] = (int16_t)amd_engine_of(instance);
		if (amd_has_arrays(block) && gpu->topology.arrays > 1)
			element.at[AXIS_ARRAY] = (int16_t)amd_array_of(instance);
		if (amd_has_numbers(block))
			element.at[AXIS_NUMBER] = (int16_t)amd_number_of(instance);
		ret = tally_element_add(program, element);
		if (ret)
			return ret;
	}
	return 0;
}

static int instances_of(struct program *program, const struct amd_block *block, size_t index)
{
	const struct amd_gpu *gpu = &program->amd;
	const struct gputally_amd_event *event = &gpu->events.list[index];
	size_t position = first_value_of(gpu, index), first = program->element_count;
	bool partial = event->instance != GPUTALLY_AMD_ALL_INSTANCES || block->part_of ||
		       (block->scope == GPUTALLY_AMD_PER_WATCHED_ENGINE &&
			!block->select[gpu->topology.engines - 1]);
	int whole;

	if (block->scope == GPUTALLY_AMD_PER_GPU && !gpu->other_die_count)
		return tally_node_counter(program, tally_amd_counter(position, block->value_bits));

	for (uint32_t die = 0; die <= gpu->other_die_count; die++) {
		int ret = add_die(program, block, event, die, &position);

		if (ret)
			return ret;
	}
	if (first == program->element_count)
		return tally_node_na(program, GPUTALLY_TYPE_INT, "this GPU has no %s", block->name);
	whole = !partial ? tally_elements_sum(program, first) :
		tally_node_na(program, GPUTALLY_TYPE_INT, "only some of the GPU's %s are read",
			      block->name);
	return tally_node_instances(program, first, (struct instances){ whole, true, partial });
}

/* @after is the event that the counter before it must have, or NO_EVENT. */
int tally_node_event(struct program *program, const char *block_name, uint32_t number,
		     uint32_t after)
{
	const struct amd_block *block = tally_amd_block_named(program->amd.generation, block_name);
	size_t index;

	/* A block that reads only some instances serves only for captures that already have it. */
	if (block && block->part_of &&
	    (program->needs || find(&program->amd.events, block->id, number, after) == NOT_FOUND))
		block = tally_amd_block(program->amd.generation, block->part_of);
	if (program->needs && !block)
		return tally_fail(program->error, ENOENT, "a %s has no block %s", program->amd.chip,
				  block_name);
	if (program->needs && number >> block->event_bits)
		return tally_fail(program->error, EINVAL,
				  "the events of block %s end at %u, not %u", block->name,
				  (1U << block->event_bits) - 1, number);
	if (program->needs)
		return note_need(program, block->id, number, after) ?:
		       tally_node_uncounted(program, block_name, number);
	if (program->columns)
		return tally_columns_event(program, block_name, number, after);
	if (!block)
		return tally_node_na(program, GPUTALLY_TYPE_INT, "this GPU has no block %s",
				     block_name);

	index = find(&program->amd.events, block->id, number, after);
	if (index == NOT_FOUND)
		return tally_node_uncounted(program, block->name, number);
	return instances_of(program, block, index);
}

/* 1 if any instance of the event at @index has counted. */
static int has_moved(struct program *program, size_t index)
{
	const struct amd_gpu *gpu = &program->amd;
	const struct amd_block *block = tally_amd_block(gpu->generation,
							gpu->events.list[index].block);
	size_t position = first_value_of(gpu, index);
	size_t end = position + tally_amd_value_count(gpu, &gpu->events.list[index]);
	int sum = tally_node_int(program, 0);

	/* In the order of tally_elements_sum(), so that the nodes are shared. */
	for (size_t i = position; i < end; i++) {
		int value = tally_node_counter(program, tally_amd_counter(i, block->value_bits));

		sum = i == position ? value : tally_node_binary(program, OP_ADD, sum, value);
	}
	return tally_node_binary(program, OP_LT, tally_node_int(program, 0), sum);
}

/* Sets an element of @used for each event that @node is calculated from. */
static int mark_events(const struct program *program, int node, bool used[AMD_MAX_EVENTS])
{
	const struct amd_gpu *gpu = &program->amd;
	bool *needed = calloc(program->node_count, sizeof(*needed));
	size_t ends[AMD_MAX_EVENTS], end = 0;

	if (!needed)
		return tally_no_memory(program->error);
	for (size_t i = 0; i < gpu->events.count; i++) {
		end += tally_amd_value_count(gpu, &gpu->events.list[i]);
		ends[i] = end;
	}
	needed[node] = true;
	tally_mark_operands(program, needed);

	for (size_t i = 0; i < program->node_count; i++) {
		int64_t counter = program->nodes[i].value.as_int;
		size_t event = 0;

		if (!needed[i] || program->nodes[i].op != OP_COUNTER ||
		    counter == TIMESTAMP_COUNTER)
			continue;
		while (event + 1 < gpu->events.count && tally_amd_position(counter) >= ends[event])
			event++;
		used[event] = true;
	}
	free(needed);
	return 0;
}

/* 1 if the windowed event at @index has counted, or an event that vouches for its block has. */
static int is_believable(struct program *program, size_t index)
{
	const struct amd_gpu *gpu = &program->amd;
	uint32_t block = gpu->events.list[index].block;
	struct gputally_amd_event witness;
	uint32_t wave_cycles = gpu->generation->wave_cycles_event;
	int moved = has_moved(program, index);

	if (wave_cycles && is_event(&gpu->events.list[index], GPUTALLY_AMD_SQ, wave_cycles)) {
		program->needs_wave_cycles = true;
		return moved;
	}
	for (size_t i = 0; i < gpu->events.count; i++)
		if (i != index && gpu->events.list[i].block == block &&
		    tally_amd_vouches(gpu->generation, &gpu->events.list[i]))
			moved = tally_node_binary(program, OP_OR, moved, has_moved(program, i));
	program->has_witnesses &= tally_amd_witness(gpu->generation, block, &witness) &&
				  find(&gpu->events, block, witness.event, NO_EVENT) != NOT_FOUND;
	return moved;
}

/*
 * A condition under which the value of @node can be believed. Most events count only while a
 * queue's counting window is open, so a count of 0 may mean that it was closed. A 0 is true only
 * if its own block proved to be counting. Also sets program->has_witnesses, which says whether
 * each block in question had its witness counted, so that a failed proof is the work's doing.
 */
int tally_node_window_open(struct program *program, int node)
{
	const struct amd_events *events = &program->amd.events;
	int all = tally_node_int(program, 1), ret;
	bool used[AMD_MAX_EVENTS] = {};

	program->has_witnesses = true;
	program->needs_wave_cycles = false;
	if (!events->count || program->columns)
		return all;
	ret = mark_events(program, node, used);
	if (ret)
		return ret;
	for (size_t i = 0; i < events->count; i++)
		if (used[i] && tally_amd_is_windowed(program->amd.generation, &events->list[i]))
			all = tally_node_binary(program, OP_AND, all, is_believable(program, i));
	return all;
}
