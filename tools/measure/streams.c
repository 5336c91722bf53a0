// SPDX-License-Identifier: MIT
/* The stream and the calc of each pass. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "measure.h"
#include "output/output.h"

#define DEFAULT_TURN_NS		(NSEC_PER_SEC / 10)
#define DEFAULT_TURN_PERIODS	10

static struct gputally_stream_options stream_options(const struct measurement *measurement,
						     size_t pass)
{
	const struct options *options = measurement->options;

	return (struct gputally_stream_options){
		.size = sizeof(struct gputally_stream_options),
		.period_ns = options->period_ns,
		.ring_size = options->ring_size,
		.mode = options->mode,
		.metrics = measurement->passes[pass].metrics,
		.stages = options->stages,
		.cu_mask = options->cu_mask,
		.flags = options->stream_flags,
	};
}

static void enter_pass(struct measurement *measurement, size_t pass)
{
	const struct gputally_set *set = measurement->passes[pass].set;
	uint64_t flags = measurement->turn_ns ? GPUTALLY_CALC_IN_TURNS : 0;

	measurement->pass = pass;
	measurement->target = gputally_stream_target(measurement->stream);
	flags |= calc_flags_for(measurement->options, measurement->target);
	if (!measurement->calcs[pass])
		measurement->calcs[pass] = make_calc(gputally_set_get(set, "name"), set,
						     measurement->target,
						     measurement->passes[pass].metrics, flags);
}

static struct stream_request request_for(const struct measurement *measurement, size_t pass)
{
	const struct gputally_target *target = gputally_device_target(measurement->device);
	const struct gputally_pass *wanted = &measurement->passes[pass];

	return (struct stream_request){
		wanted->set, stream_options(measurement, pass),
		.wants_all_blocks = !wanted->metrics || measurement->pass_count > 1,
		.wants_media_unit = measurement->companions.count || unit_of_pass(wanted, target),
	};
}

static void take_stream(struct measurement *measurement, size_t pass,
			struct gputally_stream *stream)
{
	gputally_stream_close(measurement->stream);
	measurement->stream = stream;
	enter_pass(measurement, pass);
}

/* The last stream has ended. False after a message, and then that stream stays. */
bool measurement_reopen(struct measurement *measurement, size_t pass)
{
	struct stream_request request = request_for(measurement, pass);
	struct gputally_stream *stream;
	struct gputally_error error;

	if (open_stream_on_either(measurement->options, &measurement->device, &request, &stream,
				  &error)) {
		warnx("%s", error.message);
		measurement->failed = true;
		return false;
	}
	take_stream(measurement, pass, stream);
	return true;
}

/*
 * For a stream of the module that did not start, with the message @error. No source says that the
 * CPU can start AMD's counters, but packets can. Returns whether the driver has given a stream.
 */
bool measurement_fall_back(struct measurement *measurement, struct gputally_error *error)
{
	struct stream_request request = request_for(measurement, measurement->pass);
	struct gputally_stream *stream;

	if (!is_amd(measurement->target))
		return false;
	gputally_stream_end(measurement->stream, NULL);
	if (!fall_back_to_driver(measurement->options, &measurement->device, &request, &stream,
				 error))
		return false;
	gputally_calc_free(measurement->calcs[measurement->pass]);
	measurement->calcs[measurement->pass] = NULL;
	take_stream(measurement, measurement->pass, stream);
	tell_source(measurement->options, measurement->device);
	return true;
}

/* Does nothing in a run that is not the first pass's. False after a message. */
bool measurement_start_companions(struct measurement *measurement)
{
	return measurement->pass ||
	       companions_start(&measurement->companions, measurement->device,
				stream_options(measurement, 0), measurement->options->calc_flags);
}

/* The stream is stopped. Returns 0, 1 if this takes a new stream, or -1 after a message. */
int measurement_configure(struct measurement *measurement, size_t pass)
{
	struct gputally_stream_options options = stream_options(measurement, pass);
	struct gputally_error error;
	int ret = gputally_stream_configure(measurement->stream, measurement->passes[pass].set,
					    &options, &error);

	if (ret == -EBADF || ret == -EOPNOTSUPP)
		return 1;
	if (ret) {
		warnx("%s", error.message);
		measurement->failed = true;
		return -1;
	}
	enter_pass(measurement, pass);
	return 0;
}

static void tell_rounded_period(const struct gputally_stream *stream, uint64_t asked_ns)
{
	uint64_t period_ns = gputally_stream_period_ns(stream);
	char text[CELL_SIZE];

	if (asked_ns && period_ns && period_ns != asked_ns)
		warnx("sampling every %s, as the hardware offers only certain periods",
		      format_duration(text, period_ns));
}

static const char *why_left_out(const struct gputally_device *device)
{
	struct gputally_info info = { .size = sizeof(info) };

	if (!gputally_device_info(device, &info, NULL) && info.out_mode == GPUTALLY_MODE_GLOBAL)
		return "most blocks need --source drm, or the module's parameter amd_banked=1";
	return "there are not enough counters for all, so choose with -m, or give stat --all";
}

/* With no command to repeat, the passes take turns. */
static uint64_t choose_turn(const struct options *options)
{
	uint64_t least = DEFAULT_TURN_PERIODS * options->period_ns;

	if (options->turn_ns || options->operands[0])
		return options->turn_ns;
	return least > DEFAULT_TURN_NS ? least : DEFAULT_TURN_NS;
}

/* Divides the passes and the repeats into runs of the command. */
static void plan_runs(struct measurement *measurement, bool may_rotate)
{
	const struct options *options = measurement->options;
	size_t passes = measurement->pass_count;
	uint64_t groups = options->calc_flags & CALC_GROUPS;

	measurement->turn_ns = passes > 1 ? choose_turn(options) : 0;
	if (measurement->turn_ns ? !may_rotate || groups :
				   passes > 1 && (groups & GPUTALLY_CALC_BY_CONTEXT))
		refuse_passes(measurement->passes, passes,
			      gputally_device_target(measurement->device));
	if (passes > 1 && options->interval_ns)
		refuse_passes(measurement->passes, passes,
			      gputally_device_target(measurement->device));
	if (measurement->turn_ns)
		passes = 1;
	measurement->sequence = (struct sequence){ 0, passes * (options->repeats ?: 1), passes };
	if (passes > 1)
		warnx("these metrics take %zu passes, so %s runs that often%s", passes,
		      options->operands[0], options->repeats > 1 ? " for each repeat" : "");
}

/* Each unit has contexts and intervals of its own, which do not fit in one table. */
static bool shows_totals_of_units(const struct options *options)
{
	return !(options->calc_flags & GPUTALLY_CALC_BY_CONTEXT) && !options->by_process &&
	       !options->interval_ns;
}

void measurement_open(struct measurement *measurement, const struct options *options,
		      bool may_rotate)
{
	/* Without a slash, the workload's name is looked up in PATH, and is not that file. */
	if (options->operands[0] && strchr(options->operands[0], '/'))
		note_input(options->operands[0]);
	*measurement = (struct measurement){ .options = options, .child.options = options,
					     .markers.fd = -1 };
	run_facts_gather(&measurement->facts, options->operands);
	measurement->catalog = with_known_sets(load_catalogs(options));
	measurement->device = open_device(options);
	if (options->by_kernel)
		measurement->kernels = kernels_new(gputally_device_target(measurement->device));
	measurement->pass_count = choose_passes(measurement->catalog,
						gputally_device_target(measurement->device),
						options, &measurement->passes);
	if (may_rotate && shows_totals_of_units(options))
		measurement->pass_count =
			companions_split(&measurement->companions, measurement->passes,
					 measurement->pass_count,
					 gputally_device_target(measurement->device));
	plan_runs(measurement, may_rotate);

	measurement->calcs = must(calloc(measurement->pass_count, sizeof(struct gputally_calc *)));
	if (!measurement_reopen(measurement, 0))
		exit(EXIT_FAILURE);
	tell_source(options, measurement->device);
	tell_rounded_period(measurement->stream, options->period_ns);
	if (!measurement->passes->metrics && is_amd(measurement->target))
		tell_left_out(measurement->passes->set, measurement->target, *measurement->calcs,
			      why_left_out(measurement->device));
}

/* Waits for the command, and returns the exit status. */
int measurement_close(struct measurement *measurement)
{
	if (measurement->next_gpu)
		measurement->failed |= measurement_close(measurement->next_gpu);
	free(measurement->next_gpu);
	for (size_t i = 0; i < measurement->pass_count; i++)
		gputally_calc_free(measurement->calcs[i]);
	free(measurement->calcs);
	free(rocm_server_close(measurement->rocm));
	kernels_free(measurement->kernels);
	companions_free(&measurement->companions);
	free(measurement->passes);
	tracker_free(measurement->tracker);
	processes_free(&measurement->processes);
	run_facts_free(&measurement->facts);
	gputally_stream_close(measurement->stream);
	gputally_device_close(measurement->device);
	gputally_catalog_free(measurement->catalog);
	child_await(&measurement->child, true);
	return child_exit_status(&measurement->child) ?: measurement->failed;
}
