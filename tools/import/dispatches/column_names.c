// SPDX-License-Identifier: MIT
/* A result file does not say what its columns are, but rocprofiler names them by habit. */
#include <fnmatch.h>
#include <string.h>

#include "import/import.h"
#include "readers.h"

#define DIGITS	"0123456789"

/* NAME or NAME[i] */
bool is_column_name(const char *name)
{
	const char *rest = name + strspn(name, NAME_CHARACTERS);
	size_t digits = *rest == '[' ? strspn(rest + 1, DIGITS) : 0;

	return rest > name && strlen(name) < NAME_SIZE &&
	       (!*rest || (digits && !strcmp(rest + 1 + digits, "]")));
}

/* Whether the column says how a kernel was launched, rather than what was counted. */
bool is_launch_property(const char *name)
{
	static const struct column_role properties[] = {
		{ "Correlation_Id" }, { "Queue_Id" }, { "queue-index" }, { "Stream_Id" },
		{ "Thread_Id" }, { "tid" }, { "pid" }, { "Kernel_Id" }, { "Grid_Size" }, { "grd" },
		{ "Workgroup_Size" }, { "wgr" }, { "LDS_Block_Size" }, { "LDS_Per_Workgroup" },
		{ "lds" }, { "Scratch_Size" }, { "Scratch_Per_Workitem" }, { "scr" },
		{ "VGPR_Count" }, { "Arch_VGPR" }, { "vgpr" }, { "Accum_VGPR_Count" },
		{ "Accum_VGPR" }, { "SGPR_Count" }, { "sgpr" }, { "Wave_Size" }, { "fbar" },
		{ "sig" }, { "obj" }, { "DispatchNs" }, { "CompleteNs" }, { "DurationNs" },
		{ "XCC_Index" }, { "Unnamed:" }, {}
	};
	char stem[NAME_SIZE];
	size_t length = strnlen(name, sizeof(stem) - 1);

	/* Omniperf repeats these columns for each pass, as obj_1, obj_2... */
	while (length && strchr(DIGITS ".", name[length - 1]))
		length--;
	snprintf(stem, sizeof(stem), "%.*s", (int)length, name);
	return role_of(properties, stem) >= 0;
}

/* Counters are in capitals, except for the suffix "_sum". Most derived metrics are not. */
bool is_hardware_name(const char *name)
{
	const char *lower = name + strcspn(name, "abcdefghijklmnopqrstuvwxyz");

	return !*lower || (lower > name && !strcmp(lower - 1, "_sum"));
}

/*
 * Whether the column is a count, so that the sum of its rows has a meaning. A spreadsheet may have
 * changed the case of a whole word, but a capital inside a word marks a derived metric.
 */
bool column_adds_up(const char *name)
{
	static const char counts[] =
		"@(CP?|GCEA|GDS|GL[12]?|GRBM|GRBM?|SPI|SQ|SQ?|TA|TC?|TD|UTCL?)_*";
	static const char ratios[] = "*_@(UTIL|RATE|RATIO|PERCENT|PCT|AVG|AVR|MIN|MAX)?(_*)";
	static const struct column_role derived_counts[] = {
		{ "Wavefronts" }, { "FETCH_SIZE" }, { "WRITE_SIZE" }, {}
	};

	return role_of(derived_counts, name) >= 0 ||
	       (!fnmatch(counts, name, FNM_EXTMATCH | FNM_CASEFOLD) &&
		fnmatch(ratios, name, FNM_EXTMATCH | FNM_CASEFOLD) &&
		fnmatch("*[[:lower:]][[:upper:]]*", name, 0));
}
