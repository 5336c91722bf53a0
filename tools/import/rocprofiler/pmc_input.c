// SPDX-License-Identifier: MIT
/* rocprofiler's input files. In the text form, each "pmc:" line names the counters of one run. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "pmc_input.h"

#define MAX_PASSES	1024
#define BLANKS		" \t"

#define FILTER_IGNORED \
	"%s:%u: \"%.60s%s\" is ignored, because gputally measures the whole GPU, chosen with -d"

#define fail(input, format, ...) \
	errx(1, "%s:%u: " format, (input)->path, (input)->line, ##__VA_ARGS__)

/* NAME, NAME[selector], BLOCK:event or BLOCK[selector]:event */
static bool is_counter(const char *name)
{
	const char *at = name + strspn(name, NAME_CHARACTERS);
	size_t length;

	if (at == name || isdigit((unsigned char)*name))
		return false;
	if (*at == '[') {
		length = strspn(++at, NAME_CHARACTERS ".");
		if (!length || at[length] != ']')
			return false;
		at += length + 1;
	}
	if (*at == ':' && isdigit((unsigned char)at[1]))
		at += 1 + strspn(at + 1, "0123456789");
	return !*at;
}

/* rocprofv3 can count a counter on one GPU alone, as in SQ_WAVES:device=0. */
static void remove_device(const struct pmc_input *input, char *name)
{
	char *qualifier = strcasestr(name, ":device=");

	if (!qualifier)
		return;
	warnx(FILTER_IGNORED, input->path, input->line, qualifier, "");
	*qualifier = '\0';
}

void add_pmc_pass(struct pmc_input *input, char *names)
{
	const char *previous = NULL;
	char *pass = NULL, *name;
	size_t size;
	FILE *out = must(open_memstream(&pass, &size));

	while ((name = strsep(&names, NAME_SEPARATORS "\"\n"))) {
		if (!*name)
			continue;
		remove_device(input, name);
		if (!is_counter(name))
			fail(input, "\"%.60s\" is not NAME, NAME[i], BLOCK:event or BLOCK[i]:event",
			     name);
		if (accumulator_suffix(name) && (!previous || !strcasestr(previous, "LEVEL")))
			fail(input, "%s must come right after the level that it adds up", name);
		fprintf(out, "%s%s%s", previous ? "," : "",
			accumulator_suffix(name) ? previous : name, accumulator_suffix(name) ?: "");
		previous = name;
	}
	if (fclose(out))
		must(NULL);
	input->bytes += size;
	if (!previous)
		free(pass);
	else if (input->count == MAX_PASSES)
		fail(input, "a file has at most %d pmc lines", MAX_PASSES);
	else if (input->bytes > 2 * PMC_INPUT_MAX_MIB << 20)
		fail(input, "the passes have more than %d MiB of names", 2 * PMC_INPUT_MAX_MIB);
	else
		input->passes[input->count++] = pass;
}

static void parse_line(struct pmc_input *input, char *line)
{
	char *key = line + strspn(line, NAME_SEPARATORS);
	char *end = key + strspn(key, NAME_CHARACTERS), *values = end + strspn(end, BLANKS);
	bool has_colon = *values == ':' || *values == '=';

	if (!*key)
		return;
	if (!has_colon && (input->in_body || (end == key + 3 && !strncasecmp(key, "pmc", 3))))
		fail(input, "expected \"pmc: NAME...\", not \"%.60s\"", key);
	if (!has_colon) {
		warnx("%s:%u: this line has no \"pmc:\", so it is taken as a title", input->path,
		      input->line);
		return;
	}
	*end = '\0';
	values++;
	input->in_body = true;
	if (!strcasecmp(key, "pmc"))
		add_pmc_pass(input, values);
	else if (strcasecmp(key, "range") != 0 && strcasecmp(key, "gpu") != 0 &&
		 strcasecmp(key, "kernel") != 0)
		fail(input, "the keys are pmc, range, gpu and kernel, not \"%.60s\"", key);
	else if (values[strspn(values, NAME_SEPARATORS)])	/* an empty one filters nothing */
		warnx(FILTER_IGNORED, input->path, input->line, key, ":");
}

static void read_lines(struct pmc_input *input, char *text, size_t size)
{
	for (char *line = text, *end; line <= text + size; line = end + 1) {
		bool is_last_of_line;

		line += byte_order_mark_size(line);
		end = line + strcspn(line, "\r\n");
		is_last_of_line = ends_line(end);
		line[strcspn(line, "#\r\n")] = '\0';
		parse_line(input, line);
		input->line += is_last_of_line;
	}
}

char **read_pmc_input(const char *path)
{
	struct pmc_input input = { .path = path, .line = 1 };
	size_t size;
	char *text = read_file(path, "a pmc input file", PMC_INPUT_MAX_MIB, &size);

	check_text(path, text, size);
	input.passes = must(calloc(MAX_PASSES + 1, sizeof(*input.passes)));
	if (has_line_starting(text, "jobs") || has_line_starting(text, "{"))
		read_yaml_jobs(&input, text);
	else
		read_lines(&input, text, size);
	if (!input.count)
		errx(1, "%s has no \"pmc:\" line that names a counter", path);
	free(text);
	return input.passes;
}
