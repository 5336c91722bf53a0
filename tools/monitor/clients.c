// SPDX-License-Identifier: MIT
/*
 * Engine time and memory from DRM fdinfo, added up by owner. An owner is a process name or a
 * cgroup, as --clients says. The driver forgets a client when it is closed, so what the client
 * did after the last scan is missed.
 */
#include <string.h>

#include "monitor.h"

/* For each GPU. The clients of any further owners count as OTHER_OWNERS. */
#define MAX_OWNERS		64
#define OTHER_OWNERS		"(other)"
#define OWNER_SIZE		256
/* An owner that has had no client for this long loses its series, and so makes room. */
#define OWNER_LIFE_NS		(600 * NSEC_PER_SEC)

struct owner {
	char name[OWNER_SIZE];
	uint64_t seen_ns;
};

/* Stores the path of @pid's cgroup in the unified hierarchy, or fails. */
static bool read_cgroup(pid_t pid, char name[OWNER_SIZE])
{
	char path[WORD_SIZE], *line = NULL;
	bool found = false;
	size_t size = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/cgroup", pid);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = !strncmp(line, "0::", 3);
	if (found)
		snprintf(name, OWNER_SIZE, "%.*s", (int)strcspn(line + 3, "\n"), line + 3);
	free(line);
	fclose(file);
	return found;
}

/* Returns the name that @client's series have. It is valid until the next call. */
static const char *owner_of(const struct monitor *monitor, struct client_history *history,
			    const struct drm_client *client)
{
	char name[OWNER_SIZE];
	size_t i = 0;

	if (monitor->options->clients_by == CLIENTS_BY_PROCESS)
		snprintf(name, sizeof(name), "%s", client->process.name);
	else if (!read_cgroup(client->process.pid, name))
		return OTHER_OWNERS;
	/* Now, because two names that are printed alike must be one series. */
	make_printable(name);

	while (i < history->owner_count && strcmp(history->owners[i].name, name) != 0)
		i++;
	if (i == MAX_OWNERS || !strcmp(name, OTHER_OWNERS))
		return OTHER_OWNERS;
	if (i == history->owner_count) {
		history->owners = make_room(history->owners, history->owner_count++,
					    sizeof(*history->owners));
		snprintf(history->owners[i].name, OWNER_SIZE, "%s", name);
	}
	history->owners[i].seen_ns = monitor->now_ns;
	return history->owners[i].name;
}

static void forget_old_owners(const struct monitor *monitor, struct gpu *gpu)
{
	struct client_history *history = &gpu->history;

	for (size_t i = history->owner_count; i--;) {
		if (monitor->now_ns - history->owners[i].seen_ns < OWNER_LIFE_NS)
			continue;
		series_remove(&gpu->series, FAMILY_CLIENT_SECONDS, history->owners[i].name);
		history->owners[i] = history->owners[--history->owner_count];
	}
}

/* What the last scan found for the same client and engines, or NULL. */
static const struct engine_use *earlier_use(const struct client_history *history,
					    const struct drm_client *client,
					    const struct engine_use *engine)
{
	for (size_t i = 0; i < history->count; i++) {
		const struct drm_client *earlier = &history->clients[i];

		for (size_t j = 0; earlier->id == client->id && j < earlier->engine_count; j++)
			if (!strcmp(earlier->engines[j].name, engine->name))
				return &earlier->engines[j];
	}
	return NULL;
}

static uint64_t asleep_ns(const struct gpu *gpu)
{
	return gpu->time_ns[TIME_GPU_ASLEEP] + gpu->time_ns[TIME_SYSTEM_ASLEEP];
}

/* Adds what @engine has done since the last scan, which was @elapsed seconds ago, to a counter. */
static void add_engine_time(struct gpu *gpu, const char *owner, const struct drm_client *client,
			    struct engine_use *engine, double elapsed)
{
	struct client_history *history = &gpu->history;
	const struct engine_use *earlier = earlier_use(history, client, engine);
	uint64_t before = earlier ? earlier->busy : 0;
	double seconds, most = elapsed * (double)engine->capacity;

	/* xe does not say how fast its clock ticks, and the clock stops while the GPU sleeps. */
	if (earlier && engine->now_ticks > earlier->now_ticks &&
	    history->asleep_ns == asleep_ns(gpu))
		history->seconds_per_tick =
			elapsed / (double)(engine->now_ticks - earlier->now_ticks);
	if (engine->is_in_ticks && !history->seconds_per_tick)
		return;

	/* A driver's value may step back for a moment. The next scan goes on from the highest. */
	if (engine->busy < before)
		engine->busy = before;
	seconds = (double)(engine->busy - before) *
		  (engine->is_in_ticks ? history->seconds_per_tick : 1.0 / NSEC_PER_SEC);
	/* A client that the last scan did not see may be older than that scan. */
	if (!earlier && seconds > most)
		seconds = 0;
	series_get(&gpu->series, FAMILY_CLIENT_SECONDS, LABELS(owner, engine->name))->value +=
		seconds;
}

static void add_client(const struct monitor *monitor, struct gpu *gpu, struct drm_client *client)
{
	const char *owner = owner_of(monitor, &gpu->history, client);
	uint64_t last_ns = gpu->history.scanned_ns;

	for (size_t i = 0; i < client->engine_count; i++)
		add_engine_time(gpu, owner, client, &client->engines[i],
				last_ns ? in_seconds(monitor->now_ns - last_ns) : 0);
	for (size_t i = 0; i < client->region_count; i++)
		series_get(&gpu->series, FAMILY_CLIENT_RESIDENT,
			   LABELS(owner, client->regions[i].name))->value +=
			(double)client->regions[i].resident_bytes;
}

static void update_gpu(const struct monitor *monitor, struct gpu *gpu)
{
	struct client_history *history = &gpu->history;
	struct drm_client *clients = NULL;
	size_t count = 0;

	for (size_t i = 0; i < monitor->scan.count; i++) {
		if (strcmp(monitor->scan.clients[i].address, gpu->address) != 0)
			continue;
		clients = make_room(clients, count, sizeof(*clients));
		clients[count] = monitor->scan.clients[i];
		add_client(monitor, gpu, &clients[count++]);
	}
	forget_old_owners(monitor, gpu);

	free(history->clients);
	history->clients = clients;
	history->count = count;
	history->scanned_ns = monitor->now_ns;
	history->asleep_ns = asleep_ns(gpu);
}

static bool may_read_gpu(const char *address, void *context)
{
	const struct monitor *monitor = context;

	for_each_gpu(gpu, monitor)
		if (!strcmp(gpu->address, address))
			return gpu->may_be_read;
	return false;
}

/* One scan of /proc, for the GPUs whose sensors have just been read. */
void read_clients(struct monitor *monitor)
{
	bool is_wanted = false, knew_of_hidden = monitor->has_hidden_processes;

	for_each_gpu(gpu, monitor)
		is_wanted |= gpu->may_be_read;
	if (!is_wanted)
		return;

	monitor->scan.wants_gpu = may_read_gpu;
	monitor->scan.context = monitor;
	scan_drm_clients(&monitor->scan);
	monitor->has_hidden_processes |= monitor->scan.hidden_processes > 0;
	if (monitor->has_hidden_processes && !knew_of_hidden)
		warnx("only CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH show other users' clients");
	for_each_gpu(gpu, monitor)
		if (gpu->may_be_read)
			update_gpu(monitor, gpu);
}
