// SPDX-License-Identifier: MIT
/* The discovery table near the top of VRAM, from which amdgpu learns a chip's blocks and shape. */
#include "soc.h"

#define BELOW_TOP		(64 << 10)
#define BINARY_SIGNATURE	0x28211407
#define BINARY_HEADER_SIZE	60
#define BLOCKS_SIGNATURE	0x53445049
#define BLOCKS_HEADER_SIZE	80
#define SHAPE_SIGNATURE		0x4347
#define HARVEST_SIGNATURE	0x56524148
#define HARVEST_SIZE		136
#define SEGMENTS		6

enum table { BLOCKS, SHAPE, HARVEST };

/* Each block's hardware id, and where each segment of its registers begins. */
static const struct {
	uint16_t id;
	uint32_t segments[SEGMENTS];
} blocks[IP_BLOCKS] = {
	[IP_GC] = { 11, { 0x1260, 0xa000, 0x1c000, 0x2402c00 } },
	[IP_SDMA] = { 42, { 0x1260, 0xa000, 0x1c000, 0x2402c00 } },
	[IP_MMHUB] = { 34, { 0x1a000, 0x2408800 } },
	[IP_ATHUB] = { 35, { 0xc00, 0x2408c00 } },
	[IP_OSSSYS] = { 40, { 0x10a0, 0x240a000 } },
	[IP_HDP] = { 41, { 0xf20, 0x240a400 } },
	[IP_NBIF] = { 108, { 0, 0x14, 0xd20, 0x10400, 0x241b000, 0x4040000 } },
	[IP_MP0] = { 255, { 0x16000, 0xdc0000, 0xe00000 } },
	[IP_MP1] = { 1, { 0x16000, 0xdc0000, 0xe00000 } },
	[IP_VCN] = { 12, { 0x7800, 0x7e00, 0x2403000 } },
	[IP_THM] = { 3, { 0x16600, 0x2400c00 } },
	[IP_SMUIO] = { 4, { 0x16800, 0x16a00, 0x440000 } },
	[IP_DF] = { 46, { 0x7000, 0x240b800 } },
};

static uint16_t checksum(const uint8_t *from, const uint8_t *to)
{
	uint16_t sum = 0;

	while (from < to)
		sum += *from++;
	return sum;
}

/* This and the next two write a table at @table, and return its size. */
static size_t put_blocks(const struct chip *chip, uint8_t *table)
{
	uint8_t *die = table + BLOCKS_HEADER_SIZE, *at = die + 4;

	put32(table, BLOCKS_SIGNATURE);
	put16(table + 4, 1);		/* the version */
	put16(table + 12, 1);		/* dies */
	put16(table + 16, BINARY_HEADER_SIZE + BLOCKS_HEADER_SIZE);
	put16(die + 2, IP_BLOCKS);
	for (size_t i = 0; i < IP_BLOCKS; i++) {
		put16(at, blocks[i].id);
		at[3] = SEGMENTS;
		memcpy(at + 4, chip->platform->versions[i], sizeof(chip->platform->versions[i]));
		memcpy(at + 8, blocks[i].segments, sizeof(blocks[i].segments));
		if (chip->platform->segments[i][0])
			memcpy(at + 8, chip->platform->segments[i],
			       sizeof(chip->platform->segments[i]));
		at += 8 + sizeof(blocks[i].segments);
	}
	put16(table + 6, at - table);
	return at - table;
}

/* struct gc_info_v1_0. The plain numbers are sizes of buffers and of waves. */
static size_t put_shape(const struct chip *chip, uint8_t *table)
{
	uint32_t info[] = {
		SHAPE_SIGNATURE, 1 /* the version */, 0 /* the size */,
		chip->engines, chip->cores, 0, chip->arrays * chip->backends, chip->slices,
		1024, 32, 32, 1792, 1024, 1, 32, 16, 32, 64,
		chip->arrays /* scan converters */, chip->arrays, 2 /* packers */, chip->arbiters,
	};

	info[2] = sizeof(info);
	memcpy(table, info, sizeof(info));
	return sizeof(info);
}

/* amdgpu expects a video unit to be listed, but leaves one alone that is fused off. */
static size_t put_harvest(const struct chip *chip, uint8_t *table)
{
	put32(table, HARVEST_SIGNATURE);
	put16(table + 8, blocks[IP_VCN].id);
	return HARVEST_SIZE;
}

void discovery_init(struct gpu *gpu)
{
	static size_t (*const writers[])(const struct chip *chip, uint8_t *table) = {
		[BLOCKS] = put_blocks, [SHAPE] = put_shape, [HARVEST] = put_harvest,
	};
	uint8_t *binary = gpu->soc->vram + VRAM_SIZE - BELOW_TOP, *at = binary + BINARY_HEADER_SIZE;

	if (!gpu->chip->platform->versions[IP_GC][0])
		return;
	put32(binary, BINARY_SIGNATURE);
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		uint8_t *entry = binary + 12 + 8 * i, *end = at + writers[i](gpu->chip, at);

		put16(entry, at - binary);
		put16(entry + 2, checksum(at, end));
		at = end;
	}
	put16(binary + 10, at - binary);
	put16(binary + 8, checksum(binary + 10, at));
}
