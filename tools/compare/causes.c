// SPDX-License-Identifier: MIT
/*
 * Why the time changed. This is arithmetic on what was counted, and holds no model of a GPU:
 *
 *	time = idle time + busy cycles / clock frequency
 *	busy cycles = units of work * cycles for each unit
 */
#include <stdlib.h>
#include <string.h>

#include "compare.h"
#include "select/select.h"

/* A unit of work is counted by the first of these sums of metrics that both sides have used. */
static const struct work_counter {
	const char *name, *metrics;
} work_counters[] = {
	{ "shader threads", "VsThreads,HsThreads,DsThreads,GsThreads,PsThreads,CsThreads" },
	{ "waves", "Wavefronts" },
	{ "waves", "SQ_WAVES" },
	{ "rasterized samples", "RASTERIZER_SAMPLE_OUTPUT" },
	{ "thread groups", "GPGPU_THREADGROUP_COUNT" },
};

/* The parts of the time already tell of these. */
static const char *const clock_metrics[] = {
	"GpuTime", "GpuCoreClocks", "GRBM_COUNT", "GRBM_GUI_ACTIVE",
};

static struct movement movement_of(const struct averages *a, const struct averages *b,
				   const char *group, const char *metric)
{
	return movement_between(find_average(a, group, metric), find_average(b, group, metric));
}

/*
 * Splits the change in the product of @x and @y, and returns the part that is due to @x. The part
 * of @y is the same with the two swapped. Taking the other factor halfway between the sides makes
 * the parts add up exactly, and makes them merely change their signs if A and B change places.
 */
static double part_due_to(struct movement x, struct movement y)
{
	return (x.b - x.a) * (y.a + y.b) / 2;
}

static struct movement quotient(struct movement top, struct movement bottom)
{
	double a = top.a / bottom.a;

	return (struct movement){ a, top.b / bottom.b,
				  hypot(top.noise, a * bottom.noise) / bottom.a };
}

static void split_time(struct causes *causes, const struct averages *a, const struct averages *b)
{
	struct movement idle = movement_of(a, b, causes->marker, TIME_IDLE);
	struct movement cycles = movement_of(a, b, causes->marker, TIME_CYCLES);
	struct movement busy = { causes->time_ns.a - idle.a, causes->time_ns.b - idle.b };
	struct movement cycle_ns = quotient(busy, cycles), hz;

	if (isnan(busy.a) || isnan(busy.b))
		return;
	/* A side that was never busy has no frequency, and none of the change is due to that. */
	if (!(cycles.a > 0))
		cycle_ns.a = cycles.b > 0 ? cycle_ns.b : 0;
	if (!(cycles.b > 0))
		cycle_ns.b = cycle_ns.a;
	hz = (struct movement){ cycles.a > 0 ? NSEC_PER_SEC / cycle_ns.a : NAN,
				cycles.b > 0 ? NSEC_PER_SEC / cycle_ns.b : NAN,
				movement_of(a, b, causes->marker, TIME_HZ).noise };

	causes->parts[PART_IDLE] = (struct time_part){ idle.b - idle.a, idle };
	causes->parts[PART_CLOCK] = (struct time_part){ part_due_to(cycle_ns, cycles), hz };
	causes->parts[PART_CYCLES] = (struct time_part){ part_due_to(cycles, cycle_ns), cycles };
	if (causes->work) {
		struct movement work = causes->parts[PART_WORK].movement;
		struct movement cost = quotient(cycles, work);
		double ns = (cycle_ns.a + cycle_ns.b) / 2;

		causes->parts[PART_WORK].change_ns = ns * part_due_to(work, cost);
		causes->parts[PART_COST] = (struct time_part){ ns * part_due_to(cost, work), cost };
	}
}

/* The sum of the @metrics that both sides have. Its noise is as if they all varied in step. */
static struct movement sum_of(const struct averages *a, const struct averages *b, const char *group,
			      const char *metrics)
{
	struct movement sum = {};
	char name[NAME_SIZE];

	while (next_name(&metrics, name)) {
		struct movement one = movement_of(a, b, group, name);

		if (!isnan(one.a) && !isnan(one.b))
			sum = (struct movement){ sum.a + one.a, sum.b + one.b,
						 sum.noise + one.noise };
	}
	return sum;
}

static void count_work(struct causes *causes, const struct averages *a, const struct averages *b,
		       const struct work_counter *counter)
{
	struct movement work = sum_of(a, b, causes->marker, counter->metrics);

	if (!causes->work && work.a > 0 && work.b > 0) {
		causes->work = counter->name;
		causes->parts[PART_WORK].movement = work;
	}
}

static bool is_clock(const char *metric)
{
	for (size_t i = 0; i < ARRAY_SIZE(clock_metrics); i++)
		if (!strcasecmp(metric, clock_metrics[i]))
			return true;
	return false;
}

/*
 * By what factor a counter moved for each unit of work, so that doubling and halving rank alike.
 * One event is added to each side, so that a step from none to a few does not beat all others.
 */
static double rank_of(const struct causes *causes, struct movement per_work)
{
	double one_event = 1 / causes->parts[PART_WORK].movement.a;

	return fabs(log((fabs(per_work.b) + one_event) / (fabs(per_work.a) + one_event)));
}

static void offer_counter(struct causes *causes, struct moved_counter counter)
{
	double rank = rank_of(causes, counter.per_work);
	size_t at = causes->counter_count;

	causes->counter_count += at < MAX_MOVED_COUNTERS;
	for (; at && rank_of(causes, causes->counters[at - 1].per_work) < rank; at--)
		if (at < MAX_MOVED_COUNTERS)
			causes->counters[at] = causes->counters[at - 1];
	if (at < MAX_MOVED_COUNTERS)
		causes->counters[at] = counter;
}

/* A counter that stayed as it was has not moved, even if the work around it has. */
static void find_moved_counters(struct causes *causes, const struct averages *a,
				const struct averages *b)
{
	for (size_t i = 0; i < a->metric_names.count; i++) {
		const struct averaged_metric *metric = &a->metrics[i];
		struct movement count = movement_of(a, b, causes->marker, metric->name);
		struct movement per_work = quotient(count, causes->parts[PART_WORK].movement);

		if (!is_notable(count) || !is_notable(per_work) || is_clock(metric->name) ||
		    metric->is_rate || find_averaged_metric(b, metric->name)->is_rate)
			continue;
		offer_counter(causes,
			      (struct moved_counter){ metric->name, metric->unit, per_work });
	}
}

/* @work is the metric of --work, or NULL. */
static struct causes causes_of(const struct side sides[2], const char *marker, const char *work)
{
	struct causes causes = { marker, time_of_group(sides, marker) };

	for (size_t i = 0; i < TIME_PARTS; i++)
		causes.parts[i] = (struct time_part){ NAN, { NAN, NAN, NAN } };
	if (work)
		count_work(&causes, &sides[0].limited, &sides[1].limited,
			   &(struct work_counter){ work, work });
	for (size_t i = 0; !work && i < ARRAY_SIZE(work_counters); i++)
		count_work(&causes, &sides[0].all, &sides[1].all, &work_counters[i]);
	split_time(&causes, &sides[0].times, &sides[1].times);
	if (causes.work)
		find_moved_counters(&causes, &sides[0].all, &sides[1].all);
	return causes;
}

static int by_distance(struct movement x, const char *name_x, struct movement y, const char *name_y)
{
	if (distance_of(x) == distance_of(y))
		return strcmp(name_x ?: "", name_y ?: "");
	return distance_of(x) > distance_of(y) ? -1 : 1;
}

static int order_causes(const void *first, const void *second)
{
	const struct causes *x = first, *y = second;

	return by_distance(x->time_ns, x->marker, y->time_ns, y->marker);
}

static int order_neighbours(const void *first, const void *second)
{
	const struct neighbour *x = first, *y = second;

	return by_distance(x->busy_ns, x->name, y->busy_ns, y->name);
}

/* A process counts as 0 in the runs that it had no part in. */
static double mean_busy_ns(const struct side *side, const char *process)
{
	const struct average *average = find_average(&side->neighbours, process, TIME_ALL);

	return average ? average->series.mean * (double)average->series.runs /
			 (double)side->watched_runs : side->watched_runs ? 0 : NAN;
}

static void add_neighbour(struct comparison *comparison, const struct side sides[2],
			  const char *name)
{
	comparison->neighbours = make_room(comparison->neighbours, comparison->neighbour_count,
					   sizeof(*comparison->neighbours));
	comparison->neighbours[comparison->neighbour_count++] = (struct neighbour){
		name, { mean_busy_ns(&sides[0], name), mean_busy_ns(&sides[1], name), NAN }
	};
}

static void find_neighbours(struct comparison *comparison, const struct side sides[2])
{
	const struct name_table *a = &sides[0].neighbours.group_names;
	const struct name_table *b = &sides[1].neighbours.group_names;

	for (size_t i = 0; i < a->count; i++)
		add_neighbour(comparison, sides, a->names[i]);
	for (size_t i = 0; i < b->count; i++)
		if (find_name(a, b->names[i]) == NOT_FOUND)
			add_neighbour(comparison, sides, b->names[i]);
	if (comparison->neighbours)
		qsort(comparison->neighbours, comparison->neighbour_count, sizeof(struct neighbour),
		      order_neighbours);
}

void find_causes(struct comparison *comparison, const struct side sides[2], const char *work)
{
	const struct averaged_metric *unit =
		work ? find_averaged_metric(&sides->limited, work) : NULL;
	const char *marker;

	if (work && (!unit || !find_averaged_metric(&sides[1].limited, work)))
		errx(1, "--work needs a metric that both sides have counted, and %s is not one",
		     work);
	/* rocprofiler's rows hold the kernels alone, and may come from several runs. */
	if (sides->is_profile)
		return;
	/* Idle time, a part of every cause, belongs to no process. */
	for (size_t at = 0; !comparison->by_process &&
	     next_group(comparison, sides, &at, &marker);) {
		comparison->causes = make_room(comparison->causes, comparison->cause_count,
					       sizeof(*comparison->causes));
		comparison->causes[comparison->cause_count++] =
			causes_of(sides, marker, unit ? unit->name : NULL);
	}
	if (comparison->causes)
		qsort(comparison->causes, comparison->cause_count, sizeof(*comparison->causes),
		      order_causes);
	find_neighbours(comparison, sides);
}
