// SPDX-License-Identifier: GPL-2.0
/* Forcewake, and what the fuses say about clocks and topology. */
#include <drm/drm_print.h>
#include <linux/iopoll.h>
#include <linux/units.h>

#include "regs.h"
#include "standin.h"

#define WAIT_US	(50 * USEC_PER_MSEC)

int reg_wait(struct standin *xe, u32 offset, u32 mask, u32 wanted)
{
	u32 value;
	int ret;

	ret = read_poll_timeout(reg_read, value, (value & mask) == wanted, 10, WAIT_US, false, xe,
				offset);
	/* The rig fails a run that prints this. */
	if (ret)
		drm_err(&xe->drm, "register %#x stays at %#x\n", offset, value);
	return ret;
}

static int request_forcewake(struct standin *xe, u32 request)
{
	u32 gt_ack = is_at_least(xe, XE_LPG) ? FORCEWAKE_ACK_GT_MTL : FORCEWAKE_ACK_GT;

	reg_write(xe, FORCEWAKE_GT, MASKED(FORCEWAKE_KERNEL, request));
	reg_write(xe, FORCEWAKE_RENDER, MASKED(FORCEWAKE_KERNEL, request));
	return reg_wait(xe, gt_ack, FORCEWAKE_KERNEL, request) ?:
	       reg_wait(xe, FORCEWAKE_ACK_RENDER, FORCEWAKE_KERNEL, request);
}

/* Needs forcewake_put() even if it fails. */
int forcewake_get(struct standin *xe)
{
	int ret = 0;

	mutex_lock(&xe->forcewake_lock);
	if (!xe->forcewake_users++)
		ret = request_forcewake(xe, FORCEWAKE_KERNEL);
	mutex_unlock(&xe->forcewake_lock);
	return ret;
}

void forcewake_put(struct standin *xe)
{
	mutex_lock(&xe->forcewake_lock);
	if (!--xe->forcewake_users)
		request_forcewake(xe, 0);
	mutex_unlock(&xe->forcewake_lock);
}

static void read_timestamp_rates(struct standin *xe)
{
	static const u32 crystal_hz[8] = { 24000000, 19200000, 38400000, 25000000 };
	u32 config = reg_read(xe, RPM_CONFIG0), shift = 3 - FIELD_GET(CTC_SHIFT_PARAMETER, config);
	struct gt_info *gt = &xe->gt;

	if (reg_read(xe, CTC_MODE) & CTC_SOURCE_DIVIDE_LOGIC) {
		u32 divider = reg_read(xe, TIMESTAMP_OVERRIDE);

		gt->reference_hz = HZ_PER_MHZ * (FIELD_GET(US_COUNTER_DIVIDER, divider) + 1) +
				   HZ_PER_MHZ / (FIELD_GET(US_COUNTER_DENOMINATOR, divider) + 1);
	} else {
		gt->reference_hz = crystal_hz[FIELD_GET(CRYSTAL_CLOCK_FREQ, config)] >> shift;
	}

	/* The OA units of DG2 and Meteor Lake ignore the shift. */
	gt->oa_hz = gt->reference_hz;
	if (is_at_least(xe, XE_HPG) && !is_at_least(xe, XE2))
		gt->oa_hz <<= shift;
}

static void read_frequency_limits(struct standin *xe)
{
	if (is_at_least(xe, XE_LPG)) {
		u32 limits = reg_read(xe, MTL_RP_STATE_CAP);

		xe->gt.rp0_mhz = DIV_ROUND_CLOSEST(50 * FIELD_GET(MTL_RP0_CAP, limits), 3);
		xe->gt.rpn_mhz = DIV_ROUND_CLOSEST(50 * FIELD_GET(MTL_RPN_CAP, limits), 3);
	} else {
		u32 limits = reg_read(xe, RP_STATE_CAP);

		xe->gt.rp0_mhz = 50 * FIELD_GET(RP0, limits);
		xe->gt.rpn_mhz = 50 * FIELD_GET(RPN, limits);
	}
}

/* Each bit of @groups becomes @width bits: @members if it is set, else zeros. */
static u64 expand(unsigned long groups, unsigned int width, u64 members)
{
	unsigned int group;
	u64 mask = 0;

	for_each_set_bit(group, &groups, BITS_PER_TYPE(mask) / width)
		mask |= members << group * width;
	return mask;
}

static u64 read_eus(struct standin *xe)
{
	u32 fuse = reg_read(xe, XELP_EU_ENABLE);

	if (is_at_least(xe, XE2))
		return fuse;
	return expand(is_at_least(xe, XE_HPG) ? fuse : ~fuse & XELP_EU_MASK, 2, 0x3);
}

static u64 read_l3_banks(struct standin *xe)
{
	u32 fuse = reg_read(xe, MIRROR_FUSE3);

	switch (xe->platform->generation) {
	case XE_LP:
		return ~fuse & XELP_GT_L3_MODE;
	case XE_HPG:
		return expand(FIELD_GET(MEML3_EN, fuse), 8, 0xff);
	case XE_LPG:
		return expand(FIELD_GET(MEML3_EN, fuse), 4,
			      expand(FIELD_GET(GT_L3_EXC, reg_read(xe, XEHP_FUSE4)), 2, 0x3));
	default:
		return expand(FIELD_GET(XE2_NODE_ENABLE, fuse), 4, FIELD_GET(XE2_GT_L3_MODE, fuse));
	}
}

static void read_fuses(struct standin *xe)
{
	struct gt_info *gt = &xe->gt;

	if (is_at_least(xe, XE_LPG))
		gt->gmd_id = reg_read(xe, GMD_ID);
	read_timestamp_rates(xe);
	read_frequency_limits(xe);

	gt->geometry_dss[0] = reg_read(xe, XELP_GT_GEOMETRY_DSS_ENABLE);
	if (is_at_least(xe, XE_HPG))
		gt->compute_dss[0] = reg_read(xe, XEHP_GT_COMPUTE_DSS_ENABLE);
	gt->eus = read_eus(xe);
	gt->l3_banks = read_l3_banks(xe);
}

int gt_init(struct standin *xe)
{
	int ret = forcewake_get(xe);

	if (!ret) {
		read_fuses(xe);
		/* Only an open stream has the trigger on. */
		reg_write(xe, OAG_OA_DEBUG, MASKED(DISABLE_MMIO_TRG, DISABLE_MMIO_TRG));
	}
	forcewake_put(xe);
	return ret;
}
