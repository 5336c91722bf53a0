// SPDX-License-Identifier: MIT
/*
 * Recordings of an Intel and an AMD GPU, with flipped bits, cuts, zeroed tails and missing
 * records. In interval n of each, the counter Work grows by 1000 + n: any other value is wrong.
 */
#include <gputally.h>
#include <kselftest_harness.h>

#define FLIPS		10000
#define MAX_RECORDS	32
#define PERIOD_TICKS	1000
#define FIRST_COUNT	0x01010101	/* without a byte of 0, so that zeroing changes it */

static const unsigned int reports_in_record[] = { 1, 9, 2, 17, 4 };
#define INTERVALS	32

struct gpu {
	const char *target, *catalog;
	uint32_t report_size, time_offset, work_offset;
};

/* Work is the last counter of the report, where a zeroed tail reaches it first. */
static const struct gpu intel = {
	"chip tglgt2\nfamily gen12\nformat 1\n$GpuTimestampFrequency 1000000\n",
	"gputally-catalog 1\nset S\nchips gen12\nmetric Work\nvalue C[7]\n", 256, 4, 252,
};

static const struct gpu amd = {
	"chip gfx90a\nfamily gfx9\nformat 7\n$GpuTimestampFrequency 1000000\nevents GRBM:0 GRBM:2\n"
	"engines 1\narrays 1\nrbs_per_array 0\nl2_arbiters 2\nl2_mask 1\nrb_mask 0\ncu_masks 1\n",
	"gputally-catalog 1\nset S\nchips gfx90a\nmetric Work\nvalue GRBM:2\n", 32, 8, 24,
};

struct file {
	char *bytes;
	size_t size;
	size_t records, starts[MAX_RECORDS];	/* of the stream's records, and then of the end */
};

struct outcome {
	int ret;
	size_t intervals, wrong;
	struct gputally_error error;
};

/* Version 1 has bare records. The library no longer writes it, so the test does. */
static void put(struct file *file, FILE *out, int version, const void *record)
{
	file->starts[file->records++] = ftell(out);
	if (version == 1)
		fwrite(record, ((const struct gputally_record *)record)->size, 1, out);
	else
		gputally_recording_append(out, record, NULL);
}

static void put_bare_text(FILE *out, uint16_t type, const char *text)
{
	struct {
		struct gputally_record header;
		char text[512];
	} record = { { type, 0, sizeof(record.header) + strlen(text) / 8 * 8 + 8 } };

	snprintf(record.text, sizeof(record.text), "%s", text);
	fwrite(&record, record.header.size, 1, out);
}

static void put_start(FILE *out, const struct gpu *gpu, int version)
{
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_target *target;

	gputally_catalog_add(catalog, "test", gpu->catalog, strlen(gpu->catalog), NULL);
	gputally_target_new(gpu->target, &target, NULL);
	if (version == 1) {
		fwrite("GPUTALLY\1\0\0\0\0\0\0", 16, 1, out);
		put_bare_text(out, 0x8001, gpu->target);
		put_bare_text(out, 0x8002, gpu->catalog);
		put_bare_text(out, 0x8003, "Work");
	} else {
		gputally_recording_begin(out, target, gputally_catalog_set(catalog, 0), "Work",
					 NULL);
	}
	gputally_target_free(target);
	gputally_catalog_free(catalog);
}

static void fill_report(uint8_t *report, const struct gpu *gpu, uint32_t n)
{
	uint32_t id = 1, time = (n + 1) * PERIOD_TICKS;
	uint32_t work = FIRST_COUNT + 1000 * n + n * (n - 1) / 2;

	memcpy(report, &id, sizeof(id));
	memcpy(report + gpu->time_offset, &time, sizeof(time));
	memcpy(report + gpu->work_offset, &work, sizeof(work));
}

static struct file make_file(const struct gpu *gpu, int version)
{
	const struct gputally_record_end end = { { GPUTALLY_RECORD_END, 0, sizeof(end) }, 1 };
	const struct gputally_record_edge marker = {
		{ GPUTALLY_RECORD_EDGE, GPUTALLY_MARK_NAMED, sizeof(marker) }, .name = "draw"
	};
	struct file file = {};
	FILE *out = open_memstream(&file.bytes, &file.size);
	uint32_t n = 0;

	put_start(out, gpu, version);
	for (size_t i = 0; i < sizeof(reports_in_record) / sizeof(*reports_in_record); i++) {
		uint32_t count = reports_in_record[i], size = gpu->report_size;
		struct {
			struct gputally_record_samples samples;
			uint8_t reports[17 * 256];
		} record = { {
			{ GPUTALLY_RECORD_SAMPLES, 0, sizeof(record.samples) + count * size },
			n, (n + 1) * PERIOD_TICKS, 1, count, size, sizeof(record.samples)
		} };

		for (uint32_t k = 0; k < count; k++)
			fill_report(record.reports + k * size, gpu, n++);
		put(&file, out, version, &record);
		if (i == 1)
			put(&file, out, version, &marker);
	}
	put(&file, out, version, &end);
	file.starts[file.records] = ftell(out);
	fclose(out);
	return file;
}

static int check_batch(const struct gputally_batch *batch, void *context)
{
	struct outcome *outcome = context;

	for (size_t row = 0; row < batch->rows; row++, outcome->intervals++)
		outcome->wrong += batch->status[0][row] != GPUTALLY_STATUS_VALID ||
				  batch->values[0][row].as_int != 1000 + outcome->intervals ||
				  batch->end_ns[row] != (outcome->intervals + 1) * 1000000;
	return 0;
}

static struct outcome replay(char *bytes, size_t size)
{
	struct gputally_recording *recording;
	FILE *in = fmemopen(bytes, size, "r");
	const struct gputally_record *record;
	struct gputally_calc *calc = NULL;
	struct outcome outcome = {};
	int ret = gputally_recording_open(in, &recording, &outcome.error) ?:
		  gputally_calc_new(gputally_recording_set(recording),
				    gputally_recording_target(recording), NULL, &calc,
				    &outcome.error);

	while (!ret && (ret = gputally_recording_next(recording, &record, &outcome.error)) > 0)
		ret = gputally_calc_feed(calc, record, check_batch, &outcome, &outcome.error);
	outcome.ret = ret;
	gputally_calc_free(calc);
	gputally_recording_close(recording);
	fclose(in);
	return outcome;
}

/* How many intervals end in the records that lie wholly before the byte @at. */
static size_t intervals_before(const struct file *file, size_t at)
{
	/* The third record is the marker. */
	static const size_t after_record[] = { 0, 9, 9, 11, 28, INTERVALS, INTERVALS };
	size_t whole = 0;

	while (whole < file->records && file->starts[whole + 1] <= at)
		whole++;
	return whole ? after_record[whole - 1] : 0;
}

FIXTURE(of) {
	struct file checked, bare;
};

FIXTURE_VARIANT(of) {
	const struct gpu *gpu;
};

FIXTURE_VARIANT_ADD(of, intel) {
	&intel
};

FIXTURE_VARIANT_ADD(of, amd) {
	&amd
};

FIXTURE_SETUP(of)
{
	struct outcome whole;

	self->checked = make_file(variant->gpu, 2);
	self->bare = make_file(variant->gpu, 1);
	whole = replay(self->checked.bytes, self->checked.size);
	ASSERT_STREQ("", whole.error.message);
	ASSERT_EQ(INTERVALS, whole.intervals);
	ASSERT_EQ(0, whole.wrong);
	ASSERT_EQ(INTERVALS, replay(self->bare.bytes, self->bare.size).intervals);
}

FIXTURE_TEARDOWN(of)
{
	free(self->checked.bytes);
	free(self->bare.bytes);
}

TEST_F_TIMEOUT(of, each_flipped_bit_gives_the_intact_part_and_the_place, 300)
{
	const struct file *file = &self->checked;
	unsigned short seed[3] = { 1, 2, 3 };

	/* First each bit of the file's header and of its first frame, then the seeded ones. */
	for (size_t i = 0; i < 8 * 40 + FLIPS; i++) {
		size_t bit = i < 8 * 40 ? i : nrand48(seed) % (8 * file->size), at = bit / 8, place;
		struct outcome outcome;

		file->bytes[at] ^= 1 << bit % 8;
		outcome = replay(file->bytes, file->size);
		file->bytes[at] ^= 1 << bit % 8;

		ASSERT_EQ(-EBADMSG, outcome.ret) TH_LOG("bit %zu: %s", bit, outcome.error.message);
		ASSERT_EQ(0, outcome.wrong);
		ASSERT_EQ(intervals_before(file, at), outcome.intervals);
		if (at < 16)
			continue;
		if (sscanf(outcome.error.message, "the recording is damaged at byte %zu",
			   &place) != 1)
			place = SIZE_MAX;
		ASSERT_LE(place, at);
		ASSERT_EQ(intervals_before(file, at), intervals_before(file, place));
	}
}

TEST_F_TIMEOUT(of, a_cut_gives_only_true_values, 300)
{
	const struct file *files[] = { &self->checked, &self->bare };

	for (size_t i = 0; i < 2; i++) {
		for (size_t size = 8; size < files[i]->size; size += 1 + size % 3) {
			struct outcome outcome = replay(files[i]->bytes, size);

			ASSERT_EQ(-ENODATA, outcome.ret) TH_LOG("cut at %zu", size);
			ASSERT_EQ(0, outcome.wrong);
			ASSERT_LE(intervals_before(files[i], size), outcome.intervals);
		}
	}
}

/* The zeros go on to the end of the file, or only to the end of a record where the file is cut. */
TEST_F_TIMEOUT(of, a_zeroed_tail_gives_only_true_values, 300)
{
	struct file *files[] = { &self->checked, &self->bare };

	for (size_t i = 0; i < 2; i++) {
		struct file *file = files[i];
		size_t record = file->records;

		/* The reason in the END record is the last byte that is not 0 already. */
		for (size_t from = file->size - 8; from >= file->starts[0]; from--) {
			size_t sizes[2] = { file->size };

			file->bytes[from] = 0;
			record -= from < file->starts[record - 1];
			sizes[1] = file->starts[record];
			for (size_t n = 0; n < 2 && (from % 4 == 0 || from % 7 == 0); n++) {
				struct outcome outcome = replay(file->bytes, sizes[n]);

				ASSERT_GT(0, outcome.ret);
				ASSERT_EQ(0, outcome.wrong) TH_LOG("zeros from %zu", from);
				/* Version 1 also gives up a sound report that ends in zeros. */
				ASSERT_LE(intervals_before(file, from), outcome.intervals + i);
			}
		}
	}
}

TEST_F(of, a_record_that_is_taken_out_is_missed)
{
	const struct file *file = &self->checked;
	char *copy = malloc(file->size);

	for (size_t i = 0; i + 1 < file->records; i++) {
		size_t start = file->starts[i], end = file->starts[i + 1];
		struct outcome outcome;

		memcpy(mempcpy(copy, file->bytes, start), file->bytes + end, file->size - end);
		outcome = replay(copy, file->size - (end - start));
		EXPECT_EQ(-EBADMSG, outcome.ret);
		EXPECT_NE(NULL, strstr(outcome.error.message, "records are missing"));
		EXPECT_EQ(intervals_before(file, start), outcome.intervals);
	}
	free(copy);
}

/* No sequence number follows the last record of samples, so only its size can show this. */
TEST_F(of, a_count_that_has_shrunk_is_noticed_in_version_1)
{
	const struct file *file = &self->bare;
	size_t start = file->starts[file->records - 2];
	struct outcome outcome;

	file->bytes[start + offsetof(struct gputally_record_samples, count)]--;
	outcome = replay(file->bytes, file->size);
	EXPECT_EQ(-EBADMSG, outcome.ret);
	EXPECT_EQ(intervals_before(file, start), outcome.intervals);
}

TEST_F(of, the_portable_checksum_is_the_same)
{
	struct file portable;

	setenv("GPUTALLY_SIMD", "scalar", 1);
	portable = make_file(variant->gpu, 2);
	EXPECT_EQ(0, replay(self->checked.bytes, self->checked.size).ret);
	ASSERT_EQ(self->checked.size, portable.size);
	EXPECT_EQ(0, memcmp(self->checked.bytes, portable.bytes, portable.size));
	free(portable.bytes);
}

TEST_HARNESS_MAIN
