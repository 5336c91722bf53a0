/* SPDX-License-Identifier: MIT */
/* PM4, the packets that AMD's command processors run. Names are amdgpu's. */
#ifndef TALLY_PM4_H
#define TALLY_PM4_H

#include "amd.h"
#include "commands.h"

#define PACKET3_EVENT_WRITE		0x46
#define PACKET3_SET_SH_REG		0x76
#define PACKET3_SET_SH_REG_START	0x2c00

/* With the index that each must have. */
#define EVENT_CS_PARTIAL_FLUSH		0x407
#define EVENT_PERFCOUNTER_START		0x017
#define EVENT_PERFCOUNTER_STOP		0x018

#define tally_pm4(commands, opcode, ...)						\
	tally_emit(commands, 3U << 30 | (DWORD_COUNT(__VA_ARGS__) - 1) << 16 | (opcode) << 8, \
		   __VA_ARGS__)

#endif
