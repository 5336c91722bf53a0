// SPDX-License-Identifier: GPL-2.0
/* Programming the OA unit and NOA, and putting them back. All under forcewake. */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/slab.h>

#include "intel.h"

#define OWN_WRITES	16	/* more than are saved beyond a configuration's */

/* i915 waits 0.5 ms after loading the mux from a batch, and used to wait this after the CPU did. */
#define NOA_SETTLE_US	15000

#define NO_REPORTS	(OA_DISABLE_CTX_SWITCH_REPORTS | OA_DISABLE_GO_1_0_REPORTS)

u32 intel_timer_value(u32 exponent)
{
	return FIELD_PREP(OA_TIMER_PERIOD, exponent) | OA_TIMER_ENABLE | OA_COUNTER_RESUME;
}

static u32 timer_value(const struct intel_gpu *gpu)
{
	return gpu->claim->sampled_by_cpu ? 0 : intel_timer_value(gpu->exponent);
}

static u32 control_value(const struct intel_gpu *gpu)
{
	if (gpu->oa->regs->timer)
		return gpu->oa->control;
	return gpu->oa->control | FIELD_PREP(GEN7_OACONTROL_TIMER_PERIOD, gpu->exponent) |
	       GEN7_OACONTROL_TIMER_ENABLE;
}

static u32 buffer_value(const struct intel_gpu *gpu)
{
	return gpu->buffer_address | gpu->oa->regs->buffer_bits;
}

static void save_as(struct intel_gpu *gpu, u32 offset, u32 value)
{
	gpu->saved[gpu->saved_count++] = (struct intel_saved_reg){ offset, value };
}

static u32 save(struct intel_gpu *gpu, u32 offset)
{
	u32 value = intel_read(gpu, offset);

	/* The mux cannot be read, so it is put back by switching it off. */
	save_as(gpu, offset, offset == gpu->oa->noa_switch ? value & ~gpu->oa->noa_on : value);
	return value;
}

static void replace(struct intel_gpu *gpu, u32 offset, u32 value)
{
	save(gpu, offset);
	intel_write(gpu, offset, value);
}

static void apply(struct intel_gpu *gpu, const struct intel_setting *setting)
{
	u32 offset = setting->offset, mask = setting->mask;

	if (setting->masked) {
		save_as(gpu, offset, MASKED(mask, intel_read(gpu, offset) & mask));
		intel_write(gpu, offset, MASKED(mask, setting->value));
	} else {
		intel_write(gpu, offset, (save(gpu, offset) & ~mask) | setting->value);
	}
}

/* Which events make the hardware write a report. */
static void choose_reports(struct intel_gpu *gpu)
{
	const struct intel_oa *oa = gpu->oa;
	u32 on = oa->debug_on | (gpu->claim->sampled_by_cpu ? NO_REPORTS : 0);
	const struct intel_setting debug = { oa->regs->debug, on | oa->debug_off, on, true };

	if (debug.mask)
		apply(gpu, &debug);
	if (oa->regs->timer && !intel_contexts_decide(gpu))
		replace(gpu, oa->regs->timer, timer_value(gpu));
	/* A configuration cannot turn these on, but whoever came before may have. */
	if (gpu->claim->sampled_by_cpu) {
		replace(gpu, OAG_OAREPORTTRIG2, 0);
		replace(gpu, OAG_OAREPORTTRIG6, 0);
	}
}

static void write_lists(struct intel_gpu *gpu, const struct tally_config *config)
{
	const struct gputally_oa_write *write = config->entries, *end = write + config->count;

	for (; write < end; write++) {
		if (write->list == GPUTALLY_OA_FLEX && intel_contexts_decide(gpu))
			continue;
		if (!(intel_find_allowed(gpu->platform, write)->flags & ALLOWED_WRITE_ONLY))
			save(gpu, write->offset);
		intel_write(gpu, write->offset, write->value);
	}
}

/* A reset of the render engine alone can wipe the flex registers and leave the unit running. */
static void choose_flex_witness(struct intel_gpu *gpu, const struct tally_config *config)
{
	const struct gputally_oa_write *writes = config->entries;
	struct intel_saved_reg witness = {};
	u32 i;

	for (i = 0; i < config->count && !witness.value && !gpu->oa->flex_is_steered; i++)
		if (writes[i].list == GPUTALLY_OA_FLEX)
			witness = (struct intel_saved_reg){ writes[i].offset,
							    intel_read(gpu, writes[i].offset) };
	gpu->flex_witness = witness;
}

/* Leaves the unit ready for intel_oa_enable(). A failure has written nothing. */
int intel_oa_program(struct intel_gpu *gpu, const struct tally_config *config)
{
	const struct intel_setting *setting = gpu->platform->preparation;
	const struct intel_oa_regs *regs = gpu->oa->regs;

	gpu->saved = kvmalloc_array(config->count + OWN_WRITES, sizeof(*gpu->saved), GFP_KERNEL);
	if (!gpu->saved)
		return -ENOMEM;

	save(gpu, regs->tail);
	save(gpu, regs->buffer);
	if (regs->buffer_upper)
		save(gpu, regs->buffer_upper);
	save(gpu, regs->head);
	choose_reports(gpu);

	/* A bound driver keeps workarounds in these, and has set them for the lease. */
	for (; gpu->claim->mode == GPUTALLY_MODE_OWNER && setting && setting->offset; setting++)
		apply(gpu, setting);

	write_lists(gpu, config);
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

void intel_oa_set_head(struct intel_gpu *gpu, u32 offset)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;

	intel_write(gpu, regs->head, (gpu->buffer_address + offset) | regs->head_bits);
}

void intel_oa_enable(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;

	if (regs->status != regs->tail)
		intel_write(gpu, regs->status, 0);
	/* Head, buffer, tail: in any other order the hardware does not detect overflow. */
	intel_oa_set_head(gpu, 0);
	if (regs->buffer_upper)
		intel_write(gpu, regs->buffer_upper, 0);
	intel_write(gpu, regs->buffer, buffer_value(gpu));
	intel_write(gpu, regs->tail, gpu->buffer_address | regs->tail_bits);
	intel_write(gpu, regs->control, control_value(gpu));
}

/* On success, the unit has stopped writing, and has emptied its TLB if it has that register. */
int intel_oa_disable(struct intel_gpu *gpu)
{
	const struct intel_oa *oa = gpu->oa;
	int ret;

	intel_write(gpu, oa->regs->control, 0);
	ret = intel_wait(gpu, oa->regs->control, OA_COUNTER_ENABLE, 0);
	if (!oa->tlb_invalidate)
		return ret;
	/* Even if it has not confirmed: what it remembers is about to be freed. */
	intel_write(gpu, oa->tlb_invalidate, OA_TLB_INVALIDATE);
	return intel_wait(gpu, oa->tlb_invalidate, OA_TLB_INVALIDATE, 0) ?: ret;
}

/* For a unit that will not stop: no cause for a report, and then an empty TLB that stays so. */
void intel_oa_silence(struct intel_gpu *gpu)
{
	const struct intel_oa *oa = gpu->oa;

	if (oa->regs->timer)
		intel_write(gpu, oa->regs->timer, 0);
	if (oa->debug_on | oa->debug_off)
		intel_write(gpu, oa->regs->debug, MASKED(NO_REPORTS, NO_REPORTS));
	intel_oa_disable(gpu);
}

/* Nothing tells a module of a GPU reset, so look for its traces. */
enum gputally_end_reason intel_oa_verify(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;
	u32 control = intel_read(gpu, regs->control);
	u32 buffer = intel_read(gpu, regs->buffer);
	u32 timer = regs->timer ? intel_read(gpu, regs->timer) : timer_value(gpu);

	if (control == U32_MAX || buffer == U32_MAX || timer == U32_MAX)
		return GPUTALLY_END_FAULT;
	/* The resume bit is a command, so it need not read back. */
	if (control != control_value(gpu) || buffer != buffer_value(gpu) ||
	    ((timer ^ timer_value(gpu)) & ~OA_COUNTER_RESUME))
		return GPUTALLY_END_RESET;
	if (gpu->flex_witness.value &&
	    intel_read(gpu, gpu->flex_witness.offset) != gpu->flex_witness.value)
		return GPUTALLY_END_RESET;
	return GPUTALLY_END_NONE;
}
