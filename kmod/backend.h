/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the core and a backend, which is the code for one vendor's GPUs. */
#ifndef GPUTALLY_BACKEND_H
#define GPUTALLY_BACKEND_H

#include <linux/gputally.h>
#include <linux/pci.h>

#include "refusal.h"

struct tally_capture;

/**
 * struct tally_chip - the first member of a backend's description of a chip
 * @name: the chip's name, as the vendor's metric files have it
 * @family: the name of the group of chips that have the same counters and report format
 */
struct tally_chip {
	const char *name;
	const char *family;
};

/**
 * struct tally_config - a configuration in kernel memory
 * @entries: an array of the backend's type of entry
 * @count: the number of entries
 * @period_ns: at first what the caller asked for; later the result of
 *	&tally_backend.round_period
 * @label: text, padded with zeros
 * @unit: the index of the unit that takes the samples
 * @format: the enum gputally_format of the reports; set by &tally_backend.check
 * @report_size: bytes in a report; set by &tally_backend.check or, if it depends on the
 *	GPU's topology, by &tally_backend.check_claim
 */
struct tally_config {
	void *entries;
	u32 count;
	u64 period_ns;
	char label[GPUTALLY_LABEL_SIZE];
	u32 unit;
	u32 format;
	u32 report_size;
};

/**
 * struct tally_facts - what the module learns about a GPU only by claiming it
 * @topology: clock rates and enabled parts
 * @l3_bank_mask: the enabled banks of the L3 cache, or 0 if the backend does not know them
 * @compute_engine_mask: the compute engines that run work, or 0 likewise
 * @amd_topology: an AMD GPU's units
 *
 * GET_INFO reports these; see struct gputally_info.
 */
struct tally_facts {
	struct gputally_topology topology;
	u64 l3_bank_mask;
	u64 compute_engine_mask;
	struct gputally_amd_topology amd_topology;
};

/**
 * struct tally_leftover - how to recognize counters that a capture could not stop
 * @offset: a register in which that capture had selected an event; 0 if it stopped them
 * @index: which instance of the register to read, in the backend's own terms
 * @value: what the capture had written to the register
 */
struct tally_leftover {
	u32 offset;
	u32 index;
	u32 value;
};

/**
 * struct tally_claim - a backend's exclusive use of a GPU's counters, for one capture
 * @capture: to be passed to tally_capture_samples() and its neighbours
 * @pdev: the GPU
 * @chip: the backend's description of the chip, or of the unit if that is not unit 0
 * @mode: how the counters are reached; never GPUTALLY_MODE_AUTO
 * @force: the caller gave GPUTALLY_OPEN_FORCE
 * @reserved: the caller gave GPUTALLY_OPEN_RESERVE, so &tally_backend.start is never called
 * @left_running: points to &tally_gpu.left_running, which outlives the claim
 * @facts: filled in by &tally_backend.claim
 * @sampled_by_cpu: set by &tally_backend.claim if the hardware takes no samples by itself.
 *	Each &tally_backend.poll then takes one, so the core calls it once in each period
 * @rest_until_ns: set by a backend whose sampling holds up other CPUs. The core skips the
 *	polls that would come before this CLOCK_MONOTONIC time
 * @priv: the backend's own state
 */
struct tally_claim {
	struct tally_capture *capture;
	struct pci_dev *pdev;
	const struct tally_chip *chip;
	enum gputally_mode mode;
	bool force;
	bool reserved;
	struct tally_leftover *left_running;
	struct tally_facts facts;
	bool sampled_by_cpu;
	u64 rest_until_ns;
	void *priv;
};

/**
 * struct tally_backend - a vendor's operations
 * @ids: the supported GPUs; each driver_data points to a struct tally_chip
 * @config_type: the enum gputally_config_type that the backend takes
 * @entry_size: bytes in one entry of a configuration
 * @reserves_beside: the name of the driver beside which GPUTALLY_OPEN_RESERVE is possible,
 *	or NULL
 * @get_unit: describes the chip's block of counters number @index. Returns false if @index
 *	is past the last one. Touches no register
 * @other_unit: optional. If the chip has a unit number @index, from 1, that can capture beside
 *	unit 0, returns a description of it, which the other operations take in place of the
 *	chip's. Otherwise returns NULL
 * @chip_modes: returns BIT(mode) for each mode that the chip has with any driver or none
 * @modes: returns BIT(mode) for each mode that is possible now beside @driver, which is ""
 *	if none is bound. If something other than the driver rules a mode out, such as a
 *	module parameter, stores the refusal for that in @why_no_other. Touches no register
 * @check: checks a configuration's entries, and sets its format. Touches no register
 * @claim: takes the GPU and reads its topology. @lease may be NULL; a backend that keeps it
 *	takes a reference of its own. After a failure, @release is not called
 * @round_period: returns the period that the hardware would use for a checked configuration
 * @check_claim: checks that this claim can run a configuration, whose period has been
 *	rounded. Touches no register
 * @start: programs the counters and runs them. A failure leaves the registers as they were
 * @poll: hands over the samples that are ready. With @flush, waits for all that have been
 *	taken so far, and returns -ETIMEDOUT if one does not arrive. Returns a positive enum
 *	gputally_end_reason if the GPU was reset or is broken, and otherwise 0
 * @read_clock: returns the GPU's time. Called only between @start and @stop
 * @stop: stops the counters, hands over the last samples, and puts the registers back.
 *	@healthy is false if @poll has found the GPU reset or broken
 * @release: undoes @claim. Runs in a kernel thread, so it may use __fput_sync()
 *
 * The core serializes all calls on one claim, but not those on the claims of a GPU's different
 * units. All may sleep. An operation that is given the ioctl's argument, as @call or @request,
 * explains a failure there with tally_refuse().
 */
struct tally_backend {
	const struct pci_device_id *ids;
	u32 config_type;
	size_t entry_size;
	const char *reserves_beside;

	bool (*get_unit)(const struct tally_chip *chip, unsigned int index,
			 struct gputally_unit *unit);
	const struct tally_chip *(*other_unit)(const struct tally_chip *chip, unsigned int index);
	u32 (*chip_modes)(const struct tally_chip *chip);
	u32 (*modes)(const struct tally_chip *chip, const char *driver,
		     enum gputally_refusal *why_no_other);
	int (*check)(const struct tally_chip *chip, struct tally_config *config,
		     struct gputally_call *call);
	int (*claim)(struct tally_claim *claim, struct file *lease,
		     struct gputally_stream_open *request);
	u64 (*round_period)(const struct tally_claim *claim, const struct tally_config *config);
	int (*check_claim)(const struct tally_claim *claim, struct tally_config *config,
			   struct gputally_call *call);
	int (*start)(struct tally_claim *claim, const struct tally_config *config,
		     struct gputally_call *call);
	int (*poll)(struct tally_claim *claim, bool flush);
	u64 (*read_clock)(struct tally_claim *claim);
	void (*stop)(struct tally_claim *claim, bool healthy);
	void (*release)(struct tally_claim *claim);
};

extern const struct tally_backend tally_intel_backend, tally_amd_backend;

/**
 * struct tally_batch - consecutive reports
 * @reports: the reports, one after another
 * @count: the number of reports
 * @first_time: GPU time of the first report
 * @last_time: GPU time of the last report
 */
struct tally_batch {
	const void *reports;
	u32 count;
	u64 first_time;
	u64 last_time;
};

/*
 * From its poll() and stop(), a backend tells the readers about samples, about lost
 * samples, and that the counters were restarted. It does so in the order in which these
 * happened.
 */
void tally_capture_samples(struct tally_capture *capture, const struct tally_batch *batch);
void tally_capture_lost(struct tally_capture *capture, u64 count, u16 cause);
void tally_capture_restarted(struct tally_capture *capture);

#endif
