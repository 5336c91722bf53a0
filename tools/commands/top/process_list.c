// SPDX-License-Identifier: MIT
/* The live view's processes: how far each one's figures in fdinfo have grown since last time. */
#include <string.h>

#include "top.h"

/* More would push the metrics off the screen. */
#define MAX_LISTED	8

static const struct engine_use *engine_before(const struct process_list *list,
					      const struct drm_client *client, const char *name)
{
	for (size_t i = 0; i < list->scan_before.count; i++) {
		const struct drm_client *before = &list->scan_before.clients[i];

		for (size_t n = 0; before->id == client->id && n < before->engine_count; n++)
			if (!strcmp(before->engines[n].name, name))
				return &before->engines[n];
	}
	return NULL;
}

static struct listed_process *entry_of(struct process_list *list, const struct process_id *id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->processes[i].id.pid == id->pid)
			return &list->processes[i];
	list->processes = make_room(list->processes, list->count, sizeof(*list->processes));
	list->processes[list->count] = (struct listed_process){ *id };
	return &list->processes[list->count++];
}

static void add_load(struct listed_process *process, const char *engine, double percent)
{
	size_t i = 0;

	while (i < process->engine_count && strcmp(process->engines[i].name, engine) != 0)
		i++;
	if (i == MAX_ENGINE_CLASSES)
		return;
	process->engine_count += i == process->engine_count;
	copy_drm_name(process->engines[i].name, engine);
	process->engines[i].percent += percent;
	process->load += percent;
}

/* Also raises each engine of @client that has stepped back to its earlier value. */
static void add_client(struct process_list *list, struct drm_client *client, uint64_t elapsed_ns)
{
	struct listed_process *process = entry_of(list, &client->process);

	process->memory_bytes += client_resident_bytes(client);
	for (struct engine_use *engine = client->engines;
	     engine < client->engines + client->engine_count; engine++) {
		const struct engine_use *before = engine_before(list, client, engine->name);
		uint64_t elapsed;

		if (!before)
			continue;
		elapsed = engine->is_in_ticks ? engine->now_ticks - before->now_ticks : elapsed_ns;
		engine->busy = engine->busy > before->busy ? engine->busy : before->busy;
		if (elapsed)
			add_load(process, engine->name,
				 100 * (double)(engine->busy - before->busy) / (double)elapsed /
				 (double)engine->capacity);
	}
}

/* Many programs open a GPU only to ask what it is. */
static bool has_used_gpu(const struct drm_client *client)
{
	for (size_t i = 0; i < client->engine_count; i++)
		if (client->engines[i].busy)
			return true;
	return client_resident_bytes(client);
}

static int busiest_first(const void *left, const void *right)
{
	const struct listed_process *a = left, *b = right;

	return (a->load < b->load) - (a->load > b->load) ?:
	       (a->memory_bytes < b->memory_bytes) - (a->memory_bytes > b->memory_bytes) ?:
	       a->id.pid - b->id.pid;
}

void process_list_refresh(struct process_list *list, const char *address)
{
	struct client_scan spare = list->scan_before;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	list->scan_before = list->scan;
	list->scan = spare;
	list->scan.address = address;
	scan_drm_clients(&list->scan);

	list->count = 0;
	for (size_t i = 0; i < list->scan.count; i++)
		if (has_used_gpu(&list->scan.clients[i]))
			add_client(list, &list->scan.clients[i], now_ns - list->scanned_ns);
	if (list->count)
		qsort(list->processes, list->count, sizeof(*list->processes), busiest_first);
	list->count = list->count < MAX_LISTED ? list->count : MAX_LISTED;
	list->scanned_ns = now_ns;
}

void process_list_free(struct process_list *list)
{
	free(list->scan.clients);
	free(list->scan_before.clients);
	free(list->processes);
}
