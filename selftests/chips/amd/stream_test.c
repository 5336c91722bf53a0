// SPDX-License-Identifier: MIT
/* AMD through the raw ioctls and the library. */
#include <fcntl.h>
#include <gputally.h>
#include <sys/ioctl.h>

#include "support/fixture.h"

#define ALL		GPUTALLY_AMD_ALL_INSTANCES
#define AT		GPUTALLY_AMD_INSTANCE
#define POLARIS11	0
#define NAVI21		3
#define NAVI31		4
#define PARAMETERS	"/sys/module/gputally/parameters/"

/* As amdgpu would say. */
static const struct gputally_amd_topology polaris11 = {
	2, 1, 2, .l2_mask = 0xf, .rb_mask = 0xb, .cu_masks = { { 0xfb }, { 0xdf } },
};

FIXTURE(amd) {
	int node;
	struct gputally_catalog *catalog;
	struct gputally_stream *stream;
};

FIXTURE_SETUP(amd)
{
	write_file(PARAMETERS "amd_banked", "1");
	write_file(PARAMETERS "amd_gfxoff_disabled", "1");
	self->node = open("/dev/gputally0", O_RDWR);
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add_builtin(self->catalog, NULL));
}

FIXTURE_TEARDOWN(amd)
{
	gputally_stream_close(self->stream);
	write_file(PARAMETERS "amd_banked", "0");
	write_file(PARAMETERS "amd_gfxoff_disabled", "0");
	model("@%d window 0", POLARIS11);
	EXPECT_STREQ("0", model("@%d get violations", POLARIS11));
}

static struct gputally_stream_open request_for(const struct gputally_amd_event *events,
					       uint32_t count)
{
	return (struct gputally_stream_open){
		sizeof(struct gputally_stream_open),
		.config = { GPUTALLY_CONFIG_AMD_PMU, count, (uintptr_t)events, 1000000000 },
		.amd_topology = polaris11,
	};
}

#define EXPECT_OPEN_REFUSED(code, refusal, detail, request)					\
	do {											\
		EXPECT_REFUSAL(code, refusal,							\
			       call(self->node, GPUTALLY_IOCTL_STREAM_OPEN, &(request)), request); \
		EXPECT_EQ(detail, (request).out_detail);					\
	} while (0)

TEST_F(amd, two_blocks_cannot_have_the_same_registers)
{
	const struct gputally_amd_event events[] = {
		{ GPUTALLY_AMD_PA_SCB, 1, ALL }, { GPUTALLY_AMD_PA_SC, 2, ALL },
	};
	struct gputally_stream_open request = request_for(events, 2);

	self->node = open("/dev/gputally3", O_RDWR);
	EXPECT_OPEN_REFUSED(EINVAL, SLOTS, 1, request);
}

TEST_F(amd, bad_events_are_refused_by_index)
{
	static const struct {
		struct gputally_amd_event second;
		uint32_t refusal;
	} cases[] = {
		{ { 0, 1, ALL }, GPUTALLY_REFUSED_ENTRY },
		{ { 0x101, 1, ALL }, GPUTALLY_REFUSED_ENTRY },
		{ { GPUTALLY_AMD_GL2C, 1, ALL }, GPUTALLY_REFUSED_ENTRY },
		{ { GPUTALLY_AMD_TA, 256, ALL }, GPUTALLY_REFUSED_ENTRY },
		{ { GPUTALLY_AMD_TA, 1, ALL, .reserved = 1 }, GPUTALLY_REFUSED_ENTRY },
		{ { GPUTALLY_AMD_TA, 1, ALL, .stages = 1 }, GPUTALLY_REFUSED_ENTRY_VALUE },
		{ { GPUTALLY_AMD_SQ, 5, ALL, .stages = 1 }, GPUTALLY_REFUSED_ENTRY_VALUE },
		{ { GPUTALLY_AMD_TA, 1, AT(0, 0, 2) }, GPUTALLY_REFUSED_INSTANCE },
		{ { GPUTALLY_AMD_TA, 1, AT(2, 0, 0) }, GPUTALLY_REFUSED_INSTANCE },
		{ { GPUTALLY_AMD_TCC, 1, ALL - 1 }, GPUTALLY_REFUSED_INSTANCE },
	};
	struct gputally_amd_event events[3] = { { GPUTALLY_AMD_SQ, 4, ALL } };
	struct gputally_stream_open request = request_for(events, 2);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		events[1] = cases[i].second;
		EXPECT_EQ(-EINVAL, call(self->node, GPUTALLY_IOCTL_STREAM_OPEN, &request));
		EXPECT_EQ(cases[i].refusal, request.out_refusal) TH_LOG("case %zu", i);
		EXPECT_EQ(1, request.out_detail);
	}
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = (struct gputally_amd_event){ GPUTALLY_AMD_TA, i, ALL };
	request.config.count = 3;
	EXPECT_OPEN_REFUSED(EINVAL, SLOTS, 2, request);
	request.config.count = 1;
	request.mode = GPUTALLY_MODE_GLOBAL;
	EXPECT_OPEN_REFUSED(EBUSY, BANKED, 0, request);
	request.mode = GPUTALLY_MODE_LEASE;
	EXPECT_OPEN_REFUSED(EOPNOTSUPP, MODE, 0, request);
}

TEST_F(amd, a_topology_beyond_the_chip_is_refused)
{
	struct gputally_amd_topology bad[] = {
		{}, polaris11, polaris11, polaris11, polaris11, polaris11, polaris11,
	};
	struct gputally_stream_open request = request_for(NULL, 0);

	bad[1].engines = 3;
	bad[2].arrays = 2;
	bad[3].rbs_per_array = 3;
	bad[4].l2_mask = 0x1f;
	bad[5].cu_masks[1][0] = 0x100;
	bad[6].cu_masks[2][0] = 1;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		request.amd_topology = bad[i];
		EXPECT_OPEN_REFUSED(EINVAL, TOPOLOGY, 0, request);
	}
}

/* The fixture has vouched that GFXOFF is disabled, but amdgpu's parameter says otherwise. */
TEST_F(amd, gfxoff_needs_a_lease_on_the_gpus_own_render_node)
{
	struct gputally_stream_open request = request_for(NULL, 0);
	int accesses = atoi(model("@%d get accesses", NAVI21));
	int own = open("/dev/dri/renderD131", O_RDWR), fd;
	const char *const wrong[] = { "/dev/null", "/dev/dri/renderD128", "/dev/dri/card3" };

	self->node = open("/dev/gputally3", O_RDWR);
	request.amd_topology = (struct gputally_amd_topology){ 1, 1, .cu_masks = { { 3 } } };
	EXPECT_OPEN_REFUSED(EBUSY, GFXOFF, 0, request);

	request.flags = GPUTALLY_OPEN_LEASE;
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		request.lease_fd = open(wrong[i], O_RDWR);
		EXPECT_OPEN_REFUSED(EBADF, LEASE_FOREIGN, 0, request);
		close(request.lease_fd);
	}
	request.lease_fd = own;
	request.flags |= GPUTALLY_OPEN_BACKGROUND;
	EXPECT_OPEN_REFUSED(EBUSY, GFXOFF, 0, request);
	request.flags = GPUTALLY_OPEN_LEASE | GPUTALLY_OPEN_TRIGGERS;
	EXPECT_OPEN_REFUSED(EOPNOTSUPP, MODE, 0, request);
	EXPECT_EQ(accesses, atoi(model("@%d get accesses", NAVI21)));

	/* The lease is the module's own, and so outlasts the caller's file. */
	request.flags = GPUTALLY_OPEN_LEASE;
	fd = call(self->node, GPUTALLY_IOCTL_STREAM_OPEN, &request);
	close(own);
	ASSERT_EQ(0, gputally_stream_adopt(fd, &self->stream, NULL));
	EXPECT_EQ(0, gputally_stream_start(self->stream, NULL));
	EXPECT_STREQ("profile_standard",
		     gputally_target_get(gputally_stream_target(self->stream), "pinned_clocks"));
	EXPECT_STREQ("0", model("@%d get violations", NAVI21));
}

TEST_F(amd, units_describe_the_blocks)
{
	static const char *const expected[] = {
		"GRBM 1x2", "GRBMSE 2x1", "CPG 1x2", "CPC 1x2", "CPF 1x2", "GDS 1x4", "WD 1x4",
		"IA 2x4", "VGT 2x4", "PA_SU 2x4", "PA_SC 2x8", "SPI 2x6", "SQ 2x16", "SX 2x4",
		"TA 16x2", "TD 16x2", "TCP 16x4", "TCC 4x4", "TCA 2x4", "CB 4x4", "DB 4x4",
	};
	struct gputally_unit units[32];
	struct gputally_get_units request = {
		sizeof(request), .units = (uintptr_t)units, sizeof(*units), ARRAY_SIZE(units),
	};
	char text[64];

	ASSERT_EQ(0, call(self->node, GPUTALLY_IOCTL_GET_UNITS, &request));
	ASSERT_EQ(ARRAY_SIZE(expected), request.out_count);
	for (size_t i = 0; i < request.out_count; i++) {
		sprintf(text, "%.15s %ux%u", units[i].name, units[i].instances, units[i].counters);
		EXPECT_STREQ(expected[i], text);
	}
}

static const struct gputally_amd_report *last_report(struct gputally_stream *stream, size_t *size)
{
	static uint64_t report[64];
	const struct gputally_record *record;

	while (gputally_stream_next(stream, &record, NULL) > 0) {
		const struct gputally_record_samples *samples = (const void *)record;

		if (record->type != GPUTALLY_RECORD_SAMPLES)
			continue;
		*size = samples->report_size;
		memcpy(report, (const char *)record + samples->reports_offset, *size);
	}
	return (const void *)report;
}

TEST_F(amd, reports_hold_the_chosen_instances_and_follow_a_new_configuration)
{
	struct gputally_amd_event events[] = {
		{ GPUTALLY_AMD_TA, 15, AT(1, 0, 6) }, { GPUTALLY_AMD_SQ, 2, ALL },
	}, told[2];
	struct gputally_stream_open request = request_for(events, 2);
	struct gputally_set_config change = { sizeof(change), .config = request.config };
	struct gputally_get_config ask = { sizeof(ask), .entries = (uintptr_t)told, 2 };
	int fd = call(self->node, GPUTALLY_IOCTL_STREAM_OPEN, &request);
	const struct gputally_amd_report *report;
	size_t size;

	ASSERT_EQ(0, gputally_stream_adopt(fd, &self->stream, NULL));
	EXPECT_EQ(GPUTALLY_MODE_BANKED, request.out_mode);
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	model("@%d run 0 TA:15=5+1 SQ:2=7+1", POLARIS11);
	ASSERT_EQ(0, gputally_stream_mark(self->stream, 0, NULL));
	report = last_report(self->stream, &size);
	EXPECT_EQ(16 + 3 * 8, size);
	EXPECT_EQ(0, memcmp(report->values, (uint64_t[]){ 1011, 7, 1007 }, 3 * 8));

	events[0] = (struct gputally_amd_event){ GPUTALLY_AMD_TCA, 1, ALL };
	change.config.count = 1;
	ASSERT_EQ(0, call(fd, GPUTALLY_IOCTL_SET_CONFIG, &change));
	model("@%d run 0 TCA:1=3+1", POLARIS11);
	ASSERT_EQ(0, gputally_stream_stop(self->stream, NULL));
	report = last_report(self->stream, &size);
	EXPECT_EQ(16 + 2 * 8, size);
	EXPECT_EQ(GPUTALLY_AMD_REASON_FLUSH, report->reason);
	EXPECT_EQ(0, memcmp(report->values, (uint64_t[]){ 3, 4 }, 2 * 8));

	ASSERT_EQ(0, call(fd, GPUTALLY_IOCTL_GET_CONFIG, &ask));
	EXPECT_EQ(1, ask.out_count);
	EXPECT_EQ(2, ask.out_generation);
	EXPECT_EQ(0, memcmp(told, events, sizeof(*told)));
}

static void send_window(int gpu, const struct gputally_target *target, enum gputally_queue queue,
			bool open)
{
	uint32_t dwords[16];
	int count = gputally_emit_window(target, queue, open, dwords, ARRAY_SIZE(dwords), NULL);
	char text[256] = "";

	for (int i = 0; i < count; i++)
		sprintf(text + strlen(text), " %x", dwords[i]);
	model("@%d pm4 %s%s", gpu, queue == GPUTALLY_QUEUE_COMPUTE ? "compute" : "graphics", text);
}

static int64_t total(struct gputally_stream *stream, const struct gputally_set *set)
{
	struct gputally_calc_options options = { sizeof(options), "Wavefronts" };
	const struct gputally_record *record;
	struct gputally_calc *calc;

	if (gputally_calc_new(set, gputally_stream_target(stream), &options, &calc, NULL))
		return -1;
	while (gputally_stream_next(stream, &record, NULL) > 0)
		gputally_calc_feed(calc, record, NULL, NULL, NULL);
	return gputally_calc_result(calc, 0)->status ? -1 :
	       gputally_calc_result(calc, 0)->value.as_int;
}

TEST_F(amd, the_librarys_packets_open_and_close_the_window)
{
	/* gfx11 counts waves with the window closed too. */
	static const struct { int gpu, waves; } gpus[] = {
		{ POLARIS11, 2 * 3 }, { NAVI21, 4 * 3 }, { NAVI31, 42 * 3003 },
	};
	struct gputally_stream_options options = {
		sizeof(options), 1000000000, .metrics = "Wavefronts",
	};

	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++) {
		struct gputally_stream *stream, *attached;
		const struct gputally_target *target;
		const struct gputally_set *set;
		struct gputally_device *device;
		int gpu = gpus[i].gpu;
		uint32_t too_small[2];

		hold_amd_power(gpu);
		ASSERT_EQ(0, gputally_device_open(gpu, &device, NULL));
		target = gputally_device_target(device);
		set = gputally_catalog_find(self->catalog, target, "Basic");
		ASSERT_EQ(0, gputally_stream_open(device, set, &options, &stream, NULL));
		ASSERT_EQ(0, gputally_stream_attach(device, NULL, &attached, NULL));
		ASSERT_EQ(0, gputally_stream_start(attached, NULL));
		for (int queue = GPUTALLY_QUEUE_GRAPHICS; queue <= GPUTALLY_QUEUE_COMPUTE;
		     queue++) {
			model("@%d run 0 SQ:4=1000", gpu);
			send_window(gpu, target, queue, true);
			model("@%d run 0 SQ:4=%d", gpu, 1 + queue);
			send_window(gpu, target, queue, false);
		}
		model("@%d run 0 SQ:4=1000", gpu);
		ASSERT_EQ(0, gputally_stream_end(attached, NULL));

		/* A reader that has attached learns from the module what is counted. */
		EXPECT_EQ(gpus[i].waves, total(attached, set));
		EXPECT_STREQ("0", model("@%d get violations", gpu));
		EXPECT_EQ(-ENOSPC, gputally_emit_window(target, 0, true, too_small, 2, NULL));
		gputally_stream_close(attached);
		gputally_stream_close(stream);
	}
}

TEST_HARNESS_MAIN
