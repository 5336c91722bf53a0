// SPDX-License-Identifier: MIT
/*
 * Writing an AMD GPU's units and counted events into a target's text, and reading them back.
 * Together they give the layout of a report: a value for each instance of each event.
 */
#include <stdlib.h>
#include <string.h>

#include "amd.h"
#include "target.h"

#define MAX_RBS_PER_ARRAY	4
#define MAX_L2_ARBITERS		8

bool tally_is_amd(const struct gputally_target *target)
{
	return tally_amd_generation(gputally_target_get(target, "chip"));
}

static void print_units(FILE *out, const struct amd_generation *generation,
			const struct gputally_amd_topology *topology)
{
	unsigned int engines = 0, arrays = 0, cus = amd_cu_count(topology);

	fprintf(out, "engines %u\narrays %u\nrbs_per_array %u\nl2_arbiters %u\n", topology->engines,
		topology->arrays, topology->rbs_per_array, topology->l2_arbiters);
	fprintf(out, "l2_mask %#llx\nrb_mask %#llx\ncu_masks", topology->l2_mask,
		topology->rb_mask);
	for (size_t engine = 0; engine < topology->engines; engine++) {
		engines += topology->cu_masks[engine][0] || topology->cu_masks[engine][1];
		for (size_t array = 0; array < topology->arrays; array++) {
			arrays += !!topology->cu_masks[engine][array];
			fprintf(out, " %#x", topology->cu_masks[engine][array]);
		}
	}
	fprintf(out, "\n$SE_NUM %u\n$ARRAY_NUM %u\n$CU_NUM %u\n$SIMD_NUM %u\n$L2_NUM %d\n", engines,
		arrays, cus, cus * generation->simds_per_cu,
		__builtin_popcountll(topology->l2_mask));
}

static void print_events(FILE *out, const struct amd_generation *generation,
			 const struct amd_events *events)
{
	uint32_t stages = 0, cu_mask = 0;

	fputs("events", out);
	for (size_t i = 0; i < events->count; i++) {
		const struct gputally_amd_event *event = &events->list[i];
		const struct amd_block *block = tally_amd_block(generation, event->block);

		fprintf(out, " %s:%u", block ? block->name : "?", event->event);
		if (event->instance != GPUTALLY_AMD_ALL_INSTANCES)
			fprintf(out, "@%#x", event->instance);
		stages |= event->stages;
		cu_mask |= event->cu_mask;
	}
	fputc('\n', out);
	if (stages)
		fprintf(out, "stages %#x\n", stages);
	if (cu_mask)
		fprintf(out, "cu_mask %#x\n", cu_mask);
}

/* @events is what a stream counts, or NULL if the target is not that of a stream. */
void tally_amd_print_target(FILE *out, const struct gputally_info *info,
			    const struct amd_events *events)
{
	const struct amd_generation *generation = tally_amd_generation(info->out_chip);

	fprintf(out, "format %u\n$GpuTimestampFrequency %llu\n", GPUTALLY_FORMAT_AMD_PMU,
		NSEC_PER_SEC);
	/* A module that is newer than this library can name a chip that has no row here. */
	if (!generation || tally_amd_check_generation(info->out_chip, NULL))
		return;
	fprintf(out, "$MAX_WAVE_SIZE %d\n$XCC_NUM 1\n$LDS_BANKS 32\n$QueryMode 0\n",
		generation->wave_size);
	if (info->out_amd_topology.engines)
		print_units(out, generation, &info->out_amd_topology);
	if (events)
		print_events(out, generation, events);
}

static bool read_number(const struct gputally_target *target, const char *key, uint64_t least,
			uint64_t most, uint32_t *number)
{
	int64_t value = 0;
	bool known = tally_target_number(target, key, &value);

	*number = value;
	return known && (uint64_t)value >= least && (uint64_t)value <= most;
}

static bool read_units(const struct gputally_target *target, struct gputally_amd_topology *topology)
{
	char *masks = (char *)gputally_target_get(target, "cu_masks");
	uint32_t l2_mask;
	int64_t rb_mask;

	if (!read_number(target, "engines", 1, GPUTALLY_AMD_MAX_ENGINES, &topology->engines) ||
	    !read_number(target, "arrays", 1, GPUTALLY_AMD_MAX_ARRAYS, &topology->arrays) ||
	    !read_number(target, "rbs_per_array", 0, MAX_RBS_PER_ARRAY, &topology->rbs_per_array) ||
	    !read_number(target, "l2_arbiters", 0, MAX_L2_ARBITERS, &topology->l2_arbiters) ||
	    !read_number(target, "l2_mask", 0, UINT32_MAX, &l2_mask) ||
	    !tally_target_number(target, "rb_mask", &rb_mask) || !masks)
		return false;
	topology->l2_mask = l2_mask;
	topology->rb_mask = rb_mask;

	for (size_t i = 0; i < (size_t)topology->engines * topology->arrays; i++) {
		const char *start = masks;

		topology->cu_masks[i / topology->arrays][i % topology->arrays] =
			strtoul(start, &masks, 16);
		if (masks == start)
			return false;
	}
	return !*masks;
}

static bool read_events(const char *text, struct amd_gpu *gpu)
{
	while (*(text += strspn(text, BLANKS))) {
		struct gputally_amd_event event = { .instance = GPUTALLY_AMD_ALL_INSTANCES };
		size_t length = strcspn(text, ":");
		const struct amd_block *block;
		char name[GPUTALLY_NAME_SIZE], *end;

		snprintf(name, sizeof(name), "%.*s", (int)length, text);
		block = tally_amd_block_named(gpu->generation, name);
		if (!block || !text[length] || gpu->events.count == AMD_MAX_EVENTS)
			return false;
		event.block = block->id;
		event.event = strtoul(text + length + 1, &end, 10);
		if (*end == '@')
			event.instance = strtoul(end + 1, &end, 16);
		if (!tally_amd_value_count(gpu, &event))
			return false;
		gpu->events.list[gpu->events.count++] = event;
		text = end;
	}
	return true;
}

/* Succeeds for another vendor's target too, and then leaves the generation NULL. */
int tally_amd_read_target(const struct gputally_target *target, struct amd_gpu *gpu,
			  struct gputally_error *error)
{
	const char *events = gputally_target_get(target, "events");

	memset(gpu, 0, sizeof(*gpu));
	gpu->chip = gputally_target_get(target, "chip");
	gpu->generation = tally_amd_generation(gpu->chip);
	if (!gpu->generation || (!events && !gputally_target_get(target, "engines")))
		return 0;
	if (tally_amd_check_generation(gpu->chip, error))
		return -ENOTSUP;
	if (!read_units(target, &gpu->topology))
		return tally_fail(error, EINVAL, "the GPU's description has impossible units");
	if (events && !read_events(events, gpu))
		return tally_fail(error, EINVAL, "the GPU's description has unknown events: %.100s",
				  events);
	return 0;
}
