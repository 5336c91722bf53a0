// SPDX-License-Identifier: MIT
/* The names of kernels. A dispatch has only the address of its kernel's descriptor. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define DESCRIPTOR_SUFFIX	".kd"

struct kernel {
	uint64_t object;
	char name[];
};

/* For tsearch(). A kernel stays until another is loaded at its address. */
static void *kernels;

static int compare_kernels(const void *left, const void *right)
{
	const struct kernel *a = left, *b = right;

	return (a->object > b->object) - (a->object < b->object);
}

static void keep(struct kernel *kernel)
{
	struct kernel **place;

	pthread_mutex_lock(&tool_lock);
	place = tsearch(kernel, &kernels, compare_kernels);
	if (!place) {
		free(kernel);
	} else if (*place != kernel) {
		free(*place);
		*place = kernel;
	}
	pthread_mutex_unlock(&tool_lock);
}

static hsa_status_t add_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol,
			       void *unused)
{
	__auto_type get = runtime.executable_symbol_get_info;
	hsa_symbol_kind_t kind;
	struct kernel *kernel;
	uint32_t length;
	char *suffix;

	if (get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind) || kind != HSA_SYMBOL_KIND_KERNEL ||
	    get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length))
		return HSA_STATUS_SUCCESS;
	kernel = calloc(1, sizeof(*kernel) + length + 1);
	if (!kernel || get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, kernel->name) ||
	    get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel->object)) {
		free(kernel);
		return HSA_STATUS_SUCCESS;
	}
	suffix = strrchr(kernel->name, '.');
	if (suffix && !strcmp(suffix, DESCRIPTOR_SUFFIX))
		*suffix = '\0';
	keep(kernel);
	return HSA_STATUS_SUCCESS;
}

/* Kernels get their addresses as their executable is frozen. */
static hsa_status_t freeze(hsa_executable_t executable, const char *options)
{
	hsa_status_t status = runtime.executable_freeze(executable, options);

	if (!status)
		runtime.executable_iterate_symbols(executable, add_symbol, NULL);
	return status;
}

void symbols_init(void)
{
	REPLACE(executable_freeze, freeze);
}

char *symbols_find(uint64_t object)
{
	struct kernel **place;
	char *name;

	pthread_mutex_lock(&tool_lock);
	place = tfind(&(struct kernel){ object }, &kernels, compare_kernels);
	name = place ? strdup((*place)->name) : NULL;
	pthread_mutex_unlock(&tool_lock);
	return name;
}
