// SPDX-License-Identifier: MIT
/*
 * The stream that owns the counters. The library has no threads, so the stream's fd is an epoll
 * that becomes readable when a sample is due or a follower wants something, and the work is done
 * when the reader asks for its next record.
 */
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "counters.h"
#include "gpu/target.h"
#include "source.h"

/* Each sample is a submission, whose fence writes the L2 cache back, so they are kept rare. */
#define DEFAULT_PERIOD_NS	(100 * NSEC_PER_MSEC)
#define MIN_PERIOD_NS		NSEC_PER_MSEC
#define PERIOD_NS_PER_VALUE	10000

/* A periodic sample that takes longer is collected at a later tick, and keeps nobody waiting. */
#define TICK_PATIENCE_NS	(50 * NSEC_PER_MSEC)

struct sampler {
	struct amd_queue queue;
	struct amd_counters counters;
	struct amd_sharing sharing;
	struct gputally_info identity;
	struct gputally_stream *reservation;	/* keeps the module's captures away; or NULL */
	bool takes_leftovers, force;
	int timer;
	bool has_served;	/* since the reader was last told that there is no record */
	uint64_t slept_ns;	/* how long the system had been suspended at the start */
	struct {
		struct gputally_record_samples record;
		uint64_t report[AMD_READINGS_SIZE / sizeof(uint64_t)];
	} sample;
};

static struct sampler *sampler_of(struct gputally_stream *stream)
{
	return (struct sampler *)stream;
}

/* With @period_ns 0, the timer stops. */
static void set_timer(const struct sampler *sampler, uint64_t period_ns)
{
	struct timespec period = { (time_t)(period_ns / NSEC_PER_SEC),
				   (long)(period_ns % NSEC_PER_SEC) };

	timerfd_settime(sampler->timer, 0, &(struct itimerspec){ period, period }, NULL);
}

static uint64_t time_suspended_ns(void)
{
	uint64_t awake = tally_now_ns();
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec - awake;
}

/* Closes all that another capture would trip over. In a forked child, it closes only copies. */
static void let_go(struct sampler *sampler)
{
	struct amd_sharing *sharing = &sampler->sharing;

	tally_counters_close(&sampler->counters);
	gputally_stream_close(sampler->reservation);
	sampler->reservation = NULL;
	while (sharing->count)
		close(sharing->followers[--sharing->count].fd);
	if (sharing->listener >= 0)
		close(sharing->listener);
	sharing->listener = -1;
}

static void end_capture(struct sampler *sampler, enum gputally_end_reason reason)
{
	/* The GPU loses its programming in a suspend, and amdgpu does not tell of one. */
	if (reason == GPUTALLY_END_RESET && time_suspended_ns() > sampler->slept_ns + NSEC_PER_SEC)
		reason = GPUTALLY_END_SUSPEND;
	/* A GPU that is dead, or whose driver is leaving, would run no more packets. */
	if (reason != GPUTALLY_END_FAULT && reason != GPUTALLY_END_UNBIND &&
	    reason != GPUTALLY_END_REMOVED)
		tally_counters_stop(&sampler->counters);
	tally_sharing_drop_all(&sampler->sharing,
			       reason == GPUTALLY_END_CLOSED ? GPUTALLY_END_DESERTED : reason);
	let_go(sampler);
	tally_queue_end(&sampler->queue, reason);
}

/* The module hears of a suspend or an unbinding before it happens, and ends the reservation. */
static void heed_module(struct sampler *sampler)
{
	uint32_t reason = sampler->reservation ?
			  gputally_stream_counts(sampler->reservation)->end_reason : 0;

	if (reason)
		end_capture(sampler, reason);
}

static void publish(struct sampler *sampler, const struct gputally_record *record)
{
	tally_queue_add(&sampler->queue, record);
	tally_sharing_broadcast(&sampler->sharing, record);
}

static struct gputally_amd_report *report_of(struct sampler *sampler)
{
	return (void *)sampler->sample.report;
}

static void publish_sample(struct sampler *sampler, uint32_t reason, uint16_t flags)
{
	struct gputally_record_samples *record = &sampler->sample.record;

	report_of(sampler)->reason = reason;
	record->header = (struct gputally_record){
		GPUTALLY_RECORD_SAMPLES, flags, sizeof(*record) + sampler->queue.format.report_size,
	};
	record->gpu_time = report_of(sampler)->time;
	publish(sampler, &record->header);
}

/* A full 32-bit counter stops, and can be emptied only by restarting all counters. */
static int restart_counters(struct sampler *sampler, uint32_t reason)
{
	struct gputally_record_lost lost = {
		{ GPUTALLY_RECORD_LOST, GPUTALLY_LOST_OVERFLOW, sizeof(lost) },
	};
	int ret = tally_counters_restart(&sampler->counters, report_of(sampler));

	if (ret)
		return ret;
	/* Whatever was counted between the last latch and the restart is lost. */
	publish(sampler, &lost.header);
	publish_sample(sampler, reason, GPUTALLY_SAMPLES_RESTART);
	return 0;
}

/* This may end the capture. Returns false if the GPU has yet to answer. */
static bool take_sample(struct sampler *sampler, uint32_t reason, uint64_t patience_ns)
{
	int ret;

	heed_module(sampler);
	if (!sampler->queue.started)
		return true;
	ret = tally_counters_sample(&sampler->counters, patience_ns, report_of(sampler));
	if (!ret)
		publish_sample(sampler, reason, 0);
	if (!ret && tally_counters_near_limit(&sampler->counters))
		ret = restart_counters(sampler, reason);
	if (ret > 0)
		heed_module(sampler);
	if (ret > 0 && sampler->queue.started)
		end_capture(sampler, ret);
	return ret >= 0;
}

/* Delivers a sample that is newer than this call, unless the capture is stopped or ends. */
static void flush(struct sampler *sampler)
{
	if (sampler->counters.submitted_ns)
		take_sample(sampler, GPUTALLY_AMD_REASON_TIMER, JOB_PATIENCE_NS);
	take_sample(sampler, GPUTALLY_AMD_REASON_FLUSH, JOB_PATIENCE_NS);
}

static int check_idle(struct sampler *sampler, struct gputally_error *error)
{
	if (sampler->force)
		return 0;
	return tally_counters_check_idle(&sampler->counters, sampler->takes_leftovers, error);
}

static int sampler_start(struct gputally_stream *stream, struct gputally_error *error)
{
	struct sampler *sampler = sampler_of(stream);
	int ret;

	if (sampler->queue.started)
		return 0;
	heed_module(sampler);
	ret = tally_queue_check(&sampler->queue, error) ?: check_idle(sampler, error) ?:
	      tally_counters_start(&sampler->counters, error);
	if (ret)
		return ret;
	sampler->slept_ns = time_suspended_ns();
	tally_queue_set_started(&sampler->queue, true);
	set_timer(sampler, sampler->queue.config.period_ns);
	flush(sampler);
	return 0;
}

static int sampler_stop(struct gputally_stream *stream, uint32_t flags,
			struct gputally_error *error)
{
	struct sampler *sampler = sampler_of(stream);

	flush(sampler);
	if (stream->counts.end_reason)
		return 0;
	tally_queue_set_started(&sampler->queue, false);
	set_timer(sampler, 0);
	tally_counters_stop(&sampler->counters);
	tally_sharing_drop_all(&sampler->sharing, GPUTALLY_END_DESERTED);
	if (flags & GPUTALLY_STOP_FINAL)
		end_capture(sampler, GPUTALLY_END_CLOSED);
	return 0;
}

/* Gives every started reader a sample, and then the marker. */
static int set_marker(struct sampler *sampler, const char name[GPUTALLY_LABEL_SIZE], uint64_t time)
{
	struct gputally_record_edge edge = {
		{ GPUTALLY_RECORD_EDGE, GPUTALLY_MARK_NAMED, sizeof(edge) }, { time, time, time },
	};

	flush(sampler);
	if (!sampler->queue.started)
		return -ENOENT;
	memcpy(edge.name, name, sizeof(edge.name));
	publish(sampler, &edge.header);
	return 0;
}

static int sampler_mark(struct gputally_stream *stream, struct gputally_mark *mark,
			struct gputally_error *error)
{
	struct sampler *sampler = sampler_of(stream);
	int ret = tally_queue_check(&sampler->queue, error);
	uint64_t time = tally_now_ns();

	if (ret)
		return ret;
	if (mark->flags & GPUTALLY_MARK_NAMED)
		ret = set_marker(sampler, mark->name, time);
	else
		flush(sampler);
	ret = tally_stream_refuse_if_ended(stream, error) ?: ret;
	if (!ret)
		tally_queue_mark(&sampler->queue, mark, time);
	return ret;
}

static void serve_follower(struct sampler *sampler)
{
	struct gputally_record_mark answer = { RECORD_HEADER(MARK, answer) };
	struct follower_request request;
	struct follower *follower = tally_sharing_request(&sampler->sharing, &request);

	if (!follower)
		return;
	/* A sample that is under way is older than the request, and so not for a newcomer. */
	if (sampler->counters.submitted_ns)
		take_sample(sampler, GPUTALLY_AMD_REASON_TIMER, JOB_PATIENCE_NS);
	follower->started |= request.kind == FOLLOWER_START && sampler->queue.started;
	if (request.kind == FOLLOWER_MARKER)
		set_marker(sampler, request.name, tally_now_ns());
	else
		flush(sampler);
	if (sampler->queue.stream.counts.end_reason)
		return;
	follower->started &= request.kind != FOLLOWER_STOP;
	answer.cookie = sampler->queue.started ? 0 : ENOENT;
	tally_sharing_send(follower, &answer.header);
}

static void serve(struct sampler *sampler)
{
	struct gputally_producer *counts = &sampler->queue.stream.counts;
	uint64_t ticks;

	heed_module(sampler);
	if (!counts->end_reason && read(sampler->timer, &ticks, sizeof(ticks)) > 0)
		counts->missed_ticks +=
			ticks - take_sample(sampler, GPUTALLY_AMD_REASON_TIMER, TICK_PATIENCE_NS);
	if (counts->end_reason || sampler->sharing.listener < 0)
		return;
	tally_sharing_accept(&sampler->sharing, &sampler->queue);
	serve_follower(sampler);
}

/* It serves once for each series of calls, which therefore ends even if a sample is always due. */
static int sampler_next(struct gputally_stream *stream, const struct gputally_record **record,
			struct gputally_error *error)
{
	struct sampler *sampler = sampler_of(stream);

	*record = tally_packer_next(&sampler->queue.packer);
	if (!*record && !sampler->has_served) {
		serve(sampler);
		sampler->has_served = true;
		*record = tally_packer_next(&sampler->queue.packer);
	}
	sampler->has_served &= !!*record;
	return !!*record;
}

static uint64_t choose_period(const struct amd_gpu *gpu, uint64_t wanted_ns)
{
	uint64_t values = tally_amd_report_size(gpu) / sizeof(uint64_t);
	uint64_t least = MAX(MIN_PERIOD_NS, values * PERIOD_NS_PER_VALUE);
	uint64_t most = amd_safe_period_ns(gpu->generation, gpu->events.list, gpu->events.count);

	return MIN(MAX(wanted_ns ?: DEFAULT_PERIOD_NS, least), most);
}

/* The stream is stopped. After a failure, it is as it was. */
static int take_config(struct sampler *sampler, const struct gputally_config *config,
		       uint64_t period_ns, struct gputally_error *error)
{
	struct gputally_record_config record = {
		RECORD_HEADER(CONFIG, record), sampler->queue.config.generation + 1,
		GPUTALLY_FORMAT_AMD_PMU,
	};
	struct gputally_stream *stream = &sampler->queue.stream;
	struct amd_gpu gpu = sampler->counters.gpu;
	struct gputally_target *target;
	int ret;

	gpu.events.count = config->count;
	if (config->count)
		memcpy(gpu.events.list, (const void *)(uintptr_t)config->entries,
		       config->count * sizeof(*gpu.events.list));
	sampler->identity.out_amd_topology = gpu.topology;
	ret = tally_target_from_info(&sampler->identity, 0, "drm", &gpu, &target, error);
	if (ret)
		return ret;
	ret = tally_amd_check_events(target, sampler->counters.chip, &gpu, error) ?:
	      tally_amd_note_power_level(target, error);
	if (ret) {
		gputally_target_free(target);
		return ret;
	}

	tally_target_replace(&stream->target, target);
	sampler->counters.gpu = gpu;
	record.period_ns = choose_period(&gpu, period_ns);
	memcpy(record.label, config->label, sizeof(record.label));
	tally_queue_configure(&sampler->queue, &record, tally_amd_report_size(&gpu));
	return 0;
}

static int sampler_configure(struct gputally_stream *stream, const struct gputally_config *config,
			     struct gputally_error *error)
{
	struct sampler *sampler = sampler_of(stream);
	bool was_started = sampler->queue.started;
	int ret = tally_queue_check(&sampler->queue, error);

	if (ret)
		return ret;
	sampler_stop(stream, 0, NULL);
	ret = tally_stream_refuse_if_ended(stream, error) ?:
	      take_config(sampler, config, config->period_ns ?: sampler->queue.config.period_ns,
			  error);
	if (was_started && !stream->counts.end_reason && sampler_start(stream, NULL))
		end_capture(sampler, GPUTALLY_END_FAULT);
	return ret;
}

static void sampler_fini(struct gputally_stream *stream)
{
	struct sampler *sampler = sampler_of(stream);

	let_go(sampler);
	if (sampler->timer >= 0)
		close(sampler->timer);
	tally_packer_fini(&sampler->queue.packer);
}

static const struct stream_ops sampler_ops = {
	.start = sampler_start,
	.stop = sampler_stop,
	.mark = sampler_mark,
	.next = sampler_next,
	.update_counts = tally_queue_update_counts,
	.period_ns = tally_queue_period_ns,
	.configure = sampler_configure,
	.fini = sampler_fini,
};

static int make_fd(struct sampler *sampler, struct gputally_error *error)
{
	int *fd = &sampler->queue.stream.fd;
	/* A reservation has records too, but only its end matters, which epoll always reports. */
	struct epoll_event readable = { EPOLLIN }, ended = {};

	sampler->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	*fd = epoll_create1(EPOLL_CLOEXEC);
	if (sampler->timer < 0 || *fd < 0 ||
	    epoll_ctl(*fd, EPOLL_CTL_ADD, sampler->timer, &readable) ||
	    (sampler->sharing.listener >= 0 &&
	     epoll_ctl(*fd, EPOLL_CTL_ADD, sampler->sharing.listener, &readable)) ||
	    (sampler->reservation &&
	     epoll_ctl(*fd, EPOLL_CTL_ADD, sampler->reservation->fd, &ended)))
		return tally_fail_errno(error, "making the stream's timer");
	return 0;
}

/*
 * Makes sure that no other capture of gputally's begins, as far as this process can. Without
 * sockets, or with --force, the sampler does without its name and so without followers.
 */
static int exclude_others(struct sampler *sampler, const struct gputally_device *device,
			  const struct gputally_config *config, uint64_t period_ns,
			  struct gputally_error *error)
{
	/* The label and the period are for "gputally list" to show. */
	struct gputally_config shown = {
		GPUTALLY_CONFIG_AMD_PMU, .period_ns = period_ns ?: DEFAULT_PERIOD_NS,
	};
	bool excludes_module;
	int ret;

	sampler->sharing.listener = tally_sharing_socket(device->target, true);
	if (sampler->sharing.listener == -EADDRINUSE && !sampler->force)
		return tally_fail(error, EADDRINUSE, "another process is capturing");
	memcpy(shown.label, config->label, sizeof(shown.label));
	ret = tally_amd_reserve(device, &shown, &sampler->reservation, &excludes_module, error);
	sampler->takes_leftovers = excludes_module && sampler->sharing.listener >= 0;
	return ret;
}

/* Fails with -EADDRINUSE if the GPU has a sampler already. */
int tally_amd_sampler_open(const struct gputally_device *device,
			   const struct gputally_config *config,
			   const struct gputally_stream_options *options,
			   struct gputally_stream **stream, struct gputally_error *error)
{
	const struct amd_chip *chip;
	struct sampler *sampler;
	int ret;

	if (options->mode || options->reserved ||
	    (options->flags & ~(uint64_t)GPUTALLY_STREAM_FORCE))
		return tally_fail(error, EOPNOTSUPP,
				  "only the module's streams have modes, serve AMD's queries, or run in the background");
	sampler = calloc(1, sizeof(*sampler));
	if (!sampler)
		return tally_no_memory(error);
	sampler->queue.stream = (struct gputally_stream){ &sampler_ops, -1 };
	sampler->counters.client.fd = -1;
	sampler->sharing.listener = -1;
	sampler->timer = -1;
	sampler->force = options->flags & GPUTALLY_STREAM_FORCE;

	tally_read_pci_identity(device->sysfs, &sampler->identity);
	chip = tally_amd_identify(device, &sampler->identity);
	ret = chip ? tally_amd_check_unshared(device, error) :
		     tally_fail(error, ENODEV, "the GPU is no longer bound to amdgpu");
	ret = ret ?: exclude_others(sampler, device, config, options->period_ns, error) ?:
		     make_fd(sampler, error) ?: tally_queue_init(&sampler->queue, error) ?:
		     tally_counters_open(&sampler->counters, device, chip, error) ?:
		     check_idle(sampler, error) ?:
		     take_config(sampler, config, options->period_ns, error);
	if (ret) {
		gputally_stream_close(&sampler->queue.stream);
		return ret;
	}
	sampler->queue.stream.process = getpid();
	*stream = &sampler->queue.stream;
	return 0;
}
