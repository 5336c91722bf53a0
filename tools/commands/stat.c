// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "compare/compare.h"
#include "measure/long_rows.h"
#include "measure/measure.h"
#include "output/output.h"
#include "select/select.h"

struct stat_run {
	struct measurement measurement;
	uint64_t last_time, elapsed_ticks;	/* by the GPU's clock */
	bool has_several_gpus;
	struct side side;			/* the runs so far, if they are averaged */
};

/* The time between two turns counts too, even if they are of different streams. */
static void note_clock(struct stat_run *run, const struct gputally_record_clock *record)
{
	if (run->last_time && record->clock.gpu_time > run->last_time)
		run->elapsed_ticks += record->clock.gpu_time - run->last_time;
	run->last_time = record->clock.gpu_time;
}

/*
 * The clock is read just after a turn's first sample, and just before its last. So the turns
 * together can be longer than the time between the readings, as when there is only one.
 */
static double elapsed_ns(const struct stat_run *run)
{
	const struct measurement *measurement = &run->measurement;
	double hz = timestamp_hz(measurement->target);
	double by_clock = (double)run->elapsed_ticks / hz * NSEC_PER_SEC;
	uint64_t by_samples = 0;

	for (size_t i = 0; i < measurement->pass_count && measurement->calcs[i]; i++) {
		const struct gputally_totals *totals = gputally_calc_totals(measurement->calcs[i]);

		by_samples += totals->measured_ns + totals->unmeasured_ns;
	}
	return by_clock > (double)by_samples ? by_clock : (double)by_samples;
}

static int feed(const struct gputally_record *record, void *context, struct gputally_error *error)
{
	struct stat_run *run = context;
	struct kernel_counts *kernels = run->measurement.kernels;

	if (record->type == GPUTALLY_RECORD_CLOCK)
		note_clock(run, (const void *)record);
	return gputally_calc_feed(run->measurement.calcs[run->measurement.pass], record, NULL, NULL,
				  error) ?: kernels ? kernels_feed(kernels, record, error) : 0;
}

static bool has_several_sets(const struct measurement *measurement)
{
	return measurement->pass_count + measurement->companions.count > 1;
}

/* Appends the companions' results to the @count in @all, and returns the new count. */
static size_t add_companions(const struct measurement *measurement, struct results *all,
			     size_t count)
{
	const struct companions *companions = &measurement->companions;

	for (size_t i = 0; i < companions->count; i++, count++) {
		all[count] = all[0];
		all[count].target = gputally_stream_target(companions->list[i].stream);
		all[count].set = companions->list[i].pass.set;
		all[count].calc = companions->list[i].calc;
		all[count].is_complete = false;
		all[count].is_concurrent = true;
	}
	return count;
}

static void print_gpus(const struct measurement *first)
{
	struct results *all = NULL;
	size_t count = 0;

	for (const struct measurement *gpu = first; gpu; gpu = gpu->next_gpu) {
		all = make_room(all, count, sizeof(*all));
		all[count++] = (struct results){
			.printer = gpu->options->printer,
			.target = gpu->target,
			.set = gpu->passes->set,
			.calc = *gpu->calcs,
			.neighbours = &gpu->neighbours,
			.has_failed = gpu->failed || child_exit_status(&first->child),
		};
	}
	first->options->printer->gpu_totals(all, count);
	for (size_t i = 0; i < count; i++)
		warn_of_gaps(&all[i]);
	free(all);
}

static void print_passes(const struct stat_run *run)
{
	const struct measurement *measurement = &run->measurement;
	struct results *all = must(calloc(measurement->pass_count + MAX_COMPANIONS, sizeof(*all)));
	bool has_failed = measurement->failed || child_exit_status(&measurement->child) ||
			  !measurement->calcs[measurement->pass_count - 1];
	size_t count = 0, shown;

	for (; count < measurement->pass_count && measurement->calcs[count]; count++)
		all[count] = (struct results){
			.printer = measurement->options->printer,
			.target = measurement->target,
			.set = measurement->passes[count].set,
			.calc = measurement->calcs[count],
			.by_marker = measurement->options->calc_flags & GPUTALLY_CALC_BY_MARKER,
			.processes = measurement->options->by_process ? &measurement->processes :
									NULL,
			.neighbours = &measurement->neighbours,
			.has_failed = has_failed,
			.in_turns = measurement->turn_ns,
			.elapsed_ns = elapsed_ns(run),
			.is_complete = measurement->turn_ns && !measurement->failed,
			.is_run_complete = !measurement->failed &&
					   measurement->calcs[measurement->pass_count - 1],
		};

	shown = add_companions(measurement, all, count);
	if (measurement->kernels)
		print_kernel_counts(measurement->kernels, *all, measurement->options);
	else if (!has_several_sets(measurement))
		measurement->options->printer->totals(all);
	else
		measurement->options->printer->pass_totals(all, shown);

	for (size_t i = 0; i < shown; i++)
		warn_of_gaps(&all[i]);
	for (size_t i = count; i < measurement->pass_count; i++)
		warnx("it ended before the pass for %s", measurement->passes[i].metrics);
	free(all);
}

static bool print_results(FILE *out, void *context)
{
	const struct stat_run *run = context;

	/* Only now, so that the command keeps the real standard output. */
	dup2(fileno(out), STDOUT_FILENO);
	if (run->has_several_gpus)
		print_gpus(&run->measurement);
	else
		print_passes(run);
	return !fflush(stdout);
}

/* Markers are matched between passes in the same way as between repeats. */
static bool is_averaged(const struct measurement *measurement)
{
	return measurement->options->repeats > 1 ||
	       (has_several_sets(measurement) && (measurement->options->calc_flags & CALC_GROUPS));
}

/* A run that was cut short would spoil the mean, so it counts only if it is its pass's first. */
static void add_run(struct stat_run *run)
{
	const struct measurement *measurement = &run->measurement;
	struct gputally_calc *calc = measurement->calcs[measurement->pass];
	bool is_whole = !measurement->failed && !measurement->child.interrupted &&
			!child_exit_status(&measurement->child);
	bool is_first = measurement->sequence.run < measurement->pass_count;
	bool by_marker = measurement->options->calc_flags & GPUTALLY_CALC_BY_MARKER;

	run->side.runs.by_marker = by_marker;
	run->side.runs.is_complete = is_whole;
	if (!is_whole && !is_first) {
		warnx("run %zu did not end well, and is left out", measurement->sequence.run + 1);
		return;
	}
	side_add_gpu(&run->side, measurement->target);
	side_add_totals(&run->side, gputally_calc_totals(calc));
	averages_add_calc(&run->side.shown, calc, measurement->pass);
	for (size_t i = 0; !measurement->pass && i < measurement->companions.count; i++) {
		struct gputally_calc *other = measurement->companions.list[i].calc;

		averages_add_calc(&run->side.shown, other, measurement->pass_count + i);
		if (is_first || gputally_calc_totals(other)->losses)
			warn_of_gaps(&(struct results){ .calc = other, .by_marker = by_marker });
	}
	run->side.runs.repeats += !measurement->pass;
	if (is_first || gputally_calc_totals(calc)->losses)
		warn_of_gaps(&(struct results){
			.target = measurement->target, .calc = calc, .by_marker = by_marker });
}

static void print_means(FILE *out, struct stat_run *run)
{
	struct measurement *measurement = &run->measurement;
	struct averaged_runs *runs = &run->side.runs;

	measurement->failed |= !measurement_ran_to_end(measurement);
	runs->is_complete &= !measurement->failed;
	runs->passes = measurement->pass_count;
	dup2(fileno(out), STDOUT_FILENO);
	print_averages(&run->side.shown, runs, measurement->options->printer);
	fflush(stdout);
}

static int feed_and_flush(const struct gputally_record *record, void *rows,
			  struct gputally_error *error)
{
	int ret = long_rows_feed(record, rows, error);

	if (ret || !fflush(stdout))
		return ret;
	snprintf(error->message, sizeof(error->message), "writing the rows: %m");
	return -EIO;
}

/* -I. The command has been started, and so keeps the real standard output. */
static void measure_in_rows(struct measurement *measurement, FILE *out)
{
	struct results results = {
		.printer = measurement->options->printer,
		.target = measurement->target,
		.set = measurement->passes->set,
		.calc = *measurement->calcs,
	};
	struct long_rows rows;

	dup2(fileno(out), STDOUT_FILENO);
	begin_intervals(&results);
	long_rows_init(&rows, &results, measurement->options->interval_ns);
	measurement_run(measurement, feed_and_flush, &rows);
	long_rows_finish(&rows);
	end_intervals(&results);
	warn_of_gaps(&results);
}

static void measure_totals(struct stat_run *run)
{
	do {
		measurement_run(&run->measurement, feed, run);
		if (is_averaged(&run->measurement))
			add_run(run);
	} while (measurement_start_next(&run->measurement));
}

/* A run whose file, which a collector watches, still tells of the run before; or NULL. */
static const struct measurement *unreported;

static bool print_failure(FILE *out, void *context)
{
	const struct measurement *measurement = unreported;

	dup2(fileno(out), STDOUT_FILENO);
	measurement->options->printer->failure(measurement->device ?
			gputally_device_target(measurement->device) : NULL,
			measurement->pass_count ? measurement->passes->set : NULL);
	return !fflush(stdout);
}

/* Also runs at exit, because most failures end the command on the spot. */
static void report_failure(void)
{
	if (unreported && !is_input(unreported->options->output))
		write_whole_file(unreported->options->output, print_failure, NULL);
	unreported = NULL;
}

static int run_stat(const struct options *options)
{
	bool replaces = options->printer->failure && options->output;
	static struct stat_run run;
	struct measurement *measurement = &run.measurement;
	struct output_file output = {};

	if (replaces) {
		check_whole_file(options->output);
		measurement->options = options;
		unreported = measurement;
		atexit(report_failure);
	}
	run.has_several_gpus = measurement_open_gpus(measurement, options, &stat_command);
	if (!measurement_start(measurement, replaces ? NULL : &output)) {
		report_failure();
		return measurement_close(measurement);
	}
	if (options->interval_ns)
		measure_in_rows(measurement, output.file);
	else
		measure_totals(&run);

	if (replaces) {
		unreported = NULL;
		measurement->failed |= !write_whole_file(options->output, print_results, &run);
	} else {
		if (is_averaged(measurement))
			print_means(output.file, &run);
		else if (!options->interval_ns)
			print_results(output.file, &run);
		fclose(output.file);
	}
	for (const struct measurement *gpu = measurement; gpu; gpu = gpu->next_gpu)
		warn_of_neighbours(&gpu->neighbours);
	measurement->failed |= !measurement->calcs[measurement->pass_count - 1];
	return measurement_close(measurement);
}

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[-d DEV] [-s SET] [-m A,B] [-p 1ms] [-t 2s] [-r N] [-o FILE] [-- COMMAND]",
	.purpose = "Measure the whole GPU, and print each metric's total and range",
	.examples = "stat -- glxgears\nstat -m GpuBusy,EuActive -t 2s --format csv\n"
		    "stat -r 5 -- ./frame\nstat --by process -t 5s\nstat -d all -t 1s\n"
		    "stat --by kernel -- ./hip-program\n"
		    "stat -I 1s -m 'MissRate=100*SamplerTexelMisses/SamplerTexels'",
	.options = OPTIONS(OPT_DEVICE, OPT_SET, OPT_METRICS, OPT_PERIOD, OPT_TIME, OPT_OUTPUT,
			   OPT_ALL, OPT_BY, OPT_CATALOG, OPT_FORMAT, OPT_RING_SIZE, OPT_OWNER,
			   OPT_POLLED, OPT_SOURCE, OPT_PER_INSTANCE, OPT_STAGES, OPT_CU_MASK,
			   OPT_FORCE, OPT_INPUT, OPT_ROTATE, OPT_REPEAT, OPT_INTERVAL),
	.prints = DOCUMENT_TOTALS,
	.max_operands = -1,
	.gpus = ANY_GPUS,
	.run = run_stat,
};
