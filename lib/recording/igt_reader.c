// SPDX-License-Identifier: MIT
/* Reading the files of i915-perf-recorder and xe-perf-recorder as if they were ours. */
#include <inttypes.h>

#include "catalog/catalog.h"
#include "gpu/intel.h"
#include "gpu/target.h"
#include "reader.h"

#define CHUNK_SIZE	(64 << 10)	/* more than the largest record */
#define PACKED_REPORTS	256		/* one batch, to be calculated while in the cache */
#define RECORD_ROOM	1024		/* more than any one of the file's records becomes */

struct file_start {
	struct igt_header header;
	struct igt_version body;
};

bool tally_igt_recognize(struct gputally_recording *recording, const void *start)
{
	struct igt_header header;

	memcpy(&header, start, sizeof(header));
	if ((header.type == IGT_I915_BASE || header.type == IGT_XE_BASE) && !header.pad &&
	    header.size == sizeof(struct file_start))
		recording->type_base = header.type;
	return recording->type_base;
}

static const char *recorder(const struct gputally_recording *recording)
{
	return recording->type_base == IGT_XE_BASE ? "xe-perf" : "i915-perf";
}

static size_t body_size(const struct igt_header *header)
{
	return header->size - sizeof(*header);
}

/* Chunks that are aligned in the file go past the buffer of stdio, in one system call. */
static void refill(struct gputally_recording *recording)
{
	size_t left = recording->filled - recording->taken;
	size_t wanted = CHUNK_SIZE - (recording->offset + left) % CHUNK_SIZE;
	uint8_t *buffer = recording->buffer;

	memmove(buffer, buffer + recording->taken, left);
	recording->taken = 0;
	recording->filled = left + fread(buffer + left, 1, wanted, recording->file);
}

static inline size_t unread(const struct gputally_recording *recording)
{
	return recording->filled - recording->taken;
}

/*
 * Makes the next @size bytes the body, and returns how many there were. The header after them is
 * then in the buffer too, unless the file ends. Calling fread() twice for each report instead
 * would take as long as calculating its metrics.
 */
static inline size_t take(struct gputally_recording *recording, size_t size)
{
	if (size + sizeof(struct igt_header) > unread(recording)) {
		refill(recording);
		size = size < recording->filled ? size : recording->filled;
	}
	recording->body = (uint8_t *)recording->buffer + recording->taken;
	recording->taken += size;
	recording->offset += size;
	return size;
}

/* Fails if the end of the current record's body may have been replaced by zeros. */
static int check_tail(struct gputally_recording *recording, const struct igt_header *header,
		      struct gputally_error *error)
{
	const uint8_t *next = (const uint8_t *)recording->body + body_size(header);
	size_t zeros = tally_trailing_zeros(recording->body, body_size(header));
	size_t usual_zeros = recording->usual_zeros;
	enum sequel sequel = tally_sequel_of(next, unread(recording));

	/* The records that describe the GPU have checks of their own. */
	if (!recording->target)
		return 0;
	/* A whole file ends with a correlation, and the high bytes of its timestamp are 0. */
	if (header->type != IGT_SAMPLE && sequel == SEQUEL_NOTHING)
		return 0;
	if (header->type == IGT_SAMPLE)
		recording->usual_zeros = zeros;
	return tally_check_tail(recording, zeros, usual_zeros, recording->offset, sequel, error);
}

/* Returns 1 and sets the body, or 0 at the end of the file. */
static inline int read_record(struct gputally_recording *recording, struct igt_header *header,
			      struct gputally_error *error)
{
	size_t got = take(recording, sizeof(*header));

	memcpy(header, recording->body, sizeof(*header));
	if (!got && !ferror(recording->file))
		return 0;
	if (got != sizeof(*header))
		return tally_recording_fail_short(recording, error);
	if (header->size < sizeof(*header))
		return tally_recording_fail_size(recording->offset - got, header->size, error);
	got = take(recording, body_size(header));
	if (got != body_size(header))
		return tally_recording_fail_short(recording, error);

	/* Only the last two records in the buffer, or one before zeros, need a closer look. */
	if (unread(recording) >= header->size + sizeof(*header) &&
	    tally_load64((const uint8_t *)recording->body + got))
		return 1;
	return check_tail(recording, header, error) ?: 1;
}

static int check_size(const struct gputally_recording *recording, const struct igt_header *header,
		      size_t size, struct gputally_error *error)
{
	if (body_size(header) == size)
		return 0;
	return tally_recording_fail_size(recording->offset - header->size, header->size, error);
}

/* The recorders write these in a fixed order, before any sample. */
static int expect_record(struct gputally_recording *recording, uint32_t kind, const char *name,
			 struct igt_header *header, struct gputally_error *error)
{
	int ret = read_record(recording, header, error);

	if (ret <= 0)
		return ret ?: tally_recording_fail_short(recording, error);
	if (header->type != recording->type_base + kind)
		return tally_fail(error, EBADMSG,
				  "the recording is damaged at byte %" PRIu64 ": the %s is missing",
				  recording->offset - header->size, name);
	return 0;
}

static const struct report_format *find_format(const struct gputally_recording *recording,
					       uint32_t number)
{
	for (size_t i = 0; number && i < ARRAY_SIZE(igt_formats); i++)
		if (number == (recording->type_base == IGT_XE_BASE ? igt_formats[i].xe :
								     igt_formats[i].i915))
			return tally_format(igt_formats[i].format);
	return NULL;
}

/* The real format of @chip's reports when the file says @format; NULL if the file is wrong. */
static const struct report_format *real_format(const struct intel_chip *chip,
					       const struct report_format *format)
{
	if (format->id == GPUTALLY_FORMAT_MPEC8U32_B8_C8 ||
	    format->id == GPUTALLY_FORMAT_MPEC8U64_B8_C8)
		return chip->generation->has_media_unit ? format : NULL;
	/* xe-perf gives Ponte Vecchio's the name that the same selector has on Gen12. */
	if (!strcmp(chip->name, "pvc") && format->id == GPUTALLY_FORMAT_A32U40_A4U32_B8_C8)
		return tally_format(chip->generation->format);
	return format->id == chip->generation->format ? format : NULL;
}

static int read_target(struct gputally_recording *recording, const struct igt_device *device,
		       struct gputally_error *error)
{
	const struct report_format *format = find_format(recording, device->format);
	struct gputally_info info = {
		.out_vendor_id = INTEL_VENDOR_ID,
		.out_device_id = device->pci_id,
		.out_revision = device->revision,
		.out_topology = { device->timestamp_hz, device->min_hz, device->max_hz },
	};
	const struct intel_chip *chip = tally_intel_identify(&info);
	struct igt_header header;
	int ret;

	if (!chip)
		return tally_fail(error, ENOTSUP, "it is from a GPU that is not known: 8086:%04x",
				  device->pci_id);
	if (!format)
		return tally_fail(error, ENOTSUP,
				  "it has %s's report format %u, which none of Intel's metric sets uses",
				  recorder(recording), device->format);
	if (!real_format(chip, format))
		return tally_fail(error, EBADMSG,
				  "the recording is damaged: a %s writes no %s reports", chip->name,
				  format->name);
	format = real_format(chip, format);
	if (!device->timestamp_hz || device->timestamp_hz > UINT32_MAX)
		return tally_fail(error, EBADMSG,
				  "the recording is damaged: its timestamps run at %" PRIu64 " Hz",
				  device->timestamp_hz);

	ret = expect_record(recording, IGT_TOPOLOGY, "topology", &header, error);
	if (ret)
		return ret;
	if (!tally_intel_parse_topology(chip, recording->body, body_size(&header),
					&info.out_topology))
		return tally_fail(error, EBADMSG,
				  "the recording is damaged: its topology is cut short or has no EU");
	if (tally_packer_init(&recording->packer, format,
			      sizeof(struct gputally_record_samples) + RECORD_ROOM +
			      (PACKED_REPORTS - 1) * format->report_size))
		return tally_no_memory(error);

	recording->half_rate_clock = !strcmp(chip->generation->family, IGT_HALF_RATE_FAMILY);
	snprintf(info.out_driver, sizeof(info.out_driver), "%s",
		 recording->type_base == IGT_XE_BASE ? "xe" : "i915");
	return tally_target_from_info(&info, format->id, recorder(recording), NULL,
				      &recording->target, error);
}

static int make_set(struct gputally_recording *recording, struct igt_device *device,
		    struct gputally_error *error)
{
	char *name = device->set_name, *guid = device->set_guid;

	name[sizeof(device->set_name) - 1] = '\0';
	guid[sizeof(device->set_guid) - 1] = '\0';
	if (!*name || name[strspn(name, NAME_CHARACTERS)])
		return tally_fail(error, EBADMSG,
				  "the recording is damaged: the name of its set is not a name");
	if (guid[strspn(guid, NAME_CHARACTERS "-")])
		*guid = '\0';
	return tally_catalog_add_fixed(recording->catalog, recording->target, name, guid, error);
}

int tally_igt_read_start(struct gputally_recording *recording, const void *start,
			 struct gputally_error *error)
{
	struct igt_header header;
	struct igt_device device;
	struct file_start first;
	int ret;

	memcpy(&first, start, sizeof(first));
	if (first.body.version != IGT_FILE_VERSION)
		return tally_fail(error, EPROTO,
				  "the %s recording has format version %u, and this gputally reads %d",
				  recorder(recording), first.body.version, IGT_FILE_VERSION);
	if (tally_recording_reserve(recording, 2 * CHUNK_SIZE))
		return tally_no_memory(error);

	ret = expect_record(recording, IGT_DEVICE, "device", &header, error) ?:
	      check_size(recording, &header, sizeof(device), error);
	if (ret)
		return ret;
	memcpy(&device, recording->body, sizeof(device));
	return read_target(recording, &device, error) ?: make_set(recording, &device, error);
}

/* The GPU time of the latest correlation (a reading of both clocks), in the reports' ticks. */
static uint64_t latest_time(const struct gputally_recording *recording)
{
	return recording->timestamp << recording->half_rate_clock;
}

static void pack_correlation(struct gputally_recording *recording)
{
	struct gputally_record_clock record = { RECORD_HEADER(CLOCK, record) };
	struct packer *packer = &recording->packer;
	struct igt_correlation pair;

	memcpy(&pair, recording->body, sizeof(pair));
	recording->timestamp += (pair.gpu_time - recording->timestamp) & INTEL_TIMESTAMP_MASK;
	record.clock = (struct gputally_clock){ pair.cpu_ns, latest_time(recording), pair.cpu_ns };
	if (!packer->delivered)
		tally_packer_set_time(packer, record.clock.gpu_time);
	tally_packer_record(packer, &record.header);
}

/* A loss can outlast the range of the reports' timestamps; the register has more bits. */
static void pack_sample(struct gputally_recording *recording)
{
	struct packer *packer = &recording->packer;

	if (recording->after_loss && (int64_t)(latest_time(recording) - packer->time) > INT32_MAX)
		tally_packer_set_time(packer, latest_time(recording));
	recording->after_loss = false;
	tally_packer_report(packer, recording->body);
}

static void pack_loss(struct gputally_recording *recording, uint16_t cause)
{
	tally_packer_lost(&recording->packer, 0, cause);
	recording->packer.restart_owed |= cause == GPUTALLY_LOST_OVERFLOW;
	recording->after_loss = true;
}

/* The files do not say how many reports were lost, nor at what period they were due. */
static int pack_record(struct gputally_recording *recording, struct gputally_error *error)
{
	struct packer *packer = &recording->packer;
	struct igt_header header;
	int ret = read_record(recording, &header, error);
	uint32_t kind;

	if (ret < 0)
		return ret;
	/* A recorder that was stopped, not killed, ends with a correlation. */
	if (!ret && !recording->after_correlation)
		return tally_recording_fail_short(recording, error);
	if (!ret) {
		tally_packer_end(packer, GPUTALLY_END_CLOSED);
		recording->ended = true;
		return 0;
	}

	ret = 0;
	kind = header.type - recording->type_base;
	recording->after_correlation = kind == IGT_CORRELATION;
	if (header.type == IGT_SAMPLE) {
		ret = check_size(recording, &header, packer->format->report_size, error);
		if (!ret)
			pack_sample(recording);
	} else if (header.type == IGT_REPORT_LOST) {
		pack_loss(recording, GPUTALLY_LOST_HARDWARE);
	} else if (header.type == IGT_BUFFER_LOST) {
		pack_loss(recording, GPUTALLY_LOST_OVERFLOW);
	} else if (kind == IGT_CORRELATION) {
		ret = check_size(recording, &header, sizeof(struct igt_correlation), error);
		if (!ret)
			pack_correlation(recording);
	} else if (kind < IGT_CORRELATION || header.type == IGT_I915_BASE ||
		   header.type == IGT_XE_BASE) {
		ret = tally_fail(error, EBADMSG, "a second recording begins at byte %" PRIu64,
				 recording->offset - header.size);
	}
	return ret;
}

/*
 * Nearly all of a file is samples that follow samples. This packs those that are in the buffer
 * and need no closer look from read_record(), without going through all the cases for each.
 */
static void pack_run_of_samples(struct gputally_recording *recording)
{
	struct packer *packer = &recording->packer;
	const size_t report_size = packer->format->report_size;
	const struct igt_header header = { IGT_SAMPLE, 0, sizeof(header) + report_size };
	const uint8_t *first = (const uint8_t *)recording->buffer + recording->taken;
	size_t count = 0, room = tally_packer_room(packer), left = unread(recording);

	if (!packer->open)
		return;
	for (const uint8_t *at = first;
	     room >= RECORD_ROOM && left >= 2 * (size_t)header.size + sizeof(header) &&
	     !memcmp(at, &header, sizeof(header)) && tally_load64(at + header.size);
	     at += header.size, left -= header.size, room -= report_size)
		count++;
	tally_packer_more_reports(packer, first + sizeof(header), header.size, count);
	recording->taken += count * header.size;
	recording->offset += count * header.size;
}

int tally_igt_next(struct gputally_recording *recording, const struct gputally_record **record,
		   struct gputally_error *error)
{
	struct packer *packer = &recording->packer;

	*record = tally_packer_next(packer);
	if (*record)
		return 1;
	while (!recording->failure && !recording->ended &&
	       tally_packer_room(packer) >= RECORD_ROOM) {
		recording->failure = pack_record(recording, &recording->cause);
		if (!recording->failure)
			pack_run_of_samples(recording);
	}

	*record = tally_packer_next(packer);
	if (*record || !recording->failure)
		return !!*record;
	return tally_fail(error, -recording->failure, "%s", recording->cause.message);
}
