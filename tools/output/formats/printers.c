// SPDX-License-Identifier: MIT
/* The list of output formats. */
#include <string.h>

#include "formats.h"

static const struct printer *const printers[] = {
	&table_printer, &csv_printer, &json_printer, &prometheus_printer,
};

static bool can_print(const struct printer *printer, enum document document)
{
	switch (document) {
	case DOCUMENT_TOTALS:
		return printer->totals;
	case DOCUMENT_INTERVALS:
		return printer->interval;
	case DOCUMENT_LISTING:
		return printer->listing;
	case DOCUMENT_PLAN:
		return printer->plan;
	case DOCUMENT_COMPARISON:
		return printer->comparison;
	case DOCUMENT_EXPLANATION:
		return printer->explanation;
	}
	return false;
}

const struct printer *find_printer(const char *name, enum document document)
{
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		if (!strcasecmp(name, printers[i]->name) && can_print(printers[i], document))
			return printers[i];
	return NULL;
}

const char *name_printers(enum document document, const char *conjunction, char names[NAME_SIZE])
{
	size_t left = 0;
	char *end = names;

	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		left += can_print(printers[i], document);
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++) {
		if (!can_print(printers[i], document))
			continue;
		left--;
		end = stpcpy(end, printers[i]->name);
		end = stpcpy(end, left > 1 ? ", " : left ? conjunction : "");
	}
	return names;
}
