/* SPDX-License-Identifier: MIT */
/*
 * A fixture that runs a test on each vendor's GPU, in a guest with "-g 9a49,1002:738c".
 * Afterwards the counters must be off, a capture must work, and the GPU must sleep.
 */
#ifndef VENDORS_H
#define VENDORS_H

#include "fixture.h"

#define AMD_GPU	1

FIXTURE(each) {
	struct reader first, second;
};

FIXTURE_VARIANT(each) {
	int gpu;
};

FIXTURE_VARIANT_ADD(each, intel) { 0 };
FIXTURE_VARIANT_ADD(each, amd) { AMD_GPU };

static void choose_gpu(int gpu)
{
	test_gpu = gpu;
	write_file("/sys/module/gputally/parameters/amd_banked", "1");
	/* Sleep would wipe registers that a capture has failed to put back. */
	if (gpu_is_amd())
		write_file(gpu_file("power/control"), "on");
}

static void expect_good_order(struct __test_metadata *_metadata, struct reader *first,
			      struct reader *second)
{
	reader_close(first);
	reader_close(second);
	EXPECT_FALSE(is_counting());
	EXPECT_TRUE(capture_works(NULL));
	EXPECT_TRUE(falls_asleep());
	EXPECT_EQ(0, model_get("violations"));
}

FIXTURE_SETUP(each)
{
	choose_gpu(variant->gpu);
}

FIXTURE_TEARDOWN(each)
{
	expect_good_order(_metadata, &self->first, &self->second);
}

/* The same, on AMD's alone. */
FIXTURE(amd) {
	struct reader first, second;
};

FIXTURE_SETUP(amd)
{
	choose_gpu(AMD_GPU);
}

FIXTURE_TEARDOWN(amd)
{
	expect_good_order(_metadata, &self->first, &self->second);
}

#endif
