/* SPDX-License-Identifier: MIT */
/* What doctor and selfcheck do on AMD's GPUs. */
#ifndef AMD_CHECKS_H
#define AMD_CHECKS_H

#include "checks.h"

/* amd_dispatch.c */
#define KNOWN_WAVES		65536
#define KNOWN_VECTOR_INSTS	2	/* in each wave */

/* What the dispatch does to the counting window, in its own submission. */
enum own_window { LEAVES_WINDOW, CLOSES_WINDOW, OPENS_WINDOW };

bool can_dispatch_on(const struct gputally_target *target);
int dispatch_known_waves(const struct gputally_target *target, enum own_window window);

/* amd_silicon.c. @has_captured is whether a first capture on the specimen's device worked. */
void check_amd(const struct specimen *specimen, const struct gputally_set *set, bool has_captured);

/* amd_doctor.c. @device is of either source. */
void diagnose_amd(struct findings *findings, const struct gputally_set *set,
		  const struct gputally_device *device);

#endif
