// SPDX-License-Identifier: MIT
/* --fail-above and --fail-below. A limit passes only if the runs show that it was kept. */
#include <stdlib.h>
#include <string.h>

#include "compare.h"

#define EXCEEDED	"%s by %.3g%%, and the limit is %g%%"
#define EXCEEDED_IN_NOISE \
	EXCEEDED ", but that is within the noise of %.3g%%: repeat the runs more often"
#define KEPT_IN_NOISE \
	"keeps to the limit of %g%%, but the noise of %.3g%% could hide a change beyond that"

/* One limit, and what it is held against. */
struct trial {
	struct comparison *comparison;
	const struct averages *a, *b;
	const struct averaged_metric *metric;
	bool is_rate;
	struct verdict blank;	/* what all its verdicts have in common */

	/* The metric's sum over side A's groups, and over those that only side B has. */
	double old_total, new_total;
	size_t new_groups;
};

static void add_verdict(struct comparison *comparison, struct verdict verdict)
{
	if (comparison->problem_count) {
		verdict.outcome = OUTCOME_UNKNOWN;
		verdict.reason = NULL;
	}
	if (verdict.outcome > comparison->outcome)
		comparison->outcome = verdict.outcome;
	comparison->verdicts = make_room(comparison->verdicts, comparison->verdict_count,
					 sizeof(verdict));
	comparison->verdicts[comparison->verdict_count++] = verdict;
}

/* Sets the outcome, and a reason that begins with the metric and its group. Frees @rest. */
static void decide(struct verdict *verdict, enum outcome outcome, char *rest)
{
	verdict->outcome = outcome;
	verdict->reason = sentence("%s%s%s %s", verdict->metric, verdict->group ? " of " : "",
				   verdict->group ?: "", rest);
	free(rest);
}

static void cannot_compare(struct verdict *verdict, const char *why)
{
	decide(verdict, OUTCOME_UNKNOWN, sentence("cannot be compared: %s", why));
}

/* Returns why the mean of @group may not be what the workload really gave, or NULL. */
static const char *doubt_of(const struct averages *averages, const char *group, const char *metric)
{
	const struct average *average = find_average(averages, group, metric);

	if (!average || isnan(average->series.mean))
		return "one side has no value";
	if (average->lacks_dispatches)
		return "only some dispatches have its counters";
	if (find_group(averages, group)->completeness != GPUTALLY_COMPLETE)
		return "samples or markers were lost";
	if (average->series.runs != find_average(averages, NULL, metric)->series.runs)
		return "only some runs of a side have it";
	return NULL;
}

static void judge_value(struct verdict *verdict)
{
	char value[AMOUNT_SIZE], limit[AMOUNT_SIZE];

	if (verdict->is_drop ? verdict->value < verdict->limit : verdict->value > verdict->limit)
		decide(verdict, OUTCOME_FAIL,
		       sentence("is %s, which is %s the limit of %s",
				format_amount(value, verdict->value, verdict->unit),
				verdict->is_drop ? "below" : "above",
				format_amount(limit, verdict->limit, verdict->unit)));
}

static void judge_change(struct verdict *verdict, struct movement movement)
{
	const char *verb = verdict->is_drop ? "fell" : "rose";
	double percent = verdict->is_drop ? -verdict->value : verdict->value;
	double noise = noise_percent_of(movement);

	if (percent > verdict->limit && is_within_noise(movement))
		decide(verdict, OUTCOME_UNKNOWN,
		       sentence(EXCEEDED_IN_NOISE, verb, percent, verdict->limit, noise));
	else if (percent > verdict->limit)
		decide(verdict, OUTCOME_FAIL, sentence(EXCEEDED, verb, percent, verdict->limit));
	else if (percent + noise > verdict->limit)
		decide(verdict, OUTCOME_PASS, sentence(KEPT_IN_NOISE, verdict->limit, noise));
}

/* A new group has nothing to be compared with but the old groups together. */
static void judge_new_group(const struct trial *trial, struct verdict *verdict)
{
	struct movement total = { trial->old_total, trial->old_total + trial->new_total };

	if (trial->is_rate || isnan(total.b)) {
		cannot_compare(verdict, "it is new");
		return;
	}
	verdict->value = percent_of(total);
	if (!verdict->is_drop && verdict->value > verdict->limit)
		decide(verdict, OUTCOME_FAIL,
		       sentence("is new%s %.3g%% to the total, and the limit is %g%%",
				trial->new_groups > 1 ? ": with the other new ones, it adds" :
							": it adds",
				verdict->value, verdict->limit));
}

static void judge_group(const struct trial *trial, const char *group)
{
	const char *metric = trial->metric->name;
	const char *doubt = doubt_of(trial->b, group, metric);
	struct movement movement = movement_between(find_average(trial->a, group, metric),
						    find_average(trial->b, group, metric));
	struct verdict verdict = trial->blank;
	bool is_new = !find_group(trial->a, group);

	verdict.group = group;
	verdict.value = verdict.is_relative ? percent_of(movement) : movement.b;
	if (!doubt && verdict.is_relative && !is_new)
		doubt = doubt_of(trial->a, group, metric);

	if (doubt)
		cannot_compare(&verdict, doubt);
	else if (!verdict.is_relative)
		judge_value(&verdict);
	else if (is_new)
		judge_new_group(trial, &verdict);
	else
		judge_change(&verdict, movement);
	add_verdict(trial->comparison, verdict);
}

static void add_up_groups(struct trial *trial, const struct side sides[2])
{
	const char *group, *metric = trial->metric->name;

	for (size_t at = 0; next_group(trial->comparison, sides, &at, &group);) {
		bool is_new = !find_group(trial->a, group);
		const struct average *average = find_average(is_new ? trial->b : trial->a, group,
							     metric);

		*(is_new ? &trial->new_total : &trial->old_total) +=
			average ? average->series.mean : NAN;
		trial->new_groups += is_new;
	}
	/* Without any marker on side A, that side does not say what a phase may cost. */
	if (!trial->a->group_names.count)
		trial->old_total = NAN;
}

static double limit_in_unit_of(const struct averaged_metric *metric, const struct limit *limit,
			       const struct command *command)
{
	bool is_own = !strcasecmp(limit->unit, OWN_UNIT);
	double factor = is_own ? 1 : unit_factor(limit->unit, metric->unit);

	if (isnan(factor))
		bad_usage(command, "%s is not measured in %s: write %g%s, or %g%% for a change",
			  metric->name, limit->unit, limit->amount, metric->unit ?: OWN_UNIT,
			  limit->amount);
	return limit->amount * factor;
}

static void judge_limit(struct comparison *comparison, const struct side sides[2],
			const struct command *command, const struct limit *limit)
{
	struct trial trial = { comparison, averages_with(&sides[0], limit->metric),
			       averages_with(&sides[1], limit->metric) };
	const struct averaged_metric *of_a = find_averaged_metric(trial.a, limit->metric);
	const struct averaged_metric *of_b = find_averaged_metric(trial.b, limit->metric);
	size_t earlier = comparison->verdict_count;
	const char *group;

	trial.metric = of_b ?: of_a;
	trial.is_rate = (of_a && of_a->is_rate) || (of_b && of_b->is_rate);
	trial.blank = (struct verdict){
		.metric = trial.metric ? trial.metric->name : limit->metric,
		.is_drop = limit->is_drop,
		.is_relative = !limit->unit,
		.value = NAN,
		.limit = limit->amount,
		.unit = limit->unit ?: "percent",
	};
	if (trial.metric && limit->unit) {
		trial.blank.limit = limit_in_unit_of(trial.metric, limit, command);
		trial.blank.unit = trial.metric->unit;
	}
	if (trial.metric)
		add_up_groups(&trial, sides);
	for (size_t at = 0; trial.metric && next_group(comparison, sides, &at, &group);)
		judge_group(&trial, group);

	if (comparison->verdict_count == earlier) {
		trial.blank.outcome = OUTCOME_UNKNOWN;
		trial.blank.reason = sentence("there is no %s to compare", limit->metric);
		add_verdict(comparison, trial.blank);
	}
}

void judge_limits(struct comparison *comparison, const struct side sides[2],
		  const struct command *command, const struct options *options)
{
	for (size_t i = 0; i < options->limit_count; i++)
		judge_limit(comparison, sides, command, &options->limits[i]);
}
