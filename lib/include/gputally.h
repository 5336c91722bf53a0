/* SPDX-License-Identifier: MIT */
/*
 * libgputally: GPU performance counters, from the ring to metrics.
 *
 *	device + set -> stream -> records -> calc -> batches of intervals, totals
 *	             recording -> records
 *
 * A call that returns int fails with a negative errno and, if its last argument
 * is not NULL, puts a message there that names the cause. Option structs start
 * with their size, may be NULL, and take 0 for a default. Structs that the
 * library returns are its own, and may grow. Functions that free accept NULL.
 *
 * The library has no globals and no threads, and prints nothing. Use a handle
 * from one thread at a time; const ones can be shared.
 */
#ifndef GPUTALLY_H
#define GPUTALLY_H

#include <linux/gputally.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gputally_error {
	char message[512];
};

/*
 * Targets describe a GPU, as lines of "key value". The keys are chip, family,
 * format (enum gputally_format), pci_id, pci_address, driver, source ("module",
 * "drm", "i915-perf" or "xe-perf"), and "$Name" for each constant of expressions.
 * A stream of an AMD GPU also has "events", such as "GRBM:0 SQ:4", and its units.
 */
struct gputally_target;

/* Makes a target from its text, to calculate without a GPU or a recording. */
int gputally_target_new(const char *text, struct gputally_target **target,
			struct gputally_error *error);
/* A chip such as "gfx90a" or "tglgt2", with no constants: enough to list and to plan. */
int gputally_target_of_chip(const char *chip, struct gputally_target **target,
			    struct gputally_error *error);
void gputally_target_free(struct gputally_target *target);
/* The value of @key, or NULL. */
const char *gputally_target_get(const struct gputally_target *target, const char *key);

/* Catalogs hold sets; a set is what the hardware can count at once, and its metrics. */
struct gputally_catalog;
struct gputally_set;
struct gputally_metric;

#define GPUTALLY_CATALOG_MAX_SIZE	(16 << 20)

/* An empty catalog, or NULL without memory. It must outlive whatever uses its sets. */
struct gputally_catalog *gputally_catalog_new(void);
void gputally_catalog_free(struct gputally_catalog *catalog);
/* Adds all the sets of @text, or none. @origin names the text in messages. */
int gputally_catalog_add(struct gputally_catalog *catalog, const char *origin, const char *text,
			 size_t size, struct gputally_error *error);
/* Adds a set named "Basic" for each supported family. */
int gputally_catalog_add_builtin(struct gputally_catalog *catalog, struct gputally_error *error);
/* The sets in the order of adding; NULL after the last. */
const struct gputally_set *gputally_catalog_set(const struct gputally_catalog *catalog,
						size_t index);
/* The first set of that name, in any letter case, that fits @target; or NULL. */
const struct gputally_set *gputally_catalog_find(const struct gputally_catalog *catalog,
						 const struct gputally_target *target,
						 const char *name);

/* "name", or an attribute of the catalog format; NULL if there is none. */
const char *gputally_set_get(const struct gputally_set *set, const char *key);
const char *gputally_metric_get(const struct gputally_metric *metric, const char *key);
/* Whether the set is meant for that chip. */
bool gputally_set_fits(const struct gputally_set *set, const struct gputally_target *target);
/* The metrics in catalog order; NULL after the last. */
const struct gputally_metric *gputally_set_metric(const struct gputally_set *set, size_t index);
/* The metric of that name, in any letter case, or NULL. */
const struct gputally_metric *gputally_set_find(const struct gputally_set *set, const char *name);
/* Whether the metric's "when" is known to be false: that GPU lacks what it counts. */
bool gputally_metric_absent(const struct gputally_metric *metric,
			    const struct gputally_target *target);
/*
 * The register writes for @target, in an array to free(). Returns their number,
 * or -ENODATA if the choice needs a constant that @target lacks.
 */
int gputally_set_writes(const struct gputally_set *set, const struct gputally_target *target,
			struct gputally_oa_write **writes, struct gputally_error *error);

/*
 * The events that an AMD GPU must count for @metrics, as in struct gputally_calc_options,
 * in an array to free(). Returns their number, or -ENOSPC if a block has too few counters.
 * Without @metrics, it takes each of the set's in turn that still fits.
 */
int gputally_set_events(const struct gputally_set *set, const struct gputally_target *target,
			const char *metrics, struct gputally_amd_event **events,
			struct gputally_error *error);
/* AMD's name for an enum gputally_amd_block, or NULL. */
const char *gputally_block_name(uint32_t block);

/* What the hardware can count at once. */
struct gputally_pass {
	const struct gputally_set *set;
	const char *metrics;
};

/*
 * Divides @metrics into the fewest passes, in an array to free(), and returns their number.
 * All the inputs of a metric are in its pass. It chooses from @catalog's sets, unless it is
 * given a @set; then @metrics may be NULL for all.
 */
int gputally_plan_passes(const struct gputally_catalog *catalog, const struct gputally_set *set,
			 const struct gputally_target *target, const char *metrics,
			 struct gputally_pass **passes, struct gputally_error *error);

enum gputally_type {
	GPUTALLY_TYPE_INT,
	GPUTALLY_TYPE_FLOAT,
};

enum gputally_kind {
	GPUTALLY_KIND_RAW,
	GPUTALLY_KIND_EVENT,
	GPUTALLY_KIND_DURATION,
	GPUTALLY_KIND_THROUGHPUT,
	GPUTALLY_KIND_RATIO,
	GPUTALLY_KIND_TIMESTAMP,
	GPUTALLY_KIND_FLAG,
};

/* Sets of one domain share counters, so only one of them can be active. */
#define GPUTALLY_DOMAIN_GPU	1
#define GPUTALLY_DOMAIN_MEDIA	2	/* only in IGT's files */

#define GPUTALLY_SAMPLING_TIME	(1U << 0)	/* streams and spans */
#define GPUTALLY_SAMPLING_QUERY	(1U << 1)

struct gputally_set_info {
	size_t size;
	const char *name, *description;
	uint32_t domain;	/* GPUTALLY_DOMAIN_* */
	uint32_t sampling;	/* GPUTALLY_SAMPLING_* */
	uint32_t report_size;	/* on AMD, 0 until the target has its units */
	uint32_t metric_count;
};

struct gputally_metric_info {
	size_t size;
	const char *name, *description, *group, *unit;
	uint32_t tier;		/* from 1, the most general */
	enum gputally_kind kind;
	enum gputally_type type;
};

/* Set @info->size first. No string is NULL. */
int gputally_set_describe(const struct gputally_set *set, const struct gputally_target *target,
			  struct gputally_set_info *info, struct gputally_error *error);
int gputally_metric_describe(const struct gputally_metric *metric,
			     struct gputally_metric_info *info, struct gputally_error *error);

/* Devices. Nothing here needs privilege, touches a register or wakes a GPU. */
struct gputally_device;

/* The lowest N above @index with a /dev/gputallyN, or -ENOENT. Start with -1. */
int gputally_device_next(int index);
int gputally_device_open(int index, struct gputally_device **device, struct gputally_error *error);
/*
 * The same without the module, for the Intel GPU of /dev/dri/renderD(128 + @index).
 * Its streams read the DRM driver's own OA stream, and differ in this: they have
 * one reader, so attach and release give -EOPNOTSUPP; they have no mode, and ignore
 * the ring's options; gputally_stream_next() makes system calls; and a mark, stop or
 * end first waits as gputally_stream_sync() does, as the drivers hold a report back.
 * Their fd is the driver's: poll it only while started, after reading every record.
 */
int gputally_device_next_drm(int index);
int gputally_device_open_drm(int index, struct gputally_device **device,
			     struct gputally_error *error);
void gputally_device_close(struct gputally_device *device);
/* It has constants only with access to the node, and after any stream has been opened. */
const struct gputally_target *gputally_device_target(const struct gputally_device *device);
/* GET_INFO, for who is capturing what. Set @info->size first. Needs access to the node. */
int gputally_device_info(const struct gputally_device *device, struct gputally_info *info,
			 struct gputally_error *error);

/* Streams begin stopped, and do not need their device to stay open. */
struct gputally_stream;

struct gputally_stream_options {
	size_t size;
	/* All as in struct gputally_stream_open. */
	uint64_t period_ns;
	uint64_t wake_latency_ns;
	uint32_t wake_bytes;
	uint32_t ring_size;
	uint32_t mode;
	uint32_t reserved;

	/* For AMD, where they decide what is counted: see gputally_set_events(). */
	const char *metrics;
	/* As in struct gputally_amd_event. */
	uint32_t stages;
	uint32_t cu_mask;
	uint64_t flags;	/* GPUTALLY_STREAM_* */

	/* With GPUTALLY_STREAM_QUERIES on Intel: the GEM context that will run them, and its fd. */
	int32_t drm_fd;
	uint32_t drm_context;
};

#define GPUTALLY_STREAM_FORCE	(1U << 0)	/* as GPUTALLY_OPEN_FORCE */
#define GPUTALLY_STREAM_QUERIES	(1U << 1)	/* for gputally_pool_new(); joins no capture */

/* Joins a capture of @set, or begins one, with a lease if the GPU needs it. */
int gputally_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			 const struct gputally_stream_options *options,
			 struct gputally_stream **stream, struct gputally_error *error);
/* Joins the current capture, whatever it counts and at whatever period. */
int gputally_stream_attach(const struct gputally_device *device,
			   const struct gputally_stream_options *options,
			   struct gputally_stream **stream, struct gputally_error *error);
/* Takes over a stream fd, even on failure. Needs no privilege. */
int gputally_stream_adopt(int fd, struct gputally_stream **stream, struct gputally_error *error);
/* Frees the handle and returns the fd, to pass on. Its adopter reads on from here. */
int gputally_stream_release(struct gputally_stream *stream);
/* Ends the stream and frees the handle. In a forked child, it only frees. */
void gputally_stream_close(struct gputally_stream *stream);

/* The GPU, with all its constants. */
const struct gputally_target *gputally_stream_target(const struct gputally_stream *stream);
/* The period really used; 0 once the stream has ended. */
uint64_t gputally_stream_period_ns(const struct gputally_stream *stream);
/* For poll(): POLLIN follows the wake-up rule, and POLLHUP means that it has ended. */
int gputally_stream_fd(const struct gputally_stream *stream);

int gputally_stream_start(struct gputally_stream *stream, struct gputally_error *error);
/* Pauses, after delivering every sample taken. No interval spans a pause. */
int gputally_stream_stop(struct gputally_stream *stream, struct gputally_error *error);
/* Stops for good and gives up the GPU. The records stay readable, up to an END. */
int gputally_stream_end(struct gputally_stream *stream, struct gputally_error *error);
/*
 * Has its only reader count another set, or nothing for NULL, without giving up the GPU.
 * It takes the period, metrics and masks of @options. Later records need a new calc, and
 * strings of the stream's target are stale. If it fails, the old set carries on. On Gen8
 * to Gen11, other flex registers or another period give -EBADF: open a new stream.
 */
int gputally_stream_configure(struct gputally_stream *stream, const struct gputally_set *set,
			      const struct gputally_stream_options *options,
			      struct gputally_error *error);
/* Delivers every earlier sample, then queues a MARK record. */
int gputally_stream_mark(struct gputally_stream *stream, uint64_t cookie,
			 struct gputally_error *error);
/*
 * Names the time from now until the next marker, for every started reader of the capture.
 * @name is text of up to 63 bytes; an empty one just ends the last.
 */
int gputally_stream_set_marker(struct gputally_stream *stream, const char *name,
			       struct gputally_error *error);
/*
 * Waits, about a period at most, for a sample no older than this call. Call it
 * before and after a workload, so that intervals cover all of it. Fails with
 * -ETIMEDOUT if the GPU's clock stands still or its timer does not fire.
 */
int gputally_stream_sync(struct gputally_stream *stream, struct gputally_error *error);
/*
 * Returns 1 and the next record, which stays valid until the next call, or 0
 * if the ring is empty. Makes no system call.
 */
int gputally_stream_next(struct gputally_stream *stream, const struct gputally_record **record,
			 struct gputally_error *error);
/* A consistent copy of the producer page, valid until the next call. */
const struct gputally_producer *gputally_stream_counts(struct gputally_stream *stream);
/* A few words for an enum gputally_end_reason. */
const char *gputally_end_reason_text(uint32_t reason);

/* Commands for the caller's own command buffers. */
enum gputally_queue {
	GPUTALLY_QUEUE_GRAPHICS,
	GPUTALLY_QUEUE_COMPUTE,
};

/*
 * On AMD, most events count only the work of a queue whose counting window is open.
 * Writes the PM4 packets that open or close it, and returns the number of dwords.
 * With @dwords NULL it only counts them; if they do not fit, it fails with -ENOSPC.
 */
int gputally_emit_window(const struct gputally_target *target, enum gputally_queue queue,
			 bool open, uint32_t *dwords, size_t capacity,
			 struct gputally_error *error);

/* A calc turns the records of one configuration into metrics. */
struct gputally_calc;

enum gputally_status {
	GPUTALLY_STATUS_VALID,
	GPUTALLY_STATUS_NA,	/* it has no value, as after a division by zero */
	GPUTALLY_STATUS_LOST,	/* it had one, but the samples that would tell are lost */
};

union gputally_value {
	int64_t as_int;
	double as_float;
};

/* Samples were lost inside the interval. Counters are absolute, so its values still hold... */
#define GPUTALLY_INTERVAL_LOST		(1U << 0)
/* ...unless it has this flag too. Their status is then GPUTALLY_STATUS_LOST. */
#define GPUTALLY_INTERVAL_UNMEASURED	(1U << 1)

/* Why the hardware wrote a report. On Gen7.5, all count as the timer's. */
#define GPUTALLY_REASON_TIMER		(1U << 0)
#define GPUTALLY_REASON_TRIGGER1	(1U << 1)	/* when polled: a start, stop or mark */
#define GPUTALLY_REASON_TRIGGER2	(1U << 2)
#define GPUTALLY_REASON_CONTEXT_SWITCH	(1U << 3)
#define GPUTALLY_REASON_GO_TRANSITION	(1U << 4)
#define GPUTALLY_REASON_CLOCK_RATIO	(1U << 5)
#define GPUTALLY_REASON_MMIO_TRIGGER	(1U << 6)

/* The GPU was idle, the reports do not say, or a switch may have been lost. */
#define GPUTALLY_NO_CONTEXT	UINT32_MAX
#define GPUTALLY_MAX_CONTEXTS	4096

/* Consecutive intervals, by column. Times are GPU time since the first sample. */
struct gputally_batch {
	size_t rows;
	const uint64_t *start_ns;
	const uint64_t *end_ns;
	const uint32_t *flags;				/* GPUTALLY_INTERVAL_* */
	const union gputally_value *const *values;	/* [metric][row] */
	const uint8_t *const *status;			/* the same, of enum gputally_status */

	/* NULL without a flag of the calc's. The last three are the closing report's, or 0. */
	const uint32_t *contexts;	/* the hardware's id of what ran, or GPUTALLY_NO_CONTEXT */
	const uint32_t *reasons;	/* GPUTALLY_REASON_* */
	const uint64_t *slice_hz;
	const uint64_t *unslice_hz;
};

/* A metric over all intervals so far. */
struct gputally_result {
	const struct gputally_metric *metric;
	enum gputally_type type;
	enum gputally_status status;	/* of value */
	const char *reason;		/* why it is not valid */
	union gputally_value value;	/* from the summed counters */
	uint64_t valid_intervals;	/* if 0, min and max mean nothing */
	union gputally_value min;
	union gputally_value max;
};

struct gputally_totals {
	uint64_t intervals;
	uint64_t losses;	/* LOST records */
	uint64_t lost_samples;
	uint64_t measured_ns;	/* what the results cover */
	uint64_t unmeasured_ns;	/* intervals whose values are lost */
	uint64_t period_ns;	/* 0 if the records do not say, as in IGT's files */
	uint32_t end_reason;	/* enum gputally_end_reason */
	uint32_t reserved;
	/* Only without a period: measured, but so long that a counter could wrap unseen. */
	uint64_t long_intervals;
};

/* One context's share of the measured intervals. */
struct gputally_context {
	uint32_t id;
	uint64_t intervals;
	uint64_t measured_ns;
	const char *name;	/* of a marker; otherwise NULL */
};

#define GPUTALLY_CALC_DETAILS		(1U << 0)	/* fill in all of each batch */
#define GPUTALLY_CALC_BY_CONTEXT	(1U << 1)	/* that, and keep each context's totals */
/* After each metric that has instances, one more for each, named as in "TA_BUSY[se1.3]". */
#define GPUTALLY_CALC_PER_INSTANCE	(1U << 2)
#define GPUTALLY_CALC_BY_MARKER		(1U << 3)	/* markers take the place of contexts */
#define GPUTALLY_CALC_SPANS		(1U << 4)	/* see gputally_span_next() */
#define GPUTALLY_CALC_MAXIMA		(1U << 5)	/* upper bounds, in place of values */
/* The set is rotated with others, and the calc is fed only its own turns. They add up. */
#define GPUTALLY_CALC_IN_TURNS		(1U << 6)

struct gputally_calc_options {
	size_t size;
	/*
	 * Names, separated by commas or blanks; also counters, as in "A[7]", "SQ:4" or "NAME[3]".
	 * The default is all that are not absent, and whose events are counted.
	 */
	const char *metrics;
	uint64_t flags;	/* GPUTALLY_CALC_* */
	/*
	 * For counts that rocprofiler collected, instead of records: the names of its columns,
	 * up to a NULL. A column wins over the formula of the metric that has its name.
	 */
	const char *const *columns;
};

/* Return 0 to go on; anything else becomes the result of gputally_calc_feed(). */
typedef int (*gputally_batch_fn)(const struct gputally_batch *batch, void *context);

/*
 * Compiles @set for @target, which is not needed afterwards. It uses the CPU's widest vectors,
 * unless $GPUTALLY_SIMD is "scalar", "baseline", "avx2" or "avx512". The results are the same.
 */
int gputally_calc_new(const struct gputally_set *set, const struct gputally_target *target,
		      const struct gputally_calc_options *options, struct gputally_calc **calc,
		      struct gputally_error *error);
void gputally_calc_free(struct gputally_calc *calc);
/*
 * Takes every record, in order. @on_batch may be NULL. Allocates only for a new
 * context. After any result but 0 it takes no more, and the results cover what
 * was delivered.
 */
int gputally_calc_feed(struct gputally_calc *calc, const struct gputally_record *record,
		       gputally_batch_fn on_batch, void *context, struct gputally_error *error);
/*
 * Takes bare reports, one after another, instead of records. They continue those of the
 * last call if @continues. Nothing tells of a loss among them.
 */
int gputally_calc_feed_raw(struct gputally_calc *calc, const void *reports, size_t size,
			   bool continues, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error);
/* For a calc with columns: one interval, with a value for each, which may be NAN. */
int gputally_calc_feed_row(struct gputally_calc *calc, uint64_t start_ns, uint64_t end_ns,
			   const double *values, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error);
/* The metrics in the order of a batch's columns; NULL after the last. */
const struct gputally_result *gputally_calc_result(struct gputally_calc *calc, size_t index);
const struct gputally_totals *gputally_calc_totals(const struct gputally_calc *calc);
/*
 * With GPUTALLY_CALC_BY_CONTEXT, the contexts so far by rising id; NULL after the
 * last, which is always GPUTALLY_NO_CONTEXT. Their counts add up to the whole.
 * Both calls' results are valid until the next record is fed.
 */
const struct gputally_context *gputally_calc_context(const struct gputally_calc *calc,
						     size_t index);
const struct gputally_result *gputally_calc_context_result(struct gputally_calc *calc,
							   size_t context, size_t index);

/* Samples were lost inside it. The values hold, unless their status says otherwise. */
#define GPUTALLY_SPAN_LOST		(1U << 0)
#define GPUTALLY_SPAN_FREQUENCY_CHANGED	(1U << 1)
/* The stream ended or was reconfigured inside it. Its values end there, or are n/a. */
#define GPUTALLY_SPAN_CUT		(1U << 2)
/* The stream was stopped for a while inside it, and the values leave that out. */
#define GPUTALLY_SPAN_PAUSED		(1U << 3)

/* A query whose context was switched out. The values leave out that time, and what ran in it. */
#define GPUTALLY_SPAN_SPLIT		(1U << 8)

/* What one piece of work cost. */
struct gputally_span {
	uint64_t id;
	uint32_t flags;		/* GPUTALLY_SPAN_* */
	uint32_t reports;	/* in it, counting that at its end and not that at its start */
	uint64_t start_ns;
	uint64_t end_ns;
	/* How far each of those reports is from the call that asked for that edge. */
	uint64_t start_uncertainty_ns;
	uint64_t end_uncertainty_ns;
	uint64_t frequency_hz;	/* the core's average; 0 if no clock is counted */
	const union gputally_value *values;	/* in the order of gputally_calc_result() */
	const uint8_t *status;			/* likewise, of enum gputally_status */
	const uint32_t (*registers)[2];		/* a query's own, at its begin and at its end */
};

#define GPUTALLY_MAX_SPANS	(1 << 20)	/* that are open, or finished and unread */

/*
 * A span is the whole GPU between two calls. Spans may nest and overlap. Each edge is put at
 * the nearest report; on AMD and when polling, the call takes one. Otherwise, call
 * gputally_stream_sync() before the end if no work may be missed. Read the stream often
 * enough to leave room in its ring, or these fail with -ENOSPC.
 */
int gputally_span_begin(struct gputally_stream *stream, uint64_t id, struct gputally_error *error);
int gputally_span_end(struct gputally_stream *stream, uint64_t id, struct gputally_error *error);
/* Both at one instant, so that no count falls between the two. */
int gputally_span_switch(struct gputally_stream *stream, uint64_t ended, uint64_t begun,
			 struct gputally_error *error);
/*
 * For a calc with GPUTALLY_CALC_SPANS: returns 1 and the next finished span, which stays valid
 * until the next call, or 0. It first feeds the calc from @stream, unless that is NULL. With
 * @wait, it waits about a period for a span that has ended and lacks only its last report.
 */
int gputally_span_next(struct gputally_calc *calc, struct gputally_stream *stream, bool wait,
		       const struct gputally_span **span, struct gputally_error *error);

/*
 * Queries are exact, because the GPU takes them: put the commands of a begin and
 * an end around the work, in your own command buffer. A pool has numbered queries,
 * which can be used again and again. See Documentation/using/queries.rst.
 */
struct gputally_pool;

#define GPUTALLY_POOL_MAX_REGISTERS	16

struct gputally_pool_options {
	size_t size;
	uint32_t count;		/* of queries; 1 by default */
	uint32_t queue;		/* enum gputally_queue. Intel's render engine is GRAPHICS */
	const char *metrics;	/* as in struct gputally_calc_options */
	/* Intel: the offsets of more registers to read. A batch must be allowed to. */
	const uint32_t *registers;
	size_t register_count;
};

/*
 * For the metrics of a stream that was opened with GPUTALLY_STREAM_QUERIES, which must
 * outlive its pools. They start it if need be, and read its records: leave both to them.
 */
int gputally_pool_new(struct gputally_stream *stream, const struct gputally_pool_options *options,
		      struct gputally_pool **pool, struct gputally_error *error);
/* For Intel's pipeline statistics, which need no stream, no module and no privilege. */
int gputally_pool_new_statistics(const struct gputally_target *target,
				 const struct gputally_pool_options *options,
				 struct gputally_pool **pool, struct gputally_error *error);
void gputally_pool_free(struct gputally_pool *pool);
/* The metric of a result's value at @index, and its type; NULL after the last. */
const struct gputally_metric *gputally_pool_metric(const struct gputally_pool *pool, size_t index,
						   enum gputally_type *type);
/* Bytes of memory that it needs, which the GPU can write and the CPU sees without a flush. */
size_t gputally_pool_size(const struct gputally_pool *pool);
/* Clears that memory, and forgets all queries. Both addresses must be multiples of 64. */
int gputally_pool_bind(struct gputally_pool *pool, void *memory, uint64_t gpu_address,
		       struct gputally_error *error);

/* AMD: count on from the last query, without a reset. What depends on time is then n/a. */
#define GPUTALLY_QUERY_ACCUMULATE	(1U << 0)

/*
 * Both write commands as gputally_emit_window() does; their number does not depend on
 * @query. Once a begin is written, that query is not ready until its next end has run.
 * Intel's queries may nest and overlap. On AMD, end each before the next begins.
 */
int gputally_query_begin(struct gputally_pool *pool, uint32_t query, uint32_t flags,
			 uint32_t *dwords, size_t capacity, struct gputally_error *error);
int gputally_query_end(struct gputally_pool *pool, uint32_t query, uint32_t *dwords,
		       size_t capacity, struct gputally_error *error);
/* Makes no system call. */
bool gputally_query_ready(const struct gputally_pool *pool, uint32_t query);
/*
 * Fails with -EAGAIN until it is ready. @span is valid until the pool's next result. Its
 * id is @query, and its times are on the GPU's own clock; pipeline statistics have none.
 */
int gputally_query_result(struct gputally_pool *pool, uint32_t query,
			  const struct gputally_span **span, struct gputally_error *error);

/* The binary results that Intel's Metrics Discovery API (MDAPI) takes from a driver. */
enum gputally_mdapi_type {
	GPUTALLY_MDAPI_UINT64,
	GPUTALLY_MDAPI_UINT32,
	GPUTALLY_MDAPI_BOOL32,
};

struct gputally_mdapi_field {
	char name[24];	/* an array's elements are numbered, as in "OaCntr7" */
	uint32_t offset;
	uint32_t size;
	uint32_t type;	/* enum gputally_mdapi_type */
};

/* Those of that GPU's counters or pipeline @statistics, in an array to free(); their number. */
int gputally_mdapi_fields(const struct gputally_target *target, bool statistics,
			  struct gputally_mdapi_field **fields, struct gputally_error *error);
/*
 * Writes a query's result, and returns its size. With @bytes NULL it only returns that;
 * if it does not fit, it fails with -ENOSPC, and if the values are lost, with -ENODATA.
 */
int gputally_mdapi_from_query(struct gputally_pool *pool, uint32_t query, void *bytes,
			      size_t capacity, struct gputally_error *error);
/* The same for all that happened from the first to the last of a stream's @count raw reports. */
int gputally_mdapi_from_reports(const struct gputally_target *target, const void *reports,
				size_t count, void *bytes, size_t capacity,
				struct gputally_error *error);

/* Recordings hold a target, a set and a stream's records. Files may be pipes. */
struct gputally_recording;

/* Writes the start of a recording. @metrics, which may be NULL, is for its readers. */
int gputally_recording_begin(FILE *file, const struct gputally_target *target,
			     const struct gputally_set *set, const char *metrics,
			     struct gputally_error *error);
/* Writes a record. A whole recording ends with the stream's END record. */
int gputally_recording_append(FILE *file, const struct gputally_record *record,
			      struct gputally_error *error);

/*
 * Reads the start of a recording, ours or i915-perf's or xe-perf's. @file stays the
 * caller's. IGT's files only name their set, so the recording's has that name and
 * guid, but no registers, and just the metrics that every set counts alike. For the
 * rest, find that name in a catalog.
 */
int gputally_recording_open(FILE *file, struct gputally_recording **recording,
			    struct gputally_error *error);
void gputally_recording_close(struct gputally_recording *recording);
const struct gputally_target *gputally_recording_target(const struct gputally_recording *recording);
const struct gputally_set *gputally_recording_set(const struct gputally_recording *recording);
const char *gputally_recording_metrics(const struct gputally_recording *recording);
/*
 * Returns 1 and the next record, which stays valid until the next call, or 0
 * after the END record. A truncated file gives every whole report, then -ENODATA.
 */
int gputally_recording_next(struct gputally_recording *recording,
			    const struct gputally_record **record, struct gputally_error *error);

#ifdef __cplusplus
}
#endif

#endif
