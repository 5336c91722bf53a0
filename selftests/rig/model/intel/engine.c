// SPDX-License-Identifier: MIT
/* The engines' registers, and Haswell's way to submit, which is to move a ring's tail. */
#include <string.h>

#include "engine.h"

/* From an engine's base */
#define RING		0x030	/* a struct ring */
#define STATUS_PAGE	0x080
#define INSTRUCTION_MODE 0x0c0
#define RESET_CONTROL	0x0d0
#define ENGINE_SIZE	0x600

/* From Gen11 on, the video engines are elsewhere, and fused off. */
static const struct {
	uint32_t base, haswell_status_page;
} engines[ENGINES] = {
	[RENDER] = { 0x2000, 0x4080 },
	[COPY] = { 0x22000, 0x4280 },
	[VIDEO] = { 0x12000, 0x4180 },
	[VIDEO2] = { 0x1c000 },
	[ENHANCE] = { 0x1a000, 0x4380 },
};

uint32_t engine_status_page(const struct gpu *gpu, enum engine_id id)
{
	if (generation(gpu) == GEN7_5)
		return REG(gpu, engines[id].haswell_status_page);
	return REG(gpu, engines[id].base + STATUS_PAGE);
}

static void run_legacy_ring(struct gpu *gpu, enum engine_id id)
{
	uint32_t *registers = &REG(gpu, engines[id].base + RING);
	struct ring ring;

	memcpy(&ring, registers, sizeof(ring));
	if (ring.control & 1)
		commands_run_ring(gpu, id, NULL, &ring);
	memcpy(registers, &ring, sizeof(ring));
}

void engine_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	for (int id = 0; id < ENGINES; id++) {
		uint32_t relative = offset - engines[id].base;

		if (relative == RESET_CONTROL)
			REG(gpu, offset) = value & 1 ? 3 : 0;	/* ready as soon as asked */
		else if (relative == INSTRUCTION_MODE)
			REG(gpu, offset) = 0;			/* the flush is done */
		else if (relative == RING && generation(gpu) == GEN7_5)
			run_legacy_ring(gpu, id);
		else if (relative < ENGINE_SIZE && generation(gpu) != GEN7_5)
			execlists_write(gpu, id, relative, value);
	}
	interrupts_write(gpu, offset, value);
}
