// SPDX-License-Identifier: MIT
/* The live view's screen: for each GPU a heading, its processes, and its metrics with graphs. */
#include <curses.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/output.h"
#include "top.h"

#define NAME_WIDTH	24
#define VALUE_WIDTH	11
#define UNIT_WIDTH	8
#define TEXT_WIDTH	(NAME_WIDTH + 1 + VALUE_WIDTH + 1 + UNIT_WIDTH + 1)
#define MAX_BAR		20
#define LEVELS		8

struct page {
	int first_line, line;
};

/* Whether the next line is on the screen; if so, the cursor is at its start. */
static bool begin_line(struct page *page)
{
	int y = page->line++ - page->first_line;

	return y >= 0 && y < LINES - 1 && move(y, 0) == OK;
}

/* Cuts @text at the right edge of the screen, where curses would go on in the next line. */
static void put(const char *text)
{
	char *copy = printable(text);

	addnstr(copy, COLS - 1 - getcurx(stdscr));
	free(copy);
}

static const char *glyph(int level)
{
	static const char *const blocks[] = {
		" ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588",
	};
	static const char *const plain[] = { " ", "_", ".", "-", "=", "+", "*", "%", "#" };

	return (MB_CUR_MAX > 1 ? blocks : plain)[level];
}

/* A percentage is drawn out of 100, and anything else out of its peak in the history. */
static double full_scale(const struct series *series, uint64_t refreshes, const char *unit)
{
	double peak = !strcasecmp(unit, "percent") ? 100 : 0;

	for (size_t i = 0; i < HISTORY && i < refreshes; i++)
		peak = series->history[i] > peak ? series->history[i] : peak;
	return peak ?: 1;
}

/* How many of @steps @value fills. A value above 0 fills at least one, so that it shows. */
static int share_of(double value, double full, int steps)
{
	int share = (int)(value / full * steps + 0.5);

	return value > 0 ? share ?: 1 : 0;
}

static void draw_graphs(const struct series *series, uint64_t refreshes, const char *unit)
{
	int room = COLS - 1 - TEXT_WIDTH - 3, bar = room / 3 < MAX_BAR ? room / 3 : MAX_BAR;
	uint64_t shown = room - bar < HISTORY ? room - bar : HISTORY;
	double full = full_scale(series, refreshes, unit);
	int filled;

	if (bar < 2 || !refreshes)
		return;
	filled = share_of(value_to_double(series->total->type, series->status, series->value), full,
			  bar);
	addch('[');
	for (int i = 0; i < bar; i++)
		addch(i < filled ? '|' : ' ');
	addstr("] ");
	for (uint64_t age = shown; age; age--) {
		double value = age > refreshes ? 0 : series->history[(refreshes - age) % HISTORY];

		addstr(isnan(value) ? "?" : glyph(share_of(value, full, LEVELS)));
	}
}

static void draw_series(const struct series *series, uint64_t refreshes)
{
	const struct gputally_metric *metric = series->total->metric;
	const char *unit = gputally_metric_get(metric, "unit") ?: "";
	char value[CELL_SIZE], text[TEXT_WIDTH + CELL_SIZE];
	struct scale scale = readable_scale(unit, value_to_double(series->total->type,
								  series->status, series->value));

	format_scaled(value, scale, series->total->type, series->status, series->value);
	snprintf(text, sizeof(text), "%-*.*s %*s %-*.*s ", NAME_WIDTH, NAME_WIDTH,
		 gputally_metric_get(metric, "name"), VALUE_WIDTH, value, UNIT_WIDTH, UNIT_WIDTH,
		 scale.unit);
	put(text);
	if (strlen(text) == TEXT_WIDTH)
		draw_graphs(series, refreshes, unit);
}

static void draw_heading(const struct watch *watch)
{
	const struct gputally_target *target = gputally_device_target(watch->device);
	char text[2 * NAME_SIZE], period[CELL_SIZE];
	uint64_t lost;

	snprintf(text, sizeof(text), "%s %s ", gputally_target_get(target, "pci_address"),
		 gputally_target_get(target, "chip"));
	attron(A_BOLD);
	put(text);
	attroff(A_BOLD);
	if (!watch->stream)
		return;

	snprintf(text, sizeof(text), " %s every %s, ", gputally_set_get(watch->set, "name"),
		 format_duration(period, watch->period_ns));
	put(text);
	lost = gputally_stream_counts(watch->stream)->lost;
	snprintf(text, sizeof(text), "%" PRIu64 " lost", lost);
	attron(lost ? A_STANDOUT : A_NORMAL);
	put(text);
	attroff(A_STANDOUT);
	if (gputally_target_get(gputally_stream_target(watch->stream), "pinned_clocks"))
		put(", clocks pinned");
	snprintf(text, sizeof(text), ", with process %u", watch->owner);
	if (watch->owner)
		put(text);
}

static void draw_process(const struct listed_process *process)
{
	struct scale scale = readable_scale("bytes", (double)process->memory_bytes);
	char text[NAME_SIZE];

	snprintf(text, sizeof(text), "%8d %-16s %7.1f %-5s", process->id.pid, process->id.name,
		 (double)process->memory_bytes / scale.factor, scale.unit);
	put(text);
	for (size_t i = 0; i < process->engine_count; i++) {
		snprintf(text, sizeof(text), "  %s %.1f%%", process->engines[i].name,
			 process->engines[i].percent);
		if (process->engines[i].percent > 0)
			put(text);
	}
}

static void draw_processes(struct page *page, const struct process_list *list)
{
	char text[NAME_SIZE];

	snprintf(text, sizeof(text), "%8s %-16s %13s  %s", "pid", "process", "memory",
		 "busy engines");
	if (list->count && begin_line(page)) {
		attron(A_BOLD);
		put(text);
		attroff(A_BOLD);
		if (list->scan.hidden_processes)
			put("  (other users' processes are hidden)");
	}
	for (size_t i = 0; i < list->count; i++)
		if (begin_line(page))
			draw_process(&list->processes[i]);
}

static void draw_watch(struct page *page, const struct watch *watch)
{
	const char *problem = watch->stream ? "" : watch->problem.message;
	size_t width = COLS > 1 ? COLS - 1 : 1;

	if (begin_line(page))
		draw_heading(watch);
	for (size_t at = 0; at < strlen(problem); at += width)
		if (begin_line(page))
			put(problem + at);
	draw_processes(page, &watch->processes);
	for (size_t i = 0; i < watch->count; i++)
		if (begin_line(page))
			draw_series(&watch->series[i], watch->refreshes);
}

int draw_watches(const struct watch *watches, size_t count, int first_line)
{
	struct page page = { first_line > 0 ? first_line : 0 };
	int last_start;

	erase();
	for (size_t i = 0; i < count; i++) {
		page.line += !!i;
		draw_watch(&page, &watches[i]);
	}
	last_start = page.line > LINES - 1 ? page.line - (LINES - 1) : 0;
	if (page.first_line > last_start)
		return draw_watches(watches, count, last_start);

	move(LINES - 1, 0);
	attron(A_DIM);
	put("The last second. q quits");
	if (last_start)
		put("; the arrow and page keys show more");
	attroff(A_DIM);
	refresh();
	return page.first_line;
}
