// SPDX-License-Identifier: GPL-2.0
/* Clocks and topology: the constants that metric equations need. */
#include <linux/bitfield.h>
#include <linux/units.h>

#include "intel.h"

#define RP_UNIT_HZ	(50 * HZ_PER_MHZ)

/* 0 for a crystal that is not known. */
static u64 gen11_timestamp_hz(const struct intel_gpu *gpu)
{
	static const u32 crystal_hz[8] = { 24000000, 19200000, 38400000, 25000000 };
	u32 value;

	if (intel_read(gpu, CTC_MODE) & CTC_SOURCE_DIVIDE_LOGIC) {
		value = intel_read(gpu, GEN9_TIMESTAMP_OVERRIDE);
		return (FIELD_GET(US_COUNTER_DIVIDER, value) + 1) * HZ_PER_MHZ +
		       HZ_PER_MHZ / (FIELD_GET(US_COUNTER_DENOMINATOR, value) + 1);
	}
	value = intel_read(gpu, RPM_CONFIG0);
	return crystal_hz[FIELD_GET(CRYSTAL_CLOCK_FREQ, value)] >>
	       (3 - FIELD_GET(CTC_SHIFT_PARAMETER, value));
}

int gen12_read_topology(struct intel_gpu *gpu, struct gputally_call *call)
{
	struct gputally_topology *topology = &gpu->claim->topology;
	u32 pairs = ~intel_read(gpu, GEN11_EU_DISABLE) & EU_PAIR_DISABLE;
	u32 caps = intel_read(gpu, GEN6_RP_STATE_CAP);

	*topology = (struct gputally_topology) {
		.timestamp_hz = gen11_timestamp_hz(gpu),
		/* In units of 50 MHz, unlike the frequency requests, which use 50/3. */
		.min_hz = (u64)FIELD_GET(RPN_CAP, caps) * RP_UNIT_HZ,
		.max_hz = (u64)FIELD_GET(RP0_CAP, caps) * RP_UNIT_HZ,
		.slice_mask = intel_read(gpu, GEN11_GT_SLICE_ENABLE) & SLICE_ENABLE,
		.subslice_mask = intel_read(gpu, GEN12_GT_GEOMETRY_DSS_ENABLE) & GEN12_DSS_ENABLE,
		.subslice_stride = 8,
		.threads_per_core = 7,
	};
	topology->core_count = hweight64(topology->subslice_mask) * 2 * hweight32(pairs);

	if (topology->slice_mask != 1)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, GEN11_GT_SLICE_ENABLE);
	if (!topology->core_count)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, GEN11_EU_DISABLE);
	if (!topology->timestamp_hz)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, RPM_CONFIG0);
	return 0;
}
