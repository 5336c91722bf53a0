// SPDX-License-Identifier: MIT
/* What the author of a tool meets first: the version, saved catalogs, and a set that is missing. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "support/synthetic.h"

TEST(version_is_the_makefiles)
{
	EXPECT_STREQ(VERSION, gputally_version());
}

#define EXPECT_NULL_REFUSED(call)					\
	do {								\
		error.message[0] = '\0';				\
		EXPECT_EQ(-EINVAL, call);				\
		EXPECT_NE(NULL, strstr(error.message, "is NULL"));	\
	} while (0)

TEST(a_set_or_metric_that_was_not_found_is_an_error)
{
	struct gputally_metric_info metric_info = { sizeof(metric_info) };
	struct gputally_set_info set_info = { sizeof(set_info) };
	struct gputally_target *intel, *amd;
	struct gputally_amd_event *events;
	struct gputally_oa_write *writes;
	struct gputally_stream *stream;
	struct gputally_pass *passes;
	struct gputally_error error;
	struct gputally_calc *calc;

	ASSERT_EQ(0, gputally_target_of_chip("tglgt2", &intel, NULL));
	ASSERT_EQ(0, gputally_target_of_chip("gfx90a", &amd, NULL));

	EXPECT_EQ(NULL, gputally_set_get(NULL, "name"));
	EXPECT_EQ(NULL, gputally_set_metric(NULL, 0));
	EXPECT_EQ(NULL, gputally_set_find(NULL, "GpuTime"));
	EXPECT_FALSE(gputally_set_fits(NULL, intel));
	EXPECT_NULL_REFUSED(gputally_set_writes(NULL, intel, &writes, &error));
	EXPECT_NULL_REFUSED(gputally_set_events(NULL, amd, NULL, &events, &error));
	EXPECT_NULL_REFUSED(gputally_set_describe(NULL, intel, &set_info, &error));
	EXPECT_NULL_REFUSED(gputally_plan_passes(NULL, NULL, amd, "GpuTime", &passes, &error));
	EXPECT_NULL_REFUSED(gputally_calc_new(NULL, intel, NULL, &calc, &error));
	EXPECT_NULL_REFUSED(gputally_recording_begin(stdout, intel, NULL, NULL, &error));
	/* There is no device here, but the set is looked at first. */
	EXPECT_NULL_REFUSED(gputally_stream_open(NULL, NULL, NULL, &stream, &error));

	EXPECT_EQ(NULL, gputally_metric_get(NULL, "name"));
	EXPECT_FALSE(gputally_metric_absent(NULL, intel));
	EXPECT_NULL_REFUSED(gputally_metric_describe(NULL, &metric_info, &error));
	gputally_target_free(amd);
	gputally_target_free(intel);
}

static void save(const char *path, const char *set_name)
{
	FILE *file = fopen(path, "w");

	fprintf(file, "gputally-catalog 1\nset %s\nchips gen12\nmetric M\nvalue 1\n", set_name);
	fclose(file);
}

static void note_warning(const char *message, void *notes)
{
	fprintf(notes, "%s\n", strrchr(message, '/') + 1);
}

TEST(saved_catalogs_load_past_the_broken_ones)
{
	static const char *const files[] = {
		"b.catalog", "a.catalog", "bad.catalog", "notes.txt", "link.catalog", "pipe.catalog"
	};
	struct gputally_catalog *catalog = gputally_catalog_new();
	char data[] = "/tmp/gputally[1]-XXXXXX", warnings[1024] = "";
	FILE *notes = fmemopen(warnings, sizeof(warnings), "w");

	ASSERT_NE(NULL, mkdtemp(data));
	setenv("XDG_DATA_HOME", data, 1);
	EXPECT_EQ(0, gputally_catalog_add_saved(catalog, NULL, note_warning, notes, NULL));

	ASSERT_EQ(0, chdir(data) || mkdir("gputally", 0700) || chdir("gputally"));
	save(files[0], "Second");
	save(files[1], "First");
	save(files[2], "9");
	save(files[3], "Ignored");
	ASSERT_EQ(0, symlink("nowhere", files[4]) || mkfifo(files[5], 0600));
	EXPECT_EQ(2, gputally_catalog_add_saved(catalog, NULL, note_warning, notes, NULL));
	fclose(notes);
	EXPECT_STREQ("First", gputally_set_get(gputally_catalog_set(catalog, 0), "name"));
	EXPECT_STREQ("Second", gputally_set_get(gputally_catalog_set(catalog, 1), "name"));
	EXPECT_EQ(NULL, gputally_catalog_set(catalog, 2));
	EXPECT_NE(NULL, strstr(warnings, "bad.catalog:2: \"9\" is not a name"));
	EXPECT_NE(NULL, strstr(warnings, "link.catalog: No such file"));
	EXPECT_NE(NULL, strstr(warnings, "pipe.catalog: not a regular file"));

	setenv("XDG_DATA_HOME", "/nonexistent", 1);
	EXPECT_EQ(2, gputally_catalog_add_saved(catalog, ".", NULL, NULL, NULL));

	for (size_t i = 0; i < sizeof(files) / sizeof(*files); i++)
		unlink(files[i]);
	EXPECT_EQ(0, chdir(data) || rmdir("gputally") || rmdir(data));
	gputally_catalog_free(catalog);
}

TEST_HARNESS_MAIN
