/* SPDX-License-Identifier: MIT */
/*
 * Prometheus's data model, as far as the monitor needs it. A family has a name and a meaning. A
 * series is one number of a family, and its labels tell it from the family's other series.
 */
#ifndef SERIES_H
#define SERIES_H

#include "cli/cli.h"

#define MAX_LABELS	3	/* beside "gpu", which every series of a GPU has */

enum family {
	FAMILY_GPU_INFO,
	FAMILY_COUNTING,
	FAMILY_UNAVAILABLE,
	FAMILY_TIME,

	FAMILY_CORE_CYCLES,
	FAMILY_BUSY_CYCLES,
	FAMILY_BUSY_SECONDS,
	FAMILY_SHADER_BUSY_SECONDS,
	FAMILY_SHADER_STALLED_SECONDS,
	FAMILY_READ_BYTES,
	FAMILY_WRITTEN_BYTES,

	FAMILY_ENERGY,
	FAMILY_POWER,
	FAMILY_TEMPERATURE,
	FAMILY_FAN,
	FAMILY_CLOCK,
	FAMILY_THROTTLED,
	FAMILY_DRIVER_BUSY,
	FAMILY_MEMORY_USED,
	FAMILY_MEMORY_SIZE,

	FAMILY_CLIENT_SECONDS,
	FAMILY_CLIENT_RESIDENT,
	FAMILY_COUNT
};

struct series {
	enum family family;
	char *labels[MAX_LABELS];	/* their values; NULL after the last */
	double value;
	double source_value;	/* for a counter that follows a driver's: the driver's last value */
};

/* The series of one GPU. A series that is not known is not in the list. */
struct series_list {
	struct series *all;
	size_t count;
};

/* The values of a series' labels, in the order in which its family names them. */
#define LABELS(...)	((const char *const[MAX_LABELS]) { __VA_ARGS__ })
#define NO_LABELS	LABELS(NULL)

/* Returns NULL if there is no such series. A result is valid until the list next changes. */
struct series *series_find(const struct series_list *list, enum family family,
			   const char *const labels[MAX_LABELS]);
/* Like series_find(), but adds a missing series, with the value 0. */
struct series *series_get(struct series_list *list, enum family family,
			  const char *const labels[MAX_LABELS]);
/* Removes the series of @family whose first label is @label, or all of them if that is NULL. */
void series_remove(struct series_list *list, enum family family, const char *label);
/* Removes every gauge that was read from the GPU's driver, and so is true only for a moment. */
void series_remove_readings(struct series_list *list);

/* Prints @list's series of @family as text, after the family's heading unless *@has_heading. */
void series_print(FILE *out, const struct series_list *list, enum family family, const char *gpu,
		  bool *has_heading);

#endif
