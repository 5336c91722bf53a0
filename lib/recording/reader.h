/* SPDX-License-Identifier: MIT */
/* What the readers of our own files and of IGT's share. */
#ifndef TALLY_RECORDING_READER_H
#define TALLY_RECORDING_READER_H

#include "stream/packer.h"

struct gputally_recording {
	FILE *file;
	uint64_t offset;	/* bytes read */
	void *buffer;		/* the current record of the file */
	size_t capacity;
	bool ended;
	struct gputally_target *target;
	struct gputally_catalog *catalog;
	char *metrics;

	/* For IGT's files */
	uint32_t type_base;	/* not 0 */
	size_t taken, filled;	/* of the buffer, which holds many records */
	const void *body;	/* the current one's, in there */
	bool half_rate_clock;
	uint64_t timestamp;	/* the register, at the latest correlation, extended to 64 bits */
	bool after_correlation;	/* the last record was one */
	bool after_loss;	/* since the last sample */
	int failure;		/* to report once the packer is empty */
	struct gputally_error cause;
	struct packer packer;
};

/* reader.c */
size_t tally_recording_read(struct gputally_recording *recording, void *to, size_t size);
int tally_recording_reserve(struct gputally_recording *recording, size_t size);
int tally_recording_fail_short(struct gputally_recording *recording, struct gputally_error *error);
int tally_recording_fail_size(uint64_t offset, uint32_t size, struct gputally_error *error);

/* igt_reader.c; @start is the file's first 16 bytes. */
bool tally_igt_recognize(struct gputally_recording *recording, const void *start);
int tally_igt_read_start(struct gputally_recording *recording, const void *start,
			 struct gputally_error *error);
int tally_igt_next(struct gputally_recording *recording, const struct gputally_record **record,
		   struct gputally_error *error);

#endif
