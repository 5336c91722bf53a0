// SPDX-License-Identifier: MIT
/* What the library knows of each Intel chip without asking the module. */
#include <string.h>

#include "intel.h"

#define A45	GPUTALLY_FORMAT_A45_B8_C8
#define A32	GPUTALLY_FORMAT_A32U40_A4U32_B8_C8
#define A24	GPUTALLY_FORMAT_A24U40_A14U32_B8_C8
#define PEC	GPUTALLY_FORMAT_PEC64U64

static const struct intel_chip chips[] = {
	{ "hsw", "gen7.5", 75, A45, 7 },
	{ "bdw", "gen8", 80, A32, 7 },		{ "chv", "gen8", 80, A32, 7 },
	{ "sklgt1", "gen9", 90, A32, 7 },	{ "sklgt2", "gen9", 90, A32, 7 },
	{ "sklgt3", "gen9", 90, A32, 7 },	{ "sklgt4", "gen9", 90, A32, 7 },
	{ "bxt", "gen9", 90, A32, 6 },		{ "glk", "gen9", 90, A32, 6 },
	{ "kblgt1", "gen9", 90, A32, 7 },	{ "kblgt2", "gen9", 90, A32, 7 },
	{ "kblgt3", "gen9", 90, A32, 7 },	{ "kblgt4", "gen9", 90, A32, 7 },
	{ "cflgt1", "gen9", 90, A32, 7 },	{ "cflgt2", "gen9", 90, A32, 7 },
	{ "cflgt3", "gen9", 90, A32, 7 },
	{ "cnl", "gen10", 100, A32, 7 },
	{ "icl", "gen11", 110, A32, 7 },	{ "ehl", "gen11", 110, A32, 7 },
	{ "tglgt1", "gen12", 120, A32, 7 },	{ "tglgt2", "gen12", 120, A32, 7 },
	{ "rkl", "gen12", 120, A32, 7 },	{ "dg1", "gen12", 120, A32, 7 },
	{ "adl", "gen12", 120, A32, 7 },
	{ "acmgt1", "gen12.5", 125, A24, 8, 4 }, { "acmgt2", "gen12.5", 125, A24, 8, 4 },
	{ "acmgt3", "gen12.5", 125, A24, 8, 4 },
	{ "mtlgt2", "gen12.5", 125, A24, 8, 4 }, { "mtlgt3", "gen12.5", 125, A24, 8, 4 },
	{ "pvc", "gen12.6", 126, A24, 8 },
	{ "lnl", "xe2", 200, PEC, 8, 4 },	{ "bmg", "xe2", 200, PEC, 8, 4 },
	{ "ptl", "xe3", 300, PEC },
};

#define ID(device, chip)	{ device, #chip }

static const struct {
	uint16_t device;
	char chip[8];
} ids[] = {
#include "intel_ids.h"

	/* The module has no row for these, but their recordings can be read. */
	ID(0x5a40, cnl), ID(0x5a41, cnl), ID(0x5a42, cnl), ID(0x5a44, cnl), ID(0x5a49, cnl),
	ID(0x5a4a, cnl), ID(0x5a4c, cnl), ID(0x5a50, cnl), ID(0x5a51, cnl), ID(0x5a52, cnl),
	ID(0x5a54, cnl), ID(0x5a59, cnl), ID(0x5a5a, cnl), ID(0x5a5c, cnl),
	ID(0x0b69, pvc), ID(0x0b6e, pvc), ID(0x0bd4, pvc), ID(0x0bd5, pvc), ID(0x0bd6, pvc),
	ID(0x0bd7, pvc), ID(0x0bd8, pvc), ID(0x0bd9, pvc), ID(0x0bda, pvc), ID(0x0bdb, pvc),
	ID(0x0be0, pvc), ID(0x0be1, pvc), ID(0x0be5, pvc),
	ID(0xe209, bmg), ID(0xe220, bmg), ID(0xe221, bmg), ID(0xe222, bmg), ID(0xe223, bmg),
	ID(0xb080, ptl), ID(0xb081, ptl), ID(0xb082, ptl), ID(0xb083, ptl), ID(0xb084, ptl),
	ID(0xb085, ptl), ID(0xb086, ptl), ID(0xb087, ptl), ID(0xb08f, ptl), ID(0xb090, ptl),
	ID(0xb0a0, ptl), ID(0xb0b0, ptl), ID(0xfd80, ptl), ID(0xfd81, ptl),
};

/* Both lookups give NULL for a chip that is not known. */
const struct intel_chip *tally_intel_chip_named(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}

const struct intel_chip *tally_intel_chip_with_id(uint32_t device)
{
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (ids[i].device == device)
			return tally_intel_chip_named(ids[i].chip);
	return NULL;
}

/* Fills in what follows from the PCI id alone. */
const struct intel_chip *tally_intel_identify(struct gputally_info *info)
{
	const struct intel_chip *chip = tally_intel_chip_with_id(info->out_device_id);

	if (!chip || info->out_vendor_id != INTEL_VENDOR_ID)
		return NULL;
	snprintf(info->out_chip, sizeof(info->out_chip), "%s", chip->name);
	snprintf(info->out_family, sizeof(info->out_family), "%s", chip->family);
	info->out_topology.threads_per_core = chip->threads_per_core;
	return chip;
}
