// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "guest.h"
#include "rig/channel.h"

#define FIRST_RENDER_MINOR	128

int test_gpu;

const char *model(const char *format, ...)
{
	const char *result;
	char command[512];
	int used = test_gpu ? sprintf(command, "@%d ", test_gpu) : 0;
	va_list args;

	va_start(args, format);
	vsnprintf(command + used, sizeof(command) - used, format, args);
	va_end(args);
	result = channel_send(command);
	if (!result)
		errx(1, "refused by the GPU: %s", command);
	return result;
}

uint64_t model_get(const char *name)
{
	return strtoull(model("get %s", name), NULL, 10);
}

void run_periods(uint64_t count, const char *work)
{
	model("run %llu %s", count * PERIOD, work);
}

uint64_t model_tidy(void)
{
	static const char *const commands[] = {
		"stuck 0 0", "misread-ggtt 0 0", "short-tail 0", "drop 0", "land", "switch 0",
		"free-run 0", "align 16384",
	};
	uint64_t violations = model_get("violations");
	FILE *seen = fopen("/tmp/violations", "a");
	uint64_t before = seen ? ftell(seen) : 0;

	/* Kept in a file's length, because each test is a process of its own. */
	if (!seen || ftruncate(fileno(seen), violations) || fclose(seen))
		err(1, "/tmp/violations");
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++)
		model("%s", commands[i]);
	return violations - before;
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0 || close(fd))
		err(1, "writing %s to %s", text, path);
}

const char *gpu_file(const char *name)
{
	static __thread char path[128];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/0000:00:%02x.0/%s", test_gpu + 2, name);
	return path;
}

const char *read_line(const char *path)
{
	static __thread char line[64];
	FILE *file = fopen(path, "r");

	if (!file || !fgets(line, sizeof(line), file) || fclose(file))
		err(1, "%s", path);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

bool gpu_is_amd(void)
{
	return !strcmp(read_line(gpu_file("vendor")), "0x1002");
}

void hold_amd_power(int gpu)
{
	int previous = test_gpu;

	test_gpu = gpu;
	write_file(gpu_file("power/control"), "on");
	if (!access(gpu_file("power_dpm_force_performance_level"), W_OK))
		write_file(gpu_file("power_dpm_force_performance_level"), "profile_standard");
	test_gpu = previous;
}

void tell_driver(const char *action)
{
	char path[64], address[16];

	snprintf(path, sizeof(path), "/sys/bus/pci/drivers/%s/%s", gpu_is_amd() ? "amdgpu" : "i915",
		 action);
	snprintf(address, sizeof(address), "0000:00:%02x.0", test_gpu + 2);
	write_file(path, address);
}

int open_gputally(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/gputally%d", test_gpu);
	return open(path, O_RDWR | O_CLOEXEC);
}

int call(int fd, unsigned long command, void *argument)
{
	int ret = ioctl(fd, command, argument);

	return ret < 0 ? -errno : ret;
}

int drm_index(int gpu)
{
	char path[128];
	glob_t nodes;
	int minor;

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/0000:00:%02x.0/drm/renderD*", gpu + 2);
	if (glob(path, 0, NULL, &nodes))
		errx(1, "GPU %d has no render node", gpu);
	minor = atoi(basename(nodes.gl_pathv[0]) + strlen("renderD"));
	globfree(&nodes);
	return minor - FIRST_RENDER_MINOR;
}

int open_render_node(int gpu)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/dri/renderD%d", FIRST_RENDER_MINOR + drm_index(gpu));
	return open(path, O_RDWR);
}

static bool is_before_gen12(int gpu)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/class/misc/gputally%d/family", gpu);
	return strcmp(read_line(path), "gen12") != 0;
}

int open_i915_perf(int gpu, bool enabled)
{
	const uint32_t registers[] = { is_before_gen12(gpu) ? 0x2740 : 0xd920, 0 };
	struct drm_i915_perf_oa_config config = {
		.uuid = "00000000-0000-0000-0000-000000000001",
		.n_boolean_regs = 1,
		.boolean_regs_ptr = (uintptr_t)registers,
	};
	int drm = open_render_node(gpu), stream;
	uint64_t id = call(drm, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
	uint64_t properties[] = {
		DRM_I915_PERF_PROP_SAMPLE_OA, 1,
		DRM_I915_PERF_PROP_OA_METRICS_SET, id,
		DRM_I915_PERF_PROP_OA_FORMAT, I915_OA_FORMAT_A32u40_A4u32_B8_C8,
		DRM_I915_PERF_PROP_OA_EXPONENT, 13,
	};
	struct drm_i915_perf_open_param parameters = {
		.flags = enabled ? 0 : I915_PERF_FLAG_DISABLED,
		.num_properties = enabled ? 4 : 3,
		.properties_ptr = (uintptr_t)properties,
	};

	stream = call(drm, DRM_IOCTL_I915_PERF_OPEN, &parameters);
	call(drm, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &id);
	close(drm);
	return stream;
}
