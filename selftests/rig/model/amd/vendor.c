// SPDX-License-Identifier: MIT
/*
 * An AMD GPU as a PCI function, and when the CPU may touch it.
 *
 * The register BAR has twice a real one's size, and shows the registers in both halves. The shim
 * (../../amdgpu) gives amdgpu the upper half, where anything goes. Everybody else finds the
 * lower half, which allows only what a profiler may do.
 */
#include <err.h>
#include <stdlib.h>

#include "soc.h"

#define VRAM_BAR	0
#define DOORBELL_BAR	2
#define REGISTER_BAR	5

static void init_die(struct gpu *gpu, struct gpu *package, unsigned int die)
{
	gpu->package = package;
	gpu->chip = package->chip;
	gpu->die = die;
	gpu->stable_pstate = true;
	gpu->cpu_start = true;
	gpu->window_lasts = true;
	gpu->l2_needs_window = true;
	gpu->present_window = BOTH_WINDOWS;
	topology_init(gpu);
	registers_init(gpu);
	soc_init(gpu);
}

static void init(struct device *device, uint16_t device_id)
{
	struct gpu *gpu = (struct gpu *)device, *last = gpu;
	unsigned int register_kib;

	gpu->chip = chip_find(device_id);
	register_kib = is_gfx(gpu, GFX8) ? 256 : is_gfx(gpu, GFX9_4) ? 4096 : 512;
	device->bar_size[VRAM_BAR] = VRAM_SIZE;
	device->bar_size[DOORBELL_BAR] = 2 << 20;
	device->bar_size[REGISTER_BAR] = 2 * register_kib << 10;
	init_die(gpu, gpu, 0);

	for (unsigned int die = 1; die < gpu->chip->dies; die++) {
		if (gpu->chip->dies_off & BIT(die))
			continue;
		last->next_die = calloc(1, sizeof(*last));
		last = last->next_die;
		if (!last)
			err(1, "die %u", die);
		init_die(last, gpu, die);
	}
}

static uint64_t access_as_profiler(struct gpu *gpu, uint32_t offset, unsigned int size,
				   const uint64_t *value)
{
	uint32_t dword = offset / 4;

	if (!gpu->chip->id)
		violation(gpu, "access to an unknown chip");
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

static void ring_doorbell(struct gpu *gpu, uint32_t doorbell, uint64_t value)
{
	queues_ring_doorbell(gpu, doorbell, value);
	hws_ring_doorbell(gpu, doorbell, value);
}

static uint64_t access_as_driver(struct gpu *gpu, unsigned int bar, uint32_t offset,
				 unsigned int size, const uint64_t *value)
{
	uint64_t result = 0;

	gpu->driver_accesses++;
	if (bar == VRAM_BAR && value)
		memcpy(gpu->soc->vram + offset, value, size);
	else if (bar == VRAM_BAR)
		memcpy(&result, gpu->soc->vram + offset, size);
	else if (bar == DOORBELL_BAR && value)
		ring_doorbell(gpu, offset / 4, *value);
	else if (bar == REGISTER_BAR && value)
		soc_write(gpu, offset / 4, *value);
	else if (bar == REGISTER_BAR)
		result = soc_read(gpu, offset / 4);
	return result;
}

static uint64_t access_bar(struct device *device, unsigned int bar, uint32_t offset,
			   unsigned int size, const uint64_t *value)
{
	uint32_t half = device->bar_size[REGISTER_BAR] / 2;
	struct gpu *gpu = (struct gpu *)device;

	for_each_die(die, gpu)
		perfmon_follow_host(die);
	if (bar != REGISTER_BAR)
		return access_as_driver(gpu, bar, offset, size, value);
	if (offset >= half)
		return access_as_driver(gpu, bar, offset - half, size, value);
	return access_as_profiler(gpu, offset, size, value);
}

static bool poll_memory(struct device *device)
{
	return hws_poll((struct gpu *)device);
}

const struct vendor amd = {
	0x1002, REGISTER_BAR, sizeof(struct gpu), init, access_bar, amd_command, poll_memory,
};
