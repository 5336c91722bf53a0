// SPDX-License-Identifier: MIT
/* The commands with which tests run workloads, inject faults and look at the model. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "model.h"

#define BLANKS " \t\r\n"

/* The words of a command. Running out of them, or a bad number, sets @bad. */
struct words {
	char *rest;
	bool bad;
};

static char *next_word(struct words *words)
{
	return strtok_r(NULL, BLANKS, &words->rest);
}

static uint64_t to_number(struct words *words, const char *text)
{
	char *end = NULL;
	uint64_t value = text ? strtoull(text, &end, 0) : 0;

	words->bad |= !text || end == text || *end;
	return value;
}

static uint64_t next_number(struct words *words)
{
	return to_number(words, next_word(words));
}

/* The next NAME=NUMBER, or NULL. */
static char *next_pair(struct words *words, uint64_t *value)
{
	char *rest = next_word(words), *name = strsep(&rest, "=");

	if (name)
		*value = to_number(words, rest);
	return name;
}

/* The GPU clock runs at 1200 MHz, unless the workload gives its own count. */
static void run(struct gpu *gpu, uint64_t ticks, uint64_t *work)
{
	if (!work[SIGNAL_CLOCKS])
		work[SIGNAL_CLOCKS] = (gpu->time + ticks) * 125 / 2 - gpu->time * 125 / 2;
	oa_run(gpu, ticks, work);
}

static uint64_t host_ticks(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 19200000ULL + now.tv_nsec * 12ULL / 625;
}

void control_follow_host_clock(struct gpu *gpu)
{
	if (gpu->free_running) {
		uint64_t now = host_ticks(), idle[SIGNALS] = {};

		run(gpu, now - gpu->host_time, idle);
		gpu->host_time = now;
	}
}

static void run_workload(struct gpu *gpu, struct words *words)
{
	uint64_t ticks = next_number(words), work[SIGNALS] = {}, amount;
	const char *name;

	while ((name = next_pair(words, &amount))) {
		int signal = counters_find_signal(name);

		if (signal < 0)
			words->bad = true;
		else
			work[signal] = amount;
	}
	if (!words->bad)
		run(gpu, ticks, work);
}

static void wire_mux(struct gpu *gpu, struct words *words)
{
	const char *offset;
	uint64_t value;

	gpu->oa.wired_hash = 0;
	while ((offset = next_pair(words, &value)))
		gpu->oa.wired_hash =
			oa_hash_mux(gpu->oa.wired_hash, to_number(words, offset), value);
}

static void preset_counters(struct gpu *gpu, uint64_t value)
{
	uint64_t counter[COUNTERS];

	counters_read(gpu, counter);
	for (int n = 0; n < COUNTERS; n++)
		gpu->oa.preset[n] += value - counter[n];
}

static uint64_t hash_ggtt(const struct gpu *gpu)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < ARRAY_SIZE(gpu->ggtt); i++)
		hash = (hash + gpu->ggtt[i]) * 1099511628211ULL;
	return hash >> 1;
}

static uint64_t query(struct gpu *gpu, struct words *words)
{
	const char *name = next_word(words) ?: "";
	const struct { const char *name; uint64_t value; } known[] = {
		{ "violations", gpu->violations }, { "accesses", gpu->accesses },
		{ "perf_writes", gpu->perf_writes }, { "other_writes", gpu->other_writes },
		{ "reports", gpu->oa.reports }, { "time", gpu->time & TIMESTAMP_MASK },
		{ "forcewake", gt_forcewake(gpu) }, { "power_state", pci_power_state(gpu) },
		{ "bus_master", pci_is_master(gpu) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].name, name))
			return known[i].value;
	if (!strcmp(name, "ggtt_hash"))
		return hash_ggtt(gpu);
	return REG(gpu, to_number(words, name) % GGTT_START);
}

static void inject_fault(struct gpu *gpu, const char *fault, struct words *words)
{
	if (!strcmp(fault, "drop")) {
		gpu->oa.drop = next_number(words);
	} else if (!strcmp(fault, "hold")) {
		gpu->oa.hold_after_bytes = next_number(words) % REPORT_SIZE;
		gpu->oa.holding = true;
	} else if (!strcmp(fault, "land")) {
		oa_land(gpu);
	} else if (!strcmp(fault, "never-land")) {
		gpu->oa.held_count = 0;
		gpu->oa.holding = false;
	} else if (!strcmp(fault, "short-tail")) {
		gpu->oa.tail_shortfall = next_number(words);
	} else if (!strcmp(fault, "reset")) {
		oa_reset(gpu);
	} else if (!strcmp(fault, "dead")) {
		gpu->dead = next_number(words);
		oa_reset(gpu);
	} else if (!strcmp(fault, "stuck")) {
		gpu->stuck_offset = next_number(words);
		gpu->stuck_value = next_number(words);
	} else if (!strcmp(fault, "misread-ggtt")) {
		gpu->ggtt_clear_bits = next_number(words);
		gpu->ggtt_set_bits = next_number(words);
	} else {
		words->bad = true;
	}
}

static void dispatch(struct gpu *gpu, const char *command, struct words *words, FILE *out)
{
	if (!strcmp(command, "run")) {
		run_workload(gpu, words);
	} else if (!strcmp(command, "align")) {
		uint64_t multiple = next_number(words) ?: 1, idle[SIGNALS] = {};

		run(gpu, multiple - gpu->time % multiple, idle);
	} else if (!strcmp(command, "free-run")) {
		gpu->free_running = next_number(words);
		gpu->host_time = host_ticks();
	} else if (!strcmp(command, "switch")) {
		oa_switch_context(gpu, next_number(words));
	} else if (!strcmp(command, "wire")) {
		wire_mux(gpu, words);
	} else if (!strcmp(command, "preset")) {
		preset_counters(gpu, next_number(words));
	} else if (!strcmp(command, "poke")) {
		uint32_t offset = next_number(words) % GGTT_START;

		REG(gpu, offset) = next_number(words);
	} else if (!strcmp(command, "get")) {
		fprintf(out, " %lu", query(gpu, words));
	} else if (!strcmp(command, "state")) {
		oa_print_state(gpu, out);
	} else {
		inject_fault(gpu, command, words);
	}
}

/* "[@GPU] COMMAND ARGUMENT...". The reply is one line: "=" and any result, then "ok" or "bad". */
void control_execute(struct gpu *gpus, int count, char *line, FILE *out)
{
	struct words words = {};
	const char *command = strtok_r(line, BLANKS, &words.rest);
	uint64_t index = 0;

	if (command && command[0] == '@') {
		index = to_number(&words, command + 1);
		command = next_word(&words);
	}
	fputc('=', out);
	words.bad |= index >= (uint64_t)count;
	if (command && !words.bad) {
		control_follow_host_clock(&gpus[index]);
		dispatch(&gpus[index], command, &words, out);
	}
	fputs(words.bad ? " bad\n" : " ok\n", out);
	fflush(out);
}
