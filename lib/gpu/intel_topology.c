// SPDX-License-Identifier: MIT
/* From a GPU's masks of units to the constants that Intel's equations use. */
#include "intel.h"

#define MASK_BITS	64

/* From Xe2 on, as in Intel's own library */
#define BANKS_PER_NODE		4
#define NODES_PER_COPY_ENGINE	2
#define PIXEL_PIPES_PER_SLICE	2
#define SMALLEST_SLICE		2	/* Xe cores; such a GPU has one pipeline of each kind */

/* Bit @bit of the mask at byte @offset. Clears @whole if that lies beyond the @size bytes. */
static bool has_bit(const struct igt_topology *masks, size_t size, size_t offset, size_t bit,
		    bool *whole)
{
	offset += bit / 8;
	*whole &= offset < size;
	return offset < size && masks->data[offset] >> bit % 8 & 1;
}

/*
 * Fills in @topology from @masks, which has @size bytes and the form of i915's answer to a
 * topology query. Returns false if the masks are cut short, too wide, or have no EU.
 */
bool tally_intel_parse_topology(const struct intel_chip *chip, const struct igt_topology *masks,
				size_t size, struct gputally_topology *topology)
{
	bool good = true;

	if (size < sizeof(*masks) || masks->slices > MASK_BITS ||
	    masks->subslices > 4 * MASK_BITS || masks->eus_per_subslice > MASK_BITS)
		return false;
	size -= sizeof(*masks);
	topology->subslice_stride = chip->generation->subslice_stride ?: masks->subslices;

	for (size_t slice = 0; slice < masks->slices; slice++) {
		size_t row = masks->subslice_offset + slice * masks->subslice_stride;

		/* xe-perf's files may claim more slices than their one-byte mask has bits. */
		if (slice / 8 >= masks->subslice_offset || !has_bit(masks, size, 0, slice, &good))
			continue;
		topology->slice_mask |= 1U << slice % 32;
		for (size_t subslice = 0; subslice < masks->subslices; subslice++) {
			size_t bit = slice * topology->subslice_stride + subslice;
			size_t eus = masks->eu_offset +
				     (slice * masks->subslices + subslice) * masks->eu_stride;

			if (!has_bit(masks, size, row, subslice, &good))
				continue;
			if (bit >= MASK_BITS)
				return false;
			topology->subslice_mask |= 1ULL << bit;
			for (size_t eu = 0; eu < masks->eus_per_subslice; eu++)
				topology->core_count += has_bit(masks, size, eus, eu, &good);
		}
	}
	return good && topology->core_count;
}

/* Splits @mask into groups of @width bits, and returns a bit for each group that is not 0. */
static uint64_t groups_of(uint64_t mask, unsigned int width)
{
	uint64_t groups = 0;

	for (unsigned int bit = 0; width && bit < MASK_BITS; bit++)
		groups |= (mask >> bit & 1) << bit / width;
	return groups;
}

/* Prints 1 or 0 for each slice and Xe core. No metric file asks about more than 32 cores. */
static void print_presence(FILE *out, uint64_t cores, unsigned int per_slice)
{
	for (unsigned int core = 0; core < 32; core++) {
		int present = (int)(cores >> core & 1);

		fprintf(out, "$GtXeCore%u %d\n", core, present);
		if (!per_slice)
			continue;
		if (core % per_slice == 0)
			fprintf(out, "$GtSlice%u %d\n", core / per_slice,
				(int)(groups_of(cores, per_slice) >> core / per_slice & 1));
		fprintf(out, "$GtSlice%u%s%u %d\n", core / per_slice, "XeCore", core % per_slice,
			present);
		fprintf(out, "$GtSlice%u%s%u %d\n", core / per_slice, "DualSubslice",
			core % per_slice, present);
	}
}

struct constant {
	unsigned long long value;	/* 0 if it is not known */
	const char *names[6];
};

static void print_known(FILE *out, const struct constant *constants, size_t count)
{
	for (const struct constant *next = constants; next < constants + count; next++)
		for (size_t n = 0; n < ARRAY_SIZE(next->names); n++)
			if (next->value && next->names[n])
				fprintf(out, "$%s %llu\n", next->names[n], next->value);
}

/* The units that metrics divide by from Xe2 on. @slices is their number. */
static void print_xe2_units(FILE *out, const struct intel_chip *chip,
			    const struct gputally_info *info, uint64_t slices)
{
	uint64_t nodes = groups_of(info->out_l3_bank_mask, BANKS_PER_NODE);
	bool is_smallest = chip->subslices_per_slice == SMALLEST_SLICE;
	const struct constant constants[] = {
		{ __builtin_popcountll(info->out_compute_engine_mask),
		  { "ComputeEngineTotalCount" } },
		{ __builtin_popcountll(info->out_l3_bank_mask), { "L3BankTotalCount" } },
		{ __builtin_popcountll(nodes), { "L3NodeTotalCount" } },
		{ __builtin_popcountll(groups_of(nodes, NODES_PER_COPY_ENGINE)),
		  { "CopyEngineTotalCount" } },
		/* If a chip's slices are not known, then neither are its queues. */
		{ chip->sqidis ?: slices ? __builtin_popcountll(nodes) : 0U,
		  { "SqidiTotalCount" } },
		{ is_smallest ? 1 : slices * chip->generation->geometry_pipes_per_slice,
		  { "GeometryPipeTotalCount" } },
		{ is_smallest ? 1 : slices * PIXEL_PIPES_PER_SLICE,
		  { "DepthPipeTotalCount", "ColorPipeTotalCount" } },
	};

	print_known(out, constants, ARRAY_SIZE(constants));
}

/* @chip may be NULL. A field of @info that is 0 is not known, so its constants are left out. */
void tally_intel_print_constants(FILE *out, const struct intel_chip *chip,
				 const struct gputally_info *info)
{
	const struct gputally_topology *topology = &info->out_topology;
	uint64_t cores = topology->subslice_mask;
	bool one_slice = chip && chip->generation->reports_one_slice;
	uint64_t slices = one_slice ? groups_of(cores, chip->subslices_per_slice) :
				      topology->slice_mask;
	const struct constant constants[] = {
		{ topology->timestamp_hz, { "GpuTimestampFrequency" } },
		{ topology->min_hz, { "GpuMinFrequency" } },
		{ topology->max_hz, { "GpuMaxFrequency" } },
		{ topology->core_count, { "EuCoresTotalCount", "VectorEngineTotalCount" } },
		{ topology->threads_per_core, { "EuThreadsCount", "VectorEngineThreadsCount" } },
		{ __builtin_popcountll(slices), { "EuSlicesTotalCount", "SliceTotalCount" } },
		{ __builtin_popcountll(cores),
		  { "EuSubslicesTotalCount", "EuDualSubslicesTotalCount", "XeCoreTotalCount" } },
		{ one_slice ? __builtin_popcountll(cores & 0xffff) : 0,
		  { "EuDualSubslicesSlice0123Count" } },
		{ slices, { "SliceMask", "GtSliceMask" } },
		{ cores, { "SubsliceMask", "DualSubsliceMask", "XeCoreMask", "GtSubsliceMask",
			   "GtDualSubsliceMask", "GtXeCoreMask" } },
	};

	fprintf(out, "$QueryMode 0\n$SkuRevisionId %u\n", info->out_revision);
	print_known(out, constants, ARRAY_SIZE(constants));
	if (one_slice && cores && chip->generation->geometry_pipes_per_slice)
		print_xe2_units(out, chip, info, __builtin_popcountll(slices));
	if (one_slice && cores)
		print_presence(out, cores, chip->subslices_per_slice);
}
