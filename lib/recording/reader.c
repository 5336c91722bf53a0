// SPDX-License-Identifier: MIT
/* Reading a recording, front to back, one record in memory at a time. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "reader.h"

static int read_record(struct gputally_recording *recording, struct gputally_error *error)
{
	recording->record = NULL;
	return recording->version == UNCHECKED_VERSION ? tally_unchecked_read(recording, error) :
							 tally_checked_read(recording, error);
}

static int read_text(struct gputally_recording *recording, uint16_t type, const char **text,
		     struct gputally_error *error)
{
	uint64_t start = recording->offset - recording->next_size;
	int ret = read_record(recording, error);
	const struct gputally_record *record = recording->record;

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

/* The check differs in each version, so no damage to the version alone passes for another. */
static int check_version(struct gputally_recording *recording,
			 const struct recording_header *header, struct gputally_error *error)
{
	uint32_t check = header->version == UNCHECKED_VERSION ? 0 :
			 tally_header_check(&recording->crc, header);

	if (header->version > RECORDING_VERSION && (header->check == check || !header->check))
		return tally_fail(error, EPROTO,
				  "the recording has format version %u, and this gputally reads up to %d: update it",
				  header->version, RECORDING_VERSION);
	if (header->check != check || !header->version)
		return tally_recording_fail_damaged(recording->offset - sizeof(*header),
						    "the header does not match its checksum",
						    error);
	recording->version = header->version;
	return 0;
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

	recording->catalog = gputally_catalog_new();
	if (!recording->catalog)
		return tally_no_memory(error);
	if (is_igt)
		return tally_igt_read_start(recording, &header, error);
	tally_crc32c_init(&recording->crc);
	return check_version(recording, &header, error) ?: read_texts(recording, error);
}

int gputally_recording_open(FILE *file, struct gputally_recording **recording,
			    struct gputally_error *error)
{
	struct gputally_recording *new = calloc(1, sizeof(*new));
	off_t start = ftello(file);
	int ret;

	*recording = NULL;
	if (!new)
		return tally_no_memory(error);
	new->file = file;
	new->offset = start > 0 ? start : 0;
	new->usual_zeros = SIZE_MAX;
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

static int check_end(struct gputally_recording *recording, struct gputally_error *error)
{
	if (getc(recording->file) == EOF)
		return 0;
	return tally_fail(error, EBADMSG, "data follows the recording's end at byte %" PRIu64,
			  recording->offset);
}

int gputally_recording_next(struct gputally_recording *recording,
			    const struct gputally_record **record, struct gputally_error *error)
{
	if (recording->type_base)
		return tally_igt_next(recording, record, error);

	recording->record = NULL;
	if (!recording->failure)
		recording->failure = recording->ended ? check_end(recording, &recording->cause) :
							read_record(recording, &recording->cause);
	*record = recording->record;
	if (*record) {
		recording->ended = (*record)->type == GPUTALLY_RECORD_END;
		return 1;
	}
	if (recording->failure)
		return tally_fail(error, -recording->failure, "%s", recording->cause.message);
	return 0;
}
