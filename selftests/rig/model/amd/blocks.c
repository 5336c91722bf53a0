// SPDX-License-Identifier: MIT
/* The counter blocks, and where their registers are. */
#include "chip.h"

#define FROM_GFX9	(GFX9 | RDNA)
#define BEFORE_GFX11	(GCN | GFX10)
#define FROM_GFX10_3	(GFX10_3 | FROM_GFX11)
#define RDNA_TO_GFX11	(GFX10 | GFX11)

#define CYCLE_AND_BUSY	(BIT(1) | BIT(2))

static const struct block blocks[] = {
	{ "GRBM", ALL, PER_CHIP, 6, { 0xd840, 0xd841 }, 0xd040, 3, NOT_WINDOWED | COUNTS_CLOCKS },
	{ "GRBMSE", BEFORE_GFX11, PER_CHIP, 6, { 0xd842, 0xd843, 0xd844, 0xd845 }, 0xd045, 2,
	  NOT_WINDOWED | SLOT_IS_ENGINE },
	{ "GRBMSE", GFX11, PER_CHIP, 6, { 0xd842, 0xd843, 0xd844, 0xd845, 0xd846, 0xd847, 0xd848 },
	  0xd045, 2, NOT_WINDOWED | SLOT_IS_ENGINE },
	{ "GRBMH", GFX12, PER_ENGINE, 6, { 0xd8f8, 0xd8f9 }, 0xd0fa, 2, NOT_WINDOWED },
	{ "CPG", GFX8, PER_CHIP, 6, { 0xd802, 0xd800 }, 0xd002, -2, NOT_WINDOWED },
	{ "CPC", GFX8, PER_CHIP, 6, { 0xd809, 0xd803 }, 0xd006, -2, NOT_WINDOWED },
	{ "CPF", GFX8, PER_CHIP, 6, { 0xd807, 0xd805 }, 0xd00a, -2, NOT_WINDOWED },
	{ "CPG", FROM_GFX9, PER_CHIP, 10, { 0xd802, 0xd800 }, 0xd002, -2, NOT_WINDOWED },
	{ "CPC", FROM_GFX9, PER_CHIP, 10, { 0xd809, 0xd803 }, 0xd006, -2, NOT_WINDOWED },
	{ "CPF", FROM_GFX9, PER_CHIP, 10, { 0xd807, 0xd805 }, 0xd00a, -2, NOT_WINDOWED },
	{ "GDS", ALL & ~GFX12, PER_CHIP, 10, { 0xda80, 0xda81, 0xda82, 0xda83 }, 0xd280, 2 },

	{ "WD", GCN, PER_CHIP, 8, { 0xd880, 0xd881, 0xd882, 0xd883 }, 0xd080, 2 },
	{ "IA", GCN, PER_ENGINE, 10, { 0xd884, 0xd885, 0xd886, 0xd887 }, 0xd088, 2,
	  .narrow_slots = 0xe },
	{ "VGT", GCN, PER_ENGINE, 10, { 0xd88c, 0xd88d, 0xd88e, 0xd88f }, 0xd090, 2,
	  .narrow_slots = 0xc },
	{ "GE", GFX10_1, PER_CHIP, 10,
	  { 0xd880, 0xd882, 0xd884, 0xd886, 0xd888, 0xd88a, 0xd88c, 0xd88e, 0xd890, 0xd892, 0xd894,
	    0xd896 }, 0xd080, 2 },
	{ "GE1", FROM_GFX10_3, PER_CHIP, 10, { 0xd8a4, 0xd8a6, 0xd8a8, 0xd8aa }, 0xd0a4, 2 },
	{ "PA_SU", GCN, PER_ENGINE, 10, { 0xd900, 0xd902, 0xd904, 0xd905 }, 0xd100, 2, IS_48_BITS },
	{ "PA_SU", GFX10_1, PER_ARRAY, 10, { 0xd900, 0xd902, 0xd904, 0xd906 }, 0xd100, 2 },
	{ "PA_SU", FROM_GFX10_3, PER_ENGINE, 10, { 0xd900, 0xd902, 0xd904, 0xd906 }, 0xd100, 2 },
	{ "PA_SC", RDNA, PER_PACKER, 10,
	  { 0xd940, 0xd942, 0xd943, 0xd944, 0xd945, 0xd946, 0xd947, 0xd948 }, 0xd140, 2 },
	{ "PA_SC", GCN, PER_ARRAY, 10,
	  { 0xd940, 0xd942, 0xd943, 0xd944, 0xd945, 0xd946, 0xd947, 0xd948 }, 0xd140, 2 },

	{ "SPI", GCN, PER_ENGINE, 10, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 }, 0xd181, 2,
	  HIGH_BELOW_LOW, .narrow_slots = 0x30 },
	{ "SPI", GFX12, PER_ENGINE, 10, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd984, 0xd985 },
	  0xd181, 2, HIGH_BELOW_LOW },
	{ "SPI", RDNA_TO_GFX11, PER_ENGINE, 10, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	  0xd181, 2, HIGH_BELOW_LOW },
	{ "SQ", BEFORE_GFX11, PER_ENGINE, 9,
	  { 0xd9c0, 0xd9c1, 0xd9c2, 0xd9c3, 0xd9c4, 0xd9c5, 0xd9c6, 0xd9c7,
	    0xd9c8, 0xd9c9, 0xd9ca, 0xd9cb, 0xd9cc, 0xd9cd, 0xd9ce, 0xd9cf },
	  0xd1c0, 2, IS_SQ, .unwindowed = BIT(2) | BIT(3) },
	{ "SQ", FROM_GFX11, PER_WGP, 9,
	  { 0xd9c0, 0xd9c2, 0xd9c4, 0xd9c6, 0xd9c8, 0xd9ca, 0xd9cc, 0xd9ce },
	  0xd1c0, 2, IS_SQ | IS_32_BITS | SOFTWARE_CLEARS, .unwindowed = BIT(2) | BIT(3) },
	{ "SQG", FROM_GFX11, PER_ENGINE, 9,
	  { 0xd9d0, 0xd9d1, 0xd9d2, 0xd9d3, 0xd9d4, 0xd9d5, 0xd9d6, 0xd9d7 }, 0xd1e4, 2, IS_SQG },
	{ "SX", ALL, PER_ARRAY, 10, { 0xda40, 0xda41, 0xda42, 0xda43 }, 0xd240, 2,
	  SOFTWARE_CLEARS },

	{ "TA", GFX9_4, PER_CU, 8, { 0xdac0, 0xdac2 }, 0xd2c0, 2, .unwindowed = BIT(13) },
	{ "TA", GFX8 | GFX9_0 | GFX10_1, PER_CU, 8, { 0xdac0, 0xdac2 }, 0xd2c0, 2,
	  .unwindowed = BIT(15) },
	{ "TD", GCN | GFX10_1, PER_CU, 8, { 0xdb00, 0xdb02 }, 0xd300, 2, .unwindowed = BIT(1) },
	{ "TA", FROM_GFX10_3, PER_CU, 10, { 0xdac0, 0xdac2 }, 0xd2c0, 2, .unwindowed = BIT(15) },
	{ "TD", FROM_GFX10_3, PER_CU, 10, { 0xdb00, 0xdb02 }, 0xd300, 2, .unwindowed = BIT(1) },
	{ "TCP", ALL, PER_CU, 10, { 0xdb40, 0xdb42, 0xdb44, 0xdb45 }, 0xd340, 2,
	  .unwindowed = BIT(0) | BIT(1) },

	{ "TCC", GCN, PER_SLICE, 10, { 0xdb80, 0xdb82, 0xdb84, 0xdb85 }, 0xd380, 2,
	  .unwindowed = CYCLE_AND_BUSY },
	{ "TCA", GCN, PER_ARBITER, 10, { 0xdb90, 0xdb92, 0xdb94, 0xdb95 }, 0xd390, 2,
	  .unwindowed = CYCLE_AND_BUSY },
	{ "GL2C", RDNA_TO_GFX11, PER_SLICE, 10, { 0xdb80, 0xdb82, 0xdb84, 0xdb85 }, 0xd380, 2,
	  .unwindowed = CYCLE_AND_BUSY },
	{ "GL2A", RDNA_TO_GFX11, PER_ARBITER, 10, { 0xdb90, 0xdb92, 0xdb94, 0xdb95 }, 0xd390, 2,
	  .unwindowed = CYCLE_AND_BUSY },
	{ "GL1C", RDNA_TO_GFX11, PER_GL1_BANK, 10, { 0xdba0, 0xdba2, 0xdba3, 0xdba4 }, 0xd3a0, 2 },
	{ "GL1A", RDNA_TO_GFX11, PER_ARRAY, 10, { 0xddc0, 0xddc2, 0xddc3, 0xddc4 }, 0xd5c0, 2 },
	{ "GL2C", GFX12, PER_SLICE, 10, { 0xdb80, 0xdb82, 0xdb84, 0xdb86 }, 0xd380, 2,
	  .unwindowed = CYCLE_AND_BUSY },
	{ "GL2A", GFX12, PER_ARBITER, 10, { 0xdb90, 0xdb92, 0xdb94, 0xdb96 }, 0xd390, 2,
	  .unwindowed = CYCLE_AND_BUSY },
	{ "GL1C", GFX12, PER_GL1_BANK, 10, { 0xdba0, 0xdba2, 0xdba4, 0xdba6 }, 0xd3a0, 2 },
	{ "GL1A", GFX12, PER_ARRAY, 10, { 0xddc0, 0xddc2, 0xddc4, 0xddc6 }, 0xd5c0, 2 },

	{ "CB", BEFORE_GFX11, PER_BACKEND, 9, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, 0xd406, 2,
	  SOFTWARE_CLEARS },
	{ "CB", FROM_GFX11, PER_BACKEND, 10, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, 0xd406, 2,
	  SOFTWARE_CLEARS },
	{ "DB", ALL, PER_BACKEND, 10, { 0xdc40, 0xdc42, 0xdc44, 0xdc46 }, 0xd440, 2,
	  SOFTWARE_CLEARS },
};

/* The generation's next block after @block, or its first after NULL. */
const struct block *block_next(const struct block *block, enum generation generation)
{
	for (block = block ? block + 1 : blocks; block < blocks + ARRAY_SIZE(blocks); block++)
		if (block->generations & generation)
			return block;
	return NULL;
}

unsigned int block_slots(const struct block *block)
{
	unsigned int slots = 0;

	while (slots < MAX_SLOTS && block->select[slots])
		slots++;
	return slots;
}

uint32_t block_event_mask(const struct block *block, unsigned int slot)
{
	return BIT(block->narrow_slots & BIT(slot) ? 8 : block->event_bits) - 1;
}
