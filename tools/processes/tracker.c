// SPDX-License-Identifier: MIT
/* Reading fdinfo again and again, and noting how each process's figures have grown. */
#include <string.h>
#include <sys/prctl.h>

#include "base/igt_perf.h"
#include "roster.h"
#include "tracker.h"

#define POLL_NS		(NSEC_PER_SEC / 10)
/* An old process that has not had the GPU open seldom opens it, and there are many of them. */
#define FULL_SCAN_NS	(2 * NSEC_PER_SEC)
/* Scans are spaced out so that they take no more than one part in this many of a CPU. */
#define PAUSE_FACTOR	50

#define NO_OWNERS \
	"of the GPU drivers, only xe tells which process a context belongs to"

struct known_client {
	struct drm_client last;	/* with the highest time that each engine has had */
	uint32_t process;
	bool is_open;
};

struct tracker {
	struct roster roster;
	struct xe_queues *queues;	/* NULL if the owners of contexts are not followed */
	struct gputally_error why_no_owners;
	bool lost_owners;

	char address[DRM_NAME_SIZE];
	uint64_t engine_hz;	/* of the ticks in which xe gives engine time */
	struct client_scan scan;
	bool is_first_scan, is_full_scan;
	size_t hidden_processes;
	uint64_t scanned_ns, due_ns, full_scan_due_ns;

	struct known_client *clients;
	size_t client_count;
};

/* What one scan adds to one process's figures. */
struct usage {
	uint32_t process;
	json_t *engine_ns;
	bool has_memory, has_changed, has_closed;
	uint64_t memory_bytes;
};

struct usages {
	struct usage *all;
	size_t count;
};

static bool wants_process(pid_t pid, void *context)
{
	struct tracker *tracker = context;
	struct roster *roster = &tracker->roster;

	if (tracker->is_first_scan) {
		roster->elders = make_room(roster->elders, roster->elder_count, sizeof(pid));
		roster->elders[roster->elder_count++] = pid;
	}
	if (tracker->is_full_scan || !roster_is_elder(roster, pid))
		return true;
	for (size_t i = 0; i < tracker->client_count; i++)
		if (tracker->clients[i].last.process.pid == pid)
			return true;
	return false;
}

static struct usage *usage_of(struct usages *usages, uint32_t process)
{
	for (size_t i = 0; i < usages->count; i++)
		if (usages->all[i].process == process)
			return &usages->all[i];
	usages->all = make_room(usages->all, usages->count, sizeof(*usages->all));
	usages->all[usages->count] = (struct usage){ process, must(json_object()) };
	return &usages->all[usages->count++];
}

static uint64_t engine_ns(const struct tracker *tracker, const struct engine_use *engine,
			  uint64_t busy)
{
	return engine->is_in_ticks ? (uint64_t)(busy * 1e9L / tracker->engine_hz + 0.5L) : busy;
}

/* Also raises each engine of @now that has stepped back to its value in @before. */
static void add_growth(const struct tracker *tracker, struct usage *usage,
		       const struct drm_client *before, struct drm_client *now)
{
	for (struct engine_use *engine = now->engines; engine < now->engines + now->engine_count;
	     engine++) {
		uint64_t earlier = busy_time_of(before, engine->name), grown_ns;
		json_int_t sum =
			json_integer_value(json_object_get(usage->engine_ns, engine->name));

		engine->busy = engine->busy > earlier ? engine->busy : earlier;
		grown_ns = engine_ns(tracker, engine, engine->busy) -
			   engine_ns(tracker, engine, earlier);
		json_object_set_new(usage->engine_ns, engine->name,
				    json_integer(sum + (json_int_t)grown_ns));
		usage->has_changed |= grown_ns > 0;
	}
	usage->has_memory |= now->region_count > 0;
	usage->memory_bytes += client_resident_bytes(now);
	usage->has_changed |= client_resident_bytes(now) != client_resident_bytes(before);
}

/* A client that the first scan did not find was opened during the run, so all its time counts. */
static void take_client(struct tracker *tracker, struct usages *usages, struct drm_client *client)
{
	uint32_t process = roster_number(&tracker->roster, &client->process);
	struct usage *usage = usage_of(usages, process);
	struct known_client *known;
	size_t i = 0;

	while (i < tracker->client_count && tracker->clients[i].last.id != client->id)
		i++;
	if (i == tracker->client_count) {
		tracker->clients = must(reallocarray(tracker->clients, ++tracker->client_count,
						     sizeof(*known)));
		tracker->clients[i] = (struct known_client){};
		if (tracker->is_first_scan)
			tracker->clients[i].last = *client;
		usage->has_changed = true;
	}
	known = &tracker->clients[i];
	add_growth(tracker, usage, &known->last, client);
	*known = (struct known_client){ *client, process, .is_open = true };
}

static void drop_closed_clients(struct tracker *tracker, struct usages *usages)
{
	for (size_t i = tracker->client_count; i--;) {
		struct known_client *known = &tracker->clients[i];

		if (!known->is_open) {
			usage_of(usages, known->process)->has_closed = true;
			*known = tracker->clients[--tracker->client_count];
		}
	}
}

/* Frees what @usage holds. */
static void note_usage(struct tracker *tracker, const struct usage *usage, uint64_t now_ns)
{
	if (usage->process == NO_PROCESS || !(usage->has_changed || usage->has_closed)) {
		json_decref(usage->engine_ns);
		return;
	}
	roster_note(&tracker->roster, NOTE_USAGE,
		    json_pack("{s:i, s:I, s:I, s:o, s:o*, s:o*}", "process", (int)usage->process,
			      "from_cpu_ns", (json_int_t)(tracker->scanned_ns ?: now_ns),
			      "to_cpu_ns", (json_int_t)now_ns, "engine_ns", usage->engine_ns,
			      "memory_bytes", usage->has_memory ?
				json_integer((json_int_t)usage->memory_bytes) : NULL,
			      "closed", usage->has_closed ? json_true() : NULL));
}

static bool has_lost_a_client(const struct tracker *tracker)
{
	for (size_t i = 0; i < tracker->client_count; i++) {
		size_t at = 0;

		while (at < tracker->scan.count &&
		       tracker->scan.clients[at].id != tracker->clients[i].last.id)
			at++;
		if (at == tracker->scan.count)
			return true;
	}
	return false;
}

/* Returns how long to wait before the next scan of the same kind. */
static uint64_t scan(struct tracker *tracker, bool is_full)
{
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), pause_ns;
	uint64_t least_ns = is_full ? FULL_SCAN_NS : POLL_NS;

	tracker->is_full_scan = is_full;
	scan_drm_clients(&tracker->scan);
	pause_ns = PAUSE_FACTOR * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
	return pause_ns > least_ns ? pause_ns : least_ns;
}

static void read_clients(struct tracker *tracker, bool is_full)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct usages usages = {};

	tracker->due_ns = now_ns + (is_full ? POLL_NS : scan(tracker, false));
	/* A missing client may have been passed to an old process, and must not count twice. */
	if (is_full || has_lost_a_client(tracker)) {
		tracker->full_scan_due_ns = now_ns + scan(tracker, true);
		tracker->hidden_processes = tracker->scan.hidden_processes;
	}
	for (size_t i = 0; i < tracker->client_count; i++)
		tracker->clients[i].is_open = false;
	for (size_t i = 0; i < tracker->scan.count; i++)
		take_client(tracker, &usages, &tracker->scan.clients[i]);
	drop_closed_clients(tracker, &usages);
	for (size_t i = 0; i < usages.count; i++)
		note_usage(tracker, &usages.all[i], now_ns);
	free(usages.all);
	tracker->scanned_ns = now_ns;
}

static void note_tracking(struct tracker *tracker)
{
	const char *reason = tracker->why_no_owners.message;

	roster_note(&tracker->roster, NOTE_TRACKING,
		    json_pack("{s:b, s:s*, s:b, s:I}", "has_owners", !!tracker->queues,
			      "why_no_owners", *reason ? reason : NULL,
			      "lost_owners", tracker->lost_owners,
			      "hidden_processes", (json_int_t)tracker->hidden_processes));
}

struct tracker *tracker_start(const struct gputally_target *target, bool wants_owners)
{
	struct tracker *tracker = must(calloc(1, sizeof(*tracker)));
	/* On Gen12.5, the reports' clock ticks twice for each tick of the engines' clock. */
	bool is_half_rate = !strcmp(gputally_target_get(target, "family") ?: "",
				    IGT_HALF_RATE_FAMILY);

	copy_drm_name(tracker->address, gputally_target_get(target, "pci_address") ?: "");
	tracker->engine_hz = report_layout_of(target).hz / (is_half_rate ? 2 : 1);
	tracker->scan = (struct client_scan){ tracker->address, .wants = wants_process,
					      .context = tracker };
	/* An orphan of the command then stays our descendant, and is known as the workload's. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	if (!can_name_owners(target))
		snprintf(tracker->why_no_owners.message, sizeof(tracker->why_no_owners.message),
			 NO_OWNERS);
	else if (wants_owners)
		tracker->queues = xe_queues_open(&tracker->roster, tracker->address,
						 &tracker->why_no_owners);

	tracker->is_first_scan = true;
	read_clients(tracker, true);
	tracker->is_first_scan = false;
	note_tracking(tracker);
	return tracker;
}

void tracker_free(struct tracker *tracker)
{
	if (!tracker)
		return;
	xe_queues_close(tracker->queues);
	roster_free(&tracker->roster);
	free(tracker->scan.clients);
	free(tracker->clients);
	free(tracker);
}

void tracker_follow_owners(struct tracker *tracker)
{
	if (!tracker->queues || xe_queues_follow(tracker->queues) || tracker->lost_owners)
		return;
	tracker->lost_owners = true;
	note_tracking(tracker);
}

int tracker_due_in_ms(const struct tracker *tracker)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t wait_ns = tracker->due_ns > now_ns ? tracker->due_ns - now_ns : 0;

	/* The rings of the trace need emptying, however seldom fdinfo is read. */
	return (int)(((wait_ns < POLL_NS ? wait_ns : POLL_NS) + 999999) / 1000000);
}

void tracker_poll(struct tracker *tracker, bool is_last)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	tracker_follow_owners(tracker);
	if (is_last || now_ns >= tracker->due_ns)
		read_clients(tracker, is_last || now_ns >= tracker->full_scan_due_ns);
}

const struct gputally_record *tracker_next_note(struct tracker *tracker)
{
	return roster_next_note(&tracker->roster);
}
