// SPDX-License-Identifier: MIT
/* Measuring until a command ends, the time is up, a signal comes or the GPU goes away. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"
#include "output/output.h"

/* Bytes to read at a time, so that a slow disk cannot keep signals and the timer waiting. */
#define DRAIN_STEP	(256 << 10)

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
		return "most blocks need \"insmod gputally.ko amd_banked=1\"";
	return "there are not enough counters for all, so choose with -m";
}

void measurement_open(struct measurement *measurement, const struct options *options)
{
	struct gputally_stream_options stream_options = {
		.size = sizeof(stream_options),
		.period_ns = options->period_ns,
		.ring_size = options->ring_size,
		.mode = options->mode,
		.metrics = options->metrics,
		.stages = options->stages,
		.cu_mask = options->cu_mask,
		.flags = options->stream_flags,
	};
	struct gputally_catalog *catalog = with_builtin_sets(load_catalogs(options));
	struct gputally_device *device = open_device(options);
	struct gputally_error error;

	*measurement = (struct measurement){ .options = options, .catalog = catalog };
	measurement->set = choose_set(catalog, gputally_device_target(device), options);
	if (gputally_stream_open(device, measurement->set, &stream_options, &measurement->stream,
				 &error))
		errx(1, "%s", error.message);
	measurement->target = gputally_stream_target(measurement->stream);
	measurement->calc = make_calc(measurement->set, measurement->target, options->metrics,
				      options->calc_flags);
	tell_rounded_period(measurement->stream, options->period_ns);
	if (!options->metrics && is_amd(measurement->target))
		tell_left_out(measurement->set, measurement->target, measurement->calc,
			      why_left_out(device));
	gputally_device_close(device);
}

static void stopping_signals(sigset_t *signals)
{
	struct sigaction hangup;

	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	/* A signalfd gets even ignored signals, which would defeat nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(signals, SIGHUP);
}

static bool spawn(struct measurement *measurement, const sigset_t *mask)
{
	char **command = measurement->options->operands;
	const char *output = measurement->options->output;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (output && !strcmp(output, "-"))
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	errno = posix_spawnp(&measurement->child, command[0], &actions, &attributes, command,
			     environ);
	if (errno) {
		warn("cannot run %s", command[0]);
		measurement->child = 0;
	}
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return measurement->child;
}

static bool start_counters_and_command(struct measurement *measurement)
{
	struct gputally_error error;
	sigset_t watched, original;

	stopping_signals(&watched);
	sigaddset(&watched, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);	/* if it was ignored, the command's status would be lost */
	measurement->signals = signalfd(-1, &watched, SFD_CLOEXEC);
	if (measurement->signals < 0) {
		warn("signalfd");
		return false;
	}
	sigaddset(&watched, SIGPIPE);	/* a closed pipe is then an error like any other */
	sigprocmask(SIG_BLOCK, &watched, &original);

	if (gputally_stream_start(measurement->stream, &error)) {
		warnx("%s", error.message);
		return false;
	}
	/* If no sample ever comes, that is reported at the end. */
	gputally_stream_sync(measurement->stream, NULL);

	if (measurement->options->operands[0])
		return spawn(measurement, &original);
	if (!measurement->options->duration_ns && isatty(STDERR_FILENO))
		warnx("measuring until Ctrl-C");
	return true;
}

/*
 * Starts the counters and the command, and only then empties the output file.
 * False, after a message, if any of that fails.
 */
bool measurement_start(struct measurement *measurement, struct output_file *output)
{
	output_reserve(output, measurement->options->output ?: "-");
	if (start_counters_and_command(measurement) && output_truncate(output))
		return true;
	output_abandon(output);
	measurement->failed = true;
	return false;
}

/* Returns 1 if there may be more after @budget bytes, 0 if there is none, or -1 after a message. */
static int drain(struct measurement *measurement, int64_t budget, record_fn on_record,
		 void *context)
{
	const struct gputally_record *record;
	struct gputally_error error;
	int ret;

	for (; budget > 0; budget -= record->size) {
		ret = gputally_stream_next(measurement->stream, &record, &error);
		if (!ret)
			return 0;
		if (ret < 0 || on_record(record, context, &error)) {
			warnx("%s", error.message);
			measurement->failed = true;
			return -1;
		}
	}
	return 1;
}

/* Whether the signal ends the measurement. */
static bool handle_signal(struct measurement *measurement)
{
	struct signalfd_siginfo info;

	if (read(measurement->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo != SIGCHLD) {
		/* A terminal has already sent it to the command as well. */
		if (measurement->child && info.ssi_code != SI_KERNEL)
			kill(measurement->child, (int)info.ssi_signo);
		measurement->interrupted = true;
		return true;
	}
	if (!measurement->child ||
	    waitpid(measurement->child, &measurement->child_status, WNOHANG) <= 0)
		return false;
	measurement->child = 0;
	return true;
}

/* With @ns 0, it never fires. */
static int start_timer(uint64_t ns)
{
	struct itimerspec timer = { .it_value = { (time_t)(ns / NSEC_PER_SEC),
						  (long)(ns % NSEC_PER_SEC) } };
	int fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);

	if (fd < 0 || timerfd_settime(fd, 0, &timer, NULL))
		err(1, "timerfd");
	return fd;
}

/* Hands over every record, up to and including END. */
void measurement_run(struct measurement *measurement, record_fn on_record, void *context)
{
	enum { STREAM, SIGNALS, TIMER };
	struct pollfd fds[] = {
		[STREAM] = { gputally_stream_fd(measurement->stream), POLLIN },
		[SIGNALS] = { measurement->signals, POLLIN },
		[TIMER] = { start_timer(measurement->options->duration_ns), POLLIN },
	};
	bool done = false;
	uint32_t reason;
	int more;

	while (!done && (more = drain(measurement, DRAIN_STEP, on_record, context)) >= 0) {
		if (poll(fds, ARRAY_SIZE(fds), more ? 0 : -1) < 0 && errno != EINTR)
			err(1, "poll");
		done = (fds[SIGNALS].revents && handle_signal(measurement)) || fds[TIMER].revents ||
		       (fds[STREAM].revents & POLLHUP);
	}
	close(fds[TIMER].fd);

	/* The end of a DRM driver's stream does this itself. */
	if (done && measurement->options->source != &drm_source)
		gputally_stream_sync(measurement->stream, NULL);
	gputally_stream_end(measurement->stream, NULL);
	if (done)
		drain(measurement, INT64_MAX, on_record, context);

	reason = gputally_stream_counts(measurement->stream)->end_reason;
	if (reason != GPUTALLY_END_CLOSED) {
		warnx("the capture ended early, because %s", gputally_end_reason_text(reason));
		measurement->failed = true;
	} else if (done && gputally_stream_counts(measurement->stream)->produced < 2) {
		warnx("the GPU took fewer than two samples, so nothing was measured");
		measurement->failed = true;
	}
}

/* For a command that has outlived the measurement. */
static void await_child(struct measurement *measurement)
{
	bool out_of_time = measurement->options->duration_ns && !measurement->interrupted;
	sigset_t signals;

	if (out_of_time)
		kill(measurement->child, SIGTERM);
	else if (!measurement->interrupted)
		warnx("waiting for %s to finish", measurement->options->operands[0]);

	/* The results are out, so another Ctrl-C may end the wait. */
	fflush(stdout);
	stopping_signals(&signals);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	/* How it takes our own signal is not a result. */
	waitpid(measurement->child, out_of_time ? NULL : &measurement->child_status, 0);
}

/* Waits for the command, and returns the exit status. */
int measurement_close(struct measurement *measurement)
{
	gputally_calc_free(measurement->calc);
	gputally_stream_close(measurement->stream);
	gputally_catalog_free(measurement->catalog);
	if (measurement->child)
		await_child(measurement);

	if (WIFSIGNALED(measurement->child_status))
		return 128 + WTERMSIG(measurement->child_status);
	if (WEXITSTATUS(measurement->child_status))
		return WEXITSTATUS(measurement->child_status);
	return measurement->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
