// SPDX-License-Identifier: MIT
/*
 * What a capture beside amdgpu changes besides the counters, whichever its source: the counting
 * window, and the power level. The stream that began the capture puts both back.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client.h"
#include "gpu/target.h"
#include "source.h"

#define LEVEL_SIZE	sizeof(((struct amd_surroundings *)NULL)->level)

static int open_level(const struct gputally_target *target, int access)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/power_dpm_force_performance_level",
		 gputally_target_get(target, "pci_address"));
	return open(path, access | O_CLOEXEC);
}

/* The result is empty if amdgpu has no power levels for the GPU, or the GPU is asleep. */
static void read_level(const struct gputally_target *target, char level[LEVEL_SIZE])
{
	int fd = open_level(target, O_RDONLY);

	memset(level, 0, LEVEL_SIZE);
	if (fd < 0)
		return;
	if (read(fd, level, LEVEL_SIZE - 1) > 0)
		level[strcspn(level, "\n")] = '\0';
	close(fd);
}

static bool is_stable(const char *level)
{
	return !strncmp(level, "profile_", strlen("profile_"));
}

/* Pinned clocks change every time and rate, so a stream's target says so, and its recording too. */
int tally_amd_note_power_level(struct gputally_target *target, struct gputally_error *error)
{
	char level[LEVEL_SIZE];

	read_level(target, level);
	return is_stable(level) ? tally_target_add(target, "pinned_clocks", level, error) : 0;
}

/* Call this before the lease is taken. Returns NULL if there is no memory. */
struct amd_surroundings *tally_amd_surroundings(const struct gputally_device *device)
{
	struct amd_surroundings *surroundings = calloc(1, sizeof(*surroundings));
	int waker;

	if (!surroundings)
		return NULL;
	memcpy(surroundings->device.sysfs, device->sysfs, sizeof(device->sysfs));
	read_level(device->target, surroundings->level);
	if (*surroundings->level)
		return surroundings;

	/* Opening the render node wakes a sleeping GPU, as the stream is about to do anyway. */
	waker = tally_open_render_node(device, NULL);
	if (waker >= 0) {
		read_level(device->target, surroundings->level);
		close(waker);
	}
	return surroundings;
}

static bool needs_window(const struct amd_gpu *gpu)
{
	for (size_t i = 0; i < gpu->events.count; i++)
		if (tally_amd_is_windowed(gpu->generation, &gpu->events.list[i]))
			return true;
	return false;
}

/* The window comes first, so that the first interval already counts all the work in it. */
int tally_amd_before_start(struct gputally_stream *stream, struct gputally_error *error)
{
	struct amd_surroundings *surroundings = stream->surroundings;
	struct amd_gpu gpu;
	int ret;

	if (!surroundings || surroundings->has_opened_window ||
	    gputally_stream_counts(stream)->end_reason)
		return 0;
	surroundings->has_started = true;
	ret = tally_amd_read_target(stream->target, &gpu, error);
	if (ret || !needs_window(&gpu))
		return ret;
	ret = tally_amd_set_window(&surroundings->device, &gpu, true, error);
	surroundings->has_opened_window = !ret;
	return ret;
}

int tally_amd_after_configure(struct gputally_stream *stream, struct gputally_error *error)
{
	if (!stream->surroundings || !stream->surroundings->has_started)
		return 0;
	return tally_amd_before_start(stream, error);
}

/* amdgpu leaves a stable power state for "auto", even if the level was "high" or "manual". */
static void restore_level(const struct gputally_target *target, const char *before)
{
	char level[LEVEL_SIZE];
	int fd;

	if (!*before || !strcmp(before, "auto") || is_stable(before))
		return;
	read_level(target, level);
	fd = strcmp(level, "auto") != 0 ? -1 : open_level(target, O_WRONLY);
	if (fd < 0)
		return;
	dprintf(fd, "%s", before);
	close(fd);
}

/* Only the module's streams answer this ioctl, and only their captures outlive their first. */
static bool has_other_readers(const struct gputally_stream *stream)
{
	struct gputally_info info = { .size = sizeof(info) };

	return !ioctl(stream->fd, GPUTALLY_IOCTL_GET_INFO, &info) && info.out_readers;
}

/* After a reset or a takeover the window is not ours, and a lost lease leaves the user's level. */
void tally_amd_after_end(struct gputally_stream *stream)
{
	struct amd_surroundings *surroundings = stream->surroundings;
	uint32_t reason = gputally_stream_counts(stream)->end_reason;
	struct amd_gpu gpu;

	if (!has_other_readers(stream)) {
		if (surroundings->has_opened_window &&
		    (reason == GPUTALLY_END_CLOSED || reason == GPUTALLY_END_POWER) &&
		    !tally_amd_read_target(stream->target, &gpu, NULL))
			tally_amd_set_window(&surroundings->device, &gpu, false, NULL);
		if (reason != GPUTALLY_END_POWER &&
		    gputally_target_get(stream->target, "pinned_clocks"))
			restore_level(stream->target, surroundings->level);
	}
	free(surroundings);
	stream->surroundings = NULL;
}
