// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "libigt.h"
#include "trial.h"

#define ROWS		48
#define MAX_COMPLAINTS	20
#define TOLERANCE	0.000000000001	/* 10^-12, relative */

struct trial {
	struct recorder gpu;
	const struct vendor_set *set;
	struct verdicts *verdicts;
	struct igt_file *igt;
	struct gputally_calc *calc;
	uint64_t growth[ROWS][BANKS][BANK_SIZE];
	int rows_judged;

	struct metric {
		char *name;
		struct equation *equation, *as_in_igt;
		bool is_float;
		int column, igt_index;		/* -1 if it is absent */
	} metrics[MAX_COUNTERS];
};

__attribute__((format(printf, 2, 3)))
static void complain(struct trial *trial, const char *format, ...)
{
	va_list args;

	if (trial->verdicts->wrong++ >= MAX_COMPLAINTS)
		return;
	printf("# %s %s, units %#" PRIx64 ": ", trial->gpu.chip->name, trial->gpu.set,
	       trial->gpu.units);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void vendor_file_open(struct vendor_file *file, const char *chip, bool xe)
{
	char path[64], command[160], *full_path, *text = NULL;
	struct gputally_error error;
	size_t room = 0;
	FILE *stream;
	ssize_t size;

	*file = (struct vendor_file){ chip, xe, .catalog = gputally_catalog_new() };
	snprintf(path, sizeof(path), "intel/%s/oa-%s.xml", xe ? "xe" : "i915", chip);
	if (asprintf(&full_path, "%s/%s", getenv("VENDOR_DATA"), path) < 0)
		err(1, "%s", path);
	file->sets = read_vendor_sets(full_path);
	free(full_path);

	snprintf(command, sizeof(command),
		 "build/gputally import \"$VENDOR_DATA/%s\" -o - 2>/dev/null", path);
	stream = popen(command, "r");
	size = getdelim(&text, &room, '\0', stream);
	if (pclose(stream) || size < 0)
		errx(1, "%s failed", command);
	if (gputally_catalog_add(file->catalog, path, text, size, &error))
		errx(1, "%s", error.message);
	free(text);
}

void vendor_file_close(struct vendor_file *file)
{
	gputally_catalog_free(file->catalog);
	free_vendor_sets(&file->sets);
}

static void fuse(struct recorder *gpu, enum fusing fusing)
{
	const struct chip *chip = gpu->chip;
	uint64_t whole = gpu->units, random = next_random(&gpu->seed);

	if (fusing == NO_FIRST_UNIT)
		gpu->units &= ~1ULL;
	if (fusing == NO_FIRST_SLICE)
		gpu->units &= UINT64_MAX << (chip->version < 125 ? chip->subslices : 4);
	if (fusing == ONE_UNIT)
		gpu->units = 1ULL << random % (chip->slices * chip->subslices);
	if (fusing == AT_RANDOM)
		gpu->units &= random;
	/* With a single slice, half of it goes instead. */
	if (!gpu->units)
		gpu->units = whole >> chip->subslices / 2;
	if (fusing >= FEWER_EUS)
		gpu->fused_eus = 1 + next_random(&gpu->seed) % 5;
	gpu->revision = fusing;
}

enum load { BUSY, FULL_RANGE, SPARSE, ANY_SIZE, IDLE, STOPPED, LARGEST, INSTANT };

static uint64_t pick_growth(enum load load, const struct span *span, uint64_t clocks,
			    uint64_t *seed)
{
	/* It takes a 64-bit counter hours to count this far. */
	uint64_t largest = (1ULL << (span->bits == 64 ? 44 : span->bits)) - 1;
	uint64_t random = next_random(seed), choice = next_random(seed);

	if (span->bank == BANK_TIME) {
		/* A step of nearly the whole range would pass for one backwards. */
		if (load == FULL_RANGE || load == LARGEST)
			return 1 + random % 0xe0000000;
		return load == INSTANT ? 0 : clocks / (20 + random % 60) + 1;
	}
	switch (load) {
	case FULL_RANGE:
		return random & largest;
	case ANY_SIZE:
		return (random & largest) >> choice % 32;
	case LARGEST:
		return largest;
	case STOPPED:
		return 0;
	default:
		if (span->bank == BANK_CLOCK)
			return clocks;
		if (load == IDLE || (load == SPARSE && choice % 2))
			return 0;
		return random % (span->bits == 32 ? clocks : 24 * clocks);
	}
}

static void record(struct trial *trial)
{
	static const enum load rare[] = { IDLE, STOPPED, LARGEST, INSTANT };
	static const enum load usual[] = { BUSY, FULL_RANGE, BUSY, SPARSE, BUSY, ANY_SIZE };
	struct recorder *gpu = &trial->gpu;

	/* Every counter wraps early on, whatever its width. */
	for (int bank = BANK_CLOCK; bank < BANKS; bank++)
		for (int i = 0; i < BANK_SIZE; i++)
			gpu->counters[bank][i] = -(next_random(&gpu->seed) % 100000);
	gpu->counters[BANK_TIME][0] = (3ULL << 32) - 1000;

	recorder_begin(gpu);
	recorder_correlate(gpu, -2);
	recorder_correlate(gpu, 2);
	recorder_sample(gpu, REASON_TIMER);
	for (int row = 0; row < ROWS; row++) {
		enum load load = row % 12 == 6 ? rare[row / 12] : usual[row % COUNT_OF(usual)];
		uint64_t clocks = 100000 + next_random(&gpu->seed) % 2000000;

		for (const struct span *span = gpu->layout->spans; span->count; span++) {
			for (int i = span->first; i < span->first + span->count; i++) {
				uint64_t growth = pick_growth(load, span, clocks, &gpu->seed);

				trial->growth[row][span->bank][i] = growth;
				gpu->counters[span->bank][i] += growth;
			}
		}
		recorder_sample(gpu, REASON_TIMER);
	}
	/* IGT aborts unless the first and the last report each lie between two correlations. */
	recorder_correlate(gpu, -2);
	recorder_correlate(gpu, 2);
	rewind(gpu->out);
}

static bool is_available(struct trial *trial, const struct element *counter)
{
	struct equation *when = equation_new(attribute(counter, "availability") ?: "1", trial->set,
					     0, &trial->gpu);
	bool available = equation_value(when, NULL, NULL).whole;

	free(when);
	return available;
}

/* The product's columns must be the available counters, in the file's order. */
static void match_metrics(struct trial *trial)
{
	static const enum gputally_type types[] = { GPUTALLY_TYPE_INT, GPUTALLY_TYPE_FLOAT };
	/* Debian's libxe_oa lacks some of the files' metrics, and has those of absent cores. */
	bool igt_has_all = trial->igt && trial->gpu.chip->version < 200;
	struct recorder igts_gpu = trial->gpu;
	int columns = 0, igts = 0;

	igts_gpu.has_igts_constants = trial->igt && !igt_has_all;
	for (int i = 0; i < trial->set->count; i++) {
		const struct gputally_result *result = gputally_calc_result(trial->calc, columns);
		const struct element *counter = &trial->set->counters[i];
		struct metric *metric = &trial->metrics[i];
		bool available = is_available(trial, counter), in_igt, ours;

		metric->name = strdup(attribute(counter, "symbol_name"));
		metric->is_float = !strcmp(attribute(counter, "data_type"), "float");
		metric->equation = equation_new(attribute(counter, "equation"), trial->set, i,
						&trial->gpu);
		metric->as_in_igt = equation_new(attribute(counter, "equation"), trial->set, i,
						 &igts_gpu);
		metric->igt_index = trial->igt ? igt_find(trial->igt, metric->name) : -1;
		in_igt = metric->igt_index >= 0;
		ours = result && !strcmp(gputally_metric_get(result->metric, "name"), metric->name);
		metric->column = ours ? columns++ : -1;
		igts += in_igt;

		if (ours != available || (igt_has_all && ours != in_igt))
			complain(trial, "%s is %s", metric->name, ours ? "present" : "absent");
		if (ours && result->type != types[metric->is_float])
			complain(trial, "%s has the wrong type", metric->name);
	}
	if (gputally_calc_result(trial->calc, columns) ||
	    (trial->igt && igt_metric_count(trial->igt) != igts))
		complain(trial, "there are more metrics than these %d", columns);
}

static bool same(struct number a, struct number b)
{
	if (a.is_float != b.is_float)
		return false;
	if (!a.is_float)
		return a.whole == b.whole;
	return __builtin_fabs(a.real - b.real) <= TOLERANCE * __builtin_fabs(b.real);
}

/*
 * The count that a value belongs to, or NULL if it is wrong. Only @exact's
 * events, or IGT's own constants, can excuse a difference, and each prescribes what
 * @ours must then be.
 */
static long *verdict(struct verdicts *verdicts, const struct number *ours, struct number reference,
		     struct number exact, struct number as_in_igt)
{
	if (exact.events & LACKED_CONSTANT)
		return ours ? NULL : &verdicts->lacked_constant;
	if (exact.events & DIVIDED_BY_ZERO)
		return ours ? NULL : &verdicts->divided_by_zero;
	if (!ours)
		return exact.events & PASSED_64_BITS ? &verdicts->overflow_na : NULL;
	if (!same(*ours, exact))
		return NULL;
	if (same(*ours, reference))
		return &verdicts->equal;
	if (same(reference, as_in_igt))
		return &verdicts->other_constant;
	if (exact.events & PASSED_64_BITS)
		return &verdicts->overflow_exact;
	return exact.events & WENT_NEGATIVE ? &verdicts->negative : NULL;
}

static void judge(struct trial *trial, const struct metric *metric, struct number exact,
		  struct number as_in_igt, union gputally_value value, enum gputally_status status)
{
	struct number ours = { metric->is_float, .whole = value.as_int, .real = value.as_float };
	struct number reference = metric->igt_index < 0 ? exact :
				  igt_value(trial->igt, trial->rows_judged, metric->igt_index);
	bool valid = status == GPUTALLY_STATUS_VALID;
	long *count = verdict(trial->verdicts, valid ? &ours : NULL, reference, exact, as_in_igt);

	if (count == &trial->verdicts->equal && trial->igt && metric->igt_index < 0)
		count = &trial->verdicts->not_in_igt;
	if (count && status != GPUTALLY_STATUS_LOST)
		++*count;
	else
		complain(trial, "%s in row %d is %.17g (status %d), not %.17g or %.17g (events %x)",
			 metric->name, trial->rows_judged, convert(ours, true).real, status,
			 convert(reference, true).real, convert(exact, true).real, exact.events);
}

static void evaluate_row(struct trial *trial, int row, struct number *exact, bool as_in_igt)
{
	for (int i = 0; i < trial->set->count; i++) {
		const struct metric *metric = &trial->metrics[i];

		exact[i] = convert(equation_value(as_in_igt ? metric->as_in_igt : metric->equation,
						  trial->growth[row], exact), metric->is_float);
	}
}

static int judge_batch(const struct gputally_batch *batch, void *context)
{
	struct number exact[MAX_COUNTERS], as_in_igt[MAX_COUNTERS];
	struct trial *trial = context;

	for (size_t row = 0; row < batch->rows; row++, trial->rows_judged++) {
		if (trial->rows_judged == ROWS)
			errx(1, "there are more intervals than were recorded");
		evaluate_row(trial, trial->rows_judged, exact, false);
		evaluate_row(trial, trial->rows_judged, as_in_igt, true);
		for (int i = 0; i < trial->set->count; i++) {
			int column = trial->metrics[i].column;

			if (column >= 0)
				judge(trial, &trial->metrics[i], exact[i], as_in_igt[i],
				      batch->values[column][row], batch->status[column][row]);
		}
	}
	return 0;
}

static void check_reasons(struct trial *trial)
{
	struct number exact[MAX_COUNTERS];

	evaluate_row(trial, 0, exact, false);
	for (int i = 0; i < trial->set->count; i++) {
		const struct gputally_result *result;

		if (trial->metrics[i].column < 0 || !(exact[i].events & LACKED_CONSTANT))
			continue;
		result = gputally_calc_result(trial->calc, trial->metrics[i].column);
		if (result->status != GPUTALLY_STATUS_NA ||
		    !names_unlearnable_constant(result->reason, trial->gpu.chip))
			complain(trial, "%s does not name its constant", trial->metrics[i].name);
	}
}

static void replay(struct trial *trial, const struct gputally_catalog *catalog)
{
	struct gputally_recording *recording;
	const struct gputally_target *target;
	const struct gputally_record *next;
	const struct gputally_set *set;
	struct gputally_error error;
	int ret;

	if (gputally_recording_open(trial->gpu.out, &recording, &error))
		errx(1, "%s %s: %s", trial->gpu.chip->name, trial->gpu.set, error.message);
	target = gputally_recording_target(recording);
	set = gputally_catalog_find(catalog, target,
				    gputally_set_get(gputally_recording_set(recording), "name"));
	if (!set || gputally_calc_new(set, target, NULL, &trial->calc, &error))
		errx(1, "%s %s: %s", trial->gpu.chip->name, trial->gpu.set,
		     set ? error.message : "the catalog lacks it");

	match_metrics(trial);
	while ((ret = gputally_recording_next(recording, &next, &error)) > 0) {
		ret = gputally_calc_feed(trial->calc, next, judge_batch, trial, &error);
		if (ret)
			break;
	}
	if (ret || trial->rows_judged != ROWS)
		complain(trial, "%d intervals: %s", trial->rows_judged, ret ? error.message : "");
	check_reasons(trial);
	gputally_calc_free(trial->calc);
	gputally_recording_close(recording);
}

void run_trial(const struct vendor_file *file, const struct vendor_set *set, enum fusing fusing,
	       bool with_igt, struct verdicts *verdicts)
{
	char *name = strdup(attribute(&set->element, "symbol_name"));
	struct trial *trial = calloc(1, sizeof(*trial));
	struct recorder *gpu = &trial->gpu;

	trial->set = set;
	trial->verdicts = verdicts;
	recorder_init(gpu, file->chip, fdopen(memfd_create("recording", 0), "w+"));
	gpu->xe = file->xe;
	gpu->set = name;
	gpu->seed = set->element.offset * FUSINGS + fusing;
	if (strstr(attribute(&set->element, "oa_format") ?: "", "MPEC8"))
		gpu->layout = layout_named("MPEC8u32");
	fuse(gpu, fusing);
	record(trial);

	trial->igt = with_igt ? igt_open(fileno(gpu->out)) : NULL;
	replay(trial, file->catalog);

	if (trial->igt)
		igt_close(trial->igt);
	for (int i = 0; i < set->count; i++) {
		free(trial->metrics[i].name);
		free(trial->metrics[i].equation);
		free(trial->metrics[i].as_in_igt);
	}
	fclose(gpu->out);
	free(trial);
	free(name);
}

long print_verdicts(const struct verdicts *verdicts)
{
	const struct {
		long count;
		const char *text;
	} lines[] = {
		{ verdicts->equal, "equal" },
		{ verdicts->divided_by_zero, "n/a after a division by zero" },
		{ verdicts->negative, "signed where IGT wraps below zero" },
		{ verdicts->overflow_exact, "exact where IGT overflows" },
		{ verdicts->overflow_na, "n/a where IGT overflows" },
		{ verdicts->lacked_constant, "n/a for want of a constant" },
		{ verdicts->other_constant, "different, as IGT takes one slice or seven threads" },
		{ verdicts->not_in_igt, "of metrics that IGT lacks" },
		{ verdicts->wrong, "wrong" },
	};
	long sum = 0;

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		if (lines[i].count)
			printf("# %9ld values %s\n", lines[i].count, lines[i].text);
		sum += lines[i].count;
	}
	fflush(stdout);
	return sum;
}
