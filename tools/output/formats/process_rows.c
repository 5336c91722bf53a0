// SPDX-License-Identifier: MIT
/* --by process, as rows: each process's figures from fdinfo, and then its share of the counters. */
#include "formats.h"
#include "processes/processes.h"

static void add_figures(struct table *table, const struct process_share *share, const char *pid,
			const struct cell_style *style)
{
	struct process_figure figures[MAX_FIGURES];
	size_t count = share->process ? process_figures(share->process, figures) : 0;

	for (struct process_figure *figure = figures; figure < figures + count; figure++) {
		struct total_cells cells = total_cells_of(&figure->result, figure->unit, style);
		const char *status = completeness_name(figure->is_partial ? GPUTALLY_PARTIAL :
									    GPUTALLY_COMPLETE);

		table_add(table, share->name, pid, figure->name, cells.value, cells.unit, NULL,
			  NULL, NULL, figure->is_partial || !style->is_terse ? status : NULL);
	}
}

static void add_counters(struct table *table, const struct results *results,
			 const struct process_share *share, const char *pid,
			 const struct cell_style *style)
{
	struct gputally_context part = counted_part(results->calc, share);
	bool shows_loss = part.completeness != GPUTALLY_COMPLETE || !style->is_terse;
	const struct gputally_result *result;
	char unmeasured[CELL_SIZE];

	format_count(unmeasured, style, part.unmeasured_ns, true);
	for (size_t i = 0; (result = result_of(results, share->group, i)); i++) {
		struct total_cells cells =
			total_cells_of(result, gputally_metric_get(result->metric, "unit"), style);

		table_add(table, share->name, pid, gputally_metric_get(result->metric, "name"),
			  cells.value, cells.unit, cells.min, cells.max,
			  shows_loss ? unmeasured : NULL,
			  shows_loss ? completeness_name(part.completeness) : NULL);
	}
}

struct table process_rows(const struct results *results, const struct cell_style *style)
{
	static const char *const columns[] = {
		"process", "pid", "metric", "value", "unit", "min", "max", "unmeasured_ns",
		"status", NULL
	};
	struct table table = { columns, .numeric = 1 << 1 | 1 << 3 | 1 << 5 | 1 << 6 | 1 << 7 };
	struct process_share *shares;
	size_t count = process_shares(results->processes, results->calc, &shares);

	for (const struct process_share *share = shares; share < shares + count; share++) {
		char pid[CELL_SIZE] = "";

		if (share->process)
			snprintf(pid, sizeof(pid), "%d", share->process->pid);
		add_figures(&table, share, pid, style);
		if (share->group != NO_COUNTERS)
			add_counters(&table, results, share, pid, style);
	}
	free(shares);
	return table;
}
