// SPDX-License-Identifier: MIT
/* The interrupt handler block: appends an entry to its ring, and sends the MSI. */
#include "soc.h"

#define RB_ENABLE		BIT(0)
#define RB_SIZE(control)	(4U << ((control) >> 1 & 0x1f))		/* in bytes */
#define MC_SPACE(control)	((control) >> 28 & 7)
#define   FIRST_GPU_SPACE	3	/* lower ones stand for bus addresses */

/* IH_RB_CNTL, _BASE, _BASE_HI, _WPTR, _WPTR_ADDR_HI and _WPTR_ADDR_LO */
struct layout {
	uint32_t control, base, base_high, write_pointer, report_high, report_low;
	uint32_t entry_size;
};

static const struct layout gfx8_layout = { 0xe30, 0xe31, 0, 0xe33, 0xe34, 0xe35, 16 };
static const struct layout soc15_layout = { 0x1120, 0x1121, 0x1122, 0x1124, 0x1125, 0x1126, 32 };
static const struct layout ih6_1_layout = { 0x1120, 0x1123, 0x1124, 0x1122, 0x1125, 0x1126, 32 };

static const struct layout *layout_of(const struct gpu *gpu)
{
	const uint8_t *version = gpu->chip->platform->versions[IP_OSSSYS];

	if (is_gfx(gpu, GFX8))
		return &gfx8_layout;
	return (version[0] << 8 | version[1]) >= 0x601 ? &ih6_1_layout : &soc15_layout;
}

static void store(struct gpu *gpu, uint32_t control, uint64_t address, const void *data,
		  size_t size)
{
	void *host;

	if (!is_gfx(gpu, GFX8) && MC_SPACE(control) >= FIRST_GPU_SPACE) {
		gmc_store(gpu, 0, address, data, size);
		return;
	}
	host = proxy_guest_memory(&gpu->device, address, size);
	if (host)
		memcpy(host, data, size);
	else
		violation(gpu, "the interrupt ring at %#lx is not in memory", address);
}

/* Dies come in pairs, each of which lies on an I/O die. Every fourth node is one of those. */
static uint32_t node_of(const struct gpu *die)
{
	return is_gfx(die, GFX9_4) ? die->die / 2 * 4 + die->die % 2 + 1 : 0;
}

/* @pasid names the process that caused the interrupt, and is 0 for amdgpu's own rings. */
static void append(struct gpu *die, unsigned int client, unsigned int source, unsigned int ring,
		   uint32_t context, uint32_t pasid)
{
	struct gpu *gpu = die->package;
	const struct layout *ih = layout_of(gpu);
	const uint32_t vmid = pasid ? PROCESS_VMID : 0;
	const uint32_t gfx8_entry[4] = { source, context, ring };
	const uint32_t entry[8] = { client | source << 8 | ring << 16 | vmid << 24,
				    [3] = node_of(die) << 16 | pasid, context };
	uint32_t control = STORED(gpu, ih->control), *position = &STORED(gpu, ih->write_pointer);
	uint64_t report = STORED(gpu, ih->report_low) |
			  (uint64_t)STORED(gpu, ih->report_high) << 32;
	uint64_t base = (uint64_t)STORED(gpu, ih->base) << 8;

	if (!(control & RB_ENABLE))
		return;
	if (ih->base_high)
		base |= (uint64_t)STORED(gpu, ih->base_high) << 40;
	store(gpu, control, base + *position, is_gfx(gpu, GFX8) ? gfx8_entry : entry,
	      ih->entry_size);
	*position = (*position + ih->entry_size) % RB_SIZE(control);
	store(gpu, control, report, position, sizeof(*position));
	pci_interrupt(&gpu->device);
}

void ih_raise(struct gpu *die, unsigned int client, unsigned int source, unsigned int ring,
	      uint32_t context)
{
	append(die, client, source, ring, context, 0);
}

/* Has KFD wake the threads that sleep on a signal. The queue is one that amdgpu does not use. */
void ih_signal_event(struct gpu *die, uint32_t pasid, uint32_t event)
{
	append(die, CLIENT_CP, SOURCE_END_OF_PIPE, cp_queue_id(1, 3, 3), event, pasid);
}
