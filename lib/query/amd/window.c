// SPDX-License-Identifier: MIT
/*
 * The counting window. Most events count only the work of a queue that has switched counting
 * on, which is called opening its window. Only a packet on that queue can do so, not the CPU.
 */
#include "gpu/pm4.h"

int gputally_emit_window(const struct gputally_target *target, enum gputally_queue queue,
			 bool open, uint32_t *dwords, size_t capacity, struct gputally_error *error)
{
	const char *chip = gputally_target_get(target, "chip");
	struct commands commands = { dwords, capacity };

	if (!tally_amd_generation(chip))
		return tally_fail(error, ENOTSUP, "a %s has no counting window", chip);
	if (tally_amd_check_generation(chip, error))
		return -ENOTSUP;
	if (queue > GPUTALLY_QUEUE_COMPUTE)
		return tally_fail(error, EINVAL, "there is no kind of queue %d", queue);
	/* Let the work that is under way finish with the window as it was. */
	tally_pm4(&commands, PACKET3_EVENT_WRITE, EVENT_CS_PARTIAL_FLUSH);
	tally_pm4_window(&commands, tally_amd_generation(chip), queue, open);
	return tally_commands_result(&commands, error);
}
