/* SPDX-License-Identifier: MIT */
/* "Did you mean": finding the name that is closest to a mistyped one. */
#ifndef GUESS_H
#define GUESS_H

#include <stddef.h>

struct guess {
	const char *typed;
	const char *best;	/* NULL until a name that is close enough has been offered */
	size_t distance;	/* in edits, from @typed to @best */
};

void offer(struct guess *guess, const char *name);

#endif
