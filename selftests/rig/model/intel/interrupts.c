// SPDX-License-Identifier: MIT
/* The interrupts of the engines and the GuC, in three designs. The masks are ignored. */
#include "engine.h"

#define MASTER_ENABLE	BIT(31)

#define HASWELL_MASTER	0x4400c
#define HASWELL_CAUSES	0x44018
#define HASWELL_POWER_CAUSES 0x44028	/* which has the video enhancer's too */

#define GEN8_MASTER	0x44200
#define GEN8_CAUSES(n)	(0x44308 + 0x10 * (n))

#define GEN11_MASTER	0x190010
#define TILE_MASTER	0x190008	/* from Gen12.5, above that */
#define BANKS		2
#define PENDING(bank)	(0x190018 + 4 * (bank))
#define IDENTITY(bank)	(0x190060 + 4 * (bank))
#define   IDENTITY_VALID BIT(31)
#define SELECTOR(bank)	(0x190070 + 4 * (bank))

#define GUC_HAS_MESSAGES BIT(15)

/* Before Gen11 */
static const struct {
	uint32_t haswell_shift;
	uint32_t gen8_causes, gen8_shift, gen8_master_bit;
} wiring[ENGINES] = {
	[RENDER] = { 0, GEN8_CAUSES(0), 0, BIT(0) },
	[COPY] = { 22, GEN8_CAUSES(0), 16, BIT(1) },
	[VIDEO] = { 12, GEN8_CAUSES(1), 0, BIT(2) },
	[VIDEO2] = { 0, GEN8_CAUSES(1), 16, BIT(3) },
	[ENHANCE] = { 10, GEN8_CAUSES(3), 0, BIT(6) },
};

/* From Gen11 on, a source has a bit in a bank, and tells its class and instance when selected. */
static const struct {
	uint32_t bank, bit, class, instance;
} sources[INTERRUPT_SOURCES] = {
	[RENDER] = { 0, BIT(0), CLASS_RENDER, 0 },
	[COPY] = { 0, BIT(15), CLASS_COPY, 0 },
	[PAGING_COPY] = { 0, BIT(23), CLASS_COPY, 8 },
	[VIDEO] = { 1, BIT(0), CLASS_VIDEO, 0 },
	[ENHANCE] = { 1, BIT(31), CLASS_ENHANCE, 0 },
	[COMPUTE] = { 0, BIT(4), CLASS_COMPUTE, 0 },
	[COMPUTE2] = { 0, BIT(5), CLASS_COMPUTE, 1 },
	[COMPUTE3] = { 0, BIT(6), CLASS_COMPUTE, 2 },
	[COMPUTE4] = { 0, BIT(7), CLASS_COMPUTE, 3 },
	[ENGINES + MAIN_GT] = { 0, BIT(25), CLASS_GUC, 0 },
	[ENGINES + MEDIA_GT] = { 0, BIT(24), CLASS_GUC, 16 },
};

static uint32_t master_register(const struct gpu *gpu)
{
	if (generation(gpu) == GEN7_5)
		return HASWELL_MASTER;
	if (generation(gpu) < GEN11)
		return GEN8_MASTER;
	return generation(gpu) < GEN12_5 ? GEN11_MASTER : TILE_MASTER;
}

static void show_in_master(struct gpu *gpu, uint32_t master, uint32_t pending)
{
	REG(gpu, master) = (REG(gpu, master) & MASTER_ENABLE) | pending;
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

static void clear_causes(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	uint32_t shift;

	for (int id = 0; id < ENGINES; id++) {
		if (engine_base(gpu, id) && offset == cause_register(gpu, id, &shift)) {
			gpu->events[id] &= ~(value >> shift);
			REG(gpu, offset) = 0;
		}
	}
}

/* True if there are any. */
static bool show_causes(struct gpu *gpu)
{
	uint32_t pending = 0, shift;

	for (int id = 0; id < ENGINES; id++) {
		if (gpu->events[id]) {
			uint32_t causes = cause_register(gpu, id, &shift);

			REG(gpu, causes) |= gpu->events[id] << shift;
			pending |= wiring[id].gen8_master_bit;
		}
	}
	if (generation(gpu) >= GEN8)
		show_in_master(gpu, GEN8_MASTER, pending);
	return pending;
}

static void select_source(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	for (int n = 0; n < INTERRUPT_SOURCES; n++) {
		if (offset != SELECTOR(sources[n].bank) || !value || value != sources[n].bit)
			continue;
		REG(gpu, IDENTITY(sources[n].bank)) = IDENTITY_VALID | sources[n].instance << 20 |
						      sources[n].class << 16 | gpu->events[n];
		gpu->events[n] = 0;
	}
}

/* True if any source has events. */
static bool show_sources(struct gpu *gpu)
{
	uint32_t banks = 0;

	for (int bank = 0; bank < BANKS; bank++)
		REG(gpu, PENDING(bank)) = 0;
	for (int n = 0; n < INTERRUPT_SOURCES; n++) {
		if (gpu->events[n]) {
			REG(gpu, PENDING(sources[n].bank)) |= sources[n].bit;
			banks |= BIT(sources[n].bank);
		}
	}
	show_in_master(gpu, GEN11_MASTER, banks);
	if (master_register(gpu) == TILE_MASTER)
		show_in_master(gpu, TILE_MASTER, !!banks);
	return banks;
}

void interrupts_post(struct gpu *gpu, enum engine_id id, uint32_t events)
{
	gpu->events[id] |= events;
	gpu->has_new_events = true;
}

void interrupts_post_from_guc(struct gpu *gpu, enum gt gt)
{
	gpu->events[ENGINES + gt] |= GUC_HAS_MESSAGES;
	gpu->has_new_events = true;
}

/* Shows what has been posted in the registers, and interrupts the CPU if any of it is new. */
void interrupts_raise(struct gpu *gpu)
{
	bool pending = generation(gpu) < GEN11 ? show_causes(gpu) : show_sources(gpu);

	if (pending && gpu->has_new_events && (REG(gpu, master_register(gpu)) & MASTER_ENABLE))
		pci_interrupt(&gpu->device);
	gpu->has_new_events = false;
}

/* After any write, which may also have made an engine run. */
void interrupts_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	if (generation(gpu) < GEN11)
		clear_causes(gpu, offset, value);
	else
		select_source(gpu, offset, value);
	/* Events that came while the master was off are signalled as it is turned on. */
	gpu->has_new_events |= offset == master_register(gpu);
	interrupts_raise(gpu);
}
