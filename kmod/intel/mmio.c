// SPDX-License-Identifier: GPL-2.0
/* Reaching the registers: a second mapping of BAR0, and forcewake. */
#include <linux/iopoll.h>

#include "intel.h"

#define REGISTERS_SIZE	SZ_2M
#define WAIT_STEP_US	20
#define WAIT_LIMIT_US	(50 * USEC_PER_MSEC)

int intel_map_registers(struct intel_gpu *gpu)
{
	struct pci_dev *pdev = gpu->claim->pdev;

	if (pci_resource_len(pdev, 0) < 2 * GGTT_OFFSET)
		return -EIO;
	gpu->regs = pci_iomap_range(pdev, 0, 0, REGISTERS_SIZE);
	return gpu->regs ? 0 : -ENOMEM;
}

/* The entries of the OA buffer, and no others. Undo with iounmap(). */
u64 __iomem *intel_map_ggtt_entries(struct intel_gpu *gpu)
{
	return pci_iomap_range(gpu->claim->pdev, 0,
			       GGTT_OFFSET + gpu->buffer_address / SZ_4K * sizeof(u64),
			       OA_BUFFER_PAGES * sizeof(u64));
}

int intel_wait(const struct intel_gpu *gpu, u32 offset, u32 mask, u32 value)
{
	u32 seen;
	int ret = readl_poll_timeout(gpu->regs + offset, seen,
				     seen == U32_MAX || (seen & mask) == value,
				     WAIT_STEP_US, WAIT_LIMIT_US);

	return ret || seen == U32_MAX ? -EIO : 0;
}

/* Not counted: a second get renews the request. A failure leaves no domain held. */
int intel_forcewake_get(const struct intel_gpu *gpu, struct gputally_call *call)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(gpu->gen->domains); i++) {
		const struct intel_domain *domain = &gpu->gen->domains[i];

		intel_write(gpu, domain->request, MASKED(FORCEWAKE_USER, FORCEWAKE_USER));
		if (intel_wait(gpu, domain->ack, FORCEWAKE_USER, FORCEWAKE_USER)) {
			intel_forcewake_put(gpu);
			return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, domain->ack);
		}
	}
	return 0;
}

void intel_forcewake_put(const struct intel_gpu *gpu)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(gpu->gen->domains); i++) {
		const struct intel_domain *domain = &gpu->gen->domains[i];

		intel_write(gpu, domain->request, MASKED(FORCEWAKE_USER, 0));
		/* Or the next get could take this acknowledgment for its own. */
		intel_wait(gpu, domain->ack, FORCEWAKE_USER, 0);
	}
}

/* The acknowledge registers can be read while the domains sleep. */
bool intel_driver_holds_forcewake(const struct intel_gpu *gpu)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(gpu->gen->domains); i++)
		if (!(intel_read(gpu, gpu->gen->domains[i].ack) & FORCEWAKE_KERNEL))
			return false;
	return true;
}
