// SPDX-License-Identifier: MIT
/*
 * The built-in sets. They are ordinary catalog text, kept in the files of sets/. Generations
 * share most of their metrics, so a set is a row of files: a .set with its name and chips, then
 * the .part files with its metrics. To add a set, add its row to tally_basic_sets below.
 *
 * The assembler stores each file once, as a string, and turns the rows into a list of files.
 * An entry of such a list is the distance from that entry to the string, so the loader has
 * nothing to relocate, and a 0 ends the list. add_files() joins the strings.
 */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "gpu/format.h"

__asm__(".macro list_file path\n"
	".ifndef \".L\\path\"\n"
	".pushsection .rodata.sets, \"a\"\n"
	"\".L\\path\":\n"
	".incbin \"lib/catalog/sets/\\path\"\n"
	".byte 0\n"
	".popsection\n"
	".endif\n"
	".long \".L\\path\" - .\n"
	".endm\n"
	".macro intel files:vararg\n"
	".irp file, \\files\n"
	"list_file \"intel/\\file\"\n"
	".endr\n"
	".endm\n"
	".macro amd set, files:vararg\n"
	".irp file, \\set, shared.part, \\files\n"
	"list_file \"amd/\\file\"\n"
	".endr\n"
	".endm\n"
	".pushsection .rodata\n"
	".balign 4\n"

	"tally_basic_sets:\n"
	"intel gen12.set, time.part, clocks.part, busy.part, gen12-eus.part, gen8-fixed.part\n"
	"intel gen12.5.set, time.part, clocks.part, busy.part, gen8-eus.part, gen8-fixed.part\n"
	"intel gen11.set, time.part, clocks.part, busy.part, gen8-eus.part, gen8-fixed.part\n"
	"intel gen8.set, time.part, clocks.part, busy.part, gen8-eus.part, gen8-fixed.part\n"
	"intel gen7.5.set, time.part, gen7.5-load.part, gen7.5-fixed.part\n"
	"intel xe2.set, time.part, clocks.part, xe2.part\n"
	"amd gfx8.set, alus.part, gfx8.part\n"
	"amd gfx900.set, alus.part, tcc.part, one-port.part, vega.part\n"
	"amd gfx906.set, alus.part, tcc.part, two-ports.part, vega.part\n"
	"amd gfx908.set, alus.part, tcc.part, one-port.part, gfx908.part, cdna.part\n"
	"amd gfx90a.set, alus.part, tcc.part, one-port.part, gfx90a.part, cdna.part\n"
	"amd gfx940.set, alus.part, tcc.part, gfx940.part\n"
	"amd gfx10.set, gl2c.part, gfx10.part\n"
	"amd gfx11.set, gl2c.part, gfx11.part\n"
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

/* Adds the catalog whose text is @heading, followed by each file of the list @files. */
static int add_files(struct gputally_catalog *catalog, const char *heading, const int32_t *files,
		     struct gputally_error *error)
{
	size_t size = strlen(heading);
	char *text, *end;
	int ret;

	for (const int32_t *file = files; *file; file++)
		size += strlen((const char *)file + *file);
	text = malloc(size + 1);
	if (!text)
		return tally_no_memory(error);

	end = stpcpy(text, heading);
	for (const int32_t *file = files; *file; file++)
		end = stpcpy(end, (const char *)file + *file);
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
