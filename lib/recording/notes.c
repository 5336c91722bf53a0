// SPDX-License-Identifier: MIT
/* Notes: records that hold a key and a value, each as zero-terminated text. */
#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"
#include "file.h"

static int check_note(const char *key, const char *value, struct gputally_error *error)
{
	size_t length = strspn(key, NAME_CHARACTERS ".-"), bad_offset;
	char *copy;
	int ret;

	if (!length || key[length] || length > GPUTALLY_NOTE_MAX_KEY)
		return tally_fail(error, EINVAL,
				  "a note's key is 1 to %d letters, digits and signs of \"_.-\"",
				  GPUTALLY_NOTE_MAX_KEY);
	if (strlen(value) > GPUTALLY_NOTE_MAX_VALUE)
		return tally_fail(error, EINVAL, "the note %s has more than %d bytes", key,
				  GPUTALLY_NOTE_MAX_VALUE);
	ret = tally_copy_text(value, strlen(value), &copy, &bad_offset);
	free(copy);
	if (ret == -EILSEQ)
		return tally_fail(error, EINVAL, "byte %zu of the note %s is not printable UTF-8",
				  bad_offset, key);
	return ret ? tally_no_memory(error) : 0;
}

int gputally_recording_note(FILE *file, const char *key, const char *value,
			    struct gputally_error *error)
{
	return check_note(key, value, error) ?:
	       tally_recording_write_text(file, GPUTALLY_RECORD_NOTE, key, strlen(key) + 1, value,
					  strlen(value), error);
}

bool gputally_note_get(const struct gputally_record *record, const char **key, const char **value)
{
	const char *text = (const char *)(record + 1), *end = (const char *)record + record->size;
	const char *key_end;

	if (record->type != GPUTALLY_RECORD_NOTE || end <= text)
		return false;
	key_end = memchr(text, 0, end - text);
	if (!key_end || !memchr(key_end + 1, 0, end - key_end - 1) ||
	    check_note(text, key_end + 1, NULL))
		return false;
	*key = text;
	*value = key_end + 1;
	return true;
}
