/* SPDX-License-Identifier: MIT */
/* What differs from one AMD GPU to the next. All offsets count dwords. */
#ifndef CHIP_H
#define CHIP_H

#include "platform.h"

#define MAX_DIES	8
#define MAX_ENGINES	8
#define MAX_ARRAYS	2	/* in an engine */
#define MAX_SLOTS	16	/* counters in a block */
#define MAX_BLOCKS	24	/* in a generation */

/* Bits, so that a row of a table can hold for several. */
enum generation {
	GFX8 = BIT(0), GFX9_0 = BIT(1),
	GFX9_4 = BIT(2),	/* gfx942 and gfx950, which have several dies */
	GFX10_1 = BIT(3), GFX10_3 = BIT(4),
	GFX11 = BIT(5),		/* and gfx11.5 */
	GFX12 = BIT(6),
};

#define GFX9		(GFX9_0 | GFX9_4)
#define GCN		(GFX8 | GFX9)
#define GFX10		(GFX10_1 | GFX10_3)
#define FROM_GFX11	(GFX11 | GFX12)
#define RDNA		(GFX10 | FROM_GFX11)
#define ALL		(GCN | RDNA)

enum feature {
	HAS_GFXOFF = BIT(0),
	HAS_SRIOV = BIT(1),
	COMPUTE_ONLY = BIT(2),
	WATCHES_INDEX = BIT(3),		/* its firmware knows PERF_COUNTER_WINDOW */
};

struct chip {
	uint16_t id;			/* 0 for a chip that is newer than gputally */
	const struct platform *platform;
	enum generation generation;
	unsigned int features;
	unsigned int engines, arrays;
	unsigned int cores, backends;	/* in an array; a core is a CU, or on RDNA a WGP */
	unsigned int slices, arbiters;	/* of the L2 */
	unsigned int slices_in_vbios;	/* where real boards tell amdgpu a wrong number */

	/* What is fused off. Arrays and backends are numbered through the whole chip. */
	uint16_t cores_off[MAX_ENGINES * MAX_ARRAYS];
	uint32_t backends_off, slices_off, arrays_off;

	/*
	 * For a package of several graphics dies, each of which has the shape above. On each next
	 * die, cores_off moves on by one engine.
	 */
	unsigned int dies;
	uint32_t dies_off;
};

/* The dimensions that tell the copies of a register apart, as their broadcast bits. */
#define BY_SH		BIT(29)
#define BY_INSTANCE	BIT(30)
#define BY_SE		BIT(31)

/* What a block has one instance for. GCN's only array in an engine needs no index. */
enum scope {
	PER_CHIP, PER_SLICE, PER_ARBITER, PER_ENGINE, PER_ARRAY, PER_CU, PER_WGP, PER_BACKEND,
	PER_GL1_BANK, PER_PACKER,
};

enum block_flag {
	NOT_WINDOWED = BIT(0),
	COUNTS_CLOCKS = BIT(1),		/* as event 0 */
	SLOT_IS_ENGINE = BIT(2),
	HIGH_BELOW_LOW = BIT(3),
	IS_48_BITS = BIT(4),
	IS_32_BITS = BIT(5),		/* and saturates */
	SOFTWARE_CLEARS = BIT(6),
	IS_SQ = BIT(7),
	IS_SQG = BIT(8),
};

struct block {
	const char *name;
	unsigned int generations;
	enum scope scope;
	unsigned int event_bits;
	uint16_t select[MAX_SLOTS];
	uint16_t low;			/* the result of slot 0 */
	int low_step;
	unsigned int flags;
	uint32_t unwindowed;		/* a bit for each such event */
	uint16_t narrow_slots;		/* those with only 8 bits for the event */
};

const struct chip *chip_find(uint16_t device_id);
const struct block *block_next(const struct block *block, enum generation generation);
unsigned int block_slots(const struct block *block);
uint32_t block_event_mask(const struct block *block, unsigned int slot);

#endif
