// SPDX-License-Identifier: MIT
/*
 * Runs a shell command, and prints how busy the first GPU was meanwhile.
 *
 *	cc library.c $(pkg-config --cflags --libs gputally)
 *	./a.out 'glxgears & sleep 0.5; kill $!'
 */
#include <err.h>
#include <gputally.h>
#include <inttypes.h>
#include <stdlib.h>

static struct gputally_error error;

static int check(int ret)
{
	if (ret < 0)
		errx(1, "%s", error.message);
	return ret;
}

int main(int argc, char **argv)
{
	struct gputally_calc_options options = { sizeof(options), "GpuBusy,VsThreads" };
	struct gputally_catalog *catalog = gputally_catalog_new();
	const struct gputally_result *result;
	const struct gputally_record *record;
	struct gputally_device *device;
	struct gputally_stream *stream;
	const struct gputally_set *set;
	struct gputally_calc *calc;

	if (argc != 2 || !catalog)
		errx(2, "usage: library COMMAND");
	check(gputally_catalog_add_builtin(catalog, &error));
	check(gputally_device_open(0, &device, &error));
	set = gputally_catalog_find(catalog, gputally_device_target(device), "Basic");
	if (!set)
		errx(1, "there is no built-in set for this GPU");
	check(gputally_stream_open(device, set, NULL, &stream, &error));
	check(gputally_calc_new(set, gputally_stream_target(stream), &options, &calc, &error));

	/* The ring holds a few seconds. For longer, poll its fd and read as you go. */
	check(gputally_stream_start(stream, &error));
	check(gputally_stream_sync(stream, &error));
	if (system(argv[1]))
		warnx("the command failed");
	check(gputally_stream_sync(stream, &error));
	check(gputally_stream_end(stream, &error));
	while (check(gputally_stream_next(stream, &record, &error)))
		check(gputally_calc_feed(calc, record, NULL, NULL, &error));

	for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++) {
		printf("%s ", gputally_metric_get(result->metric, "name"));
		if (result->status != GPUTALLY_STATUS_VALID)
			printf("n/a: %s\n", result->reason);
		else if (result->type == GPUTALLY_TYPE_INT)
			printf("%" PRId64 "\n", result->value.as_int);
		else
			printf("%.2f\n", result->value.as_float);
	}
	printf("lost %" PRIu64 "\n", gputally_calc_totals(calc)->lost_samples);

	gputally_calc_free(calc);
	gputally_stream_close(stream);
	gputally_device_close(device);
	gputally_catalog_free(catalog);
	return 0;
}
