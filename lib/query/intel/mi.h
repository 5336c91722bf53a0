/* SPDX-License-Identifier: MIT */
/* The commands of Intel's render engine that queries need. Names are i915's. */
#ifndef TALLY_MI_H
#define TALLY_MI_H

#include "gpu/intel.h"
#include "query/commands.h"

#define MI_STORE_DATA_IMM			(0x20 << 23)
#define MI_STORE_REGISTER_MEM			(0x24 << 23)
#define MI_REPORT_PERF_COUNT			(0x28 << 23)
#define PIPE_CONTROL				0x7a000000
#define   PIPE_CONTROL_STALL_AT_SCOREBOARD	(1 << 1)
#define   PIPE_CONTROL_WRITE_TIMESTAMP		(3 << 14)
#define   PIPE_CONTROL_CS_STALL			(1 << 20)

#define tally_mi(commands, opcode, ...) \
	tally_emit(commands, (opcode) | (DWORD_COUNT(__VA_ARGS__) - 1), __VA_ARGS__)

/* Addresses are in the context's own space. They have 48 bits, or on Haswell 32. */
#define LOW(address)	((uint32_t)(address))
#define HIGH(address)	((uint16_t)((address) >> 32))

static inline void tally_mi_store(struct commands *commands, const struct intel_chip *chip,
				  uint64_t address, uint32_t value)
{
	if (chip->generation->has_32bit_addresses)
		tally_mi(commands, MI_STORE_DATA_IMM, 0, LOW(address), value);
	else
		tally_mi(commands, MI_STORE_DATA_IMM, LOW(address), HIGH(address), value);
}

/* Stores @count consecutive registers at @address. */
static inline void tally_mi_store_registers(struct commands *commands,
					    const struct intel_chip *chip, uint64_t address,
					    uint32_t offset, size_t count)
{
	for (; count--; offset += sizeof(uint32_t), address += sizeof(uint32_t))
		if (chip->generation->has_32bit_addresses)
			tally_mi(commands, MI_STORE_REGISTER_MEM, offset, LOW(address));
		else
			tally_mi(commands, MI_STORE_REGISTER_MEM, offset, LOW(address),
				 HIGH(address));
}

static inline void tally_mi_pipe_control(struct commands *commands, const struct intel_chip *chip,
					 uint32_t flags, uint64_t address)
{
	if (chip->generation->has_32bit_addresses)
		tally_mi(commands, PIPE_CONTROL, flags, LOW(address), 0, 0);
	else
		tally_mi(commands, PIPE_CONTROL, flags, LOW(address), HIGH(address), 0, 0);
}

/* The command streamer runs ahead of the work, unless it is made to wait. */
static inline void tally_mi_stall(struct commands *commands, const struct intel_chip *chip)
{
	tally_mi_pipe_control(commands, chip,
			      PIPE_CONTROL_CS_STALL | PIPE_CONTROL_STALL_AT_SCOREBOARD, 0);
}

#endif
