// SPDX-License-Identifier: MIT
/*
 * Zeros in place of data, in files that have no checksums: our version 1, and IGT's.
 *
 * After a power cut, a file may have its full size, but zeros from some page on. The report in
 * which the zeros begin has a good timestamp, and so would pass for a sample. Yet many a sound
 * report ends with zeros too. What tells the two apart is the sequel: what follows in the file.
 */
#include "reader.h"

#define PAGE_BYTES	4096
#define HEADER_BYTES	8	/* of a record, in both kinds of file; never all zeros */

size_t tally_trailing_zeros(const void *bytes, size_t size)
{
	size_t zeros = 0;

	while (zeros < size && !((const uint8_t *)bytes)[size - 1 - zeros])
		zeros++;
	return zeros;
}

/* @bytes are the next @size bytes of the file. Fewer than a header means that the file ends. */
enum sequel tally_sequel_of(const void *bytes, size_t size)
{
	size = size < HEADER_BYTES ? size : HEADER_BYTES;
	if (tally_trailing_zeros(bytes, size) < size)
		return SEQUEL_DATA;
	return size == HEADER_BYTES ? SEQUEL_ZEROS : SEQUEL_NOTHING;
}

int tally_fail_zeros(uint64_t offset, struct gputally_error *error)
{
	return tally_recording_fail_damaged(offset, "it has zeros in place of data", error);
}

/*
 * Judges a report or record that ends with so many @zeros, at the file's byte @end. Returns 0 if
 * it can be used. @usual_zeros is how many zeros the report before it ended with, or SIZE_MAX.
 */
int tally_check_tail(struct gputally_recording *recording, size_t zeros, size_t usual_zeros,
		     uint64_t end, enum sequel sequel, struct gputally_error *error)
{
	if (!zeros || sequel == SEQUEL_DATA)
		return 0;
	/* Counters grow, so from one report to the next they hardly ever gain high bytes of 0. */
	if (sequel == SEQUEL_ZEROS || zeros > usual_zeros)
		return tally_fail_zeros(end - zeros, error);
	/* The file is truncated anyway. If a page begins among the zeros, nobody can tell. */
	if ((end - 1) % PAGE_BYTES < zeros)
		return tally_recording_fail_short(recording, error);
	return 0;
}
