// SPDX-License-Identifier: MIT
/* GRBM_GFX_INDEX, which chooses the copies of a banked register that an access reaches. */
#include "model.h"

#define RESERVED_BITS	0x1f000000

/* The fields of @index for @dimensions. The others, and those that are broadcast, are 0. */
static struct place decode(uint32_t index, uint32_t dimensions)
{
	dimensions &= ~index;
	return (struct place){
		.se = dimensions & BY_SE ? index >> 16 & 0xff : 0,
		.sh = dimensions & BY_SH ? index >> 8 & 0xff : 0,
		.instance = dimensions & BY_INSTANCE ? index & 0xff : 0,
	};
}

static uint32_t encode(struct place place)
{
	return place.se << 16 | place.sh << 8 | place.instance;
}

/* From the write that turns the index away from broadcast to the one that turns it back. */
static void time_borrow(struct gpu *gpu)
{
	uint64_t length = gpu->device.accesses - gpu->borrowed_at + 1;

	if (is_broadcast(REG(gpu, INDEX)))
		gpu->borrowed_at = gpu->device.accesses;
	else if (length > gpu->longest_borrow)
		gpu->longest_borrow = length;
}

void index_write(struct gpu *gpu, enum agent agent, uint32_t value)
{
	struct place place = decode(value, BROADCAST);

	if (agent != TRUSTED && (value & RESERVED_BITS || place.se >= gpu->chip->engines ||
				 place.sh >= gpu->chip->arrays ||
				 place.instance >= gpu->instance_limit))
		violation(gpu, "index %#x is beyond the chip", value);
	if (agent == CPU && gpu->driver_has_index)
		violation(gpu, "index written while amdgpu is using it");
	if (agent == CPU)
		time_borrow(gpu);
	gpu->cpu_has_index = agent == CPU && !is_broadcast(value);
	gpu->index_writes += agent == CPU;
	gpu->index_is_firmwares = false;
	REG(gpu, INDEX) = value & ~RESERVED_BITS;
}

void index_write_for_driver(struct gpu *gpu, uint32_t value)
{
	if (gpu->cpu_has_index)
		violation(gpu, "amdgpu found the index borrowed");
	gpu->driver_index_writes++;
	gpu->driver_has_index = !is_broadcast(value);
	index_write(gpu, TRUSTED, value);
}

struct place index_place(const struct gpu *gpu, uint32_t dimensions)
{
	return decode(REG(gpu, INDEX), dimensions);
}

/* Whether a write goes to the copy at @place. */
bool index_reaches(const struct gpu *gpu, uint32_t dimensions, struct place place)
{
	uint32_t index = REG(gpu, INDEX);

	return encode(decode(encode(place) | (index & BROADCAST), dimensions)) ==
	       encode(decode(index, dimensions));
}

static bool is_to_blame(const struct gpu *gpu, enum agent agent)
{
	return agent != TRUSTED && !gpu->index_is_firmwares;
}

bool index_check_read(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t dimensions)
{
	if (!(REG(gpu, INDEX) & dimensions) || !is_to_blame(gpu, agent))
		return true;
	violation(gpu, "read of banked %#x with the broadcast index %#x", offset, REG(gpu, INDEX));
	return false;
}

/*
 * The first unit that the index names, or NULL after a violation. In a dimension
 * that a block lacks it has only the instance 0. Unbanked blocks do not see the index.
 */
struct unit *index_find_unit(struct gpu *gpu, enum agent agent, struct bank *bank)
{
	bool strict = bank->dimensions && is_to_blame(gpu, agent);
	uint32_t wanted = encode(index_place(gpu, strict ? BROADCAST : bank->dimensions));

	for_each_unit(unit, bank)
		if (encode(unit->place) == wanted)
			return unit;
	if (!strict)
		return bank->units;
	violation(gpu, "index %#x names no instance of %s", REG(gpu, INDEX), bank->block->name);
	return NULL;
}

/* Turns the index to the block's next unit. It stays there, and so never comes back by itself. */
void index_let_firmware_in(struct gpu *gpu, struct bank *bank)
{
	struct unit *unit;
	uint32_t other;

	if (!gpu->firmware_moves || !bank->dimensions)
		return;
	gpu->firmware_moves--;
	if (gpu->index_is_firmwares)
		return;

	unit = index_find_unit(gpu, TRUSTED, bank);
	other = encode(bank->units[(unit - bank->units + 1) % bank->count].place);
	REG(gpu, INDEX) = other == REG(gpu, INDEX) ? BROADCAST : other;
	gpu->index_is_firmwares = true;
}
