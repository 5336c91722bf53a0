// SPDX-License-Identifier: MIT
/* What counts when: the state machine, the latch, and each gate between an event and a counter. */
#include <string.h>
#include <time.h>

#include "model.h"

#define PERFMON_STATE		0xf
#define PERFMON_SAMPLE_ENABLE	BIT(10)
#define FORCE_EN		BIT(0)

/* So that a driver can see the clock run although time stands still. */
#define EARLY_LATCHES		2
#define EARLY_LATCH_CLOCKS	100

/* SQ's masks of SIMDs, and of the banks and clients of its caches. */
uint32_t perfmon_mandatory_bits(const struct gpu *gpu, const struct block *block)
{
	if (!(block->flags & IS_SQ) || is_gfx(gpu, FROM_GFX11))
		return 0;
	return is_gfx(gpu, GCN) ? 0x0f0ff000 : 0xf000;
}

static uint64_t limit(const struct block *block)
{
	if (block->flags & IS_32_BITS)
		return UINT32_MAX;
	return block->flags & IS_48_BITS ? UINT64_MAX >> 16 : UINT64_MAX;
}

static bool clock_runs(const struct gpu *gpu)
{
	return is_gfx(gpu, GCN) ? REG(gpu, CLOCK_CONTROL) & 1 : gpu->stable_pstate;
}

/* AMD has seen FORCE_EN make gfx11.5 count every program's waves. Earlier chips have it too. */
static bool is_forced(const struct gpu *gpu, const struct block *block)
{
	enum register_id control = block->flags & IS_SQG ? SQG_CONTROL2 : SQ_CONTROL2;

	return block->flags & (IS_SQ | IS_SQG) && REG(gpu, control) & FORCE_EN &&
	       (gpu->force_works || is_gfx(gpu, FROM_GFX11));
}

static bool passes_window(const struct gpu *gpu, const struct block *block, unsigned int event)
{
	bool is_l2 = block->scope == PER_SLICE || block->scope == PER_ARBITER;

	return gpu->open_windows & gpu->present_window || block->flags & NOT_WINDOWED ||
	       (event < 32 && block->unwindowed & BIT(event)) || is_forced(gpu, block) ||
	       (is_l2 && !gpu->l2_needs_window);
}

/* How much of @amount the masks of an engine's SQ or SQG let through. */
static uint64_t apply_masks(const struct gpu *gpu, const struct block *block, struct place place,
			    unsigned int stage, uint64_t amount)
{
	enum register_id control = block->flags & IS_SQG ? SQG_CONTROL : SQ_CONTROL;
	uint32_t present = topology_cores(gpu, place);
	uint32_t enabled = present & gpu->regs[SQ_CU_MASK][place.se][0];

	if (!(block->flags & (IS_SQ | IS_SQG)))
		return amount;
	if (!(gpu->regs[control][place.se][0] & BIT(stage)))
		return 0;
	if (!is_gfx(gpu, GCN))
		return amount;
	if (!enabled)
		return 0;
	return (__uint128_t)amount * __builtin_popcount(enabled) / __builtin_popcount(present);
}

static void advance(const struct block *block, struct counter *counter, uint64_t amount)
{
	if (block->flags & IS_32_BITS && amount > UINT32_MAX - counter->live)
		counter->live = UINT32_MAX;
	else
		counter->live = (counter->live + amount) & limit(block);
}

static void add_to_slot(struct gpu *gpu, const struct work *work, unsigned int stage,
			struct unit *unit, unsigned int slot)
{
	const struct block *block = work->bank->block;
	struct place place = unit->place;
	enum scope scope = block->scope;
	uint64_t amount;

	if (block->flags & SLOT_IS_ENGINE) {
		place.se = slot;
		scope = PER_ENGINE;
	}
	if (!topology_has(gpu, scope, place))
		return;
	amount = work->amount + work->step * (10000 * gpu->die + 1000 * place.se + 100 * place.sh +
					      place.instance);
	advance(block, &unit->counter[slot], apply_masks(gpu, block, place, stage, amount));
}

void perfmon_add(struct gpu *gpu, const struct work *work, unsigned int stage)
{
	const struct block *block = work->bank->block;
	uint32_t select = work->event | perfmon_mandatory_bits(gpu, block);

	if (gpu->state != COUNTING || !clock_runs(gpu) || !passes_window(gpu, block, work->event))
		return;
	for_each_unit(unit, work->bank) {
		for (unsigned int slot = 0; slot < work->bank->slots; slot++)
			if (unit->counter[slot].select == select)
				add_to_slot(gpu, work, stage, unit, slot);
		if (work->on_one_unit && topology_has(gpu, block->scope, unit->place))
			break;
	}
}

void perfmon_add_clocks(struct gpu *gpu, uint64_t clocks)
{
	gpu->clocks += clocks;
	for_each_bank(bank, gpu)
		if (bank->block->flags & COUNTS_CLOCKS)
			perfmon_add(gpu, &(struct work){ bank, .amount = clocks }, 0);
}

/* At 1 GHz. */
void perfmon_follow_host(struct gpu *gpu)
{
	struct timespec now;
	uint64_t ns;

	clock_gettime(CLOCK_MONOTONIC, &now);
	ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	if (gpu->free_running)
		perfmon_add_clocks(gpu, ns - gpu->host_ns);
	gpu->host_ns = ns;
}

static void latch(struct gpu *gpu)
{
	if (gpu->early_latches) {
		gpu->early_latches--;
		perfmon_add_clocks(gpu, EARLY_LATCH_CLOCKS);
	}
	for_each_bank(bank, gpu)
		for_each_unit(unit, bank)
			for (unsigned int slot = 0; slot < bank->slots; slot++)
				unit->counter[slot].latched = unit->counter[slot].live;
}

static void clear(struct gpu *gpu)
{
	for_each_bank(bank, gpu)
		for_each_unit(unit, bank)
			for (unsigned int slot = 0; slot < bank->slots; slot++)
				if (!(bank->block->flags & SOFTWARE_CLEARS))
					unit->counter[slot].live = 0;
}

static bool has_sq_selected(struct gpu *gpu)
{
	for_each_bank(bank, gpu)
		for_each_unit(unit, bank)
			for (unsigned int slot = 0; slot < bank->slots; slot++)
				if (bank->block->flags & IS_SQ &&
				    unit->counter[slot].select & block_event_mask(bank->block, 0))
					return true;
	return false;
}

static void check_control(struct gpu *gpu, uint32_t value)
{
	if ((value & ~PERFMON_SAMPLE_ENABLE) > STOPPED)
		violation(gpu, "CP_PERFMON_CNTL %#x asks for more than plain counting", value);
	else if ((value & PERFMON_STATE) == STOPPED && is_gfx(gpu, GFX10) && has_sq_selected(gpu))
		violation(gpu, "stopped with an SQ counter selected, which hangs gfx10.3");
}

/* A write to CP_PERFMON_CNTL. It starts before it latches, and latches before it stops. */
void perfmon_control(struct gpu *gpu, enum agent agent, uint32_t value)
{
	enum perfmon_state state = value & PERFMON_STATE;
	bool obeyed = agent != CPU || gpu->cpu_start;

	if (agent != TRUSTED)
		check_control(gpu, value);
	REG(gpu, PERFMON_CONTROL) = value;

	if (obeyed && state == COUNTING && gpu->state != COUNTING) {
		gpu->state = COUNTING;
		gpu->early_latches = agent == PACKET ? 0 : EARLY_LATCHES;
	}
	if (obeyed && value & PERFMON_SAMPLE_ENABLE) {
		gpu->latches += agent != TRUSTED;
		latch(gpu);
	}
	if (state != COUNTING)
		gpu->state = state;
	if (state == RESET)
		clear(gpu);
}

void perfmon_preset(struct gpu *gpu, uint64_t value)
{
	for_each_bank(bank, gpu)
		for_each_unit(unit, bank)
			for (unsigned int slot = 0; slot < bank->slots; slot++)
				unit->counter[slot].live = value & limit(bank->block);
}

void perfmon_reset(struct gpu *gpu)
{
	gpu->state = RESET;
	gpu->open_windows = 0;
	for_each_bank(bank, gpu)
		for_each_unit(unit, bank)
			memset(unit->counter, 0, sizeof(unit->counter));
}
