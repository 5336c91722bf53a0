// SPDX-License-Identifier: MIT
/* The GPUs: their ids, clocks, forcewake domains and fuses. */
#include <string.h>

#include "model.h"

/* From 300 to @max MHz */
#define CORE_FREQUENCIES(max)	{ 0x145998, 6 << 16 | (max) / 50 * 0x101 }
#define BROXTON_FREQUENCIES	{ 0x138170, 0x004e4e12 }
#define TILE_FREQUENCIES(max)	{ 0x138000, 18 << 16 | (max) * 3 / 50 }

/* xe writes every entry as it binds. */
#define SMALLEST_GGTT		0x0040

#define CRYSTAL_19_2		{ 0xd00, 0x0e }
#define CRYSTAL_38_4_HALVED	{ 0xd00, 0x14 }
#define STEPPING_B0		4
#define STEPPING_C0		8
#define IP_VERSION(major, minor) { 0xd8c, (major) << 22 | (minor) << 14 | STEPPING_B0 }
#define MEDIA_VERSION(major, minor) { 0x380d8c, (major) << 22 | (minor) << 14 }
#define MEDIA_VERSION_B0(major, minor) { 0x380d8c, (major) << 22 | (minor) << 14 | STEPPING_B0 }
#define MEDIA_CRYSTAL_19_2	{ 0x380d00, 0x0e }
#define MEDIA_CRYSTAL_38_4_HALVED { 0x380d00, 0x14 }
#define ONE_COMPUTE_ENGINE	{ 0x9114, BIT(16) }
#define NO_VIDEO_ENGINES	{ 0x9140, 0x000f00ff }
#define GUC_IN_RESET		{ 0xc000, 1 }
#define RC6_CONTEXT_INTACT	{ 0x8504, 1 }
/* Haswell and Broadwell keep their pipes: without, i915 crashes in runtime suspend. */
#define DISPLAY_CLOCK_LOCKED	{ 0x130040, BIT(30) }
#define NO_DISPLAY_PIPES	{ 0x51000, BIT(30) | BIT(28) | BIT(22) | BIT(21) }
#define DISPLAY_FUSES_LOADED	{ 0x42000, UINT32_MAX }

/* All of a discrete GPU's memory that lies beyond BAR2 is said to hold compression state. */
#define COMPRESSION_FROM_60_MIB	{ 0x4910, 60 << 20 >> 16 << 8 }
#define COMPRESSION_FROM_10_MIB_A_NODE { 0x8800, 10 << 20 | 1 }

static const struct register_value from_gen12[] = {
	GUC_IN_RESET,
	{ 0x9120, BIT(2) },			/* not a prototype */
	{ 0x145ef0, 6 << 8 }, { 0x13800c, 18 },	/* 300 MHz is the most efficient, in both forms */
	{}
};

static const struct register_value with_media_gt[] = {
	{ 0x138020, 18 << 16 | 78 }, { 0x13802c, 18 },	/* it runs at 300 to 1300 MHz */
	{ 0x389140, 0x10001 },				/* one video engine, and one enhancer */
	{ 0x38c000, 1 },				/* its GuC is in reset */
	{ 0xfd0, 1 }, { 0x380fd0, 1 },			/* the semaphores for steering are free */
	{ 0xa094, 4 << 16 }, { 0x38a094, 4 << 16 },	/* the BIOS lets both GTs sleep in RC6 */
	/* With two GuCs, the BIOS shares out their memory, and locks that. */
	{ 0xc050, 0x100001 }, { 0xc340, 0x100001 }, { 0x38c050, 0x100001 }, { 0x38c340, 0x100001 },
	{}
};

/* The BIOS has stolen 4 MiB of RAM, and reserves them all, so that the drivers use none. */
static const struct register_value with_stolen_ram[] = {
	{ 0x108040, 0xf0c0 }, { 0x1082c0, 2 << 7 },
	{}
};

static const struct register_value with_own_memory[] = {
	{ 0x101010, BIT(7) },					/* it has been trained */
	{ 0x4900, 1 << 8 }, { 0x1083a0, 1 << 8 },		/* 1 GiB, the least there can be */
	{ 0x1080c0, 1023 << 20 }, { 0x1082c0, 1023 << 20 },	/* 1 MiB is stolen, and reserved */
	{}
};

static const struct forcewake_domain one_domain[DOMAINS] = {
	{ 0xa188, 0x130044 }, { 0xa188, 0x130044 },
};

/* Media stands in for the GT. */
static const struct forcewake_domain cherryview_domains[DOMAINS] = {
	{ 0x1300b8, 0x1300bc }, { 0x1300b0, 0x1300b4 },
};

static const struct forcewake_domain gen9_domains[DOMAINS] = {
	{ 0xa188, 0x130044 }, { 0xa278, 0xd84 }, { 0xa270, 0xd88 },
};

static const struct forcewake_domain gen11_domains[DOMAINS] = {
	{ 0xa188, 0x130044 }, { 0xa278, 0xd84 },
};

static const struct forcewake_domain tile_domains[DOMAINS] = {
	{ 0xa188, 0xdfc }, { 0xa278, 0xd84 },
};

/* An integrated GPU from Xe3 on. It has @cores Xe cores of 8 EUs, and the mask @banks of L3. */
#define XE3(more_quirks, cores, slice_size, banks, ...) \
	.generation = XE2, .cores_per_slice = slice_size, \
	.quirks = GGTT_HAS_PAT | FREQUENCY_IN_MIRROR | HAS_MEDIA_GT | COUNTS_EACH_THREAD | \
		  (more_quirks), \
	.tick_hz = 19200000, .graphics_control = SMALLEST_GGTT, .forcewake = tile_domains, \
	.at_power_on = { \
		TILE_FREQUENCIES(1300), CRYSTAL_19_2, MEDIA_CRYSTAL_19_2, ONE_COMPUTE_ENGINE, \
		{ 0x913c, BIT(cores) - 1 }, { 0x9144, BIT(cores) - 1 }, { 0x9134, 0xff }, \
		{ 0x9118, BIT(16) }, { 0x9130, banks }, __VA_ARGS__ \
	}, \
	.also_at_power_on = { from_gen12, with_media_gt, with_stolen_ram }

static const struct variant variants[] = {
	{	/* Haswell GT2: 2 subslices of 10 EUs */
		.ids = "040 041 042 0a0 0a1 0a2 0c0 0c1 0c2 0d0 0d1 0d2",
		.generation = GEN7_5, .quirks = NEEDS_GGTT_FLUSH, .tick_hz = 12500000,
		/* The smaller GGTT, of 1 MiB, because i915 writes every entry as it binds. */
		.graphics_control = 0x0100, .forcewake = one_domain,
		.at_power_on = {
			CORE_FREQUENCIES(1300), DISPLAY_CLOCK_LOCKED,
			/* Clock gating is on, beside bits that must survive turning it off. */
			{ 0x9424, 0x00000011 }, { 0x9400, 0x01000000 },
			/* One more than i915 keeps in reserve, so it looks before each write. */
			{ 0x120008, 21 },
		},
	}, {	/* Broadwell GT2: 3 subslices of 8 */
		.ids = "16",
		.generation = GEN8, .quirks = NEEDS_GGTT_FLUSH, .tick_hz = 12500000,
		.graphics_control = 0x00c0, .forcewake = one_domain,
		.at_power_on = {
			CORE_FREQUENCIES(1300), { 0x9120, BIT(25) },
			RC6_CONTEXT_INTACT, DISPLAY_CLOCK_LOCKED,
		},
	}, {	/* Cherryview: 2 subslices of 8 */
		.ids = "22b",
		.generation = GEN8, .quirks = NEEDS_GGTT_FLUSH | HAS_NO_GT_DOMAIN,
		.tick_hz = 12500000, .graphics_control = 0x0300, .forcewake = cherryview_domains,
	}, {	/* Skylake GT2, and Kaby to Comet Lake: 3 subslices of 8 */
		.ids = "19 59 3e 9b 87c",
		.generation = GEN9, .revision = 6, .quirks = NEEDS_GGTT_FLUSH, .tick_hz = 12000000,
		.graphics_control = 0x00c0, .forcewake = gen9_domains,
		.at_power_on = {
			CORE_FREQUENCIES(1300), { 0xa26c, 4 }, { 0x9120, BIT(25) | BIT(23) },
			RC6_CONTEXT_INTACT, GUC_IN_RESET, NO_DISPLAY_PIPES, DISPLAY_FUSES_LOADED,
		},
	}, {	/* Broxton and Gemini Lake: 3 subslices of 6 */
		.ids = "0a8 1a8 5a8 318",
		.generation = GEN9, .revision = 11, .quirks = USES_APERTURE, .tick_hz = 19200000,
		.graphics_control = 0x00c0, .forcewake = gen9_domains,
		.at_power_on = {
			BROXTON_FREQUENCIES, { 0xa26c, 6 }, { 0x9120, BIT(25) },
			{ 0x9134, 0xc0c0c0 }, GUC_IN_RESET, NO_DISPLAY_PIPES, DISPLAY_FUSES_LOADED,
			/* The display PHYs have power, and the one to copy from is calibrated. */
			{ 0x6c000, BIT(16) }, { 0x162000, BIT(16) }, { 0x163000, BIT(16) },
			{ 0x16218c, BIT(22) },
		},
	}, {	/* Ice Lake, with 8 subslices of 8; Elkhart and Jasper Lake have room for only 4 */
		.ids = "8a 45 4e",
		.generation = GEN11, .revision = 7, .tick_hz = 19200000,
		.graphics_control = 0x00c0, .forcewake = gen11_domains,
		.at_power_on = {
			CORE_FREQUENCIES(1300), CRYSTAL_19_2, { 0x9138, 1 },
			NO_VIDEO_ENGINES, GUC_IN_RESET, NO_DISPLAY_PIPES, DISPLAY_FUSES_LOADED,
		},
	}, {	/* DG2: 32 dual subslices of 16 */
		.ids = "56",
		.generation = GEN12_5, .revision = 8, .quirks = EUS_ARE_GATED | IS_DISCRETE,
		.tick_hz = 38400000, .timestamp_shift = 1,
		.graphics_control = SMALLEST_GGTT, .forcewake = gen11_domains,
		.at_power_on = {
			CORE_FREQUENCIES(2400), CRYSTAL_38_4_HALVED,
			{ 0x913c, UINT32_MAX }, { 0x9144, UINT32_MAX }, { 0x9134, 0xff },
			NO_DISPLAY_PIPES, DISPLAY_FUSES_LOADED, COMPRESSION_FROM_60_MIB,
		},
		.also_at_power_on = { from_gen12, with_own_memory },
	}, {	/* Meteor and Arrow Lake: 8 dual subslices of 16 */
		.ids = "7d b64",
		.generation = GEN12_5,
		.quirks = GGTT_HANGS | GGTT_HAS_PAT | FREQUENCY_IN_MIRROR | HAS_MEDIA_GT,
		.tick_hz = 38400000, .timestamp_shift = 1,
		.graphics_control = SMALLEST_GGTT, .forcewake = tile_domains,
		.at_power_on = {
			TILE_FREQUENCIES(2400), CRYSTAL_38_4_HALVED, IP_VERSION(12, 71),
			{ 0x913c, 0xff }, { 0x9144, 0xff }, { 0x9134, 0xff },
			/* Before C0, i915 offers no media unit if the media GT may sleep. */
			{ 0x380d8c, 13 << 22 | STEPPING_C0 }, MEDIA_CRYSTAL_38_4_HALVED,
		},
		.also_at_power_on = { from_gen12, with_media_gt, with_stolen_ram },
	}, {	/* Lunar Lake: 8 cores of 8, and 2 L3 nodes of 4 banks */
		.ids = "64",
		.generation = XE2, .cores_per_slice = 4,
		.quirks = GGTT_HAS_PAT | FREQUENCY_IN_MIRROR | HAS_MEDIA_GT | PADS_READS |
			  PACES_GGTT,
		.tick_hz = 19200000, .graphics_control = SMALLEST_GGTT, .forcewake = tile_domains,
		.at_power_on = {
			TILE_FREQUENCIES(1300), CRYSTAL_19_2, IP_VERSION(20, 4),
			{ 0x913c, 0xff }, { 0x9144, 0xff }, { 0x9134, 0xff },
			{ 0x9118, 0x000300f0 }, ONE_COMPUTE_ENGINE,
			MEDIA_VERSION(20, 0), MEDIA_CRYSTAL_19_2,
		},
		.also_at_power_on = { from_gen12, with_media_gt, with_stolen_ram },
	}, {	/* Battlemage: 20 cores of 8, and 6 L3 nodes of 4 banks */
		.ids = "e2",
		.generation = XE2, .cores_per_slice = 4,
		.quirks = GGTT_HAS_PAT | FREQUENCY_IN_MIRROR | HAS_MEDIA_GT | IS_DISCRETE |
			  PACES_GGTT,
		.tick_hz = 19200000, .graphics_control = SMALLEST_GGTT, .forcewake = tile_domains,
		.at_power_on = {
			TILE_FREQUENCIES(1300), CRYSTAL_19_2, IP_VERSION(20, 1),
			{ 0x913c, 0xfffff }, { 0x9144, 0xfffff }, { 0x9134, 0xff },
			{ 0x9118, 0x003f00f0 }, ONE_COMPUTE_ENGINE,
			MEDIA_VERSION(13, 1), MEDIA_CRYSTAL_19_2, COMPRESSION_FROM_10_MIB_A_NODE,
		},
		.also_at_power_on = { from_gen12, with_media_gt, with_own_memory },
	}, {	/* Panther Lake H */
		.ids = "b08 b0b",
		XE3(0, 12, 6, 0xff, IP_VERSION(30, 0), MEDIA_VERSION_B0(30, 0)),
	}, {	/* Panther Lake U, in its first stepping */
		.ids = "b09 b0a",
		XE3(PADS_READS | PACES_GGTT, 4, 6, 0xf, IP_VERSION(30, 1), MEDIA_VERSION(30, 0)),
	}, {	/* Wildcat Lake */
		.ids = "fd8",
		XE3(0, 2, 6, 0x3, IP_VERSION(30, 3), MEDIA_VERSION_B0(30, 2)),
	}, {	/* Nova Lake S and HX */
		.ids = "d740 d743",
		XE3(0, 2, 2, 0x3, IP_VERSION(30, 4), MEDIA_VERSION_B0(35, 0)),
	}, {	/* Nova Lake U and H */
		.ids = "d74",
		XE3(0, 4, 4, 0xf, IP_VERSION(30, 5), MEDIA_VERSION_B0(35, 0)),
	}, {	/* Nova Lake P */
		.ids = "d75",
		XE3(0, 12, 6, 0xff, IP_VERSION(35, 10), MEDIA_VERSION_B0(35, 0)),
	}, {	/* Tiger Lake, and every other id: 6 dual subslices of 16 */
		.generation = GEN12, .tick_hz = 19200000,
		.graphics_control = 0x00c0, .forcewake = gen11_domains,
		.at_power_on = {
			CORE_FREQUENCIES(1300), CRYSTAL_19_2, { 0x9138, 1 }, { 0x913c, 0x3f },
			NO_VIDEO_ENGINES, NO_DISPLAY_PIPES, DISPLAY_FUSES_LOADED,
		},
		.also_at_power_on = { from_gen12 },
	},
};

static bool has_id(const struct variant *variant, uint16_t device_id)
{
	char id[5];

	snprintf(id, sizeof(id), "%04x", device_id);
	for (const char *prefix = variant->ids; *prefix; prefix += strspn(prefix, " ")) {
		size_t length = strcspn(prefix, " ");

		if (!strncmp(prefix, id, length))
			return true;
		prefix += length;
	}
	return false;
}

const struct variant *variant_find(uint16_t device_id)
{
	const struct variant *variant = variants;

	while (variant->ids && !has_id(variant, device_id))
		variant++;
	return variant;
}

uint32_t variant_power_on_value(const struct variant *variant, uint32_t offset)
{
	for (size_t i = 0; i < ARRAY_SIZE(variant->at_power_on); i++)
		if (variant->at_power_on[i].offset == offset)
			return variant->at_power_on[i].value;
	return 0;
}
