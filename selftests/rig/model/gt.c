// SPDX-License-Identifier: MIT
/*
 * BAR0: forcewake, fuses, the GGTT, and the few handshakes that i915 waits for.
 * Every other register is plain memory.
 */
#include <stdarg.h>
#include <string.h>

#include "model.h"

#define FORCEWAKE_GT		0xa188
#define FORCEWAKE_GT_ACK	0x130044
#define FORCEWAKE_RENDER	0xa278
#define FORCEWAKE_RENDER_ACK	0xd84
#define MODULE_BIT		BIT(1)
#define RENDER_TLB		0xced8
#define TIMESTAMP		0x2358
#define PTE_ADDRESS		0x7ffffff000ULL

static const struct {
	uint32_t offset, value;
} at_power_on[] = {
	{ 0x51000, BIT(30) | BIT(28) | BIT(22) | BIT(21) },	/* all display pipes fused off */
	{ 0x42000, UINT32_MAX },	/* display power gates have their fuses */
	{ 0x9138, 1 },			/* one slice */
	{ 0x913c, 0x3f },		/* six dual subslices, of 16 EUs each */
	{ 0x9140, 0x000f00ff },		/* no video engines */
	{ 0xd00, 0x0e },		/* a 19.2 MHz timestamp */
	{ 0x145998, 0x00061a1a },	/* 300 to 1300 MHz */
	{ 0xc000, 1 },			/* the GuC is in reset */
};

/* After a write, the register holds (value & keep) | (value & request) >> 1 | set. */
static const struct {
	uint32_t offset, keep, request, set;
} handshakes[] = {
	{ 0x138124 },					/* pcode mailbox: done, no error */
	{ 0x138128, .set = 1 },				/* its answer */
	{ 0x941c },					/* reset: done */
	{ RENDER_TLB }, { 0xcee4 },			/* engine TLB invalidation: done */
	{ 0x444e8 }, { 0x444f8 },			/* interrupt causes: cleared */
	{ 0x45404, 0xaaaaaaaa, 0xaaaaaaaa },		/* display power wells */
	{ 0x45008, ~BIT(30), BIT(31) },			/* display buffer power */
	{ 0x44fe8, ~BIT(30), BIT(31) },
	{ 0x46070, ~BIT(30), BIT(31) },			/* display PLL lock */
};

void violation(struct gpu *gpu, const char *format, ...)
{
	va_list args;

	if (++gpu->violations > 20)
		return;
	fprintf(stderr, "# model: GPU %d: VIOLATION: ", gpu->index);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
}

void gt_init(struct gpu *gpu)
{
	for (size_t i = 0; i < ARRAY_SIZE(at_power_on); i++)
		REG(gpu, at_power_on[i].offset) = at_power_on[i].value;
	/* Leftovers, none of them present, so that restoring an entry differs from zeroing it. */
	for (size_t i = 0; i < ARRAY_SIZE(gpu->ggtt); i++)
		gpu->ggtt[i] = i << 12;
}

/* The requesters that hold both domains. */
uint32_t gt_forcewake(const struct gpu *gpu)
{
	return REG(gpu, FORCEWAKE_GT_ACK) & REG(gpu, FORCEWAKE_RENDER_ACK);
}

/* Only the registers that the module has a use for are checked. */
static bool check_awake(struct gpu *gpu, uint32_t offset)
{
	bool is_fuse = (offset >= 0x9134 && offset <= 0x913c) || offset == 0xa26c;
	uint32_t ack = FORCEWAKE_GT_ACK;

	if ((offset & ~4U) == TIMESTAMP || (oa_owns(offset) && offset >= 0xdc00))
		ack = FORCEWAKE_RENDER_ACK;
	else if (offset < 0x2000 || !(oa_owns(offset) || is_fuse))
		return true;

	if (!REG(gpu, ack))
		violation(gpu, "access to %#x without forcewake", offset);
	return REG(gpu, ack);
}

void *gt_dma(struct gpu *gpu, uint32_t ggtt_address, size_t size)
{
	static uint8_t nowhere[REPORT_SIZE];
	uint64_t entry = gpu->ggtt[ggtt_address >> 12];
	void *host = proxy_guest_memory(gpu, (entry & PTE_ADDRESS) | (ggtt_address & 0xfff), size);

	if (host && (entry & 3) == 1 && pci_is_master(gpu))
		return host;
	violation(gpu, "DMA at GGTT address %#x: entry %#lx, bus mastering %d", ggtt_address, entry,
		  pci_is_master(gpu));
	return memset(nowhere, 0, sizeof(nowhere));
}

static uint32_t read_register(struct gpu *gpu, uint32_t offset)
{
	if (gpu->stuck_offset && offset == gpu->stuck_offset)
		return gpu->stuck_value;
	if (!check_awake(gpu, offset))
		return 0;
	if (oa_owns(offset))
		return oa_read(gpu, offset);
	if ((offset & ~4U) == TIMESTAMP)
		return (gpu->time & TIMESTAMP_MASK) >> (offset & 4) * 8;
	if ((offset & 0xfff) == 0x09c)
		return REG(gpu, offset) | BIT(9);	/* an engine is always idle */
	return REG(gpu, offset);
}

uint64_t gt_read(struct gpu *gpu, uint32_t offset, unsigned int size)
{
	if (offset >= GGTT_START)
		return ((gpu->ggtt[(offset - GGTT_START) / 8] & ~gpu->ggtt_clear_bits) |
			gpu->ggtt_set_bits) >> offset % 8 * 8;
	control_follow_host_clock(gpu);
	if (size == 8)
		return read_register(gpu, offset) | (uint64_t)read_register(gpu, offset + 4) << 32;
	return read_register(gpu, offset & ~3U) >> offset % 4 * 8;
}

static void write_forcewake(struct gpu *gpu, uint32_t ack, uint32_t value)
{
	uint32_t mask = value >> 16;

	if (mask == MODULE_BIT)
		gpu->perf_writes++;
	else if (REG(gpu, ack) & mask & MODULE_BIT)
		violation(gpu, "forcewake write %#x takes the module's bit away", value);
	else
		gpu->other_writes++;
	REG(gpu, ack) = (REG(gpu, ack) & ~mask) | (value & mask);
	oa_check_forcewake(gpu);
}

/*
 * The bus does not say who writes. But the module writes only while it holds
 * its forcewake bit, and by then i915 has used every register that it needs,
 * except the one with which it frees memory in the background.
 */
static void write_other(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	gpu->other_writes++;
	if (!(gt_forcewake(gpu) & MODULE_BIT)) {
		gpu->written_by_driver[offset / 4] = true;
		gpu->written_by_driver[RENDER_TLB / 4] = true;
	} else if (!gpu->written_by_driver[offset / 4]) {
		violation(gpu, "write to %#x, which is not the module's", offset);
	}

	REG(gpu, offset) = value;
	for (size_t i = 0; i < ARRAY_SIZE(handshakes); i++)
		if (handshakes[i].offset == offset)
			REG(gpu, offset) = (value & handshakes[i].keep) |
					   (value & handshakes[i].request) >> 1 | handshakes[i].set;
	engine_write(gpu, offset, value);
}

void gt_write(struct gpu *gpu, uint32_t offset, unsigned int size, uint64_t value)
{
	control_follow_host_clock(gpu);
	if (offset >= GGTT_START && size == 8) {
		oa_check_ggtt_write(gpu, (offset - GGTT_START) / 8 << 12);
		gpu->ggtt[(offset - GGTT_START) / 8] = value;
	} else if (offset >= GGTT_START || size != 4 || offset % 4) {
		violation(gpu, "write of %u bytes to %#x", size, offset);
	} else if (offset == FORCEWAKE_GT || offset == FORCEWAKE_RENDER) {
		write_forcewake(gpu,
				offset == FORCEWAKE_GT ? FORCEWAKE_GT_ACK : FORCEWAKE_RENDER_ACK,
				value);
	} else if (oa_owns(offset)) {
		gpu->perf_writes++;
		if (check_awake(gpu, offset))
			oa_write(gpu, offset, value, true);
	} else {
		write_other(gpu, offset, value);
	}
}
