/* SPDX-License-Identifier: MIT */
/*
 * libgputally: GPU performance counters, from the kernel's ring to metrics.
 *
 *	device + set -> stream -> records -> calc -> batches of intervals, totals
 *	             recording -> records
 *
 * A device is a GPU. A set says how to program it, and which metrics then follow from its
 * counters. A stream delivers records, most of which hold reports: snapshots of all the
 * counters, also called samples. An interval is the time between two reports, and a calc turns
 * the counters' growth in each interval into metrics. A recording is a stream's records in a
 * file. Documentation/examples/library.c is a whole program that goes from a device to totals,
 * and Documentation/reference/glossary.rst explains the terms.
 *
 * These rules hold for every call, unless its comment says otherwise:
 *
 * - A call that returns int returns 0 on success, and a negative errno on failure. If its @error
 *   argument is not NULL, a failure also puts a message there that names the cause.
 * - A call that makes an object stores it through its argument of pointer-to-pointer type, or
 *   stores NULL on failure. The caller owns the object, and ends it with the matching _free() or
 *   _close() call, which accepts NULL.
 * - A const pointer that a call returns belongs to the object that was passed to the call. Do not
 *   free it; it is valid as long as that object. Structs that are returned in this way may gain
 *   members in later versions.
 * - A call keeps none of the strings, arrays or option structs that it is given.
 * - An option struct starts with a size member: set that to sizeof the struct. A member that is
 *   0 has its default, and NULL in place of the struct gives all the defaults.
 * - The calls that look up a set or a metric return NULL if there is none, and that NULL is safe
 *   to pass on. A call that needs the set or metric then gives -EINVAL, NULL or false.
 *
 * The library has no globals and no threads, and prints nothing. Use an object from one thread
 * at a time. Several threads may share an object that all of them pass as const.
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

/* Why a call failed, as one line of text for the user. The caller provides the struct. */
struct gputally_error {
	char message[512];
};

/* Returns the version of the library that the program runs with, such as "0.2.0". */
const char *gputally_version(void);

/*
 * A target describes a GPU: all that is needed to choose a set for it and to calculate metrics
 * from its reports. It is text, made of lines of "key value". The keys are chip, family, format
 * (an enum gputally_format), pci_id, pci_address, driver, source ("module", "drm", "i915-perf" or
 * "xe-perf"), and "$Name" for each constant that expressions can use, such as $EuCoresTotalCount.
 * The target of a stream on an AMD GPU also has "events", which lists what is counted, as in
 * "GRBM:0 SQ:4", and says how many units of each kind the GPU has. If the GPU's clocks are pinned,
 * "pinned_clocks" names amdgpu's power level, such as "profile_standard".
 * The target of an Intel GPU with media units lists their names under "media_units". The target of
 * a stream that reads a media unit has that unit's name under "unit".
 */
struct gputally_target;

/* Makes *@target from the lines of @text, to calculate without a GPU or a recording. */
int gputally_target_new(const char *text, struct gputally_target **target,
			struct gputally_error *error);

/*
 * Makes *@target for the chip named @chip, such as "gfx90a" or "tglgt2". The target has no
 * constants, so it is enough to list sets and to plan passes, but not to calculate.
 */
int gputally_target_of_chip(const char *chip, struct gputally_target **target,
			    struct gputally_error *error);

/* Frees a @target from gputally_target_new() or gputally_target_of_chip(), and no other. */
void gputally_target_free(struct gputally_target *target);

/* Returns the value of @key in @target, or NULL if there is no such key. */
const char *gputally_target_get(const struct gputally_target *target, const char *key);

/*
 * A catalog holds sets. A set is one way to program the GPU, with the metrics that can then be
 * calculated. Sets and metrics belong to their catalog, which must outlive every calc, stream and
 * pool that uses one of them. Documentation/reference/catalog.rst describes their text.
 */
struct gputally_catalog;
struct gputally_set;
struct gputally_metric;

#define GPUTALLY_CATALOG_MAX_SIZE	(16 << 20)

/* Returns an empty catalog, which the caller owns, or NULL if there is no memory. */
struct gputally_catalog *gputally_catalog_new(void);

/* Frees @catalog, with all its sets and metrics. */
void gputally_catalog_free(struct gputally_catalog *catalog);

/*
 * Parses the @size bytes of @text, and adds all their sets to @catalog. If any line is wrong, it
 * adds no set. @origin is what messages call the text: usually the name of its file.
 */
int gputally_catalog_add(struct gputally_catalog *catalog, const char *origin, const char *text,
			 size_t size, struct gputally_error *error);

/*
 * Adds the library's own sets to @catalog. Every supported GPU has a set named "Basic". AMD's GPUs
 * also have "Compute", and Intel's media units have sets such as "Media". Several sets have each
 * name, so let gputally_catalog_find() choose the one that fits a GPU.
 */
int gputally_catalog_add_builtin(struct gputally_catalog *catalog, struct gputally_error *error);

/*
 * A function of the caller's, which the library tells of a problem that it has worked around.
 * @context is the pointer that the caller gave with the function. @message is valid only until the
 * function returns.
 */
typedef void (*gputally_warning_fn)(const char *message, void *context);

/*
 * Adds the catalogs that "gputally import" has saved: the files named *.catalog in @folder, in
 * the order of their names. A @folder of NULL is the user's own, which is
 * $XDG_DATA_HOME/gputally, or else .local/share/gputally in the home of $SUDO_USER, or else in
 * $HOME. A set-user-ID program ignores those variables, and so has no such folder.
 *
 * Returns the number of files added, which is 0 if the folder does not exist. A file that cannot
 * be read or parsed is left out, and @on_warning, unless it is NULL, is called with the reason
 * and with @context.
 */
int gputally_catalog_add_saved(struct gputally_catalog *catalog, const char *folder,
			       gputally_warning_fn on_warning, void *context,
			       struct gputally_error *error);

/*
 * A set with the attribute "extends" only lists metrics to add to another set, and is of no use by
 * itself: it fits no GPU, and shows no metrics. This call joins such an @extension with the set
 * @base for the GPU @target. It adds the result to @catalog, and stores it in *@set. The result has
 * the name of @extension, and needs neither of the two sets afterwards.
 *
 * Fails with -ENOTSUP if @extension is for other chips, and with -ENOENT if @base is NULL or does
 * not fit @target.
 */
int gputally_catalog_extend(struct gputally_catalog *catalog, const struct gputally_set *base,
			    const struct gputally_set *extension,
			    const struct gputally_target *target, const struct gputally_set **set,
			    struct gputally_error *error);

/* Returns set number @index, in the order in which they were added, or NULL past the last. */
const struct gputally_set *gputally_catalog_set(const struct gputally_catalog *catalog,
						size_t index);

/*
 * Returns the first set of @catalog that is called @name, in any letter case, and that fits
 * @target. Returns NULL if there is none. Where a chip also takes the sets of a related chip, as
 * Arrow Lake takes Meteor Lake's, a set of its own comes first.
 */
const struct gputally_set *gputally_catalog_find(const struct gputally_catalog *catalog,
						 const struct gputally_target *target,
						 const char *name);

/*
 * Returns the text of @set's attribute @key, which is "name" or one of the attributes of the
 * catalog format, such as "title". Returns NULL if the set does not have that attribute.
 */
const char *gputally_set_get(const struct gputally_set *set, const char *key);

/* Returns the text of @metric's attribute @key, such as "name" or "unit", or NULL. */
const char *gputally_metric_get(const struct gputally_metric *metric, const char *key);

/* Returns whether @set is meant for the chip and the report format of @target. */
bool gputally_set_fits(const struct gputally_set *set, const struct gputally_target *target);

/*
 * Returns a sentence on why some values of @set may be wrong on @target, although the set fits
 * it. Returns NULL if there is no such doubt. Show the sentence with the results.
 */
const char *gputally_set_caveat(const struct gputally_set *set,
				const struct gputally_target *target);

/* Returns metric number @index of @set, in the order of its text, or NULL past the last. */
const struct gputally_metric *gputally_set_metric(const struct gputally_set *set, size_t index);

/* Returns the metric of @set that is called @name, in any letter case, or NULL. */
const struct gputally_metric *gputally_set_find(const struct gputally_set *set, const char *name);

/*
 * Returns whether the GPU @target is known to lack the unit that @metric counts, because the
 * metric's "when" condition is false there. A condition that cannot be evaluated gives false.
 */
bool gputally_metric_absent(const struct gputally_metric *metric,
			    const struct gputally_target *target);

/*
 * Lists the register writes that make the Intel GPU @target count @set. Stores an array in
 * *@writes, which the caller must free(), and returns its length. Fails with -ENODATA if the
 * choice of registers depends on a constant that @target lacks.
 */
int gputally_set_writes(const struct gputally_set *set, const struct gputally_target *target,
			struct gputally_oa_write **writes, struct gputally_error *error);

/*
 * Lists the events that the AMD GPU @target must count for some metrics of @set. @metrics names
 * them, as in struct gputally_calc_options. If it is NULL, the call takes each metric of the set
 * in turn whose events still fit. Stores an array in *@events, which the caller must free(), and
 * returns its length. Fails with -ENOSPC if a block of the GPU has too few counters.
 */
int gputally_set_events(const struct gputally_set *set, const struct gputally_target *target,
			const char *metrics, struct gputally_amd_event **events,
			struct gputally_error *error);

/* Returns AMD's name for the enum gputally_amd_block @block, such as "SQ", or NULL. */
const char *gputally_block_name(uint32_t block);

/* A pass is a choice of metrics that the hardware can count at the same time. */
struct gputally_pass {
	const struct gputally_set *set;
	const char *metrics;	/* names, separated by commas */
};

/*
 * Divides the list @metrics into the fewest passes for the GPU @target. All the counters that a
 * metric needs are in that metric's pass. If @set is NULL, the passes use any sets of @catalog.
 * Otherwise they use only @set, and @metrics may be NULL for all of its metrics.
 *
 * Stores an array in *@passes and returns its length. The caller must free() the array, which
 * also frees the passes' lists of metrics.
 */
int gputally_plan_passes(const struct gputally_catalog *catalog, const struct gputally_set *set,
			 const struct gputally_target *target, const char *metrics,
			 struct gputally_pass **passes, struct gputally_error *error);

/* Which member of union gputally_value holds a metric's values. */
enum gputally_type {
	GPUTALLY_TYPE_INT,
	GPUTALLY_TYPE_FLOAT,
};

/* What a metric measures, in the terms of Intel's metric files and of profiling interfaces. */
enum gputally_kind {
	GPUTALLY_KIND_RAW,
	GPUTALLY_KIND_EVENT,
	GPUTALLY_KIND_DURATION,
	GPUTALLY_KIND_THROUGHPUT,
	GPUTALLY_KIND_RATIO,
	GPUTALLY_KIND_TIMESTAMP,
	GPUTALLY_KIND_FLAG,
};

/* What a set's counters are about. */
#define GPUTALLY_DOMAIN_GPU	1
#define GPUTALLY_DOMAIN_MEDIA	2	/* the video engines */

/* The ways in which a set can be measured. */
#define GPUTALLY_SAMPLING_TIME	(1U << 0)	/* streams and spans */
#define GPUTALLY_SAMPLING_QUERY	(1U << 1)

/* What gputally_set_describe() says of a set. */
struct gputally_set_info {
	size_t size;
	const char *name, *description;
	uint32_t domain;	/* GPUTALLY_DOMAIN_* */
	uint32_t sampling;	/* GPUTALLY_SAMPLING_* */
	uint32_t report_size;	/* in bytes; 0 if an AMD target does not give its units */
	uint32_t metric_count;
	/*
	 * The unit that counts the set, as in struct gputally_config. Sets of one unit share its
	 * counters, so only one can be active. Those of different units can run at the same time.
	 */
	uint32_t unit;
	uint32_t reserved;
};

/* What gputally_metric_describe() says of a metric. */
struct gputally_metric_info {
	size_t size;
	const char *name, *description, *group, *unit;
	uint32_t tier;		/* 1 for an overview, and higher for more detail */
	enum gputally_kind kind;
	enum gputally_type type;
};

/*
 * Fills in @info with what @set is like on the GPU @target. Set @info->size first. The strings
 * belong to the set's catalog, and are never NULL.
 */
int gputally_set_describe(const struct gputally_set *set, const struct gputally_target *target,
			  struct gputally_set_info *info, struct gputally_error *error);

/* Fills in @info for @metric, in the same way as gputally_set_describe() does for a set. */
int gputally_metric_describe(const struct gputally_metric *metric,
			     struct gputally_metric_info *info, struct gputally_error *error);

/* A device is one GPU. No call on a device needs privilege, touches a register or wakes the GPU. */
struct gputally_device;

/*
 * Lists the module's devices. Returns the lowest N above @index for which /dev/gputallyN exists,
 * or -ENOENT after the last. Start with an @index of -1.
 */
int gputally_device_next(int index);

/* Makes *@device for the GPU of /dev/gputallyN, where N is @index. That needs the module. */
int gputally_device_open(int index, struct gputally_device **device, struct gputally_error *error);

/* Lists the GPUs for gputally_device_open_drm(), as gputally_device_next() lists the module's. */
int gputally_device_next_drm(int index);

/*
 * Makes *@device for the GPU of /dev/dri/renderD(128 + @index), to use without the module.
 * On Intel, the streams of such a device read the DRM driver's own stream of reports, and differ
 * from the module's in these ways.
 *
 * - A capture has only one reader, so gputally_stream_attach() and gputally_stream_release() fail
 *   with -EOPNOTSUPP.
 * - The option mode does not apply, and the options of the ring are ignored.
 * - gputally_stream_next() makes system calls.
 * - The drivers hold the newest report back until there is another. So a mark, a stop and an end
 *   first wait as gputally_stream_sync() does.
 * - The stream's fd is the driver's. Poll it only while the stream is started, and only after
 *   reading every record.
 *
 * On AMD, the library takes the samples itself, by submitting commands to amdgpu, or on MI300 and
 * MI350 through amdgpu's debugfs, which needs root. The streams differ in these ways.
 *
 * - A sample is taken only inside gputally_stream_next() or a call that sets a mark. So poll the
 *   stream's fd and read every record; otherwise the samples that were due meanwhile are skipped.
 * - Other processes of the same user or of root can join the capture. They get their samples
 *   during those same calls, and their streams end with GPUTALLY_END_DESERTED when this one stops.
 * - The option mode does not apply, the options of the ring are ignored, and
 *   gputally_stream_release() fails.
 */
int gputally_device_open_drm(int index, struct gputally_device **device,
			     struct gputally_error *error);

/* Frees @device. Streams that were opened from it carry on. */
void gputally_device_close(struct gputally_device *device);

/*
 * Returns the description of @device's GPU. It has the GPU's constants only if the caller may
 * open the device node, and some program has opened a stream on that GPU before.
 */
const struct gputally_target *gputally_device_target(const struct gputally_device *device);

/*
 * Fills in @info with the result of the ioctl GET_INFO, which says who is capturing what. Set
 * @info->size first, and for a media unit @info->flags. The caller must be allowed to open the
 * device node.
 */
int gputally_device_info(const struct gputally_device *device, struct gputally_info *info,
			 struct gputally_error *error);

/*
 * A capture is a GPU's counters, programmed and being sampled. A stream is one reader of a
 * capture. It has a ring of its own: a circular buffer in which records wait until they are read.
 * Samples that find the ring full are lost, and counted. A new stream is stopped: see
 * gputally_stream_start().
 */
struct gputally_stream;

struct gputally_stream_options {
	size_t size;
	/* Structs gputally_config and gputally_stream_open in <linux/gputally.h> say more. */
	uint64_t period_ns;		/* the time from one sample to the next */
	uint64_t wake_latency_ns;	/* poll() returns once a sample has waited this long, */
	uint32_t wake_bytes;		/* or once this many bytes are unread */
	uint32_t ring_size;		/* in bytes */
	uint32_t mode;			/* enum gputally_mode; 0 lets the module choose */
	uint32_t reserved;

	/* On AMD, the metrics decide which events are counted: see gputally_set_events(). */
	const char *metrics;
	/* On AMD, the shader stages and compute units to count: see struct gputally_amd_event. */
	uint32_t stages;
	uint32_t cu_mask;
	uint64_t flags;	/* GPUTALLY_STREAM_* */

	/*
	 * With GPUTALLY_STREAM_QUERIES on Intel: i915's context or xe's exec queue that will run
	 * the queries, and the fd that it was made on.
	 */
	int32_t drm_fd;
	uint32_t drm_context;

	/*
	 * For gputally_stream_attach(): the unit whose capture to join, where 0 is the main unit.
	 * Other calls take the unit from their set.
	 */
	uint32_t unit;
	uint32_t unit_reserved;
};

/* On AMD, take the counters even if another profiler has left them running. */
#define GPUTALLY_STREAM_FORCE	(1U << 0)
#define GPUTALLY_STREAM_QUERIES	(1U << 1)	/* for gputally_pool_new(); joins no capture */
/*
 * Use the GPU only while no other program wants it. The open fails with -EBUSY while one does, and
 * the stream ends with GPUTALLY_END_YIELDED when one comes. See GPUTALLY_OPEN_BACKGROUND. If the
 * counters could be read only by disturbing the GPU, as by pinning its clocks, the open fails with
 * -EOPNOTSUPP.
 */
#define GPUTALLY_STREAM_BACKGROUND	(1U << 2)
/* If the GPU is runtime-suspended, fail with -EAGAIN and leave it asleep. */
#define GPUTALLY_STREAM_NO_WAKE		(1U << 3)

/*
 * Makes *@stream, which counts @set on @device, in the unit that the set is for. It joins that
 * unit's capture if that has the same configuration and period, and begins a capture if there is
 * none. If the unit is counting something else, the call fails with -EBUSY.
 *
 * On most GPUs, a capture needs a lease: something held open in the GPU's driver, so that the
 * counters stay powered and undisturbed. The call takes the lease itself, and it ends with the
 * capture. On AMD, a lease pins the GPU's clocks.
 *
 * On AMD it also joins a capture that counts more events than it needs, unless it asks for another
 * period, other stages or another cu_mask. A stream that begins a capture beside amdgpu opens the
 * counting window of amdgpu's queues when it is first started; see gputally_emit_window().
 */
int gputally_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			 const struct gputally_stream_options *options,
			 struct gputally_stream **stream, struct gputally_error *error);

/*
 * Makes *@stream, which joins the present capture of @device, whatever that counts and at
 * whatever period.
 */
int gputally_stream_attach(const struct gputally_device *device,
			   const struct gputally_stream_options *options,
			   struct gputally_stream **stream, struct gputally_error *error);

/*
 * Makes *@stream from the stream file descriptor @fd, which another process may have opened. This
 * needs no privilege. The call owns @fd from then on, and closes it if it fails.
 */
int gputally_stream_adopt(int fd, struct gputally_stream **stream, struct gputally_error *error);

/*
 * Frees @stream without ending it, and returns its file descriptor, which the caller now owns.
 * Whoever passes that descriptor to gputally_stream_adopt() reads on from the same record. Only a
 * stream of the module can be released: for another, the call fails with -EOPNOTSUPP and frees
 * nothing.
 */
int gputally_stream_release(struct gputally_stream *stream);

/* Ends @stream and frees it. In a forked child it only frees, and the parent's stream goes on. */
void gputally_stream_close(struct gputally_stream *stream);

/* Returns the description of @stream's GPU, with all its constants. Make a calc from this. */
const struct gputally_target *gputally_stream_target(const struct gputally_stream *stream);

/* Returns the sampling period that the hardware really uses, or 0 once @stream has ended. */
uint64_t gputally_stream_period_ns(const struct gputally_stream *stream);

/*
 * Returns a file descriptor to poll(), which still belongs to @stream. POLLIN means that records
 * are waiting, by the rule of the options wake_bytes and wake_latency_ns. POLLHUP means that the
 * stream has ended.
 */
int gputally_stream_fd(const struct gputally_stream *stream);

/*
 * Starts the delivery of samples to @stream, or resumes it after gputally_stream_stop(). If the
 * process that began the capture still has the driver's stream (the lease) open, the call waits
 * for the lease to be closed. It fails with -EBUSY if the lease is still open after two seconds.
 */
int gputally_stream_start(struct gputally_stream *stream, struct gputally_error *error);

/* Pauses @stream, after delivering every sample taken so far. No interval spans a pause. */
int gputally_stream_stop(struct gputally_stream *stream, struct gputally_error *error);

/*
 * Stops @stream for good, and gives up its hold on the GPU. The records in its ring can still be
 * read, and the last of them is an END record.
 */
int gputally_stream_end(struct gputally_stream *stream, struct gputally_error *error);

/*
 * Makes @stream count @set from now on, or nothing if @set is NULL, without giving up the GPU.
 * The stream must be its capture's only reader. Of @options, the call uses period_ns, metrics,
 * stages and cu_mask. If it fails, the old set carries on.
 *
 * Later records need a new calc, and strings that were taken from the stream's target are no
 * longer valid. On Intel's Gen8 to Gen11, the call fails with -EBADF if the period changes, or if
 * @set gives the flex registers other values. Open a new stream then.
 */
int gputally_stream_configure(struct gputally_stream *stream, const struct gputally_set *set,
			      const struct gputally_stream_options *options,
			      struct gputally_error *error);

/*
 * Delivers every sample taken so far to @stream's ring, and then a MARK record with @cookie, which
 * is any number that the caller will know the record by. Other readers do not get the record.
 */
int gputally_stream_mark(struct gputally_stream *stream, uint64_t cookie,
			 struct gputally_error *error);

/*
 * Sets a marker, which gives the name @name to the time from now until the next marker. Every
 * started reader of @stream's capture gets it. @name is one line of text of up to 63 bytes, and
 * an empty name just ends the last marker. Fails with -ENOSPC if some reader's ring is full:
 * that reader gets the marker once it has room, unless another marker is set before then.
 */
int gputally_stream_set_marker(struct gputally_stream *stream, const char *name,
			       struct gputally_error *error);

/*
 * Waits until @stream's ring has a sample that is no older than this call, which takes about one
 * period at most. Call it before and after a workload, so that the intervals cover all of the
 * work. Fails with -ETIMEDOUT if the GPU's clock stands still or its timer does not fire.
 */
int gputally_stream_sync(struct gputally_stream *stream, struct gputally_error *error);

/*
 * Takes the next record from @stream's ring. Returns 1 and stores the record in *@record, or
 * returns 0 if the ring is empty. The record belongs to the stream, and is valid until the next
 * call of this function. On a stream of the module, the call makes no system call.
 */
int gputally_stream_next(struct gputally_stream *stream, const struct gputally_record **record,
			 struct gputally_error *error);

/*
 * Returns how many samples @stream has been given and has lost. The numbers are all from one
 * instant. The struct belongs to the stream, and is overwritten by the next call of this function.
 */
const struct gputally_producer *gputally_stream_counts(struct gputally_stream *stream);

/* Returns a few words that explain the enum gputally_end_reason @reason, as a static string. */
const char *gputally_end_reason_text(uint32_t reason);

/* The kind of GPU queue that will run the commands which a call writes for the caller. */
enum gputally_queue {
	GPUTALLY_QUEUE_GRAPHICS,
	GPUTALLY_QUEUE_COMPUTE,
};

/*
 * On AMD GPUs, most events count only the work of a queue that has switched counting on. That
 * state is called the queue's counting window. This call writes the PM4 packets that open the
 * window, or close it if @open is false, for a @queue of the GPU @target. The caller puts them
 * into a command buffer of its own. That is needed only on a queue that a stream's own packets
 * cannot reach, such as ROCm's, or after other commands in the buffer have closed the window.
 *
 * The packets go into @dwords, which has room for @capacity dwords. Returns the number of dwords,
 * or fails with -ENOSPC if they do not fit. With @dwords NULL, it only returns that number.
 */
int gputally_emit_window(const struct gputally_target *target, enum gputally_queue queue,
			 bool open, uint32_t *dwords, size_t capacity,
			 struct gputally_error *error);

/* A calc turns the records of one configuration of a stream into metrics and their totals. */
struct gputally_calc;

/* Whether a value can be used. A valid 0, n/a and lost are three different results. */
enum gputally_status {
	GPUTALLY_STATUS_VALID,
	GPUTALLY_STATUS_NA,	/* there is no value, as after a division by zero */
	GPUTALLY_STATUS_LOST,	/* there was a value, but the samples for it are lost */
};

/* One value of a metric. The metric's enum gputally_type says which member holds it. */
union gputally_value {
	int64_t as_int;
	double as_float;
};

/*
 * Samples were lost inside the interval. Reports hold absolute counts, so the interval's values
 * are still right, unless it also has GPUTALLY_INTERVAL_UNMEASURED.
 */
#define GPUTALLY_INTERVAL_LOST		(1U << 0)
/* The interval's values are not known, and have the status GPUTALLY_STATUS_LOST. */
#define GPUTALLY_INTERVAL_UNMEASURED	(1U << 1)

/* Why the hardware wrote a report. On Gen7.5, all count as the timer's. */
#define GPUTALLY_REASON_TIMER		(1U << 0)
#define GPUTALLY_REASON_TRIGGER1	(1U << 1)	/* when polled: a start, stop or mark */
#define GPUTALLY_REASON_TRIGGER2	(1U << 2)
#define GPUTALLY_REASON_CONTEXT_SWITCH	(1U << 3)
#define GPUTALLY_REASON_GO_TRANSITION	(1U << 4)
#define GPUTALLY_REASON_CLOCK_RATIO	(1U << 5)
#define GPUTALLY_REASON_MMIO_TRIGGER	(1U << 6)

/*
 * The id of an interval that belongs to no one context: the GPU was idle, its reports name no
 * context, a switch may have been lost, or the render and the compute engine ran different
 * contexts at once.
 */
#define GPUTALLY_NO_CONTEXT	UINT32_MAX
#define GPUTALLY_MAX_CONTEXTS	4096

/*
 * Consecutive intervals, as arrays with an element, or row, for each interval. Times are GPU time
 * since the first sample. A batch is valid only during the call of the gputally_batch_fn.
 */
struct gputally_batch {
	size_t rows;
	const uint64_t *start_ns;
	const uint64_t *end_ns;
	const uint32_t *flags;				/* GPUTALLY_INTERVAL_* */
	const union gputally_value *const *values;	/* [metric][row] */
	const uint8_t *const *status;			/* [metric][row]: enum gputally_status */

	/*
	 * These are NULL unless the calc has GPUTALLY_CALC_DETAILS, _BY_CONTEXT or _BY_MARKER. The
	 * last three come from the report that ends the interval, and are 0 if it does not say.
	 */
	const uint32_t *contexts;	/* the hardware's id of what ran, or GPUTALLY_NO_CONTEXT */
	const uint32_t *reasons;	/* GPUTALLY_REASON_* */
	const uint64_t *slice_hz;	/* the clock of Intel's shader cores */
	const uint64_t *unslice_hz;	/* the clock of the rest of the graphics pipeline */
};

/* One metric over many intervals: all so far, or those of one context or marker. */
struct gputally_result {
	const struct gputally_metric *metric;
	enum gputally_type type;
	enum gputally_status status;	/* of @value */
	const char *reason;		/* why @value is not valid, or NULL */
	union gputally_value value;	/* the formula, applied to the summed counters */
	uint64_t valid_intervals;	/* if 0, @min and @max mean nothing */
	union gputally_value min;
	union gputally_value max;
	/* The value grows in step with the counters, as a count does and a ratio does not. */
	bool is_count;
};

/* How much of the run the results cover. */
struct gputally_totals {
	uint64_t intervals;
	uint64_t losses;	/* LOST records */
	uint64_t lost_samples;
	uint64_t measured_ns;	/* the time that the results cover */
	uint64_t unmeasured_ns;	/* the time of the intervals whose values are lost */
	uint64_t period_ns;	/* 0 if the records do not say, as in IGT's files */
	uint32_t end_reason;	/* enum gputally_end_reason */
	uint32_t reserved;
	/*
	 * Only where the period is not known: intervals so long that a counter could have wrapped
	 * unseen. They are in the results all the same.
	 */
	uint64_t long_intervals;
	/* With GPUTALLY_CALC_BY_MARKER: markers whose names are lost, as the ring was full. */
	uint64_t missed_markers;
};

/*
 * How much of a context's or a marker's work its results hold. A result can have the status
 * GPUTALLY_STATUS_VALID and still lack some of the work, so check this as well.
 */
enum gputally_completeness {
	GPUTALLY_COMPLETE,
	/*
	 * Samples or markers were lost elsewhere, and some of its work may have been among them. Or
	 * the context ran at the same time as another, and that time is in the share of neither.
	 */
	GPUTALLY_UNCERTAIN,
	GPUTALLY_PARTIAL,	/* the results leave out its unmeasured_ns */
	GPUTALLY_LOST,		/* none of its time was measured, and so its results are lost */
};

/*
 * One context's share of the run. A context is the hardware's unit of scheduling; a process has
 * one or more. With GPUTALLY_CALC_BY_MARKER, this struct describes a marker's share instead.
 */
struct gputally_context {
	uint32_t id;
	uint64_t intervals;
	uint64_t measured_ns;
	const char *name;	/* of a marker; otherwise NULL */
	/*
	 * Time whose counts the share lacks. For a marker, that is its part of each interval with
	 * a loss, unless the interval is measured and lies wholly within the marker. A context is
	 * charged with each interval with a loss that began while it was running. The counts of
	 * such an interval, if it was measured, are in the share with the id GPUTALLY_NO_CONTEXT.
	 */
	uint64_t unmeasured_ns;
	enum gputally_completeness completeness;
};

#define GPUTALLY_CALC_DETAILS		(1U << 0)	/* fill in a batch's last four arrays */
#define GPUTALLY_CALC_BY_CONTEXT	(1U << 1)	/* details, and each context's totals */
/*
 * An AMD GPU has many instances of most blocks. After each metric that has instances, add one
 * metric for each of them, named as in "TA_BUSY[se1.3]".
 */
#define GPUTALLY_CALC_PER_INSTANCE	(1U << 2)
#define GPUTALLY_CALC_BY_MARKER		(1U << 3)	/* markers take the place of contexts */
#define GPUTALLY_CALC_SPANS		(1U << 4)	/* see gputally_span_next() */
/* Calculate each metric's upper bound, which is its attribute "max", in place of its value. */
#define GPUTALLY_CALC_MAXIMA		(1U << 5)
/*
 * The set takes turns with other sets on one stream, by gputally_stream_configure(). The caller
 * feeds this calc the records of that set's turns, and the calc adds the turns up.
 */
#define GPUTALLY_CALC_IN_TURNS		(1U << 6)

/* The column has values that are not whole numbers, so it is not read as an integer. */
#define GPUTALLY_COLUMN_FRACTIONS	(1U << 0)
/* The column is a count, so its total is the sum of its rows even if no metric describes it. */
#define GPUTALLY_COLUMN_ADDS_UP		(1U << 1)

struct gputally_calc_options {
	size_t size;
	/*
	 * The names of the metrics to calculate, separated by commas or blanks. A name may also be
	 * a counter, as in "A[7]" or "SQ:4", or an instance, as in "NAME[3]". The default is every
	 * metric of the set that this GPU has, and whose events are counted.
	 */
	const char *metrics;
	uint64_t flags;	/* GPUTALLY_CALC_* */
	/*
	 * For a calc that is fed rows of counts, such as rocprofiler collects, and no records: the
	 * names of the columns, up to a NULL. If a column has the name of a metric, its values are
	 * used in place of that metric's formula. See gputally_calc_feed_row().
	 */
	const char *const *columns;
	const uint8_t *column_flags;	/* GPUTALLY_COLUMN_* for each of @columns; may be NULL */
};

/*
 * A function of the caller's, which a calc calls with each @batch of intervals, and with the
 * @context that the caller gave. It returns 0 to go on. Any other value stops the calc, and becomes
 * the result of the call that was feeding the calc.
 */
typedef int (*gputally_batch_fn)(const struct gputally_batch *batch, void *context);

/*
 * Makes *@calc, by compiling metrics of @set for the GPU @target. The target is not needed
 * afterwards, but the set is. The calc uses the CPU's widest vector instructions, unless
 * $GPUTALLY_SIMD is "scalar", "baseline", "avx2" or "avx512". All four give the same results.
 */
int gputally_calc_new(const struct gputally_set *set, const struct gputally_target *target,
		      const struct gputally_calc_options *options, struct gputally_calc **calc,
		      struct gputally_error *error);

/* Frees @calc, with its results, contexts and spans. */
void gputally_calc_free(struct gputally_calc *calc);

/*
 * Gives @calc the next @record of a stream or recording. Give it every record, in order. The
 * intervals that the record completes are added to the totals, and passed with @context to
 * @on_batch, unless that is NULL. The call allocates memory only for a new context, marker or
 * span.
 *
 * After any result but 0, the calc takes no more records, and its results cover the intervals
 * that were delivered until then.
 */
int gputally_calc_feed(struct gputally_calc *calc, const struct gputally_record *record,
		       gputally_batch_fn on_batch, void *context, struct gputally_error *error);

/*
 * Like gputally_calc_feed(), but takes @size bytes of bare @reports, one after another. If
 * @continues is true, the first of them follows the last report of the previous call. Bare
 * reports cannot tell of a loss, so the caller must know that there was none among them.
 */
int gputally_calc_feed_raw(struct gputally_calc *calc, const void *reports, size_t size,
			   bool continues, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error);

/*
 * Like gputally_calc_feed(), for a calc that was made with the option columns. Takes one
 * interval, from @start_ns to @end_ns. @values has a count for each column, or NAN where that is
 * missing.
 */
int gputally_calc_feed_row(struct gputally_calc *calc, uint64_t start_ns, uint64_t end_ns,
			   const double *values, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error);

/* For a calc with columns: forgets the rows so far, so that results cover only later ones. */
int gputally_calc_forget_rows(struct gputally_calc *calc, struct gputally_error *error);

/*
 * Returns the result of metric number @index over all intervals so far, or NULL past the last
 * metric. The order is that of a batch's columns. Ask again after feeding more records.
 */
const struct gputally_result *gputally_calc_result(struct gputally_calc *calc, size_t index);

/* Returns the counts of @calc's intervals and losses. Each record that is fed updates them. */
const struct gputally_totals *gputally_calc_totals(const struct gputally_calc *calc);

/*
 * A calc with GPUTALLY_CALC_BY_CONTEXT or GPUTALLY_CALC_BY_MARKER divides the run into shares, one
 * for each context or marker. Returns share number @index, in the order of their ids, or NULL past
 * the last. The last share has the id GPUTALLY_NO_CONTEXT, and holds what belongs to no other, so
 * that the shares add up to the whole run. The struct is valid until the next record is fed.
 */
const struct gputally_context *gputally_calc_context(const struct gputally_calc *calc,
						     size_t index);

/*
 * Returns the result of metric number @index within share number @context, or NULL if there is no
 * such metric or share. The result is valid until the next record is fed.
 */
const struct gputally_result *gputally_calc_context_result(struct gputally_calc *calc,
							   size_t context, size_t index);

/* Samples were lost inside the span. Its values hold, unless their status says otherwise. */
#define GPUTALLY_SPAN_LOST		(1U << 0)
#define GPUTALLY_SPAN_FREQUENCY_CHANGED	(1U << 1)
/* The stream ended or was reconfigured inside the span. Its values end there, or are n/a. */
#define GPUTALLY_SPAN_CUT		(1U << 2)
/* The stream was stopped for a while inside the span, and the values leave that out. */
#define GPUTALLY_SPAN_PAUSED		(1U << 3)

/* A query whose context was switched out. The values leave out that time, and what ran then. */
#define GPUTALLY_SPAN_SPLIT		(1U << 8)
/* A query during which another engine worked. Values that could include its work are n/a. */
#define GPUTALLY_SPAN_OVERLAPPED	(1U << 9)

/* What one piece of work cost: the result of a span or of a query. */
struct gputally_span {
	uint64_t id;
	uint32_t flags;		/* GPUTALLY_SPAN_* */
	uint32_t reports;	/* how many followed the report at the start, up to the end */
	uint64_t start_ns;
	uint64_t end_ns;
	/* The time between the call that asked for each edge, and the report it was put at. */
	uint64_t start_uncertainty_ns;
	uint64_t end_uncertainty_ns;
	uint64_t frequency_hz;	/* the core's average; 0 if no clock is counted */
	const union gputally_value *values;	/* in the order of gputally_calc_result() */
	const uint8_t *status;			/* an enum gputally_status for each value */
	/* Of a query: each register that the pool's options list, at the begin and at the end. */
	const uint32_t (*registers)[2];
	uint64_t unmeasured_ns;		/* the part of its time whose counts are lost */
};

#define GPUTALLY_MAX_SPANS	(1 << 20)	/* that are open, or finished and unread */

/*
 * A span measures all that the GPU does between two calls, which are its edges. Spans may nest
 * and overlap. Counters are known only at reports, so each edge is put at the nearest report. On
 * AMD GPUs, and on Intel's when polling, the call itself takes a report. Elsewhere, call
 * gputally_stream_sync() before the end if no work may be missed. An edge needs room in the
 * stream's ring, so read the stream often enough, or the calls that set one fail with -ENOSPC.
 * gputally_span_next() gives the results.
 *
 * This call begins a span on @stream. @id is any number that the caller knows the span by.
 */
int gputally_span_begin(struct gputally_stream *stream, uint64_t id, struct gputally_error *error);

/* Ends the newest open span of @stream that has this @id. */
int gputally_span_end(struct gputally_stream *stream, uint64_t id, struct gputally_error *error);

/* Ends the span @ended and begins @begun at one instant, so that no count falls between them. */
int gputally_span_switch(struct gputally_stream *stream, uint64_t ended, uint64_t begun,
			 struct gputally_error *error);

/*
 * For a calc with GPUTALLY_CALC_SPANS: returns 1 and stores the next finished span in *@span, or
 * returns 0 if none is finished. The span belongs to the calc, and is valid until the next call.
 * Unless @stream is NULL, the call first feeds the calc every record of that stream. With @wait,
 * it also waits about one period for a span that has ended and lacks only its last report.
 */
int gputally_span_next(struct gputally_calc *calc, struct gputally_stream *stream, bool wait,
		       const struct gputally_span **span, struct gputally_error *error);

/*
 * A query measures one piece of work exactly, because the GPU itself reads the counters: the
 * caller puts the commands of a begin and an end around the work, in a command buffer of its own.
 * A pool has numbered queries, which can be used again and again. See
 * Documentation/using/queries.rst.
 */
struct gputally_pool;

#define GPUTALLY_POOL_MAX_REGISTERS	16

struct gputally_pool_options {
	size_t size;
	uint32_t count;		/* of queries; 1 by default */
	uint32_t queue;		/* enum gputally_queue. Intel's render engine is GRAPHICS */
	const char *metrics;	/* as in struct gputally_calc_options */
	/* Intel: the offsets of more registers to read, which the driver must let commands read. */
	const uint32_t *registers;
	size_t register_count;
};

/*
 * Makes *@pool, whose queries count the metrics of @stream. The stream must have been opened with
 * GPUTALLY_STREAM_QUERIES, and must outlive its pools. The pools start the stream if need be, and
 * read its records, so the caller must do neither.
 */
int gputally_pool_new(struct gputally_stream *stream, const struct gputally_pool_options *options,
		      struct gputally_pool **pool, struct gputally_error *error);

/*
 * Makes *@pool, whose queries count the pipeline statistics of the Intel GPU @target. Such
 * queries need no stream, no module and no privilege.
 */
int gputally_pool_new_statistics(const struct gputally_target *target,
				 const struct gputally_pool_options *options,
				 struct gputally_pool **pool, struct gputally_error *error);

/* Frees @pool. The memory that was bound to it still belongs to the caller. */
void gputally_pool_free(struct gputally_pool *pool);

/*
 * Returns the metric of value number @index in @pool's results, or NULL past the last. Unless
 * @type is NULL, it stores the type of that value there.
 */
const struct gputally_metric *gputally_pool_metric(const struct gputally_pool *pool, size_t index,
						   enum gputally_type *type);

/* Returns how many bytes of memory gputally_pool_bind() needs for @pool. */
size_t gputally_pool_size(const struct gputally_pool *pool);

/*
 * Gives @pool the memory that its queries write to: @memory for the CPU, which is at @gpu_address
 * for the GPU. Both must be multiples of 64, and the CPU must see the GPU's writes without a
 * flush. The caller keeps the memory mapped while it uses the pool. The call clears the memory,
 * and forgets all queries.
 */
int gputally_pool_bind(struct gputally_pool *pool, void *memory, uint64_t gpu_address,
		       struct gputally_error *error);

/* AMD: count on from the last query, without a reset. Metrics that need the time are n/a. */
#define GPUTALLY_QUERY_ACCUMULATE	(1U << 0)

/*
 * Writes the GPU commands that begin query number @query of @pool into @dwords, which has room for
 * @capacity dwords. The caller submits them. @flags is 0 or GPUTALLY_QUERY_ACCUMULATE. Returns the
 * number of dwords, which is the same for every @query, or fails with -ENOSPC if they do not fit.
 * With @dwords NULL, it only returns that number.
 *
 * Once its begin is written, a query is not ready until the GPU has run its next end. Intel's
 * queries may nest and overlap. On AMD, end each query before the next begins.
 */
int gputally_query_begin(struct gputally_pool *pool, uint32_t query, uint32_t flags,
			 uint32_t *dwords, size_t capacity, struct gputally_error *error);

/* Like gputally_query_begin(), but writes the commands that end query number @query. */
int gputally_query_end(struct gputally_pool *pool, uint32_t query, uint32_t *dwords,
		       size_t capacity, struct gputally_error *error);

/* Returns whether the GPU has run the end of query number @query. Makes no system call. */
bool gputally_query_ready(const struct gputally_pool *pool, uint32_t query);

/*
 * Stores the result of query number @query in *@span, or fails with -EAGAIN until the query is
 * ready. The span belongs to @pool, and is valid until the pool's next result. Its id is @query,
 * and its times are on the GPU's own clock. The results of pipeline statistics have no times.
 */
int gputally_query_result(struct gputally_pool *pool, uint32_t query,
			  const struct gputally_span **span, struct gputally_error *error);

/*
 * Intel's Metrics Discovery API (MDAPI) takes a query's result from a driver as a binary struct.
 * The calls below describe and write that struct. These are the types of its fields.
 */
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

/*
 * Describes the layout of MDAPI's result on the GPU @target: that of its counters, or with
 * @statistics, that of its pipeline statistics. Stores an array in *@fields, which the caller
 * must free(), and returns its length.
 */
int gputally_mdapi_fields(const struct gputally_target *target, bool statistics,
			  struct gputally_mdapi_field **fields, struct gputally_error *error);

/*
 * Writes the result of query number @query of @pool in MDAPI's layout to @bytes, which has room
 * for @capacity bytes, and returns the size. With @bytes NULL, it only returns the size. Fails
 * with -ENOSPC if the result does not fit, and with -ENODATA if the query's values are lost or
 * if one of its counters is n/a.
 */
int gputally_mdapi_from_query(struct gputally_pool *pool, uint32_t query, void *bytes,
			      size_t capacity, struct gputally_error *error);

/*
 * Like gputally_mdapi_from_query(), for all that happened from the first to the last of @count
 * bare @reports, which come from a stream of the GPU @target.
 */
int gputally_mdapi_from_reports(const struct gputally_target *target, const void *reports,
				size_t count, void *bytes, size_t capacity,
				struct gputally_error *error);

/*
 * A recording is a file with a target, a set and a stream's records. The file may be a pipe.
 * Documentation/reference/recording.rst describes the format.
 */
struct gputally_recording;

/*
 * Writes the start of a recording to @file, which stays the caller's: the stream's @target, and
 * the @set that it counts. @metrics lists what readers show by default, or is NULL for all.
 */
int gputally_recording_begin(FILE *file, const struct gputally_target *target,
			     const struct gputally_set *set, const char *metrics,
			     struct gputally_error *error);

/*
 * Writes @record to @file with its checksums, and flushes it. The stream's END record must come
 * last: it tells readers that the recording is whole. If ftello() works on @file, as it does not
 * on a pipe, readers also notice when whole records have been taken out of the middle.
 */
int gputally_recording_append(FILE *file, const struct gputally_record *record,
			      struct gputally_error *error);

/* A note is a fact about the run that a recording keeps as text, such as the command's status. */
#define GPUTALLY_RECORD_NOTE		0x8004
#define GPUTALLY_NOTE_MAX_KEY		127
#define GPUTALLY_NOTE_MAX_VALUE		(1 << 20)

/*
 * Writes a note to the recording @file, between any two records. To note what is known only
 * after the stream has ended, keep a copy of the END record, and append that after the notes.
 *
 * @key is made of letters, digits and the signs "_.-". The same key may be used again and again.
 * @value is UTF-8, without control characters other than tabs and line ends. The two limits above
 * are in bytes. Anything else fails with -EINVAL, and writes nothing.
 */
int gputally_recording_note(FILE *file, const char *key, const char *value,
			    struct gputally_error *error);

/*
 * gputally_recording_next() gives each note as a record, at the place where it was written.
 * Returns whether @record is a note that keeps to the rules above. If it is, *@key and *@value
 * point to its text, which is valid as long as the record.
 */
bool gputally_note_get(const struct gputally_record *record, const char **key, const char **value);

/*
 * Makes *@recording, by reading the start of @file, which is in our format or in that of IGT's
 * i915-perf or xe-perf. The caller keeps the file open until it has closed the recording.
 *
 * IGT's files only name their set. The set of such a recording therefore has that name and guid,
 * but no registers, and only the metrics that every set counts alike. For the other metrics, find
 * a set of that name in a catalog.
 */
int gputally_recording_open(FILE *file, struct gputally_recording **recording,
			    struct gputally_error *error);

/* Frees @recording, with its target and set. It does not close the file. */
void gputally_recording_close(struct gputally_recording *recording);

/* Returns the description of the GPU that @recording was made on. */
const struct gputally_target *gputally_recording_target(const struct gputally_recording *recording);

/* Returns the set that was counted. It belongs to @recording, which must outlive its calcs. */
const struct gputally_set *gputally_recording_set(const struct gputally_recording *recording);

/* Returns the list of metrics that @recording wants shown by default, or NULL for all. */
const char *gputally_recording_metrics(const struct gputally_recording *recording);

/*
 * Reads the next record of @recording. Returns 1 and stores it in *@record, where it is valid
 * until the next call, or returns 0 after the END record. A truncated file gives every whole
 * report, then -ENODATA. A damaged file gives the records before the damage, then -EBADMSG. The
 * message names the place, and each later call fails in the same way.
 *
 * Data after the END record is damage too, but only the call after END looks for it. A caller
 * that expects another recording in the same file stops at END, and opens that one next.
 */
int gputally_recording_next(struct gputally_recording *recording,
			    const struct gputally_record **record, struct gputally_error *error);

#ifdef __cplusplus
}
#endif

#endif
