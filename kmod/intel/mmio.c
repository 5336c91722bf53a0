// SPDX-License-Identifier: GPL-2.0
/* Reaching the registers: a second mapping of BAR0, and forcewake. */
#include <linux/iopoll.h>

#include "intel.h"

#define REGISTERS_SIZE	SZ_4M	/* with the media GT's */
#define WAIT_STEP_US	20
#define WAIT_LIMIT_US	(50 * USEC_PER_MSEC)
#define FIFO_LIMIT_US	(10 * USEC_PER_MSEC)
#define PADDING_WRITES	4

#define for_each_domain(domain, power)							\
	for (domain = (power)->domains;							\
	     domain < (power)->domains + ARRAY_SIZE((power)->domains) && domain->request; domain++)

int intel_map_registers(struct intel_gpu *gpu)
{
	const struct intel_ggtt *ggtt = gpu->platform->ggtt;
	u32 size = ggtt ? min_t(u32, ggtt->offset, REGISTERS_SIZE) : REGISTERS_SIZE;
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

/* Waits in vain only once, because a configuration has thousands of writes. */
void intel_write(struct intel_gpu *gpu, u32 offset, u32 value)
{
	u32 fifo;

	if (gpu->platform->power->has_write_fifo &&
	    readl_poll_timeout(gpu->regs + GTFIFOCTL, fifo, gpu->fifo_stuck ||
			       (fifo & GT_FIFO_FREE_ENTRIES_MASK) > GT_FIFO_NUM_RESERVED_ENTRIES,
			       WAIT_STEP_US, FIFO_LIMIT_US))
		gpu->fifo_stuck = true;
	writel(value, gpu->regs + offset);
}

int intel_wait(const struct intel_gpu *gpu, u32 offset, u32 mask, u32 value)
{
	u32 seen;
	int ret = read_poll_timeout(intel_read, seen, seen == U32_MAX || (seen & mask) == value,
				    WAIT_STEP_US, WAIT_LIMIT_US, false, gpu, offset);

	return ret || seen == U32_MAX ? -EIO : 0;
}

/* Returns the register that did not answer, or 0. */
static u32 wake_domains(struct intel_gpu *gpu)
{
	const struct intel_power *power = gpu->platform->power;
	const struct intel_domain *domain;

	for_each_domain(domain, power) {
		intel_write(gpu, domain->request, MASKED(FORCEWAKE_USER, FORCEWAKE_USER));
		if (intel_wait(gpu, domain->ack, FORCEWAKE_USER, FORCEWAKE_USER))
			return domain->ack;
	}
	if (power->has_thread_status &&
	    intel_wait(gpu, GEN6_GT_THREAD_STATUS_REG, GEN6_GT_THREAD_STATUS_CORE_MASK, 0))
		return GEN6_GT_THREAD_STATUS_REG;
	return 0;
}

/* Not counted: a second get renews the request. A failure leaves no domain held. */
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

	for_each_domain(domain, gpu->platform->power) {
		intel_write(gpu, domain->request, MASKED(FORCEWAKE_USER, 0));
		/* Or the next get could take this acknowledgment for its own. */
		intel_wait(gpu, domain->ack, FORCEWAKE_USER, 0);
	}
}

/* The acknowledge registers can be read while the domains sleep. */
bool intel_driver_holds_forcewake(const struct intel_gpu *gpu)
{
	const struct intel_domain *domain;

	for_each_domain(domain, gpu->platform->power)
		if (!(intel_read(gpu, domain->ack) & FORCEWAKE_KERNEL))
			return false;
	return true;
}
