// SPDX-License-Identifier: GPL-2.0
/* The shared table of AMD's chips, in the form in which the core matches PCI devices. */
#include "amd.h"
#include "amd_generation_table.h"

enum {
#define CHIP(die, ...)	CHIP_##die
#include "amd_chip_table.h"
#undef CHIP
};

static const struct amd_match matches[] = {
#define CHIP(die, name, generation, ...) \
	[CHIP_##die] = { { name, (generation).family }, { name, &(generation), __VA_ARGS__ } }
#include "amd_chip_table.h"
#undef CHIP
};

const struct pci_device_id amd_pci_ids[] = {
#define ID(device, die)	{ PCI_VDEVICE(ATI, device), (kernel_ulong_t)&matches[CHIP_##die].base }
#include "amd_chip_table.h"
	{}
};
