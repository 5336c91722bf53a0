/* SPDX-License-Identifier: MIT */
/* PM4, the packets that AMD's command processors run. Names are amdgpu's. */
#ifndef TALLY_PM4_H
#define TALLY_PM4_H

#include "amd.h"
#include "commands.h"

#define PACKET3_WRITE_DATA		0x37
#define PACKET3_WAIT_REG_MEM		0x3c
#define PACKET3_PERF_COUNTER_WINDOW	0x3d
#define PACKET3_COPY_DATA		0x40
#define PACKET3_EVENT_WRITE		0x46
#define PACKET3_EVENT_WRITE_EOP		0x47
#define PACKET3_RELEASE_MEM		0x49
#define PACKET3_ACQUIRE_MEM		0x58
#define PACKET3_SET_SH_REG		0x76
#define PACKET3_SET_SH_REG_START	0x2c00
#define PACKET3_SET_UCONFIG_REG		0x79
#define PACKET3_SET_UCONFIG_REG_START	0xc000

/* Events, each with the EVENT_INDEX that its packet must have in bits 11:8. */
#define EVENT_CS_PARTIAL_FLUSH		0x407
#define EVENT_PS_PARTIAL_FLUSH		0x410
#define EVENT_ZPASS_DONE		0x115
#define EVENT_PERFCOUNTER_START		0x017
#define EVENT_PERFCOUNTER_STOP		0x018
#define EVENT_PERFCOUNTER_SAMPLE	0x01b
#define EVENT_BOTTOM_OF_PIPE_TS		0x528

/* The control words of COPY_DATA and WRITE_DATA */
#define COPY_SOURCE			0xf
#define FROM_COUNTERS			0x4
#define FROM_GPU_CLOCK			0x9
#define TO_MEMORY			0x500
#define COPY_64_BITS			0x10000
#define WRITE_CONFIRM			0x100000

#define PACKET3(opcode, length)	(3U << 30 | ((length) - 1) << 16 | (opcode) << 8)
#define PACKET3_OPCODE(header)	((header) >> 8 & 0xff)
#define PACKET3_LENGTH(header)	(((header) >> 16 & 0x3fff) + 1)

#define tally_pm4(commands, opcode, ...) \
	tally_emit(commands, PACKET3(opcode, DWORD_COUNT(__VA_ARGS__)), __VA_ARGS__)

/* Writes the packets for one queue, and leaves out writes of the index that change nothing. */
struct pm4_emitter {
	struct commands *commands;
	const struct amd_gpu *gpu;
	enum gputally_queue queue;
	uint32_t firmware;	/* the version that runs the queue */
	uint32_t index;		/* what was last written to GRBM_GFX_INDEX */
	bool index_is_known;
};

/* One instance of one event: a value of a report. */
struct amd_counter {
	const struct amd_block *block;
	unsigned int number;	/* in the block's lists of selects and results */
	uint32_t select;	/* what the select register must hold */
	uint32_t index;		/* the value of GRBM_GFX_INDEX that leads to the instance */
	bool has_new_select;	/* no earlier instance has the same select register */
};

typedef void (*amd_counter_fn)(const struct amd_counter *counter, void *context);

void tally_amd_visit_counters(const struct amd_gpu *gpu, amd_counter_fn visit, void *context);
void tally_pm4_set_index(struct pm4_emitter *out, uint32_t index);
void tally_pm4_set_register(struct pm4_emitter *out, uint32_t offset, uint32_t value);
void tally_pm4_copy_word(struct pm4_emitter *out, uint32_t offset, uint64_t address);
void tally_pm4_copy_clock(struct pm4_emitter *out, uint64_t address);
void tally_pm4_clear_counter(struct pm4_emitter *out, const struct amd_counter *counter);
void tally_pm4_copy_counters(struct pm4_emitter *out, uint64_t address);
void tally_pm4_window(struct commands *commands, const struct amd_generation *generation,
		      enum gputally_queue queue, bool open);

#endif
