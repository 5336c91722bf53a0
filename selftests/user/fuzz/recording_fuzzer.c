// SPDX-License-Identifier: MIT
/* Recordings, ours and IGT's, through the library. A byte for the calc's flags, then the file. */
#include "fuzz.h"

static void replay(struct gputally_recording *recording, uint64_t flags)
{
	struct gputally_calc_options options = {
		sizeof(options), gputally_recording_metrics(recording), flags
	};
	const struct gputally_record *record;
	struct gputally_error error = {};
	struct gputally_calc *calc;
	int ret = gputally_calc_new(gputally_recording_set(recording),
				    gputally_recording_target(recording), &options, &calc, &error);

	while (!ret && (ret = gputally_recording_next(recording, &record, &error)) > 0)
		ret = gputally_calc_feed(calc, record, check_batch, calc, &error);
	succeeded(ret, &error);
	if (calc)
		check_results(calc);
	gputally_calc_free(calc);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	uint64_t flags = take_number(&input, 1) & ALL_CALC_FLAGS;
	FILE *file = fmemopen((void *)input.at, input.size, "r");
	struct gputally_recording *recording;
	struct gputally_error error = {};

	if (succeeded(gputally_recording_open(file, &recording, &error), &error))
		replay(recording, flags);
	gputally_recording_close(recording);
	fclose(file);
	return 0;
}
