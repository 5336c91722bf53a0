// SPDX-License-Identifier: MIT
/* The engines' registers, and Haswell's way to submit, which is to move a ring's tail. */
#include <string.h>

#include "engine.h"

/* From an engine's base */
#define RING		0x030	/* a struct ring */
#define IDLE_WAIT	0x054
#define STATUS_PAGE	0x080
#define INSTRUCTION_MODE 0x0c0
#define RESET_CONTROL	0x0d0

/* The fuses say which of these a GPU has. */
const struct engine_info engines[ENGINES] = {
	[RENDER] = { CLASS_RENDER, 0, 0x2000, 0x2000, 0x4080 },
	[COPY] = { CLASS_COPY, 0, 0x22000, 0x22000, 0x4280 },
	[PAGING_COPY] = { CLASS_COPY, 1, 0x3ee000 },
	[VIDEO] = { CLASS_VIDEO, 0, 0x1c0000, 0x12000, 0x4180 },
	[VIDEO2] = { CLASS_VIDEO, 1, 0, 0x1c000 },
	[ENHANCE] = { CLASS_ENHANCE, 0, 0x1c8000, 0x1a000, 0x4380 },
	[COMPUTE] = { CLASS_COMPUTE, 0, 0x1a000 },
	[COMPUTE2] = { CLASS_COMPUTE, 1, 0x1c000 },
	[COMPUTE3] = { CLASS_COMPUTE, 2, 0x1e000 },
	[COMPUTE4] = { CLASS_COMPUTE, 3, 0x26000 },
};

/* 0 if the generation has no such engine. */
uint32_t engine_base(const struct gpu *gpu, enum engine_id id)
{
	return generation(gpu) >= GEN11 ? engines[id].base : engines[id].old_base;
}

/* Returns an engine's id, or -1. */
int engine_find(enum engine_class class, int instance)
{
	for (int id = 0; id < ENGINES; id++)
		if (engines[id].base && engines[id].class == class &&
		    engines[id].instance == instance)
			return id;
	return -1;
}

/* xe compares the wait with another, and complains if it is the shorter. */
void engine_init(struct gpu *gpu)
{
	for (int id = 0; id < ENGINES && has_quirk(gpu, HAS_MEDIA_GT); id++)
		if (engine_base(gpu, id))
			REG(gpu, engine_base(gpu, id) + IDLE_WAIT) = 0x40;
}

uint32_t engine_status_page(const struct gpu *gpu, enum engine_id id)
{
	if (generation(gpu) == GEN7_5)
		return REG(gpu, engines[id].haswell_status_page);
	return REG(gpu, engine_base(gpu, id) + STATUS_PAGE);
}

static void run_legacy_ring(struct gpu *gpu, enum engine_id id)
{
	uint32_t *registers = &REG(gpu, engine_base(gpu, id) + RING);
	struct ring ring;

	memcpy(&ring, registers, sizeof(ring));
	if (ring.control & 1)
		commands_run_ring(gpu, id, NULL, &ring);
	memcpy(registers, &ring, sizeof(ring));
}

void engine_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	for (int id = 0; id < ENGINES; id++) {
		uint32_t relative = offset - engine_base(gpu, id);

		if (!engine_base(gpu, id))
			continue;
		if (relative == RESET_CONTROL)
			REG(gpu, offset) = value & 1 ? 3 : 0;	/* ready as soon as asked */
		else if (relative == INSTRUCTION_MODE)
			REG(gpu, offset) = 0;			/* the flush is done */
		else if (relative == RING && generation(gpu) == GEN7_5)
			run_legacy_ring(gpu, id);
		else if (relative < ENGINE_SIZE && generation(gpu) != GEN7_5)
			execlists_write(gpu, id, relative, value);
	}
}
