// SPDX-License-Identifier: MIT
/* Reaching the DRM driver of a device. */
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"

int tally_drm_ioctl(int fd, unsigned long request, void *argument)
{
	int ret;

	do {
		ret = ioctl(fd, request, argument);
	} while (ret < 0 && (errno == EINTR || errno == EAGAIN));
	return ret;
}

/* The first match of @pattern below the GPU's PCI device. */
bool tally_find_in_sysfs(const struct gputally_device *device, const char *pattern,
			 char path[PATH_MAX])
{
	glob_t matches;

	snprintf(path, PATH_MAX, "%s/device/%s", device->sysfs, pattern);
	if (glob(path, 0, NULL, &matches))
		return false;
	snprintf(path, PATH_MAX, "%s", matches.gl_pathv[0]);
	globfree(&matches);
	return true;
}

/* Returns an fd. This wakes the GPU. */
int tally_open_render_node(const struct gputally_device *device, struct gputally_error *error)
{
	char path[PATH_MAX], node[PATH_MAX];
	int fd;

	if (!tally_find_in_sysfs(device, "drm/renderD*", path))
		return tally_fail(error, ENODEV, "the GPU's driver gives it no render node");
	snprintf(node, sizeof(node), "/dev/dri/%s", basename(path));
	fd = open(node, O_RDWR | O_CLOEXEC);
	return fd < 0 ? tally_fail_errno(error, "opening %s", node) : fd;
}

/*
 * For a stream that comes from the DRM driver: has the module end its background capture of the
 * same GPU, and begin no other until the returned fd is closed. Returns -1 if the module is not
 * loaded or does not let us. That is no error, because the GPU may well be free.
 */
int tally_displace_background(const struct gputally_device *device)
{
	struct gputally_call call = { .size = sizeof(call) };
	char folder[PATH_MAX], path[PATH_MAX];
	int node, hold;

	if (!tally_find_in_sysfs(device, "misc/gputally*", folder))
		return -1;
	snprintf(path, sizeof(path), "/dev/%s", basename(folder));
	node = open(path, O_RDWR | O_CLOEXEC);
	if (node < 0)
		return -1;
	hold = ioctl(node, GPUTALLY_IOCTL_HOLD, &call);
	close(node);
	return hold;
}
