// SPDX-License-Identifier: MIT
/* The media units in the module's ABI: each has its own capture and its own lease. */
#include <gputally.h>
#include <kselftest_harness.h>

#include "support/each_gpu.h"

#define UNIT_FIELD	offsetof(struct gputally_stream_open, config.unit)

/* Unit 1 is the one that every xe offers. */
static const char sets[] = "gputally-catalog 1\n"
	"set Main\nchips gen12.5 xe2 xe3 xe3p\nmetric Clocks\nvalue GPU_CLOCK[0]\n"
	"set First\nchips gen12.5 xe2 xe3 xe3p\nformat MPEC8u32_B8_C8\n"
	"registers boolean\n0x393200 = 3\nmetric Busy\nvalue A[0]\n";

FIXTURE(units) {
	struct gputally_catalog *catalog;
	const struct gputally_set *main, *first;
	struct gputally_device *device;
	struct gputally_stream *streams[3];
	struct gputally_error error;
};

FIXTURE_SETUP(units)
{
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add(self->catalog, "test", sets, strlen(sets), NULL));
	self->main = gputally_catalog_set(self->catalog, 0);
	self->first = gputally_catalog_set(self->catalog, 1);
	ASSERT_EQ(0, gputally_device_open(test_gpu, &self->device, NULL));
}

FIXTURE_TEARDOWN(units)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->streams); i++)
		gputally_stream_close(self->streams[i]);
	EXPECT_EQ(0, model_get("violations"));
}

static const char *expected_units(void)
{
	switch (gpu_id() >> 8) {
	case 0x9a: case 0x46: case 0x56:
		return "OAG";
	case 0x7d:
		return "OAG OAM";
	case 0xe2:
		return "OAG SAG OAM0 OAM1";
	default:
		return "OAG SAG OAM0";
	}
}

static bool has_media_unit(void)
{
	return strchr(expected_units(), ' ');
}

static struct gputally_info info_of(FIXTURE_DATA(units) * self, uint32_t unit)
{
	struct gputally_info info = { sizeof(info), GPUTALLY_INFO_UNIT(unit) };

	gputally_device_info(self->device, &info, NULL);
	return info;
}

static int open_set(FIXTURE_DATA(units) * self, size_t index, const struct gputally_set *set,
		    uint64_t flags)
{
	const struct gputally_stream_options options = { sizeof(options), .flags = flags };

	return gputally_stream_open(self->device, set, &options, &self->streams[index],
				    &self->error);
}

#define EXPECT_MESSAGE(code, text, call)						\
	do {										\
		EXPECT_EQ(-(code), call);						\
		EXPECT_NE(NULL, strstr(self->error.message, text))			\
			TH_LOG("%s", self->error.message);				\
	} while (0)

TEST_F(units, are_listed_and_no_others_are_taken)
{
	struct gputally_unit units[5];
	struct gputally_get_units list = {
		sizeof(list), .units = (uintptr_t)units, sizeof(*units), ARRAY_SIZE(units),
	};
	struct gputally_stream_open request = { sizeof(request), .config.type = 1 };
	struct gputally_info info = { sizeof(info) };
	char names[64], *end = names;

	ASSERT_EQ(0, call(open_gputally(), GPUTALLY_IOCTL_GET_UNITS, &list));
	for (uint32_t i = 0; i < list.out_count; i++) {
		end += sprintf(end, " %s", units[i].name);
		EXPECT_EQ(i > 0, units[i].format == GPUTALLY_FORMAT_MPEC8U32_B8_C8);
		EXPECT_EQ(i, info_of(self, i).out_unit);
	}
	EXPECT_STREQ(expected_units(), names + 1);

	info.flags = GPUTALLY_INFO_UNIT(list.out_count);
	EXPECT_EQ(-EOPNOTSUPP, gputally_device_info(self->device, &info, NULL));
	request.config.unit = list.out_count;
	EXPECT_EQ(-EINVAL, open_stream(&request));
	EXPECT_EQ(UNIT_FIELD, request.out_detail);
	request.config.unit = 1;
	request.flags = GPUTALLY_OPEN_BACKGROUND;
	EXPECT_EQ(-EINVAL, open_stream(&request));
	EXPECT_EQ(UNIT_FIELD, request.out_detail);

	EXPECT_MESSAGE(ENOTSUP, "have no queries",
		       open_set(self, 0, self->first, GPUTALLY_STREAM_QUERIES));
	EXPECT_MESSAGE(ENOTSUP, "have no background streams",
		       open_set(self, 0, self->first, GPUTALLY_STREAM_BACKGROUND));
}

/* A stream of --source drm that has not been started will do as a lease. */
static uint32_t refusal_of_lease(const struct gputally_set *leased, uint32_t unit)
{
	struct gputally_stream_open request = {
		sizeof(request), GPUTALLY_OPEN_LEASE, .config = { 1, .unit = unit },
	};
	struct gputally_device *device;
	struct gputally_stream *lease;

	if (gputally_device_open_drm(drm_index(test_gpu), &device, NULL) ||
	    gputally_stream_open(device, leased, NULL, &lease, NULL))
		return GPUTALLY_REFUSED_NONE;
	request.lease_fd = gputally_stream_fd(lease);
	open_stream(&request);
	gputally_stream_close(lease);
	gputally_device_close(device);
	return request.out_refusal;
}

TEST_F(units, each_has_its_own_capture_and_lease)
{
	const struct gputally_stream_options attach = { sizeof(attach), .unit = 1 };
	struct gputally_set_config other = { sizeof(other), .config.type = 1 };
	const struct gputally_target *target = gputally_device_target(self->device);

	if (!has_media_unit()) {
		EXPECT_FALSE(gputally_set_fits(self->first, target));
		return;
	}
	if (strcmp(gputally_target_get(target, "driver"), "xe") != 0) {
		EXPECT_MESSAGE(EOPNOTSUPP, "beside i915, use --source drm",
			       open_set(self, 0, self->first, 0));
		return;
	}
	EXPECT_EQ(GPUTALLY_REFUSED_LEASE_FOREIGN, refusal_of_lease(self->main, 1));
	EXPECT_EQ(GPUTALLY_REFUSED_LEASE_FOREIGN, refusal_of_lease(self->first, 0));

	/* What release 0.2 asks for, which is unit 0, stays free. */
	ASSERT_EQ(0, open_set(self, 1, self->first, 0));
	ASSERT_EQ(0, gputally_stream_start(self->streams[1], NULL));
	EXPECT_EQ(0, info_of(self, 0).out_readers);
	EXPECT_EQ(-ENOENT, gputally_stream_attach(self->device, NULL, &self->streams[2], NULL));
	ASSERT_EQ(0, open_set(self, 0, self->main, 0));
	ASSERT_EQ(0, gputally_stream_start(self->streams[0], NULL));
	ASSERT_EQ(0, gputally_stream_attach(self->device, &attach, &self->streams[2], NULL));
	EXPECT_STREQ("5", gputally_target_get(gputally_stream_target(self->streams[2]), "format"));
	EXPECT_EQ(1, info_of(self, 0).out_readers);
	EXPECT_EQ(2, info_of(self, 1).out_readers);
	EXPECT_EQ(1300000000, info_of(self, 1).out_topology.max_hz);
	EXPECT_NE(0, info_of(self, 0).out_topology.core_count);
	gputally_stream_end(self->streams[2], NULL);

	EXPECT_EQ(-EINVAL, call(gputally_stream_fd(self->streams[1]), GPUTALLY_IOCTL_SET_CONFIG,
				&other));
	EXPECT_EQ(UNIT_FIELD, other.out_detail);
	EXPECT_MESSAGE(ENOTSUP, "set Main is not for the media unit",
		       gputally_stream_configure(self->streams[1], self->main, NULL, &self->error));
	EXPECT_EQ(0, gputally_stream_configure(self->streams[1], self->first, NULL, NULL));

	model("media-reset");
	EXPECT_EQ(-EPIPE, gputally_stream_mark(self->streams[1], 0, NULL));
	EXPECT_EQ(GPUTALLY_END_RESET, gputally_stream_counts(self->streams[1])->end_reason);
	EXPECT_EQ(0, gputally_stream_mark(self->streams[0], 0, NULL));
}

int main(int argc, char **argv)
{
	return run_on_each_gpu(argc, argv);
}
