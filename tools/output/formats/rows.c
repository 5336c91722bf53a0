// SPDX-License-Identifier: MIT
/* The rows and columns that the table and CSV formats have in common. */
#include <math.h>
#include <string.h>

#include "formats.h"

const char *const detail_names[DETAILS] = { "context", "reasons", "slice_hz", "unslice_hz" };

void format_count(char *cell, const struct cell_style *style, uint64_t count, bool is_known)
{
	style->value(cell, GPUTALLY_TYPE_INT, is_known ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
		     (union gputally_value){ .as_int = (int64_t)count });
}

const char *format_real(char *cell, const struct cell_style *style, double real)
{
	return style->value(cell, GPUTALLY_TYPE_FLOAT,
			    isfinite(real) ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
			    (union gputally_value){ .as_float = real });
}

/* The columns of --details: what an interval's reports say besides their counters. */
void detail_cells(const struct gputally_batch *batch, size_t row, const struct cell_style *style,
		  char cells[DETAILS][NAME_SIZE])
{
	char *reasons = cells[DETAIL_REASONS], *end = reasons;

	*reasons = '\0';
	for (unsigned int bit = 0; report_reason_name(bit); bit++)
		if (batch->reasons[row] >> bit & 1)
			end = stpcpy(stpcpy(end, *reasons ? " " : ""), report_reason_name(bit));
	format_count(cells[DETAIL_CONTEXT], style, batch->contexts[row],
		     batch->contexts[row] != GPUTALLY_NO_CONTEXT);
	format_count(cells[DETAIL_SLICE_HZ], style, batch->slice_hz[row], batch->slice_hz[row]);
	format_count(cells[DETAIL_UNSLICE_HZ], style, batch->unslice_hz[row],
		     batch->unslice_hz[row]);
}

struct total_cells total_cells_of(const struct gputally_result *result, const char *unit,
				  const struct cell_style *style)
{
	struct total_cells cells = { .unit = unit, .factor = 1 };
	enum gputally_status range = range_status(result);
	enum gputally_type type = result->type;

	if (style->scales_units) {
		double value = value_to_double(type, result->status, result->value);
		struct scale scale = readable_scale(cells.unit, value);

		cells.unit = scale.unit;
		cells.factor = scale.factor;
		format_scaled(cells.value, scale, type, result->status, result->value);
		format_scaled(cells.min, scale, type, range, result->min);
		format_scaled(cells.max, scale, type, range, result->max);
	} else {
		style->value(cells.value, type, result->status, result->value);
		style->value(cells.min, type, range, result->min);
		style->value(cells.max, type, range, result->max);
	}
	return cells;
}

static struct total_cells cells_of(const struct gputally_result *result,
				   const struct cell_style *style)
{
	struct total_cells cells =
		total_cells_of(result, gputally_metric_get(result->metric, "unit"), style);

	cells.name = gputally_metric_get(result->metric, "name");
	return cells;
}

#define TOTAL_COLUMNS		"metric", "value", "unit", "min", "max"
#define TOTAL_NUMBERS		(1 << 1 | 1 << 3 | 1 << 4)

#define GROUP_COLUMNS		TOTAL_COLUMNS, "unmeasured_ns", "status"

static bool has_marker_named(const void *calc, const char *name)
{
	const struct gputally_context *group;

	for (size_t i = 0; (group = gputally_calc_context(calc, i)) && group->name; i++)
		if (!strcmp(group->name, name))
			return true;
	return false;
}

const char *name_rest(char name[NAME_SIZE], const char *plain,
		      bool (*is_taken)(const void *groups, const char *name), const void *groups)
{
	char inner[NAME_SIZE];

	snprintf(name, NAME_SIZE, "%s", plain);
	while (is_taken(groups, name)) {
		snprintf(inner, sizeof(inner), "%s", name);
		snprintf(name, NAME_SIZE, "(%.*s)", GPUTALLY_LABEL_SIZE, inner);
	}
	return name;
}

/* A row for each metric of each marker or context. */
static struct table group_rows(const struct results *results, const struct cell_style *style)
{
	static const char *const marker_columns[] = { "marker", GROUP_COLUMNS, NULL };
	static const char *const context_columns[] = { "context", GROUP_COLUMNS, NULL };
	struct table table = { results->by_marker ? marker_columns : context_columns,
			       (TOTAL_NUMBERS | 1 << 5) << 1 };
	char id[CELL_SIZE], unmeasured[CELL_SIZE], rest[NAME_SIZE];
	const struct gputally_context *group;
	const struct gputally_result *result;

	name_rest(rest, results->by_marker ? "unmarked" : "unattributed", has_marker_named,
		  results->calc);
	for (size_t at = 0; (group = gputally_calc_context(results->calc, at)); at++) {
		const char *label = group->id == GPUTALLY_NO_CONTEXT ? rest : group->name ?: id;
		bool shows_loss = group->completeness != GPUTALLY_COMPLETE || !style->is_terse;

		if (results->by_marker && !group->name && !group->intervals &&
		    !group->unmeasured_ns)
			continue;
		snprintf(id, sizeof(id), "%u", group->id);
		format_count(unmeasured, style, group->unmeasured_ns, true);
		for (size_t i = 0; (result = result_of(results, at, i)); i++) {
			struct total_cells cells = cells_of(result, style);

			table_add(&table, label, cells.name, cells.value, cells.unit, cells.min,
				  cells.max, shows_loss ? unmeasured : NULL,
				  shows_loss ? completeness_name(group->completeness) : NULL);
		}
	}
	return table;
}

struct table totals_rows(const struct results *results, const struct cell_style *style)
{
	if (results->processes)
		return process_rows(results, style);
	if (gputally_calc_context(results->calc, 0))
		return group_rows(results, style);
	return pass_totals_rows(results, 1, style);
}

struct table pass_totals_rows(const struct results *passes, size_t count,
			      const struct cell_style *style)
{
	static const char *const columns[] = { TOTAL_COLUMNS, NULL };
	static const char *const columns_in_turns[] = { TOTAL_COLUMNS, "coverage", NULL };
	bool has_coverage = passes->in_turns || has_partial_totals(passes->whole);
	struct table table = { has_coverage ? columns_in_turns : columns, TOTAL_NUMBERS | 1 << 5 };
	const struct gputally_result *result;
	char coverage[CELL_SIZE];

	for (const struct results *pass = passes; pass < passes + count; pass++) {
		for (size_t i = 0; (result = result_of(pass, WHOLE_RUN, i)); i++) {
			struct total_cells cells = cells_of(result, style);

			format_real(coverage, style,
				    pass->whole ? pass->whole->metrics[i].coverage_percent :
						  coverage_percent(pass));
			table_add(&table, cells.name, cells.value, cells.unit, cells.min, cells.max,
				  coverage);
		}
	}
	return table;
}

struct table gpu_totals_rows(const struct results *gpus, size_t count,
			     const struct cell_style *style)
{
	static const char *const columns[] = { TOTAL_COLUMNS, "gpu", NULL };
	struct table table = { columns, TOTAL_NUMBERS };
	const struct gputally_result *result;

	for (const struct results *gpu = gpus; gpu < gpus + count; gpu++) {
		for (size_t i = 0; (result = result_of(gpu, WHOLE_RUN, i)); i++) {
			struct total_cells cells = cells_of(result, style);

			table_add(&table, cells.name, cells.value, cells.unit, cells.min, cells.max,
				  gputally_target_get(gpu->target, "pci_address"));
		}
	}
	return table;
}

struct table plan_rows(const struct pass_plan *plan)
{
	static const char *const columns[] = { "pass", "set", "metrics", "events", NULL };
	struct table table = { columns, .numeric = 1 };
	char number[CELL_SIZE];

	for (size_t i = 0; i < plan->count; i++) {
		snprintf(number, sizeof(number), "%zu", i + 1);
		table_add(&table, number, plan->passes[i].set, plan->passes[i].metrics,
			  plan->passes[i].events);
	}
	return table;
}

static const char *format_result(char *cell, const struct cell_style *style,
				 const struct gputally_result *result)
{
	return result ? style->value(cell, result->type, result->status, result->value) :
			format_real(cell, style, NAN);
}

struct table explanation_rows(const struct explanation *explanation, const struct cell_style *style)
{
	static const char *const columns[] = { "role", "name", "value", "formula", NULL };
	struct table table = { columns, .numeric = 1 << 2 };
	char cell[CELL_SIZE];

	for (size_t i = 0; i < explanation->count; i++) {
		const struct explained_part *part = &explanation->parts[i];
		const char *value = part->is_constant ? part->constant ?: style->unknown :
				    part->result ? format_result(cell, style, part->result) : NULL;

		table_add(&table, part->role, part->name, value, part->formula);
	}
	return table;
}
