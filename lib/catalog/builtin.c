// SPDX-License-Identifier: MIT
/*
 * The built-in sets. They are ordinary catalog text, kept in the files of sets/. Generations
 * share most of their metrics, so a set is a row of files: a .set with its name and chips, then
 * the .part files with its metrics. To add a set, add its row to tally_basic_sets below.
 *
 * The build joins the files into one text, which scripts/pack-sets.awk packs to a quarter of its
 * size. The assembler turns the rows into a list of the files' offsets in that text, and a 0
 * ends the list. add_files() unpacks the text, and joins the files of a list.
 */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "gpu/format.h"
#include "../../build/packed-sets.h"

__asm__(".macro list_file path\n"
	".long \".L\\path\"\n"
	".endm\n"
	".macro intel files:vararg\n"
	".irp file, \\files\n"
	"list_file \"intel/\\file\"\n"
	".endr\n"
	".endm\n"
	".macro amd files:vararg\n"
	".irp file, \\files\n"
	"list_file \"amd/\\file\"\n"
	".endr\n"
	".endm\n"
	/* An AMD chip has the set Basic, and the set Compute, which goes on with the next row. */
	".macro amd_sets_with engines, chips, files:vararg\n"
	"amd basic.set, \\chips, load.part, \\engines, shared.part, \\files\n"
	"amd compute.set, \\chips, load.part, \\engines, shared.part, \\files, traffic.part\n"
	".endm\n"
	".macro amd_sets chips, files:vararg\n"
	"amd_sets_with grbmse.part, \\chips, \\files\n"
	".endm\n"
	".pushsection .rodata\n"
	".balign 4\n"

	"tally_basic_sets:\n"
	"intel gen12.set, time.part, clocks.part, busy.part, gen12-eus.part, gen8-fixed.part\n"
	"intel gen12.5.set, time.part, clocks.part, busy.part, gen8-eus.part, gen8-fixed.part\n"
	"intel gen11.set, time.part, clocks.part, busy.part, gen8-eus.part, gen8-fixed.part\n"
	"intel gen8.set, time.part, clocks.part, busy.part, gen8-eus.part, gen8-fixed.part\n"
	"intel gen7.5.set, time.part, gen7.5-load.part, gen7.5-fixed.part\n"
	"intel xe2.set, xe2-events.part, time.part, clocks.part, xe2-load.part\n"
	"intel xe2-occupancy.part, xe2-pipeline.part\n"
	"intel xe3.set, xe2-events.part, time.part, clocks.part, xe2-load.part\n"
	"intel xe3-occupancy.part, xe2-pipeline.part\n"
	"intel mtl-media.set, time.part, media.part, security.part\n"
	"intel xe2-media.set, time.part, media.part\n"
	"intel xe2-media1.set, time.part, media1.part\n"
	"intel xe2-security.set, time.part, security.part\n"
	"amd_sets gfx8.chips, alus.part, gfx8.part\n"
	"amd_sets gfx900.chips, alus.part, tcc.part, one-port.part, vega.part\n"
	"amd_sets gfx906.chips, alus.part, tcc.part, two-ports.part, vega.part\n"
	"amd_sets gfx908.chips, alus.part, tcc.part, one-port.part, gfx908.part, cdna.part\n"
	"amd hbm.part, gfx908-compute.part\n"
	"amd_sets gfx90a.chips, alus.part, tcc.part, one-port.part, gfx90a.part, cdna.part\n"
	"amd hbm.part, flops.part, gfx90a-compute.part\n"
	"amd_sets gfx940.chips, alus.part, tcc.part, gfx940.part\n"
	"amd hbm.part, flops.part, gfx940-compute.part\n"
	"amd_sets gfx950.chips, alus.part, tcc.part, gfx950.part\n"
	"amd hbm.part, flops.part, gfx950-compute.part\n"
	"amd_sets gfx10.1.chips, gl2c.part, rdna-memory.part, gfx10.1-l2.part, gfx10.part\n"
	"amd gfx10.1-compute.part, gfx10-compute.part\n"
	"amd_sets gfx10.3.chips, gl2c.part, rdna-memory.part, gfx10.3-l2.part, gfx10.part\n"
	"amd rdna-occupancy.part, gfx10-compute.part\n"
	"amd_sets gfx11.chips, gl2c.part, rdna-memory.part, gfx10.3-l2.part, gfx11.part\n"
	"amd rdna-occupancy.part, gfx11-compute.part\n"
	"amd_sets_with grbmh.part, gfx12.chips, gl2c.part, gfx12.part\n"
	"amd rdna-occupancy.part, gfx11-compute.part\n"
	".long 0\n"

	"tally_fixed_on_gen7:\n"
	"intel time.part, gen7.5-fixed.part\n"
	".long 0\n"

	"tally_fixed_from_gen8:\n"
	"intel time.part, clocks.part, busy.part, gen8-fixed.part\n"
	".long 0\n"

	"tally_fixed_clocks:\n"
	"intel time.part, clocks.part\n"
	".long 0\n"
	".popsection");

#define REPEAT		0x80
#define SHORTEST_REPEAT	4

/*
 * A packed byte below REPEAT stands for itself. Any other gives the length of a piece that the
 * text has had before, and the next two bytes say how far back. The caller frees the text.
 */
static char *unpack(void)
{
	const uint8_t *from = packed_sets;
	char *text = calloc(1, UNPACKED_SIZE);

	for (size_t at = 0; text && at < UNPACKED_SIZE;) {
		if (*from < REPEAT) {
			text[at++] = (char)*from++;
			continue;
		}
		for (int left = from[0] - REPEAT + SHORTEST_REPEAT; left--; at++)
			text[at] = text[at - (from[1] | from[2] << 8)];
		from += 3;
	}
	return text;
}

/* Adds the catalog whose text is @heading, followed by each file of the list @files. */
static int add_files(struct gputally_catalog *catalog, const char *heading, const int32_t *files,
		     struct gputally_error *error)
{
	char *all = unpack(), *text, *end;
	size_t size = strlen(heading);
	int ret;

	for (const int32_t *file = files; all && *file; file++)
		size += strlen(all + *file);
	text = all ? malloc(size + 1) : NULL;
	if (!text) {
		free(all);
		return tally_no_memory(error);
	}

	end = stpcpy(text, heading);
	for (const int32_t *file = files; *file; file++)
		end = stpcpy(end, all + *file);
	free(all);
	ret = gputally_catalog_add(catalog, "built-in", text, size, error);
	free(text);
	return ret;
}

int gputally_catalog_add_builtin(struct gputally_catalog *catalog, struct gputally_error *error)
{
	return add_files(catalog, CATALOG_HEADER "\n", tally_basic_sets, error);
}

static const int32_t *fixed_metrics(const struct gputally_target *target)
{
	switch (tally_format_of(target)->id) {
	case GPUTALLY_FORMAT_A45_B8_C8:
		return tally_fixed_on_gen7;
	case GPUTALLY_FORMAT_A32U40_A4U32_B8_C8:
	case GPUTALLY_FORMAT_A24U40_A14U32_B8_C8:
		/* Ponte Vecchio has no 3D pipeline, and its A counters count other things. */
		if (strcmp(gputally_target_get(target, "chip"), "pvc") != 0)
			return tally_fixed_from_gen8;
		return tally_fixed_clocks;
	default:
		return tally_fixed_clocks;
	}
}

/*
 * Adds a stand-in for a set of which only the name and guid are known, as in IGT's files.
 * The stand-in has the metrics that count the same whatever registers the real set wrote.
 */
int tally_catalog_add_fixed(struct gputally_catalog *catalog, const struct gputally_target *target,
			    const char *name, const char *guid, struct gputally_error *error)
{
	char *heading;
	int ret = asprintf(&heading, CATALOG_HEADER "\nset %s\nchips: %s\n%s%s\n", name,
			   gputally_target_get(target, "chip"), *guid ? "guid: " : "", guid);

	if (ret < 0)
		return tally_no_memory(error);
	ret = add_files(catalog, heading, fixed_metrics(target), error);
	free(heading);
	return ret;
}
