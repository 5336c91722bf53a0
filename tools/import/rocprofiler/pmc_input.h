/* SPDX-License-Identifier: MIT */
/* What the readers of rocprofiler's input files share. Both calls exit on a bad file. */
#ifndef PMC_INPUT_H
#define PMC_INPUT_H

#include "import/import.h"

#define PMC_INPUT_MAX_MIB	1

struct pmc_input {
	const char *path;
	unsigned int line;
	bool in_body;	/* past the title */
	char **passes;
	size_t count, bytes;
};

/* pmc_input.c. @names, which is overwritten, has blanks or commas between the counters. */
void add_pmc_pass(struct pmc_input *input, char *names);

/* yaml_jobs.c */
void read_yaml_jobs(struct pmc_input *input, const char *text);

#endif
