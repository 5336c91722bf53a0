// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "commands.h"
#include "measure/markers.h"
#include "select/select.h"

static void mark_through_device(const struct options *options)
{
	/* It is never started, so the least ring will do. */
	struct gputally_stream_options stream_options = { sizeof(stream_options), .ring_size = 1 };
	struct gputally_device *device = open_device(options);
	struct gputally_stream *stream;
	struct gputally_error error;

	if (gputally_stream_attach(device, &stream_options, &stream, &error) ||
	    gputally_stream_set_marker(stream, options->operands[0], &error))
		errx(1, "%s", error.message);
	gputally_stream_close(stream);
	gputally_device_close(device);
}

static int run_mark(const struct options *options)
{
	if (options->device || !request_marker(options->operands[0]))
		mark_through_device(options);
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
