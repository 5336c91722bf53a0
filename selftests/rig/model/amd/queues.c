// SPDX-License-Identifier: MIT
/* The rings of all engines. A ring runs to its end before the write to its doorbell returns. */
#include <err.h>
#include <stdlib.h>

#include "soc.h"

static const struct {
	void (*execute)(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords,
			size_t count);
	uint32_t pointer_scale;		/* what a dword adds to the ring's pointers */
} engines[] = {
	[GRAPHICS_QUEUE] = { cp_execute, 1 },
	[COMPUTE_QUEUE] = { cp_execute, 1 },
	[SDMA_QUEUE] = { sdma_execute, 4 },
	[MES_QUEUE] = { mes_execute, 1 },
};

/* The queue with this doorbell, or else the first free place. */
static struct queue *find(struct gpu *gpu, uint32_t doorbell)
{
	for (struct queue *queue = gpu->soc->queues; queue < gpu->soc->queues + MAX_QUEUES; queue++)
		if (queue->kind == NO_QUEUE || queue->doorbell == doorbell)
			return queue;
	errx(1, "amdgpu uses more than %d doorbells", MAX_QUEUES);
}

/* Replaces the queue that had the same doorbell. */
void queues_add(struct gpu *gpu, const struct queue *queue)
{
	struct queue *place = find(gpu->package, queue->doorbell);

	*place = *queue;
	place->die = gpu;
}

static uint32_t *fetch(struct gpu *gpu, const struct queue *queue, size_t count)
{
	uint32_t *dwords = calloc(count + SPARE_DWORDS, sizeof(*dwords));

	if (!dwords)
		err(1, "a ring of %zu dwords", count);
	for (size_t i = 0; i < count; i++)
		gmc_load(gpu, queue->vmid,
			 queue->base + (queue->read_pointer + i) % queue->dwords * sizeof(*dwords),
			 &dwords[i], sizeof(*dwords));
	return dwords;
}

void queues_ring_doorbell(struct gpu *gpu, uint32_t doorbell, uint32_t write_pointer)
{
	struct queue *queue = find(gpu, doorbell);
	uint32_t end, count, *dwords;

	if (queue->kind == NO_QUEUE)
		return;
	gpu = queue->die;
	end = write_pointer / engines[queue->kind].pointer_scale;
	count = (end - queue->read_pointer) % queue->dwords;
	/*
	 * Linux 6.1 resumes a compute ring where it left off, which the model has forgotten. The
	 * rest of that ring is NOPs, so it does no harm to start at 0, even a whole lap before.
	 */
	if (!count && queue->kind == COMPUTE_QUEUE && !queue->has_run)
		count = queue->dwords;
	if (!count)
		return;
	queue->has_run = true;

	if (queue->page_table)
		gmc_set_page_table(gpu, queue->vmid, queue->page_table);
	dwords = fetch(gpu, queue, count);
	queue->read_pointer = end;
	gmc_store(gpu, queue->vmid, queue->report, &write_pointer, sizeof(write_pointer));
	engines[queue->kind].execute(gpu, queue, dwords, count);
	free(dwords);
}
