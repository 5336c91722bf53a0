// SPDX-License-Identifier: MIT
/* An Intel GPU as a PCI function: registers and the GGTT in BAR0, the aperture in BAR2. */
#include <linux/pci_regs.h>
#include <string.h>

#include "model.h"

#define APERTURE_BAR	2
#define APERTURE_SIZE	(64U << 20)	/* small, so that twelve GPUs fit below 4 GiB */
#define GRAPHICS_CONTROL 0x50

static void init(struct device *device, uint16_t device_id)
{
	struct gpu *gpu = (struct gpu *)device;

	gpu->variant = variant_find(device_id);
	gpu->layout = layout_find(generation(gpu));
	device->bar_size[0] = gt_bar_size(gpu);
	device->bar_size[APERTURE_BAR] = APERTURE_SIZE;
	device->config[PCI_REVISION_ID] = gpu->variant->revision ?: 1;
	memcpy(device->config + GRAPHICS_CONTROL, &gpu->variant->graphics_control,
	       sizeof(uint16_t));
	gt_init(gpu);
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

const struct vendor intel = { 0x8086, sizeof(struct gpu), init, access_bar, intel_command };
