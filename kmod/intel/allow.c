// SPDX-License-Identifier: GPL-2.0
/*
 * The allow-lists: which registers a user's configuration may write.
 *
 * They are the lists of i915 and xe, minus registers and bits that none of Intel's metric
 * sets uses and that could do harm. RPM_CONFIG0 is left out because it sets the timestamp's
 * rate, and several others because they hold the driver's workarounds. The enable bit of
 * the report triggers is forbidden because a trigger could write reports at any rate.
 */
#include "intel.h"

#define MUX(...)	{ BIT(GPUTALLY_OA_MUX), __VA_ARGS__ }
#define BOOLEAN(...)	{ BIT(GPUTALLY_OA_BOOLEAN), __VA_ARGS__ }
#define FLEX(...)	{ BIT(GPUTALLY_OA_FLEX), __VA_ARGS__, .flags = ALLOWED_IN_CORES }
#define EITHER(...)	{ BIT(GPUTALLY_OA_MUX) | BIT(GPUTALLY_OA_BOOLEAN), __VA_ARGS__ }

const struct intel_allowed gen7_allowed[] = {
	MUX(0x91b8, 0x91cc),				/* OA_PERFCNT1-2, OA_PERFMATRIX */
	MUX(GDT_CHICKEN_BITS, GDT_CHICKEN_BITS, ~(u32)(GT_NOA_ENABLE | GT_NOA_BIT_5)),
	MUX(0x9884, 0x9884),
	MUX(NOA_WRITE, NOA_WRITE, .flags = ALLOWED_WRITE_ONLY),

	BOOLEAN(0x2710, 0x272c),			/* OASTARTTRIG */
	BOOLEAN(0x2744, 0x2744, OAREPORTTRIG_ENABLE),	/* OAREPORTTRIG2 */
	BOOLEAN(0x2754, 0x2754, OAREPORTTRIG_ENABLE),	/* OAREPORTTRIG6 */
	BOOLEAN(0x2740, 0x275c),			/* the other OAREPORTTRIG */
	BOOLEAN(0x2770, 0x27ac),			/* OACEC */
	{}
};

const struct intel_allowed hsw_allowed[] = {
	MUX(0x25100, 0x2ff90, .flags = ALLOWED_WRITE_ONLY),
	{}
};

const struct intel_allowed chv_allowed[] = {
	MUX(0x182300, 0x1823a4),
	{}
};

const struct intel_allowed gen8_allowed[] = {
	MUX(0x0d0c, 0x0d2c),				/* NOA_CONFIG0-8 */
	{}
};

const struct intel_allowed gen11_allowed[] = {
	MUX(RPM_CONFIG1, RPM_CONFIG1, ~(u32)GEN10_GT_NOA_ENABLE),
	MUX(0x91c8, 0x91dc),				/* OA_PERFCNT3-4 */
	{}
};

const struct intel_allowed gen12_allowed[] = {
	MUX(RPM_CONFIG1, RPM_CONFIG1, ~(u32)GEN10_GT_NOA_ENABLE),
	MUX(0x0d0c, 0x0d2c),				/* NOA_CONFIG0-8 */
	MUX(GDT_CHICKEN_BITS, GDT_CHICKEN_BITS, ~(u32)GT_NOA_ENABLE),
	MUX(0x9884, 0x9884),
	MUX(NOA_WRITE, NOA_WRITE, .flags = ALLOWED_WRITE_ONLY),

	BOOLEAN(0x2b2c, 0x2b2c),			/* OA_PESS */
	BOOLEAN(OAG_OAREPORTTRIG2, OAG_OAREPORTTRIG2, OAREPORTTRIG_ENABLE),
	BOOLEAN(OAG_OAREPORTTRIG6, OAG_OAREPORTTRIG6, OAREPORTTRIG_ENABLE),
	BOOLEAN(0xd900, 0xd97c),			/* OASTARTTRIG, OAREPORTTRIG, CEC */
	BOOLEAN(0xdc00, 0xdc44),			/* SCEC, SPCTR_CNF, OAA_DBG_REG */
	{}
};

const struct intel_allowed xehp_allowed[] = {
	BOOLEAN(0xdc48, 0xdc48),			/* OAA_ENABLE_REG */
	BOOLEAN(0xdd00, 0xdd48),			/* LCE, OAA_LENABLE_REG */
	{}
};

/* xe lists these as mux registers, and Intel's metric files as boolean ones, so both pass. */
const struct intel_allowed xe2_allowed[] = {
	EITHER(0x13000, 0x131fc, .flags = ALLOWED_IN_CORES),	/* PES, the event selectors */
	EITHER(0x13200, 0x137fc),
	{}
};

const struct intel_allowed mtl_oam_allowed[] = {
	MUX(0x38d100, 0x38d114, .flags = ALLOWED_WRITE_ONLY),	/* VISACTL, a port to the mux */
	BOOLEAN(0x393024, 0x393024, OAREPORTTRIG_ENABLE),	/* OAM_REPORTTRIG2 */
	BOOLEAN(0x393034, 0x393034, OAREPORTTRIG_ENABLE),	/* OAM_REPORTTRIG6 */
	BOOLEAN(0x393000, 0x39307c),				/* the other triggers, CEC */
	BOOLEAN(0x393200, 0x39323c),				/* MPES, the event selectors */
	{}
};

const struct intel_allowed sag_allowed[] = { BOOLEAN(0x393200, 0x39323c), {} };
const struct intel_allowed oam0_allowed[] = { BOOLEAN(0x394200, 0x39423c), {} };
const struct intel_allowed oam1_allowed[] = { BOOLEAN(0x394a00, 0x394a3c), {} };

/*
 * For unit 0: the registers of all media units. They are listed so that the refusal can say
 * that the configuration is for another unit, and not just "not allowed".
 */
const struct intel_allowed media_allowed[] = {
	EITHER(0x38d100, 0x38d114, .flags = ALLOWED_MEDIA),	/* VISACTL */
	EITHER(0x393000, 0x39307c, .flags = ALLOWED_MEDIA),	/* triggers, CEC */
	EITHER(0x393200, 0x39323c, .flags = ALLOWED_MEDIA),	/* MPES */
	EITHER(0x394200, 0x39423c, .flags = ALLOWED_MEDIA),
	EITHER(0x394a00, 0x394a3c, .flags = ALLOWED_MEDIA),
	{}
};

const struct intel_allowed flex_allowed[] = {
	FLEX(EU_PERF_CNTL0, EU_PERF_CNTL4),
	FLEX(EU_PERF_CNTL1, EU_PERF_CNTL5),
	FLEX(EU_PERF_CNTL2, EU_PERF_CNTL6),
	FLEX(EU_PERF_CNTL3, EU_PERF_CNTL3),
	{}
};

/* Returns the range that contains @write's register, or NULL if there is none. */
const struct intel_allowed *intel_find_allowed(const struct intel_platform *platform,
					       const struct gputally_oa_write *write)
{
	const struct intel_allowed *const *table, *range;

	if (!IS_ALIGNED(write->offset, sizeof(u32)) || write->list > GPUTALLY_OA_FLEX)
		return NULL;
	for (table = platform->allowed; *table; table++)
		for (range = *table; range->last; range++)
			if ((range->lists & BIT(write->list)) &&
			    range->first <= write->offset && write->offset <= range->last)
				return range;
	return NULL;
}

int intel_check_config(const struct tally_chip *chip, struct tally_config *config,
		       struct gputally_call *call)
{
	const struct gputally_oa_write *writes = config->entries;
	u32 i, first_media = config->count;
	const struct intel_allowed *range;

	for (i = 0; i < config->count; i++) {
		range = intel_find_allowed(intel_platform(chip), &writes[i]);
		if (!range)
			return tally_refuse(call, GPUTALLY_REFUSED_ENTRY, i);
		if (writes[i].value & range->forbidden_bits)
			return tally_refuse(call, GPUTALLY_REFUSED_ENTRY_VALUE, i);
		if (range->flags & ALLOWED_MEDIA)
			first_media = min(first_media, i);
	}
	if (first_media < config->count)
		return tally_refuse(call, GPUTALLY_REFUSED_MEDIA_UNIT, first_media);

	config->format = intel_unit(chip)->format;
	config->report_size = intel_unit(chip)->report_size;
	return 0;
}
