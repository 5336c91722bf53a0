/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_PCI_OWNER_H
#define GPUTALLY_PCI_OWNER_H

#include "backend.h"

/**
 * struct tally_pci_owner - how far tally_pci_take() got, so that exactly that can be undone
 * @bar: the number of the BAR that holds the registers
 * @reserved: that BAR has been reserved
 * @resumed: a runtime PM reference is held
 * @enabled: the PCI device has been enabled
 * @was_master: bus mastering was on before, and will be turned on again. A backend clears
 *	this to leave bus mastering off
 */
struct tally_pci_owner {
	int bar;
	bool reserved;
	bool resumed;
	bool enabled;
	bool was_master;
};

int tally_pci_take(struct tally_pci_owner *owner, struct pci_dev *pdev, int bar,
		   struct gputally_call *call);
void tally_pci_give_back(struct tally_pci_owner *owner, struct pci_dev *pdev);

#endif
