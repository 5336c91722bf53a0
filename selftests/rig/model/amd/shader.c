// SPDX-License-Identifier: MIT
/*
 * Shaders that are machine code, as that of "gputally selfcheck" is. The model knows just enough
 * instructions for that one, and only counts them. The encodings are those that llvm-mc gives.
 */
#include <string.h>

#include "model.h"

#define MAX_INSTRUCTIONS	64

#define SQ_WAVES		4
#define TA_TOTAL_WAVEFRONTS	32
#define L2_REQUESTS		3

enum kind { VECTOR, LOAD, WAIT, END };

static const struct instruction {
	unsigned int generations;
	uint32_t mask, bits;
	unsigned int dwords;
	enum kind kind;
} instructions[] = {
	{ ALL, 0xfe01ff80, 0x7e000200, 1, VECTOR },	/* v_mov_b32 from a scalar register */
	{ GCN, ~0U, 0xdc510000, 2, LOAD },		/* flat_load_dword, past the L1 cache */
	{ GFX10, ~0U, 0xdc311000, 2, LOAD },
	{ GFX11, ~0U, 0xdc504000, 2, LOAD },
	{ GFX12, ~0U, 0xec05007c, 3, LOAD },
	{ GCN | GFX10, ~0U, 0xbf8c0000, 1, WAIT },	/* s_waitcnt 0 */
	{ GFX11, ~0U, 0xbf890000, 1, WAIT },
	{ GFX12, ~0U, 0xbfc80000, 1, WAIT },		/* s_wait_loadcnt_dscnt 0 */
	{ GCN | GFX10, ~0U, 0xbf810000, 1, END },	/* s_endpgm */
	{ FROM_GFX11, ~0U, 0xbfb00000, 1, END },
};

static const struct instruction *decode(struct gpu *gpu, uint64_t address)
{
	uint32_t dword = memory_read(gpu, address);

	for (size_t i = 0; i < ARRAY_SIZE(instructions); i++)
		if (is_gfx(gpu, instructions[i].generations) &&
		    (dword & instructions[i].mask) == instructions[i].bits)
			return &instructions[i];
	return NULL;
}

/* No text begins like one of the instructions. */
bool shader_is_code(struct gpu *gpu, uint64_t address)
{
	return decode(gpu, address);
}

static void count(struct gpu *gpu, const char *block, unsigned int event, uint64_t amount)
{
	for_each_bank(bank, gpu)
		if (!strcmp(bank->block->name, block))
			perfmon_add(gpu, &(struct work){ bank, event, amount, .on_one_unit = true },
				    COMPUTE_STAGE);
}

static unsigned int vector_event(const struct gpu *gpu)
{
	if (is_gfx(gpu, GCN))
		return 26;
	if (is_gfx(gpu, GFX10))
		return 64;
	return is_gfx(gpu, GFX11) ? 62 : 50;
}

/* Each instruction takes one clock for each wave. False if one is unknown, or none ends it. */
bool shader_run_code(struct gpu *gpu, uint64_t address, uint64_t waves)
{
	count(gpu, "SQ", SQ_WAVES, waves);
	for (size_t i = 0; i < MAX_INSTRUCTIONS; i++) {
		const struct instruction *instruction = decode(gpu, address);

		if (!instruction || instruction->kind == END)
			return instruction;
		perfmon_add_clocks(gpu, waves);
		if (instruction->kind == VECTOR)
			count(gpu, "SQ", vector_event(gpu), waves);
		if (instruction->kind == LOAD) {
			count(gpu, "TA", TA_TOTAL_WAVEFRONTS, waves);
			count(gpu, is_gfx(gpu, GCN) ? "TCC" : "GL2C", L2_REQUESTS, waves);
		}
		address += instruction->dwords * sizeof(uint32_t);
	}
	return false;
}
