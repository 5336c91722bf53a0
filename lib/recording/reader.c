// SPDX-License-Identifier: MIT
/* Reading a recording, front to back, one record in memory at a time. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/record.h"
#include "file.h"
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

int tally_recording_fail_size(uint64_t offset, uint32_t size, struct gputally_error *error)
{
	return tally_fail(error, EBADMSG,
			  "the recording is damaged at byte %" PRIu64 ": a record claims %u bytes",
			  offset, size);
}

/* A record was cut at @size. If it has whole reports, shrinks it to those. */
static int salvage(struct gputally_recording *recording, size_t size, struct gputally_error *error)
{
	struct gputally_record_samples *samples = recording->buffer;
	uint32_t whole = tally_reports_within(samples, size);

	if (samples->header.type != GPUTALLY_RECORD_SAMPLES || !whole)
		return tally_recording_fail_short(recording, error);
	if (whole >= samples->count)
		return tally_recording_fail_size(recording->offset - size, samples->header.size,
						 error);
	samples->count = whole;
	samples->header.size = size & ~7U;
	return 0;
}

static int read_record(struct gputally_recording *recording, struct gputally_error *error)
{
	struct gputally_record header, *record;
	size_t size;

	if (tally_recording_read(recording, &header, sizeof(header)) != sizeof(header))
		return tally_recording_fail_short(recording, error);
	if (!tally_record_size_ok(&header, MAX_RECORD_SIZE))
		return tally_recording_fail_size(recording->offset - sizeof(header), header.size,
						 error);

	if (tally_recording_reserve(recording, header.size))
		return tally_no_memory(error);

	record = recording->buffer;
	*record = header;
	size = sizeof(header) +
	       tally_recording_read(recording, record + 1, header.size - sizeof(header));
	return size == header.size ? 0 : salvage(recording, size, error);
}

static int read_text(struct gputally_recording *recording, uint16_t type, const char **text,
		     struct gputally_error *error)
{
	uint64_t start = recording->offset;
	int ret = read_record(recording, error);
	const struct gputally_record *record = recording->buffer;

	if (ret)
		return ret;
	*text = (const char *)(record + 1);
	if (record->type != type || !memchr(*text, 0, record->size - sizeof(*record)))
		return tally_fail(error, EBADMSG,
				  "the recording is damaged at byte %" PRIu64
				  ": text record %#x is missing",
				  start, type);
	return 0;
}

static int read_texts(struct gputally_recording *recording, struct gputally_error *error)
{
	const char *text = "";
	size_t bad_offset;
	int ret;

	ret = read_text(recording, RECORD_TARGET, &text, error) ?:
	      gputally_target_new(text, &recording->target, error) ?:
	      read_text(recording, RECORD_SET, &text, error) ?:
	      gputally_catalog_add(recording->catalog, "its set", text, strlen(text), error) ?:
	      read_text(recording, RECORD_METRICS, &text, error);
	if (ret || !*text)
		return ret;
	ret = tally_copy_text(text, strlen(text), &recording->metrics, &bad_offset);
	return ret ? tally_fail(error, -ret, "the recording's list of metrics cannot be read") : 0;
}

static int read_start(struct gputally_recording *recording, struct gputally_error *error)
{
	struct recording_header header = {};
	size_t got = tally_recording_read(recording, &header, sizeof(header));
	bool is_igt = tally_igt_recognize(recording, &header);

	if (!ferror(recording->file) && !is_igt && memcmp(header.magic, RECORDING_MAGIC, 8) != 0)
		return tally_fail(error, EBADMSG, "not a gputally recording%s",
				  got ? ", nor one of i915-perf or xe-perf" : ": it is empty");
	if (got != sizeof(header))
		return tally_recording_fail_short(recording, error);
	if (!is_igt && header.version != RECORDING_VERSION)
		return tally_fail(error, EPROTO,
				  "the recording has format version %u, and this gputally reads up to %d: update it",
				  header.version, RECORDING_VERSION);

	recording->catalog = gputally_catalog_new();
	if (!recording->catalog)
		return tally_no_memory(error);
	return is_igt ? tally_igt_read_start(recording, &header, error) :
			read_texts(recording, error);
}

int gputally_recording_open(FILE *file, struct gputally_recording **recording,
			    struct gputally_error *error)
{
	struct gputally_recording *new = calloc(1, sizeof(*new));
	int ret;

	*recording = NULL;
	if (!new)
		return tally_no_memory(error);
	new->file = file;
	ret = read_start(new, error);
	if (ret)
		gputally_recording_close(new);
	else
		*recording = new;
	return ret;
}

void gputally_recording_close(struct gputally_recording *recording)
{
	if (!recording)
		return;
	free(recording->metrics);
	gputally_catalog_free(recording->catalog);
	gputally_target_free(recording->target);
	tally_packer_fini(&recording->packer);
	free(recording->buffer);
	free(recording);
}

const struct gputally_target *gputally_recording_target(const struct gputally_recording *recording)
{
	return recording->target;
}

const struct gputally_set *gputally_recording_set(const struct gputally_recording *recording)
{
	return gputally_catalog_set(recording->catalog, 0);
}

const char *gputally_recording_metrics(const struct gputally_recording *recording)
{
	return recording->metrics;
}

int gputally_recording_next(struct gputally_recording *recording,
			    const struct gputally_record **record, struct gputally_error *error)
{
	int ret;

	if (recording->type_base)
		return tally_igt_next(recording, record, error);
	if (recording->ended && getc(recording->file) != EOF)
		return tally_fail(error, EBADMSG,
				  "data follows the recording's end at byte %" PRIu64,
				  recording->offset);
	if (recording->ended)
		return 0;
	ret = read_record(recording, error);
	if (ret)
		return ret;
	*record = recording->buffer;
	recording->ended = (*record)->type == GPUTALLY_RECORD_END;
	return 1;
}
