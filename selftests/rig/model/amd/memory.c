// SPDX-License-Identifier: MIT
/*
 * The memory that users' packets read and write. A buffer that amdgpu submitted has its process's
 * address space. The command "pm4" has a list of the words that were ever written.
 */
#include <err.h>
#include <stdlib.h>

#include "soc.h"

static struct memory_word *find(const struct gpu *gpu, uint64_t address)
{
	for (size_t i = 0; i < gpu->memory_words; i++)
		if (gpu->memory[i].address == address)
			return &gpu->memory[i];
	return NULL;
}

uint32_t memory_read(struct gpu *gpu, uint64_t address)
{
	const struct memory_word *word = find(gpu, address);
	uint32_t value = word ? word->value : 0;

	if (gpu->user_vmid)
		gmc_load(gpu, gpu->user_vmid, address, &value, sizeof(value));
	return value;
}

void memory_write(struct gpu *gpu, uint64_t address, uint32_t value)
{
	struct memory_word *word = find(gpu, address);

	if (gpu->user_vmid) {
		gmc_store(gpu, gpu->user_vmid, address, &value, sizeof(value));
		return;
	}
	if (!word) {
		gpu->memory = reallocarray(gpu->memory, gpu->memory_words + 1, sizeof(*word));
		if (!gpu->memory)
			err(1, "the GPU's memory");
		word = &gpu->memory[gpu->memory_words++];
	}
	*word = (struct memory_word){ address, value };
}
