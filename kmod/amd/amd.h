/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_AMD_H
#define GPUTALLY_AMD_H

#include <linux/io.h>

#include "amd_generation.h"
#include "pci_owner.h"

#define AMD_MIN_PERIOD_NS	(100 * NSEC_PER_USEC)

#define EVENT_FIELD		GENMASK(9, 0)	/* of a select, at its widest */

/**
 * struct amd_match - what a PCI id leads to
 * @base: what the core knows of the chip
 * @chip: its row in amd_chip_table.h
 */
struct amd_match {
	struct tally_chip base;
	struct amd_chip chip;
};

static inline const struct amd_chip *to_amd_chip(const struct tally_chip *chip)
{
	return &container_of(chip, struct amd_match, base)->chip;
}

/**
 * struct amd_access - a read or a write, of one unit's register
 * @index: what GRBM_GFX_INDEX must be
 * @offset: the register
 * @value: what to write
 * @result: where to read to, or NULL to write
 */
struct amd_access {
	u32 index;
	u32 offset;
	u32 value;
	u32 *result;
};

/**
 * struct amd_setting - a register that a configuration changes
 * @offset: the register
 * @value: what it gets, in all instances
 * @read_index: leads to one of them
 * @saved: what that held before
 */
struct amd_setting {
	u32 offset;
	u32 value;
	u32 read_index;
	u32 saved;
};

/* A select for each event, or for GRBMSE each engine; then the controls. */
#define AMD_MAX_SETTINGS	(AMD_MAX_EVENTS + GPUTALLY_AMD_MAX_ENGINES + 8)

/**
 * struct amd_plan - a configuration, as accesses
 * @settings: in the order of writing
 * @setting_count: their number
 * @witness: a setting that a reset would change, or NULL
 * @witnessed: what the last sweep found there
 * @clock_offset: where GRBM's count of clocks is read, or 0
 * @steps: room for an access to each setting
 * @clearings: a write to each result that needs one
 * @clearing_count: their number
 * @sweep: the reads of one sample, by index
 * @sweep_count: their number
 * @report: where they go
 * @value_count: in that
 * @narrow: a bit for each value that has only 32 bits
 */
struct amd_plan {
	struct amd_setting settings[AMD_MAX_SETTINGS];
	unsigned int setting_count;
	const struct amd_setting *witness;
	u32 witnessed;
	u32 clock_offset;
	struct amd_access steps[AMD_MAX_SETTINGS];
	struct amd_access clearings[2 * AMD_MAX_EVENTS];
	unsigned int clearing_count;
	struct amd_access *sweep;
	unsigned int sweep_count;
	struct gputally_amd_report *report;
	unsigned int value_count;
	unsigned long *narrow;
};

/**
 * struct amd_gpu - a claimed GPU
 * @claim: the core's side, with the topology
 * @chip: its row
 * @owner: in owner mode
 * @resumed: otherwise: a runtime PM reference is held
 * @regs: the registers
 * @uses_index: for the configuration that is running
 * @plan: that, as accesses
 * @saved_control: CP_PERFMON_CNTL, as it was found
 * @taken_away: the GPU was reset, or someone else has programmed the counters
 */
struct amd_gpu {
	struct tally_claim *claim;
	const struct amd_chip *chip;
	struct tally_pci_owner owner;
	bool resumed;
	void __iomem *regs;
	bool uses_index;
	struct amd_plan *plan;
	u32 saved_control;
	bool taken_away;
};

static inline u32 amd_read(const struct amd_gpu *gpu, u32 offset)
{
	return readl(gpu->regs + offset * sizeof(u32));
}

static inline void amd_write(const struct amd_gpu *gpu, u32 offset, u32 value)
{
	writel(value, gpu->regs + offset * sizeof(u32));
}

/* chips.c */
extern const struct pci_device_id amd_pci_ids[];

/* blocks.c */
const struct amd_block *amd_find_block(const struct amd_chip *chip, u32 id);
u32 amd_instance_count(const struct amd_block *block, const struct gputally_amd_topology *topology,
		       u32 wanted);
bool amd_get_unit(const struct tally_chip *chip, unsigned int index, struct gputally_unit *unit);

/* config.c */
int amd_check_config(const struct tally_chip *chip, struct tally_config *config,
		     struct gputally_call *call);
int amd_check_claim(const struct tally_claim *claim, struct tally_config *config,
		    struct gputally_call *call);
u64 amd_round_period(const struct tally_claim *claim, const struct tally_config *config);
bool amd_has_banked(const struct tally_claim *claim, const struct tally_config *config);
u32 amd_value_count(const struct tally_claim *claim, const struct tally_config *config);

/* topology.c */
void amd_full_topology(const struct amd_chip *chip, struct gputally_amd_topology *topology);
int amd_check_topology(struct amd_gpu *gpu, struct gputally_call *call);
int amd_read_topology(struct amd_gpu *gpu, struct gputally_call *call);

/* index.c */
int amd_run(struct amd_gpu *gpu, const struct amd_access *accesses, unsigned int count);

/* accesses.c */
struct amd_plan *amd_plan_create(const struct amd_gpu *gpu, const struct tally_config *config);
void amd_plan_free(struct amd_plan *plan);

/* pmu.c */
int amd_pmu_check_idle(struct amd_gpu *gpu, struct gputally_call *call);
int amd_pmu_start(struct amd_gpu *gpu, const struct tally_config *config,
		  struct gputally_call *call);
int amd_pmu_sample(struct amd_gpu *gpu, bool flush);
void amd_pmu_stop(struct amd_gpu *gpu);
void amd_pmu_abandon(struct amd_gpu *gpu);

#endif
