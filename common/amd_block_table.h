/* SPDX-License-Identifier: MIT */
/*
 * Every block of every generation; a program includes this once. Registers are
 * absolute dword offsets, which hardly differ from one generation to the next.
 */
#include "amd_blocks.h"

#define OLD		(GFX8 | GFX9)
#define NEW		(GFX10 | GFX11)
#define ALL		(OLD | NEW)

/* Registers that are @s apart, from @r on. */
#define TWO(r, s)	{ r, (r) + (s) }
#define FOUR(r, s)	{ r, (r) + (s), (r) + 2 * (s), (r) + 3 * (s) }
#define EIGHT(r, s)	{ r, (r) + (s), (r) + 2 * (s), (r) + 3 * (s), (r) + 4 * (s), \
			  (r) + 5 * (s), (r) + 6 * (s), (r) + 7 * (s) }
/* Only the first two have a second select, for streaming, between them. */
#define STREAMING(r)	{ r, (r) + 2, (r) + 4, (r) + 5 }

#define BLOCK(name, generations, scope, slots, event_bits, value_bits, ...)		\
	{ #name, GPUTALLY_AMD_##name, generations, GPUTALLY_AMD_PER_##scope, slots,	\
	  event_bits, value_bits, __VA_ARGS__ }

static const struct amd_block blocks[] = {
	BLOCK(GRBM, ALL, GPU, 2, 6, 64, { 0xd840, 0xd841 }, { 0xd040, 0xd043 }),
	BLOCK(GRBMSE, OLD | GFX10, WATCHED_ENGINE, 1, 6, 64, FOUR(0xd842, 1), FOUR(0xd045, 2)),
	BLOCK(GRBMSE, GFX11, WATCHED_ENGINE, 1, 6, 64,
	      { 0xd842, 0xd843, 0xd844, 0xd845, 0xd846, 0xd847, 0xd848 },
	      { 0xd045, 0xd047, 0xd049, 0xd04b, 0xd04d, 0xd04f, 0xd051 }),

	BLOCK(CPG, GFX8, GPU, 2, 6, 64, { 0xd802, 0xd800 }, { 0xd002, 0xd000 }),
	BLOCK(CPG, GFX9 | NEW, GPU, 2, 10, 64, { 0xd802, 0xd800 }, { 0xd002, 0xd000 }),
	BLOCK(CPC, GFX8, GPU, 2, 6, 64, { 0xd809, 0xd803 }, { 0xd006, 0xd004 }),
	BLOCK(CPC, GFX9 | NEW, GPU, 2, 10, 64, { 0xd809, 0xd803 }, { 0xd006, 0xd004 }),
	BLOCK(CPF, GFX8, GPU, 2, 6, 64, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 }),
	BLOCK(CPF, GFX9 | NEW, GPU, 2, 10, 64, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 }),
	BLOCK(GDS, ALL, GPU, 4, 10, 64, FOUR(0xda80, 1), FOUR(0xd280, 2)),

	BLOCK(WD, OLD, GPU, 4, 8, 64, FOUR(0xd880, 1), FOUR(0xd080, 2)),
	BLOCK(IA, OLD, ENGINE, 4, 8, 64, FOUR(0xd884, 1), FOUR(0xd088, 2)),
	BLOCK(VGT, OLD, ENGINE, 4, 8, 64, FOUR(0xd88c, 1), FOUR(0xd090, 2)),
	BLOCK(GE1, NEW, GPU, 4, 10, 64, FOUR(0xd8a4, 2), FOUR(0xd0a4, 2)),

	BLOCK(PA_SU, OLD, ENGINE, 4, 10, 48, STREAMING(0xd900), FOUR(0xd100, 2)),
	BLOCK(PA_SU, NEW, ENGINE, 4, 10, 64, FOUR(0xd900, 2), FOUR(0xd100, 2)),
	BLOCK(PA_SC, ALL, ARRAY, 8, 10, 64,
	      { 0xd940, 0xd942, 0xd943, 0xd944, 0xd945, 0xd946, 0xd947, 0xd948 }, EIGHT(0xd140, 2)),

	BLOCK(SPI, OLD, ENGINE, 6, 8, 64, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	      { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b }, AMD_HIGH_BELOW),
	BLOCK(SPI, NEW, ENGINE, 6, 10, 64, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	      { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b }, AMD_HIGH_BELOW),

	BLOCK(SQ, GFX8, ENGINE, 16, 9, 64,
	      { 0xd9c0, 0xd9c1, 0xd9c2, 0xd9c3, 0xd9c4, 0xd9c5, 0xd9c6, 0xd9c7, 0xd9c8, 0xd9c9,
		0xd9ca, 0xd9cb, 0xd9cc, 0xd9cd, 0xd9ce, 0xd9cf },
	      { 0xd1c0, 0xd1c2, 0xd1c4, 0xd1c6, 0xd1c8, 0xd1ca, 0xd1cc, 0xd1ce, 0xd1d0, 0xd1d2,
		0xd1d4, 0xd1d6, 0xd1d8, 0xd1da, 0xd1dc, 0xd1de }),
	/* These have registers for 16 as well, but AMD's own profiler uses only 8. */
	BLOCK(SQ, GFX9 | GFX10, ENGINE, 8, 9, 64, EIGHT(0xd9c0, 1), EIGHT(0xd1c0, 2)),
	BLOCK(SQ, GFX11, WGP, 8, 9, 32, EIGHT(0xd9c0, 2), EIGHT(0xd1c0, 2), AMD_NEEDS_CLEARING),
	BLOCK(SQG, GFX11, ENGINE, 8, 9, 64, EIGHT(0xd9d0, 1), EIGHT(0xd1e4, 2)),
	BLOCK(SX, ALL, ARRAY, 4, 10, 64, FOUR(0xda40, 1), FOUR(0xd240, 2), AMD_NEEDS_CLEARING),

	BLOCK(TA, OLD, CU, 2, 8, 64, TWO(0xdac0, 2), TWO(0xd2c0, 2)),
	BLOCK(TA, NEW, CU, 2, 10, 64, TWO(0xdac0, 2), TWO(0xd2c0, 2)),
	BLOCK(TD, OLD, CU, 2, 8, 64, TWO(0xdb00, 2), TWO(0xd300, 2)),
	BLOCK(TD, NEW, CU, 2, 10, 64, TWO(0xdb00, 2), TWO(0xd300, 2)),
	BLOCK(TCP, ALL, CU, 4, 10, 64, STREAMING(0xdb40), FOUR(0xd340, 2)),

	BLOCK(TCC, OLD, L2_SLICE, 4, 10, 64, STREAMING(0xdb80), FOUR(0xd380, 2)),
	BLOCK(TCA, OLD, L2_ARBITER, 4, 10, 64, STREAMING(0xdb90), FOUR(0xd390, 2)),
	BLOCK(GL2C, NEW, L2_SLICE, 4, 10, 64, STREAMING(0xdb80), FOUR(0xd380, 2)),
	BLOCK(GL2A, NEW, L2_ARBITER, 4, 10, 64, STREAMING(0xdb90), FOUR(0xd390, 2)),
	BLOCK(GL1C, NEW, L1_SLICE, 4, 10, 64, { 0xdba0, 0xdba2, 0xdba3, 0xdba4 }, FOUR(0xd3a0, 2)),
	BLOCK(GL1A, NEW, ARRAY, 4, 10, 64, { 0xddc0, 0xddc2, 0xddc3, 0xddc4 }, FOUR(0xd5c0, 2)),

	BLOCK(CB, OLD | GFX10, RB, 4, 9, 64, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, FOUR(0xd406, 2),
	      AMD_NEEDS_CLEARING),
	BLOCK(CB, GFX11, RB, 4, 10, 64, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, FOUR(0xd406, 2),
	      AMD_NEEDS_CLEARING),
	BLOCK(DB, ALL, RB, 4, 10, 64, FOUR(0xdc40, 2), FOUR(0xd440, 2), AMD_NEEDS_CLEARING),
};
