// SPDX-License-Identifier: MIT
/*
 * Which process owns each of xe's exec queues, which reports name by the GuC's id.
 *
 * A new queue belongs to the process that creates it. A queue from before the measurement belongs
 * to the first process that is seen to submit a job to it.
 *
 * Each GT has a GuC with ids of its own, and the counters are those of GT 0. In Linux 6.12, the
 * event of a job does not name the GT. There, the job is followed to the kernel's worker that
 * runs it, whose next event is that of the job's queue, which does.
 */
#include <string.h>

#include "roster.h"

#define QUEUE_FLAG_KERNEL	1
/* A job that is pushed out of this list does no harm: its queue's next job takes its place. */
#define MAX_FOLLOWED_JOBS	256

enum point { QUEUE_CREATED, QUEUE_DESTROYED, JOB_SUBMITTED, JOB_RUN, QUEUE_SCHEDULED };

struct id_state {
	bool has_owner;
	uint32_t owner;
	uint64_t free_ns;	/* when the owner before lost the id; 0 if there was none */
};

struct followed_job {
	uint64_t fence;		/* the address, which tells the job from others; 0 for no job */
	uint32_t guc_id, process;
	bool is_running;
	pid_t worker;		/* the thread that runs it */
};

struct xe_queues {
	struct roster *roster;
	struct trace *trace;
	char address[DRM_NAME_SIZE];
	bool jobs_name_gt;
	bool has_loss;
	uint64_t blind_until_ns;	/* the end of the latest loss of events */

	struct id_state ids[GUC_IDS];
	struct followed_job jobs[MAX_FOLLOWED_JOBS];
	size_t next_job;
};

struct xe_queues *xe_queues_open(struct roster *roster, const char *address,
				 struct gputally_error *error)
{
	struct xe_queues *queues = must(calloc(1, sizeof(*queues)));
	struct trace *trace = trace_new();
	bool listens = trace_listen(trace, "xe", "xe_exec_queue_destroy", QUEUE_DESTROYED, error) &&
		       trace_listen(trace, "xe", "xe_exec_queue_create", QUEUE_CREATED, error) &&
		       trace_listen(trace, "xe", "xe_sched_job_exec", JOB_SUBMITTED, error);

	queues->roster = roster;
	queues->trace = trace;
	queues->jobs_name_gt = trace_has_field(trace, JOB_SUBMITTED, "gt_id");
	copy_drm_name(queues->address, address);
	if (listens && !queues->jobs_name_gt)
		listens = trace_listen(trace, "xe", "xe_sched_job_run", JOB_RUN, error) &&
			  trace_listen(trace, "xe", "xe_exec_queue_submit", QUEUE_SCHEDULED,
				       error) &&
			  trace_listen(trace, "xe", "xe_exec_queue_scheduling_enable",
				       QUEUE_SCHEDULED, error);
	if (listens)
		return queues;
	xe_queues_close(queues);
	return NULL;
}

void xe_queues_close(struct xe_queues *queues)
{
	if (queues)
		trace_free(queues->trace);
	free(queues);
}

static void note_owner(struct xe_queues *queues, uint32_t guc_id, uint32_t process,
		       uint64_t from_ns)
{
	queues->ids[guc_id].owner = process;
	roster_note(queues->roster, NOTE_OWNER,
		    json_pack("{s:i, s:o?, s:I}", "guc_id", (int)guc_id,
			      "process", process == NO_PROCESS ? NULL : json_integer(process),
			      "from_cpu_ns", (json_int_t)from_ns));
}

/*
 * No context has an id between the end of one queue and the start of the next. The change of owner
 * is put in the middle of that time, which allows the most for the drift between the two clocks.
 */
static void set_owner(struct xe_queues *queues, uint32_t guc_id, uint32_t process, uint64_t now_ns)
{
	struct id_state *id = &queues->ids[guc_id];
	uint64_t from_ns = id->free_ns ? id->free_ns + (now_ns - id->free_ns) / 2 : 0;

	id->has_owner = true;
	note_owner(queues, guc_id, process,
		   from_ns > queues->blind_until_ns ? from_ns : queues->blind_until_ns);
}

static uint32_t sender_of(struct xe_queues *queues, const struct trace_event *event)
{
	if (event_number(event, "flags") & QUEUE_FLAG_KERNEL)
		return NO_PROCESS;
	return roster_number_of_pid(queues->roster, event->pid);
}

/* A kernel's queue may be used by any process, as to move its memory, and stays without owner. */
static void follow_job(struct xe_queues *queues, const struct trace_event *event, uint32_t guc_id)
{
	if (queues->ids[guc_id].has_owner || (event_number(event, "flags") & QUEUE_FLAG_KERNEL))
		return;
	if (queues->jobs_name_gt) {
		set_owner(queues, guc_id, sender_of(queues, event), event->time_ns);
		return;
	}
	queues->jobs[queues->next_job++ % MAX_FOLLOWED_JOBS] = (struct followed_job){
		event_number(event, "fence"), guc_id, sender_of(queues, event)
	};
}

/* A worker that takes up a job is done with its last, even if that was never scheduled. */
static void follow_run(struct xe_queues *queues, const struct trace_event *event, uint32_t guc_id)
{
	uint64_t fence = event_number(event, "fence");

	for (size_t i = 0; i < MAX_FOLLOWED_JOBS; i++) {
		struct followed_job *job = &queues->jobs[i];

		if (!job->fence)
			continue;
		if (job->is_running && job->worker == event->thread) {
			job->fence = 0;
		} else if (job->fence == fence && job->guc_id == guc_id) {
			job->is_running = true;
			job->worker = event->thread;
		}
	}
}

static void follow_scheduling(struct xe_queues *queues, const struct trace_event *event,
			      uint32_t guc_id)
{
	for (size_t i = 0; i < MAX_FOLLOWED_JOBS; i++) {
		struct followed_job *job = &queues->jobs[i];

		if (!job->fence || !job->is_running || job->worker != event->thread ||
		    job->guc_id != guc_id)
			continue;
		job->fence = 0;
		if (!event_number(event, "gt_id") && !queues->ids[guc_id].has_owner)
			set_owner(queues, guc_id, job->process, event->time_ns);
	}
}

/* Any id may have changed hands unseen. Each queue's next job will name its owner again. */
static void forget_owners(struct xe_queues *queues, uint64_t from_ns)
{
	for (uint32_t guc_id = 0; guc_id < GUC_IDS; guc_id++) {
		struct id_state *id = &queues->ids[guc_id];

		if ((id->has_owner || id->free_ns) && id->owner != NO_PROCESS)
			note_owner(queues, guc_id, NO_PROCESS, from_ns);
		*id = (struct id_state){};
	}
	memset(queues->jobs, 0, sizeof(queues->jobs));
	queues->has_loss = true;
	queues->blind_until_ns = clock_ns(CLOCK_MONOTONIC);
}

static void take_point(struct xe_queues *queues, const struct trace_event *event)
{
	uint32_t guc_id = event_number(event, "guc_id") % GUC_IDS;
	bool is_of_other_gt = event_number(event, "gt_id");

	if (event->point == QUEUE_SCHEDULED) {
		follow_scheduling(queues, event, guc_id);
	} else if (is_of_other_gt) {
		return;
	} else if (event->point == QUEUE_CREATED) {
		set_owner(queues, guc_id, sender_of(queues, event), event->time_ns);
	} else if (event->point == QUEUE_DESTROYED) {
		queues->ids[guc_id].has_owner = false;
		queues->ids[guc_id].free_ns = event->time_ns;
	} else if (event->point == JOB_SUBMITTED) {
		follow_job(queues, event, guc_id);
	} else {
		follow_run(queues, event, guc_id);
	}
}

static void take_event(const struct trace_event *event, void *context)
{
	struct xe_queues *queues = context;

	if (event->kind != TRACE_POINT)
		roster_follow(queues->roster, event);
	else if (event_text_is(event, "dev", queues->address))
		take_point(queues, event);
	if (event->kind == TRACE_LOSS)
		forget_owners(queues, event->time_ns);
}

bool xe_queues_follow(struct xe_queues *queues)
{
	queues->has_loss = false;
	trace_read(queues->trace, take_event, queues);
	return !queues->has_loss;
}
