// SPDX-License-Identifier: MIT
/* The names and meanings of the monitor's series, and lists of them. See series.h. */
#include <string.h>

#include "output/formats/prometheus.h"
#include "series.h"

/* By Prometheus's convention, a name that ends with "_total" is a counter's. */
static const struct {
	const char *name;
	const char *help;
	const char *labels[MAX_LABELS];
	bool is_reading;
} families[FAMILY_COUNT] = {
	[FAMILY_GPU_INFO] = { "gpu_info",
		"Always 1. The labels describe the GPU.", { "pci_id", "driver", "chip" } },
	[FAMILY_COUNTING] = { "counting",
		"1 while the monitor has the GPU's performance counters." },
	[FAMILY_UNAVAILABLE] = { "counters_unavailable",
		"1 while the performance counters cannot be used, for the reason given.",
		{ "reason" } },
	[FAMILY_TIME] = { "time_seconds_total",
		"Time since the monitor found the GPU: measured, yielded, lost or asleep.",
		{ "state", "cause" } },

	[FAMILY_CORE_CYCLES] = { "core_cycles_total",
		"Cycles of the GPU's core clock in the measured time." },
	[FAMILY_BUSY_CYCLES] = { "busy_cycles_total",
		"Core cycles of the measured time in which the GPU had work." },
	[FAMILY_BUSY_SECONDS] = { "busy_seconds_total",
		"Measured time in which the GPU had work." },
	[FAMILY_SHADER_BUSY_SECONDS] = { "shader_busy_seconds_total",
		"Measured time in which an average shader unit had threads." },
	[FAMILY_SHADER_STALLED_SECONDS] = { "shader_stalled_seconds_total",
		"Measured time in which an average shader unit had threads, all of them waiting." },
	[FAMILY_READ_BYTES] = { "memory_read_bytes_total",
		"Bytes that the GPU read from beyond its caches in the measured time." },
	[FAMILY_WRITTEN_BYTES] = { "memory_written_bytes_total",
		"Bytes that the GPU wrote to beyond its caches in the measured time." },

	[FAMILY_ENERGY] = { "energy_joules_total",
		"Energy used, by the driver's sensor.", { "sensor" } },
	[FAMILY_POWER] = { "power_watts",
		"Power, by the driver's sensor.", { "sensor" }, true },
	[FAMILY_TEMPERATURE] = { "temperature_celsius",
		"Temperature, by the driver's sensor.", { "sensor" }, true },
	[FAMILY_FAN] = { "fan_rpm",
		"A fan's revolutions in a minute.", { "sensor" }, true },
	[FAMILY_CLOCK] = { "clock_hertz",
		"A clock's frequency at one moment, by the driver.", { "clock" }, true },
	[FAMILY_THROTTLED] = { "throttled",
		"1 if the core clock is being held down for this reason.", { "reason" }, true },
	[FAMILY_DRIVER_BUSY] = { "driver_busy_ratio",
		"How busy a part of the GPU has just been, by its firmware.", { "part" }, true },
	[FAMILY_MEMORY_USED] = { "memory_used_bytes",
		"Memory that is in use in a region.", { "region" }, true },
	[FAMILY_MEMORY_SIZE] = { "memory_size_bytes",
		"The size of a region of memory.", { "region" }, true },

	[FAMILY_CLIENT_SECONDS] = { "client_engine_seconds_total",
		"Time that a class of engines spent on a process name or cgroup, by the driver.",
		{ "client", "engine" } },
	[FAMILY_CLIENT_RESIDENT] = { "client_resident_bytes",
		"Memory that a process name or cgroup has in a region, by the driver.",
		{ "client", "region" }, true },
};

static bool has_labels(const struct series *series, const char *const labels[MAX_LABELS])
{
	for (size_t i = 0; i < MAX_LABELS; i++)
		if (strcmp(series->labels[i] ?: "", labels[i] ?: "") != 0)
			return false;
	return true;
}

struct series *series_find(const struct series_list *list, enum family family,
			   const char *const labels[MAX_LABELS])
{
	for (size_t i = 0; i < list->count; i++)
		if (list->all[i].family == family && has_labels(&list->all[i], labels))
			return &list->all[i];
	return NULL;
}

struct series *series_get(struct series_list *list, enum family family,
			  const char *const labels[MAX_LABELS])
{
	struct series *series = series_find(list, family, labels);

	if (series)
		return series;
	list->all = make_room(list->all, list->count, sizeof(*list->all));
	series = &list->all[list->count++];
	*series = (struct series){ family };
	for (size_t i = 0; i < MAX_LABELS && labels[i]; i++)
		series->labels[i] = must(strdup(labels[i]));
	return series;
}

void series_remove(struct series_list *list, enum family family, const char *label)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct series *series = &list->all[i];

		if (series->family != family || (label && strcmp(series->labels[0], label) != 0)) {
			list->all[kept++] = *series;
			continue;
		}
		for (size_t j = 0; j < MAX_LABELS; j++)
			free(series->labels[j]);
	}
	list->count = kept;
}

void series_remove_readings(struct series_list *list)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (families[family].is_reading)
			series_remove(list, family, NULL);
}

void series_print(FILE *out, const struct series_list *list, enum family family, const char *gpu,
		  bool *has_heading)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct series *series = &list->all[i];

		if (series->family != family)
			continue;
		if (!*has_heading)
			prometheus_heading(out, families[family].name, families[family].help);
		*has_heading = true;

		fprintf(out, "gputally_%s", families[family].name);
		prometheus_label(out, '{', "gpu", gpu);
		for (size_t j = 0; j < MAX_LABELS && series->labels[j]; j++)
			prometheus_label(out, ',', families[family].labels[j], series->labels[j]);
		fprintf(out, "} %.15g\n", series->value);
	}
}
