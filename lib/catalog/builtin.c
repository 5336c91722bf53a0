// SPDX-License-Identifier: MIT
/*
 * The built-in sets. They are ordinary catalog text, which the assembler joins
 * from pieces because generations share most of their metrics.
 */
#include <stdlib.h>
#include <string.h>

#include "calc/format.h"
#include "catalog.h"

#define PIECE(file)	".incbin \"lib/catalog/intel/" file "\"\n"
#define CLOCKS		PIECE("time.part") PIECE("clocks.part")
#define FROM_GEN8(eus)	CLOCKS PIECE("busy.part") eus PIECE("gen8-fixed.part")

#define TEXT(name, pieces)							\
	extern const char name[] __attribute__((visibility("hidden")));		\
	__asm__(".pushsection .rodata\n" #name ":\n" pieces ".byte 0\n.popsection")

TEXT(tally_basic_sets,
     ".ascii \"" CATALOG_HEADER "\\n\"\n"
     PIECE("gen12.set") FROM_GEN8(PIECE("gen12-eus.part"))
     PIECE("gen12.5.set") FROM_GEN8(PIECE("gen8-eus.part"))
     PIECE("gen11.set") FROM_GEN8(PIECE("gen8-eus.part"))
     PIECE("gen8.set") FROM_GEN8(PIECE("gen8-eus.part"))
     PIECE("gen7.5.set") PIECE("time.part") PIECE("gen7.5-load.part") PIECE("gen7.5-fixed.part")
     PIECE("xe2.set") CLOCKS PIECE("xe2.part"));

TEXT(tally_fixed_on_gen7, PIECE("time.part") PIECE("gen7.5-fixed.part"));
TEXT(tally_fixed_from_gen8, FROM_GEN8(""));
TEXT(tally_fixed_clocks, CLOCKS);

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
