/* SPDX-License-Identifier: MIT */
/* The library as a client of amdgpu: contexts, one buffer, and submissions of PM4 packets. */
#ifndef TALLY_AMD_CLIENT_H
#define TALLY_AMD_CLIENT_H

#include <amdgpu_drm.h>

#include "gpu/pm4.h"
#include "stream/device.h"

/* The client has an address space of its own, so it can choose where its buffer lies. */
#define CLIENT_ADDRESS	0x10000000ULL

/* amdgpu resets the GPU if a job takes more than a minute, so a longer wait is pointless. */
#define JOB_PATIENCE_NS	(90 * NSEC_PER_SEC)

struct amd_client {
	int fd;		/* of the render node */
	void *memory;	/* at CLIENT_ADDRESS for the GPU */
	size_t size;
};

/* Where packets run. amdgpu's scheduler maps each queue to one of the hardware's rings. */
struct amd_job {
	uint32_t context;
	enum gputally_queue queue;
	uint32_t number;	/* among the context's queues of that kind */
	uint64_t fence;		/* of the last submission */
};

/* client.c. The calls without @error return a negative errno. */
int tally_client_open(struct amd_client *client, const struct gputally_device *device, size_t size,
		      struct gputally_error *error);
void tally_client_close(struct amd_client *client);
int tally_client_new_context(const struct amd_client *client, int32_t priority, uint32_t *context);
int tally_client_context_op(const struct amd_client *client, uint32_t context, uint32_t op,
			    uint32_t flags, union drm_amdgpu_ctx_out *out);
int tally_client_submit(const struct amd_client *client, struct amd_job *job,
			struct commands *commands);
int tally_client_wait(const struct amd_client *client, const struct amd_job *job,
		      uint64_t patience_ns);
int tally_client_info(const struct amd_client *client, uint32_t query, void *answer, size_t size);

/* lease.c */
struct amd_lease {
	uint32_t holder;	/* the context that asked for the stable power state */
	uint32_t prober;	/* a second context, to find out whether the state has an owner */
	uint32_t level;		/* AMDGPU_CTX_STABLE_PSTATE_*; NONE if there is no lease */
	bool has_owner;
};

int tally_amd_lease_take(struct amd_lease *lease, const struct amd_client *client,
			 struct gputally_error *error);
bool tally_amd_lease_holds(const struct amd_lease *lease, const struct amd_client *client);

/* window.c */
int tally_amd_set_window(const struct gputally_device *device, const struct amd_gpu *gpu,
			 bool open, struct gputally_error *error);

#endif
