// SPDX-License-Identifier: MIT
/* Writing a recording. Nothing is patched afterwards, so any prefix of one can be read. */
#include <stdlib.h>
#include <string.h>

#include "base/record.h"
#include "catalog/catalog.h"
#include "file.h"
#include "gpu/target.h"

#define CHECKS_AT_ONCE	256

/* A SAMPLES record whose reports fill it to its end has a piece for each. Any other is all head. */
static struct frame frame_of(const struct gputally_record *record)
{
	const struct gputally_record_samples *samples = (const void *)record;
	struct frame frame = { .record_size = record->size, .head_size = record->size };

	if (record->type == GPUTALLY_RECORD_SAMPLES &&
	    tally_reports_within(samples, record->size) &&
	    samples->report_size >= LEAST_PIECE_SIZE &&
	    !((record->size - samples->reports_offset) % samples->report_size)) {
		frame.head_size = samples->reports_offset;
		frame.piece_size = samples->report_size;
	}
	return frame;
}

static void write_table(FILE *file, const struct crc32c *crc, const struct frame *frame,
			const uint8_t *record)
{
	uint32_t checks[CHECKS_AT_ONCE], head_check = tally_crc32c(crc, record, frame->head_size);
	size_t pieces = tally_piece_count(frame), count;
	static const uint32_t padding;

	fwrite(&head_check, sizeof(head_check), 1, file);
	for (size_t done = 0; done < pieces; done += count) {
		count = pieces - done < CHECKS_AT_ONCE ? pieces - done : CHECKS_AT_ONCE;
		tally_crc32c_each(crc, record + frame->head_size + done * frame->piece_size,
				  frame->piece_size, count, checks);
		fwrite(checks, sizeof(*checks), count, file);
	}
	if (!(pieces % 2))
		fwrite(&padding, sizeof(padding), 1, file);
}

static int flush(FILE *file, struct gputally_error *error)
{
	return fflush(file) || ferror(file) ? tally_fail_errno(error, "writing the recording") : 0;
}

/*
 * The caller holds no state but @file, so a frame cannot count the frames before it. The file's
 * position does that instead: with it, a reader notices whole records that have gone missing.
 */
int gputally_recording_append(FILE *file, const struct gputally_record *record,
			      struct gputally_error *error)
{
	off_t position = ftello(file);
	struct frame frame;
	struct crc32c crc;

	if (!tally_record_size_ok(record, MAX_RECORD_SIZE))
		return tally_fail(error, EINVAL, "a recording cannot hold a record of %u bytes",
				  record->size);
	tally_crc32c_init(&crc);
	frame = frame_of(record);
	frame.position = position > 0 ? position : 0;
	frame.check = tally_frame_check(&crc, &frame);

	fwrite(&frame, sizeof(frame), 1, file);
	write_table(file, &crc, &frame, (const void *)record);
	fwrite(record, record->size, 1, file);
	return flush(file, error);
}

/* Writes a record of @type that holds the bytes of @first, then those of @second, then a 0. */
int tally_recording_write_text(FILE *file, uint16_t type, const char *first, size_t first_size,
			       const char *second, size_t second_size, struct gputally_error *error)
{
	size_t size = sizeof(struct gputally_record) + (first_size + second_size) / 8 * 8 + 8;
	struct gputally_record *record = calloc(1, size);
	int ret;

	if (!record)
		return tally_no_memory(error);
	*record = (struct gputally_record){ .type = type, .size = size };
	memcpy(mempcpy(record + 1, first, first_size), second, second_size);
	ret = gputally_recording_append(file, record, error);
	free(record);
	return ret;
}

static int write_text(FILE *file, uint16_t type, const char *prefix, const char *text, size_t size,
		      struct gputally_error *error)
{
	return tally_recording_write_text(file, type, prefix, strlen(prefix), text, size, error);
}

int gputally_recording_begin(FILE *file, const struct gputally_target *target,
			     const struct gputally_set *set, const char *metrics,
			     struct gputally_error *error)
{
	struct recording_header header = { RECORDING_MAGIC, RECORDING_VERSION };
	struct crc32c crc;

	if (!set)
		return tally_fail_null(error, "set");
	metrics = metrics ?: "";
	tally_crc32c_init(&crc);
	header.check = tally_header_check(&crc, &header);
	fwrite(&header, sizeof(header), 1, file);

	/* A file that is open for appending has its true position only after the first flush. */
	return flush(file, error) ?:
	       write_text(file, RECORD_TARGET, "", target->text, strlen(target->text), error) ?:
	       write_text(file, RECORD_SET, CATALOG_HEADER "\n", set->source, set->source_size,
			  error) ?:
	       write_text(file, RECORD_METRICS, "", metrics, strlen(metrics), error);
}
