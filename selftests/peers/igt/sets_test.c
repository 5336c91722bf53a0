// SPDX-License-Identifier: MIT
/* Every set of Intel's files: against IGT where Debian's has it, and against the XML. */
#include <kselftest_harness.h>

#include "support/libigt.h"
#include "support/trial.h"

#define TIMEOUT		300	/* seconds; only a hang takes that long */
#define FILES_IN_IGT	19	/* the first so many, which Debian's IGT was built from */
#define I915_FILES	22

static const char *const chips[] = {
	"hsw", "bdw", "chv", "sklgt2", "sklgt3", "sklgt4", "bxt", "glk", "kblgt2", "kblgt3",
	"cflgt2", "cflgt3", "icl", "ehl", "tglgt1", "tglgt2", "rkl", "dg1", "adl",
	"cnl", "mtlgt2", "mtlgt3",

	"tglgt1", "tglgt2", "rkl", "dg1", "adl", "acmgt1", "acmgt2", "acmgt3", "pvc", "mtlgt2",
	"mtlgt3", "lnl", "bmg", "ptl",
};

FIXTURE(vendor) {
};

FIXTURE_SETUP(vendor)
{
	if (!*(getenv("VENDOR_DATA") ?: ""))
		SKIP(return, "VENDOR_DATA does not name a folder of vendor files");
}

FIXTURE_TEARDOWN(vendor)
{
}

/* Returns the number of sets. */
static int try_files(size_t count, bool with_igt, struct verdicts *verdicts)
{
	int sets = 0;

	for (size_t i = 0; i < count; i++) {
		struct vendor_file file;

		vendor_file_open(&file, chips[i], i >= I915_FILES);
		for (size_t n = 0; n < file.sets.count; n++, sets++)
			for (enum fusing fusing = WHOLE; fusing < FUSINGS; fusing++)
				run_trial(&file, &file.sets.list[n], fusing, with_igt, verdicts);
		vendor_file_close(&file);
	}
	return sets;
}

TEST_F_TIMEOUT(vendor, values_and_availability_equal_igts, TIMEOUT)
{
	struct verdicts verdicts = {};
	long total;
	int sets;

	if (!igt_is_installed())
		SKIP(return, "libi915_perf.so.1.5, of IGT, is not installed");
	sets = try_files(FILES_IN_IGT, true, &verdicts);
	total = print_verdicts(&verdicts);
	EXPECT_EQ(389, sets);
	EXPECT_EQ(0, verdicts.wrong);
	EXPECT_EQ(0, verdicts.lacked_constant);
	EXPECT_GT(verdicts.equal, total / 100 * 95);
	/* Or the recordings no longer reach the documented differences. */
	EXPECT_GT(verdicts.divided_by_zero, 0);
	EXPECT_GT(verdicts.negative, 0);
}

/* Debian 13's libxe_oa is older than the two sets XvePipeline*, and has none for the media unit. */
TEST_F_TIMEOUT(vendor, xe2s_values_equal_libxe_oas, TIMEOUT)
{
	struct verdicts verdicts = {};
	long total;
	int sets = 0;

	if (!igt_for_xe_is_installed())
		SKIP(return, "libxe_oa.so.1.5, of IGT 2.0, is not installed");
	for (int i = 0; i < 2; i++) {
		struct vendor_file file;

		vendor_file_open(&file, i ? "bmg" : "lnl", true);
		for (size_t n = 0; n < file.sets.count; n++) {
			const char *name = attribute(&file.sets.list[n].element, "symbol_name");

			if (strstr(name, "XvePipeline") || strstr(name, "MediaSet"))
				continue;
			for (enum fusing fusing = WHOLE; fusing < FUSINGS; fusing++)
				run_trial(&file, &file.sets.list[n], fusing, true, &verdicts);
			sets++;
		}
		vendor_file_close(&file);
	}
	total = print_verdicts(&verdicts);
	EXPECT_EQ(20, sets);
	EXPECT_EQ(0, verdicts.wrong);
	EXPECT_GT(verdicts.equal, total / 100 * 80);
	EXPECT_GT(verdicts.other_constant, 0);
}

/* The evaluator that stands in for IGT here had to agree with it in the test above. */
TEST_F_TIMEOUT(vendor, every_set_gives_what_its_equations_say, TIMEOUT)
{
	struct verdicts verdicts = {};
	int sets = try_files(COUNT_OF(chips), false, &verdicts);
	long total = print_verdicts(&verdicts);

	EXPECT_EQ(874, sets);
	EXPECT_EQ(0, verdicts.wrong);
	EXPECT_GT(verdicts.equal, total / 100 * 95);
	EXPECT_GT(verdicts.lacked_constant, 0);
}

/* A catalog's values have no blanks at either end. */
static bool is_kept(const char *in_xml, const char *ours)
{
	size_t length = strlen(ours ?: "");

	in_xml = in_xml ? in_xml + strspn(in_xml, " ") : "";
	return !strncmp(in_xml, ours ?: "", length) &&
	       !in_xml[length + strspn(in_xml + length, " ")];
}

/* The first attribute that the import lost or changed, or "". */
static const char *first_loss(const struct element *counter, const struct gputally_metric *metric)
{
	static const char *const texts[][2] = {
		{ "symbol_name", "name" }, { "name", "title" }, { "description", "description" },
		{ "units", "unit" }, { "mdapi_group", "group" }, { "semantic_type", "kind" },
		{ "mdapi_usage_flags", "usage" }, { "mdapi_hw_unit_type", "block" },
	};
	const char *max = gputally_metric_get(metric, "max"), *in_xml;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (!is_kept(attribute(counter, texts[i][0]),
			     gputally_metric_get(metric, texts[i][1])))
			return texts[i][0];
	in_xml = attribute(counter, "data_type");
	if (!is_kept(strcmp(in_xml, "uint64") ? in_xml : "int",
		     gputally_metric_get(metric, "type")))
		return "data_type";
	/* A lone number reads the same in either notation. */
	in_xml = attribute(counter, "max_equation");
	if (!in_xml != !max || (max && !strpbrk(in_xml, " $") && strcmp(in_xml, max)))
		return "max_equation";
	return "";
}

TEST_F_TIMEOUT(vendor, import_keeps_texts_types_and_maxima, TIMEOUT)
{
	int counters = 0;

	for (size_t i = 0; i < COUNT_OF(chips); i++) {
		struct vendor_file file;
		size_t index;

		vendor_file_open(&file, chips[i], i >= I915_FILES);
		for (index = 0; index < file.sets.count; index++) {
			const struct vendor_set *set = &file.sets.list[index];
			const struct gputally_set *ours = gputally_catalog_set(file.catalog, index);

			ASSERT_NE(NULL, ours);
			ASSERT_TRUE(is_kept(attribute(&set->element, "name"),
					    gputally_set_get(ours, "title")));
			ASSERT_TRUE(is_kept(attribute(&set->element, "hw_config_guid"),
					    gputally_set_get(ours, "guid")));
			for (int n = 0; n < set->count; n++, counters++) {
				const struct gputally_metric *metric = gputally_set_metric(ours, n);

				ASSERT_NE(NULL, metric);
				ASSERT_STREQ("", first_loss(&set->counters[n], metric))
					TH_LOG("%s, set %zu, counter %d", chips[i], index, n);
			}
			ASSERT_EQ(NULL, gputally_set_metric(ours, set->count));
		}
		ASSERT_EQ(NULL, gputally_catalog_set(file.catalog, index));
		vendor_file_close(&file);
	}
	EXPECT_EQ(18499, counters);
}

TEST_HARNESS_MAIN
