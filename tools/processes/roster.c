// SPDX-License-Identifier: MIT
/* Telling processes apart: which is which, what it is called, and whether it is of the workload. */
#include <string.h>
#include <unistd.h>

#include "roster.h"

#define MAX_ANCESTORS	256

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->note_count; i++)
		free(roster->notes[i]);
	free(roster->notes);
	free(roster->members);
	free(roster->newborns);
	free(roster->elders);
}

void roster_note(struct roster *roster, const char *key, json_t *value)
{
	char *text = must(json_dumps(must(value), JSON_COMPACT | JSON_ENSURE_ASCII));
	size_t size = (sizeof(struct gputally_record) + strlen(key) + strlen(text) + 2 + 7) / 8 * 8;
	struct gputally_record *note = must(calloc(1, size));

	*note = (struct gputally_record){ .type = GPUTALLY_RECORD_NOTE, .size = size };
	memcpy(stpcpy((char *)(note + 1), key) + 1, text, strlen(text) + 1);
	roster->notes = make_room(roster->notes, roster->note_count,
				  sizeof(struct gputally_record *));
	roster->notes[roster->note_count++] = note;
	free(text);
	json_decref(value);
}

const struct gputally_record *roster_next_note(struct roster *roster)
{
	if (roster->notes_given < roster->note_count)
		return roster->notes[roster->notes_given++];
	while (roster->note_count)
		free(roster->notes[--roster->note_count]);
	roster->notes_given = 0;
	return NULL;
}

static int by_pid(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

bool roster_is_elder(const struct roster *roster, pid_t pid)
{
	return roster->elder_count &&
	       bsearch(&pid, roster->elders, roster->elder_count, sizeof(pid), by_pid);
}

static struct newborn *find_newborn(const struct roster *roster, pid_t pid)
{
	for (size_t i = roster->newborn_count; i--;)
		if (roster->newborns[i].id.pid == pid)
			return &roster->newborns[i];
	return NULL;
}

/*
 * gputally adopts the orphans of its command, so each process of the workload descends from it.
 * A child that gputally already had at the start is its shell's, which gave way to it with exec.
 */
static bool descends_from_us(const struct roster *roster, struct process_id id)
{
	for (int i = 0; i < MAX_ANCESTORS; i++) {
		const struct newborn *newborn = find_newborn(roster, id.pid);

		if (newborn)
			return newborn->is_workload;
		if (id.parent == getpid())
			return !roster_is_elder(roster, id.pid);
		if (!read_process_id(id.parent, &id))
			break;
	}
	return false;
}

static void note_identity(struct roster *roster, uint32_t number)
{
	const struct member *member = &roster->members[number];

	roster_note(roster, NOTE_IDENTITY,
		    json_pack("{s:i, s:i, s:s, s:b}", "process", (int)number, "pid", member->id.pid,
			      "name", member->id.name, "workload", member->is_workload));
}

static bool is_same(const struct member *member, const struct process_id *id)
{
	if (member->id.pid != id->pid)
		return false;
	if (member->id.start_ticks && id->start_ticks)
		return member->id.start_ticks == id->start_ticks;
	return !member->has_exited;
}

uint32_t roster_number(struct roster *roster, const struct process_id *id)
{
	size_t number = roster->member_count;

	while (number--) {
		struct member *member = &roster->members[number];

		if (!is_same(member, id))
			continue;
		member->id.start_ticks = member->id.start_ticks ?: id->start_ticks;
		if (*id->name && strcmp(member->id.name, id->name) != 0) {
			copy_drm_name(member->id.name, id->name);
			note_identity(roster, number);
		}
		return number;
	}
	if (roster->member_count == MAX_PROCESSES)
		return NO_PROCESS;
	number = roster->member_count;
	roster->members = make_room(roster->members, roster->member_count++, sizeof(struct member));
	roster->members[number] = (struct member){ *id, descends_from_us(roster, *id) };
	note_identity(roster, number);
	return number;
}

/* The process may have exited since the event, and then only the trace still knows its name. */
uint32_t roster_number_of_pid(struct roster *roster, pid_t pid)
{
	const struct newborn *newborn = find_newborn(roster, pid);
	struct process_id id;

	if (!pid)
		return NO_PROCESS;
	if (!read_process_id(pid, &id))
		id = newborn ? newborn->id : (struct process_id){ pid };
	return roster_number(roster, &id);
}

/* A child has its parent's name until it takes another. */
static void add_newborn(struct roster *roster, pid_t pid, pid_t parent)
{
	const struct newborn *young_parent = find_newborn(roster, parent);
	struct newborn newborn = { .is_workload = parent == getpid() };

	if (young_parent)
		newborn = *young_parent;
	else if (read_process_id(parent, &newborn.id) && !newborn.is_workload)
		newborn.is_workload = descends_from_us(roster, newborn.id);
	newborn.id.pid = pid;
	newborn.id.parent = parent;
	newborn.id.start_ticks = 0;

	if (roster->newborn_count == roster->newborn_capacity) {
		roster->newborn_capacity = 2 * roster->newborn_capacity + 16;
		roster->newborns = must(reallocarray(roster->newborns, roster->newborn_capacity,
						     sizeof(newborn)));
	}
	roster->newborns[roster->newborn_count++] = newborn;
}

void roster_follow(struct roster *roster, const struct trace_event *event)
{
	struct newborn *newborn = find_newborn(roster, event->pid);

	if (event->kind == TRACE_BIRTH) {
		add_newborn(roster, event->pid, event->parent);
	} else if (event->kind == TRACE_NAME && newborn) {
		copy_drm_name(newborn->id.name, event->name);
	} else if (event->kind == TRACE_LOSS) {
		roster->newborn_count = 0;
	} else if (event->kind == TRACE_EXIT) {
		if (newborn)
			*newborn = roster->newborns[--roster->newborn_count];
		for (size_t i = 0; i < roster->member_count; i++)
			roster->members[i].has_exited |= roster->members[i].id.pid == event->pid;
	}
}
