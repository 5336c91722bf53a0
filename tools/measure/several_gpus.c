// SPDX-License-Identifier: MIT
/* "-d all", and -d given more than once: a measurement for each GPU, in a chain. */
#include <string.h>

#include "measure.h"

/* The options of a measurement of one of the GPUs. They last until the command exits. */
struct gpu_choice {
	struct options options;
	char address[NAME_SIZE];
};

struct gpu_choices {
	struct gpu_choice *all;
	size_t count;
};

static void choose(struct gpu_choices *choices, const struct options *options, const char *spec)
{
	struct gpu_choice choice = { *options };
	struct gputally_device *device;

	choice.options.device = spec;
	device = open_device(&choice.options);
	snprintf(choice.address, sizeof(choice.address), "%s",
		 gputally_target_get(gputally_device_target(device), "pci_address"));
	gputally_device_close(device);
	for (size_t i = 0; i < choices->count; i++)
		if (!strcmp(choices->all[i].address, choice.address))
			return;
	choices->all = make_room(choices->all, choices->count, sizeof(choice));
	choices->all[choices->count++] = choice;
}

static void choose_gpus(struct gpu_choices *choices, const struct options *options)
{
	const struct source *source = source_of(options);
	char *number;

	for (int index = -1; options->all_gpus && (index = source->next(index)) >= 0;) {
		if (asprintf(&number, "%d", index) < 0)
			must(NULL);
		choose(choices, options, number);
	}
	for (size_t i = 0; i < options->device_count; i++)
		choose(choices, options, options->devices[i]);
	/* With no GPU at all, this says why. */
	if (!choices->count)
		choose(choices, options, NULL);
}

static void open_one_pass(struct measurement *measurement, const struct options *options)
{
	measurement_open(measurement, options, false);
	if (measurement->pass_count > 1)
		refuse_passes(measurement->passes, measurement->pass_count, measurement->target);
}

bool measurement_open_gpus(struct measurement *first, const struct options *options,
			   const struct command *command)
{
	static struct gpu_choices choices;
	struct measurement *last = first;

	if (options->all_gpus || options->device_count > 1)
		choose_gpus(&choices, options);
	if (!options->all_gpus && choices.count < 2) {
		measurement_open(first, options, true);
		return false;
	}
	if (options->summary || options->repeats || options->interval_ns)
		bad_usage(command, "--by, -r and -I are for one GPU");

	open_one_pass(first, &choices.all->options);
	for (size_t i = 1; i < choices.count; i++) {
		last->next_gpu = must(malloc(sizeof(*last)));
		last = last->next_gpu;
		open_one_pass(last, &choices.all[i].options);
	}
	return true;
}
