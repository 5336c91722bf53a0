// SPDX-License-Identifier: MIT
/* Scripted work, as "CLOCKS [TERM]...": from the command "run", or as the text of a shader. */
#include <string.h>

#include "model.h"

#define MAX_TERMS	256
#define MAX_SHADER_SIZE	4096

struct bank *work_find_bank(struct gpu *gpu, struct words *words, const char *name)
{
	for_each_bank(bank, gpu)
		if (name && !strcmp(bank->block->name, name))
			return bank;
	words->bad = true;
	return NULL;
}

/* BLOCK:EVENT=AMOUNT[+STEP] */
static struct work parse_term(struct gpu *gpu, struct words *words, char *term, uint64_t times)
{
	struct work work = { work_find_bank(gpu, words, strsep(&term, ":")) };
	uint64_t event = to_number_in_base(words, strsep(&term, "="), 10);

	words->bad |= work.bank && event > block_event_mask(work.bank->block, 0);
	work.event = event;
	work.amount = times * to_number(words, strsep(&term, "+"));
	work.step = term ? times * to_number(words, term) : 0;
	return work;
}

/* Does the work in @words that many @times, or none of it if the words are bad. */
void work_run(struct gpu *gpu, struct words *words, uint64_t times, uint64_t stage)
{
	uint64_t clocks = times * next_number(words);
	struct work work[MAX_TERMS];
	size_t count = 0;

	for (char *term; (term = next_word(words));)
		if (!strncmp(term, "stage=", strlen("stage=")))
			stage = to_number(words, term + strlen("stage="));
		else if (count < MAX_TERMS)
			work[count++] = parse_term(gpu, words, term, times);
		else
			words->bad = true;
	words->bad |= stage > COMPUTE_STAGE;
	if (words->bad)
		return;

	perfmon_add_clocks(gpu, clocks);
	for (size_t i = 0; i < count; i++)
		perfmon_add(gpu, &work[i], stage);
}

/* The model runs no code: a shader is a string that says what it costs. False if it does not. */
bool work_run_shader(struct gpu *gpu, uint64_t address, uint64_t times, unsigned int stage)
{
	char text[MAX_SHADER_SIZE + 1] = "";
	struct words words = { text };

	for (size_t at = 0; at < MAX_SHADER_SIZE && strlen(text) == at; at += sizeof(uint32_t)) {
		uint32_t dword = memory_read(gpu, address + at);

		memcpy(text + at, &dword, sizeof(dword));
	}
	work_run(gpu, &words, times, stage);
	return !words.bad;
}
