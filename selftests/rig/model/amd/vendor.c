// SPDX-License-Identifier: MIT
/* An AMD GPU as a PCI function, and when the CPU may touch it. */
#include "model.h"

#define VRAM_BAR	0
#define DOORBELL_BAR	2
#define REGISTER_BAR	5

static void init(struct device *device, uint16_t device_id)
{
	struct gpu *gpu = (struct gpu *)device;

	gpu->chip = chip_find(device_id);
	gpu->stable_pstate = true;
	gpu->cpu_start = true;
	device->bar_size[VRAM_BAR] = 16 << 20;
	device->bar_size[DOORBELL_BAR] = 2 << 20;
	device->bar_size[REGISTER_BAR] = (is_gfx(gpu, GFX8) ? 256 : 512) << 10;
	topology_init(gpu);
	registers_reset(gpu);
}

static bool is_counter_space(uint32_t dword)
{
	return dword >= 0xd000 && dword < 0xe000;
}

static uint64_t access_bar(struct device *device, unsigned int bar, uint32_t offset,
			   unsigned int size, const uint64_t *value)
{
	struct gpu *gpu = (struct gpu *)device;
	uint32_t dword = offset / 4;

	perfmon_follow_host(gpu);
	if (!gpu->chip->generation)
		violation(gpu, "access to an unknown chip");
	else if (bar != REGISTER_BAR)
		violation(gpu, "access to BAR %u", bar);
	else if (gpu->gfxoff)
		violation(gpu, "access to %#x during GFXOFF", dword);
	else if (size != 4 || offset % 4)
		violation(gpu, "access of %u bytes at byte %#x", size, offset);
	else if (REG(gpu, FUNCTION_ID) & 1 && is_counter_space(dword))
		violation(gpu, "access to %#x in a virtual function", dword);
	else if (value)
		registers_write(gpu, CPU, dword, *value);
	else
		return registers_read(gpu, CPU, dword);
	return UINT64_MAX;
}

const struct vendor amd = { 0x1002, sizeof(struct gpu), init, access_bar, amd_command };
