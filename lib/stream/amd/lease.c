// SPDX-License-Identifier: MIT
/*
 * The lease of the packet source: amdgpu's stable power state, held on a context.
 *
 * The state keeps the graphics core powered and the counters clocked. It ends with its context,
 * and so with this process. The module takes its lease in the same way; see kmod/amd/lease.c.
 */
#include <stdlib.h>

#include "client.h"

#define FEATURE_MASK	"/sys/module/amdgpu/parameters/ppfeaturemask"

static uint32_t present_level(const struct amd_lease *lease, const struct amd_client *client)
{
	union drm_amdgpu_ctx_out out;

	if (tally_client_context_op(client, lease->holder, AMDGPU_CTX_OP_GET_STABLE_PSTATE, 0,
				    &out))
		return AMDGPU_CTX_STABLE_PSTATE_NONE;
	return out.pstate.flags;
}

static int ask_for(const struct amd_client *client, uint32_t context, uint32_t level)
{
	return tally_client_context_op(client, context, AMDGPU_CTX_OP_SET_STABLE_PSTATE, level,
				       NULL);
}

/* Asking for the level in force changes nothing, but is refused if another context owns it. */
static bool another_owns(const struct amd_lease *lease, const struct amd_client *client,
			 uint32_t context)
{
	return ask_for(client, context, lease->level) == -EBUSY;
}

static bool amdgpu_allows_gfxoff(void)
{
	char mask[GPUTALLY_NAME_SIZE];

	tally_read_word(FEATURE_MASK, mask);
	return !*mask || (strtoul(mask, NULL, 0) & PP_GFXOFF_MASK);
}

/* A stable level that the user or another program has chosen is kept, and serves as the lease. */
int tally_amd_lease_take(struct amd_lease *lease, const struct amd_client *client,
			 struct gputally_error *error)
{
	int ret = tally_client_new_context(client, AMDGPU_CTX_PRIORITY_NORMAL, &lease->holder) ?:
		  tally_client_new_context(client, AMDGPU_CTX_PRIORITY_NORMAL, &lease->prober);

	if (!ret && !present_level(lease, client))
		ret = ask_for(client, lease->holder, AMDGPU_CTX_STABLE_PSTATE_STANDARD);
	lease->level = present_level(lease, client);
	if (lease->level) {
		lease->has_owner = another_owns(lease, client, lease->prober);
		return 0;
	}
	if (!amdgpu_allows_gfxoff())
		return 0;
	errno = ret ? -ret : ENOTSUP;
	return tally_fail_errno(error,
				"this GPU powers its core off when idle, which loses the counts, and amdgpu did not grant the stable power state that prevents it");
}

/*
 * Any write to power_dpm_force_performance_level takes the state from its owner. So this also
 * notices a level that was changed and changed back since the last call.
 */
bool tally_amd_lease_holds(const struct amd_lease *lease, const struct amd_client *client)
{
	if (!lease->level)
		return true;
	if (present_level(lease, client) != lease->level ||
	    another_owns(lease, client, lease->prober) != lease->has_owner)
		return false;
	/* A context that gives up its level stays the owner, so only the level shows that. */
	if (lease->has_owner)
		return present_level(lease, client) == lease->level;
	/* After a write to sysfs, the prober's request has set the level again, and now owns it. */
	return !another_owns(lease, client, lease->holder);
}
