// SPDX-License-Identifier: MIT
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "commands/top/top.h"
#include "measure/replay.h"

#define MAX_GPUS	64
#define READ_EVERY_MS	100	/* well before a ring of a second fills */
#define REFRESH_MS	1000

struct view {
	const struct options *options;
	struct gputally_catalog *catalog;
	struct watch watches[MAX_GPUS];
	size_t count;
};

static void open_devices(struct view *view)
{
	const struct source *source = source_of(view->options);

	for (int index = -1; !view->options->device && view->count < MAX_GPUS &&
	     (index = source->next(index)) >= 0;)
		view->count += !source->open(index, &view->watches[view->count].device, NULL);
	/* With none, this says why. */
	if (!view->count)
		view->watches[view->count++].device = open_device(view->options);
}

/* A GPU that could not be measured is tried again, as it may be free or back by now. */
static void refresh_all(struct view *view)
{
	for (struct watch *watch = view->watches; watch < view->watches + view->count; watch++) {
		const struct gputally_target *target = gputally_device_target(watch->device);

		process_list_refresh(&watch->processes, gputally_target_get(target, "pci_address"));
		if (watch->stream)
			watch_refresh(watch);
		else
			watch_open(watch, view->catalog, view->options);
	}
}

static int scroll_by(int key)
{
	switch (key) {
	case KEY_DOWN:
		return 1;
	case KEY_UP:
		return -1;
	case KEY_NPAGE:
	case ' ':
		return LINES - 1;
	case KEY_PPAGE:
		return 1 - LINES;
	default:
		return 0;
	}
}

static void show(struct view *view)
{
	int64_t due_ms = 0;

	for (int key = ERR, first_line = 0; key != 'q' && key != 'Q'; key = getch()) {
		if (now_ms() >= due_ms) {
			refresh_all(view);
			due_ms = now_ms() + REFRESH_MS;
		}
		for (size_t i = 0; i < view->count; i++)
			watch_read(&view->watches[i]);
		first_line = draw_watches(view->watches, view->count, first_line + scroll_by(key));
		/* Once the terminal has gone, getch() no longer waits. */
		if (!isatty(STDIN_FILENO))
			return;
	}
}

static int run_top(const struct options *options)
{
	static struct view view;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		errx(1, "top needs a terminal: for a file or a pipe, use stat or record");
	view.options = options;
	view.catalog = with_known_sets(load_catalogs(options));
	open_devices(&view);
	for (size_t i = 0; i < view.count; i++) {
		complete_extensions(view.catalog, gputally_device_target(view.watches[i].device),
				    NULL);
		tell_source(options, view.watches[i].device);
	}

	setlocale(LC_CTYPE, "");
	initscr();
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	timeout(READ_EVERY_MS);
	show(&view);
	endwin();

	for (size_t i = 0; i < view.count; i++)
		watch_close(&view.watches[i]);
	gputally_catalog_free(view.catalog);
	return EXIT_SUCCESS;
}

const struct command top_command = {
	.name = "top",
	.synopsis = "[-d DEV] [-s SET] [-m A,B]",
	.purpose = "Watch every GPU live, sharing any capture that is running",
	.examples = "top\ntop -d card1 -m GpuBusy,EuActive",
	.options = OPTIONS(OPT_DEVICE, OPT_SET, OPT_METRICS, OPT_PERIOD, OPT_CATALOG, OPT_OWNER,
			   OPT_POLLED, OPT_SOURCE),
	.gpus = ONE_OR_ALL_GPUS,
	.run = run_top,
};
