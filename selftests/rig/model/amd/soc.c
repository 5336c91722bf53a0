// SPDX-License-Identifier: MIT
/*
 * The registers as amdgpu sees them. The counters, their controls and the fuses are the ones
 * that profilers see. A few others belong to a part of the platform. The rest only store.
 */
#include <err.h>
#include <stdlib.h>

#include "soc.h"

#define MM_INDEX		0x0	/* a byte's address in VRAM, for MM_DATA */
#define   MM_OFFSET		0x7ffffffc
#define MM_DATA			0x1
#define PCIE_INDEX2		0xe	/* a register's address in bytes, for PCIE_DATA2 */
#define PCIE_DATA2		0xf
#define RSMU_INDEX		0x14	/* the pair that amdgpu uses instead on gfx12 */
#define RSMU_DATA		0x15
#define RLC_CGTT_MGCG_OVERRIDE	0xec48
#define   PERFMON_CLOCK_STATE	BIT(10)	/* from gfx11 */

/* Bits that always read as 1: what amdgpu waits for is done at once. */
static const struct {
	uint32_t offset;
	unsigned int generations;
	uint32_t bits;
} always_set[] = {
	{ 0x150a, GFX8, VRAM_SIZE >> 20 },		/* CONFIG_MEMSIZE */
	{ 0x0de3, GFX9 | RDNA, VRAM_SIZE >> 20 },	/* RCC_CONFIG_MEMSIZE */
	{ 0x0a80, GFX8, BIT(7) },			/* MC_SEQ_MISC0: memory is trained */
	{ 0xec40, GFX8, BIT(1) | BIT(2) },		/* RLC_GPM_STAT: clock and power are on */
	{ 0x0d36, GFX9_4, BIT(24) },			/* RCC_DEV0_EPF0_STRAP0: revision 1 */
	{ 0x0007, GFX9_4, BIT(9) },			/* started, so the BIOS may be in VRAM */
	{ 0x0d20, GFX9 | GFX10, BIT(7) },		/* RCC_BIF_STRAP0: the board allows BACO */
	{ 0x16061, GFX9 | RDNA, BIT(31) },		/* MP0_SMN_C2PMSG_33: firmware has booted */
	{ 0x1629a, GFX9 | RDNA, 1 },			/* MP1_SMN_C2PMSG_90: the SMU says yes */
	{ 0x3b10024 / 4, GFX9 | RDNA, 1 },		/* MP1_FIRMWARE_FLAGS: the SMU runs */
	{ 0x3b10028 / 4, GFX11, 1 },			/* the same on Strix */
	{ 0xe0bc, FROM_GFX11, 0x1f },			/* GFX_IMU_GFX_RESET_CTRL: out of reset */

	/* An instruction cache is invalidated and primed; a data cache is invalidated. */
	{ 0xf843, RDNA, BIT(1) | BIT(5) },		/* CP_PFP_IC_OP_CNTL */
	{ 0xf847, RDNA, BIT(1) | BIT(5) },		/* CP_ME_IC_OP_CNTL */
	{ 0xf84b, RDNA, BIT(1) | BIT(5) },		/* CP_CE_IC_OP_CNTL */
	{ 0xf84f, RDNA, BIT(1) | BIT(5) },		/* CP_CPC_IC_OP_CNTL */
	{ 0xc97a, FROM_GFX11, BIT(1) | BIT(5) },		/* CP_CPC_IC_OP_CNTL */
	{ 0xca09, FROM_GFX11, BIT(1) },			/* CP_GFX_RS64_DC_OP_CNTL */
	{ 0xc90c, FROM_GFX11, BIT(1) },			/* CP_MEC_DC_OP_CNTL */
	{ 0xf892, GFX12, BIT(5) },			/* SDMA0_IC_OP_CNTL */
};

static const struct {
	bool (*read)(struct gpu *gpu, uint32_t offset, uint32_t *value);
	void (*written)(struct gpu *gpu, uint32_t offset, uint32_t value);
} parts[] = {
	{ vbios_read, vbios_written }, { gmc_read }, { cp_read, cp_written },
	{ sdma_read, sdma_written }, { NULL, smu_written },
};

void soc_init(struct gpu *gpu)
{
	gpu->soc = calloc(1, sizeof(*gpu->soc));
	if (!gpu->soc)
		err(1, "the GPU's memory");
	if (gpu != gpu->package)
		return;
	vbios_init(gpu);
	discovery_init(gpu);
}

/* In a reset, and in BACO. VRAM keeps its contents. */
void soc_lose_power(struct gpu *gpu)
{
	registers_reset(gpu);
	smu_lose_power(gpu);
	hws_unmap_all(gpu);
	STORED(gpu, vbios_posted_register(gpu)) = 0;
}

static uint32_t *storage(struct gpu *gpu, uint32_t offset)
{
	struct far_register *far = gpu->soc->far_registers;

	if (offset == MM_DATA)
		return (uint32_t *)&gpu->soc->vram[(STORED(gpu, MM_INDEX) & MM_OFFSET) % VRAM_SIZE];
	if (offset < SOC_REGISTERS)
		return &STORED(gpu, offset);
	while (far->offset && far->offset != offset)
		if (++far == gpu->soc->far_registers + MAX_FAR_REGISTERS)
			errx(1, "amdgpu uses more than %d far registers", MAX_FAR_REGISTERS);
	far->offset = offset;
	return &far->value;
}

static uint32_t follow_index(struct gpu *gpu, uint32_t offset)
{
	if (offset == RSMU_DATA && is_gfx(gpu, GFX12))
		return STORED(gpu, RSMU_INDEX) / 4;
	return offset == PCIE_DATA2 && !is_gfx(gpu, GFX8) ? STORED(gpu, PCIE_INDEX2) / 4 : offset;
}

/* If *@offset is in a die's window, makes it one of the usual offsets, and returns that die. */
static struct gpu *follow_window(struct gpu *gpu, uint32_t *offset)
{
	for_each_die(die, gpu)
		if (die->die && *offset - DIE_BASE(die->die) < DIE_WINDOW) {
			*offset %= DIE_WINDOW;
			return die;
		}
	return gpu;
}

/* amdgpu itself never uses the counters, so such an access is a profiler's, through debugfs. */
static bool is_for_profiler(const struct gpu *gpu, uint32_t offset)
{
	return is_gfx(gpu, GFX9_4) && is_counter_space(offset);
}

uint32_t soc_read(struct gpu *gpu, uint32_t offset)
{
	uint32_t value;

	offset = follow_index(gpu, offset);
	gpu = follow_window(gpu, &offset);
	if (registers_have(gpu, offset))
		return registers_read(gpu, is_for_profiler(gpu, offset) ? CPU : TRUSTED, offset);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].read && parts[i].read(gpu, offset, &value))
			return value;

	value = *storage(gpu, offset);
	for (size_t i = 0; i < ARRAY_SIZE(always_set); i++)
		if (always_set[i].offset == offset && is_gfx(gpu, always_set[i].generations))
			value |= always_set[i].bits;
	return value;
}

void soc_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	offset = follow_index(gpu, offset);
	gpu = follow_window(gpu, &offset);
	if (registers_have(gpu, offset)) {
		if (is_for_profiler(gpu, offset))
			registers_write(gpu, CPU, offset, value);
		else
			registers_write_for_driver(gpu, offset, value);
		return;
	}
	*storage(gpu, offset) = value;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].written)
			parts[i].written(gpu, offset, value);

	if (offset == GRBM_SOFT_RESET && value == RESET_EVERYTHING)
		registers_reset(gpu);
	/* amdgpu sets this bit as it enters a stable power state, and clears it as it leaves. */
	if (offset == RLC_CGTT_MGCG_OVERRIDE && is_gfx(gpu, FROM_GFX11))
		gpu->stable_pstate = value & PERFMON_CLOCK_STATE;
}
