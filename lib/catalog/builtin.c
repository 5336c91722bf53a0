// SPDX-License-Identifier: MIT
/*
 * The built-in sets. They are ordinary catalog text, which the assembler joins
 * from pieces because generations share most of their metrics.
 */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "gpu/format.h"

__asm__(".macro pieces vendor, files:vararg\n"
	".irp file, \\files\n"
	".incbin \"lib/catalog/sets/\\vendor/\\file\"\n"
	".endr\n"
	".endm\n"
	".macro intel files:vararg\n"
	"pieces intel, \\files\n"
	".endm\n"
	".macro amd set, files:vararg\n"
	"pieces amd, \\set, shared.part, \\files\n"
	".endm\n"
	".pushsection .rodata\n"

	"tally_basic_sets:\n"
	".ascii \"" CATALOG_HEADER "\\n\"\n"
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
	".byte 0\n"

	"tally_fixed_on_gen7:\n"
	"intel time.part, gen7.5-fixed.part\n"
	".byte 0\n"

	"tally_fixed_from_gen8:\n"
	"intel time.part, clocks.part, busy.part, gen8-fixed.part\n"
	".byte 0\n"

	"tally_fixed_clocks:\n"
	"intel time.part, clocks.part\n"
	".byte 0\n"
	".popsection");

int gputally_catalog_add_builtin(struct gputally_catalog *catalog, struct gputally_error *error)
{
	return gputally_catalog_add(catalog, "built-in", tally_basic_sets, strlen(tally_basic_sets),
				    error);
}

static const char *fixed_metrics(const struct gputally_target *target)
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

/* Stands in for a set of which only the name is known: the metrics that no register affects. */
int tally_catalog_add_fixed(struct gputally_catalog *catalog, const struct gputally_target *target,
			    const char *name, const char *guid, struct gputally_error *error)
{
	char *text;
	int ret = asprintf(&text, CATALOG_HEADER "\nset %s\nchips: %s\n%s%s\n%s", name,
			   gputally_target_get(target, "chip"), *guid ? "guid: " : "", guid,
			   fixed_metrics(target));

	if (ret < 0)
		return tally_no_memory(error);
	ret = gputally_catalog_add(catalog, "built-in", text, ret, error);
	free(text);
	return ret;
}
