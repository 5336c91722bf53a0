// SPDX-License-Identifier: MIT
/* A made-up video BIOS in the ATOM format, and the ways in which amdgpu reads it. */
#include "soc.h"

#define SMC_IND_INDEX_11	0x1ac		/* gfx8's ROM registers lie behind this pair */
#define SMC_IND_DATA_11		0x1ad
#define   GFX8_ROM_INDEX	0xc0600010
#define   GFX8_ROM_DATA		0xc0600014
#define RCC_DEV0_EPF0_STRAP0	0xd2f		/* the revision, which amdgpu reads as it binds */
#define MP0_SMN_C2PMSG_33	0x16061		/* which it reads before the discovery table */

#define GFX8_BIOS_SCRATCH_0	0x5c9
#define BIOS_SCRATCH_0		0x4c
#define   ASIC_INIT_COMPLETE	0x200		/* in scratch register 7 */

#define BOOT_CORE_MHZ		1000
#define BOOT_MEMORY_MHZ		500

/* Where things are in our image, in bytes. The last table is the largest. */
enum {
	AT_HEADER = 0x100, AT_DATA_LIST = 0x200, AT_COMMAND_LIST = 0x300, AT_ASIC_INIT = 0x400,
	AT_FIRMWARE_INFO = 0x500, AT_SMU_INFO = 0x600, AT_GFX_INFO = 0x700, AT_DPM_INFO = 0x800,
	AT_POWERPLAY_INFO = 0x1000,
};

/* Places in the list of data tables */
enum { DPM_INFO = 2, FIRMWARE_INFO = 4, SMU_INFO = 8, GFX_INFO = 14, POWERPLAY_INFO = 15 };

#define TABLE_HEADER_SIZE	4
#define TABLE_SIZE		0x100

/* The scratch register that tells amdgpu whether the chip has been started. */
uint32_t vbios_posted_register(const struct gpu *gpu)
{
	return (is_gfx(gpu, GFX8) ? GFX8_BIOS_SCRATCH_0 : BIOS_SCRATCH_0) + 7;
}

static void put_text(uint8_t *at, const char *text)
{
	memcpy(at, text, strlen(text) + 1);
}

static void put_header(uint8_t *rom)
{
	put16(rom, 0xaa55);
	rom[2] = ROM_SIZE / 512;
	put_text(rom + 0x30, " 761295520");	/* every ATOM BIOS has this signature */
	put16(rom + 0x48, AT_HEADER);
	put_text(rom + 0x80, "gputally-model");

	put_text(rom + AT_HEADER + 4, "ATOM");
	put16(rom + AT_HEADER + 0x1e, AT_COMMAND_LIST);
	put16(rom + AT_HEADER + 0x20, AT_DATA_LIST);
}

static uint8_t *put_register_write(uint8_t *code, uint16_t offset, uint32_t value)
{
	enum { MOVE_REG = 1, FROM_IMMEDIATE = 5 };

	code[0] = MOVE_REG;
	code[1] = FROM_IMMEDIATE;
	put16(code + 2, offset);
	put32(code + 4, value);
	return code + 8;
}

/* The only command. amdgpu runs it on a chip that is new, or that it has just reset. */
static void put_asic_init(struct gpu *gpu, uint8_t *rom)
{
	enum { COMMAND_HEADER_SIZE = 6, END_OF_TABLE = 91 };
	uint8_t *command = rom + AT_ASIC_INIT, *code = command + COMMAND_HEADER_SIZE;

	code = put_register_write(code, GRBM_SOFT_RESET, RESET_EVERYTHING);
	code = put_register_write(code, GRBM_SOFT_RESET, 0);
	code = put_register_write(code, vbios_posted_register(gpu), ASIC_INIT_COMPLETE);
	*code++ = END_OF_TABLE;
	put16(command, code - command);
	command[2] = 2;		/* the version */
	command[3] = 1;
	put16(rom + AT_COMMAND_LIST + TABLE_HEADER_SIZE, AT_ASIC_INIT);
}

static uint8_t *add_table(uint8_t *rom, size_t index, uint16_t at, uint8_t major, uint8_t minor)
{
	put16(rom + AT_DATA_LIST + TABLE_HEADER_SIZE + 2 * index, at);
	put16(rom + at, TABLE_SIZE);
	rom[at + 2] = major;
	rom[at + 3] = minor;
	return rom + at;
}

/* In units of 10 kHz. */
static void put_clocks(struct gpu *gpu, uint8_t *rom)
{
	uint8_t major = is_gfx(gpu, GFX8) ? 2 : 3;
	uint8_t *info = add_table(rom, FIRMWARE_INFO, AT_FIRMWARE_INFO, major, 1);
	uint32_t reference = gpu->chip->platform->reference_khz / 10;

	put32(info + 8, BOOT_CORE_MHZ * 100);
	put32(info + 12, BOOT_MEMORY_MHZ * 100);
	if (is_gfx(gpu, GFX8)) {
		put16(info + 82, reference);
	} else {
		put32(info + 24, BIOS_SCRATCH_0);
		put32(add_table(rom, SMU_INFO, AT_SMU_INFO, 3, 1) + 16, reference);
	}
}

/* amdgpu takes the shapes of Polaris, Vega20 and MI200 from here. */
static void put_shape(struct gpu *gpu, uint8_t *rom)
{
	uint8_t *info = add_table(rom, GFX_INFO, AT_GFX_INFO, 2, is_gfx(gpu, GFX8) ? 1 : 4);
	const struct chip *chip = gpu->chip;

	info[6] = chip->engines;
	info[7] = chip->slices;		/* tile pipes */
	info[8] = chip->cores;
	info[9] = chip->arrays;
	info[10] = chip->arrays * chip->backends;
	info[11] = chip->slices_in_vbios ?: chip->slices;
	put16(info + 54, 64);		/* the size of a wave */
	put16(info + 56, 10);		/* waves in a SIMD */
	put16(info + 58, 64);		/* KiB of local memory */
}

static void put_power_tables(struct gpu *gpu, uint8_t *rom)
{
	enum { PLATFORM_CAP_BACO = 8, THERMAL_CONTROLLER = 0x1c };
	uint8_t *info = add_table(rom, POWERPLAY_INFO, AT_POWERPLAY_INFO, 15, 0);

	info[17] = gpu->chip->platform->smu->has_baco ? PLATFORM_CAP_BACO : 0;
	info[21] = THERMAL_CONTROLLER;
	add_table(rom, DPM_INFO, AT_DPM_INFO, 4, is_gfx(gpu, GFX10_1) ? 5 : 9);
}

void vbios_init(struct gpu *gpu)
{
	uint8_t *rom = gpu->soc->rom;

	put_header(rom);
	put_asic_init(gpu, rom);
	put_clocks(gpu, rom);
	if (is_gfx(gpu, GCN))
		put_shape(gpu, rom);
	if (gpu->chip->platform->smu)
		put_power_tables(gpu, rom);
}

static bool is_rom_register(struct gpu *gpu, uint32_t offset, bool data)
{
	uint32_t index = gpu->chip->platform->rom_index;

	if (is_gfx(gpu, GFX8))
		return offset == SMC_IND_DATA_11 &&
		       STORED(gpu, SMC_IND_INDEX_11) == (data ? GFX8_ROM_DATA : GFX8_ROM_INDEX);
	return index && offset == index + data;
}

bool vbios_read(struct gpu *gpu, uint32_t offset, uint32_t *value)
{
	uint32_t sign_of_binding = is_gfx(gpu, RDNA | GFX9_4) ? MP0_SMN_C2PMSG_33 :
								RCC_DEV0_EPF0_STRAP0;
	struct soc *soc = gpu->soc;

	/* With no ROM_INDEX, the BIOS is a copy in VRAM, which an earlier binding overwrote. */
	if (offset == sign_of_binding && !gpu->chip->platform->rom_index && !is_gfx(gpu, GFX8))
		memcpy(soc->vram, soc->rom, ROM_SIZE);
	if (!is_rom_register(gpu, offset, true))
		return false;
	memcpy(value, soc->rom + soc->rom_position % ROM_SIZE, sizeof(*value));
	soc->rom_position += sizeof(*value);
	return true;
}

void vbios_written(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	if (is_rom_register(gpu, offset, false))
		gpu->soc->rom_position = value & ~3U;
}
