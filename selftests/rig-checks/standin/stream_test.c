// SPDX-License-Identifier: MIT
/* xe's OA configurations and streams on the model, and what a lease counts on. */
#include <poll.h>
#include <sys/mman.h>

#include "xe.h"

#define UUID		"00000000-0000-0000-0000-000000000001"
#define BUFFER_SIZE	(16U << 20)
#define NOBODY		65534
#define PROPERTY(name)	DRM_XE_OA_PROPERTY_##name
#define OAG_256		(5 << 8 | DRM_XE_OA_FMT_TYPE_OAG)
#define PEC64U64	(1 << 16 | 1 << 8 | DRM_XE_OA_FMT_TYPE_PEC)

FIXTURE(xe) {
	const struct chip *chip;
	uint32_t format, report_size;
	int node, stream;
	uint64_t config;
};

static int observe(int node, uint64_t operation, const void *argument)
{
	struct drm_xe_observation_param request = {
		.observation_type = DRM_XE_OBSERVATION_TYPE_OA,
		.observation_op = operation,
		.param = (uintptr_t)argument,
	};

	return call(node, DRM_IOCTL_XE_OBSERVATION, &request);
}

static int add_config(int node, const char *uuid, const uint32_t writes[][2], uint32_t count)
{
	struct drm_xe_oa_config config = { .n_regs = count, .regs_ptr = (uintptr_t)writes };

	memcpy(config.uuid, uuid, sizeof(config.uuid));
	return observe(node, DRM_XE_OBSERVATION_OP_ADD_CONFIG, &config);
}

/* A stream with a period of PERIOD ticks. The last property overrides any other. */
static int open_with(int node, uint64_t config, uint32_t format, uint32_t property, uint64_t value)
{
	struct drm_xe_ext_set_property chain[] = {
		{ .property = PROPERTY(SAMPLE_OA), .value = 1 },
		{ .property = PROPERTY(OA_METRIC_SET), .value = config },
		{ .property = PROPERTY(OA_FORMAT), .value = format },
		{ .property = PROPERTY(OA_PERIOD_EXPONENT), .value = 13 },
		{ .property = property, .value = value },
	};

	for (size_t i = 1; i < ARRAY_SIZE(chain); i++)
		chain[i - 1].base.next_extension = (uintptr_t)&chain[i];
	return observe(node, DRM_XE_OBSERVATION_OP_STREAM_OPEN, chain);
}

#define OPEN_WITH(property, value) \
	open_with(self->node, self->config, self->format, property, value)

FIXTURE_SETUP(xe)
{
	/* Longer than one load command, with what makes Xe2 count busy clocks at its end. */
	uint32_t writes[300][2] = {
		[297] = { 0x13300, 0x5a00 }, { 0x13500, 0x5a00 }, { 0x13700, 0x5a00 },
	};

	for (int i = 0; i < 297; i++) {
		writes[i][0] = 0xd920;
		writes[i][1] = i;
	}
	self->stream = -1;
	self->chip = this_chip();
	self->format = is_xe2(self->chip) ? PEC64U64 : OAG_256;
	self->report_size = is_xe2(self->chip) ? 576 : 256;
	self->node = open_render_node(test_gpu);
	self->config = add_config(self->node, UUID, writes, is_xe2(self->chip) ? 300 : 297);
	ASSERT_LT(0, (int)self->config);
}

FIXTURE_TEARDOWN(xe)
{
	close(self->stream);
	EXPECT_EQ(0, observe(self->node, DRM_XE_OBSERVATION_OP_REMOVE_CONFIG, &self->config));
	close(self->node);
	EXPECT_EQ(0, model_get("0xdaf4"));
	EXPECT_EQ(0, model_get("0x8718") >> 29 & 3);
	EXPECT_EQ(0, model_get("violations"));
}

TEST_F(xe, refusals)
{
	const uint32_t good[][2] = { { 0xdd00 } };
	const uint32_t foreign[][2] = { { self->chip->foreign_register } };
	const char *other = "00000000-0000-0000-0000-000000000002";
	struct drm_xe_ext_set_property loop = { { (uintptr_t)&loop }, PROPERTY(SAMPLE_OA) };
	uint64_t unknown = self->config + 1;

	EXPECT_EQ(-EADDRINUSE, add_config(self->node, UUID, good, 1));
	EXPECT_EQ(-EINVAL, add_config(self->node, "00000000-0000-0000-0000-00000000000x", good, 1));
	EXPECT_EQ(-EINVAL, add_config(self->node, other, good, 0));
	EXPECT_EQ(-EINVAL, add_config(self->node, other, foreign, 1));
	EXPECT_EQ(-ENOENT, observe(self->node, DRM_XE_OBSERVATION_OP_REMOVE_CONFIG, &unknown));

	EXPECT_EQ(-EINVAL, OPEN_WITH(PROPERTY(OA_METRIC_SET), unknown));
	EXPECT_EQ(-EINVAL, OPEN_WITH(PROPERTY(SAMPLE_OA), 0));
	EXPECT_EQ(-EINVAL, OPEN_WITH(PROPERTY(OA_UNIT_ID), 1));
	EXPECT_EQ(-EINVAL, OPEN_WITH(PROPERTY(OA_PERIOD_EXPONENT), 32));
	EXPECT_EQ(-EINVAL, OPEN_WITH(PROPERTY(OA_FORMAT), self->format ^ OAG_256 ^ PEC64U64));
	EXPECT_EQ(-EINVAL, OPEN_WITH(PROPERTY(SYNCS) + 1, 0));
	EXPECT_EQ(-ENOENT, OPEN_WITH(PROPERTY(EXEC_QUEUE_ID), 1));
	EXPECT_EQ(-E2BIG, observe(self->node, DRM_XE_OBSERVATION_OP_STREAM_OPEN, &loop));

	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_EQ(-EACCES, add_config(self->node, other, good, 1));
	EXPECT_EQ(-EACCES, observe(self->node, DRM_XE_OBSERVATION_OP_REMOVE_CONFIG, &self->config));
	EXPECT_EQ(-EACCES, OPEN_WITH(PROPERTY(OA_DISABLED), 1));
	ASSERT_EQ(0, seteuid(0));
}

/* The GGTT entries of the buffer that the unit was last given. */
static const uint64_t *map_entries(void)
{
	int bar = open(gpu_file("resource0"), O_RDONLY);
	const uint64_t *ggtt = mmap(NULL, 8 << 20, PROT_READ, MAP_SHARED, bar, 8 << 20);

	if (ggtt == MAP_FAILED || close(bar))
		err(1, "the GGTT");
	return ggtt + (model_get("0xdb08") >> 12);
}

static void wait_for_sleep(void)
{
	write_file(gpu_file("power/control"), "auto");
	write_file(gpu_file("power/autosuspend_delay_ms"), "0");
	while (model_get("power_state") != 3)
		usleep(10000);
}

TEST_F(xe, disabled_stream_is_a_lease)
{
	struct drm_xe_oa_stream_info info;
	char link[32], name[32] = "";
	const uint64_t *entries;

	wait_for_sleep();
	self->stream = OPEN_WITH(PROPERTY(OA_DISABLED), 1);
	ASSERT_LE(0, self->stream);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", self->stream);
	EXPECT_LT(0, readlink(link, name, sizeof(name) - 1));
	EXPECT_STREQ("anon_inode:[xe_oa]", name);
	EXPECT_EQ(0, fcntl(self->stream, F_GETFD));
	EXPECT_EQ(0, call(self->stream, DRM_XE_OBSERVATION_IOCTL_INFO, &info));
	EXPECT_EQ(BUFFER_SIZE, info.oa_buf_size);
	EXPECT_EQ(-EBUSY, OPEN_WITH(PROPERTY(OA_DISABLED), 1));

	EXPECT_EQ(0, model_get("power_state"));
	EXPECT_EQ(1, model_get("forcewake"));
	EXPECT_EQ(0, model_get("0xdaf4"));
	EXPECT_EQ(self->chip->version < 1250 ? 2 : 3, model_get("0x8718") >> 29 & 3);
	EXPECT_EQ(296, model_get("0xd920"));

	EXPECT_EQ(0, call(self->stream, DRM_XE_OBSERVATION_IOCTL_ENABLE, NULL));
	EXPECT_EQ(1, model_get("0xdaf4") & 1);
	EXPECT_EQ(0, call(self->stream, DRM_XE_OBSERVATION_IOCTL_DISABLE, NULL));
	EXPECT_EQ(0, model_get("0xdaf4"));

	write_file(gpu_file("power/control"), "on");	/* to read the GGTT after the close */
	entries = map_entries();
	EXPECT_EQ(1, entries[4095] & 3);		/* present, and in system memory */
	EXPECT_NE(entries[0], entries[4095]);
	close(self->stream);
	self->stream = -1;
	EXPECT_EQ(entries[0], entries[4095]);
	wait_for_sleep();
}

/* Reads what there is. Returns how many reports, or -1 at one that is not the workload's next. */
static int read_reports(int stream, uint32_t report_size)
{
	/* In words: the timestamp, and A0 or PEC32. Their lower halves are enough. */
	const uint32_t time_at = report_size == 256 ? 1 : 2, busy_at = report_size == 256 ? 4 : 72;
	const uint32_t step = report_size / 4;
	static uint32_t reports[1 << 16], time, busy;
	static bool have_previous;
	int count = 0;
	ssize_t got;

	while ((got = read(stream, reports, sizeof(reports))) > 0) {
		for (uint32_t *report = reports; report < reports + got / 4; report += step) {
			if (have_previous && (report[time_at] - time != PERIOD ||
					      report[busy_at] - busy != 1000))
				return -1;
			have_previous = true;
			time = report[time_at];
			busy = report[busy_at];
			count++;
		}
	}
	return errno == EAGAIN ? count : -1;
}

static void run_busy(uint64_t periods)
{
	model("run %llu busy=%llu", periods * PERIOD, periods * 1000ULL);
}

TEST_F(xe, enabled_stream_delivers_the_workload)
{
	const int most_of_the_ring = BUFFER_SIZE / self->report_size - 100;
	struct drm_xe_oa_stream_status status;
	struct pollfd event = { .events = POLLIN };
	char report[576];

	model("align %llu", PERIOD);
	self->stream = OPEN_WITH(PROPERTY(OA_DISABLED), 0);
	ASSERT_LE(0, self->stream);
	event.fd = self->stream;

	/* The newest report is always held back. */
	run_busy(1);
	EXPECT_EQ(0, poll(&event, 1, 20));
	run_busy(200);
	EXPECT_EQ(1, poll(&event, 1, -1));
	EXPECT_EQ(-1, read(self->stream, report, self->report_size - 1));
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_EQ(self->report_size, read(self->stream, report, self->report_size));
	ASSERT_EQ(0, fcntl(self->stream, F_SETFL, O_NONBLOCK));
	EXPECT_EQ(199, read_reports(self->stream, self->report_size));

	run_busy(most_of_the_ring);
	EXPECT_EQ(most_of_the_ring, read_reports(self->stream, self->report_size));

	model("drop 1");
	run_busy(2);
	EXPECT_EQ(-1, read(self->stream, report, sizeof(report)));
	EXPECT_EQ(EIO, errno);
	EXPECT_EQ(0, call(self->stream, DRM_XE_OBSERVATION_IOCTL_STATUS, &status));
	EXPECT_EQ(DRM_XE_OASTATUS_REPORT_LOST, status.oa_status);
	EXPECT_EQ(1, read_reports(self->stream, self->report_size));
}

int main(int argc, char **argv)
{
	return run_on_each_gpu(argc, argv);
}
