// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "sequence.h"

#define SEQUENCE_KEY	"run.sequence"

int sequence_write(const struct sequence *sequence, FILE *file, struct gputally_error *error)
{
	char text[NAME_SIZE];

	if (sequence->runs == 1)
		return 0;
	snprintf(text, sizeof(text), "%zu %zu %zu", sequence->run + 1, sequence->runs,
		 sequence->passes);
	return gputally_recording_note(file, SEQUENCE_KEY, text, error);
}

struct sequence sequence_read(const struct gputally_record *record)
{
	const struct sequence alone = { 0, 1, 1 };
	struct sequence sequence;
	const char *key, *value;
	char *rest;

	if (!record || !gputally_note_get(record, &key, &value) || strcmp(key, SEQUENCE_KEY) != 0)
		return alone;
	sequence.run = strtoul(value, &rest, 10) - 1;
	sequence.runs = strtoul(rest, &rest, 10);
	sequence.passes = strtoul(rest, &rest, 10);
	return sequence.run < sequence.runs && sequence.passes ? sequence : alone;
}
