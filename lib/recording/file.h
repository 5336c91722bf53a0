/* SPDX-License-Identifier: MIT */
/* The recording format, as described in Documentation/reference/recording.rst. */
#ifndef TALLY_RECORDING_FILE_H
#define TALLY_RECORDING_FILE_H

#include "crc32c.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "recordings are little-endian");

#define RECORDING_MAGIC		"GPUTALLY"
#define RECORDING_VERSION	2
#define UNCHECKED_VERSION	1	/* bare records, without frames */
#define MAX_RECORD_SIZE		(GPUTALLY_CATALOG_MAX_SIZE + 4096)

struct recording_header {
	char magic[8];
	uint32_t version;
	uint32_t check;		/* of the two members above; 0 in version 1 */
};

/* The first three records hold zero-terminated text, and come in this order. */
enum {
	RECORD_TARGET = 0x8001,
	RECORD_SET,
	RECORD_METRICS,
};

/*
 * Each record is stored behind a frame and a table of checksums. The record is divided into
 * a head and pieces of equal size, and the table has a checksum for each of those. In a SAMPLES
 * record, a piece is a report, so each report that comes before a cut can still be checked.
 */
struct frame {
	uint32_t check;		/* of the rest of this struct */
	uint32_t record_size;
	uint32_t head_size;
	uint32_t piece_size;	/* 0 if the head is the whole record */
	uint64_t position;	/* of this frame in the writer's file; 0 if that was not known */
};

#define LEAST_PIECE_SIZE	16	/* which bounds the size of a table */

static inline uint32_t tally_header_check(const struct crc32c *crc,
					  const struct recording_header *header)
{
	return tally_crc32c(crc, header, offsetof(struct recording_header, check));
}

static inline uint32_t tally_frame_check(const struct crc32c *crc, const struct frame *frame)
{
	return tally_crc32c(crc, &frame->record_size, sizeof(*frame) - sizeof(frame->check));
}

static inline size_t tally_piece_count(const struct frame *frame)
{
	return frame->piece_size ? (frame->record_size - frame->head_size) / frame->piece_size : 0;
}

/* In bytes. If the number of checksums is odd, a 0 follows, so that the record is aligned. */
static inline size_t tally_table_size(const struct frame *frame)
{
	return (1 + tally_piece_count(frame) + 1) / 2 * 2 * sizeof(uint32_t);
}

/* writer.c */
int tally_recording_write_text(FILE *file, uint16_t type, const char *first, size_t first_size,
			       const char *second, size_t second_size,
			       struct gputally_error *error);

#endif
