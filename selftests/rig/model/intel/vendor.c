// SPDX-License-Identifier: MIT
/* The PCI function: registers and the GGTT in BAR0; its aperture or memory in BAR2. */
#include <err.h>
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define APERTURE_BAR	2
#define GRAPHICS_CONTROL 0x50

static void init(struct device *device, uint16_t device_id)
{
	struct gpu *gpu = (struct gpu *)device;

	gpu->variant = variant_find(device_id);
	gpu->layout = layout_find(generation(gpu));
	device->bar_size[0] = gt_bar_size(gpu);
	device->bar_size[APERTURE_BAR] = BAR2_SIZE;
	device->config[PCI_REVISION_ID] = gpu->variant->revision ?: 1;
	memcpy(device->config + GRAPHICS_CONTROL, &gpu->variant->graphics_control,
	       sizeof(uint16_t));
	if (has_quirk(gpu, IS_DISCRETE)) {
		gpu->memory = calloc(1, BAR2_SIZE);
		if (!gpu->memory)
			err(1, "the GPU's memory");
	}
	gt_init(gpu);
}

/* NULL if the GPU has no memory of its own at @address. */
void *device_memory(struct gpu *gpu, uint64_t address, size_t size)
{
	return gpu->memory && address + size <= BAR2_SIZE ? gpu->memory + address : NULL;
}

static uint64_t access_aperture(struct gpu *gpu, uint32_t address, unsigned int size,
				const uint64_t *value)
{
	void *bytes = device_memory(gpu, address, size);
	uint64_t result = 0;

	if (has_quirk(gpu, USES_APERTURE))
		bytes = ggtt_dma(gpu, address, size);
	if (!bytes)
		violation(gpu, "access to the aperture, which nobody needs on this GPU");
	else if (value)
		memcpy(bytes, value, size);
	else
		memcpy(&result, bytes, size);
	return result;
}

static uint64_t access_bar(struct device *device, unsigned int bar, uint32_t offset,
			   unsigned int size, const uint64_t *value)
{
	struct gpu *gpu = (struct gpu *)device;

	if (bar == APERTURE_BAR)
		return access_aperture(gpu, offset, size, value);
	if (!value)
		return gt_read(gpu, offset, size);
	gt_write(gpu, offset, size, *value);
	return 0;
}

const struct vendor intel = { 0x8086, 0, sizeof(struct gpu), init, access_bar, intel_command };
