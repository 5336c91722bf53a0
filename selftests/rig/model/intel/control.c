// SPDX-License-Identifier: MIT
/* The commands with which tests run workloads, inject faults and look at the model. */
#include <string.h>

#include "model.h"

/* The next NAME=NUMBER, or NULL. */
static char *next_pair(struct words *words, uint64_t *value)
{
	char *rest = next_word(words), *name = strsep(&rest, "=");

	if (name)
		*value = to_number(words, rest);
	return name;
}

static void parse_work(struct words *words, uint64_t *work)
{
	const char *name;
	uint64_t amount;

	memset(work, 0, SIGNALS * sizeof(*work));
	while ((name = next_pair(words, &amount))) {
		int signal = counters_find_signal(name);

		if (signal < 0)
			words->bad = true;
		else
			work[signal] = amount;
	}
}

static void run_workload(struct gpu *gpu, struct words *words)
{
	uint64_t ticks = next_number(words), work[SIGNALS];

	parse_work(words, work);
	if (!words->bad)
		clock_run(gpu, ticks, work);
}

static void script_draw(struct gpu *gpu, struct words *words, bool rival)
{
	uint64_t number = next_number(words);
	struct cost cost = { next_number(words) };

	parse_work(words, cost.work);
	words->bad |= number >= MAX_DRAWS;
	if (!words->bad)
		*(rival ? &gpu->draws[number].rival : &gpu->draws[number].own) = cost;
}

static void place_rival(struct gpu *gpu, struct words *words)
{
	static const char *const names[] = { "same", "other", "copy" };
	uint64_t number = next_number(words);
	const char *name = next_word(words) ?: "";
	size_t place = 0;

	while (place < ARRAY_SIZE(names) && strcmp(names[place], name) != 0)
		place++;
	words->bad |= number >= MAX_DRAWS || place == ARRAY_SIZE(names);
	if (!words->bad)
		gpu->draws[number].rival_place = place;
}

static void set_ratios(struct gpu *gpu, struct words *words)
{
	uint64_t slice = next_number(words), unslice = next_number(words);

	words->bad |= slice > 511 || unslice > 511;
	if (!words->bad)
		clock_set_ratios(gpu, slice, unslice);
}

static void switch_context(struct gpu *gpu, struct words *words)
{
	static const char *const names[] = {
		[SOURCE_RENDER] = "render", [SOURCE_COMPUTE] = "compute", [SOURCE_COPY] = "copy",
	};
	uint64_t context = next_number(words);
	const char *engine = next_word(words) ?: names[SOURCE_RENDER];
	size_t source = SOURCE_RENDER;

	while (source < ARRAY_SIZE(names) && strcmp(names[source], engine) != 0)
		source++;
	words->bad |= source == ARRAY_SIZE(names);
	if (!words->bad)
		report_switch(gpu, context, source);
}

static void wire_mux(struct gpu *gpu, struct words *words)
{
	const char *offset;
	uint64_t value;

	gpu->oa.wired_hash = 0;
	while ((offset = next_pair(words, &value)))
		gpu->oa.wired_hash =
			oa_hash_mux(gpu, gpu->oa.wired_hash, to_number(words, offset), value);
}

static void preset_counters(struct gpu *gpu, uint64_t value)
{
	uint64_t counter[COUNTERS];

	for (int n = 0; n < COUNTERS; n++)
		counter[n] = value;
	counters_set(gpu, counter);
}

static uint64_t query(struct gpu *gpu, struct words *words)
{
	const char *name = next_word(words) ?: "";
	const struct { const char *name; uint64_t value; } known[] = {
		{ "violations", gpu->device.violations }, { "accesses", gpu->device.accesses },
		{ "perf_writes", gpu->perf_writes }, { "other_writes", gpu->other_writes },
		{ "reports", gpu->oa.reports }, { "time", clock_time(gpu) },
		{ "forcewake", forcewake_holders(gpu) }, { "ggtt_accesses", gpu->ggtt.accesses },
		{ "power_state", pci_power_state(&gpu->device) },
		{ "bus_master", pci_is_master(&gpu->device) },
		{ "enabled", oa_enabled(gpu) }, { "timer", oa_timer(gpu) },
		{ "reloads", gpu->reloads }, { "rpcs", gpu->user_power_state },
		{ "ggtt_reads", gpu->ggtt.reads }, { "guc", guc_is_running(gpu) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].name, name))
			return known[i].value;
	if (!strcmp(name, "ggtt_hash"))
		return ggtt_hash(gpu);
	return REG(gpu, to_number(words, name) % MAX_REGISTER_BYTES);
}

static void inject_fault(struct gpu *gpu, const char *fault, struct words *words)
{
	if (!strcmp(fault, "drop")) {
		gpu->oa.drop = next_number(words);
	} else if (!strcmp(fault, "media-drop")) {
		uint64_t count = next_number(words);

		for (int i = 0; i < MEDIA_UNITS; i++)
			gpu->media[i].drop = count;
	} else if (!strcmp(fault, "media-reset")) {
		media_reset(gpu);
	} else if (!strcmp(fault, "hold")) {
		gpu->oa.hold_after_bytes = next_number(words) % gpu->layout->report_size;
		gpu->oa.holding = true;
	} else if (!strcmp(fault, "land")) {
		buffer_land(gpu);
	} else if (!strcmp(fault, "never-land")) {
		gpu->oa.held_count = 0;
		gpu->oa.holding = false;
	} else if (!strcmp(fault, "short-tail")) {
		gpu->oa.tail_shortfall = next_number(words);
	} else if (!strcmp(fault, "reset")) {
		oa_reset(gpu);
	} else if (!strcmp(fault, "reset-cores")) {
		steering_reset_cores(gpu);
	} else if (!strcmp(fault, "dead")) {
		gpu->device.dead = next_number(words);
		oa_reset(gpu);
	} else if (!strcmp(fault, "stuck")) {
		gpu->stuck_offset = next_number(words);
		gpu->stuck_value = next_number(words);
	} else if (!strcmp(fault, "misread-ggtt")) {
		gpu->ggtt.clear_bits = next_number(words);
		gpu->ggtt.set_bits = next_number(words);
	} else if (!strcmp(fault, "step-on-read")) {
		gpu->oa.step_offset = next_number(words);
		parse_work(words, gpu->oa.step_work);
	} else {
		words->bad = true;
	}
}

void intel_command(struct device *device, const char *command, struct words *words, FILE *out)
{
	struct gpu *gpu = (struct gpu *)device;

	clock_follow_host(gpu);
	if (!strcmp(command, "run")) {
		run_workload(gpu, words);
	} else if (!strcmp(command, "align")) {
		uint64_t multiple = next_number(words) ?: 1, idle[SIGNALS] = {};

		clock_run(gpu, multiple - gpu->time % multiple, idle);
	} else if (!strcmp(command, "free-run")) {
		clock_set_free_running(gpu, next_number(words));
	} else if (!strcmp(command, "ratios")) {
		set_ratios(gpu, words);
	} else if (!strcmp(command, "switch")) {
		switch_context(gpu, words);
	} else if (!strcmp(command, "draw") || !strcmp(command, "rival")) {
		script_draw(gpu, words, !strcmp(command, "rival"));
	} else if (!strcmp(command, "rival-engine")) {
		place_rival(gpu, words);
	} else if (!strcmp(command, "report-switches")) {
		gpu->reports_switches = next_number(words);
	} else if (!strcmp(command, "hold-jobs")) {
		guc_hold_jobs(gpu, next_number(words));
	} else if (!strcmp(command, "wire")) {
		wire_mux(gpu, words);
	} else if (!strcmp(command, "wire-loaded")) {
		gpu->oa.wired_hash = gpu->oa.mux_hash;
	} else if (!strcmp(command, "preset")) {
		preset_counters(gpu, next_number(words));
	} else if (!strcmp(command, "poke")) {
		uint32_t offset = next_number(words) % MAX_REGISTER_BYTES;

		counters_reselect(gpu, offset, next_number(words));
	} else if (!strcmp(command, "get")) {
		fprintf(out, " %lu", query(gpu, words));
	} else if (!strcmp(command, "state")) {
		oa_print_state(gpu, out);
	} else {
		inject_fault(gpu, command, words);
	}
}
