// SPDX-License-Identifier: MIT
/*
 * The memory controller: where an address of the GPU's leads. Each VMID is an address space.
 * VMID 0 is the driver's, and has windows onto VRAM and system memory, and one flat table, the
 * GART. The others have a tree of tables. Nothing is cached, and all hubs share the core's tables.
 */
#include <err.h>
#include <stdlib.h>

#include "soc.h"

#define PAGE_SHIFT		12
#define PAGE_SIZE		(1U << PAGE_SHIFT)
#define ADDRESS_BITS		0xffffffffffffULL
#define TABLE_BITS		9	/* of the address, for each level above the last */
#define WINDOW_SHIFT		24	/* of the registers that bound a window */

/* An entry of a table */
#define ENTRY_VALID		BIT(0)
#define ENTRY_SYSTEM		BIT(1)
#define ENTRY_TABLE		0xffffffffffc0ULL
#define ENTRY_PAGE		0xfffffffff000ULL
#define ENTRY_IS_PAGE		(1ULL << 54)
#define GFX12_ENTRY_IS_PAGE	(1ULL << 63)
#define ENTRY_GOES_FURTHER	(1ULL << 56)

#define GFX8_CONTEXT1_CNTL	0x505
#define GFX8_TABLE_OF_VMID0	0x54f
#define GFX8_TABLE_OF_VMID8	0x50e
#define GFX8_GART_START		0x557
#define GFX8_GART_END		0x55f
#define GFX8_FB_LOCATION	0x809

/* From gfx9, after a hub's VM_CONTEXT1_CNTL */
#define INVALIDATE_SEMAPHORES	0x10
#define INVALIDATE_ACKS		0x34
#define   INVALIDATE_ENGINES	18
#define   GROUP_SIZE		8	/* where each engine has its registers together */
#define   ACK_IN_GROUP		2
#define TABLE_OF_VMID0		0x6a
#define GART_START		0x8a
#define GART_END		0xaa

/* From gfx9, after a hub's MC_VM_FB_LOCATION_BASE */
#define AGP_TOP			2
#define AGP_BOTTOM		3

static const struct hub *core_hub(const struct gpu *gpu)
{
	return gpu->chip->platform->hubs;
}

static uint32_t *core_register(struct gpu *gpu, uint32_t after_context1)
{
	return &STORED(gpu, core_hub(gpu)->context1_cntl + after_context1);
}

/* Whether @offset is one kind of register of any of the engines that invalidate translations. */
static bool is_of_invalidation(const struct hub *hub, uint32_t offset, uint32_t after_context1,
			       uint32_t in_group)
{
	uint32_t distance = offset - hub->invalidations;

	if (!hub->invalidations)
		return offset - (hub->context1_cntl + after_context1) < INVALIDATE_ENGINES;
	return distance / GROUP_SIZE < INVALIDATE_ENGINES && distance % GROUP_SIZE == in_group;
}

bool gmc_read(struct gpu *gpu, uint32_t offset, uint32_t *value)
{
	const struct hub *hubs = gpu->chip->platform->hubs;

	if (is_gfx(gpu, GFX8)) {
		*value = (VRAM_ADDRESS + VRAM_SIZE - 1) >> WINDOW_SHIFT << 16 |
			 VRAM_ADDRESS >> WINDOW_SHIFT;
		return offset == GFX8_FB_LOCATION;
	}
	for (const struct hub *hub = hubs; hub < hubs + MAX_HUBS && hub->context1_cntl; hub++) {
		if (offset == hub->fb_location)
			*value = VRAM_ADDRESS >> WINDOW_SHIFT;
		else if (is_of_invalidation(hub, offset, INVALIDATE_SEMAPHORES, 0))
			*value = 1;
		else if (is_of_invalidation(hub, offset, INVALIDATE_ACKS, ACK_IN_GROUP))
			*value = 0xffff;	/* a bit for each VMID */
		else
			continue;
		return true;
	}
	return false;
}

void gmc_set_page_table(struct gpu *gpu, unsigned int vmid, uint64_t table)
{
	memcpy(core_register(gpu, TABLE_OF_VMID0 + 2 * vmid), &table, sizeof(table));
}

static uint64_t page_table(struct gpu *gpu, unsigned int vmid)
{
	uint32_t offset = vmid < 8 ? GFX8_TABLE_OF_VMID0 + vmid : GFX8_TABLE_OF_VMID8 + vmid - 8;

	if (is_gfx(gpu, GFX8))
		return (uint64_t)STORED(gpu, offset) << PAGE_SHIFT;
	return pair(core_register(gpu, TABLE_OF_VMID0 + 2 * vmid));
}

/* Here and below, the result is the host's address of a byte, or NULL if that is not mapped. */
static uint8_t *locate(struct gpu *gpu, uint64_t address, bool in_system_memory)
{
	if (in_system_memory)
		return proxy_guest_memory(&gpu->package->device, address, 1);
	return gpu->package->soc->vram + address % VRAM_SIZE;
}

static uint8_t *within_page(struct gpu *gpu, uint64_t entry, uint64_t offset)
{
	if (!(entry & ENTRY_VALID))
		return NULL;
	return locate(gpu, (entry & ENTRY_PAGE) + offset, entry & ENTRY_SYSTEM);
}

static uint64_t read_entry(struct gpu *gpu, uint64_t table, uint64_t index)
{
	const uint8_t *at = locate(gpu, (table & ENTRY_TABLE) + 8 * index, table & ENTRY_SYSTEM);
	uint64_t entry = 0;

	if (at)
		memcpy(&entry, at, sizeof(entry));
	return entry;
}

static uint8_t *translate_for_driver(struct gpu *gpu, uint64_t address)
{
	bool is_gfx8 = is_gfx(gpu, GFX8);
	uint64_t first = is_gfx8 ? STORED(gpu, GFX8_GART_START) :
				   pair(core_register(gpu, GART_START));
	uint64_t last = is_gfx8 ? STORED(gpu, GFX8_GART_END) : pair(core_register(gpu, GART_END));
	const uint32_t *windows = &STORED(gpu, core_hub(gpu)->fb_location);
	uint64_t page = address >> PAGE_SHIFT, agp = (uint64_t)windows[AGP_BOTTOM] << WINDOW_SHIFT;

	if (address - VRAM_ADDRESS < VRAM_SIZE)
		return locate(gpu, address, false);
	if (page >= first && page <= last)
		return within_page(gpu, read_entry(gpu, page_table(gpu, 0), page - first),
				   address % PAGE_SIZE);
	if (!is_gfx8 && agp && address >= agp && address >> WINDOW_SHIFT <= windows[AGP_TOP])
		return locate(gpu, address - agp, true);
	return NULL;
}

static uint8_t *walk_tables(struct gpu *gpu, unsigned int vmid, uint64_t address)
{
	bool is_gfx8 = is_gfx(gpu, GFX8);
	uint32_t control = is_gfx8 ? STORED(gpu, GFX8_CONTEXT1_CNTL) : *core_register(gpu, 0);
	unsigned int block_size = control >> (is_gfx8 ? 24 : 3) & 0xf;
	/* With "translate further", entries of level 1 are pages unless they say otherwise. */
	bool further = !is_gfx8 && block_size;
	unsigned int last_bits = TABLE_BITS + (further ? 0 : block_size);
	unsigned int top = (control >> 1 & 3) + further;
	uint64_t is_page = is_gfx(gpu, GFX12) ? GFX12_ENTRY_IS_PAGE : ENTRY_IS_PAGE;
	uint64_t entry = page_table(gpu, vmid);

	for (unsigned int level = top;; level--) {
		unsigned int below = level ? last_bits + TABLE_BITS * (level - 1) : 0;
		unsigned int shift = PAGE_SHIFT + below;
		uint64_t index = address >> shift;

		if (level != top)
			index %= BIT(level ? TABLE_BITS : last_bits);
		entry = read_entry(gpu, entry, index);
		if (!level || !(entry & ENTRY_VALID) || (!is_gfx8 && entry & is_page) ||
		    (further && level == 1 && !(entry & ENTRY_GOES_FURTHER)))
			return within_page(gpu, entry, address % (1ULL << shift));
	}
}

static uint8_t *translate(struct gpu *gpu, unsigned int vmid, uint64_t address)
{
	address &= ADDRESS_BITS;
	return vmid ? walk_tables(gpu, vmid, address) : translate_for_driver(gpu, address);
}

bool gmc_is_mapped(struct gpu *gpu, unsigned int vmid, uint64_t address)
{
	return translate(gpu, vmid, address);
}

/* Like translate(), but reports a fault, and cuts @size down to what lies in the same page. */
static uint8_t *reach(struct gpu *gpu, unsigned int vmid, uint64_t address, size_t *size)
{
	uint8_t *host = translate(gpu, vmid, address);
	size_t room = PAGE_SIZE - address % PAGE_SIZE;

	if (!host)
		violation(gpu, "page fault at %#lx in VMID %u", address, vmid);
	if (*size > room)
		*size = room;
	return host;
}

void gmc_load(struct gpu *gpu, unsigned int vmid, uint64_t address, void *data, size_t size)
{
	memset(data, 0, size);
	for (size_t done = 0, part; (part = size - done); done += part) {
		const uint8_t *host = reach(gpu, vmid, address + done, &part);

		if (!host)
			return;
		memcpy((uint8_t *)data + done, host, part);
	}
}

void gmc_store(struct gpu *gpu, unsigned int vmid, uint64_t address, const void *data, size_t size)
{
	for (size_t done = 0, part; (part = size - done); done += part) {
		uint8_t *host = reach(gpu, vmid, address + done, &part);

		if (!host)
			return;
		memcpy(host, (const uint8_t *)data + done, part);
	}
}

/* Of 64 aligned bits, which the guest's CPU may be changing too. */
void gmc_decrement(struct gpu *gpu, unsigned int vmid, uint64_t address)
{
	size_t size = sizeof(uint64_t);
	uint64_t *host = (uint64_t *)reach(gpu, vmid, address & ~7ULL, &size);

	if (host)
		__atomic_fetch_sub(host, 1, __ATOMIC_SEQ_CST);
}

/* A copy to free(). Zeros follow it, so that a packet's fields can be read before its length. */
uint32_t *gmc_load_commands(struct gpu *gpu, unsigned int vmid, uint64_t address, size_t dwords)
{
	uint32_t *commands = calloc(dwords + SPARE_DWORDS, sizeof(*commands));

	if (!commands)
		err(1, "a buffer of %zu dwords", dwords);
	gmc_load(gpu, vmid, address, commands, dwords * sizeof(*commands));
	return commands;
}
