/* SPDX-License-Identifier: MIT */
/*
 * "gputally monitor": one thread that looks after every GPU, and once in each interval publishes
 * what it knows. No failure of a GPU or of an output ends the monitor.
 *
 *	gpus.c		finds the GPUs, and prints all their series
 *	turns.c		decides when to count and when to leave a GPU alone, and books the time
 *	counting.c	turns a background stream into counters
 *	sensors.c	reads hwmon and the drivers' sysfs
 *	clients.c	adds up engine time by process name or cgroup
 *	sysfs.c		reads the files that the others name
 *	http.c		serves the last published text, from a thread of its own
 *
 * Times are nanoseconds of CLOCK_BOOTTIME, which goes on while the system is suspended.
 */
#ifndef MONITOR_H
#define MONITOR_H

#include <limits.h>
#include <time.h>

#include "cli/options.h"
#include "processes/fdinfo.h"
#include "series.h"

#define PCI_DEVICES	"/sys/bus/pci/devices"
#define NEVER		UINT64_MAX
#define WORD_SIZE	64
#define MAX_TERMS	24

/* Where a GPU's time goes. Each is a series of FAMILY_TIME. */
enum time_use {
	TIME_MEASURED,
	TIME_YIELDED_TO_PROGRAM,
	TIME_YIELDED_FOR_DUTY,
	TIME_YIELDED_WHEN_IDLE,
	TIME_LOST_SAMPLES,
	TIME_LOST_UNAVAILABLE,
	TIME_GPU_ASLEEP,
	TIME_SYSTEM_ASLEEP,
	TIME_USES
};

/* A background stream, and what is needed to add its metrics to a GPU's series. */
struct counting {
	struct gputally_stream *stream;		/* NULL while the monitor is not counting */
	struct gputally_calc *calc;
	struct chosen_term {
		const struct term *term;
		size_t metric;			/* its place among the calc's metrics */
	} terms[MAX_TERMS];
	size_t term_count;
	bool is_float[MAX_TERMS + 1];		/* for each of the calc's metrics */
	bool clock_is_rate;			/* the first metric is a frequency, not a count */
	uint64_t period_ns, began_ns;
	uint64_t setup_ns;			/* how long it took to open and start the stream */
};

/* What clients.c remembers of a GPU from one scan to the next. */
struct client_history {
	struct drm_client *clients;
	size_t count;
	struct owner *owners;
	size_t owner_count;
	uint64_t scanned_ns;		/* 0 before the first scan */
	uint64_t asleep_ns;		/* the time that the GPU had slept by then */
	double seconds_per_tick;	/* of xe's clock; 0 until it is known */
};

struct gpu {
	char address[DRM_NAME_SIZE];
	bool is_present;	/* a GPU that has gone keeps its counters, in case it comes back */
	struct series_list series;
	struct counting counting;
	struct client_history history;
	bool was_told_of_traffic;

	/* These belong to turns.c. */
	enum time_use use;		/* of the time that is passing now */
	uint64_t time_ns[TIME_USES];
	uint64_t found_ns;		/* so @time_ns should add up to the time since then */
	uint64_t gpu_slept_ns, system_slept_ns;	/* the kernel's totals, as far as booked */
	uint64_t hands_off_until_ns;	/* the GPU is left alone until then, to sleep */
	uint64_t retry_ns;		/* when to try again within this interval, or NEVER */
	bool may_be_read;		/* the driver may be asked about the GPU in this round */
	struct load {
		uint64_t at_ns, measured_ns;
		double busy_seconds;
	} last_load;			/* the totals at the last check for an idle GPU */
};

struct monitor {
	const struct options *options;
	struct gputally_catalog *catalog;
	const char *only_address;	/* of the one GPU to look after, or NULL for all */
	struct gpu *gpus;
	size_t gpu_count;
	struct client_scan scan;
	bool has_hidden_processes;
	uint64_t interval_ns;
	uint64_t intervals;	/* that have begun */

	/* The present round of the main loop. */
	uint64_t now_ns;
	bool begins_interval;
	bool is_on_duty;	/* false in the gap that --duty leaves */
};

static inline struct gpu *gpus_end(const struct monitor *monitor)
{
	return monitor->gpus ? monitor->gpus + monitor->gpu_count : NULL;
}

#define for_each_gpu(each, monitor) \
	for (struct gpu *(each) = (monitor)->gpus; (each) != gpus_end(monitor); (each)++)

static inline uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline double in_seconds(uint64_t ns)
{
	return (double)ns / NSEC_PER_SEC;
}

/* sysfs.c. A @name or @pattern is relative to the GPU's PCI folder. */
bool read_attribute(const char *path, char line[WORD_SIZE]);
bool read_number(const char *path, double *number);
const char *gpu_path(const struct gpu *gpu, const char *name, char path[PATH_MAX]);
bool find_gpu_path(const struct gpu *gpu, const char *pattern, char path[PATH_MAX]);

/* gpus.c */
void find_gpus(struct monitor *monitor);
char *print_all_series(const struct monitor *monitor, bool is_running);

/* turns.c */
void begin_turns(const struct monitor *monitor, struct gpu *gpu);
void take_turn(const struct monitor *monitor, struct gpu *gpu);
void end_turns(struct gpu *gpu);

/* counting.c */
int counting_begin(const struct monitor *monitor, struct gpu *gpu,
		   const struct gputally_device *device, struct gputally_error *error);
enum gputally_end_reason counting_catch_up(struct gpu *gpu, bool flush);
void counting_end(struct gpu *gpu);

/* sensors.c */
void read_sensors(struct gpu *gpu);

/* clients.c */
void read_clients(struct monitor *monitor);

/* http.c */
void http_listen(const char *text);
void http_publish(const char *text);
void http_stop(void);

#endif
