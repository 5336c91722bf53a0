// SPDX-License-Identifier: MIT
/* Dividing up the fuzzer's bytes. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

#define DIVIDER	"\n%%\n"

static size_t advance(struct input *input, size_t size)
{
	size = size < input->size ? size : input->size;
	input->at += size;
	input->size -= size;
	return size;
}

void take_bytes(struct input *input, void *to, size_t size)
{
	const uint8_t *from = input->at;

	memcpy(memset(to, 0, size), from, advance(input, size));
}

uint64_t take_number(struct input *input, size_t size)
{
	uint64_t number = 0;

	take_bytes(input, &number, size);
	return number;
}

char *take_part(struct input *input, size_t *size)
{
	const uint8_t *end = memmem(input->at, input->size, DIVIDER, strlen(DIVIDER));
	size_t length = end ? (size_t)(end - input->at) : input->size;
	char *part = calloc(length + 1, 1);

	take_bytes(input, part, length);
	advance(input, strlen(DIVIDER));
	if (size)
		*size = length;
	return part;
}
