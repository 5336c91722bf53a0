// SPDX-License-Identifier: MIT
/* Writing a recording. Nothing is patched afterwards, so any prefix of one can be read. */
#include <string.h>

#include "catalog/catalog.h"
#include "file.h"
#include "gpu/target.h"

static void write_text(FILE *file, uint16_t type, const char *prefix, const char *text, size_t size)
{
	static const char zeros[8];
	size_t total = strlen(prefix) + size, padding = 8 - total % 8;
	struct gputally_record header = { .type = type, .size = sizeof(header) + total + padding };

	fwrite(&header, sizeof(header), 1, file);
	fputs(prefix, file);
	fwrite(text, 1, size, file);
	fwrite(zeros, 1, padding, file);
}

int gputally_recording_begin(FILE *file, const struct gputally_target *target,
			     const struct gputally_set *set, const char *metrics,
			     struct gputally_error *error)
{
	static const struct recording_header header = { RECORDING_MAGIC, RECORDING_VERSION };

	if (!set)
		return tally_fail_null(error, "set");
	metrics = metrics ?: "";
	fwrite(&header, sizeof(header), 1, file);
	write_text(file, RECORD_TARGET, "", target->text, strlen(target->text));
	write_text(file, RECORD_SET, CATALOG_HEADER "\n", set->source, set->source_size);
	write_text(file, RECORD_METRICS, "", metrics, strlen(metrics));
	if (fflush(file) || ferror(file))
		return tally_fail_errno(error, "writing the recording");
	return 0;
}

int gputally_recording_append(FILE *file, const struct gputally_record *record,
			      struct gputally_error *error)
{
	if (fwrite(record, record->size, 1, file) != 1 || fflush(file))
		return tally_fail_errno(error, "writing the recording");
	return 0;
}
