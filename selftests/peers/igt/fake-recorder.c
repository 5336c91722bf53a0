// SPDX-License-Identifier: MIT
/*
 * fake-recorder CHIP [SETTING=VALUE].. <SCRIPT >RECORDING
 *
 * The settings are in configure(). The file has a correlation and a sample before
 * the script, and a correlation after it. A line of the script is one of:
 *
 *   sample TICKS [CHANGE=VALUE]..	time passes, and a report is written
 *   unseen TICKS [CHANGE=VALUE]..	the same, but the report is not in the file
 *   report-lost, buffer-lost		the driver's notices
 *   correlate
 *   record TYPE SIZE			so many zeros, under a header
 *
 * A change is a counter and its growth, as in A7=100 or GPU_CLOCK0=5, or one of
 * those in change().
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "support/recorder.h"

#define BLANKS	" \t\n"

struct step {
	uint64_t growth[BANKS][BANK_SIZE];
	uint64_t times;
	uint32_t reasons;
};

static uint64_t parse(const char *text)
{
	char *end;
	uint64_t value = strtoull(text ?: "", &end, 0);

	if (!text || !*text || *end)
		errx(2, "\"%s\" is not a number", text ?: "");
	return value;
}

/* Leaves the name in @word. */
static char *split_value(char *word)
{
	char *equals = strchr(word, '=');

	if (!equals)
		errx(2, "\"%s\" has no value", word);
	*equals = '\0';
	return equals + 1;
}

static void configure(struct recorder *recorder, char *name)
{
	const char *value = split_value(name);

	if (!strcmp(name, "driver"))
		recorder->xe = !strcmp(value, "xe");
	else if (!strcmp(name, "format"))
		recorder->layout = layout_named(value);
	else if (!strcmp(name, "format-number"))
		recorder->format_number = parse(value);
	else if (!strcmp(name, "set"))
		recorder->set = value;
	else if (!strcmp(name, "guid"))
		recorder->guid = value;
	else if (!strcmp(name, "version"))
		recorder->file_version = parse(value);
	else if (!strcmp(name, "pci"))
		recorder->pci_id = parse(value);
	else if (!strcmp(name, "hz"))
		recorder->timestamp_hz = parse(value);
	else if (!strcmp(name, "units"))
		recorder->units = parse(value);
	else if (!strcmp(name, "fused-eus"))
		recorder->fused_eus = parse(value);
	else if (!strcmp(name, "markers"))
		recorder->has_markers = parse(value);
	else if (!strcmp(name, "time"))
		recorder->counters[BANK_TIME][0] = parse(value);
	else if (!strcmp(name, "preset"))
		for (int i = BANK_SIZE; i < BANKS * BANK_SIZE; i++)
			recorder->counters[i / BANK_SIZE][i % BANK_SIZE] = parse(value);
	else
		errx(2, "there is no setting %s", name);
}

static uint64_t *growth_of(struct step *step, const char *name)
{
	size_t length = strcspn(name, "0123456789");

	for (int bank = 0; bank < BANKS; bank++)
		if (!strncmp(name, bank_names[bank], length) && !bank_names[bank][length] &&
		    parse(name + length) < BANK_SIZE)
			return &step->growth[bank][parse(name + length)];
	errx(2, "there is no counter %s", name);
}

static void change(struct recorder *recorder, struct step *step, char *name)
{
	const char *value = split_value(name);

	if (!strcmp(name, "times")) {
		step->times = parse(value);
	} else if (!strcmp(name, "reasons")) {
		step->reasons = parse(value);
	} else if (!strcmp(name, "switch")) {	/* to a context, or to "idle" */
		step->reasons = REASON_SWITCH;
		recorder->busy = strcmp(value, "idle");
		if (recorder->busy)
			recorder->context = parse(value);
	} else if (!strcmp(name, "source")) {	/* of this and later switches */
		recorder->source = parse(value);
	} else if (!strcmp(name, "slice")) {	/* ratios, which stay until changed again */
		recorder->slice_ratio = parse(value);
	} else if (!strcmp(name, "unslice")) {
		recorder->unslice_ratio = parse(value);
	} else if (!strcmp(name, "ramp")) {	/* counter N of each bank grows N + 1 times that */
		for (int i = BANK_SIZE; i < BANKS * BANK_SIZE; i++)
			step->growth[i / BANK_SIZE][i % BANK_SIZE] =
				parse(value) * (i % BANK_SIZE + 1);
	} else {
		*growth_of(step, name) = parse(value);
	}
}

static void run(struct recorder *recorder, bool seen)
{
	struct step step = { .times = 1, .reasons = REASON_TIMER };
	char *word;

	step.growth[BANK_TIME][0] = parse(strtok(NULL, BLANKS));
	while ((word = strtok(NULL, BLANKS)))
		change(recorder, &step, word);
	while (step.times--) {
		for (int bank = 0; bank < BANKS; bank++)
			for (int i = 0; i < BANK_SIZE; i++)
				recorder->counters[bank][i] += step.growth[bank][i];
		if (seen)
			recorder_sample(recorder, step.reasons);
	}
}

static void obey(struct recorder *recorder, const char *command)
{
	static const char zeros[UINT16_MAX];

	if (!strcmp(command, "sample") || !strcmp(command, "unseen")) {
		run(recorder, !strcmp(command, "sample"));
	} else if (!strcmp(command, "report-lost")) {
		recorder_write(recorder, RECORD_REPORT_LOST, zeros, 0);
	} else if (!strcmp(command, "buffer-lost")) {
		recorder_write(recorder, RECORD_BUFFER_LOST, zeros, 0);
	} else if (!strcmp(command, "correlate")) {
		recorder_correlate(recorder, 0);
	} else if (!strcmp(command, "record")) {
		uint32_t type = parse(strtok(NULL, BLANKS));

		recorder_write(recorder, type, zeros, (uint16_t)parse(strtok(NULL, BLANKS)));
	} else {
		errx(2, "there is no command %s", command);
	}
}

int main(int argc, char **argv)
{
	struct recorder recorder;
	char *line = NULL, *command;
	size_t size;

	if (argc < 2)
		errx(2, "usage: fake-recorder CHIP [SETTING=VALUE].. <SCRIPT >RECORDING");
	recorder_init(&recorder, argv[1], stdout);
	for (int i = 2; i < argc; i++)
		configure(&recorder, argv[i]);

	recorder_begin(&recorder);
	recorder_correlate(&recorder, -100);
	recorder_sample(&recorder, REASON_TIMER);
	while (getline(&line, &size, stdin) > 0) {
		command = strtok(line, BLANKS);
		if (command)
			obey(&recorder, command);
	}
	recorder_correlate(&recorder, 100);
	free(line);
	return !!fclose(stdout);
}
