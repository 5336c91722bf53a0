// SPDX-License-Identifier: MIT
/* Finding GPUs, and describing them: through the node if allowed, or else from sysfs. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "gpu/amd.h"
#include "gpu/intel.h"
#include "gpu/target.h"
#include "stream/amd/source.h"

#define MAX_UNITS	4

/* The lowest N above @index for which @prefix followed by N exists. */
int tally_next_numbered(const char *prefix, int index)
{
	char pattern[PATH_MAX];
	int next = -ENOENT;
	glob_t nodes;

	snprintf(pattern, sizeof(pattern), "%s[0-9]*", prefix);
	if (glob(pattern, GLOB_NOSORT, NULL, &nodes))
		return -ENOENT;
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		int found = (int)strtol(nodes.gl_pathv[i] + strlen(prefix), NULL, 10);

		if (found > index && (next < 0 || found < next))
			next = found;
	}
	globfree(&nodes);
	return next;
}

int gputally_device_next(int index)
{
	return tally_next_numbered(SYSFS_NODE, index);
}

static int get_info(int fd, struct gputally_info *info, struct gputally_error *error)
{
	if (ioctl(fd, GPUTALLY_IOCTL_GET_INFO, info))
		return tally_fail_errno(error, "%s",
					errno == EOPNOTSUPP ? "asking about that unit" :
							      "not a gputally node or stream");
	if (info->out_abi_version != GPUTALLY_ABI_VERSION)
		return tally_fail(error, EPROTO,
				  "the module has ABI %u, but this library needs %d: install both from one release",
				  info->out_abi_version, GPUTALLY_ABI_VERSION);
	return 0;
}

/* @fd is a node, unless @is_stream. */
int tally_read_target(int fd, bool is_stream, struct gputally_target **target,
		      struct gputally_error *error)
{
	struct amd_gpu counted = {};
	struct gputally_get_config config = {
		.size = sizeof(config),
		.entries = (uintptr_t)counted.events.list,
		.capacity = AMD_MAX_EVENTS,
	};
	struct gputally_info info = { .size = sizeof(info) };
	struct gputally_unit list[MAX_UNITS] = {}, unit;
	struct gputally_get_units units = {
		.size = sizeof(units),
		.units = (uintptr_t)list,
		.unit_size = sizeof(unit),
		.capacity = MAX_UNITS,
	};
	int ret = get_info(fd, &info, error);

	if (ret)
		return ret;
	if (ioctl(fd, GPUTALLY_IOCTL_GET_UNITS, &units))
		return tally_fail_errno(error, "asking for the counter units");
	if (info.out_unit >= MAX_UNITS)
		return tally_fail(error, E2BIG, "unit %u needs a newer libgputally", info.out_unit);
	unit = list[info.out_unit];
	if (!is_stream)
		info.out_unit = EVERY_UNIT;
	if (!is_stream || unit.config_type != GPUTALLY_CONFIG_AMD_PMU)
		return tally_target_from_info(&info, unit.format, NULL, NULL, target, error);

	if (ioctl(fd, GPUTALLY_IOCTL_GET_CONFIG, &config))
		return tally_fail_errno(error, "asking what the stream counts");
	if (config.out_count > AMD_MAX_EVENTS)
		return tally_fail(error, E2BIG, "so many events need a newer libgputally");
	counted.events.count = config.out_count;
	ret = tally_target_from_info(&info, unit.format, NULL, &counted, target, error);
	if (ret)
		return ret;
	ret = tally_amd_note_power_level(*target, error);
	if (ret) {
		gputally_target_free(*target);
		*target = NULL;
	}
	return ret;
}

/* The first word of an attribute, or the last part of a link; empty if there is neither. */
void tally_read_word(const char *path, char word[GPUTALLY_NAME_SIZE])
{
	char text[PATH_MAX] = "";
	int fd;

	if (readlink(path, text, sizeof(text) - 1) < 0) {
		fd = open(path, O_RDONLY | O_CLOEXEC);
		if (fd >= 0 && read(fd, text, sizeof(text) - 1) > 0)
			text[strcspn(text, "\n")] = '\0';
		if (fd >= 0)
			close(fd);
	}
	snprintf(word, GPUTALLY_NAME_SIZE, "%.*s", GPUTALLY_NAME_SIZE - 1, basename(text));
}

static void read_sysfs(const char *sysfs, const char *name, char word[GPUTALLY_NAME_SIZE])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", sysfs, name);
	tally_read_word(path, word);
}

static uint32_t read_sysfs_hex(const char *sysfs, const char *name)
{
	char word[GPUTALLY_NAME_SIZE];

	read_sysfs(sysfs, name, word);
	return strtoul(word, NULL, 16);
}

/* @sysfs is the folder of a node, ours or DRM's. None of this wakes the GPU. */
void tally_read_pci_identity(const char *sysfs, struct gputally_info *info)
{
	read_sysfs(sysfs, "device", info->out_pci_address);
	read_sysfs(sysfs, "device/driver", info->out_driver);
	info->out_vendor_id = read_sysfs_hex(sysfs, "device/vendor");
	info->out_device_id = read_sysfs_hex(sysfs, "device/device");
	info->out_revision = read_sysfs_hex(sysfs, "device/revision");
}

static int read_sysfs_target(struct gputally_device *device, struct gputally_error *error)
{
	struct gputally_info info = { .out_unit = EVERY_UNIT };
	int index = device->index;

	read_sysfs(device->sysfs, "chip", info.out_chip);
	if (!info.out_chip[0] && access("/sys/module/gputally", F_OK))
		return tally_fail(error, ENOENT,
				  "the gputally module is not loaded: run \"sudo insmod gputally.ko\", or use the DRM driver's stream (--source drm)");
	if (!info.out_chip[0])
		return tally_fail(error, ENODEV, "there is no /dev/gputally%d: %s", index,
				  gputally_device_next(-1) < 0 ?
				  "the module supports no GPU of this machine" :
				  "\"gputally list\" shows the GPUs");

	read_sysfs(device->sysfs, "family", info.out_family);
	tally_read_pci_identity(device->sysfs, &info);
	return tally_target_from_info(&info, 0, NULL, NULL, &device->target, error);
}

int gputally_device_open(int index, struct gputally_device **device, struct gputally_error *error)
{
	struct gputally_device *new = calloc(1, sizeof(*new));
	char path[32];
	int ret;

	*device = NULL;
	if (!new)
		return tally_no_memory(error);

	snprintf(path, sizeof(path), "/dev/gputally%d", index);
	snprintf(new->sysfs, sizeof(new->sysfs), SYSFS_NODE "%d", index);
	new->index = index;
	new->fd = open(path, O_RDWR | O_CLOEXEC);
	if (new->fd < 0)
		new->fd = -errno;

	ret = new->fd < 0 ? read_sysfs_target(new, error) :
			    tally_read_target(new->fd, false, &new->target, error);
	if (ret)
		gputally_device_close(new);
	else
		*device = new;
	return ret;
}

void gputally_device_close(struct gputally_device *device)
{
	if (!device)
		return;
	if (device->fd >= 0)
		close(device->fd);
	gputally_target_free(device->target);
	free(device);
}

const struct gputally_target *gputally_device_target(const struct gputally_device *device)
{
	return device->target;
}

int tally_device_fd(const struct gputally_device *device, struct gputally_error *error)
{
	if (device->fd >= 0)
		return device->fd;
	if (device->is_drm)
		return tally_fail(error, EOPNOTSUPP,
				  "a DRM driver's stream has one reader: sharing needs the module");
	if (device->fd == -EACCES)
		return tally_fail(error, EACCES,
				  "no permission to open /dev/gputally%d: run as root, or be given the node and CAP_PERFMON",
				  device->index);
	errno = -device->fd;
	return tally_fail_errno(error, "/dev/gputally%d", device->index);
}

int gputally_device_info(const struct gputally_device *device, struct gputally_info *info,
			 struct gputally_error *error)
{
	int fd = tally_device_fd(device, error);

	return fd < 0 ? fd : get_info(fd, info, error);
}
