// SPDX-License-Identifier: MIT
/*
 * A DRM driver's OA stream, made to look like one of the module's.
 *
 * The drivers say that reports were lost, but not how many or where. As in the
 * module, the gaps between the timer's reports tell both.
 */
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "drm_oa.h"
#include "gpu/report_id.h"
#include "gpu/target.h"
#include "stream/packer.h"
#include "stream/stream.h"

#define READ_SIZE	(64 << 10)
#define READ_ROOM	(2 * READ_SIZE)	/* what one read can become, and a few records more */
#define QUEUE_SIZE	(32 << 20)	/* the driver's whole buffer; used only as far as needed */
#define KEEP_FOR_END	256
#define DRIVER_TIMER_MS	5

struct drm_stream {
	struct gputally_stream stream;
	struct oa_sink sink;
	struct drm_gpu gpu;
	const struct id_layout *layout;
	struct packer packer;
	uint64_t period_ticks, period_ns;
	uint64_t ticks_per_count;	/* of the timestamp register */
	uint64_t wrap_ns;		/* in which that goes round */
	bool started;
	bool is_filtered;		/* the driver leaves reports out, so a gap is no loss */

	uint64_t timestamp;	/* that register, extended to 64 bits */
	uint64_t timestamp_ns;	/* when it was read, or 0 */
	uint64_t next_clock_ns;
	uint64_t newest_time;	/* of a report since the start, or 0 */
	uint64_t timer_time;	/* up to which periodic reports are accounted for */
	bool in_phase;		/* that is the time of one, not of the start */
	uint64_t flagged_at;	/* by when a loss that has shown no gap yet had happened, or 0 */
	uint16_t gap_cause;
	uint8_t buffer[READ_SIZE];
};

static struct drm_stream *drm_of(struct gputally_stream *stream)
{
	return (struct drm_stream *)stream;
}

static struct drm_stream *sink_to_drm(struct oa_sink *sink)
{
	return (struct drm_stream *)((char *)sink - offsetof(struct drm_stream, sink));
}

/* Nothing reads the register between the caller's calls, so the CPU's clock counts its wraps. */
static void extend_timestamp(struct drm_stream *drm, uint64_t raw, uint64_t now_ns)
{
	uint64_t growth = (raw - drm->timestamp) & INTEL_TIMESTAMP_MASK;
	double turns = (double)(now_ns - drm->timestamp_ns) / (double)drm->wrap_ns -
		       (double)growth / INTEL_TIMESTAMP_MASK + 0.5;

	if (drm->timestamp_ns && turns >= 1)
		growth += (uint64_t)turns * (INTEL_TIMESTAMP_MASK + 1);
	drm->timestamp += growth;
	drm->timestamp_ns = now_ns;
}

/* If the driver will not say, time stands still; the next read() will fail too. */
static struct gputally_clock read_clock(struct drm_stream *drm)
{
	struct gputally_clock clock = { .cpu_before_ns = tally_now_ns() };
	uint64_t raw;

	if (!drm->gpu.driver->read_clock(&drm->gpu, &raw))
		extend_timestamp(drm, raw, clock.cpu_before_ns);
	clock.gpu_time = drm->timestamp * drm->ticks_per_count;
	clock.cpu_after_ns = tally_now_ns();
	return clock;
}

static void send_clock(struct drm_stream *drm, struct gputally_clock clock)
{
	struct gputally_record_clock record = { RECORD_HEADER(CLOCK, record), clock };

	if (tally_packer_room(&drm->packer) > KEEP_FOR_END)
		tally_packer_record(&drm->packer, &record.header);
	drm->next_clock_ns = clock.cpu_after_ns + NSEC_PER_SEC;
}

static void send_loss(struct drm_stream *drm, uint64_t count)
{
	tally_packer_lost(&drm->packer, count, drm->gap_cause ?: GPUTALLY_LOST_HARDWARE);
	drm->flagged_at = 0;
}

/* How many periodic reports were due after the last one that is accounted for, up to @time. */
static uint64_t due_by(const struct drm_stream *drm, uint64_t time)
{
	if (drm->is_filtered || time <= drm->timer_time)
		return 0;
	return (time - drm->timer_time) / drm->period_ticks;
}

/* How many are missing before the periodic report at @time. */
static uint64_t gap_before(const struct drm_stream *drm, uint64_t time)
{
	/* Half a period absorbs jitter. */
	uint64_t slack = drm->in_phase ? drm->period_ticks / 2 : 1;

	/* A timer may be slow to begin, so only the driver's word makes that a loss. */
	if (time <= slack || !(drm->in_phase || drm->gap_cause || drm->flagged_at))
		return 0;
	return due_by(drm, time - slack);
}

static void take_report(struct oa_sink *sink, const uint8_t *report)
{
	struct drm_stream *drm = sink_to_drm(sink);
	uint64_t time = tally_packer_time_of(&drm->packer, report);

	if (tally_report_reasons(drm->layout, report) & GPUTALLY_REASON_TIMER) {
		uint64_t gap = gap_before(drm, time);

		if (gap || (drm->flagged_at && time >= drm->flagged_at))
			send_loss(drm, gap);
		drm->gap_cause = 0;
		drm->timer_time = time;
		drm->in_phase = true;
	}
	drm->newest_time = time;
	tally_packer_report(&drm->packer, report);
}

static void take_loss(struct oa_sink *sink, uint16_t cause)
{
	struct drm_stream *drm = sink_to_drm(sink);
	uint64_t now = read_clock(drm).gpu_time;

	if (cause != GPUTALLY_LOST_OVERFLOW) {
		drm->flagged_at = now;
		/* A query's result may be wanted before the next periodic report tells more. */
		if (drm->stream.query_set)
			send_loss(drm, 0);
		return;
	}
	/* The next periodic report gives the count. */
	drm->gap_cause = cause;
	send_loss(drm, 0);
	drm->packer.restart_owed = true;
	tally_packer_set_time(&drm->packer, now);
}

/* Gives up the GPU. */
static void end_stream(struct drm_stream *drm, enum gputally_end_reason reason)
{
	ioctl(drm->stream.fd, OA_STREAM_DISABLE, 0);
	tally_stream_hang_up(&drm->stream, reason);
	drm->started = false;
	tally_packer_end(&drm->packer, reason);
}

/* Whether there may be more to read. */
static bool read_once(struct drm_stream *drm)
{
	if (!drm->started || tally_packer_room(&drm->packer) < READ_ROOM)
		return false;
	if (tally_now_ns() >= drm->next_clock_ns)
		send_clock(drm, read_clock(drm));
	if (!drm->gpu.driver->read(drm->stream.fd, drm->buffer, sizeof(drm->buffer), &drm->sink))
		return true;
	if (errno != EAGAIN && errno != EINTR)
		end_stream(drm, GPUTALLY_END_FAULT);
	return drm->started && errno == EINTR;
}

static int refuse_if_full(struct drm_stream *drm, struct gputally_error *error)
{
	if (tally_packer_room(&drm->packer) >= READ_ROOM)
		return 0;
	return tally_fail(error, ENOSPC, "too many records are unread: read them first");
}

static int drm_start(struct gputally_stream *stream, struct gputally_error *error)
{
	struct drm_stream *drm = drm_of(stream);
	struct gputally_clock clock;
	int ret;

	if (drm->started)
		return 0;
	ret = tally_stream_refuse_if_ended(stream, error) ?: refuse_if_full(drm, error);
	if (ret)
		return ret;
	if (ioctl(stream->fd, OA_STREAM_ENABLE, 0))
		return tally_fail_errno(error, "%s did not enable its stream",
					drm->gpu.driver->name);

	clock = read_clock(drm);
	send_clock(drm, clock);
	tally_packer_set_time(&drm->packer, clock.gpu_time);
	drm->packer.restart_owed = true;
	drm->newest_time = 0;
	drm->timer_time = clock.gpu_time;
	drm->in_phase = false;
	drm->gap_cause = 0;
	drm->started = true;
	return 0;
}

/* i915 sees new reports only when its timer fires, so having none proves nothing until then. */
static bool await_driver(struct drm_stream *drm)
{
	struct pollfd readable = { drm->stream.fd, POLLIN };
	uint64_t deadline = tally_now_ns() + 2 * DRIVER_TIMER_MS * NSEC_PER_MSEC;
	int ready;

	if (!drm->started || refuse_if_full(drm, NULL))
		return false;
	do {
		ready = poll(&readable, 1, 2 * DRIVER_TIMER_MS);
	} while (ready < 0 && errno == EINTR && tally_now_ns() < deadline);
	return ready > 0 && readable.revents == POLLIN;
}

/*
 * Reads until the driver has no more, or a report is as new as the call. A filtered stream is
 * waited for only once: i915 calls it readable for each report that it then leaves out.
 */
static int flush(struct drm_stream *drm, struct gputally_mark *mark, struct gputally_error *error)
{
	uint64_t now = drm->started ? read_clock(drm).gpu_time : 0;
	bool may_wait = true;

	while (drm->newest_time < now) {
		if (read_once(drm))
			continue;
		if (!may_wait || !await_driver(drm))
			break;
		may_wait = !drm->is_filtered;
	}
	mark->out_gpu_time = now;
	mark->out_sample_time = drm->newest_time;
	return tally_stream_refuse_if_ended(&drm->stream, error) ?: refuse_if_full(drm, error);
}

static int drm_mark(struct gputally_stream *stream, struct gputally_mark *mark,
		    struct gputally_error *error)
{
	struct drm_stream *drm = drm_of(stream);
	struct gputally_clock clock;
	int ret;

	if (mark->flags & GPUTALLY_MARK_FLUSH_ONLY)
		return flush(drm, mark, error);

	clock = read_clock(drm);
	if (!drm->started)
		clock.gpu_time = 0;
	ret = drm->started ? gputally_stream_sync(stream, error) : flush(drm, mark, error);
	if (!ret)
		tally_packer_mark(&drm->packer, mark, clock);
	return ret;
}

/* Disabling a stream discards what is unread, so what will not come by then is counted as lost. */
static void drain_and_disable(struct drm_stream *drm)
{
	struct gputally_clock clock = read_clock(drm);
	uint64_t missing;

	gputally_stream_sync(&drm->stream, NULL);
	if (!drm->started)
		return;
	missing = due_by(drm, clock.gpu_time);
	if (missing || drm->flagged_at)
		send_loss(drm, missing);
	send_clock(drm, read_clock(drm));
	ioctl(drm->stream.fd, OA_STREAM_DISABLE, 0);
	drm->started = false;
}

static int drm_stop(struct gputally_stream *stream, uint32_t flags, struct gputally_error *error)
{
	struct drm_stream *drm = drm_of(stream);

	if (drm->started)
		drain_and_disable(drm);
	if ((flags & GPUTALLY_STOP_FINAL) && !stream->counts.end_reason)
		end_stream(drm, GPUTALLY_END_CLOSED);
	return 0;
}

static int drm_next(struct gputally_stream *stream, const struct gputally_record **record,
		    struct gputally_error *error)
{
	struct drm_stream *drm = drm_of(stream);
	bool more = true;

	while (!(*record = tally_packer_next(&drm->packer)) && more)
		more = read_once(drm);
	return !!*record;
}

static void drm_update_counts(struct gputally_stream *stream)
{
	tally_packer_counts(&drm_of(stream)->packer, &stream->counts);
}

static uint64_t drm_period_ns(const struct gputally_stream *stream)
{
	return stream->counts.end_reason ? 0 : ((const struct drm_stream *)stream)->period_ns;
}

static void drm_fini(struct gputally_stream *stream)
{
	tally_packer_fini(&drm_of(stream)->packer);
	close(drm_of(stream)->gpu.fd);
}

static const struct stream_ops drm_ops = {
	.start = drm_start,
	.stop = drm_stop,
	.mark = drm_mark,
	.next = drm_next,
	.update_counts = drm_update_counts,
	.period_ns = drm_period_ns,
	.fini = drm_fini,
};

/* Sets the target and the period, and returns the timer's exponent. */
static int describe(struct drm_stream *drm, uint64_t period_ns, struct gputally_error *error)
{
	struct gputally_info info = {};
	uint64_t clock_hz, hz;
	int ret, exponent;

	tally_read_pci_identity(drm->gpu.device->sysfs, &info);
	tally_intel_identify(&info);
	ret = tally_drm_describe(&drm->gpu, &info, &clock_hz, error) ?:
	      tally_target_from_info(&info, tally_drm_format(&drm->gpu), "drm", NULL,
				     &drm->stream.target, error);
	if (ret)
		return ret;

	hz = info.out_topology.timestamp_hz;
	exponent = tally_drm_exponent(&drm->gpu, hz, period_ns);
	drm->layout = tally_id_layout(drm->stream.target);
	drm->ticks_per_count = hz / clock_hz;
	drm->wrap_ns = (INTEL_TIMESTAMP_MASK + 1) / clock_hz * NSEC_PER_SEC;
	drm->period_ticks = 2ULL << exponent;
	drm->period_ns = tally_period_ns(hz, exponent);
	return exponent;
}

static int open_with_set(struct drm_stream *drm, const struct gputally_set *set, uint64_t period_ns,
			 struct gputally_error *error)
{
	const struct report_format *format = tally_format(tally_drm_format(&drm->gpu));
	struct gputally_record_config config = { RECORD_HEADER(CONFIG, config), 1, format->id };
	int exponent = describe(drm, period_ns, error), ret;
	struct gputally_oa_write *writes;

	if (exponent < 0)
		return exponent;
	if (tally_packer_init(&drm->packer, format, QUEUE_SIZE))
		return tally_no_memory(error);
	drm->sink = (struct oa_sink){ take_report, take_loss, format->report_size };
	config.period_ns = drm->period_ns;
	snprintf(config.label, sizeof(config.label), "%s", gputally_set_get(set, "name"));
	tally_packer_record(&drm->packer, &config.header);

	ret = gputally_set_writes(set, drm->stream.target, &writes, error);
	if (ret < 0)
		return ret;
	drm->stream.fd = tally_drm_open_oa(&drm->gpu, writes, ret, exponent, error);
	free(writes);
	return drm->stream.fd < 0 ? drm->stream.fd : 0;
}

int tally_drm_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			  const struct gputally_stream_options *options,
			  struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_stream_options known;
	int ret = tally_copy_options(&known, sizeof(known), options, error);
	struct drm_stream *drm;
	int hold;

	if (ret)
		return ret;
	if (known.flags & (GPUTALLY_STREAM_BACKGROUND | GPUTALLY_STREAM_NO_WAKE))
		return tally_fail(error, EOPNOTSUPP,
				  "only the module's streams can run in the background, or leave the GPU asleep");
	if (known.mode || known.reserved)
		return tally_fail(error, EOPNOTSUPP, "a DRM driver's stream has no mode to choose");
	drm = calloc(1, sizeof(*drm));
	if (!drm)
		return tally_no_memory(error);
	drm->stream.ops = &drm_ops;
	drm->stream.fd = -1;

	hold = tally_displace_background(device);
	ret = tally_drm_open(&drm->gpu, device, error);
	drm->gpu.unit = known.unit;
	if (!ret && (known.flags & GPUTALLY_STREAM_QUERIES)) {
		drm->is_filtered = drm->gpu.driver->filters_by_context;
		ret = tally_drm_choose_context(&drm->gpu, &known, error);
	}
	ret = ret ?: open_with_set(drm, set, known.period_ns, error);
	if (hold >= 0)
		close(hold);
	if (ret) {
		gputally_stream_close(&drm->stream);
		return ret;
	}
	drm->stream.process = getpid();
	*stream = &drm->stream;
	return 0;
}
