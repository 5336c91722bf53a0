/* SPDX-License-Identifier: MIT */
/* AMD's counter blocks and their instances, for the module and the library alike. */
#ifndef GPUTALLY_AMD_BLOCKS_H
#define GPUTALLY_AMD_BLOCKS_H

#include <linux/gputally.h>

#include "amd_regs.h"

/* Generations are bits, so that a row can serve several. GFX10 is gfx10.3. */
#define GFX8		0x1
#define GFX9		0x2
#define GFX10		0x4
#define GFX11		0x8

#define AMD_MAX_SLOTS		16
#define AMD_MAX_EVENTS		128	/* more than all of a generation's blocks can count */
#define AMD_MAX_NUMBER		32	/* of an instance within its array, or of an L2 slice */
#define AMD_L1_SLICES		4

#define AMD_HIGH_BELOW		0x1	/* the high word is before the low one */
#define AMD_NEEDS_CLEARING	0x2	/* a reset leaves its results as they are */

/**
 * struct amd_block - a block of counters, as some generations have it
 * @name: AMD's
 * @id: enum gputally_amd_block
 * @generations: those that this row is for
 * @scope: enum gputally_amd_scope
 * @slots: counters in each instance
 * @event_bits: that each of their selects has room for
 * @value_bits: in each counter
 * @select: each one's select register; for GPUTALLY_AMD_PER_WATCHED_ENGINE, each engine's
 * @low: likewise, the low word of its result
 * @flags: AMD_*
 */
struct amd_block {
	char name[8];
	__u8 id;
	__u8 generations;
	__u8 scope;
	__u8 slots;
	__u8 event_bits;
	__u8 value_bits;
	__u16 select[AMD_MAX_SLOTS];
	__u16 low[AMD_MAX_SLOTS];
	__u8 flags;
};

static inline __u32 amd_engine_of(__u32 instance)
{
	return instance >> 16;
}

static inline __u32 amd_array_of(__u32 instance)
{
	return instance >> 8 & 0xff;
}

static inline __u32 amd_number_of(__u32 instance)
{
	return instance & 0xff;
}

static inline int amd_is_banked(const struct amd_block *block)
{
	return block->scope > GPUTALLY_AMD_PER_WATCHED_ENGINE;
}

static inline int amd_has_engines(const struct amd_block *block)
{
	return block->scope != GPUTALLY_AMD_PER_GPU && block->scope < GPUTALLY_AMD_PER_L2_SLICE;
}

static inline int amd_has_arrays(const struct amd_block *block)
{
	return block->scope >= GPUTALLY_AMD_PER_ARRAY && block->scope < GPUTALLY_AMD_PER_L2_SLICE;
}

static inline int amd_has_numbers(const struct amd_block *block)
{
	return block->scope >= GPUTALLY_AMD_PER_CU;
}

static inline int amd_has_stages(const struct amd_block *block)
{
	return block->id == GPUTALLY_AMD_SQ || block->id == GPUTALLY_AMD_SQG;
}

/* A bit for each instance that is present in that array, or in whatever has no arrays. */
static inline __u32 amd_numbers_in(const struct amd_block *block,
				   const struct gputally_amd_topology *topology, __u32 engine,
				   __u32 array)
{
	__u32 cus = topology->cu_masks[engine][array], rbs = topology->rbs_per_array, wgps = 0, i;
	int engine_is_on = cus || topology->cu_masks[engine][1];

	switch (block->scope) {
	case GPUTALLY_AMD_PER_WATCHED_ENGINE:
		return engine_is_on && block->select[engine];
	case GPUTALLY_AMD_PER_ENGINE:
		return engine_is_on;
	case GPUTALLY_AMD_PER_ARRAY:
		return !!cus;
	case GPUTALLY_AMD_PER_CU:
		return cus;
	case GPUTALLY_AMD_PER_WGP:
		for (i = 0; i < AMD_MAX_NUMBER / 2; i++)
			wgps |= !!(cus >> 2 * i & 3) << i;
		return wgps;
	case GPUTALLY_AMD_PER_RB:
		return cus ? topology->rb_mask >> (engine * topology->arrays + array) * rbs &
			     ((1U << rbs) - 1) : 0;
	case GPUTALLY_AMD_PER_L1_SLICE:
		return cus ? (1U << AMD_L1_SLICES) - 1 : 0;
	case GPUTALLY_AMD_PER_L2_SLICE:
		return topology->l2_mask;
	case GPUTALLY_AMD_PER_L2_ARBITER:
		return (1U << topology->l2_arbiters) - 1;
	default:
		return 1;
	}
}

/* The first instance that is present from @from on, or GPUTALLY_AMD_ALL_INSTANCES. */
static inline __u32 amd_next_instance(const struct amd_block *block,
				      const struct gputally_amd_topology *topology, __u32 from)
{
	__u32 engines = amd_has_engines(block) ? topology->engines : 1;
	__u32 arrays = amd_has_arrays(block) ? topology->arrays : 1;
	__u32 engine = amd_engine_of(from), array = amd_array_of(from), skip = amd_number_of(from);

	for (; engine < engines; engine++, array = 0, skip = 0) {
		for (; array < arrays; array++, skip = 0) {
			__u32 rest = amd_numbers_in(block, topology, engine, array);

			if (skip < AMD_MAX_NUMBER && rest >> skip)
				return GPUTALLY_AMD_INSTANCE(engine, array,
							     skip + __builtin_ctz(rest >> skip));
		}
	}
	return GPUTALLY_AMD_ALL_INSTANCES;
}

/* Those that an event reads, in the order of a report. @wanted is its instance field. */
#define amd_for_each_instance(instance, block, topology, wanted)				\
	for ((instance) = amd_next_instance(block, topology, ~(wanted) ? (wanted) : 0);		\
	     ~(instance) && (!~(wanted) || (instance) == (wanted));				\
	     (instance) = amd_next_instance(block, topology, (instance) + 1))

/* The value of GRBM_GFX_INDEX that leads to an instance. */
static inline __u32 amd_index_of(const struct amd_block *block, unsigned int generation,
				 __u32 instance)
{
	__u32 number = amd_number_of(instance);

	if (!amd_is_banked(block))
		return INDEX_BROADCAST;
	/* From gfx10, each pair of compute units takes four numbers. */
	if (block->scope == GPUTALLY_AMD_PER_WGP)
		number <<= 2;
	else if (block->scope == GPUTALLY_AMD_PER_CU && generation >= GFX10)
		number = number / 2 << 2 | number % 2;

	return GPUTALLY_AMD_INSTANCE(amd_engine_of(instance), amd_array_of(instance), number) |
	       (amd_has_engines(block) ? 0 : SE_BROADCAST_WRITES) |
	       (amd_has_arrays(block) ? 0 : SH_BROADCAST_WRITES) |
	       (amd_has_numbers(block) ? 0 : INSTANCE_BROADCAST_WRITES);
}

/* Which of a block's registers serve @slot of @instance. */
static inline unsigned int amd_register_of(const struct amd_block *block, unsigned int slot,
					   __u32 instance)
{
	return block->scope == GPUTALLY_AMD_PER_WATCHED_ENGINE ? amd_engine_of(instance) : slot;
}

static inline __u32 amd_high_word(const struct amd_block *block, __u32 low_word)
{
	return block->flags & AMD_HIGH_BELOW ? low_word - 1 : low_word + 1;
}

static inline __u32 amd_select_value(const struct amd_block *block, unsigned int generation,
				     __u32 event)
{
	if (block->id != GPUTALLY_AMD_SQ || generation == GFX11)
		return event;
	return event | SQC_BANK_MASK | (generation < GFX10 ? SQC_CLIENT_MASK | SIMD_MASK : 0);
}

static inline __u32 amd_all_stages(unsigned int generation)
{
	return GPUTALLY_AMD_STAGE_PS | GPUTALLY_AMD_STAGE_GS | GPUTALLY_AMD_STAGE_HS |
	       GPUTALLY_AMD_STAGE_CS |
	       (generation < GFX11 ?
		GPUTALLY_AMD_STAGE_VS | GPUTALLY_AMD_STAGE_ES | GPUTALLY_AMD_STAGE_LS : 0);
}

static inline __u32 amd_cu_count(const struct gputally_amd_topology *topology)
{
	__u32 count = 0, engine, array, cus;

	for (engine = 0; engine < topology->engines; engine++)
		for (array = 0; array < topology->arrays; array++)
			for (cus = topology->cu_masks[engine][array]; cus; cus &= cus - 1)
				count++;
	return count;
}

#endif
