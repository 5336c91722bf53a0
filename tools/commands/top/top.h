/* SPDX-License-Identifier: MIT */
/* The live view: what is watched, and how it is drawn. */
#ifndef TOP_H
#define TOP_H

#include "select/select.h"

#define HISTORY	256

struct series {
	const struct gputally_result *total;	/* for its metric and type */
	union gputally_value value;
	enum gputally_status status;
	double history[HISTORY];	/* by refresh, going round; NAN for no value */
};

struct watch {
	struct gputally_device *device;
	struct gputally_stream *stream;	/* NULL while there is only a problem to show */
	struct gputally_calc *calc;
	const struct gputally_set *set;
	struct gputally_error problem;
	uint32_t owner;		/* of the capture, if it is another process's */
	uint64_t period_ns;

	struct series *series;
	size_t count;
	uint64_t refreshes;	/* that have had a result */
};

/* watch.c */
void watch_open(struct watch *watch, const struct gputally_catalog *catalog,
		const struct options *options);
void watch_read(struct watch *watch);
void watch_refresh(struct watch *watch);
void watch_close(struct watch *watch);

/* draw.c; returns @first_line, brought within what there is to show. */
int draw_watches(const struct watch *watches, size_t count, int first_line);

#endif
