/* SPDX-License-Identifier: MIT */
/* Reading recordings. */
#ifndef REPLAY_H
#define REPLAY_H

#include "cli/options.h"
#include "processes/processes.h"
#include "range.h"
#include "run_facts.h"
#include "sequence.h"

/* replay.c */
struct replay {
	const char *path;
	struct gputally_recording *recording;
	FILE *file;
	bool prints_rows;	/* to standard output while reading, where progress would intrude */
	struct run_facts facts;	/* from the notes that replay_all() has passed */
	struct processes processes;	/* likewise */
	const struct options *options;	/* see replay_apply_options(); may be NULL */
	struct range range;
	struct sequence sequence;	/* which of the file's runs @recording is */
	const struct gputally_record *ahead;	/* read, but not yet handed out */
	bool has_ended;
};

int64_t now_ms(void);
/* As gputally_recording_next(), but another run may follow the END record. */
int replay_next(struct replay *replay, const struct gputally_record **record,
		struct gputally_error *error);
int replay_all(struct replay *replay, record_fn on_record, void *context,
	       struct gputally_error *error);
int feed_calc(const struct gputally_record *record, void *calc, struct gputally_error *error);

/* recordings.c */
void replay_open(struct replay *replay, const char *path);
/* Before reading: has replay_all() heed --from, --until and --by process, in each run. */
void replay_apply_options(struct replay *replay, const struct options *options);
bool replay_has_next_run(const struct replay *replay);
/* Call it once the present run has been read. Returns 0, or a negative errno as replay_all(). */
int replay_next_run(struct replay *replay, struct gputally_error *error);
/*
 * For a command that shows one run: goes to that of --run, or warns if there is a choice.
 * Then it applies the options.
 */
void replay_choose_run(struct replay *replay, const struct options *options);
void replay_close(struct replay *replay);
struct gputally_calc *calc_of_recording(struct gputally_catalog *catalog,
					const struct replay *replay,
					const struct options *options,
					const struct gputally_set **set);
/* The metrics of -m, or those that @recording wants shown; NULL for all. */
const char *metrics_to_report(const struct gputally_recording *recording,
			      const struct options *options);
const struct gputally_set *set_of_recording(struct gputally_catalog *catalog,
					    const struct gputally_recording *recording,
					    const struct options *options);

#endif
