// SPDX-License-Identifier: GPL-2.0
/* Access to the registers, through a mapping of BAR0 beside the DRM driver's; and forcewake. */
#include <linux/iopoll.h>

#include "intel.h"

#define REGISTERS_SIZE	SZ_4M	/* includes the media GT's registers */
#define WAIT_STEP_US	20
#define WAIT_LIMIT_US	(50 * USEC_PER_MSEC)
#define FIFO_LIMIT_US	(10 * USEC_PER_MSEC)
#define PADDING_WRITES	4

#define for_each_domain(domain, power)							\
	for (domain = (power)->domains;							\
	     domain < (power)->domains + ARRAY_SIZE((power)->domains) && domain->request; domain++)

int intel_map_registers(struct intel_gpu *gpu)
{
	u32 size = min_t(u32, gpu->platform->ggtt->offset, REGISTERS_SIZE);
	struct pci_dev *pdev = gpu->claim->pdev;

	if (pci_resource_len(pdev, 0) < size)
		return -EIO;
	gpu->regs = pci_iomap_range(pdev, 0, 0, size);
	return gpu->regs ? 0 : -ENOMEM;
}

u32 intel_read(const struct intel_gpu *gpu, u32 offset)
{
	unsigned int i;

	for (i = 0; gpu->platform->pads_reads && i < PADDING_WRITES; i++)
		writel(0, gpu->regs + DUMMY_REG_OFFSET);
	return readl(gpu->regs + offset);
}

/*
 * For writes that recur all through a capture, or by the hundred, and would flood the debug
 * log.
 *
 * On Haswell, each write first waits for room in the write FIFO. Once such a wait has timed
 * out, later writes do not wait, because a configuration has thousands of them.
 */
void intel_write_unlogged(struct intel_gpu *gpu, u32 offset, u32 value)
{
	u32 fifo;

	if (gpu->platform->power->has_write_fifo &&
	    readl_poll_timeout(gpu->regs + GTFIFOCTL, fifo, gpu->stuck_at ||
			       (fifo & GT_FIFO_FREE_ENTRIES_MASK) > GT_FIFO_NUM_RESERVED_ENTRIES,
			       WAIT_STEP_US, FIFO_LIMIT_US))
		gpu->stuck_at = GTFIFOCTL;
	if (intel_is_replicated(gpu, offset))
		intel_write_replicated(gpu, offset, value);
	else
		writel(value, gpu->regs + offset);
}

/* The message comes first, so that the last line of the log names a write that hangs the GPU. */
void intel_write(struct intel_gpu *gpu, u32 offset, u32 value)
{
	tally_dbg(gpu->claim->pdev, "write %#x = %#x\n", offset, value);
	intel_write_unlogged(gpu, offset, value);
}

/* Waits for the bits @mask of a register to read as @value. Fails with -EIO. */
int intel_wait(const struct intel_gpu *gpu, u32 offset, u32 mask, u32 value)
{
	u32 seen;
	int ret = read_poll_timeout(intel_read, seen, seen == U32_MAX || (seen & mask) == value,
				    WAIT_STEP_US, WAIT_LIMIT_US, false, gpu, offset);

	if (!ret && seen != U32_MAX)
		return 0;
	tally_dbg(gpu->claim->pdev, "register %#x reads %#x, but bits %#x should be %#x\n", offset,
		  seen, mask, value);
	return -EIO;
}

/* Returns 0, or the offset of the register that did not show the GT awake. */
static u32 wake_domains(struct intel_gpu *gpu)
{
	const struct intel_power *power = gpu->platform->power;
	u32 bit = power->is_the_leases ? FORCEWAKE_KERNEL : FORCEWAKE_USER;
	const struct intel_domain *domain;

	for_each_domain(domain, power) {
		if (!power->is_the_leases)
			intel_write(gpu, domain->request, MASKED(bit, bit));
		if (intel_wait(gpu, domain->ack, bit, bit))
			return domain->ack;
	}
	if (power->has_thread_status &&
	    intel_wait(gpu, GEN6_GT_THREAD_STATUS_REG, GEN6_GT_THREAD_STATUS_CORE_MASK, 0))
		return GEN6_GT_THREAD_STATUS_REG;
	return 0;
}

/*
 * Keeps the GT awake, with a request bit that the DRM drivers do not use. Requests are not
 * counted: a second call only renews the request, and one put ends it. After a failure, no
 * domain is held.
 */
int intel_forcewake_get(struct intel_gpu *gpu, struct gputally_call *call)
{
	u32 silent = wake_domains(gpu);

	if (!silent)
		return 0;
	intel_forcewake_put(gpu);
	return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, silent);
}

void intel_forcewake_put(struct intel_gpu *gpu)
{
	const struct intel_domain *domain;

	if (gpu->platform->power->is_the_leases)
		return;
	for_each_domain(domain, gpu->platform->power) {
		intel_write(gpu, domain->request, MASKED(FORCEWAKE_USER, 0));
		/* Wait, or the next request could mistake this one's acknowledgment for its own. */
		intel_wait(gpu, domain->ack, FORCEWAKE_USER, 0);
	}
}

/* Safe without forcewake: the acknowledge registers can be read while the domains sleep. */
bool intel_driver_holds_forcewake(const struct intel_gpu *gpu)
{
	const struct intel_domain *domain;

	for_each_domain(domain, gpu->platform->power)
		if (!(intel_read(gpu, domain->ack) & FORCEWAKE_KERNEL))
			return false;
	return true;
}
