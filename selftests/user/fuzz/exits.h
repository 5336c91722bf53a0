/* SPDX-License-Identifier: MIT */
/* Running the command inside a fuzzer. */
#ifndef EXITS_H
#define EXITS_H

#include <stdio.h>
#include <stdlib.h>

void run_as_process(void (*run)(void *context), void *context);

/* The names that the linker's --wrap gives. */
typeof(fopen64) __real_fopen64, __wrap_fopen64;
typeof(open_memstream) __real_open_memstream, __wrap_open_memstream;
typeof(fclose) __real_fclose, __wrap_fclose;
typeof(exit) __real_exit, __wrap_exit;

/* ASan has this, but gcc lacks its header. */
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(void *block, size_t size),
					      void (*on_free)(void *block));

#endif
