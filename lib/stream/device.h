/* SPDX-License-Identifier: MIT */
#ifndef TALLY_DEVICE_H
#define TALLY_DEVICE_H

#include <limits.h>

#include "base/support.h"

#define SYSFS_NODE	"/sys/class/misc/gputally"

struct gputally_device {
	int index;
	bool is_drm;	/* its streams are the DRM driver's, and it has no fd */
	char sysfs[48];	/* its node's folder */
	int fd;		/* or the negative errno with which opening the node failed */
	struct gputally_target *target;
};

/* device.c */
int tally_next_numbered(const char *prefix, int index);
void tally_read_word(const char *path, char word[GPUTALLY_NAME_SIZE]);
void tally_read_pci_identity(const char *sysfs, struct gputally_info *info);
int tally_device_fd(const struct gputally_device *device, struct gputally_error *error);
int tally_read_target(int fd, bool is_stream, struct gputally_target **target,
		      struct gputally_error *error);

/* render.c */
int tally_drm_ioctl(int fd, unsigned long request, void *argument);
bool tally_find_in_sysfs(const struct gputally_device *device, const char *pattern,
			 char path[PATH_MAX]);
int tally_open_render_node(const struct gputally_device *device, struct gputally_error *error);
int tally_displace_background(const struct gputally_device *device);

/* open.c */
int tally_open_stream(const struct gputally_device *device, const struct gputally_config *config,
		      const struct gputally_stream_options *options,
		      struct gputally_stream **stream, struct gputally_error *error);

/* lease.c */
bool tally_has_trigger_register(const struct gputally_device *device);
int tally_lease_open(const struct gputally_device *device, const struct gputally_config *config,
		     const struct gputally_stream_options *options, struct gputally_error *error);

/* refusal.c. The packet source on AMD has the first two refusals in common with the module. */
#define COUNTERS_IN_USE		"something else is using the GPU's counters: stop it first"
#define FORCE_ADVICE		", or if it has gone and left them running, use --force"
#define CLOCK_STANDS_STILL \
	"the GPU's clock counter stands still, so all would read 0: write auto to its power_dpm_force_performance_level in sysfs, and try again"

int tally_explain_refusal(const struct gputally_target *target, const void *argument,
			  const struct gputally_config *config, int code,
			  struct gputally_error *error);

#endif
