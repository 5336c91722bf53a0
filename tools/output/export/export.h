/* SPDX-License-Identifier: MIT */
/* Exporters translate a recording into another program's format. */
#ifndef EXPORT_H
#define EXPORT_H

#include <errno.h>

#include "measure/replay.h"
#include "select/select.h"

/* Returns a negative errno and a message. After -ENODATA, @out is whole up to the cut. */
int export_igt(struct replay *replay, bool is_xe, FILE *out, struct gputally_error *error);
int export_perfetto(struct replay *replay, struct gputally_calc *calc, FILE *out,
		    struct gputally_error *error);

/* A file_writer, for a struct profile whose metrics have been chosen. */
bool export_dispatch_trace(FILE *out, void *profile);

/* timeline.c */
struct timeline {
	double hz;	/* of GPU times */
	struct reading {
		long double gpu_ns, cpu_ns;
	} *readings;
	size_t count;
};

uint64_t clock_cpu_ns(const struct gputally_clock *clock);
void timeline_add(struct timeline *timeline, const struct gputally_clock *clock);
uint64_t timeline_cpu_ns(const struct timeline *timeline, long double gpu_ns);

/* After these results of an exporter, its output is well formed and has all that could be read. */
static inline bool has_intact_part(int ret)
{
	return ret == -ENODATA || ret == -EBADMSG;
}

#endif
