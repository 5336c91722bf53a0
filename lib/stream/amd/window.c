// SPDX-License-Identifier: MIT
/*
 * Opening the counting window for other programs.
 *
 * The window is a state of a hardware ring, and all programs that submit through amdgpu share
 * the same few rings. So packets of ours on each ring can open the window for all of them.
 */
#include <string.h>

#include "client.h"

#define MAX_DWORDS		64

/*
 * A client cannot choose its compute ring. But amdgpu has at most eight on a die, and gives each
 * new queue the ring that has the fewest queues and jobs. A context has four compute queues.
 */
#define COMPUTE_RINGS		8
#define QUEUES_IN_CONTEXT	4

static int set_on_queue(const struct amd_client *client, struct amd_job *job,
			const struct amd_generation *generation, bool open)
{
	const struct amd_switch *sqg_events = &generation->sqg_events;
	struct commands commands = { client->memory, MAX_DWORDS };

	/* Let the work that is under way finish with the window as it was. */
	tally_pm4(&commands, PACKET3_EVENT_WRITE, EVENT_CS_PARTIAL_FLUSH);
	if (job->queue == GPUTALLY_QUEUE_GRAPHICS && sqg_events->offset) {
		tally_pm4(&commands, PACKET3_EVENT_WRITE, EVENT_PS_PARTIAL_FLUSH);
		tally_pm4(&commands, PACKET3_SET_UCONFIG_REG,
			  sqg_events->offset - PACKET3_SET_UCONFIG_REG_START,
			  sqg_events->off | (open ? sqg_events->on : 0));
	}
	tally_pm4_window(&commands, generation, job->queue, open);
	return tally_client_submit(client, job, &commands) ?:
	       tally_client_wait(client, job, JOB_PATIENCE_NS);
}

static int set_on_all_rings(const struct amd_client *client, const struct amd_gpu *gpu, bool open)
{
	struct amd_job job = { .queue = GPUTALLY_QUEUE_COMPUTE };
	int ret = 0;

	for (unsigned int i = 0; !ret && i < COMPUTE_RINGS * (1 + gpu->other_die_count); i++) {
		job.number = i % QUEUES_IN_CONTEXT;
		if (!job.number)
			ret = tally_client_new_context(client, AMDGPU_CTX_PRIORITY_NORMAL,
						       &job.context);
		ret = ret ?: set_on_queue(client, &job, gpu->generation, open);
	}
	if (ret || !gpu->topology.rbs_per_array)
		return ret;
	job = (struct amd_job){ job.context, GPUTALLY_QUEUE_GRAPHICS };
	return set_on_queue(client, &job, gpu->generation, open);
}

/* Opens or closes the window on amdgpu's rings, and returns once the GPU has done so. */
int tally_amd_set_window(const struct gputally_device *device, const struct amd_gpu *gpu,
			 bool open, struct gputally_error *error)
{
	struct amd_client client;
	int ret = tally_client_open(&client, device, MAX_DWORDS * sizeof(uint32_t), error);

	if (!ret) {
		ret = set_on_all_rings(&client, gpu, open);
		if (ret)
			tally_explain(error, "amdgpu did not run the packets for the window: %s",
				      strerror(-ret));
	}
	tally_client_close(&client);
	return ret;
}
