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
/* Prints the one object that is a command's whole output, and frees it. */
void print_document(json_t *json);

/* json_comparison.c */
void print_comparison_as_json(const struct comparison *comparison);
void print_averaged_runs_as_json(const struct averaged_runs *runs);

#endif
