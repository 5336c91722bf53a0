// SPDX-License-Identifier: GPL-2.0
/* The checks that stand between a user's events and the hardware. None touches a register. */
#include "amd.h"

#define BANKED_MIN_NS		NSEC_PER_MSEC
/* Several times what reading a value takes, so that a sample fills only a part of the period. */
#define PERIOD_NS_PER_VALUE	(10 * NSEC_PER_USEC)

/*
 * The GPU has one mask of stages and one of compute units, so all events that can have masks
 * must agree. @first_with_masks remembers the first such event from one call to the next.
 */
static bool has_valid_masks(const struct amd_chip *chip, const struct amd_block *block,
			    const struct gputally_amd_event *event,
			    const struct gputally_amd_event **first_with_masks)
{
	if (!amd_has_stages(block))
		return !event->stages && !event->cu_mask;
	if (!*first_with_masks)
		*first_with_masks = event;
	return event->stages == (*first_with_masks)->stages &&
	       event->cu_mask == (*first_with_masks)->cu_mask &&
	       !(event->stages & ~chip->generation->stages) &&
	       !(event->cu_mask & ~chip->generation->cu_mask);
}

int amd_check_config(const struct tally_chip *base, struct tally_config *config,
		     struct gputally_call *call)
{
	const struct gputally_amd_event *events = config->entries, *first_with_masks = NULL;
	const struct amd_chip *chip = to_amd_chip(base);
	u8 used[AMD_BLOCK_IDS] = {};
	u32 i;

	for (i = 0; i < config->count; i++) {
		const struct amd_block *block = amd_find_block(chip, events[i].block);

		if (!block || events[i].event >> block->event_bits || events[i].reserved)
			return tally_refuse(call, GPUTALLY_REFUSED_ENTRY, i);
		if (!has_valid_masks(chip, block, &events[i], &first_with_masks))
			return tally_refuse(call, GPUTALLY_REFUSED_ENTRY_VALUE, i);
		if (used[block->id]++ == block->slots || i == AMD_MAX_EVENTS)
			return tally_refuse(call, GPUTALLY_REFUSED_SLOTS, i);
	}
	for (i = 0; i < config->count; i++)
		if (used[amd_find_block(chip, events[i].block)->part_of])
			return tally_refuse(call, GPUTALLY_REFUSED_SLOTS, i);
	config->format = GPUTALLY_FORMAT_AMD_PMU;
	return 0;
}

static const struct amd_block *block_of(const struct tally_claim *claim,
					const struct gputally_amd_event *event)
{
	return amd_find_block(to_amd_chip(claim->chip), event->block);
}

static u32 values_of(const struct tally_claim *claim, const struct gputally_amd_event *event)
{
	return amd_instance_count(block_of(claim, event), &claim->facts.amd_topology,
				  event->instance);
}

u32 amd_value_count(const struct tally_claim *claim, const struct tally_config *config)
{
	const struct gputally_amd_event *events = config->entries;
	u32 i, count = 0;

	for (i = 0; i < config->count; i++)
		count += values_of(claim, &events[i]);
	return count;
}

/* The position of the first event of a banked block, or the number of events if none is. */
static u32 first_banked(const struct tally_claim *claim, const struct tally_config *config)
{
	const struct gputally_amd_event *events = config->entries;
	u32 i = 0;

	while (i < config->count && !amd_is_banked(block_of(claim, &events[i])))
		i++;
	return i;
}

bool amd_has_banked(const struct tally_claim *claim, const struct tally_config *config)
{
	return first_banked(claim, config) < config->count;
}

int amd_check_claim(const struct tally_claim *claim, struct tally_config *config,
		    struct gputally_call *call)
{
	const struct gputally_amd_event *events = config->entries;
	u32 i = first_banked(claim, config);

	if (claim->mode == GPUTALLY_MODE_GLOBAL && !claim->reserved && i < config->count)
		return tally_refuse(call, GPUTALLY_REFUSED_BANKED, i);
	for (i = 0; i < config->count; i++)
		if (!values_of(claim, &events[i]))
			return tally_refuse(call, GPUTALLY_REFUSED_INSTANCE, i);

	config->report_size = sizeof(struct gputally_amd_report) +
			      amd_value_count(claim, config) * sizeof(u64);
	return 0;
}

u64 amd_round_period(const struct tally_claim *claim, const struct tally_config *config)
{
	u64 least = amd_has_banked(claim, config) ? BANKED_MIN_NS : AMD_MIN_PERIOD_NS;
	u64 most = amd_safe_period_ns(to_amd_chip(claim->chip)->generation, config->entries,
				      config->count);

	least = max_t(u64, least, amd_value_count(claim, config) * PERIOD_NS_PER_VALUE);
	return max(least, min(config->period_ns, most));
}
