// SPDX-License-Identifier: GPL-2.0
/*
 * The memory shared with one reader.
 *
 *	kernel				reader
 *
 *	load-acquire tail	(A)	load-acquire head	(C)
 *	write records			read records
 *	store-release head	(B)	store-release tail	(D)
 *
 * B pairs with C, so that a record is whole before it is read. D pairs with A, so that a
 * record has been read before it is overwritten.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "refusal.h"
#include "ring.h"

/* Like jiffies, head and tail wrap early, so that a reader that mishandles it fails at once. */
#define FIRST_INDEX	((u32)-SZ_16K)

/* A ring is one array of pages, in this order. */
enum { PRODUCER_PAGE, CONSUMER_PAGE, FIRST_DATA_PAGE };

/* Charge the caller's memory cgroup. If that is full, fail and do not call the OOM killer. */
#define RING_GFP	(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/*
 * The data pages of all rings. A ring stays for as long as it is open or mapped, even after
 * its stream has ended, so the limit on a capture's readers does not limit this memory.
 */
static atomic_long_t pages_in_rings;

/* vmalloc_user() would be shorter, but it cannot charge a memory cgroup. */
static int allocate_pages(struct tally_ring *ring, unsigned int count)
{
	ring->pages = kvmalloc_array(count, sizeof(*ring->pages), RING_GFP);
	if (!ring->pages)
		return -ENOMEM;

	for (; ring->page_count < count; ring->page_count++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		ring->pages[ring->page_count] = alloc_page(RING_GFP);
		if (!ring->pages[ring->page_count])
			return -ENOMEM;
		cond_resched();
	}
	return 0;
}

/* @ring must start as zeros. Call tally_ring_fini() afterwards, even after a failure. */
int tally_ring_init(struct tally_ring *ring, u32 size, struct gputally_call *call)
{
	long limit = totalram_pages() / 2, limit_mib = limit / (SZ_1M / PAGE_SIZE);
	void *memory;
	int ret;

	ring->size = size;
	if (atomic_long_add_return(size >> PAGE_SHIFT, &pages_in_rings) > limit)
		return tally_refuse(call, GPUTALLY_REFUSED_RING_MEMORY, limit_mib);

	ret = allocate_pages(ring, FIRST_DATA_PAGE + (size >> PAGE_SHIFT));
	if (ret)
		return ret;
	memory = vmap(ring->pages, ring->page_count, VM_MAP | VM_USERMAP, PAGE_KERNEL);
	if (!memory)
		return -ENOMEM;
	ring->producer = memory + PRODUCER_PAGE * PAGE_SIZE;
	ring->consumer = memory + CONSUMER_PAGE * PAGE_SIZE;
	ring->data = memory + FIRST_DATA_PAGE * PAGE_SIZE;

	ring->head = FIRST_INDEX;
	ring->producer->data_size = size;
	ring->producer->head = FIRST_INDEX;
	ring->consumer->tail = FIRST_INDEX;
	return 0;
}

/* Also accepts a ring that is all zeros. */
void tally_ring_fini(struct tally_ring *ring)
{
	vunmap(ring->producer);
	while (ring->page_count) {
		__free_page(ring->pages[--ring->page_count]);
		cond_resched();
	}
	kvfree(ring->pages);
	atomic_long_sub(ring->size >> PAGE_SHIFT, &pages_in_rings);
}

int tally_ring_mmap(struct tally_ring *ring, struct vm_area_struct *vma)
{
	unsigned long size = PAGE_SIZE, first_page;

	switch (vma->vm_pgoff) {
	case GPUTALLY_MMAP_PRODUCER >> PAGE_SHIFT:
		first_page = PRODUCER_PAGE;
		break;
	case GPUTALLY_MMAP_CONSUMER >> PAGE_SHIFT:
		first_page = CONSUMER_PAGE;
		break;
	case GPUTALLY_MMAP_DATA >> PAGE_SHIFT:
		first_page = FIRST_DATA_PAGE;
		size = ring->size;
		break;
	default:
		return -EINVAL;
	}
	if (vma->vm_end - vma->vm_start != size || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	if (first_page != CONSUMER_PAGE) {
		if (vma->vm_flags & VM_WRITE)
			return -EACCES;
		tally_vm_flags_clear(vma, VM_MAYWRITE);
	}
	return remap_vmalloc_range(vma, ring->producer, first_page);
}

u32 tally_ring_tail(const struct tally_ring *ring)
{
	return smp_load_acquire(&ring->consumer->tail);	/* A, pairs with D */
}

/* Free bytes; 0 if the reader has stored a tail that makes no sense. */
u32 tally_ring_room(const struct tally_ring *ring)
{
	return ring->size - min(ring->head - tally_ring_tail(ring), ring->size);
}

/*
 * The caller has checked for room. The place depends only on our own copy of the head, so
 * nothing that the reader stores can move a write outside the ring.
 */
void tally_ring_write(struct tally_ring *ring, const void *bytes, u32 length)
{
	u32 offset = ring->head & (ring->size - 1);
	u32 first = min(length, ring->size - offset);

	if (WARN_ON_ONCE(length > ring->size))
		return;
	memcpy(ring->data + offset, bytes, first);
	memcpy(ring->data, bytes + first, length - first);
	ring->head += length;
}

void tally_ring_publish(struct tally_ring *ring)
{
	smp_store_release(&ring->producer->head, ring->head);	/* B, pairs with C */
}
