// SPDX-License-Identifier: MIT
/* The GuC's registers: loading and resetting it, its mailbox, and its doorbell. */
#include <string.h>

#include "guc.h"

/* From the base of the GuC's GT */
#define RESET			0x941c
#define   RESET_ALL		BIT(0)
#define   RESET_GUC		BIT(3)
#define STATUS			0xc000
#define   IN_RESET		BIT(0)
#define   FIRMWARE_READY	0x8000f0ec
#define MEMORY_SIZE		0xc050	/* of the WOPCM, where the firmware is kept */
#define MEMORY_OFFSET		0xc340
#define   LOCKED		BIT(0)
#define DMA_CONTROL		0xc314
#define   LOAD_FIRMWARE		(BIT(4) | BIT(0))

static const struct {
	uint32_t base, doorbell, mailbox;
} registers[GTS] = {
	[MAIN_GT] = { 0, 0x1901f0, 0x190240 },
	[MEDIA_GT] = { MEDIA_GT_BASE, 0x190304, 0x190310 },
};

bool guc_is_running(const struct gpu *gpu)
{
	return REG(gpu, STATUS) == FIRMWARE_READY;
}

/*
 * What a reset of the whole GT does to the OA unit is not documented. This is the worst case.
 * i915 stops the GuC first, so the sign of a driver that uses the GuC is its locked memory.
 */
static void reset(struct gpu *gpu, enum gt gt, uint32_t domains)
{
	if (gt == MAIN_GT && (domains & RESET_ALL) && (REG(gpu, MEMORY_SIZE) & LOCKED))
		oa_reset(gpu);
	if (domains & (RESET_ALL | RESET_GUC)) {
		REG(gpu, registers[gt].base + STATUS) = IN_RESET;
		memset(&gpu->guc[gt], 0, sizeof(gpu->guc[gt]));
	}
}

static void ring_doorbell(struct gpu *gpu, enum gt gt)
{
	uint32_t *mailbox = &REG(gpu, registers[gt].mailbox);
	struct guc *guc = &gpu->guc[gt];

	if (REG(gpu, registers[gt].base + STATUS) != FIRMWARE_READY)
		return;
	if (*mailbox && !(*mailbox & GUC_FROM_GUC))
		*mailbox = GUC_FROM_GUC | GUC_SUCCESS | guc_act(gpu, guc, mailbox);
	if (guc->rings_are_on)
		guc_rings_receive(gpu, guc);
}

/* After the write has been stored. */
void guc_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	for (int gt = 0; gt < GTS && generation(gpu) >= GEN12; gt++) {
		uint32_t relative = offset - registers[gt].base;

		if (offset == registers[gt].doorbell) {
			ring_doorbell(gpu, gt);
		} else if (relative == RESET) {
			reset(gpu, gt, value);
		} else if (relative == MEMORY_SIZE || relative == MEMORY_OFFSET) {
			REG(gpu, offset) |= LOCKED;
		} else if (relative == DMA_CONTROL) {
			REG(gpu, offset) = 0;
			if ((value & LOAD_FIRMWARE) == LOAD_FIRMWARE)
				REG(gpu, registers[gt].base + STATUS) = FIRMWARE_READY;
		}
	}
}
