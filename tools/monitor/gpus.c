// SPDX-License-Identifier: MIT
/* The list of GPUs, which come and go, and the text of all their series. */
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "monitor.h"
#include "output/formats/prometheus.h"

/* A GPU is a PCI device that has a render node, or that the module supports. */
#define GPU_LINKS	"/sys/class/{drm/renderD*,misc/gputally*}/device"

/* Stores the last part of the target of the symbolic link @path, or an empty string. */
static void read_link_name(const char *path, char name[DRM_NAME_SIZE])
{
	char target[PATH_MAX];
	ssize_t size = readlink(path, target, sizeof(target) - 1);

	target[size > 0 ? size : 0] = '\0';
	snprintf(name, DRM_NAME_SIZE, "%.*s", DRM_NAME_SIZE - 1, basename(target));
}

static void add_if_new(struct monitor *monitor, const char *link)
{
	struct gpu found = {};
	char path[PATH_MAX];

	read_link_name(link, found.address);
	if (monitor->only_address && strcmp(monitor->only_address, found.address) != 0)
		return;
	for_each_gpu(gpu, monitor)
		if (!strcmp(gpu->address, found.address))
			return;
	if (access(gpu_path(&found, "vendor", path), F_OK))
		return;
	begin_turns(monitor, &found);
	monitor->gpus = make_room(monitor->gpus, monitor->gpu_count, sizeof(found));
	monitor->gpus[monitor->gpu_count++] = found;
}

/* The kernel keeps these facts in memory, so reading them does not wake the GPU. */
static void describe(struct gpu *gpu)
{
	char path[PATH_MAX], pci_id[WORD_SIZE], driver[DRM_NAME_SIZE], chip[WORD_SIZE] = "";
	double vendor, device;

	gpu->is_present = read_number(gpu_path(gpu, "vendor", path), &vendor) &&
			  read_number(gpu_path(gpu, "device", path), &device);
	if (!gpu->is_present)
		return;
	snprintf(pci_id, sizeof(pci_id), "%04x:%04x", (uint16_t)vendor, (uint16_t)device);
	read_link_name(gpu_path(gpu, "driver", path), driver);
	if (find_gpu_path(gpu, "misc/gputally*/chip", path))
		read_attribute(path, chip);
	series_remove(&gpu->series, FAMILY_GPU_INFO, NULL);
	series_get(&gpu->series, FAMILY_GPU_INFO, LABELS(pci_id, driver, chip))->value = 1;
}

/* Adds the GPUs that are new, and finds out which of the known ones are still there. */
void find_gpus(struct monitor *monitor)
{
	glob_t links;

	if (!glob(GPU_LINKS, GLOB_BRACE, NULL, &links)) {
		for (size_t i = 0; i < links.gl_pathc; i++)
			add_if_new(monitor, links.gl_pathv[i]);
		globfree(&links);
	}
	for_each_gpu(gpu, monitor)
		describe(gpu);
}

static void print_own_series(FILE *out, const char *name, const char *help, double value)
{
	prometheus_heading(out, name, help);
	fprintf(out, "gputally_%s %.15g\n", name, value);
}

/* Returns the text that Prometheus gets, to free(). */
char *print_all_series(const struct monitor *monitor, bool is_running)
{
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	print_own_series(out, "monitor_running", "1 until the monitor exits.", is_running);
	print_own_series(out, "monitor_updated_timestamp_seconds", "When this text was made.",
			 in_seconds(read_clock(CLOCK_REALTIME)));
	print_own_series(out, "monitor_intervals_total", "Intervals that the monitor has begun.",
			 (double)monitor->intervals);

	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		bool has_heading = false;

		for_each_gpu(gpu, monitor)
			if (gpu->is_present)
				series_print(out, &gpu->series, family, gpu->address, &has_heading);
	}
	if (ferror(out) || fclose(out))
		must(NULL);
	return text;
}
