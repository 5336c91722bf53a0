/* SPDX-License-Identifier: MIT */
/*
 * The shader that "gputally selfcheck" dispatches, in the machine code of each generation:
 *
 *	v_mov_b32 v0, s0
 *	v_mov_b32 v1, s1
 *	flat_load_dword v2, v[0:1]	with the flags that take it past the L1 caches
 *	s_waitcnt 0
 *	s_endpgm
 */
#ifndef GPUTALLY_AMD_SHADER_TABLE_H
#define GPUTALLY_AMD_SHADER_TABLE_H

#include <linux/types.h>

/**
 * struct amd_shader - the shader for some chips
 * @prefix: how the names of those chips begin. The first row that fits a chip is that chip's
 * @rsrc3: the register COMPUTE_PGM_RSRC3, which must be cleared; 0 if the chips have none
 * @code: the instructions
 */
struct amd_shader {
	char prefix[8];
	__u32 rsrc3;
	__u32 code[7];
};

/* The two moves are the same on every chip. */
#define SHADER(...)	{ 0x7e000200, 0x7e020201, __VA_ARGS__ }
#define GCN_SHADER	SHADER(0xdc510000, 0x02000000, 0xbf8c0000, 0xbf810000)

static const struct amd_shader amd_shaders[] = {
	{ "gfx8", 0, GCN_SHADER },
	{ "gfx90a", 0x2e2d, GCN_SHADER },
	{ "gfx90", 0, GCN_SHADER },
	{ "gfx9", 0x2e2d, GCN_SHADER },
	{ "gfx10", 0x2e28, SHADER(0xdc311000, 0x027d0000, 0xbf8c0000, 0xbf810000) },
	{ "gfx11", 0x2e28, SHADER(0xdc504000, 0x027c0000, 0xbf890000, 0xbfb00000) },
	{ "gfx120", 0x2e28, SHADER(0xec05007c, 0x00080002, 0, 0xbfc80000, 0xbfb00000) },
};

#endif
