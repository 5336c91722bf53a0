// SPDX-License-Identifier: MIT
/*
 * The command exits on a bad file, and leaves it to the system to tidy up. Here the linker's
 * --wrap turns an exit into a return, and this file plays the system: it closes the files
 * and frees the memory that the run still holds.
 */
#include <setjmp.h>

#include "exits.h"
#include "fuzz.h"

struct holdings {
	void *list[1 << 20];
	size_t count;
};

static struct holdings blocks, files;
static __thread bool is_running;	/* libFuzzer has threads of its own */
static jmp_buf exited;

/* Coverage of this bookkeeping would only mislead the fuzzer. */
#ifdef __clang__
#define UNWATCHED __attribute__((no_sanitize("address", "coverage")))
#else
#define UNWATCHED
#endif

static UNWATCHED void *hold(struct holdings *holdings, void *thing)
{
	if (is_running && thing) {
		assert(holdings->count < ARRAY_SIZE(holdings->list));
		holdings->list[holdings->count++] = thing;
	}
	return thing;
}

static UNWATCHED void let_go(struct holdings *holdings, const void *thing)
{
	for (size_t i = is_running ? holdings->count : 0; i--;) {
		if (holdings->list[i] == thing) {
			holdings->list[i] = holdings->list[--holdings->count];
			return;
		}
	}
}

static void on_malloc(void *block, size_t size)
{
	hold(&blocks, block);
}

static void on_free(void *block)
{
	let_go(&blocks, block);
}

FILE *__wrap_fopen64(const char *path, const char *mode)
{
	return hold(&files, __real_fopen64(path, mode));
}

FILE *__wrap_open_memstream(char **text, size_t *size)
{
	return hold(&files, __real_open_memstream(text, size));
}

int __wrap_fclose(FILE *file)
{
	let_go(&files, file);
	return __real_fclose(file);
}

/* Closing a memory stream writes to its opener's variables, so that comes before the jump. */
void __wrap_exit(int status)
{
	if (!is_running)
		__real_exit(status);
	while (files.count)
		__wrap_fclose(files.list[0]);
	longjmp(exited, 1);
}

void run_as_process(void (*run)(void *context), void *context)
{
	static char buffer[BUFSIZ];
	static bool is_ready;

	if (!is_ready) {
		/* Or libc would allocate one during a run, and keep it. */
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
		is_ready = __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
		assert(is_ready);
	}
	is_running = true;
	if (!setjmp(exited)) {
		run(context);
		__wrap_exit(EXIT_SUCCESS);
	}
	is_running = false;
	while (blocks.count)
		free(blocks.list[--blocks.count]);
}
