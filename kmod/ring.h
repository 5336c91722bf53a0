/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_RING_H
#define GPUTALLY_RING_H

#include <linux/gputally.h>
#include <linux/mm_types.h>
#include <linux/sizes.h>

#define TALLY_RING_MIN_SIZE	SZ_64K
#define TALLY_RING_MAX_SIZE	SZ_256M

/**
 * struct tally_ring - bytes on their way to one reader
 * @pages: the memory behind @producer, @consumer and @data
 * @page_count: how many of @pages have been allocated
 * @producer: the page that the kernel writes, and never reads back
 * @consumer: the page that the reader writes, whose contents are never trusted
 * @data: the records, which the kernel never reads back
 * @size: bytes in @data, a power of two
 * @head: the end of what has been written; the reader sees it after tally_ring_publish()
 */
struct tally_ring {
	struct page **pages;
	unsigned int page_count;
	struct gputally_producer *producer;
	struct gputally_consumer *consumer;
	void *data;
	u32 size;
	u32 head;
};

int tally_ring_init(struct tally_ring *ring, u32 size, struct gputally_call *call);
void tally_ring_fini(struct tally_ring *ring);
int tally_ring_mmap(struct tally_ring *ring, struct vm_area_struct *vma);
u32 tally_ring_tail(const struct tally_ring *ring);
u32 tally_ring_room(const struct tally_ring *ring);
void tally_ring_write(struct tally_ring *ring, const void *bytes, u32 length);
void tally_ring_publish(struct tally_ring *ring);

#endif
