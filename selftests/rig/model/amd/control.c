// SPDX-License-Identifier: MIT
/* The commands with which tests run workloads, inject faults and look at the model. */
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define MAX_DWORDS	(1 << 17)

static void run_workload(struct gpu *gpu, struct words *words, FILE *out)
{
	work_run(gpu, words, 1, COMPUTE_STAGE);
}

static void submit(struct gpu *gpu, struct words *words, FILE *out)
{
	const char *queue = next_word(words) ?: "";
	bool graphics = !strcmp(queue, "graphics");
	static uint32_t dwords[MAX_DWORDS];
	size_t count = 0;

	words->bad |= !graphics && strcmp(queue, "compute") != 0;
	for (const char *word; !words->bad && (word = next_word(words));) {
		uint64_t dword = to_number_in_base(words, word, 16);

		words->bad |= dword > UINT32_MAX || count == MAX_DWORDS;
		if (!words->bad)
			dwords[count++] = dword;
	}
	if (!words->bad)
		packets_execute(gpu, graphics, dwords, count);
}

static void peek(struct gpu *gpu, struct words *words, FILE *out)
{
	uint64_t address = next_number(words);
	const char *count = next_word(words);

	for (uint64_t i = 0, end = count ? to_number(words, count) % MAX_DWORDS : 1; i < end; i++)
		fprintf(out, " %u", memory_read(gpu, address + 4 * i));
}

static void poke(struct gpu *gpu, struct words *words, FILE *out)
{
	uint32_t offset = next_number(words), value = next_number(words);

	if (!words->bad)
		registers_write(gpu, TRUSTED, offset, value);
}

static void query(struct gpu *gpu, struct words *words, FILE *out)
{
	const char *name = next_word(words) ?: "";
	const struct { const char *name; uint64_t value; } known[] = {
		{ "violations", gpu->package->device.violations }, { "gfxoff", gpu->gfxoff },
		{ "accesses", gpu->device.accesses - gpu->driver_accesses },
		{ "driver_index_writes", gpu->driver_index_writes },
		{ "index_writes", gpu->index_writes }, { "harvested_reads", gpu->harvested_reads },
		{ "latches", gpu->latches }, { "power_state", pci_power_state(&gpu->device) },
		{ "window", !!gpu->open_windows }, { "longest_borrow", gpu->longest_borrow },
		{ "closed_dispatches", gpu->closed_dispatches },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].name, name)) {
			fprintf(out, " %lu", known[i].value);
			return;
		}
	fprintf(out, " %u", registers_read(gpu, TRUSTED, to_number(words, name)));
}

static void print_state(struct gpu *gpu, struct words *words, FILE *out)
{
	registers_print(gpu, out);
	slots_print(gpu, out);
}

static void print_instances(struct gpu *gpu, struct words *words, FILE *out)
{
	struct bank *bank = work_find_bank(gpu, words, next_word(words));

	if (!bank)
		return;
	for_each_unit(unit, bank)
		if (topology_has(gpu, bank->block->scope, unit->place))
			fprintf(out, " %u.%u.%u", unit->place.se, unit->place.sh,
				unit->place.instance);
}

static void reset(struct gpu *gpu, struct words *words, FILE *out)
{
	registers_reset(gpu);
}

/* The commands that take one number. A chip ignores a fault that it cannot have. */
static bool set(struct gpu *gpu, const char *name, uint64_t value)
{
	if (!strcmp(name, "window")) {
		gpu->open_windows = value ? BOTH_WINDOWS : 0;
	} else if (!strcmp(name, "free-run")) {
		gpu->free_running = value;
	} else if (!strcmp(name, "preset")) {
		perfmon_preset(gpu, value);
	} else if (!strcmp(name, "gfxoff")) {
		gpu->gfxoff = value && gpu->chip->features & HAS_GFXOFF;
	} else if (!strcmp(name, "stable-pstate")) {
		gpu->stable_pstate = value;
	} else if (!strcmp(name, "cpu-start")) {
		gpu->cpu_start = value;
	} else if (!strcmp(name, "force-works")) {
		gpu->force_works = value;
	} else if (!strcmp(name, "window-lasts")) {
		gpu->window_lasts = value;
	} else if (!strcmp(name, "l2-needs-window")) {
		gpu->l2_needs_window = value;
	} else if (!strcmp(name, "vf")) {
		REG(gpu, FUNCTION_ID) = value && gpu->chip->features & HAS_SRIOV;
	} else if (!strcmp(name, "firmware-index")) {
		gpu->firmware_moves = value;
	} else if (!strcmp(name, "dead")) {
		if (value)
			registers_reset(gpu);
		gpu->device.dead = value;
	} else {
		return false;
	}
	return true;
}

static void command_die(struct gpu *gpu, const char *command, struct words *words, FILE *out)
{
	static const struct {
		const char *name;
		void (*execute)(struct gpu *gpu, struct words *words, FILE *out);
	} commands[] = {
		{ "run", run_workload }, { "pm4", submit }, { "peek", peek }, { "poke", poke },
		{ "get", query }, { "state", print_state }, { "instances", print_instances },
		{ "reset", reset },
	};
	uint64_t value;

	perfmon_follow_host(gpu);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, command)) {
			commands[i].execute(gpu, words, out);
			return;
		}
	value = next_number(words);
	words->bad = words->bad || !set(gpu, command, value);
}

/* "die N" before a command chooses one die. Otherwise most commands are for each die in turn. */
void amd_command(struct device *device, const char *command, struct words *words, FILE *out)
{
	uint64_t chosen = strcmp(command, "die") != 0 ? MAX_DIES : next_number(words);
	bool found = false;

	if (chosen != MAX_DIES)
		command = next_word(words) ?: "";
	else if (!strcmp(command, "get") || !strcmp(command, "pm4") || !strcmp(command, "peek"))
		chosen = 0;
	for_each_die(die, (struct gpu *)device) {
		char *copy = words->rest ? strdup(words->rest) : NULL;
		struct words own = { copy, words->bad };

		if (chosen == MAX_DIES || chosen == die->die) {
			command_die(die, command, &own, out);
			words->bad = own.bad;
			found = true;
		}
		free(copy);
	}
	words->rest = NULL;
	words->bad |= !found;
}
