// SPDX-License-Identifier: MIT
/* Reading a recording's bytes, and saying where they are wrong. */
#include <inttypes.h>
#include <stdlib.h>

#include "reader.h"

size_t tally_recording_read(struct gputally_recording *recording, void *to, size_t size)
{
	size_t got = fread(to, 1, size, recording->file);

	recording->offset += got;
	return got;
}

int tally_recording_reserve(struct gputally_recording *recording, size_t size)
{
	if (size > recording->capacity) {
		free(recording->buffer);
		recording->buffer = malloc(size);
		recording->capacity = recording->buffer ? size : 0;
	}
	return recording->buffer ? 0 : -ENOMEM;
}

int tally_recording_fail_short(struct gputally_recording *recording, struct gputally_error *error)
{
	if (ferror(recording->file))
		return tally_fail(error, EIO, "reading at byte %" PRIu64 ": %m", recording->offset);
	return tally_fail(error, ENODATA, "the recording is truncated at byte %" PRIu64,
			  recording->offset);
}

int tally_recording_fail_damaged(uint64_t offset, const char *what, struct gputally_error *error)
{
	return tally_fail(error, EBADMSG, "the recording is damaged at byte %" PRIu64 ": %s",
			  offset, what);
}

int tally_recording_fail_size(uint64_t offset, uint32_t size, struct gputally_error *error)
{
	return tally_fail(error, EBADMSG,
			  "the recording is damaged at byte %" PRIu64 ": a record claims %u bytes",
			  offset, size);
}

/* Shrinks the current record to its first @count reports. With a @count of 0, drops any record. */
void tally_recording_keep_reports(struct gputally_recording *recording, uint32_t count)
{
	struct gputally_record_samples *samples = (void *)recording->record;

	if (!count) {
		recording->record = NULL;
		return;
	}
	samples->count = count;
	samples->header.size = (samples->reports_offset + count * samples->report_size) & ~7U;
}
