// SPDX-License-Identifier: MIT
/* What samplers and followers have in common: they give their reader the module's records. */
#include "source.h"

/* Samples are taken only while the reader calls, so the queue holds little more than its marks. */
#define QUEUE_SIZE	(4 << 20)
#define KEPT_FREE	(8 * MAX_MESSAGE)	/* for all that one call can add, and for the end */

int tally_queue_init(struct amd_queue *queue, struct gputally_error *error)
{
	queue->format = *tally_format(GPUTALLY_FORMAT_AMD_PMU);
	if (tally_packer_init(&queue->packer, &queue->format, QUEUE_SIZE))
		return tally_no_memory(error);
	return 0;
}

/* The queue must be stopped. */
void tally_queue_configure(struct amd_queue *queue, const struct gputally_record_config *config,
			   size_t report_size)
{
	queue->config = *config;
	queue->config.header.size = sizeof(*config);
	queue->format.report_size = report_size;
	tally_packer_record(&queue->packer, &queue->config.header);
}

/* Samples carry the CPU's time, so the two clocks are one. */
static struct gputally_clock clock_at(uint64_t time)
{
	return (struct gputally_clock){ time, time, time };
}

static void add_clock(struct amd_queue *queue)
{
	struct gputally_record_clock record = {
		RECORD_HEADER(CLOCK, record), clock_at(tally_now_ns()),
	};

	tally_packer_record(&queue->packer, &record.header);
	queue->next_clock_ns = record.clock.gpu_time + NSEC_PER_SEC;
}

void tally_queue_set_started(struct amd_queue *queue, bool started)
{
	if (queue->stream.counts.end_reason || queue->started == started)
		return;
	add_clock(queue);
	queue->started = started;
	queue->packer.restart_owed = true;
	if (started)
		queue->newest_time = 0;
}

static void add_sample(struct amd_queue *queue, const struct gputally_record_samples *samples)
{
	if (samples->gpu_time >= queue->next_clock_ns)
		add_clock(queue);
	queue->packer.restart_owed |= samples->header.flags & GPUTALLY_SAMPLES_RESTART;
	tally_packer_set_time(&queue->packer, samples->gpu_time);
	tally_packer_report(&queue->packer, (const uint8_t *)(samples + 1));
	queue->packer.open->generation = queue->config.generation;
	queue->newest_time = samples->gpu_time;
}

/* Takes a record that is for every started reader. A SAMPLES record has one report. */
void tally_queue_add(struct amd_queue *queue, const struct gputally_record *record)
{
	if (record->type == GPUTALLY_RECORD_SAMPLES)
		add_sample(queue, (const void *)record);
	else
		tally_packer_record(&queue->packer, record);
}

/* Completes a mark that was asked for at @time, once its sample is in the queue. */
void tally_queue_mark(struct amd_queue *queue, struct gputally_mark *mark, uint64_t time)
{
	struct gputally_clock clock = clock_at(time);

	if (!queue->started)
		clock.gpu_time = 0;
	mark->out_gpu_time = clock.gpu_time;
	mark->out_sample_time = queue->newest_time;
	if (!(mark->flags & (GPUTALLY_MARK_FLUSH_ONLY | GPUTALLY_MARK_NAMED)))
		tally_packer_mark(&queue->packer, mark, clock);
}

void tally_queue_end(struct amd_queue *queue, enum gputally_end_reason reason)
{
	if (queue->stream.counts.end_reason)
		return;
	queue->started = false;
	tally_stream_hang_up(&queue->stream, reason);
	tally_packer_end(&queue->packer, reason);
}

/* Fails unless the queue can take whatever a start, a mark or a sample may add. */
int tally_queue_check(const struct amd_queue *queue, struct gputally_error *error)
{
	int ret = tally_stream_refuse_if_ended(&queue->stream, error);

	if (!ret && tally_packer_room(&queue->packer) < KEPT_FREE)
		return tally_fail(error, ENOSPC, "too many records are unread: read them first");
	return ret;
}

void tally_queue_update_counts(struct gputally_stream *stream)
{
	tally_packer_counts(&((struct amd_queue *)stream)->packer, &stream->counts);
}

uint64_t tally_queue_period_ns(const struct gputally_stream *stream)
{
	return stream->counts.end_reason ? 0 : ((const struct amd_queue *)stream)->config.period_ns;
}
