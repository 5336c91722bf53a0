// SPDX-License-Identifier: MIT
/* The engines' interrupts, in three designs. The masks are ignored. */
#include "engine.h"

#define MASTER_ENABLE	BIT(31)

#define HASWELL_MASTER	0x4400c
#define HASWELL_CAUSES	0x44018
#define HASWELL_POWER_CAUSES 0x44028	/* which has the video enhancer's too */

#define GEN8_MASTER	0x44200
#define GEN8_CAUSES(n)	(0x44308 + 0x10 * (n))

#define GEN11_MASTER	0x190010
#define BANK0_PENDING	0x190018
#define BANK0_IDENTITY	0x190060
#define BANK0_SELECTOR	0x190070

static const struct {
	uint32_t haswell_shift;
	uint32_t gen8_causes, gen8_shift, gen8_master_bit;
	uint32_t gen11_bit, gen11_class;
} wiring[ENGINES] = {
	[RENDER] = { 0, GEN8_CAUSES(0), 0, BIT(0), BIT(0), 0 },
	[COPY] = { 22, GEN8_CAUSES(0), 16, BIT(1), BIT(15), 3 },
	[VIDEO] = { 12, GEN8_CAUSES(1), 0, BIT(2) },
	[VIDEO2] = { 0, GEN8_CAUSES(1), 16, BIT(3) },
	[ENHANCE] = { 10, GEN8_CAUSES(3), 0, BIT(6) },
};

static uint32_t master_register(const struct gpu *gpu)
{
	if (generation(gpu) == GEN7_5)
		return HASWELL_MASTER;
	return generation(gpu) < GEN11 ? GEN8_MASTER : GEN11_MASTER;
}

/* Before Gen11: the register that shows an engine's events, and in @shift where. */
static uint32_t cause_register(const struct gpu *gpu, enum engine_id id, uint32_t *shift)
{
	if (generation(gpu) == GEN7_5) {
		*shift = wiring[id].haswell_shift;
		return id == ENHANCE ? HASWELL_POWER_CAUSES : HASWELL_CAUSES;
	}
	*shift = wiring[id].gen8_shift;
	return wiring[id].gen8_causes;
}

static void acknowledge(struct gpu *gpu, enum engine_id id, uint32_t offset, uint32_t value)
{
	struct engine *engine = &gpu->engine[id];
	uint32_t shift;

	if (generation(gpu) < GEN11) {
		if (offset == cause_register(gpu, id, &shift)) {
			engine->events &= ~(value >> shift);
			REG(gpu, offset) = 0;
		}
	} else if (offset == BANK0_SELECTOR && value && value == wiring[id].gen11_bit) {
		REG(gpu, BANK0_IDENTITY) = BIT(31) | wiring[id].gen11_class << 16 | engine->events;
		engine->events = 0;
	}
}

/* Shows the events in the registers. True if there are any. */
static bool show_events(struct gpu *gpu)
{
	uint32_t *master = &REG(gpu, master_register(gpu)), pending = 0, shift;

	for (int id = 0; id < ENGINES; id++) {
		if (!gpu->engine[id].events)
			continue;
		if (generation(gpu) >= GEN11) {
			pending |= wiring[id].gen11_bit;
		} else {
			uint32_t causes = cause_register(gpu, id, &shift);

			REG(gpu, causes) |= gpu->engine[id].events << shift;
			pending |= wiring[id].gen8_master_bit;
		}
	}
	if (generation(gpu) >= GEN11) {
		REG(gpu, BANK0_PENDING) = pending;
		*master = (*master & MASTER_ENABLE) | !!pending;
	} else if (generation(gpu) >= GEN8) {
		*master = (*master & MASTER_ENABLE) | pending;
	}
	return pending;
}

void interrupts_post(struct gpu *gpu, enum engine_id id, uint32_t events)
{
	gpu->engine[id].events |= events;
	gpu->has_new_events = true;
}

/* After any write, which may also have made an engine run. */
void interrupts_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	uint32_t master = master_register(gpu);

	for (int id = 0; id < ENGINES; id++)
		acknowledge(gpu, id, offset, value);
	if (show_events(gpu) && (gpu->has_new_events || offset == master) &&
	    (REG(gpu, master) & MASTER_ENABLE))
		pci_interrupt(&gpu->device);
	gpu->has_new_events = false;
}
