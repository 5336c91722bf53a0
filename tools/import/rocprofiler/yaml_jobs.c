// SPDX-License-Identifier: MIT
/* rocprofv3's input files in YAML, or in JSON, which a YAML parser reads too. */
#include <stdlib.h>
#include <string.h>

#include "pmc_input.h"
#include "yaml_document.h"

#define KERNEL_FILTER_IGNORED \
	"%s:%zu: \"%s\" is ignored, because gputally measures the whole GPU, chosen with -d"

/* @names is a list, or one text with blanks or commas between the names. */
static void read_pass(struct document *document, struct pmc_input *input, const yaml_node_t *names)
{
	const yaml_node_item_t *item;
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	if (names->type != YAML_SEQUENCE_NODE) {
		fputs(text_of(document, names, "pmc"), out);
	} else {
		for_each(item, names->data.sequence.items) {
			fprintf(out, "%s ",
				text_of(document, node_at(document, *item), "a counter"));
			if (ftell(out) > PMC_INPUT_MAX_MIB << 20)
				fail_at_node(document, names, "a pass has at most %d MiB of names",
					     PMC_INPUT_MAX_MIB);
		}
	}
	if (fclose(out))
		must(NULL);
	input->line = names->start_mark.line + 1;
	add_pmc_pass(input, text);
	free(text);
}

/* A job's other keys say what to trace, and where to write it. */
static void read_job(struct document *document, struct pmc_input *input, const yaml_node_t *job)
{
	static const char *const filters[] = {
		"kernel_include_regex", "kernel_exclude_regex", "kernel_iteration_range",
	};
	const yaml_node_t *pmc = member(document, job, "pmc");
	const yaml_node_t *groups = member(document, job, "pmc_groups");
	const yaml_node_item_t *item;

	if (pmc)
		read_pass(document, input, pmc);
	if (groups) {
		expect_node(document, groups, YAML_SEQUENCE_NODE, "pmc_groups");
		for_each(item, groups->data.sequence.items)
			read_pass(document, input, node_at(document, *item));
	}
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (member(document, job, filters[i]))
			warnx(KERNEL_FILTER_IGNORED, document->path, job->start_mark.line + 1,
			      filters[i]);
}

void read_yaml_jobs(struct pmc_input *input, const char *text)
{
	struct document document;
	const yaml_node_t *root = load_document(&document, input->path, text), *jobs;
	const yaml_node_item_t *item;

	if (!root)
		errx(1, "%s has no jobs", input->path);
	jobs = expect_node(&document, required_member(&document, root, "jobs"), YAML_SEQUENCE_NODE,
			   "jobs");
	for_each(item, jobs->data.sequence.items)
		read_job(&document, input, node_at(&document, *item));
	yaml_document_delete(&document.tree);
}
