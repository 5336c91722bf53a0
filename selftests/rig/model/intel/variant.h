/* SPDX-License-Identifier: MIT */
/* What differs from one GPU to the next. */
#ifndef VARIANT_H
#define VARIANT_H

#include "../device.h"

/* Xe3 is programmed as Xe2. */
enum generation { GEN7_5, GEN8, GEN9, GEN11, GEN12, GEN12_5, XE2 };

enum quirk {
	NEEDS_GGTT_FLUSH = BIT(0),	/* new entries are seen only after a write to 0x101008 */
	GGTT_HANGS = BIT(1),		/* Wa_22018444074: access through BAR0 is unsafe */
	GGTT_HAS_PAT = BIT(2),		/* entries carry a cache policy in bits 53:52 */
	EUS_ARE_GATED = BIT(3),		/* Wa_1508761755 */
	HAS_NO_GT_DOMAIN = BIT(4),	/* its registers need both render and media instead */
	FREQUENCY_IN_MIRROR = BIT(5),	/* the actual frequency is at 0xc60 */
	USES_APERTURE = BIT(6),		/* i915 writes its rings through BAR2 */
	PADS_READS = BIT(7),		/* Wa_15015404425 */
	IS_DISCRETE = BIT(8),		/* it has memory of its own */
	HAS_MEDIA_GT = BIT(9),
	PACES_GGTT = BIT(10),		/* Wa_22019338487 */
	COUNTS_EACH_THREAD = BIT(11),	/* Xe3's occupancy, where Xe2's counts one for eight */
};

enum domain { DOMAIN_GT, DOMAIN_RENDER, DOMAIN_MEDIA, DOMAINS };

struct forcewake_domain {
	uint32_t request, ack;
};

struct register_value {
	uint32_t offset, value;
};

struct variant {
	const char *ids;	/* prefixes of PCI ids */
	enum generation generation;
	uint8_t revision;	/* where i915 takes the usual 1 for a prototype */
	unsigned int quirks;
	uint32_t tick_hz;
	unsigned int timestamp_shift;	/* from ticks to the timestamp register */
	unsigned int cores_per_slice;	/* from Xe2 on */
	uint16_t graphics_control;	/* the GGTT's size, and no stolen memory */
	const struct forcewake_domain *forcewake;
	struct register_value at_power_on[14];
	const struct register_value *also_at_power_on[3];	/* lists that GPUs share */
};

enum register_kind {
	UNIT,		/* drivers write it with the CPU */
	CONFIG,		/* part of a metric set, which drivers load only from a batch */
	MUX,		/* likewise, and part of the list that "wire" names */
	MUX_PORT,	/* likewise, and write-only */
	SHARED,		/* holds bits that have nothing to do with counters */
	SHARED_MASKED,
};

struct register_range {
	uint32_t first, last;
	enum register_kind kind;
};

/* The OA unit of a generation. A register that it lacks has offset 0. */
struct oa_layout {
	uint32_t control, timer, debug, status, head, tail, buffer, buffer_high, tlb_invalidate;
	uint32_t noa_enable, noa_enable_bit;
	uint32_t cec;			/* the first of the boolean logic's comparisons */
	uint32_t running;		/* control, for the one format that is modelled */
	uint32_t report_size, report_padding;
	const struct register_range *ranges[4];
};

const struct variant *variant_find(uint16_t device_id);
uint32_t variant_power_on_value(const struct variant *variant, uint32_t offset);
const struct oa_layout *layout_find(enum generation generation);

#endif
