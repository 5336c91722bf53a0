/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects of the core, which is the part of the module that all vendors share.
 * <linux/gputally.h> explains the words node, capture, stream, ring and lease.
 *
 * Each of these holds a reference to the next:
 *
 *	a mapping -> the stream's file -> stream -> capture -> gpu
 *
 * Locks are taken in this order:
 *
 *	the PCI device's lock -> gpus_lock in main.c -> gpu->lock -> capture->lock
 *
 * Unbind and suspend need these locks. A page fault can be made to last for ever, so user
 * memory is never touched under them.
 */
#ifndef GPUTALLY_CORE_H
#define GPUTALLY_CORE_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>

#include "backend.h"
#include "feed.h"
#include "ioctl.h"

#define TALLY_MAX_UNITS		4
#define TALLY_MAX_READERS	16
#define TALLY_MAX_ENTRIES	4096

/* The longest wait for holds. A stopped process with a hold must not hang the machine. */
#define TALLY_HOLD_PATIENCE	(10 * HZ)

/**
 * struct tally_unit - a part of a GPU that takes samples by itself
 * @chip: the backend's description of it; for unit 0, that of the chip
 * @facts: what the last capture learned about it
 * @capture: the capture that has its hardware, or NULL. That may have just ended by itself, so
 *	get it with tally_capture_current()
 */
struct tally_unit {
	const struct tally_chip *chip;
	struct tally_facts facts;
	struct tally_capture *capture;
};

/**
 * struct tally_gpu - a supported PCI device and its node
 * @ref: held by the list of GPUs, by each open node, by each hold and by each capture
 * @link: in the list of GPUs
 * @pdev: the PCI device
 * @backend: the operations of its vendor
 * @chip: the backend's description of the chip
 * @index: the N of /dev/gputallyN
 * @name: "gputallyN"
 * @node: the character device
 * @foreground_holds: the number of open holds without GPUTALLY_HOLD_BACKGROUND; see hold.c
 * @background_holds: the number of open holds with that flag
 * @holds_gone: woken when either number drops to 0
 * @lock: guards the members below, and is held while a reader joins or leaves a capture
 * @driver: the name of the bound driver, or empty
 * @rebinding: a driver is being bound or unbound
 * @going_down: the system is suspending, has not finished resuming, or is shutting down
 * @removed: the PCI device has been removed
 * @left_running: the last capture could not stop the counters, so the next may take them
 *	over although they are running. The backend sets it, through
 *	&tally_claim.left_running
 * @units: the units; the number of them, and each one's chip, never change
 * @unit_count: the length of @units
 */
struct tally_gpu {
	struct kref ref;
	struct list_head link;
	struct pci_dev *pdev;
	const struct tally_backend *backend;
	const struct tally_chip *chip;
	int index;
	char name[24];
	struct miscdevice node;
	atomic_t foreground_holds;
	atomic_t background_holds;
	wait_queue_head_t holds_gone;

	struct mutex lock;	/* see above */
	char driver[GPUTALLY_NAME_SIZE];
	bool rebinding;
	bool going_down;
	bool removed;
	struct tally_leftover left_running;
	struct tally_unit units[TALLY_MAX_UNITS];
	unsigned int unit_count;
};

/**
 * struct tally_capture - one use of a unit's counters, shared by its readers
 * @ref: held by &tally_unit.capture and by each stream
 * @gpu: the GPU
 * @unit: the index of the unit that is used
 * @background: the capture gives way to other requests; see background.c
 * @thread: polls the backend while the hardware runs, and releases the claim after the end
 * @released: completes once @thread has released the claim
 * @lock: guards the members below, the hardware, and the streams' feeds
 * @claim: what the core and the backend share about this use of the GPU
 * @config: what is counted
 * @generation: the number by which records refer to @config
 * @streams: the streams that have not ended, oldest first
 * @readers: the length of @streams
 * @started: the members of @streams that are receiving samples
 * @running: the hardware is counting
 * @end_reason: why the capture ended, or 0; never changes once it is set
 * @next_tick_ns: when @thread should next poll the backend
 * @next_clock_ns: when the next CLOCK record is due
 * @missed_ticks: how many polls were skipped because their time had passed
 */
struct tally_capture {
	struct kref ref;
	struct tally_gpu *gpu;
	unsigned int unit;
	bool background;
	struct task_struct *thread;
	struct completion released;

	struct mutex lock;	/* see above */
	struct tally_claim claim;
	struct tally_config config;
	u32 generation;
	struct list_head streams;
	unsigned int readers;
	struct list_head started;
	bool running;
	enum gputally_end_reason end_reason;
	u64 next_tick_ns;
	u64 next_clock_ns;
	u64 missed_ticks;
};

/**
 * struct tally_stream - one reader of a capture
 * @capture: set before user space gets the fd, and never changed
 * @link: in &tally_capture.streams, until the stream ends
 * @opener: the process that opened the stream
 * @started_link: in &tally_capture.started while the stream is started; otherwise an empty
 *	list
 * @feed: the stream's ring, and what decides the records that go into it
 */
struct tally_stream {
	struct tally_capture *capture;
	struct list_head link;
	struct pid *opener;
	struct list_head started_link;
	struct tally_feed feed;
};

#define for_each_started(stream, capture) \
	list_for_each_entry(stream, &(capture)->started, started_link)

/* Each file uses only the files that are listed before it. */

/* gpu.c */
struct tally_gpu *tally_gpu_alloc(struct pci_dev *pdev, const struct tally_backend *backend,
				  const struct tally_chip *chip);
void tally_gpu_put(struct tally_gpu *gpu);
int tally_gpu_check_settled(struct tally_gpu *gpu, struct gputally_call *call);
int tally_gpu_keep_awake(struct tally_gpu *gpu, struct gputally_call *call);

/* config.c */
int tally_config_check_unit(const struct gputally_config *config, unsigned int first,
			    unsigned int last, struct gputally_call *call);
int tally_config_import(struct tally_config *config, const struct tally_gpu *gpu,
			const struct gputally_config *from, struct gputally_call *call);
void tally_config_free(struct tally_config *config);

/* capture.c */
void tally_capture_put(struct tally_capture *capture);

/* capture.c, with gpu->lock held */
int tally_capture_create(struct tally_gpu *gpu, struct tally_config *config,
			 enum gputally_mode mode, struct file *lease,
			 struct gputally_stream_open *request);
struct tally_capture *tally_capture_current(struct tally_gpu *gpu, unsigned int unit);
void tally_capture_end(struct tally_gpu *gpu, unsigned int unit, enum gputally_end_reason reason);
int tally_capture_join(struct tally_capture *capture, struct tally_stream *stream,
		       struct gputally_call *call);

/* capture.c, with capture->lock held */
u32 tally_capture_owner(struct tally_capture *capture);
u64 tally_capture_tick_ns(struct tally_capture *capture);
struct gputally_clock tally_capture_clock(struct tally_capture *capture, bool with_gpu);
int tally_capture_start_hardware(struct tally_capture *capture, struct gputally_call *call);
int tally_capture_poll(struct tally_capture *capture, bool flush);
void tally_capture_stop_hardware(struct tally_capture *capture, bool healthy);
void tally_capture_remove(struct tally_stream *stream, enum gputally_end_reason reason);
void tally_capture_end_locked(struct tally_capture *capture, enum gputally_end_reason reason);

/* background.c, with gpu->lock held */
int tally_background_check(struct tally_gpu *gpu, struct gputally_call *call);
void tally_background_yield(struct tally_gpu *gpu);

/* control.c */
int tally_stream_start(struct tally_ioctl *ioctl);
int tally_stream_stop(struct tally_ioctl *ioctl);
int tally_stream_mark(struct tally_ioctl *ioctl);
int tally_stream_set_config(struct tally_ioctl *ioctl);
int tally_stream_get_config(struct tally_ioctl *ioctl);
void tally_stream_leave(struct tally_stream *stream);

/* info.c */
int tally_get_info(struct tally_ioctl *ioctl);
int tally_get_units(struct tally_ioctl *ioctl);

/* stream.c */
struct tally_stream *tally_stream_alloc(void);
void tally_stream_free(struct tally_stream *stream);
struct file *tally_stream_file(struct tally_stream *stream);

/* hold.c */
struct file *tally_hold_open(struct tally_ioctl *ioctl);
bool tally_gpu_is_held(const struct tally_gpu *gpu);
long tally_holds_wait(struct tally_gpu *gpu, long timeout);

/* open.c */
struct file *tally_stream_open(struct tally_ioctl *ioctl);

/* node.c */
int tally_node_register(struct tally_gpu *gpu);
void tally_node_unregister(struct tally_gpu *gpu);

#endif
