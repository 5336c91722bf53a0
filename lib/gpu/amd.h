/* SPDX-License-Identifier: MIT */
/* What the library knows of AMD's GPUs. common/amd_blocks.h explains the terms. */
#ifndef TALLY_AMD_H
#define TALLY_AMD_H

#include "amd_generation.h"
#include "base/support.h"

#define AMD_VENDOR_ID	0x1002
#define AMD_MAX_DIES	8

struct amd_events {
	size_t count;
	struct gputally_amd_event list[AMD_MAX_EVENTS];
	/* The event adds up the counter before it, so it must get that counter's next slot. */
	bool follows[AMD_MAX_EVENTS];
};

/*
 * Which events may be added to those of the named metrics, such as the clock and the
 * witnesses of the counting window: none, only those of blocks that are not banked, or any.
 */
enum amd_additions { AMD_ADD_NOTHING, AMD_ADD_GLOBAL, AMD_ADD_ANY };

/* The parsed form of an AMD GPU's target. The topology and the events may be empty. */
struct amd_gpu {
	const char *chip;
	const struct amd_generation *generation;
	struct gputally_amd_topology topology;	/* of the first graphics die, or the only one */
	struct amd_events events;
	uint32_t other_die_count;
	struct gputally_amd_topology other_dies[AMD_MAX_DIES - 1];
};

static inline const struct gputally_amd_topology *tally_amd_die(const struct amd_gpu *gpu,
								uint32_t die)
{
	return die ? &gpu->other_dies[die - 1] : &gpu->topology;
}

/* amd_chips.c */
const struct amd_chip *tally_amd_chip_with_id(uint32_t device);
const struct amd_chip *tally_amd_chip_with_version(uint32_t major, uint32_t minor,
						   uint32_t revision);
const struct amd_generation *tally_amd_generation(const char *chip);
int tally_amd_check_generation(const char *chip, struct gputally_error *error);
const char *tally_amd_family(const char *chip);
const struct amd_block *tally_amd_block(const struct amd_generation *generation, uint32_t id);
const struct amd_block *tally_amd_block_named(const struct amd_generation *generation,
					      const char *name);
size_t tally_amd_values_on_die(const struct amd_gpu *gpu, const struct gputally_amd_event *event,
			       uint32_t die);
size_t tally_amd_value_count(const struct amd_gpu *gpu, const struct gputally_amd_event *event);
size_t tally_amd_report_size(const struct amd_gpu *gpu);
bool tally_amd_is_windowed(const struct amd_generation *generation,
			   const struct gputally_amd_event *event);
bool tally_amd_witness(const struct amd_generation *generation, uint32_t block,
		       struct gputally_amd_event *witness);
bool tally_amd_vouches(const struct amd_generation *generation,
		       const struct gputally_amd_event *event);
ssize_t tally_amd_clock_position(const struct amd_gpu *gpu);

/* amd_target.c */
bool tally_is_amd(const struct gputally_target *target);
void tally_amd_print_target(FILE *out, const struct gputally_info *info,
			    const struct amd_gpu *counted);
int tally_amd_read_target(const struct gputally_target *target, struct amd_gpu *gpu,
			  struct gputally_error *error);

/* catalog/amd_events.c */
int tally_amd_choose_events(const struct gputally_set *set, const struct gputally_target *target,
			    const char *metrics, enum amd_additions additions,
			    struct amd_events *events, struct gputally_error *error);
int tally_amd_event_array(const struct gputally_set *set, const struct gputally_target *target,
			  const char *metrics, enum amd_additions additions,
			  struct gputally_amd_event **events, struct gputally_error *error);

/* stream/amdgpu.c */
struct drm_amdgpu_info_device;
const struct amd_chip *tally_amd_identify(const struct gputally_device *device,
					  struct gputally_info *info);
int tally_amdgpu_convert(const struct drm_amdgpu_info_device *info,
			 struct gputally_amd_topology *topology, struct gputally_error *error);
int tally_amdgpu_device_info(const struct gputally_device *device,
			     struct drm_amdgpu_info_device *info, struct gputally_error *error);
int tally_amdgpu_clock(const struct gputally_device *device, uint64_t *hz,
		       struct gputally_error *error);
int tally_amdgpu_firmware(const struct gputally_device *device, uint32_t versions[2],
			  struct gputally_error *error);
int tally_amdgpu_topology(const struct gputally_device *device,
			  struct gputally_amd_topology *topology, struct gputally_error *error);

#endif
