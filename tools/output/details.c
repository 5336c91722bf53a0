// SPDX-License-Identifier: MIT
/* The columns of --details: what an interval's reports say besides their counters. */
#include <string.h>

#include "output.h"

#define NUMBER_WIDTH	10
#define REASON_WIDTH	14

/* By bit of GPUTALLY_REASON_*, under IGT's names. */
static const char *const reason_names[] = {
	"timer", "trigger1", "trigger2", "context-switch", "go-transition", "clock-ratio-change",
	"mmio-trigger",
};

static void print_cell(enum format format, int width, const char *text)
{
	if (format == FORMAT_CSV)
		printf(",%s", text);
	else
		printf(" %*s", width, text);
}

void print_detail_header(enum format format)
{
	print_cell(format, NUMBER_WIDTH, "context");
	print_cell(format, REASON_WIDTH, "reasons");
	print_cell(format, NUMBER_WIDTH, "slice_hz");
	print_cell(format, NUMBER_WIDTH, "unslice_hz");
}

static void print_number(enum format format, uint64_t number, bool known)
{
	char text[CELL_SIZE];

	format_value(text, format, GPUTALLY_TYPE_INT,
		     known ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
		     (union gputally_value){ .as_int = (int64_t)number });
	print_cell(format, NUMBER_WIDTH, text);
}

void print_details(enum format format, const struct gputally_batch *batch, size_t row)
{
	char reasons[128] = "", *end = reasons;

	for (size_t i = 0; i < ARRAY_SIZE(reason_names); i++)
		if (batch->reasons[row] >> i & 1)
			end = stpcpy(stpcpy(end, end == reasons ? "" : " "), reason_names[i]);
	print_number(format, batch->contexts[row], batch->contexts[row] != GPUTALLY_NO_CONTEXT);
	print_cell(format, REASON_WIDTH, reasons);
	print_number(format, batch->slice_hz[row], batch->slice_hz[row]);
	print_number(format, batch->unslice_hz[row], batch->unslice_hz[row]);
}

static json_t *hz_to_json(uint64_t hz)
{
	return hz ? json_integer((json_int_t)hz) : json_null();
}

json_t *details_to_json(const struct gputally_batch *batch, size_t row)
{
	json_t *reasons = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(reason_names); i++)
		if (batch->reasons[row] >> i & 1)
			json_array_append_new(reasons, json_string(reason_names[i]));
	return must(json_pack("{s:o, s:o, s:o, s:o}",
			      "context", context_to_json(batch->contexts[row]), "reasons", reasons,
			      "slice_hz", hz_to_json(batch->slice_hz[row]),
			      "unslice_hz", hz_to_json(batch->unslice_hz[row])));
}
