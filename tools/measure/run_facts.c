// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "run_facts.h"

#define MAX_COMMAND_SIZE	4096
#define PLAIN_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

#define ENDING_KEY		"run.ended_by"
#define ROCM_TROUBLE_KEY	"run.rocm"
#define EXIT_STATUS_KEY		"run.exit_status"

static const struct {
	const char *key;
	size_t offset;
} texts[] = {
	{ "run.command", offsetof(struct run_facts, command) },
	{ "run.date", offsetof(struct run_facts, date) },
	{ "run.host", offsetof(struct run_facts, host) },
	{ "run.kernel", offsetof(struct run_facts, kernel) },
	{ "run.version", offsetof(struct run_facts, version) },
	{ ROCM_TROUBLE_KEY, offsetof(struct run_facts, rocm_trouble) },
};

static const char *const ending_names[] = {
	[ENDING_COMMAND] = "command",
	[ENDING_TIME] = "time",
	[ENDING_SIGNAL] = "signal",
	[ENDING_FAILURE] = "failure",
};

static char **text_of(const struct run_facts *facts, size_t index)
{
	return (char **)((char *)facts + texts[index].offset);
}

static void put_quoted(const char *word, FILE *out)
{
	if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	}
	fputc('\'', out);
}

/* The words that do not fit in MAX_COMMAND_SIZE become "...". */
static char *quote_command(char *const *command)
{
	size_t size;
	char *line;
	FILE *out = must(open_memstream(&line, &size));

	for (char *const *word = command; *word; word++) {
		if (word > command)
			fputc(' ', out);
		if ((size_t)ftello(out) + strlen(*word) > MAX_COMMAND_SIZE) {
			fputs("...", out);
			break;
		}
		put_quoted(*word, out);
	}
	if (fclose(out))
		must(NULL);
	return make_printable(line);
}

void run_facts_gather(struct run_facts *facts, char *const *command)
{
	struct utsname system = {};
	time_t now = time(NULL);
	char date[NAME_SIZE];
	struct tm fields;

	uname(&system);
	strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&now, &fields));
	*facts = (struct run_facts){
		.command = *command ? quote_command(command) : NULL,
		.date = printable(date),
		.host = printable(system.nodename),
		.kernel = printable(system.release),
		.version = printable(VERSION),
	};
}

void run_facts_free(struct run_facts *facts)
{
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		free(*text_of(facts, i));
	*facts = (struct run_facts){};
}

const char *run_ending_name(enum run_ending ending)
{
	return ending_names[ending];
}

int run_facts_write_start(const struct run_facts *facts, FILE *file, struct gputally_error *error)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(texts); i++)
		if (*text_of(facts, i))
			ret = gputally_recording_note(file, texts[i].key, *text_of(facts, i),
						      error);
	return ret;
}

/* The status comes first, so that a file that is cut between the two notes claims no success. */
int run_facts_write_end(const struct run_facts *facts, FILE *file, struct gputally_error *error)
{
	char status[NAME_SIZE];
	int ret = 0;

	snprintf(status, sizeof(status), "%d", facts->exit_status);
	if (facts->rocm_trouble)
		ret = gputally_recording_note(file, ROCM_TROUBLE_KEY, facts->rocm_trouble, error);
	if (!ret && facts->ending == ENDING_COMMAND)
		ret = gputally_recording_note(file, EXIT_STATUS_KEY, status, error);
	if (!ret && facts->ending)
		ret = gputally_recording_note(file, ENDING_KEY, ending_names[facts->ending], error);
	return ret;
}

void run_facts_read(struct run_facts *facts, const char *key, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (strcmp(key, texts[i].key) != 0)
			continue;
		free(*text_of(facts, i));
		*text_of(facts, i) = printable(value);
	}
	if (!strcmp(key, EXIT_STATUS_KEY))
		facts->exit_status = (int)strtol(value, NULL, 10);
	for (size_t i = ENDING_COMMAND; i < ARRAY_SIZE(ending_names); i++)
		if (!strcmp(key, ENDING_KEY) && !strcmp(value, ending_names[i]))
			facts->ending = i;
}
