// SPDX-License-Identifier: MIT
/* Reading the records of version 2, of which no byte is used before its checksum has matched. */
#include <inttypes.h>

#include "base/record.h"
#include "file.h"
#include "reader.h"

#define CHECKS_AT_ONCE	256

static bool sizes_fit(const struct frame *frame)
{
	const struct gputally_record header = { .size = frame->record_size };
	uint32_t rest = frame->record_size - frame->head_size;

	if (!tally_record_size_ok(&header, MAX_RECORD_SIZE) || frame->head_size < sizeof(header) ||
	    frame->head_size > frame->record_size)
		return false;
	if (!frame->piece_size)
		return !rest;
	return frame->piece_size >= LEAST_PIECE_SIZE && !(rest % frame->piece_size);
}

/* A frame has a checksum of its own, so that a damaged size cannot pass for a truncated file. */
static int read_frame(struct gputally_recording *recording, struct frame *frame,
		      struct gputally_error *error)
{
	uint64_t start = recording->offset, expected = recording->next_position;

	if (tally_recording_read(recording, frame, sizeof(*frame)) != sizeof(*frame))
		return tally_recording_fail_short(recording, error);
	if (frame->check != tally_frame_check(&recording->crc, frame))
		return tally_recording_fail_damaged(start, "a frame does not match its checksum",
						    error);
	if (!sizes_fit(frame))
		return tally_recording_fail_size(start, frame->record_size, error);
	if (frame->position && expected && frame->position != expected)
		return tally_recording_fail_damaged(start, "records are missing or repeated",
						    error);

	recording->next_position = !frame->position ? 0 :
		frame->position + sizeof(*frame) + tally_table_size(frame) + frame->record_size;
	return 0;
}

/* Whether the head of @record and its first @pieces match the checksums of @table. */
static bool matches(const struct crc32c *crc, const struct frame *frame, const uint32_t *table,
		    const uint8_t *record, size_t pieces)
{
	size_t all = tally_piece_count(frame), count;
	uint32_t checks[CHECKS_AT_ONCE];

	if (table[0] != tally_crc32c(crc, record, frame->head_size) ||
	    (!(all % 2) && table[1 + all]))
		return false;
	for (size_t done = 0; done < pieces; done += count) {
		count = pieces - done < CHECKS_AT_ONCE ? pieces - done : CHECKS_AT_ONCE;
		tally_crc32c_each(crc, record + frame->head_size + done * frame->piece_size,
				  frame->piece_size, count, checks);
		if (memcmp(checks, table + 1 + done, count * sizeof(*checks)) != 0)
			return false;
	}
	return true;
}

/* The file ends inside the current record, of which the first @size bytes have been checked. */
static int salvage(struct gputally_recording *recording, size_t size, struct gputally_error *error)
{
	const struct gputally_record_samples *samples = (const void *)recording->record;
	uint32_t whole = 0;

	if (samples->header.type == GPUTALLY_RECORD_SAMPLES)
		whole = tally_reports_within(samples, size);
	tally_recording_keep_reports(recording, whole && whole < samples->count ? whole : 0);
	return tally_recording_fail_short(recording, error);
}

int tally_checked_read(struct gputally_recording *recording, struct gputally_error *error)
{
	uint64_t start = recording->offset;
	size_t table_size, got, pieces;
	struct gputally_record *record;
	struct frame frame;
	int ret = read_frame(recording, &frame, error);

	if (ret)
		return ret;
	table_size = tally_table_size(&frame);
	if (tally_recording_reserve(recording, table_size + frame.record_size))
		return tally_no_memory(error);
	got = tally_recording_read(recording, recording->buffer, table_size + frame.record_size);
	if (got < table_size + frame.head_size)
		return tally_recording_fail_short(recording, error);

	record = (void *)((uint8_t *)recording->buffer + table_size);
	pieces = frame.piece_size ? (got - table_size - frame.head_size) / frame.piece_size : 0;
	if (!matches(&recording->crc, &frame, recording->buffer, (const void *)record, pieces))
		return tally_fail(error, EBADMSG,
				  "the recording is damaged at byte %" PRIu64
				  ": the record from there to byte %" PRIu64
				  " does not match its checksums",
				  start, recording->offset);
	if (record->size != frame.record_size)
		return tally_recording_fail_size(start, record->size, error);

	recording->record = record;
	if (pieces == tally_piece_count(&frame))
		return 0;
	return salvage(recording, frame.head_size + pieces * frame.piece_size, error);
}
