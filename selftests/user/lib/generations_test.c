// SPDX-License-Identifier: MIT
/* An AMD generation that has no row must not be taken for the nearest one that has. */
#include <errno.h>
#include <gputally.h>
#include <kselftest_harness.h>

/* A set for any of the chips below, in which event 4 of SQ is the only metric. */
static const char text[] = "gputally-catalog 1\nset Waves\n\tchips: gfx1010, gfx1201, gfx1250\n"
			   "metric Waves\n\tunit: events\n\tkind: event\n\tvalue: SQ:4\n";

FIXTURE(chip)
{
	struct gputally_catalog *catalog;
	struct gputally_target *target;
	struct gputally_error error;
};

FIXTURE_VARIANT(chip)
{
	const char *description;
	bool is_known;
};

FIXTURE_VARIANT_ADD(chip, gfx10_1) { "chip gfx1010\n", true };
FIXTURE_VARIANT_ADD(chip, gfx12) { "chip gfx1201\n", true };
FIXTURE_VARIANT_ADD(chip, gfx12_5) { "chip gfx1250\n" };

FIXTURE_SETUP(chip)
{
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add(self->catalog, "test", text, strlen(text), &self->error))
		TH_LOG("%s", self->error.message);
	ASSERT_EQ(0, gputally_target_new(variant->description, &self->target, NULL));
}

FIXTURE_TEARDOWN(chip)
{
	gputally_target_free(self->target);
	gputally_catalog_free(self->catalog);
}

TEST_F(chip, has_events_only_if_known)
{
	struct gputally_amd_event *events;
	int count = gputally_set_events(gputally_catalog_set(self->catalog, 0), self->target,
					"Waves", &events, &self->error);

	if (variant->is_known) {
		ASSERT_GT(count, 0);
		EXPECT_EQ(4, events[0].event);
		free(events);
	} else {
		ASSERT_EQ(-ENOTSUP, count);
		EXPECT_NE(NULL, strstr(self->error.message, "does not know the counters"));
	}
}

TEST_F(chip, has_packets_only_if_known)
{
	int dwords = gputally_emit_window(self->target, GPUTALLY_QUEUE_COMPUTE, true, NULL, 0,
					  &self->error);

	EXPECT_EQ(variant->is_known, dwords > 0);
	EXPECT_EQ(!variant->is_known, dwords == -ENOTSUP);
}

TEST_HARNESS_MAIN
