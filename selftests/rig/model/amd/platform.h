/* SPDX-License-Identifier: MIT */
/*
 * The platform is what amdgpu needs of a GPU besides the counters: memory, queues, interrupts
 * and firmware. This is what differs in it from one chip to the next. Offsets count dwords.
 */
#ifndef PLATFORM_H
#define PLATFORM_H

#include "../device.h"

#define MAX_SDMA_ENGINES	8
#define MAX_HUBS		3

/* Where the registers of the command processor (CP) and of the RLC are. */
struct core_layout {
	uint32_t gfx_cntl;		/* GRBM_GFX_CNTL; SRBM_GFX_CNTL on gfx8 */
	uint32_t hqd_active;		/* CP_HQD_ACTIVE */
	uint32_t rlc_safe_mode;		/* RLC_SAFE_MODE */
};

/* A hub translates addresses for some of the engines. The first is the graphics core's. */
struct hub {
	uint32_t context1_cntl;		/* VM_CONTEXT1_CNTL */
	uint32_t fb_location;		/* MC_VM_FB_LOCATION_BASE */
	uint32_t invalidations;		/* VM_INVALIDATE_ENG0_SEM, if they are grouped by engine */
};

/* The messages to the SMU, the power controller, that the model acts on. */
enum smu_message {
	SMU_UNKNOWN, SMU_GET_VERSION, SMU_GET_INTERFACE, SMU_ENABLE_FEATURES, SMU_DISABLE_FEATURES,
	SMU_GET_FEATURES, SMU_SET_TABLE_HIGH, SMU_SET_TABLE_LOW, SMU_COPY_TABLE, SMU_ENTER_BACO,
	SMU_ARM_D3, SMU_RESET, SMU_GET_MIN_MHZ, SMU_GET_MAX_MHZ, SMU_GET_LEVEL_MHZ,
	SMU_ALLOW_GFXOFF, SMU_DISALLOW_GFXOFF,
	SMU_MESSAGES
};

struct smu_firmware {
	uint32_t version, interface_version;
	uint32_t features;		/* the lower 32, while they are enabled */
	bool runs_from_boot;		/* needs no message to enable its features */
	bool has_baco;			/* can cut the chip's power, for runtime suspend */
	bool has_power_table;		/* otherwise only the video BIOS has one */
	uint8_t numbers[SMU_MESSAGES];	/* 0 for a message that it lacks */
};

/* The blocks that the discovery table lists. */
enum ip_block {
	IP_GC, IP_SDMA, IP_MMHUB, IP_ATHUB, IP_OSSSYS, IP_HDP, IP_NBIF, IP_MP0, IP_MP1, IP_VCN,
	IP_THM, IP_SMUIO, IP_DF,
	IP_BLOCKS
};

struct platform {
	const struct core_layout *core;
	struct hub hubs[MAX_HUBS];
	uint32_t sdma[MAX_SDMA_ENGINES];	/* each engine's first register */
	uint32_t rom_index;			/* ROM_INDEX, before ROM_DATA; may be 0 */
	uint32_t reference_khz;
	const struct smu_firmware *smu;		/* NULL if amdgpu must do without */
	uint8_t versions[IP_BLOCKS][3];		/* all 0 if there is no discovery table */
	uint32_t segments[IP_BLOCKS][2];	/* a block's first two, if they are unusual */
};

extern const struct platform volcanic_islands, vega10, vega20, raven, arcturus, aldebaran;
extern const struct platform mi300, mi350;
extern const struct platform navi10, sienna_cichlid, vangogh, navi31, strix, navi48;

#endif
