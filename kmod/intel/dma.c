// SPDX-License-Identifier: GPL-2.0
/*
 * Translating the GPU's bus addresses into physical ones. A lease's buffer is known only by
 * the bus addresses in the GGTT, and the DMA API has no call that translates them back.
 */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>

#include "intel.h"

/* Returns 0 if the IOMMU has no mapping for @address. */
phys_addr_t intel_dma_to_phys(const struct intel_gpu *gpu, u64 address)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(&gpu->claim->pdev->dev);

	return domain && address ? iommu_iova_to_phys(domain, address) : address;
}

/*
 * Checks intel_dma_to_phys() on a page that we map ourselves. The translation is wrong if
 * DMA goes through a bounce buffer, in a paravirtualized Xen domain, and while VFIO has the
 * IOMMU group. It would then lead to someone else's pages, which we could not tell from the
 * buffer's.
 */
int intel_dma_check(const struct intel_gpu *gpu, struct gputally_call *call)
{
	struct page *page = alloc_page(GFP_KERNEL | __GFP_DMA32 | __GFP_ZERO);
	struct device *dev = &gpu->claim->pdev->dev;
	dma_addr_t address;
	int ret = -ENOMEM;

	if (!page)
		return ret;
	address = dma_map_page(dev, page, 0, PAGE_SIZE, DMA_TO_DEVICE);
	if (!dma_mapping_error(dev, address)) {
		ret = intel_dma_to_phys(gpu, address) == page_to_phys(page) ? 0 :
		      tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
		dma_unmap_page(dev, address, PAGE_SIZE, DMA_TO_DEVICE);
	}
	__free_page(page);
	return ret;
}
