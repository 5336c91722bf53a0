/* SPDX-License-Identifier: MIT */
#ifndef TALLY_TARGET_H
#define TALLY_TARGET_H

#include "base/support.h"

struct amd_gpu;

struct target_entry {
	const char *key;
	const char *value;
};

struct gputally_target {
	char *text;	/* as given, for recordings */
	char *strings;	/* the same, cut up for the entries */
	struct target_entry *entries;
	size_t count;
};

int tally_target_from_info(const struct gputally_info *info, uint32_t format, const char *source,
			   const struct amd_gpu *counted, struct gputally_target **target,
			   struct gputally_error *error);
void tally_target_replace(struct gputally_target **place, struct gputally_target *target);
int tally_target_add(struct gputally_target *target, const char *key, const char *value,
		     struct gputally_error *error);
bool tally_target_number(const struct gputally_target *target, const char *key, int64_t *number);

#endif
