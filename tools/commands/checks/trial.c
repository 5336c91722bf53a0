// SPDX-License-Identifier: MIT
/* A short capture, which is calculated and saved at the same time. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "checks.h"
#include "cli/files.h"
#include "measure/replay.h"
#include "output/output.h"

#define TRIAL_US	300000

static int take_records(struct trial *trial, FILE *file)
{
	const struct gputally_record *record;
	int ret;

	while ((ret = gputally_stream_next(trial->stream, &record, &trial->error)) > 0) {
		if (record->type == GPUTALLY_RECORD_CLOCK) {
			trial->last = ((const struct gputally_record_clock *)record)->clock;
			if (!trial->first.cpu_after_ns)
				trial->first = trial->last;
		}
		ret = gputally_recording_append(file, record, &trial->error) ?:
		      feed_calc(record, trial->calc, &trial->error);
		if (ret)
			break;
	}
	return ret;
}

static int sample_briefly(struct trial *trial, const struct gputally_set *set, const char *metrics,
			  FILE *file, const struct trial_work *work)
{
	const struct gputally_target *target = gputally_stream_target(trial->stream);
	struct gputally_calc_options options = { sizeof(options), metrics,
						 GPUTALLY_CALC_PER_INSTANCE };
	struct gputally_error *error = &trial->error;
	int ret = gputally_calc_new(set, target, &options, &trial->calc, error) ?:
		  gputally_recording_begin(file, target, set, metrics, error) ?:
		  gputally_stream_start(trial->stream, error);
	uint32_t reason;

	if (ret)
		return ret;
	if (work)
		ret = work->run(trial, work->context);
	else
		usleep(TRIAL_US);
	gputally_stream_end(trial->stream, NULL);
	ret = ret ?: take_records(trial, file);
	reason = gputally_calc_totals(trial->calc)->end_reason;
	if (ret || reason == GPUTALLY_END_CLOSED)
		return ret;
	snprintf(error->message, sizeof(error->message), "the capture ended, because %s",
		 gputally_end_reason_text(reason));
	return -EPIPE;
}

/*
 * Saves the capture in @folder, as ADDRESS-NAME.rec. Call trial_free() even
 * after a failure. With @work NULL, the capture just lasts a moment.
 */
int trial_run_with(struct trial *trial, const struct gputally_device *device,
		   const struct gputally_set *set, const struct gputally_stream_options *options,
		   const char *folder, const char *name, const struct trial_work *work)
{
	char path[PATH_MAX];
	FILE *file;
	int ret;

	*trial = (struct trial){};
	ret = gputally_stream_open(device, set, options, &trial->stream, &trial->error);
	if (ret)
		return ret;
	snprintf(path, sizeof(path), "%s/%s-%s.rec", folder,
		 gputally_target_get(gputally_device_target(device), "pci_address"), name);
	file = create_file(path);
	ret = sample_briefly(trial, set, options->metrics, file, work);
	fclose(file);
	/* Even after a failure, or the next trial would find the GPU taken. */
	gputally_stream_end(trial->stream, NULL);
	return ret;
}

int trial_run(struct trial *trial, const struct gputally_device *device,
	      const struct gputally_set *set, const struct gputally_stream_options *options,
	      const char *folder, const char *name)
{
	return trial_run_with(trial, device, set, options, folder, name, NULL);
}

/* Returns the total of @metric, or NAN if the trial has no value for it. */
double trial_value(const struct trial *trial, const char *metric)
{
	const struct gputally_result *result;

	for (size_t i = 0; (result = gputally_calc_result(trial->calc, i)); i++)
		if (!strcmp(gputally_metric_get(result->metric, "name"), metric))
			return value_to_double(result->type, result->status, result->value);
	return NAN;
}

void trial_free(struct trial *trial)
{
	gputally_calc_free(trial->calc);
	gputally_stream_close(trial->stream);
}
