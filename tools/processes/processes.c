// SPDX-License-Identifier: MIT
/* Reading the notes about processes. A note that makes no sense is ignored. */
#include <jansson.h>
#include <string.h>

#include "processes.h"

/* The longest note that the tracker writes has about a kilobyte. */
#define MAX_NOTE_SIZE	8192

void processes_init(struct processes *processes, const struct gputally_target *target,
		    bool groups_by_process)
{
	*processes = (struct processes){
		.layout = report_layout_of(target),
		.groups_by_process = groups_by_process && can_name_owners(target),
	};
}

void processes_free(struct processes *processes)
{
	for (size_t i = 0; i < processes->count; i++)
		free(processes->all[i].engines);
	free(processes->all);
	free_names(&processes->namesakes);
	free(processes->index_of);
	free(processes->why_no_owners);
	free(processes->ownerships);
	free(processes->newest_ownership);
	free(processes->relabelled);
	*processes = (struct processes){};
}

/* The value of @key if it is a whole number from 0 up, and otherwise 0. */
static uint64_t amount_at(const json_t *object, const char *key)
{
	json_int_t value = json_integer_value(json_object_get(object, key));

	return value > 0 ? value : 0;
}

static bool flag_at(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static uint32_t process_number(const json_t *note)
{
	const json_t *number = json_object_get(note, "process");

	if (!json_is_integer(number) || (uint64_t)json_integer_value(number) >= MAX_PROCESSES)
		return NO_PROCESS;
	return json_integer_value(number);
}

/* The index of the process that @note is about, or NO_PROCESS. */
static uint32_t process_index(const struct processes *processes, const json_t *note)
{
	uint32_t number = process_number(note);

	return number < processes->numbers ? processes->index_of[number] : NO_PROCESS;
}

static void read_tracking(struct processes *processes, json_t *note)
{
	const char *reason = json_string_value(json_object_get(note, "why_no_owners"));

	processes->was_tracked = true;
	processes->has_owners = flag_at(note, "has_owners");
	processes->lost_owners = flag_at(note, "lost_owners");
	processes->hidden = amount_at(note, "hidden_processes");
	free(processes->why_no_owners);
	processes->why_no_owners = reason ? printable(reason) : NULL;
}

/* The note comes again if the process changes its name. */
static void read_identity(struct processes *processes, json_t *note)
{
	struct process named = { (pid_t)(amount_at(note, "pid") & INT32_MAX),
				 .is_workload = flag_at(note, "workload") };
	size_t number = process_number(note), index = number;
	char key[DRM_NAME_SIZE + 1];

	if (number == NO_PROCESS || number > processes->numbers ||
	    processes->count == MAX_PROCESSES)
		return;
	copy_drm_name(named.name, json_string_value(json_object_get(note, "name")) ?: "");
	snprintf(key, sizeof(key), "%c%s", named.is_workload ? 'w' : 'o', named.name);
	if (processes->merges_namesakes)
		index = add_name(&processes->namesakes, key);

	if (number == processes->numbers)
		processes->index_of = make_room(processes->index_of, processes->numbers++,
						sizeof(uint32_t));
	processes->index_of[number] = index;
	if (index == processes->count) {
		processes->all = make_room(processes->all, processes->count, sizeof(named));
		processes->all[processes->count++] = named;
	}
	copy_drm_name(processes->all[index].name, named.name);
}

static uint64_t capped_sum(uint64_t a, uint64_t b)
{
	return a + b > INT64_MAX ? INT64_MAX : a + b;
}

static void add_engine_time(struct process *process, const char *name, uint64_t ns)
{
	struct engine_time added = {};
	size_t i = 0;

	copy_drm_name(added.name, name);
	while (i < process->engine_count && strcmp(process->engines[i].name, added.name) != 0)
		i++;
	if (i == MAX_ENGINE_CLASSES)
		return;
	if (i == process->engine_count) {
		process->engines = make_room(process->engines, i, sizeof(added));
		process->engines[process->engine_count++] = added;
	}
	process->engines[i].ns = capped_sum(process->engines[i].ns, ns);
	process->engine_ns = capped_sum(process->engine_ns, ns);
}

static void read_usage(struct processes *processes, json_t *note)
{
	json_t *engines = json_object_get(note, "engine_ns"), *ns;
	uint32_t index = process_index(processes, note);
	struct process *process;
	const char *name;

	if (index == NO_PROCESS)
		return;
	process = &processes->all[index];
	json_object_foreach(engines, name, ns)
		add_engine_time(process, name, amount_at(engines, name));
	process->has_memory |= json_is_integer(json_object_get(note, "memory_bytes"));
	if (amount_at(note, "memory_bytes") > process->memory_bytes)
		process->memory_bytes = amount_at(note, "memory_bytes");
	process->is_partial |= flag_at(note, "closed");
}

static void read_owner(struct processes *processes, json_t *note)
{
	if (json_is_integer(json_object_get(note, "guc_id")))
		add_owner(processes, amount_at(note, "guc_id") % GUC_IDS,
			  process_index(processes, note), amount_at(note, "from_cpu_ns"));
}

static json_t *parse_note(const char *value)
{
	return strlen(value) <= MAX_NOTE_SIZE ? json_loads(value, 0, NULL) : NULL;
}

static void read_note(struct processes *processes, const char *key, const char *value)
{
	static const struct {
		const char *key;
		void (*read)(struct processes *processes, json_t *note);
	} readers[] = {
		{ NOTE_TRACKING, read_tracking }, { NOTE_IDENTITY, read_identity },
		{ NOTE_USAGE, read_usage }, { NOTE_OWNER, read_owner },
	};

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		json_t *note = strcmp(key, readers[i].key) != 0 ? NULL : parse_note(value);

		if (json_is_object(note))
			readers[i].read(processes, note);
		json_decref(note);
	}
}

const struct gputally_record *processes_take(struct processes *processes,
					     const struct gputally_record *record)
{
	const struct gputally_record_samples *samples = as_samples(&processes->layout, record);
	const struct gputally_record_clock *clock = (const void *)record;
	const char *key, *value;

	if (samples && processes->groups_by_process)
		return relabel_contexts(processes, samples);
	if (record->type == GPUTALLY_RECORD_CLOCK && record->size >= sizeof(*clock))
		processes->clock = clock->clock;
	else if (gputally_note_get(record, &key, &value))
		read_note(processes, key, value);
	return record;
}

bool parse_usage_note(const struct processes *processes, const struct gputally_record *record,
		      struct usage_note *usage)
{
	json_t *note, *engines, *ns;
	const char *key, *value;

	if (!gputally_note_get(record, &key, &value) || strcmp(key, NOTE_USAGE) != 0)
		return false;
	note = parse_note(value);
	*usage = (struct usage_note){ process_index(processes, note),
				      amount_at(note, "from_cpu_ns"), amount_at(note, "to_cpu_ns"),
				      .memory_bytes = amount_at(note, "memory_bytes") };
	engines = json_object_get(note, "engine_ns");
	json_object_foreach(engines, key, ns)
		usage->engine_ns = capped_sum(usage->engine_ns, amount_at(engines, key));
	json_decref(note);
	return usage->process < processes->count && usage->from_cpu_ns <= usage->to_cpu_ns;
}
