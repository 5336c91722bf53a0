// SPDX-License-Identifier: MIT
/* Finishing a parsed set: everything that can be wrong with it is found while the line is known. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "catalog/expr/program.h"

#define MAX_SPELLINGS	16	/* of one name, which are searched one by one */

static const char *name_of(const struct gputally_metric *metric)
{
	return metric->attributes[METRIC_NAME].text;
}

static int compare_names(const void *left, const void *right)
{
	const struct gputally_metric *const *a = left, *const *b = right;

	return strcasecmp(name_of(*a), name_of(*b)) ?: strcmp(name_of(*a), name_of(*b)) ?:
	       (*a > *b) - (*a < *b);
}

static int index_metrics(struct gputally_set *set, unsigned int *line, struct gputally_error *error)
{
	set->by_name = calloc(set->metric_count, sizeof(struct gputally_metric *));
	if (!set->by_name)
		return tally_no_memory(error);
	for (size_t i = 0; i < set->metric_count; i++)
		set->by_name[i] = &set->metrics[i];
	qsort(set->by_name, set->metric_count, sizeof(struct gputally_metric *), compare_names);

	for (size_t i = 1; i < set->metric_count; i++) {
		const struct attribute *first = &set->by_name[i - 1]->attributes[METRIC_NAME];

		if (!strcmp(first->text, name_of(set->by_name[i]))) {
			*line = set->by_name[i]->attributes[METRIC_NAME].line;
			return tally_fail(error, EINVAL, "metric %s was already defined on line %u",
					  first->text, first->line);
		}
		if (i >= MAX_SPELLINGS &&
		    !strcasecmp(name_of(set->by_name[i - MAX_SPELLINGS]),
				name_of(set->by_name[i]))) {
			*line = first->line;
			return tally_fail(error, EINVAL,
					  "at most %d names may differ in letter case alone",
					  MAX_SPELLINGS);
		}
	}
	return 0;
}

static int check_blocks(const struct gputally_set *set, unsigned int *line,
			struct gputally_error *error)
{
	unsigned int lists_seen = 0;

	for (size_t i = 0; i < set->block_count; i++) {
		const struct register_block *block = &set->blocks[i];

		if (!block->when.text && (lists_seen & 1U << block->list)) {
			*line = block->line;
			return tally_fail(error, EINVAL,
					  "these registers would replace an earlier list of their kind: join the two, or add a \"when\"");
		}
		lists_seen |= 1U << block->list;
	}
	return 0;
}

static int check_expressions(struct program *program, const struct gputally_set *set)
{
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < set->metric_count; i++) {
		const struct attribute *attributes = set->metrics[i].attributes;

		ret = tally_compile_metric(program, &set->metrics[i]);
		if (ret >= 0 && attributes[METRIC_MAX].text)
			ret = tally_compile(program, &attributes[METRIC_MAX]);
		if (ret >= 0)
			ret = tally_compile_condition(program, &attributes[METRIC_WHEN]);
	}
	for (size_t i = 0; ret >= 0 && i < set->block_count; i++)
		ret = tally_compile_condition(program, &set->blocks[i].when);
	return ret < 0 ? ret : 0;
}

/* A failure sets *@line. */
int tally_set_complete(struct gputally_set *set, unsigned int *line, struct gputally_error *error)
{
	const struct attribute *name = &set->attributes[SET_NAME];
	const char *chips = set->attributes[SET_CHIPS].text;
	bool is_extension = set->attributes[SET_EXTENDS].text;
	struct program program;
	int ret;

	if ((chips ? !*chips : !is_extension) || !set->metric_count) {
		*line = name->line;
		return tally_fail(error, EINVAL, "set %s has no %s", name->text,
				  set->metric_count ? "\"chips\" line, such as \"chips: gen12\"" :
						      "metric");
	}
	ret = index_metrics(set, line, error) ?: check_blocks(set, line, error);
	if (ret)
		return ret;
	/* Its formulas make sense only beside those of the set that it extends: see extend.c. */
	if (is_extension) {
		set->added_count = set->metric_count;
		set->metric_count = 0;
		return 0;
	}

	/* With no target, every constant and counter is n/a, but the types are the same. */
	ret = tally_program_init(&program, set, NULL, error) ?: check_expressions(&program, set);
	if (ret && program.error_line)
		*line = program.error_line;
	tally_program_fini(&program);
	return ret;
}
