// SPDX-License-Identifier: MIT
/*
 * The counts of each dispatch, from a sample before it and one after. Each is followed by a mark
 * in the stream, which other readers of the capture do not see.
 *
 * The samples can be much further apart than the kernel ran. So the kernels have a calc of their
 * own, which gets only those samples, with the kernel's own time between them. Rates then hold.
 */
#include <amdgpu_drm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../../hsa/protocol.h"
#include "rocm.h"
#include "select/select.h"

/* In a mark's cookie. The other bits have the time in ns if it is set, and otherwise the kernel. */
#define ENDS_DISPATCH	(1ULL << 63)

static uint64_t ask_for_gpu_hz(const char *address)
{
	struct drm_amdgpu_info_device device = {};
	struct drm_amdgpu_info request = {
		(uintptr_t)&device, sizeof(device), AMDGPU_INFO_DEV_INFO,
	};
	int node = open_render_node(address);

	if (node < 0 || ioctl(node, DRM_IOCTL_AMDGPU_INFO, &request))
		err(1, "--by kernel needs amdgpu's render node of %s", address);
	close(node);
	if (!device.gpu_counter_freq)
		errx(1, "amdgpu does not say how fast the clock of %s runs", address);
	return device.gpu_counter_freq * 1000ULL;
}

struct kernel_counts *kernels_new(const struct gputally_target *target)
{
	struct kernel_counts *kernels = must(calloc(1, sizeof(*kernels)));
	char *library = rocm_find_library();

	if (!is_amd(target))
		errx(1, "--by kernel is for ROCm programs, and a %s is not AMD's: try --by marker",
		     gputally_target_get(target, "chip"));
	if (!library)
		errx(1, "--by kernel needs " ROCM_LIBRARY
		     ", which is built only if the HSA runtime's headers are installed");
	free(library);
	kernels->gpu_hz = ask_for_gpu_hz(gputally_target_get(target, "pci_address"));
	return kernels;
}

void kernels_free(struct kernel_counts *kernels)
{
	if (!kernels)
		return;
	for (size_t i = 0; i < kernels->pass_count; i++)
		gputally_calc_free(kernels->passes[i].calc);
	free(kernels->passes);
	free(kernels->reports);
	free_names(&kernels->symbols);
	free(kernels);
}

void kernels_begin_pass(struct kernel_counts *kernels, const struct gputally_pass *pass,
			const struct gputally_target *target, uint64_t calc_flags)
{
	kernels->passes = make_room(kernels->passes, kernels->pass_count, sizeof(*kernels->passes));
	kernels->passes[kernels->pass_count++] = (struct kernel_pass){
		make_calc(gputally_set_get(pass->set, "name"), pass->set, target, pass->metrics,
			  calc_flags | GPUTALLY_CALC_BY_MARKER),
	};
	free(kernels->reports);
	kernels->reports = NULL;
	kernels->report_count = 0;
	kernels->running = NOT_FOUND;
	kernels->has_flush = false;
}

/* If a mark fails, the dispatch is left out. A stream that has ended says so itself. */
void kernels_mark_begin(struct kernel_counts *kernels, struct gputally_stream *stream,
			const char *symbol)
{
	size_t number = add_name(&kernels->symbols, symbol);

	kernels->has_begun = !gputally_stream_mark(stream, number, NULL);
}

void kernels_mark_end(struct kernel_counts *kernels, struct gputally_stream *stream, uint64_t ticks)
{
	uint64_t ns = (__uint128_t)ticks * NSEC_PER_SEC / kernels->gpu_hz;

	if (kernels->has_begun)
		gputally_stream_mark(stream, ENDS_DISPATCH | ns, NULL);
}

static struct gputally_amd_report *report_at(const struct kernel_counts *kernels, size_t index)
{
	return (void *)(kernels->reports + index * kernels->report_size);
}

/* Outside a dispatch there is one pair, and both of its reports are the latest. */
static void take_report(struct kernel_counts *kernels, const void *report, bool restarts)
{
	bool begins_pair = restarts || kernels->running == NOT_FOUND;

	if (kernels->running == NOT_FOUND)
		kernels->report_count = 0;
	if (begins_pair) {
		kernels->report_count += 2;
		kernels->reports = must(reallocarray(kernels->reports, kernels->report_count,
						     kernels->report_size));
		memcpy(report_at(kernels, kernels->report_count - 2), report, kernels->report_size);
	}
	memcpy(report_at(kernels, kernels->report_count - 1), report, kernels->report_size);
	kernels->has_flush |=
		report_at(kernels, kernels->report_count - 1)->reason == GPUTALLY_AMD_REASON_FLUSH;
}

static void take_samples(struct kernel_counts *kernels,
			 const struct gputally_record_samples *samples)
{
	const char *reports = (const char *)samples + samples->reports_offset;

	kernels->report_size = samples->report_size;
	for (size_t i = 0; i < samples->count; i++)
		take_report(kernels, reports + i * samples->report_size,
			    !i && samples->header.flags & GPUTALLY_SAMPLES_RESTART);
}

static uint64_t length_of_pair(const struct kernel_counts *kernels, size_t first)
{
	return report_at(kernels, first + 1)->time - report_at(kernels, first)->time;
}

/* If the counters were restarted meanwhile, each pair gets its share of the kernel's time. */
static int count_dispatch(struct kernel_counts *kernels, uint64_t ns, struct gputally_error *error)
{
	struct kernel_pass *pass = &kernels->passes[kernels->pass_count - 1];
	struct gputally_record_edge marker = {
		{ GPUTALLY_RECORD_EDGE, GPUTALLY_MARK_NAMED, sizeof(marker) },
	};
	uint64_t sampled_ns = 0;
	int ret;

	for (size_t i = 0; i < kernels->report_count; i += 2)
		sampled_ns += length_of_pair(kernels, i);
	if (!sampled_ns)
		return 0;
	snprintf(marker.name, sizeof(marker.name), "%zu", kernels->running);
	ret = gputally_calc_feed(pass->calc, &marker.header, NULL, NULL, error);

	for (size_t i = 0; !ret && sampled_ns && i < kernels->report_count; i += 2) {
		uint64_t length = length_of_pair(kernels, i);
		uint64_t share = (__uint128_t)ns * length / sampled_ns;

		if (!length)
			continue;
		sampled_ns -= length;
		ns -= share;
		report_at(kernels, i + 1)->time = report_at(kernels, i)->time + share;
		ret = gputally_calc_feed_raw(pass->calc, report_at(kernels, i),
					     2 * kernels->report_size, false, NULL, NULL, error);
	}
	pass->calls[kernels->running]++;
	pass->all_calls++;
	return ret;
}

static int take_mark(struct kernel_counts *kernels, uint64_t cookie, struct gputally_error *error)
{
	bool has_flush = kernels->has_flush;
	int ret = 0;

	if (cookie & ENDS_DISPATCH && has_flush && kernels->running != NOT_FOUND)
		ret = count_dispatch(kernels, cookie & ~ENDS_DISPATCH, error);
	/* After a dispatch that never ended, only its last report is of use. */
	if (has_flush && !(cookie & ENDS_DISPATCH)) {
		memmove(report_at(kernels, 1), report_at(kernels, kernels->report_count - 1),
			kernels->report_size);
		memcpy(report_at(kernels, 0), report_at(kernels, 1), kernels->report_size);
		kernels->report_count = 2;
	}
	kernels->running = has_flush && cookie < GPUTALLY_MAX_CONTEXTS ? cookie : NOT_FOUND;
	kernels->has_flush = false;
	return ret;
}

int kernels_feed(struct kernel_counts *kernels, const struct gputally_record *record,
		 struct gputally_error *error)
{
	if (record->type == GPUTALLY_RECORD_MARK)
		return take_mark(kernels, ((const struct gputally_record_mark *)record)->cookie,
				 error);
	if (record->type == GPUTALLY_RECORD_SAMPLES)
		take_samples(kernels, (const void *)record);
	else if (record->type == GPUTALLY_RECORD_LOST)
		kernels->has_flush = false;
	return 0;
}
