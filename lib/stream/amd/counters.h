/* SPDX-License-Identifier: MIT */
/* An AMD GPU's counters, as packets of our own start, sample and stop them. */
#ifndef TALLY_AMD_COUNTERS_H
#define TALLY_AMD_COUNTERS_H

#include "client.h"

/* A register that the capture changes. */
struct amd_setting {
	uint32_t offset;
	uint32_t value;		/* for all its instances */
	uint32_t read_index;	/* the value of GRBM_GFX_INDEX that leads to one instance */
	uint32_t saved;		/* what that instance held before */
};

/* The start of the client's buffer: what the packets write. The packets follow. */
struct amd_readings {
	uint64_t timestamp;	/* of the GPU, at the latch */
	uint32_t control;	/* CP_PERFMON_CNTL, before the job has changed it */
	uint32_t witness;	/* a select that tells whose counters these are */
	uint32_t l2_fuses[2];
	uint32_t settings[AMD_MAX_SETTINGS];
	uint64_t values[];	/* as in struct gputally_amd_report */
};

struct amd_counters {
	struct amd_client client;
	struct amd_job job;
	struct amd_lease lease;
	struct amd_dies *dies;		/* if the CPU carries out the jobs; otherwise NULL */
	const struct amd_chip *chip;
	struct amd_gpu gpu;		/* its units, and the events to count */
	uint64_t timestamp_hz;
	uint32_t firmware;		/* the version that runs compute queues */

	struct amd_setting settings[AMD_MAX_SETTINGS];
	size_t setting_count;
	const struct amd_setting *witness;	/* the last select whose event is not 0, or NULL */

	bool running;
	bool is_disowned;		/* someone else has restarted the counters */
	bool revived;			/* our latch has started counters that were not ours */
	uint64_t submitted_ns;		/* of a sample that has yet to be collected, or 0 */
	bool has_previous;		/* a sample since the start, which the next two are of */
	uint64_t previous_timestamp, previous_clocks;
};

/* packets.c. Each fills the client's buffer with the packets of one job. */
enum amd_step {
	AMD_READ_FUSES,	/* of the L2 cache */
	AMD_SURVEY,	/* read the control, and the signature as the witness */
	AMD_START,	/* save the settings, write them, and do AMD_RESTART */
	AMD_RESTART,	/* zero the counters, run them, and do AMD_SAMPLE */
	AMD_SAMPLE,	/* do AMD_VERIFY, latch the counters, and read them */
	AMD_VERIFY,	/* read the control and the witness */
	AMD_HALT,	/* reset the counters */
	AMD_STOP,	/* do AMD_HALT, and put the settings back */
};

#define AMD_READINGS_SIZE	(64 << 10)
#define AMD_BUFFER_SIZE		(512 << 10)

void tally_amd_list_settings(struct amd_counters *counters);
struct commands tally_amd_packets(const struct amd_counters *counters, enum amd_step step);

/* dies.c */
int tally_dies_open(struct amd_counters *counters, const struct gputally_device *device,
		    struct gputally_error *error);
void tally_dies_close(struct amd_counters *counters);
int tally_dies_run(struct amd_counters *counters, enum amd_step step);
void tally_dies_stop(struct amd_counters *counters);

/* counters.c */
int tally_counters_open(struct amd_counters *counters, const struct gputally_device *device,
			const struct amd_chip *chip, struct gputally_error *error);
void tally_counters_close(struct amd_counters *counters);
int tally_counters_check_idle(struct amd_counters *counters, bool takes_leftovers,
			      struct gputally_error *error);
int tally_counters_start(struct amd_counters *counters, struct gputally_error *error);
int tally_counters_sample(struct amd_counters *counters, uint64_t patience_ns,
			  struct gputally_amd_report *report);
bool tally_counters_have_witness(const struct amd_counters *counters);
bool tally_counters_near_limit(const struct amd_counters *counters);
int tally_counters_restart(struct amd_counters *counters, struct gputally_amd_report *report);
void tally_counters_stop(struct amd_counters *counters);

#endif
