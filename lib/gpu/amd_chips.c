// SPDX-License-Identifier: MIT
/* Looking up AMD's chips, generations and blocks, and which events need the counting window. */
#include <ctype.h>
#include <string.h>

#include "amd.h"
#include "amd_generation_table.h"

#define TD_BUSY		1
#define L2_CYCLE	1
#define L2_BUSY		2
#define L2_REQUESTS	3

enum {
#define CHIP(die, ...)	CHIP_##die
#include "amd_chip_table.h"
#undef CHIP
};

static const struct amd_chip chips[] = {
#define CHIP(die, name, generation, ...) \
	[CHIP_##die] = { name, &(generation), __VA_ARGS__ }
#include "amd_chip_table.h"
#undef CHIP
};

static const struct {
	uint16_t device, chip;
} ids[] = {
#define ID(device, die)	{ device, CHIP_##die }
#include "amd_chip_table.h"
#undef ID
};

static const struct {
	uint8_t major, minor, revision, chip;
} versions[] = {
#define GC(major, minor, revision, die)	{ major, minor, revision, CHIP_##die }
#include "amd_chip_table.h"
};

/*
 * Stands for every generation that has no row. Nothing can be counted on such a chip, but
 * rocprofiler's files about it can be read: that takes only the names and scopes of blocks.
 */
static const struct amd_generation unknown_generation;

/* The row of the chip with this PCI device id, or NULL. */
const struct amd_chip *tally_amd_chip_with_id(uint32_t device)
{
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (ids[i].device == device)
			return &chips[ids[i].chip];
	return NULL;
}

/* The row of the chip whose graphics core has this version, or NULL. */
const struct amd_chip *tally_amd_chip_with_version(uint32_t major, uint32_t minor,
						   uint32_t revision)
{
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		if (versions[i].major == major && versions[i].minor == minor &&
		    versions[i].revision == revision)
			return &chips[versions[i].chip];
	return NULL;
}

/*
 * The generation of a chip with a name such as "gfx90a"; NULL if the name is not AMD's.
 * Call tally_amd_check_generation() before using the result to program counters.
 */
const struct amd_generation *tally_amd_generation(const char *chip)
{
	if (!chip || strncasecmp(chip, "gfx", 3) != 0 || !isdigit((unsigned char)chip[3]))
		return NULL;
	return amd_generation_of(chip) ?: &unknown_generation;
}

/* Fails if @chip is AMD's, but of a generation whose registers and packets are not known. */
int tally_amd_check_generation(const char *chip, struct gputally_error *error)
{
	if (tally_amd_generation(chip) != &unknown_generation)
		return 0;
	return tally_fail(error, ENOTSUP,
			  "gputally does not know the counters of a %.30s, and can only read rocprofiler's files about it",
			  chip);
}

/* The family of @chip; NULL unless its name is a known major version and two hex digits. */
const char *tally_amd_family(const char *chip)
{
	const struct amd_generation *generation = amd_generation_of(chip);

	if (!generation || strlen(chip) != strcspn(generation->family, ".") + 2 ||
	    chip[3 + strspn(chip + 3, "0123456789abcdef")])
		return NULL;
	return generation->family;
}

/* The block with this enum gputally_amd_block in the first generation that has one, or NULL. */
static const struct amd_block *any_block(uint32_t id)
{
	const struct amd_block *block = NULL;

	for (size_t i = 0; amd_generations[i] && !block; i++)
		block = amd_block_of(amd_generations[i], id);
	return block;
}

/* NULL if the generation has no such block, or is itself NULL. */
const struct amd_block *tally_amd_block(const struct amd_generation *generation, uint32_t id)
{
	if (generation == &unknown_generation)
		return any_block(id);
	return generation ? amd_block_of(generation, id) : NULL;
}

const char *gputally_block_name(uint32_t block)
{
	const struct amd_block *row = any_block(block);

	return row ? row->name : NULL;
}

const struct amd_block *tally_amd_block_named(const struct amd_generation *generation,
					      const char *name)
{
	for (size_t i = 0; amd_generations[i]; i++)
		for (const struct amd_block *const *row = amd_generations[i]->blocks; *row; row++)
			if (!strcasecmp((*row)->name, name))
				return tally_amd_block(generation, (*row)->id);
	return NULL;
}

size_t tally_amd_values_on_die(const struct amd_gpu *gpu, const struct gputally_amd_event *event,
			       uint32_t die)
{
	const struct amd_block *block = tally_amd_block(gpu->generation, event->block);
	uint32_t instance;
	size_t count = 0;

	amd_for_each_instance(instance, block, tally_amd_die(gpu, die), event->instance)
		count++;
	return count;
}

/* How many values @event has in a report: one for each instance that it reads, die by die. */
size_t tally_amd_value_count(const struct amd_gpu *gpu, const struct gputally_amd_event *event)
{
	size_t count = 0;

	for (uint32_t die = 0; die <= gpu->other_die_count; die++)
		count += tally_amd_values_on_die(gpu, event, die);
	return count;
}

size_t tally_amd_report_size(const struct amd_gpu *gpu)
{
	size_t size = sizeof(struct gputally_amd_report);

	for (size_t i = 0; i < gpu->events.count; i++)
		size += tally_amd_value_count(gpu, &gpu->events.list[i]) * sizeof(uint64_t);
	return size;
}

/*
 * Whether @event counts only the work of queues whose counting window is open.
 * That is assumed of every event that AMD does not describe as counting all the time.
 */
bool tally_amd_is_windowed(const struct amd_generation *generation,
			   const struct gputally_amd_event *event)
{
	switch (event->block) {
	case GPUTALLY_AMD_GRBM:
	case GPUTALLY_AMD_GRBMSE:
	case GPUTALLY_AMD_GRBMH:
	case GPUTALLY_AMD_CPG:
	case GPUTALLY_AMD_CPC:
	case GPUTALLY_AMD_CPF:
		return false;
	case GPUTALLY_AMD_TA:
		return event->event != generation->ta_busy_event;
	case GPUTALLY_AMD_TD:
		return event->event != TD_BUSY;
	case GPUTALLY_AMD_TCC:
	case GPUTALLY_AMD_TCA:
	case GPUTALLY_AMD_GL2C:
	case GPUTALLY_AMD_GL2A:
		return event->event != L2_CYCLE && event->event != L2_BUSY;
	default:
		return true;
	}
}

static bool is_l2_cache(uint32_t block)
{
	return block == GPUTALLY_AMD_TCC || block == GPUTALLY_AMD_GL2C;
}

/*
 * A block's witness is a windowed event that all work causes: SQ's vector instructions, or the L2
 * cache's requests. Returns false if @block has none. Blocks differ in what opens their window,
 * so a witness says nothing of another block.
 */
bool tally_amd_witness(const struct amd_generation *generation, uint32_t block,
		       struct gputally_amd_event *witness)
{
	*witness = (struct gputally_amd_event){
		block, is_l2_cache(block) ? L2_REQUESTS : generation->witness_event,
		GPUTALLY_AMD_ALL_INSTANCES,
	};
	return block == GPUTALLY_AMD_SQ || is_l2_cache(block);
}

/*
 * Whether a count of @event proves that its block was counting windowed events. In the L2 cache
 * any windowed event does. Other blocks have events that count all the time without saying so.
 */
bool tally_amd_vouches(const struct amd_generation *generation,
		       const struct gputally_amd_event *event)
{
	if (is_l2_cache(event->block))
		return tally_amd_is_windowed(generation, event);
	return event->block == GPUTALLY_AMD_SQ && event->event == generation->witness_event;
}

/* Where in a report's values the count of the GPU's clocks is, or -1 if that is not counted. */
ssize_t tally_amd_clock_position(const struct amd_gpu *gpu)
{
	size_t position = 0;

	for (size_t i = 0; i < gpu->events.count; i++) {
		const struct gputally_amd_event *event = &gpu->events.list[i];

		if (event->block == GPUTALLY_AMD_GRBM && event->event == GRBM_PERF_SEL_COUNT)
			return (ssize_t)position;
		position += tally_amd_value_count(gpu, event);
	}
	return -1;
}
