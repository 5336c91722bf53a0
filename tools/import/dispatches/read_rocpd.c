// SPDX-License-Identifier: MIT
/*
 * rocpd, the SQLite database that rocprofv3 writes by default. Its tables have the run's id in
 * their names, and change between versions, so only the views that it offers to tools are read.
 */
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "readers.h"

/* A view is a program that comes with the file, so its work is limited by the file's size. */
#define STEPS_PER_BYTE	100
#define MAX_TEXT	(4 << 20)

#define SELECT_AGENTS \
	"SELECT name, absolute_index, logical_index, extdata FROM rocpd_info_agent WHERE type = 'GPU'"
#define SELECT_KEYS	"SELECT key, value FROM json_each(?)"
/* The view has a row for each counter of a dispatch, with the sum over its instances. */
#define SELECT_COUNTS \
	"SELECT dispatch_id, kernel_name, 'Agent ' || agent_log_index, pid, start, \"end\", counter_name, value FROM counters_collection"

enum count_column { ID, KERNEL, GPU, PROCESS, START, END, NAME, VALUE };

struct database {
	sqlite3 *handle;
	struct place place;
	off_t work_left;	/* in units of STEPS_PER_BYTE */
};

static int is_out_of_work(void *context)
{
	struct database *database = context;

	return --database->work_left < 0;
}

__attribute__((noreturn))
static void fail_database(const struct database *database)
{
	if (database->work_left < 0)
		fail_in(&database->place, "its views take more work than those of rocpd do");
	fail_in(&database->place, "cannot read it as a rocpd database: %s",
		sqlite3_errmsg(database->handle));
}

static void open_database(struct database *database, const struct input *input)
{
	/* SQLite gives a meaning to names that start with "file:" or ":". */
	char *path = realpath(input->path, NULL);
	struct stat status;

	*database = (struct database){ .place = { input->path } };
	if (!gzdirect(input->stream) || !strcmp(input->path, "-") || !path || stat(path, &status) ||
	    !S_ISREG(status.st_mode))
		fail_in(&database->place,
			"a database must be a file, not a pipe, and not be compressed");
	database->work_left = status.st_size;
	if (sqlite3_open_v2(path, &database->handle, SQLITE_OPEN_READONLY, NULL))
		fail_database(database);
	free(path);
	sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, MAX_TEXT);
	sqlite3_progress_handler(database->handle, STEPS_PER_BYTE, is_out_of_work, database);
}

static sqlite3_stmt *prepare(const struct database *database, const char *query)
{
	sqlite3_stmt *statement;

	if (sqlite3_prepare_v2(database->handle, query, -1, &statement, NULL))
		fail_database(database);
	return statement;
}

/* After the last row, frees @statement and returns false. */
static bool next_row(const struct database *database, sqlite3_stmt *statement)
{
	int status = sqlite3_step(statement);

	if (status == SQLITE_ROW)
		return true;
	if (status != SQLITE_DONE)
		fail_database(database);
	sqlite3_finalize(statement);
	return false;
}

static const char *text_at(sqlite3_stmt *row, int column)
{
	return (const char *)sqlite3_column_text(row, column) ?: "";
}

bool is_rocpd(const struct input *input)
{
	struct database database;
	sqlite3_stmt *statement;
	bool has_view;

	if (container_of(input) != CONTAINER_SQLITE)
		return false;
	open_database(&database, input);
	statement = prepare(&database,
			    "SELECT 1 FROM sqlite_master WHERE name = 'counters_collection'");
	has_view = next_row(&database, statement);
	if (has_view)
		sqlite3_finalize(statement);
	sqlite3_close(database.handle);
	return has_view;
}

/* The column extdata has, as JSON, all that agent_info.csv would have. */
static void read_agents(const struct database *database, struct agents *agents)
{
	sqlite3_stmt *row = prepare(database, SELECT_AGENTS);

	while (next_row(database, row)) {
		sqlite3_stmt *key = prepare(database, SELECT_KEYS);
		struct agent agent = { .is_gpu = true };

		agent_set(&agent, "name", text_at(row, 0));
		agent_set(&agent, "node_id", text_at(row, 1));
		agent_set(&agent, "logical_node_id", text_at(row, 2));
		sqlite3_bind_text(key, 1, text_at(row, 3), -1, SQLITE_STATIC);
		while (next_row(database, key))
			agent_set(&agent, text_at(key, 0), text_at(key, 1));
		agents_add(agents, &database->place, agent);
	}
}

static void end_part(struct store *store, const struct place *place, char *texts[NAME])
{
	struct origin origin = {
		*place, texts[ID], texts[KERNEL], texts[GPU], texts[PROCESS], .die = NO_DIE
	};

	if (!texts[ID])
		return;
	parse_times(texts[START], texts[END], &origin);
	store_end_part(store, &origin);
	for (int i = 0; i < NAME; i++) {
		free(texts[i]);
		texts[i] = NULL;
	}
}

static void read_counts(const struct database *database, struct store *store)
{
	sqlite3_stmt *row = prepare(database, SELECT_COUNTS);
	const struct place *place = &database->place;
	char *texts[NAME] = {};		/* of the part that is being read */

	while (next_row(database, row)) {
		int type = sqlite3_column_type(row, VALUE);
		bool is_number = type == SQLITE_FLOAT || type == SQLITE_INTEGER;

		for (int i = 0; i < NAME && texts[ID]; i++)
			if (strcmp(texts[i], text_at(row, i)) != 0)
				end_part(store, place, texts);
		for (int i = 0; i < NAME && !texts[i]; i++)
			texts[i] = must(strdup(text_at(row, i)));
		store_add(store, place, store_counter(store, place, text_at(row, NAME)),
			  is_number ? sqlite3_column_double(row, VALUE) : NAN);
	}
	end_part(store, place, texts);
}

void read_rocpd(struct store *store, struct agents *agents, const struct input *input)
{
	struct database database;

	open_database(&database, input);
	read_agents(&database, agents);
	read_counts(&database, store);
	sqlite3_close(database.handle);
}
