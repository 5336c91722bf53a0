/* SPDX-License-Identifier: MIT */
/*
 * AMD's blocks of counters, and how their instances are numbered.
 *
 * A block is a part of the GPU with counters of its own, such as SQ, the shader sequencer.
 * The GPU has one or more instances of it: for example, one in each shader engine. An instance
 * has a few counters, or slots. Each slot has a select register, which chooses the event to count.
 * A block is banked if its instances share their registers' offsets, so that GRBM_GFX_INDEX must
 * choose among them. A harvested unit is one that the factory has switched off.
 */
#ifndef GPUTALLY_AMD_BLOCKS_H
#define GPUTALLY_AMD_BLOCKS_H

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>
#endif

#include <linux/gputally.h>

#include "amd_regs.h"

#define AMD_MAX_SLOTS		16
#define AMD_MAX_EVENTS		128	/* more than all of a generation's blocks can count */
#define AMD_MAX_NUMBER		32	/* of an instance within its array, or of an L2 slice */
#define AMD_L1_SLICES		4
#define AMD_PACKERS		2
#define AMD_BLOCK_IDS		(GPUTALLY_AMD_PA_SCB + 1)

#define AMD_HIGH_BELOW		0x1	/* a result's high word comes before its low word */
#define AMD_NEEDS_CLEARING	0x2	/* PERFMON_STATE_RESET does not zero its results */
#define AMD_3D			0x4	/* part of the 3D pipeline, which compute chips lack */

/**
 * struct amd_block - a block of counters, as one or more generations have it
 * @name: AMD's name for it
 * @id: enum gputally_amd_block
 * @scope: enum gputally_amd_scope: the kind of unit that has one instance each
 * @slots: counters in each instance
 * @event_bits: width of the event's number in a select
 * @value_bits: width of a counter
 * @select: the select register of each slot; for GPUTALLY_AMD_PER_WATCHED_ENGINE, of each engine
 * @low: the register with the low word of each result, in the same order as @select
 * @flags: AMD_HIGH_BELOW, AMD_NEEDS_CLEARING and AMD_3D
 * @part_of: if @scope leaves out some of the instances, the block that has the same registers
 *	and all instances; otherwise 0
 */
struct amd_block {
	char name[8];
	__u8 id;
	__u8 scope;
	__u8 slots;
	__u8 event_bits;
	__u8 value_bits;
	__u16 select[AMD_MAX_SLOTS];
	__u16 low[AMD_MAX_SLOTS];
	__u8 flags;
	__u8 part_of;
};

/* An instance is named by three numbers, which GPUTALLY_AMD_INSTANCE() packs into one. */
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

static inline int amd_is_in_l2(const struct amd_block *block)
{
	return block->scope == GPUTALLY_AMD_PER_L2_SLICE ||
	       block->scope == GPUTALLY_AMD_PER_L2_ARBITER;
}

/* The next three functions tell which of the three numbers a block's instances use. */
static inline int amd_has_engines(const struct amd_block *block)
{
	return block->scope != GPUTALLY_AMD_PER_GPU && !amd_is_in_l2(block);
}

static inline int amd_has_arrays(const struct amd_block *block)
{
	return block->scope >= GPUTALLY_AMD_PER_ARRAY && !amd_is_in_l2(block);
}

static inline int amd_has_numbers(const struct amd_block *block)
{
	return block->scope >= GPUTALLY_AMD_PER_CU;
}

/* Whether the block can be told to count only some shader stages. */
static inline int amd_has_stages(const struct amd_block *block)
{
	return block->id == GPUTALLY_AMD_SQ || block->id == GPUTALLY_AMD_SQG;
}

/*
 * A bit for each instance of @block that is present in one shader array. If the
 * block's instances do not belong to engines or to arrays, pass 0 for those.
 */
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
	case GPUTALLY_AMD_PER_PACKER:
		return cus ? (1U << AMD_PACKERS) - 1 : 0;
	case GPUTALLY_AMD_PER_L2_SLICE:
		return topology->l2_mask;
	case GPUTALLY_AMD_PER_L2_ARBITER:
		return (1U << topology->l2_arbiters) - 1;
	default:
		return 1;
	}
}

/* The first present instance that is @from or later; GPUTALLY_AMD_ALL_INSTANCES if none is. */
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

/*
 * Visits the instances that an event reads, in the order of their values in a report.
 * @wanted is the event's instance field: one instance, or GPUTALLY_AMD_ALL_INSTANCES.
 */
#define amd_for_each_instance(instance, block, topology, wanted)				\
	for ((instance) = amd_next_instance(block, topology, ~(wanted) ? (wanted) : 0);		\
	     ~(instance) && (!~(wanted) || (instance) == (wanted));				\
	     (instance) = amd_next_instance(block, topology, (instance) + 1))

/* The index into a block's lists of selects and results that serves @slot of @instance. */
static inline unsigned int amd_register_of(const struct amd_block *block, unsigned int slot,
					   __u32 instance)
{
	return block->scope == GPUTALLY_AMD_PER_WATCHED_ENGINE ? amd_engine_of(instance) : slot;
}

static inline __u32 amd_high_word(const struct amd_block *block, __u32 low_word)
{
	return block->flags & AMD_HIGH_BELOW ? low_word - 1 : low_word + 1;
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
