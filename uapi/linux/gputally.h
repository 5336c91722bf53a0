/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The gputally kernel ABI: ioctls, the ring and its records.
 *
 * The words that this file uses:
 *
 * node		/dev/gputallyN, of which each GPU has one
 * config	a configuration, or what to count and how often: a list of entries, and a period
 * unit		hardware that takes samples by itself. Every GPU has unit 0. From Meteor Lake
 *		on, Intel's also have media units, which count for the video engines
 * capture	one run of a unit's counters with one configuration. A unit has at most
 *		one capture at a time, and several streams can share it
 * stream	the fd of one reader of a capture, with a ring of its own
 * ring		memory that the module fills with records, and that the reader maps
 * report	the raw values of all counters at one instant; also called a sample
 * OA		Observation Architecture: the unit that holds an Intel GPU's counters
 * lease	an OA stream of the DRM driver (i915 or xe), opened disabled and handed to
 *		the module. While it is open, the driver keeps the GPU awake, provides a
 *		report buffer and turns other users of the OA unit away. On AMD, the lease
 *		is amdgpu's stable power state, which keeps GFXOFF away and pins the clocks
 * fuses	read-only registers that say which parts of a chip are enabled. A part
 *		that was disabled at the factory is called harvested
 * GFXOFF	a power state in which an AMD GPU's graphics core is switched off
 *
 * Every ioctl argument starts with the four fields of struct gputally_call. Structs grow at
 * the end only, and have one layout for 32-bit and 64-bit callers. Fields named out_* are
 * results, and are ignored on input.
 *
 * For the ioctls, each errno has one meaning:
 *
 * ENOTTY	unknown ioctl
 * EFAULT	bad pointer
 * EINVAL	short struct, non-zero padding, or a value that is never valid
 * E2BIG	a struct from a newer ABI with a field set that this module lacks
 * EOPNOTSUPP	a flag, mode or unit that this module or GPU lacks
 * EACCES	the caller lacks CAP_PERFMON
 * EPERM	the kernel is locked down
 * EBADF	the lease is missing, is no lease, or is not for this GPU or configuration
 * EBUSY	someone else has the GPU, the capture or the lease
 * EAGAIN	the GPU is asleep, and the caller asked not to wake it
 * ENOENT	there is no capture to attach to, or no started reader for a named marker
 * ENODEV	the GPU was removed
 * EPIPE	the stream has ended
 * ENOSPC	the ring has no room for a mark
 * EIO		the hardware did not behave as expected
 * ENOMEM	out of memory, in the system or in the caller's memory cgroup
 * EINTR	a fatal signal arrived while memory was being allocated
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

/*
 * Why a call failed, more closely than its errno can say. Each comment gives the errno that
 * goes with the refusal and, after "Detail", what out_detail holds. Where no detail is
 * named, out_detail is 0.
 */
enum gputally_refusal {
	/* There is nothing to add to the errno. */
	GPUTALLY_REFUSED_NONE		= 0,
	/* EACCES: the caller lacks CAP_PERFMON. */
	GPUTALLY_REFUSED_CAPABILITY	= 1,
	/* EPERM: kernel lockdown forbids direct access to a PCI device. */
	GPUTALLY_REFUSED_LOCKDOWN	= 2,
	/* EINVAL: a field has an invalid value. Detail: the field's byte offset in the argument. */
	GPUTALLY_REFUSED_FIELD		= 3,
	/*
	 * EINVAL: an entry of the configuration names a register that is not on the
	 * allow-list, or an AMD block or event that does not exist. Detail: the index of
	 * the entry.
	 */
	GPUTALLY_REFUSED_ENTRY		= 4,
	/* EINVAL: an entry sets bits that are forbidden. Detail: the index of the entry. */
	GPUTALLY_REFUSED_ENTRY_VALUE	= 5,
	/*
	 * EBUSY: the GPU has a capture with another configuration or mode, or the request
	 * was for a capture of its own. Detail: the pid of the capture's owner.
	 */
	GPUTALLY_REFUSED_OTHER_CONFIG	= 6,
	/* EBUSY: SET_CONFIG is not possible, because the capture has other readers. */
	GPUTALLY_REFUSED_SHARED		= 7,
	/* EBUSY: the capture has as many readers as it can have. Detail: that number. */
	GPUTALLY_REFUSED_READERS	= 8,
	/*
	 * EBUSY: a driver is being bound or unbound, or the system is suspending or
	 * shutting down.
	 */
	GPUTALLY_REFUSED_TRANSITION	= 9,
	/* EBUSY: the requested mode cannot be used beside the driver that is bound to the GPU. */
	GPUTALLY_REFUSED_DRIVER		= 10,
	/* EOPNOTSUPP: no driver is bound to the GPU, so only GPUTALLY_MODE_OWNER is possible. */
	GPUTALLY_REFUSED_NO_DRIVER	= 11,
	/* EBUSY: someone other than this module is running the counters. */
	GPUTALLY_REFUSED_UNIT_BUSY	= 12,
	/* EBADF: a new capture on this GPU needs a lease, and none was given. */
	GPUTALLY_REFUSED_LEASE_MISSING	= 13,
	/* EBADF: lease_fd is not an OA stream of i915 or xe. */
	GPUTALLY_REFUSED_LEASE_TYPE	= 14,
	/*
	 * EBADF: the lease belongs to another GPU, is an OA stream that does not sample, or on
	 * AMD is not a render node.
	 */
	GPUTALLY_REFUSED_LEASE_FOREIGN	= 15,
	/* EBUSY: START was called while some process still has the lease open. */
	GPUTALLY_REFUSED_LEASE_HELD	= 16,
	/* EIO: the module cannot establish that the hardware's report buffer is safe to use. */
	GPUTALLY_REFUSED_BUFFER		= 17,
	/* EIO: a register did not respond, or reads as nonsense. Detail: its byte offset. */
	GPUTALLY_REFUSED_NO_RESPONSE	= 18,
	/* EPIPE: the stream has ended. Detail: why, as an enum gputally_end_reason. */
	GPUTALLY_REFUSED_ENDED		= 19,
	/*
	 * EBADF: on Gen8 to Gen11, the lease has another period or other flex values than
	 * the configuration. Detail: the offset of the register that differs.
	 */
	GPUTALLY_REFUSED_LEASE_CONFIG	= 20,
	/* EBUSY: on Haswell, working beside i915 needs the module parameter unsafe_haswell. */
	GPUTALLY_REFUSED_UNSAFE		= 21,
	/*
	 * EOPNOTSUPP: an entry programs one of Intel's media units, but the configuration
	 * is for unit 0. Detail: the index of the entry.
	 */
	GPUTALLY_REFUSED_MEDIA_UNIT	= 22,
	/* EOPNOTSUPP: this GPU does not have the requested mode, whatever driver is bound. */
	GPUTALLY_REFUSED_MODE		= 23,
	/*
	 * EINVAL: an AMD block has fewer counters than entries that name it. Detail: the
	 * index of the first entry that does not fit.
	 */
	GPUTALLY_REFUSED_SLOTS		= 24,
	/*
	 * EBUSY: an entry names an AMD block that only GPUTALLY_MODE_BANKED can reach, or
	 * that mode is not allowed. Detail: the index of the entry, or 0.
	 */
	GPUTALLY_REFUSED_BANKED		= 25,
	/*
	 * EBUSY: this GPU has GFXOFF, and the module has no lease to keep it away: none was
	 * given, amdgpu did not grant one, on this chip none would do, or it was lost while the
	 * capture was stopped. The module parameter amd_gfxoff_disabled replaces the lease if
	 * amdgpu's own parameter disables GFXOFF.
	 */
	GPUTALLY_REFUSED_GFXOFF		= 26,
	/* EOPNOTSUPP: the GPU is an SR-IOV virtual function, or has virtual functions enabled. */
	GPUTALLY_REFUSED_SRIOV		= 27,
	/* EINVAL: amd_topology is missing, or describes more units than this chip can have. */
	GPUTALLY_REFUSED_TOPOLOGY	= 28,
	/* EIO: the counters were started, but the one that counts GPU clocks stands still. */
	GPUTALLY_REFUSED_NOT_COUNTING	= 29,
	/*
	 * EBUSY: someone else keeps AMD's register GRBM_GFX_INDEX pointed at a single unit,
	 * so the module cannot use it to select units.
	 */
	GPUTALLY_REFUSED_INDEX_BUSY	= 30,
	/*
	 * EINVAL: an entry names an instance that this GPU lacks. Detail: the index of the
	 * entry.
	 */
	GPUTALLY_REFUSED_INSTANCE	= 31,
	/*
	 * EBUSY: the counters are reserved; see GPUTALLY_OPEN_RESERVE. Detail: the pid that
	 * did so.
	 */
	GPUTALLY_REFUSED_RESERVED	= 32,
	/* ENOMEM: all rings together would exceed their limit. Detail: that limit, in MiB. */
	GPUTALLY_REFUSED_RING_MEMORY	= 33,
	/*
	 * EBUSY: a background request must give way to a foreground capture, reservation or
	 * hold. Detail: the pid of the capture's owner, or 0 for a hold.
	 */
	GPUTALLY_REFUSED_FOREGROUND	= 34,
	/* EAGAIN: the GPU is runtime-suspended, and the request has a NO_WAKE flag. */
	GPUTALLY_REFUSED_ASLEEP		= 35,
};

/**
 * struct gputally_call - the start of every ioctl's argument
 * @size: sizeof() the whole argument
 * @flags: each ioctl has its own; unknown bits are refused with EOPNOTSUPP
 * @out_refusal: enum gputally_refusal; left untouched if @size itself is refused
 * @out_detail: depends on @out_refusal
 *
 * START, STOP and HOLD take this struct alone.
 *
 * START makes a stream receive samples, and STOP pauses it. Repeating either changes
 * nothing. The hardware runs while at least one reader of the capture is started. STOP
 * first delivers everything that the hardware has produced. A stopped stream keeps the GPU
 * claimed, so that it can be started again.
 *
 * HOLD needs CAP_PERFMON, and returns a close-on-exec fd, called a hold. While a hold is
 * open, unbinding the GPU's driver, suspending and shutting down all wait, for up to ten
 * seconds. Take a hold before you open a lease, and close it after you have closed your own
 * fd of the lease. Without one, i915 can crash if it is unbound while the lease is being
 * opened, and a suspend can hang on the open lease.
 *
 * Unless it has GPUTALLY_HOLD_BACKGROUND, HOLD also clears the GPU for its caller. It ends
 * a background capture, and waits up to ten seconds for background holds to be closed.
 * Until the new hold is closed, all background requests are refused.
 */
struct gputally_call {
	__u32 size;
	__u32 flags;
	__u32 out_refusal;
	__u32 out_detail;
};

/*
 * For STOP: also end the stream for good. It then gives up the GPU even if other processes
 * still have its fd or a mapping of its ring.
 */
#define GPUTALLY_STOP_FINAL	(1U << 0)

/*
 * For HOLD: the lease to be opened is for a background stream; see
 * GPUTALLY_OPEN_BACKGROUND. The call disturbs nobody, and is refused while the GPU has a
 * foreground capture or hold.
 */
#define GPUTALLY_HOLD_BACKGROUND	(1U << 0)
/*
 * For HOLD: fail with EAGAIN if the GPU is runtime-suspended, and otherwise keep it awake
 * until the hold is closed. Opening the GPU's render node under such a hold cannot wake it.
 */
#define GPUTALLY_HOLD_NO_WAKE		(1U << 1)

/* How the module gets at the counters. */
enum gputally_mode {
	/* Join the current capture, or choose a mode that works beside the bound driver. */
	GPUTALLY_MODE_AUTO	= 0,
	/* Intel, beside i915 or xe: the OA unit writes reports into the buffer of a lease. */
	GPUTALLY_MODE_LEASE	= 1,
	/* With no driver bound: the module enables and powers the PCI device itself. */
	GPUTALLY_MODE_OWNER	= 2,
	/* Intel, with a lease: the CPU reads the counters' registers, and makes the reports. */
	GPUTALLY_MODE_POLLED	= 3,
	/*
	 * Beside amdgpu, with all blocks. Most blocks are "banked": an index register, which
	 * amdgpu uses too, selects the instance. Needs the module parameter amd_banked.
	 */
	GPUTALLY_MODE_BANKED	= 4,
	/* Beside amdgpu, with only the blocks that can be reached without the index register. */
	GPUTALLY_MODE_GLOBAL	= 5,
};

/* The layout of one report. Intel's formats have the names that Intel gives them. */
enum gputally_format {
	GPUTALLY_FORMAT_A32U40_A4U32_B8_C8	= 1,	/* Gen8 to Gen12 */
	GPUTALLY_FORMAT_A45_B8_C8		= 2,	/* Gen7.5 */
	GPUTALLY_FORMAT_A24U40_A14U32_B8_C8	= 3,	/* Gen12.5 */
	GPUTALLY_FORMAT_PEC64U64		= 4,	/* Xe2 */
	GPUTALLY_FORMAT_MPEC8U32_B8_C8		= 5,	/* media units */
	GPUTALLY_FORMAT_MPEC8U64_B8_C8		= 6,	/* media unit; only in recordings */
	GPUTALLY_FORMAT_AMD_PMU			= 7,	/* struct gputally_amd_report */
};

/**
 * struct gputally_topology - a GPU's clock rates, and which of its parts are enabled
 * @timestamp_hz: rate of the reports' timestamps; every GPU time is in these ticks
 * @min_hz: lowest core frequency, or 0 if the GPU does not say
 * @max_hz: highest core frequency, or 0 if the GPU does not say
 * @subslice_mask: bit (slice * @subslice_stride + subslice) is set for each enabled
 *	subslice. From Gen12, a bit stands for a dual subslice
 * @slice_mask: a bit for each enabled slice. From Gen12.5, all subslices are reported as
 *	part of slice 0, as i915 and xe report them
 * @subslice_stride: the number of bits that each slice has in @subslice_mask
 * @core_count: the number of enabled execution units
 * @threads_per_core: the number of hardware threads in each execution unit
 *
 * The module reads these from registers, so all are 0 until a stream has been opened.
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
 * @engines: the number of shader engines, including any that are harvested
 * @arrays: the number of shader arrays in each engine
 * @rbs_per_array: the number of render backends in each array, including any that are
 *	harvested
 * @l2_arbiters: the number of instances of the block TCA or GL2A; ignored on input
 * @l2_mask: a bit for each slice of the L2 cache. The module clears the bits of slices that
 *	the fuses disable
 * @rb_mask: bit ((engine * @arrays + array) * @rbs_per_array + backend) is set for each
 *	enabled render backend
 * @cu_masks: for each engine and array, a bit for each enabled compute unit. An array or
 *	engine that has no compute unit counts as absent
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

/* For GET_INFO: the unit to describe, as in struct gputally_config. */
#define GPUTALLY_INFO_UNIT(unit)	((unit) << 8)

/**
 * struct gputally_info - GET_INFO, which touches no register and does not wake the GPU
 * @size: see struct gputally_call
 * @flags: on a node, 0 or GPUTALLY_INFO_UNIT(). On a stream they must be 0, and the stream's own
 *	unit is described. The modes, the capture and the topology are those of that unit
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @out_abi_version: GPUTALLY_ABI_VERSION; additions to the ABI do not change it
 * @out_known_size: how many bytes of this struct the module knows, and so has filled in
 * @out_modes: bit (1 << mode) is set for each mode that is possible now, given the driver
 *	that is bound and the module's parameters
 * @out_vendor_id: PCI vendor
 * @out_device_id: PCI device
 * @out_revision: PCI revision
 * @out_pci_address: such as "0000:00:02.0"
 * @out_chip: such as "tglgt2"
 * @out_family: such as "gen12"
 * @out_driver: the name of the bound driver, or empty
 * @out_max_entries: the most entries that a configuration can have
 * @out_max_readers: the most streams that can share a capture
 * @out_min_ring_size: in bytes
 * @out_max_ring_size: in bytes
 * @out_readers: the number of streams on the current capture. If it is 0, there is no
 *	capture, and the next five fields but @out_unit are 0 too
 * @out_owner_pid: the capture's owner, which is the process that opened the oldest of its
 *	streams; 0 if that process is outside the caller's pid namespace
 * @out_mode: the capture's enum gputally_mode
 * @out_unit: the unit that is described
 * @out_period_ns: the capture's sampling period
 * @out_label: the label of the capture's configuration
 * @out_topology: clock rates and enabled parts. On AMD, only timestamp_hz and core_count
 *	are set, the latter to the number of compute units. A media unit has only the rates
 * @out_l3_bank_mask: from Xe2, a bit for each enabled bank of the L3 cache, as xe's topology
 *	query has them. On Xe2 that is bit (4 * node + bank)
 * @out_amd_topology: on AMD, the GPU's units
 * @out_background_readers: the number of streams on a background capture, or 0
 * @out_background_pid: the owner of that capture, given as in @out_owner_pid
 * @out_compute_engine_mask: from Xe2, a bit for each compute engine that runs work
 *
 * @out_topology, the two masks and @out_amd_topology are 0 until a stream has been opened on
 * the GPU.
 *
 * A background capture stands in nobody's way, so @out_readers and the five fields after it
 * show the GPU as free, unless the call is made on one of that capture's own streams.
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
	__u32 out_background_readers;
	__u32 out_background_pid;
	__aligned_u64 out_compute_engine_mask;
};

enum gputally_config_type {
	GPUTALLY_CONFIG_INTEL_OA = 1,	/* entries are struct gputally_oa_write */
	GPUTALLY_CONFIG_AMD_PMU = 2,	/* entries are struct gputally_amd_event */
};

/*
 * A block is a kind of hardware unit with counters of its own, and an instance is one copy
 * of it. The scope says which part of an AMD GPU has one instance of the block.
 */
enum gputally_amd_scope {
	GPUTALLY_AMD_PER_GPU		= 0,
	/*
	 * One instance for each of the first 4 shader engines (7 on gfx11). Each has
	 * registers of its own, so reading it needs no index register.
	 */
	GPUTALLY_AMD_PER_WATCHED_ENGINE	= 1,
	GPUTALLY_AMD_PER_ENGINE		= 2,
	GPUTALLY_AMD_PER_ARRAY		= 3,
	GPUTALLY_AMD_PER_CU		= 4,	/* compute unit */
	GPUTALLY_AMD_PER_WGP		= 5,	/* workgroup processor: CUs 2n and 2n + 1 */
	GPUTALLY_AMD_PER_RB		= 6,	/* render backend */
	GPUTALLY_AMD_PER_L1_SLICE	= 7,	/* each shader array has 4 */
	GPUTALLY_AMD_PER_L2_SLICE	= 8,
	GPUTALLY_AMD_PER_L2_ARBITER	= 9,
	GPUTALLY_AMD_PER_PACKER		= 10,	/* of pixels; each shader array has 2 */
};

/**
 * struct gputally_unit - a block of counters
 * @name: the vendor's name for the block
 * @config_type: the enum gputally_config_type of configurations that program it
 * @format: the enum gputally_format of its reports
 * @report_size: bytes in one report, or 0 if that depends on the configuration
 * @counters: the number of counters in one instance
 * @instances: the number of copies of the block on a chip with nothing harvested
 * @pad: 0
 * @min_period_ns: a shorter period is raised to the first that the hardware offers from
 *	this one up; where the CPU reads an Intel GPU's counters, to at least 1 ms
 * @max_period_ns: a longer period is lowered to the last that the hardware offers up to
 *	this one; where the CPU reads an Intel GPU's counters, to 25 ms
 * @amd_block: on AMD, an enum gputally_amd_block; otherwise 0
 * @amd_scope: on AMD, an enum gputally_amd_scope
 * @event_bits: on AMD, how many bits an event's number may have
 * @value_bits: on AMD, how many bits a counter has. A counter of 32 bits does not wrap, but
 *	stops at its largest value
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
 * @units: address of an array of struct gputally_unit, which the module fills in
 * @unit_size: sizeof() one element; fields that the module does not know are zeroed
 * @capacity: elements in the array; may be 0
 * @out_count: the number of units that the GPU has, which may exceed @capacity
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

/* The three kinds of register that Intel's metric sets write. */
enum gputally_oa_list {
	GPUTALLY_OA_MUX		= 0,	/* NOA, the network that routes signals to the OA unit */
	GPUTALLY_OA_BOOLEAN	= 1,	/* the logic that combines signals for the B counters */
	GPUTALLY_OA_FLEX	= 2,	/* the choice of events that the execution units count */
};

/**
 * struct gputally_oa_write - an entry of an Intel configuration: one register write
 * @list: an enum gputally_oa_list. The module's allow-list for that kind of register must
 *	contain @offset
 * @offset: the register, in bytes from the start of BAR0
 * @value: what to write
 *
 * The module makes the writes in the order of the array.
 */
struct gputally_oa_write {
	__u32 list;
	__u32 offset;
	__u32 value;
};

/* AMD's blocks, under AMD's names. GET_UNITS lists the ones that a GPU has. */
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
	GPUTALLY_AMD_GE		= 28,
	GPUTALLY_AMD_GRBMH	= 29,
	/*
	 * From gfx10, each shader array has two copies of PA_SC's counters. PA_SC reads only the
	 * first, and PA_SCB reads both. A configuration may have only one of the two blocks.
	 */
	GPUTALLY_AMD_PA_SCB	= 30,
};

/* Names one instance of a block: its shader engine, its shader array, and its number there. */
#define GPUTALLY_AMD_INSTANCE(engine, array, number)	((engine) << 16 | (array) << 8 | (number))
#define GPUTALLY_AMD_ALL_INSTANCES			0xffffffffU

/* Shader stages: pixel, vertex, geometry, export, hull, local and compute. */
#define GPUTALLY_AMD_STAGE_PS	(1U << 0)
#define GPUTALLY_AMD_STAGE_VS	(1U << 1)	/* gfx11 has no VS, ES or LS */
#define GPUTALLY_AMD_STAGE_GS	(1U << 2)
#define GPUTALLY_AMD_STAGE_ES	(1U << 3)
#define GPUTALLY_AMD_STAGE_HS	(1U << 4)
#define GPUTALLY_AMD_STAGE_LS	(1U << 5)
#define GPUTALLY_AMD_STAGE_CS	(1U << 6)

/**
 * struct gputally_amd_event - an entry of an AMD configuration: one event to count
 * @block: enum gputally_amd_block
 * @event: AMD's number for the event within that block
 * @instance: the GPUTALLY_AMD_INSTANCE() to read, or GPUTALLY_AMD_ALL_INSTANCES. Give 0 for
 *	any part that the block's scope lacks, such as the array of a block that exists once
 *	in each engine
 * @stages: for the blocks SQ and SQG, the GPUTALLY_AMD_STAGE_* to count; 0 means all
 * @cu_mask: for the block SQ up to gfx9, the compute units to count in each array; 0 means
 *	all
 * @reserved: must be 0
 *
 * Each entry takes the next free counter of its block. The GPU has only one stage mask and
 * one compute unit mask, so all SQ and SQG entries must give the same @stages and @cu_mask.
 * In entries for other blocks, both must be 0.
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
#define GPUTALLY_AMD_REASON_FLUSH	(1U << 1)	/* taken for a START, STOP or MARK */

/**
 * struct gputally_amd_report - the counters of an AMD GPU at one instant
 * @reason: GPUTALLY_AMD_REASON_*
 * @uncertainty_ns: the counters were latched at most this long before or after @time
 * @time: CLOCK_MONOTONIC in ns, which on AMD serves as the GPU time
 * @values: the counts, entry by entry in the order of the configuration. An entry for all
 *	instances has a value for each instance that is present, in rising order of
 *	GPUTALLY_AMD_INSTANCE()
 */
struct gputally_amd_report {
	__u32 reason;
	__u32 uncertainty_ns;
	__aligned_u64 time;
	__aligned_u64 values[];
};

/**
 * struct gputally_config - what to count, and how often
 * @type: the enum gputally_config_type that the GPU's units have
 * @count: number of entries; may be 0
 * @entries: address of the entries
 * @period_ns: time between samples, which is rounded down to what the hardware offers. 0
 *	means the period of the current capture or, if there is none, 1 ms
 * @label: zero-terminated text that tells other readers what is being counted
 * @unit: the unit that takes the samples: on Intel an index as in GET_UNITS, and on AMD 0. A
 *	media unit has only GPUTALLY_MODE_LEASE, and needs a lease on that same unit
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

/* lease_fd holds a lease, with which a new capture is to be begun. */
#define GPUTALLY_OPEN_LEASE	(1U << 0)
/* Join the current capture, whatever it counts. Every byte of config but its unit must be 0. */
#define GPUTALLY_OPEN_ATTACH	(1U << 1)
/* AMD: take the counters even if they are running, as they are after another profiler crashed. */
#define GPUTALLY_OPEN_FORCE	(1U << 2)
/*
 * AMD, beside amdgpu: do not sample, but reserve the counters for the caller, who will
 * program them with packets on its own GPU queue. The stream keeps all captures away, and
 * cannot be started or joined. The module writes no register for it, and reads none if the
 * GPU has GFXOFF, so no module parameter is needed. The mode must be GPUTALLY_MODE_AUTO.
 */
#define GPUTALLY_OPEN_RESERVE	(1U << 3)
/*
 * Open a background stream: one that uses the GPU only while nobody else wants it. Requests
 * without a BACKGROUND flag are called foreground.
 *
 * A foreground STREAM_OPEN or HOLD ends a background capture with GPUTALLY_END_YIELDED, and
 * returns only after its lease has been closed. Background and foreground streams never
 * share a capture: a background open is refused beside a foreground capture, and a
 * foreground GPUTALLY_OPEN_ATTACH finds nothing to attach to. Background streams share with
 * each other by the usual rules. Excludes GPUTALLY_OPEN_FORCE and GPUTALLY_OPEN_RESERVE,
 * and is only for unit 0.
 */
#define GPUTALLY_OPEN_BACKGROUND	(1U << 4)
/*
 * Fail with EAGAIN if the GPU is runtime-suspended, and do not wake it. Once it is open,
 * the stream keeps the GPU awake as any other does.
 */
#define GPUTALLY_OPEN_NO_WAKE	(1U << 5)
/*
 * Intel, from Gen12.5: let GPU commands make the OA unit write a report, by writing its trigger
 * register. xe allows that to every process while a lease is open. Needs GPUTALLY_OPEN_LEASE,
 * and a GPU whose report buffer the module can use.
 */
#define GPUTALLY_OPEN_TRIGGERS	(1U << 6)

/**
 * struct gputally_stream_open - STREAM_OPEN, which returns the fd of a stream
 * @size: see struct gputally_call
 * @flags: GPUTALLY_OPEN_*
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @config: what to count. If the GPU already has a capture, the stream joins it, provided
 *	that the unit, the entries and the rounded period are the same and that no lease is
 *	given
 * @mode: enum gputally_mode
 * @lease_fd: with GPUTALLY_OPEN_LEASE, an OA stream of i915 or xe that was opened disabled
 *	and for sampling. The module takes a reference of its own; close this fd before
 *	START. On Gen8 to Gen11, the lease must have the period and the flex values of
 *	@config. On Gen11, open it with DRM_I915_PERF_PROP_GLOBAL_SSEU, or i915 turns half
 *	of the subslices off. On AMD, the GPU's render node, which the module opens again
 *	if it needs a lease, and otherwise ignores
 * @ring_size: in bytes, rounded up to a power of two; 0 asks for room for about a second of
 *	samples. The ring is charged to the caller's memory cgroup
 * @wake_bytes: poll() returns once this many bytes are unread. 0 means a quarter of the
 *	ring, and more than half of the ring is taken as half
 * @wake_latency_ns: poll() also returns once a sample has waited about this long. 0 means
 *	50 ms, and less than 1 ms is taken as 1 ms
 * @out_period_ns: the period really used, rounded down to whole nanoseconds
 * @out_ring_size: the size really used
 * @out_mode: the mode really used
 * @amd_topology: the GPU's units, as amdgpu's AMDGPU_INFO_DEV_INFO gives them. Needed only
 *	to begin a capture beside amdgpu; in owner mode, the module reads the fuses
 *
 * The new stream is stopped, and its fd is close-on-exec.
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

/* Deliver the samples and fill in the out_* times, but queue no record. Excludes other flags. */
#define GPUTALLY_MARK_FLUSH_ONLY	(1U << 0)
/*
 * A span is a stretch of time that the caller names with a number. With either or both of
 * these flags, MARK queues an EDGE record in place of a MARK record. BEGIN says that the
 * span in the field "cookie" begins here, and END that the span in the field "ended" ends
 * here.
 */
#define GPUTALLY_MARK_BEGIN		(1U << 1)
#define GPUTALLY_MARK_END		(1U << 2)
/*
 * Queue an EDGE record with the text in the field "name", in the ring of every reader of
 * the capture that is started. Fails with ENOENT if none is. Excludes other flags.
 *
 * After ENOSPC, do not repeat the call: the rings that had room have the record, and the
 * others get it once they have room. See also GPUTALLY_EDGE_MISSED.
 */
#define GPUTALLY_MARK_NAMED		(1U << 3)

/**
 * struct gputally_mark - MARK: deliver every earlier sample, then queue a record
 * @size: see struct gputally_call
 * @flags: GPUTALLY_MARK_*
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @cookie: a number of the caller's choice, which the record will carry
 * @out_gpu_time: GPU time of the mark; 0 on a stopped stream
 * @out_sample_time: GPU time of this stream's newest sample since START, or 0 if it has
 *	none
 * @ended: with GPUTALLY_MARK_END, the cookie of the span that ends
 * @name: with GPUTALLY_MARK_NAMED, zero-terminated text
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
 * struct gputally_set_config - SET_CONFIG: replace a capture's configuration
 * @size: see struct gputally_call
 * @flags: must be 0
 * @out_refusal: see struct gputally_call
 * @out_detail: see struct gputally_call
 * @config: the new configuration. If it is refused or cannot be started, the capture
 *	carries on with the old one. Its unit must be the capture's
 * @out_period_ns: the period really used
 * @out_generation: the number by which later records refer to the configuration in use
 * @pad: must be 0
 *
 * The stream must be the capture's only reader.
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
 * @entries: address of an array that the module fills in: of struct gputally_oa_write on
 *	Intel, and of struct gputally_amd_event on AMD
 * @capacity: elements in the array; may be 0
 * @out_count: entries in the configuration, which may exceed @capacity
 * @out_type: enum gputally_config_type
 * @out_generation: the number by which records refer to this configuration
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
 * The mmap() offsets of a stream's three areas: the page of struct gputally_producer, the
 * page of struct gputally_consumer, and the ring's data. A mapping must be MAP_SHARED and
 * cover exactly one whole area, or it fails with EINVAL. Only the consumer page can be
 * mapped for writing; the others fail with EACCES.
 */
#define GPUTALLY_MMAP_PRODUCER	0x00000000
#define GPUTALLY_MMAP_CONSUMER	0x10000000
#define GPUTALLY_MMAP_DATA	0x20000000

/*
 * Why a stream ended. After RESET and FAULT, samples that the module had not yet fetched
 * from the hardware are gone, and are not counted as lost.
 */
enum gputally_end_reason {
	GPUTALLY_END_NONE	= 0,
	GPUTALLY_END_CLOSED	= 1,	/* GPUTALLY_STOP_FINAL */
	GPUTALLY_END_UNBIND	= 2,	/* the DRM driver is being unbound */
	GPUTALLY_END_BIND	= 3,	/* owner mode: a driver is being bound */
	GPUTALLY_END_SUSPEND	= 4,	/* system suspend or hibernation */
	/* The PCI device was removed. If a driver was bound, the reason is UNBIND instead. */
	GPUTALLY_END_REMOVED	= 5,
	GPUTALLY_END_RESET	= 6,	/* the hardware lost its programming */
	GPUTALLY_END_FAULT	= 7,	/* the hardware reads as all ones, or nonsense */
	GPUTALLY_END_SHUTDOWN	= 8,	/* reboot, power-off or kexec */
	GPUTALLY_END_YIELDED	= 9,	/* a background capture gave way to a foreground request */
	/* AMD: the stable power state was cancelled, or the counters' clock stopped. */
	GPUTALLY_END_POWER	= 10,
	/* Only from the library: the process that owns the capture has stopped serving it. */
	GPUTALLY_END_DESERTED	= 11,
};

/**
 * struct gputally_producer - the page that the kernel writes
 * @head: where the next record will start; load it with acquire order. Head and tail are
 *	byte counts that wrap at 2^32 and do not start at 0. Take them modulo @data_size to
 *	get an offset into the data
 * @data_size: bytes in the ring
 * @end_reason: enum gputally_end_reason; once it is set, @head no longer changes
 * @counts_seq: a sequence count for @produced, @delivered and @lost. It is odd while they
 *	change. A reading of the three is consistent if this count was even before it, and
 *	the same after it
 * @produced: samples that were taken, or should have been, while this stream was started
 * @delivered: how many of the produced samples were put into this ring
 * @lost: how many were not, including any whose LOST record is still waiting for room
 * @missed_ticks: how many deadlines the capture's kernel thread has missed. A missed
 *	deadline does not in itself lose a sample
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
 * @tail: where the first unread record starts; store it with release order. If the value is
 *	ahead of the head, or more than the ring's size behind it, the ring counts as full
 */
struct gputally_consumer {
	__u32 tail;
};

/* The kernel never sends a type from 0x8000 up: those are kept for records in files. */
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
 * struct gputally_record - the start of every record
 * @type: enum gputally_record_type; skip records of unknown types
 * @flags: each type has its own; ignore unknown bits
 * @size: bytes including this header, a multiple of 8. Later versions may make a record
 *	longer
 *
 * A record may begin near the end of the ring's data and continue at its start.
 */
struct gputally_record {
	__u16 type;
	__u16 flags;
	__u32 size;
};

/* The counters were restarted before these samples, so subtract no earlier sample from them. */
#define GPUTALLY_SAMPLES_RESTART	(1U << 0)

/**
 * struct gputally_record_samples - reports, with absolute counter values
 * @header: flags are GPUTALLY_SAMPLES_*
 * @sequence: how many samples this stream had delivered or lost before this record
 * @gpu_time: the time of the first report, extended to 64 bits. To extend a later report's
 *	timestamp, use that it follows the one before by less than half of the timestamp's
 *	range
 * @generation: which configuration was in use; see struct gputally_record_config
 * @count: number of reports
 * @report_size: bytes in each report
 * @reports_offset: bytes from the start of the record to the first report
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
 * @header: flags are GPUTALLY_LOST_*, with a bit set for each cause that contributed
 * @count: how many samples are missing. When the hardware loses reports, only periodic ones
 *	can be counted. So 0 means that the hardware lost something, such as the report of a
 *	context switch, but that no periodic sample is missing
 */
struct gputally_record_lost {
	struct gputally_record header;
	__aligned_u64 count;
};

/**
 * struct gputally_clock - a GPU time, read between two CLOCK_MONOTONIC times
 * @cpu_before_ns: the CPU's time just before the GPU's was read
 * @gpu_time: in ticks at timestamp_hz, extended to 64 bits
 * @cpu_after_ns: the CPU's time just after the GPU's was read
 */
struct gputally_clock {
	__aligned_u64 cpu_before_ns;
	__aligned_u64 gpu_time;
	__aligned_u64 cpu_after_ns;
};

/**
 * struct gputally_record_mark - the result of a MARK without flags, in the caller's ring
 * only
 * @header: no flags
 * @cookie: from struct gputally_mark
 * @clock: when the mark was set; its gpu_time is 0 on a stopped stream
 */
struct gputally_record_mark {
	struct gputally_record header;
	__aligned_u64 cookie;
	struct gputally_clock clock;
};

/*
 * The EDGE record stands for named markers that a full ring had no room for. Its name is empty,
 * its clock is that of the first of those markers, and the field "begun" has their number.
 */
#define GPUTALLY_EDGE_MISSED		(1U << 8)

/**
 * struct gputally_record_edge - the result of a MARK for a span or a named marker
 * @header: flags are either or both of GPUTALLY_MARK_BEGIN and GPUTALLY_MARK_END, or else
 *	GPUTALLY_MARK_NAMED, perhaps with GPUTALLY_EDGE_MISSED
 * @clock: when the mark was set; its gpu_time is 0 on a stopped stream
 * @begun: the field "cookie" of struct gputally_mark: the span that begins
 * @ended: the field "ended" of struct gputally_mark: the span that ends
 * @name: the marker's text. Without GPUTALLY_MARK_NAMED, the record ends before this field
 */
struct gputally_record_edge {
	struct gputally_record header;
	struct gputally_clock clock;
	__aligned_u64 begun;
	__aligned_u64 ended;
	char name[GPUTALLY_LABEL_SIZE];
};

/**
 * struct gputally_record_config - describes the samples that follow it
 * @header: no flags
 * @generation: numbers a capture's configurations: 1 for the first, and one more after each
 *	successful SET_CONFIG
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
 * struct gputally_record_clock - relates the GPU's time to the CPU's
 * @header: no flags
 * @clock: the two times
 *
 * One is sent at START, at STOP and once a second between them, if the ring has room.
 */
struct gputally_record_clock {
	struct gputally_record header;
	struct gputally_clock clock;
};

/**
 * struct gputally_record_end - a stream's last record, for which the ring always has room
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
