// SPDX-License-Identifier: MIT
/* The global translation table, which is the upper half of BAR0. */
#include <string.h>

#include "model.h"

#define FLUSH			0x101008
#define IP_VERSION		0xd8c
#define MEDIA_IP_VERSION	(MEDIA_GT_BASE + IP_VERSION)
#define TLB_REQUEST		0xcf7c
#define TLB_KIND		0xcf80

#define PRESENT		BIT(0)
#define DEVICE_MEMORY	BIT(1)
#define PAT_INDEX	(3ULL << 52)

static unsigned int entry_size(const struct gpu *gpu)
{
	return generation(gpu) == GEN7_5 ? 4 : 8;
}

static size_t entry_count(const struct gpu *gpu)
{
	if (generation(gpu) == GEN7_5)
		return ((size_t)gpu->variant->graphics_control >> 8 << 20) / entry_size(gpu);
	return MAX_GGTT_ENTRIES;
}

/* Leftovers, none of them present, so that restoring an entry differs from zeroing it. */
void ggtt_init(struct gpu *gpu)
{
	for (size_t i = 0; i < entry_count(gpu); i++)
		gpu->ggtt.entry[i] = i << 12;
}

/* The drivers only write entries. Beside a driver, the module could only want to read them. */
static void check_access(struct gpu *gpu, uint32_t offset, bool is_write)
{
	uint32_t holders = forcewake_holders(gpu);

	gpu->ggtt.accesses++;
	gpu->ggtt.reads += !is_write;
	if (offset / entry_size(gpu) >= entry_count(gpu))
		violation(gpu, "access beyond the end of the GGTT");
	if (has_quirk(gpu, GGTT_HANGS) && (holders & MODULE_BIT) &&
	    !(is_write && (holders & DRIVER_BIT)))
		violation(gpu, "the module used the GGTT through BAR0, which can hang this GPU");
}

/* Wa_22019338487 */
static void check_pace(struct gpu *gpu)
{
	uint32_t limit = has_quirk(gpu, IS_DISCRETE) ? 1100 : 63;

	if (has_quirk(gpu, PACES_GGTT) && ++gpu->ggtt.unpaced_writes == limit + 1)
		violation(gpu, "more than %u GGTT writes without one to %#x", limit, IP_VERSION);
}

/* xe reads this register as it binds, and counts its writes from there. */
void ggtt_note_read(struct gpu *gpu, uint32_t offset)
{
	if (offset == MEDIA_IP_VERSION)
		gpu->ggtt.unpaced_writes = 0;
}

uint64_t ggtt_read(struct gpu *gpu, uint32_t offset)
{
	const struct ggtt *ggtt = &gpu->ggtt;
	uint64_t entry = ggtt->entry[offset / entry_size(gpu)];

	check_access(gpu, offset, false);
	return ((entry & ~ggtt->clear_bits) | ggtt->set_bits) >> offset % entry_size(gpu) * 8;
}

void ggtt_set_entry(struct gpu *gpu, uint32_t index, uint64_t value)
{
	struct ggtt *ggtt = &gpu->ggtt;

	index %= MAX_GGTT_ENTRIES;
	oa_check_ggtt_write(gpu, index << 12);
	media_check_ggtt_write(gpu, index << 12);
	ggtt->entry[index] = value;
	if (has_quirk(gpu, NEEDS_GGTT_FLUSH) || generation(gpu) == XE2)
		ggtt->flush_due[index] = ggtt->flushes + 1;
}

void ggtt_write(struct gpu *gpu, uint32_t offset, unsigned int size, uint64_t value)
{
	uint32_t index = offset / entry_size(gpu);

	check_access(gpu, offset, true);
	if (size != entry_size(gpu) || offset % size) {
		violation(gpu, "write of %u bytes to GGTT entry %#x", size, index);
		return;
	}
	check_pace(gpu);
	ggtt_set_entry(gpu, index, value);
}

/* False unless @offset is one of the registers that go with writing entries. */
bool ggtt_write_register(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	if (offset == FLUSH && generation(gpu) != XE2)
		gpu->ggtt.flushes++;
	else if (offset == TLB_KIND && generation(gpu) == XE2)
		REG(gpu, offset) = value;
	else if (offset == TLB_REQUEST && generation(gpu) == XE2)
		gpu->ggtt.flushes += value == 1 && REG(gpu, TLB_KIND) == BIT(6) &&
				     forcewake_holders(gpu);
	else if ((offset == IP_VERSION || offset == MEDIA_IP_VERSION) && generation(gpu) == XE2)
		gpu->ggtt.unpaced_writes = 0;
	else
		return false;
	return true;
}

bool ggtt_is_flushed(const struct gpu *gpu, struct oa_buffer buffer)
{
	for (uint32_t at = 0; at < buffer.size; at += 0x1000)
		if (gpu->ggtt.flush_due[(buffer.base + at) >> 12] > gpu->ggtt.flushes)
			return false;
	return true;
}

/* NULL if the GPU cannot reach it. A stray high bit makes an address that is not memory. */
void *ggtt_translate(struct gpu *gpu, uint32_t address, size_t size)
{
	uint64_t entry = gpu->ggtt.entry[address >> 12], page = entry & ~0xfffULL;

	if (!(entry & PRESENT) || !pci_is_master(&gpu->device))
		return NULL;
	if (generation(gpu) == GEN7_5)
		page |= (entry >> 4 & 0x7f) << 32;
	if (has_quirk(gpu, GGTT_HAS_PAT))
		page &= ~PAT_INDEX;
	if (generation(gpu) >= GEN12 && (entry & DEVICE_MEMORY))
		return device_memory(gpu, page | (address & 0xfff), size);
	return proxy_guest_memory(&gpu->device, page | (address & 0xfff), size);
}

/* At most a line, within one page. */
void *ggtt_dma(struct gpu *gpu, uint32_t address, size_t size)
{
	static uint32_t nowhere[LINE_SIZE / 4];
	void *host = ggtt_translate(gpu, address, size);

	if (host)
		return host;
	violation(gpu, "DMA at GGTT address %#x: entry %#lx, bus mastering %d", address,
		  gpu->ggtt.entry[address >> 12], pci_is_master(&gpu->device));
	return memset(nowhere, 0, sizeof(nowhere));
}

uint64_t ggtt_hash(const struct gpu *gpu)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < entry_count(gpu); i++)
		hash = (hash + gpu->ggtt.entry[i]) * 1099511628211ULL;
	return hash >> 1;
}
