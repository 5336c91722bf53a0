// SPDX-License-Identifier: MIT
/* The model's counters, driven by hand through the BAR. */
#include <err.h>
#include <sys/mman.h>

#include "amd.h"

#define INDEX		0xc200
#define   BROADCAST	0xe0000000
#define   SE(se)	(0x60000000 | (se) << 16)
#define PERFMON		0xd808
#define GRBM_LO		0xd040
#define SQ_SELECT	0xd9c0
#define SQ_LO		0xd1c0
#define SQ_CTRL		0xd9e0
#define SQ_MASK		0xd9e1
#define TA_SELECT	0xdac0
#define TA_LO		0xd2c0

static enum gpu current;
static uint32_t *bar;

#define tell(format, ...)	model("@%d " format, current, ##__VA_ARGS__)

static uint32_t get(uint32_t offset)
{
	return __atomic_load_n(bar + offset, __ATOMIC_SEQ_CST);
}

static void set(uint32_t offset, uint32_t value)
{
	__atomic_store_n(bar + offset, value, __ATOMIC_RELEASE);
}

/* Leaves the GPU reset, with its counter clock on. */
static void use(enum gpu gpu)
{
	current = gpu;
	bar = mmap(NULL, 256 << 10, PROT_READ | PROT_WRITE, MAP_SHARED,
		   open(sysfs(gpu, "resource5"), O_RDWR), 0);
	if (bar == MAP_FAILED)
		err(1, "BAR 5");
	tell("reset");
	if (gpu < NAVI21)
		set(0xdcbf, 1);
}

static uint32_t get_at(uint32_t index, uint32_t offset)
{
	uint32_t value;

	set(INDEX, index);
	value = get(offset);
	set(INDEX, BROADCAST);
	return value;
}

static uint32_t sample(uint32_t index, uint32_t offset)
{
	set(PERFMON, 0x401);
	return get_at(index, offset);
}

TEST(results_move_only_at_a_latch)
{
	use(FIJI);
	set(PERFMON, 1);
	EXPECT_EQ(100, sample(BROADCAST, GRBM_LO));
	EXPECT_EQ(200, sample(SE(2), GRBM_LO));
	EXPECT_EQ(200, sample(BROADCAST, GRBM_LO));
	tell("run 5000");
	EXPECT_EQ(200, get(GRBM_LO));
	set(PERFMON, 0x402);
	tell("run 5000");
	set(PERFMON, 0x402);
	EXPECT_EQ(5200, get(GRBM_LO));
	set(PERFMON, 0);
	EXPECT_EQ(100, sample(BROADCAST, GRBM_LO));
	tell("free-run 1");
	tell("free-run 0");
	EXPECT_LT(200, sample(BROADCAST, GRBM_LO));
}

TEST(nothing_counts_without_a_clock_or_a_start)
{
	use(VEGA10);
	set(0xdcbf, 0);
	EXPECT_EQ(0, sample(BROADCAST, GRBM_LO));

	use(NAVI31);
	tell("stable-pstate 0");
	EXPECT_EQ(0, sample(BROADCAST, GRBM_LO));
	tell("stable-pstate 1");
	EXPECT_EQ(100, sample(BROADCAST, GRBM_LO));

	use(NAVI21);
	tell("cpu-start 0");
	EXPECT_EQ(0, sample(BROADCAST, GRBM_LO));
	EXPECT_EQ(0x401, get(PERFMON));
	tell("cpu-start 1");
}

TEST(each_instance_counts_its_own)
{
	use(NAVI21);
	set(TA_SELECT, 15);
	set(0xd845, 2);		/* GRBMSE, for SE 3 */
	set(INDEX, 0x80000104);	/* the same CU of every engine */
	set(TA_SELECT, 16);
	set(PERFMON, 1);
	tell("run 0 TA:15=7+2 TA:16=9 GRBMSE:2=1+1");
	EXPECT_EQ(7 + 2 * 3117, sample(0x30111, TA_LO));
	EXPECT_EQ(3001, get(0xd04b));
	EXPECT_EQ(0, sample(0x10104, TA_LO));
	tell("window 1");
	tell("run 0 TA:16=9");
	EXPECT_EQ(9, sample(0x10104, TA_LO));

	/* WGP 2 of the first array is fused off. */
	EXPECT_EQ(0, gpu_get(NAVI21, "harvested_reads"));
	EXPECT_EQ(7 + 2 * 12, sample(8, TA_LO));
	EXPECT_EQ(1, gpu_get(NAVI21, "harvested_reads"));
}

TEST(sq_needs_its_masks)
{
	use(POLARIS11);
	set(SQ_SELECT, 0x0f0ff004);
	set(SQ_SELECT + 1, 4);
	set(SQ_CTRL, 0x41);
	set(SQ_MASK, 0xf);	/* 3 of the 7 CUs of SE 0, and 4 of the 7 of SE 1 */
	tell("window 1");
	set(PERFMON, 1);
	tell("run 0 SQ:4=70");
	tell("run 0 SQ:4=700 stage=0");
	tell("run 0 SQ:4=7000 stage=1");
	EXPECT_EQ(330, sample(SE(0), SQ_LO));
	EXPECT_EQ(440, sample(SE(1), SQ_LO));
	EXPECT_EQ(0, sample(SE(0), SQ_LO + 2));
}

TEST(odd_layouts)
{
	use(VEGA20);
	set(0xd900, 1);		/* PA_SU */
	set(0xd980, 1);		/* SPI */
	set(0xd803, 1);		/* CPC's second */
	tell("window 1");
	set(PERFMON, 1);
	tell("preset 0xfffffffffffe");
	tell("run 0 PA_SU:1=5 SPI:1=5 CPC:1=6");
	EXPECT_EQ(3, sample(SE(1), 0xd100));
	EXPECT_EQ(0, get_at(SE(1), 0xd101));
	EXPECT_EQ(3, get_at(SE(1), 0xd181));
	EXPECT_EQ(0x10000, get_at(SE(1), 0xd180));
	EXPECT_EQ(4, get(0xd004));
}

TEST(gfx11_sq_saturates_until_software_clears_it)
{
	use(NAVI31);
	set(SQ_SELECT + 2, 3);
	set(SQ_CTRL, 0x55);
	set(PERFMON, 1);
	tell("run 0 SQ:3=0x100000005");
	set(PERFMON, 0);
	EXPECT_EQ(UINT32_MAX, sample(0x5010c, SQ_LO + 2));
	set(SQ_LO + 2, 0);
	tell("run 0 SQ:3=0+1");
	EXPECT_EQ(5112, sample(0x5010c, SQ_LO + 2));
}

TEST(firmware_moves_the_index)
{
	use(MI100);
	set(TA_SELECT, 15);
	set(PERFMON, 1);
	tell("run 0 TA:15=0+1");
	set(PERFMON, 0x401);
	tell("firmware-index 2");
	set(INDEX, 0x20070003);
	EXPECT_EQ(7004, get(TA_LO));
	EXPECT_EQ(0, get(TA_LO + 1));
	EXPECT_EQ(0x70004, get(INDEX));
	EXPECT_EQ(7003, get_at(0x20070003, TA_LO));
}

TEST(faults)
{
	char *clean;

	use(MI200);
	set(0xdcbf, 0);
	clean = strdup(tell("state"));
	set(TA_SELECT, 15);
	EXPECT_NE(NULL, strstr(tell("state"), " dac0=f*104 "));
	tell("dead 1");
	EXPECT_EQ(UINT32_MAX, get(PERFMON));
	tell("dead 0");
	EXPECT_STREQ(clean, tell("state"));

	tell("vf 1");
	EXPECT_EQ(1, get(0xde5));
	tell("vf 0");
	EXPECT_EQ(0, get(0xde5));
}

TEST_HARNESS_MAIN
