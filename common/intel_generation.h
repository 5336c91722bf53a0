/* SPDX-License-Identifier: MIT */
/*
 * The shape of a row for an Intel generation; the rows are in intel_chip_table.h.
 * How the module programs a chip is in kmod/intel/platform.h instead.
 */
#ifndef GPUTALLY_INTEL_GENERATION_H
#define GPUTALLY_INTEL_GENERATION_H

#ifndef __KERNEL__
#include <stdbool.h>
#endif

#include <linux/gputally.h>

/**
 * struct id_layout - what the first word of a report, its id, holds
 * @reasons: the GPUTALLY_REASON_* bits that it has; 0 if the timer writes every report
 * @context_valid: the bit that says that the report names a context; 0 if none does
 * @context_noise: bits of a report's context field that can change while one context runs
 * @switches_by_engine: only the report of a context switch names a context, and its id says
 *	which engine switched. Other reports use the context field for something else
 * @has_slice_ratio: it tells the clock of the slices, which hold the EUs
 * @has_unslice_ratio: it tells the clock of the rest of the GPU
 */
struct id_layout {
	__u32 reasons;
	__u32 context_valid;
	__u32 context_noise;
	bool switches_by_engine;
	bool has_slice_ratio;
	bool has_unslice_ratio;
};

/* The layouts of results in Intel's Metrics Discovery API; lib/query/intel/mdapi.c has them. */
enum mdapi_layout {
	MDAPI_GEN7		= 0x01,
	MDAPI_GEN8		= 0x02,
	MDAPI_GEN9		= 0x04,
	MDAPI_XE2		= 0x08,
	MDAPI_PIPELINE		= 0x10,
	MDAPI_PIPELINE_GEN10	= 0x20,
	MDAPI_GEN12_5		= 0x40,
};

/**
 * struct intel_generation - chips whose reports and commands are alike
 * @family: the name that users see, such as "gen12.5"
 * @format: the reports of the OA unit that counts for the whole GPU
 * @id: the first word of those reports
 * @mdapi_counters: the layout of a result of counters
 * @mdapi_statistics: the layout of a result of pipeline statistics
 * @subslice_stride: bits for each slice in the mask of subslices that Intel's equations use;
 *	0 for as many as the driver reports
 * @has_32bit_addresses: commands take addresses of 32 bits, not 48
 * @counts_pixels_as_quads: the statistic of pixel shader invocations is 4 times too high
 * @rpstat_is_in_50mhz: RPSTAT has the frequency in bits 13:7 in units of 50 MHz, not in
 *	bits 31:23 in thirds of that
 * @registers_in_context: the timer and the flex registers are loaded with each context
 * @i915_halves_subslices: while a stream is open, i915 runs every context on half of the
 *	subslices, unless the stream asks for all
 * @has_oag: the OA unit is split into a global one (OAG) and one for each context (OAR)
 * @has_compute_engines: there are engines for kernels, which run beside the render engine
 * @has_media_unit: there are OA units for the video engines
 * @reports_one_slice: the drivers report all subslices as one slice
 * @geometry_pipes_per_slice: from Xe2 on, whose metrics also count the pipelines, engines and
 *	L3 nodes; otherwise 0
 */
struct intel_generation {
	char family[8];
	enum gputally_format format;
	struct id_layout id;
	enum mdapi_layout mdapi_counters;
	enum mdapi_layout mdapi_statistics;
	__u8 subslice_stride;
	bool has_32bit_addresses;
	bool counts_pixels_as_quads;
	bool rpstat_is_in_50mhz;
	bool registers_in_context;
	bool i915_halves_subslices;
	bool has_oag;
	bool has_compute_engines;
	bool has_media_unit;
	bool reports_one_slice;
	__u8 geometry_pipes_per_slice;
};

#endif
