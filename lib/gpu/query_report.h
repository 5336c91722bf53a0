/* SPDX-License-Identifier: MIT */
/* What an Intel query counted, as a report that a calc subtracts a blank one from. */
#ifndef TALLY_QUERY_REPORT_H
#define TALLY_QUERY_REPORT_H

#include <stdint.h>

/* Beyond enum gputally_format: no GPU writes it. */
#define QUERY_FORMAT	0x100

/* A counter that seems to fall is n/a. */
#define NOT_KNOWN	UINT64_MAX

/* It begins as struct gputally_amd_report does. */
struct query_report {
	uint64_t id;
	uint64_t ticks;
	uint64_t clocks;
	uint64_t a[64];		/* or the PEC counters, or the pipeline statistics */
	uint64_t noa[16];	/* B, then C */
	uint64_t perfcnt[2];
};

#endif
