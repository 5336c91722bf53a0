/* SPDX-License-Identifier: MIT */
/* A pool: what is the same for every kind of query, and what each kind must provide. */
#ifndef TALLY_POOL_H
#define TALLY_POOL_H

#include "gpu/commands.h"
#include "gpu/amd.h"
#include "query/intel/query.h"
#include "stream/stream.h"

#define SLOT_ALIGNMENT	64

/*
 * A slot is the GPU memory of one query, and every kind's slot begins with this header. Each
 * use of a query gets a new number, its ticket. The GPU writes the ticket at the begin and at
 * the end, so the result of an earlier use is never taken for the present one.
 */
struct slot {
	uint32_t begun, ended;	/* the tickets that the GPU wrote at the two edges */
	uint64_t times[2];
};

struct query {
	uint64_t address;	/* the GPU address of its slot */
	uint32_t ticket;	/* 0 until it is first begun */
	bool accumulates;
};

/* The GPU address of a member of a query's slot, whose layout is @type. */
#define SLOT_AT(query, type, member)	((query)->address + offsetof(type, member))

enum edge { BEGIN, END };

struct query_kind {
	/* Refuses options that this kind lacks, and sets the pool's slot_size and report_size. */
	int (*init)(struct gputally_pool *pool, const struct gputally_target *target,
		    struct gputally_error *error);
	/* Optional. Fails if the query cannot begin now. */
	int (*check_begin)(const struct gputally_pool *pool, const struct query *query,
			   struct gputally_error *error);
	/* Emits a write of one dword to memory, which lands after all earlier writes. */
	void (*emit_store)(const struct gputally_pool *pool, struct commands *commands,
			   uint64_t address, uint32_t value);
	/* Emits the commands that read the counters at the begin or the end of a query. */
	void (*emit_edge)(const struct gputally_pool *pool, struct commands *commands,
			  const struct query *query, enum edge edge);
	/* From a finished slot, fills in the pool's report, and all of its span but the values. */
	int (*decode)(struct gputally_pool *pool, const struct query *query, const void *slot,
		      struct gputally_error *error);
};

struct gputally_pool {
	const struct query_kind *kind;
	struct gputally_stream *stream;		/* NULL for pipeline statistics */
	struct gputally_catalog *catalog;	/* only for those: holds their set */
	enum gputally_queue queue;
	uint32_t registers[GPUTALLY_POOL_MAX_REGISTERS];
	size_t register_count;

	struct query *queries;
	uint32_t count;
	uint32_t last_ticket;
	const struct query *open;	/* the query begun last; NULL once one has ended */
	char *memory;
	size_t slot_size;

	struct gputally_calc *calc;
	size_t metric_count;
	struct gputally_record_samples *record;	/* a report of zeros, then @report */
	size_t report_size;
	void *report;

	struct gputally_span span;
	union gputally_value *values;
	uint8_t *status;

	union {
		struct amd_gpu amd;
		struct intel_queries intel;
	};
};

extern const struct query_kind tally_amd_queries, tally_oa_queries, tally_statistics_queries;

/* metrics.c */
int tally_pool_metrics_init(struct gputally_pool *pool, const struct gputally_set *set,
			    const struct gputally_target *target, const char *metrics,
			    struct gputally_error *error);
void tally_pool_metrics_fini(struct gputally_pool *pool);
int tally_pool_calculate(struct gputally_pool *pool, bool time_is_known,
			 struct gputally_error *error);

#endif
