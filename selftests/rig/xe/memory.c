// SPDX-License-Identifier: GPL-2.0
/* Buffers in system memory, and their GGTT entries. */
#include <linux/dma-mapping.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "regs.h"
#include "standin.h"

#define LARGEST_ORDER	10
#define UNPACED_WRITES	63

/*
 * As TTM does it: the largest blocks to be had, neither compound nor split. So
 * only the first page of a block has a reference, and the rest look free.
 */
static int allocate_pages(struct buffer *buffer, unsigned int wanted)
{
	unsigned int order = LARGEST_ORDER, i;

	while (buffer->page_count < wanted) {
		struct page *block;

		order = min_t(unsigned int, order, ilog2(wanted - buffer->page_count));
		block = alloc_pages(GFP_USER | __GFP_ZERO | __GFP_NORETRY | __GFP_NOWARN, order);
		if (!block) {
			if (!order--)
				return -ENOMEM;
			continue;
		}
		set_page_private(block, order);
		for (i = 0; i < BIT(order); i++)
			buffer->pages[buffer->page_count++] = block + i;
	}
	return 0;
}

static void free_pages_of(struct buffer *buffer)
{
	unsigned int i, order;

	for (i = 0; i < buffer->page_count; i += BIT(order)) {
		order = page_private(buffer->pages[i]);
		__free_pages(buffer->pages[i], order);
	}
	kvfree(buffer->pages);
}

static void set_entry(struct standin *xe, const struct buffer *buffer, unsigned int index,
		      dma_addr_t page)
{
	/* Wa_22019338487: a write to this read-only register waits for those to the GGTT. */
	if (is_at_least(xe, XE2) && index % UNPACED_WRITES == 0)
		reg_write(xe, GMD_ID, 0);

	writeq(page | FIELD_PREP(GGTT_PTE_PAT, xe->platform->pat_index) | GGTT_PAGE_PRESENT,
	       xe->bar + GGTT + (buffer->address / PAGE_SIZE + index) * sizeof(u64));
}

/* What xe does on Xe2 while its GuC is not running. */
static void invalidate_tlbs(struct standin *xe)
{
	if (!forcewake_get(xe)) {
		reg_write(xe, TLB_INV_DESC1, BIT(6));
		reg_write(xe, TLB_INV_DESC0, BIT(0));
	}
	forcewake_put(xe);
}

static int bind_pages(struct standin *xe, struct buffer *buffer)
{
	struct sg_dma_page_iter page;
	unsigned int index = 0;
	int ret;

	ret = sg_alloc_table_from_pages(&buffer->table, buffer->pages, buffer->page_count, 0,
					buffer->page_count * PAGE_SIZE, GFP_KERNEL) ?:
	      dma_map_sgtable(xe->drm.dev, &buffer->table, DMA_BIDIRECTIONAL, 0);
	if (ret) {
		sg_free_table(&buffer->table);
		return ret;
	}

	for_each_sgtable_dma_page(&buffer->table, &page, 0)
		set_entry(xe, buffer, index++, sg_page_iter_dma_address(&page));
	if (is_at_least(xe, XE2))
		invalidate_tlbs(xe);
	return 0;
}

/* @buffer starts as zeros. */
int buffer_create(struct standin *xe, struct buffer *buffer, u32 address, size_t size)
{
	int ret = -ENOMEM;

	buffer->address = address;
	buffer->pages = kvmalloc_array(size / PAGE_SIZE, sizeof(*buffer->pages), GFP_KERNEL);
	if (buffer->pages && !allocate_pages(buffer, size / PAGE_SIZE))
		buffer->cpu = vmap(buffer->pages, buffer->page_count, VM_MAP, PAGE_KERNEL);
	if (buffer->cpu)
		ret = bind_pages(xe, buffer);
	if (ret) {
		vunmap(buffer->cpu);
		free_pages_of(buffer);
	}
	return ret;
}

/* xe leaves freed entries present, all leading to one scratch page. */
void buffer_destroy(struct standin *xe, struct buffer *buffer)
{
	unsigned int i;

	for (i = 0; i < buffer->page_count; i++)
		set_entry(xe, buffer, i, xe->scratch);
	dma_unmap_sgtable(xe->drm.dev, &buffer->table, DMA_BIDIRECTIONAL, 0);
	sg_free_table(&buffer->table);
	vunmap(buffer->cpu);
	free_pages_of(buffer);
}
