/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects of the core.
 *
 * References:	vma -> file -> stream -> capture -> gpu
 * Lock order:	the PCI device's lock -> the list of GPUs -> gpu.lock -> capture.lock
 *
 * Unbind and suspend wait for these locks, so user memory is never touched
 * under them.
 */
#ifndef GPUTALLY_CORE_H
#define GPUTALLY_CORE_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>

#include "backend.h"
#include "feed.h"

#define TALLY_MAX_READERS	16
#define TALLY_MAX_ENTRIES	4096

/**
 * struct tally_gpu - a supported PCI function and its node
 * @ref: held by the list of GPUs, open nodes, holds and captures
 * @link: in the list of GPUs
 * @pdev: the function
 * @backend: its vendor's operations
 * @chip: its row
 * @index: the N of /dev/gputallyN
 * @name: "gputallyN"
 * @node: the character device
 * @holds: open hold fds
 * @holds_gone: woken when the last is closed
 * @lock: guards the rest, and is held while a capture gains or loses a reader
 * @driver: name of the bound driver, or empty
 * @rebinding: a driver is being bound or unbound
 * @going_down: the system is on its way into or out of sleep, or shutting down
 * @removed: the function is gone
 * @facts: as the last capture learned them
 * @left_running: for whichever claim there is
 * @capture: the one that has the hardware; it may have just ended by itself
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
	atomic_t holds;
	wait_queue_head_t holds_gone;

	struct mutex lock;	/* see above */
	char driver[GPUTALLY_NAME_SIZE];
	bool rebinding;
	bool going_down;
	bool removed;
	struct tally_facts facts;
	bool left_running;
	struct tally_capture *capture;
};

/**
 * struct tally_capture - one use of a GPU's counters, shared by its readers
 * @ref: held by &tally_gpu.capture and by each stream
 * @gpu: the GPU
 * @thread: polls the backend, and releases the claim after the end
 * @released: completes once it has
 * @lock: guards the rest, the hardware, and the streams' feeds
 * @claim: the backend's hold
 * @config: what is counted
 * @generation: of @config
 * @streams: readers that have not ended, oldest first
 * @readers: their number
 * @started: those of them that are receiving samples
 * @running: the hardware is on
 * @end_reason: set once and for all
 * @next_tick_ns: the thread's next deadline
 * @next_clock_ns: when the next CLOCK record is due
 * @missed_ticks: deadlines missed
 */
struct tally_capture {
	struct kref ref;
	struct tally_gpu *gpu;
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
 * struct tally_stream - one reader
 * @capture: its source, fixed before user space gets the fd
 * @link: in &tally_capture.streams
 * @opener: the process that opened it
 * @started_link: in &tally_capture.started, or empty
 * @feed: its ring
 */
struct tally_stream {
	struct tally_capture *capture;
	struct list_head link;
	struct pid *opener;
	struct list_head started_link;
	struct tally_feed feed;
};

/* device.c */
struct tally_gpu *tally_gpu_create(struct pci_dev *pdev, const struct tally_backend *backend,
				   const struct tally_chip *chip, bool going_down);
void tally_gpu_destroy(struct tally_gpu *gpu);
void tally_gpu_put(struct tally_gpu *gpu);
int tally_gpu_check_settled(struct tally_gpu *gpu, struct gputally_call *call);
int tally_gpu_get_info(struct tally_gpu *gpu, struct gputally_info *info);
int tally_gpu_get_units(struct tally_gpu *gpu, struct gputally_get_units *request);

/* ioctl.c */
long tally_ioctl(struct tally_gpu *gpu, struct tally_stream *stream, unsigned int cmd,
		 void __user *user);

#define tally_refuse_field(request, field)					\
	tally_refuse(tally_call(request), GPUTALLY_REFUSED_FIELD,		\
		     offsetof(typeof(*(request)), field))

/* config.c */
int tally_config_import(struct tally_config *config, const struct tally_gpu *gpu,
			const struct gputally_config *from, struct gputally_call *call);
void tally_config_free(struct tally_config *config);

/* hold.c */
struct file *tally_hold_open(struct tally_gpu *gpu, struct gputally_call *call);
bool tally_holds_wait(struct tally_gpu *gpu);

/* stream.c */
struct file *tally_stream_open(struct tally_gpu *gpu, struct gputally_stream_open *request);
int tally_stream_stop(struct tally_stream *stream, struct gputally_call *call);
int tally_stream_mark(struct tally_stream *stream, struct gputally_mark *request);
int tally_stream_set_config(struct tally_stream *stream, struct gputally_set_config *request);
int tally_stream_get_config(struct tally_stream *stream, struct gputally_get_config *request);

/* capture.c; the first group needs gpu.lock */
int tally_capture_create(struct tally_gpu *gpu, struct tally_config *config,
			 enum gputally_mode mode, struct file *lease,
			 struct gputally_stream_open *request);
struct tally_capture *tally_capture_current(struct tally_gpu *gpu);
void tally_capture_end(struct tally_gpu *gpu, enum gputally_end_reason reason);
int tally_capture_join(struct tally_capture *capture, struct tally_stream *stream,
		       struct gputally_call *call);
void tally_capture_leave(struct tally_stream *stream);

void tally_capture_put(struct tally_capture *capture);
u32 tally_capture_owner(struct tally_capture *capture);
int tally_capture_start(struct tally_stream *stream, struct gputally_call *call);
void tally_capture_stop(struct tally_stream *stream);
int tally_capture_mark(struct tally_stream *stream, struct gputally_mark *request);
int tally_capture_mark_all(struct tally_stream *stream, struct gputally_mark *request);
int tally_capture_switch(struct tally_stream *stream, struct tally_config *config,
			 struct gputally_set_config *request);

#endif
