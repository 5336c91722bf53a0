/* SPDX-License-Identifier: MIT */
/*
 * Output formats. A command describes what it has to show in one of the structs
 * of output.h, and hands that to the printer that --format chose. Each printer is
 * a file of formats/, and has a line in formats/printers.c.
 */
#ifndef PRINTER_H
#define PRINTER_H

#include "cli/cli.h"

struct averaged_runs;
struct comparison;
struct explanation;
struct listing;
struct pass_plan;
struct results;

/* Every function writes to standard output. One that is NULL is not offered by --format. */
struct printer {
	const char *name;
	bool has_groups;	/* it can show totals for each marker or context */

	/* The totals of a run of one pass, and of the first @count passes of a run of several. */
	void (*totals)(const struct results *results);
	void (*pass_totals)(const struct results *passes, size_t count);
	/* The totals of @count GPUs that were measured together. */
	void (*gpu_totals)(const struct results *gpus, size_t count);
	/* The means of a command's runs. */
	void (*averaged_runs)(const struct averaged_runs *runs);

	/*
	 * Only for a format whose file a collector may read at any moment. stat replaces
	 * such a file in one step, and with this text if it has no totals to show. Either
	 * argument is NULL if stat failed before it knew that much.
	 */
	void (*failure)(const struct gputally_target *target, const struct gputally_set *set);

	/* A row for each interval or dispatch, printed as it comes. */
	void (*begin_intervals)(const struct results *results);
	void (*interval)(const struct results *results, const struct gputally_batch *batch,
			 size_t row);
	void (*end_intervals)(const struct results *results);	/* optional */

	void (*listing)(const struct listing *listing);
	void (*plan)(const struct pass_plan *plan);
	void (*comparison)(const struct comparison *comparison);
	void (*explanation)(const struct explanation *explanation);
};

/* What a command prints. A format that has intervals has totals too. */
enum document {
	DOCUMENT_TOTALS,
	DOCUMENT_INTERVALS,
	DOCUMENT_LISTING,
	DOCUMENT_PLAN,
	DOCUMENT_COMPARISON,
	DOCUMENT_EXPLANATION,
};

extern const struct printer table_printer, csv_printer, json_printer, prometheus_printer;

/* Returns NULL unless the format exists and can print @document. */
const struct printer *find_printer(const char *name, enum document document);
/* Returns @names, set to a phrase such as "table, csv and json" if @conjunction is " and ". */
const char *name_printers(enum document document, const char *conjunction, char names[NAME_SIZE]);

#endif
