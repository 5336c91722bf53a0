/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_PCI_OWNER_H
#define GPUTALLY_PCI_OWNER_H

#include "backend.h"

/**
 * struct tally_pci_owner - what has been taken, so that any part of it can be given back
 * @bar: the registers'
 * @reserved: that BAR
 * @resumed: a runtime PM reference
 * @enabled: the PCI device
 * @was_master: bus mastering was on before; clear it to leave that off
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
