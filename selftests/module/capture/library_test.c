// SPDX-License-Identifier: MIT
/* The library on the real module. */
#include <gputally.h>
#include <grp.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "support/fixture.h"

struct session {
	struct gputally_catalog *catalog;
	struct gputally_device *device;
	const struct gputally_set *set;
	struct gputally_stream *stream;
	struct gputally_calc *calc;
	struct gputally_error error;
};

static const char catalog_text[] =
	"gputally-catalog 1\n"
	"set Raw\n chips gen12\n"
	"metric Wide\n value A[1]\n"
	"metric Narrow\n value A[34]\n"
	"metric Ticks\n value GPU_TIME[0]\n"
	"set ByFuses\n chips gen12\n"
	"metric Ticks\n value GPU_TIME[0]\n"
	"registers flex\n when $EuCoresTotalCount == 96\n 0xe458 0x96\n"
	"registers flex\n when $EuCoresTotalCount == 32\n 0xe458 0x32\n";

static int begin(struct session *session, int gpu, const char *set, uint32_t ring_size)
{
	struct gputally_stream_options options = { .size = sizeof(options),
						   .ring_size = ring_size };
	struct gputally_error *error = &session->error;

	session->catalog = gputally_catalog_new();
	if (gputally_catalog_add(session->catalog, "test", catalog_text, strlen(catalog_text),
				 error) ||
	    gputally_device_open(gpu, &session->device, error))
		return -1;
	session->set = gputally_catalog_find(session->catalog,
					     gputally_device_target(session->device), set);
	if (gputally_stream_open(session->device, session->set, &options, &session->stream, error))
		return -1;
	return gputally_calc_new(session->set, gputally_stream_target(session->stream), NULL,
				 &session->calc, error) ?:
	       gputally_stream_start(session->stream, error);
}

static int catch_up(struct session *session)
{
	const struct gputally_record *record;
	int ret = gputally_stream_mark(session->stream, 0, NULL);

	while (!ret && gputally_stream_next(session->stream, &record, NULL) > 0)
		ret = gputally_calc_feed(session->calc, record, NULL, NULL, NULL);
	return ret;
}

static int64_t total(struct session *session, size_t metric)
{
	const struct gputally_result *result = gputally_calc_result(session->calc, metric);

	return result->status == GPUTALLY_STATUS_VALID ? result->value.as_int : -1;
}

TEST_F(gpu, totals_are_exact_across_wraps_and_a_short_stall)
{
	struct session keen = {}, stalled = {};

	model("align 0x100000000");
	model("run %llu", (1ULL << 32) - 500 * PERIOD);
	ASSERT_EQ(0, begin(&keen, 0, "Raw", 0));
	ASSERT_EQ(0, begin(&stalled, 0, "Raw", 64 << 10));
	model("preset 0xffffffff00");
	run_periods(1, "");

	/* Each counter wraps, but goes round less than once while the reader stalls. */
	run_periods(1000, "vs=1000000000000 atomics=4000000000");
	ASSERT_EQ(0, catch_up(&stalled));
	run_periods(100, "vs=5000000000000 atomics=9000000000");
	ASSERT_EQ(0, catch_up(&stalled));
	ASSERT_EQ(0, catch_up(&keen));

	EXPECT_EQ(0, gputally_calc_totals(keen.calc)->losses);
	EXPECT_GT(gputally_calc_totals(stalled.calc)->lost_samples, 700);
	EXPECT_EQ(gputally_stream_counts(stalled.stream)->lost,
		  gputally_calc_totals(stalled.calc)->lost_samples);
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(6000000000000, total(i ? &keen : &stalled, 0));
		EXPECT_EQ(13000000000, total(i ? &keen : &stalled, 1));
		EXPECT_EQ(1100 * PERIOD, total(i ? &keen : &stalled, 2));
	}
	gputally_stream_close(stalled.stream);
	gputally_stream_close(keen.stream);
}

static int founders_lease;

static void close_founders_lease(int signal)
{
	close(founders_lease);
}

/*
 * The founder is the reader that began the capture. Here the founder has handed its lease to the
 * module, but has not yet closed its own fd of the lease.
 */
TEST_F(gpu, joining_reader_waits_for_the_founder_to_close_the_lease)
{
	struct gputally_stream_open request = basic_request();
	struct gputally_device *device;
	struct gputally_stream *stream;
	struct gputally_error error;

	founders_lease = open_i915_perf(0, false);
	request.flags = GPUTALLY_OPEN_LEASE;
	request.lease_fd = founders_lease;
	reader_open(&self->first, &request);
	ASSERT_EQ(0, gputally_device_open(0, &device, NULL));
	ASSERT_EQ(0, gputally_stream_attach(device, NULL, &stream, NULL));

	ASSERT_EQ(-EBUSY, gputally_stream_start(stream, &error));
	EXPECT_NE(NULL, strstr(error.message, "still holds the lease"));

	/* The handler runs in this thread, so a busy host cannot make the handler come too late. */
	signal(SIGALRM, close_founders_lease);
	ualarm(200000, 0);
	EXPECT_EQ(0, gputally_stream_start(stream, &error));
	EXPECT_TRUE(is_counting());
	gputally_stream_close(stream);
	gputally_device_close(device);
}

TEST_F(gpu, overflow_is_left_out_of_the_totals)
{
	struct session session = {};

	ASSERT_EQ(0, begin(&session, 0, "Raw", 0));
	run_periods(1, "");
	run_periods(10, "vs=100");
	ASSERT_EQ(0, catch_up(&session));
	run_periods(OA_REPORTS + 2, "vs=999999");
	ASSERT_EQ(0, catch_up(&session));
	run_periods(1, "");
	run_periods(20, "vs=400");
	ASSERT_EQ(0, catch_up(&session));

	EXPECT_EQ(500, total(&session, 0));
	EXPECT_EQ(30 * PERIOD, total(&session, 2));
	EXPECT_EQ(65539 * PERIOD * 625 / 12, gputally_calc_totals(session.calc)->unmeasured_ns);
	gputally_stream_close(session.stream);
}

/* On the second GPU, whose fuses nothing has read yet. */
TEST_F(gpu, register_list_is_chosen_by_the_fuses)
{
	struct session session = {};

	model("@1 poke 0x913c 0x3");
	ASSERT_EQ(0, begin(&session, 1, "ByFuses", 0));
	EXPECT_EQ(NULL, gputally_target_get(gputally_device_target(session.device),
					    "$EuCoresTotalCount"));
	EXPECT_STREQ("50", model("@1 get 0xe458"));
	gputally_stream_close(session.stream);
}

static int wait_for(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

TEST_F(gpu, unprivileged_process_reads_a_passed_fd)
{
	struct session session = {};
	pid_t child;
	int fd;

	ASSERT_EQ(0, begin(&session, 0, "Raw", 0));
	ASSERT_EQ(0, catch_up(&session));
	fd = gputally_stream_release(session.stream);
	run_periods(1, "");
	run_periods(3, "vs=42");

	child = fork();
	if (!child)
		_exit(setgroups(0, NULL) || setgid(65534) || setuid(65534) ||
		      gputally_stream_adopt(fd, &session.stream, NULL) || catch_up(&session) ||
		      total(&session, 0) != 42 || gputally_stream_end(session.stream, NULL));
	EXPECT_EQ(0, wait_for(child));
	EXPECT_EQ(0, model_get("0xdaf4"));
	close(fd);
}

TEST_F(gpu, forked_child_neither_stops_nor_prolongs_a_stream)
{
	struct session session = {};
	pid_t child;
	int rival;

	ASSERT_EQ(0, begin(&session, 0, "Raw", 0));
	child = fork();
	if (!child) {
		gputally_stream_close(session.stream);
		_exit(0);
	}
	ASSERT_EQ(0, wait_for(child));
	EXPECT_EQ(1, model_get("0xdaf4") & 1);

	child = fork();
	while (!child)
		pause();
	gputally_stream_close(session.stream);
	rival = open_i915_perf(0, false);
	EXPECT_GE(rival, 0);
	close(rival);
	kill(child, SIGKILL);
	wait_for(child);
}

/* Strict seccomp kills at any system call but read, write and exit; those would need an fd. */
TEST_F(gpu, reading_what_waits_makes_no_system_call)
{
	const struct gputally_record *record;
	struct session session = {};
	pid_t child;
	int status;

	if (prctl(PR_GET_SECCOMP) < 0)
		SKIP(return, "the kernel lacks CONFIG_SECCOMP");
	ASSERT_EQ(0, begin(&session, 0, "Raw", 0));
	run_periods(1000, "");
	ASSERT_EQ(0, gputally_stream_mark(session.stream, 0, NULL));
	child = fork();
	if (!child) {
		int ret = close_range(0, ~0U, 0) ?: prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);

		while (!ret && (ret = gputally_stream_next(session.stream, &record, NULL)) > 0)
			ret = gputally_calc_feed(session.calc, record, NULL, NULL, NULL);
		syscall(SYS_exit, ret || total(&session, 2) != 999 * PERIOD);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	gputally_stream_close(session.stream);
}

TEST_F(gpu, sync_waits_for_a_sample_but_not_for_ever)
{
	struct session session = {};

	ASSERT_EQ(0, begin(&session, 0, "Raw", 0));
	EXPECT_EQ(-ETIMEDOUT, gputally_stream_sync(session.stream, NULL));

	model("free-run 1");
	EXPECT_EQ(0, gputally_stream_sync(session.stream, NULL));
	EXPECT_GT(gputally_stream_counts(session.stream)->delivered, 0);

	model("drop 1000000000");
	EXPECT_EQ(-ETIMEDOUT, gputally_stream_sync(session.stream, NULL));
	gputally_stream_close(session.stream);
}

static int count_spans(struct session *session)
{
	struct gputally_calc_options options = { sizeof(options), .flags = GPUTALLY_CALC_SPANS };

	gputally_calc_free(session->calc);
	return gputally_calc_new(session->set, gputally_stream_target(session->stream), &options,
				 &session->calc, &session->error);
}

TEST_F(gpu, spans_on_a_live_stream_add_up_and_end_at_a_new_configuration)
{
	const struct gputally_span *span;
	struct session session = {};
	int64_t sum = 0;
	char work[32];

	ASSERT_EQ(0, begin(&session, 0, "Raw", 0) ?: count_spans(&session));
	run_periods(1, "");
	ASSERT_EQ(0, gputally_span_begin(session.stream, 0, NULL));
	ASSERT_EQ(0, gputally_span_begin(session.stream, 1000, NULL));
	for (uint64_t id = 0; id < 20; id++) {
		sprintf(work, "vs=%lu", 600 * id);
		run_periods(1 + id % 3, work);
		ASSERT_EQ(0, gputally_span_switch(session.stream, id, id + 1, NULL));
		ASSERT_EQ(1, gputally_span_next(session.calc, session.stream, id % 2, &span, NULL));
		EXPECT_EQ(id, span->id);
		EXPECT_EQ(600 * id, span->values[0].as_int);
		EXPECT_EQ(1 + id % 3, span->reports);
		EXPECT_EQ(1200000000, span->frequency_hz);
		sum += span->values[0].as_int;
	}
	EXPECT_EQ(gputally_calc_result(session.calc, 0)->value.as_int, sum);

	/* A third of a period on, it is not yet clear which report is nearest. */
	model("run %llu", PERIOD / 3);
	ASSERT_EQ(0, gputally_span_end(session.stream, 20, NULL));
	EXPECT_EQ(0, gputally_span_next(session.calc, session.stream, false, &span, NULL));
	model("free-run 1");
	ASSERT_EQ(1, gputally_span_next(session.calc, session.stream, true, &span, NULL));
	model("free-run 0");
	model("align %llu", PERIOD);
	EXPECT_EQ(284427, span->end_uncertainty_ns);

	session.set = gputally_catalog_set(session.catalog, 1);
	ASSERT_EQ(0, gputally_stream_configure(session.stream, session.set, NULL, NULL));
	EXPECT_EQ(0x96, model_get("0xe458"));
	run_periods(3, "vs=3000");
	ASSERT_EQ(0, gputally_span_end(session.stream, 1000, NULL));
	ASSERT_EQ(1, gputally_span_next(session.calc, session.stream, true, &span, NULL));
	EXPECT_EQ(GPUTALLY_SPAN_CUT, span->flags);
	EXPECT_EQ(sum, span->values[0].as_int);

	ASSERT_EQ(0, count_spans(&session));
	ASSERT_EQ(1, gputally_span_next(session.calc, session.stream, true, &span, NULL));
	EXPECT_EQ(GPUTALLY_STATUS_NA, span->status[0]);
	EXPECT_EQ(PERIOD_NS, gputally_calc_totals(session.calc)->period_ns);
	EXPECT_EQ(2 * PERIOD, gputally_calc_result(session.calc, 0)->value.as_int);

	ASSERT_EQ(0, gputally_stream_configure(session.stream, NULL, NULL, NULL));
	EXPECT_EQ(0, model_get("0xe458"));
	gputally_stream_close(session.stream);
}

TEST_HARNESS_MAIN
