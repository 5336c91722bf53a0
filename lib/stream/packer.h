/* SPDX-License-Identifier: MIT */
/* Makes the module's records out of the bare reports that a driver or an IGT file gives. */
#ifndef TALLY_PACKER_H
#define TALLY_PACKER_H

#include "gpu/format.h"

/* The caller sees to it that there is room. */
struct packer {
	const struct report_format *format;
	char *data;
	size_t capacity, used, taken;
	struct gputally_record_samples *open;	/* the last record, while it can grow */

	uint64_t time;		/* of the last report, or a time near the next */
	bool time_is_exact;	/* the former */
	uint64_t timestamp;	/* as that report had it */
	bool restart_owed;
	uint64_t delivered, lost;
};

int tally_packer_init(struct packer *packer, const struct report_format *format, size_t capacity);
void tally_packer_fini(struct packer *packer);
void tally_packer_set_time(struct packer *packer, uint64_t near);
uint64_t tally_packer_time_of(const struct packer *packer, const uint8_t *report);
void tally_packer_report(struct packer *packer, const uint8_t *report);
void tally_packer_more_reports(struct packer *packer, const uint8_t *reports, size_t stride,
			       size_t count);
void tally_packer_lost(struct packer *packer, uint64_t count, uint16_t cause);
void tally_packer_mark(struct packer *packer, const struct gputally_mark *mark,
		       struct gputally_clock clock);
void tally_packer_counts(const struct packer *packer, struct gputally_producer *counts);
void tally_packer_end(struct packer *packer, enum gputally_end_reason reason);
void tally_packer_record(struct packer *packer, const struct gputally_record *record);
const struct gputally_record *tally_packer_next(struct packer *packer);

static inline size_t tally_packer_room(const struct packer *packer)
{
	return packer->capacity - packer->used;
}

#define RECORD_HEADER(kind, record)	{ GPUTALLY_RECORD_##kind, 0, sizeof(record) }

#endif
