// SPDX-License-Identifier: MIT
/*
 * Reading the records of version 1, which has no checksums. The header of the next record is read
 * ahead, because only that shows whether the zeros at the end of a record are real: see zeros.c.
 */
#include "base/record.h"
#include "file.h"
#include "reader.h"

/* In every format, a report's id and timestamp lie within so many bytes of its start. */
#define REPORT_START	16

static bool is_blank(const uint8_t *report)
{
	return !tally_load64(report) && !tally_load64(report + sizeof(uint64_t));
}

/*
 * Keeps the sound reports of the current SAMPLES record, which starts at the file's byte @start.
 * The file had @size bytes of the record, which hold @whole reports, and then @sequel.
 */
static int check_reports(struct gputally_recording *recording, uint64_t start, size_t size,
			 uint32_t whole, enum sequel sequel, struct gputally_error *error)
{
	const struct gputally_record_samples *samples = (const void *)recording->record;
	const uint8_t *bytes = (const void *)samples, *last;
	size_t report_size = samples->report_size, end = samples->reports_offset;
	size_t usual_zeros = recording->usual_zeros;
	uint32_t sound = 0;
	int ret;

	for (; sound < whole && !is_blank(bytes + end); sound++)
		end += report_size;
	if (!sound) {
		recording->record = NULL;
		return tally_fail_zeros(start + end, error);
	}
	if (sound < whole)
		sequel = SEQUEL_ZEROS;
	else if (tally_trailing_zeros(bytes + end, size - end) < size - end)
		sequel = SEQUEL_DATA;

	last = bytes + end - report_size;
	if (sound > 1)
		usual_zeros = tally_trailing_zeros(last - report_size, report_size);
	recording->usual_zeros = tally_trailing_zeros(last, report_size);
	ret = tally_check_tail(recording, recording->usual_zeros, usual_zeros, start + end, sequel,
			       error);
	if (ret || sound < whole || size < samples->header.size)
		tally_recording_keep_reports(recording, sound - !!ret);
	return ret ?: sound < whole ? tally_fail_zeros(start + end, error) : 0;
}

/* The same for a record without reports, which is used whole or not at all. */
static int check_other(struct gputally_recording *recording, uint64_t start, size_t size,
		       enum sequel sequel, struct gputally_error *error)
{
	const struct gputally_record_end *end = (const void *)recording->record;
	size_t zeros = tally_trailing_zeros(recording->record, size);
	int ret;

	if (size < recording->record->size)
		ret = tally_recording_fail_short(recording, error);
	else if (recording->record->type != GPUTALLY_RECORD_END)
		ret = tally_check_tail(recording, zeros, SIZE_MAX, start + size, sequel, error);
	else
		ret = size >= sizeof(*end) && !end->reason ?
		      tally_fail_zeros(start + size - zeros, error) : 0;
	if (ret)
		recording->record = NULL;
	return ret;
}

static void read_ahead(struct gputally_recording *recording)
{
	recording->next_size = tally_recording_read(recording, &recording->next,
						    sizeof(recording->next));
}

int tally_unchecked_read(struct gputally_recording *recording, struct gputally_error *error)
{
	struct gputally_record_samples *samples;
	struct gputally_record header;
	enum sequel sequel;
	uint32_t whole = 0;
	uint64_t start;
	size_t size;

	if (!recording->next_size)
		read_ahead(recording);
	header = recording->next;
	start = recording->offset - sizeof(header);
	if (recording->next_size != sizeof(header))
		return tally_recording_fail_short(recording, error);
	if (!tally_record_size_ok(&header, MAX_RECORD_SIZE))
		return tally_recording_fail_size(start, header.size, error);
	if (tally_recording_reserve(recording, header.size))
		return tally_no_memory(error);

	samples = recording->buffer;
	*(struct gputally_record *)recording->buffer = header;
	size = sizeof(header) +
	       tally_recording_read(recording, (char *)samples + sizeof(header),
				    header.size - sizeof(header));
	recording->next_size = 0;
	if (size == header.size && header.type != GPUTALLY_RECORD_END)
		read_ahead(recording);
	sequel = tally_sequel_of(&recording->next, recording->next_size);

	if (header.type == GPUTALLY_RECORD_SAMPLES)
		whole = tally_reports_within(samples, size);
	/* The size must not promise more reports than the count does. */
	if (whole && (size < header.size ? whole >= samples->count : whole > samples->count))
		return tally_recording_fail_size(start, header.size, error);
	recording->record = recording->buffer;
	/* The calc refuses a record that has fewer reports than its count says. */
	if (!whole || samples->report_size < REPORT_START ||
	    (size == header.size && whole != samples->count))
		return check_other(recording, start, size, sequel, error);
	return check_reports(recording, start, size, whole, sequel, error);
}
