// SPDX-License-Identifier: GPL-2.0
/* Programming the OA unit and NOA, and putting them back. All under forcewake. */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/slab.h>

#include "intel.h"

#define OWN_WRITES	6	/* saved registers beyond a configuration's */
#define TIMESTAMP_MASK	GENMASK_ULL(35, 0)	/* the bits that every generation has */

/* i915 waits 0.5 ms after loading the mux from a batch, and used to wait this after the CPU did. */
#define NOA_SETTLE_US	15000

#define DEBUG_ON	(OA_DISABLE_CLK_RATIO_REPORTS | OA_INCLUDE_CLK_RATIO)
#define DEBUG_MASK	(DEBUG_ON | OA_DISABLE_CTX_SWITCH_REPORTS)

static u32 control_value(const struct intel_gpu *gpu)
{
	return FIELD_PREP(OA_COUNTER_FORMAT, gpu->gen->format_select) | OA_COUNTER_ENABLE;
}

static u32 timer_value(const struct intel_gpu *gpu)
{
	return FIELD_PREP(OA_TIMER_PERIOD, gpu->exponent) | OA_TIMER_ENABLE | OA_COUNTER_RESUME;
}

static u32 buffer_value(const struct intel_gpu *gpu)
{
	return gpu->buffer_address | OABUFFER_SIZE_16M | OABUFFER_MEMORY_SELECT_GGTT;
}

/* Extended to 64 bits, which takes a call at least every half hour. */
u64 intel_oa_clock(struct intel_gpu *gpu)
{
	u32 upper = intel_read(gpu, RING_TIMESTAMP_UDW);
	u32 lower = intel_read(gpu, RING_TIMESTAMP);
	u32 upper_after = intel_read(gpu, RING_TIMESTAMP_UDW);

	if (upper != upper_after)
		lower = intel_read(gpu, RING_TIMESTAMP);
	gpu->clock += (((u64)upper_after << 32 | lower) - gpu->clock) & TIMESTAMP_MASK;
	return gpu->clock;
}

static void save_as(struct intel_gpu *gpu, u32 offset, u32 value)
{
	gpu->saved[gpu->saved_count++] = (struct intel_saved_reg){ offset, value };
}

static u32 save(struct intel_gpu *gpu, u32 offset)
{
	u32 value = intel_read(gpu, offset);

	/* The mux cannot be read, so it is put back by switching it off. */
	save_as(gpu, offset, offset == RPM_CONFIG1 ? value & ~GEN10_GT_NOA_ENABLE : value);
	return value;
}

/* A reset of the render engine alone can wipe the flex registers and leave the unit running. */
static void choose_flex_witness(struct intel_gpu *gpu, const struct tally_config *config)
{
	const struct gputally_oa_write *writes = config->entries;
	struct intel_saved_reg witness = {};
	u32 i;

	for (i = 0; i < config->count && !witness.value; i++)
		if (writes[i].list == GPUTALLY_OA_FLEX)
			witness = (struct intel_saved_reg){ writes[i].offset,
							    intel_read(gpu, writes[i].offset) };
	gpu->flex_witness = witness;
}

/* Leaves the unit ready for intel_oa_enable(). A failure has written nothing. */
int intel_oa_program(struct intel_gpu *gpu, const struct tally_config *config)
{
	const struct gputally_oa_write *writes = config->entries;
	const struct intel_oa_regs *oa = &gpu->gen->oa;
	u32 i;

	gpu->saved = kvmalloc_array(config->count + OWN_WRITES, sizeof(*gpu->saved), GFP_KERNEL);
	if (!gpu->saved)
		return -ENOMEM;

	save(gpu, oa->tail);
	save(gpu, oa->buffer);
	save(gpu, oa->head);
	save_as(gpu, oa->debug, MASKED(DEBUG_MASK, intel_read(gpu, oa->debug) & DEBUG_MASK));
	intel_write(gpu, oa->debug, MASKED(DEBUG_MASK, DEBUG_ON));
	save(gpu, oa->timer);
	intel_write(gpu, oa->timer, timer_value(gpu));

	/* A bound driver keeps workarounds here, and sets the bit for the lease if it wants it. */
	if (gpu->claim->mode == GPUTALLY_MODE_OWNER)
		intel_write(gpu, GEN12_SQCNT1, save(gpu, GEN12_SQCNT1) | GEN12_SQCNT1_PMON_ENABLE);

	for (i = 0; i < config->count; i++) {
		if (writes[i].offset != NOA_WRITE)
			save(gpu, writes[i].offset);
		intel_write(gpu, writes[i].offset, writes[i].value);
	}
	usleep_range(NOA_SETTLE_US, NOA_SETTLE_US + USEC_PER_MSEC);
	choose_flex_witness(gpu, config);
	return 0;
}

/* Backwards, so that a register written twice gets its first value. */
void intel_oa_restore(struct intel_gpu *gpu)
{
	while (gpu->saved_count) {
		const struct intel_saved_reg *reg = &gpu->saved[--gpu->saved_count];

		intel_write(gpu, reg->offset, reg->value);
	}
	kvfree(gpu->saved);
	gpu->saved = NULL;
}

void intel_oa_enable(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *oa = &gpu->gen->oa;

	intel_write(gpu, oa->status, 0);
	/* Head, buffer, tail: in any other order the hardware does not detect overflow. */
	intel_write(gpu, oa->head, gpu->buffer_address);
	intel_write(gpu, oa->buffer, buffer_value(gpu));
	intel_write(gpu, oa->tail, gpu->buffer_address);
	intel_write(gpu, oa->control, control_value(gpu));
}

/* On success, the unit has stopped writing and has forgotten the buffer's pages. */
int intel_oa_disable(struct intel_gpu *gpu)
{
	int ret;

	intel_write(gpu, gpu->gen->oa.control, 0);
	ret = intel_wait(gpu, gpu->gen->oa.control, OA_COUNTER_ENABLE, 0);
	if (ret)
		return ret;
	intel_write(gpu, GEN12_OA_TLB_INV_CR, OA_TLB_INVALIDATE);
	return intel_wait(gpu, GEN12_OA_TLB_INV_CR, OA_TLB_INVALIDATE, 0);
}

/* Nothing tells a module of a GPU reset, so look for its traces. */
enum gputally_end_reason intel_oa_verify(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *oa = &gpu->gen->oa;
	u32 control = intel_read(gpu, oa->control);
	u32 buffer = intel_read(gpu, oa->buffer);
	u32 timer = intel_read(gpu, oa->timer);

	if (control == U32_MAX || buffer == U32_MAX || timer == U32_MAX)
		return GPUTALLY_END_FAULT;
	/* The resume bit is a command, so it need not read back. */
	if (control != control_value(gpu) || buffer != buffer_value(gpu) ||
	    (timer | OA_COUNTER_RESUME) != timer_value(gpu))
		return GPUTALLY_END_RESET;
	if (gpu->flex_witness.value &&
	    intel_read(gpu, gpu->flex_witness.offset) != gpu->flex_witness.value)
		return GPUTALLY_END_RESET;
	return GPUTALLY_END_NONE;
}
