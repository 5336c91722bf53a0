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

static struct holdings blocks, files, gzip_files, databases, mappings;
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

FILE *__wrap_fdopen(int fd, const char *mode)
{
	return hold(&files, __real_fdopen(fd, mode));
}

gzFile __wrap_gzdopen(int fd, const char *mode)
{
	return hold(&gzip_files, __real_gzdopen(fd, mode));
}

int __wrap_gzclose(gzFile file)
{
	let_go(&gzip_files, file);
	return __real_gzclose(file);
}

int __wrap_sqlite3_open_v2(const char *path, sqlite3 **database, int flags, const char *vfs)
{
	int status = __real_sqlite3_open_v2(path, database, flags, vfs);

	hold(&databases, *database);
	return status;
}

int __wrap_sqlite3_close(sqlite3 *database)
{
	sqlite3_stmt *statement;

	let_go(&databases, database);
	while ((statement = sqlite3_next_stmt(database, NULL)))
		sqlite3_finalize(statement);
	return __real_sqlite3_close(database);
}

/* A mapping is held as its address, and in the next place of the list its end. */
void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	char *start = __real_mmap64(address, size, protection, flags, fd, offset);

	if (start != MAP_FAILED && fd >= 0) {
		hold(&mappings, start);
		hold(&mappings, start + size);
	}
	return start;
}

int __wrap_munmap(void *start, size_t size)
{
	for (size_t i = 0; is_running && i < mappings.count; i += 2) {
		if (mappings.list[i] != start)
			continue;
		mappings.count -= 2;
		mappings.list[i] = mappings.list[mappings.count];
		mappings.list[i + 1] = mappings.list[mappings.count + 1];
		break;
	}
	return __real_munmap(start, size);
}

/* Closing a memory stream writes to its opener's variables, so that comes before the jump. */
void __wrap_exit(int status)
{
	if (!is_running)
		__real_exit(status);
	while (files.count)
		__wrap_fclose(files.list[0]);
	while (gzip_files.count)
		__wrap_gzclose(gzip_files.list[0]);
	while (databases.count)
		__wrap_sqlite3_close(databases.list[0]);
	while (mappings.count)
		__wrap_munmap(mappings.list[0],
			      (char *)mappings.list[1] - (char *)mappings.list[0]);
	longjmp(exited, 1);
}

void run_as_process(void (*run)(void *context), void *context)
{
	static char buffer[BUFSIZ];
	static bool is_ready;

	if (!is_ready) {
		/* Or libc would allocate one during a run, and keep it. */
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
		/* And so would SQLite. */
		sqlite3_initialize();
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
