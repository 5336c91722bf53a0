// SPDX-License-Identifier: MIT
/* Finding the clients of a GPU in /proc, and parsing what their driver says of them. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fdinfo.h"

#define DRM_MAJOR	226
#define PATH_SIZE	64

/* Fields of /proc/PID/stat, counted from 1 as in proc(5). */
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_START = 22 };

void copy_drm_name(char name[DRM_NAME_SIZE], const char *text)
{
	snprintf(name, DRM_NAME_SIZE, "%s", text);
	make_printable(name);
	for (char *tab = name; (tab = strchr(tab, '\t'));)
		*tab = ' ';
}

/* Returns the rest of @key if that starts with @prefix, and otherwise NULL. */
static const char *after_prefix(const char *key, const char *prefix)
{
	return strncmp(key, prefix, strlen(prefix)) != 0 ? NULL : key + strlen(prefix);
}

/* Finds or adds the class of engines. Returns NULL if there is no room for another. */
static struct engine_use *engine_named(struct drm_client *client, const char *name)
{
	struct engine_use wanted = { .capacity = 1 };

	copy_drm_name(wanted.name, name);
	for (size_t i = 0; i < client->engine_count; i++)
		if (!strcmp(client->engines[i].name, wanted.name))
			return &client->engines[i];
	if (client->engine_count == MAX_ENGINE_CLASSES)
		return NULL;
	client->engines[client->engine_count] = wanted;
	return &client->engines[client->engine_count++];
}

/* amdgpu gives a region's size under two keys, so the second replaces the first. */
static void set_resident(struct drm_client *client, const char *name, uint64_t size,
			 const char *unit)
{
	struct region_use region = { .resident_bytes = size };
	size_t i = 0;

	if (strstr(unit, "KiB"))
		region.resident_bytes <<= 10;
	else if (strstr(unit, "MiB"))
		region.resident_bytes <<= 20;
	copy_drm_name(region.name, name);
	while (i < client->region_count && strcmp(client->regions[i].name, region.name) != 0)
		i++;
	if (i == MAX_MEMORY_REGIONS)
		return;
	client->regions[i] = region;
	client->region_count += i == client->region_count;
}

static void take_engine_key(struct drm_client *client, const char *key, uint64_t number)
{
	enum { CAPACITY, BUSY_NS, BUSY_TICKS, NOW_TICKS };
	static const char *const prefixes[] = {
		[CAPACITY] = "drm-engine-capacity-",
		[BUSY_NS] = "drm-engine-",
		[BUSY_TICKS] = "drm-cycles-",
		[NOW_TICKS] = "drm-total-cycles-",
	};

	for (size_t kind = 0; kind < ARRAY_SIZE(prefixes); kind++) {
		const char *name = after_prefix(key, prefixes[kind]);
		struct engine_use *engine = name ? engine_named(client, name) : NULL;

		if (!engine)
			continue;
		if (kind == CAPACITY) {
			engine->capacity = number ?: 1;
		} else if (kind == NOW_TICKS) {
			engine->now_ticks = number;
		} else {
			engine->busy = number;
			engine->is_in_ticks = kind == BUSY_TICKS;
		}
		return;
	}
}

static void take_key(struct drm_client *client, const char *key, const char *value)
{
	const char *region = after_prefix(key, "drm-resident-") ?: after_prefix(key, "drm-memory-");
	char *unit;
	uint64_t number = strtoull(value, &unit, 10);

	if (!strcmp(key, "drm-pdev"))
		copy_drm_name(client->address, value);
	else if (region)
		set_resident(client, region, number, unit);
	else
		take_engine_key(client, key, number);
}

bool parse_drm_fdinfo(FILE *file, struct drm_client *client)
{
	bool has_id = false;
	char *line = NULL;
	size_t size = 0;

	*client = (struct drm_client){};
	while (getline(&line, &size, file) > 0) {
		char *value = line, *key = strsep(&value, ":");

		if (!value)
			continue;
		value += strspn(value, " \t");
		value[strcspn(value, "\n")] = '\0';
		if (!strcmp(key, "drm-client-id")) {
			client->id = strtoull(value, NULL, 10);
			has_id = true;
		} else {
			take_key(client, key, value);
		}
	}
	free(line);
	return has_id;
}

uint64_t client_resident_bytes(const struct drm_client *client)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < client->region_count; i++)
		bytes += client->regions[i].resident_bytes;
	return bytes;
}

uint64_t busy_time_of(const struct drm_client *client, const char *name)
{
	for (size_t i = 0; i < client->engine_count; i++)
		if (!strcmp(client->engines[i].name, name))
			return client->engines[i].busy;
	return 0;
}

bool read_process_id(pid_t pid, struct process_id *process)
{
	char path[PATH_SIZE], text[1024] = "", *name, *rest;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "re");
	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);

	/* The name is in brackets, and may itself hold brackets, blanks and line ends. */
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest)
		return false;
	*rest++ = '\0';
	*process = (struct process_id){ .pid = pid };
	copy_drm_name(process->name, name + 1);
	for (int field = STAT_STATE; field <= STAT_START; field++) {
		const char *value = strtok_r(rest, " ", &rest) ?: "";

		if (field == STAT_PARENT)
			process->parent = (pid_t)strtol(value, NULL, 10);
		else if (field == STAT_START)
			process->start_ticks = strtoull(value, NULL, 10);
	}
	return true;
}

/* Asks neither the driver nor, for a file on a network, its server. */
static bool is_wanted_node(const struct client_scan *scan, int folder, const char *fd)
{
	char path[PATH_SIZE], device[PATH_MAX] = "";
	struct statx status;

	if (statx(folder, fd, AT_STATX_DONT_SYNC, STATX_TYPE, &status) ||
	    !S_ISCHR(status.stx_mode) || status.stx_rdev_major != DRM_MAJOR)
		return false;
	snprintf(path, sizeof(path), "/sys/dev/char/%d:%u/device", DRM_MAJOR,
		 status.stx_rdev_minor);
	if (!scan->address && !scan->wants_gpu)
		return true;
	if (readlink(path, device, sizeof(device) - 1) <= 0)
		return false;
	return scan->address ? !strcmp(basename(device), scan->address) :
			       scan->wants_gpu(basename(device), scan->context);
}

/* A login manager keeps the node that it has opened for a compositor, which is the younger. */
static void add_client(struct client_scan *scan, const struct drm_client *client)
{
	for (size_t i = 0; i < scan->count; i++) {
		struct drm_client *known = &scan->clients[i];

		if (known->id != client->id || strcmp(known->address, client->address) != 0)
			continue;
		if (client->process.start_ticks >= known->process.start_ticks)
			*known = *client;
		return;
	}
	scan->clients = make_room(scan->clients, scan->count, sizeof(*client));
	scan->clients[scan->count++] = *client;
}

static void read_client(struct client_scan *scan, pid_t pid, const char *fd)
{
	char path[PATH_SIZE + NAME_MAX];
	struct drm_client client;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/fdinfo/%s", pid, fd);
	file = fopen(path, "re");
	if (!file)
		return;
	if (parse_drm_fdinfo(file, &client) && read_process_id(pid, &client.process))
		add_client(scan, &client);
	fclose(file);
}

static void scan_process(struct client_scan *scan, pid_t pid)
{
	const struct dirent *entry;
	char path[PATH_SIZE];
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds) {
		scan->hidden_processes += errno == EACCES;
		return;
	}
	while ((entry = readdir(fds)))
		if (*entry->d_name != '.' && is_wanted_node(scan, dirfd(fds), entry->d_name))
			read_client(scan, pid, entry->d_name);
	closedir(fds);
}

void scan_drm_clients(struct client_scan *scan)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	pid_t self = getpid();

	scan->count = 0;
	scan->hidden_processes = 0;
	if (!processes)
		return;
	while ((entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != self && (!scan->wants || scan->wants(pid, scan->context)))
			scan_process(scan, pid);
	}
	closedir(processes);
}
