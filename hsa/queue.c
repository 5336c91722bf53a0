// SPDX-License-Identifier: MIT
/* Adding a packet to a queue, which other threads may be writing to as well. */
#include <string.h>
#include <unistd.h>

#include "tool.h"

#define ROOM_CHECK_US	100

/* Only a slot that is free is taken, because one that is left empty would stop the queue. */
static bool take_slot(const hsa_queue_t *queue, uint64_t *index)
{
	*index = runtime.queue_load_write_index_scacquire(queue);
	return *index - runtime.queue_load_read_index_scacquire(queue) < queue->size &&
	       runtime.queue_cas_write_index_scacq_screl(queue, *index, *index + 1) == *index;
}

bool queue_submit(const hsa_queue_t *queue, const void *packet, const atomic_bool *is_stopping)
{
	uint32_t *slot, first;
	uint64_t index;

	while (!take_slot(queue, &index)) {
		if (is_stopping && *is_stopping)
			return false;
		usleep(ROOM_CHECK_US);
	}
	/* The GPU may take the packet as soon as its first dword, which has the type, is there. */
	slot = (uint32_t *)((union aql_packet *)queue->base_address + index % queue->size);
	memcpy(&first, packet, sizeof(first));
	memcpy(slot + 1, (const char *)packet + sizeof(first),
	       sizeof(union aql_packet) - sizeof(first));
	__atomic_store_n(slot, first, __ATOMIC_RELEASE);
	runtime.signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
	return true;
}
