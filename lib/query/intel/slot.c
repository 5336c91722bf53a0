// SPDX-License-Identifier: MIT
#include "slot.h"

#define REGISTER_OFFSET_BITS	0x7ffffcU	/* in MI_STORE_REGISTER_MEM */

int tally_intel_slot_init(struct gputally_pool *pool, const struct gputally_target *target,
			  struct gputally_error *error)
{
	const char *chip = gputally_target_get(target, "chip");

	pool->intel.chip = tally_intel_chip_named(chip);
	pool->report_size = sizeof(struct query_report);
	if (!pool->intel.chip)
		return tally_fail(error, ENOTSUP, "a %s is not one of Intel's GPUs that is known",
				  chip);
	if (pool->queue == GPUTALLY_QUEUE_COMPUTE &&
	    !pool->intel.chip->generation->has_compute_engines)
		return tally_fail(error, ENOTSUP,
				  "a %s has no compute engine: its kernels run on the render engine, which is GPUTALLY_QUEUE_GRAPHICS",
				  chip);
	for (size_t i = 0; i < pool->register_count; i++)
		if (pool->registers[i] & ~REGISTER_OFFSET_BITS)
			return tally_fail(error, EINVAL, "%#x is not the offset of a register",
					  pool->registers[i]);
	return 0;
}

void tally_intel_emit_store(const struct gputally_pool *pool, struct commands *commands,
			    uint64_t address, uint32_t value)
{
	tally_mi_store(commands, pool->intel.chip, address, value);
}

void tally_intel_emit_registers(const struct gputally_pool *pool, struct commands *commands,
				const struct query *query, enum edge edge)
{
	for (size_t i = 0; i < pool->register_count; i++)
		tally_mi_store_registers(commands, pool->intel.chip,
					 SLOT_AT(query, struct intel_slot, registers[i][edge]),
					 pool->registers[i], 1);
}

/* Empties the pool's result, fills in the caller's registers from @slot, and returns it. */
struct oa_result *tally_intel_begin_result(struct gputally_pool *pool,
					   const struct intel_slot *slot)
{
	struct intel_queries *intel = &pool->intel;

	intel->result = (struct oa_result){};
	memcpy(intel->registers, slot->registers, sizeof(intel->registers));
	for (size_t i = 0; i < pool->register_count; i++)
		intel->result.registers[i] = intel->registers[i][END] - intel->registers[i][BEGIN];
	pool->span.registers = pool->register_count ? intel->registers : NULL;
	return &intel->result;
}
