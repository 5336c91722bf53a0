/* SPDX-License-Identifier: MIT */
/* Reading recordings. */
#ifndef REPLAY_H
#define REPLAY_H

#include "cli/options.h"
#include "run_facts.h"

/* replay.c */
struct replay {
	const char *path;
	struct gputally_recording *recording;
	FILE *file;
	bool prints_rows;	/* to standard output while reading, where progress would intrude */
	struct run_facts facts;	/* from the notes that replay_all() has passed */
};

/* Returns 0 to go on, or a negative errno and a message to stop. */
typedef int (*record_fn)(const struct gputally_record *record, void *context,
			 struct gputally_error *error);

int64_t now_ms(void);
int replay_all(struct replay *replay, record_fn on_record, void *context,
	       struct gputally_error *error);
int feed_calc(const struct gputally_record *record, void *calc, struct gputally_error *error);

/* recordings.c */
void replay_open(struct replay *replay, const char *path);
void replay_close(struct replay *replay);
struct gputally_calc *calc_of_recording(struct gputally_catalog *catalog,
					const struct replay *replay,
					const struct options *options,
					const struct gputally_set **set);
const struct gputally_set *set_of_recording(struct gputally_catalog *catalog,
					    const struct gputally_recording *recording,
					    const struct options *options);

#endif
