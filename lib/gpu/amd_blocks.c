// SPDX-License-Identifier: MIT
/* Which blocks a chip has, and which of their events need the counting window. */
#include <string.h>

#include "amd.h"
#include "amd_block_table.h"

#define TA_BUSY		15
#define TD_BUSY		1
#define L2_CYCLE	1
#define L2_BUSY		2

/* From a name such as "gfx90a". A chip that only files can be about counts as its nearest. */
unsigned int tally_amd_generation(const char *chip)
{
	if (!chip || strncasecmp(chip, "gfx", 3) != 0)
		return 0;
	if (chip[3] == '8' || chip[3] == '9')
		return chip[3] == '8' ? GFX8 : GFX9;
	if (chip[3] != '1')
		return 0;
	return chip[4] == '0' ? GFX10 : GFX11;
}

/* NULL unless @chip has the form of a name in one of the module's families. */
const char *tally_amd_family(const char *chip)
{
	static const char *const families[][2] = {
		{ "gfx8", "gfx8" },
		{ "gfx9", "gfx9" },
		{ "gfx103", "gfx10.3" },
		{ "gfx11", "gfx11" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (!strncmp(chip, families[i][0], strlen(families[i][0])) &&
		    strlen(chip) == strcspn(families[i][1], ".") + 2 &&
		    !chip[3 + strspn(chip + 3, "0123456789abcdef")])
			return families[i][1];
	return NULL;
}

const struct amd_block *tally_amd_block(unsigned int generation, uint32_t id)
{
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		if ((blocks[i].generations & generation) && blocks[i].id == id)
			return &blocks[i];
	return NULL;
}

const char *gputally_block_name(uint32_t block)
{
	const struct amd_block *row = tally_amd_block(~0U, block);

	return row ? row->name : NULL;
}

const struct amd_block *tally_amd_block_named(unsigned int generation, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		if ((blocks[i].generations & generation) && !strcasecmp(blocks[i].name, name))
			return &blocks[i];
	return NULL;
}

/* How many values it has in a report. */
size_t tally_amd_value_count(const struct amd_gpu *gpu, const struct gputally_amd_event *event)
{
	const struct amd_block *block = tally_amd_block(gpu->generation, event->block);
	uint32_t instance;
	size_t count = 0;

	amd_for_each_instance(instance, block, &gpu->topology, event->instance)
		count++;
	return count;
}

size_t tally_amd_report_size(const struct amd_gpu *gpu)
{
	size_t size = sizeof(struct gputally_amd_report);

	for (size_t i = 0; i < gpu->events.count; i++)
		size += tally_amd_value_count(gpu, &gpu->events.list[i]) * sizeof(uint64_t);
	return size;
}

/* Whatever AMD does not describe as counting all the time. */
bool tally_amd_is_windowed(const struct gputally_amd_event *event)
{
	switch (event->block) {
	case GPUTALLY_AMD_GRBM:
	case GPUTALLY_AMD_GRBMSE:
	case GPUTALLY_AMD_CPG:
	case GPUTALLY_AMD_CPC:
	case GPUTALLY_AMD_CPF:
		return false;
	case GPUTALLY_AMD_TA:
		return event->event != TA_BUSY;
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

/* SQ_INSTS_VALU. Every shader has such instructions, and they count only in an open window. */
struct gputally_amd_event tally_amd_witness(unsigned int generation)
{
	uint32_t event = generation == GFX11 ? 62 : generation == GFX10 ? 64 : 26;

	return (struct gputally_amd_event){ GPUTALLY_AMD_SQ, event, GPUTALLY_AMD_ALL_INSTANCES };
}
