// SPDX-License-Identifier: MIT
/* Sets and metrics, in the terms that profiling interfaces ask for. */
#include <stdlib.h>
#include <string.h>

#include "catalog/expr/program.h"
#include "gpu/format.h"
#include "gpu/target.h"

#define DEFAULT_TIER	1

/* Copies a struct out. The size at the start of @to says how much of it the caller knows. */
static int hand_over(void *to, const void *from, size_t size, struct gputally_error *error)
{
	size_t given = *(size_t *)to;

	if (given < sizeof(given))
		return tally_fail(error, EINVAL, "the struct's size field is not set");
	memset(to, 0, given);
	memcpy(to, from, given < size ? given : size);
	*(size_t *)to = given;
	return 0;
}

/* The size for the target's events, if it is a stream's; else for the set's default metrics. */
static int amd_report_size(const struct gputally_set *set, const struct gputally_target *target,
			   struct gputally_error *error)
{
	struct amd_gpu gpu;
	int ret = tally_amd_read_target(target, &gpu, error);

	if (ret || !gpu.topology.engines)
		return ret;
	if (!gputally_target_get(target, "events"))
		ret = tally_amd_choose_events(set, target, NULL, AMD_ADD_ANY, &gpu.events, error);
	return ret ?: (int)tally_amd_report_size(&gpu);
}

int gputally_set_describe(const struct gputally_set *set, const struct gputally_target *target,
			  struct gputally_set_info *info, struct gputally_error *error)
{
	const struct report_format *format = tally_set_format(set, target);
	int size = tally_set_check_fit(set, target, error);
	struct gputally_set_info all = {
		.domain = GPUTALLY_DOMAIN_GPU,
		.sampling = GPUTALLY_SAMPLING_TIME | GPUTALLY_SAMPLING_QUERY,
	};

	if (!size && tally_is_amd(target))
		size = amd_report_size(set, target, error);
	else if (!size && format)
		size = (int)format->report_size;
	if (size < 0)
		return size;

	all.name = set->attributes[SET_NAME].text;
	all.description = set->attributes[SET_DESCRIPTION].text ?:
			  set->attributes[SET_TITLE].text ?: "";
	all.report_size = size;
	all.metric_count = set->metric_count;
	if (tally_is_media_format(format)) {
		all.domain = GPUTALLY_DOMAIN_MEDIA;
		all.sampling = GPUTALLY_SAMPLING_TIME;
		all.unit = tally_set_unit(set, target);
	}
	return hand_over(info, &all, sizeof(all), error);
}

static enum gputally_kind kind_of(const char *kind, const char *unit, enum gputally_type type)
{
	static const char *const kinds[] = {
		[GPUTALLY_KIND_RAW] = "raw", [GPUTALLY_KIND_EVENT] = "event",
		[GPUTALLY_KIND_DURATION] = "duration", [GPUTALLY_KIND_THROUGHPUT] = "throughput",
		[GPUTALLY_KIND_RATIO] = "ratio", [GPUTALLY_KIND_TIMESTAMP] = "timestamp",
		[GPUTALLY_KIND_FLAG] = "flag",
	};
	int found = kind ? tally_find_key(kinds, ARRAY_SIZE(kinds), kind) : -1;

	if (found >= 0)
		return found;
	/* AMD's metric files give no kind, so it follows from the unit and the type. */
	if (!strcasecmp(unit, "percent"))
		return GPUTALLY_KIND_RATIO;
	return type == GPUTALLY_TYPE_INT ? GPUTALLY_KIND_EVENT : GPUTALLY_KIND_RAW;
}

static int type_of(const struct gputally_metric *metric, struct gputally_error *error)
{
	const struct attribute *attributes = metric->attributes;
	struct program program;
	int ret = tally_program_init(&program, metric->set, NULL, error);

	/* A metric that a calc has made for one instance is not among its set's metrics. */
	if (!ret && gputally_set_find(metric->set, attributes[METRIC_NAME].text) == metric)
		ret = tally_compile_metric(&program, metric);
	else if (!ret)
		ret = tally_compile(&program, &attributes[METRIC_VALUE]);
	if (ret >= 0)
		ret = program.nodes[ret].type;
	tally_program_fini(&program);
	return ret;
}

static int describe_metric(const struct gputally_metric *metric, struct gputally_metric_info *info,
			   struct gputally_error *error)
{
	const struct attribute *attributes = metric->attributes;
	const char *tier = strcasestr(attributes[METRIC_USAGE].text ?: "", "tier");
	int type = type_of(metric, error);
	struct gputally_metric_info all = {
		.name = attributes[METRIC_NAME].text,
		.description = attributes[METRIC_DESCRIPTION].text ?:
			       attributes[METRIC_TITLE].text ?: "",
		.group = attributes[METRIC_GROUP].text ?: attributes[METRIC_BLOCK].text ?: "",
		.unit = attributes[METRIC_UNIT].text ?: "",
		.tier = strtoul(tier ? tier + strlen("tier") : "", NULL, 10) ?: DEFAULT_TIER,
		.type = type,
	};

	if (type < 0)
		return type;
	all.kind = kind_of(attributes[METRIC_KIND].text, all.unit, all.type);
	return hand_over(info, &all, sizeof(all), error);
}

int gputally_metric_describe(const struct gputally_metric *metric,
			     struct gputally_metric_info *info, struct gputally_error *error)
{
	return metric ? describe_metric(metric, info, error) : tally_fail_null(error, "metric");
}
