// SPDX-License-Identifier: GPL-2.0
/* The part of owner mode that all vendors share: enabling a PCI device that has no driver. */
#include <linux/pm_runtime.h>

#include "pci_owner.h"

/*
 * Reserves the register BAR @bar, and powers the device. @owner must start as zeros. Call
 * tally_pci_give_back() afterwards, even after a failure.
 */
int tally_pci_take(struct tally_pci_owner *owner, struct pci_dev *pdev, int bar,
		   struct gputally_call *call)
{
	u16 command;

	if (pci_request_region(pdev, bar, KBUILD_MODNAME)) {
		/*
		 * pci_request_region() also returns -EBUSY when it runs out of memory. In
		 * that case the BAR has no child resource, as nobody has reserved it.
		 */
		if (!READ_ONCE(pdev->resource[bar].child))
			return -ENOMEM;
		return tally_refuse(call, GPUTALLY_REFUSED_UNIT_BUSY, 0);
	}
	owner->bar = bar;
	owner->reserved = true;

	if (pm_runtime_resume_and_get(&pdev->dev) < 0)
		return -EIO;
	owner->resumed = true;

	pci_read_config_word(pdev, PCI_COMMAND, &command);
	owner->was_master = command & PCI_COMMAND_MASTER;
	if (pci_enable_device_mem(pdev))
		return -EIO;
	owner->enabled = true;

	/*
	 * i915 leaves the device enabled when it unbinds. Enabling it a second time then
	 * only counts, and does not power it up, so do that explicitly.
	 */
	return pci_set_power_state(pdev, PCI_D0) ? -EIO : 0;
}

void tally_pci_give_back(struct tally_pci_owner *owner, struct pci_dev *pdev)
{
	if (owner->enabled)
		pci_disable_device(pdev);
	if (owner->was_master)
		pci_set_master(pdev);
	if (owner->resumed)
		pm_runtime_put(&pdev->dev);
	if (owner->reserved)
		pci_release_region(pdev, owner->bar);
}
