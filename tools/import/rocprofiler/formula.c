// SPDX-License-Identifier: MIT
/*
 * From rocprofiler's formulas to the catalog's expressions. Operators and brackets
 * mean the same in both, so they are copied, and only operands are rewritten.
 */
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "definitions.h"

#define MAX_DEPTH	32
#define MAX_NUMBER	65535	/* of an event or an instance */
#define NAME_SIZE	128
#define ACCUMULATOR	"SQ_ACCUM_PREV"

struct translator {
	const struct definitions *all;
	const struct section *section;
	struct name_entry *entry;
	const char *at;
	FILE *out;
	int depth;
	const struct name_entry *level;	/* what XML's accumulator follows */
};

struct word {
	const char *theirs, *ours;
};

static const struct word constants[] = {
	{ "SE_NUM", "$SE_NUM" }, { "CU_NUM", "$CU_NUM" }, { "SIMD_NUM", "$SIMD_NUM" },
	{ "XCC_NUM", "$XCC_NUM" }, { "LDS_BANKS", "$LDS_BANKS" },
	{ "MAX_WAVE_SIZE", "$MAX_WAVE_SIZE" }, { "wave_front_size", "$MAX_WAVE_SIZE" },
	{ "simd_count", "$SIMD_NUM" }, { "simd_per_cu", "($SIMD_NUM / $CU_NUM)" },
	{ "array_count", "$ARRAY_NUM" }, { "simd_arrays_per_engine", "($ARRAY_NUM / $SE_NUM)" }, {}
};

static const struct word reductions[] = {
	{ "sum", "sum" }, { "avr", "avg" }, { "min", "min" }, { "max", "max" }, {}
};

/* In the order of a selector. */
static const struct word axes[] = {
	{ "DIMENSION_SHADER_ENGINE", "se" }, { "DIMENSION_SHADER_ARRAY", "sa" },
	{ "DIMENSION_INSTANCE", "instance" }, {}
};

static bool expression(struct translator *t);
static void translate_at(const struct definitions *all, const struct section *section,
			 struct name_entry *entry, int depth);

static const struct word *find_word(const struct word *words, const char *name)
{
	for (; words->theirs; words++)
		if (!strcasecmp(words->theirs, name))
			return words;
	return NULL;
}

/* Like every step below, returns false once the entry has a problem. */
__attribute__((format(printf, 2, 3)))
static bool refuse(struct translator *t, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (vasprintf(&t->entry->problem, format, args) < 0)
		must(NULL);
	va_end(args);
	return false;
}

static bool unexpected(struct translator *t, const char *wanted)
{
	if (!*t->at)
		return refuse(t, "its formula ends where %s belongs", wanted);
	return refuse(t, "its formula has \"%.1s\" at character %td, where %s belongs", t->at,
		      t->at - t->entry->definition->formula + 1, wanted);
}

static char peek(struct translator *t)
{
	t->at += strspn(t->at, " \t\r\n");
	return *t->at;
}

static bool accept(struct translator *t, char character)
{
	if (peek(t) != character)
		return false;
	t->at++;
	return true;
}

static bool expect(struct translator *t, const char *character)
{
	return accept(t, *character) || unexpected(t, character);
}

static bool read_name(struct translator *t, char name[NAME_SIZE])
{
	size_t length = isdigit((unsigned char)peek(t)) ? 0 : strspn(t->at, NAME_CHARACTERS);

	snprintf(name, NAME_SIZE, "%.*s", (int)length, t->at);
	if (!length || length >= NAME_SIZE)
		return unexpected(t, "a name");
	t->at += length;
	return true;
}

/* -1 unless @text starts with a small whole number. */
static long small_number(const char *text, const char **end)
{
	char *after;
	long number = strtol(text, &after, strncasecmp(text, "0x", 2) ? 10 : 16);

	*end = after;
	return isdigit((unsigned char)*text) && number <= MAX_NUMBER ? number : -1;
}

static bool read_index(struct translator *t, long *index)
{
	const char *end;

	peek(t);
	*index = small_number(t->at, &end);
	if (*index < 0)
		return unexpected(t, "the number of an instance");
	t->at = end;
	return true;
}

/* The entry that a formula names, if that has a value. */
static const struct name_entry *resolve(struct translator *t, const char *name)
{
	struct name_entry *entry = find_entry(t->section, name);

	if (entry && !entry->is_being_translated)
		translate_at(t->all, t->section, entry, t->depth);
	if (!entry)
		refuse(t, "it needs %s, which is not defined", name);
	else if (entry->is_being_translated)
		refuse(t, "it depends on itself, through %s", name);
	else if (entry->problem)
		refuse(t, "it needs %s, which is left out", name);
	else
		return entry;
	return NULL;
}

static bool write_event(struct translator *t, const struct definition *counter)
{
	const char *end;
	long event = small_number(counter->event, &end);

	if (!is_identifier(counter->block) || strlen(counter->block) >= NAME_SIZE)
		return refuse(t, "\"%.60s\" is not the name of a block", counter->block);
	if (event < 0 || *end)
		return refuse(t, "\"%.60s\" is not an event from 0 to %d", counter->event,
			      MAX_NUMBER);
	for (const char *at = counter->block; *at; at++)
		putc(toupper(*at), t->out);
	fprintf(t->out, ":%ld", event);
	return true;
}

static bool write_accumulate(struct translator *t, const struct name_entry *level, const char *name)
{
	const struct name_entry *accumulator = find_entry(t->section, name);

	if (!accumulator || accumulator->definition->formula)
		return refuse(t, "it needs the counter %s, which is not defined", name);
	if (level->definition->formula ||
	    strcasecmp(level->definition->block, accumulator->definition->block) != 0)
		return refuse(t, "it accumulates %s, which is not a counter of %s's block",
			      level->name, name);
	fprintf(t->out, "accumulate(%s, ", level->value);
	return write_event(t, accumulator->definition) && fputs(")", t->out) >= 0;
}

/* XML's sum(X,n) and its kin. The GPU's own number of instances replaces n. */
static bool xml_reduction(struct translator *t, const char *reduction)
{
	const struct name_entry *entry;
	char name[NAME_SIZE];
	long count;

	entry = read_name(t, name) ? resolve(t, name) : NULL;
	if (!entry || !expect(t, ","))
		return false;
	if (!(isdigit((unsigned char)peek(t)) ? read_index(t, &count) : read_name(t, name)))
		return false;
	/* There, an instance is already the sum over the shader engines. */
	fprintf(t->out, strcmp(reduction, "sum") ? "%s(sum(%s over se sa))" : "%s(%s)", reduction,
		entry->name);
	return true;
}

static const struct word *read_axis(struct translator *t)
{
	char name[NAME_SIZE];

	if (read_name(t, name) && !find_word(axes, name))
		refuse(t, "gputally has no axis for %s", name);
	return t->entry->problem ? NULL : find_word(axes, name);
}

/* The rest of reduce(x, op) or reduce(x, op, [DIMENSION, ...]). */
static bool finish_reduce(struct translator *t, const char *operand)
{
	const struct word *reduction, *axis;
	char name[NAME_SIZE];

	if (!expect(t, ",") || !read_name(t, name))
		return false;
	reduction = find_word(reductions, name);
	if (!reduction)
		return refuse(t, "reduce() takes sum, avr, min or max, not %s", name);
	fprintf(t->out, "%s(%s", reduction->ours, operand);
	if (accept(t, ',')) {
		if (!expect(t, "["))
			return false;
		fputs(" over", t->out);
		do {
			axis = read_axis(t);
			if (!axis)
				return false;
			fprintf(t->out, " %s", axis->ours);
		} while (accept(t, ','));
		if (!expect(t, "]"))
			return false;
	}
	putc(')', t->out);
	return true;
}

/* The operation comes after its operand there, and before it here. */
static bool reduce(struct translator *t)
{
	FILE *out = t->out;
	char *operand = NULL;
	size_t size;
	bool done;

	t->out = must(open_memstream(&operand, &size));
	done = expression(t);
	if (fclose(t->out))
		must(NULL);
	t->out = out;
	done = done && finish_reduce(t, operand);
	free(operand);
	return done;
}

/* select(X, [DIMENSION=n, ...]), where n may be in brackets of its own. */
static bool select_instances(struct translator *t)
{
	long indexes[ARRAY_SIZE(axes) - 1] = { -1, -1, -1 };
	const char *separator = "[";
	const struct name_entry *entry;
	char name[NAME_SIZE];

	if (!read_name(t, name))
		return false;
	if (!accept(t, ','))
		return refuse(t, "select() is translated only for a name, not for a formula");
	entry = resolve(t, name);
	if (!entry || !expect(t, "["))
		return false;
	do {
		const struct word *axis = read_axis(t);
		bool is_list;

		if (!axis || !expect(t, "="))
			return false;
		is_list = accept(t, '[');
		if (indexes[axis - axes] >= 0)
			return refuse(t, "select() names %s twice", axis->theirs);
		if (!read_index(t, &indexes[axis - axes]))
			return false;
		if (is_list && !accept(t, ']'))
			return refuse(t, "select() is translated only for one index on each axis");
	} while (accept(t, ','));

	fputs(entry->name, t->out);
	for (size_t i = 0; i < ARRAY_SIZE(indexes); i++) {
		if (indexes[i] < 0)
			continue;
		fprintf(t->out, "%s%s%ld", separator, i < 2 ? axes[i].ours : "", indexes[i]);
		separator = ".";
	}
	putc(']', t->out);
	return expect(t, "]");
}

static bool accumulate_level(struct translator *t)
{
	char name[NAME_SIZE];
	const struct name_entry *level = read_name(t, name) ? resolve(t, name) : NULL;

	if (!level || !expect(t, ",") || !read_name(t, name))
		return false;
	if (!strcasecmp(name, "HIGH_RES"))
		return write_accumulate(t, level, ACCUMULATOR "_HIRES");
	if (!strcasecmp(name, "LOW_RES"))
		return write_accumulate(t, level, ACCUMULATOR);
	return refuse(t, "accumulate() takes HIGH_RES or LOW_RES, not %s", name);
}

static bool call(struct translator *t, const char *name)
{
	const struct word *reduction = find_word(reductions, name);

	if (t->entry->definition->is_xml && reduction)
		return xml_reduction(t, reduction->ours);
	if (!strcasecmp(name, "reduce"))
		return reduce(t);
	if (!strcasecmp(name, "select"))
		return select_instances(t);
	if (!strcasecmp(name, "accumulate"))
		return accumulate_level(t);
	return refuse(t, "there is no function %s()", name);
}

static bool reference(struct translator *t, const char *name)
{
	const struct word *constant = find_word(constants, name);
	const struct name_entry *entry;
	long index = -1;
	bool is_summed;

	/* In XML the constants come first; YAML defines most of them itself. */
	if (constant && (t->entry->definition->is_xml || !find_entry(t->section, name)))
		return fputs(constant->ours, t->out) >= 0;
	if (t->level && accumulator_suffix(name))
		return fputs("sum(", t->out) >= 0 && write_accumulate(t, t->level, name) &&
		       fputs(")", t->out) >= 0;
	entry = resolve(t, name);
	if (!entry || (accept(t, '[') && !(read_index(t, &index) && expect(t, "]"))))
		return false;
	is_summed = t->entry->definition->is_xml && !entry->definition->formula;
	fprintf(t->out, "%s%s", is_summed ? "sum(" : "", entry->name);
	if (index >= 0)
		fprintf(t->out, "[%ld]", index);
	fputs(is_summed ? ")" : "", t->out);
	return true;
}

static bool operand(struct translator *t)
{
	char name[NAME_SIZE], *end;
	double number;

	if (accept(t, '('))
		return fputs("(", t->out) >= 0 && expression(t) && expect(t, ")") &&
		       fputs(")", t->out) >= 0;
	if (!isdigit((unsigned char)*t->at))
		return read_name(t, name) &&
		       (accept(t, '(') ? call(t, name) && expect(t, ")") : reference(t, name));
	number = strtod(t->at, &end);
	if (!isfinite(number))
		return unexpected(t, "a smaller number");
	t->at = end;
	fprintf(t->out, "%.17g", number);
	return true;
}

static bool expression(struct translator *t)
{
	const struct definition *definition = t->entry->definition;

	if (++t->depth > MAX_DEPTH)
		fail_at(definition->path, definition->line,
			"brackets and references nest more than %d deep", MAX_DEPTH);
	while (operand(t) && peek(t) && strchr("+-*/", *t->at))
		fprintf(t->out, " %c ", *t->at++);
	t->depth--;
	return !t->entry->problem;
}

/*
 * "A*0+LEVEL*0+SQ_ACCUM_PREV" is how XML puts counters in consecutive slots. Those
 * terms add nothing, and the last of them is what the accumulator adds up.
 */
static bool skip_placeholders(struct translator *t)
{
	if (!t->entry->definition->is_xml || !strcasestr(t->at, ACCUMULATOR))
		return true;
	for (;;) {
		char name[NAME_SIZE];
		int length = 0;

		if (sscanf(t->at, " %127[A-Za-z0-9_] * 0 +%n", name, &length) != 1 || !length)
			return true;
		t->at += length;
		t->level = resolve(t, name);
		if (!t->level)
			return false;
	}
}

static void translate_at(const struct definitions *all, const struct section *section,
			 struct name_entry *entry, int depth)
{
	struct translator t = { all, section, entry, entry->definition->formula };
	const char *name = entry->name;
	size_t size;

	if (entry->value || entry->problem)
		return;
	entry->is_being_translated = true;
	t.depth = depth;
	t.out = must(open_memstream(&entry->value, &size));
	if (!is_identifier(name))
		refuse(&t, "a name must be letters, digits and _");
	else if (strlen(name) >= NAME_SIZE || !strcmp(name, "start_ns") ||
		 !strcmp(name, "end_ns") || !strcmp(name, "flags"))
		refuse(&t, "a metric cannot have that name");
	else if (accumulator_suffix(name))
		refuse(&t,
		       "it adds up whichever counter is in the slot before it, so it serves only in formulas that name that one");
	else if (!t.at)
		write_event(&t, entry->definition);
	else if (skip_placeholders(&t) && expression(&t) && peek(&t))
		unexpected(&t, "an operator");
	if (fclose(t.out))
		must(NULL);
	entry->is_being_translated = false;
}

void translate(const struct definitions *all, const struct section *section,
	       struct name_entry *entry)
{
	translate_at(all, section, entry, 0);
}
