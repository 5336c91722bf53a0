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

static void print_cu_masks(FILE *out, const struct gputally_amd_topology *topology)
{
	for (size_t engine = 0; engine < topology->engines; engine++)
		for (size_t array = 0; array < topology->arrays; array++)
			fprintf(out, " %#x", topology->cu_masks[engine][array]);
}

/* The constants count the units of all dies together, as rocprofiler's do. */
static void print_constants(FILE *out, const struct amd_gpu *gpu)
{
	unsigned int engines = 0, arrays = 0, cus = 0, slices = 0;

	for (uint32_t die = 0; die <= gpu->other_die_count; die++) {
		const struct gputally_amd_topology *topology = tally_amd_die(gpu, die);

		for (size_t engine = 0; engine < topology->engines; engine++) {
			engines += topology->cu_masks[engine][0] || topology->cu_masks[engine][1];
			for (size_t array = 0; array < topology->arrays; array++)
				arrays += !!topology->cu_masks[engine][array];
		}
		cus += amd_cu_count(topology);
		slices += __builtin_popcountll(topology->l2_mask);
	}
	fprintf(out, "$SE_NUM %u\n$ARRAY_NUM %u\n$CU_NUM %u\n$SIMD_NUM %u\n$L2_NUM %u\n", engines,
		arrays, cus, cus * gpu->generation->simds_per_cu, slices);
}

static void print_units(FILE *out, const struct amd_gpu *gpu)
{
	const struct gputally_amd_topology *topology = &gpu->topology;

	fprintf(out, "engines %u\narrays %u\nrbs_per_array %u\nl2_arbiters %u\n", topology->engines,
		topology->arrays, topology->rbs_per_array, topology->l2_arbiters);
	fprintf(out, "l2_mask %#llx\nrb_mask %#llx\ncu_masks", topology->l2_mask,
		topology->rb_mask);
	print_cu_masks(out, topology);
	/* Each further die has the shape of the first, but its own l2_mask and cu_masks. */
	fputs(gpu->other_die_count ? "\nother_dies" : "", out);
	for (size_t i = 0; i < gpu->other_die_count; i++) {
		fprintf(out, " %#llx", gpu->other_dies[i].l2_mask);
		print_cu_masks(out, &gpu->other_dies[i]);
	}
	fputc('\n', out);
	print_constants(out, gpu);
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

/* @counted has a stream's events and any further dies. It is NULL if there is no stream. */
void tally_amd_print_target(FILE *out, const struct gputally_info *info,
			    const struct amd_gpu *counted)
{
	struct amd_gpu gpu = counted ? *counted : (struct amd_gpu){};

	gpu.generation = tally_amd_generation(info->out_chip);
	gpu.topology = info->out_amd_topology;
	fprintf(out, "format %u\n$GpuTimestampFrequency %llu\n", GPUTALLY_FORMAT_AMD_PMU,
		NSEC_PER_SEC);
	/* A module that is newer than this library can name a chip that has no row here. */
	if (!gpu.generation || tally_amd_check_generation(info->out_chip, NULL))
		return;
	fprintf(out, "$MAX_WAVE_SIZE %d\n", gpu.generation->wave_size);
	if (gpu.topology.engines || !gpu.generation->has_dies)
		fprintf(out, "$XCC_NUM %u\n", 1 + gpu.other_die_count);
	fputs("$LDS_BANKS 32\n$QueryMode 0\n", out);
	if (gpu.topology.engines)
		print_units(out, &gpu);
	if (counted)
		print_events(out, gpu.generation, &gpu.events);
}

static bool read_number(const struct gputally_target *target, const char *key, uint64_t least,
			uint64_t most, uint32_t *number)
{
	int64_t value = 0;
	bool known = tally_target_number(target, key, &value);

	*number = value;
	return known && (uint64_t)value >= least && (uint64_t)value <= most;
}

/* Advances *@text past the number. */
static bool read_mask(char **text, uint32_t *mask)
{
	const char *start = *text;

	*mask = strtoul(start, text, 16);
	return *text != start;
}

static bool read_cu_masks(char **text, struct gputally_amd_topology *topology)
{
	for (size_t engine = 0; engine < topology->engines; engine++)
		for (size_t array = 0; array < topology->arrays; array++)
			if (!read_mask(text, &topology->cu_masks[engine][array]))
				return false;
	return true;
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
	return read_cu_masks(&masks, topology) && !*masks;
}

static bool read_other_dies(const struct gputally_target *target, struct amd_gpu *gpu)
{
	char *text = (char *)gputally_target_get(target, "other_dies");

	while (text && *text) {
		struct gputally_amd_topology *die;
		uint32_t l2_mask;

		if (gpu->other_die_count == AMD_MAX_DIES - 1 || !gpu->generation->has_dies)
			return false;
		die = &gpu->other_dies[gpu->other_die_count++];
		*die = gpu->topology;
		if (!read_mask(&text, &l2_mask) || !read_cu_masks(&text, die))
			return false;
		die->l2_mask = l2_mask;
	}
	return true;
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
	if (!read_units(target, &gpu->topology) || !read_other_dies(target, gpu))
		return tally_fail(error, EINVAL, "the GPU's description has impossible units");
	if (events && !read_events(events, gpu))
		return tally_fail(error, EINVAL, "the GPU's description has unknown events: %.100s",
				  events);
	return 0;
}
