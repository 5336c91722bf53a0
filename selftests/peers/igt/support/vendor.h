/* SPDX-License-Identifier: MIT */
/* Intel's metric files, read and evaluated without the product. */
#ifndef VENDOR_H
#define VENDOR_H

#include "recorder.h"

#define MAX_COUNTERS	128	/* in a set */

struct element {
	char **attributes;	/* names and values in turn, then NULL */
	long offset;		/* in the file */
};

struct vendor_set {
	struct element element;
	struct element counters[MAX_COUNTERS];
	int count;
};

struct vendor_sets {
	struct vendor_set *list;
	size_t count;
};

/* Exits on a bad file. */
struct vendor_sets read_vendor_sets(const char *path);
void free_vendor_sets(struct vendor_sets *sets);
/* NULL if @element has no such attribute. */
const char *attribute(const struct element *element, const char *name);

/* What happened on the way to a number. Without any of these, IGT gets the same. */
#define DIVIDED_BY_ZERO		0x1
#define WENT_NEGATIVE		0x2	/* in an integer, where IGT's are unsigned */
#define PASSED_64_BITS		0x4
#define LACKED_CONSTANT		0x8

/* Integers are wide enough not to wrap. */
struct number {
	bool is_float;
	unsigned int events;
	__int128 whole;
	double real;
};

struct equation;

/* Names in @text are the first @known counters of @set, or else constants of @gpu. */
struct equation *equation_new(const char *text, const struct vendor_set *set, int known,
			      const struct recorder *gpu);
struct number equation_value(const struct equation *equation, uint64_t growth[BANKS][BANK_SIZE],
			     const struct number *counters);
struct number convert(struct number number, bool to_float);

/* Whether @text names a constant that no recording of @chip can tell. */
bool names_unlearnable_constant(const char *text, const struct chip *chip);

#endif
