// SPDX-License-Identifier: MIT
/*
 * The hardware scheduler (HWS): the firmware that runs the queues of KFD, ROCm's part of amdgpu,
 * up to gfx10.3. KFD hands it a run list, which names each process and then that process's queues.
 * For any change, KFD takes all queues off and sends a new list. What must outlast that is in
 * memory: a queue's indexes, and its descriptor, the MQD.
 */
#include <err.h>
#include <stdlib.h>

#include "soc.h"

#define MAP_PROCESS		0xa1
#define MAP_QUEUES		0xa2
#define   ENGINE(first)		((first) >> 26 & 7)	/* 0 for compute, unless extended */
#define   EXTENDED_ENGINE(first) ((first) >> 2 & 3)
#define   DOORBELL(second)	((second) >> 2 & 0x3ffffff)

/* Queues for the DMA engines are left out: their doorbells do nothing. */
static void map_queue(struct gpu *gpu, const uint32_t *process, const uint32_t *body)
{
	struct soc *soc = gpu->soc;
	struct aql_queue *queue = &soc->aql_queues[soc->aql_queue_count];

	if (ENGINE(body[0]) || EXTENDED_ENGINE(body[0]))
		return;
	if (soc->aql_queue_count++ == MAX_QUEUES)
		errx(1, "KFD runs more than %d queues", MAX_QUEUES);
	*queue = (struct aql_queue){
		cp_queue_of_mqd(gpu, pair(body + 2)),
		.mqd = pair(body + 2), .pasid = process[0] & 0xffff,
	};
	queue->ring.doorbell = DOORBELL(body[1]);
	queue->ring.vmid = PROCESS_VMID;
	queue->ring.page_table = pair(process + 1);

	/* The doorbell may have rung while the queue was off. */
	gmc_set_page_table(gpu, PROCESS_VMID, queue->ring.page_table);
	gmc_load(gpu, PROCESS_VMID, pair(body + 4), &queue->write_index,
		 sizeof(queue->write_index));
	aql_run(gpu, queue);
}

void hws_run_list(struct gpu *gpu, uint64_t address, size_t count)
{
	uint32_t *dwords = gmc_load_commands(gpu, 0, address, count);
	const uint32_t *process = NULL;

	hws_unmap_all(gpu);
	for (size_t at = 0; at < count; at += (dwords[at] >> 16 & 0x3fff) + 2) {
		unsigned int opcode = dwords[at] >> 8 & 0xff;

		if (opcode == MAP_PROCESS)
			process = dwords + at + 1;
		else if (opcode == MAP_QUEUES && process)
			map_queue(gpu, process, dwords + at + 1);
	}
	free(dwords);
}

void hws_unmap_all(struct gpu *gpu)
{
	gpu->soc->aql_queue_count = 0;
}

/* The doorbell is given the index of the last packet that is ready. */
void hws_ring_doorbell(struct gpu *gpu, uint32_t doorbell, uint64_t index)
{
	for (size_t i = 0; i < gpu->soc->aql_queue_count; i++) {
		struct aql_queue *queue = &gpu->soc->aql_queues[i];

		if (queue->ring.doorbell != doorbell)
			continue;
		if (queue->write_index <= index)
			queue->write_index = index + 1;
		aql_run(gpu, queue);
	}
}

/* Goes on with the queues that wait for a change in memory. Returns whether any still does. */
bool hws_poll(struct gpu *gpu)
{
	bool waits = false;

	for (size_t i = 0; i < gpu->soc->aql_queue_count; i++) {
		struct aql_queue *queue = &gpu->soc->aql_queues[i];

		if (queue->waits)
			aql_run(gpu, queue);
		waits |= queue->waits;
	}
	return waits;
}
