// SPDX-License-Identifier: MIT
/* The built-in sets, which are ordinary catalogs included by the assembler. */
#include <string.h>

#include "catalog.h"

__asm__(".pushsection .rodata\n"
	"tally_builtin_catalog:\n"
	".incbin \"lib/catalog/intel.catalog\"\n"
	".byte 0\n"
	".popsection");

int gputally_catalog_add_builtin(struct gputally_catalog *catalog, struct gputally_error *error)
{
	return gputally_catalog_add(catalog, "built-in", tally_builtin_catalog,
				    strlen(tally_builtin_catalog), error);
}
