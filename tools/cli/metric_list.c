// SPDX-License-Identifier: MIT
/* The argument of -m: names of metrics, and formulas such as "Rate=100*Misses/max(Reads,1)". */
#include <string.h>

#include "options.h"

#define NAME_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

__attribute__((format(printf, 2, 3)))
static void append(char **text, const char *format, ...)
{
	char *earlier = *text, *added;
	va_list args;

	va_start(args, format);
	if (vasprintf(&added, format, args) < 0 || asprintf(text, "%s%s", earlier ?: "", added) < 0)
		must(NULL);
	va_end(args);
	free(earlier);
	free(added);
}

/* A comma within a formula's brackets does not end the formula. */
static size_t item_length(const char *list)
{
	size_t length = 0;

	for (int depth = 0; list[length] && (depth > 0 || !strchr(",;", list[length])); length++)
		depth += (list[length] == '(') - (list[length] == ')');
	return length;
}

static void add_names(struct options *options, const char *names)
{
	if (names[strspn(names, NAME_SEPARATORS)])
		append(&options->metrics, "%s%s", options->metrics ? "," : "", names);
}

/* Cuts @item at its "=", which leaves the formula's name at the end. */
static void add_formula(const struct command *command, struct options *options, char *item,
			char *equals)
{
	char *formula = equals + 1, *end = equals, *name;

	while (end > item && strchr(" \t", end[-1]))
		end--;
	for (name = end; name > item && !strchr(" \t", name[-1]);)
		name--;
	if (name == end || name + strspn(name, NAME_CHARACTERS) != end ||
	    strchr("0123456789", *name) || !formula[strspn(formula, " \t")] ||
	    strpbrk(formula, "#\r\n"))
		bad_usage(command, "\"%s\" is not a formula such as 'Rate=100*Misses/Reads'", item);
	*end = '\0';
	append(&options->formulas, "metric %s\nvalue: %s\n", name, formula);
}

void add_metric_list(const struct command *command, struct options *options, const char *list)
{
	if (!list[strspn(list, NAME_SEPARATORS)])
		bad_usage(command, "-m needs the name of a metric");
	while (*list) {
		char *item = must(strndup(list, item_length(list))), *equals = strchr(item, '=');

		list += strlen(item);
		list += !!*list;
		if (equals)
			add_formula(command, options, item, equals);
		else if (strpbrk(item, "*/+("))
			bad_usage(command, "a formula needs a name, as in -m 'Mine=%s'", item);
		add_names(options, item);
		free(item);
	}
}
