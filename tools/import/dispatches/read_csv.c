// SPDX-License-Identifier: MIT
/*
 * rocprofiler's counters as CSV. A wide file has a row for each dispatch and a column for each
 * counter, as versions 1 and 2 write it. A long file, from version 3, has a row for each counter.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"
#include "readers.h"
#include "select/select.h"

#define UNTIMED \
	"%s:%zu: the times are n/a: they are missing or rounded, or the end is not after the start (%zu in all)"
#define AMBIGUOUS \
	"\"%s\" could be thousands or a fraction: save numbers without thousands separators, and with another number of decimals than 3"
#define MAY_BE_CUT \
	"%s:%zu: the last line has no line end: if the file was cut short, \"%.30s\" has lost digits"

/* In a long file, a part ends where a cell of a role before NAME changes. */
enum role { ID, KERNEL, GPU, PROCESS, RUN, START, END, DIE, NAME, VALUE, ROLES };

static const struct column_role roles[] = {
	{ "Dispatch_ID", ID }, { "Index", ID }, { "Kernel_Name", KERNEL },
	{ "GPU_ID", GPU }, { "Agent_Id", GPU }, { "Process_Id", PROCESS }, { "pid", PROCESS },
	{ "GUID", RUN }, { "XCC_Index", DIE },
	{ "Start_Timestamp", START }, { "BeginNs", START },
	{ "End_Timestamp", END }, { "EndNs", END },
	{ "Counter_Name", NAME }, { "Counter_Value", VALUE }, {}
};

/* A column that has a number for each dispatch. */
struct value_column {
	long double sum;	/* of the rows so far */
	size_t column, counter;
};

struct reader {
	struct store *store;
	const char *wanted;
	int columns[ROLES];	/* or -1 */
	struct value_column *values;
	size_t value_count;

	char *texts[NAME];	/* of the part that is being read; all NULL between parts */
	struct place place;	/* where that part began */

	struct finding untimed, not_numbers, rounded, odd_names;
	struct finding decimal[2], ambiguous[2];	/* with a point, and with a comma */
};

bool is_counter_sheet(const struct input *input)
{
	return has_header(input, roles);
}

bool names_kernels(const struct input *input)
{
	return has_header(input, (struct column_role []){ { "Kernel_Name" }, {} });
}

static const char *cell_of(const struct reader *reader, const struct sheet *sheet, enum role role)
{
	return reader->columns[role] < 0 ? "" : sheet->cells[reader->columns[role]];
}

static bool is_listed(const char *list, const char *name)
{
	char listed[NAME_SIZE];

	while (list && next_name(&list, listed))
		if (!strcasecmp(listed, name))
			return true;
	return false;
}

static void add_value_column(struct reader *reader, const struct sheet *sheet, size_t column,
			     const char *name)
{
	size_t counter = store_counter(reader->store, &sheet->place, name);

	for (size_t i = 0; i < reader->value_count; i++) {
		if (reader->values[i].counter == counter) {
			warnx("%s: column %zu repeats %s, so it is ignored", sheet->place.path,
			      column + 1, name);
			return;
		}
	}
	reader->values = with_room(reader->values, reader->value_count, sizeof(*reader->values));
	reader->values[reader->value_count++] = (struct value_column){ 0, column, counter };
}

/*
 * An accumulator adds up the level that is counted just before it. Older files name its column
 * after the accumulator, which is the same for each level. Newer ones name it after the level.
 */
static void add_column(struct reader *reader, const struct sheet *sheet, size_t column)
{
	const char *previous = column ? sheet->header[column - 1] : "", *suffix;
	char name[NAME_SIZE + 1];

	snprintf(name, sizeof(name), "%s", sheet->header[column]);
	for (char *blank; (blank = strchr(name, ' '));)
		*blank = '_';
	if (!*name || role_of(roles, name) >= 0 ||
	    (is_launch_property(name) && !is_listed(reader->wanted, name)))
		return;
	if (!is_column_name(name)) {
		note(&reader->odd_names, &sheet->place, sheet->header[column]);
		return;
	}
	suffix = accumulator_suffix(name);
	if (!suffix || !strcasestr(previous, "LEVEL") || is_listed(reader->wanted, name))
		add_value_column(reader, sheet, column, name);
	if (suffix && strcasestr(previous, "LEVEL")) {
		snprintf(name, sizeof(name), "%s%s", previous, suffix);
		add_value_column(reader, sheet, column, name);
	}
}

static void read_header(const struct sheet *sheet, void *context)
{
	struct reader *reader = context;
	int *columns = reader->columns;

	memset(columns, -1, sizeof(reader->columns));
	for (size_t i = sheet->width; i--;) {
		int role = role_of(roles, sheet->header[i]);

		/* "Index" is also what pandas may call its own first column. */
		if (role >= 0 && (columns[role] < 0 || strcasecmp(sheet->header[i], "Index") != 0))
			columns[role] = (int)i;
	}
	if ((columns[NAME] >= 0 || columns[VALUE] >= 0) &&
	    (columns[NAME] < 0 || columns[VALUE] < 0 || columns[ID] < 0))
		errx(1,
		     "%s: a row for each counter needs Dispatch_Id, Counter_Name and Counter_Value",
		     sheet->place.path);
	for (size_t i = 0; i < sheet->width; i++)
		add_column(reader, sheet, i);
}

static long double read_value(struct reader *reader, const struct sheet *sheet, size_t counter,
			      const char *cell)
{
	const char *name = reader->store->counters.names[counter];
	const struct place *place = &sheet->place;
	struct number number = parse_number(cell);
	bool is_comma = number.mark == ',';

	if (number.kind == NUMBER_GROUPED)
		fail_in(place, "%s is \"%.30s\": save numbers without thousands separators", name,
			cell);
	if (number.kind == NUMBER_TEXT)
		note(&reader->not_numbers, place, cell);
	if (number.is_rounded)
		note(&reader->rounded, place, cell);
	/* Beside commas that separate, a point is a decimal point. */
	if (number.is_ambiguous && (is_comma || sheet->separator != ','))
		note(&reader->ambiguous[is_comma], place, cell);
	else if (number.mark)
		note(&reader->decimal[is_comma], place, cell);
	if (!store_add(reader->store, place, counter, (double)number.value))
		fail_in(place, "dispatch %.30s has %s twice: keep one row, or add up its instances",
			reader->texts[ID], name);
	return number.value;
}

/* A kernel may be named Total, so the row must also lack an id, or hold each column's sum. */
static bool is_row_of_totals(const struct reader *reader, const struct sheet *sheet)
{
	bool has_sum = false;

	if (strcasecmp(cell_of(reader, sheet, KERNEL), "Total") != 0)
		return false;
	for (size_t i = 0; i < reader->value_count; i++) {
		const struct value_column *value = &reader->values[i];
		struct number cell = parse_number(sheet->cells[value->column]);

		if (fabsl(cell.value - value->sum) > fabsl(value->sum) / 1000000)
			return false;
		has_sum |= value->sum != 0;
	}
	return has_sum;
}

/* A row of totals would be counted again, and a second header has its own order of columns. */
static void check_is_dispatch(const struct reader *reader, const struct sheet *sheet)
{
	for (int role = 0; role < ROLES; role++)
		if (role_of(roles, cell_of(reader, sheet, role)) == role)
			fail_in(&sheet->place,
				"a different header begins here: keep the files apart, and name them all");
	if ((reader->columns[ID] >= 0 && !strpbrk(cell_of(reader, sheet, ID), "0123456789")) ||
	    is_row_of_totals(reader, sheet))
		fail_in(&sheet->place,
			"this row is not a dispatch: remove rows of totals or units");
}

static void begin_part(struct reader *reader, const struct sheet *sheet)
{
	check_is_dispatch(reader, sheet);
	reader->place = sheet->place;
	for (int role = 0; role < NAME; role++)
		reader->texts[role] = must(strdup(cell_of(reader, sheet, role)));
	for (size_t i = 0; i < reader->value_count; i++) {
		long double number = read_value(reader, sheet, reader->values[i].counter,
						sheet->cells[reader->values[i].column]);

		reader->values[i].sum += isnan(number) ? 0 : number;
	}
}

static int die_of(const struct reader *reader)
{
	struct number die = parse_number(reader->texts[DIE]);

	if (die.kind == NUMBER_GAP)
		return NO_DIE;
	if (!(die.value >= 0 && die.value < MAX_DIES - 1))
		fail_in(&reader->place, "XCC_Index is \"%.30s\", not the number of a die",
			reader->texts[DIE]);
	return (int)die.value;
}

static void end_part(struct reader *reader)
{
	char **texts = reader->texts;
	struct origin origin = {
		reader->place, texts[ID], texts[KERNEL], texts[GPU],
		.process = *texts[RUN] ? texts[RUN] : texts[PROCESS],
		.die = die_of(reader),
		.is_whole_pass = reader->columns[NAME] < 0,
	};

	parse_times(texts[START], texts[END], &origin);
	/* rocprof 1 writes no times unless it is asked to, and that needs no warning. */
	if (!origin.end_ns && (reader->columns[START] >= 0 || reader->columns[END] >= 0))
		note(&reader->untimed, &reader->place, "");
	store_end_part(reader->store, &origin);
	for (int role = 0; role < NAME; role++) {
		free(texts[role]);
		texts[role] = NULL;
	}
}

static bool continues_part(const struct reader *reader, const struct sheet *sheet)
{
	for (int role = 0; role < NAME; role++)
		if (strcmp(reader->texts[role], cell_of(reader, sheet, role)) != 0)
			return false;
	return reader->columns[NAME] >= 0;
}

static void read_row(const struct sheet *sheet, void *context)
{
	struct reader *reader = context;
	const char *last_cell = sheet->cells[sheet->width - 1];

	if (reader->texts[ID] && !continues_part(reader, sheet))
		end_part(reader);
	if (!reader->texts[ID])
		begin_part(reader, sheet);
	if (reader->columns[NAME] >= 0)
		read_value(reader, sheet,
			   store_counter(reader->store, &sheet->place,
					 cell_of(reader, sheet, NAME)),
			   cell_of(reader, sheet, VALUE));
	if (sheet->lacks_line_end && parse_number(last_cell).kind == NUMBER_VALID)
		warnx(MAY_BE_CUT, sheet->place.path, sheet->place.line, last_cell);
}

static void tell_findings(const struct reader *reader)
{
	for (size_t i = 0; i < ARRAY_SIZE(reader->ambiguous); i++)
		if (reader->ambiguous[i].count && !reader->decimal[i].count)
			fail_in(&reader->ambiguous[i].first, AMBIGUOUS, reader->ambiguous[i].text);
	tell(&reader->odd_names, "is not the name of a counter, so its column is left out");
	tell(&reader->not_numbers, "is not a number, so it is n/a");
	tell(&reader->rounded, "has lost its last digits, and is used as it is");
	if (reader->untimed.count)
		warnx(UNTIMED, reader->untimed.first.path, reader->untimed.first.line,
		      reader->untimed.count);
}

void read_counter_sheet(struct store *store, struct input *input, const char *wanted)
{
	static const struct sheet_format format = {
		"one of rocprofiler's counter files", roles, .header = read_header, .row = read_row
	};
	struct reader reader = { store, wanted };

	read_sheet(input, &format, &reader);
	if (reader.texts[ID])
		end_part(&reader);
	tell_findings(&reader);
	free(reader.values);
}
