/* SPDX-License-Identifier: MIT */
/* What the checks of xe on the model share. They use xe's uapi, and nothing of gputally. */
#ifndef STANDIN_XE_H
#define STANDIN_XE_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <xe_drm.h>

#include "support/each_gpu.h"

/* What the models are meant to be */
struct chip {
	uint64_t id, version, gts, cores, eus_of_core, max_mhz, ticks_per_cycle;
	bool is_discrete;
	uint32_t foreign_register;	/* one that xe allows in other GPUs' metric sets only */
};

static inline const struct chip *this_chip(void)
{
	static const struct chip chips[] = {
		{ 0x9a49, 1200, 1, 6, 16, 1300, 1, false, 0x38d100 },
		{ 0x56a0, 1255, 1, 32, 16, 2400, 2, true, 0x13000 },
		{ 0x7d55, 1271, 2, 8, 16, 2400, 2, false, 0x20cc },
		{ 0x64a0, 2004, 2, 8, 8, 1300, 1, false, 0x9888 },
		{ 0xe20b, 2001, 2, 20, 8, 1300, 1, true, 0xd04 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (chips[i].id == gpu_id())
			return &chips[i];
	errx(1, "nothing is known of GPU %04x", gpu_id());
}

static inline bool is_xe2(const struct chip *chip)
{
	return chip->version >= 2000;
}

#endif
