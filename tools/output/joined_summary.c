// SPDX-License-Identifier: MIT
/* The totals of several passes, as one summary. */
#include "output.h"

/* The share of the run in which the pass was counting. Values are not scaled up by it. */
static union gputally_value coverage(const struct results *pass)
{
	double measured_ns = (double)gputally_calc_totals(pass->calc)->measured_ns;

	return (union gputally_value){
		.as_float = pass->elapsed_ns > 0 ? 100 * measured_ns / pass->elapsed_ns : 0
	};
}

/* A loss or an early end in any pass is the whole run's. */
static json_t *sum_of_totals(const struct results *all, size_t count)
{
	static const char *const keys[] = {
		"intervals", "measured_ns", "unmeasured_ns", "losses", "lost_samples",
	};
	json_t *sum = totals_to_json(&all[count - 1]);

	for (const struct results *pass = all; pass < all + count - 1; pass++) {
		json_t *own = totals_to_json(pass);

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
			json_t *total = json_object_get(sum, keys[i]);

			json_integer_set(total, json_integer_value(total) +
					 json_integer_value(json_object_get(own, keys[i])));
		}
		json_decref(own);
	}
	json_object_set_new(sum, "complete", json_boolean(all->is_run_complete));
	return sum;
}

static void print_as_json(const struct results *all, size_t count)
{
	json_t *metrics = json_array(), *passes = json_array();

	for (const struct results *pass = all; pass < all + count; pass++) {
		json_t *own = metrics_to_json(pass, WHOLE_RUN), *metric;
		size_t i;

		json_array_foreach(own, i, metric) {
			json_object_set_new(metric, "pass", json_integer(pass - all + 1));
			json_array_append(metrics, metric);
		}
		json_decref(own);
		own = json_pack("{s:s, s:o*, s:o}", "set", gputally_set_get(pass->set, "name"),
				"coverage",
				pass->in_turns ? json_real(coverage(pass).as_float) : NULL,
				"totals", totals_to_json(pass));
		json_array_append_new(passes, must(own));
	}
	print_json(json_pack("{s:o, s:o, s:o, s:o}", "source", source_to_json(all), "metrics",
			     metrics, "passes", passes, "totals", sum_of_totals(all, count)),
		   JSON_INDENT(2));
	putchar('\n');
}

void print_pass_summary(const struct results *all, size_t count)
{
	const char *const columns[] = {
		"metric", "value", "unit", "min", "max", all->in_turns ? "coverage" : NULL, NULL
	};
	struct table table = { columns, .numeric = 1 << 1 | 1 << 3 | 1 << 4 | 1 << 5 };
	char text[CELL_SIZE];

	if (all->format == FORMAT_JSON) {
		print_as_json(all, count);
		return;
	}
	for (const struct results *pass = all; pass < all + count; pass++) {
		if (all->format == FORMAT_TABLE)
			print_heading(pass);
		add_summary_rows(&table, pass, WHOLE_RUN, NULL,
				 format_value(text, all->format, GPUTALLY_TYPE_FLOAT,
					      GPUTALLY_STATUS_VALID, coverage(pass)));
	}
	print_summary_table(&table, all->format);
}
