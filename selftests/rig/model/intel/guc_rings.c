// SPDX-License-Identifier: MIT
/*
 * The two rings of messages between the driver and the GuC, which are in the GGTT. A message is a
 * header, which holds a fence number and a length, and then that many words.
 */
#include "guc.h"

/* Dwords of a ring's descriptor. Both count dwords. */
#define HEAD	0
#define TAIL	1

#define FENCE_SHIFT	16
#define LENGTH		0xff

static uint32_t *ring_word(struct gpu *gpu, const struct guc_ring *ring, uint32_t index)
{
	return ggtt_dword(gpu, ring->start + 4 * index % ring->bytes);
}

/* An answer has the @fence of its request, and an event has none. */
void guc_rings_send(struct gpu *gpu, struct guc *guc, uint32_t fence, const uint32_t *words,
		    uint32_t count)
{
	const struct guc_ring *ring = &guc->to_driver;
	uint32_t *tail = ggtt_dword(gpu, ring->descriptor + 4 * TAIL);

	*ring_word(gpu, ring, *tail) = fence << FENCE_SHIFT | count;
	for (uint32_t i = 0; i < count; i++)
		*ring_word(gpu, ring, *tail + 1 + i) = words[i];
	__atomic_store_n(tail, (*tail + 1 + count) % (ring->bytes / 4), __ATOMIC_RELEASE);
	interrupts_post_from_guc(gpu, guc - gpu->guc);
}

void guc_rings_receive(struct gpu *gpu, struct guc *guc)
{
	const struct guc_ring *ring = &guc->from_driver;
	uint32_t *head = ggtt_dword(gpu, ring->descriptor + 4 * HEAD);
	const uint32_t *tail = ggtt_dword(gpu, ring->descriptor + 4 * TAIL);

	while (*head != __atomic_load_n(tail, __ATOMIC_ACQUIRE)) {
		uint32_t header = *ring_word(gpu, ring, *head), length = header & LENGTH;
		uint32_t request[GUC_MAX_WORDS] = {}, answer;

		for (uint32_t i = 0; i < length; i++)
			request[i] = *ring_word(gpu, ring, *head + 1 + i);
		*head = (*head + 1 + length) % (ring->bytes / 4);
		if (!length)	/* padding, before the end of the ring */
			continue;
		answer = GUC_FROM_GUC | GUC_SUCCESS | guc_act(gpu, guc, request);
		if ((request[0] & GUC_TYPE) == GUC_REQUEST)
			guc_rings_send(gpu, guc, header >> FENCE_SHIFT, &answer, 1);
	}
}
