// SPDX-License-Identifier: MIT
/*
 * rocprofv3's results.json. Such a file can have gigabytes, and numbers that neither a double
 * nor an int64_t can hold. So yajl parses it as a stream, and hands over numbers as text.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "import/import.h"
#include "readers.h"

#define MAX_DEPTH	32
#define MAX_KEY		64	/* longer ones are cut, as no key that is of use has that length */
#define MAX_TOKEN_MIB	4

/* A path names the keys that lead to a value. Arrays leave no trace in it. */
#define ROOT		"/rocprofiler-sdk-tool"
#define AGENT		"/agents"
#define COUNTER		"/counters"
#define SYMBOL		"/kernel_symbols"
#define DISPATCH	"/callback_records/counter_collection"
#define RECORD		DISPATCH "/records"

enum field {
	PID, AGENT_HANDLE, COUNTER_HANDLE, COUNTER_NAME, SYMBOL_ID, SYMBOL_NAME, DISPATCH_ID,
	DISPATCH_AGENT, DISPATCH_KERNEL, START, END, RECORD_COUNTER, RECORD_VALUE, FIELDS
};

static const char *const field_paths[FIELDS] = {
	[PID] = "/metadata/pid",
	[AGENT_HANDLE] = AGENT "/id/handle",
	[COUNTER_HANDLE] = COUNTER "/id/handle",
	[COUNTER_NAME] = COUNTER "/name",
	[SYMBOL_ID] = SYMBOL "/kernel_id",
	[SYMBOL_NAME] = SYMBOL "/formatted_kernel_name",
	[DISPATCH_ID] = DISPATCH "/dispatch_data/dispatch_info/dispatch_id",
	[DISPATCH_AGENT] = DISPATCH "/dispatch_data/dispatch_info/agent_id/handle",
	[DISPATCH_KERNEL] = DISPATCH "/dispatch_data/dispatch_info/kernel_id",
	[START] = DISPATCH "/dispatch_data/start_timestamp",
	[END] = DISPATCH "/dispatch_data/end_timestamp",
	[RECORD_COUNTER] = RECORD "/counter_id/handle",
	[RECORD_VALUE] = RECORD "/value",
};

/* Dispatches refer to agents, counters and kernels by number. A directory has their names. */
struct directory {
	struct name_table numbers;
	char **names;
};

struct reader {
	struct store *store;
	struct agents *agents;
	struct place place;
	struct directory gpus, counters, kernels;
	/* Dispatches came before the directories, as after sorting by key, and were skipped. */
	bool needs_second_reading;
	size_t blocks_in_token;

	char path[MAX_DEPTH * (MAX_KEY + 1) + 1];
	size_t path_lengths[MAX_DEPTH], depth;
	char *fields[FIELDS];	/* of the objects that are open; NULL if not met */
	struct agent agent;
};

bool is_rocprofv3_json(const struct input *input)
{
	return container_of(input) == CONTAINER_JSON && strstr(input->block, &ROOT[1]);
}

static const char *required(const struct reader *reader, enum field field)
{
	if (!reader->fields[field])
		fail_in(&reader->place, "%s is missing", field_paths[field] + 1);
	return reader->fields[field];
}

static void enter(struct directory *directory, const char *number, const char *name)
{
	size_t known = directory->numbers.count, index = add_name(&directory->numbers, number);

	if (index == known)
		directory->names = with_room(directory->names, known, sizeof(*directory->names));
	else
		free(directory->names[index]);
	directory->names[index] = must(strdup(name));
}

static const char *look_up(const struct reader *reader, const struct directory *directory,
			   enum field field)
{
	size_t index = find_name(&directory->numbers, required(reader, field));

	if (index == NOT_FOUND)
		fail_in(&reader->place, "%s is %.30s, which the file does not describe",
			field_paths[field] + 1, reader->fields[field]);
	return directory->names[index];
}

static void free_directory(struct directory *directory)
{
	for (size_t i = 0; i < directory->numbers.count; i++)
		free(directory->names[i]);
	free(directory->names);
	free_names(&directory->numbers);
}

static void end_agent(struct reader *reader)
{
	char label[CELL_SIZE];

	snprintf(label, sizeof(label), "Agent %.0f", reader->agent.facts[LOGICAL_NODE]);
	enter(&reader->gpus, required(reader, AGENT_HANDLE), label);
	agents_add(reader->agents, &reader->place, reader->agent);
	reader->agent = (struct agent){};
}

/* A counter has a record for each of its instances. rocprofv3's CSV has their sum, and so do we. */
static void end_record(struct reader *reader)
{
	const char *name = look_up(reader, &reader->counters, RECORD_COUNTER);
	struct number number = parse_number(required(reader, RECORD_VALUE));

	if (number.kind > NUMBER_GAP || number.mark == ',')
		fail_in(&reader->place, "%s is \"%.30s\", which is not a number", name,
			reader->fields[RECORD_VALUE]);
	store_add(reader->store, &reader->place, store_counter(reader->store, &reader->place, name),
		  (double)number.value);
}

static void end_dispatch(struct reader *reader)
{
	struct origin origin = {
		.place = reader->place,
		.id = required(reader, DISPATCH_ID),
		.kernel = look_up(reader, &reader->kernels, DISPATCH_KERNEL),
		.gpu = look_up(reader, &reader->gpus, DISPATCH_AGENT),
		.process = reader->fields[PID] ?: "",
		.die = NO_DIE,
		.is_whole_pass = true,
	};

	parse_times(reader->fields[START] ?: "", reader->fields[END] ?: "", &origin);
	store_end_part(reader->store, &origin);
}

/* The path below ROOT, or an empty one outside ROOT. */
static const char *inner_path(const struct reader *reader)
{
	return strncmp(reader->path, ROOT "/", sizeof(ROOT)) ? "" : reader->path + strlen(ROOT);
}

static void forget_fields(struct reader *reader, const char *path)
{
	for (enum field field = 0; field < FIELDS; field++) {
		if (strncmp(field_paths[field], path, strlen(path)) != 0)
			continue;
		free(reader->fields[field]);
		reader->fields[field] = NULL;
	}
}

/* Returns false if the object at @path is of no use by itself. */
static bool take_object(struct reader *reader, const char *path)
{
	bool is_record = !strcmp(path, RECORD);

	if (!strcmp(path, AGENT)) {
		end_agent(reader);
	} else if (!strcmp(path, COUNTER)) {
		enter(&reader->counters, required(reader, COUNTER_HANDLE),
		      required(reader, COUNTER_NAME));
	} else if (!strcmp(path, SYMBOL)) {
		enter(&reader->kernels, required(reader, SYMBOL_ID), required(reader, SYMBOL_NAME));
	} else if (is_record || !strcmp(path, DISPATCH)) {
		if (!reader->gpus.names || !reader->counters.names || !reader->kernels.names)
			reader->needs_second_reading = true;
		if (!reader->needs_second_reading)
			(is_record ? end_record : end_dispatch)(reader);
	} else {
		return false;
	}
	return true;
}

static int on_object_start(void *context)
{
	struct reader *reader = context;

	if (reader->depth == MAX_DEPTH)
		fail_in(&reader->place, "objects nest more than %d deep", MAX_DEPTH);
	reader->path_lengths[reader->depth++] = strlen(reader->path);
	return true;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
	struct reader *reader = context;
	char *end = reader->path + reader->path_lengths[reader->depth - 1];

	*end++ = '/';
	*(char *)mempcpy(end, key, length < MAX_KEY ? length : MAX_KEY) = '\0';
	reader->blocks_in_token = 0;
	return true;
}

static int on_object_end(void *context)
{
	struct reader *reader = context;

	reader->path[reader->path_lengths[--reader->depth]] = '\0';
	if (take_object(reader, inner_path(reader)))
		forget_fields(reader, inner_path(reader));
	return true;
}

static int on_number(void *context, const char *text, size_t length)
{
	struct reader *reader = context;
	const char *path = inner_path(reader);

	reader->blocks_in_token = 0;
	for (enum field field = 0; field < FIELDS; field++) {
		if (strcmp(path, field_paths[field]) != 0)
			continue;
		free(reader->fields[field]);
		reader->fields[field] = must(strndup(text, length));
	}
	if (!strncmp(path, AGENT "/", sizeof(AGENT))) {
		char *copy = must(strndup(text, length));

		agent_set(&reader->agent, path + sizeof(AGENT), copy);
		free(copy);
	}
	return true;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
	return on_number(context, (const char *)text, length);
}

static int on_null(void *context)
{
	return on_number(context, "", 0);
}

static void parse(struct reader *reader, struct input *input)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_start_map = on_object_start,
		.yajl_map_key = on_key,
		.yajl_end_map = on_object_end,
	};
	yajl_handle parser = must(yajl_alloc(&callbacks, NULL, reader));
	size_t skipped = byte_order_mark_size(input->block);

	do {
		if (++reader->blocks_in_token > (MAX_TOKEN_MIB << 20) / BLOCK_SIZE)
			fail_in(&reader->place, "a value has at most %d MiB", MAX_TOKEN_MIB);
		if (yajl_parse(parser, (unsigned char *)input->block + skipped,
			       input->size - skipped)) {
			char *problem = must(yajl_get_error(parser, false, NULL, 0));

			fail_in(&reader->place, "bad JSON at byte %zu: %.*s",
				(size_t)gztell(input->stream) - input->size + skipped +
				yajl_get_bytes_consumed(parser),
				(int)strcspn(problem, "\n"), problem);
		}
		skipped = 0;
	} while (input_next_block(input));
	if (yajl_complete_parse(parser))
		fail_in(&reader->place, "the JSON is cut short");
	yajl_free(parser);
}

void read_rocprofv3_json(struct store *store, struct agents *agents, struct input *input)
{
	struct reader reader = { store, agents, { input->path } };

	if (!is_rocprofv3_json(input))
		errx(1, "%s is not rocprofv3's JSON: it does not begin with the key %s",
		     input->path, &ROOT[1]);
	parse(&reader, input);
	if (reader.needs_second_reading) {
		if (!reader.gpus.names || !reader.counters.names || !reader.kernels.names)
			fail_in(&reader.place, "agents, counters or kernel_symbols is missing");
		if (gzrewind(input->stream) || !input_next_block(input))
			fail_in(&reader.place,
				"its keys are not in rocprofv3's order, so it cannot be read from a pipe");
		reader.needs_second_reading = false;
		parse(&reader, input);
	}
	forget_fields(&reader, "");
	free_directory(&reader.gpus);
	free_directory(&reader.counters);
	free_directory(&reader.kernels);
}
