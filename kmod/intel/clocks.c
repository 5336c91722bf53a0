// SPDX-License-Identifier: GPL-2.0
/* The GPU's clocks: their rates, and the time. */
#include <linux/bitfield.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/units.h>

#include "intel.h"

/* The timestamp register has 36 bits. Where it has more, only those are used. */
#define TIMESTAMP_RANGE	BIT_ULL(36)

static u32 config_register(const struct intel_gpu *gpu)
{
	return gpu->platform->clocks->gt_base + RPM_CONFIG0;
}

static u64 gen7_timestamp_hz(const struct intel_gpu *gpu)
{
	return 12500 * HZ_PER_KHZ;
}

/* Divides @crystal_hz as the shift field of the register value @value says. */
static u64 scale_crystal(u32 crystal_hz, u32 value)
{
	return crystal_hz >> (3 - FIELD_GET(CTC_SHIFT_PARAMETER, value));
}

/*
 * From Gen9 to Gen12.5 the timestamp's rate is @usual_hz, unless CTC_MODE selects another
 * source, whose rate is in GEN9_TIMESTAMP_OVERRIDE.
 */
static u64 unless_overridden(const struct intel_gpu *gpu, u64 usual_hz)
{
	u32 divider;

	if (!(intel_read(gpu, CTC_MODE) & CTC_SOURCE_DIVIDE_LOGIC))
		return usual_hz;
	divider = intel_read(gpu, GEN9_TIMESTAMP_OVERRIDE);
	return (FIELD_GET(US_COUNTER_DIVIDER, divider) + 1) * HZ_PER_MHZ +
	       HZ_PER_MHZ / (FIELD_GET(US_COUNTER_DENOMINATOR, divider) + 1);
}

static u64 skl_timestamp_hz(const struct intel_gpu *gpu)
{
	return unless_overridden(gpu, scale_crystal(24000000, intel_read(gpu, CTC_MODE)));
}

static u64 bxt_timestamp_hz(const struct intel_gpu *gpu)
{
	return unless_overridden(gpu, scale_crystal(19200000, intel_read(gpu, CTC_MODE)));
}

static u64 crystal_timestamp_hz(const struct intel_gpu *gpu)
{
	static const u32 crystal_hz[8] = { 24000000, 19200000, 38400000, 25000000 };
	u32 config = intel_read(gpu, config_register(gpu));

	return scale_crystal(crystal_hz[FIELD_GET(CRYSTAL_CLOCK_FREQ, config)], config);
}

static u64 gen11_timestamp_hz(const struct intel_gpu *gpu)
{
	return unless_overridden(gpu, crystal_timestamp_hz(gpu));
}

#define GEN6_LIMITS	.min = { GEN6_RP_STATE_CAP, RPN_CAP }, \
			.max = { GEN6_RP_STATE_CAP, RP0_CAP }, .limit_thirds = 3
#define MTL_LIMITS	.min = { MTL_RP_STATE_CAP, MTL_RPN_CAP_MASK }, \
			.max = { MTL_RP_STATE_CAP, MTL_RP0_CAP_MASK }, .limit_thirds = 1

const struct intel_clocks hsw_clocks = { gen7_timestamp_hz, GEN6_LIMITS };
const struct intel_clocks skl_clocks = { skl_timestamp_hz, GEN6_LIMITS };
const struct intel_clocks gen11_clocks = { gen11_timestamp_hz, GEN6_LIMITS };

/* Cherryview gives its frequency limits only through a firmware mailbox, which i915 owns. */
const struct intel_clocks chv_clocks = { gen7_timestamp_hz };

const struct intel_clocks bxt_clocks = {
	bxt_timestamp_hz,
	.min = { BXT_RP_STATE_CAP, BXT_RPN_CAP },
	.max = { BXT_RP_STATE_CAP, BXT_RP0_CAP },
	.limit_thirds = 1,
};

const struct intel_clocks dg2_clocks = {
	gen11_timestamp_hz, GEN6_LIMITS,
	.oa_ignores_shift = true,
	.actual = { GEN12_RPSTAT1, GEN12_CAGF_MASK },
};

const struct intel_clocks mtl_clocks = {
	gen11_timestamp_hz, MTL_LIMITS,
	.oa_ignores_shift = true,
	.actual = { MTL_MIRROR_TARGET_WP1, MTL_CAGF_MASK },
};

const struct intel_clocks xe2_clocks = { crystal_timestamp_hz, MTL_LIMITS };

#define MEDIA_CLOCKS	crystal_timestamp_hz, .gt_base = MEDIA_GT_GSI_OFFSET, \
			.engine_base = GEN11_BSD_RING_BASE, \
			.min = { MTL_MEDIAP_STATE_CAP, MTL_RPN_CAP_MASK }, \
			.max = { MTL_MEDIAP_STATE_CAP, MTL_RP0_CAP_MASK }, .limit_thirds = 1

/* i915 and Intel's own library give this unit the main one's rate, though xe does not. */
const struct intel_clocks mtl_media_clocks = { MEDIA_CLOCKS, .oa_ignores_shift = true };
const struct intel_clocks xe2_media_clocks = { MEDIA_CLOCKS };

u32 intel_read_field(const struct intel_gpu *gpu, const struct intel_field *field)
{
	if (!field->offset)
		return 0;
	return (intel_read(gpu, field->offset) & field->mask) >> __ffs(field->mask);
}

static u64 read_limit_hz(const struct intel_gpu *gpu, const struct intel_field *field)
{
	u64 thirds = intel_read_field(gpu, field) * gpu->platform->clocks->limit_thirds;

	return div_u64(thirds * 50 * HZ_PER_MHZ, 3);
}

int intel_read_rates(struct intel_gpu *gpu, struct gputally_call *call)
{
	const struct intel_clocks *clocks = gpu->platform->clocks;
	struct gputally_topology *topology = &gpu->claim->facts.topology;

	if (clocks->oa_ignores_shift)
		gpu->clock_shift = 3 - FIELD_GET(CTC_SHIFT_PARAMETER,
						 intel_read(gpu, config_register(gpu)));
	topology->timestamp_hz = clocks->read_timestamp_hz(gpu) << gpu->clock_shift;
	topology->min_hz = read_limit_hz(gpu, &clocks->min);
	topology->max_hz = read_limit_hz(gpu, &clocks->max);
	tally_dbg(gpu->claim->pdev, "timestamp at %llu Hz, core from %llu to %llu Hz\n",
		  topology->timestamp_hz, topology->min_hz, topology->max_hz);
	if (!topology->timestamp_hz)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, config_register(gpu));
	return 0;
}

/*
 * The timestamp register wraps about once an hour, and is not read while a capture is
 * stopped. The register alone gives the ticks since the last reading only modulo its range,
 * as @ticks. This adds the number of whole wraps that agrees best with the CPU's clock,
 * which is right as long as the two clocks have drifted apart by less than half a wrap.
 */
static u64 add_unseen_wraps(const struct intel_gpu *gpu, u64 ticks, u64 elapsed_ns)
{
	u32 hz = gpu->claim->facts.topology.timestamp_hz >> gpu->clock_shift;
	u64 expected = mul_u64_u32_div(elapsed_ns, hz, NSEC_PER_SEC);

	if (expected <= ticks)
		return ticks;
	return ticks + round_down(expected - ticks + TIMESTAMP_RANGE / 2, TIMESTAMP_RANGE);
}

/* The GPU's time, in the ticks of the reports' timestamps, extended to 64 bits. */
u64 intel_read_time(struct intel_gpu *gpu)
{
	u32 engine = (gpu->platform->clocks->engine_base ?: RENDER_RING_BASE) - RENDER_RING_BASE;
	u32 upper = intel_read(gpu, engine + RING_TIMESTAMP_UDW);
	u32 lower = intel_read(gpu, engine + RING_TIMESTAMP);
	u32 upper_after = intel_read(gpu, engine + RING_TIMESTAMP_UDW);
	ktime_t now = ktime_get();
	u64 ticks;

	if (upper != upper_after)
		lower = intel_read(gpu, engine + RING_TIMESTAMP);
	ticks = (((u64)upper_after << 32 | lower) - gpu->clock) & (TIMESTAMP_RANGE - 1);
	if (gpu->clock_read_at)
		ticks = add_unseen_wraps(gpu, ticks, ktime_sub(now, gpu->clock_read_at));
	gpu->clock += ticks;
	gpu->clock_read_at = now;
	return gpu->clock << gpu->clock_shift;
}
