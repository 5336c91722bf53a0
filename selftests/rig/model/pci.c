// SPDX-License-Identifier: MIT
/* Configuration space: two BARs, MSI and power management. */
#include <linux/pci_regs.h>
#include <string.h>

#include "intel/model.h"

#define APERTURE_SIZE	(64U << 20)	/* small, so that twelve GPUs fit below 4 GiB */
#define GRAPHICS_CONTROL 0x50
#define MSI		0xac
#define PM		0xd0

static const struct {
	uint8_t offset;
	uint32_t value, writable;
} layout[] = {
	{ PCI_COMMAND, PCI_STATUS_CAP_LIST << 16, 0x0407 },
	{ PCI_CLASS_REVISION, 0x03800000 },
	{ PCI_BASE_ADDRESS_2, 0, -APERTURE_SIZE },
	{ PCI_CAPABILITY_LIST, MSI },
	{ MSI, PM << 8 | PCI_CAP_ID_MSI, PCI_MSI_FLAGS_ENABLE << 16 },
	{ MSI + PCI_MSI_ADDRESS_LO, 0, ~3U },
	{ MSI + PCI_MSI_DATA_32, 0, 0xffff },
	{ PM, 2 << 16 | PCI_CAP_ID_PM },
	{ PM + PCI_PM_CTRL, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK },
};

static uint32_t config(const struct gpu *gpu, uint32_t offset)
{
	uint32_t value;

	memcpy(&value, gpu->config + offset, sizeof(value));
	return value;
}

void pci_init(struct gpu *gpu, uint16_t device_id)
{
	uint32_t id = (uint32_t)device_id << 16 | 0x8086;

	memcpy(gpu->config, &id, sizeof(id));
	for (size_t i = 0; i < ARRAY_SIZE(layout); i++)
		memcpy(gpu->config + layout[i].offset, &layout[i].value, sizeof(uint32_t));
	memcpy(gpu->config + GRAPHICS_CONTROL, &gpu->variant->graphics_control, sizeof(uint16_t));
	gpu->config[PCI_REVISION_ID] = gpu->variant->revision ?: 1;
}

uint32_t pci_config_read(struct gpu *gpu, uint32_t offset, int size)
{
	uint32_t value = 0;

	if (offset + size <= sizeof(gpu->config))
		memcpy(&value, gpu->config + offset, size);
	return value;
}

static uint32_t writable_bits(const struct gpu *gpu, uint32_t offset)
{
	if (offset == PCI_BASE_ADDRESS_0)
		return -gt_bar_size(gpu);
	for (size_t i = 0; i < ARRAY_SIZE(layout); i++)
		if (layout[i].offset == offset)
			return layout[i].writable;
	return 0;
}

void pci_config_write(struct gpu *gpu, uint32_t offset, uint32_t value, int size)
{
	for (; size; size--, offset++, value >>= 8) {
		uint8_t mask = writable_bits(gpu, offset & ~3U) >> offset % 4 * 8;

		if (mask)
			gpu->config[offset] = (gpu->config[offset] & ~mask) | (value & mask);
	}
}

bool pci_is_master(const struct gpu *gpu)
{
	return config(gpu, PCI_COMMAND) & PCI_COMMAND_MASTER;
}

unsigned int pci_power_state(const struct gpu *gpu)
{
	return config(gpu, PM + PCI_PM_CTRL) & PCI_PM_CTRL_STATE_MASK;
}

void pci_interrupt(struct gpu *gpu)
{
	if (config(gpu, MSI) >> 16 & PCI_MSI_FLAGS_ENABLE)
		proxy_send_msi(gpu, config(gpu, MSI + PCI_MSI_ADDRESS_LO),
			       config(gpu, MSI + PCI_MSI_DATA_32));
}

static uint64_t access_aperture(struct gpu *gpu, uint32_t address, unsigned int size,
				const uint64_t *value)
{
	uint64_t result = 0;

	if (!has_quirk(gpu, USES_APERTURE))
		violation(gpu, "access to the aperture, which nobody needs on this GPU");
	else if (value)
		memcpy(ggtt_dma(gpu, address, size), value, size);
	else
		memcpy(&result, ggtt_dma(gpu, address, size), size);
	return result;
}

/* A read if @value is NULL. */
uint64_t pci_bar_access(struct gpu *gpu, uint64_t address, unsigned int size, const uint64_t *value)
{
	uint64_t offset = address - config(gpu, PCI_BASE_ADDRESS_0);

	gpu->accesses++;
	if (pci_power_state(gpu))
		violation(gpu, "access to %#lx in D%u", offset, pci_power_state(gpu));
	else if (offset >= gt_bar_size(gpu))
		return access_aperture(gpu, address - config(gpu, PCI_BASE_ADDRESS_2), size, value);
	else if (!gpu->dead && value)
		gt_write(gpu, offset, size, *value);
	else if (!gpu->dead)
		return gt_read(gpu, offset, size);
	return UINT64_MAX;
}
