// SPDX-License-Identifier: MIT
/* The gputally command. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli/guess.h"
#include "commands/commands.h"

static const struct command *const commands[] = {
	&list_command, &top_command, &stat_command, &record_command, &mark_command, &report_command,
	&diff_command, &explain_command, &plan_command, &import_command, &export_command,
	&monitor_command, &doctor_command, &selfcheck_command,
};

static void print_help(FILE *out)
{
	fputs("usage: gputally COMMAND [OPTION...]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->purpose);
	fputs("\n\"gputally COMMAND --help\" lists a command's options, with examples.\n", out);
}

static int run(int argc, char **argv)
{
	static struct options options;
	struct guess guess = { argv[0] };

	if (!argc) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[0], "--version")) {
		puts("gputally " VERSION);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i]->name)) {
			parse_options(commands[i], argc, argv, &options);
			return commands[i]->run(&options);
		}
		offer(&guess, commands[i]->name);
	}
	if (guess.best)
		errx(EXIT_USAGE, "there is no command \"%s\": did you mean %s?", argv[0],
		     guess.best);
	warnx("there is no command \"%s\"", argv[0]);
	print_help(stderr);
	return EXIT_USAGE;
}

/* Jansson would leave out what it has no memory for, and the output would look whole. */
static void *allocate(size_t size)
{
	return must(malloc(size));
}

int main(int argc, char **argv)
{
	int status;

	json_set_alloc_funcs(allocate, free);
	status = run(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		err(1, "writing the output");
	return status;
}
