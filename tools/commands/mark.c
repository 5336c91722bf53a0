// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>

#include "commands.h"
#include "measure/markers.h"
#include "select/select.h"

static bool has_unit(const struct gputally_device *device, uint32_t unit)
{
	struct gputally_info info = { sizeof(info), GPUTALLY_INFO_UNIT(unit) };

	return !gputally_device_info(device, &info, NULL);
}

/* Returns false, with an @error, if @unit has no capture to join, or none with a started reader. */
static bool mark_unit(const struct options *options, struct gputally_device **device, uint32_t unit,
		      const char *name, struct gputally_error *error)
{
	/* It is never started, so the least ring will do. */
	struct stream_request request = {
		.options = { sizeof(request.options), .ring_size = 1, .unit = unit },
	};
	struct gputally_stream *stream;
	int ret;

	if (open_stream_on_either(options, device, &request, &stream, error))
		return false;
	ret = gputally_stream_set_marker(stream, name, error);
	if (ret && ret != -ENOENT)
		errx(1, "%s", error->message);
	gputally_stream_close(stream);
	return !ret;
}

/* Closes @device. Returns false, with the main unit's @error, if no unit's capture was marked. */
static bool mark_through(const struct options *options, struct gputally_device *device,
			 const char *name, struct gputally_error *error)
{
	bool has_marked = mark_unit(options, &device, 0, name, error);
	struct gputally_error other;

	for (uint32_t unit = 1; has_unit(device, unit); unit++)
		has_marked |= mark_unit(options, &device, unit, name, &other);
	gputally_device_close(device);
	return has_marked;
}

/*
 * For a process within a measured command. With privilege it goes to the module itself, so that
 * it need not wait for a measurement that is busy or stopped.
 */
static bool mark_own_measurement(const char *name)
{
	const char *address = getenv(MARKER_GPU_VARIABLE);
	const struct options of_module = { .source = &module_source };
	int index = address ? device_at(&module_source, address) : -1;
	struct gputally_device *device;
	struct gputally_error error;

	return (index >= 0 && !gputally_device_open(index, &device, NULL) &&
		mark_through(&of_module, device, name, &error)) || request_marker(name);
}

static int run_mark(const struct options *options)
{
	const char *name = options->operands[0];
	struct gputally_error error;

	if (!options->device && mark_own_measurement(name))
		return EXIT_SUCCESS;
	if (!mark_through(options, open_device(options), name, &error))
		errx(1, "%s", error.message);
	return EXIT_SUCCESS;
}

const struct command mark_command = {
	.name = "mark",
	.synopsis = "NAME [-d DEV]",
	.purpose = "Name the time from now on in a running record or stat, for --by marker",
	.examples = "mark warm-up",
	.options = OPTIONS(OPT_DEVICE),
	.operand = "the marker's name",
	.max_operands = 1,
	.run = run_mark,
};
