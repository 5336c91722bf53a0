// SPDX-License-Identifier: GPL-2.0
/* Reading and writing the GGTT entries that map the OA buffer. No other entry is touched. */
#include "intel.h"

#define PACING_ENTRIES	32	/* Wa_22019338487 allows at most 63 entries in a row */
#define HSW_HIGH_SHIFT	28	/* Haswell has address bits 38:32 in entry bits 10:4 */

static bool is_narrow(const struct intel_ggtt *ggtt)
{
	return ggtt->entry_size == sizeof(u32);
}

/* How many bytes of GPU address space a table of @size bytes maps. */
static u64 reach(const struct intel_ggtt *ggtt, u32 size)
{
	return (u64)(size / ggtt->entry_size) * SZ_4K;
}

/*
 * Returns the GGTT address at which owner mode maps its buffer, or 0 if the GPU reports no
 * usable table. It is the middle of the address space, because firmware may have left a
 * framebuffer mapped at the bottom or at the top.
 */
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

/*
 * Maps the entries for the buffer at gpu->buffer_address. Returns a mapping to undo with
 * iounmap(), or an IOMEM_ERR_PTR().
 */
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

/*
 * Wa_22019338487: a long run of GGTT writes must be interrupted by a dummy register write,
 * to GMD_ID_GRAPHICS on Battlemage and to GMD_ID_MEDIA on Lunar Lake. Both registers are
 * read-only, so writing both does no harm.
 */
static void pace(struct intel_gpu *gpu)
{
	intel_write_unlogged(gpu, GMD_ID_GRAPHICS, 0);
	intel_write_unlogged(gpu, GMD_ID_MEDIA, 0);
}

/* If the GT cannot be woken, it has no power, so its TLBs hold nothing to invalidate. */
static void invalidate_tlbs(struct intel_gpu *gpu)
{
	struct gputally_call ignored;

	if (intel_forcewake_get(gpu, &ignored))
		return;
	intel_write(gpu, PVC_GUC_TLB_INV_DESC1, PVC_GUC_TLB_INV_DESC1_INVALIDATE);
	intel_write(gpu, PVC_GUC_TLB_INV_DESC0, PVC_GUC_TLB_INV_DESC0_VALID);
	intel_forcewake_put(gpu);
}

/*
 * Replaces all of the buffer's entries with @values. The caller must not hold forcewake,
 * because invalidate_tlbs() takes it and lets it go, and requests are not counted.
 */
void intel_ggtt_write(struct intel_gpu *gpu, void __iomem *entries, const u64 *values)
{
	const struct intel_ggtt *ggtt = gpu->platform->ggtt;
	unsigned int page;

	tally_dbg(gpu->claim->pdev, "writing the GGTT entries at %#x, the first as %#llx\n",
		  gpu->buffer_address, values[0]);
	for (page = 0; page < OA_BUFFER_PAGES; page++) {
		if (ggtt->needs_pacing && page % PACING_ENTRIES == 0)
			pace(gpu);
		if (is_narrow(ggtt))
			writel(values[page], entries + page * sizeof(u32));
		else
			writeq(values[page], entries + page * sizeof(u64));
	}
	intel_ggtt_read(gpu, entries, page - 1);	/* waits for the writes to arrive */
	if (ggtt->needs_flush) {
		intel_write(gpu, GFX_FLSH_CNTL_GEN6, GFX_FLSH_CNTL_EN);
		intel_read(gpu, GFX_FLSH_CNTL_GEN6);
	}
	if (ggtt->needs_invalidate)
		invalidate_tlbs(gpu);
}

/* Returns the entry that maps the page of system memory at the bus address @address. */
u64 intel_ggtt_encode(const struct intel_ggtt *ggtt, u64 address)
{
	if (is_narrow(ggtt))
		address = lower_32_bits(address) |
			  (address >> HSW_HIGH_SHIFT & HSW_PTE_ADDRESS_HIGH);
	return address | ggtt->entry_bits | GGTT_PAGE_PRESENT;
}

/* Returns the bus address in @entry, or 0 if the entry is absent or maps the GPU's own memory. */
u64 intel_ggtt_decode(const struct intel_ggtt *ggtt, u64 entry)
{
	if (!(entry & GGTT_PAGE_PRESENT))
		return 0;
	if (is_narrow(ggtt))
		return (entry & GGTT_PTE_ADDRESS) |
		       (entry & HSW_PTE_ADDRESS_HIGH) << HSW_HIGH_SHIFT;
	return entry & GGTT_PTE_LM ? 0 : entry & GGTT_PTE_ADDRESS;
}
