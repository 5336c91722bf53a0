/* SPDX-License-Identifier: MIT */
/* One of Intel's sets on one GPU: a random recording, and each of its values judged. */
#ifndef TRIAL_H
#define TRIAL_H

#include <gputally.h>

#include "vendor.h"

struct vendor_file {
	const char *chip;
	bool xe;
	struct vendor_sets sets;
	struct gputally_catalog *catalog;	/* from "gputally import" */
};

enum fusing { WHOLE, NO_FIRST_UNIT, NO_FIRST_SLICE, FEWER_EUS, ONE_UNIT, AT_RANDOM, FUSINGS };

/* Each value is counted once. */
struct verdicts {
	long equal;
	long divided_by_zero;		/* n/a */
	long negative;			/* what signed arithmetic gives */
	long overflow_exact, overflow_na;
	long lacked_constant;		/* n/a */
	long other_constant;		/* IGT's follows from its own slices or threads */
	long not_in_igt;		/* equal to the evaluator's; IGT lacks the metric */
	long wrong;			/* also counts wrong lists of metrics, and wrong reasons */
};

void vendor_file_open(struct vendor_file *file, const char *chip, bool xe);
void vendor_file_close(struct vendor_file *file);

/* The reference is IGT's library if @with_igt, and else only the tests' own evaluator. */
void run_trial(const struct vendor_file *file, const struct vendor_set *set, enum fusing fusing,
	       bool with_igt, struct verdicts *verdicts);
/* Returns their sum. */
long print_verdicts(const struct verdicts *verdicts);

#endif
