// SPDX-License-Identifier: MIT
/* Opening a recording, and choosing the formulas to read it with. */
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "replay.h"
#include "select/select.h"

#define NO_FORMULAS \
	"the file has no formulas, so only the metrics that all sets share are known: for the rest of %s, add --catalog oa-%s.xml"
#define OTHER_VERSION \
	"the recording has another version of set %s (guid %s) than the catalog: if Intel changed its registers, values may be wrong"

static bool same_writes(const struct gputally_set *a, const struct gputally_set *b,
			const struct gputally_target *target)
{
	struct gputally_oa_write *of_a, *of_b;
	int count_a = gputally_set_writes(a, target, &of_a, NULL);
	int count_b = gputally_set_writes(b, target, &of_b, NULL);
	bool same = count_a >= 0 && count_a == count_b &&
		    !memcmp(of_a, of_b, count_a * sizeof(*of_a));

	free(of_a);
	free(of_b);
	return same;
}

/* Other formulas can be applied to a recording, but only to counters that mean the same. */
static const struct gputally_set *set_to_report(struct gputally_catalog *catalog,
						const struct gputally_recording *recording,
						const struct options *options)
{
	const struct gputally_target *target = gputally_recording_target(recording);
	const struct gputally_set *recorded = gputally_recording_set(recording), *set;
	const char *name = gputally_set_get(recorded, "name");

	if (options->set && strcasecmp(options->set, name) != 0) {
		complete_extensions(with_known_sets(catalog), target, recorded);
		set = set_by_name(catalog, target, options->set);
	} else {
		set = gputally_catalog_find(catalog, target, name);
	}

	if (!set && options->catalog_count && !is_extended(catalog, recorded))
		warnx("no catalog has a set %s for %s, so the recorded formulas are used", name,
		      gputally_target_get(target, "chip"));
	if (set && !same_writes(set, recorded, target))
		errx(1, "the catalog's set %s programs the GPU differently from the recorded %s",
		     gputally_set_get(set, "name"), name);
	return set ?: recorded;
}

/* IGT's files have their set's name and guid, but neither its registers nor its formulas. */
static const struct gputally_set *set_named_by_igt(struct gputally_catalog *catalog,
						   const struct gputally_recording *recording,
						   const struct options *options)
{
	const struct gputally_target *target = gputally_recording_target(recording);
	const struct gputally_set *named = gputally_recording_set(recording), *set;
	const char *name = gputally_set_get(named, "name"), *guid = gputally_set_get(named, "guid");
	const char *chip = gputally_target_get(target, "chip");

	if (options->set && strcasecmp(options->set, name) != 0)
		errx(1, "the recording is of set %s, so it cannot be read as %s", name,
		     options->set);
	add_saved_sets(catalog);
	set = gputally_catalog_find(catalog, target, name);
	if (!set && options->catalog_count)
		errx(1,
		     "no catalog has the recording's set %s for %s: that is in Intel's oa-%s.xml",
		     name, chip, chip);
	if (!set)
		warnx(NO_FORMULAS, name, chip);
	else if (guid && strcasecmp(guid, gputally_set_get(set, "guid") ?: guid) != 0)
		warnx(OTHER_VERSION, name, guid);
	return set ?: named;
}

const struct gputally_set *set_of_recording(struct gputally_catalog *catalog,
					    const struct gputally_recording *recording,
					    const struct options *options)
{
	const struct gputally_target *target = gputally_recording_target(recording);
	const struct gputally_set *set = is_from_igt(target) ?
					 set_named_by_igt(catalog, recording, options) :
					 set_to_report(catalog, recording, options);

	if (!options->set && options->catalog_count)
		set = with_extensions(catalog, target, set);
	return with_formulas(catalog, target, set, options);
}

const char *metrics_to_report(const struct gputally_recording *recording,
			      const struct options *options)
{
	return options->metrics || options->set ? options->metrics :
						  gputally_recording_metrics(recording);
}

/* Also gives its @set, unless that is NULL. */
struct gputally_calc *calc_of_recording(struct gputally_catalog *catalog,
					const struct replay *replay,
					const struct options *options,
					const struct gputally_set **set)
{
	const struct gputally_recording *recording = replay->recording;
	const struct gputally_set *chosen = set_of_recording(catalog, recording, options);
	const char *metrics = metrics_to_report(recording, options);

	check_metrics(chosen, metrics);
	if (set)
		*set = chosen;
	return make_calc(replay->path, chosen, gputally_recording_target(recording), metrics,
			 calc_flags_for(options, gputally_recording_target(recording)));
}

static void prepare_filters(struct replay *replay)
{
	static const struct options no_options;
	const struct gputally_target *target = gputally_recording_target(replay->recording);
	const struct options *options = replay->options ?: &no_options;

	range_free(&replay->range);
	range_init(&replay->range, target, options->from_ns, options->until_ns);
	processes_free(&replay->processes);
	processes_init(&replay->processes, target, options->by_process);
}

void replay_apply_options(struct replay *replay, const struct options *options)
{
	replay->options = options;
	prepare_filters(replay);
}

/* If the first record cannot be read, the library says so again to whoever asks next. */
static void read_ahead(struct replay *replay)
{
	replay->has_ended = false;
	prepare_filters(replay);
	if (is_from_igt(gputally_recording_target(replay->recording)) ||
	    gputally_recording_next(replay->recording, &replay->ahead, NULL) <= 0)
		replay->ahead = NULL;
	replay->sequence = sequence_read(replay->ahead);
}

void replay_open(struct replay *replay, const char *path)
{
	struct gputally_error error;

	*replay = (struct replay){ .path = path, .file = open_input(path) };
	if (gputally_recording_open(replay->file, &replay->recording, &error))
		errx(1, "%s: %s", path, error.message);
	read_ahead(replay);
}

bool replay_has_next_run(const struct replay *replay)
{
	return replay->sequence.run + 1 < replay->sequence.runs;
}

int replay_next_run(struct replay *replay, struct gputally_error *error)
{
	struct sequence last = replay->sequence;
	struct gputally_recording *next;
	int ret;

	if (ungetc(getc(replay->file), replay->file) == EOF) {
		snprintf(error->message, sizeof(error->message),
			 "the recording is truncated after run %zu of %zu", last.run + 1,
			 last.runs);
		return -ENODATA;
	}
	ret = gputally_recording_open(replay->file, &next, error);
	if (ret)
		return ret;
	run_facts_free(&replay->facts);
	replay->facts = (struct run_facts){};
	gputally_recording_close(replay->recording);
	replay->recording = next;
	read_ahead(replay);
	if (replay->sequence.run == last.run + 1 && replay->sequence.runs == last.runs &&
	    replay->sequence.passes == last.passes)
		return 0;
	ret = replay->ahead ? 0 : gputally_recording_next(next, &replay->ahead, error);
	if (ret < 0)
		return ret;
	snprintf(error->message, sizeof(error->message),
		 "the recording is damaged: run %zu of %zu is missing", last.run + 2, last.runs);
	return -EBADMSG;
}

static int skip_record(const struct gputally_record *record, void *context,
		       struct gputally_error *error)
{
	return 0;
}

void replay_choose_run(struct replay *replay, const struct options *options)
{
	size_t runs = replay->sequence.runs;
	struct gputally_error error;

	if (options->run > runs)
		errx(1, "%s has no run %zu: its last is %zu", replay->path, options->run, runs);
	if (!options->run && runs > 1)
		warnx("%s has %zu runs, and this is the first: choose another with --run",
		      replay->path, runs);
	while (replay->sequence.run + 1 < options->run)
		if (replay_all(replay, skip_record, NULL, &error) ||
		    replay_next_run(replay, &error))
			errx(1, "%s: %s", replay->path, error.message);
	replay_apply_options(replay, options);
}

void replay_close(struct replay *replay)
{
	range_free(&replay->range);
	processes_free(&replay->processes);
	run_facts_free(&replay->facts);
	gputally_recording_close(replay->recording);
	if (replay->file)
		fclose(replay->file);
}
