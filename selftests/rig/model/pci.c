// SPDX-License-Identifier: MIT
/* Configuration space: the vendor's BARs, MSI and power management. */
#include <linux/pci_regs.h>
#include <string.h>

#include "device.h"

#define MSI		0xac
#define PM		0xd0

static const struct {
	uint8_t offset;
	uint32_t value, writable;
} layout[] = {
	{ PCI_COMMAND, PCI_STATUS_CAP_LIST << 16, 0x0407 },
	{ PCI_CLASS_REVISION, 0x03800000 },
	{ PCI_CAPABILITY_LIST, MSI },
	{ MSI, PM << 8 | PCI_CAP_ID_MSI, PCI_MSI_FLAGS_ENABLE << 16 },
	{ MSI + PCI_MSI_ADDRESS_LO, 0, ~3U },
	{ MSI + PCI_MSI_DATA_32, 0, 0xffff },
	{ PM, 2 << 16 | PCI_CAP_ID_PM },
	{ PM + PCI_PM_CTRL, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK },
};

static uint32_t config(const struct device *device, uint32_t offset)
{
	uint32_t value;

	memcpy(&value, device->config + offset, sizeof(value));
	return value;
}

void pci_init(struct device *device, uint16_t device_id)
{
	uint32_t id = (uint32_t)device_id << 16 | device->vendor->id;

	memcpy(device->config, &id, sizeof(id));
	for (size_t i = 0; i < ARRAY_SIZE(layout); i++)
		memcpy(device->config + layout[i].offset, &layout[i].value, sizeof(uint32_t));
}

uint32_t pci_config_read(struct device *device, uint32_t offset, int size)
{
	uint32_t value = 0;

	if (offset + size <= sizeof(device->config))
		memcpy(&value, device->config + offset, size);
	return value;
}

static uint32_t writable_bits(const struct device *device, uint32_t offset)
{
	if (offset >= PCI_BASE_ADDRESS_0 && offset <= PCI_BASE_ADDRESS_5)
		return -device->bar_size[(offset - PCI_BASE_ADDRESS_0) / 4];
	for (size_t i = 0; i < ARRAY_SIZE(layout); i++)
		if (layout[i].offset == offset)
			return layout[i].writable;
	return 0;
}

void pci_config_write(struct device *device, uint32_t offset, uint32_t value, int size)
{
	for (; size; size--, offset++, value >>= 8) {
		uint8_t mask = writable_bits(device, offset & ~3U) >> offset % 4 * 8;

		if (mask)
			device->config[offset] = (device->config[offset] & ~mask) | (value & mask);
	}
}

bool pci_is_master(const struct device *device)
{
	return config(device, PCI_COMMAND) & PCI_COMMAND_MASTER;
}

unsigned int pci_power_state(const struct device *device)
{
	return config(device, PM + PCI_PM_CTRL) & PCI_PM_CTRL_STATE_MASK;
}

void pci_interrupt(struct device *device)
{
	if (config(device, MSI) >> 16 & PCI_MSI_FLAGS_ENABLE)
		proxy_send_msi(device, config(device, MSI + PCI_MSI_ADDRESS_LO),
			       config(device, MSI + PCI_MSI_DATA_32));
}

/* A read if @value is NULL. */
uint64_t pci_bar_access(struct device *device, uint64_t address, unsigned int size,
			const uint64_t *value)
{
	device->accesses++;
	for (unsigned int bar = 0; bar < BARS; bar++) {
		uint64_t offset = address - config(device, PCI_BASE_ADDRESS_0 + 4 * bar);

		if (offset >= device->bar_size[bar])
			continue;
		/* i915 writes to DG2's memory in D3. Only registers are gputally's concern. */
		if (pci_power_state(device) && bar == device->vendor->register_bar)
			device_violation(device, "access to %#lx in D%u", offset,
					 pci_power_state(device));
		else if (!device->dead)
			return device->vendor->access(device, bar, offset, size, value);
	}
	return UINT64_MAX;
}
