/* SPDX-License-Identifier: MIT */
/* The part of xe's ABI that OA streams need. libdrm has no header for it. */
#ifndef TALLY_XE_ABI_H
#define TALLY_XE_ABI_H

#include <drm.h>

enum {
	XE_QUERY_ENGINES = 0,
	XE_QUERY_GT_LIST = 3,
	XE_QUERY_GT_TOPOLOGY = 5,
	XE_QUERY_ENGINE_CYCLES = 6,
	XE_QUERY_OA_UNITS = 8,
};

struct xe_query {
	__u64 extensions;
	__u32 query, size;
	__u64 data;
	__u64 reserved[2];
};

#define XE_CLASS_COMPUTE	4

struct xe_engines {
	__u32 count, pad;
	struct xe_engine {
		__u16 engine_class, instance, gt, pad;
		__u64 reserved[3];
	} engines[];
};

/* The start of the answer: only the first GT matters. */
struct xe_gt_list {
	__u32 count, pad;
	__u16 type, tile, gt, gt_pad[3];
	__u32 reference_clock;
};

enum { XE_UNIT_OAG, XE_UNIT_OAM, XE_UNIT_SAG };

struct xe_oa_units {
	__u64 extensions;
	__u32 count, pad;
	struct xe_oa_unit {
		__u64 extensions;
		__u32 id, type;
		__u64 capabilities;
		__u64 timestamp_hz;
		__u64 reserved[4];
		__u64 engine_count;	/* 8 bytes for each follow, and then the next unit */
	} first;
};

#define XE_CLASS_VIDEO_DECODE	2
#define XE_MEDIA_GT		1

enum {
	XE_MASK_GEOMETRY_DSS = 1,
	XE_MASK_COMPUTE_DSS,
	XE_MASK_L3_BANKS,
	XE_MASK_EUS,
	XE_MASK_SIMD16_EUS,
};

/* The topology is a sequence of these, each followed by its mask. */
struct xe_mask {
	__u16 gt, type;
	__u32 size;
};

struct xe_engine_cycles {
	__u16 engine_class, instance, gt, pad;	/* all 0 for the render engine */
	__s32 clock_id;
	__u32 width;
	__u64 cycles, cpu_ns, cpu_delta_ns;
};

enum { XE_OA_STREAM_OPEN, XE_OA_ADD_CONFIG, XE_OA_REMOVE_CONFIG };

struct xe_observation {
	__u64 extensions;
	__u64 type;	/* 0 for OA */
	__u64 operation;
	__u64 parameter;
};

struct xe_oa_config {
	__u64 extensions;
	char uuid[36];
	__u32 count;
	__u64 pairs;
};

enum {
	XE_OA_UNIT = 1,
	XE_OA_SAMPLE,
	XE_OA_METRIC_SET,
	XE_OA_FORMAT,
	XE_OA_EXPONENT,
	XE_OA_DISABLED,
	XE_OA_EXEC_QUEUE,
};

/* A byte each: the kind of unit, the hardware's selector, and whether counters have 64 bits. */
#define XE_FORMAT_OAG_256	0x000500
#define XE_FORMAT_MPEC8U32	0x000204
#define XE_FORMAT_PEC64U64	0x010105

struct xe_property {
	__u64 next;
	__u32 extension, extension_pad;
	__u32 key, pad;
	__u64 value;
	__u64 reserved[2];
};

#define XE_STATUS_REPORT_LOST		(1U << 0)
#define XE_STATUS_BUFFER_OVERFLOW	(1U << 1)

struct xe_oa_status {
	__u64 extensions;
	__u64 status;
	__u64 reserved[3];
};

#define XE_IOCTL_QUERY		DRM_IOWR(DRM_COMMAND_BASE + 0x00, struct xe_query)
#define XE_IOCTL_OBSERVATION	DRM_IOW(DRM_COMMAND_BASE + 0x0b, struct xe_observation)
#define XE_IOCTL_STREAM_STATUS	_IO('i', 3)

#endif
