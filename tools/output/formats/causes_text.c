// SPDX-License-Identifier: MIT
/* The lines above the table of diff, which say why the time changed. */
#include <stdlib.h>
#include <string.h>

#include "formats.h"

#define MAX_MARKERS	3
#define MAX_NEIGHBOURS	3
#define PHRASE_SIZE	(3 * AMOUNT_SIZE)
/* Changes below this are the rounding of the arithmetic. */
#define LEAST_PERCENT	0.001

static const struct {
	const char *name, *unit;
} part_names[TIME_PARTS] = {
	[PART_IDLE] = { "idle time", "ns" },
	[PART_CLOCK] = { "clock frequency", "hz" },
	[PART_CYCLES] = { "busy cycles" },
	[PART_WORK] = { "work" },
	[PART_COST] = { "cycles for each unit of work" },
};

static bool is_unchanged(struct movement movement)
{
	return fabs(percent_of(movement)) < LEAST_PERCENT;
}

/* Returns @text, set to a phrase such as "rose by 50%, from 2.000 ms to 3.000 ms". */
static const char *describe(char text[PHRASE_SIZE], struct movement movement, const char *unit)
{
	char a[AMOUNT_SIZE], b[AMOUNT_SIZE], by[CELL_SIZE] = "";
	double percent = fabs(percent_of(movement));

	format_amount(a, movement.a, unit);
	format_amount(b, movement.b, unit);
	if (isfinite(percent))
		snprintf(by, sizeof(by), percent < 100 ? " by %.3g%%," : " by %.0f%%,", percent);
	if (is_unchanged(movement))
		snprintf(text, PHRASE_SIZE, "stayed at %s", a);
	else if (isnan(percent))
		snprintf(text, PHRASE_SIZE, "went from %s to %s", a, b);
	else
		snprintf(text, PHRASE_SIZE, "%s%s from %s to %s%s",
			 movement.b > movement.a ? "rose" : "fell", by, a, b,
			 is_within_noise(movement) ? ", within the noise" : "");
	return text;
}

static void print_part(const struct causes *causes, enum time_part_id id, struct scale scale)
{
	const struct time_part *part = &causes->parts[id];
	double change = part->change_ns / scale.factor;
	char phrase[PHRASE_SIZE];

	print_line(stdout, "%*s%+9.3f %-2s  %s %s%s%s", id > PART_CYCLES ? 4 : 0, "",
		   fabs(change) < 0.0005 ? 0 : change, scale.unit, part_names[id].name,
		   describe(phrase, part->movement, part_names[id].unit),
		   id == PART_WORK ? ", in " : "", id == PART_WORK ? causes->work : "");
}

static double size_of_part(const struct causes *causes, enum time_part_id id)
{
	return is_unchanged(causes->parts[id].movement) ? 0 : fabs(causes->parts[id].change_ns);
}

/* Sorts the @count parts of @ids, so that the largest comes first. */
static void order_parts(const struct causes *causes, enum time_part_id *ids, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		enum time_part_id id = ids[i];
		size_t at = i;

		for (; at && size_of_part(causes, ids[at - 1]) < size_of_part(causes, id); at--)
			ids[at] = ids[at - 1];
		ids[at] = id;
	}
}

static void print_parts(const struct causes *causes)
{
	enum time_part_id ids[] = { PART_CYCLES, PART_CLOCK, PART_IDLE };
	enum time_part_id of_cycles[] = { PART_WORK, PART_COST };
	struct scale scale = readable_scale("ns", fmax(causes->time_ns.a, causes->time_ns.b));

	if (isnan(causes->parts[PART_CYCLES].change_ns)) {
		puts("  To split that into its parts, both sides need GpuBusy and the frequency.");
		return;
	}
	order_parts(causes, ids, ARRAY_SIZE(ids));
	order_parts(causes, of_cycles, ARRAY_SIZE(of_cycles));
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		print_part(causes, ids[i], scale);
		for (size_t j = 0; ids[i] == PART_CYCLES && causes->work && j < 2; j++)
			if (!is_unchanged(causes->parts[PART_WORK].movement) ||
			    !is_unchanged(causes->parts[PART_COST].movement))
				print_part(causes, of_cycles[j], scale);
	}
}

static void print_counters(const struct causes *causes)
{
	char phrase[PHRASE_SIZE];

	if (causes->counter_count)
		puts("  For each unit of work, these counters moved most:");
	for (size_t i = 0; i < causes->counter_count; i++)
		print_line(stdout, "    %s %s", causes->counters[i].metric,
			   describe(phrase, causes->counters[i].per_work,
				    causes->counters[i].unit));
}

static void print_causes_of(const struct causes *causes)
{
	struct movement time = causes->time_ns;
	char phrase[PHRASE_SIZE];

	if (isnan(time.a) || isnan(time.b)) {
		print_line(stdout, isnan(time.a) ? "%s is new, and takes %s." :
			   "%s is gone, and took %s.", causes->marker,
			   format_amount(phrase, isnan(time.a) ? time.b : time.a, "ns"));
		return;
	}
	print_line(stdout, "The time%s%s %s.", causes->marker ? " of " : "", causes->marker ?: "",
		   describe(phrase, time, "ns"));
	print_parts(causes);
	print_counters(causes);
}

static void print_neighbours(const struct comparison *comparison)
{
	char a[AMOUNT_SIZE], b[AMOUNT_SIZE];

	if (comparison->neighbour_count)
		puts(comparison->by_process ? "Other processes used the GPU too:" :
		     "Other processes used the GPU, and the counters include their work:");
	for (size_t i = 0; i < comparison->neighbour_count && i < MAX_NEIGHBOURS; i++)
		print_line(stdout, "  %s, for %s on side A and %s on side B",
			   comparison->neighbours[i].name,
			   format_amount(a, comparison->neighbours[i].busy_ns.a, "ns"),
			   format_amount(b, comparison->neighbours[i].busy_ns.b, "ns"));
	if (comparison->neighbour_count > MAX_NEIGHBOURS)
		printf("  and %zu more\n", comparison->neighbour_count - MAX_NEIGHBOURS);
}

/* Whether the time of other processes changed by at least half as much as the run's. */
static bool neighbours_lead(const struct comparison *comparison)
{
	double others = 0, own = 0;

	for (size_t i = 0; i < comparison->neighbour_count; i++)
		others += comparison->neighbours[i].busy_ns.b - comparison->neighbours[i].busy_ns.a;
	for (size_t i = 0; i < comparison->cause_count; i++)
		own += comparison->causes[i].time_ns.b - comparison->causes[i].time_ns.a;
	return fabs(others) > 0 && !(fabs(others) < fabs(own) / 2);
}

/* The marker that changed most is always told of. Others must have changed notably. */
void print_causes(const struct comparison *comparison)
{
	bool leads = neighbours_lead(comparison);
	size_t told = 0;

	if (leads)
		print_neighbours(comparison);
	for (size_t i = 0; i < comparison->cause_count && told < MAX_MARKERS; i++) {
		struct movement time = comparison->causes[i].time_ns;

		if (!told || is_notable(time) || isnan(percent_of(time))) {
			print_causes_of(&comparison->causes[i]);
			told++;
		}
	}
	if (!leads)
		print_neighbours(comparison);
	if (told || comparison->neighbour_count)
		putchar('\n');
}
