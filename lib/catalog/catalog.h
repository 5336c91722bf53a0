/* SPDX-License-Identifier: MIT */
/* Catalogs in memory. All strings point into the catalog's copy of the text. */
#ifndef TALLY_CATALOG_H
#define TALLY_CATALOG_H

#include "base/support.h"

#define CATALOG_KEYWORD	"gputally-catalog"
#define CATALOG_VERSION	"1"
#define CATALOG_HEADER	CATALOG_KEYWORD " " CATALOG_VERSION
#define SEPARATORS	" \t,;"
#define NAME_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define MAX_NAME_LENGTH	127

struct attribute {
	const char *text;
	unsigned int line;
};

enum set_key {
	SET_NAME, SET_TITLE, SET_DESCRIPTION, SET_CHIPS, SET_FORMAT, SET_GUID, SET_EXTENDS,
	SET_KEYS
};

enum metric_key {
	METRIC_NAME, METRIC_TITLE, METRIC_DESCRIPTION, METRIC_GROUP, METRIC_UNIT, METRIC_KIND,
	METRIC_USAGE, METRIC_BLOCK, METRIC_TYPE, METRIC_VALUE, METRIC_MAX, METRIC_WHEN, METRIC_KEYS
};

extern const char *const tally_set_keys[SET_KEYS];
extern const char *const tally_metric_keys[METRIC_KEYS];
extern const char *const tally_register_lists[GPUTALLY_OA_FLEX + 1];

struct gputally_metric {
	const struct gputally_set *set;
	struct attribute attributes[METRIC_KEYS];
};

/* One "registers" block: a run of the set's writes. */
struct register_block {
	uint32_t list;
	unsigned int line;
	struct attribute when;
	size_t first, count;
};

struct gputally_set {
	struct attribute attributes[SET_KEYS];
	const char *source;	/* its lines as written, for recordings */
	size_t source_size;
	struct gputally_metric *metrics;
	const struct gputally_metric **by_name;
	size_t metric_count;
	size_t added_count;	/* with "extends", in place of @metric_count, which is 0 */
	struct register_block *blocks;
	size_t block_count;
	struct gputally_oa_write *writes;
	size_t write_count;
};

struct gputally_catalog {
	struct gputally_set **sets;
	size_t set_count;
	char **texts;
	size_t text_count;
};

/* The usual cause is a result of gputally_catalog_find() or gputally_set_find() left unchecked. */
#define tally_fail_null(error, what) \
	tally_fail(error, EINVAL, "the " what " is NULL: perhaps none of that name was found")

/* builtin.c */
extern __attribute__((visibility("hidden"))) const int32_t tally_basic_sets[],
	tally_fixed_on_gen7[], tally_fixed_from_gen8[], tally_fixed_clocks[];

int tally_catalog_add_fixed(struct gputally_catalog *catalog, const struct gputally_target *target,
			    const char *name, const char *guid, struct gputally_error *error);

/* catalog.c */
void tally_catalog_truncate(struct gputally_catalog *catalog, size_t set_count);
int tally_find_key(const char *const *keys, int count, const char *key);
bool tally_next_name(const char **list, char name[MAX_NAME_LENGTH + 1]);
const struct gputally_metric *tally_set_lookup(const struct gputally_set *set, const char *name,
					       size_t length);

/* check.c */
int tally_set_complete(struct gputally_set *set, unsigned int *line, struct gputally_error *error);

/* parse.c */
int tally_catalog_parse(struct gputally_catalog *catalog, const char *text, size_t size,
			unsigned int *line, struct gputally_error *error);

/* fit.c */
unsigned int tally_set_unit(const struct gputally_set *set, const struct gputally_target *target);
const struct report_format *tally_set_format(const struct gputally_set *set,
					     const struct gputally_target *target);
bool tally_set_names_chip(const struct gputally_set *set, const char *chip);
int tally_set_check_chip(const struct gputally_set *set, const struct gputally_target *target,
			 struct gputally_error *error);
int tally_set_check_fit(const struct gputally_set *set, const struct gputally_target *target,
			struct gputally_error *error);

#endif
