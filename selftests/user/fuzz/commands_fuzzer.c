// SPDX-License-Identifier: MIT
/*
 * The command on files: Intel's XML, rocprofiler's XML, YAML, input files and results,
 * and all that it prints of those, of catalogs and of recordings.
 *
 * A byte for the command line, from "0" on in ASCII. Then, as parts, the files "a", "b" and "c".
 */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"
#include "exits.h"
#include "fuzz.h"

#define MAX_WORDS	12

static const struct line {
	const struct command *command;
	const char *words[MAX_WORDS];
} lines[] = {
	{ &import_command, { "import", "a", "-o", "-" } },
	{ &plan_command, { "plan", "--chip=gfx90a", "--input=a" } },
	{ &report_command, { "report", "a", "--sysinfo=b", "--catalog=c", "--format=csv" } },
	{ &report_command, { "report", "a", "--sysinfo=b", "--catalog=c", "--format=json",
			     "--summary", "--per-instance" } },
	{ &report_command, { "report", "a", "--details", "--format=json" } },
	{ &report_command, { "report", "a", "--by=marker", "--per-instance" } },
	{ &export_command, { "export", "a", "--to=i915-perf", "-o", "-" } },
	{ &explain_command, { "explain", "Busy", "a", "--format=json" } },
	{ &export_command, { "export", "a", "--to=perfetto", "-o", "-" } },
	{ &diff_command, { "diff", "a", "b", "--by=marker", "--fail-above=Busy=5%" } },
	{ &diff_command, { "diff", "a", "b", "--format=json" } },
	{ &diff_command, { "diff", "a", "b", "--by=kernel", "--fail-above=GpuTime=5%" } },
	{ &report_command, { "report", "a", "b", "c" } },
	{ &report_command, { "report", "a", "--by=kernel" } },
	{ &report_command, { "report", "a", "b", "--by=kernel", "--format=json" } },
	{ &explain_command, { "explain", "VALUInsts", "a" } },
};

static const char *const files[] = { "a", "b", "c" };
static char *folder;

static void remove_folder(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(files[i]);
	rmdir(folder);
}

static void write_files(struct input *input)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		FILE *file = must(fopen(files[i], "w"));
		size_t size;
		char *bytes = take_part(input, &size);

		fwrite(bytes, 1, size, file);
		assert(!fclose(file));
		free(bytes);
	}
}

static void run_line(void *context)
{
	const struct line *line = context;
	struct options options = {};
	char *argv[MAX_WORDS] = {};
	int argc;

	/* The command may write to its arguments. The copies are freed with all that it leaves. */
	for (argc = 0; line->words[argc]; argc++)
		argv[argc] = must(strdup(line->words[argc]));
	optind = 0;
	parse_options(line->command, argc, argv, &options);
	line->command->run(&options);
}

/* It leaves the starting folder, so give libFuzzer absolute paths. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	const struct line *line = &lines[take_number(&input, 1) % ARRAY_SIZE(lines)];

	if (!folder) {
		folder = must(strdup("/dev/shm/gputally-fuzz-XXXXXX"));
		assert(mkdtemp(folder) && !chdir(folder) && !atexit(remove_folder));
	}
	write_files(&input);
	run_as_process(run_line, (void *)line);
	return 0;
}
