/* SPDX-License-Identifier: MIT */
/*
 * What every file of the command needs. The command runs once and exits, so a
 * failure that leaves nothing to finish is reported with errx(1, ...) on the spot.
 */
#ifndef CLI_H
#define CLI_H

#include <gputally.h>
#include <time.h>

#include "messages.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define EXIT_USAGE		2
#define NSEC_PER_SEC		1000000000ULL
#define NAME_SEPARATORS		" \t,;"
#define NAME_SIZE		128

static inline void *must(void *allocated)
{
	if (!allocated)
		errx(1, "out of memory");
	return allocated;
}

/*
 * Makes room for one more element in @array, which has @count elements of @size bytes
 * and was grown by this function alone. Returns the array, which may have moved.
 */
static inline void *make_room(void *array, size_t count, size_t size)
{
	bool is_power_of_two = !(count & (count - 1));

	return is_power_of_two ? must(reallocarray(array, 2 * count + 1, size)) : array;
}

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif
