// SPDX-License-Identifier: MIT
/*
 * DMA behind QEMU's intel-iommu. The proxy bypasses it, so the model walks the guest's
 * tables itself, as VT-d does in legacy mode. It caches nothing: an unmapped page is gone.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device.h"

#define ROOT_TABLE_REGISTER	0xfed90020
#define ADDRESS			0x000ffffffffff000ULL
#define PRESENT			BIT(0)
#define PASS_THROUGH		BIT(3)
#define READ_AND_WRITE		(BIT(0) | BIT(1))
#define LARGE_PAGE		BIT(7)

static uint64_t root_table;

static uint64_t load(struct device *device, uint64_t table, unsigned int index)
{
	const uint64_t *entry = proxy_ram(device, (table & ADDRESS) + 8ULL * index, sizeof(*entry));

	return entry ? *entry : 0;
}

static uint64_t walk(struct device *device, uint64_t entry, uint64_t levels, uint64_t address)
{
	uint64_t shift = 12 + 9 * levels;

	if (address >> shift)
		return NO_ADDRESS;
	do {
		shift -= 9;
		entry = load(device, entry, address >> shift & 511);
		if (!(entry & READ_AND_WRITE))
			return NO_ADDRESS;
	} while (shift > 12 && !(entry & LARGE_PAGE));
	return (entry & ADDRESS) + (address & ((1ULL << shift) - 1));
}

uint64_t iommu_translate(struct device *device, uint64_t address)
{
	unsigned int function = (device->index + FIRST_SLOT) << 3;
	uint64_t contexts, context, physical = address;

	if (!root_table)
		return address;
	contexts = load(device, root_table, 0);
	context = contexts & PRESENT ? load(device, contexts, 2 * function) : 0;
	if (!(context & PRESENT))
		return NO_ADDRESS;
	if (!(context & PASS_THROUGH))
		physical = walk(device, context, 2 + (load(device, contexts, 2 * function + 1) & 7),
				address);
	device->direct_dma += physical == address;
	device->remapped_dma += physical != address && physical != NO_ADDRESS;
	return physical;
}

/* Only while no driver is loaded: QEMU does not answer while a register access is pending. */
static void find_root_table(int qtest)
{
	char reply[64] = "";

	dprintf(qtest, "readq %#x\n", ROOT_TABLE_REGISTER);
	for (size_t i = 0; !strchr(reply, '\n'); i++)
		if (i == sizeof(reply) - 1 || read(qtest, reply + i, 1) != 1)
			errx(1, "QEMU did not tell where the IOMMU's tables are");
	root_table = strtoull(reply + strlen("OK "), NULL, 16);
}

/* The first turns translation on. Each tells how many accesses were remapped since, and not. */
void iommu_command(struct device *device, FILE *out)
{
	if (!root_table)
		find_root_table(device->qtest);
	fprintf(out, " %lu %lu", device->remapped_dma, device->direct_dma);
	device->remapped_dma = 0;
	device->direct_dma = 0;
}
