// SPDX-License-Identifier: MIT
/* The select and result registers of the blocks. */
#include "model.h"

struct slot_register {
	struct bank *bank;	/* NULL if there is no such register */
	unsigned int slot;
	enum { SELECT, LOW, HIGH } part;
};

static struct slot_register find(struct gpu *gpu, uint32_t offset)
{
	for_each_bank(bank, gpu) {
		const struct block *block = bank->block;
		int to_high = block->flags & HIGH_BELOW_LOW ? -1 : 1;

		for (unsigned int slot = 0; slot < bank->slots; slot++) {
			uint32_t low = block->low + (int)slot * block->low_step;

			if (offset == block->select[slot])
				return (struct slot_register){ bank, slot, SELECT };
			if (offset == low)
				return (struct slot_register){ bank, slot, LOW };
			if (offset == low + to_high && !(block->flags & IS_32_BITS))
				return (struct slot_register){ bank, slot, HIGH };
		}
	}
	return (struct slot_register){};
}

bool slots_have(struct gpu *gpu, uint32_t offset)
{
	return find(gpu, offset).bank;
}

bool slots_have_select(struct gpu *gpu, uint32_t offset)
{
	struct slot_register reg = find(gpu, offset);

	return reg.bank && reg.part == SELECT;
}

static bool is_present(const struct gpu *gpu, const struct bank *bank, const struct unit *unit)
{
	return topology_has(gpu, bank->block->scope, unit->place);
}

/* A unit that is fused off answers with the registers of the next one that is not. */
static struct unit *answering_unit(struct gpu *gpu, struct bank *bank, struct unit *asked)
{
	for (unsigned int i = 0; i < bank->count; i++) {
		struct unit *unit = &bank->units[(asked - bank->units + i) % bank->count];

		if (is_present(gpu, bank, unit))
			return unit;
	}
	return asked;
}

/* Like slots_write(), returns whether @offset is a block's. */
bool slots_read(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t *value)
{
	struct slot_register reg = find(gpu, offset);
	const struct counter *counter;
	struct unit *unit;

	if (!reg.bank)
		return false;
	*value = UINT32_MAX;
	if (!index_check_read(gpu, agent, offset, reg.bank->dimensions))
		return true;
	if (agent == CPU && reg.part != SELECT)
		index_let_firmware_in(gpu, reg.bank);
	unit = index_find_unit(gpu, agent, reg.bank);
	if (!unit)
		return true;

	if (agent != TRUSTED && !gpu->index_is_firmwares && !is_present(gpu, reg.bank, unit))
		gpu->harvested_reads++;
	counter = &answering_unit(gpu, reg.bank, unit)->counter[reg.slot];
	if (reg.part == SELECT)
		*value = counter->select;
	else
		*value = counter->latched >> (reg.part == HIGH ? 32 : 0);
	return true;
}

/* Returns whether a select changed. */
static bool store(struct gpu *gpu, struct slot_register reg, uint32_t value)
{
	unsigned int shift = reg.part == HIGH ? 32 : 0;
	uint64_t kept = ~((uint64_t)UINT32_MAX << shift);
	bool changed = false;

	for_each_unit(unit, reg.bank) {
		struct counter *counter = &unit->counter[reg.slot];

		if (!index_reaches(gpu, reg.bank->dimensions, unit->place) ||
		    !is_present(gpu, reg.bank, unit))
			continue;
		if (reg.part == SELECT) {
			changed |= counter->select != value;
			counter->select = value;
		} else {
			counter->live = (counter->live & kept) | (uint64_t)value << shift;
			counter->latched = (counter->latched & kept) | (uint64_t)value << shift;
		}
	}
	return changed;
}

bool slots_write(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t value)
{
	struct slot_register reg = find(gpu, offset);
	const struct block *block;

	if (!reg.bank)
		return false;
	block = reg.bank->block;
	if (agent == TRUSTED)
		store(gpu, reg, value);
	else if (reg.part != SELECT && !(block->flags & SOFTWARE_CLEARS))
		violation(gpu, "write to %#x, a read-only result of %s", offset, block->name);
	else if (reg.part == SELECT &&
		 value & ~(block_event_mask(block, reg.slot) | perfmon_mandatory_bits(gpu, block)))
		violation(gpu, "select %#x of %s is more than an event", value, block->name);
	else if (index_find_unit(gpu, agent, reg.bank) && store(gpu, reg, value) &&
		 gpu->state == COUNTING)
		violation(gpu, "select %#x changed while counting", offset);
	return true;
}

/* Equal values of neighbouring units are joined as VALUE*COUNT, so that the reply stays short. */
static void print_slot(struct gpu *gpu, struct bank *bank, unsigned int slot, FILE *out)
{
	unsigned int run = 0;
	uint32_t last = 0;

	fprintf(out, " %x=", bank->block->select[slot]);
	for_each_unit(unit, bank) {
		if (!is_present(gpu, bank, unit))
			continue;
		if (run && unit->counter[slot].select != last) {
			fprintf(out, "%x*%u,", last, run);
			run = 0;
		}
		last = unit->counter[slot].select;
		run++;
	}
	fprintf(out, "%x*%u", last, run);
}

void slots_print(struct gpu *gpu, FILE *out)
{
	for_each_bank(bank, gpu)
		for (unsigned int slot = 0; slot < bank->slots; slot++)
			print_slot(gpu, bank, slot, out);
}
