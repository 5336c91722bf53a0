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

static unsigned int instances_of(const struct chip *chip, enum ip_block block)
{
	unsigned int engines = 0;

	if (!chip->dies || block != IP_SDMA)
		return block == IP_GC && chip->dies ? chip->dies : 1;
	while (chip->platform->sdma[engines])
		engines++;
	return engines;
}

/* Returns the end of the entry. */
static uint8_t *put_block(const struct chip *chip, uint8_t *at, enum ip_block block,
			  unsigned int instance)
{
	const struct platform *platform = chip->platform;
	uint32_t segments[SEGMENTS];

	memcpy(segments, blocks[block].segments, sizeof(segments));
	if (platform->segments[block][0])
		memcpy(segments, platform->segments[block], sizeof(platform->segments[block]));
	if (block == IP_SDMA)
		segments[0] = platform->sdma[instance];
	if (block == IP_GC) {
		segments[0] += DIE_BASE(instance);
		segments[1] += DIE_BASE(instance);
	}

	put16(at, blocks[block].id);
	at[2] = instance;
	at[3] = SEGMENTS;
	memcpy(at + 4, platform->versions[block], sizeof(platform->versions[block]));
	memcpy(at + 8, segments, sizeof(segments));
	return at + 8 + sizeof(segments);
}

/* This and the next two write a table at @table, and return its size. */
static size_t put_blocks(const struct chip *chip, uint8_t *table)
{
	uint8_t *die = table + BLOCKS_HEADER_SIZE, *at = die + 4;
	uint16_t count = 0;

	put32(table, BLOCKS_SIGNATURE);
	/* The version. On gfx9, a newer amdgpu reads the harvest table only from version 3. */
	put16(table + 4, chip->dies ? 3 : 1);
	put16(table + 12, 1);		/* dies, of which even an MI300 has one here */
	put16(table + 16, BINARY_HEADER_SIZE + BLOCKS_HEADER_SIZE);
	for (enum ip_block block = 0; block < IP_BLOCKS; block++)
		for (unsigned int i = 0; i < instances_of(chip, block); i++, count++)
			at = put_block(chip, at, block, i);
	put16(die + 2, count);
	put16(table + 6, at - table);
	return at - table;
}

/* struct gc_info_v2_0. Here and below, the plain numbers are sizes of buffers and of waves. */
static size_t put_gfx9_shape(const struct chip *chip, uint8_t *table)
{
	uint32_t info[] = {
		SHAPE_SIGNATURE, 2 /* the version */, 0 /* the size */,
		chip->engines, chip->cores, chip->arrays, chip->backends, chip->slices,
		512, 32, 32, 1792, 2048, 1, 64, 8, 32, 64, 1 /* scan converters */, 2 /* packers */,
	};

	info[2] = sizeof(info);
	memcpy(table, info, sizeof(info));
	return sizeof(info);
}

/* struct gc_info_v1_0 */
static size_t put_shape(const struct chip *chip, uint8_t *table)
{
	uint32_t info[] = {
		SHAPE_SIGNATURE, 1 /* the version */, 0 /* the size */,
		chip->engines, chip->cores, 0, chip->arrays * chip->backends, chip->slices,
		1024, 32, 32, 1792, 1024, 1, 32, 16, 32, 64,
		chip->arrays /* scan converters */, chip->arrays, 2 /* packers */, chip->arbiters,
	};

	if (chip->generation & GFX9)
		return put_gfx9_shape(chip, table);
	info[2] = sizeof(info);
	memcpy(table, info, sizeof(info));
	return sizeof(info);
}

/* amdgpu expects a video unit to be listed, but leaves one alone that is fused off. */
static size_t put_harvest(const struct chip *chip, uint8_t *table)
{
	uint8_t *entry = table + 8;

	put32(table, HARVEST_SIGNATURE);
	put16(entry, blocks[IP_VCN].id);
	for (unsigned int die = 0; die < chip->dies; die++) {
		if (!(chip->dies_off & BIT(die)))
			continue;
		entry += 4;
		put16(entry, blocks[IP_GC].id);
		entry[2] = die;
	}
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
