/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The gputally kernel ABI: ioctls, the ring and its records.
 *
 * Every ioctl argument starts with the four fields of struct gputally_call.
 * Structs grow at the end only, and have one layout for 32-bit and 64-bit
 * callers. Fields named out_* are results, and are ignored on input.
 *
 * For the ioctls, each errno has one meaning:
 *
 * ENOTTY	unknown ioctl
 * EFAULT	bad pointer
 * EINVAL	short struct, non-zero padding, or a value that is never valid
 * E2BIG	a struct from a newer ABI with a field set that this module lacks
 * EOPNOTSUPP	a flag, mode or unit that this module or GPU lacks
 * EACCES	no CAP_PERFMON
 * EPERM	kernel lockdown
 * EBADF	the lease is missing, is no lease, or is not for this GPU or configuration
 * EBUSY	someone else has the GPU, the capture or the lease
 * ENOENT	no capture to attach to
 * ENODEV	the GPU was removed
 * EPIPE	the stream has ended
 * ENOSPC	no room in the ring for a mark
 * EIO		the hardware did not behave
 * ENOMEM	out of memory; EINTR is the same under a fatal signal
 * EMFILE	out of file descriptors
 */
#ifndef _UAPI_LINUX_GPUTALLY_H
#define _UAPI_LINUX_GPUTALLY_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define GPUTALLY_ABI_VERSION	1
#define GPUTALLY_NAME_SIZE	16
#define GPUTALLY_LABEL_SIZE	64

#define GPUTALLY_IOCTL_TYPE		0xb9
/* On /dev/gputallyN and on a stream: */
#define GPUTALLY_IOCTL_GET_INFO		_IO(GPUTALLY_IOCTL_TYPE, 0x00)
#define GPUTALLY_IOCTL_GET_UNITS	_IO(GPUTALLY_IOCTL_TYPE, 0x01)
/* On /dev/gputallyN: */
#define GPUTALLY_IOCTL_STREAM_OPEN	_IO(GPUTALLY_IOCTL_TYPE, 0x02)
#define GPUTALLY_IOCTL_HOLD		_IO(GPUTALLY_IOCTL_TYPE, 0x03)
/* On a stream: */
#define GPUTALLY_IOCTL_START		_IO(GPUTALLY_IOCTL_TYPE, 0x10)
#define GPUTALLY_IOCTL_STOP		_IO(GPUTALLY_IOCTL_TYPE, 0x11)
#define GPUTALLY_IOCTL_MARK		_IO(GPUTALLY_IOCTL_TYPE, 0x12)
#define GPUTALLY_IOCTL_SET_CONFIG	_IO(GPUTALLY_IOCTL_TYPE, 0x13)
#define GPUTALLY_IOCTL_GET_CONFIG	_IO(GPUTALLY_IOCTL_TYPE, 0x14)

/* Why a call failed. "Detail" is what out_detail holds; otherwise it is 0. */
enum gputally_refusal {
	GPUTALLY_REFUSED_NONE		= 0,	/* the errno says it all */
	GPUTALLY_REFUSED_CAPABILITY	= 1,	/* EACCES */
	GPUTALLY_REFUSED_LOCKDOWN	= 2,	/* EPERM */
	GPUTALLY_REFUSED_FIELD		= 3,	/* EINVAL; detail: byte offset of the field */
	GPUTALLY_REFUSED_ENTRY		= 4,	/* EINVAL: not allow-listed; detail: its index */
	GPUTALLY_REFUSED_ENTRY_VALUE	= 5,	/* EINVAL: forbidden bits; detail: its index */
	GPUTALLY_REFUSED_OTHER_CONFIG	= 6,	/* EBUSY; detail: pid of the capture's owner */
	GPUTALLY_REFUSED_SHARED		= 7,	/* EBUSY: the capture has other readers */
	GPUTALLY_REFUSED_READERS	= 8,	/* EBUSY: too many; detail: the limit */
	GPUTALLY_REFUSED_TRANSITION	= 9,	/* EBUSY: bind, unbind or suspend under way */
	GPUTALLY_REFUSED_DRIVER		= 10,	/* EBUSY: the mode cannot live with that driver */
	GPUTALLY_REFUSED_NO_DRIVER	= 11,	/* EOPNOTSUPP: only owner mode is possible */
	GPUTALLY_REFUSED_UNIT_BUSY	= 12,	/* EBUSY: someone else is running the counters */
	GPUTALLY_REFUSED_LEASE_MISSING	= 13,	/* EBADF */
	GPUTALLY_REFUSED_LEASE_TYPE	= 14,	/* EBADF: not a DRM OA stream */
	GPUTALLY_REFUSED_LEASE_FOREIGN	= 15,	/* EBADF: not a sampling stream of this GPU */
	GPUTALLY_REFUSED_LEASE_HELD	= 16,	/* EBUSY: user space still has a reference */
	GPUTALLY_REFUSED_BUFFER		= 17,	/* EIO: the report buffer is not safe to use */
	GPUTALLY_REFUSED_NO_RESPONSE	= 18,	/* EIO; detail: offset of the register */
	GPUTALLY_REFUSED_ENDED		= 19,	/* EPIPE; detail: enum gputally_end_reason */
	GPUTALLY_REFUSED_LEASE_CONFIG	= 20,	/* EBADF: see lease_fd; detail: register offset */
	GPUTALLY_REFUSED_UNSAFE		= 21,	/* EBUSY: needs the unsafe_haswell parameter */
	GPUTALLY_REFUSED_MEDIA_UNIT	= 22,	/* EOPNOTSUPP; detail: index of the entry */
	GPUTALLY_REFUSED_MODE		= 23,	/* EOPNOTSUPP: this GPU has no such mode */
	GPUTALLY_REFUSED_SLOTS		= 24,	/* EINVAL: the block is full; detail: entry */
	GPUTALLY_REFUSED_BANKED		= 25,	/* EBUSY: needs MODE_BANKED; detail: entry */
	GPUTALLY_REFUSED_GFXOFF		= 26,	/* EBUSY: needs the amd_gfxoff_disabled parameter */
	GPUTALLY_REFUSED_SRIOV		= 27,	/* EOPNOTSUPP: a virtual function, or has some */
	GPUTALLY_REFUSED_TOPOLOGY	= 28,	/* EINVAL: amd_topology is missing or too large */
	GPUTALLY_REFUSED_NOT_COUNTING	= 29,	/* EIO: the clock counter stands still */
	GPUTALLY_REFUSED_INDEX_BUSY	= 30,	/* EBUSY: GRBM_GFX_INDEX stays on one unit */
	GPUTALLY_REFUSED_INSTANCE	= 31,	/* EINVAL: this GPU lacks it; detail: entry */
	GPUTALLY_REFUSED_RESERVED	= 32,	/* EBUSY: see GPUTALLY_OPEN_RESERVE; detail: pid */
	GPUTALLY_REFUSED_RING_MEMORY	= 33,	/* ENOMEM: all rings; detail: their limit in MiB */
};

/**
 * struct gputally_call - start of every argument; the whole one of START, STOP and HOLD
 * @size: sizeof() the whole argument
 * @flags: per ioctl; unknown bits are refused
 * @out_refusal: enum gputally_refusal; untouched if @size itself is refused
 * @out_detail: depends on @out_refusal
 *
 * START and STOP are idempotent. The hardware runs while any reader is started.
 * STOP first delivers everything that the hardware has produced. A stopped
 * stream keeps the GPU claimed, so that it can be started again.
 *
 * HOLD needs CAP_PERFMON, and returns a close-on-exec fd. Unbind, suspend and
 * shutdown wait up to ten seconds for it to be closed. Keep one from before you
 * open a lease until you have closed your copy: i915 does not survive them there.
 */
struct gputally_call {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
};

/* STOP: also end the stream and give up the GPU, whoever still has the fd or a mapping. */
#define GPUTALLY_STOP_FINAL	(1U << 0)

enum gputally_mode {
	GPUTALLY_MODE_AUTO	= 0,	/* join a capture, or work beside the bound driver */
	GPUTALLY_MODE_LEASE	= 1,	/* Intel, under a disabled OA stream of the DRM driver */
	GPUTALLY_MODE_OWNER	= 2,	/* no driver bound: the module claims the PCI device */
	GPUTALLY_MODE_POLLED	= 3,	/* as LEASE, but the CPU reads the counters' registers */
	GPUTALLY_MODE_BANKED	= 4,	/* beside amdgpu, all blocks; needs amd_banked=1 */
	GPUTALLY_MODE_GLOBAL	= 5,	/* beside amdgpu, the blocks that need no index */
};

/* Layout of one raw report, for Intel under its name. */
enum gputally_format {
	GPUTALLY_FORMAT_A32U40_A4U32_B8_C8	= 1,	/* Gen8 to Gen12 */
	GPUTALLY_FORMAT_A45_B8_C8		= 2,	/* Gen7.5 */
	GPUTALLY_FORMAT_A24U40_A14U32_B8_C8	= 3,	/* Gen12.5 */
	GPUTALLY_FORMAT_PEC64U64		= 4,	/* Xe2 */
	GPUTALLY_FORMAT_MPEC8U32_B8_C8		= 5,	/* the media unit; only in files */
	GPUTALLY_FORMAT_MPEC8U64_B8_C8		= 6,	/* likewise */
	GPUTALLY_FORMAT_AMD_PMU			= 7,	/* struct gputally_amd_report */
};

/**
 * struct gputally_topology - clocks and fuses; all 0 until a stream was opened
 * @timestamp_hz: rate of the reports' timestamps; every GPU time is in these ticks
 * @min_hz: lowest core frequency, or 0 if the GPU does not say
 * @max_hz: highest core frequency, or 0 if the GPU does not say
 * @subslice_mask: bit (slice * @subslice_stride + subslice); dual subslices from Gen12
 * @slice_mask: a bit per slice; from Gen12.5, as for the drivers, all is in slice 0
 * @subslice_stride: see @subslice_mask
 * @core_count: enabled execution units
 * @threads_per_core: hardware threads in each
 */
struct gputally_topology {
	__aligned_u64 timestamp_hz;
	__aligned_u64 min_hz;
	__aligned_u64 max_hz;
	__aligned_u64 subslice_mask;
	__u32 slice_mask;
	__u32 subslice_stride;
	__u32 core_count;
	__u32 threads_per_core;
};

#define GPUTALLY_AMD_MAX_ENGINES	8
#define GPUTALLY_AMD_MAX_ARRAYS		2

/**
 * struct gputally_amd_topology - which units an AMD GPU has
 * @engines: shader engines, including any that are harvested
 * @arrays: shader arrays in each
 * @rbs_per_array: render backends in each, including any that are harvested
 * @l2_arbiters: instances of TCA or GL2A; ignored on input
 * @l2_mask: a bit per L2 slice. The module takes out those that the fuses disable
 * @rb_mask: bit ((engine * @arrays + array) * @rbs_per_array + backend)
 * @cu_masks: a bit per compute unit. An array or engine with none counts as absent
 */
struct gputally_amd_topology {
	__u32 engines;
	__u32 arrays;
	__u32 rbs_per_array;
	__u32 l2_arbiters;
	__aligned_u64 l2_mask;
	__aligned_u64 rb_mask;
	__u32 cu_masks[GPUTALLY_AMD_MAX_ENGINES][GPUTALLY_AMD_MAX_ARRAYS];
};

/**
 * struct gputally_info - GET_INFO, which touches no register and wakes nothing
 * @size: see struct gputally_call
 * @flags: must be 0
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @out_abi_version: GPUTALLY_ABI_VERSION; additions do not change it
 * @out_known_size: how much of this struct the module knows, and so has filled in
 * @out_modes: bit (1 << mode) for each mode that the bound driver, or its absence, allows
 * @out_vendor_id: PCI vendor
 * @out_device_id: PCI device
 * @out_revision: PCI revision
 * @out_pci_address: such as "0000:00:02.0"
 * @out_chip: such as "tglgt2"
 * @out_family: such as "gen12"
 * @out_driver: the bound driver, or empty
 * @out_max_entries: longest configuration
 * @out_max_readers: most streams on one capture
 * @out_min_ring_size: bytes
 * @out_max_ring_size: bytes
 * @out_readers: streams on the current capture; if 0, so are the next five fields
 * @out_owner_pid: opener of the oldest of them; 0 if outside the caller's namespace
 * @out_mode: enum gputally_mode of the capture
 * @out_unit: the unit of its configuration
 * @out_period_ns: its sampling period
 * @out_label: the label of its configuration
 * @out_topology: clocks and fuses; further facts will be new fields of this struct
 * @out_l3_bank_mask: from Xe2, bit (4 * node + bank); known when @out_topology is
 * @out_amd_topology: likewise, on AMD, where @out_topology has only the timestamps'
 *	rate and, as cores, the compute units
 */
struct gputally_info {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
	__u32 out_abi_version;
	__u32 out_known_size;
	__u32 out_modes;
	__u32 out_vendor_id;
	__u32 out_device_id;
	__u32 out_revision;
	char out_pci_address[GPUTALLY_NAME_SIZE];
	char out_chip[GPUTALLY_NAME_SIZE];
	char out_family[GPUTALLY_NAME_SIZE];
	char out_driver[GPUTALLY_NAME_SIZE];
	__u32 out_max_entries;
	__u32 out_max_readers;
	__u32 out_min_ring_size;
	__u32 out_max_ring_size;
	__u32 out_readers;
	__u32 out_owner_pid;
	__u32 out_mode;
	__u32 out_unit;
	__aligned_u64 out_period_ns;
	char out_label[GPUTALLY_LABEL_SIZE];
	struct gputally_topology out_topology;
	__aligned_u64 out_l3_bank_mask;
	struct gputally_amd_topology out_amd_topology;
};

enum gputally_config_type {
	GPUTALLY_CONFIG_INTEL_OA = 1,	/* entries are struct gputally_oa_write */
	GPUTALLY_CONFIG_AMD_PMU = 2,	/* entries are struct gputally_amd_event */
};

/* What an AMD block has one instance for. */
enum gputally_amd_scope {
	GPUTALLY_AMD_PER_GPU		= 0,
	GPUTALLY_AMD_PER_WATCHED_ENGINE	= 1,	/* the first 4 (gfx11: 7); needs no index */
	GPUTALLY_AMD_PER_ENGINE		= 2,
	GPUTALLY_AMD_PER_ARRAY		= 3,
	GPUTALLY_AMD_PER_CU		= 4,
	GPUTALLY_AMD_PER_WGP		= 5,	/* compute units 2n and 2n + 1 */
	GPUTALLY_AMD_PER_RB		= 6,
	GPUTALLY_AMD_PER_L1_SLICE	= 7,	/* 4 in each array */
	GPUTALLY_AMD_PER_L2_SLICE	= 8,
	GPUTALLY_AMD_PER_L2_ARBITER	= 9,
};

/**
 * struct gputally_unit - a block of counters
 * @name: the vendor's name for it
 * @config_type: enum gputally_config_type that programs it
 * @format: enum gputally_format of its reports
 * @report_size: bytes in one report, or 0 if that depends on the configuration
 * @counters: counters in one instance
 * @instances: copies of the block, if none is harvested
 * @pad: 0
 * @min_period_ns: shorter periods are rounded up to this one, or just above;
 *	in GPUTALLY_MODE_POLLED, to at least 1 ms
 * @max_period_ns: longer periods are rounded down to this one, or below;
 *	in GPUTALLY_MODE_POLLED, to 25 ms
 * @amd_block: enum gputally_amd_block, or 0
 * @amd_scope: enum gputally_amd_scope
 * @event_bits: on AMD, the width of an event's number
 * @value_bits: on AMD, that of a counter; one of 32 bits stops at its largest value
 */
struct gputally_unit {
	char name[GPUTALLY_NAME_SIZE];
	__u32 config_type;
	__u32 format;
	__u32 report_size;
	__u32 counters;
	__u32 instances;
	__u32 pad;
	__aligned_u64 min_period_ns;
	__aligned_u64 max_period_ns;
	__u32 amd_block;
	__u32 amd_scope;
	__u32 event_bits;
	__u32 value_bits;
};

/**
 * struct gputally_get_units - GET_UNITS, which touches no register
 * @size: see struct gputally_call
 * @flags: must be 0
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @units: address of an array of struct gputally_unit
 * @unit_size: sizeof() one element; fields that the module lacks are zeroed
 * @capacity: elements in the array; may be 0
 * @out_count: units that the GPU has, which may exceed @capacity
 * @pad: must be 0
 */
struct gputally_get_units {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
	__aligned_u64 units;
	__u32 unit_size;
	__u32 capacity;
	__u32 out_count;
	__u32 pad;
};

enum gputally_oa_list {
	GPUTALLY_OA_MUX		= 0,
	GPUTALLY_OA_BOOLEAN	= 1,
	GPUTALLY_OA_FLEX	= 2,
};

/**
 * struct gputally_oa_write - one register write; they are made in array order
 * @list: enum gputally_oa_list, whose allow-list must hold @offset
 * @offset: bytes into the register BAR
 * @value: what to write
 */
struct gputally_oa_write {
	__u32 list;
	__u32 offset;
	__u32 value;
};

enum gputally_amd_block {
	GPUTALLY_AMD_GRBM	= 1,
	GPUTALLY_AMD_GRBMSE	= 2,
	GPUTALLY_AMD_CPG	= 3,
	GPUTALLY_AMD_CPC	= 4,
	GPUTALLY_AMD_CPF	= 5,
	GPUTALLY_AMD_GDS	= 6,
	GPUTALLY_AMD_WD		= 7,
	GPUTALLY_AMD_IA		= 8,
	GPUTALLY_AMD_VGT	= 9,
	GPUTALLY_AMD_GE1	= 10,
	GPUTALLY_AMD_PA_SU	= 11,
	GPUTALLY_AMD_PA_SC	= 12,
	GPUTALLY_AMD_SPI	= 13,
	GPUTALLY_AMD_SQ		= 14,
	GPUTALLY_AMD_SQG	= 15,
	GPUTALLY_AMD_SX		= 16,
	GPUTALLY_AMD_TA		= 17,
	GPUTALLY_AMD_TD		= 18,
	GPUTALLY_AMD_TCP	= 19,
	GPUTALLY_AMD_TCC	= 20,
	GPUTALLY_AMD_TCA	= 21,
	GPUTALLY_AMD_GL2C	= 22,
	GPUTALLY_AMD_GL2A	= 23,
	GPUTALLY_AMD_GL1C	= 24,
	GPUTALLY_AMD_GL1A	= 25,
	GPUTALLY_AMD_CB		= 26,
	GPUTALLY_AMD_DB		= 27,
};

#define GPUTALLY_AMD_INSTANCE(engine, array, number)	((engine) << 16 | (array) << 8 | (number))
#define GPUTALLY_AMD_ALL_INSTANCES			0xffffffffU

#define GPUTALLY_AMD_STAGE_PS	(1U << 0)
#define GPUTALLY_AMD_STAGE_VS	(1U << 1)	/* this, ES and LS are gone from gfx11 */
#define GPUTALLY_AMD_STAGE_GS	(1U << 2)
#define GPUTALLY_AMD_STAGE_ES	(1U << 3)
#define GPUTALLY_AMD_STAGE_HS	(1U << 4)
#define GPUTALLY_AMD_STAGE_LS	(1U << 5)
#define GPUTALLY_AMD_STAGE_CS	(1U << 6)

/**
 * struct gputally_amd_event - one thing to count; it takes its block's next counter
 * @block: enum gputally_amd_block
 * @event: AMD's number for it
 * @instance: GPUTALLY_AMD_INSTANCE() of the one to read, with 0 for a part that its
 *	scope lacks; or GPUTALLY_AMD_ALL_INSTANCES
 * @stages: for SQ and SQG, the GPUTALLY_AMD_STAGE_* to count; 0 means all
 * @cu_mask: for SQ up to gfx9, the compute units to count in each array; 0 means all.
 *	The GPU has one of each mask, so all these entries must agree; in others they are 0
 * @reserved: must be 0
 */
struct gputally_amd_event {
	__u32 block;
	__u32 event;
	__u32 instance;
	__u32 stages;
	__u32 cu_mask;
	__u32 reserved;
};

#define GPUTALLY_AMD_REASON_TIMER	(1U << 0)
#define GPUTALLY_AMD_REASON_FLUSH	(1U << 1)	/* a START, STOP or MARK */

/**
 * struct gputally_amd_report - the counters at one instant
 * @reason: GPUTALLY_AMD_REASON_*
 * @uncertainty_ns: the instant is within this much of @time
 * @time: CLOCK_MONOTONIC, which serves as the GPU time, in ns
 * @values: for each entry of the configuration, one for each of its instances that
 *	is present, by rising GPUTALLY_AMD_INSTANCE()
 */
struct gputally_amd_report {
	__u32 reason;
	__u32 uncertainty_ns;
	__aligned_u64 time;
	__aligned_u64 values[];
};

/**
 * struct gputally_config - what to count, and how often
 * @type: enum gputally_config_type
 * @count: number of entries; may be 0
 * @entries: address of the entries
 * @period_ns: rounded down to what the hardware offers; 0 keeps the period of
 *	the current capture or, without one, means 1 ms
 * @label: zero-terminated text that tells other readers what this is
 * @unit: index, as in GET_UNITS, of the unit that takes the samples; 0 on all GPUs so far
 * @reserved: must be 0
 */
struct gputally_config {
	__u32 type;
	__u32 count;
	__aligned_u64 entries;
	__aligned_u64 period_ns;
	char label[GPUTALLY_LABEL_SIZE];
	__u32 unit;
	__u32 reserved[7];
};

/* lease_fd is valid. */
#define GPUTALLY_OPEN_LEASE	(1U << 0)
/* Join the current capture whatever it counts; config must be all 0. */
#define GPUTALLY_OPEN_ATTACH	(1U << 1)
/* AMD: take the counters even if they are running, as after another profiler crashed. */
#define GPUTALLY_OPEN_FORCE	(1U << 2)
/*
 * AMD, beside amdgpu: keep captures away from the counters, which the caller's own packets
 * will program. The stream cannot be started or joined. It writes no register, and reads
 * none of a GPU that has GFXOFF, so it needs no module parameter. The mode must be AUTO.
 */
#define GPUTALLY_OPEN_RESERVE	(1U << 3)

/**
 * struct gputally_stream_open - STREAM_OPEN; returns a stopped, close-on-exec stream fd
 * @size: see struct gputally_call
 * @flags: GPUTALLY_OPEN_*
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @config: without GPUTALLY_OPEN_LEASE, the stream joins the current capture if
 *	the unit, the entries and the rounded period are the same
 * @mode: enum gputally_mode
 * @lease_fd: a disabled, sampling OA stream of i915 or xe; close it before START.
 *	On Gen8 to Gen11 it must have the period and the flex values of @config.
 *	On Gen11, give it GLOBAL_SSEU, or i915 turns half of the subslices off
 * @ring_size: bytes, rounded up to a power of two; 0 asks for a second of samples
 * @wake_bytes: poll() wakes once this much is unread; 0 means a quarter of the
 *	ring, and half is the most
 * @wake_latency_ns: or once a sample has waited about this long; 0 means 50 ms,
 *	and 1 ms is the least
 * @out_period_ns: the period really used, rounded down to whole nanoseconds
 * @out_ring_size: the size really used
 * @out_mode: the mode really used
 * @amd_topology: from amdgpu's AMDGPU_INFO_DEV_INFO. Only a new capture beside amdgpu
 *	needs it; in owner mode the fuses are read
 */
struct gputally_stream_open {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
	struct gputally_config config;
	__u32 mode;
	__s32 lease_fd;
	__u32 ring_size;
	__u32 wake_bytes;
	__aligned_u64 wake_latency_ns;
	__aligned_u64 out_period_ns;
	__u32 out_ring_size;
	__u32 out_mode;
	struct gputally_amd_topology amd_topology;
};

/* Deliver and report the times, but queue no record. */
#define GPUTALLY_MARK_FLUSH_ONLY	(1U << 0)
/* Queue an EDGE record instead, at which the span "cookie" begins, or "ended" ends, or both. */
#define GPUTALLY_MARK_BEGIN		(1U << 1)
#define GPUTALLY_MARK_END		(1U << 2)
/* Or queue one with "name", for every reader that is started; ENOENT if none is. */
#define GPUTALLY_MARK_NAMED		(1U << 3)

/**
 * struct gputally_mark - MARK: deliver every earlier sample, then queue a cookie
 * @size: see struct gputally_call
 * @flags: GPUTALLY_MARK_*
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @cookie: any value
 * @out_gpu_time: GPU time of the mark; 0 on a stopped stream
 * @out_sample_time: GPU time of the newest sample since START, or 0
 * @ended: any value
 * @name: zero-terminated text
 */
struct gputally_mark {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
	__aligned_u64 cookie;
	__aligned_u64 out_gpu_time;
	__aligned_u64 out_sample_time;
	__aligned_u64 ended;
	char name[GPUTALLY_LABEL_SIZE];
};

/**
 * struct gputally_set_config - SET_CONFIG, for the only reader of a capture
 * @size: see struct gputally_call
 * @flags: must be 0
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @config: the new configuration; if it is refused or cannot be started, the old
 *	one carries on
 * @out_period_ns: the period really used
 * @out_generation: what later records will carry
 * @pad: must be 0
 */
struct gputally_set_config {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
	struct gputally_config config;
	__aligned_u64 out_period_ns;
	__u32 out_generation;
	__u32 pad;
};

/**
 * struct gputally_get_config - GET_CONFIG: what the stream's capture counts
 * @size: see struct gputally_call
 * @flags: must be 0
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @entries: address of an array of the GPU's kind of entry
 * @capacity: elements in the array; may be 0
 * @out_count: entries in the configuration, which may exceed @capacity
 * @out_type: enum gputally_config_type
 * @out_generation: as in the records
 */
struct gputally_get_config {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
	__aligned_u64 entries;
	__u32 capacity;
	__u32 out_count;
	__u32 out_type;
	__u32 out_generation;
};

/*
 * mmap() offsets on a stream. Each mapping is MAP_SHARED and covers its whole
 * area (else EINVAL): one page, one page, and the ring size. Only the consumer
 * page can be writable (else EACCES).
 */
#define GPUTALLY_MMAP_PRODUCER	0x00000000
#define GPUTALLY_MMAP_CONSUMER	0x10000000
#define GPUTALLY_MMAP_DATA	0x20000000

/* Why a stream ended. After RESET and FAULT, the last unread samples are gone uncounted. */
enum gputally_end_reason {
	GPUTALLY_END_NONE	= 0,
	GPUTALLY_END_CLOSED	= 1,	/* GPUTALLY_STOP_FINAL */
	GPUTALLY_END_UNBIND	= 2,	/* the DRM driver is being unbound */
	GPUTALLY_END_BIND	= 3,	/* owner mode: a driver is being bound */
	GPUTALLY_END_SUSPEND	= 4,	/* system suspend or hibernation */
	GPUTALLY_END_REMOVED	= 5,	/* PCI removal; under a driver, UNBIND comes first */
	GPUTALLY_END_RESET	= 6,	/* the hardware lost its programming */
	GPUTALLY_END_FAULT	= 7,	/* the hardware reads as all ones, or nonsense */
	GPUTALLY_END_SHUTDOWN	= 8,	/* reboot, power-off or kexec */
};

/**
 * struct gputally_producer - the page that the kernel writes
 * @head: where the next record will start; load it with acquire order. Head
 *	and tail run freely, do not start at 0, and are taken modulo @data_size
 * @data_size: bytes in the ring
 * @end_reason: enum gputally_end_reason; once it is set, @head is final
 * @counts_seq: odd while the next three change; they are consistent if this
 *	is even and the same before and after reading them
 * @produced: samples taken, or due, while this stream was started
 * @delivered: those that were put into this ring
 * @lost: the rest, including those whose LOST record is still waiting for room
 * @missed_ticks: deadlines that the capture's thread missed; not in itself a loss
 */
struct gputally_producer {
	__u32 head;
	__u32 data_size;
	__u32 end_reason;
	__u32 counts_seq;
	__aligned_u64 produced;
	__aligned_u64 delivered;
	__aligned_u64 lost;
	__aligned_u64 missed_ticks;
};

/**
 * struct gputally_consumer - the page that the reader writes
 * @tail: end of what has been read; store it with release order. A nonsensical
 *	value makes the ring count as full
 */
struct gputally_consumer {
	__u32 tail;
};

/* Types from 0x8000 are never sent by the kernel: they are for files. */
enum gputally_record_type {
	GPUTALLY_RECORD_SAMPLES	= 1,
	GPUTALLY_RECORD_LOST	= 2,
	GPUTALLY_RECORD_MARK	= 3,
	GPUTALLY_RECORD_CONFIG	= 4,
	GPUTALLY_RECORD_CLOCK	= 5,
	GPUTALLY_RECORD_END	= 6,
	GPUTALLY_RECORD_EDGE	= 7,
};

/**
 * struct gputally_record - start of every record, which may wrap around the ring
 * @type: enum gputally_record_type; skip unknown types
 * @flags: per type; ignore unknown bits
 * @size: bytes including this header, a multiple of 8; records may grow
 */
struct gputally_record {
	__u16 type;
	__u16 flags;
	__u32 size;
};

/* The counters were restarted: subtract no earlier sample from these. */
#define GPUTALLY_SAMPLES_RESTART	(1U << 0)

/**
 * struct gputally_record_samples - raw reports, with absolute counter values
 * @header: flags are GPUTALLY_SAMPLES_*
 * @sequence: samples delivered or lost on this stream before these
 * @gpu_time: of the first report, extended to 64 bits; each later one follows
 *	its predecessor by less than half the range of the report's own timestamp
 * @generation: of the configuration
 * @count: number of reports
 * @report_size: bytes in each
 * @reports_offset: bytes from the start of the record to the first
 */
struct gputally_record_samples {
	struct gputally_record header;
	__aligned_u64 sequence;
	__aligned_u64 gpu_time;
	__u32 generation;
	__u32 count;
	__u32 report_size;
	__u32 reports_offset;
};

#define GPUTALLY_LOST_RING_FULL	(1U << 0)	/* this reader fell behind */
#define GPUTALLY_LOST_OVERFLOW	(1U << 1)	/* the hardware's buffer overflowed */
#define GPUTALLY_LOST_HARDWARE	(1U << 2)	/* the hardware did not write a report */

/**
 * struct gputally_record_lost - samples are missing at this point
 * @header: flags are GPUTALLY_LOST_*, for all the causes
 * @count: how many. Of losses in the hardware, only periodic samples can be
 *	counted; 0 stands for a loss that it flagged without leaving a gap in those
 */
struct gputally_record_lost {
	struct gputally_record header;
	__aligned_u64 count;
};

/**
 * struct gputally_clock - a GPU time, read between two CLOCK_MONOTONIC times
 * @cpu_before_ns: just before
 * @gpu_time: ticks at timestamp_hz, extended to 64 bits
 * @cpu_after_ns: just after
 */
struct gputally_clock {
	__aligned_u64 cpu_before_ns;
	__aligned_u64 gpu_time;
	__aligned_u64 cpu_after_ns;
};

/**
 * struct gputally_record_mark - the result of MARK, in the caller's ring only
 * @header: no flags
 * @cookie: as given
 * @clock: when; its gpu_time is 0 on a stopped stream
 */
struct gputally_record_mark {
	struct gputally_record header;
	__aligned_u64 cookie;
	struct gputally_clock clock;
};

/**
 * struct gputally_record_edge - the result of MARK, for a span or a named marker
 * @header: flags are GPUTALLY_MARK_BEGIN and GPUTALLY_MARK_END, or GPUTALLY_MARK_NAMED
 * @clock: when; its gpu_time is 0 on a stopped stream
 * @begun: the cookie
 * @ended: as given
 * @name: as given; without GPUTALLY_MARK_NAMED, the record ends before it
 */
struct gputally_record_edge {
	struct gputally_record header;
	struct gputally_clock clock;
	__aligned_u64 begun;
	__aligned_u64 ended;
	char name[GPUTALLY_LABEL_SIZE];
};

/**
 * struct gputally_record_config - precedes the first samples of each generation
 * @header: no flags
 * @generation: 1 for a new capture, and one more after each SET_CONFIG
 * @format: enum gputally_format
 * @period_ns: the period really used
 * @label: from struct gputally_config
 */
struct gputally_record_config {
	struct gputally_record header;
	__u32 generation;
	__u32 format;
	__aligned_u64 period_ns;
	char label[GPUTALLY_LABEL_SIZE];
};

/**
 * struct gputally_record_clock - sent at START, at STOP and each second, if there is room
 * @header: no flags
 * @clock: the reading
 */
struct gputally_record_clock {
	struct gputally_record header;
	struct gputally_clock clock;
};

/**
 * struct gputally_record_end - the last record; there is always room for it
 * @header: no flags
 * @reason: enum gputally_end_reason
 * @pad: 0
 */
struct gputally_record_end {
	struct gputally_record header;
	__u32 reason;
	__u32 pad;
};

#endif /* _UAPI_LINUX_GPUTALLY_H */
