/* SPDX-License-Identifier: MIT */
/*
 * A measurement runs its command once for each pass, and does all that again for each repeat.
 * record writes a whole recording for each run, one after another, into one file.
 */
#ifndef SEQUENCE_H
#define SEQUENCE_H

#include "cli/cli.h"

#define MAX_REPEATS	10000

struct sequence {
	size_t run;	/* counts from 0; its pass is @run % @passes */
	size_t runs, passes;
};

/* Writes the first note of a run's recording, unless the file has that run alone. */
int sequence_write(const struct sequence *sequence, FILE *file, struct gputally_error *error);
/* Reads the first @record of a recording, which may be NULL. Without that note, it is alone. */
struct sequence sequence_read(const struct gputally_record *record);

#endif
