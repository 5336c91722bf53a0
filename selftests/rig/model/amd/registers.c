// SPDX-License-Identifier: MIT
/* Hands each access to its owner, keeps the controls and fuses, and refuses all else. */
#include <string.h>

#include "model.h"

struct named_register {
	enum register_id id;
	uint32_t offset;
	unsigned int generations;
	enum scope scope;
	uint32_t writable;
};

static const struct named_register named[] = {
	{ INDEX, GRBM_GFX_INDEX, ALL, PER_CHIP, ~0U },
	{ PERFMON_CONTROL, CP_PERFMON_CNTL, ALL, PER_CHIP, ~0U },
	{ CLOCK_CONTROL, 0xdcbf, GCN, PER_CHIP, 1 },		/* RLC_PERFMON_CLK_CNTL */
	{ CLOCK_CONTROL, 0xdce4, GFX10, PER_CHIP, 1 },
	{ SQ_CONTROL, 0xd9e0, ALL, PER_ENGINE, ~0U },		/* SQ_PERFCOUNTER_CTRL */
	{ SQ_CU_MASK, 0xd9e1, GCN, PER_ENGINE, ~0U },		/* SQ_PERFCOUNTER_MASK */
	{ SQ_CONTROL2, 0xd9e2, ALL, PER_ENGINE, ~0U },		/* SQ_PERFCOUNTER_CTRL2 */
	{ SQG_CONTROL, 0xd9d8, FROM_GFX11, PER_ENGINE, ~0U },	/* SQG_PERFCOUNTER_CTRL */
	{ SQG_CONTROL2, 0xd9da, FROM_GFX11, PER_ENGINE, ~0U },	/* SQG_PERFCOUNTER_CTRL2 */

	{ SQG_EVENTS, 0xc440, GFX9 | GFX10 | GFX11, PER_CHIP, ~0U },	/* SPI_CONFIG_CNTL */
	{ SQG_EVENTS, 0xc448, GFX12, PER_CHIP, 3 },		/* SPI_SQG_EVENT_CTL */

	{ CORE_FUSE, 0x226f, ALL, PER_ARRAY },			/* CC_GC_SHADER_ARRAY_CONFIG */
	{ CORE_USER, 0x2270, GCN | GFX10, PER_ARRAY },
	{ CORE_USER, 0xfb90, FROM_GFX11, PER_ARRAY },
	{ BACKEND_FUSE, 0x263d, GCN | GFX10, PER_ARRAY },	/* CC_RB_BACKEND_DISABLE */
	{ BACKEND_USER, 0x26df, GCN | GFX10, PER_ARRAY },
	{ BACKEND_FUSE, 0x263d, FROM_GFX11 },
	{ BACKEND_USER, 0xfb94, FROM_GFX11 },
	{ SLICE_FUSE, 0xf003, GCN },				/* CGTS_TCC_DISABLE */
	{ SLICE_USER, 0xf004, GCN },
	{ SLICE_FUSE, 0xf00a, GFX10_1 },
	{ SLICE_USER, 0xf00b, GFX10_1 },
	{ SLICE_FUSE, 0xf006, GFX10_3 | GFX11 },
	{ SLICE_USER, 0xf007, GFX10_3 },
	{ SLICE_USER, 0xfb96, GFX11 },
	{ ARRAY_FUSE, 0x2249, GFX10_3 | FROM_GFX11 },		/* CC_GC_SA_UNIT_DISABLE */
	{ ARRAY_USER, 0x224a, GFX10_3 },
	{ ARRAY_USER, 0xfb92, FROM_GFX11 },

	{ FUNCTION_ID, 0x1503, GFX8 },				/* BIF_IOV_FUNC_IDENTIFIER */
	{ FUNCTION_ID, 0x0de5, GFX9 | RDNA },			/* RCC_IOV_FUNC_IDENTIFIER */
	{ ADDRESS_CONFIG, 0x263e, ALL },			/* GB_ADDR_CONFIG */
	{ STATUS, 0x2004, ALL }, { STATUS2, 0x2002, ALL },	/* GRBM_STATUS */
	{ STATUS_SE0, 0x2005, ALL }, { STATUS_SE1, 0x2006, ALL },
	{ STATUS_SE2, 0x200e, ALL }, { STATUS_SE3, 0x200f, ALL },
};

/* What else aqlprofile's packets use on gfx9. These read as 0, and ignore writes. */
static const struct { uint32_t first, last; } unmodelled[] = {
	{ 0xc330, 0xc33c },	/* thread trace */
	{ 0x0338, 0x0338 },	/* one of those, as its WAIT_REG_MEM names it */
	{ 0xd500, 0xd501 }, { 0xdd40, 0xdd42 },				/* ATC_L2 counters */
	{ 0xd508, 0xd509 }, { 0xdd4c, 0xdd54 },				/* MC_VM_L2 counters */
};

static const struct named_register *find(const struct gpu *gpu, uint32_t offset)
{
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (named[i].offset == offset && is_gfx(gpu, named[i].generations))
			return &named[i];
	return NULL;
}

/* Whether a profiler may at least read the register. */
bool registers_have(struct gpu *gpu, uint32_t offset)
{
	return find(gpu, offset) || (is_counter_space(offset) && slots_have(gpu, offset));
}

static bool is_tolerated(const struct gpu *gpu, enum agent agent, uint32_t offset)
{
	for (size_t i = 0; i < ARRAY_SIZE(unmodelled); i++)
		if (agent == PACKET && is_gfx(gpu, GFX9) &&
		    offset >= unmodelled[i].first && offset <= unmodelled[i].last)
			return true;
	return agent == TRUSTED;
}

uint32_t registers_read(struct gpu *gpu, enum agent agent, uint32_t offset)
{
	const struct named_register *reg = find(gpu, offset);
	uint32_t dimensions, value = 0;
	struct place place;

	if (!reg) {
		if (!slots_read(gpu, agent, offset, &value) && !is_tolerated(gpu, agent, offset))
			violation(gpu, "read of %#x, which no profiler needs", offset);
		return value;
	}

	dimensions = topology_dimensions(gpu, reg->scope);
	place = index_place(gpu, dimensions);
	if (!index_check_read(gpu, agent, offset, dimensions) ||
	    place.se >= gpu->chip->engines || place.sh >= gpu->chip->arrays)
		return UINT32_MAX;
	return gpu->regs[reg->id][place.se][place.sh];
}

/* Returns whether any copy changed. */
static bool store(struct gpu *gpu, const struct named_register *reg, uint32_t value)
{
	uint32_t dimensions = topology_dimensions(gpu, reg->scope);
	unsigned int engines = dimensions & BY_SE ? gpu->chip->engines : 1;
	unsigned int arrays = dimensions & BY_SH ? gpu->chip->arrays : 1;
	bool changed = false;

	for (unsigned int n = 0; n < engines * arrays; n++) {
		struct place place = { n / arrays, n % arrays };
		uint32_t *copy = &gpu->regs[reg->id][place.se][place.sh];

		if (index_reaches(gpu, dimensions, place)) {
			changed |= *copy != value;
			*copy = value;
		}
	}
	return changed;
}

static bool is_sq_control(enum register_id id)
{
	return id >= SQ_CONTROL && id <= SQG_CONTROL2;
}

void registers_write(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t value)
{
	const struct named_register *reg = find(gpu, offset);

	if (!reg || (!reg->writable && agent != TRUSTED)) {
		if (!slots_write(gpu, agent, offset, value) && !is_tolerated(gpu, agent, offset))
			violation(gpu, "write to %#x, which is not a profiler's", offset);
	} else if (reg->id == INDEX) {
		index_write(gpu, agent, value);
	} else if (reg->id == PERFMON_CONTROL) {
		perfmon_control(gpu, agent, value);
	} else if (agent == TRUSTED) {
		store(gpu, reg, value);
	} else if (store(gpu, reg, value & reg->writable) && is_sq_control(reg->id) &&
		   gpu->state == COUNTING) {
		violation(gpu, "control %#x changed while counting", offset);
	}
}

/* The fuses and the status are not amdgpu's to change. */
void registers_write_for_driver(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	const struct named_register *reg = find(gpu, offset);

	if (offset == GRBM_GFX_INDEX)
		index_write_for_driver(gpu, value);
	else if (!reg || reg->writable)
		registers_write(gpu, TRUSTED, offset, value);
}

void registers_init(struct gpu *gpu)
{
	REG(gpu, ADDRESS_CONFIG) = 0x444;		/* amdgpu refuses 0 */
	REG(gpu, STATUS2) = is_gfx(gpu, GFX8) ? 8 : 0;	/* idle */
	registers_reset(gpu);
}

void registers_reset(struct gpu *gpu)
{
	memset(gpu->regs, 0, (LAST_CONTROL + 1) * sizeof(gpu->regs[0]));
	index_write(gpu, TRUSTED, BROADCAST);
	perfmon_reset(gpu);
}

/* OFFSET=VALUE for each control, with a value for each engine if it is banked. */
void registers_print(struct gpu *gpu, FILE *out)
{
	for (const struct named_register *reg = named; reg->id <= LAST_CONTROL; reg++) {
		if (!is_gfx(gpu, reg->generations))
			continue;
		fprintf(out, " %x=%x", reg->offset, REG(gpu, reg->id));
		for (unsigned int se = 1; reg->scope == PER_ENGINE && se < gpu->chip->engines; se++)
			fprintf(out, ",%x", gpu->regs[reg->id][se][0]);
	}
}
