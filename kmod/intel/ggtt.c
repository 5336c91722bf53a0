// SPDX-License-Identifier: GPL-2.0
/* The GGTT entries of the OA buffer, and no others. */
#include "intel.h"

#define PACING_ENTRIES	32	/* the limit is 63 */
#define HSW_HIGH_SHIFT	28	/* bits 38:32 of an address go into 10:4 of an entry */

static bool is_narrow(const struct intel_ggtt *ggtt)
{
	return ggtt->entry_size == sizeof(u32);
}

/* Bytes that a table of @size bytes maps. */
static u64 reach(const struct intel_ggtt *ggtt, u32 size)
{
	return (u64)(size / ggtt->entry_size) * SZ_4K;
}

/* The middle, because firmware leaves its framebuffer at the bottom or the top. 0: no table. */
u32 intel_ggtt_middle(const struct intel_gpu *gpu)
{
	const struct intel_ggtt *ggtt = gpu->platform->ggtt;
	u32 field, size;
	u16 control;

	pci_read_config_word(gpu->claim->pdev, SNB_GMCH_CTRL, &control);
	field = (control & ggtt->size_field) >> __ffs(ggtt->size_field);
	size = is_narrow(ggtt) ? field * SZ_1M : SZ_1M << field;
	return field && !PCI_POSSIBLE_ERROR(control) && size <= ggtt->offset ?
	       reach(ggtt, size) / 2 : 0;
}

/* Returns an IOMEM_ERR_PTR(), or a mapping to undo with iounmap(). */
void __iomem *intel_ggtt_map(const struct intel_gpu *gpu, struct gputally_call *call)
{
	const struct intel_ggtt *ggtt = gpu->platform->ggtt;
	u32 first = ggtt->offset + gpu->buffer_address / SZ_4K * ggtt->entry_size;
	struct pci_dev *pdev = gpu->claim->pdev;

	if (pci_resource_len(pdev, 0) < 2 * ggtt->offset ||
	    gpu->buffer_address > reach(ggtt, ggtt->offset) - OA_BUFFER_SIZE)
		return IOMEM_ERR_PTR(tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0));
	return pci_iomap_range(pdev, 0, first, OA_BUFFER_PAGES * ggtt->entry_size) ?:
	       IOMEM_ERR_PTR(-ENOMEM);
}

u64 intel_ggtt_read(const struct intel_gpu *gpu, void __iomem *entries, unsigned int page)
{
	if (is_narrow(gpu->platform->ggtt))
		return readl(entries + page * sizeof(u32));
	return readq(entries + page * sizeof(u64));
}

/* Battlemage wants the first, and Lunar Lake the second. Both are read-only. */
static void pace(struct intel_gpu *gpu)
{
	intel_write(gpu, GMD_ID_GRAPHICS, 0);
	intel_write(gpu, GMD_ID_MEDIA, 0);
}

/* A GT that does not wake remembers nothing. */
static void invalidate_tlbs(struct intel_gpu *gpu)
{
	struct gputally_call ignored;

	if (intel_forcewake_get(gpu, &ignored))
		return;
	intel_write(gpu, PVC_GUC_TLB_INV_DESC1, PVC_GUC_TLB_INV_DESC1_INVALIDATE);
	intel_write(gpu, PVC_GUC_TLB_INV_DESC0, PVC_GUC_TLB_INV_DESC0_VALID);
	intel_forcewake_put(gpu);
}

/* Replaces all the entries. Not under forcewake. */
void intel_ggtt_write(struct intel_gpu *gpu, void __iomem *entries, const u64 *values)
{
	const struct intel_ggtt *ggtt = gpu->platform->ggtt;
	unsigned int page;

	for (page = 0; page < OA_BUFFER_PAGES; page++) {
		if (ggtt->needs_pacing && page % PACING_ENTRIES == 0)
			pace(gpu);
		if (is_narrow(ggtt))
			writel(values[page], entries + page * sizeof(u32));
		else
			writeq(values[page], entries + page * sizeof(u64));
	}
	intel_ggtt_read(gpu, entries, page - 1);	/* posts the writes */
	if (ggtt->needs_flush) {
		intel_write(gpu, GFX_FLSH_CNTL_GEN6, GFX_FLSH_CNTL_EN);
		intel_read(gpu, GFX_FLSH_CNTL_GEN6);
	}
	if (ggtt->needs_invalidate)
		invalidate_tlbs(gpu);
}

u64 intel_ggtt_encode(const struct intel_ggtt *ggtt, u64 address)
{
	if (is_narrow(ggtt))
		address = lower_32_bits(address) |
			  (address >> HSW_HIGH_SHIFT & HSW_PTE_ADDRESS_HIGH);
	return address | ggtt->entry_bits | GGTT_PAGE_PRESENT;
}

/* The bus address, or 0 unless the entry leads to system memory. */
u64 intel_ggtt_decode(const struct intel_ggtt *ggtt, u64 entry)
{
	if (!(entry & GGTT_PAGE_PRESENT))
		return 0;
	if (is_narrow(ggtt))
		return (entry & GGTT_PTE_ADDRESS) |
		       (entry & HSW_PTE_ADDRESS_HIGH) << HSW_HIGH_SHIFT;
	return entry & GGTT_PTE_LM ? 0 : entry & GGTT_PTE_ADDRESS;
}
