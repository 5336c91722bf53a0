// SPDX-License-Identifier: GPL-2.0
/*
 * The media units. From Meteor Lake on, the video engines are a GT of their own, with its own
 * power, clocks and OA units. Each unit has its own buffer and lease, and so can capture while the
 * others do. The rest of the backend takes such a unit for a chip without EUs.
 */
#include "platform.h"

/* The first video engine must be awake too, as its timestamp register tells the time. */
static const struct intel_power media_power = {
	.domains = { { MEDIA_GT_GSI_OFFSET + FORCEWAKE_GT_GEN9,
		       MEDIA_GT_GSI_OFFSET + FORCEWAKE_ACK_GT_MTL },
		     { MEDIA_GT_GSI_OFFSET + FORCEWAKE_MEDIA_VDBOX0,
		       MEDIA_GT_GSI_OFFSET + FORCEWAKE_ACK_MEDIA_VDBOX0 } },
	.is_the_leases = true,
};

#define MEDIA_UNIT(unit_name, ...)						\
	{									\
		.unit = &(const struct gputally_unit)				\
			INTEL_UNIT(unit_name, MPEC8U32_B8_C8, 128, 8 + 16,	\
				   INTEL_MIN_NS, INTEL_MAX_NS),			\
		.platform = &(const struct intel_platform) {			\
			.power = &media_power,					\
			.needs_buffer_of_lease = true,				\
			__VA_ARGS__						\
		},								\
	}

const struct intel_chip mtl_media[] = {
	MEDIA_UNIT("OAM", .oa = &mtl_oam_oa, .allowed = { mtl_oam_allowed }, .ggtt = &dg2_ggtt,
		   .clocks = &mtl_media_clocks, .drivers = INTEL_DRIVER_I915 | INTEL_DRIVER_XE,
		   .ggtt_only_beside_xe = true),
};

#define XE2_MEDIA_UNIT(unit_name, unit_oa, unit_allowed, pads)					\
	MEDIA_UNIT(unit_name, .oa = unit_oa, .allowed = { unit_allowed }, .ggtt = &xe2_ggtt,	\
		   .clocks = &xe2_media_clocks, .drivers = INTEL_DRIVER_XE, .pads_reads = pads)

const struct intel_chip xe2_media[] = {
	XE2_MEDIA_UNIT("SAG", &sag_oa, sag_allowed, false),
	XE2_MEDIA_UNIT("OAM0", &oam0_oa, oam0_allowed, false),
	XE2_MEDIA_UNIT("OAM1", &oam1_oa, oam1_allowed, false),
};

/* For the chips whose main unit has &intel_platform.pads_reads. */
const struct intel_chip xe2_padded_media[] = {
	XE2_MEDIA_UNIT("SAG", &sag_oa, sag_allowed, true),
	XE2_MEDIA_UNIT("OAM0", &oam0_oa, oam0_allowed, true),
};
