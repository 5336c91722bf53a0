/* SPDX-License-Identifier: MIT */
/*
 * What DRM drivers say of their clients in /proc/PID/fdinfo. A client is one open() of a DRM
 * node. The kernel's Documentation/gpu/drm-usage-stats.rst describes the keys.
 */
#ifndef FDINFO_H
#define FDINFO_H

#include <sys/types.h>

#include "cli/cli.h"

#define DRM_NAME_SIZE		32
#define MAX_ENGINE_CLASSES	16
#define MAX_MEMORY_REGIONS	16

/* A process, from /proc/PID/stat. Its pid and its start together are unique until a reboot. */
struct process_id {
	pid_t pid, parent;
	uint64_t start_ticks;		/* since boot, in units of sysconf(_SC_CLK_TCK) */
	char name[DRM_NAME_SIZE];	/* printable, and without tabs */
};

struct drm_client {
	struct process_id process;	/* the youngest of those that have the client open */
	uint64_t id;			/* unique on its GPU */
	char address[DRM_NAME_SIZE];	/* of the GPU, as in "0000:00:02.0" */

	/* A class of engines, such as "render". amdgpu leaves out the classes that were idle. */
	struct engine_use {
		char name[DRM_NAME_SIZE];
		uint64_t capacity;	/* how many engines the class has */
		/*
		 * Since the client was opened, summed over the class. The value may step back
		 * for a moment. xe gives ticks of the GPU's timestamp clock, and what that clock
		 * reads now. Other drivers give nanoseconds.
		 */
		uint64_t busy;
		bool is_in_ticks;
		uint64_t now_ticks;
	} engines[MAX_ENGINE_CLASSES];
	size_t engine_count;

	/* A buffer that several clients share counts for each of them. */
	struct region_use {
		char name[DRM_NAME_SIZE];	/* such as "vram" or "system0" */
		uint64_t resident_bytes;
	} regions[MAX_MEMORY_REGIONS];
	size_t region_count;
};

struct client_scan {
	/* Set by the caller. Reading fdinfo wakes a GPU of xe, so name the GPU if possible. */
	const char *address;				/* NULL for every GPU */
	bool (*wants_gpu)(const char *address, void *context);	/* in place of @address */
	bool (*wants)(pid_t pid, void *context);	/* NULL for every process */
	void *context;

	/* Set by scan_drm_clients(). Each client is there once. */
	struct drm_client *clients;	/* to free() */
	size_t count;
	size_t hidden_processes;	/* those whose files the caller may not see */
};

/* Finds the clients of every process but the caller. A second call replaces the results. */
void scan_drm_clients(struct client_scan *scan);

/* Fills in all of @client but its process. Returns false if @file is not of a DRM client. */
bool parse_drm_fdinfo(FILE *file, struct drm_client *client);
/* Returns false if there is no such process. */
bool read_process_id(pid_t pid, struct process_id *process);
uint64_t client_resident_bytes(const struct drm_client *client);
/* The member busy of the class of engines called @name, or 0 if @client has no such class. */
uint64_t busy_time_of(const struct drm_client *client, const char *name);
/* Cuts @text to fit, and makes it printable and free of tabs. */
void copy_drm_name(char name[DRM_NAME_SIZE], const char *text);

#endif
