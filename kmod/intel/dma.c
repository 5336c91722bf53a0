// SPDX-License-Identifier: GPL-2.0
/* Where the GPU's bus addresses lead. The DMA API has no way back from one, so we go our own. */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>

#include "intel.h"

/* 0 if the IOMMU does not map it. */
phys_addr_t intel_dma_to_phys(const struct intel_gpu *gpu, u64 address)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(&gpu->claim->pdev->dev);

	return domain && address ? iommu_iova_to_phys(domain, address) : address;
}

/*
 * Tries that way on a page of our own. It leads elsewhere through a bounce buffer, under Xen
 * PV, or while VFIO has the group; and a stranger's page looks just like the buffer's.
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
