/* SPDX-License-Identifier: MIT */
/* The commands of Intel's render and compute engines that queries need. Names are i915's. */
#ifndef TALLY_MI_H
#define TALLY_MI_H

#include "gpu/intel.h"
#include "gpu/commands.h"

#define MI_STORE_DATA_IMM			(0x20 << 23)
#define MI_LOAD_REGISTER_IMM			(0x22 << 23)
#define MI_STORE_REGISTER_MEM			(0x24 << 23)
#define   MI_LRI_LRM_CS_MMIO			(1 << 19)	/* add the engine's base */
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

/* Stores the 64-bit register at @offset from the base of whichever engine runs the command. */
static inline void tally_mi_store_engine_register(struct commands *commands, uint64_t address,
						  uint32_t offset)
{
	for (uint32_t half = 0; half <= sizeof(uint32_t); half += sizeof(uint32_t))
		tally_mi(commands, MI_STORE_REGISTER_MEM | MI_LRI_LRM_CS_MMIO, offset + half,
			 LOW(address + half), HIGH(address + half));
}

/*
 * The command streamer runs ahead of the work, unless it is made to wait. The render engine
 * needs a second flag for that, which belongs to the 3D pipeline and is illegal without one.
 */
static inline void tally_mi_stall(struct commands *commands, const struct intel_chip *chip,
				  enum gputally_queue queue)
{
	uint32_t pixels = queue == GPUTALLY_QUEUE_GRAPHICS ? PIPE_CONTROL_STALL_AT_SCOREBOARD : 0;

	tally_mi_pipe_control(commands, chip, PIPE_CONTROL_CS_STALL | pixels, 0);
}

#endif
