/* SPDX-License-Identifier: MIT */
#ifndef TALLY_AMD_H
#define TALLY_AMD_H

#include "amd_blocks.h"
#include "base/support.h"

#define AMD_VENDOR_ID	0x1002

struct amd_events {
	size_t count;
	struct gputally_amd_event list[AMD_MAX_EVENTS];
	bool follows[AMD_MAX_EVENTS];	/* while choosing: it accumulates the one before */
};

/* What may be counted besides the events of the metrics that are named. */
enum amd_additions { AMD_ADD_NOTHING, AMD_ADD_GLOBAL, AMD_ADD_ANY };

/* What a target says of an AMD GPU. The topology and the events may be empty. */
struct amd_gpu {
	const char *chip;
	unsigned int generation;
	struct gputally_amd_topology topology;
	struct amd_events events;
};

/* blocks.c */
unsigned int tally_amd_generation(const char *chip);
const char *tally_amd_family(const char *chip);
const struct amd_block *tally_amd_block(unsigned int generation, uint32_t id);
const struct amd_block *tally_amd_block_named(unsigned int generation, const char *name);
size_t tally_amd_value_count(const struct amd_gpu *gpu, const struct gputally_amd_event *event);
size_t tally_amd_report_size(const struct amd_gpu *gpu);
bool tally_amd_is_windowed(const struct gputally_amd_event *event);
struct gputally_amd_event tally_amd_witness(unsigned int generation);

/* target.c */
bool tally_is_amd(const struct gputally_target *target);
void tally_amd_print_target(FILE *out, const struct gputally_info *info,
			    const struct amd_events *events);
int tally_amd_read_target(const struct gputally_target *target, struct amd_gpu *gpu,
			  struct gputally_error *error);

/* choose.c */
int tally_amd_choose_events(const struct gputally_set *set, const struct gputally_target *target,
			    const char *metrics, enum amd_additions additions,
			    struct amd_events *events, struct gputally_error *error);
int tally_amd_event_array(const struct gputally_set *set, const struct gputally_target *target,
			  const char *metrics, enum amd_additions additions,
			  struct gputally_amd_event **events, struct gputally_error *error);

/* amdgpu.c */
int tally_amdgpu_clock(const struct gputally_device *device, uint64_t *hz,
		       struct gputally_error *error);
int tally_amdgpu_topology(const struct gputally_device *device,
			  struct gputally_amd_topology *topology, struct gputally_error *error);

#endif
