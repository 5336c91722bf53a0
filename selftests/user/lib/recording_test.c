// SPDX-License-Identifier: MIT
/* What a recording holds. For damage, see damage_test.c. */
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
	gputally_recording_append(file, bench_record(&bench, GPUTALLY_SAMPLES_RESTART), NULL);
	reports_start = ftell(file) - REPORTS * 256;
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

TEST(trailing_data_and_a_newer_version_are_refused)
{
	int64_t total;

	make_recording();
	EXPECT_EQ(-EBADMSG, replay(size + 1, &total));
	/* Version 3, with the CRC-32C of the 12 bytes before. */
	memcpy(bytes, "GPUTALLY\3\0\0\0\x67\xd9\xbd\xec", 16);
	EXPECT_EQ(-EPROTO, replay(size, &total));
	/* A file of version 2 that claims to have no checksums. */
	make_recording();
	bytes[8] = 1;
	EXPECT_EQ(-EBADMSG, replay(size, &total));
}

TEST(notes_come_back_where_they_were_written)
{
	const struct gputally_record_end end = { { GPUTALLY_RECORD_END, 0, sizeof(end) }, 1 };
	const struct gputally_record empty = { GPUTALLY_RECORD_NOTE, 0, sizeof(empty) };
	FILE *file = tmpfile(), *story = fmemopen(bytes, sizeof(bytes), "w");
	char *huge = calloc(1, GPUTALLY_NOTE_MAX_VALUE + 2);
	struct gputally_recording *recording;
	const struct gputally_record *record;
	const char *key, *value;
	int ret;

	memset(huge, 'x', GPUTALLY_NOTE_MAX_VALUE + 1);
	ASSERT_EQ(0, bench_load(&bench, SET_START "metric M\nvalue 1\n", NULL));
	gputally_recording_begin(file, bench.target, gputally_catalog_set(bench.catalog, 0), NULL,
				 NULL);
	EXPECT_EQ(0, gputally_recording_note(file, "command", "a\tb\n\xc3\xa9", NULL));
	bench_sample(&bench);
	gputally_recording_append(file, bench_record(&bench, 0), NULL);
	EXPECT_EQ(-EINVAL, gputally_recording_note(file, "two words", "", NULL));
	EXPECT_EQ(-EINVAL, gputally_recording_note(file, "", "no key", NULL));
	EXPECT_EQ(-EINVAL, gputally_recording_note(file, "escape", "\033[2J", NULL));
	EXPECT_EQ(-EINVAL, gputally_recording_note(file, "latin-1", "\xe9", NULL));
	EXPECT_EQ(-EINVAL, gputally_recording_note(file, "huge", huge, NULL));
	EXPECT_EQ(0, gputally_recording_note(file, "huge", huge + 1, NULL));
	EXPECT_EQ(0, gputally_recording_note(file, "process.7", "", NULL));
	gputally_recording_append(file, &empty, NULL);
	gputally_recording_append(file, &end.header, NULL);

	rewind(file);
	ASSERT_EQ(0, gputally_recording_open(file, &recording, NULL));
	while ((ret = gputally_recording_next(recording, &record, NULL)) > 0) {
		if (gputally_note_get(record, &key, &value))
			fprintf(story, "%s=%.6s(%zu) ", key, value, strlen(value));
		else
			fprintf(story, "%#x ", record->type);
	}
	fclose(story);
	EXPECT_EQ(0, ret);
	EXPECT_STREQ("command=a\tb\n\xc3\xa9(6) 0x1 huge=xxxxxx(1048576) process.7=(0) 0x8004 0x6 ",
		     bytes);
	gputally_recording_close(recording);
	fclose(file);
	free(huge);
}

TEST_HARNESS_MAIN
