/* SPDX-License-Identifier: MIT */
/* What the files of --format json share. */
#ifndef JSON_H
#define JSON_H

#include <jansson.h>

#include "formats.h"

/* json.c. A value that is not valid or not finite, and an empty text, become null. */
json_t *value_to_json(enum gputally_type type, enum gputally_status status,
		      union gputally_value value);
json_t *real_to_json(double real);
json_t *text_to_json(const char *text);
json_t *named_result_to_json(const char *name, const char *unit,
			     const struct gputally_result *result);
/* The members that say how much of the run a group of the calc covers, and its metrics. */
json_t *counted_part_to_json(const struct results *results, const struct gputally_context *part,
			     size_t group);
/* Prints the one object that is a command's whole output, and frees it. */
void print_document(json_t *json);

/* json_processes.c: adds what @results has of the run's facts and processes to @document. */
json_t *with_run_and_processes(json_t *document, const struct results *results);

/* json_comparison.c */
void print_comparison_as_json(const struct comparison *comparison);
void print_averaged_runs_as_json(const struct averaged_runs *runs);

#endif
