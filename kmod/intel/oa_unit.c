// SPDX-License-Identifier: GPL-2.0
/*
 * Programming the OA unit and NOA, and putting their registers back afterwards. The callers
 * of all these functions hold forcewake.
 */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/slab.h>

#include "intel.h"

/* At most this many registers are saved in addition to those that a configuration writes. */
#define OWN_WRITES	16

/*
 * NOA's signals are not valid until some time after the mux is written. i915 waited this
 * long when it wrote the mux from the CPU, as we do. It now uses GPU commands, and waits
 * 0.5 ms.
 */
#define NOA_SETTLE_US	15000

/* Turns off the reports at context switches, and those as the GT goes to sleep. */
#define NO_REPORTS	(OA_DISABLE_CTX_SWITCH_REPORTS | OA_DISABLE_GO_1_0_REPORTS)

u32 intel_timer_value(u32 exponent)
{
	return FIELD_PREP(OA_TIMER_PERIOD, exponent) | OA_TIMER_ENABLE | OA_COUNTER_RESUME;
}

/* Without the resume bit the counters stand still, also if there is no timer. */
static u32 timer_value(const struct intel_gpu *gpu)
{
	return gpu->claim->sampled_by_cpu ? OA_COUNTER_RESUME : intel_timer_value(gpu->exponent);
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

	/* The mux cannot be read, and so cannot be restored. NOA is left switched off instead. */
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

/* Chooses which events make the unit write a report: none, if the CPU reads the counters. */
static void choose_reports(struct intel_gpu *gpu)
{
	const struct intel_oa *oa = gpu->oa;
	u32 on = oa->debug_on | (gpu->claim->sampled_by_cpu ? NO_REPORTS : 0) |
		 (gpu->takes_triggers ? 0 : oa->no_triggers);
	u32 off = oa->debug_off | oa->no_triggers;
	const struct intel_setting debug = { oa->regs->debug, on | off, on, true };

	if (debug.mask)
		apply(gpu, &debug);
	if (oa->regs->timer && !intel_contexts_decide(gpu))
		replace(gpu, oa->regs->timer, timer_value(gpu));
	/*
	 * The allow-lists keep a configuration from enabling the report triggers, but an
	 * earlier user of the unit may have left them enabled.
	 */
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

/* Returns what the register @offset reads as, or 0 if the driver steered meanwhile. */
static u32 read_witness(struct intel_gpu *gpu, u32 offset)
{
	u32 value;

	if (!intel_is_replicated(gpu, offset))
		return intel_read(gpu, offset);
	return intel_read_selected(gpu, offset, &gpu->witness_selector, &value) ? value : 0;
}

/*
 * A reset of the render engine alone can clear the registers in the shader cores while the
 * OA unit runs on, and xe does not restore them. To notice that, pick one that does not read
 * as 0, for intel_oa_verify() to watch.
 */
static void choose_witness(struct intel_gpu *gpu, const struct tally_config *config)
{
	const struct gputally_oa_write *write = config->entries, *end = write + config->count;

	gpu->witness.value = 0;
	for (; write < end && !gpu->witness.value; write++) {
		if (intel_find_allowed(gpu->platform, write)->flags & ALLOWED_IN_CORES) {
			gpu->witness.offset = write->offset;
			gpu->witness.value = read_witness(gpu, write->offset);
		}
	}
}

/* Writes @config, and leaves the unit ready for intel_oa_enable(). A failure writes nothing. */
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
	gpu->saved_for_reports = gpu->saved_count;

	/*
	 * Only in owner mode: a bound driver has made these settings for the lease, and
	 * keeps workarounds of its own in the same registers.
	 */
	for (; gpu->claim->mode == GPUTALLY_MODE_OWNER && setting && setting->offset; setting++)
		apply(gpu, setting);

	write_lists(gpu, config);
	usleep_range(NOA_SETTLE_US, NOA_SETTLE_US + USEC_PER_MSEC);
	choose_witness(gpu, config);
	return 0;
}

/*
 * Puts back the registers that intel_oa_program() saved. It goes backwards, so that a
 * register that was written twice ends up with the value from before the first write.
 *
 * Unless @unit_is_off, the registers that decide when and where reports are written stay as
 * they are. Their old values could make a running unit write to a buffer that no longer
 * exists.
 */
void intel_oa_restore(struct intel_gpu *gpu, bool unit_is_off)
{
	u32 skipped = unit_is_off ? 0 : gpu->saved_for_reports;

	while (gpu->saved_count > skipped) {
		const struct intel_saved_reg *reg = &gpu->saved[--gpu->saved_count];

		intel_write(gpu, reg->offset, reg->value);
	}
	gpu->saved_count = 0;
	kvfree(gpu->saved);
	gpu->saved = NULL;
}

void intel_oa_set_head(struct intel_gpu *gpu, u32 offset)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;

	intel_write_unlogged(gpu, regs->head, (gpu->buffer_address + offset) | regs->head_bits);
}

static void write_control(struct intel_gpu *gpu, u32 value)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;

	if (regs->control_kept)
		value |= intel_read(gpu, regs->control) & regs->control_kept;
	intel_write(gpu, regs->control, value);
}

void intel_oa_enable(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;

	if (regs->status != regs->tail)
		intel_write(gpu, regs->status, 0);
	/* Write head, buffer and tail in this order, or the hardware does not detect overflow. */
	intel_write(gpu, regs->head, gpu->buffer_address | regs->head_bits);
	if (regs->buffer_upper)
		intel_write(gpu, regs->buffer_upper, 0);
	intel_write(gpu, regs->buffer, buffer_value(gpu));
	intel_write(gpu, regs->tail, gpu->buffer_address | regs->tail_bits);
	write_control(gpu, control_value(gpu));
}

/*
 * Stops the unit and, where there is a register for that, empties its TLB. Fails with -EIO
 * if the hardware does not confirm either step.
 */
int intel_oa_disable(struct intel_gpu *gpu)
{
	const struct intel_oa *oa = gpu->oa;
	int ret;

	write_control(gpu, 0);
	ret = intel_wait(gpu, oa->regs->control, OA_COUNTER_ENABLE, 0);
	if (!oa->tlb_invalidate)
		return ret;
	/* Do this even if the unit did not confirm the stop: its buffer is about to be freed. */
	intel_write(gpu, oa->tlb_invalidate, OA_TLB_INVALIDATE);
	return intel_wait(gpu, oa->tlb_invalidate, OA_TLB_INVALIDATE, 0) ?: ret;
}

/*
 * For a unit that will not stop: turns off everything that causes a report, and then
 * empties the TLB once more. With no report to write, the unit does not fill its TLB again.
 */
void intel_oa_silence(struct intel_gpu *gpu)
{
	const struct intel_oa *oa = gpu->oa;
	u32 silent = NO_REPORTS | oa->no_triggers;

	if (oa->regs->timer)
		intel_write(gpu, oa->regs->timer, 0);
	if (oa->debug_on | oa->debug_off)
		intel_write(gpu, oa->regs->debug, MASKED(silent, silent));
	intel_oa_disable(gpu);
}

/* Checks that @value, from the register @offset, is @expected apart from the bits @ignored. */
static enum gputally_end_reason compare(const struct intel_gpu *gpu, u32 offset, u32 value,
					u32 expected, u32 ignored)
{
	if (!((value ^ expected) & ~ignored))
		return GPUTALLY_END_NONE;
	tally_dbg(gpu->claim->pdev, "register %#x reads %#x, but was left at %#x\n", offset, value,
		  expected);
	return value == U32_MAX ? GPUTALLY_END_FAULT : GPUTALLY_END_RESET;
}

static enum gputally_end_reason verify_register(struct intel_gpu *gpu, u32 offset, u32 expected,
						u32 ignored)
{
	return compare(gpu, offset, intel_read(gpu, offset), expected, ignored);
}

/* A replicated witness also reads as 0 if the driver has since selected a unit that is absent. */
static enum gputally_end_reason verify_witness(struct intel_gpu *gpu)
{
	const struct intel_saved_reg *witness = &gpu->witness;
	u32 value;

	if (!intel_is_replicated(gpu, witness->offset))
		return verify_register(gpu, witness->offset, witness->value, 0);
	if (intel_read(gpu, witness->offset) == witness->value ||
	    !intel_read_copy(gpu, witness->offset, gpu->witness_selector, &value))
		return GPUTALLY_END_NONE;
	return compare(gpu, witness->offset, value, witness->value, 0);
}

/*
 * Checks that the unit is still as we programmed it, and otherwise returns the reason to
 * end the capture. The DRM drivers tell nobody of a GPU reset, so this is the only way to
 * notice one.
 */
enum gputally_end_reason intel_oa_verify(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;
	enum gputally_end_reason reason;

	reason = verify_register(gpu, regs->control, control_value(gpu), regs->control_kept) ?:
		 verify_register(gpu, regs->buffer, buffer_value(gpu), 0);
	/* The timer's resume bit is a command, so it need not read back as written. */
	if (!reason && regs->timer)
		reason = verify_register(gpu, regs->timer, timer_value(gpu), OA_COUNTER_RESUME);
	if (!reason && gpu->witness.value)
		reason = verify_witness(gpu);
	return reason;
}
