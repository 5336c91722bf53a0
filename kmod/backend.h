/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core and a vendor's backend know of each other. */
#ifndef GPUTALLY_BACKEND_H
#define GPUTALLY_BACKEND_H

#include <linux/gputally.h>
#include <linux/pci.h>

struct tally_capture;

/**
 * struct tally_chip - start of a backend's row for a chip
 * @name: as in the vendor's metric files
 * @family: chips that share counters and report formats
 */
struct tally_chip {
	const char *name;
	const char *family;
};

/**
 * struct tally_config - a configuration in kernel memory
 * @entries: of the backend's type
 * @count: their number
 * @period_ns: as asked, until &tally_backend.round_period has seen it
 * @label: zero-padded
 * @format: of the reports; set by &tally_backend.check
 * @report_size: set by that, or by &tally_backend.check_claim
 */
struct tally_config {
	void *entries;
	u32 count;
	u64 period_ns;
	char label[GPUTALLY_LABEL_SIZE];
	u32 format;
	u32 report_size;
};

/**
 * struct tally_facts - what only a claim can learn of a GPU, as in struct gputally_info
 * @topology: clocks and fuses
 * @l3_bank_mask: if the backend knows it
 * @amd_topology: begins as the caller's
 */
struct tally_facts {
	struct gputally_topology topology;
	u64 l3_bank_mask;
	struct gputally_amd_topology amd_topology;
};

/**
 * struct tally_claim - a backend's hold on a GPU, for the life of one capture
 * @capture: where samples go
 * @pdev: the GPU
 * @chip: its row
 * @mode: how it is held; never GPUTALLY_MODE_AUTO
 * @force: GPUTALLY_OPEN_FORCE
 * @reserved: GPUTALLY_OPEN_RESERVE; &tally_backend.start is never called
 * @left_running: lasts from claim to claim: the backend could not stop its own counters
 * @facts: filled in by &tally_backend.claim
 * @sampled_by_cpu: likewise: each &tally_backend.poll takes a sample, so call it every period
 * @rest_until_ns: ticks before this are skipped, because sampling has held up other CPUs
 * @priv: the backend's own
 */
struct tally_claim {
	struct tally_capture *capture;
	struct pci_dev *pdev;
	const struct tally_chip *chip;
	enum gputally_mode mode;
	bool force;
	bool reserved;
	bool *left_running;
	struct tally_facts facts;
	bool sampled_by_cpu;
	u64 rest_until_ns;
	void *priv;
};

/**
 * struct tally_backend - a vendor's operations
 * @ids: the GPUs; driver_data points to a struct tally_chip
 * @config_type: enum gputally_config_type
 * @entry_size: bytes in one entry of a configuration
 * @reserves_beside: the driver whose queues can program the counters, or NULL
 * @get_unit: describe a block of counters; false after the last. Touches no register
 * @chip_modes: mask of the modes that a chip has at all
 * @modes: those possible beside @driver, which is "" for none. May give a closer
 *	reason for refusing the others that need a driver. Touches no register
 * @check: vet a configuration, and say what its reports will be. Touches no register
 * @claim: take the GPU and read its topology. @lease may be NULL; the backend
 *	takes its own reference
 * @round_period: the period that the hardware would use for a checked configuration
 * @check_claim: whether this claim can run a rounded configuration. Touches no register
 * @start: program the counters and run them. A failure leaves them as they were
 * @poll: hand over what has been sampled; with @flush, all of it, or fail with
 *	-ETIMEDOUT. Returns 0, or the enum gputally_end_reason that it noticed
 * @read_clock: GPU time, between @start and @stop
 * @stop: stop, hand over the last samples, and put the registers back.
 *	@healthy is false once @poll has found the hardware reset or broken
 * @release: undo @claim. Runs in a kernel thread, so it may use __fput_sync()
 *
 * The core serializes all calls on one claim, and all may sleep. Those that
 * take @call explain a failure there with tally_refuse().
 */
struct tally_backend {
	const struct pci_device_id *ids;
	u32 config_type;
	size_t entry_size;
	const char *reserves_beside;

	bool (*get_unit)(const struct tally_chip *chip, unsigned int index,
			 struct gputally_unit *unit);
	u32 (*chip_modes)(const struct tally_chip *chip);
	u32 (*modes)(const struct tally_chip *chip, const char *driver,
		     enum gputally_refusal *why_no_other);
	int (*check)(const struct tally_chip *chip, struct tally_config *config,
		     struct gputally_call *call);
	int (*claim)(struct tally_claim *claim, struct file *lease, struct gputally_call *call);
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
 * @reports: the bytes
 * @count: number of reports
 * @first_time: GPU time of the first
 * @last_time: GPU time of the last
 */
struct tally_batch {
	const void *reports;
	u32 count;
	u64 first_time;
	u64 last_time;
};

/* For use inside poll() and stop(), in the order in which things happened. */
void tally_capture_samples(struct tally_capture *capture, const struct tally_batch *batch);
void tally_capture_lost(struct tally_capture *capture, u64 count, u16 cause);
void tally_capture_restarted(struct tally_capture *capture);

/* Every argument starts with the fields of struct gputally_call. */
#define tally_call(request)	((struct gputally_call *)(request))

/* Returns the negative errno that goes with @refusal. */
int tally_refuse(struct gputally_call *call, enum gputally_refusal refusal, u32 detail);

#endif
