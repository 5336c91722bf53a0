// SPDX-License-Identifier: GPL-2.0
/* Owner mode: with no driver bound, the module powers the GPU and supplies the buffer. */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "intel.h"
#include "pci_owner.h"

/**
 * struct owner - what owner mode has taken so far, so that exactly that can be undone
 * @pci: the state of the PCI device
 * @old_dma_mask: the device's DMA mask before we changed it, or 0 if we have not
 * @domain: the IOMMU domain in which @pages are mapped. It can be freed behind our back, so
 *	the pointer is only ever compared
 * @page_count: how many of @pages are allocated and mapped for DMA
 * @pages: the pages of the OA buffer
 * @dma: their bus addresses
 * @entries: our mapping of the buffer's GGTT entries; NULL until we have written them
 * @new_entries: the values that we wrote there
 * @old_entries: the values that were there before
 */
struct owner {
	struct tally_pci_owner pci;
	u64 old_dma_mask;
	const struct iommu_domain *domain;
	unsigned int page_count;
	struct page *pages[OA_BUFFER_PAGES];
	dma_addr_t dma[OA_BUFFER_PAGES];
	void __iomem *entries;
	u64 new_entries[OA_BUFFER_PAGES];
	u64 old_entries[OA_BUFFER_PAGES];
};

static int examine_gpu(struct intel_gpu *gpu, struct gputally_call *call)
{
	int ret = intel_forcewake_get(gpu, call);

	if (ret)
		return ret;
	if (intel_read(gpu, gpu->oa->regs->control) & OA_COUNTER_ENABLE)
		ret = tally_refuse(call, GPUTALLY_REFUSED_UNIT_BUSY, 0);
	else
		ret = intel_read_topology(gpu, call);
	intel_forcewake_put(gpu);
	return ret;
}

static int allocate_buffer(struct intel_gpu *gpu, struct owner *owner, struct gputally_call *call)
{
	struct device *dev = &gpu->claim->pdev->dev;
	unsigned int i;

	owner->domain = iommu_get_domain_for_dev(dev);
	owner->old_dma_mask = dma_get_mask(dev);
	if (dma_set_mask(dev, DMA_BIT_MASK(gpu->platform->ggtt->dma_bits)))
		return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);

	for (i = 0; i < OA_BUFFER_PAGES; i++) {
		owner->pages[i] = alloc_page(GFP_KERNEL | __GFP_ZERO);
		if (!owner->pages[i])
			return -ENOMEM;
		owner->dma[i] = dma_map_page(dev, owner->pages[i], 0, PAGE_SIZE, DMA_BIDIRECTIONAL);
		if (dma_mapping_error(dev, owner->dma[i])) {
			__free_page(owner->pages[i]);
			return -ENOMEM;
		}
		owner->page_count++;
		/*
		 * Refuse a bounce buffer. The CPU reads these pages while the GPU writes
		 * them, and would not see reports that went to a copy.
		 */
		if (intel_dma_to_phys(gpu, owner->dma[i]) != page_to_phys(owner->pages[i]))
			return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
	}
	gpu->buffer = vmap(owner->pages, OA_BUFFER_PAGES, VM_MAP, PAGE_KERNEL);
	return gpu->buffer ? 0 : -ENOMEM;
}

static int bind_buffer(struct intel_gpu *gpu, struct owner *owner, struct gputally_call *call)
{
	void __iomem *entries;
	unsigned int i;

	gpu->buffer_address = intel_ggtt_middle(gpu);
	if (!gpu->buffer_address)
		return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
	entries = intel_ggtt_map(gpu, call);
	if (IS_ERR(entries))
		return PTR_ERR(entries);

	for (i = 0; i < OA_BUFFER_PAGES; i++) {
		owner->old_entries[i] = intel_ggtt_read(gpu, entries, i);
		owner->new_entries[i] = intel_ggtt_encode(gpu->platform->ggtt, owner->dma[i]);
	}
	intel_ggtt_write(gpu, entries, owner->new_entries);
	owner->entries = entries;
	pci_set_master(gpu->claim->pdev);
	return 0;
}

static void unbind_buffer(struct intel_gpu *gpu, struct owner *owner)
{
	/* Without bus mastering, even a unit that would not stop can reach no memory. */
	pci_clear_master(gpu->claim->pdev);
	intel_ggtt_write(gpu, owner->entries, owner->old_entries);
	iounmap(owner->entries);
}

static int owner_claim(struct intel_gpu *gpu, struct file *lease, struct gputally_call *call)
{
	struct owner *owner = kvzalloc(sizeof(*owner), GFP_KERNEL);
	int ret;

	if (!owner)
		return -ENOMEM;
	gpu->provider_state = owner;

	ret = tally_pci_take(&owner->pci, gpu->claim->pdev, 0, call) ?: intel_map_registers(gpu) ?:
	      examine_gpu(gpu, call);
	if (ret)
		return ret;
	if (!gpu->claim->sampled_by_cpu)
		return allocate_buffer(gpu, owner, call) ?: bind_buffer(gpu, owner, call);

	/*
	 * When the CPU reads the counters, the unit gets no buffer. Turn bus mastering off,
	 * so that a stray report cannot reach memory.
	 */
	pci_clear_master(gpu->claim->pdev);
	return 0;
}

/*
 * With no driver bound, root can move the device to another IOMMU domain at any time, in
 * which our buffer is not mapped.
 */
static bool owner_buffer_is_lost(const struct intel_gpu *gpu)
{
	const struct owner *owner = gpu->provider_state;

	return owner->page_count &&
	       iommu_get_domain_for_dev(&gpu->claim->pdev->dev) != owner->domain;
}

static int owner_prepare(struct intel_gpu *gpu, struct gputally_call *call)
{
	return owner_buffer_is_lost(gpu) ? tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0) : 0;
}

static void owner_release(struct intel_gpu *gpu)
{
	struct owner *owner = gpu->provider_state;
	struct pci_dev *pdev = gpu->claim->pdev;
	unsigned int i;

	if (!owner)
		return;
	if (owner->entries)
		unbind_buffer(gpu, owner);
	if (gpu->buffer)
		vunmap(gpu->buffer);
	for (i = 0; i < owner->page_count; i++) {
		if (!owner_buffer_is_lost(gpu))
			dma_unmap_page(&pdev->dev, owner->dma[i], PAGE_SIZE, DMA_BIDIRECTIONAL);
		__free_page(owner->pages[i]);
	}
	if (owner->old_dma_mask)
		dma_set_mask(&pdev->dev, owner->old_dma_mask);
	if (gpu->would_not_stop)
		owner->pci.was_master = false;
	tally_pci_give_back(&owner->pci, pdev);
	kvfree(owner);
}

const struct intel_provider intel_owner_provider = {
	.claim = owner_claim,
	.prepare = owner_prepare,
	.buffer_is_lost = owner_buffer_is_lost,
	.release = owner_release,
};
