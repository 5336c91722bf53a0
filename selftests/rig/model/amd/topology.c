// SPDX-License-Identifier: MIT
/* The instances of each block, and the fuses that say which of them are present. */
#include <err.h>
#include <stdlib.h>

#include "model.h"

#define GL1_BANKS	4
#define PACKERS		2
#define WGPS_ABOVE_SPI	3		/* on gfx10.1; later chips have none below it */
#define BELOW_SPI	BIT(5)
#define EVEN_BITS	0x55555555

uint32_t topology_dimensions(const struct gpu *gpu, enum scope scope)
{
	uint32_t array = is_gfx(gpu, RDNA) ? BY_SE | BY_SH : BY_SE;

	switch (scope) {
	case PER_CHIP:
		return 0;
	case PER_SLICE:
	case PER_ARBITER:
		return BY_INSTANCE;
	case PER_ENGINE:
		return BY_SE;
	case PER_ARRAY:
		return array;
	default:
		return array | BY_INSTANCE;
	}
}

static unsigned int count_instances(const struct gpu *gpu, enum scope scope)
{
	const struct chip *chip = gpu->chip;
	const unsigned int counts[] = {
		[PER_SLICE] = chip->slices, [PER_ARBITER] = chip->arbiters,
		[PER_CU] = chip->cores * (is_gfx(gpu, RDNA) ? 2 : 1), [PER_WGP] = chip->cores,
		[PER_BACKEND] = chip->backends, [PER_GL1_BANK] = GL1_BANKS, [PER_PACKER] = PACKERS,
	};

	return counts[scope] ?: 1;
}

static unsigned int wgp_field(const struct gpu *gpu, unsigned int wgp)
{
	if (is_gfx(gpu, GFX10_1) && wgp >= WGPS_ABOVE_SPI)
		return BELOW_SPI | (wgp - WGPS_ABOVE_SPI) << 2;
	return wgp << 2;
}

static unsigned int wgp_of_field(unsigned int field)
{
	return (field & BELOW_SPI ? WGPS_ABOVE_SPI : 0) + (field & ~BELOW_SPI) / 4;
}

/* On RDNA the index has the WGP from bit 2 up, and the CU within it in bit 0. */
static unsigned int instance_field(const struct gpu *gpu, enum scope scope, unsigned int n)
{
	if (scope == PER_CU && is_gfx(gpu, RDNA))
		return wgp_field(gpu, n / 2) | n % 2;
	return scope == PER_WGP ? wgp_field(gpu, n) : n;
}

static void add_bank(struct gpu *gpu, struct bank *bank, const struct block *block)
{
	uint32_t dimensions = topology_dimensions(gpu, block->scope);
	unsigned int engines = dimensions & BY_SE ? gpu->chip->engines : 1;
	unsigned int arrays = dimensions & BY_SH ? gpu->chip->arrays : 1;
	unsigned int instances = count_instances(gpu, block->scope);
	unsigned int last = instance_field(gpu, block->scope, instances - 1);

	*bank = (struct bank){ block, dimensions, block_slots(block) };
	bank->count = engines * arrays * instances;
	bank->units = calloc(bank->count, sizeof(*bank->units));
	if (!bank->units)
		err(1, "%s", block->name);
	for (unsigned int n = 0; n < bank->count; n++)
		bank->units[n].place = (struct place){
			n / instances / arrays, n / instances % arrays,
			instance_field(gpu, block->scope, n % instances)
		};
	if (last >= gpu->instance_limit)
		gpu->instance_limit = last + 1;
}

/* Half in the fuse and half in its twin, so that a reader needs both. */
static void blow(struct gpu *gpu, enum register_id fuse, struct place place, uint32_t bits)
{
	gpu->regs[fuse][place.se][place.sh] = bits & EVEN_BITS;
	gpu->regs[fuse + 1][place.se][place.sh] = bits & ~EVEN_BITS;
}

static uint32_t blown(const struct gpu *gpu, enum register_id fuse, struct place place)
{
	return gpu->regs[fuse][place.se][place.sh] | gpu->regs[fuse + 1][place.se][place.sh];
}

static const struct place whole_chip;

void topology_init(struct gpu *gpu)
{
	const struct chip *chip = gpu->chip;
	const struct block *block = NULL;
	unsigned int arrays = chip->engines * chip->arrays;
	struct bank *bank = gpu->banks;

	while ((block = block_next(block, chip->generation)))
		add_bank(gpu, bank++, block);

	for (unsigned int n = 0; n < arrays; n++) {
		struct place array = { n / chip->arrays, n % chip->arrays };
		uint32_t backends = chip->backends_off >> n * chip->backends;
		uint32_t cores = chip->cores_off[(n + gpu->die) % arrays];

		blow(gpu, CORE_FUSE, array, cores << 16);
		blow(gpu, BACKEND_FUSE, array, backends % BIT(chip->backends) << 16);
	}
	if (is_gfx(gpu, FROM_GFX11))
		blow(gpu, BACKEND_FUSE, whole_chip, chip->backends_off << 4);
	blow(gpu, SLICE_FUSE, whole_chip, chip->slices_off << 16 | chip->slices_off >> 16 << 8);
	blow(gpu, ARRAY_FUSE, whole_chip, chip->arrays_off << 8);
}

static unsigned int array_number(const struct gpu *gpu, struct place place)
{
	return place.se * gpu->chip->arrays + place.sh;
}

static bool has_array(const struct gpu *gpu, struct place place)
{
	return !(blown(gpu, ARRAY_FUSE, whole_chip) >> 8 & BIT(array_number(gpu, place)));
}

static bool has_engine(const struct gpu *gpu, unsigned int se)
{
	for (unsigned int sh = 0; sh < gpu->chip->arrays; sh++)
		if (se < gpu->chip->engines && has_array(gpu, (struct place){ se, sh }))
			return true;
	return false;
}

/* A bit for each CU, or on RDNA each WGP, that the array has. */
uint32_t topology_cores(const struct gpu *gpu, struct place place)
{
	return ~blown(gpu, CORE_FUSE, place) >> 16 & (BIT(gpu->chip->cores) - 1);
}

static uint32_t backends_off(const struct gpu *gpu, struct place place)
{
	if (is_gfx(gpu, FROM_GFX11))
		return blown(gpu, BACKEND_FUSE, whole_chip) >> 4 >>
		       array_number(gpu, place) * gpu->chip->backends;
	return blown(gpu, BACKEND_FUSE, place) >> 16;
}

static uint32_t slices_off(const struct gpu *gpu)
{
	uint32_t fuse = blown(gpu, SLICE_FUSE, whole_chip);

	return fuse >> 16 | (is_gfx(gpu, RDNA) ? (fuse & 0xff00) << 8 : 0);
}

/* Asks the fuses each time, because a test may change them. */
bool topology_has(const struct gpu *gpu, enum scope scope, struct place place)
{
	unsigned int core = is_gfx(gpu, RDNA) ? wgp_of_field(place.instance) : place.instance;

	switch (scope) {
	case PER_CHIP:
	case PER_ARBITER:
		return true;
	case PER_SLICE:
		return !(slices_off(gpu) & BIT(place.instance));
	case PER_ENGINE:
		return has_engine(gpu, place.se);
	case PER_CU:
	case PER_WGP:
		return has_array(gpu, place) && topology_cores(gpu, place) & BIT(core);
	case PER_BACKEND:
		return has_array(gpu, place) && !(backends_off(gpu, place) & BIT(place.instance));
	default:
		return has_array(gpu, place);
	}
}
