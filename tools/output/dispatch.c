// SPDX-License-Identifier: MIT
/* What a row says of its kernel dispatch. All of it is text from a file, whatever it looks like. */
#include <stdlib.h>
#include <string.h>

#include "output.h"

/* A copy to free(), with ? for what a terminal would act on, or JSON cannot hold. */
static char *printable(const char *text)
{
	json_t *utf8 = json_string(text);
	char *copy = must(strdup(text));

	for (unsigned char *at = (unsigned char *)copy; *at; at++) {
		if (utf8 && at[0] == 0xc2 && at[1] < 0xa0)
			memset(at, '?', 2);
		else if (*at < ' ' || *at == 0x7f || (!utf8 && *at > 0x7f))
			*at = '?';
	}
	json_decref(utf8);
	return copy;
}

/* The last columns of a table, because a kernel's name has no bound. */
void print_dispatch(const struct dispatch *dispatch)
{
	char *id = printable(dispatch->id), *gpu = printable(dispatch->gpu);
	char *kernel = printable(dispatch->kernel);

	printf(" %8s %7s%s%s", id, gpu, *kernel ? "  " : "", kernel);
	free(id);
	free(gpu);
	free(kernel);
}

static json_t *text_to_json(const char *text)
{
	char *copy = printable(text);
	json_t *json = *copy ? json_string(copy) : json_null();

	free(copy);
	return json;
}

json_t *dispatch_to_json(const struct dispatch *dispatch)
{
	json_t *object = must(json_pack("{s:o, s:o, s:o}", "dispatch", text_to_json(dispatch->id),
					"gpu", text_to_json(dispatch->gpu),
					"kernel", text_to_json(dispatch->kernel)));

	if (!dispatch->end_ns)
		json_object_update_new(object, json_pack("{s:n, s:n}", "start_ns", "end_ns"));
	return object;
}
