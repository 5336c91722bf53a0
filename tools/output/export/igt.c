// SPDX-License-Identifier: MIT
/* The files of i915-perf-recorder and xe-perf-recorder, which IGT's readers and gpuvis open. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/igt_perf.h"
#include "export.h"

#define MAX_EUS_PER_SUBSLICE	16

#define fail(error, code, ...) \
	(snprintf((error)->message, sizeof((error)->message), __VA_ARGS__), -(code))

struct exporter {
	FILE *out;
	const struct gputally_target *target;
	bool is_xe;
	const struct igt_format *format;
	uint64_t timestamp_hz;
	unsigned int shift;		/* from report ticks down to the timestamp register's */

	struct igt_correlation known;	/* the latest clock, in report ticks */
	struct igt_correlation written;	/* the latest correlation */
	bool has_correlation, has_sample, loss_owed;
	bool has_absurd_time;
	uint64_t sample_time;
};

static uint64_t constant(const struct exporter *exporter, const char *name)
{
	return strtoull(gputally_target_get(exporter->target, name) ?: "0", NULL, 0);
}

static void write_record(struct exporter *exporter, uint32_t type, const void *body, size_t size)
{
	struct igt_header header = { type, 0, sizeof(header) + size };

	fwrite(&header, sizeof(header), 1, exporter->out);
	fwrite(body, 1, size, exporter->out);
}

/* @kind is one of the types that each recorder numbers from a base of its own. */
static void write_metadata(struct exporter *exporter, uint32_t kind, const void *body, size_t size)
{
	write_record(exporter, (exporter->is_xe ? IGT_XE_BASE : IGT_I915_BASE) + kind, body, size);
}

static uint32_t format_number(const struct exporter *exporter, const struct igt_format *format)
{
	return exporter->is_xe ? format->xe : format->i915;
}

static void write_device(struct exporter *exporter, const struct gputally_set *set)
{
	const char *pci_id = gputally_target_get(exporter->target, "pci_id") ?: "";
	bool is_media = exporter->format->format == GPUTALLY_FORMAT_MPEC8U32_B8_C8 ||
			exporter->format->format == GPUTALLY_FORMAT_MPEC8U64_B8_C8;
	struct igt_version version = { IGT_FILE_VERSION };
	struct igt_device device = {
		.timestamp_hz = exporter->timestamp_hz,
		.pci_id = strtoul(strchr(pci_id, ':') ? strchr(pci_id, ':') + 1 : "", NULL, 16),
		.revision = constant(exporter, "$SkuRevisionId"),
		.min_hz = constant(exporter, "$GpuMinFrequency"),
		.max_hz = constant(exporter, "$GpuMaxFrequency"),
		.engine_class = is_media ? 2 : 0,	/* video or render */
		.format = format_number(exporter, exporter->format),
	};

	snprintf(device.set_name, sizeof(device.set_name), "%s", gputally_set_get(set, "name"));
	snprintf(device.set_guid, sizeof(device.set_guid), "%s", gputally_set_get(set, "guid"));
	write_metadata(exporter, IGT_VERSION, &version, sizeof(version));
	write_metadata(exporter, IGT_DEVICE, &device, sizeof(device));
}

/* Such as 12.5; all families from Xe2 on are 20. */
static double generation(const struct exporter *exporter)
{
	const char *family = gputally_target_get(exporter->target, "family") ?: "";

	return strncmp(family, "gen", 3) != 0 ? 20 : strtod(family + 3, NULL);
}

/*
 * The bits that $SubsliceMask has for each slice. From Gen12.5, the drivers put all
 * subslices into one slice.
 */
static unsigned int bits_per_slice(const struct exporter *exporter, uint64_t mask)
{
	double version = generation(exporter);

	return version < 11 ? 3 : version < 12.5 ? 8 : 64 - __builtin_clzll(mask);
}

static void set_bit(uint8_t *mask, unsigned int bit)
{
	mask[bit / 8] |= 1 << bit % 8;
}

/* Which EUs are fused off is not recorded, and no metric asks, so they are spread evenly. */
static void write_topology(struct exporter *exporter, uint64_t mask, unsigned int eus)
{
	unsigned int width = bits_per_slice(exporter, mask), left = __builtin_popcountll(mask);
	uint64_t bytes[64] = {};
	struct igt_topology *topology = (void *)bytes;
	size_t size;

	topology->slices = (63 - __builtin_clzll(mask)) / width + 1;
	topology->subslices = width;
	topology->eus_per_subslice = MAX_EUS_PER_SUBSLICE;
	topology->subslice_offset = (topology->slices + 7) / 8;
	topology->subslice_stride = (width + 7) / 8;
	topology->eu_offset =
		topology->subslice_offset + topology->slices * topology->subslice_stride;
	topology->eu_stride = MAX_EUS_PER_SUBSLICE / 8;

	for (unsigned int bit = 0; left; bit++) {
		size_t slice = bit / width;

		if (!(mask >> bit & 1))
			continue;
		set_bit(topology->data, slice);
		set_bit(topology->data + topology->subslice_offset +
			slice * topology->subslice_stride, bit % width);
		for (unsigned int eu = 0, share = eus / left--; eu < share; eu++, eus--)
			set_bit(topology->data + topology->eu_offset,
				bit * MAX_EUS_PER_SUBSLICE + eu);
	}
	size = sizeof(*topology) + topology->eu_offset +
	       (size_t)topology->slices * width * topology->eu_stride;
	write_metadata(exporter, IGT_TOPOLOGY, topology, (size + 7) & ~7UL);
}

/*
 * @count is a value of the timestamp register. The CPU time that goes with it is
 * calculated from the latest clock reading.
 */
static void write_correlation(struct exporter *exporter, uint64_t count)
{
	int64_t ticks = (int64_t)((count << exporter->shift) - exporter->known.gpu_time);
	double offset_ns = (double)ticks * 1e9 / (double)exporter->timestamp_hz;
	uint64_t cpu_ns;

	if (offset_ns <= (double)INT64_MIN || offset_ns >= (double)INT64_MAX) {
		exporter->has_absurd_time = true;
		return;
	}
	cpu_ns = exporter->known.cpu_ns + (int64_t)offset_ns;
	if (exporter->has_correlation && cpu_ns < exporter->written.cpu_ns)
		cpu_ns = exporter->written.cpu_ns;
	exporter->written = (struct igt_correlation){ cpu_ns, count };
	exporter->has_correlation = true;
	write_metadata(exporter, IGT_CORRELATION, &exporter->written, sizeof(exporter->written));
}

/*
 * IGT's reader aborts unless each sample lies between two correlations whose low
 * bits rise, so a wrap of those bits gets one on either side.
 */
static void correlate(struct exporter *exporter, uint64_t time)
{
	uint64_t count = time >> exporter->shift, last = exporter->written.gpu_time;
	uint64_t before_wrap = last | UINT32_MAX >> exporter->shift;

	if (exporter->has_correlation && count <= last)
		return;
	if (exporter->has_correlation && count > before_wrap) {
		if (before_wrap > last)
			write_correlation(exporter, before_wrap);
		if (count > before_wrap + 1)
			write_correlation(exporter, before_wrap + 1);
	}
	write_correlation(exporter, count);
}

static int write_samples(struct exporter *exporter, const struct gputally_record_samples *samples,
			 struct gputally_error *error)
{
	const char *report = (const char *)samples + samples->reports_offset;
	uint32_t timestamp;

	if (samples->reports_offset > samples->header.size ||
	    samples->report_size < exporter->format->timestamp_offset + sizeof(timestamp) ||
	    samples->report_size > UINT16_MAX - sizeof(struct igt_header) ||
	    samples->count >
	    (samples->header.size - samples->reports_offset) / samples->report_size)
		return fail(error, EBADMSG, "a record lacks the reports that it claims");

	/*
	 * IGT's format cannot express a pause, so a pause becomes a loss after which
	 * counting restarts.
	 */
	if (exporter->has_sample && (samples->header.flags & GPUTALLY_SAMPLES_RESTART))
		write_record(exporter, IGT_BUFFER_LOST, "", 0);
	else if (exporter->loss_owed)
		write_record(exporter, IGT_REPORT_LOST, "", 0);
	exporter->loss_owed = false;
	if (!exporter->has_correlation)
		correlate(exporter, samples->gpu_time);

	exporter->sample_time = samples->gpu_time;
	for (uint32_t i = 0; i < samples->count; i++, report += samples->report_size) {
		memcpy(&timestamp, report + exporter->format->timestamp_offset, sizeof(timestamp));
		exporter->sample_time += timestamp - (uint32_t)exporter->sample_time;
		exporter->has_sample = true;
		write_record(exporter, IGT_SAMPLE, report, samples->report_size);
	}
	return 0;
}

static int translate(struct exporter *exporter, const struct gputally_record *record,
		     struct gputally_error *error)
{
	const struct gputally_record_clock *clock = (const void *)record;

	if (record->type == GPUTALLY_RECORD_SAMPLES) {
		if (record->size < sizeof(struct gputally_record_samples))
			return fail(error, EBADMSG, "a record is too short");
		return write_samples(exporter, (const void *)record, error);
	}
	exporter->loss_owed |= record->type == GPUTALLY_RECORD_LOST;
	if (record->type == GPUTALLY_RECORD_CLOCK && record->size >= sizeof(*clock)) {
		exporter->known.cpu_ns = clock->clock.cpu_before_ns / 2 +
					 clock->clock.cpu_after_ns / 2;
		exporter->known.gpu_time = clock->clock.gpu_time;
		correlate(exporter, clock->clock.gpu_time);
	}
	return 0;
}

static void finish(struct exporter *exporter)
{
	uint64_t written = exporter->written.gpu_time << exporter->shift;

	if (exporter->loss_owed)
		write_record(exporter, IGT_REPORT_LOST, "", 0);
	correlate(exporter, (written > exporter->sample_time ? written : exporter->sample_time) +
			    (1 << exporter->shift));
}

static int begin(struct exporter *exporter, const struct gputally_set *set,
		 struct gputally_error *error)
{
	const char *family = gputally_target_get(exporter->target, "family") ?: "";
	const char *chip = gputally_target_get(exporter->target, "chip");
	const char *name = exporter->is_xe ? "xe-perf" : "i915-perf";
	uint64_t subslices = constant(exporter, "$SubsliceMask");
	uint64_t eus = constant(exporter, "$EuCoresTotalCount");

	for (size_t i = 0; i < ARRAY_SIZE(igt_formats); i++)
		if (igt_formats[i].format == constant(exporter, "format"))
			exporter->format = &igt_formats[i];
	exporter->timestamp_hz = constant(exporter, "$GpuTimestampFrequency");
	exporter->shift = !strcmp(family, IGT_HALF_RATE_FAMILY);

	if (!exporter->format)
		return fail(error, ENOTSUP, "%s has no format for the reports of a %.20s", name,
			    chip);
	/* Each reader knows only the GPUs of its driver. */
	if (exporter->is_xe ? generation(exporter) < 12 : generation(exporter) >= 20)
		return fail(error, ENOTSUP,
			    "%s has no format for the reports of a %.20s: use --to %s", name, chip,
			    exporter->is_xe ? "i915-perf" : "xe-perf");
	/* Under another set's name, the reader would print that set's metrics from our counters. */
	if (!gputally_set_get(set, "guid") && !is_from_igt(exporter->target))
		return fail(error, ENOTSUP,
			    "set %.127s has no guid, and %s's readers know only Intel's sets: record one of those, with --catalog",
			    gputally_set_get(set, "name"), name);
	if (!exporter->timestamp_hz || !subslices || !eus ||
	    eus > (uint64_t)__builtin_popcountll(subslices) * MAX_EUS_PER_SUBSLICE)
		return fail(error, EINVAL, "the GPU's description lacks its clock or topology");

	write_device(exporter, set);
	write_topology(exporter, subslices, eus);
	return 0;
}

int export_igt(struct replay *replay, bool is_xe, FILE *out, struct gputally_error *error)
{
	const struct gputally_recording *recording = replay->recording;
	struct exporter exporter = { out, gputally_recording_target(recording), is_xe };
	int ret = begin(&exporter, gputally_recording_set(recording), error);
	const struct gputally_record *record;

	while (!ret && !ferror(out) && (ret = replay_next(replay, &record, error)) > 0)
		ret = translate(&exporter, record, error);
	if (ret && !has_intact_part(ret))
		return ret;
	/* There is nothing to export, and the damage is the reason. */
	if (!exporter.has_sample && ret == -EBADMSG)
		return -EINVAL;
	if (!exporter.has_sample && !ferror(out))
		return fail(error, EINVAL, "it has no sample, and IGT's reader needs one");
	finish(&exporter);
	if (exporter.has_absurd_time)
		return fail(error, EINVAL, "it is damaged: its clock readings are centuries apart");
	return ret;
}
