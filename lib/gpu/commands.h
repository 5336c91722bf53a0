/* SPDX-License-Identifier: MIT */
/* Writing GPU commands into a caller's buffer, or only counting their dwords. */
#ifndef TALLY_COMMANDS_H
#define TALLY_COMMANDS_H

#include "base/support.h"

struct commands {
	uint32_t *dwords;	/* NULL to count only */
	size_t capacity;
	size_t count;		/* dwords emitted, even those that did not fit */
};

static inline void tally_emit_array(struct commands *commands, const uint32_t *dwords, size_t count)
{
	for (size_t i = 0; i < count; i++, commands->count++)
		if (commands->dwords && commands->count < commands->capacity)
			commands->dwords[commands->count] = dwords[i];
}

#define DWORD_COUNT(...)	(sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))
#define tally_emit(commands, ...) \
	tally_emit_array(commands, (uint32_t[]){ __VA_ARGS__ }, DWORD_COUNT(__VA_ARGS__))

/* The result of a public call that emits commands: the number of dwords, or -ENOSPC. */
static inline int tally_commands_result(const struct commands *commands,
					struct gputally_error *error)
{
	if (commands->dwords && commands->count > commands->capacity)
		return tally_fail(error, ENOSPC, "the commands take %zu dwords, not %zu",
				  commands->count, commands->capacity);
	return (int)commands->count;
}

#endif
