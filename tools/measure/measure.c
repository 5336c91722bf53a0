// SPDX-License-Identifier: MIT
/* Measuring until a command ends, the time is up, a signal comes or the GPU goes away. */
#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "measure.h"

/* Bytes to read at a time, so that a slow disk cannot keep signals and the timer waiting. */
#define DRAIN_STEP	(256 << 10)
/* How often the rings of further GPUs are read. By default, a ring holds a second. */
#define OTHER_GPUS_MS	50

struct run {
	struct measurement *measurement;
	record_fn on_record;
	void *context;
};

/* The source can still change at the start of a run, but not between its turns. */
static bool start_counters(struct measurement *measurement, bool begins_run)
{
	struct gputally_error error;
	int ret = gputally_stream_start(measurement->stream, &error);

	if (ret == -EIO && begins_run && measurement_fall_back(measurement, &error))
		ret = gputally_stream_start(measurement->stream, &error);
	if (!ret)
		return true;
	warnx("%s", error.message);
	measurement->failed = true;
	return false;
}

/* A GPU without a driver has no processes. */
static void start_tracker(struct measurement *measurement)
{
	const struct options *options = measurement->options;
	const char *driver = gputally_target_get(measurement->target, "driver") ?: "";
	bool wants_owners = options->by_process || measurement->keeps_records;

	processes_free(&measurement->processes);
	processes_init(&measurement->processes, measurement->target, options->by_process);
	if (*driver && (wants_owners || options->operands[0]))
		measurement->tracker = tracker_start(measurement->target, wants_owners);
}

static void prepare_for_rocm(struct measurement *measurement)
{
	char *gpus = NULL, *earlier;

	for (struct measurement *gpu = measurement; gpu; gpu = gpu->next_gpu) {
		if (!is_amd(gpu->target))
			continue;
		earlier = gpus;
		gpus = sentence("%s%s%s", earlier ?: "", earlier ? " " : "",
				gputally_target_get(gpu->target, "pci_address"));
		free(earlier);
	}
	if (measurement->kernels)
		kernels_begin_pass(measurement->kernels, &measurement->passes[measurement->pass],
				   measurement->target, measurement->options->calc_flags);
	if (gpus)
		measurement->rocm = rocm_server_open(gpus, measurement->kernels);
	free(gpus);
}

static void part_from_rocm(struct measurement *measurement)
{
	measurement->facts.rocm_trouble = rocm_server_close(measurement->rocm);
	measurement->rocm = NULL;
	if (measurement->facts.rocm_trouble)
		warn_of_rocm(measurement->facts.rocm_trouble);
}

static bool start_counters_and_command(struct measurement *measurement)
{
	if (!measurement_start_companions(measurement))
		return false;
	for (struct measurement *gpu = measurement; gpu; gpu = gpu->next_gpu) {
		start_tracker(gpu);
		if (!start_counters(gpu, true))
			return false;
	}
	/* If no sample ever comes, that is reported at the end. */
	for (struct measurement *gpu = measurement; gpu; gpu = gpu->next_gpu)
		gputally_stream_sync(gpu->stream, NULL);

	if (measurement->options->operands[0]) {
		marker_socket_open(&measurement->markers, measurement->target);
		prepare_for_rocm(measurement);
		return child_spawn(&measurement->child);
	}
	if (!measurement->options->duration_ns && isatty(STDERR_FILENO))
		warnx("measuring until Ctrl-C");
	return true;
}

/*
 * Starts the counters and the command, and only then empties the output file, if
 * there is one to open now. False, after a message, if any of that fails.
 */
bool measurement_start(struct measurement *measurement, struct output_file *output)
{
	if (output)
		output_reserve(output, measurement->options->output ?: "-");
	if ((measurement->sequence.run || child_watch_signals(&measurement->child)) &&
	    start_counters_and_command(measurement) && (!output || output_truncate(output)))
		return true;
	if (output)
		output_abandon(output);
	measurement->failed = true;
	return false;
}

/* Whether the reader of the pipe that the records go to has yet to take the last of them. */
static bool is_held_up(struct measurement *measurement)
{
	return measurement->backlog && backlog_push(measurement->backlog);
}

static bool hand_over(const struct run *run, const struct gputally_record *record)
{
	struct measurement *measurement = run->measurement;
	struct gputally_error error;

	/* No note may follow the end of a recording. */
	if (record->type == GPUTALLY_RECORD_END && !measurement->turn_ns) {
		tracker_free(measurement->tracker);
		measurement->tracker = NULL;
	}
	if (!run->on_record(processes_take(&measurement->processes, record), run->context, &error))
		return true;
	warnx("%s", error.message);
	measurement->failed = true;
	return false;
}

static bool hand_over_notes(const struct run *run)
{
	struct tracker *tracker = run->measurement->tracker;
	const struct gputally_record *note;

	while (tracker && (note = tracker_next_note(tracker)))
		if (!hand_over(run, note))
			return false;
	return true;
}

static bool poll_tracker(const struct run *run, bool is_last)
{
	if (run->measurement->tracker)
		tracker_poll(run->measurement->tracker, is_last);
	return hand_over_notes(run);
}

/* Returns 1 if there may be more after @budget bytes, 0 if there is none, or -1 after a message. */
static int drain(const struct run *run, int64_t budget)
{
	const struct gputally_record *record;
	struct gputally_error error;
	int ret;

	for (bool takes_all = budget == INT64_MAX; budget > 0; budget -= record->size) {
		if (!takes_all && is_held_up(run->measurement))
			return 0;
		ret = gputally_stream_next(run->measurement->stream, &record, &error);
		if (!ret)
			return 0;
		if (ret < 0) {
			warnx("%s", error.message);
			run->measurement->failed = true;
			return -1;
		}
		if (run->measurement->tracker)
			tracker_follow_owners(run->measurement->tracker);
		if (!hand_over_notes(run) || !hand_over(run, record))
			return -1;
	}
	return 1;
}

/* False if the stream had ended of itself, or its records could not be handed over. */
static bool end_stream(const struct run *run, bool with_records)
{
	struct measurement *measurement = run->measurement;
	const struct gputally_producer *counts;

	gputally_stream_end(measurement->stream, NULL);
	if (measurement->backlog)
		measurement->backlog->may_wait = true;
	with_records = with_records && !drain(run, INT64_MAX);
	counts = gputally_stream_counts(measurement->stream);
	measurement->samples += counts->produced;
	if (counts->end_reason == GPUTALLY_END_CLOSED)
		return with_records;
	warnx("the capture ended early, because %s", gputally_end_reason_text(counts->end_reason));
	measurement->failed = true;
	return false;
}

enum outcome { GOING, DONE, BROKEN, CLOSED };

/* Stopping first leaves no doubt about which pass a record is of. */
static enum outcome next_turn(const struct run *run)
{
	struct measurement *measurement = run->measurement;
	size_t next = (measurement->pass + 1) % measurement->pass_count;
	int ret;

	gputally_stream_stop(measurement->stream, NULL);
	if (drain(run, INT64_MAX))
		return BROKEN;
	if (gputally_stream_counts(measurement->stream)->end_reason)
		return DONE;
	ret = measurement_configure(measurement, next);
	if (ret > 0 && !(end_stream(run, true) && measurement_reopen(measurement, next)))
		return CLOSED;
	return ret >= 0 && start_counters(measurement, false) ? GOING : DONE;
}

/* With @ns 0, it never fires. */
static void set_timer(int fd, uint64_t ns)
{
	struct itimerspec timer = { .it_value = { (time_t)(ns / NSEC_PER_SEC),
						  (long)(ns % NSEC_PER_SEC) } };

	if (timerfd_settime(fd, 0, &timer, NULL))
		err(1, "timerfd");
}

static struct run run_of_other_gpu(struct measurement *gpu)
{
	return (struct run){ gpu, feed_calc, *gpu->calcs };
}

/* A GPU that fails is left alone from then on, and the rest carry on. */
static void read_other_gpus(const struct measurement *first)
{
	for (struct measurement *gpu = first->next_gpu; gpu; gpu = gpu->next_gpu) {
		struct run run = run_of_other_gpu(gpu);

		if (!gpu->failed && !drain(&run, INT64_MAX))
			poll_tracker(&run, false);
	}
}

static int poll_timeout_ms(const struct measurement *measurement, bool has_more)
{
	if (has_more)
		return 0;
	if (measurement->next_gpu)
		return OTHER_GPUS_MS;
	return measurement->tracker ? tracker_due_in_ms(measurement->tracker) : -1;
}

static enum outcome follow(const struct run *run)
{
	struct measurement *measurement = run->measurement;
	enum { STREAM, PIPE, SIGNALS, TIME, TURN, MARKERS, ROCM, COMPANIONS };
	struct pollfd fds[COMPANIONS + MAX_COMPANIONS] = {
		[STREAM] = { -1, POLLIN },
		[PIPE] = { -1, POLLOUT },
		[SIGNALS] = { measurement->child.signals, POLLIN },
		[TIME] = { timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), POLLIN },
		[TURN] = { timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), POLLIN },
		[MARKERS] = { measurement->markers.fd, POLLIN },
		[ROCM] = { rocm_server_fd(measurement->rocm), POLLIN },
	};
	enum outcome outcome = GOING;

	set_timer(fds[TIME].fd, measurement->options->duration_ns);
	set_timer(fds[TURN].fd, measurement->turn_ns);
	while (outcome == GOING) {
		int more = drain(run, DRAIN_STEP);
		bool held_up;

		if (more >= 0 && !poll_tracker(run, false))
			more = -1;
		read_other_gpus(measurement);
		held_up = measurement->backlog && measurement->backlog->size;
		if (!companions_drain(&measurement->companions, fds + COMPANIONS)) {
			measurement->failed = true;
			outcome = more < 0 ? BROKEN : DONE;
			break;
		}
		fds[STREAM].fd = gputally_stream_fd(measurement->stream);
		fds[STREAM].events = held_up ? 0 : POLLIN;
		fds[PIPE].fd = held_up ? measurement->backlog->fd : -1;
		if (more >= 0 &&
		    poll(fds, ARRAY_SIZE(fds), poll_timeout_ms(measurement, more)) < 0 &&
		    errno != EINTR)
			err(1, "poll");
		if (more < 0) {
			outcome = BROKEN;
		} else if ((fds[SIGNALS].revents && child_handle_signal(&measurement->child)) ||
			   fds[TIME].revents || (fds[STREAM].revents & POLLHUP)) {
			outcome = DONE;
		} else if (fds[TURN].revents) {
			outcome = next_turn(run);
			set_timer(fds[TURN].fd, measurement->turn_ns);
		} else if (fds[MARKERS].revents) {
			marker_socket_serve(&measurement->markers, measurement->stream,
					    &measurement->companions);
		} else if (fds[ROCM].revents) {
			rocm_server_serve(measurement->rocm, measurement->stream);
		}
	}
	close(fds[TIME].fd);
	close(fds[TURN].fd);
	return outcome;
}

static void note_ending(struct measurement *measurement, enum outcome outcome)
{
	const struct child *child = &measurement->child;
	struct run_facts *facts = &measurement->facts;

	facts->exit_status = child_exit_status(child);
	if (child->interrupted)
		facts->ending = ENDING_SIGNAL;
	else if (measurement->options->operands[0] && !child->pid)
		facts->ending = ENDING_COMMAND;
	else if (outcome != DONE || measurement->failed ||
		 gputally_stream_counts(measurement->stream)->end_reason)
		facts->ending = ENDING_FAILURE;
	else
		facts->ending = ENDING_TIME;
}

/* Passes that take turns share one run. */
static void count_neighbours(struct measurement *measurement)
{
	uint64_t run_ns = 0;

	for (size_t i = 0; i < measurement->pass_count; i++) {
		const struct gputally_calc *calc = measurement->calcs[i];

		if (calc && (measurement->turn_ns || i == measurement->pass))
			run_ns += gputally_calc_totals(calc)->measured_ns +
				  gputally_calc_totals(calc)->unmeasured_ns;
	}
	if (measurement->options->operands[0])
		neighbours_add(&measurement->neighbours, &measurement->processes, run_ns);
}

static void finish(const struct run *run, enum outcome outcome)
{
	struct measurement *measurement = run->measurement;
	/* The end of a DRM driver's stream does this itself. */
	bool needs_sync = outcome == DONE && !is_from_driver(measurement->device);

	if (needs_sync)
		gputally_stream_sync(measurement->stream, NULL);
	measurement->failed |= !companions_end(&measurement->companions, needs_sync);
	if (outcome == DONE && !poll_tracker(run, true))
		outcome = BROKEN;
	if (outcome != CLOSED && end_stream(run, outcome == DONE) && measurement->samples < 2) {
		warnx("the GPU took fewer than two samples, so nothing was measured");
		measurement->failed = true;
	}
	tracker_free(measurement->tracker);
	measurement->tracker = NULL;
	count_neighbours(measurement);
}

/* Hands over every record, up to and including END. */
void measurement_run(struct measurement *measurement, record_fn on_record, void *context)
{
	const struct run run = { measurement, on_record, context };
	enum outcome outcome;

	measurement->samples = 0;
	/* A capture that ends by itself can deliver its END record while it is followed. */
	measurement->facts.ending = ENDING_FAILURE;
	outcome = follow(&run);
	marker_socket_close(&measurement->markers);
	part_from_rocm(measurement);
	note_ending(measurement, outcome);
	finish(&run, outcome);
	for (struct measurement *gpu = measurement->next_gpu; gpu; gpu = gpu->next_gpu) {
		struct run other = run_of_other_gpu(gpu);

		finish(&other, gpu->failed ? BROKEN : DONE);
	}
}

/* Another run's counts are of use only if the command did all its work again. */
bool measurement_start_next(struct measurement *measurement)
{
	struct sequence *sequence = &measurement->sequence;
	size_t pass = (sequence->run + 1) % sequence->passes;

	if (sequence->run + 1 == sequence->runs || measurement->failed ||
	    measurement->child.interrupted)
		return false;
	child_await(&measurement->child, false);
	if (measurement->child.interrupted || child_exit_status(&measurement->child))
		return false;
	gputally_calc_free(measurement->calcs[pass]);
	measurement->calcs[pass] = NULL;
	if (!measurement_reopen(measurement, pass))
		return false;
	sequence->run++;
	run_facts_free(&measurement->facts);
	run_facts_gather(&measurement->facts, measurement->options->operands);
	return measurement_start(measurement, NULL);
}

bool measurement_ran_to_end(const struct measurement *measurement)
{
	const struct sequence *sequence = &measurement->sequence;

	if (sequence->run + 1 < sequence->runs)
		warnx("it ended after run %zu of %zu", sequence->run + 1, sequence->runs);
	return sequence->run + 1 == sequence->runs;
}
