// SPDX-License-Identifier: MIT
/*
 * rocprofiler's counter files. Versions 1 and 2 have a column for each counter;
 * version 3 has a row for each, so its counters are known only at the end.
 */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"
#include "import/import.h"
#include "output/output.h"

#define MAX_COUNTERS	16384
#define MAX_NAME	127
/* Each dispatch costs time for every counter of the file, even one that it lacks. */
#define MAX_SPARSENESS	1024
#define FREE_CELLS	(1 << 26)

#define UNTIMED \
	"%s:%zu: the times are n/a: they are missing or rounded, or the end is not after the start (%zu in all)"
#define INCOMPLETE \
	"%s: some dispatches lack counters that others have; the rows of a dispatch must be next to each other"

enum role { ID, KERNEL, GPU, PROCESS, START, END, NAME, VALUE, ROLES };

static const struct column_role roles[] = {
	{ "Dispatch_ID", ID }, { "Index", ID }, { "Kernel_Name", KERNEL },
	{ "GPU_ID", GPU }, { "Agent_Id", GPU }, { "Process_Id", PROCESS }, { "pid", PROCESS },
	{ "Start_Timestamp", START }, { "BeginNs", START },
	{ "End_Timestamp", END }, { "EndNs", END },
	{ "Counter_Name", NAME }, { "Counter_Value", VALUE }, {}
};

struct counter {
	char *name;	/* first, so that a pointer to a name serves as a key */
	size_t column;
	bool is_given;	/* in the current dispatch */
};

/* How often something was met, and where first. */
struct finding {
	size_t count, line;
	char text[32];
};

struct counter_file {
	struct sheet sheet;
	int columns[ROLES];	/* or -1 */
	struct counter counters[MAX_COUNTERS];
	const char *names[MAX_COUNTERS + 1];
	size_t count;
	void *by_name;

	dispatch_visitor visit;	/* NULL in the first reading, which collects the findings */
	void *context;
	char *texts[PROCESS + 1];	/* of the current dispatch, if there is one */
	struct dispatch dispatch;
	double values[MAX_COUNTERS];

	size_t dispatch_count, given_count;
	char *first_gpu;
	struct finding untimed, other_gpu, not_numbers, rounded;
	struct finding decimal[2], ambiguous[2];	/* with a point, with a comma */
};

bool is_counter_file(FILE *file)
{
	return has_header(file, roles);
}

static const char *cell_of(const struct counter_file *file, enum role role)
{
	return file->columns[role] < 0 ? "" : file->sheet.cells[file->columns[role]];
}

static void note(const struct counter_file *file, struct finding *finding, const char *text)
{
	if (finding->count++)
		return;
	finding->line = file->sheet.line;
	snprintf(finding->text, sizeof(finding->text), "%s", text);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct counter *find_counter(const struct counter_file *file, const char *name)
{
	struct counter **node = tfind(&name, &file->by_name, compare_names);

	return node ? *node : NULL;
}

static struct counter *add_counter(struct counter_file *file, const char *name, size_t column)
{
	struct counter *counter = &file->counters[file->count];

	if (file->visit)
		fail_in(&file->sheet, "the file changed while it was read");
	if (file->count == MAX_COUNTERS)
		fail_in(&file->sheet, "a file has at most %d counters", MAX_COUNTERS);
	*counter = (struct counter){ must(strdup(name)), column };
	file->names[file->count++] = counter->name;
	must(tsearch(counter, &file->by_name, compare_names));
	return counter;
}

/* NAME or NAME[i] */
static bool is_counter_name(const char *name)
{
	const char *rest = name + strspn(name, NAME_CHARACTERS);
	size_t digits = *rest == '[' ? strspn(rest + 1, "0123456789") : 0;

	return rest > name && strlen(name) <= MAX_NAME &&
	       (!*rest || (digits && !strcmp(rest + 1 + digits, "]")));
}

/* Addresses are in hexadecimal, and Omniperf repeats them for each run as obj_1, obj_2... */
static bool is_address(const char *name)
{
	return (!strncasecmp(name, "obj", 3) || !strncasecmp(name, "sig", 3)) &&
	       !name[3 + strspn(name + 3, "_0123456789")];
}

static void find_columns(struct counter_file *file)
{
	const struct sheet *sheet = &file->sheet;

	memset(file->columns, -1, sizeof(file->columns));
	for (size_t i = sheet->width; i--;) {
		int role = role_of(roles, sheet->header[i]);

		/* "Index" is also what pandas may call its own first column. */
		if (role >= 0 &&
		    (file->columns[role] < 0 || strcasecmp(sheet->header[i], "Index") != 0))
			file->columns[role] = (int)i;
	}
	if ((file->columns[NAME] >= 0 || file->columns[VALUE] >= 0) &&
	    (file->columns[NAME] < 0 || file->columns[VALUE] < 0 || file->columns[ID] < 0))
		errx(1,
		     "%s: a row for each counter needs Dispatch_Id, Counter_Name and Counter_Value",
		     sheet->path);

	for (size_t i = 0; file->columns[NAME] < 0 && i < sheet->width; i++) {
		char name[MAX_NAME + 2];

		snprintf(name, sizeof(name), "%s", sheet->header[i]);
		for (char *blank; (blank = strchr(name, ' '));)
			*blank = '_';
		if (role_of(roles, name) >= 0 || is_address(name) || !is_counter_name(name))
			continue;
		if (find_counter(file, name))
			warnx("%s: column %zu repeats %s, so it is ignored", sheet->path, i + 1,
			      name);
		else
			add_counter(file, name, i);
	}
}

static void read_value(struct counter_file *file, struct counter *counter, const char *cell)
{
	struct number number = parse_number(cell);
	bool is_comma = number.mark == ',';

	if (number.kind == NUMBER_GROUPED)
		fail_in(&file->sheet, "%s is \"%.30s\": save numbers without thousands separators",
			counter->name, cell);
	if (number.kind == NUMBER_TEXT)
		note(file, &file->not_numbers, cell);
	if (number.is_rounded)
		note(file, &file->rounded, cell);
	/* Beside commas that separate, a point is a decimal point. */
	if (number.is_ambiguous && (is_comma || file->sheet.separator != ','))
		note(file, &file->ambiguous[is_comma], cell);
	else if (number.mark)
		note(file, &file->decimal[is_comma], cell);
	file->values[counter - file->counters] = (double)number.value;
	counter->is_given = true;
	file->given_count++;
}

static bool read_time(const char *cell, uint64_t *ns)
{
	struct number number = parse_number(cell);

	if (!(number.value >= 0 && number.value <= INT64_MAX) || number.is_rounded ||
	    number.is_ambiguous)
		return false;
	*ns = (uint64_t)number.value;
	return *ns == number.value;
}

/* A row of totals would be counted again, and a second header has its own order of columns. */
static void check_is_dispatch(const struct counter_file *file)
{
	const char *id = cell_of(file, ID);

	for (int role = 0; role < ROLES; role++)
		if (role_of(roles, cell_of(file, role)) == role)
			fail_in(&file->sheet,
				"a different header begins here: report on each file alone");
	if ((file->columns[ID] >= 0 && !strpbrk(id, "0123456789")) ||
	    !strcmp(cell_of(file, KERNEL), "Total"))
		fail_in(&file->sheet, "this row is not a dispatch: remove rows of totals or units");
}

static void begin_dispatch(struct counter_file *file)
{
	struct dispatch *dispatch = &file->dispatch;

	check_is_dispatch(file);
	if (file->dispatch_count * file->count > FREE_CELLS + MAX_SPARSENESS * file->given_count)
		fail_in(&file->sheet,
			"the dispatches have almost no counter in common: report on each run alone");
	for (size_t role = 0; role < ARRAY_SIZE(file->texts); role++)
		file->texts[role] = must(strdup(cell_of(file, role)));
	*dispatch = (struct dispatch){ file->texts[ID], file->texts[KERNEL], file->texts[GPU] };
	if (!read_time(cell_of(file, START), &dispatch->start_ns) ||
	    !read_time(cell_of(file, END), &dispatch->end_ns) ||
	    dispatch->end_ns <= dispatch->start_ns) {
		dispatch->start_ns = 0;
		dispatch->end_ns = 0;
		note(file, &file->untimed, "");
	}
	file->first_gpu = file->first_gpu ?: must(strdup(dispatch->gpu));
	if (strcmp(file->first_gpu, dispatch->gpu) != 0)
		note(file, &file->other_gpu, dispatch->gpu);
	for (size_t i = 0; i < file->count; i++) {
		file->values[i] = NAN;
		file->counters[i].is_given = false;
	}
	file->dispatch_count++;
}

static void end_dispatch(struct counter_file *file)
{
	if (file->texts[ID] && file->visit)
		file->visit(&file->dispatch, file->values, file->context);
	for (size_t role = 0; role < ARRAY_SIZE(file->texts); role++) {
		free(file->texts[role]);
		file->texts[role] = NULL;
	}
}

static void read_dispatch_row(const struct sheet *sheet, void *context)
{
	struct counter_file *file = context;

	begin_dispatch(file);
	for (size_t i = 0; i < file->count; i++)
		read_value(file, &file->counters[i], sheet->cells[file->counters[i].column]);
	end_dispatch(file);
}

static void read_counter_row(const struct sheet *sheet, void *context)
{
	struct counter_file *file = context;
	const char *name = cell_of(file, NAME);
	struct counter *counter;

	for (size_t role = 0; file->texts[ID] && role < ARRAY_SIZE(file->texts); role++)
		if (strcmp(file->texts[role], cell_of(file, role)) != 0)
			end_dispatch(file);
	if (!file->texts[ID])
		begin_dispatch(file);
	if (!is_counter_name(name))
		fail_in(sheet, "\"%.60s\" is not the name of a counter", name);
	counter = find_counter(file, name) ?: add_counter(file, name, 0);
	if (counter->is_given)
		fail_in(sheet, "dispatch %.30s has %s twice: keep one row, or add up its instances",
			file->texts[ID], name);
	read_value(file, counter, cell_of(file, VALUE));
}

void counter_file_read(struct counter_file *file, dispatch_visitor visit, void *context)
{
	file->visit = visit;
	file->context = context;
	sheet_read(&file->sheet, file->columns[NAME] < 0 ? read_dispatch_row : read_counter_row,
		   file);
	end_dispatch(file);
}

static void warn_of(const struct counter_file *file, const struct finding *finding,
		    const char *what)
{
	if (finding->count)
		warnx("%s:%zu: \"%s\" %s (%zu in all)", file->sheet.path, finding->line,
		      finding->text, what, finding->count);
}

static void tell_findings(const struct counter_file *file)
{
	const char *path = file->sheet.path;

	if (!file->dispatch_count || !file->count)
		errx(1, "%s has no %s", path, file->dispatch_count ? "counter" : "dispatch");
	for (size_t i = 0; i < ARRAY_SIZE(file->ambiguous); i++)
		if (file->ambiguous[i].count && !file->decimal[i].count)
			errx(1,
			     "%s:%zu: \"%s\" could be thousands or a fraction: save numbers without thousands separators, and with another number of decimals than 3",
			     path, file->ambiguous[i].line, file->ambiguous[i].text);
	warn_of(file, &file->not_numbers, "is not a number, so it is n/a");
	warn_of(file, &file->rounded, "has lost its last digits, and is used as it is");
	warn_of(file, &file->other_gpu,
		"is another GPU than the first row's: the sysinfo is taken to hold for each, and totals cover them all");
	if (file->untimed.count)
		warnx(UNTIMED, path, file->untimed.line, file->untimed.count);
	if (file->given_count < file->dispatch_count * file->count)
		warnx(INCOMPLETE, path);
}

struct counter_file *counter_file_open(const char *path)
{
	struct counter_file *file = must(calloc(1, sizeof(*file)));

	sheet_open(&file->sheet, path, roles, "one of rocprofiler's counter files");
	find_columns(file);
	counter_file_read(file, NULL, NULL);
	tell_findings(file);
	return file;
}

const char *const *counter_file_names(const struct counter_file *file)
{
	return file->names;
}

static void free_name(void *counter)
{
	free(((struct counter *)counter)->name);
}

void counter_file_close(struct counter_file *file)
{
	tdestroy(file->by_name, free_name);
	sheet_close(&file->sheet);
	free(file->first_gpu);
	free(file);
}
