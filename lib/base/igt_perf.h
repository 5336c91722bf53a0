/* SPDX-License-Identifier: MIT */
/*
 * The files of IGT's i915-perf-recorder and xe-perf-recorder, which the library
 * reads and the command writes: a bare sequence of little-endian records.
 */
#ifndef IGT_PERF_H
#define IGT_PERF_H

#include <linux/gputally.h>
#include <stdint.h>

/* These three are also what read() gives on an i915-perf stream. */
enum { IGT_SAMPLE = 1, IGT_REPORT_LOST, IGT_BUFFER_LOST };

/* The other types count from a base that tells the two recorders apart. */
#define IGT_I915_BASE	0x10000
#define IGT_XE_BASE	4
enum { IGT_VERSION, IGT_DEVICE, IGT_TOPOLOGY, IGT_CORRELATION };

#define IGT_FILE_VERSION	1

struct igt_header {
	uint32_t type;
	uint16_t pad;
	uint16_t size;	/* including this header */
};

struct igt_version {
	uint32_t version, pad;
};

struct igt_device {
	uint64_t timestamp_hz;	/* of the reports */
	uint32_t pci_id, revision;
	uint32_t min_hz, max_hz;
	uint32_t engine_class, engine_instance;
	uint32_t format;
	char set_name[256];
	char set_guid[40];
	uint32_t pad;
};

/* Bit masks: of slices at the start of the data, then of subslices and EUs. In bytes. */
struct igt_topology {
	uint16_t flags;
	uint16_t slices, subslices, eus_per_subslice;
	uint16_t subslice_offset, subslice_stride;
	uint16_t eu_offset, eu_stride;
	uint8_t data[];
};

struct igt_correlation {
	uint64_t cpu_ns;
	uint64_t gpu_time;	/* the timestamp register */
};

/* That register runs at half the reports' rate on this family, or so IGT takes it. */
#define IGT_HALF_RATE_FAMILY	"gen12.5"

/* Each recorder's number for a report format; 0 if it has none. */
static const struct igt_format {
	enum gputally_format format;
	uint32_t i915, xe;
	uint32_t timestamp_offset;
} igt_formats[] = {
	{ GPUTALLY_FORMAT_A45_B8_C8, 5, 0, 4 },
	{ GPUTALLY_FORMAT_A32U40_A4U32_B8_C8, 10, 4, 4 },
	{ GPUTALLY_FORMAT_A24U40_A14U32_B8_C8, 12, 6, 4 },
	{ GPUTALLY_FORMAT_MPEC8U64_B8_C8, 13, 9, 8 },
	{ GPUTALLY_FORMAT_MPEC8U32_B8_C8, 14, 10, 8 },
	{ GPUTALLY_FORMAT_PEC64U64, 0, 11, 8 },
};

#endif
