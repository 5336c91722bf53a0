/* SPDX-License-Identifier: MIT */
/* What the readers of our own files and of IGT's share. */
#ifndef TALLY_RECORDING_READER_H
#define TALLY_RECORDING_READER_H

#include "crc32c.h"
#include "stream/packer.h"

struct gputally_recording {
	FILE *file;
	uint64_t offset;	/* in the file, of the next byte to read */
	void *buffer;
	size_t capacity;
	bool ended;
	int failure;		/* to report once every sound record has been handed out */
	struct gputally_error cause;
	struct gputally_target *target;
	struct gputally_catalog *catalog;
	char *metrics;

	/* For our own files */
	uint32_t version;
	struct gputally_record *record;	/* the current one, in @buffer */
	struct crc32c crc;
	uint64_t next_position;		/* that the next frame must have, or 0 if not known */

	/* For files without checksums: see zeros.c */
	size_t usual_zeros;		/* at the end of a recent report; SIZE_MAX before one */
	struct gputally_record next;	/* in version 1, the header that has been read ahead */
	size_t next_size;		/* how many bytes of @next the file had */

	/* For IGT's files */
	uint32_t type_base;	/* IGT_I915_BASE or IGT_XE_BASE; 0 for our own files */
	size_t taken, filled;	/* bytes of @buffer, which holds many records */
	const void *body;	/* of the current record, in @buffer */
	bool half_rate_clock;
	uint64_t timestamp;	/* the register, at the latest correlation, extended to 64 bits */
	bool after_correlation;	/* the last record was a correlation */
	bool after_loss;	/* there has been a loss since the last sample */
	struct packer packer;
};

/* input.c */
size_t tally_recording_read(struct gputally_recording *recording, void *to, size_t size);
int tally_recording_reserve(struct gputally_recording *recording, size_t size);
int tally_recording_fail_short(struct gputally_recording *recording, struct gputally_error *error);
int tally_recording_fail_damaged(uint64_t offset, const char *what, struct gputally_error *error);
int tally_recording_fail_size(uint64_t offset, uint32_t size, struct gputally_error *error);
void tally_recording_keep_reports(struct gputally_recording *recording, uint32_t count);

/*
 * checked.c and unchecked.c. Each reads one record of its version, and sets @recording->record
 * to it. After a failure, that is the sound part of the record if there is one, and else NULL.
 */
int tally_checked_read(struct gputally_recording *recording, struct gputally_error *error);
int tally_unchecked_read(struct gputally_recording *recording, struct gputally_error *error);

/* zeros.c */
enum sequel { SEQUEL_DATA, SEQUEL_ZEROS, SEQUEL_NOTHING };

size_t tally_trailing_zeros(const void *bytes, size_t size);
enum sequel tally_sequel_of(const void *bytes, size_t size);
int tally_check_tail(struct gputally_recording *recording, size_t zeros, size_t usual_zeros,
		     uint64_t end, enum sequel sequel, struct gputally_error *error);
int tally_fail_zeros(uint64_t offset, struct gputally_error *error);

/* igt_reader.c; @start is the file's first 16 bytes. */
bool tally_igt_recognize(struct gputally_recording *recording, const void *start);
int tally_igt_read_start(struct gputally_recording *recording, const void *start,
			 struct gputally_error *error);
int tally_igt_next(struct gputally_recording *recording, const struct gputally_record **record,
		   struct gputally_error *error);

#endif
