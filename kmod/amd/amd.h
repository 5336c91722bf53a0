/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the AMD backend share. common/amd_blocks.h explains AMD's terms. */
#ifndef GPUTALLY_AMD_H
#define GPUTALLY_AMD_H

#include <linux/io.h>

#include "amd_generation.h"
#include "pci_owner.h"

#define AMD_MIN_PERIOD_NS	(100 * NSEC_PER_USEC)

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
 * struct amd_access - a read or a write of one register
 * @index: the value that GRBM_GFX_INDEX must have during the access
 * @offset: the register
 * @value: what to write
 * @result: where a read stores its value; NULL for a write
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
 * @value: what is written to all instances of the register
 * @read_index: the value of GRBM_GFX_INDEX that leads to the one instance that is read back
 * @saved: what that instance held before the capture
 */
struct amd_setting {
	u32 offset;
	u32 value;
	u32 read_index;
	u32 saved;
};

/**
 * struct amd_plan - a configuration, turned into lists of register accesses
 * @settings: the registers to write, in order
 * @setting_count: the number of @settings
 * @witness: the last select whose event is not 0, or NULL. Each sample reads it back,
 *	because a GPU reset would zero it, and another profiler would probably change it
 * @witnessed: what the last sample read from the register of @witness
 * @clock_offset: the result register that counts GRBM's clocks, or 0 if none does
 * @steps: scratch space for one access to each setting
 * @clearings: a write of 0 to each result register that PERFMON_STATE_RESET does not clear
 * @clearing_count: the number of @clearings
 * @sweep: the reads that make up one sample, sorted by their index
 * @sweep_count: the number of reads in @sweep
 * @report: the report that those reads fill
 * @value_count: the number of values in @report
 * @narrow: a bit for each value of @report whose counter has only 32 bits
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
 * @claim: the core's side of the claim, which holds the topology
 * @chip: the chip's row
 * @owner: what owner mode has taken of the PCI device; unused in other modes
 * @resumed: beside amdgpu, a runtime PM reference is held
 * @lease: what keeps GFXOFF away; NULL if the GPU needs no lease
 * @regs: the mapping of the registers
 * @uses_index: amd_run() may write GRBM_GFX_INDEX
 * @plan: the configuration that is running, or NULL
 * @saved_control: CP_PERFMON_CNTL as it was before the capture
 * @taken_away: the GPU was reset, or someone else has programmed the counters
 */
struct amd_gpu {
	struct tally_claim *claim;
	const struct amd_chip *chip;
	struct tally_pci_owner owner;
	bool resumed;
	struct amd_lease *lease;
	void __iomem *regs;
	bool uses_index;
	struct amd_plan *plan;
	u32 saved_control;
	bool taken_away;
};

/* lease.c */
bool amd_driver_disables_gfxoff(const struct module *amdgpu, const struct amd_chip *chip);
int amd_lease_take(struct amd_gpu *gpu, struct file *node, struct gputally_call *call);
void amd_lease_drop(struct amd_lease *lease);
enum gputally_end_reason amd_lease_check(struct amd_lease *lease);
bool amd_lease_enter(struct amd_lease *lease);
bool amd_lease_try_enter(struct amd_lease *lease);
void amd_lease_leave(struct amd_lease *lease);

/* Once the lease is lost, these two touch nothing, and the GPU looks like a dead one. */
static inline u32 amd_read(const struct amd_gpu *gpu, u32 offset)
{
	u32 value;

	if (!amd_lease_enter(gpu->lease))
		return U32_MAX;
	value = readl(gpu->regs + offset * sizeof(u32));
	amd_lease_leave(gpu->lease);
	return value;
}

static inline void amd_write(const struct amd_gpu *gpu, u32 offset, u32 value)
{
	if (!amd_lease_enter(gpu->lease))
		return;
	writel(value, gpu->regs + offset * sizeof(u32));
	amd_lease_leave(gpu->lease);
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
