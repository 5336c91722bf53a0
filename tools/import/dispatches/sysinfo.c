// SPDX-License-Identifier: MIT
/* Omniperf's sysinfo.csv, which describes the GPU that rocprofiler's files do not. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "amd_generation_table.h"
#include "dispatches.h"

#define MAX_COUNT	4096
#define MAX_MIB		1

enum field {
	CHIP, ENGINES, CUS, SIMDS_PER_CU, WAVE_SIZE, XCCS, LDS_BANKS, ARRAYS_PER_SE, L2_SLICES,
	FIELDS
};

/* The present name, then the first layout's. */
static const struct column_role fields[] = {
	{ "gpu_arch", CHIP }, { "gpu_soc", CHIP },
	{ "se_per_gpu", ENGINES }, { "numSE", ENGINES },
	{ "cu_per_gpu", CUS }, { "numCU", CUS },
	{ "simd_per_cu", SIMDS_PER_CU }, { "numSIMD", SIMDS_PER_CU },
	{ "total_l2_chan", L2_SLICES }, { "L2Banks", L2_SLICES },
	{ "wave_size", WAVE_SIZE },
	{ "num_xcd", XCCS },
	{ "lds_banks_per_cu", LDS_BANKS },
	{ "sa_per_se", ARRAYS_PER_SE },
	{}
};

struct gpu {
	char chip[8];
	unsigned int counts[FIELDS];	/* 0 if the file does not say */
};

/* A target may be followed by its features, as in gfx90a:sramecc+:xnack-. */
static void read_chip(const struct sheet *sheet, const char *cell, struct gpu *gpu)
{
	size_t length = strcspn(cell, ":");
	char chip[sizeof(gpu->chip)] = "";

	for (size_t i = 0; i < length && length < sizeof(chip); i++)
		chip[i] = (char)tolower((unsigned char)cell[i]);
	if (length < strlen("gfx900") || strncmp(chip, "gfx", 3) != 0 ||
	    chip[3 + strspn(chip + 3, "0123456789abcdef")])
		fail_in(sheet, "\"%.30s\" is not a chip such as gfx90a", cell);
	if (*gpu->chip && strcmp(gpu->chip, chip) != 0)
		fail_in(sheet, "it names both %s and %s: keep the row of one GPU", gpu->chip, chip);
	memcpy(gpu->chip, chip, sizeof(chip));
}

static void read_count(const struct sheet *sheet, size_t column, unsigned int *count)
{
	struct number number = parse_number(sheet->cells[column]);

	if (number.kind == NUMBER_GAP)
		return;
	if (!(number.value >= 1 && number.value <= MAX_COUNT) || number.is_ambiguous ||
	    number.value != (unsigned int)number.value)
		fail_in(sheet, "%s is \"%.30s\", not a whole number from 1 to %d",
			sheet->header[column], sheet->cells[column], MAX_COUNT);
	if (*count && *count != number.value)
		fail_in(sheet, "%s is both %u and %s: keep the row of one GPU",
			sheet->header[column], *count, sheet->cells[column]);
	*count = (unsigned int)number.value;
}

static void read_row(const struct sheet *sheet, void *context)
{
	struct gpu *gpu = context;

	if (ftell(sheet->file) > MAX_MIB << 20)
		fail_in(sheet, "a sysinfo file has at most %d MiB", MAX_MIB);
	for (size_t i = 0; i < sheet->width; i++) {
		int field = role_of(fields, sheet->header[i]);

		if (field == CHIP)
			read_chip(sheet, sheet->cells[i], gpu);
		else if (field >= 0)
			read_count(sheet, i, &gpu->counts[field]);
	}
}

/* What the chip's name settles. The rest stays unknown, and makes its metrics n/a. */
static void fill_in(const char *path, struct gpu *gpu)
{
	const struct amd_generation *generation = amd_generation_of(gpu->chip);
	bool has_chiplets = generation && generation->first_multi_die[0] &&
			    strcmp(gpu->chip, generation->first_multi_die) >= 0;

	/* Without the number, a sum over the dies would pass for one die's count. */
	if (has_chiplets && !gpu->counts[XCCS])
		errx(1, "%s: a %s needs the column num_xcd", path, gpu->chip);
	gpu->counts[XCCS] = gpu->counts[XCCS] ?: 1;
	if (generation && !gpu->counts[ARRAYS_PER_SE])
		gpu->counts[ARRAYS_PER_SE] = generation->arrays_per_engine;
}

static void write_constant(FILE *out, const char *name, unsigned int value)
{
	if (value)
		fprintf(out, "$%s %u\n", name, value);
}

static void write_target(FILE *out, const struct gpu *gpu)
{
	const struct amd_generation *generation = amd_generation_of(gpu->chip);
	const unsigned int *counts = gpu->counts;

	fprintf(out, "chip %s\n", gpu->chip);
	/* A name ends with one digit each for the minor version and the stepping. */
	if (generation)
		fprintf(out, "family %s\n", generation->family);
	else
		fprintf(out, "family %.*s\n", (int)strlen(gpu->chip) - 2, gpu->chip);
	fputs("source rocprofiler\n", out);
	write_constant(out, "QueryMode", 1);
	write_constant(out, "SE_NUM", counts[ENGINES]);
	write_constant(out, "ARRAY_NUM", counts[ENGINES] * counts[ARRAYS_PER_SE]);
	write_constant(out, "CU_NUM", counts[CUS]);
	write_constant(out, "SIMD_NUM", counts[CUS] * counts[SIMDS_PER_CU]);
	write_constant(out, "MAX_WAVE_SIZE", counts[WAVE_SIZE]);
	write_constant(out, "XCC_NUM", counts[XCCS]);
	write_constant(out, "L2_NUM", counts[L2_SLICES]);
	write_constant(out, "LDS_BANKS", counts[LDS_BANKS]);
}

struct gputally_target *read_sysinfo(const char *path)
{
	struct gputally_target *target;
	struct gputally_error error;
	struct gpu gpu = {};
	struct sheet sheet;
	char *text = NULL;
	size_t size;
	FILE *out;

	sheet_open(&sheet, path, fields, "a sysinfo file");
	sheet_read(&sheet, read_row, &gpu);
	sheet_close(&sheet);
	if (!*gpu.chip)
		errx(1, "%s names no chip: it needs a row with gpu_arch or gpu_soc", path);
	fill_in(path, &gpu);
	out = must(open_memstream(&text, &size));
	write_target(out, &gpu);
	if (fclose(out))
		must(NULL);
	if (gputally_target_new(text, &target, &error))
		errx(1, "%s: %s", path, error.message);
	free(text);
	return target;
}
