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
 * B pairs with C, so that a record is whole before it is read. D pairs with A,
 * so that it has been read before it is overwritten.
 */
#include <linux/vmalloc.h>

#include "backend.h"
#include "compat.h"
#include "ring.h"

/* Like jiffies, the indices wrap early, so that code that mishandles it fails at once. */
#define FIRST_INDEX	((u32)-SZ_16K)

/* A ring outlives its capture, so the limit on readers is none on memory. */
static atomic_long_t pages_in_rings;

int tally_ring_init(struct tally_ring *ring, u32 size, struct gputally_call *call)
{
	long limit = totalram_pages() / 2, limit_mib = limit / (SZ_1M / PAGE_SIZE);

	ring->size = size;
	if (atomic_long_add_return(size >> PAGE_SHIFT, &pages_in_rings) > limit)
		return tally_refuse(call, GPUTALLY_REFUSED_RING_MEMORY, limit_mib);

	ring->producer = vmalloc_user(PAGE_SIZE);
	ring->consumer = vmalloc_user(PAGE_SIZE);
	ring->data = vmalloc_user(size);
	if (!ring->producer || !ring->consumer || !ring->data)
		return -ENOMEM;

	ring->head = FIRST_INDEX;
	ring->producer->data_size = size;
	ring->producer->head = FIRST_INDEX;
	ring->consumer->tail = FIRST_INDEX;
	return 0;
}

/* Also for a ring that is zeroed, or whose tally_ring_init() failed. */
void tally_ring_fini(struct tally_ring *ring)
{
	vfree(ring->data);
	vfree(ring->consumer);
	vfree(ring->producer);
	atomic_long_sub(ring->size >> PAGE_SHIFT, &pages_in_rings);
}

int tally_ring_mmap(struct tally_ring *ring, struct vm_area_struct *vma)
{
	unsigned long size = PAGE_SIZE;
	void *area;

	switch (vma->vm_pgoff) {
	case GPUTALLY_MMAP_PRODUCER >> PAGE_SHIFT:
		area = ring->producer;
		break;
	case GPUTALLY_MMAP_CONSUMER >> PAGE_SHIFT:
		area = ring->consumer;
		break;
	case GPUTALLY_MMAP_DATA >> PAGE_SHIFT:
		area = ring->data;
		size = ring->size;
		break;
	default:
		return -EINVAL;
	}
	if (vma->vm_end - vma->vm_start != size || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	if (area != ring->consumer) {
		if (vma->vm_flags & VM_WRITE)
			return -EACCES;
		tally_vm_flags_clear(vma, VM_MAYWRITE);
	}
	return remap_vmalloc_range(vma, area, 0);
}

u32 tally_ring_tail(const struct tally_ring *ring)
{
	return smp_load_acquire(&ring->consumer->tail);	/* A, pairs with D */
}

u32 tally_ring_room(const struct tally_ring *ring)
{
	return ring->size - min(ring->head - tally_ring_tail(ring), ring->size);
}

/* Whatever the reader does to the tail, this stays inside the ring. */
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
