// SPDX-License-Identifier: MIT
/* The module's refusals and end reasons, in words, with the remedy where there is one. */
#include <string.h>

#include "device.h"
#include "gpu/amd.h"

/* Only a loaded module refuses anything, so advice to give a parameter to insmod would fail. */
#define SET_PARAMETER(name) \
	name "=1 (\"echo 1 | sudo tee /sys/module/gputally/parameters/" name "\")"

static const char *const plain_refusals[] = {
	[GPUTALLY_REFUSED_CAPABILITY] = "opening a stream needs CAP_PERFMON: run as root",
	[GPUTALLY_REFUSED_LOCKDOWN] =
		"kernel lockdown forbids direct access to the GPU: boot without it, or without Secure Boot",
	[GPUTALLY_REFUSED_SHARED] = "the capture has other readers, so it cannot be reconfigured",
	[GPUTALLY_REFUSED_TRANSITION] =
		"the GPU's driver is being bound or unbound, or the system is suspending: try again",
	[GPUTALLY_REFUSED_NO_DRIVER] =
		"no driver is bound to the GPU: load its DRM driver, or ask for owner mode (--owner)",
	[GPUTALLY_REFUSED_LEASE_MISSING] = "this GPU needs a lease from its DRM driver",
	[GPUTALLY_REFUSED_LEASE_TYPE] = "the lease is not an OA stream of a DRM driver",
	[GPUTALLY_REFUSED_LEASE_FOREIGN] = "the lease is not a sampling stream of this GPU",
	[GPUTALLY_REFUSED_LEASE_HELD] =
		"user space still holds the lease: close it, also in forked children, and start again",
	[GPUTALLY_REFUSED_BUFFER] =
		"the report buffer is not plain, directly mapped RAM, so it is not safe to use",
	[GPUTALLY_REFUSED_UNSAFE] =
		"on Haswell, using registers beside i915 can hang the machine: use --source drm, or accept that with "
		SET_PARAMETER("unsafe_haswell"),
	[GPUTALLY_REFUSED_MEDIA_UNIT] =
		"the set programs a media unit, so it needs the line \"format: MPEC8u32_B8_C8\"",
	[GPUTALLY_REFUSED_MODE] = "this GPU does not have that mode",
	[GPUTALLY_REFUSED_GFXOFF] =
		"this GPU powers its core off when idle, a register access then can hang the machine, and the module has no lease to prevent that: use --source drm",
	[GPUTALLY_REFUSED_SRIOV] =
		"the GPU is shared through SR-IOV, so its counters are not this system's alone",
	[GPUTALLY_REFUSED_TOPOLOGY] =
		"the GPU's topology is missing, or has units that this chip cannot have",
	[GPUTALLY_REFUSED_INDEX_BUSY] =
		"the GPU's index register stays pointed at one unit: stop video encoders and GPU debuggers, and try again",
	[GPUTALLY_REFUSED_FOREGROUND] =
		"another program is using the GPU's counters, and a background stream gives way: try again later",
	[GPUTALLY_REFUSED_ASLEEP] = "the GPU is asleep, and was not to be woken",
	[GPUTALLY_REFUSED_RING_MEMORY] =
		"the rings of all streams would take more than half of memory: close some, or ask for a smaller one",
};

const char *gputally_end_reason_text(uint32_t reason)
{
	static const char *const texts[] = {
		[GPUTALLY_END_NONE] = "it has not ended",
		[GPUTALLY_END_CLOSED] = "it was closed",
		[GPUTALLY_END_UNBIND] = "the GPU's driver was unbound",
		[GPUTALLY_END_BIND] = "a driver was bound to the GPU",
		[GPUTALLY_END_SUSPEND] = "the system was suspended",
		[GPUTALLY_END_REMOVED] = "the GPU was removed",
		[GPUTALLY_END_RESET] = "the GPU was reset",
		[GPUTALLY_END_FAULT] = "the GPU stopped responding",
		[GPUTALLY_END_SHUTDOWN] = "the system was shut down",
		[GPUTALLY_END_YIELDED] = "it gave way to another program",
		[GPUTALLY_END_POWER] =
			"the GPU's power level was changed, or its counters' clock stopped",
		[GPUTALLY_END_DESERTED] =
			"the process whose capture it had joined stopped serving it",
	};

	return reason < ARRAY_SIZE(texts) ? texts[reason] : "a reason newer than this library";
}

static void explain_entry(const struct gputally_call *call, const struct gputally_config *config,
			  struct gputally_error *error)
{
	static const char *const lists[] = { "mux", "boolean", "flex" };
	const struct gputally_oa_write *write = (const void *)(uintptr_t)config->entries;

	write += call->out_detail;
	if (call->out_refusal == GPUTALLY_REFUSED_ENTRY)
		tally_explain(error, "set %s: register %#x is not on this GPU's %s allow-list",
			      config->label, write->offset, lists[write->list]);
	else
		tally_explain(error, "set %s: register %#x may not be given the value %#x",
			      config->label, write->offset, write->value);
}

static void explain_event(const struct gputally_target *target, const struct gputally_call *call,
			  const struct gputally_config *config, struct gputally_error *error)
{
	const struct gputally_amd_event *events = (const void *)(uintptr_t)config->entries;
	const struct amd_generation *generation =
		tally_amd_generation(gputally_target_get(target, "chip"));
	const char *block = tally_amd_block(generation, events[call->out_detail].block)->name;

	if (call->out_refusal == GPUTALLY_REFUSED_BANKED)
		tally_explain(error,
			      "block %s is reached through an index register that amdgpu uses too: use --source drm, or stop video encoders and GPU debuggers and allow it with "
			      SET_PARAMETER("amd_banked"), block);
	else if (call->out_refusal == GPUTALLY_REFUSED_ENTRY_VALUE)
		tally_explain(error,
			      "this GPU cannot count %s by those stages or compute units: gfx11 has no VS, ES or LS, and the mask of 16 units ends with gfx9",
			      block);
	else
		tally_explain(error, "this GPU has no %s to count event %u in", block,
			      events[call->out_detail].event);
}

/* Returns false for a refusal that means the same for a media unit as for any other. */
static bool explain_media_unit(const struct gputally_call *call, struct gputally_error *error)
{
	if (call->out_refusal == GPUTALLY_REFUSED_MODE ||
	    call->out_refusal == GPUTALLY_REFUSED_NO_DRIVER)
		tally_explain(error,
			      "the module drives a media unit only beside xe, and neither polled nor in owner mode; beside i915, use --source drm");
	else if (call->out_refusal == GPUTALLY_REFUSED_FIELD &&
		 call->out_detail == offsetof(struct gputally_stream_open, config.unit))
		tally_explain(error, "the GPU has no such unit, or the module is too old for it");
	else
		return false;
	return true;
}

/* Explains an ioctl that failed with the errno @code. @config is NULL if it had none. */
int tally_explain_refusal(const struct gputally_target *target, const void *argument,
			  const struct gputally_config *config, int code,
			  struct gputally_error *error)
{
	struct gputally_call call;

	memcpy(&call, argument, sizeof(call));
	if (config && config->unit && explain_media_unit(&call, error))
		return -code;
	switch (call.out_refusal) {
	case GPUTALLY_REFUSED_FIELD:
		return tally_fail(error, code,
				  "the module refused the field at byte %u of a request",
				  call.out_detail);
	case GPUTALLY_REFUSED_ENTRY:
	case GPUTALLY_REFUSED_ENTRY_VALUE:
	case GPUTALLY_REFUSED_SLOTS:
	case GPUTALLY_REFUSED_BANKED:
	case GPUTALLY_REFUSED_INSTANCE:
		if (!config || call.out_detail >= config->count)
			break;
		if (config->type == GPUTALLY_CONFIG_AMD_PMU)
			explain_event(target, &call, config, error);
		else
			explain_entry(&call, config, error);
		return -code;
	case GPUTALLY_REFUSED_OTHER_CONFIG:
		return tally_fail(error, code,
				  "process %u is capturing with another set, period or mode: ask for the same to share it (\"gputally list\" shows them), or wait",
				  call.out_detail);
	case GPUTALLY_REFUSED_RESERVED:
		return tally_fail(error, code,
				  "process %u has reserved the counters for its queries or for --source drm, so the module cannot sample them until it has closed that stream",
				  call.out_detail);
	case GPUTALLY_REFUSED_READERS:
		return tally_fail(error, code,
				  "the capture already has %u readers, which is the limit",
				  call.out_detail);
	case GPUTALLY_REFUSED_UNIT_BUSY:
		return tally_fail(error, code, COUNTERS_IN_USE "%s",
				  tally_is_amd(target) ? FORCE_ADVICE : "");
	case GPUTALLY_REFUSED_NOT_COUNTING:
		if (tally_is_amd(target))
			return tally_fail(error, code, CLOCK_STANDS_STILL
					  "; if that does not help, the CPU cannot start this chip's counters, so use --source drm");
		return tally_fail(error, code,
				  "the GPU's clock counter stands still when the CPU reads it, so all would read 0: use --source drm");
	case GPUTALLY_REFUSED_DRIVER:
		return tally_fail(error, code,
				  "the GPU is bound to %s, which rules out that mode: owner mode needs no driver, and the others i915, xe or amdgpu",
				  gputally_target_get(target, "driver") ?: "a driver");
	case GPUTALLY_REFUSED_NO_RESPONSE:
		return tally_fail(error, code,
				  "the GPU does not respond as it should at register %#x",
				  call.out_detail);
	case GPUTALLY_REFUSED_LEASE_CONFIG:
		return tally_fail(error, code,
				  "the lease has another period or other flex values (register %#x): on Gen8 to Gen11 those need a new stream",
				  call.out_detail);
	case GPUTALLY_REFUSED_ENDED:
		return tally_fail(error, code, "the stream has ended: %s",
				  gputally_end_reason_text(call.out_detail));
	}

	if (call.out_refusal < ARRAY_SIZE(plain_refusals) && plain_refusals[call.out_refusal])
		return tally_fail(error, code, "%s", plain_refusals[call.out_refusal]);
	if (code == ENOENT)
		return tally_fail(error, code, "there is no capture to attach to");
	if (code == ENOSPC)
		return tally_fail(error, code, "the ring has no room for a mark: read it first");
	if (code == EIO)
		return tally_fail(error, code, "the GPU did not respond, or is late with a report");
	if (code == E2BIG || code == EOPNOTSUPP || code == ENOTTY)
		return tally_fail(error, code, "the module is too old for this request: update it");
	errno = code;
	return tally_fail_errno(error, "the module refused a request");
}
