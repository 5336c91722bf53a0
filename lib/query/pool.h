/* SPDX-License-Identifier: MIT */
/* A pool: what is the same for every kind of query, and what each kind must provide. */
#ifndef TALLY_POOL_H
#define TALLY_POOL_H

#include "commands.h"
#include "gpu/amd.h"
#include "query/intel/query.h"
#include "stream/stream.h"

#define SLOT_ALIGNMENT	64

/* The start of a query's memory. Each use has a new ticket, so that no old result is ready. */
struct slot {
	uint32_t begun, ended;	/* tickets */
	uint64_t times[2];
};

struct query {
	uint64_t address;	/* of its slot, for the GPU */
	uint32_t ticket;	/* 0 until it is first begun */
	bool accumulates;
};

/* Where a member of the kind's slot is, for the GPU. */
#define SLOT_AT(query, type, member)	((query)->address + offsetof(type, member))

enum edge { BEGIN, END };

struct query_kind {
	/* Refuses what it cannot do, and sets the sizes. */
	int (*init)(struct gputally_pool *pool, const struct gputally_target *target,
		    struct gputally_error *error);
	/* Optional. Whether a query can begin now. */
	int (*check_begin)(const struct gputally_pool *pool, const struct query *query,
			   struct gputally_error *error);
	/* A write of one dword, after all earlier writes. */
	void (*emit_store)(const struct gputally_pool *pool, struct commands *commands,
			   uint64_t address, uint32_t value);
	void (*emit_edge)(const struct gputally_pool *pool, struct commands *commands,
			  const struct query *query, enum edge edge);
	/* Fills in the pool's report, and its span but for the values. */
	int (*decode)(struct gputally_pool *pool, const struct query *query, const void *slot,
		      struct gputally_error *error);
};

struct gputally_pool {
	const struct query_kind *kind;
	struct gputally_stream *stream;		/* NULL for statistics, */
	struct gputally_catalog *catalog;	/* which have this instead */
	enum gputally_queue queue;
	uint32_t registers[GPUTALLY_POOL_MAX_REGISTERS];
	size_t register_count;

	struct query *queries;
	uint32_t count;
	uint32_t last_ticket;
	const struct query *open;	/* the last to be begun, until it is ended */
	char *memory;
	size_t slot_size;

	struct gputally_calc *calc;
	size_t metric_count;
	struct gputally_record_samples *record;	/* for the calc: a blank report, then @report */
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

static inline uint64_t tally_scale(uint64_t value, uint64_t times, uint64_t over)
{
	return value / over * times + value % over * times / over;
}

/* metrics.c */
int tally_pool_metrics_init(struct gputally_pool *pool, const struct gputally_set *set,
			    const struct gputally_target *target, const char *metrics,
			    struct gputally_error *error);
void tally_pool_metrics_fini(struct gputally_pool *pool);
int tally_pool_calculate(struct gputally_pool *pool, bool time_is_known,
			 struct gputally_error *error);

#endif
