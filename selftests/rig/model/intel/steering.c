// SPDX-License-Identifier: MIT
/* From Gen12.5: registers of which each Xe core or slice has a copy. The copies never differ. */
#include "model.h"

#define SEMAPHORE	0xfd0
#define SELECTOR	0xfd4
#define DG2_SELECTOR	0xfdc
#define ABSENT_GROUP	15

static bool is_in_cores(uint32_t offset)
{
	return (offset >= 0xde00 && offset <= 0xe8ff) || (offset >= 0x13000 && offset <= 0x131ff);
}

static bool is_replicated(uint32_t offset)
{
	return is_in_cores(offset) || (offset >= 0xdc00 && offset <= 0xddff) ||
	       (offset >= 0x13200 && offset <= 0x135ff);
}

/* Whether a read of @offset is steered at a core that does not exist, and so gives 0. */
bool steering_misses(const struct gpu *gpu, uint32_t offset)
{
	uint32_t group = has_quirk(gpu, HAS_MEDIA_GT) ? REG(gpu, SELECTOR) >> 8 :
							REG(gpu, DG2_SELECTOR) >> 27;

	return generation(gpu) >= GEN12_5 && is_in_cores(offset) && (group & 15) == ABSENT_GROUP;
}

/* Nobody is kept waiting for the semaphore: xe would warn after 10 us of a slow guest. */
void steering_note_read(struct gpu *gpu, uint32_t offset)
{
	gpu->steering_holders += offset == SEMAPHORE && has_quirk(gpu, HAS_MEDIA_GT);
}

/* False unless @offset is the semaphore. */
bool steering_write(struct gpu *gpu, uint32_t offset)
{
	if (offset != SEMAPHORE || !has_quirk(gpu, HAS_MEDIA_GT))
		return false;
	gpu->steering_holders -= gpu->steering_holders > 0;
	return true;
}

/* For a write to a counter's register. A test may have made the semaphore impossible to get. */
void steering_check_write(struct gpu *gpu, uint32_t offset)
{
	if (has_quirk(gpu, HAS_MEDIA_GT) && is_replicated(offset) && !gpu->steering_holders &&
	    gpu->stuck_offset != SEMAPHORE)
		violation(gpu, "write to %#x without the semaphore for steering", offset);
}

/* What a reset of the render engine alone does to the counters: the OA unit runs on. */
void steering_reset_cores(struct gpu *gpu)
{
	for (uint32_t offset = 0xe000; offset < 0x14000; offset += 4)
		if (is_in_cores(offset) && oa_owns(gpu, offset) && REG(gpu, offset))
			counters_reselect(gpu, offset, 0);
}
