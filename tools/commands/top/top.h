/* SPDX-License-Identifier: MIT */
/* The live view: what is watched, and how it is drawn. */
#ifndef TOP_H
#define TOP_H

#include "processes/fdinfo.h"
#include "select/select.h"

#define HISTORY	256

struct series {
	const struct gputally_result *total;	/* for its metric and type */
	union gputally_value value;
	enum gputally_status status;
	double history[HISTORY];	/* by refresh, going round; NAN for no value */
};

/* What each process did on one GPU, between the last two refreshes. */
struct process_list {
	struct client_scan scan, scan_before;
	uint64_t scanned_ns;

	struct listed_process {
		struct process_id id;
		uint64_t memory_bytes;
		struct engine_load {
			char name[DRM_NAME_SIZE];
			double percent;		/* of all the engines of the class */
		} engines[MAX_ENGINE_CLASSES];
		size_t engine_count;
		double load;	/* the sum of those percentages */
	} *processes;		/* the busiest first */
	size_t count;
};

struct watch {
	struct process_list processes;	/* which needs no stream */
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
void watch_open(struct watch *watch, struct gputally_catalog *catalog,
		const struct options *options);
void watch_read(struct watch *watch);
void watch_refresh(struct watch *watch);
void watch_close(struct watch *watch);

/* process_list.c */
void process_list_refresh(struct process_list *list, const char *address);
void process_list_free(struct process_list *list);

/* draw.c; returns @first_line, brought within what there is to show. */
int draw_watches(const struct watch *watches, size_t count, int first_line);

#endif
