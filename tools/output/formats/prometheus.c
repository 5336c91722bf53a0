// SPDX-License-Identifier: MIT
/*
 * --format prometheus, for node_exporter's textfile collector. Vendors' metric names
 * break Prometheus's rules for the names of series, so they are given as labels.
 */
#include <inttypes.h>
#include <string.h>

#include "formats.h"
#include "prometheus.h"

#define COMPLETE_HELP	"1 unless the last measurement failed or ended early."

void prometheus_label(FILE *out, char before, const char *name, const char *value)
{
	char *text = printable(value ?: "");

	fprintf(out, "%c%s=\"", before, name);
	for (const char *c = text; *c; c++) {
		if (*c == '"' || *c == '\\')
			fputc('\\', out);
		fputc(*c, out);
	}
	fputc('"', out);
	free(text);
}

void prometheus_heading(FILE *out, const char *name, const char *help)
{
	bool is_counter = !strcmp(strrchr(name, '_') ?: "", "_total");

	fprintf(out, "# HELP gputally_%s %s\n# TYPE gputally_%s %s\n", name, help, name,
		is_counter ? "counter" : "gauge");
}

static void print_label(char before, const char *name, const char *value)
{
	prometheus_label(stdout, before, name, value);
}

/* Prints a series' name and common labels. The caller adds its own, and the closing brace. */
static void print_series(const char *name, const struct results *all, size_t pass)
{
	const struct gputally_target *target = all[pass].target;
	char number[CELL_SIZE];
	size_t passes = 0;

	/* The results are of one GPU's passes, or of several GPUs. */
	for (size_t i = 0; i <= pass; i++)
		passes += all[i].target == target;
	snprintf(number, sizeof(number), "%zu", passes);
	printf("gputally_%s", name);
	print_label('{', "gpu", gputally_target_get(target, "pci_address"));
	print_label(',', "chip", gputally_target_get(target, "chip"));
	print_label(',', "set", gputally_set_get(all[pass].set, "name"));
	print_label(',', "pass", number);
}

static void print_family(const char *name, const char *help)
{
	prometheus_heading(stdout, name, help);
}

static void print_values(const struct results *all, size_t pass)
{
	const struct gputally_result *result;
	char text[CELL_SIZE];

	for (size_t i = 0; (result = gputally_calc_result(all[pass].calc, i)); i++) {
		if (result->status != GPUTALLY_STATUS_VALID)
			continue;
		print_series("value", all, pass);
		print_label(',', "metric", gputally_metric_get(result->metric, "name"));
		print_label(',', "unit", gputally_metric_get(result->metric, "unit"));
		printf("} %s\n", format_exact(text, result->type, result->status, result->value));
	}
}

static void print_pass_totals(const struct results *all, size_t count)
{
	print_family("value", "A GPU metric over the last measurement. One that is n/a is absent.");
	for (size_t pass = 0; pass < count; pass++)
		print_values(all, pass);

	print_family("measured_seconds", "The time that those values cover.");
	for (size_t pass = 0; pass < count; pass++) {
		print_series("measured_seconds", all, pass);
		printf("} %.9f\n",
		       (double)gputally_calc_totals(all[pass].calc)->measured_ns / NSEC_PER_SEC);
	}
	print_family("unmeasured_seconds", "The time that those values leave out.");
	for (size_t pass = 0; pass < count; pass++) {
		print_series("unmeasured_seconds", all, pass);
		printf("} %.9f\n",
		       (double)gputally_calc_totals(all[pass].calc)->unmeasured_ns / NSEC_PER_SEC);
	}
	print_family("lost_samples", "Samples that were lost in the last measurement.");
	for (size_t pass = 0; pass < count; pass++) {
		print_series("lost_samples", all, pass);
		printf("} %" PRIu64 "\n", gputally_calc_totals(all[pass].calc)->lost_samples);
	}
	print_family("complete", COMPLETE_HELP);
	for (size_t pass = 0; pass < count; pass++) {
		print_series("complete", all, pass);
		printf("} %d\n", is_complete(&all[pass]) && !all[pass].has_failed);
	}
}

static void print_totals(const struct results *results)
{
	print_pass_totals(results, 1);
}

/* The labels that are known are those of a run that works, so that an alert sees one series. */
static void print_failure(const struct gputally_target *target, const struct gputally_set *set)
{
	print_family("complete", COMPLETE_HELP);
	fputs("gputally_complete", stdout);
	if (target) {
		print_label('{', "gpu", gputally_target_get(target, "pci_address"));
		print_label(',', "chip", gputally_target_get(target, "chip"));
		print_label(',', "set", set ? gputally_set_get(set, "name") : NULL);
		print_label(',', "pass", "1");
		putchar('}');
	}
	puts(" 0");
}

const struct printer prometheus_printer = {
	.name = "prometheus",
	.totals = print_totals,
	.pass_totals = print_pass_totals,
	.gpu_totals = print_pass_totals,
	.failure = print_failure,
};
