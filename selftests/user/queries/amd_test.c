// SPDX-License-Identifier: MIT
/* AMD's queries, submitted through amdgpu, with neither of the module's parameters. */
#include <gputally.h>
#include <kselftest_harness.h>

#include "rig/amd_client.h"
#include "support/guest.h"

#define FIJI		4
#define VEGA10		5
#define VEGA20		6
#define MI100		7
#define NAVI21		8
#define NAVI31		9

#define MAX_DWORDS	8192

static uint32_t dwords[MAX_DWORDS];

FIXTURE(amd) {
	int gpu;
	enum gputally_queue queue;
	struct amd_client client;
	struct gputally_catalog *catalog;
	struct gputally_device *device;
	const struct gputally_set *set;
	struct gputally_stream *stream;
	struct gputally_pool *pool;
	const struct gputally_span *span;
};

#define tell(format, ...)	model("@%d " format, self->gpu, ##__VA_ARGS__)

FIXTURE_SETUP(amd)
{
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add_builtin(self->catalog, NULL));
}

FIXTURE_TEARDOWN(amd)
{
	gputally_pool_free(self->pool);
	gputally_stream_close(self->stream);
	for (self->gpu = FIJI; self->gpu <= NAVI31; self->gpu++) {
		EXPECT_EQ(0, atoi(tell("get violations")));
		EXPECT_EQ(0, atoi(tell("get harvested_reads")));
	}
}

/* @events are counted, and @metrics calculated. */
static int open_pool(FIXTURE_DATA(amd) * self, int gpu, enum gputally_queue queue,
		     const char *events, const char *metrics, uint32_t stages)
{
	struct gputally_stream_options reserve = {
		sizeof(reserve), .metrics = events, stages, .flags = GPUTALLY_STREAM_QUERIES,
	};
	struct gputally_pool_options options = { sizeof(options), 2, queue, metrics };
	int ret;

	gputally_pool_free(self->pool);
	gputally_stream_close(self->stream);
	self->pool = NULL;
	self->gpu = gpu;
	self->queue = queue;
	hold_amd_power(gpu);
	amd_client_open(&self->client, open_render_node(gpu));
	gputally_device_open(gpu, &self->device, NULL);
	self->set = gputally_catalog_find(self->catalog, gputally_device_target(self->device),
					  "Basic");
	ret = gputally_stream_open(self->device, self->set, &reserve, &self->stream, NULL) ?:
	      gputally_pool_new(self->stream, &options, &self->pool, NULL);
	return ret ?: gputally_pool_bind(self->pool, self->client.memory->data,
					 self->client.data_address, NULL);
}

/* @count is that of the dwords, or an error. */
static int submit(FIXTURE_DATA(amd) * self, int count)
{
	if (count < 0)
		return count;
	amd_client_submit(&self->client, self->queue ? AMDGPU_HW_IP_COMPUTE : AMDGPU_HW_IP_GFX,
			  dwords, count * sizeof(*dwords));
	return 0;
}

static int measure(FIXTURE_DATA(amd) * self, uint32_t query, uint32_t flags, const char *work)
{
	int ret;

	tell("run %s", work);
	ret = submit(self,
		     gputally_query_begin(self->pool, query, flags, dwords, MAX_DWORDS, NULL));
	if (ret || gputally_query_ready(self->pool, query))
		return ret ?: -EALREADY;
	tell("run %s", work);
	ret = submit(self, gputally_query_end(self->pool, query, dwords, MAX_DWORDS, NULL));
	tell("run %s", work);
	return ret ?: gputally_query_result(self->pool, query, &self->span, NULL);
}

static int64_t value(FIXTURE_DATA(amd) * self, size_t index)
{
	return self->span->status[index] ? -1 : self->span->values[index].as_int;
}

/* With a step of 1, what the model gives the block's instances in all. */
static int64_t scripted(FIXTURE_DATA(amd) * self, const char *block, int64_t amount)
{
	const char *list = tell("instances %s", block);
	int engine, array, number, length;
	int64_t sum = 0;

	for (; sscanf(list, "%d.%d.%d%n", &engine, &array, &number, &length) == 3; list += length)
		sum += amount + 1000 * engine + 100 * array + number;
	return sum;
}

TEST_F(amd, each_generation_and_queue_gives_the_scripted_values)
{
	/* An L2 slice just past a harvested one, and CU 2 of the last engine by its index field. */
	static const struct {
		int gpu;
		const char *l2, *cu;
		int slice, cu_value;
	} chips[] = {
		{ FIJI, "TCC", "se3.2", 6, 3002 }, { VEGA20, "TCC", "se3.2", 7, 3002 },
		{ MI100, "TCC", "se7.2", 31, 7002 }, { NAVI21, "GL2C", "se3.sa0.2", 6, 3004 },
		{ NAVI31, "GL2C", "se5.sa1.2", 8, 5104 },
	};
	char events[128], metrics[256], work[128];

	for (size_t i = 0; i < 2 * ARRAY_SIZE(chips); i++) {
		const char *l2 = chips[i / 2].l2, *back = chips[i / 2].gpu == MI100 ? "CPC" : "DB";
		int gpu = chips[i / 2].gpu, ret;

		sprintf(events, "GRBM:0 SQ:4 SPI:7 TA:32 %s:3 %s:5", l2, back);
		sprintf(metrics, "%s TA[%s]:32 %s[%d]:3 GRBMSE[se3]:6", events, chips[i / 2].cu, l2,
			chips[i / 2].slice);
		sprintf(work,
			"2700000 SQ:4=10+1 SPI:7=5000000000+1 TA:32=30+1 %s:3=40+1 %s:5=50+1 GRBMSE:6=1+1",
			l2, back);
		strcat(events, " GRBMSE:6");
		ret = open_pool(self, gpu, i % 2, events, metrics, 0);
		if (gpu == MI100 && i % 2 == GPUTALLY_QUEUE_GRAPHICS) {
			EXPECT_EQ(-ENOTSUP, ret);
			continue;
		}
		ASSERT_EQ(0, ret);
		ASSERT_EQ(0, measure(self, i % 2, 0, work));
		EXPECT_EQ(2700000, value(self, 0));
		EXPECT_EQ(scripted(self, "SQ", 10), value(self, 1));
		EXPECT_EQ(scripted(self, "SPI", 5000000000), value(self, 2));
		EXPECT_EQ(scripted(self, "TA", 30), value(self, 3));
		EXPECT_EQ(scripted(self, l2, 40), value(self, 4));
		EXPECT_EQ(scripted(self, back, 50), value(self, 5));
		EXPECT_EQ(30 + chips[i / 2].cu_value, value(self, 6));
		EXPECT_EQ(40 + chips[i / 2].slice, value(self, 7));
		EXPECT_EQ(3001, value(self, 8));

		/* Left as the next user expects: broadcast, closed, and not counting. */
		EXPECT_EQ(0xe0000000, atoll(tell("get 0xc200")));
		EXPECT_EQ(0, atoi(tell("get window")));
		EXPECT_NE(1, atoi(tell("get 0xd808")) & 0xf);
	}
}

TEST_F(amd, queries_accumulate_until_one_resets)
{
	static const char metrics[] = "GRBM:0 SQ[se1]:4 GpuTime", work[] = "2700 SQ:4=10+1";

	ASSERT_EQ(0, open_pool(self, VEGA10, GPUTALLY_QUEUE_COMPUTE, metrics, metrics, 0));
	EXPECT_EQ(-EINVAL, measure(self, 0, GPUTALLY_QUERY_ACCUMULATE, work));
	for (int i = 0; i < 4; i++) {
		ASSERT_EQ(0, measure(self, i / 2, i % 3 ? GPUTALLY_QUERY_ACCUMULATE : 0, work));
		EXPECT_EQ((i % 3 + 1) * 2700, value(self, 0));
		EXPECT_EQ((i % 3 + 1) * 1010, value(self, 1));
		/* The model's timestamp counts clocks, and its video BIOS says 27 MHz. */
		EXPECT_EQ(i % 3 ? -1 : 100000, value(self, 2));
		EXPECT_EQ(i % 3 ? 0 : 27000000, self->span->frequency_hz);
	}

	ASSERT_EQ(0, open_pool(self, NAVI31, GPUTALLY_QUEUE_GRAPHICS, "SQ:4", "SQ:4", 0));
	ASSERT_EQ(0, measure(self, 0, 0, work));
	ASSERT_EQ(0, measure(self, 1, GPUTALLY_QUERY_ACCUMULATE, work));
	EXPECT_EQ(2 * scripted(self, "SQ", 10), value(self, 0));
	ASSERT_EQ(0, measure(self, 1, 0, "1 SQ:4=5000000000"));
	EXPECT_EQ(-1, value(self, 0));

	ASSERT_EQ(0, open_pool(self, NAVI21, GPUTALLY_QUEUE_GRAPHICS, "SQ:4", "SQ:4", 0));
	ASSERT_EQ(0, measure(self, 0, 0, work));
	EXPECT_EQ(-ENOTSUP, measure(self, 1, GPUTALLY_QUERY_ACCUMULATE, work));
}

TEST_F(amd, only_the_chosen_stages_count)
{
	ASSERT_EQ(0, open_pool(self, FIJI, GPUTALLY_QUEUE_GRAPHICS, "GRBM:0 SQ:4", "SQ:4",
			       GPUTALLY_AMD_STAGE_PS));
	ASSERT_EQ(0, measure(self, 0, 0, "1 SQ:4=10 stage=0"));
	EXPECT_EQ(40, value(self, 0));
	ASSERT_EQ(0, measure(self, 0, 0, "1 SQ:4=10 stage=1"));
	EXPECT_EQ(-1, value(self, 0));
}

TEST_F(amd, captures_and_queries_keep_each_other_out)
{
	struct gputally_stream_options options = { sizeof(options), .metrics = "GRBM:0" };
	struct gputally_stream *capture;
	int accesses;

	ASSERT_EQ(0, open_pool(self, VEGA10, GPUTALLY_QUEUE_COMPUTE, "GRBM:0", NULL, 0));
	EXPECT_EQ(-EBUSY, gputally_stream_open(self->device, self->set, &options, &capture, NULL));
	EXPECT_EQ(-EBUSY, gputally_stream_attach(self->device, NULL, &capture, NULL));
	EXPECT_EQ(-EBUSY, gputally_stream_start(self->stream, NULL));
	EXPECT_LT(0, gputally_query_begin(self->pool, 0, 0, dwords, MAX_DWORDS, NULL));
	EXPECT_EQ(-EBUSY, gputally_query_begin(self->pool, 1, 0, dwords, MAX_DWORDS, NULL));
	ASSERT_EQ(0, measure(self, 0, 0, "1"));

	gputally_stream_end(self->stream, NULL);
	ASSERT_EQ(0, gputally_stream_open(self->device, self->set, &options, &capture, NULL));
	EXPECT_EQ(0, gputally_stream_start(capture, NULL));
	EXPECT_EQ(-EBUSY, open_pool(self, VEGA10, GPUTALLY_QUEUE_COMPUTE, "GRBM:0", NULL, 0));
	gputally_stream_close(capture);

	self->gpu = NAVI21;
	accesses = atoi(tell("get accesses"));
	ASSERT_EQ(0, open_pool(self, NAVI21, GPUTALLY_QUEUE_COMPUTE, NULL, NULL, 0));
	EXPECT_EQ(accesses, atoi(tell("get accesses")));
}

/* Where our next such packet is from @from on, or -1. Of a copy, the address is our own. */
static int find_packet(const uint32_t *packet, int from, int count)
{
	size_t length = packet[0] == 0xc0044000 ? 4 : (packet[0] >> 16 & 0x3fff) + 2;

	for (int at = from; at < count; at += (dwords[at] >> 16 & 0x3fff) + 2)
		if (!memcmp(dwords + at, packet, 4 * length))
			return at;
	return -1;
}

/* Blocks that we do not offer, and the stages and VMIDs, which we do not limit. */
static bool is_only_in_dump(const uint32_t *packet)
{
	if (packet[0] == 0xc0017900)
		return packet[1] >> 4 == 0x1d4 || packet[1] == 0x19e0;
	return packet[0] == 0xc0044000 && (packet[1] == 5 || packet[2] >> 4 == 0xd50);
}

TEST_F(amd, gfx9_packets_are_those_of_amds_profiler)
{
	static const char events[] = "SQ:4 SQ:14 SQ:47 TCC:1 TCC:3 TCC:22 CPC:0 CPC:8";
	int count, compared = 0, place = 0;
	uint32_t packet[8], *next;
	char line[512], *text;
	FILE *dump;

	snprintf(line, sizeof(line), "%s/amd/pm4-dump-gfx900.txt", getenv("VENDOR_DATA"));
	dump = fopen(line, "r");
	if (!dump)
		SKIP(return, "VENDOR_DATA does not name a folder of vendor files");
	ASSERT_EQ(0, open_pool(self, VEGA10, GPUTALLY_QUEUE_COMPUTE, events, NULL, 0));
	count = gputally_query_begin(self->pool, 0, 0, dwords, MAX_DWORDS, NULL);
	count += gputally_query_end(self->pool, 0, dwords + count, MAX_DWORDS - count, NULL);

	while (fgets(line, sizeof(line), dump) && !strstr(line, "IndirectBuffer")) {
		bool in_order;

		if (strncmp(line, "'Build", 6))
			continue;
		for (text = strchr(line, ':') + 1, next = packet; *text > '\n'; next++)
			*next = strtoul(text, &text, 16);
		if (is_only_in_dump(packet))
			continue;
		/* The clock, the state, the window and the copies must also be in its order. */
		in_order = packet[0] == 0xc0044000 || packet[0] == 0xc0017600 ||
			   packet[1] == 0x1808 || packet[1] == 0x1cbf;
		ASSERT_LE(0, find_packet(packet, in_order ? place : 0, count)) TH_LOG("%s", line);
		if (in_order)
			place = find_packet(packet, place, count);
		compared++;
	}
	EXPECT_EQ(80, compared);
}

TEST_HARNESS_MAIN
