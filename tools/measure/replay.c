// SPDX-License-Identifier: MIT
/* Reading a recording to its end, with a progress line, and with Ctrl-C as an early end. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "output/output.h"
#include "replay.h"

#define PROGRESS_EVERY_MS	250

static atomic_bool interrupted;

struct progress {
	off_t size;	/* 0 if there is nothing to show, or nobody to show it to */
	int64_t due_ms;
	bool is_shown;
};

static void note_interrupt(int signal)
{
	interrupted = true;
}

int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(struct progress *progress, const struct replay *replay)
{
	if (!progress->size || now_ms() < progress->due_ms)
		return;
	fprintf(stderr, "\rreading: %d%%", (int)(100 * ftello(replay->file) / progress->size));
	progress->due_ms = now_ms() + PROGRESS_EVERY_MS;
	progress->is_shown = true;
}

static void take_note(struct replay *replay, const struct gputally_record *record)
{
	const char *key, *value;

	if (!gputally_note_get(record, &key, &value))
		return;
	run_facts_read(&replay->facts, key, value);
	if (replay->facts.rocm_trouble)
		warn_of_rocm(replay->facts.rocm_trouble);
}

int replay_next(struct replay *replay, const struct gputally_record **record,
		struct gputally_error *error)
{
	int ret = 1;

	if (replay->has_ended && replay_has_next_run(replay))
		return 0;
	*record = replay->ahead;
	replay->ahead = NULL;
	if (!*record)
		ret = gputally_recording_next(replay->recording, record, error);
	if (ret > 0) {
		replay->has_ended = (*record)->type == GPUTALLY_RECORD_END;
		take_note(replay, *record);
	}
	return ret;
}

struct consumer {
	struct processes *processes;
	record_fn on_record;
	void *context;
};

static int pass_on(const struct gputally_record *record, void *context,
		   struct gputally_error *error)
{
	const struct consumer *consumer = context;

	return consumer->on_record(processes_take(consumer->processes, record), consumer->context,
				   error);
}

/* Returns 0 or a negative errno; -ENODATA if the file is cut short, and -EINTR after Ctrl-C. */
int replay_all(struct replay *replay, record_fn on_record, void *context,
	       struct gputally_error *error)
{
	/* A second Ctrl-C ends the tool, as in a read from a pipe that has gone quiet. */
	struct sigaction action = { .sa_handler = note_interrupt,
				    .sa_flags = SA_RESTART | SA_RESETHAND }, before;
	struct consumer consumer = { &replay->processes, on_record, context };
	struct progress progress = { .due_ms = now_ms() + PROGRESS_EVERY_MS };
	const struct gputally_record *record;
	struct stat status;
	int ret = 0;

	if (isatty(STDERR_FILENO) && !(replay->prints_rows && isatty(STDOUT_FILENO)) &&
	    !fstat(fileno(replay->file), &status) && S_ISREG(status.st_mode))
		progress.size = status.st_size;
	if (!sigaction(SIGINT, NULL, &before) && before.sa_handler != SIG_IGN)
		sigaction(SIGINT, &action, NULL);

	while (!ret && !interrupted && !ferror(stdout) &&
	       (ret = replay_next(replay, &record, error)) > 0) {
		ret = range_pass(&replay->range, record, pass_on, &consumer, error);
		show_progress(&progress, replay);
	}
	sigaction(SIGINT, &before, NULL);
	if (progress.is_shown)
		fputs("\r\033[K", stderr);
	if (ret || !interrupted)
		return ret;
	snprintf(error->message, sizeof(error->message), "interrupted");
	return -EINTR;
}

int feed_calc(const struct gputally_record *record, void *calc, struct gputally_error *error)
{
	return gputally_calc_feed(calc, record, NULL, NULL, error);
}
