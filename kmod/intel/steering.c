// SPDX-License-Identifier: GPL-2.0
/*
 * Replicated registers. From Gen12.5, each Xe core or slice has its own copy of many of the
 * registers that choose events. A "selector" register steers accesses to them: a read returns
 * the selected copy, or 0 if that unit is fused off, and a write goes to every copy unless the
 * selector says otherwise.
 *
 * The DRM driver and the firmware both steer. From Meteor Lake on they take a hardware
 * semaphore for that, and so does the module. DG2 has none.
 */
#include <linux/delay.h>
#include <linux/irqflags.h>

#include "intel.h"

#define SEMAPHORE_STEP_US	20
#define SEMAPHORE_TRIES		2500

/* Of the registers that the module writes. Some of these have one copy on some chips. */
bool intel_is_replicated(const struct intel_gpu *gpu, u32 offset)
{
	return gpu->platform->steering &&
	       ((offset >= 0xdc00 && offset < 0xe900) || (offset >= 0x13000 && offset < 0x13600));
}

/*
 * Returns true with the semaphore held and interrupts off: xe waits only 10 us for the
 * semaphore before it warns and goes on. After one timeout, later calls try just once, because
 * a configuration has hundreds of writes.
 */
static bool take_semaphore(struct intel_gpu *gpu, unsigned long *flags)
{
	u32 semaphore = gpu->platform->steering->semaphore;
	unsigned int tries = gpu->stuck_at ? 1 : SEMAPHORE_TRIES;

	while (semaphore) {
		local_irq_save(*flags);
		if (intel_read(gpu, semaphore) & STEER_SEMAPHORE_FREE)
			return true;
		local_irq_restore(*flags);
		if (!--tries) {
			gpu->stuck_at = semaphore;
			break;
		}
		usleep_range(SEMAPHORE_STEP_US, 2 * SEMAPHORE_STEP_US);
	}
	return false;
}

static void give_semaphore(struct intel_gpu *gpu, unsigned long flags)
{
	writel(STEER_SEMAPHORE_FREE, gpu->regs + gpu->platform->steering->semaphore);
	local_irq_restore(flags);
}

/* Writes every copy. Without the semaphore the write is made too, as it may be a restoring one. */
void intel_write_replicated(struct intel_gpu *gpu, u32 offset, u32 value)
{
	unsigned long flags;
	bool held = take_semaphore(gpu, &flags);

	writel(value, gpu->regs + offset);
	if (held)
		give_semaphore(gpu, flags);
}

/*
 * Reads whichever copy is selected, and sets *@selector to the selector's value. Returns false
 * if someone steered meanwhile.
 */
bool intel_read_selected(const struct intel_gpu *gpu, u32 offset, u32 *selector, u32 *value)
{
	*selector = intel_read(gpu, gpu->platform->steering->selector);
	*value = intel_read(gpu, offset);
	return *selector == intel_read(gpu, gpu->platform->steering->selector);
}

/*
 * Reads the copy that the value @selector selects. Returns false if another copy is selected,
 * and the module cannot safely change that.
 */
bool intel_read_copy(struct intel_gpu *gpu, u32 offset, u32 selector, u32 *value)
{
	u32 selector_offset = gpu->platform->steering->selector, selected;
	unsigned long flags;

	if (intel_read_selected(gpu, offset, &selected, value) && selected == selector)
		return true;
	if (!take_semaphore(gpu, &flags))
		return false;
	selected = intel_read(gpu, selector_offset);
	writel(selector, gpu->regs + selector_offset);
	*value = intel_read(gpu, offset);
	writel(selected, gpu->regs + selector_offset);
	give_semaphore(gpu, flags);
	return true;
}
