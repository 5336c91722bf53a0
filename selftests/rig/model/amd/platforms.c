// SPDX-License-Identifier: MIT
/* The platform of each chip. ../../drivers/amd.sh has the names of its firmware files. */
#include "platform.h"

static const struct core_layout gfx8_core = { 0x0391, 0x3247, 0xec05 };
static const struct core_layout gfx9_core = { 0x2022, 0x3247, 0xec05 };
static const struct core_layout navi10_core = { 0x2022, 0x320b, 0xec05 };
static const struct core_layout gfx10_core = { 0x2022, 0x320b, 0xeca0 };
static const struct core_layout gfx11_core = { 0xa900, 0x320b, 0xa980 };

#define DPM_GFXCLK	BIT(1)

static const struct smu_firmware arcturus_smu = {
	0x363f00, 0x17, DPM_GFXCLK, .has_baco = true,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_ENABLE_FEATURES] = 0x6,
		[SMU_DISABLE_FEATURES] = 0x7, [SMU_GET_FEATURES] = 0xc, [SMU_SET_TABLE_HIGH] = 0xe,
		[SMU_SET_TABLE_LOW] = 0xf, [SMU_COPY_TABLE] = 0x12, [SMU_ENTER_BACO] = 0x18,
		[SMU_GET_MIN_MHZ] = 0x1f, [SMU_GET_MAX_MHZ] = 0x20, [SMU_GET_LEVEL_MHZ] = 0x21,
	},
};

static const struct smu_firmware aldebaran_smu = {
	0x443f00, 0x8, DPM_GFXCLK,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_RESET] = 0x3, [SMU_GET_INTERFACE] = 0x4,
		[SMU_ENABLE_FEATURES] = 0x7, [SMU_DISABLE_FEATURES] = 0x8, [SMU_GET_FEATURES] = 0xd,
		[SMU_SET_TABLE_HIGH] = 0xf, [SMU_SET_TABLE_LOW] = 0x10, [SMU_COPY_TABLE] = 0x13,
		[SMU_GET_MIN_MHZ] = 0x1c, [SMU_GET_MAX_MHZ] = 0x1d, [SMU_GET_LEVEL_MHZ] = 0x1e,
	},
};

static const struct smu_firmware navi10_smu = {
	0x2a4000, 0x37, DPM_GFXCLK | BIT(17) /* GFXOFF */,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_ENABLE_FEATURES] = 0x6,
		[SMU_DISABLE_FEATURES] = 0x7, [SMU_GET_FEATURES] = 0xc, [SMU_SET_TABLE_HIGH] = 0xe,
		[SMU_SET_TABLE_LOW] = 0xf, [SMU_COPY_TABLE] = 0x12, [SMU_GET_MIN_MHZ] = 0x1e,
		[SMU_GET_MAX_MHZ] = 0x1f, [SMU_GET_LEVEL_MHZ] = 0x20, [SMU_ALLOW_GFXOFF] = 0x29,
		[SMU_DISALLOW_GFXOFF] = 0x2a,
	},
};

/* On the APUs, one message gives either half of the features. */
static const struct smu_firmware vangogh_smu = {
	0x43f3e00, 0x3, BIT(19) /* GFX_DPM */, .runs_from_boot = true,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_RESET] = 0x14,
		[SMU_GET_FEATURES] = 0x15, [SMU_ALLOW_GFXOFF] = 0x1d, [SMU_DISALLOW_GFXOFF] = 0x1e,
	},
};

static const struct smu_firmware strix_smu = {
	0x5d0400, 0x7, UINT32_MAX, .runs_from_boot = true,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_RESET] = 0x11,
		[SMU_GET_FEATURES] = 0x12, [SMU_ALLOW_GFXOFF] = 0x19, [SMU_DISALLOW_GFXOFF] = 0x1a,
	},
};

static const struct smu_firmware sienna_cichlid_smu = {
	0x3a5a00, 0x40, DPM_GFXCLK | BIT(20) /* GFXOFF */ | BIT(21) /* BACO */, .has_baco = true,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_ENABLE_FEATURES] = 0x6,
		[SMU_DISABLE_FEATURES] = 0x7, [SMU_GET_FEATURES] = 0xc, [SMU_SET_TABLE_HIGH] = 0xe,
		[SMU_SET_TABLE_LOW] = 0xf, [SMU_COPY_TABLE] = 0x12, [SMU_ENTER_BACO] = 0x15,
		[SMU_ARM_D3] = 0x17, [SMU_GET_MIN_MHZ] = 0x1d, [SMU_GET_MAX_MHZ] = 0x1e,
		[SMU_GET_LEVEL_MHZ] = 0x1f, [SMU_ALLOW_GFXOFF] = 0x28, [SMU_DISALLOW_GFXOFF] = 0x29,
		[SMU_RESET] = 0x30,
	},
};

static const struct smu_firmware navi31_smu = {
	0x4e7f00, 0x3d, DPM_GFXCLK | BIT(19) /* GFXOFF */, .has_baco = true,
	.has_power_table = true,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_ENABLE_FEATURES] = 0x6,
		[SMU_DISABLE_FEATURES] = 0x7, [SMU_GET_FEATURES] = 0xc, [SMU_SET_TABLE_HIGH] = 0xe,
		[SMU_SET_TABLE_LOW] = 0xf, [SMU_COPY_TABLE] = 0x12, [SMU_ENTER_BACO] = 0x15,
		[SMU_ARM_D3] = 0x17, [SMU_GET_MIN_MHZ] = 0x1d, [SMU_GET_MAX_MHZ] = 0x1e,
		[SMU_GET_LEVEL_MHZ] = 0x1f, [SMU_ALLOW_GFXOFF] = 0x28, [SMU_DISALLOW_GFXOFF] = 0x29,
		[SMU_RESET] = 0x2f,
	},
};

static const struct smu_firmware navi48_smu = {
	0x684500, 0x2e, DPM_GFXCLK | BIT(18) /* GFXOFF */, .has_power_table = true,
	.numbers = {
		[SMU_GET_VERSION] = 0x2, [SMU_GET_INTERFACE] = 0x3, [SMU_ENABLE_FEATURES] = 0x6,
		[SMU_DISABLE_FEATURES] = 0x7, [SMU_GET_FEATURES] = 0xc, [SMU_SET_TABLE_HIGH] = 0xe,
		[SMU_SET_TABLE_LOW] = 0xf, [SMU_COPY_TABLE] = 0x12, [SMU_GET_MIN_MHZ] = 0x1d,
		[SMU_GET_MAX_MHZ] = 0x1e, [SMU_GET_LEVEL_MHZ] = 0x1f, [SMU_ALLOW_GFXOFF] = 0x28,
		[SMU_DISALLOW_GFXOFF] = 0x29,
	},
};

const struct platform volcanic_islands = {
	&gfx8_core, .sdma = { 0x3400, 0x3600 }, .reference_khz = 27000,
};

const struct platform vega10 = {
	&gfx9_core, { { 0x2881, 0x2980 }, { 0x1a6c1, 0x1a82c } }, { 0x1260, 0x1460 },
	.rom_index = 0x16828, .reference_khz = 27000,
};

const struct platform vega20 = {
	&gfx9_core, { { 0x2881, 0x2980 }, { 0x1a6c1, 0x1a82c } }, { 0x1260, 0x1860 },
	.rom_index = 0x168e4, .reference_khz = 25000,
};

const struct platform raven = {
	&gfx9_core, { { 0x2881, 0x2980 }, { 0x1a6c1, 0x1a82c } }, { 0x1260 },
	.reference_khz = 25000,
};

const struct platform arcturus = {
	&gfx9_core, { { 0x2881, 0x2980 }, { 0x1aa01, 0x1ab00 }, { 0x1da01, 0x1db00 } },
	{ 0x1260, 0x1860, 0x1e000, 0x1e400, 0x1e800, 0x1ec00, 0x1f000, 0x1f400 },
	.rom_index = 0x168e4, .reference_khz = 25000, .smu = &arcturus_smu,
};

const struct platform aldebaran = {
	&gfx9_core, { { 0x2881, 0x2980 }, { 0x1abc1, 0x1acc0 } },
	{ 0x1260, 0x1860, 0x1e000, 0x1e400, 0x1e800 },
	.rom_index = 0x168e5, .reference_khz = 25000, .smu = &aldebaran_smu,
};

/* A real one has 16 DMA engines, and a memory hub on each of four I/O dies. */
#define AQUA_VANJARAM(...)									\
	{											\
		&gfx9_core, { { 0x2861, 0x295c }, { 0x1aba1, 0x1ac9c } },			\
		{ 0x1260, 0x1860, 0x1e000, 0x1e400 }, .reference_khz = 100000,			\
		.versions = {									\
			[IP_MMHUB] = { 1, 8, 0 }, [IP_ATHUB] = { 1, 8, 0 },			\
			[IP_OSSSYS] = { 4, 4, 2 }, [IP_HDP] = { 4, 4, 2 },			\
			[IP_NBIF] = { 7, 9, 0 }, [IP_MP0] = { 13, 0, 6 },			\
			[IP_MP1] = { 13, 0, 6 }, [IP_VCN] = { 4, 0, 3 },			\
			[IP_SMUIO] = { 13, 0, 3 }, __VA_ARGS__					\
		},										\
		.segments = { [IP_GC] = { 0x2000, 0xa000 } },					\
	}

const struct platform mi300 = AQUA_VANJARAM([IP_GC] = { 9, 4, 3 }, [IP_SDMA] = { 4, 4, 2 });
const struct platform mi350 = AQUA_VANJARAM([IP_GC] = { 9, 5, 0 }, [IP_SDMA] = { 4, 4, 4 });

const struct platform navi10 = {
	&navi10_core, { { 0x2881, 0x2980 }, { 0x1a6c1, 0x1a86c } }, { 0x1260 },
	.rom_index = 0x168e4, .reference_khz = 100000, .smu = &navi10_smu,
	.versions = {
		[IP_GC] = { 10, 1, 10 }, [IP_SDMA] = { 5, 0, 0 }, [IP_MMHUB] = { 2, 0, 0 },
		[IP_ATHUB] = { 2, 0, 0 }, [IP_OSSSYS] = { 5, 0, 0 }, [IP_HDP] = { 5, 0, 0 },
		[IP_NBIF] = { 2, 3, 0 }, [IP_MP0] = { 11, 0, 0 }, [IP_MP1] = { 11, 0, 0 },
		[IP_VCN] = { 2, 0, 0 }, [IP_THM] = { 11, 0, 0 }, [IP_SMUIO] = { 11, 0, 0 },
	},
};

const struct platform vangogh = {
	&gfx10_core, { { 0x285d, 0x295c }, { 0x1a741, 0x1a8ec, 0x1aa00 } }, { 0x1260 },
	.reference_khz = 100000, .smu = &vangogh_smu,
	.versions = {
		[IP_GC] = { 10, 3, 1 }, [IP_SDMA] = { 5, 2, 1 }, [IP_MMHUB] = { 2, 3, 0 },
		[IP_ATHUB] = { 2, 1, 1 }, [IP_OSSSYS] = { 5, 0, 1 }, [IP_HDP] = { 5, 0, 1 },
		[IP_NBIF] = { 7, 2, 0 }, [IP_MP0] = { 11, 5, 0 }, [IP_MP1] = { 11, 5, 0 },
		[IP_VCN] = { 3, 0, 2 }, [IP_THM] = { 11, 5, 0 }, [IP_SMUIO] = { 11, 5, 0 },
	},
	.segments = { [IP_MMHUB] = { 0x13200, 0x1a000 } },
};

const struct platform sienna_cichlid = {
	&gfx10_core, { { 0x285d, 0x295c }, { 0x1a6c1, 0x1a86c } }, { 0x1260 },
	.rom_index = 0x168e4, .reference_khz = 100000, .smu = &sienna_cichlid_smu,
	.versions = {
		[IP_GC] = { 10, 3, 0 }, [IP_SDMA] = { 5, 2, 0 }, [IP_MMHUB] = { 2, 1, 0 },
		[IP_ATHUB] = { 2, 1, 0 }, [IP_OSSSYS] = { 5, 0, 0 }, [IP_HDP] = { 5, 0, 0 },
		[IP_NBIF] = { 3, 3, 0 }, [IP_MP0] = { 11, 0, 7 }, [IP_MP1] = { 11, 0, 7 },
		[IP_VCN] = { 3, 0, 0 }, [IP_THM] = { 11, 0, 5 }, [IP_SMUIO] = { 11, 0, 7 },
	},
};

const struct platform navi31 = {
	&gfx11_core, { { 0x28e9, 0x28d8 }, { 0x1a741, 0x1a8ec } }, { 0x1260 },
	.rom_index = 0x168e4, .reference_khz = 100000, .smu = &navi31_smu,
	.versions = {
		[IP_GC] = { 11, 0, 0 }, [IP_SDMA] = { 6, 0, 0 }, [IP_MMHUB] = { 3, 0, 0 },
		[IP_ATHUB] = { 3, 0, 0 }, [IP_OSSSYS] = { 6, 0, 0 }, [IP_HDP] = { 6, 0, 0 },
		[IP_NBIF] = { 4, 3, 0 }, [IP_MP0] = { 13, 0, 0 }, [IP_MP1] = { 13, 0, 0 },
		[IP_VCN] = { 4, 0, 0 }, [IP_THM] = { 13, 0, 3 }, [IP_SMUIO] = { 13, 0, 6 },
	},
};

const struct platform strix = {
	&gfx11_core, { { 0x28ed, 0x28dc }, { 0x1a841, 0x1a9ec } }, { 0x1260 },
	.reference_khz = 100000, .smu = &strix_smu,
	.versions = {
		[IP_GC] = { 11, 5, 0 }, [IP_SDMA] = { 6, 1, 0 }, [IP_MMHUB] = { 3, 3, 0 },
		[IP_ATHUB] = { 3, 3, 0 }, [IP_OSSSYS] = { 6, 1, 0 }, [IP_HDP] = { 6, 1, 0 },
		[IP_NBIF] = { 7, 11, 0 }, [IP_MP0] = { 14, 0, 0 }, [IP_MP1] = { 14, 0, 0 },
		[IP_VCN] = { 4, 0, 5 }, [IP_THM] = { 14, 0, 0 }, [IP_SMUIO] = { 14, 0, 0 },
	},
	.segments = { [IP_MMHUB] = { 0x13200, 0x1a000 } },
};

const struct platform navi48 = {
	&gfx11_core, { { 0x2885, 0x2874 }, { 0x1a565, 0x1a554 } }, { 0x1260 },
	.rom_index = 0x168e4, .reference_khz = 100000, .smu = &navi48_smu,
	.versions = {
		[IP_GC] = { 12, 0, 1 }, [IP_SDMA] = { 7, 0, 1 }, [IP_MMHUB] = { 4, 1, 0 },
		[IP_ATHUB] = { 4, 1, 0 }, [IP_OSSSYS] = { 7, 0, 0 }, [IP_HDP] = { 7, 0, 0 },
		[IP_NBIF] = { 6, 3, 1 }, [IP_MP0] = { 14, 0, 3 }, [IP_MP1] = { 14, 0, 3 },
		[IP_VCN] = { 5, 0, 0 }, [IP_THM] = { 14, 0, 2 }, [IP_SMUIO] = { 14, 0, 2 },
		[IP_DF] = { 4, 15, 0 },
	},
	.segments = { [IP_MP0] = { 0x16000, 0x16200 }, [IP_MP1] = { 0x16000, 0x16200 } },
};
