// SPDX-License-Identifier: MIT
/* Every set of Intel's for a Gen12 chip passes the allow-lists, runs, and has values. */
#include <gputally.h>
#include <kselftest_harness.h>

#include "support/guest.h"

FIXTURE(chip) {};

FIXTURE_VARIANT(chip) {
	int gpu;
	const char *name;
	int sets;
};

FIXTURE_VARIANT_ADD(chip, tglgt2) { 0, "tglgt2", 26 };
FIXTURE_VARIANT_ADD(chip, tglgt1) { 1, "tglgt1", 23 };
FIXTURE_VARIANT_ADD(chip, rkl) { 2, "rkl", 23 };
FIXTURE_VARIANT_ADD(chip, dg1) { 3, "dg1", 26 };
FIXTURE_VARIANT_ADD(chip, adl) { 4, "adl", 26 };

FIXTURE_SETUP(chip)
{
}

FIXTURE_TEARDOWN(chip)
{
}

static struct gputally_catalog *load_vendor_file(const char *chip)
{
	struct gputally_catalog *catalog = gputally_catalog_new();
	static char text[1 << 20];
	char command[128];
	size_t size;
	FILE *pipe;

	sprintf(command, "gputally import \"$VENDOR_DATA\"/intel/i915/oa-%s.xml -o - 2>/dev/null",
		chip);
	pipe = popen(command, "r");
	size = fread(text, 1, sizeof(text), pipe);
	return pclose(pipe) || gputally_catalog_add(catalog, chip, text, size, NULL) ? NULL :
										       catalog;
}

/* On one stream, because claiming the GPU is what takes the time. */
static int switch_to(struct gputally_stream *stream, const struct gputally_set *set)
{
	struct gputally_set_config request = { sizeof(request),
					       .config.type = GPUTALLY_CONFIG_INTEL_OA };
	struct gputally_oa_write *writes;
	int ret;

	request.config.count =
		gputally_set_writes(set, gputally_stream_target(stream), &writes, NULL);
	request.config.entries = (uintptr_t)writes;
	ret = call(gputally_stream_fd(stream), GPUTALLY_IOCTL_SET_CONFIG, &request);
	free(writes);
	return ret;
}

TEST_F(chip, every_set_runs)
{
	struct gputally_stream_options options = { sizeof(options), .mode = GPUTALLY_MODE_OWNER };
	const struct gputally_result *result;
	const struct gputally_record *record;
	struct gputally_catalog *catalog;
	struct gputally_device *device;
	struct gputally_stream *stream;
	const struct gputally_set *set;
	struct gputally_calc *calc;
	int count = 0;

	if (!getenv("VENDOR_DATA") || !*getenv("VENDOR_DATA"))
		SKIP(return, "VENDOR_DATA does not name a folder of vendor files");
	catalog = load_vendor_file(variant->name);
	ASSERT_NE(NULL, catalog);
	ASSERT_EQ(0, gputally_device_open(variant->gpu, &device, NULL));
	ASSERT_EQ(0, gputally_stream_open(device, gputally_catalog_set(catalog, 0), &options,
					  &stream, NULL));

	for (; (set = gputally_catalog_set(catalog, count)); count++) {
		ASSERT_EQ(0, switch_to(stream, set));
		ASSERT_EQ(0, gputally_calc_new(set, gputally_stream_target(stream), NULL, &calc,
					       NULL));
		ASSERT_EQ(0, gputally_stream_start(stream, NULL));
		model("@%d run %llu", variant->gpu, 3 * PERIOD);
		ASSERT_EQ(0, gputally_stream_stop(stream, NULL));
		while (gputally_stream_next(stream, &record, NULL))
			ASSERT_EQ(0, gputally_calc_feed(calc, record, NULL, NULL, NULL));

		/* An idle GPU's ratio may divide by zero, but no constant may be missing. */
		EXPECT_EQ(1706666, gputally_calc_result(calc, 0)->value.as_int);
		for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++)
			EXPECT_TRUE(!result->reason ||
				    !strcmp(result->reason, "it divides by zero"));
		gputally_calc_free(calc);
	}
	EXPECT_EQ(variant->sets, count);
	gputally_stream_close(stream);
}

TEST_HARNESS_MAIN
