// SPDX-License-Identifier: MIT
/* What must come before an access to the GT: forcewake, and on Haswell room in the FIFO. */
#include "model.h"

#define FIFO_FREE_ENTRIES	0x120008
#define GT_END			0x40000

/* From Meteor Lake on: domains that only the drivers use, so that they need only be acknowledged */
static const struct forcewake_domain other_domains[] = {
	{ MEDIA_GT_BASE + 0xa188, MEDIA_GT_BASE + 0xdfc },	/* the media GT */
	{ MEDIA_GT_BASE + 0xa540, MEDIA_GT_BASE + 0xd50 },	/* its video engine */
	{ MEDIA_GT_BASE + 0xa560, MEDIA_GT_BASE + 0xd70 },	/* its enhancer */
	{ MEDIA_GT_BASE + 0xa618, MEDIA_GT_BASE + 0xdf8 },	/* its security controller */
};

static uint32_t holders(const struct gpu *gpu, enum domain domain)
{
	return REG(gpu, gpu->variant->forcewake[domain].ack);
}

/* The requesters that hold both of the domains that OA needs. */
uint32_t forcewake_holders(const struct gpu *gpu)
{
	return holders(gpu, DOMAIN_GT) & holders(gpu, DOMAIN_RENDER);
}

static void request(struct gpu *gpu, uint32_t ack, uint32_t value)
{
	uint32_t mask = value >> 16;

	if (mask == MODULE_BIT)
		gpu->perf_writes++;
	else if (REG(gpu, ack) & mask & MODULE_BIT)
		violation(gpu, "forcewake write %#x takes the module's bit away", value);
	else
		gpu->other_writes++;
	REG(gpu, ack) = masked_write(REG(gpu, ack), value);
	oa_check_forcewake(gpu);
	media_check_forcewake(gpu);
}

/* False if @offset is no request register. */
bool forcewake_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	for (int i = 0; i < DOMAINS; i++) {
		const struct forcewake_domain *domain = &gpu->variant->forcewake[i];

		if (domain->request && domain->request == offset) {
			request(gpu, domain->ack, value);
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(other_domains); i++) {
		if (other_domains[i].request == offset) {
			request(gpu, other_domains[i].ack, value);
			return true;
		}
	}
	return false;
}

static bool is_fuse(uint32_t offset)
{
	return (offset >= 0x9118 && offset <= 0x9120) || (offset >= 0x9134 && offset <= 0x913c) ||
	       (offset >= 0x9144 && offset <= 0x9154) || offset == 0xa26c;
}

static bool is_awake(const struct gpu *gpu, uint32_t offset)
{
	bool gt = holders(gpu, DOMAIN_GT), render = holders(gpu, DOMAIN_RENDER);

	if (has_quirk(gpu, HAS_NO_GT_DOMAIN))
		return render && (gt || offset < 0x9000 || offset >= 0xb000);
	return offset < 0x2700 || offset >= 0xdc00 ? render : gt;
}

/* Only the registers that the module has a use for are checked. */
bool forcewake_check(struct gpu *gpu, uint32_t offset)
{
	if (offset < 0x2000 || offset >= GT_END || is_awake(gpu, offset))
		return true;
	if (!oa_owns(gpu, offset) && !counters_own(gpu, offset) && !is_fuse(offset) &&
	    (offset & ~4U) != TIMESTAMP)
		return true;
	violation(gpu, "access to %#x without forcewake", offset);
	return false;
}

/* With a driver awake there are two writers, and their looks and writes can interleave. */
void forcewake_note_read(struct gpu *gpu, uint32_t offset)
{
	unsigned int writers = forcewake_holders(gpu) & DRIVER_BIT ? 2 : 1;

	if (offset == FIFO_FREE_ENTRIES)
		gpu->fifo_looks = gpu->fifo_looks < writers ? gpu->fifo_looks + 1 : writers;
}

/* For a write to an OA register; the module has no business with the rest of the GT. */
void forcewake_check_fifo(struct gpu *gpu, uint32_t offset)
{
	if (gpu->fifo_looks)
		gpu->fifo_looks--;
	else if (generation(gpu) == GEN7_5 && (forcewake_holders(gpu) & MODULE_BIT))
		violation(gpu, "write to %#x without a look at the GT FIFO", offset);
}
