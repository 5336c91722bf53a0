// SPDX-License-Identifier: GPL-2.0
/* GET_INFO and GET_UNITS: what can be told about a GPU without touching it. */
#include <linux/uaccess.h>

#include "core.h"

/* @asker is the stream on which GET_INFO was called, or NULL. */
static void describe_capture(struct tally_capture *capture, const struct tally_stream *asker,
			     struct gputally_info *info)
{
	mutex_lock(&capture->lock);
	if (capture->background) {
		info->out_background_readers = capture->readers;
		info->out_background_pid = tally_capture_owner(capture);
	}
	/* Others must not see a background capture here, or they would adapt to it or wait. */
	if (!capture->background || (asker && asker->capture == capture)) {
		info->out_readers = capture->readers;
		info->out_owner_pid = tally_capture_owner(capture);
		info->out_mode = capture->claim.mode;
		info->out_period_ns = capture->config.period_ns;
		memcpy(info->out_label, capture->config.label, GPUTALLY_LABEL_SIZE);
	}
	mutex_unlock(&capture->lock);
}

int tally_get_info(struct tally_ioctl *ioctl)
{
	struct gputally_info *info = &ioctl->argument.info;
	struct tally_gpu *gpu = ioctl->gpu;
	u32 index = ioctl->stream ? ioctl->stream->capture->unit :
				    info->flags / GPUTALLY_INFO_UNIT(1);
	const struct tally_unit *unit;
	struct tally_capture *capture;
	enum gputally_refusal ignored;

	if (index >= gpu->unit_count)
		return -EOPNOTSUPP;
	unit = &gpu->units[index];
	*info = (struct gputally_info) {
		.size = info->size,
		.flags = info->flags,
		.out_unit = index,
		.out_abi_version = GPUTALLY_ABI_VERSION,
		.out_known_size = sizeof(*info),
		.out_vendor_id = gpu->pdev->vendor,
		.out_device_id = gpu->pdev->device,
		.out_revision = gpu->pdev->revision,
		.out_max_entries = TALLY_MAX_ENTRIES,
		.out_max_readers = TALLY_MAX_READERS,
		.out_min_ring_size = TALLY_RING_MIN_SIZE,
		.out_max_ring_size = TALLY_RING_MAX_SIZE,
	};
	strscpy(info->out_pci_address, pci_name(gpu->pdev), GPUTALLY_NAME_SIZE);
	strscpy(info->out_chip, gpu->chip->name, GPUTALLY_NAME_SIZE);
	strscpy(info->out_family, gpu->chip->family, GPUTALLY_NAME_SIZE);

	mutex_lock(&gpu->lock);
	memcpy(info->out_driver, gpu->driver, GPUTALLY_NAME_SIZE);
	info->out_modes = gpu->removed ? 0 : gpu->backend->modes(unit->chip, gpu->driver, &ignored);
	info->out_topology = unit->facts.topology;
	info->out_l3_bank_mask = unit->facts.l3_bank_mask;
	info->out_compute_engine_mask = unit->facts.compute_engine_mask;
	info->out_amd_topology = unit->facts.amd_topology;
	capture = tally_capture_current(gpu, index);
	if (capture)
		describe_capture(capture, ioctl->stream, info);
	mutex_unlock(&gpu->lock);
	return 0;
}

int tally_get_units(struct tally_ioctl *ioctl)
{
	struct gputally_get_units *request = &ioctl->argument.units;
	u32 known = min_t(u32, request->unit_size, sizeof(struct gputally_unit));
	void __user *to = u64_to_user_ptr(request->units);
	struct tally_gpu *gpu = ioctl->gpu;
	struct gputally_unit unit;
	u32 i;

	if (request->pad)
		return tally_refuse_field(request, pad);
	if (request->unit_size < offsetofend(struct gputally_unit, max_period_ns) ||
	    request->unit_size > PAGE_SIZE)
		return tally_refuse_field(request, unit_size);

	for (i = 0; gpu->backend->get_unit(gpu->chip, i, &unit); i++, to += request->unit_size)
		if (i < request->capacity && (copy_to_user(to, &unit, known) ||
					      clear_user(to + known, request->unit_size - known)))
			return -EFAULT;
	request->out_count = i;
	return 0;
}
