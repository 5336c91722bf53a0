// SPDX-License-Identifier: MIT
/* Where each generation keeps its OA and NOA registers. */
#include "model.h"

static const struct register_range flex[] = {
	{ 0xe458, 0xe45c, CONFIG },
	{ 0xe558, 0xe55c, CONFIG },
	{ 0xe658, 0xe65c, CONFIG },
	{ 0xe758, 0xe758, CONFIG },
	{}
};

static const struct register_range before_gen12[] = {
	{ 0x2710, 0x272c, CONFIG },
	{ 0x2740, 0x275c, CONFIG },
	{ 0x2770, 0x27ac, CONFIG },
	{ 0x91b8, 0x91cc, CONFIG },
	{ 0x9800, 0x983c, CONFIG },
	{ 0x9840, 0x9840, UNIT },
	{ 0x9844, 0x9880, CONFIG },
	{ 0x9884, 0x9884, MUX },
	{ 0x9888, 0x9888, MUX_PORT },
	{}
};

static const struct register_range haswell[] = {
	{ 0x2360, 0x2368, UNIT },
	{ 0x23b0, 0x23b0, UNIT },
	{ 0x9400, 0x9400, SHARED },
	{ 0x9424, 0x9424, SHARED },
	{ 0x9e80, 0x9ea4, MUX },
	{ 0x9ec0, 0x9ec0, MUX },
	{ 0x25100, 0x2ff90, MUX },
	{}
};

static const struct register_range gen8_to_gen11[] = {
	{ 0xd0c, 0xd2c, CONFIG },
	{ 0x2360, 0x2360, UNIT },
	{ 0x23b4, 0x23b4, UNIT },
	{ 0x2b00, 0x2b14, UNIT },
	{}
};

static const struct register_range gen8[] = {
	{ 0x182300, 0x1823a4, CONFIG },	/* Cherryview's */
	{}
};

static const struct register_range gen11[] = {
	{ 0xd04, 0xd04, UNIT },
	{ 0x91d0, 0x91dc, CONFIG },
	{}
};

static const struct register_range from_gen12[] = {
	{ 0xd04, 0xd04, UNIT },
	{ 0xd0c, 0xd2c, CONFIG },
	{ 0x2b28, 0x2b28, UNIT },
	{ 0x2b2c, 0x2b2c, CONFIG },
	{ 0x8718, 0x8718, UNIT },
	{ 0x9840, 0x9840, CONFIG },
	{ 0x9884, 0x9884, MUX },
	{ 0x9888, 0x9888, MUX_PORT },
	{ 0xceec, 0xceec, UNIT },
	{ 0xd900, 0xd97c, CONFIG },
	{ 0xdaf4, 0xdb08, UNIT },
	{ 0xdc00, 0xdc44, CONFIG },
	{}
};

static const struct register_range from_gen12_5[] = {
	{ 0xdc48, 0xdc48, CONFIG },
	{ 0xdd00, 0xdd48, CONFIG },
	{}
};

static const struct register_range gen12_5[] = {
	{ 0xe4f0, 0xe4f4, SHARED_MASKED },
	{}
};

static const struct register_range xe2[] = {
	{ 0x5194, 0x5194, CONFIG },
	{ 0x8704, 0x8704, CONFIG },
	{ 0xb1bc, 0xb1bc, CONFIG },
	{ 0xd0e0, 0xd0f4, CONFIG },
	{ 0xe590, 0xe590, CONFIG },
	{ 0x13000, 0x137fc, CONFIG },
	{}
};

#define GEN8_UNIT \
	.control = 0x2b00, .debug = 0x2b04, .status = 0x2b08, .head = 0x2b0c, .tail = 0x2b10, \
	.buffer = 0x2b14, .buffer_high = 0x23b4, .timer = 0x2360, .cec = 0x2770
#define GEN12_UNIT \
	.control = 0xdaf4, .debug = 0xdaf8, .status = 0xdafc, .head = 0xdb00, .tail = 0xdb04, \
	.buffer = 0xdb08, .timer = 0x2b28, .cec = 0xd940
#define GEN7_NOA	.noa_enable = 0x9840, .noa_enable_bit = BIT(7)
#define GEN11_NOA	.noa_enable = 0xd04, .noa_enable_bit = BIT(9)
#define FORMAT_5	.running = 5 << 2 | 1, .report_size = 256

static const struct oa_layout layouts[] = {
	[GEN7_5] = {
		.control = 0x2360, .status = 0x2364, .tail = 0x2364, .head = 0x2368,
		.buffer = 0x23b0, .cec = 0x2770, GEN7_NOA, FORMAT_5,
		.ranges = { haswell, before_gen12 },
	},
	[GEN8] = {
		GEN8_UNIT, GEN7_NOA, FORMAT_5,
		.ranges = { gen8_to_gen11, before_gen12, flex, gen8 },
	},
	[GEN9] = {
		GEN8_UNIT, GEN7_NOA, FORMAT_5,
		.ranges = { gen8_to_gen11, before_gen12, flex },
	},
	[GEN11] = {
		GEN8_UNIT, GEN11_NOA, FORMAT_5,
		.ranges = { gen8_to_gen11, before_gen12, flex, gen11 },
	},
	[GEN12] = {
		GEN12_UNIT, GEN11_NOA, FORMAT_5, .tlb_invalidate = 0xceec,
		.ranges = { from_gen12, flex },
	},
	[GEN12_5] = {
		GEN12_UNIT, GEN11_NOA, FORMAT_5, .tlb_invalidate = 0xceec,
		.ranges = { from_gen12, flex, from_gen12_5, gen12_5 },
	},
	[XE2] = {
		GEN12_UNIT, GEN11_NOA,
		/* No aggregation, 64-bit counters, format 1 */
		.running = 0x3f << 22 | BIT(8) | 1 << 2 | 1,
		.report_size = 576, .report_padding = 32,
		.ranges = { from_gen12, flex, from_gen12_5, xe2 },
	},
};

const struct oa_layout *layout_find(enum generation generation)
{
	return &layouts[generation];
}
