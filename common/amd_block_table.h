/* SPDX-License-Identifier: MIT */
/*
 * The rows of struct amd_block: include this inside an initializer. Registers are
 * absolute dword offsets, which hardly differ from one generation to the next.
 */
#define OLD		(GFX8 | GFX9)
#define NEW		(GFX10 | GFX11)
#define ALL		(OLD | NEW)

#define TWO(first, step)	(first), (first) + (step)
#define FOUR(first, step)	TWO(first, step), TWO((first) + 2 * (step), step)
#define EIGHT(first, step)	FOUR(first, step), FOUR((first) + 4 * (step), step)
/* Only the first two have a second select, for streaming, between them. */
#define STREAMING(first)	{ (first), (first) + 2, (first) + 4, (first) + 5 }

#define BLOCK(name, generations, scope, slots, event_bits, value_bits, ...)		\
	{ #name, GPUTALLY_AMD_##name, generations, GPUTALLY_AMD_PER_##scope, slots,	\
	  event_bits, value_bits, __VA_ARGS__ }

BLOCK(GRBM, ALL, GPU, 2, 6, 64, { 0xd840, 0xd841 }, { 0xd040, 0xd043 }),
BLOCK(GRBMSE, OLD | GFX10, WATCHED_ENGINE, 1, 6, 64, { FOUR(0xd842, 1) }, { FOUR(0xd045, 2) }),
BLOCK(GRBMSE, GFX11, WATCHED_ENGINE, 1, 6, 64, { FOUR(0xd842, 1), TWO(0xd846, 1), 0xd848 },
      { FOUR(0xd045, 2), TWO(0xd04d, 2), 0xd051 }),

BLOCK(CPG, GFX8, GPU, 2, 6, 64, { 0xd802, 0xd800 }, { 0xd002, 0xd000 }),
BLOCK(CPG, GFX9 | NEW, GPU, 2, 10, 64, { 0xd802, 0xd800 }, { 0xd002, 0xd000 }),
BLOCK(CPC, GFX8, GPU, 2, 6, 64, { 0xd809, 0xd803 }, { 0xd006, 0xd004 }),
BLOCK(CPC, GFX9 | NEW, GPU, 2, 10, 64, { 0xd809, 0xd803 }, { 0xd006, 0xd004 }),
BLOCK(CPF, GFX8, GPU, 2, 6, 64, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 }),
BLOCK(CPF, GFX9 | NEW, GPU, 2, 10, 64, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 }),
BLOCK(GDS, ALL, GPU, 4, 10, 64, { FOUR(0xda80, 1) }, { FOUR(0xd280, 2) }),

BLOCK(WD, OLD, GPU, 4, 8, 64, { FOUR(0xd880, 1) }, { FOUR(0xd080, 2) }),
BLOCK(IA, OLD, ENGINE, 4, 8, 64, { FOUR(0xd884, 1) }, { FOUR(0xd088, 2) }),
BLOCK(VGT, OLD, ENGINE, 4, 8, 64, { FOUR(0xd88c, 1) }, { FOUR(0xd090, 2) }),
BLOCK(GE1, NEW, GPU, 4, 10, 64, { FOUR(0xd8a4, 2) }, { FOUR(0xd0a4, 2) }),

BLOCK(PA_SU, OLD, ENGINE, 4, 10, 48, STREAMING(0xd900), { FOUR(0xd100, 2) }),
BLOCK(PA_SU, NEW, ENGINE, 4, 10, 64, { FOUR(0xd900, 2) }, { FOUR(0xd100, 2) }),
BLOCK(PA_SC, ALL, ARRAY, 8, 10, 64, { 0xd940, 0xd942, TWO(0xd943, 1), FOUR(0xd945, 1) },
      { EIGHT(0xd140, 2) }),

BLOCK(SPI, OLD, ENGINE, 6, 8, 64, { FOUR(0xd980, 1), 0xd988, 0xd989 },
      { FOUR(0xd181, 2), TWO(0xd189, 2) }, AMD_HIGH_BELOW),
BLOCK(SPI, NEW, ENGINE, 6, 10, 64, { FOUR(0xd980, 1), 0xd988, 0xd989 },
      { FOUR(0xd181, 2), TWO(0xd189, 2) }, AMD_HIGH_BELOW),

BLOCK(SQ, GFX8, ENGINE, 16, 9, 64, { EIGHT(0xd9c0, 1), EIGHT(0xd9c8, 1) },
      { EIGHT(0xd1c0, 2), EIGHT(0xd1d0, 2) }),
/* These have registers for 16 as well, but AMD's own profiler uses only 8. */
BLOCK(SQ, GFX9 | GFX10, ENGINE, 8, 9, 64, { EIGHT(0xd9c0, 1) }, { EIGHT(0xd1c0, 2) }),
BLOCK(SQ, GFX11, WGP, 8, 9, 32, { EIGHT(0xd9c0, 2) }, { EIGHT(0xd1c0, 2) }, AMD_NEEDS_CLEARING),
BLOCK(SQG, GFX11, ENGINE, 8, 9, 64, { EIGHT(0xd9d0, 1) }, { EIGHT(0xd1e4, 2) }),
BLOCK(SX, ALL, ARRAY, 4, 10, 64, { FOUR(0xda40, 1) }, { FOUR(0xd240, 2) }, AMD_NEEDS_CLEARING),

BLOCK(TA, OLD, CU, 2, 8, 64, { TWO(0xdac0, 2) }, { TWO(0xd2c0, 2) }),
BLOCK(TA, NEW, CU, 2, 10, 64, { TWO(0xdac0, 2) }, { TWO(0xd2c0, 2) }),
BLOCK(TD, OLD, CU, 2, 8, 64, { TWO(0xdb00, 2) }, { TWO(0xd300, 2) }),
BLOCK(TD, NEW, CU, 2, 10, 64, { TWO(0xdb00, 2) }, { TWO(0xd300, 2) }),
BLOCK(TCP, ALL, CU, 4, 10, 64, STREAMING(0xdb40), { FOUR(0xd340, 2) }),

BLOCK(TCC, OLD, L2_SLICE, 4, 10, 64, STREAMING(0xdb80), { FOUR(0xd380, 2) }),
BLOCK(TCA, OLD, L2_ARBITER, 4, 10, 64, STREAMING(0xdb90), { FOUR(0xd390, 2) }),
BLOCK(GL2C, NEW, L2_SLICE, 4, 10, 64, STREAMING(0xdb80), { FOUR(0xd380, 2) }),
BLOCK(GL2A, NEW, L2_ARBITER, 4, 10, 64, STREAMING(0xdb90), { FOUR(0xd390, 2) }),
BLOCK(GL1C, NEW, L1_SLICE, 4, 10, 64, { 0xdba0, 0xdba2, 0xdba3, 0xdba4 }, { FOUR(0xd3a0, 2) }),
BLOCK(GL1A, NEW, ARRAY, 4, 10, 64, { 0xddc0, 0xddc2, 0xddc3, 0xddc4 }, { FOUR(0xd5c0, 2) }),

BLOCK(CB, OLD | GFX10, RB, 4, 9, 64, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, { FOUR(0xd406, 2) },
      AMD_NEEDS_CLEARING),
BLOCK(CB, GFX11, RB, 4, 10, 64, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, { FOUR(0xd406, 2) },
      AMD_NEEDS_CLEARING),
BLOCK(DB, ALL, RB, 4, 10, 64, { FOUR(0xdc40, 2) }, { FOUR(0xd440, 2) }, AMD_NEEDS_CLEARING),
