/* SPDX-License-Identifier: MIT */
/*
 * What an Intel query counted, in the form of a report. A calc works on the differences
 * between reports, so it is given a report of zeros first, and then this one.
 */
#ifndef TALLY_QUERY_REPORT_H
#define TALLY_QUERY_REPORT_H

#include <stdint.h>

/*
 * The id of this format, with the counters of a GPU that writes @format. No GPU writes it, so it
 * lies outside enum gputally_format.
 */
#define QUERY_FORMAT(format)	(0x100 + (format))

/* A calc takes this value for a counter that has fallen, and makes its metrics n/a. */
#define NOT_KNOWN	UINT64_MAX

/* @id and @ticks are where struct gputally_amd_report has its reason and its time. */
struct query_report {
	uint64_t id;
	uint64_t ticks;
	uint64_t clocks;
	uint64_t a[64];		/* the A or PEC counters, or the pipeline statistics */
	uint64_t noa[16];	/* the 8 B counters, then the 8 C counters */
	uint64_t perfcnt[2];
};

#endif
