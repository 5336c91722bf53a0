/* SPDX-License-Identifier: MIT */
/* The fixture of the guest tests. Each must leave the GPU off, and the model content. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <kselftest_harness.h>

#include "guest.h"

FIXTURE(gpu) {
	struct reader first, second;
};

FIXTURE_SETUP(gpu)
{
	model_tidy();
}

FIXTURE_TEARDOWN(gpu)
{
	reader_close(&self->first);
	reader_close(&self->second);
	EXPECT_EQ(0, model_get("0xdaf4"));		/* the OA unit is off */
	EXPECT_EQ(0, model_get("forcewake") & 2);	/* the module's bit */
	EXPECT_EQ(0, model_tidy());
}

/* Macros, so that a failure names the test's own line. The story may be read only once. */
#define EXPECT_STORY(expected, reader)				\
	do {							\
		const char *story = reader_story(reader);	\
								\
		EXPECT_STREQ(expected, story);			\
	} while (0)

#define EXPECT_REFUSAL(code, refusal, result, argument)			\
	do {								\
		EXPECT_EQ(-(code), result);				\
		EXPECT_EQ(GPUTALLY_REFUSED_##refusal, (argument).out_refusal);	\
	} while (0)

#endif
