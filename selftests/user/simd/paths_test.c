// SPDX-License-Identifier: MIT
/* Each vector path against the scalar code: every bit of every interval and total. */
#include <err.h>
#include <kselftest_harness.h>

#include "peers/igt/support/trial.h"

#define REPORTS		1200
#define RANDOM_SETS	160
#define RANDOM_METRICS	30

#define ONE_OF(gpu, array)	((array)[below(gpu, COUNT_OF(array))])

struct text {
	char *bytes;
	size_t size;
};

static uint64_t below(struct recorder *gpu, uint64_t limit)
{
	return next_random(&gpu->seed) % limit;
}

/* How a counter grows for a while. The range of a whole batch decides which code runs. */
struct habit {
	uint64_t least, spread;
	unsigned int pause_every;
};

/* Unless @is_wild, the growth is one that folds and strips of longs can take. */
static struct habit new_habit(struct recorder *gpu, bool is_wild)
{
	static const int bits[] = { 0, 2, 8, 12, 20, 24, 25, 26, 27, 31, 32, 33, 39, 40, 47, 48, 50,
				    53, 64 };
	int width = below(gpu, 2) ? 20 : ONE_OF(gpu, bits);
	uint64_t most;

	if (!is_wild && width > 39)
		width = 30;
	most = width == 64 ? UINT64_MAX : 1ULL << width;
	if (!below(gpu, 6))
		return (struct habit){ most - 1, 1 + below(gpu, 2) };
	return (struct habit){ !!width, most, below(gpu, 6) ? 0 : 1 + below(gpu, 200) };
}

static void grow(struct recorder *gpu, uint64_t *counter, const struct habit *habit)
{
	if (!habit->pause_every || below(gpu, habit->pause_every))
		*counter += habit->least + below(gpu, habit->spread);
}

/* A correlation ends a batch, so those come in all lengths. */
static void write_stretch(struct recorder *gpu, size_t reports)
{
	uint64_t longest = 1ULL << (below(gpu, 8) ? 14 : 28);
	struct habit habits[BANKS][BANK_SIZE];
	bool is_wild = below(gpu, 2);

	for (int i = BANK_SIZE; i < BANKS * BANK_SIZE; i++)
		habits[i / BANK_SIZE][i % BANK_SIZE] = new_habit(gpu, is_wild);
	while (reports--) {
		gpu->counters[BANK_TIME][0] += below(gpu, longest);
		for (const struct span *span = gpu->layout->spans + 1; span->count; span++)
			for (int i = span->first; i < span->first + span->count; i++)
				grow(gpu, &gpu->counters[span->bank][i], &habits[span->bank][i]);
		gpu->context += !below(gpu, 300);
		recorder_sample(gpu, REASON_TIMER);
	}
	if (!below(gpu, 8))
		recorder_write(gpu, RECORD_REPORT_LOST + below(gpu, 2), "", 0);
	recorder_correlate(gpu, 0);
}

static struct text record(struct recorder *gpu)
{
	struct text file;

	gpu->out = open_memstream(&file.bytes, &file.size);
	gpu->busy = true;
	for (int i = BANK_SIZE; i < BANKS * BANK_SIZE; i++)
		gpu->counters[i / BANK_SIZE][i % BANK_SIZE] = next_random(&gpu->seed);
	recorder_begin(gpu);
	recorder_correlate(gpu, 0);
	for (size_t done = 0, count; done < REPORTS; done += count) {
		count = 1 + below(gpu, below(gpu, 4) ? 40 : 600);
		write_stretch(gpu, count);
	}
	fclose(gpu->out);
	return file;
}

static void write_counter(struct recorder *gpu, FILE *out)
{
	const struct span *span;

	do {
		span = &ONE_OF(gpu, gpu->layout->spans);
	} while (!span->count);
	fprintf(out, "%s[%d]", bank_names[span->bank], span->first + (int)below(gpu, span->count));
}

static void write_expression(struct recorder *gpu, FILE *out, int metrics, int depth)
{
	static const char *const constants[] = {
		"0", "1", "3", "64", "100", "(0 - 7)", "1000000000", "0x3ffffffffffff",
		"0x7fffffffffffffff", "0.5", "(0 - 2.75)", "1e300", "1e-310", "$Missing",
	};
	/* Each "#" is an operand. */
	static const char *const forms[] = {
		"(# + #)", "(# - #)", "(# - #)", "(# * #)", "(# * #)", "(# / #)", "(# / #)",
		"(# // #)", "(# // #)", "(# * # // #)", "(# * # // #)", "min(#, #)", "max(#, #)",
		"int(#)", "float(#)", "(# * 4)", "(# < #)", "(# == #)", "(int(#) >> 3)",
		"(int(#) & int(#))", "(# // 49)", "(# * 7 // 49)", "(# * 625 * 49 // 49)",
		"(# <= #)", "(# != #)", "(int(#) | int(#))", "(# * 1000000000 // #)",
		"(# // 96 * 100 / #)", "(3 * # // 7 // 5)", "(# + # + # + #)", "(float(# + #) + #)",
		"max(max(#, #), #)", "min(#, min(float(#), #))", "int(float(#) + #)",
	};

	if (depth) {
		for (const char *at = ONE_OF(gpu, forms); *at; at++)
			if (*at == '#')
				write_expression(gpu, out, metrics, below(gpu, depth));
			else
				fputc(*at, out);
	} else if (metrics && !below(gpu, 5)) {
		fprintf(out, "M%d", (int)below(gpu, metrics));
	} else if (!below(gpu, 4)) {
		fputs(ONE_OF(gpu, constants), out);
	} else {
		write_counter(gpu, out);
	}
}

static struct gputally_catalog *random_catalog(struct recorder *gpu)
{
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_error error;
	struct text text;
	FILE *out = open_memstream(&text.bytes, &text.size);

	fprintf(out, "gputally-catalog 1\nset %s\nchips %s", gpu->set, gpu->chip->name);
	for (int i = 0; i < RANDOM_METRICS; i++) {
		fprintf(out, "\nmetric M%d\nvalue ", i);
		write_expression(gpu, out, i, below(gpu, 5));
	}
	fclose(out);
	if (gputally_catalog_add(catalog, "random", text.bytes, text.size, &error))
		errx(1, "%s", error.message);
	free(text.bytes);
	return catalog;
}

struct dump {
	struct gputally_calc *calc;
	FILE *out;
};

static int dump_batch(const struct gputally_batch *batch, void *context)
{
	struct dump *dump = context;

	fwrite(batch->start_ns, sizeof(uint64_t), batch->rows, dump->out);
	fwrite(batch->end_ns, sizeof(uint64_t), batch->rows, dump->out);
	for (size_t i = 0; gputally_calc_result(dump->calc, i); i++) {
		fwrite(batch->status[i], 1, batch->rows, dump->out);
		if (batch->status[i][0] != GPUTALLY_STATUS_LOST)
			fwrite(batch->values[i], sizeof(uint64_t), batch->rows, dump->out);
	}
	return 0;
}

static bool dump_result(const struct gputally_result *result, FILE *out)
{
	if (result) {
		int64_t fields[] = { result->status, result->value.as_int, result->valid_intervals,
				     result->min.as_int, result->max.as_int };

		fwrite(fields, sizeof(fields), 1, out);
	}
	return result;
}

/* The totals after each record, as one overflow would hide all that is added later. */
static void dump_totals(const struct dump *dump)
{
	fwrite(gputally_calc_totals(dump->calc), sizeof(struct gputally_totals), 1, dump->out);
	for (size_t i = 0; dump_result(gputally_calc_result(dump->calc, i), dump->out);)
		i++;
	for (size_t share = 0; gputally_calc_context(dump->calc, share); share++)
		for (size_t i = 0;
		     dump_result(gputally_calc_context_result(dump->calc, share, i), dump->out);)
			i++;
}

/* All that @path makes of @file; nothing if the CPU lacks that path. */
static struct text calculate(const char *path, struct text file, const struct recorder *gpu,
			     const struct gputally_catalog *catalog)
{
	struct gputally_calc_options options = { sizeof(options) };
	FILE *in = fmemopen(file.bytes, file.size, "r");
	const struct gputally_target *target;
	struct gputally_recording *recording;
	const struct gputally_record *record;
	struct gputally_error error;
	struct text text;
	struct dump dump = { .out = open_memstream(&text.bytes, &text.size) };
	int ret;

	if (gputally_recording_open(in, &recording, &error))
		errx(1, "%s", error.message);
	target = gputally_recording_target(recording);
	options.flags = gpu->layout->context_offset ? GPUTALLY_CALC_BY_CONTEXT : 0;
	setenv("GPUTALLY_SIMD", path, 1);
	ret = gputally_calc_new(gputally_catalog_find(catalog, target, gpu->set), target, &options,
				&dump.calc, &error);
	while (!ret && (ret = gputally_recording_next(recording, &record, &error)) > 0) {
		ret = gputally_calc_feed(dump.calc, record, dump_batch, &dump, &error);
		dump_totals(&dump);
	}
	if (ret && !strstr(error.message, "only one that this CPU has"))
		errx(1, "%s", error.message);
	gputally_calc_free(dump.calc);
	gputally_recording_close(recording);
	fclose(dump.out);
	fclose(in);
	return text;
}

enum verdict { SAME, DIFFERENT, NOT_THIS_CPU };

/* Frees both texts. */
static enum verdict judge(struct text actual, struct text expected)
{
	bool same = actual.size == expected.size &&
		    !memcmp(actual.bytes, expected.bytes, actual.size);

	free(actual.bytes);
	free(expected.bytes);
	return !actual.size ? NOT_THIS_CPU : same ? SAME : DIFFERENT;
}

static enum verdict compare(const char *path, struct recorder *gpu,
			    const struct gputally_catalog *catalog)
{
	struct text file = record(gpu);
	enum verdict verdict = judge(calculate(path, file, gpu, catalog),
				     calculate("scalar", file, gpu, catalog));

	free(file.bytes);
	return verdict;
}

/* Eleven CUs and slices of L2. Counters have 64 bits, but 48 in PA_SU, and 32 in gfx11's SQ. */
#define AMD_UNITS								\
	"format 7\n$GpuTimestampFrequency 1000000000\nengines 2\narrays 1\nrbs_per_array 0\n"	\
	"l2_arbiters 2\nl2_mask 0x7ff\nrb_mask 0\ncu_masks 0x3f 0x1f\n"

static const struct amd_case {
	const char *target, *l2;
	size_t values;
} amd_cases[] = {
	{ "chip gfx900\nfamily gfx9\n" AMD_UNITS
	  "events GRBM:0 TA:15 TCC:1 TCC:2 SQ:4 SQ:26 PA_SU:1\n", "TCC", 1 + 3 * 11 + 3 * 2 },
	{ "chip gfx1100\nfamily gfx11\n" AMD_UNITS
	  "events GRBM:0 TA:15 GL2C:1 GL2C:2 SQ:4 SQ:26\n", "GL2C", 1 + 3 * 11 + 2 * 6 },
};

#define MAX_AMD_VALUES	64

/* Often whole intervals are idle, so that the counting window may have been closed. */
static void feed_amd_stretch(struct recorder *gpu, uint64_t *report, size_t values,
			     struct dump *dump)
{
	size_t count = 1 + below(gpu, 200), size = (2 + values) * sizeof(*report);
	unsigned int idle_every = below(gpu, 2) ? 0 : 1 + below(gpu, 20);
	bool is_wild = !below(gpu, 3), continues = below(gpu, 3);
	struct habit habits[MAX_AMD_VALUES];
	struct gputally_error error;
	char *reports = malloc(count * size);

	for (size_t i = 0; i < values; i++) {
		habits[i] = new_habit(gpu, is_wild);
		/* From near the top, counters of 48 bits wrap, and those of 32 saturate. */
		if (!continues)
			report[2 + i] = is_wild ? (1ULL << (32 + 16 * below(gpu, 2))) - 99999 : 0;
		if (!is_wild && habits[i].spread + habits[i].least > 1 << 22 && below(gpu, 9))
			habits[i] = (struct habit){ 0, 1 << 20 };
	}
	for (size_t row = 0; row < count; row++) {
		bool is_idle = idle_every && !below(gpu, idle_every);

		report[1] += 1 + below(gpu, 100000000);
		for (size_t i = 0; i < (is_idle ? 1 : values); i++)
			grow(gpu, &report[2 + i], &habits[i]);
		memcpy(reports + row * size, report, size);
	}
	if (gputally_calc_feed_raw(dump->calc, reports, count * size, continues, dump_batch, dump,
				   &error))
		errx(1, "%s", error.message);
	dump_totals(dump);
	free(reports);
}

static struct text calculate_amd(const char *path, int seed)
{
	const struct amd_case *chip = &amd_cases[seed % COUNT_OF(amd_cases)];
	struct gputally_calc_options options = { sizeof(options),
						 .flags = GPUTALLY_CALC_PER_INSTANCE };
	struct gputally_catalog *catalog = gputally_catalog_new();
	uint64_t report[2 + MAX_AMD_VALUES] = { 1 };
	struct recorder gpu = { .seed = seed };
	struct gputally_target *target;
	struct gputally_error error;
	struct text text;
	struct dump dump = { .out = open_memstream(&text.bytes, &text.size) };
	char set[1024];

	snprintf(set, sizeof(set),
		 "gputally-catalog 1\nset S\nchips gfx9 gfx11\nmetric Hit\nvalue %s:1\n"
		 "metric Miss\nvalue %s:2\nmetric Rate\nvalue 100 * Hit / (Hit + Miss)\n"
		 "metric Busy\nvalue 100 * max(TA:15) / GRBM:0\nmetric Least\nvalue min(TA:15)\n"
		 "metric Mean\nvalue avg(TA:15)\nmetric Waves\nvalue SQ:4\n"
		 "metric Each\nvalue SQ:26 // SQ:4\nmetric Setup\nvalue PA_SU:1\n"
		 "metric Hz\nvalue GRBM:0 * 1000000000 // GPU_TIME[0]\n", chip->l2, chip->l2);
	setenv("GPUTALLY_SIMD", path, 1);
	if (gputally_target_new(chip->target, &target, &error) ||
	    gputally_catalog_add(catalog, "AMD", set, strlen(set), &error) ||
	    (gputally_calc_new(gputally_catalog_set(catalog, 0), target, &options, &dump.calc,
			       &error) && !strstr(error.message, "only one that this CPU has")))
		errx(1, "%s", error.message);
	for (int i = 0; dump.calc && i < 12; i++)
		feed_amd_stretch(&gpu, report, chip->values, &dump);
	gputally_calc_free(dump.calc);
	gputally_target_free(target);
	gputally_catalog_free(catalog);
	fclose(dump.out);
	return text;
}

FIXTURE(path) {};
FIXTURE_SETUP(path) {}
FIXTURE_TEARDOWN(path) {}
FIXTURE_VARIANT(path) { const char *name; };
FIXTURE_VARIANT_ADD(path, baseline) { "baseline" };
FIXTURE_VARIANT_ADD(path, avx2) { "avx2" };
FIXTURE_VARIANT_ADD(path, avx512) { "avx512" };

TEST_F_TIMEOUT(path, random_expressions_in_each_format, 600)
{
	static const char *const chips[] = { "hsw", "tglgt2", "acmgt1", "lnl", "mtlgt2" };
	struct gputally_catalog *catalog;
	struct recorder gpu;
	enum verdict verdict;

	for (int seed = 0; seed < RANDOM_SETS; seed++) {
		recorder_init(&gpu, chips[seed % COUNT_OF(chips)], NULL);
		gpu.seed = seed;
		if (!strcmp(gpu.chip->name, "mtlgt2"))
			gpu.layout = layout_named("MPEC8u32");
		/* Clocks that share no large factor with a second, and some with huge ticks. */
		gpu.timestamp_hz = seed % 7 ? gpu.timestamp_hz + seed % 3 : 1000;
		catalog = random_catalog(&gpu);
		verdict = compare(variant->name, &gpu, catalog);
		gputally_catalog_free(catalog);
		if (verdict == NOT_THIS_CPU)
			SKIP(return, "the CPU lacks %s", variant->name);
		ASSERT_EQ(SAME, verdict) TH_LOG("seed %d", seed);
	}
}

TEST_F_TIMEOUT(path, amds_instances_and_windows, 600)
{
	for (int seed = 0; seed < 60; seed++) {
		enum verdict verdict = judge(calculate_amd(variant->name, seed),
					     calculate_amd("scalar", seed));

		if (verdict == NOT_THIS_CPU)
			SKIP(return, "the CPU lacks %s", variant->name);
		ASSERT_EQ(SAME, verdict) TH_LOG("seed %d", seed);
	}
}

TEST_F_TIMEOUT(path, intels_basic_sets, 600)
{
	static const char *const chips[] = { "hsw", "sklgt2", "tglgt2", "lnl" };
	enum verdict verdict = SAME;
	struct vendor_file vendor;
	struct recorder gpu;

	if (!getenv("VENDOR_DATA") || !*getenv("VENDOR_DATA"))
		SKIP(return, "VENDOR_DATA does not name a folder of vendor files");
	for (size_t chip = 0; chip < COUNT_OF(chips); chip++) {
		vendor_file_open(&vendor, chips[chip], !strcmp(chips[chip], "lnl"));
		for (int seed = 0; seed < 16 && verdict == SAME; seed++) {
			recorder_init(&gpu, chips[chip], NULL);
			gpu.seed = seed;
			gpu.set = seed % 2 ? "RenderBasic" : "ComputeBasic";
			verdict = compare(variant->name, &gpu, vendor.catalog);
			EXPECT_NE(DIFFERENT, verdict) TH_LOG("%s, seed %d", chips[chip], seed);
		}
		vendor_file_close(&vendor);
	}
	if (verdict == NOT_THIS_CPU)
		SKIP(return, "the CPU lacks %s", variant->name);
}

TEST_HARNESS_MAIN
