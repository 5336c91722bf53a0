/* SPDX-License-Identifier: MIT */
/* PM4, the packets that AMD's command processors run. Names are amdgpu's. */
#ifndef TALLY_PM4_H
#define TALLY_PM4_H

#include "gpu/amd.h"
#include "query/commands.h"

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
#define EVENT_ZPASS_DONE		0x115
#define EVENT_PERFCOUNTER_START		0x017
#define EVENT_PERFCOUNTER_STOP		0x018
#define EVENT_PERFCOUNTER_SAMPLE	0x01b
#define EVENT_BOTTOM_OF_PIPE_TS		0x528

#define PACKET3(opcode, length)	(3U << 30 | ((length) - 1) << 16 | (opcode) << 8)

#define tally_pm4(commands, opcode, ...) \
	tally_emit(commands, PACKET3(opcode, DWORD_COUNT(__VA_ARGS__)), __VA_ARGS__)

/* window.c. Opens or closes the counting window, on a queue that must be idle by then. */
void tally_pm4_window(struct commands *commands, const struct amd_generation *generation,
		      enum gputally_queue queue, bool open);

#endif
