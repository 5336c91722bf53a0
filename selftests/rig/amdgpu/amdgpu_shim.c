// SPDX-License-Identifier: GPL-2.0
/*
 * Prepares each modelled GPU for the unmodified amdgpu, just before that binds it.
 *
 * The model must tell amdgpu's register accesses from gputally's, and sees only their addresses.
 * So its register BAR shows the registers twice, and for the length of amdgpu's probe, in which
 * the driver maps them, the BAR's resource names only the upper half.
 *
 * amdgpu has one ip_block_mask for all GPUs, but a bit of it means another block on each chip.
 * So that one guest can have different chips, the mask is set anew for each.
 */
#include <linux/module.h>
#include <linux/moduleparam.h>
#include <linux/pci.h>

#define REGISTER_BAR	5
#define MAX_GPUS	16

static ushort ids[MAX_GPUS];
module_param_array(ids, ushort, NULL, 0444);
MODULE_PARM_DESC(ids, "PCI device ids of the modelled GPUs");

static uint block_masks[MAX_GPUS];
module_param_array(block_masks, uint, NULL, 0444);
MODULE_PARM_DESC(block_masks, "amdgpu's ip_block_mask for each of the ids");

/* Whether each slot's resource is cut down to its upper half. The device's lock guards it. */
static bool halved[PCI_SLOT(U8_MAX) + 1];

static void set_block_mask(const struct module *amdgpu, uint mask)
{
	for (unsigned int i = 0; i < amdgpu->num_kp; i++)
		if (!strcmp(amdgpu->kp[i].name, "ip_block_mask"))
			*(uint *)amdgpu->kp[i].arg = mask;
}

static int before_probe(struct notifier_block *block, unsigned long event, void *device)
{
	struct pci_dev *pdev = to_pci_dev(device);
	struct resource *registers = &pdev->resource[REGISTER_BAR];

	if (event != BUS_NOTIFY_BIND_DRIVER || strcmp(pdev->dev.driver->name, "amdgpu"))
		return NOTIFY_DONE;
	for (unsigned int i = 0; i < MAX_GPUS; i++) {
		if (ids[i] != pdev->device)
			continue;
		set_block_mask(pdev->dev.driver->owner, block_masks[i]);
		registers->start += resource_size(registers) / 2;
		halved[PCI_SLOT(pdev->devfn)] = true;
		break;
	}
	return NOTIFY_OK;
}

static int after_probe(struct notifier_block *block, unsigned long event, void *device)
{
	struct pci_dev *pdev = to_pci_dev(device);
	struct resource *registers = &pdev->resource[REGISTER_BAR];

	if ((event != BUS_NOTIFY_BOUND_DRIVER && event != BUS_NOTIFY_DRIVER_NOT_BOUND) ||
	    !halved[PCI_SLOT(pdev->devfn)])
		return NOTIFY_DONE;
	registers->start -= resource_size(registers);
	halved[PCI_SLOT(pdev->devfn)] = false;
	return NOTIFY_OK;
}

/* The last before the probe and the first after it, so that gputally's notifier sees the whole. */
static struct notifier_block before = { .notifier_call = before_probe, .priority = INT_MIN };
static struct notifier_block after = { .notifier_call = after_probe, .priority = INT_MAX };

/* There is no way to unload it, as amdgpu could bind again at any time. */
static int __init shim_init(void)
{
	int ret = bus_register_notifier(&pci_bus_type, &after);

	if (ret)
		return ret;
	ret = bus_register_notifier(&pci_bus_type, &before);
	if (ret)
		bus_unregister_notifier(&pci_bus_type, &after);
	return ret;
}
module_init(shim_init);

MODULE_DESCRIPTION("Lets gputally's device model tell amdgpu's accesses from the others");
MODULE_LICENSE("GPL");
