/* SPDX-License-Identifier: MIT */
/* For C tests in the guest: batches on i915's render engine. A failure exits. */
#ifndef GEM_H
#define GEM_H

#include <stdint.h>

#define GEM_SIZE	65536		/* bytes of the batch, and of the memory */
#define GEM_ADDRESS	0x123450000ULL	/* of the memory */

struct gem {
	int fd;
	uint32_t handles[2];
	void *memory;
	uint32_t *batch, *next;
};

void gem_open(struct gem *gem, int gpu);
uint32_t gem_create_context(const struct gem *gem);
/* Ends the batch at @gem->next, runs it and waits. The next one is written over it. */
void gem_submit(struct gem *gem, uint32_t context);

#endif
