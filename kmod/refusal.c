// SPDX-License-Identifier: GPL-2.0
/* The errno and the name of each refusal. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include "refusal.h"

#define REFUSAL(name, error) \
	[GPUTALLY_REFUSED_##name] = { #name, error }

static const struct {
	const char *name;
	int error;
} refusals[] = {
	REFUSAL(CAPABILITY, EACCES),
	REFUSAL(LOCKDOWN, EPERM),
	REFUSAL(FIELD, EINVAL),
	REFUSAL(ENTRY, EINVAL),
	REFUSAL(ENTRY_VALUE, EINVAL),
	REFUSAL(OTHER_CONFIG, EBUSY),
	REFUSAL(SHARED, EBUSY),
	REFUSAL(READERS, EBUSY),
	REFUSAL(TRANSITION, EBUSY),
	REFUSAL(DRIVER, EBUSY),
	REFUSAL(NO_DRIVER, EOPNOTSUPP),
	REFUSAL(UNIT_BUSY, EBUSY),
	REFUSAL(LEASE_MISSING, EBADF),
	REFUSAL(LEASE_TYPE, EBADF),
	REFUSAL(LEASE_FOREIGN, EBADF),
	REFUSAL(LEASE_HELD, EBUSY),
	REFUSAL(BUFFER, EIO),
	REFUSAL(NO_RESPONSE, EIO),
	REFUSAL(ENDED, EPIPE),
	REFUSAL(LEASE_CONFIG, EBADF),
	REFUSAL(UNSAFE, EBUSY),
	REFUSAL(MEDIA_UNIT, EOPNOTSUPP),
	REFUSAL(MODE, EOPNOTSUPP),
	REFUSAL(SLOTS, EINVAL),
	REFUSAL(BANKED, EBUSY),
	REFUSAL(GFXOFF, EBUSY),
	REFUSAL(SRIOV, EOPNOTSUPP),
	REFUSAL(TOPOLOGY, EINVAL),
	REFUSAL(NOT_COUNTING, EIO),
	REFUSAL(INDEX_BUSY, EBUSY),
	REFUSAL(INSTANCE, EINVAL),
	REFUSAL(RESERVED, EBUSY),
	REFUSAL(RING_MEMORY, ENOMEM),
	REFUSAL(FOREGROUND, EBUSY),
	REFUSAL(ASLEEP, EAGAIN),
};

int tally_refuse_at(struct gputally_call *call, enum gputally_refusal refusal, u32 detail,
		    const char *function, unsigned int line)
{
	call->out_refusal = refusal;
	call->out_detail = detail;
	/* A refusal that the table lacks would return 0, and pass for success. */
	if (WARN_ON_ONCE(refusal >= ARRAY_SIZE(refusals) || !refusals[refusal].error))
		return -EINVAL;

	pr_debug("refusal %s, detail %u (%#x), from %s() line %u\n", refusals[refusal].name, detail,
		 detail, function, line);
	return -refusals[refusal].error;
}
