/* SPDX-License-Identifier: MIT */
/* What Intel's two kinds of query have in common: the engine, and the caller's registers. */
#ifndef TALLY_INTEL_SLOT_H
#define TALLY_INTEL_SLOT_H

#include "mi.h"
#include "query/pool.h"

struct intel_slot {
	struct slot header;
	uint32_t registers[GPUTALLY_POOL_MAX_REGISTERS][2];
};

int tally_intel_slot_init(struct gputally_pool *pool, const struct gputally_target *target,
			  struct gputally_error *error);
void tally_intel_emit_store(const struct gputally_pool *pool, struct commands *commands,
			    uint64_t address, uint32_t value);
void tally_intel_emit_registers(const struct gputally_pool *pool, struct commands *commands,
				const struct query *query, enum edge edge);
struct oa_result *tally_intel_begin_result(struct gputally_pool *pool,
					   const struct intel_slot *slot);

#endif
