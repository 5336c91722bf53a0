// SPDX-License-Identifier: MIT
/* doctor on AMD: which sources work, and what they will count for a program as it is. */
#include <string.h>

#include "amd_checks.h"
#include "amd_generation_table.h"
#include "rocm/rocm.h"

/* Returns whether the counters start. Sets @pinned to the level at which the clocks then are. */
static bool try_source(const struct gputally_device *device, const struct gputally_set *set,
		       char pinned[NAME_SIZE], struct gputally_error *error)
{
	struct gputally_stream *stream;
	const char *level = NULL;
	bool started = !gputally_stream_open(device, set, NULL, &stream, error) &&
		       !gputally_stream_start(stream, error);

	if (started)
		level = gputally_target_get(gputally_stream_target(stream), "pinned_clocks");
	if (level)
		snprintf(pinned, NAME_SIZE, "%s", level);
	gputally_stream_close(stream);
	return started;
}

/* Whether AMD has seen the generation count waves that ran with the window closed. */
static bool is_known_to_force(const struct amd_generation *generation)
{
	for (size_t i = 0; generation && i < AMD_MAX_CONTROLS; i++)
		if (generation->controls[i].offset == SQ_PERFCOUNTER_CTRL2)
			return !generation->controls[i].streams_only;
	return false;
}

static void tell_what_counts(struct findings *findings, const struct gputally_target *target)
{
	bool forces = is_known_to_force(amd_generation_of(gputally_target_get(target, "chip")));
	const char *windowed = forces ? "L2 hits and memory traffic" :
					"waves, instructions, L2 hits and memory traffic";
	char *library = rocm_find_library();

	find(findings, NOTED, "counts", "for any program: clocks and busy times%s",
	     forces ? ", waves and instructions" : "");
	find(findings, NOTED, "window",
	     "%s may need the counting window, which gputally opens for OpenGL, Vulkan and libdrm programs",
	     windowed);
	if (library)
		find(findings, NOTED, "window",
		     "it is opened for a ROCm program, such as HIP or PyTorch, only if stat or record runs that program");
	else
		find(findings, NOTED, "window",
		     "libgputally-hsa.so is not installed, so ROCm's queues keep their windows closed, and for HIP and PyTorch those metrics may be n/a");
	free(library);
	advise(findings, "sudo gputally selfcheck, to learn which events need the window here");
}

/* One source that works is enough, as the command falls back from the module to the driver. */
void diagnose_amd(struct findings *findings, const struct gputally_set *set,
		  const struct gputally_device *device)
{
	struct gputally_device *twin = open_from_driver(device);
	bool has_module = !is_from_driver(device), by_module, by_driver;
	struct gputally_error of_module, of_driver = { "amdgpu gives the GPU no render node" };
	char pinned[NAME_SIZE] = "";

	by_module = has_module && try_source(device, set, pinned, &of_module);
	by_driver = (twin || !has_module) && try_source(twin ?: device, set, pinned, &of_driver);
	gputally_device_close(twin);

	if (has_module)
		find(findings, by_module ? PASSED : by_driver ? NOTED : FAILED, "counters", "%s",
		     by_module ? "they start" : of_module.message);
	find(findings, by_driver ? PASSED : by_module ? NOTED : FAILED, "drm-source", "%s",
	     by_driver ? "the counters start, and every block can be read" : of_driver.message);
	if (by_module && reaches_only_global_blocks(device)) {
		find(findings, NOTED, "blocks", "the module can read only the global ones%s",
		     by_driver ? ", so the others come through amdgpu" : "");
		if (!by_driver)
			advise(findings,
			       "echo 1 | sudo tee /sys/module/gputally/parameters/amd_banked");
	}
	if (*pinned)
		find(findings, NOTED, "clocks", "they are pinned at %s while measuring", pinned);
	if (by_module || by_driver)
		tell_what_counts(findings, gputally_device_target(device));
}
