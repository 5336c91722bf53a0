/* SPDX-License-Identifier: MIT */
/*
 * What every file of the command needs. The command runs once and exits, so a
 * failure that leaves nothing to finish is reported with errx(1, ...) on the spot.
 */
#ifndef CLI_H
#define CLI_H

#include <err.h>
#include <gputally.h>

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

#endif
