// SPDX-License-Identifier: MIT
/* Parsing a command's arguments, and printing its help, from the table of options.c. */
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "guess.h"
#include "options.h"
#include "select/select.h"

/* For a long option, getopt_long() returns this plus the option's id, which no letter equals. */
#define LONG_OPTION	(UCHAR_MAX + 1)

void bad_usage(const struct command *command, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprint_message(0, format, args);
	va_end(args);
	fprintf(stderr, "usage: gputally %s %s\n", command->name, command->synopsis);
	exit(EXIT_USAGE);
}

static bool takes(const struct command *command, enum option_id id)
{
	for (const enum option_id *taken = command->options; *taken != OPT_COUNT; taken++)
		if (*taken == id)
			return true;
	return false;
}

static void print_option_help(const struct command *command, enum option_id id)
{
	const struct known_option *option = &known_options[id];
	char formats[NAME_SIZE];

	if (option->letter)
		printf("  -%c,", option->letter);
	else
		fputs("     ", stdout);
	printf(" --%s %-*s%s\n", option->name, 17 - (int)strlen(option->name),
	       option->argument ?: "",
	       id == OPT_FORMAT ? name_printers(command->prints, " or ", formats) : option->help);
}

static void print_help(const struct command *command)
{
	printf("usage: gputally %s %s\n%s\n\n", command->name, command->synopsis, command->purpose);
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		if (id != OPT_HELP && takes(command, id))
			print_option_help(command, id);
	print_option_help(command, OPT_HELP);
	putchar('\n');
	for (const char *line = command->examples; *line; line += *line == '\n') {
		printf("example: gputally %.*s\n", (int)strcspn(line, "\n"), line);
		line += strcspn(line, "\n");
	}
}

static void check_operands(const struct command *command, const struct options *options, int count)
{
	if (command->operand && !count)
		bad_usage(command, "%s is missing", command->operand);
	if (command->max_operands >= 0 && count > command->max_operands)
		bad_usage(command, "unexpected argument \"%s\"",
			  options->operands[command->max_operands]);
	if (command->needs_output && !options->output)
		bad_usage(command, "-o FILE is missing");
}

static void refuse_option(const struct command *command, const char *given)
{
	char name[NAME_SIZE];
	struct guess guess = { name };

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(given + 2, "="), given + 2);
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		if (takes(command, id))
			offer(&guess, known_options[id].name);
	if (guess.best && guess.distance)
		bad_usage(command, "%s has no option %s: did you mean --%s?", command->name, given,
			  guess.best);
	bad_usage(command, "%s has no option %s", command->name, given);
}

struct long_options {
	struct option list[OPT_COUNT * MAX_OPTION_NAME + 1];
	char names[OPT_COUNT * MAX_OPTION_NAME][MAX_OPTION_NAME + 1];
	size_t count;
};

/* Makes the first @length letters of an option's name stand for the option. */
static void add_long_option(struct long_options *longs, enum option_id id, size_t length)
{
	const struct known_option *option = &known_options[id];
	char *name = longs->names[longs->count];

	snprintf(name, sizeof(*longs->names), "%.*s", (int)length, option->name);
	longs->list[longs->count++] =
		(struct option){ name, !!option->argument, NULL, LONG_OPTION + (int)id };
	longs->list[longs->count] = (struct option){};
}

/*
 * getopt_long() refuses an abbreviation that fits two options, so a new option
 * would break scripts. But it takes the first exact match. So the list has every
 * name in full, and then every abbreviation as if that were a name.
 */
static const struct option *long_options(const struct command *command)
{
	static struct long_options longs;

	longs.count = 0;
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		if (takes(command, id))
			add_long_option(&longs, id, strlen(known_options[id].name));
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		for (size_t length = 1;
		     takes(command, id) && length < strlen(known_options[id].name); length++)
			add_long_option(&longs, id, length);
	return longs.list;
}

static void short_options(const struct command *command, char *letters)
{
	/* With "+", parsing stops at the program to run, whose options are its own. */
	letters = stpcpy(letters, command->max_operands < 0 ? "+:" : ":");
	for (enum option_id id = 0; id < OPT_COUNT; id++) {
		if (!takes(command, id) || !known_options[id].letter)
			continue;
		*letters++ = known_options[id].letter;
		if (known_options[id].argument)
			*letters++ = ':';
	}
	*letters = '\0';
}

/* @code is what getopt_long() returned for an option that @command takes. */
static enum option_id id_of(const struct command *command, int code)
{
	const enum option_id *id = command->options;

	if (code >= LONG_OPTION)
		return code - LONG_OPTION;
	while (known_options[*id].letter != code)
		id++;
	return *id;
}

void parse_options(const struct command *command, int argc, char **argv, struct options *options)
{
	const struct option *longs = long_options(command);
	char shorts[2 * OPT_COUNT + 3];
	int code;

	begin_file_records();
	short_options(command, shorts);
	options->source = &any_source;
	options->printer = command->printer ?: &table_printer;
	options->limits = must(calloc(argc, sizeof(*options->limits)));
	options->devices = must(calloc(argc, sizeof(*options->devices)));
	options->catalogs = must(calloc(argc, sizeof(*options->catalogs)));
	while ((code = getopt_long(argc, argv, shorts, longs, NULL)) != -1) {
		if (code == ':')
			bad_usage(command, "%s needs a value", argv[optind - 1]);
		if (code == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
			bad_usage(command, "%s has no option -%c", command->name, optopt);
		if (code == '?')
			refuse_option(command, argv[optind - 1]);
		if (id_of(command, code) == OPT_HELP) {
			print_help(command);
			exit(EXIT_SUCCESS);
		}
		apply_option(command, options, id_of(command, code), optarg);
	}
	options->operands = argv + optind;
	check_operands(command, options, argc - optind);
	check_combination(command, options);
}
