// SPDX-License-Identifier: MIT
/* The control channel: splits a line into words, and hands it to the GPU that it names. */
#include <stdlib.h>
#include <string.h>

#include "device.h"

#define BLANKS " \t\r\n"

char *next_word(struct words *words)
{
	return strtok_r(NULL, BLANKS, &words->rest);
}

uint64_t to_number_in_base(struct words *words, const char *text, int base)
{
	char *end = NULL;
	uint64_t value = text ? strtoull(text, &end, base) : 0;

	words->bad |= !text || end == text || *end;
	return value;
}

uint64_t to_number(struct words *words, const char *text)
{
	return to_number_in_base(words, text, 0);
}

uint64_t next_number(struct words *words)
{
	return to_number(words, next_word(words));
}

/* "[@GPU] COMMAND ARGUMENT...". The reply is one line: "=" and any result, then "ok" or "bad". */
void control_execute(struct device **devices, int count, char *line, FILE *out)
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
	if (command && !words.bad && !strcmp(command, "iommu"))
		iommu_command(devices[index], out);
	else if (command && !words.bad)
		devices[index]->vendor->command(devices[index], command, &words, out);
	fputs(words.bad ? " bad\n" : " ok\n", out);
	fflush(out);
}
