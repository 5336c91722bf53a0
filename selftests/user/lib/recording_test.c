// SPDX-License-Identifier: MIT
/* Recordings, whole, cut and damaged. */
#include <kselftest_harness.h>

#include "support/synthetic.h"

#define REPORTS 5

static struct bench bench;
static char bytes[4096];
static size_t size, reports_start;

static void make_recording(void)
{
	struct gputally_record_end end = { { GPUTALLY_RECORD_END, 0, sizeof(end) },
					   GPUTALLY_END_UNBIND };
	const struct gputally_record newer = { 0x7fff, 0, sizeof(newer) };
	FILE *file = fmemopen(bytes, sizeof(bytes), "w");

	bench_load(&bench, "gputally-catalog 1\nset Other\nchips gen12\nmetric N\nvalue 1\n"
		   "set Mine\nchips gen12\nmetric M\nvalue A[1] * $EuThreadsCount\n"
		   "set Third\nchips gen12\nmetric N\nvalue 1\n", NULL);
	gputally_recording_begin(file, bench.target, gputally_catalog_set(bench.catalog, 1), "M",
				 NULL);
	gputally_recording_append(file, &newer, NULL);
	for (int i = 0; i < REPORTS; i++) {
		bench.now.time += 100;
		bench.now.a[1] += 10;
		bench_sample(&bench);
	}
	reports_start = ftell(file) + sizeof(struct gputally_record_samples);
	gputally_recording_append(file, bench_record(&bench, GPUTALLY_SAMPLES_RESTART), NULL);
	gputally_recording_append(file, &end.header, NULL);
	size = ftell(file);
	fclose(file);
}

/* Decodes the first @length bytes. *@total is -1 if it has no value. */
static int replay(size_t length, int64_t *total)
{
	struct gputally_calc_options options = { sizeof(options) };
	FILE *file = fmemopen(bytes, length, "r");
	struct gputally_recording *recording;
	const struct gputally_record *record;
	struct gputally_calc *calc = NULL;
	int ret;

	*total = -1;
	ret = gputally_recording_open(file, &recording, &bench.error);
	if (!ret) {
		options.metrics = gputally_recording_metrics(recording);
		ret = gputally_calc_new(gputally_recording_set(recording),
					gputally_recording_target(recording), &options, &calc,
					&bench.error);
	}
	while (!ret && (ret = gputally_recording_next(recording, &record, &bench.error)) > 0)
		ret = gputally_calc_feed(calc, record, NULL, NULL, &bench.error);
	if (calc && gputally_calc_result(calc, 0)->status == GPUTALLY_STATUS_VALID)
		*total = gputally_calc_result(calc, 0)->value.as_int;

	gputally_calc_free(calc);
	gputally_recording_close(recording);
	fclose(file);
	return ret;
}

TEST(holds_its_own_set_and_constants)
{
	int64_t total;

	make_recording();
	EXPECT_EQ(0, replay(size, &total));
	EXPECT_EQ(4 * 10 * 7, total);
	EXPECT_EQ(NULL, memmem(bytes, size, "Other", 5));
	EXPECT_EQ(NULL, memmem(bytes, size, "Third", 5));
}

TEST(cut_anywhere_gives_every_whole_report)
{
	int64_t total;

	make_recording();
	for (size_t length = 8; length < size; length++) {
		size_t whole = length < reports_start ? 0 : (length - reports_start) / 256;

		ASSERT_EQ(-ENODATA, replay(length, &total));
		ASSERT_NE(NULL, strstr(bench.error.message, "truncated"));
		ASSERT_EQ(whole < 2 ? -1 : (whole - 1) * 70, total);
	}
}

TEST(any_damaged_byte_gives_a_result_or_a_message)
{
	int64_t total;
	int refused = 0;

	make_recording();
	for (size_t at = 0; at < size * 8; at++) {
		int ret;

		bytes[at / 8] ^= 1 << at % 8;
		bench.error.message[0] = '\0';
		ret = replay(size, &total);
		ASSERT_EQ(ret < 0, bench.error.message[0] != '\0');
		refused += ret < 0;
		bytes[at / 8] ^= 1 << at % 8;
	}
	EXPECT_GT(refused, 8 * 16);
}

TEST(trailing_data_wrong_size_and_newer_version_are_refused)
{
	int64_t total;

	make_recording();
	EXPECT_EQ(-EBADMSG, replay(size + 1, &total));
	bytes[reports_start - sizeof(struct gputally_record_samples) + 6] = 1;	/* its size */
	EXPECT_EQ(-EBADMSG, replay(size, &total));
	bytes[8] = 2;
	EXPECT_EQ(-EPROTO, replay(size, &total));
}

TEST_HARNESS_MAIN
