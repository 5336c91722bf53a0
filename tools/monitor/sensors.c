// SPDX-License-Identifier: MIT
/*
 * What the DRM drivers tell of a GPU in sysfs. Reading these files may wake the GPU, or put off
 * its sleep, so turns.c decides when it is done.
 */
#include <glob.h>
#include <string.h>

#include "monitor.h"

#define HWMON	"hwmon/hwmon*/"
#define MILLI	0.001
#define MICRO	0.000001

/* What a series is labelled with. */
enum naming {
	BY_OUR_LABEL,		/* the label in the table below */
	BY_HWMON_LABEL,		/* the label of the hwmon channel */
	BY_LAST_WILDCARD,	/* the end of the file's name, which the pattern leaves open */
};

/* If two files give the same series, the first wins. */
static const struct sensor_source {
	const char *pattern;
	enum family family;
	enum naming naming;
	double scale;
	const char *label;
} sources[] = {
	{ HWMON "energy*_input", FAMILY_ENERGY, BY_HWMON_LABEL, MICRO },
	{ HWMON "power*_average", FAMILY_POWER, BY_HWMON_LABEL, MICRO },
	{ HWMON "power*_input", FAMILY_POWER, BY_HWMON_LABEL, MICRO },
	{ HWMON "temp*_input", FAMILY_TEMPERATURE, BY_HWMON_LABEL, MILLI },
	{ HWMON "fan*_input", FAMILY_FAN, BY_HWMON_LABEL, 1 },

	/* amdgpu */
	{ HWMON "freq1_input", FAMILY_CLOCK, BY_OUR_LABEL, 1, "core" },
	{ HWMON "freq2_input", FAMILY_CLOCK, BY_OUR_LABEL, 1, "memory" },
	{ "gpu_busy_percent", FAMILY_DRIVER_BUSY, BY_OUR_LABEL, 0.01, "core" },
	{ "mem_busy_percent", FAMILY_DRIVER_BUSY, BY_OUR_LABEL, 0.01, "memory" },
	{ "mem_info_vram_used", FAMILY_MEMORY_USED, BY_OUR_LABEL, 1, "vram" },
	{ "mem_info_gtt_used", FAMILY_MEMORY_USED, BY_OUR_LABEL, 1, "gtt" },
	{ "mem_info_vram_total", FAMILY_MEMORY_SIZE, BY_OUR_LABEL, 1, "vram" },
	{ "mem_info_gtt_total", FAMILY_MEMORY_SIZE, BY_OUR_LABEL, 1, "gtt" },

	/* i915 */
	{ "drm/card*/gt_act_freq_mhz", FAMILY_CLOCK, BY_OUR_LABEL, 1e6, "core" },
	{ "drm/card*/gt/gt0/throttle_reason_*", FAMILY_THROTTLED, BY_LAST_WILDCARD, 1 },

	/* xe */
	{ "tile0/gt0/freq0/act_freq", FAMILY_CLOCK, BY_OUR_LABEL, 1e6, "core" },
	{ "tile0/gt0/freq0/throttle/reason_*", FAMILY_THROTTLED, BY_LAST_WILDCARD, 1 },
};

/* A channel without a label is named after its device and itself, as in "i915_gt0/energy1". */
static void name_hwmon_channel(const char *path, char label[2 * WORD_SIZE])
{
	const char *file = basename(path);
	int folder_size = (int)(file - path), channel_size = (int)strcspn(file, "_");
	char other[PATH_MAX], device[WORD_SIZE];

	snprintf(other, sizeof(other), "%.*s_label", folder_size + channel_size, path);
	if (read_attribute(other, label))
		return;
	snprintf(other, sizeof(other), "%.*sname", folder_size, path);
	read_attribute(other, device);
	snprintf(label, 2 * (size_t)WORD_SIZE, "%s/%.*s", device, channel_size, file);
}

/* The driver's count begins again when the driver is rebound. Ours goes on. */
static void follow_counter(struct series *series, double value)
{
	series->value += value >= series->source_value ? value - series->source_value : value;
	series->source_value = value;
}

static void read_sensor(struct gpu *gpu, const struct sensor_source *source, const char *path)
{
	const char *label = source->label;
	char channel[2 * WORD_SIZE];
	struct series *series;
	bool is_new;
	double value;

	if (source->naming == BY_LAST_WILDCARD) {
		label = basename(path) + strlen(basename(source->pattern)) - strlen("*");
	} else if (source->naming == BY_HWMON_LABEL) {
		name_hwmon_channel(path, channel);
		label = channel;
	}
	/* i915's "status" is no reason: it says that there is one. */
	if (!strcmp(label, "status") || !read_number(path, &value))
		return;

	value *= source->scale;
	is_new = !series_find(&gpu->series, source->family, LABELS(label));
	series = series_get(&gpu->series, source->family, LABELS(label));
	if (source->family != FAMILY_ENERGY) {
		if (is_new)
			series->value = value;
	} else if (is_new) {
		series->source_value = value;
	} else {
		follow_counter(series, value);
	}
}

/* Replaces the GPU's readings. A sensor that fails is left out. */
void read_sensors(struct gpu *gpu)
{
	char pattern[PATH_MAX];
	glob_t files;

	series_remove_readings(&gpu->series);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (glob(gpu_path(gpu, sources[i].pattern, pattern), 0, NULL, &files))
			continue;
		for (size_t j = 0; j < files.gl_pathc; j++)
			read_sensor(gpu, &sources[i], files.gl_pathv[j]);
		globfree(&files);
	}
}
