/* SPDX-License-Identifier: MIT */
/*
 * AMD's generations and their blocks of counters. Only one file of a program includes this.
 *
 * Registers are absolute dword offsets. selftests/peers/headers compares them with the
 * kernel's headers. A block's row is named after the first generation that has it.
 */
#ifndef GPUTALLY_AMD_GENERATION_TABLE_H
#define GPUTALLY_AMD_GENERATION_TABLE_H

#include "amd_generation.h"

/* Lists of registers that begin at @r and are @s apart. */
#define TWO(r, s)	{ r, (r) + (s) }
#define FOUR(r, s)	{ r, (r) + (s), (r) + 2 * (s), (r) + 3 * (s) }
#define EIGHT(r, s)	{ r, (r) + (s), (r) + 2 * (s), (r) + 3 * (s), (r) + 4 * (s), \
			  (r) + 5 * (s), (r) + 6 * (s), (r) + 7 * (s) }
/* Four selects, of which the first two are each followed by a register for streaming. */
#define STREAMING(r)	{ r, (r) + 2, (r) + 4, (r) + 5 }

/* After the widths come the selects, the low words of the results, and any flags. */
#define AMD_BLOCK(row, name, scope, slots, event_bits, value_bits, ...)			\
	static const struct amd_block row = {						\
		#name, GPUTALLY_AMD_##name, GPUTALLY_AMD_PER_##scope, slots, event_bits,	\
		value_bits, __VA_ARGS__							\
	}

AMD_BLOCK(grbm8, GRBM, GPU, 2, 6, 64, { 0xd840, 0xd841 }, { 0xd040, 0xd043 });
AMD_BLOCK(grbmse8, GRBMSE, WATCHED_ENGINE, 1, 6, 64, FOUR(0xd842, 1), FOUR(0xd045, 2));
AMD_BLOCK(grbmse11, GRBMSE, WATCHED_ENGINE, 1, 6, 64,
	  { 0xd842, 0xd843, 0xd844, 0xd845, 0xd846, 0xd847, 0xd848 },
	  { 0xd045, 0xd047, 0xd049, 0xd04b, 0xd04d, 0xd04f, 0xd051 });
AMD_BLOCK(grbmse11_5, GRBMSE, WATCHED_ENGINE, 1, 6, 64, TWO(0xd842, 1), TWO(0xd045, 2));
AMD_BLOCK(grbmh12, GRBMH, ENGINE, 2, 6, 64, TWO(0xd8f8, 1), TWO(0xd0fa, 2));

AMD_BLOCK(cpg8, CPG, GPU, 2, 6, 64, { 0xd802, 0xd800 }, { 0xd002, 0xd000 });
AMD_BLOCK(cpg9, CPG, GPU, 2, 10, 64, { 0xd802, 0xd800 }, { 0xd002, 0xd000 });
AMD_BLOCK(cpc8, CPC, GPU, 2, 6, 64, { 0xd809, 0xd803 }, { 0xd006, 0xd004 });
AMD_BLOCK(cpc9, CPC, GPU, 2, 10, 64, { 0xd809, 0xd803 }, { 0xd006, 0xd004 });
AMD_BLOCK(cpf8, CPF, GPU, 2, 6, 64, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 });
AMD_BLOCK(cpf9, CPF, GPU, 2, 10, 64, { 0xd807, 0xd805 }, { 0xd00a, 0xd008 });
AMD_BLOCK(gds8, GDS, GPU, 4, 10, 64, FOUR(0xda80, 1), FOUR(0xd280, 2));

AMD_BLOCK(wd8, WD, GPU, 4, 8, 64, FOUR(0xd880, 1), FOUR(0xd080, 2), AMD_3D);
AMD_BLOCK(ia8, IA, ENGINE, 4, 8, 64, FOUR(0xd884, 1), FOUR(0xd088, 2), AMD_3D);
AMD_BLOCK(vgt8, VGT, ENGINE, 4, 8, 64, FOUR(0xd88c, 1), FOUR(0xd090, 2), AMD_3D);
AMD_BLOCK(ge10, GE, GPU, 12, 10, 64,
	  { 0xd880, 0xd882, 0xd884, 0xd886, 0xd888, 0xd88a,
	    0xd88c, 0xd88e, 0xd890, 0xd892, 0xd894, 0xd896 },
	  { 0xd080, 0xd082, 0xd084, 0xd086, 0xd088, 0xd08a,
	    0xd08c, 0xd08e, 0xd090, 0xd092, 0xd094, 0xd096 }, AMD_3D);
AMD_BLOCK(ge1_10, GE1, GPU, 4, 10, 64, FOUR(0xd8a4, 2), FOUR(0xd0a4, 2), AMD_3D);

AMD_BLOCK(pa_su8, PA_SU, ENGINE, 4, 10, 48, STREAMING(0xd900), FOUR(0xd100, 2), AMD_3D);
AMD_BLOCK(pa_su10_1, PA_SU, ARRAY, 4, 10, 64, FOUR(0xd900, 2), FOUR(0xd100, 2), AMD_3D);
AMD_BLOCK(pa_su10, PA_SU, ENGINE, 4, 10, 64, FOUR(0xd900, 2), FOUR(0xd100, 2), AMD_3D);

#define PA_SC_SELECTS	{ 0xd940, 0xd942, 0xd943, 0xd944, 0xd945, 0xd946, 0xd947, 0xd948 }
AMD_BLOCK(pa_sc8, PA_SC, ARRAY, 8, 10, 64, PA_SC_SELECTS, EIGHT(0xd140, 2), AMD_3D);
/* Programs and recordings of release 0.2 take PA_SC to have one value for each array. */
AMD_BLOCK(pa_sc10, PA_SC, ARRAY, 8, 10, 64, PA_SC_SELECTS, EIGHT(0xd140, 2), AMD_3D,
	  GPUTALLY_AMD_PA_SCB);
AMD_BLOCK(pa_scb10, PA_SCB, PACKER, 8, 10, 64, PA_SC_SELECTS, EIGHT(0xd140, 2), AMD_3D);

AMD_BLOCK(spi8, SPI, ENGINE, 6, 8, 64, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	  { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b }, AMD_HIGH_BELOW);
AMD_BLOCK(spi10, SPI, ENGINE, 6, 10, 64, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	  { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b }, AMD_HIGH_BELOW);
AMD_BLOCK(spi12, SPI, ENGINE, 6, 10, 64, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd984, 0xd985 },
	  { 0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b }, AMD_HIGH_BELOW);

AMD_BLOCK(sq8, SQ, ENGINE, 16, 9, 64,
	  { 0xd9c0, 0xd9c1, 0xd9c2, 0xd9c3, 0xd9c4, 0xd9c5, 0xd9c6, 0xd9c7,
	    0xd9c8, 0xd9c9, 0xd9ca, 0xd9cb, 0xd9cc, 0xd9cd, 0xd9ce, 0xd9cf },
	  { 0xd1c0, 0xd1c2, 0xd1c4, 0xd1c6, 0xd1c8, 0xd1ca, 0xd1cc, 0xd1ce,
	    0xd1d0, 0xd1d2, 0xd1d4, 0xd1d6, 0xd1d8, 0xd1da, 0xd1dc, 0xd1de });
/* gfx9 and gfx10.3 have registers for 16 counters too, but AMD's own profiler uses only 8. */
AMD_BLOCK(sq9, SQ, ENGINE, 8, 9, 64, EIGHT(0xd9c0, 1), EIGHT(0xd1c0, 2));
AMD_BLOCK(sq11, SQ, WGP, 8, 9, 32, EIGHT(0xd9c0, 2), EIGHT(0xd1c0, 2), AMD_NEEDS_CLEARING);
AMD_BLOCK(sqg11, SQG, ENGINE, 8, 9, 64, EIGHT(0xd9d0, 1), EIGHT(0xd1e4, 2));
AMD_BLOCK(sx8, SX, ARRAY, 4, 10, 64, FOUR(0xda40, 1), FOUR(0xd240, 2), AMD_3D | AMD_NEEDS_CLEARING);

AMD_BLOCK(ta8, TA, CU, 2, 8, 64, TWO(0xdac0, 2), TWO(0xd2c0, 2));
AMD_BLOCK(ta10, TA, CU, 2, 10, 64, TWO(0xdac0, 2), TWO(0xd2c0, 2));
AMD_BLOCK(td8, TD, CU, 2, 8, 64, TWO(0xdb00, 2), TWO(0xd300, 2));
AMD_BLOCK(td10, TD, CU, 2, 10, 64, TWO(0xdb00, 2), TWO(0xd300, 2));
AMD_BLOCK(tcp8, TCP, CU, 4, 10, 64, STREAMING(0xdb40), FOUR(0xd340, 2));
/* It has registers for 4 counters, but AMD found that gfx1151 counts only one event at a time. */
AMD_BLOCK(tcp11_5, TCP, CU, 1, 10, 64, { 0xdb40 }, { 0xd340 });

AMD_BLOCK(tcc8, TCC, L2_SLICE, 4, 10, 64, STREAMING(0xdb80), FOUR(0xd380, 2));
AMD_BLOCK(tca8, TCA, L2_ARBITER, 4, 10, 64, STREAMING(0xdb90), FOUR(0xd390, 2));
AMD_BLOCK(gl2c10, GL2C, L2_SLICE, 4, 10, 64, STREAMING(0xdb80), FOUR(0xd380, 2));
AMD_BLOCK(gl2a10, GL2A, L2_ARBITER, 4, 10, 64, STREAMING(0xdb90), FOUR(0xd390, 2));
AMD_BLOCK(gl1c10, GL1C, L1_SLICE, 4, 10, 64, { 0xdba0, 0xdba2, 0xdba3, 0xdba4 }, FOUR(0xd3a0, 2));
AMD_BLOCK(gl1a10, GL1A, ARRAY, 4, 10, 64, { 0xddc0, 0xddc2, 0xddc3, 0xddc4 }, FOUR(0xd5c0, 2));
AMD_BLOCK(gl2c12, GL2C, L2_SLICE, 4, 10, 64, FOUR(0xdb80, 2), FOUR(0xd380, 2));
AMD_BLOCK(gl2a12, GL2A, L2_ARBITER, 4, 10, 64, FOUR(0xdb90, 2), FOUR(0xd390, 2));
AMD_BLOCK(gl1c12, GL1C, L1_SLICE, 4, 10, 64, FOUR(0xdba0, 2), FOUR(0xd3a0, 2));
AMD_BLOCK(gl1a12, GL1A, ARRAY, 4, 10, 64, FOUR(0xddc0, 2), FOUR(0xd5c0, 2));

AMD_BLOCK(cb8, CB, RB, 4, 9, 64, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, FOUR(0xd406, 2),
	  AMD_3D | AMD_NEEDS_CLEARING);
AMD_BLOCK(cb11, CB, RB, 4, 10, 64, { 0xdc01, 0xdc03, 0xdc04, 0xdc05 }, FOUR(0xd406, 2),
	  AMD_3D | AMD_NEEDS_CLEARING);
AMD_BLOCK(db8, DB, RB, 4, 10, 64, FOUR(0xdc40, 2), FOUR(0xd440, 2), AMD_3D | AMD_NEEDS_CLEARING);

#define BLOCKS(...)		((const struct amd_block *const []){ __VA_ARGS__, NULL })

#define FOUR_STAGES		(GPUTALLY_AMD_STAGE_PS | GPUTALLY_AMD_STAGE_GS | \
				 GPUTALLY_AMD_STAGE_HS | GPUTALLY_AMD_STAGE_CS)
#define SEVEN_STAGES		(FOUR_STAGES | GPUTALLY_AMD_STAGE_VS | GPUTALLY_AMD_STAGE_ES | \
				 GPUTALLY_AMD_STAGE_LS)

/* In the control word of COPY_DATA. gfx9 is read as by AMD's profiler, the others as by Mesa. */
#define COPY_AS_MESA		0x0100004	/* from the counters' aperture; confirm the write */
#define COPY_AS_AQLPROFILE	0x2002000	/* from a register; stream past the caches */

/* The whole address space, and a poll interval of 4. The first or last dword names the caches. */
#define FLUSH_GFX8		{ 0x28c00000, 0xffffffff, 0, 0, 0, 4 }
#define FLUSH_GFX9		{ 0x28c40000, 0xffffffff, 0xffffff, 0, 0, 4 }
#define FLUSH_GFX10		{ 0, 0xffffffff, 0xffffff, 0, 0, 4, 0xc3b1 }

/* AMD sets this bit only from gfx11. If it works earlier, SQ counts despite a closed window. */
#define FORCE_COUNTING	{ SQ_PERFCOUNTER_CTRL2, FORCE_EN, GPUTALLY_AMD_SQ, .streams_only = true }

/* SPI_CONFIG_CNTL. On gfx8 it is a privileged register, and Mesa's counters do without it. */
#define SQG_EVENTS(reset_value)	{ 0xc440, reset_value, 0x03000000 }

static const struct amd_generation amd_gfx8 = {
	.family = "gfx8",
	.prefix = "gfx8",
	.rocprofiler_family = "gfx8",
	.blocks = BLOCKS(&grbm8, &grbmse8, &cpg8, &cpc8, &cpf8, &gds8, &wd8, &ia8, &vgt8, &pa_su8,
			 &pa_sc8, &spi8, &sq8, &sx8, &ta8, &td8, &tcp8, &tcc8, &tca8, &cb8, &db8),
	.controls = {
		{ SQ_PERFCOUNTER_CTRL, 0, GPUTALLY_AMD_SQ, .takes_stages = true },
		{ SQ_PERFCOUNTER_MASK, 0, GPUTALLY_AMD_SQ, .takes_cus = true },
		FORCE_COUNTING,
	},
	.clock_control = 0xdcbf,
	.stages = SEVEN_STAGES,
	.cu_mask = 0xffff,
	.sq_select_bits = SQC_BANK_MASK | SQC_CLIENT_MASK | SIMD_MASK,
	.witness_event = 26,
	.ta_busy_event = 15,
	.max_period_ns = 1000000000,
	.wave_size = 64,
	.simds_per_cu = 4,
	.arrays_per_engine = 1,
	.gfxoff_at_once = true,
	.fuses = {
		.cus = { 0x226f, 0x2270, 0xffff0000 },
		.rbs = { 0x263d, 0x26df, 0x00ff0000 },
		.l2_slices = { 0xf003, 0xf004, 0xffff0000 },
		.l2_hidden_by_amdgpu = true,
	},
	.packets = { FLUSH_GFX8, 6, COPY_AS_MESA, .sends_stop_event = true },
};

/* What all of gfx9 has in common. */
#define GFX9											\
	.family = "gfx9",									\
	.blocks = BLOCKS(&grbm8, &grbmse8, &cpg9, &cpc9, &cpf9, &gds8, &wd8, &ia8, &vgt8,	\
			 &pa_su8, &pa_sc8, &spi8, &sq9, &sx8, &ta8, &td8, &tcp8, &tcc8, &tca8,	\
			 &cb8, &db8),								\
	.controls = {										\
		{ SQ_PERFCOUNTER_CTRL, CTRL_ALL_VMIDS, GPUTALLY_AMD_SQ, .takes_stages = true },	\
		{ SQ_PERFCOUNTER_MASK, 0, GPUTALLY_AMD_SQ, .takes_cus = true },			\
		FORCE_COUNTING,									\
	},											\
	.clock_control = 0xdcbf,								\
	.sqg_events = SQG_EVENTS(0x0062c688),							\
	.stages = SEVEN_STAGES,									\
	.cu_mask = 0xffff,									\
	.sq_select_bits = SQC_BANK_MASK | SQC_CLIENT_MASK | SIMD_MASK,				\
	.witness_event = 26,									\
	.max_period_ns = 1000000000,								\
	.wave_size = 64,									\
	.simds_per_cu = 4,									\
	.arrays_per_engine = 1,									\
	.gfxoff_at_once = true,									\
	.fuses = {										\
		.cus = { 0x226f, 0x2270, 0xffff0000 },						\
		.rbs = { 0x263d, 0x26df, 0x00ff0000 },						\
		.l2_slices = { 0xf003, 0xf004, 0xffff0000 },					\
		.l2_hidden_by_amdgpu = true,							\
	},											\
	.packets = { FLUSH_GFX9, 6, COPY_AS_AQLPROFILE, .has_release_mem = true,		\
		     .needs_occlusion_dump = true, .sends_stop_event = true }

static const struct amd_generation amd_gfx9 = {
	GFX9,
	.prefix = "gfx9",
	.rocprofiler_family = "gfx9",
	.ta_busy_event = 15,
};

static const struct amd_generation amd_gfx9_4 = {
	GFX9,
	.prefix = "gfx94",
	.ta_busy_event = 13,
	.has_dies = true,
};

static const struct amd_generation amd_gfx9_5 = {
	GFX9,
	.prefix = "gfx95",
	.ta_busy_event = 13,
	.has_dies = true,
};

/* What gfx10.1 and gfx10.3 have in common. */
#define GFX10										\
	.controls = {									\
		{ SQ_PERFCOUNTER_CTRL, 0, GPUTALLY_AMD_SQ, .takes_stages = true },	\
		FORCE_COUNTING,								\
	},										\
	.clock_control = 0xdce4,							\
	.sqg_events = SQG_EVENTS(0xc062c688),						\
	.stages = SEVEN_STAGES,								\
	.sq_select_bits = SQC_BANK_MASK,						\
	.witness_event = 64,								\
	.ta_busy_event = 15,								\
	.max_period_ns = 1000000000,							\
	.wave_size = 32,								\
	.simds_per_cu = 2,								\
	.pairs_cus = true,								\
	.hangs_when_stopped = true,							\
	.packets = { FLUSH_GFX10, 7, COPY_AS_MESA, .has_release_mem = true,		\
		     .filters_writes = true, .sends_stop_event = true }

static const struct amd_generation amd_gfx10_1 = {
	GFX10,
	.family = "gfx10.1",
	.prefix = "gfx101",
	.blocks = BLOCKS(&grbm8, &grbmse8, &cpg9, &cpc9, &cpf9, &gds8, &ge10, &pa_su10_1, &pa_sc10,
			 &spi10, &sq9, &sx8, &ta8, &td8, &tcp8, &gl2c10, &gl2a10, &gl1c10, &gl1a10,
			 &cb8, &db8, &pa_scb10),
	.first_wgp_below_spi = 3,
	.fuses = {
		.cus = { 0x226f, 0x2270, 0xffff0000 },
		.rbs = { 0x263d, 0x26df, 0x00ff0000 },
		.l2_slices = { 0xf00a, 0xf00b, 0xffff0000, 0x0000ff00 },
	},
};

static const struct amd_generation amd_gfx10_3 = {
	GFX10,
	.family = "gfx10.3",
	.prefix = "gfx103",
	.rocprofiler_family = "gfx10",
	.blocks = BLOCKS(&grbm8, &grbmse8, &cpg9, &cpc9, &cpf9, &gds8, &ge1_10, &pa_su10, &pa_sc10,
			 &spi10, &sq9, &sx8, &ta10, &td10, &tcp8, &gl2c10, &gl2a10, &gl1c10,
			 &gl1a10, &cb8, &db8, &pa_scb10),
	.fuses = {
		.arrays = { 0x2249, 0x224a, 0x0000ff00 },
		.cus = { 0x226f, 0x2270, 0xffff0000 },
		.rbs = { 0x263d, 0x26df, 0x00ff0000 },
		.l2_slices = { 0xf006, 0xf007, 0xffff0000, 0x0000ff00 },
	},
};

/* What gfx11, gfx11.5 and gfx12 have in common. */
#define FROM_GFX11									\
	.controls = {									\
		{ SQ_PERFCOUNTER_CTRL, 0, GPUTALLY_AMD_SQ, .takes_stages = true },	\
		{ SQ_PERFCOUNTER_CTRL2, FORCE_EN_ALL_VMIDS, GPUTALLY_AMD_SQ },		\
		{ SQG_PERFCOUNTER_CTRL, 0, GPUTALLY_AMD_SQG, .takes_stages = true },	\
		{ SQG_PERFCOUNTER_CTRL2, FORCE_EN_ALL_VMIDS, GPUTALLY_AMD_SQG },	\
	},										\
	.stages = FOUR_STAGES,								\
	.ta_busy_event = 15,								\
	.max_period_ns = 500000000,							\
	.wave_size = 32,								\
	.simds_per_cu = 2,								\
	.pairs_cus = true

/* What gfx11 and gfx11.5 have in common. Mesa never sends PERFCOUNTER_STOP to either. */
#define GFX11										\
	FROM_GFX11,									\
	.family = "gfx11",								\
	.sqg_events = SQG_EVENTS(0xc062c688),						\
	.witness_event = 62,								\
	.wave_cycles_event = 24,							\
	.instruction_events = { 48, 79 },						\
	.fuses = {									\
		.arrays = { 0x2249, 0xfb92, 0x00ffff00 },				\
		.cus = { 0x226f, 0xfb90, 0xffff0000 },					\
		.rbs = { 0x263d, 0xfb94, 0xfffffff0 },					\
		.l2_slices = { 0xf006, 0xfb96, 0xffff0000, 0x0000ff00 },		\
		.rbs_are_global = true,							\
	},										\
	.packets = { FLUSH_GFX10, 7, COPY_AS_MESA, .announcing_firmware = { 2240, 2290 },	\
		     .has_release_mem = true, .filters_writes = true }

static const struct amd_generation amd_gfx11 = {
	GFX11,
	.prefix = "gfx11",
	.rocprofiler_family = "gfx11",
	.blocks = BLOCKS(&grbm8, &grbmse11, &cpg9, &cpc9, &cpf9, &gds8, &ge1_10, &pa_su10, &pa_sc10,
			 &spi10, &sq11, &sqg11, &sx8, &ta10, &td10, &tcp8, &gl2c10, &gl2a10,
			 &gl1c10, &gl1a10, &cb11, &db8, &pa_scb10),
};

static const struct amd_generation amd_gfx11_5 = {
	GFX11,
	.prefix = "gfx115",
	.blocks = BLOCKS(&grbm8, &grbmse11_5, &cpg9, &cpc9, &cpf9, &gds8, &ge1_10, &pa_su10,
			 &pa_sc10, &spi10, &sq11, &sqg11, &sx8, &ta10, &td10, &tcp11_5, &gl2c10,
			 &gl2a10, &gl1c10, &gl1a10, &cb11, &db8, &pa_scb10),
};

static const struct amd_generation amd_gfx12 = {
	FROM_GFX11,
	.family = "gfx12",
	.prefix = "gfx120",
	.rocprofiler_family = "gfx12",
	.blocks = BLOCKS(&grbm8, &grbmh12, &cpg9, &cpc9, &cpf9, &ge1_10, &pa_su10, &pa_sc10, &spi12,
			 &sq11, &sqg11, &sx8, &ta10, &td10, &tcp8, &gl2c12, &gl2a12, &gl1c12,
			 &gl1a12, &cb11, &db8, &pa_scb10),
	.sqg_events = { 0xc448, 0, 0x3 },	/* SPI_SQG_EVENT_CTL */
	.witness_event = 50,
	.wave_cycles_event = 24,
	.instruction_events = { 39, 67 },
	/* No register is known to tell of harvested L2 slices. */
	.fuses = {
		.arrays = { 0x2249, 0xfb92, 0x00ffff00 },
		.cus = { 0x226f, 0xfb90, 0xffff0000 },
		.rbs = { 0x263d, 0xfb94, 0x000000f0 },
		.rbs_are_global = true,
	},
	.packets = { FLUSH_GFX10, 7, COPY_AS_MESA, .announcing_firmware = { 2410, 2500 },
		     .has_release_mem = true, .filters_writes = true, .sends_stop_event = true },
};

/* The module finds a generation through a chip's row. Only user space looks one up by name. */
#ifndef __KERNEL__
#include <string.h>

/* A generation whose prefix extends another's must come before that other one. */
static const struct amd_generation *const amd_generations[] = {
	&amd_gfx8, &amd_gfx9_4, &amd_gfx9_5, &amd_gfx9, &amd_gfx10_1, &amd_gfx10_3, &amd_gfx11_5,
	&amd_gfx11, &amd_gfx12, NULL
};

/* The generation of a chip with a name such as "gfx90a", or NULL if none of the rows is. */
static inline const struct amd_generation *amd_generation_of(const char *chip)
{
	const struct amd_generation *const *row = amd_generations;

	while (*row && strncasecmp(chip, (*row)->prefix, strlen((*row)->prefix)) != 0)
		row++;
	return *row;
}
#endif

#endif
