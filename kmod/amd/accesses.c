// SPDX-License-Identifier: GPL-2.0
/* Turns a checked configuration into the writes that set it up, and the reads of one sample. */
#include <linux/bitmap.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "amd.h"

static void add_setting(struct amd_plan *plan, u32 offset, u32 value, u32 read_index)
{
	plan->settings[plan->setting_count++] = (struct amd_setting){ offset, value, read_index };
}

static void add_controls(struct amd_plan *plan, const struct amd_gpu *gpu,
			 const struct tally_config *config)
{
	const struct amd_generation *generation = gpu->chip->generation;
	struct amd_control controls[AMD_MAX_CONTROLS];
	unsigned int count = 0, i;
	u32 signature = amd_signature_select(generation, config->entries, config->count);

	if (generation->clock_control)
		add_setting(plan, generation->clock_control, PERFMON_CLOCK_STATE, INDEX_BROADCAST);
	/*
	 * A capture that loses its lease cannot stop the counters. By the signature, the library's
	 * packet source can tell that it may take them over.
	 */
	if (gpu->lease && signature)
		add_setting(plan, signature, AMD_SIGNATURE, INDEX_BROADCAST);
	if (amd_has_banked(gpu->claim, config))
		count = amd_sq_controls(generation, config->entries, config->count, true, controls);
	for (i = 0; i < count; i++) {
		const struct amd_block *block = amd_find_block(gpu->chip, controls[i].banked_as);
		u32 first = amd_next_instance(block, &gpu->claim->facts.amd_topology, 0);

		add_setting(plan, controls[i].offset, controls[i].value,
			    amd_index_of(block, generation, first));
	}
}

static void add_counter(struct amd_plan *plan, const struct amd_block *block, unsigned int number,
			u32 select, u32 read_index)
{
	u32 low = block->low[number];

	add_setting(plan, block->select[number], select, read_index);
	if (select & EVENT_FIELD)
		plan->witness = &plan->settings[plan->setting_count - 1];
	if (block->id == GPUTALLY_AMD_GRBM && select == GRBM_PERF_SEL_COUNT)
		plan->clock_offset = low;

	if (!(block->flags & AMD_NEEDS_CLEARING))
		return;
	plan->clearings[plan->clearing_count++] = (struct amd_access){ INDEX_BROADCAST, low };
	if (block->value_bits > 32)
		plan->clearings[plan->clearing_count++] =
			(struct amd_access){ INDEX_BROADCAST, amd_high_word(block, low) };
}

static void add_read(struct amd_plan *plan, u32 index, u32 offset, u32 *result)
{
	plan->sweep[plan->sweep_count++] = (struct amd_access){ index, offset, .result = result };
}

static void add_event(struct amd_plan *plan, const struct amd_gpu *gpu,
		      const struct gputally_amd_event *event, unsigned int slot)
{
	const struct amd_block *block = amd_find_block(gpu->chip, event->block);
	u32 select = amd_select_value(block, gpu->chip->generation, event->event), instance;
	unsigned int last = UINT_MAX;

	amd_for_each_instance(instance, block, &gpu->claim->facts.amd_topology, event->instance) {
		u32 index = amd_index_of(block, gpu->chip->generation, instance);
		unsigned int number = amd_register_of(block, slot, instance);
		u32 *words = (u32 *)&plan->report->values[plan->value_count];

		if (number != last)
			add_counter(plan, block, number, select, index);
		last = number;

		add_read(plan, index, block->low[number], &words[0]);
		if (block->value_bits > 32)
			add_read(plan, index, amd_high_word(block, block->low[number]), &words[1]);
		else
			__set_bit(plan->value_count, plan->narrow);
		plan->value_count++;
	}
}

static int compare_accesses(const void *left, const void *right)
{
	const struct amd_access *a = left, *b = right;

	if (a->index != b->index)
		return a->index < b->index ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Returns NULL if there is no memory. Touches no register. */
struct amd_plan *amd_plan_create(const struct amd_gpu *gpu, const struct tally_config *config)
{
	const struct gputally_amd_event *events = config->entries;
	struct amd_plan *plan = kvzalloc(sizeof(*plan), GFP_KERNEL);
	u32 i, values = amd_value_count(gpu->claim, config);
	u8 used[AMD_BLOCK_IDS] = {};

	if (!plan)
		return NULL;
	plan->report = kvzalloc(struct_size(plan->report, values, values), GFP_KERNEL);
	plan->sweep = kvmalloc_array(2 * values + 1, sizeof(*plan->sweep), GFP_KERNEL);
	plan->narrow = bitmap_zalloc(values + 1, GFP_KERNEL);
	if (!plan->report || !plan->sweep || !plan->narrow) {
		amd_plan_free(plan);
		return NULL;
	}

	add_controls(plan, gpu, config);
	for (i = 0; i < config->count; i++)
		add_event(plan, gpu, &events[i], used[events[i].block]++);
	if (plan->witness)
		add_read(plan, plan->witness->read_index, plan->witness->offset, &plan->witnessed);
	/* Latched values can be read in any order. In this one, each index is set only once. */
	sort(plan->sweep, plan->sweep_count, sizeof(*plan->sweep), compare_accesses, NULL);
	return plan;
}

void amd_plan_free(struct amd_plan *plan)
{
	bitmap_free(plan->narrow);
	kvfree(plan->sweep);
	kvfree(plan->report);
	kvfree(plan);
}
