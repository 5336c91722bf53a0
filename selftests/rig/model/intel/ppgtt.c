// SPDX-License-Identifier: MIT
/* A context's own address space: four levels of page tables from Gen8 on, and five on Xe2. */
#include "engine.h"

#define PRESENT			BIT(0)
#define WRITABLE		BIT(1)
#define PAGE_ADDRESS		0x7ffffff000ULL
/* In an entry that leads to a table of the last level */
#define HAS_32_LARGE_PAGES	BIT(6)	/* on a discrete GPU */
#define USES_EVERY_16TH_ENTRY	BIT(11)	/* also for pages of 64 KiB */
/* In an entry that leads to a page */
#define IS_HUGE			BIT(7)	/* above the last level */
#define IN_DEVICE_MEMORY	BIT(11)

#define PAGE_SHIFT		12
#define LARGE_PAGE_SHIFT	16
#define LEVEL_BITS		9

static void *locate(struct gpu *gpu, bool in_device_memory, uint64_t address, size_t size)
{
	if (in_device_memory && has_quirk(gpu, IS_DISCRETE))
		return device_memory(gpu, address, size);
	return proxy_guest_memory(&gpu->device, address, size);
}

/* Pages of 2 MiB, and from Gen12 on of 1 GiB. */
static bool is_huge(const struct gpu *gpu, int shift, uint64_t entry)
{
	return (entry & IS_HUGE) && (shift == 21 || (shift == 30 && generation(gpu) >= GEN12));
}

/* NULL if the context has no such page. A discrete GPU has all tables in its own memory. */
uint32_t *ppgtt_dword(const struct context *context, uint64_t address, bool to_write)
{
	struct gpu *gpu = context->gpu;
	uint64_t entry = context->page_map, inside;
	int shift = PAGE_SHIFT + LEVEL_BITS * (generation(gpu) == XE2 ? 5 : 4);

	do {
		const uint64_t *next;
		size_t index;

		shift -= LEVEL_BITS;
		index = address >> shift & 511;
		if (shift == PAGE_SHIFT && (entry & USES_EVERY_16TH_ENTRY)) {
			index &= ~15UL;
			shift = LARGE_PAGE_SHIFT;
		} else if (shift == PAGE_SHIFT && has_quirk(gpu, IS_DISCRETE) &&
			   (entry & HAS_32_LARGE_PAGES)) {
			index /= 16;
			shift = LARGE_PAGE_SHIFT;
		}
		next = locate(gpu, true, (entry & PAGE_ADDRESS) + 8 * index, sizeof(*next));
		if (!next || !(*next & PRESENT) || (to_write && !(*next & WRITABLE)))
			return NULL;
		entry = *next;
	} while (shift > LARGE_PAGE_SHIFT && !is_huge(gpu, shift, entry));

	inside = (1ULL << shift) - 1;
	return locate(gpu, entry & IN_DEVICE_MEMORY,
		      (entry & PAGE_ADDRESS & ~inside) | (address & inside), sizeof(uint32_t));
}
